/* The values of some terms in every lane, for one choice of the free values and of memory. */
#ifndef QC_PROVE_DECIDE_VALUATION_H
#define QC_PROVE_DECIDE_VALUATION_H

#include "base/map.h"
#include "smt/solve.h"

typedef struct {
    qc_arena *arena;
    const qc_terms *terms;
    qc_term_list order; /* all that the roots reach */
    qc_term_list free;  /* the inputs and undefined terms among them */
    uint64_t **rows;    /* by handle: a value for each lane, or one in all for a uniform term */
    qc_memory *memory;
    qc_map bodies;
    size_t work; /* about how many operations a run takes */
} qc_valuation;

/* The free values and memory start as zeros. */
qc_valuation *qc_valuation_new(qc_arena *arena, const qc_terms *terms, const qc_term *roots, size_t count);
/* Gives them the model's values, and zeros where it has none. */
void qc_valuation_take(qc_valuation *values, const qc_model *model);
/* Works out all other terms. An opaque function gives 0. */
void qc_valuation_run(qc_valuation *values);
/* After a run: the free values, and the bytes that were loaded and are not 0. */
qc_model qc_valuation_model(qc_arena *arena, const qc_valuation *values, unsigned lane);

static inline unsigned qc_row_length(const qc_valuation *values, qc_term term) {
    return qc_is_varying(values->terms, term) ? values->terms->lanes : 1;
}

static inline uint64_t qc_value_in_lane(const qc_valuation *values, qc_term term, unsigned lane) {
    return values->rows[term][qc_is_varying(values->terms, term) ? lane : 0];
}

/* The lanes in which a 1-bit term is set. */
uint64_t qc_lanes_where(const qc_valuation *values, qc_term term);

static inline bool qc_is_free_value(const qc_node *node) {
    return node->operation == QC_INPUT || node->operation == QC_UNDEFINED;
}

#endif
