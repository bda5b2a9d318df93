/* Only active lanes count towards a pattern. A fast path, though, starts from the address of each piece's
 * first lane, even an inactive one. So a sample in which such a lane is inactive also counts as ragged. */
#include "emu/jit/profile.h"
#include "emu/jit/samples.h"

#include "codegen/transfer.h"

/* An interpreted run costs as much as some hundreds in a handler, so samples become ever rarer. */
enum { FIRST_SAMPLES = 4, LAST_SAMPLE = 1 << 14 };
enum { HEAVIEST_SAMPLE = 1000 * QC_MAX_LANES }; /* in a variant's weight. Regions call what is heavier */

typedef struct {
    unsigned lanes;
    uint64_t mask, addresses[QC_MAX_LANES];
} sample;

static bool is_active(const sample *seen, unsigned lane) {
    return seen->mask >> lane & 1;
}

/* Whether, in each piece, the addresses less `stride` for each lane agree in the bits of `kept`. */
static bool is_regular(const sample *seen, unsigned piece, uint64_t stride, uint64_t kept) {
    for (unsigned lane = 0, last = 0; lane < seen->lanes; lane++) {
        if (!is_active(seen, lane))
            continue;
        if (is_active(seen, last) && last / piece == lane / piece &&
            ((seen->addresses[last] + (lane - last) * stride) ^ seen->addresses[lane]) & kept)
            return false;
        last = lane;
    }
    return true;
}

static unsigned or_ragged(const sample *seen, unsigned piece, unsigned pattern) {
    for (unsigned first = 0; first < seen->lanes; first += piece)
        if (!is_active(seen, first) && seen->mask >> first & qc_mask(piece))
            return pattern | QC_PATTERN_RAGGED;
    return pattern;
}

/* The sample has at least two active lanes. A profile has one stride, which the first run sets. */
static unsigned classify(const sample *seen, qc_profile *profile) {
    unsigned first = (unsigned)__builtin_ctzll(seen->mask);
    unsigned second = (unsigned)__builtin_ctzll(seen->mask & (seen->mask - 1));
    uint64_t stride = (seen->addresses[second] - seen->addresses[first]) / (second - first);
    bool may_run = stride && stride <= QC_WIDEST_STRIDE && (!profile->stride || profile->stride == stride);
    for (unsigned size = 0; size < QC_PIECE_SIZES; size++) {
        unsigned piece = qc_piece_lanes(size, seen->lanes);
        if (piece < 16 && is_regular(seen, 16, 0, ~(uint64_t)(QC_NEAR_BYTES - 1)))
            return or_ragged(seen, 16, QC_PATTERN_NEAR);
        if (is_regular(seen, piece, 0, UINT64_MAX))
            return or_ragged(seen, piece, (unsigned)QC_PATTERN_SAME << size);
        if (may_run && is_regular(seen, piece, stride, UINT64_MAX)) {
            profile->stride = (uint8_t)stride;
            return or_ragged(seen, piece, (unsigned)QC_PATTERN_RUN << size);
        }
    }
    return QC_PATTERN_SCATTERED;
}

static void note_pattern(qc_interpreter *interpreter, const qc_wave *wave, qc_profile *profile) {
    const qc_program *program = qc_interpreter_program(interpreter);
    sample seen = {.lanes = program->terms->lanes};
    for (size_t i = 0; i < program->accesses.count && !seen.mask; i++) {
        const qc_access *access = &program->accesses.items[i];
        for (unsigned lane = 0; lane < seen.lanes; lane++) {
            if (!qc_interpreter_value(interpreter, access->guard, lane))
                continue;
            seen.mask |= (uint64_t)1 << lane;
            seen.addresses[lane] = qc_interpreter_value(interpreter, access->address, lane);
        }
    }
    if (seen.mask != qc_lane_mask_at(wave, QC_SGPR_EXEC, seen.lanes))
        profile->drops_lanes = true;
    if (seen.mask & (seen.mask - 1))
        profile->patterns |= (uint16_t)classify(&seen, profile);
    else if (seen.mask)
        profile->patterns |= seen.mask == 1 ? QC_PATTERN_FIRST_LANE : QC_PATTERN_SCATTERED;
}

static bool has_addresses(const qc_variant *variant) {
    return variant->lowered->program.accesses.count && variant->lowered->signature.vector;
}

bool qc_can_sample(const qc_site *site) {
    return !site->refusal && !site->skipped && site->variants[0]->weight <= HEAVIEST_SAMPLE;
}

/* After the first runs come 2^n + n, which fall on different waves of a group. */
bool qc_wants_sample(const qc_site *site, uint64_t runs) {
    if (runs > LAST_SAMPLE)
        return false;
    if (runs >= FIRST_SAMPLES) {
        unsigned power = 63 - (unsigned)__builtin_clzll(runs);
        return runs == ((uint64_t)1 << power) + power && has_addresses(site->variants[0]);
    }
    /* Rare cases are sought in a group's first wave, and in what is most often its last. */
    bool seeks_rare_case = runs == 0 || runs == FIRST_SAMPLES - 1;
    for (unsigned i = 0; i < site->decoded.part_count; i++)
        if ((seeks_rare_case && site->variants[i]->has_rare_case) || has_addresses(site->variants[i]))
            return true;
    return false;
}

bool qc_note_exec(const qc_wave *wave, unsigned lanes, qc_site *site) {
    if (qc_lane_mask_at(wave, QC_SGPR_EXEC, lanes) == qc_mask(lanes) || site->profile.has_idle_lanes)
        return false;
    return site->profile.has_idle_lanes = true;
}

bool qc_note_sample(const qc_worker *worker, const qc_wave *wave, qc_site *site) {
    qc_profile *profile = &site->profile;
    unsigned patterns = profile->patterns;
    bool met_rare_case = profile->meets_rare_case, dropped_lanes = profile->drops_lanes;
    for (unsigned i = 0; i < site->decoded.part_count; i++) {
        const qc_variant *variant = site->variants[i];
        qc_interpreter *interpreter = worker->interpreters.items[variant->number];
        if (variant->has_rare_case && qc_interpreter_met_rare_case(interpreter))
            profile->meets_rare_case = true;
        if (site->plain && has_addresses(variant))
            note_pattern(interpreter, wave, profile);
    }
    return profile->patterns != patterns || profile->meets_rare_case != met_rare_case ||
           profile->drops_lanes != dropped_lanes;
}
