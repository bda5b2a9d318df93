/* What becomes of an instruction in another ISA. */
#ifndef QC_REPORT_COUNTERPART_H
#define QC_REPORT_COUNTERPART_H

#include "report/isa_set.h"
#include "report/modifiers.h"
#include "report/verdict.h"

typedef struct {
    const char *isa;
    const char *name;    /* there, or NULL if it has none */
    bool judged;         /* by a diff. Otherwise only the names were matched, and there is no outcome */
    qc_outcome outcome;  /* `removed` if it has no counterpart */
    const char *details; /* the counterexample or the reason, or "" */
} qc_counterpart;

/* The counterparts of an ISA's instructions in one other ISA. */
typedef struct {
    const char *isa;
    const char *rows;
    bool judged;
} qc_counterparts;

/* Proves nothing: it uses a diff that the cache holds, and failing that the names. */
qc_counterparts qc_known_counterparts(qc_isa_set *isas, qc_lazy_isa *from, qc_lazy_isa *to,
                                      qc_diagnostics *diagnostics);
/* Proves what is needed to judge these instructions. Both ISAs must be open. */
qc_counterparts qc_judged_counterparts(qc_isa_set *isas, qc_lazy_isa *from, qc_lazy_isa *to,
                                       const qc_strings *names);

/* An instruction as one line of assembly uses it. */
typedef struct {
    const char *name;
    const qc_line_modifiers *modifiers;
    qc_counterpart *counterpart;
} qc_modified_use;
typedef QC_LIST(qc_modified_use) qc_modified_uses;

/* Replaces each counterpart's outcome by that for the use's own modifiers. */
void qc_judge_modified_uses(qc_arena *arena, const qc_lazy_isa *from, const qc_lazy_isa *to,
                            const qc_modified_uses *uses);

qc_counterpart qc_counterpart_of(qc_arena *arena, const qc_counterparts *counterparts, const char *name);
/* Its name and verdict in words. */
const char *qc_counterpart_text(qc_arena *arena, const qc_counterpart *counterpart);

#endif
