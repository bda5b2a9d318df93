/* Each meaning is compiled into a native kernel when a wave first needs it. The machine's `engine_state` is
 * the JIT that holds them. */
#include "codegen/jit.h"
#include "emu/engine.h"

static qc_status do_nothing(qc_wave *wave, const qc_instruction *instruction) {
    (void)wave, (void)instruction;
    return QC_DONE;
}

static qc_kernel *compile(qc_machine *machine, const qc_program *program, qc_diagnostics *diagnostics) {
    if (program->accesses.count == 0 && program->writes.count == 0)
        return do_nothing;
    if (!machine->engine_state)
        machine->engine_state = qc_jit_new(diagnostics);
    qc_kernel *kernel = NULL;
    if (machine->engine_state)
        qc_jit_compile(machine->engine_state, (qc_target){0}, &program, 1, &kernel, diagnostics);
    return kernel;
}

static qc_kernel *first_use(qc_worker *worker, qc_meaning *meaning) {
    qc_machine *machine = worker->code->machine;
    qc_diagnostics diagnostics = {.arena = worker->arena};
    pthread_mutex_lock(&machine->lock);
    if (!meaning->kernel)
        meaning->kernel = compile(machine, &meaning->lowered->program, &diagnostics);
    pthread_mutex_unlock(&machine->lock);
    worker->refusal = qc_first_error(&diagnostics);
    return meaning->kernel;
}

static qc_status perform(qc_worker *worker, qc_meaning *meaning, qc_wave *wave,
                         const qc_instruction *instruction) {
    qc_kernel *kernel = atomic_load_explicit(&meaning->kernel, memory_order_acquire);
    if (!kernel)
        kernel = first_use(worker, meaning);
    return kernel ? kernel(wave, instruction) : QC_ILLEGAL_INSTRUCTION;
}

static qc_status run(qc_worker *worker, qc_wave *wave, uint64_t until) {
    qc_status status = QC_DONE;
    while (status == QC_DONE && wave->clock < until)
        status = qc_step(worker, wave, qc_fetch(worker->code, wave->pc, wave->mode), perform);
    return status;
}

static void release(void *jit) {
    qc_jit_free(jit);
}

const qc_wave_engine qc_opcode_engine = {.name = "native", .run = run, .release = release};
