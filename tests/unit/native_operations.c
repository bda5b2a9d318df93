/* What random programs seldom reach: each float operation on edge values in each rounding mode, the fast
 * paths of memory at the edges of a window, atomics across threads, and the host's hook. */
#include "support/agreement.h"
#include "support/test.h"

#include <pthread.h>
#include <string.h>

#include "eval/sample.h"
#include "ir/build.h"

static const qc_host_target targets[] = {
    {"native", QC_EFFORT_FULL}, {"x86-64-v3", QC_EFFORT_FULL}, {"native", QC_EFFORT_QUICK}};

static qc_program *new_program(qc_arena *arena, const char *name, unsigned lanes) {
    return qc_copy(arena, &(qc_program){.name = name, .terms = qc_terms_new(arena, lanes)},
                   sizeof(qc_program));
}

static qc_term source(qc_terms *terms, qc_location at, unsigned word, unsigned width) {
    qc_term both = qc_binary(terms, QC_CONCATENATE, qc_input(terms, at, word + 1, true),
                             qc_input(terms, at, word, true));
    return qc_extract(terms, both, 0, width);
}

static void add_result(qc_program *program, qc_term guard, qc_term value) {
    qc_terms *terms = program->terms;
    for (unsigned low = 0; low < qc_width(terms, value); low += 32) {
        qc_write write = {QC_AT_D0, (unsigned)program->writes.count, true, guard,
                          qc_extract(terms, qc_resize(terms, value, 64, false), low, 32)};
        QC_PUSH(terms->arena, &program->writes, write);
    }
}

/* S0 is v0 and v1, S1 is v2 and v3, S2 and DATA start at v4, and D0 at v16. */
static qc_instruction plain_instruction(void) {
    qc_instruction instruction;
    qc_instruction_init(&instruction);
    instruction.s0 = (qc_operand){QC_FILE_VGPR, 0, 0};
    instruction.s1 = (qc_operand){QC_FILE_VGPR, 2, 0};
    instruction.s2 = instruction.data = (qc_operand){QC_FILE_VGPR, 4, 0};
    instruction.d0 = (qc_operand){QC_FILE_VGPR, 16, 0};
    return instruction;
}

static void set_lane(qc_wave *wave, unsigned vgpr, unsigned lane, uint64_t value) {
    wave->vgpr[vgpr][lane] = (uint32_t)value;
    wave->vgpr[vgpr + 1][lane] = (uint32_t)(value >> 32);
}

/* ---- Floats ---- */

/* Every operation on floats of one width. A mode of 4 is read from MODE. */
static qc_program *float_program(qc_arena *arena, unsigned width, unsigned mode) {
    qc_program *program = new_program(arena, qc_format(arena, "f%u in mode %u", width, mode), 32);
    qc_terms *terms = program->terms;
    qc_term rounding = mode < 4 ? qc_constant(terms, 2, mode)
                                : qc_extract(terms, qc_input(terms, QC_AT_MODE, 0, false), 0, 2);
    for (qc_operation operation = QC_FLOAT_ADD; operation <= QC_FLOAT_IS_NAN; operation++) {
        const qc_operation_info *info = &qc_operations[operation];
        bool from_integer = operation == QC_FLOAT_FROM_SIGNED || operation == QC_FLOAT_FROM_UNSIGNED;
        qc_node node = {.operation = operation};
        for (unsigned i = 0; i < info->operand_count; i++)
            node.operands[i] = info->flags & QC_ROUNDS && i + 1 == info->operand_count
                                   ? rounding
                                   : source(terms, QC_AT_S0 + i, 0, from_integer ? 32 : width);
        unsigned result = info->flags & QC_ROUNDS ? width : operation >= QC_FLOAT_EQUAL ? 1 : 32;
        for (unsigned to = 1; to <= 64; to *= 2) {
            node.width = (unsigned char)to;
            if (operation == QC_FLOAT_CONVERT ? to >= 16 && to != width : to == result)
                add_result(program, qc_constant(terms, 1, 1), qc_intern(terms, node));
        }
    }
    return program;
}

