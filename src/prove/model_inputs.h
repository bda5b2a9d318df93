/* A solver's model as the named inputs of `qcode eval`. */
#ifndef QC_PROVE_MODEL_INPUTS_H
#define QC_PROVE_MODEL_INPUTS_H

#include "eval/state.h"
#include "smt/solve.h"

typedef enum {
    QC_MODEL_AS_LANE_ZERO, /* the model's lane alone, moved to lane 0 */
    QC_MODEL_ONE_LANE,     /* that lane alone */
    QC_MODEL_WHOLE_WAVE,
} qc_model_extent;

/* `masks` says which operands are lane masks, and `uniform`, which may be NULL, which to give to every lane.
 */
qc_state_values qc_model_inputs(qc_arena *arena, const qc_terms *terms, const qc_model *model,
                                qc_model_extent extent, const bool *masks, const bool *uniform);

/* Drops and simplifies inputs for as long as `holds` does, within a number of tries. */
typedef bool qc_input_test(const qc_state_values *inputs, void *context);
void qc_shrink_inputs(qc_arena *arena, qc_state_values *inputs, const qc_state *typed_by, unsigned tries,
                      qc_input_test *holds, void *context);

#endif
