/* Native kernels against the reference interpreter, on random programs and on a chain of accesses. */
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

static qc_term add_load(qc_arena *arena, qc_program *program, qc_term guard, qc_term offset) {
    qc_terms *terms = program->terms;
    qc_term address = qc_resize(terms, qc_extract(terms, offset, 0, 12), 64, false);
    qc_node node = {
        .operation = QC_LOAD, .width = 32, .varying = true, .operands = {address}, .value = QC_SPACE_GLOBAL};
    qc_term loaded = qc_intern(terms, node);
    QC_PUSH(arena, &program->accesses,
            (qc_access){QC_ACCESS_LOAD, QC_SPACE_GLOBAL, guard, address, loaded, QC_NO_TERM});
    return qc_loaded_where(terms, guard, loaded, true);
}

/* The load before it gives the second access its address, the third its guard, and the fourth its value. */
static const qc_program *chain_of_accesses(qc_arena *arena) {
    qc_terms *terms = qc_terms_new(arena, 32);
    qc_program *program = qc_copy(arena, &(qc_program){.name = "CHAIN", .terms = terms}, sizeof *program);
    qc_term always = qc_constant(terms, 1, 1), own = qc_binary_with(terms, QC_MULTIPLY, qc_lane(terms), 4);
    qc_term pointer = add_load(arena, program, always, own);
    qc_term flag = add_load(arena, program, always, pointer);
    qc_term value =
        add_load(arena, program, qc_extract(terms, flag, 0, 1), qc_binary_with(terms, QC_ADD, own, 256));
    qc_term place = qc_resize(terms, own, 64, false);
    QC_PUSH(arena, &program->accesses,
            (qc_access){QC_ACCESS_STORE, QC_SPACE_LDS, always, place, QC_NO_TERM, value});
    return program;
}

static void an_access_sees_the_loads_before_it(void **state) {
    (void)state;
    static const qc_effort efforts[] = {QC_EFFORT_QUICK, QC_EFFORT_COMPACT, QC_EFFORT_FULL};
    qc_arena *arena = qc_arena_new();
    const qc_program *program = chain_of_accesses(arena);
    qc_random random = {7};
    for (size_t i = 0; i < QC_COUNT(efforts); i++) {
        qc_kernel *kernel = NULL;
        qc_jit *jit = test_compile((qc_host_target){"native", efforts[i]}, &program, 1, &kernel);
        test_pair pair = test_new_pair(arena, program, kernel);
        qc_instruction instruction;
        qc_instruction_init(&instruction);
        test_random_wave(&random, pair.before);
        assert_int_equal(test_agree(&pair, &instruction, &random), QC_DONE);
        qc_jit_free(jit);
    }
    qc_arena_free(arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quick_kernels_agree),
        cmocka_unit_test(compact_kernels_agree),
        cmocka_unit_test(full_kernels_agree),
        cmocka_unit_test(an_access_sees_the_loads_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
