/* Each mover against the run time's own loop over the lanes, at the edges of windows, limits and 32 bits. */
#include "support/random_layout.h"
#include "support/test.h"

#include <string.h>

#include "codegen/movers.h"
#include "eval/sample.h"

enum { WINDOW = 2048, MARGIN = 64, TRIALS = 4000 };

typedef struct {
    qc_wave wave;
    qc_transfer transfer;
    uint8_t memory[MARGIN + WINDOW + MARGIN];
} side;

typedef struct {
    qc_transfer_shape shape;
    uint64_t mask, base, limit;
} call;

static uint64_t random_mask(unsigned lanes, qc_random *random) {
    uint64_t mask = one_in(random, 2) ? UINT64_MAX : qc_random_next(random);
    return (one_in(random, 4) ? mask >> qc_random_below(random, 64) : mask) & qc_mask(lanes);
}

/* Fills in the lanes' offsets in the window, and returns the greatest. */
static uint32_t lay_out(uint32_t *low, qc_access_shape shape, qc_random *random) {
    const unsigned strides[] = {0, shape.size, shape.size * shape.count, 16, qc_random_below(random, 17)};
    unsigned stride = strides[qc_random_below(random, QC_COUNT(strides))];
    unsigned swap = one_in(random, 3) ? qc_random_below(random, 16) : 0;
    bool scattered = one_in(random, 4);
    uint32_t greatest = 0;
    for (unsigned lane = 0; lane < shape.lanes; lane++) {
        low[lane] = stride * (scattered ? qc_random_below(random, 64) : lane ^ swap);
        greatest = low[lane] > greatest ? low[lane] : greatest;
    }
    return greatest;
}

static call make_call(const qc_mover *mover, side *self, qc_random *random) {
    qc_access_shape shape = {.space = QC_SPACE_GLOBAL,
                             .size = (uint8_t)mover->size,
                             .count = (uint8_t)(mover->count ? mover->count : 1 + qc_random_below(random, 4)),
                             .lanes = (uint8_t)(8 << qc_random_below(random, 4))};
    call made = {.shape = {shape, mover->writing, !mover->writing && one_in(random, 4), one_in(random, 2),
                           one_in(random, 2)},
                 .mask = random_mask(shape.lanes, random),
                 .limit = (uint64_t)1 << 32};
    qc_transfer *transfer = &self->transfer;
    uint32_t greatest = lay_out(transfer->low, shape, random), near = qc_random_below(random, 5) - 2;
    const uint32_t starts[] = {64, 64, near, WINDOW - greatest - shape.size * shape.count + near};
    const uint32_t biases[] = {0, 0, (uint32_t)qc_random_next(random), -qc_random_below(random, WINDOW)};
    uint32_t start = starts[qc_random_below(random, 4)], bias = biases[qc_random_below(random, 4)];
    uint32_t high = made.shape.has_high_words ? qc_random_below(random, 3) : 0;
    for (unsigned lane = 0; lane < shape.lanes; lane++) {
        bool is_wild = !(made.mask >> lane & 1) && one_in(random, 2);
        transfer->low[lane] += is_wild ? (uint32_t)qc_random_next(random) : start + bias;
        transfer->high[lane] = high + (is_wild || one_in(random, 500));
    }
    uint64_t window = (uint64_t)1 << 40;
    made.base = window - bias - ((uint64_t)high << 32);
    if (one_in(random, 4))
        made.limit = (uint32_t)(start + bias + greatest + qc_random_below(random, 20));
    self->wave.windows[QC_SPACE_GLOBAL] =
        (qc_window){window, WINDOW, self->memory + MARGIN, !one_in(random, 20)};
    transfer->values = (uint8_t *)transfer->room;
    fill_randomly(transfer->room, sizeof transfer->room, random);
    return made;
}

static void compare_loaded(const side *wanted, const side *got, const call *made) {
    qc_access_shape shape = made->shape.access;
    size_t size = shape.size == 8 ? 8 : 4;
    for (unsigned i = 0; i < shape.count * shape.lanes; i++)
        if (made->mask >> i % shape.lanes & 1)
            assert_memory_equal(wanted->transfer.values + i * size, got->transfer.values + i * size, size);
}

static void movers_agree_with_the_run_time(void **state) {
    (void)state;
    static side wanted, got;
    for (const qc_mover *mover = qc_movers; mover->symbol; mover++) {
        unsigned faults = 0;
        fill_randomly(wanted.memory, sizeof wanted.memory, &(qc_random){1});
        fill_randomly(got.memory, sizeof got.memory, &(qc_random){1});
        for (uint64_t trial = 0; trial < TRIALS; trial++) {
            make_call(mover, &wanted, &(qc_random){qc_mix(trial)});
            call made = make_call(mover, &got, &(qc_random){qc_mix(trial)});
            qc_status status = qc_runtime_transfer(&wanted.wave, &wanted.transfer, made.shape, made.mask,
                                                   made.base, made.limit);
            assert_int_equal(
                mover->function(&got.wave, &got.transfer, made.shape, made.mask, made.base, made.limit),
                status);
            assert_memory_equal(wanted.memory, got.memory, sizeof got.memory);
            assert_memory_equal(&wanted.wave.fault, &got.wave.fault, sizeof got.wave.fault);
            faults += status != QC_DONE;
            if (status == QC_DONE && !mover->writing)
                compare_loaded(&wanted, &got, &made);
        }
        assert_in_range(faults, TRIALS / 20, TRIALS / 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(movers_agree_with_the_run_time)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