static void float_operations_agree(void **state) {
    (void)state;
    qc_arena *arena = qc_arena_new();
    qc_random random = {1};
    const qc_program *programs[15];
    qc_kernel *kernels[QC_COUNT(programs)];
    qc_instruction instruction = plain_instruction();
    for (unsigned i = 0; i < QC_COUNT(programs); i++)
        programs[i] = float_program(arena, 16U << i / 5, i % 5);
    for (size_t t = 0; t < QC_COUNT(targets); t++) {
        qc_jit *jit = test_compile(targets[t], programs, QC_COUNT(programs), kernels);
        for (unsigned i = 0; i < QC_COUNT(programs); i++) {
            test_pair pair = test_new_pair(arena, programs[i], kernels[i]);
            for (unsigned run = 0; run < 60; run++) {
                pair.before->mode = run;
                for (unsigned lane = 0; lane < 3 * 32; lane++)
                    set_lane(pair.before, lane / 32 * 2, lane % 32, qc_sample_float(&random, 16U << i / 5));
                test_agree(&pair, &instruction, &random);
            }
        }
        qc_jit_free(jit);
    }
    qc_arena_free(arena);
}

/* Each exact result lies just above a tie of halves, onto which rounding to a single would move it. */
static void halves_are_rounded_once(void **state) {
    (void)state;
    enum { FMA_OF_HALVES = 16 + 3, HALF_FROM_DOUBLE = 16 + 12 };
    qc_arena *arena = qc_arena_new();
    const qc_program *programs[] = {float_program(arena, 16, QC_ROUND_NEAREST),
                                    float_program(arena, 64, QC_ROUND_NEAREST)};
    qc_instruction instruction = plain_instruction();
    qc_wave *wave = QC_NEW(arena, qc_wave);
    set_lane(wave, 0, 0, 0x3fe0);
    set_lane(wave, 2, 0, 0x3de0);
    set_lane(wave, 4, 0, 0x0001);
    set_lane(wave, 0, 1, 0x3ff0020000000001); /* 1 + 2^-11 + 2^-52 */
    for (size_t t = 0; t < QC_COUNT(targets); t++) {
        qc_kernel *kernels[2];
        qc_jit *jit = test_compile(targets[t], programs, 2, kernels);
        assert_int_equal(kernels[0](wave, &instruction), QC_DONE);
        assert_int_equal(wave->vgpr[FMA_OF_HALVES][0], 0x41c9);
        assert_int_equal(kernels[1](wave, &instruction), QC_DONE);
        assert_int_equal(wave->vgpr[HALF_FROM_DOUBLE][1], 0x3c01);
        qc_jit_free(jit);
    }
    qc_arena_free(arena);
}

/* ---- Memory ---- */

enum { SIZE = 4096, MARGIN = 64, LIMIT_SGPR = 8 };

static qc_term active_lanes(qc_terms *terms) {
    qc_term exec = qc_binary(terms, QC_CONCATENATE, qc_input(terms, QC_AT_EXEC, 1, false),
                             qc_input(terms, QC_AT_EXEC, 0, false));
    return qc_unary(terms, QC_LANE_BIT, qc_extract(terms, exec, 0, terms->lanes));
}

static qc_term load_at(qc_terms *terms, qc_term address, unsigned width) {
    return qc_intern(terms, (qc_node){.operation = QC_LOAD,
                                      .width = (unsigned char)width,
                                      .operands = {address},
                                      .value = QC_SPACE_GLOBAL});
}

/* As in LDS: the address wraps at 32 bits, and a lane takes part only below a limit, which is SOFFSET. */
static void bound_access(qc_terms *terms, qc_access *access, unsigned offset) {
    qc_term narrow = qc_binary_with(terms, QC_ADD, source(terms, QC_AT_S0, 0, 32), offset);
    qc_term is_inside = qc_binary(terms, QC_BELOW, narrow, qc_input(terms, QC_AT_SOFFSET, 0, false));
    access->address = qc_resize(terms, narrow, 64, false);
    access->guard = qc_and(terms, access->guard, is_inside);
}

