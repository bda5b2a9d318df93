/* The public API's GPU: its options, its memory, and how a call's failure is kept for the caller. */
#include "emu/gpu.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "emu/scheduler/grid.h"

static void make_gpu(void *made) {
    qc_arena *arena = qc_arena_new();
    qc_gpu *gpu = QC_NEW(arena, qc_gpu);
    *gpu = (qc_gpu){.arena = arena,
                    .diagnostics = {.arena = qc_arena_new()},
                    .error = "",
                    .most_steps = UINT64_MAX,
                    .strings = {.arena = arena},
                    .isas = {.arena = arena},
                    .machines = {.arena = arena}};
    gpu->options.engine = qc_engine_named(NULL, &gpu->diagnostics);
    *(qc_gpu **)made = gpu;
}

qc_gpu *qc_gpu_new(void) {
    qc_gpu *gpu = NULL;
    qc_failure failure;
    qc_guard(NULL, make_gpu, (void *)&gpu, &failure);
    return gpu;
}

void qc_gpu_free(qc_gpu *gpu) {
    if (!gpu)
        return;
    while (gpu->modules)
        qc_module_free(gpu->modules);
    for (size_t i = 0; i < gpu->machines.capacity; i++)
        if (gpu->machines.slots[i].key)
            qc_machine_free(gpu->machines.slots[i].value);
    qc_arena_free(gpu->diagnostics.arena);
    qc_arena_free(gpu->arena);
}

/* ---- Calls and their failures ---- */

typedef struct {
    qc_gpu *gpu;
    qc_call *call;
    void *context;
    qc_result result;
} attempt;

static qc_result report(qc_gpu *gpu, bool accepted) {
    if (gpu->fault) {
        gpu->error = gpu->fault->message;
        if (gpu->fault != &qc_cancellation)
            return QC_FAULTED;
        gpu->fault = NULL;
        return QC_CANCELLED;
    }
    if (accepted)
        return QC_OK;
    qc_text text = {.arena = gpu->diagnostics.arena};
    for (size_t i = 0; i < gpu->diagnostics.list.count; i++)
        qc_diagnostic_render(&gpu->diagnostics.list.items[i], &text);
    gpu->error = qc_substring(text.arena, qc_text_string(&text), text.length - (text.length > 0));
    return QC_REFUSED;
}

static void forget_report(qc_gpu *gpu) {
    qc_arena_clear(gpu->diagnostics.arena);
    gpu->diagnostics = (qc_diagnostics){.arena = gpu->diagnostics.arena};
    gpu->error = "";
    gpu->fault = NULL;
}

static qc_result report_abandoned(qc_gpu *gpu) {
    const char *message = gpu->abandoned.failure.message;
    forget_report(gpu);
    gpu->abandoned.diagnostic = (qc_diagnostic){.severity = QC_ERROR, .message = message};
    gpu->diagnostics.list.items = &gpu->abandoned.diagnostic;
    gpu->diagnostics.list.count = gpu->diagnostics.list.capacity = gpu->diagnostics.errors = 1;
    snprintf(gpu->abandoned.text, sizeof gpu->abandoned.text, "qcode: error: %s", message);
    gpu->error = gpu->abandoned.text;
    return QC_REFUSED;
}

static void make_attempt(void *context) {
    attempt *self = context;
    self->result = report(self->gpu, self->call(self->gpu, self->context));
}

qc_result qc_gpu_call(qc_gpu *gpu, qc_call *call, void *context) {
    forget_report(gpu);
    attempt self = {.gpu = gpu, .call = call, .context = context};
    return qc_guard(NULL, make_attempt, &self, &gpu->abandoned.failure) ? self.result : report_abandoned(gpu);
}

static bool finishes_run(attempt *self, qc_failure *failure) {
    qc_gpu *gpu = self->gpu;
    gpu->cancelled = false;
    if (qc_guard(&gpu->running, make_attempt, self, failure))
        return true;
    qc_owner_free_all(&gpu->running);
    qc_map_clear(&gpu->machines);
    for (qc_module *module = gpu->modules; module; module = module->next)
        module->codes.count = 0;
    gpu->generation++;
    return false;
}

qc_result qc_gpu_run(qc_gpu *gpu, qc_call *call, void *context) {
    forget_report(gpu);
    attempt self = {.gpu = gpu, .call = call, .context = context};
    return finishes_run(&self, &gpu->abandoned.failure) ? self.result : report_abandoned(gpu);
}

