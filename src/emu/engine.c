/* What all engines share: the part of running an instruction that lies outside its pseudocode. That is PC,
 * the two halves of a dual instruction, conditions as sources, and CDNA's VGPR indexing and VSKIP. */
#include "emu/engine.h"

#include <string.h>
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

/* M0 has the index in its low byte, and from bit 12 a bit for each operand that takes it. */
static qc_status index_operands(qc_worker *worker, const qc_variant *variant, const qc_decoded_part *part,
                                uint32_t m0, qc_instruction *instruction) {
    static const qc_location operands[] = {QC_AT_S0, QC_AT_S1, QC_AT_S2, QC_AT_D0};
    /* Beside a literal, the second VGPR follows one bit in some opcodes and the next in others. */
    if (variant->lowered->signature.text_reads[QC_AT_SIMM32] && (m0 >> 13 ^ m0 >> 14) & 1) {
        worker->refusal = "indexing only one of its last two sources is not modelled";
        return QC_ILLEGAL_INSTRUCTION;
    }
    for (unsigned i = 0; i < QC_COUNT(operands); i++) {
        qc_operand *operand = qc_instruction_operand(instruction, operands[i]);
        if (operand->file != QC_FILE_VGPR || !(m0 >> (12 + i) & 1))
            continue;
        if (operand->index % QC_FIRST_ACCVGPR + (m0 & 0xff) + part->words[operands[i]] > QC_FIRST_ACCVGPR)
            return QC_FAULT_OPERAND;
        operand->index += m0 & 0xff;
    }
    return QC_DONE;
}

static qc_status run_part(qc_worker *worker, qc_wave *wave, const qc_site *site, unsigned number,
                          qc_performer *perform) {
    const qc_decoded_part *part = &site->decoded.parts[number];
    qc_variant *variant = site->variants[number];
    qc_instruction instruction = part->instruction;
    if (part->reads_conditions)
        qc_resolve_conditions(&instruction, wave, worker->code->machine->lanes);
    qc_status status =
        site->indexed ? index_operands(worker, variant, part, wave->sgpr[QC_SGPR_M0], &instruction) : QC_DONE;
    return status == QC_DONE ? perform(worker, variant, wave, &instruction) : status;
}

/* Each half writes one VGPR, and never the other's. The first one's is held back until the second has read.
 */
static qc_status run_dual(qc_worker *worker, qc_wave *wave, const qc_site *site, qc_performer *perform) {
    uint32_t *destination = wave->vgpr[site->decoded.parts[0].instruction.d0.index];
    uint32_t before[QC_MAX_LANES], after[QC_MAX_LANES];
    memcpy(before, destination, sizeof before);
    qc_status status = run_part(worker, wave, site, 0, perform);
    memcpy(after, destination, sizeof after);
    memcpy(destination, before, sizeof before);
    if (status == QC_DONE)
        status = run_part(worker, wave, site, 1, perform);
    if (status == QC_DONE)
        memcpy(destination, after, sizeof after);
    return status;
}

qc_status qc_step(qc_worker *worker, qc_wave *wave, const qc_site *site, qc_performer *perform) {
    if (!site || site->refusal)
        return QC_ILLEGAL_INSTRUCTION;
    uint64_t address = wave->pc;
    qc_status status = QC_DONE;
    if (site->plain)
        status = perform(worker, site->variants[0], wave, &site->decoded.parts[0].instruction);
    else if (site->decoded.part_count == 2)
        status = run_dual(worker, wave, site, perform);
    else if (!site->skipped)
        status = run_part(worker, wave, site, 0, perform);
    if (status != QC_DONE) {
        wave->pc = address;
        if (!qc_recover(worker, wave, site, status))
            return status;
    }
    if (status != QC_DONE || site->skipped || !site->variants[0]->writes_pc)
        wave->pc += site->decoded.size;
    wave->clock++;
    return QC_DONE;
}
