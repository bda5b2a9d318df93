/* The run time's loads and stores of a row, against a loop over its bytes. Most rows are neighbouring words,
 * or nearly so, at the edges of a window or of one of the wave's own arrays. */
#include "support/random_layout.h"
#include "support/test.h"

#include <string.h>

#include "codegen/runtime.h"

enum { WINDOW = 1024, WINDOW_BASE = 1 << 20, TRIALS = 20000 };

typedef struct {
    qc_access_shape shape;
    uint64_t mask, addresses[QC_MAX_LANES];
    bool writing;
} row;

/* The bytes of a space, and the address of the first. */
typedef struct {
    uint8_t *bytes;
    uint64_t base, size;
    bool writable;
} area;

static uint8_t random_lanes(qc_random *random) {
    if (one_in(random, 3))
        return 1;
    return one_in(random, 2) ? 32 : 64;
}

static row random_row(qc_space space, area within, qc_random *random) {
    static const uint8_t sizes[] = {1, 2, 4, 4, 4, 8};
    row made = {
        .shape = {(uint8_t)space, sizes[qc_random_below(random, QC_COUNT(sizes))], 1, random_lanes(random)},
        .writing = one_in(random, 2)};
    unsigned lanes = made.shape.lanes, stride = one_in(random, 4) ? made.shape.size : 4;
    uint64_t near = qc_random_below(random, 5) - 2ULL;
    const uint64_t starts[] = {0, 16, near, within.size - stride * lanes + near};
    uint64_t start = within.base + starts[qc_random_below(random, QC_COUNT(starts))];
    for (unsigned lane = 0; lane < lanes; lane++)
        made.addresses[lane] = start + stride * lane;
    if (one_in(random, 4))
        made.addresses[qc_random_below(random, lanes)] ^= 1ULL << qc_random_below(random, 40);
    made.mask = one_in(random, 10) ? 0 : qc_mask(lanes);
    if (one_in(random, 4))
        made.mask &= qc_mask(random_lanes(random));
    if (one_in(random, 4))
        made.mask &= ~(1ULL << qc_random_below(random, lanes));
    return made;
}

/* Returns false at the first lane that may not make its access. */
static bool move_by_bytes(const row *moved, area within, uint8_t *values) {
    unsigned size = moved->shape.size, held = size == 8 ? 8 : 4;
    if (!moved->writing)
        memset(values, 0, held * moved->shape.lanes);
    for (unsigned lane = 0; lane < moved->shape.lanes; lane++) {
        uint64_t offset = moved->addresses[lane] - within.base;
        if (!(moved->mask >> lane & 1))
            continue;
        if (offset > within.size - size || (moved->writing && !within.writable))
            return false;
        for (unsigned i = 0; i < size; i++) {
            if (moved->writing)
                within.bytes[offset + i] = values[held * lane + i];
            else
                values[held * lane + i] = within.bytes[offset + i];
        }
    }
    return true;
}

/* Returns whether the access was allowed. */
static bool try_row(qc_wave *wave, qc_space space, area actual, qc_random *random) {
    uint8_t bytes[WINDOW], values[8 * QC_MAX_LANES], wanted_values[sizeof values];
    const area wanted = {bytes, actual.base, actual.size, actual.writable};
    fill_randomly(values, sizeof values, random);
    memcpy(wanted_values, values, sizeof values);
    memcpy(bytes, actual.bytes, actual.size);

    const row moved = random_row(space, actual, random);
    bool allowed = move_by_bytes(&moved, wanted, wanted_values);
    qc_status status = QC_DONE;
    if (moved.writing)
        status = qc_runtime_store(wave, moved.shape, moved.mask, moved.addresses, values);
    else
        status = qc_runtime_load(wave, moved.shape, moved.mask, moved.addresses, values);
    qc_status fault = qc_is_memory(space) ? QC_FAULT_MEMORY : QC_FAULT_OPERAND;
    assert_int_equal(status, allowed ? QC_DONE : fault);
    assert_memory_equal(actual.bytes, bytes, actual.size);
    assert_memory_equal(values, wanted_values, sizeof values);
    return allowed;
}

static void rows_of_memory_move_as_their_bytes_do(void **state) {
    (void)state;
    static qc_wave wave;
    uint8_t memory[WINDOW];
    qc_random random = {1};
    unsigned allowed = 0;
    fill_randomly(memory, sizeof memory, &random);
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        const area window = {memory, WINDOW_BASE, WINDOW, !one_in(&random, 10)};
        wave.windows[QC_SPACE_GLOBAL] = (qc_window){window.base, window.size, memory, window.writable};
        allowed += try_row(&wave, QC_SPACE_GLOBAL, window, &random);
    }
    assert_in_range(allowed, TRIALS / 2, TRIALS * 9 / 10);
}

static void rows_of_registers_move_as_their_bytes_do(void **state) {
    (void)state;
    static qc_wave wave;
    const area hardware = {(uint8_t *)wave.hardware, 0, sizeof wave.hardware, true};
    qc_random random = {2};
    unsigned allowed = 0;
    for (unsigned trial = 0; trial < TRIALS; trial++)
        allowed += try_row(&wave, QC_SPACE_HARDWARE, hardware, &random);
    assert_in_range(allowed, TRIALS / 2, TRIALS * 9 / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_of_memory_move_as_their_bytes_do),
        cmocka_unit_test(rows_of_registers_move_as_their_bytes_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
