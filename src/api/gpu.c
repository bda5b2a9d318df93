/* The public API's GPU: its life, its options and its memory. */
#include "api/gpu.h"

#include <inttypes.h>

#include "base/number.h"
#include "emu/jit/code_cache.h"
#include "emu/scheduler/grid.h"

enum { MOST_JOBS = 1024, MOST_EXPECTED_LAUNCHES = 1000000 };

qc_gpu *qc_gpu_new(void) {
    qc_gpu *gpu = qc_session_make(sizeof *gpu);
    if (!gpu)
        return NULL;
    gpu->options.engine = &qc_tiered_engine;
    gpu->most_steps = UINT64_MAX;
    gpu->compiles_in_background = qc_core_count() > 1;
    gpu->strings.arena = gpu->machines.arena = gpu->bugs.known.arena = gpu->session.arena;
    return gpu;
}

void qc_gpu_free(qc_gpu *gpu) {
    if (!gpu)
        return;
    while (gpu->modules)
        qc_module_free(gpu->modules);
    qc_forget_codes(&gpu->codes);
    qc_owner_free_all(&gpu->running);
    qc_session_free(&gpu->session);
}

/* ---- Calls and their failures ---- */

qc_result qc_gpu_run(qc_gpu *gpu, qc_call *call, void *context) {
    if (!qc_session_finishes(&gpu->session, &gpu->running, call, context))
        gpu->is_spoilt = true;
    if (gpu->is_spoilt && gpu->task_count == 0) {
        gpu->is_spoilt = false;
        qc_forget_codes(&gpu->codes);
        qc_owner_free_all(&gpu->running);
        qc_map_clear(&gpu->machines);
        for (qc_module *module = gpu->modules; module; module = module->next)
            module->codes.count = 0;
        gpu->generation++;
    }
    return gpu->session.last.result;
}

void qc_gpu_run_quietly(qc_gpu *gpu, qc_call *call, void *context) {
    qc_session *session = &gpu->session;
    const qc_call_report kept = session->last;
    const qc_fault *fault = gpu->fault;
    session->last.diagnostics.arena = session->spare;
    qc_gpu_run(gpu, call, context);
    qc_arena_clear(session->spare);
    session->last = kept;
    gpu->fault = fault;
}

bool qc_gpu_stop(qc_gpu *gpu, const qc_fault *fault) {
    if (fault == &qc_cancellation)
        return qc_session_stop_cancelled(&gpu->session);
    gpu->fault = fault;
    return qc_session_stop(&gpu->session, QC_FAULTED, fault->message);
}

void qc_gpu_cancel(qc_gpu *gpu) {
    if (gpu)
        qc_session_cancel(&gpu->session);
}

void qc_gpu_set_poll(qc_gpu *gpu, qc_poll *poll, void *context) {
    if (gpu)
        qc_session_set_poll(&gpu->session, poll, context);
}

const qc_message *qc_gpu_message(const qc_gpu *gpu, uint32_t number) {
    return gpu ? qc_session_message(&gpu->session, number) : NULL;
}

const char *qc_gpu_error(const qc_gpu *gpu) {
    return qc_session_error(gpu ? &gpu->session : NULL);
}

const qc_fault *qc_gpu_fault(const qc_gpu *gpu) {
    return gpu && gpu->session.last.result == QC_FAULTED ? gpu->fault : NULL;
}

const qc_bug *qc_gpu_bug(const qc_gpu *gpu, uint32_t number) {
    return gpu && number < gpu->bugs.all.count ? gpu->bugs.all.items[number] : NULL;
}

/* ---- Statistics ---- */

static void add_statistics(qc_statistics *sums, const qc_tier_counts *counts) {
    sums->interpreted += counts->steps[QC_TIER_INTERPRETER];
    sums->in_handlers += counts->steps[QC_TIER_HANDLERS];
    sums->in_regions += counts->steps[QC_TIER_REGIONS];
    sums->retries += counts->retries;
    sums->handlers_compiled += counts->handlers_compiled;
    sums->handlers_loaded += counts->handlers_loaded;
    sums->regions_compiled += counts->regions_compiled;
    sums->regions_loaded += counts->regions_loaded;
    sums->compiling_microseconds += counts->compiling_nanoseconds / 1000;
}

const qc_statistics *qc_gpu_statistics(qc_gpu *gpu) {
    if (!gpu)
        return NULL;
    gpu->statistics = (qc_statistics){0};
    /* These come first, so that a compile which has just ended is in one count or the other. */
    for (const qc_shared_code *shared = gpu->codes.newest; shared; shared = shared->older)
        gpu->statistics.compiling += qc_is_compiling(shared->code->code_cache);
    for (size_t i = 0; i < gpu->machines.capacity; i++) {
        const qc_machine *machine = gpu->machines.slots[i].value;
        if (gpu->machines.slots[i].key)
            add_statistics(&gpu->statistics, &machine->counts);
    }
    return &gpu->statistics;
}

/* ---- Options ---- */

/* Leaves *number alone for NULL. */
static bool read_number(qc_gpu *gpu, const char *option, const char *text, uint64_t least, uint64_t most,
                        uint64_t *number) {
    return !text || qc_read_whole_number(text, least, most, number) ||
           qc_error(&gpu->session.last.diagnostics,
                    "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option, least, most,
                    text);
}