/* `count` neighbouring accesses at S0. */
static qc_program *memory_program(qc_arena *arena, bool writing, bool bounded, unsigned width,
                                  unsigned count) {
    const char *name = qc_format(arena, "%s of %u x %u bits", writing ? "store" : "load", count, width);
    qc_program *program = new_program(arena, name, count == 2 ? 64 : 32);
    qc_terms *terms = program->terms;
    for (unsigned i = 0; i < count; i++) {
        qc_access access = {.kind = writing ? QC_ACCESS_STORE : QC_ACCESS_LOAD,
                            .guard = active_lanes(terms),
                            .address =
                                qc_binary_with(terms, QC_ADD, source(terms, QC_AT_S0, 0, 64), i * width / 8)};
        if (bounded)
            bound_access(terms, &access, i * width / 8);
        if (writing) {
            access.value = source(terms, QC_AT_DATA, 2 * i, width);
        } else {
            access.loaded = load_at(terms, access.address, width);
            add_result(program, access.guard, access.loaded);
        }
        QC_PUSH(arena, &program->accesses, access);
    }
    return program;
}

/* Runs, single addresses and scattered ones, which often start or end within a few bytes of the window's. */
static void random_addresses(qc_random *random, qc_wave *wave, uint64_t base, unsigned lanes, unsigned span) {
    unsigned kind = qc_random_below(random, 4), stride = kind == 0 ? 0 : span,
             place = qc_random_below(random, 3);
    unsigned last = SIZE - span - stride * (lanes - 1), start = place == 0 ? 0 : place == 1 ? last : last / 2;
    uint64_t first = base + start + qc_random_below(random, 4) - 2;
    uint64_t exec = qc_random_below(random, 2) ? UINT64_MAX : qc_sample_integer(random, 64);
    for (unsigned lane = 0; lane < lanes; lane++) {
        uint64_t address = first + stride * (kind == 1 ? qc_random_below(random, lanes) : lane);
        set_lane(wave, 0, lane, exec >> lane & 1 || kind == 2 ? address : qc_random_next(random));
        for (unsigned vgpr = 4; vgpr < 32; vgpr += 2)
            set_lane(wave, vgpr, lane, qc_random_next(random));
    }
    memcpy(&wave->sgpr[QC_SGPR_EXEC], &exec, sizeof exec);
    uint64_t end = first + stride * (lanes - 1) + span;
    wave->sgpr[LIMIT_SGPR] =
        qc_random_below(random, 2) ? UINT32_MAX : (uint32_t)end - qc_random_below(random, 20);
}

/* Some windows start at 0, and some hold the address at which the sign bit or the high word changes. */
static void run_in_window(test_pair *pair, qc_random *random) {
    static const uint64_t bases[] = {0, 0x1000, 0x80000000 - SIZE / 2, 0x100000000 - SIZE / 2};
    const qc_program *program = pair->program;
    const qc_access *first = program->accesses.items;
    unsigned span =
        qc_width(program->terms, first->loaded | first->value) / 8 * (unsigned)program->accesses.count;
    uint8_t expected[SIZE + 2 * MARGIN], actual[sizeof expected];
    qc_instruction instruction = plain_instruction();
    unsigned faults = 0, runs = 120;
    instruction.soffset = (qc_operand){QC_FILE_SGPR, LIMIT_SGPR, 0};
    for (size_t i = 0; i < sizeof expected; i++)
        expected[i] = actual[i] = (uint8_t)qc_random_next(random);
    for (unsigned run = 0; run < runs; run++) {
        uint64_t base = bases[qc_random_below(random, QC_COUNT(bases))];
        random_addresses(random, pair->expected, base, program->terms->lanes, span);
        pair->expected->windows[QC_SPACE_GLOBAL] = (qc_window){base, SIZE, expected + MARGIN, run % 16 != 0};
        *pair->actual = *pair->expected;
        pair->actual->windows[QC_SPACE_GLOBAL].bytes = actual + MARGIN;
        faults += test_agree_once(pair, &instruction, random) == QC_FAULT_MEMORY;
        assert_memory_equal(actual, expected, sizeof expected);
    }
    assert_in_range(faults, 1, runs - 10);
}

