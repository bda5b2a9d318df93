/* Runs a state through one of the three back ends, and refuses a result that has no defined value. */
#ifndef QC_PROVE_RUNNER_H
#define QC_PROVE_RUNNER_H

#include "eval/interpret.h"
#include "eval/state.h"

typedef enum { QC_ENGINE_NATIVE, QC_ENGINE_INTERPRETER, QC_ENGINE_Z3 } qc_engine_kind;

/* It keeps what it has lowered and compiled, so that many rows of one instruction are cheap. */
typedef struct qc_runner qc_runner;

qc_runner *qc_runner_new(qc_arena *arena, qc_engine_kind kind, qc_reading reading);
void qc_runner_free(qc_runner *runner);

/* The state after running a subject on inputs, made in `arena`. NULL, with a diagnostic, if it cannot be run:
 * `undecided` then says whether the cause is the instruction's lack of a meaning, and not bad input. */
qc_state *qc_runner_run(qc_runner *runner, qc_arena *arena, const qc_subject *subject,
                        const qc_named_values *inputs, bool *undecided, qc_diagnostics *diagnostics);

/* The command that makes the same run. */
const char *qc_eval_command_line(qc_arena *arena, const qc_subject *subject, qc_reading reading,
                                 const qc_named_values *inputs);
const char *qc_status_name(qc_status status);

#endif
