/* A miter: two programs over one table of terms, and the terms that are set where they part. */
#ifndef QC_PROVE_MITER_H
#define QC_PROVE_MITER_H

#include "prove/prove.h"

typedef struct qc_miter {
    qc_arena *arena;
    const qc_prove_options *options;
    const qc_subject *subjects[2];
    const qc_lowered *lowered[2];
    qc_terms *terms;
    qc_program programs[2]; /* the lowered ones, under the assumptions below */
    qc_term enabled, assumption;
    unsigned assuming_side; /* whose names the assumption is read in, and whose `lowered` has it */
    bool one_lane;        /* an operand is scalar on one side only, so one active lane stands for the wave */
    uint32_t forced_mode; /* the mask of MODE.IEEE, if that is taken as set; otherwise 0 */
    bool uniform[QC_OPERAND_COUNT];  /* operands taken to be the same in every lane */
    bool is_free[QC_LOCATION_COUNT]; /* modifiers that are not held at their defaults */
    qc_lower_options lowering[2];    /* of each side */
    bool
        is_varied; /* no command runs its sides, so a counterexample is only its inputs, as they were found */
} qc_miter;

typedef struct {
    const qc_subject *subject;
    const qc_lowered *lowered;
} qc_miter_side;

/* Both terms are clear wherever the assumptions do not hold. */
typedef struct {
    qc_term differs;    /* in some register or event, or in a byte that either stores to */
    bool by_lane_alone; /* `differs` compares stores as if no other lane touched the same bytes */
    /* Set wherever the two differ, and perhaps elsewhere. It is cheaper, and compares accesses one by one, so
     * it also speaks for lanes that touch the same bytes. QC_NO_TERM if the accesses do not pair up. */
    qc_term may_differ;
} qc_question;

/* If either side has no support, only `lowered` is set. */
qc_miter *qc_miter_new(qc_arena *arena, const qc_subject *a, const qc_subject *b, unsigned lanes,
                       const qc_prove_options *options, qc_diagnostics *diagnostics);
/* Lowers a subject into the miter's table, with the modifiers that one side has. `definitions` is as in
 * qc_lower_options. */
const qc_lowered *qc_miter_lower(const qc_miter *miter, const qc_subject *subject, unsigned like,
                                 qc_map *definitions);
/* A miter of two other sides, under all that this one takes for granted. It must have no `assumption`. */
const qc_miter *qc_miter_varied(const qc_miter *miter, qc_miter_side a, qc_miter_side b);
/* `conditions` are those of record/verdict.h. The options may add QC_IGNORE_FLAGS. */
qc_question qc_miter_question(const qc_miter *miter, unsigned conditions);
/* Set in an active lane whose inputs meet the conditions. */
qc_term qc_miter_meets(const qc_miter *miter, unsigned conditions);
/* Another term like `may_differ`, by prove/congruence.h; or QC_NO_TERM. */
qc_term qc_miter_parts_question(const qc_miter *miter);
/* Those of the conditions that could change a question. */
unsigned qc_miter_conditions(const qc_miter *miter);
/* Whether a term, or one that it is made of, passes a test. */
bool qc_miter_term_has(const qc_miter *miter, qc_term term, bool (*test)(const qc_node *));
bool qc_crosses_lanes(const qc_node *node);
bool qc_is_unknown_value(const qc_node *node);
/* Whether either program depends on a location. */
bool qc_miter_reads(const qc_miter *miter, qc_location location);
/* The float type of an operand on either side, or a type of kind none. */
qc_type qc_miter_float_type(const qc_miter *miter, qc_location operand);

#endif
