/* The native transcendental instructions against the published checksums of captures, and against the model
 * in plain integers. QCODE_EXHAUSTIVE=1 adds the f32 checksums, and takes the model over far more inputs. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "codegen/jit.h"
#include "eval/state.h"
#include "qcode/library.h"
#include "support/test.h"
#include "support/unit_model.h"

enum { LANES = 32, IEEE = 1 << 9, FP16_OVFL = 1 << 23 };

static const char *const functions[] = {"RCP", "RSQ", "SQRT", "EXP", "LOG", "SIN", "COS"};

typedef struct {
    qc_arena *arena;
    qc_diagnostics diagnostics;
    qc_jit *jit;
    json_t *published;
    const qc_isa *isa; /* RDNA3, whose MODE says whether NaNs are quieted */
    qc_wave *wave;
    qc_map kernels;
} session;

typedef struct {
    qc_kernel *handler;
    qc_instruction instruction;
    unsigned width;
} kernel;

static session *prepared(void **state) {
    session *s = *state;
    s->published = json_load_file(test_shared_file(s->arena, "transcendental_tables.json"), 0, NULL);
    s->isa = qc_isa_open(s->arena, test_isa_at_hand(s->arena, "rdna3"), NULL, &s->diagnostics);
    assert_true(s->published && s->isa);
    qc_wave_start(s->wave, LANES);
    return s;
}

/* For any MODE. `cpu` may be NULL. */
static const kernel *compiled(session *s, const char *function, unsigned width, const char *cpu) {
    const char *name = qc_format(s->arena, "V_%s_F%u", function, width);
    const char *key = qc_format(s->arena, "%s %s", name, cpu ? cpu : "");
    kernel *made = qc_map_get(&s->kernels, key);
    if (made)
        return made;
    const qc_lowered *lowered =
        qc_lower_subject(s->arena, qc_subject_of(s->arena, s->isa, qc_isa_find(s->isa, name)),
                         &(qc_lower_options){.default_modifiers = true}, &s->diagnostics);
    assert_int_equal(lowered->support, QC_LEVEL_EXACT);
    const qc_program *program = &lowered->program;
    made = QC_NEW(s->arena, kernel);
    assert_true(qc_jit_compile(s->jit, (qc_host_target){cpu, QC_EFFORT_FULL}, &program, 1, &made->handler,
                               &s->diagnostics));
    qc_instruction_init(&made->instruction);
    made->instruction.s0 = (qc_operand){QC_FILE_VGPR, 0, 0};
    made->instruction.d0 = (qc_operand){QC_FILE_VGPR, 2, 0};
    made->width = width;
    qc_map_put(&s->kernels, key, made);
    return made;
}

static void run_wave(const session *s, const kernel *of, const uint64_t *inputs, uint64_t *results) {
    for (unsigned lane = 0; lane < LANES; lane++) {
        s->wave->vgpr[0][lane] = (uint32_t)inputs[lane];
        s->wave->vgpr[1][lane] = (uint32_t)(inputs[lane] >> 32);
    }
    assert_int_equal(of->handler(s->wave, &of->instruction), QC_DONE);
    for (unsigned lane = 0; lane < LANES; lane++)
        results[lane] =
            ((uint64_t)s->wave->vgpr[3][lane] << 32 | s->wave->vgpr[2][lane]) & qc_mask(of->width);
}

/* ---- Checksums ---- */

static const char *text_of(const json_t *row, const char *key) {
    return json_string_value(json_object_get(row, key));
}

static uint32_t number_of(const json_t *row, const char *key) {
    return (uint32_t)json_integer_value(json_object_get(row, key));
}

/* A row's inputs are patterns from `first` up, or else fractions with the sign that `inputs` starts with. */
static void check_sum(session *s, const json_t *row, unsigned width, uint32_t count) {
    const kernel *of = compiled(s, text_of(row, "op"), width, NULL);
    const char *fractions = text_of(row, "inputs"), *first = text_of(row, "first");
    uint64_t sum = 14695981039346656037U, start = first ? strtoull(first, NULL, 16) : 0;
    for (uint32_t i = 0; i < count; i += LANES) {
        uint64_t inputs[LANES] = {0}, results[LANES];
        for (unsigned lane = 0; lane < LANES; lane++) {
            inputs[lane] = start + i + lane;
            if (fractions)
                memcpy(&inputs[lane],
                       &(float){(float)(i + lane) * (*fractions == '-' ? -0x1p-24F : 0x1p-24F)},
                       sizeof(float));
        }
        run_wave(s, of, inputs, results);
        for (unsigned lane = 0; lane < LANES; lane++)
            sum = (sum ^ results[lane]) * 1099511628211U;
    }
    if (sum != strtoull(text_of(row, "sum"), NULL, 16))
        fail_msg("%s of f%u under MODE %#x has the checksum %#" PRIx64 ", not %s", text_of(row, "op"), width,
                 s->wave->mode, sum, text_of(row, "sum"));
}

static void halves_have_the_published_checksums(void **state) {
    session *s = prepared(state);
    const json_t *rows = json_object_get(s->published, "checksums_f16");
    assert_true(json_array_size(rows) > 0);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        s->wave->mode = number_of(row, "denormal_field") << 6 | number_of(row, "fp16_ovfl") * FP16_OVFL |
                        number_of(row, "quiets_nans") * IEEE;
        check_sum(s, row, 16, 1 << 16);
    }
    print_message("%zu checksums\n", json_array_size(rows));
}