static bool set_number(qc_gpu *gpu, const char *option, const char *value) {
    uint64_t number = 0;
    if (qc_equal(option, "jobs")) {
        if (!read_number(gpu, option, value, 1, MOST_JOBS, &number))
            return false;
        gpu->jobs = (unsigned)number;
    } else if (qc_equal(option, "max-steps")) {
        if (!read_number(gpu, option, value, 1, UINT64_MAX, &number))
            return false;
        gpu->most_steps = number ? number : UINT64_MAX;
    } else if (qc_equal(option, "background")) {
        number = qc_core_count() > 1;
        if (!read_number(gpu, option, value, 0, 1, &number))
            return false;
        gpu->compiles_in_background = number;
    } else if (qc_equal(option, "expected-launches")) {
        if (!read_number(gpu, option, value, 1, MOST_EXPECTED_LAUNCHES, &number))
            return false;
        gpu->expected_launches = (unsigned)number;
    } else if (qc_equal(option, "printed")) {
        if (!read_number(gpu, option, value, 0, 1, &number))
            return false;
        gpu->options.reading = number ? QC_READING_PRINTED : QC_READING_CORRECTED;
    } else if (qc_equal(option, "fidelity")) {
        if (!read_number(gpu, option, value, 0, 1, &number))
            return false;
        gpu->options.tracks_fidelity = number;
    } else if (qc_equal(option, "check")) {
        if (!read_number(gpu, option, value, 0, 1, &number))
            return false;
        gpu->options.checks = number;
    } else if (qc_equal(option, "fork")) {
        if (!read_number(gpu, option, value, 0, 1, &number))
            return false;
        gpu->may_fork = number;
    } else if (qc_equal(option, "wave")) {
        if (value && !qc_equal(value, "32") && !qc_equal(value, "64"))
            return qc_error(&gpu->session.last.diagnostics, "a wave has 32 or 64 lanes, not '%s'", value);
        gpu->options.lanes = !value ? 0 : qc_equal(value, "32") ? 32 : 64;
    } else {
        return qc_error(&gpu->session.last.diagnostics, "there is no option '%s'", option);
    }
    return true;
}

/* Modules point to the options that they were loaded with, so each value lasts, but is copied only once. */
static const char *keep_string(qc_gpu *gpu, const char *value) {
    const char *kept = value ? qc_map_get(&gpu->strings, value) : NULL;
    if (value && !kept) {
        kept = qc_string(gpu->session.arena, value);
        qc_map_put(&gpu->strings, kept, kept);
    }
    return kept;
}

typedef struct {
    qc_gpu *gpu;
    const char *option, *value;
} setting;

static bool set_option(qc_session *session, void *context, qc_diagnostics *diagnostics) {
    (void)session;
    const setting *given = context;
    qc_gpu *gpu = given->gpu;
    const char *option = given->option, *value = given->value;
    if (qc_equal(option, "isa")) {
        gpu->options.isa = keep_string(gpu, value);
    } else if (qc_equal(option, "corpus")) {
        gpu->options.corpus = keep_string(gpu, value);
    } else if (qc_equal(option, "cpu")) {
        static const char baseline[] = "x86-64-v3";
        if (!value || qc_equal(value, "native") || qc_equal(value, baseline))
            gpu->options.cpu = value && qc_equal(value, baseline) ? baseline : NULL;
        else
            qc_error(diagnostics, "the CPU is native or %s, not '%s'", baseline, value);
    } else if (qc_equal(option, "engine")) {
        const qc_wave_engine *engine = qc_engine_named(value, diagnostics);
        gpu->options.engine = engine ? engine : gpu->options.engine;
    } else {
        set_number(gpu, option, value);
    }
    return diagnostics->errors == 0;
}

qc_result qc_gpu_set(qc_gpu *gpu, const char *option, const char *value) {
    if (!gpu)
        return QC_REFUSED;
    return qc_session_call(&gpu->session, set_option, &(setting){gpu, option, value});
}

/* ---- Memory ---- */

typedef struct {
    qc_ranges *ranges;
    qc_window range;
} range_request;

static bool add_range(qc_session *session, void *context, qc_diagnostics *diagnostics) {
    const range_request *request = context;
    return qc_add_range(session->arena, request->ranges, request->range, diagnostics);
}

static bool remove_range(qc_session *session, void *context, qc_diagnostics *diagnostics) {
    (void)session;
    const range_request *request = context;
    return qc_remove_range(request->ranges, request->range.base, diagnostics);
}

qc_result qc_gpu_map_at(qc_gpu *gpu, uint64_t address, void *bytes, uint64_t size, int writable) {
    if (!gpu)
        return QC_REFUSED;
    range_request request = {&gpu->ranges, {address, size, bytes, writable != 0}};
    return qc_session_call(&gpu->session, add_range, &request);
}

qc_result qc_gpu_map(qc_gpu *gpu, void *bytes, uint64_t size, int writable) {
    return qc_gpu_map_at(gpu, (uintptr_t)bytes, bytes, size, writable);
}

qc_result qc_gpu_unmap(qc_gpu *gpu, uint64_t address) {
    if (!gpu)
        return QC_REFUSED;
    return qc_session_call(&gpu->session, remove_range, &(range_request){&gpu->ranges, {.base = address}});
}
