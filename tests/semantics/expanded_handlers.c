/* The expanded handlers that regions call for matrix instructions, against the reference interpreter on the
 * program as it was. A few opcodes of each kind run. With QCODE_EXHAUSTIVE=1, all do, in both wave sizes. */
#include "support/agreement.h"
#include "support/random_program.h"
#include "support/test.h"

#include "codegen/handler.h"
#include "ir/expand.h"
#include "isa/pattern.h"
#include "lower/lower.h"

enum { RUNS = 8, VGPRS_EACH = 32 };

typedef struct {
    const char *isa, *sample;
} chosen_isa;

typedef struct {
    size_t handlers, usual_runs, rare_runs;
} tally;

/* Each field is as an assembler might set it, or in half of the cases has its default. */
static void choose_fields(qc_random *random, qc_lower_options *options) {
    static const struct {
        qc_location field;
        unsigned values;
    } fields[] = {{QC_AT_NEG, 8},  {QC_AT_NEG_HI, 8}, {QC_AT_CLAMP, 2}, {QC_AT_OPSEL, 8},
                  {QC_AT_CBSZ, 5}, {QC_AT_ABID, 16},  {QC_AT_BLGP, 5}};
    qc_instruction instruction;
    qc_instruction_init(&instruction);
    bool is_plain = qc_random_below(random, 2);
    for (size_t i = 0; i < QC_COUNT(fields) && !is_plain; i++)
        qc_field_write(&instruction, fields[i].field, qc_random_below(random, fields[i].values));
    qc_fix_fields(options, &instruction);
    qc_fix(options, QC_AT_MODE, is_plain ? QC_DEFAULT_MODE : qc_random_below(random, 2) << 23);
}

/* Words that are finite in every format. In even runs they are near 1, so that sums cancel. */
static uint32_t finite_word(qc_random *random, unsigned run) {
    uint32_t word = (uint32_t)qc_random_next(random) & 0xbfbfbfbf;
    if (run % 2 == 0)
        word = (word & 0x87ff87ff) | 0x38003800;
    return qc_random_below(random, 16) ? word : word & 0x80008000;
}

/* The last runs have one word that is not finite, and then edge values everywhere. */
static void fill_registers(qc_random *random, qc_wave *wave, const qc_lowered *lowered, unsigned run) {
    test_random_wave(random, wave);
    if (run == RUNS - 1)
        return;
    for (unsigned vgpr = 0; vgpr < QC_OPERAND_COUNT * VGPRS_EACH; vgpr++)
        for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
            wave->vgpr[vgpr][lane] = finite_word(random, run);
    if (run < RUNS / 2)
        return;
    unsigned source = run - RUNS / 2;
    unsigned word = qc_random_below(random, lowered->signature.operands[source].words);
    wave->vgpr[source * VGPRS_EACH + word][qc_random_below(random, lowered->program.terms->lanes)] =
        0x7fff7fff;
}

/* The result goes over A in one run, and over C in the next. */
static qc_instruction operands_for(unsigned run) {
    qc_instruction instruction;
    qc_instruction_init(&instruction);
    for (qc_location at = 0; (int)at < QC_OPERAND_COUNT; at++)
        *qc_instruction_operand(&instruction, at) = (qc_operand){QC_FILE_VGPR, at * VGPRS_EACH, 0};
    if (run < 2)
        instruction.d0 = run ? instruction.s2 : instruction.s0;
    return instruction;
}

static qc_kernel *compile(qc_jit *jit, const char *cpu, const qc_program *program,
                          qc_diagnostics *diagnostics) {
    qc_unit *unit = qc_unit_new((qc_host_target){cpu, QC_EFFORT_FULL}, diagnostics);
    assert_non_null(unit);
    qc_add_expanded_handler(unit, cpu, program);
    qc_object object = qc_unit_compile(unit->arena, unit, diagnostics);
    if (!object.bytes || !qc_jit_load(jit, object, diagnostics))
        fail_msg("%s", qc_first_error(diagnostics));
    qc_unit_free(unit);
    return (qc_kernel *)qc_jit_find(jit, cpu, diagnostics);
}

