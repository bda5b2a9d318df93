/* Runs programs through the solver's encoding, so that the encoding can be tested like any other back end. */
#ifndef QC_SMT_RUN_H
#define QC_SMT_RUN_H

#include "eval/runner.h"

/* A Z3 context, which is slow to make and so serves many runs, on one thread at a time. */
typedef struct qc_z3_runner qc_z3_runner;

qc_z3_runner *qc_z3_runner_new(void);
void qc_z3_runner_free(qc_z3_runner *runner);

/* As qc_interpret, with every guard, address and value computed by Z3. Time goes by the number of lanes, so
 * for a quick sample use qc_interpreter_choose_lanes. */
qc_status qc_z3_run(qc_z3_runner *runner, qc_interpreter *interpreter, qc_wave *wave,
                    const qc_instruction *instruction);

extern const qc_back_end qc_z3_back_end;

#endif
