/* What the programs of random_code.c and the states of random_state.c agree on. */
#ifndef QC_TESTS_SUPPORT_RANDOM_LAYOUT_H
#define QC_TESTS_SUPPORT_RANDOM_LAYOUT_H

#include <stdbool.h>
#include <string.h>

#include "base/arena.h"
#include "eval/sample.h"

/* Operands start in a few registers, so that they often meet. Wide ones reach further. */
enum { DATA_REGISTERS = 6, DATA_VGPR_REACH = 16, DATA_SGPR_REACH = 24 };
enum { FIRST_ADDRESS_VGPR = 64, ADDRESS_PAIRS = 3, COMPUTED_ADDRESS = 70 };
enum { RESOURCE = 32, SMALL_OFFSET = 36, ROUNDS_LEFT = 40, SCC_HISTORY, NEXT_MODE, MODE_CHANGE, JUMP_TARGET };

static inline bool one_in(qc_random *random, unsigned odds) {
    return qc_random_below(random, odds) == 0;
}

/* `size` is a multiple of 8. */
static inline void fill_randomly(void *bytes, size_t size, qc_random *random) {
    for (size_t at = 0; at < size; at += 8)
        memcpy((char *)bytes + at, &(uint64_t){qc_random_next(random)}, 8);
}

/* A value that takes a float operation off its usual path, in one width or another. */
static inline uint32_t rare_value(qc_random *random) {
    static const uint32_t values[] = {0x7fc00000, 0xffa00001, 0x7ff87e00, 0xfff4fd01, 0x7f800000,
                                      0x7ff07c00, 0x00000001, 0x80000000, 0x00800400, 0x7f7f7bff};
    return values[qc_random_below(random, QC_COUNT(values))];
}

#endif
