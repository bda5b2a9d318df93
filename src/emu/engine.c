/* What all engines share: the part of running an instruction that lies outside its pseudocode. That is PC,
 * the two halves of a dual instruction, conditions as sources, CDNA's VGPR indexing and VSKIP, and what a
 * task's options add. */
#include "emu/engine.h"

#include <strings.h>
#include <time.h>

#include "emu/check/track.h"
#include "emu/recover.h"

/* The first is the default. */
static const qc_wave_engine *const engines[] = {&qc_tiered_engine, &qc_region_engine, &qc_opcode_engine,
                                                &qc_reference_engine};

const qc_wave_engine *qc_engine_named(const char *name, qc_diagnostics *diagnostics) {
    qc_text names = {.arena = diagnostics->arena};
    for (size_t i = 0; i < QC_COUNT(engines); i++) {
        if (!name || strcasecmp(name, engines[i]->name) == 0)
            return engines[i];
        qc_text_format(&names, "%s%s",
                       i == 0                      ? ""
                       : i + 1 < QC_COUNT(engines) ? ", "
                                                   : " or ",
                       engines[i]->name);
    }
    qc_error(diagnostics, "the engine is %s, not '%s'", qc_text_string(&names), name);
    return NULL;
}

/* A part that is ready to run. It starts with its instruction, so that a pointer to that leads to the rest.
 */
typedef struct {
    qc_instruction instruction;
    qc_worker *worker;
    qc_variant *variant;
    qc_performer *perform;
} ready_part;

static qc_status run_ready_part(qc_wave *wave, const qc_instruction *instruction) {
    const ready_part *part = (const ready_part *)instruction;
    return part->perform(part->worker, part->variant, wave, instruction);
}

static qc_status run_parts(qc_worker *worker, qc_wave *wave, const qc_site *site, qc_performer *perform) {
    ready_part parts[QC_COUNT(site->variants)];
    for (unsigned i = 0; i < site->decoded.part_count; i++) {
        parts[i].worker = worker;
        parts[i].variant = site->variants[i];
        parts[i].perform = perform;
        qc_status status = qc_prepare_part(&site->decoded, i, wave, &parts[i].instruction);
        if (status == QC_ILLEGAL_INSTRUCTION)
            worker->refusal = "indexing only one of its last two sources is not modelled";
        if (status != QC_DONE)
            return status;
    }
    if (site->decoded.part_count == 2)
        return qc_run_dual(wave, run_ready_part, &parts[0].instruction, run_ready_part,
                           &parts[1].instruction);
    return perform(worker, site->variants[0], wave, &parts[0].instruction);
}

static void mark_as_run(const qc_site *site) {
    for (unsigned i = 0; !site->skipped && i < site->decoded.part_count; i++)
        if (!site->variants[i]->has_run)
            site->variants[i]->has_run = true;
}

/* The wave's own clock goes on counting its instructions, since turns and the step limit depend on that. */
static qc_status run_in_real_time(qc_worker *worker, qc_wave *wave, const qc_site *site,
                                  qc_performer *perform) {
    enum { NANOSECONDS_IN_TICK = 1000000000 / QC_CLOCK_HERTZ };
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t steps = wave->clock;
    wave->clock = (uint64_t)now.tv_sec * QC_CLOCK_HERTZ + (uint64_t)now.tv_nsec / NANOSECONDS_IN_TICK;
    qc_status status = run_parts(worker, wave, site, perform);
    wave->clock = steps;
    return status;
}

static qc_status ask_host(qc_worker *worker, qc_wave *wave, const qc_site *site) {
    const qc_task_options *options = &worker->options;
    const qc_decoded_part *part = &site->decoded.parts[0];
    qc_host_answer answer = options->on_host(part->opcode->name, wave, &part->instruction, options->context);
    if (answer == QC_HOST_DECLINES)
        return QC_NEEDS_HOST;
    if (answer == QC_HOST_DONE)
        wave->pc += site->decoded.size;
    else
        worker->pause = 0; /* staying at the instruction counts as a backward branch, which ends the turn */
    wave->clock++;
    return QC_DONE;
}

qc_status qc_step(qc_worker *worker, qc_wave *wave, const qc_site *site, qc_performer *perform) {
    if (!site || site->refusal)
        return QC_ILLEGAL_INSTRUCTION;
    if (worker->code->machine->tracks_fidelity)
        mark_as_run(site);
    uint64_t address = wave->pc;
    bool is_tracked = atomic_load_explicit(&worker->code->tracking, memory_order_relaxed) && !site->skipped;
    qc_status status = is_tracked ? qc_track_site(worker, wave, site, perform) : QC_DONE;
    if (status != QC_DONE)
        return status;
    if (worker->options.has_real_clock && !site->skipped && site->variants[0]->reads_clock)
        status = run_in_real_time(worker, wave, site, perform);
    else if (site->plain)
        status = perform(worker, site->variants[0], wave, &site->decoded.parts[0].instruction);
    else if (!site->skipped)
        status = run_parts(worker, wave, site, perform);
    if (is_tracked)
        qc_hold_back(worker);
    if (status != QC_DONE) {
        wave->pc = address;
        if (status == QC_NEEDS_HOST && worker->options.on_host)
            return ask_host(worker, wave, site);
        if (!qc_recover(worker, wave, site, status))
            return status;
    }
    if (status != QC_DONE || site->skipped || !site->variants[0]->writes_pc)
        wave->pc += site->decoded.size;
    wave->clock++;
    worker->steps[worker->tier]++;
    return QC_DONE;
}
