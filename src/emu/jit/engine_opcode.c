/* Each variant is compiled into a native handler when a wave first needs it. The disk cache keeps the objects
 * by their programs, so they serve any code. */
#include "base/cache.h"
#include "base/file.h"
#include "codegen/jit.h"
#include "codegen/perf_map.h"
#include "emu/engine.h"

static const char cache_kind[] = "kernels";

static qc_status do_nothing(qc_wave *wave, const qc_instruction *instruction) {
    (void)wave, (void)instruction;
    return QC_DONE;
}

static qc_object make_object(qc_machine *machine, const qc_program *program, const char *symbol,
                             qc_diagnostics *diagnostics) {
    qc_object object = {0};
    object.bytes = qc_cache_read(diagnostics->arena, cache_kind, symbol, &object.size);
    if (object.bytes) {
        machine->counts.handlers_loaded++;
        return object;
    }
    uint64_t start = qc_thread_nanoseconds();
    qc_host_target target = {machine->cpu, QC_EFFORT_QUICK};
    object = qc_compile_handlers(diagnostics->arena, target, &program, &symbol, 1, diagnostics);
    machine->counts.handlers_compiled++;
    machine->counts.compiling_nanoseconds += qc_thread_nanoseconds() - start;
    if (object.bytes)
        qc_cache_write(cache_kind, symbol, object.bytes, object.size);
    return object;
}

static qc_kernel *compile(qc_machine *machine, const qc_program *program, qc_diagnostics *diagnostics) {
    if (program->accesses.count == 0 && program->writes.count == 0)
        return do_nothing;
    qc_text key = {.arena = diagnostics->arena};
    qc_text_format(&key, "%s %s %u\n", qc_cpu_identity(key.arena, machine->cpu), program->name,
                   machine->lanes);
    qc_program_print(program, &key);
    const char *symbol = qc_format(machine->arena, "kernel.%s", qc_sha256(key.arena, key.bytes, key.length));
    if (!machine->jit)
        machine->jit = qc_jit_new(diagnostics);
    if (!machine->jit)
        return NULL;
    if (qc_map_get(&machine->symbols, symbol))
        return (qc_kernel *)qc_jit_find(machine->jit, symbol, diagnostics);
    qc_object object = make_object(machine, program, symbol, diagnostics);
    if (!object.bytes || !qc_jit_load(machine->jit, object, diagnostics))
        return NULL;
    qc_map_put(&machine->symbols, symbol, symbol);
    uintptr_t address = qc_jit_find(machine->jit, symbol, diagnostics);
    if (address && machine->writes_perf_map)
        qc_add_to_perf_map(object, symbol, address, program->name);
    return (qc_kernel *)address;
}

static qc_kernel *first_use(qc_worker *worker, qc_variant *variant) {
    qc_machine *machine = worker->code->machine;
    qc_diagnostics diagnostics = {.arena = qc_arena_new()};
    qc_lock(&machine->lock);
    if (!variant->handler)
        variant->handler = compile(machine, &variant->lowered->program, &diagnostics);
    qc_unlock(&machine->lock);
    if (diagnostics.errors)
        worker->refusal = qc_string(worker->arena, qc_first_error(&diagnostics));
    qc_arena_free(diagnostics.arena);
    return variant->handler;
}

qc_status qc_perform_compiled(qc_worker *worker, qc_variant *variant, qc_wave *wave,
                              const qc_instruction *instruction) {
    qc_kernel *handler = atomic_load_explicit(&variant->handler, memory_order_acquire);
    if (!handler)
        handler = first_use(worker, variant);
    worker->tier = QC_TIER_HANDLERS;
    return handler ? handler(wave, instruction) : QC_ILLEGAL_INSTRUCTION;
}

static qc_status run(qc_worker *worker, qc_wave *wave, uint64_t until) {
    qc_status status = QC_DONE;
    while (status == QC_DONE && wave->clock < until) {
        uint64_t address = wave->pc;
        status = qc_step(worker, wave, qc_fetch(worker->code, address, wave->mode), qc_perform_compiled);
        if (qc_ends_turn(worker, wave, address))
            break;
    }
    return status;
}

const qc_wave_engine qc_opcode_engine = {.name = "opcodes", .run = run};