static void accesses_agree_at_a_windows_edges(void **state) {
    (void)state;
    static const unsigned shapes[][2] = {{8, 1}, {16, 1}, {32, 1}, {64, 1}, {32, 2}, {32, 3}, {32, 4}};
    qc_arena *arena = qc_arena_new();
    qc_random random = {2};
    const qc_program *programs[4 * QC_COUNT(shapes)];
    qc_kernel *kernels[QC_COUNT(programs)];
    for (unsigned i = 0; i < QC_COUNT(programs); i++)
        programs[i] = memory_program(arena, i & 1, i & 2, shapes[i / 4][0], shapes[i / 4][1]);
    for (size_t t = 0; t < QC_COUNT(targets); t++) {
        qc_jit *jit = test_compile(targets[t], programs, QC_COUNT(programs), kernels);
        for (unsigned i = 0; i < QC_COUNT(programs); i++) {
            test_pair pair = test_new_pair(arena, programs[i], kernels[i]);
            run_in_window(&pair, &random);
        }
        qc_jit_free(jit);
    }
    qc_arena_free(arena);
}

enum { THREADS = 4, ROUNDS = 5000 };

typedef struct {
    qc_kernel *kernel;
    qc_wave wave;
} counter;

static void *count_up(void *context) {
    counter *self = context;
    qc_instruction instruction = plain_instruction();
    for (unsigned i = 0; i < ROUNDS; i++)
        self->kernel(&self->wave, &instruction);
    return NULL;
}

static void atomics_lose_no_update_between_threads(void **state) {
    (void)state;
    qc_arena *arena = qc_arena_new();
    qc_program *program = new_program(arena, "count", 32);
    qc_term address = source(program->terms, QC_AT_S0, 0, 64), old = load_at(program->terms, address, 32);
    qc_term more = qc_binary_with(program->terms, QC_ADD, old, 1);
    QC_PUSH(arena, &program->accesses,
            (qc_access){QC_ACCESS_ATOMIC, QC_SPACE_GLOBAL, qc_constant(program->terms, 1, 1), address, old,
                        more});
    qc_kernel *kernel = NULL;
    qc_jit *jit = test_compile(targets[0], (const qc_program *[]){program}, 1, &kernel);
    counter *counters = QC_NEW_ARRAY(arena, counter, THREADS);
    pthread_t threads[THREADS];
    uint32_t total = 0;
    for (unsigned i = 0; i < THREADS; i++) {
        counters[i].kernel = kernel;
        counters[i].wave.windows[QC_SPACE_GLOBAL] = (qc_window){0, sizeof total, (uint8_t *)&total, 1};
        assert_int_equal(pthread_create(&threads[i], NULL, count_up, &counters[i]), 0);
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(total, THREADS * ROUNDS * 32);
    qc_jit_free(jit);
    qc_arena_free(arena);
}

/* ---- The host ---- */

static qc_status halt_on_export(void *context, const char *name, qc_wave *wave,
                                const qc_instruction *instruction) {
    assert_ptr_equal(context, wave);
    assert_string_equal(name, "EXPORT");
    assert_int_equal(instruction->d0.index, 16);
    return QC_HALT;
}

static void the_hook_takes_what_needs_the_host(void **state) {
    (void)state;
    qc_arena *arena = qc_arena_new();
    qc_program *program = new_program(arena, "EXPORT", 32);
    qc_term event = qc_constant(program->terms, 32, QC_NEEDS_HOST);
    QC_PUSH(arena, &program->writes,
            (qc_write){QC_AT_EVENT, 0, false, qc_input(program->terms, QC_AT_SCC, 0, false), event});
    qc_kernel *kernel = NULL;
    qc_jit *jit = test_compile(targets[0], (const qc_program *[]){program}, 1, &kernel);
    qc_instruction instruction = plain_instruction();
    qc_wave *wave = QC_NEW(arena, qc_wave);
    wave->scc = 1;
    assert_int_equal(kernel(wave, &instruction), QC_NEEDS_HOST);
    wave->host = (qc_host){.perform = halt_on_export, .context = wave};
    assert_int_equal(kernel(wave, &instruction), QC_HALT);
    wave->scc = 0;
    assert_int_equal(kernel(wave, &instruction), QC_DONE);
    qc_jit_free(jit);
    qc_arena_free(arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float_operations_agree),
        cmocka_unit_test(halves_are_rounded_once),
        cmocka_unit_test(accesses_agree_at_a_windows_edges),
        cmocka_unit_test(atomics_lose_no_update_between_threads),
        cmocka_unit_test(the_hook_takes_what_needs_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