/* Whether the expansion would give way to the program itself. It changes `wave`. */
static bool meets_rare_case(qc_arena *arena, const qc_expansion *expansion, qc_wave *wave,
                            const qc_instruction *instruction) {
    qc_terms *terms = expansion->program.terms;
    qc_term is_rare = qc_resize(terms, qc_any_lane(terms, expansion->is_rare), 32, false);
    qc_write write = {QC_AT_SCC, 0, false, qc_constant(terms, 1, 1), is_rare};
    const qc_program test = {.terms = terms, .writes = {&write, 1, 1}};
    assert_int_equal(qc_interpret(qc_interpreter_new(arena, &test), wave, instruction), QC_DONE);
    return wave->scc;
}

static void check_program(const qc_lowered *lowered, const char *cpu, qc_random *random, tally *counts) {
    qc_diagnostics diagnostics = {.arena = qc_arena_new()};
    qc_jit *jit = qc_jit_new(&diagnostics);
    assert_non_null(jit);
    const qc_program *program = &lowered->program;
    const qc_expansion expansion = qc_expand(diagnostics.arena, program);
    test_pair pair = test_new_pair(diagnostics.arena, program, compile(jit, cpu, program, &diagnostics));
    for (unsigned run = 0; run < RUNS; run++) {
        const qc_instruction instruction = operands_for(run);
        fill_registers(random, pair.before, lowered, run);
        assert_int_equal(test_agree(&pair, &instruction, random), QC_DONE);
        if (meets_rare_case(diagnostics.arena, &expansion, pair.before, &instruction))
            counts->rare_runs++;
        else
            counts->usual_runs++;
    }
    counts->handlers++;
    qc_jit_free(jit);
    qc_arena_free(diagnostics.arena);
}

static void check_entry(const qc_isa *isa, const qc_entry *entry, qc_random *random, tally *counts) {
    unsigned chosen = qc_isa_has_wave(isa, 32) && qc_random_below(random, 2) ? 32 : 64;
    for (unsigned lanes = isa->features.narrowest_wave; lanes <= 64; lanes *= 2) {
        if (!test_is_exhaustive() && lanes != chosen)
            continue;
        qc_arena *arena = qc_arena_new();
        qc_lower_options options = {.lanes = lanes};
        choose_fields(random, &options);
        const qc_lowered *lowered = qc_lower_subject(arena, qc_subject_of(arena, isa, entry), &options, NULL);
        assert_null(lowered->reason);
        if (qc_is_expandable(&lowered->program))
            check_program(lowered, counts->handlers % 2 ? "native" : "x86-64-v3", random, counts);
        qc_arena_free(arena);
    }
}

static void handlers_agree(void **state) {
    const chosen_isa *chosen = *state;
    qc_diagnostics diagnostics = {.arena = qc_arena_new()};
    const char *name = test_isa_at_hand(diagnostics.arena, chosen->isa);
    const qc_isa *isa = qc_isa_open(diagnostics.arena, name, NULL, &diagnostics);
    assert_non_null(isa);
    const char *pattern = test_is_exhaustive() ? "V_@(WMMA|SWMMAC|MFMA|SMFMAC)_*" : chosen->sample;
    qc_random random = {isa->manual->entries.count};
    tally counts = {0};
    for (size_t i = 0; i < isa->manual->entries.count; i++)
        if (qc_pattern_fits(pattern, isa->manual->entries.items[i].name))
            check_entry(isa, &isa->manual->entries.items[i], &random, &counts);
    print_message("%s: %zu handlers, %zu runs in the expansion, %zu with a rare case\n", chosen->isa,
                  counts.handlers, counts.usual_runs, counts.rare_runs);
    assert_true(counts.usual_runs > 2 * counts.handlers && counts.rare_runs > 0);
    qc_arena_free(diagnostics.arena);
}

/* An argument chooses ISAs by a pattern. */
int main(int count, char **arguments) {
    static chosen_isa isas[] = {
        {"rdna3", "V_WMMA_@(F32_*_F16|I32_*_IU8)"},
        {"rdna4", "V_@(WMMA_F32_*_F16|WMMA_I32_*_IU8|SWMMAC_F16_*)"},
        {"cdna4", "V_MFMA_@(F32_16X16X32_BF16|F32_4X4X4_16B_F16|F32_32X32X2_F32|F64_16X16X4_F64|F32_16X16X32_"
                  "FP8_BF8)"},
    };
    struct CMUnitTest tests[QC_COUNT(isas)];
    for (size_t i = 0; i < QC_COUNT(isas); i++)
        tests[i] =
            (struct CMUnitTest){.name = isas[i].isa, .test_func = handlers_agree, .initial_state = &isas[i]};
    cmocka_set_test_filter(count > 1 ? arguments[1] : NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
