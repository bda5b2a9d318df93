/* The states that the programs of random_code.c run from. */
#include "support/random_code.h"

#include <string.h>

#include "support/random_layout.h"

enum { ABSENT_WINDOW = 14, READ_ONLY_WINDOW = 15, WINDOW_PERIOD = 16 };

/* It is an ordinary number as a single, as two halves, and as the upper word of a double. */
static uint32_t plain_value(qc_random *random) {
    return 0x3c003c00 + ((uint32_t)qc_random_next(random) & 0x87ff87ff);
}

static void fill_words(void *bytes, size_t size, bool wild, qc_random *random) {
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word = wild ? (uint32_t)qc_sample(random, 32) : plain_value(random);
        memcpy((char *)bytes + at, &word, 4);
    }
}

void test_fill_state(test_state *state, uint64_t seed) {
    qc_random random = {seed};
    qc_wave_start(&state->wave, 32);
    fill_words(state->wave.vgpr, sizeof state->wave.vgpr, false, &random);
    fill_words(&state->memory, sizeof state->memory, false, &random);
    state->wave.lds_size = TEST_LDS_SIZE;
    state->wave.scratch_size = TEST_SCRATCH_SIZE;
}

/* Runs, one address, either of those in each piece of the wave, a permutation, or no order. */
static void lay_out_addresses(uint32_t *low, uint32_t *high, qc_random *random) {
    static const uint32_t strides[] = {0, 1, 2, 3, 4, 4, 4, 8, 12, 16, 16};
    static const uint32_t highs[] = {QC_SHARED_APERTURE, QC_PRIVATE_APERTURE, 1};
    uint32_t stride = strides[qc_random_below(random, QC_COUNT(strides))];
    uint32_t start = 4 * qc_random_below(random, 32);
    if (one_in(random, 12))
        start = TEST_LDS_SIZE - start;
    else if (one_in(random, 24))
        start = -start;
    unsigned piece = one_in(random, 3) ? 8U << qc_random_below(random, 2) : QC_MAX_LANES;
    unsigned swap = one_in(random, 6) ? qc_random_below(random, 16) : 0;
    bool scattered = one_in(random, 6);
    uint32_t upper = one_in(random, 6) ? highs[qc_random_below(random, QC_COUNT(highs))] : 0;
    uint32_t between_pieces = 4 * qc_random_below(random, 32);
    for (unsigned lane = 0; lane < QC_MAX_LANES; lane++) {
        low[lane] = start + (lane % piece ^ swap) * stride + lane / piece * between_pieces;
        if (scattered)
            low[lane] = stride * qc_random_below(random, 64);
        high[lane] = upper;
    }
    /* Compilers turn a buffer access off in some lanes with an offset that is out of range. */
    for (unsigned lane = one_in(random, 8) ? qc_random_below(random, 32) : QC_MAX_LANES; lane < QC_MAX_LANES;
         lane++)
        low[lane] = 1U << 31;
    if (one_in(random, 12))
        high[qc_random_below(random, QC_MAX_LANES)] = highs[qc_random_below(random, QC_COUNT(highs))];
}

/* Its first two words also serve as a plain base address. */
static void make_resource(uint32_t *words, qc_random *random) {
    enum { TYPE_BITS = 2, STRIDE_SHIFT = 16, ADDS_LANE = 1 << 23, SWIZZLE_SHIFT = 30, RAW_SHIFT = 28 };
    words[0] = TEST_GLOBAL_SIZE * qc_random_below(random, 8);
    if (one_in(random, 8))
        words[0] =
            TEST_GLOBAL_SIZE * qc_random_below(random, WINDOW_PERIOD + 1) - 4 * qc_random_below(random, 64);
    words[1] = 4 * qc_random_below(random, 5) << STRIDE_SHIFT;
    if (one_in(random, 8))
        words[1] |= qc_random_below(random, 4) << SWIZZLE_SHIFT;
    words[2] = one_in(random, 4) ? qc_random_below(random, 512) : TEST_GLOBAL_SIZE;
    words[3] = (uint32_t)qc_random_next(random) >> TYPE_BITS;
    if (!one_in(random, 8))
        words[3] &= ~(uint32_t)ADDS_LANE;
    if (one_in(random, 2))
        words[3] |= 3U << RAW_SHIFT;
}

