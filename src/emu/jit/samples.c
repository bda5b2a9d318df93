/* An inactive lane may hold anything, so shapes are sampled only while all lanes are active. */
#include "emu/jit/samples.h"

enum { FIRST_SAMPLES = 16, SAMPLE_PERIOD = 61, LAST_SAMPLE = 1 << 14 };

/* In a profile, a shape that is all zeros has not been sampled yet. */
static const qc_lane_shape shapeless = {.leap = 1};

static bool is_whole_wave(const qc_wave *wave, unsigned lanes) {
    return qc_lane_mask_at(wave, QC_SGPR_EXEC, lanes) == qc_mask(lanes);
}

static qc_lane_shape shape_of(const uint32_t *row, unsigned lanes) {
    uint64_t offsets[QC_MAX_LANES] = {0};
    for (unsigned lane = 0; lane < lanes; lane++)
        offsets[lane] = row[lane] - row[0];
    return qc_fit_shape(offsets, lanes);
}

/* Lists the words of an operand that is one VGPR or two, as far as there is room. */
static unsigned add_vgprs(const qc_decoded_part *part, qc_location at, unsigned *vgprs, unsigned count) {
    const qc_operand *operand = qc_instruction_operand(&part->instruction, at);
    if (operand->file != QC_FILE_VGPR || part->words[at] > 2)
        return count;
    for (unsigned word = 0; word < part->words[at] && count < QC_SAMPLED_VGPRS; word++)
        if (qc_operand_has_word(operand, word))
            vgprs[count++] = operand->index + word;
    return count;
}

unsigned qc_sampled_vgprs(const qc_site *site, unsigned *vgprs) {
    static const qc_location sources[] = {QC_AT_VADDR, QC_AT_S0, QC_AT_S1, QC_AT_S2};
    unsigned count = 0;
    for (unsigned part = 0; part < site->decoded.part_count; part++)
        for (size_t i = 0; i < QC_COUNT(sources); i++)
            count = add_vgprs(&site->decoded.parts[part], sources[i], vgprs, count);
    return count;
}

qc_lane_shape qc_sampled_shape(const qc_site *site, unsigned number) {
    return atomic_load_explicit(&site->profile.shapes[number], memory_order_relaxed);
}

bool qc_wants_shapes(uint64_t runs) {
    return runs < FIRST_SAMPLES || (runs < LAST_SAMPLE && runs % SAMPLE_PERIOD == 0);
}

bool qc_sample_sources(qc_site *site, const qc_wave *wave, unsigned lanes) {
    unsigned vgprs[QC_SAMPLED_VGPRS], count = is_whole_wave(wave, lanes) ? qc_sampled_vgprs(site, vgprs) : 0;
    bool has_gained = false;
    for (unsigned i = 0; i < count; i++) {
        qc_lane_shape before = qc_sampled_shape(site, i);
        if (qc_same_shape(before, shapeless))
            continue;
        qc_lane_shape now = shape_of(wave->vgpr[vgprs[i]], lanes);
        if (!now.piece || (before.piece && !qc_same_shape(before, now)))
            now = shapeless;
        atomic_store_explicit(&site->profile.shapes[i], now, memory_order_relaxed);
        has_gained |= !qc_same_shape(before, now);
    }
    return has_gained;
}

bool qc_sample_result(qc_site *site, const qc_wave *wave, unsigned lanes) {
    if (site->profile.gave_no_shape || !is_whole_wave(wave, lanes))
        return false;
    unsigned vgprs[QC_SAMPLED_VGPRS], count = 0;
    for (unsigned part = 0; part < site->decoded.part_count; part++)
        if (!site->variants[part]->lowered->program.accesses.count)
            count = add_vgprs(&site->decoded.parts[part], QC_AT_D0, vgprs, count);
    for (unsigned i = 0; i < count; i++)
        if (!shape_of(wave->vgpr[vgprs[i]], lanes).piece)
            site->profile.gave_no_shape = true;
    return site->profile.gave_no_shape;
}

bool qc_sample_mask(qc_site *site, const qc_wave *wave, unsigned lanes) {
    const qc_decoded_part *part = &site->decoded.parts[0];
    qc_location at = part->words[QC_AT_VCC_OUT] ? QC_AT_VCC_OUT : QC_AT_D0;
    uint8_t before = atomic_load_explicit(&site->profile.masks, memory_order_relaxed);
    const qc_operand *operand = qc_instruction_operand(&part->instruction, at);
    if (before & QC_MASK_MIXED || !part->words[at] || operand->file != QC_FILE_SGPR ||
        operand->index >= QC_SGPR_EXEC)
        return false;
    uint64_t mask = qc_lane_mask_at(wave, operand->index, lanes);
    uint8_t now = mask == 0 ? QC_MASK_EMPTY : QC_MASK_MIXED;
    if (mask && mask == qc_lane_mask_at(wave, QC_SGPR_EXEC, lanes))
        now = QC_MASK_FULL;
    if (!(before & now))
        site->profile.masks |= now;
    return !(before & now);
}
