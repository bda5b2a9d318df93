/* The vISA instructions in the corrected reading, against plain C and MPFR, with random modifiers and
 * rounding modes. Every instance runs in the interpreter. One in eight also runs as native code and in Z3, or
 * with QCODE_EXHAUSTIVE=1 all do, on more inputs. */
#include "support/agreement.h"
#include "support/test.h"
#include "support/visa_reference.h"

#include <inttypes.h>
#include <string.h>

#include "eval/sample.h"
#include "eval/state.h"
#include "import/pages.h"
#include "ir/build.h"
#include "isa/pattern.h"
#include "smt/run.h"

enum { ONE_IN = 8, WAVES = 3, EXHAUSTIVE_WAVES = 24 };

static const qc_location source_places[VISA_SOURCES] = {QC_AT_S0, QC_AT_S1, QC_AT_S2, QC_AT_DATA};

static const qc_isa *open_pages(qc_arena *arena) {
    qc_diagnostics diagnostics = {.arena = arena};
    const qc_manual *manual =
        qc_import_pages(arena, test_shared_file(arena, "manuals/visa"), NULL, &diagnostics);
    const qc_isa *isa = manual ? qc_isa_from_manual(arena, manual, NULL, &diagnostics) : NULL;
    if (!isa)
        fail_msg("%s", qc_first_error(&diagnostics));
    return isa;
}

static bool takes(const qc_subject *subject, const char *what) {
    return qc_contains(&subject->entry->form->takes, what);
}

/* The pages do not say what a negated integer is to a division, a logical shift or a predicate. */
static void choose_modifiers(const qc_subject *subject, qc_random *random, visa_case *c) {
    bool is_float = qc_type_is_float(c->sources[0]);
    bool is_clear = is_float || (!qc_pattern_fits("@(DIV|MOD|SHR)", c->op) && c->sources[0].width > 1);
    unsigned present = 0;
    for (unsigned i = 0; i < VISA_SOURCES; i++)
        present |= (c->sources[i].width ? 1U : 0U) << i;
    if (takes(subject, "arithmetic-modifiers") && is_clear) {
        c->negated = qc_random_below(random, 8) & present;
        c->absolute = qc_random_below(random, 8) & present;
    }
    if (takes(subject, "logic-modifiers"))
        c->inverted = qc_random_below(random, 8) & present;
    if (takes(subject, "saturation") || (takes(subject, "float-saturation") && is_float))
        c->saturates = qc_random_below(random, 2);
    c->rounding = qc_random_below(random, 4);
}

static uint64_t sample_of(qc_random *random, qc_type type) {
    uint64_t rest = qc_random_next(random) & ~qc_mask(type.width);
    if (!qc_type_is_float(type))
        return rest | qc_sample_integer(random, type.width);
    return rest |
           (type.fraction < 10 ? qc_sample_float(random, 32) >> 16 : qc_sample_float(random, type.width));
}

static void fill_sources(qc_random *random, visa_case *c) {
    for (unsigned i = 0; i < VISA_SOURCES && c->sources[i].width; i++)
        for (unsigned channel = 0; channel < VISA_CHANNELS; channel++) {
            uint32_t *words = c->words[i][channel];
            for (unsigned word = 0; word < VISA_WORDS; word += 2) {
                uint64_t value = sample_of(random, c->sources[i]);
                memcpy(&words[word], &value, sizeof value);
            }
            if (i > 0 && channel % 8 == 7) /* so that some comparisons find equal sources */
                memcpy(words, c->words[0][channel], 2 * sizeof *words);
        }
}

static visa_case *new_case(qc_arena *arena, const qc_subject *subject, qc_random *random, bool is_plain) {
    visa_case *c = QC_NEW(arena, visa_case);
    c->op = subject->entry->generic;
    c->suffix = qc_split(arena, subject->name + strlen(c->op), ".");
    c->result = qc_declared_type(subject, QC_AT_D0);
    for (unsigned i = 0; i < VISA_SOURCES; i++)
        c->sources[i] = qc_declared_type(subject, source_places[i]);
    fill_sources(random, c);
    c->predicate = (uint32_t)qc_random_next(random);
    c->table = (uint8_t)qc_random_next(random);
    if (!is_plain)
        choose_modifiers(subject, random, c);
    return c;
}

static void load(qc_state *state, const visa_case *c) {
    qc_instruction *instruction = &state->instruction;
    instruction->neg = (uint8_t)(c->negated | c->inverted);
    instruction->abs = (uint8_t)c->absolute;
    instruction->clamp = c->saturates;
    instruction->simm16 = c->table;
    state->wave->mode = QC_DEFAULT_MODE | c->rounding | c->rounding << 2;
    state->wave->sgpr[QC_SGPR_EXEC] = UINT32_MAX;
    state->wave->sgpr[QC_SGPR_VCC] = c->predicate;
    for (unsigned i = 0; i < VISA_SOURCES; i++)
        for (unsigned word = 0; word < state->lowered->signature.operands[source_places[i]].words; word++)
            for (unsigned channel = 0; channel < VISA_CHANNELS; channel++)
                qc_location_write(state->wave, instruction, source_places[i], word, channel,
                                  c->words[i][channel][word]);
}

