/* A comparison of two instructions in both readings, as `prove` and `diff` report it (docs/diff.md). It holds
 * no pointer into an ISA. */
#ifndef QC_RECORD_COMPARISON_H
#define QC_RECORD_COMPARISON_H

#include "record/verdict.h"

/* How a diff came to compare the two. */
typedef enum { QC_NOT_PAIRED, QC_PAIRED_BY_NAME, QC_PAIRED_BY_BEHAVIOUR, QC_PAIRED_BY_SPELLING } qc_pairing;

typedef struct {
    const char *reason, *evidence; /* either may be NULL */
} qc_correction_note;
typedef QC_LIST(qc_correction_note) qc_correction_notes;

typedef struct {
    const char *format;
    unsigned opcode;
} qc_opcode_number;
typedef QC_LIST(qc_opcode_number) qc_opcode_numbers;

typedef struct {
    const char *names[2];  /* NULL for a missing side */
    const char *topic;     /* in place of the names, where two ISAs' modifiers are compared */
    qc_verdict verdict;    /* on the printed texts; for two files, on the corrected reading */
    bool is_corrected;     /* the two are files, and a correction or an approximation bears on `verdict` */
    qc_verdict *corrected; /* on the corrected readings, where they could give another; otherwise NULL */
    qc_correction_notes corrections[2]; /* that `corrected` rests on */
    /* Only in a diff. */
    qc_pairing paired_by;
    qc_opcode_numbers encodings[2];
} qc_comparison;
typedef QC_LIST(qc_comparison) qc_comparisons;

/* What a comparison comes to, once both readings are taken together. */
typedef enum {
    QC_OUTCOME_DIFFERENT,
    QC_OUTCOME_CARDS_DIFFER, /* the manuals agree or are silent, but the corrected readings differ */
    QC_OUTCOME_ERRATUM,      /* the manuals differ, but the corrected readings agree */
    QC_OUTCOME_UNKNOWN,
    QC_OUTCOME_UNSUPPORTED,
    QC_OUTCOME_RENAMED, /* and equivalent */
    QC_OUTCOME_EQUIVALENT,
    QC_OUTCOME_ADDED,
    QC_OUTCOME_REMOVED,
    QC_OUTCOME_COUNT
} qc_outcome;

qc_outcome qc_outcome_of(const qc_comparison *comparison);
/* Whether the two give different results when they run. */
bool qc_outcome_differs(qc_outcome outcome);

/* The verdict on the reading that runs. */
const qc_verdict *qc_final_verdict(const qc_comparison *comparison);
/* The verdict that has the causes: the last that is `different`. NULL if neither is. */
const qc_verdict *qc_differing_verdict(const qc_comparison *comparison);
/* Whether either reading has this verdict. */
bool qc_comparison_has(const qc_comparison *comparison, qc_verdict_kind kind);
/* Whether a reading is unknown, or the one that runs is unsupported. */
bool qc_comparison_is_undecided(const qc_comparison *comparison);
bool qc_is_renamed(const qc_comparison *comparison);
/* Whether a diff's pair has another format or opcode number on its second side. */
bool qc_encoding_changed(const qc_comparison *comparison);

/* As it reads from its second side to its first. A diff keeps its order. */
qc_comparison qc_reversed_comparison(qc_arena *arena, const qc_comparison *comparison);
qc_comparisons qc_reversed_diff(qc_arena *arena, const qc_comparisons *diff);

void qc_pack_comparison(qc_packer *packer, qc_comparison *comparison);
void qc_pack_comparisons(qc_packer *packer, qc_comparisons *comparisons);

/* A whole diff in the disk cache. `a` and `b` are the ISAs' digests (isa/isa.h). `variant` stands for the
 * prover's options, and is "" for the default ones. */
bool qc_read_cached_diff(qc_arena *arena, const char *a, const char *b, const char *variant,
                         qc_comparisons *diff);
void qc_write_cached_diff(const char *a, const char *b, const char *variant, qc_comparisons *diff);

#endif
