/* The reference interpreter: its floats against the host's, and its faults and atomics. */
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "eval/interpret.h"
#include "eval/memory.h"
#include "eval/sample.h"
#include "ir/evaluate.h"
#include "ir/float_format.h"
#include "support/terms.h"
#include "support/test.h"

/* The volatile values keep the arithmetic between the changes of rounding mode. */
#define HOST_ARITHMETIC(name, type, fused, root, integral, other)                                            \
    static uint64_t name(qc_operation operation, const uint64_t *bits) {                                     \
        type x[3], copy;                                                                                     \
        other wide;                                                                                          \
        for (unsigned i = 0; i < 3; i++)                                                                     \
            memcpy(&x[i], &bits[i], sizeof(type));                                                           \
        memcpy(&wide, bits, sizeof wide);                                                                    \
        volatile type result = operation == QC_FLOAT_ADD           ? x[0] + x[1]                             \
                               : operation == QC_FLOAT_MULTIPLY    ? x[0] * x[1]                             \
                               : operation == QC_FLOAT_DIVIDE      ? x[0] / x[1]                             \
                               : operation == QC_FLOAT_FMA         ? fused(x[0], x[1], x[2])                 \
                               : operation == QC_FLOAT_SQRT        ? root(x[0])                              \
                               : operation == QC_FLOAT_INTEGRAL    ? integral(x[0])                          \
                               : operation == QC_FLOAT_CONVERT     ? (type)wide                              \
                               : operation == QC_FLOAT_FROM_SIGNED ? (type)(int32_t)bits[0]                  \
                                                                   : (type)(uint32_t)bits[0];                \
        uint64_t out = 0;                                                                                    \
        copy = result;                                                                                       \
        memcpy(&out, &copy, sizeof copy);                                                                    \
        return isnan(copy) ? qc_float_format_of(8 * sizeof copy).default_nan : out;                          \
    }
HOST_ARITHMETIC(host_single, float, fmaf, sqrtf, nearbyintf, double)
HOST_ARITHMETIC(host_double, double, fma, sqrt, nearbyint, float)

static void floats_agree_with_the_host(void **state) {
    (void)state;
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    qc_random random = {1};
    for (unsigned i = 0; i < 400000; i++) {
        qc_operation operation = QC_FLOAT_ADD + qc_random_below(&random, QC_FLOAT_TO_SIGNED - QC_FLOAT_ADD);
        unsigned width = 32U << i % 2, mode = i / 2 % 4;
        unsigned from = operation > QC_FLOAT_CONVERT    ? 32
                        : operation == QC_FLOAT_CONVERT ? 96 - width
                                                        : width;
        uint64_t x[QC_MOST_OPERANDS] = {0};
        for (unsigned j = 0; j < 3; j++)
            x[j] = qc_sample(&random, from);
        fesetround(modes[mode]);
        uint64_t (*volatile host)(qc_operation, const uint64_t *) = width == 32 ? host_single : host_double;
        uint64_t right = host(operation, x);
        fesetround(FE_TONEAREST);
        x[qc_operations[operation].operand_count - 1] = mode;
        assert_int_equal(qc_evaluate_float(operation, width, from, x), right);
    }
    assert_int_equal(qc_evaluate_float(QC_FLOAT_FMA, 16, 16, (uint64_t[]){0x3fe0, 0x3de0, 1, 0}), 0x41c9);
}

/* Each lane adds 1 to the global word at S0, and gets the old value in D0. First, SGPR 0 is set. */
static qc_interpreter *counter(qc_arena *arena) {
    qc_program *program = QC_NEW(arena, qc_program);
    qc_terms *terms = program->terms = qc_terms_new(arena, 32);
    qc_term yes = qc_constant(terms, 1, 1),
            address = qc_resize(terms, qc_input(terms, QC_AT_S0, 0, true), 64, false);
    qc_term old = TEST_TERM(terms, QC_LOAD, 32, address);
    QC_PUSH(arena, &program->accesses,
            (qc_access){QC_ACCESS_STORE, QC_SPACE_SGPR, yes, qc_constant(terms, 64, 0), 0,
                        qc_constant(terms, 32, 7)});
    QC_PUSH(arena, &program->accesses,
            (qc_access){QC_ACCESS_ATOMIC, QC_SPACE_GLOBAL, yes, address, old,
                        qc_binary_with(terms, QC_ADD, old, 1)});
    QC_PUSH(arena, &program->writes, (qc_write){QC_AT_D0, 0, true, yes, old});
    return qc_interpreter_new(arena, program);
}

