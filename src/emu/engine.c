/* What all engines share: the part of running an instruction that lies outside its pseudocode. That is PC,
 * the two halves of a dual instruction, conditions as sources, and CDNA's VGPR indexing and VSKIP. */
#include "emu/engine.h"

#include <strings.h>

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

qc_status qc_step(qc_worker *worker, qc_wave *wave, const qc_site *site, qc_performer *perform) {
    if (!site || site->refusal)
        return QC_ILLEGAL_INSTRUCTION;
    if (worker->code->machine->tracks_fidelity)
        mark_as_run(site);
    uint64_t address = wave->pc;
    qc_status status = QC_DONE;
    if (site->plain)
        status = perform(worker, site->variants[0], wave, &site->decoded.parts[0].instruction);
    else if (!site->skipped)
        status = run_parts(worker, wave, site, perform);
    if (status != QC_DONE) {
        wave->pc = address;
        if (!qc_recover(worker, wave, site, status))
            return status;
    }
    if (status != QC_DONE || site->skipped || !site->variants[0]->writes_pc)
        wave->pc += site->decoded.size;
    wave->clock++;
    worker->steps[worker->tier]++;
    return QC_DONE;
}
