/* The public API's GPU: its options, its memory, and how a call's failure is kept for the caller. */
#include "emu/gpu.h"

#include <inttypes.h>

#include "base/number.h"

qc_gpu *qc_gpu_new(void) {
    qc_arena *arena = qc_arena_new();
    qc_gpu *gpu = QC_NEW(arena, qc_gpu);
    *gpu = (qc_gpu){.arena = arena,
                    .diagnostics = {.arena = qc_arena_new()},
                    .error = "",
                    .most_steps = UINT64_MAX,
                    .isas = {.arena = arena},
                    .machines = {.arena = arena}};
    gpu->options.engine = qc_engine_named(NULL, &gpu->diagnostics);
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

/* ---- Failures ---- */

qc_diagnostics *qc_gpu_begin(qc_gpu *gpu) {
    qc_arena_free(gpu->diagnostics.arena);
    gpu->diagnostics = (qc_diagnostics){.arena = qc_arena_new()};
    gpu->error = "";
    gpu->fault = NULL;
    return &gpu->diagnostics;
}

qc_result qc_gpu_end(qc_gpu *gpu, bool accepted) {
    if (gpu->fault) {
        gpu->error = gpu->fault->message;
        return QC_FAULTED;
    }
    if (accepted)
        return QC_OK;
    qc_text text = {.arena = gpu->diagnostics.arena};
    for (size_t i = 0; i < gpu->diagnostics.list.count; i++)
        qc_diagnostic_render(&gpu->diagnostics.list.items[i], &text);
    gpu->error = qc_substring(text.arena, qc_text_string(&text), text.length - (text.length > 0));
    return QC_REFUSED;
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

qc_result qc_gpu_set(qc_gpu *gpu, const char *option, const char *value) {
    qc_diagnostics *diagnostics = qc_gpu_begin(gpu);
    if (qc_equal(option, "isa")) {
        gpu->options.isa = value ? qc_string(gpu->arena, value) : NULL;
    } else if (qc_equal(option, "corpus")) {
        gpu->options.corpus = value ? qc_string(gpu->arena, value) : NULL;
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
    return qc_gpu_end(gpu, diagnostics->errors == 0);
}

/* ---- Memory ---- */

qc_result qc_gpu_map_at(qc_gpu *gpu, uint64_t address, void *bytes, uint64_t size, int writable) {
    qc_window range = {address, size, bytes, writable != 0};
    return qc_gpu_end(gpu, qc_add_range(gpu->arena, &gpu->ranges, range, qc_gpu_begin(gpu)));
}

qc_result qc_gpu_map(qc_gpu *gpu, void *bytes, uint64_t size, int writable) {
    return qc_gpu_map_at(gpu, (uintptr_t)bytes, bytes, size, writable);
}

qc_result qc_gpu_unmap(qc_gpu *gpu, uint64_t address) {
    return qc_gpu_end(gpu, qc_remove_range(&gpu->ranges, address, qc_gpu_begin(gpu)));
}
