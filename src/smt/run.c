/* An engine for the interpreter: it encodes a term with numbers for its inputs and loads, and has Z3 work the
 * formula out. A context never frees a formula, so it is replaced once it holds many. */
#include "smt/run.h"

#include "base/guard.h"
#include "smt/encode.h"

enum { MOST_FORMULAS = 200000 };

struct qc_z3_runner {
    qc_arena *arena;
    qc_encoder encoder;
    size_t formulas;
};

qc_z3_runner *qc_z3_runner_new(void) {
    qc_arena *arena = qc_arena_new();
    qc_z3_runner *runner = QC_NEW(arena, qc_z3_runner);
    runner->arena = arena;
    runner->encoder.z3 = qc_z3_open(&runner->encoder.empty);
    return runner;
}

void qc_z3_runner_free(qc_z3_runner *runner) {
    if (!runner)
        return;
    qc_z3_close(runner->encoder.z3, runner->encoder.empty);
    qc_arena_free(runner->encoder.arena);
    qc_arena_free(runner->arena);
}

static void forget(void *context) {
    qc_z3_runner *runner = context;
    qc_encoder old = runner->encoder;
    runner->formulas += old.count;
    if (runner->formulas > MOST_FORMULAS) {
        qc_z3_close(old.z3, old.empty);
        old.z3 = qc_z3_open(&old.empty);
        runner->formulas = 0;
    }
    qc_arena_free(old.arena);
    runner->encoder = (qc_encoder){.arena = qc_arena_new(),
                                   .z3 = old.z3,
                                   .terms = old.terms,
                                   .empty = old.empty,
                                   .concrete = old.concrete};
}

static uint64_t compute(void *context, qc_term term, unsigned lane) {
    qc_encoder *encoder = &((qc_z3_runner *)context)->encoder;
    Z3_ast formula = qc_encode(encoder, term, qc_z3_number(encoder->z3, qc_lane_width(encoder), lane));
    uint64_t value;
    if (!qc_z3_value(encoder->z3, encoder->empty, formula, false, &value))
        qc_internal_error("Z3 gives no value for a formula without variables");
    return value;
}

qc_status qc_z3_run(qc_z3_runner *runner, qc_interpreter *interpreter, qc_wave *wave,
                    const qc_instruction *instruction) {
    runner->encoder.terms = qc_interpreter_program(interpreter)->terms;
    runner->encoder.concrete = interpreter;
    qc_interpreter_use_engine(interpreter, (qc_engine){compute, forget, runner});
    qc_status status = qc_interpret(interpreter, wave, instruction);
    qc_interpreter_use_engine(interpreter, (qc_engine){0});
    return status;
}

static bool run_state(void **runner, void **compiled, qc_interpreter *interpreter, qc_state *state,
                      qc_diagnostics *diagnostics) {
    (void)compiled;
    (void)diagnostics;
    if (!*runner)
        *runner = qc_z3_runner_new();
    state->status = qc_z3_run(*runner, interpreter, state->wave, &state->instruction);
    return true;
}

static void release(void *runner) {
    qc_z3_runner_free(runner);
}

const qc_back_end qc_z3_back_end = {run_state, release};
