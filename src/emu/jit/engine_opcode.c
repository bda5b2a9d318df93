/* Each variant is compiled into a native handler when a wave first needs it. The disk cache keeps the objects
 * by their programs, so they serve any code. A region has the handlers of its matrix instructions compiled
 * again, expanded. */
#include "base/file.h"
#include "codegen/handler.h"
#include "codegen/jit.h"
#include "codegen/perf_map.h"
#include "emu/engine.h"

static const char cache_kind[] = "kernels";

static qc_status do_nothing(qc_wave *wave, const qc_instruction *instruction) {
    (void)wave, (void)instruction;
    return QC_DONE;
}

/* A handler to make. */
typedef struct {
    const qc_program *program;
    bool is_expanded;
    const char *symbol;
    qc_cache_place place;
} order;

static order order_for(qc_arena *arena, const qc_machine *machine, const qc_program *program,
                       bool is_expanded, qc_cache_place cache) {
    qc_text key = {.arena = arena};
    qc_text_format(&key, "%s %s %u\n", qc_cpu_identity(arena, machine->cpu), program->name, machine->lanes);
    qc_program_print(program, &key);
    const char *symbol = qc_format(arena, "%s.%s", is_expanded ? "expanded" : "kernel",
                                   qc_sha256(arena, key.bytes, key.length));
    return (order){program, is_expanded, symbol, qc_cache_place_beside(arena, cache, cache_kind, symbol)};
}

static qc_cache_place find_cache(qc_arena *arena) {
    return qc_cache_place_of(arena, cache_kind, "");
}

static qc_object compile_object(const qc_machine *machine, const order *wanted, qc_diagnostics *diagnostics) {
    qc_effort effort = wanted->is_expanded ? QC_EFFORT_FULL : QC_EFFORT_QUICK;
    qc_unit *unit = qc_unit_new((qc_host_target){machine->cpu, effort}, diagnostics);
    if (!unit)
        return (qc_object){0};
    if (wanted->is_expanded)
        qc_add_expanded_handler(unit, wanted->symbol, wanted->program);
    else
        qc_add_handler(unit, wanted->symbol, wanted->program, NULL);
    qc_object object = qc_unit_compile(diagnostics->arena, unit, diagnostics);
    qc_unit_free(unit);
    return object;
}

/* It needs no lock. */
static qc_object make_object(qc_machine *machine, const order *wanted, qc_diagnostics *diagnostics) {
    qc_object object = {0};
    object.bytes = qc_cache_read_at(diagnostics->arena, wanted->place, &object.size);
    if (object.bytes) {
        machine->counts.handlers_loaded++;
        return object;
    }
    uint64_t start = qc_thread_nanoseconds();
    object = compile_object(machine, wanted, diagnostics);
    machine->counts.handlers_compiled++;
    machine->counts.compiling_nanoseconds += qc_thread_nanoseconds() - start;
    if (object.bytes)
        qc_cache_write_at(wanted->place, object.bytes, object.size);
    return object;
}

/* The caller holds the machine's lock. The object is not looked at if the machine already has the symbol. */
static qc_kernel *link_handler(qc_machine *machine, const order *wanted, qc_object object,
                               qc_diagnostics *diagnostics) {
    if (!machine->jit)
        machine->jit = qc_jit_new(diagnostics);
    if (!machine->jit)
        return NULL;
    if (qc_map_get(&machine->symbols, wanted->symbol))
        return (qc_kernel *)qc_jit_find(machine->jit, wanted->symbol, diagnostics);
    if (!object.bytes || !qc_jit_load(machine->jit, object, diagnostics))
        return NULL;
    const char *symbol = qc_string(machine->arena, wanted->symbol);
    qc_map_put(&machine->symbols, symbol, symbol);
    uintptr_t address = qc_jit_find(machine->jit, symbol, diagnostics);
    if (address && machine->writes_perf_map)
        qc_add_to_perf_map(object, symbol, address, wanted->program->name);
    return (qc_kernel *)address;
}

static bool has_symbol(qc_machine *machine, const char *symbol) {
    qc_lock(&machine->lock);
    bool is_there = qc_map_get(&machine->symbols, symbol) != NULL;
    qc_unlock(&machine->lock);
    return is_there;
}

/* The caller holds the variant's lock. Other threads go on with the tier below meanwhile. */
static bool give_handler(qc_machine *machine, qc_variant *variant, bool is_expanded, qc_cache_place cache,
                         qc_diagnostics *diagnostics) {
    const order wanted =
        order_for(diagnostics->arena, machine, &variant->lowered->program, is_expanded, cache);
    qc_object object = {0};
    if (!has_symbol(machine, wanted.symbol))
        object = make_object(machine, &wanted, diagnostics);
    qc_lock(&machine->lock);
    qc_kernel *handler = link_handler(machine, &wanted, object, diagnostics);
    qc_unlock(&machine->lock);
    if (handler)
        variant->handler = handler;
    return handler != NULL;
}

void qc_compile_handler(qc_machine *machine, qc_variant *variant, qc_cache_place cache,
                        qc_diagnostics *diagnostics) {
    const qc_program *program = &variant->lowered->program;
    qc_lock(&variant->lock);
    if (program->accesses.count == 0 && program->writes.count == 0)
        variant->handler = do_nothing;
    if (!variant->handler)
        give_handler(machine, variant, false, cache, diagnostics);
    qc_unlock(&variant->lock);
}

bool qc_expand_handler(qc_machine *machine, qc_variant *variant, qc_cache_place cache,
                       qc_diagnostics *diagnostics) {
    qc_lock(&variant->lock);
    if (!variant->is_expanded)
        variant->is_expanded = give_handler(machine, variant, true, cache, diagnostics);
    qc_unlock(&variant->lock);
    return variant->is_expanded;
}

/* For a region that came from the disk cache. */
__attribute__((noinline)) static void expand_late(qc_machine *machine, qc_variant *variant) {
    qc_diagnostics diagnostics = {.arena = qc_arena_new()};
    if (!qc_expand_handler(machine, variant, find_cache(diagnostics.arena), &diagnostics))
        qc_internal_error("a handler that a region calls could not be compiled");
    qc_arena_free(diagnostics.arena);
}

qc_status qc_call_expanded(qc_code *code, qc_wave *wave, uint64_t offset, uint32_t mode) {
    const qc_site *site = qc_fetch(code, code->address + offset, mode);
    qc_variant *variant = site->variants[0];
    if (!atomic_load_explicit(&variant->is_expanded, memory_order_acquire))
        expand_late(code->machine, variant);
    return variant->handler(wave, &site->decoded.parts[0].instruction);
}

static qc_kernel *first_use(qc_worker *worker, qc_variant *variant) {
    qc_diagnostics diagnostics = {.arena = qc_arena_new()};
    qc_compile_handler(worker->code->machine, variant, find_cache(diagnostics.arena), &diagnostics);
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