static void singles_have_the_published_checksums(void **state) {
    session *s = prepared(state);
    const json_t *rows = json_object_get(s->published, "checksums_f32");
    assert_true(json_array_size(rows) > 0);
    size_t count = test_is_exhaustive() ? json_array_size(rows) : 1;
    for (size_t i = 0; i < count; i++)
        check_sum(s, json_array_get(rows, i), 32, number_of(json_array_get(rows, i), "count"));
    print_message("%zu checksums\n", count);
}

/* ---- The model ---- */

/* Any exponent, or one near that of 1 or near an end of the range. Runs of equal bits reach the ends of the
 * segments, the numbers near 1, and the exceptions. */
static uint64_t random_input(qc_random *random, unsigned width) {
    unsigned fraction_bits = width == 32 ? 23 : 52;
    uint64_t top = qc_mask(width - 1 - fraction_bits), exponent = qc_random_next(random),
             fraction = qc_random_next(random);
    uint64_t choice = qc_random_next(random),
             low = qc_mask((unsigned)(choice >> 8 & 63) % (fraction_bits + 1));
    if (choice & 3)
        exponent = top / 2 + exponent % 24 - 15;
    else if (choice & 4)
        exponent = exponent % 8 - 4;
    if ((choice >> 3 & 3) == 0)
        fraction = choice & 32 ? fraction | low : fraction & ~low;
    else if ((choice >> 3 & 3) == 1)
        fraction = choice & 32 ? fraction | ~low : fraction & low;
    uint64_t sign = (choice >> 6 & 3) == 0;
    return sign << (width - 1) | (exponent & top) << fraction_bits | (fraction & qc_mask(fraction_bits));
}

static void check_model(session *s, unit_function function, unsigned width, const char *cpu) {
    const unit_tables tables = unit_read_tables(json_object_get(s->published, "tables"));
    const kernel *of = compiled(s, functions[function], width, cpu);
    qc_random random = {function + (cpu ? 100U : 1U)};
    for (unsigned wave = 0; wave < (test_is_exhaustive() ? 1U << 18 : 1U << 13); wave++) {
        uint64_t inputs[LANES], results[LANES];
        for (unsigned lane = 0; lane < LANES; lane++)
            inputs[lane] = random_input(&random, width);
        s->wave->mode = QC_DEFAULT_MODE | wave % 16; /* the rounding fields have no effect */
        run_wave(s, of, inputs, results);
        for (unsigned lane = 0; lane < LANES; lane++) {
            uint64_t wanted = width == 32 ? unit_single(&tables, function, (uint32_t)inputs[lane])
                                          : unit_double(&tables, function, inputs[lane]);
            if (results[lane] != wanted)
                fail_msg("%s of %#" PRIx64 " is %#" PRIx64 ", not %#" PRIx64, functions[function],
                         inputs[lane], results[lane], wanted);
        }
    }
}

static void singles_and_doubles_match_the_model(void **state) {
    static const char *const cpus[] = {NULL, "x86-64-v3"};
    session *s = prepared(state);
    for (size_t i = 0; i < QC_COUNT(cpus); i++)
        for (unit_function function = UNIT_RCP; function <= UNIT_COS; function++) {
            check_model(s, function, 32, cpus[i]);
            if (function <= UNIT_SQRT)
                check_model(s, function, 64, cpus[i]);
        }
}

/* No checksum covers these two. Each positive half must give the f32 result, rounded to nearest. */
static void roots_of_halves_match_the_model(void **state) {
    session *s = prepared(state);
    const unit_tables tables = unit_read_tables(json_object_get(s->published, "tables"));
    for (unit_function function = UNIT_RSQ; function <= UNIT_SQRT; function++) {
        const kernel *of = compiled(s, functions[function], 16, NULL);
        for (uint32_t first = 0; first < 0x7c00; first += LANES) {
            uint64_t inputs[LANES], results[LANES];
            for (unsigned lane = 0; lane < LANES; lane++)
                inputs[lane] = first + lane ? first + lane : 1;
            run_wave(s, of, inputs, results);
            for (unsigned lane = 0; lane < LANES; lane++) {
                uint32_t half = (uint32_t)inputs[lane], bits = (half << 13) + (112U << 23);
                if (half < 0x400)
                    memcpy(&bits, &(float){(float)half * 0x1p-24F}, sizeof bits);
                bits = unit_single(&tables, function, bits) - (112U << 23);
                assert_int_equal(results[lane], (bits + 0xfff + (bits >> 13 & 1)) >> 13);
            }
        }
    }
}

static int begin(void **state) {
    qc_arena *arena = qc_arena_new();
    session *s = QC_NEW(arena, session);
    *s = (session){.arena = arena,
                   .diagnostics = {.arena = arena},
                   .wave = QC_NEW(arena, qc_wave),
                   .kernels = {.arena = arena}};
    s->jit = qc_jit_new(&s->diagnostics);
    *state = s;
    return !s->jit;
}

static int end(void **state) {
    session *s = *state;
    json_decref(s->published);
    qc_jit_free(s->jit);
    qc_arena_free(s->arena);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(halves_have_the_published_checksums, begin, end),
        cmocka_unit_test_setup_teardown(singles_have_the_published_checksums, begin, end),
        cmocka_unit_test_setup_teardown(singles_and_doubles_match_the_model, begin, end),
        cmocka_unit_test_setup_teardown(roots_of_halves_match_the_model, begin, end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
