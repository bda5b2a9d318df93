/* What becomes of an instruction in another ISA. */
#ifndef QC_RECORD_COUNTERPART_H
#define QC_RECORD_COUNTERPART_H

#include "isa/isa.h"
#include "record/comparison.h"

typedef struct {
    const char *isa;
    const char *name;   /* there, or NULL if it has none */
    bool judged;        /* by a proof. Otherwise only the names were matched, and there is no outcome */
    qc_outcome outcome; /* `removed` if it has no counterpart */
    const qc_comparison *comparison; /* that the outcome comes from, or NULL */
    const char *sides[2];            /* the ISAs of that comparison, in its order */
    const char *reason;              /* for an outcome that comes from no comparison, or NULL */
} qc_counterpart;

/* The counterparts of an ISA's instructions in one other ISA. */
typedef struct {
    const char *from, *to; /* what users call the two */
    bool judged;
    bool reversed;                   /* the diff's first side is `to` */
    qc_map by_name;                  /* if they are judged, a name to its qc_comparison */
    struct qc_name_matcher *matcher; /* otherwise, what matches the names */
} qc_counterparts;

/* Each of the three fills in a record whose `from` and `to` are set. */
void qc_counterparts_by_diff(qc_arena *arena, const qc_comparisons *diff, bool reversed,
                             qc_counterparts *counterparts);
/* By a diff in either direction that the cache holds under these digests. False if there is none. */
bool qc_counterparts_by_cache(qc_arena *arena, const char *from, const char *to,
                              qc_counterparts *counterparts);
/* By their names and other spellings of them. */
void qc_counterparts_by_name(qc_arena *arena, const qc_isa *from, const qc_manual *to,
                             qc_counterparts *counterparts);

qc_counterpart qc_counterpart_of(const qc_counterparts *counterparts, const char *name);

#endif