static void make_addresses(qc_wave *wave, qc_random *random) {
    for (unsigned i = FIRST_ADDRESS_VGPR; i < FIRST_ADDRESS_VGPR + 2 * ADDRESS_PAIRS; i += 2)
        lay_out_addresses(wave->vgpr[i], wave->vgpr[i + 1], random);
    make_resource(wave->sgpr + RESOURCE, random);
    wave->sgpr[SMALL_OFFSET] = 4 * qc_random_below(random, 16);
    wave->sgpr[QC_SGPR_M0] =
        one_in(random, 2) ? qc_random_below(random, 8) : 4 * qc_random_below(random, 256);
}

static uint64_t random_exec(qc_random *random) {
    switch (qc_random_below(random, 8)) {
    case 0: return 0;
    case 1: return UINT64_C(1) << qc_random_below(random, 32);
    case 4: return 1;
    case 2: return UINT64_MAX << qc_random_below(random, 32);
    case 3: return UINT64_MAX >> qc_random_below(random, 64);
    default: return qc_random_next(random);
    }
}

void test_make_input(const test_code *code, uint64_t address, test_input_kind kind, uint64_t seed,
                     test_state *state) {
    qc_random random = {seed}, layout = {code->layout};
    qc_wave *wave = &state->wave;
    bool wild = kind == TEST_INPUT_WILD;
    fill_words(wave->vgpr, DATA_VGPR_REACH * sizeof wave->vgpr[0], wild, &random);
    fill_words(wave->sgpr, DATA_SGPR_REACH * sizeof wave->sgpr[0], wild, &random);
    fill_words(wave->sgpr + QC_SGPR_VCC, 8, true, &random);
    fill_words(state->memory.global, 1024, wild, &random);
    fill_words(state->memory.lds, 1024, wild, &random);
    make_addresses(wave, wild ? &random : &layout);
    uint64_t exec = UINT64_MAX;
    if (kind == TEST_INPUT_PARTIAL || (wild && one_in(&random, 2)))
        exec = random_exec(&random);
    memcpy(wave->sgpr + QC_SGPR_EXEC, &exec, sizeof exec);
    for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
        if (!(exec >> lane & 1))
            wave->vgpr[qc_random_below(&random, DATA_REGISTERS)][lane] = rare_value(&random);
    uint64_t target = address + code->loop_end;
    memcpy(wave->sgpr + JUMP_TARGET, &target, sizeof target);
    wave->sgpr[ROUNDS_LEFT] = 2;
    wave->sgpr[NEXT_MODE] = code->mode;
    wave->sgpr[MODE_CHANGE] = code->mode ^ code->other_mode;
    wave->scc = qc_random_below(&random, 2);
    wave->mode = code->mode;
    wave->pc = address;
}

static int find_window(void *context, qc_space space, uint64_t address, qc_window *window) {
    test_memory *memory = context;
    uint64_t number = address / TEST_GLOBAL_SIZE;
    switch (space) {
    case QC_SPACE_GLOBAL:
        *window = (qc_window){number * TEST_GLOBAL_SIZE, TEST_GLOBAL_SIZE, memory->global,
                              number % WINDOW_PERIOD != READ_ONLY_WINDOW};
        return number % WINDOW_PERIOD != ABSENT_WINDOW;
    case QC_SPACE_LDS: *window = (qc_window){0, sizeof memory->lds, memory->lds, true}; break;
    case QC_SPACE_SCRATCH: *window = (qc_window){0, sizeof memory->scratch, memory->scratch, true}; break;
    case QC_SPACE_GDS:
    case QC_SPACE_COUNT: return false;
    }
    return address < window->size;
}

void test_attach_memory(test_state *state) {
    state->wave.host = (qc_host){.find = find_window, .context = &state->memory};
    memset(state->wave.windows, 0, sizeof state->wave.windows);
    state->wave.unaligned_atomics = true; /* or half of the 64-bit ones would end their program */
}

void test_disturb(qc_wave *wave, qc_random *random) {
    for (unsigned i = 0; i < DATA_REGISTERS; i++)
        if (one_in(random, 2))
            wave->vgpr[i][qc_random_below(random, QC_MAX_LANES)] = rare_value(random);
    wave->sgpr[qc_random_below(random, DATA_REGISTERS)] = rare_value(random);
}