static void atomics_go_lane_by_lane_across_pages(void **state) {
    (void)state;
    qc_arena *arena = qc_arena_new();
    qc_wave *wave = QC_NEW(arena, qc_wave);
    qc_memory *memory = qc_memory_new(arena, 5), *untouched = qc_memory_new(arena, 5);
    qc_memory_attach(memory, wave);
    qc_memory_set(memory, QC_SPACE_GLOBAL, 0xfff, 4, 250);
    qc_memory_set(untouched, QC_SPACE_GLOBAL, 0xfff, 4, 250);
    assert_true(qc_memory_equal(memory, untouched, NULL));
    qc_instruction instruction = {.s0.value = 0xfff, .d0 = {QC_FILE_VGPR, 1, 0}};
    assert_int_equal(qc_interpret(counter(arena), wave, &instruction), QC_DONE);
    assert_int_equal(wave->vgpr[1][31], 281);
    assert_int_equal(wave->sgpr[0], 7);
    assert_int_equal(qc_memory_get(memory, QC_SPACE_GLOBAL, 0xfff, 4), 282);
    assert_int_equal(qc_memory_changed(arena, memory).count, 2);
    qc_memory_change first;
    assert_false(qc_memory_equal(untouched, memory, &first));
    assert_true(first.address == 0xfff && first.before == 250 && first.after == 26);
    qc_arena_free(arena);
}

static void faults_change_no_register(void **state) {
    (void)state;
    qc_arena *arena = qc_arena_new();
    qc_wave *wave = QC_NEW(arena, qc_wave);
    uint32_t word = 9;
    wave->windows[QC_SPACE_GLOBAL] = (qc_window){0, 4, (uint8_t *)&word, true};
    wave->vgpr[0][5] = wave->vgpr[0][8] = 1;
    qc_instruction instruction = {.s0 = {QC_FILE_VGPR, 0, 0}, .d0 = {QC_FILE_SGPR, 1, 0}};
    assert_int_equal(qc_interpret(counter(arena), wave, &instruction), QC_FAULT_OPERAND);
    assert_int_equal(word, 9);
    instruction.d0.file = QC_FILE_VGPR;
    assert_int_equal(qc_interpret(counter(arena), wave, &instruction), QC_FAULT_MEMORY);
    assert_true(wave->fault.lane == 5 && wave->fault.address == 1 && wave->fault.writing);
    assert_true(wave->sgpr[0] == 0 && wave->vgpr[1][0] == 0);
    wave->windows[QC_SPACE_GLOBAL].writable = false;
    assert_int_equal(qc_interpret(counter(arena), wave, &instruction), QC_FAULT_MEMORY);
    assert_int_equal(wave->fault.lane, 0);
    qc_arena_free(arena);
}

static void *count_up(void *word) {
    qc_arena *arena = qc_arena_new();
    qc_wave *wave = QC_NEW(arena, qc_wave);
    qc_interpreter *interpreter = counter(arena);
    wave->windows[QC_SPACE_GLOBAL] = (qc_window){0, 4, word, true};
    for (unsigned i = 0; i < 10000; i++)
        qc_interpret(interpreter, wave, &(qc_instruction){0});
    qc_arena_free(arena);
    return NULL;
}

static void atomics_hold_across_threads(void **state) {
    (void)state;
    uint32_t word = 0;
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, count_up, &word), 0);
    count_up(&word);
    pthread_join(other, NULL);
    assert_int_equal(word, 2 * 10000 * 32);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_agree_with_the_host), cmocka_unit_test(atomics_go_lane_by_lane_across_pages),
        cmocka_unit_test(faults_change_no_register), cmocka_unit_test(atomics_hold_across_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
