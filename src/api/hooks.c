/* The public API's hooks. Changed registers are found by comparing the wave with a copy. Accesses are read
 * back from the interpreter, which still holds the values of its last run. */
#include "api/decode.h"
#include "api/gpu.h"
#include "api/registers.h"
#include "emu/observer.h"

typedef struct {
    qc_observer observer; /* first, since the emulator holds a pointer to it */
    qc_arena *arena;
    qc_hooks hooks;
    const char *kernel;
    qc_map shown;      /* a site's qc_machine_instruction, by the site's address */
    qc_wave *before;   /* if changes are wanted */
    qc_arena *scratch; /* for one instruction's changes */
} watcher;

static const qc_machine_instruction *show_site(watcher *watch, const qc_site *site) {
    qc_machine_instruction *shown = qc_map_find(&watch->shown, (const void *)&site, sizeof site);
    if (shown)
        return shown;
    shown = QC_NEW(watch->arena, qc_machine_instruction);
    *shown = qc_show_decoded(watch->arena, &site->decoded, site->offset);
    qc_map_add(&watch->shown, (const void *)&site, sizeof site, shown);
    return shown;
}

static void find_changes(watcher *watch, const qc_site *site, qc_instruction_event *event) {
    qc_wave *before = watch->before;
    const qc_wave *after = event->registers;
    /* Going on to the next instruction is no change worth listing. */
    if (before->pc != after->pc || (site->variants[0] && site->variants[0]->writes_pc))
        before->pc += site->decoded.size;
    qc_arena_clear(watch->scratch);
    qc_register_changes changes = qc_compare_registers(watch->scratch, before, after, event->lanes);
    event->changes = changes.items;
    event->change_count = (uint32_t)changes.count;
}

/* Returns false if the hook stops the launch. */
static bool tell_access(const qc_hooks *hooks, qc_interpreter *interpreter, const qc_access *access,
                        const qc_instruction_event *during) {
    const qc_terms *terms = qc_interpreter_program(interpreter)->terms;
    const qc_term parts[] = {access->guard, access->address, access->loaded, access->value};
    bool varying = false;
    for (size_t i = 0; i < QC_COUNT(parts); i++)
        varying |= qc_is_varying(terms, parts[i]);
    qc_access_event event = {.during = during,
                             .space = access->space,
                             .size = qc_access_size(terms, access),
                             .reads = access->loaded != QC_NO_TERM,
                             .writes = access->kind != QC_ACCESS_LOAD,
                             .is_atomic = access->kind == QC_ACCESS_ATOMIC};
    for (unsigned lane = 0; lane < (varying ? terms->lanes : 1); lane++) {
        if (!qc_interpreter_value(interpreter, access->guard, lane))
            continue;
        event.lane = varying ? (int32_t)lane : -1;
        event.address = qc_interpreter_value(interpreter, access->address, lane);
        event.loaded = event.reads ? qc_interpreter_value(interpreter, access->loaded, lane) : 0;
        event.stored = event.writes ? qc_interpreter_value(interpreter, access->value, lane) : 0;
        if (hooks->on_access(&event, hooks->access_context))
            return false;
    }
    return true;
}

/* Returns false if a hook stops the launch. */
static bool tell(const qc_hooks *hooks, const qc_worker *worker, const qc_site *site,
                 const qc_instruction_event *event) {
    for (unsigned part = 0; hooks->on_access && !site->skipped && part < site->decoded.part_count; part++) {
        qc_interpreter *interpreter = worker->interpreters.items[site->variants[part]->number];
        const qc_program *program = qc_interpreter_program(interpreter);
        for (size_t i = 0; i < program->accesses.count; i++) {
            const qc_access *access = &program->accesses.items[i];
            if (qc_is_memory(access->space) && !tell_access(hooks, interpreter, access, event))
                return false;
        }
    }
    return !hooks->on_instruction || !hooks->on_instruction(event, hooks->instruction_context);
}

static qc_status step(qc_observer *observer, qc_worker *worker, qc_wave *wave, const qc_site *site) {
    watcher *watch = (watcher *)observer;
    if (watch->before)
        *watch->before = *wave;
    qc_status status = qc_step(worker, wave, site, qc_perform_interpreted);
    if (status >= QC_TRAP)
        return status;
    qc_instruction_event event = {.kernel = watch->kernel,
                                  .instruction = show_site(watch, site),
                                  .registers = wave,
                                  .group = {observer->group[0], observer->group[1], observer->group[2]},
                                  .wave = observer->wave,
                                  .lanes = worker->code->machine->lanes};
    if (watch->before)
        find_changes(watch, site, &event);
    if (!tell(&watch->hooks, worker, site, &event))
        worker->interrupt->cancelled = true;
    return status;
}

qc_observer *qc_observer_new(qc_arena *arena, const qc_hooks *hooks, const char *kernel) {
    if (!hooks->on_instruction && !hooks->on_access)
        return NULL;
    watcher *watch = QC_NEW(arena, watcher);
    *watch = (watcher){.observer = {.step = step},
                       .arena = arena,
                       .hooks = *hooks,
                       .kernel = kernel,
                       .shown = {.arena = arena}};
    if (hooks->wants_changes) {
        watch->before = QC_NEW(arena, qc_wave);
        watch->scratch = qc_arena_new();
        qc_arena_adopt(arena, watch->scratch);
    }
    return &watch->observer;
}

void qc_gpu_on_instruction(qc_gpu *gpu, qc_instruction_hook *hook, void *context, uint32_t flags) {
    if (!gpu)
        return;
    gpu->hooks.on_instruction = hook;
    gpu->hooks.instruction_context = context;
    gpu->hooks.wants_changes = hook && flags & QC_WITH_CHANGES;
}

void qc_gpu_on_access(qc_gpu *gpu, qc_access_hook *hook, void *context) {
    if (!gpu)
        return;
    gpu->hooks.on_access = hook;
    gpu->hooks.access_context = context;
}

qc_result qc_event_read(const qc_instruction_event *event, const char *name, uint32_t lane, uint64_t *value) {
    return qc_read_register(event->registers, event->lanes, name, lane, value) ? QC_OK : QC_REFUSED;
}