/* The format of an FCVT or SRND result that is held in an integer has its exponent at the top too. */
static bool is_nan(qc_type type, uint64_t bits) {
    unsigned fraction = type.fraction;
    if (!qc_type_is_float(type))
        fraction = type.width == 8 ? 2 : 23;
    return (bits & qc_mask(type.width - 1U)) > (qc_mask(type.width - 1U) & ~qc_mask(fraction));
}

static void check_channel(const qc_state *state, const visa_case *c, unsigned channel) {
    const visa_answer wanted = visa_expected(c, channel);
    uint64_t value = 0;
    for (unsigned word = 0; word * 32 < wanted.width; word++)
        value |= (uint64_t)qc_location_read(state->wave, &state->instruction, QC_AT_D0, word, channel)
                 << word * 32;
    value &= qc_mask(wanted.width);
    uint64_t distance = value > wanted.value ? value - wanted.value : wanted.value - value;
    bool flag = state->wave->sgpr[QC_SGPR_VCC] >> channel & 1;
    if ((wanted.is_nan ? is_nan(c->result, value) : distance <= wanted.ulps) &&
        (!wanted.has_flag || flag == wanted.flag))
        return;
    for (unsigned i = 0; i < VISA_SOURCES; i++)
        print_error("S%u=0x%08x%08x ", i, c->words[i][channel][1], c->words[i][channel][0]);
    fail_msg("%s with NEG=%u ABS=%u SAT=%d, rounding %u, gives 0x%" PRIx64 " and the flag %d, not 0x%" PRIx64,
             state->subject->name, state->instruction.neg, c->absolute, c->saturates, c->rounding, value,
             flag, wanted.value);
}

static void z3_agrees(qc_z3_runner *z3, test_pair *pair, const qc_instruction *instruction,
                      unsigned channel) {
    qc_interpreter *one_lane = qc_interpreter_new(pair->arena, pair->program);
    qc_interpreter_choose_lanes(one_lane, (uint64_t)1 << channel);
    *pair->expected = *pair->actual = *pair->before;
    qc_interpret(one_lane, pair->expected, instruction);
    qc_z3_run(z3, one_lane, pair->actual, instruction);
    if (memcmp(pair->expected, pair->actual, offsetof(qc_wave, host)) != 0)
        fail_msg("Z3 and the interpreter disagree on %s", pair->program->name);
}

/* `z3` is NULL for the interpreter alone. */
static void check_instance(const qc_isa *isa, const qc_entry *entry, qc_random *random, qc_z3_runner *z3) {
    qc_arena *arena = qc_arena_new();
    qc_diagnostics diagnostics = {.arena = arena};
    const qc_subject *subject = qc_subject_of(arena, isa, entry);
    const qc_lowered *lowered = qc_lower_subject(arena, subject, &(qc_lower_options){0}, &diagnostics);
    const char *reason;
    if (qc_support_of(lowered, &reason) < QC_LEVEL_APPROXIMATE)
        fail_msg("%s: %s", entry->name, reason);
    const qc_program *program = &lowered->program;
    qc_kernel *kernel = NULL;
    qc_jit *jit = z3 ? test_compile((qc_host_target){0}, &program, 1, &kernel) : NULL;
    test_pair pair = test_new_pair(arena, program, kernel);
    qc_state *state = qc_state_new(arena, subject, lowered, &(qc_named_values){0}, &diagnostics);
    for (unsigned wave = 0; wave < (test_is_exhaustive() ? EXHAUSTIVE_WAVES : WAVES); wave++) {
        const visa_case *c = new_case(arena, subject, random, wave % 3 == 0);
        load(state, c);
        if (z3) {
            *pair.before = *pair.expected = *pair.actual = *state->wave;
            test_agree_once(&pair, &state->instruction, random);
        }
        if (z3 && wave == 1)
            z3_agrees(z3, &pair, &state->instruction, 2 * qc_random_below(random, 8));
        assert_int_equal(qc_interpret(pair.interpreter, state->wave, &state->instruction), QC_DONE);
        for (unsigned channel = 0; channel < VISA_CHANNELS; channel++)
            check_channel(state, c, channel);
    }
    if (jit)
        qc_jit_free(jit);
    qc_arena_free(arena);
}

static void instances_agree_with_their_descriptions(void **state) {
    const qc_isa *isa = open_pages(*state);
    qc_random random = {1};
    qc_z3_runner *z3 = qc_z3_runner_new();
    qc_map pages = {.arena = *state};
    size_t count = 0;
    /* The map has also the instances that the manual does not list, each under its own name and others. */
    for (size_t i = 0; i < isa->entries.capacity; i++) {
        const qc_map_slot *slot = &isa->entries.slots[i];
        const qc_entry *entry = slot->value;
        if (!slot->key || !entry->generic || !qc_equal(slot->key, entry->name))
            continue;
        check_instance(isa, entry, &random, test_is_exhaustive() || count % ONE_IN == 0 ? z3 : NULL);
        qc_map_put(&pages, entry->generic, entry);
        count++;
    }
    qc_z3_runner_free(z3);
    print_message("%zu instances of %zu instructions\n", count, pages.count);
    assert_int_equal(pages.count, 62);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(instances_agree_with_their_descriptions)};
    return cmocka_run_group_tests(tests, test_make_arena, test_free_arena);
}