void qc_gpu_run_quietly(qc_gpu *gpu, qc_call *call, void *context) {
    qc_diagnostics diagnostics = gpu->diagnostics;
    const char *error = gpu->error;
    const qc_fault *fault = gpu->fault;
    gpu->diagnostics = (qc_diagnostics){.arena = diagnostics.arena};
    gpu->fault = NULL;
    qc_failure failure;
    finishes_run(&(attempt){.gpu = gpu, .call = call, .context = context}, &failure);
    gpu->diagnostics = diagnostics;
    gpu->error = error;
    gpu->fault = fault;
}

void qc_gpu_cancel(qc_gpu *gpu) {
    gpu->cancelled = true;
}

const char *qc_gpu_error(const qc_gpu *gpu) {
    return gpu->error;
}

const qc_fault *qc_gpu_fault(const qc_gpu *gpu) {
    return gpu->fault;
}

/* ---- Options ---- */

/* Leaves *number alone for NULL. */
static bool read_number(qc_gpu *gpu, const char *option, const char *text, uint64_t least, uint64_t most,
                        uint64_t *number) {
    return !text || qc_read_whole_number(text, least, most, number) ||
           qc_error(&gpu->diagnostics, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                    option, least, most, text);
}

static bool set_number(qc_gpu *gpu, const char *option, const char *value) {
    uint64_t number = 0;
    if (qc_equal(option, "jobs")) {
        if (!read_number(gpu, option, value, 1, QC_MOST_JOBS, &number))
            return false;
        gpu->jobs = (unsigned)number;
    } else if (qc_equal(option, "max-steps")) {
        if (!read_number(gpu, option, value, 1, UINT64_MAX, &number))
            return false;
        gpu->most_steps = number ? number : UINT64_MAX;
    } else if (qc_equal(option, "printed")) {
        if (!read_number(gpu, option, value, 0, 1, &number))
            return false;
        gpu->options.reading = number ? QC_READING_PRINTED : QC_READING_CORRECTED;
    } else if (qc_equal(option, "wave")) {
        if (value && !qc_equal(value, "32") && !qc_equal(value, "64"))
            return qc_error(&gpu->diagnostics, "a wave has 32 or 64 lanes, not '%s'", value);
        gpu->options.lanes = !value ? 0 : qc_equal(value, "32") ? 32 : 64;
    } else {
        return qc_error(&gpu->diagnostics, "there is no option '%s'", option);
    }
    return true;
}

/* Modules point to the options that they were loaded with, so each value lasts, but is copied only once. */
static const char *keep_string(qc_gpu *gpu, const char *value) {
    const char *kept = value ? qc_map_get(&gpu->strings, value) : NULL;
    if (value && !kept) {
        kept = qc_string(gpu->arena, value);
        qc_map_put(&gpu->strings, kept, kept);
    }
    return kept;
}

typedef struct {
    const char *option, *value;
} setting;

static bool set_option(qc_gpu *gpu, void *context) {
    const setting *given = context;
    const char *option = given->option, *value = given->value;
    qc_diagnostics *diagnostics = &gpu->diagnostics;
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
    return qc_gpu_call(gpu, set_option, &(setting){option, value});
}

/* ---- Memory ---- */

static bool add_range(qc_gpu *gpu, void *range) {
    return qc_add_range(gpu->arena, &gpu->ranges, *(const qc_window *)range, &gpu->diagnostics);
}

static bool remove_range(qc_gpu *gpu, void *address) {
    return qc_remove_range(&gpu->ranges, *(const uint64_t *)address, &gpu->diagnostics);
}

qc_result qc_gpu_map_at(qc_gpu *gpu, uint64_t address, void *bytes, uint64_t size, int writable) {
    qc_window range = {address, size, bytes, writable != 0};
    return qc_gpu_call(gpu, add_range, &range);
}

qc_result qc_gpu_map(qc_gpu *gpu, void *bytes, uint64_t size, int writable) {
    return qc_gpu_map_at(gpu, (uintptr_t)bytes, bytes, size, writable);
}

qc_result qc_gpu_unmap(qc_gpu *gpu, uint64_t address) {
    return qc_gpu_call(gpu, remove_range, &address);
}
