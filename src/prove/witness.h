/* From a model to a counterexample: named inputs, made small, and replayed as `qcode eval` would run them. */
#ifndef QC_PROVE_WITNESS_H
#define QC_PROVE_WITNESS_H

#include "prove/miter.h"
#include "smt/solve.h"

/* NULL if the model does not tell the two apart when it is replayed. `reason` may then say why. */
qc_counterexample *qc_replay_model(const qc_miter *miter, const qc_model *model, const char **reason);
/* Likewise for inputs that are already small. */
qc_counterexample *qc_replay_inputs(const qc_miter *miter, const qc_state_values *inputs);
/* What a pair does on inputs that tell a varied miter's sides apart, once those have been made small. NULL if
 * the pair then agrees. No verdict rests on it, so it runs only the pair's own programs. */
qc_counterexample *qc_illustrate(const qc_miter *pair, const qc_miter *varied, qc_state_values inputs);

#endif
