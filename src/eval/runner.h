/* Runs a state through one of the three back ends, and refuses a result that has no defined value. */
#ifndef QC_EVAL_RUNNER_H
#define QC_EVAL_RUNNER_H

#include "eval/interpret.h"
#include "eval/state.h"

/* A way to run programs other than the interpreter: see codegen/back_end.h and smt/run.h. */
typedef struct {
    /* Runs the interpreter's program on the state, and sets the state's status. `*shared` lasts as long as
     * the runner, and `*compiled` belongs to this program. Both are the back end's to fill, and NULL at
     * first. */
    bool (*run)(void **shared, void **compiled, qc_interpreter *interpreter, qc_state *state,
                qc_diagnostics *diagnostics);
    void (*release)(void *shared);
} qc_back_end;

/* It keeps what it has lowered and compiled, so that many rows of one instruction are cheap. */
typedef struct qc_runner qc_runner;

/* With a NULL back end it uses the interpreter. */
qc_runner *qc_runner_new(qc_arena *arena, const qc_back_end *back_end, qc_reading reading);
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
