/* Native kernels against the reference interpreter, on random programs. */
#include "support/agreement.h"
#include "support/random_program.h"
#include "support/test.h"

#include <stdlib.h>

enum { PROGRAMS = 24, RUNS = 12 };

static void agree_on_random_programs(qc_host_target target, uint64_t seed) {
    for (unsigned batch = 0; batch < (test_is_exhaustive() ? 20 : 1); batch++) {
        qc_arena *arena = qc_arena_new();
        qc_random random = {seed + 100 * batch};
        const qc_program *programs[PROGRAMS];
        qc_kernel *kernels[PROGRAMS];
        for (unsigned i = 0; i < PROGRAMS; i++)
            programs[i] = test_random_program(arena, &random, i % 4 ? 32 : 64, 4 + i);
        qc_jit *jit = test_compile(target, programs, PROGRAMS, kernels);
        for (unsigned i = 0; i < PROGRAMS; i++) {
            test_pair pair = test_new_pair(arena, programs[i], kernels[i]);
            for (unsigned run = 0; run < RUNS; run++) {
                qc_instruction instruction;
                test_random_wave(&random, pair.before);
                test_random_instruction(&random, &instruction);
                test_agree(&pair, &instruction, &random);
            }
        }
        qc_jit_free(jit);
        qc_arena_free(arena);
    }
}

static void quick_kernels_agree(void **state) {
    (void)state;
    agree_on_random_programs((qc_host_target){"native", QC_EFFORT_QUICK}, 1);
    agree_on_random_programs((qc_host_target){"x86-64-v3", QC_EFFORT_QUICK}, 2);
}

static void compact_kernels_agree(void **state) {
    (void)state;
    agree_on_random_programs((qc_host_target){"native", QC_EFFORT_COMPACT}, 3);
    agree_on_random_programs((qc_host_target){"x86-64-v3", QC_EFFORT_COMPACT}, 4);
}

static void full_kernels_agree(void **state) {
    (void)state;
    agree_on_random_programs((qc_host_target){"native", QC_EFFORT_FULL}, 5);
    agree_on_random_programs((qc_host_target){"x86-64-v3", QC_EFFORT_FULL}, 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quick_kernels_agree),
        cmocka_unit_test(compact_kernels_agree),
        cmocka_unit_test(full_kernels_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
