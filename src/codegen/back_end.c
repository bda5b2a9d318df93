/* A runner's programs share one JIT, and each is compiled when it first runs. */
#include "codegen/back_end.h"

#include "codegen/jit.h"

static bool run(void **jit, void **compiled, qc_interpreter *interpreter, qc_state *state,
                qc_diagnostics *diagnostics) {
    const qc_program *program = qc_interpreter_program(interpreter);
    qc_kernel *handler = (qc_kernel *)(uintptr_t)*compiled;
    if (!*jit)
        *jit = qc_jit_new(diagnostics);
    if (!*jit)
        return false;
    if (!handler && !qc_jit_compile(*jit, (qc_host_target){0}, &program, 1, &handler, diagnostics))
        return false;
    *compiled = (void *)(uintptr_t)handler;
    state->status = handler(state->wave, &state->instruction);
    return true;
}

static void release(void *jit) {
    qc_jit_free(jit);
}

const qc_back_end qc_native_back_end = {run, release};
