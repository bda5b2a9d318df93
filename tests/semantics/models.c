/* Each core model is whole, and stands in for its manual: the same meaning and operands, programs no longer,
 * and none of the manual's text. */
#include <string.h>

#include "base/file.h"
#include "import/import.h"
#include "isa/library.h"
#include "isa/mnemonic.h"
#include "isa/pattern.h"
#include "lower/lower.h"
#include "parse/token.h"
#include "prove/prove.h"
#include "support/test.h"

enum { SHARED_RUN = 20, SAMPLE_STRIDE = 5, QUICK_EFFORT = 1, FULL_EFFORT = 4000000 };

static const qc_isa *open_isa(qc_arena *arena, const char *name) {
    qc_diagnostics diagnostics = {.arena = arena};
    const qc_isa *isa = qc_isa_open(arena, name, NULL, &diagnostics);
    if (!isa)
        fail_msg("%s", qc_first_error(&diagnostics));
    return isa;
}

/* From the tests' library, or else from the shared folder. */
static const qc_isa *open_manual(qc_arena *arena, const char *name) {
    if (qc_library_find(arena, name))
        return open_isa(arena, name);
    qc_diagnostics diagnostics = {.arena = arena};
    const char *path = test_shared_file(arena, qc_format(arena, "manuals/%s.txt", name));
    size_t size = 0;
    const char *bytes = qc_read_file(arena, path, &size, &diagnostics);
    const qc_manual *manual = bytes ? qc_import(arena, path, bytes, size, NULL, NULL, &diagnostics) : NULL;
    const qc_isa *isa = manual ? qc_isa_from_manual(arena, manual, NULL, &diagnostics) : NULL;
    if (!isa)
        fail_msg("%s", qc_first_error(&diagnostics));
    return isa;
}

static const qc_isa *open_model(qc_arena *arena, const char *name) {
    return open_isa(arena, qc_format(arena, "core-%s", name));
}

/* The matrix products take most of the time, and have tests of their own. */
static bool is_sampled(const qc_entry *entry) {
    return test_is_exhaustive() || !qc_pattern_fits("V_*@(MFMA|WMMA)*", entry->name) ||
           entry->opcode % SAMPLE_STRIDE == 0;
}

/* ---- Wholeness ---- */

static const char *fault_of(qc_arena *arena, const qc_isa *model, const qc_entry *entry) {
    if (!qc_ends_with(entry->description, ".") || strchr(entry->description, '\n'))
        return "it has no one-line description";
    if (!is_sampled(entry))
        return entry->blocks.count ? NULL : "it has no text";
    qc_diagnostics diagnostics = {.arena = arena};
    const char *reason = NULL;
    qc_support_of(
        qc_lower_subject(arena, qc_subject_of(arena, model, entry), &(qc_lower_options){0}, &diagnostics),
        &reason);
    return diagnostics.errors ? qc_first_error(&diagnostics) : reason;
}

static void every_opcode_has_a_meaning(void **state) {
    qc_arena *arena = qc_arena_new();
    const qc_isa *model = open_model(arena, *state);
    assert_true(model->manual->entries.count > 1000);
    size_t faults = 0;
    for (size_t i = 0; i < model->manual->entries.count; i++) {
        const qc_entry *entry = &model->manual->entries.items[i];
        qc_arena *scratch = qc_arena_new();
        const char *fault = fault_of(scratch, model, entry);
        if (fault)
            print_message("%s:%s %s: %s\n", model->name, entry->name, entry->format, fault);
        faults += fault != NULL;
        qc_arena_free(scratch);
    }
    qc_arena_free(arena);
    assert_int_equal(faults, 0);
}

/* ---- Meaning, operands and programs ---- */

static const char *operand_in_words(qc_arena *arena, const qc_lowered *lowered, qc_location operand) {
    const qc_operand_use *use = &lowered->signature.operands[operand];
    if (use->words == 0)
        return "unused";
    bool is_float = qc_type_is_float(use->element);
    /* Elements matter only to constants and modifiers. */
    if (operand > QC_AT_D0 || (!is_float && use->written && use->words > 1))
        return qc_format(arena, "%s%s%u words", use->written ? "written, " : "",
                         use->scalar ? "scalar, " : "", use->words);
    /* Among integers, only a half, a 64-bit value and the sign of that matter to the decoder. */
    unsigned kind = is_float || use->element.width == 64 ? use->element.kind : QC_TYPE_BITS;
    return qc_format(arena, "%s%s%s%u words, %u of kind %u and width %u", use->written ? "written, " : "",
                     use->scalar ? "scalar, " : "", use->mask ? "mask, " : "", use->words, use->count, kind,
                     use->element.width);
}

typedef struct {
    size_t pairs, proved, faults;
} tally;

/* First with every modifier open, and next to no time for the solver: a proof starts with edge and random
 * inputs, so those agree even if it then gives up. */
static void prove_pair(qc_arena *arena, const qc_subject *printed, const qc_subject *modelled,
                       tally *counts) {
    static const qc_location modifiers[] = {QC_AT_ABS,   QC_AT_NEG,   QC_AT_NEG_HI,  QC_AT_OMOD,
                                            QC_AT_CLAMP, QC_AT_OPSEL, QC_AT_OPSEL_HI};
    qc_prove_options options = {.in_bulk = true, .effort = QUICK_EFFORT};
    for (size_t i = 0; i < QC_COUNT(modifiers); i++)
        options.open[modifiers[i]] = true;
    qc_diagnostics diagnostics = {.arena = arena};
    qc_verdict verdict = qc_prove(arena, printed, modelled, &options, &diagnostics);
    if (verdict.kind == QC_UNKNOWN && test_is_exhaustive()) {
        const qc_prove_options as_in_diff = {.in_bulk = true, .effort = FULL_EFFORT};
        verdict = qc_prove(arena, printed, modelled, &as_in_diff, &diagnostics);
    }
    counts->pairs++;
    counts->proved += verdict.kind == QC_EQUIVALENT;
    if (verdict.kind == QC_DIFFERENT)
        print_message("%s differs: %s\n", modelled->name, verdict.counterexample->commands[1]);
    else if (verdict.kind == QC_UNSUPPORTED || (verdict.kind == QC_UNKNOWN && test_is_exhaustive()))
        print_message("%s: %s\n", modelled->name, verdict.reason);
    counts->faults += verdict.kind != QC_EQUIVALENT && verdict.kind != QC_UNKNOWN;
}

static void compare_pair(qc_arena *arena, const qc_subject *printed, const qc_subject *modelled,
                         tally *counts) {
    const qc_lower_options options = {.default_modifiers = true};
    const qc_lowered *theirs = qc_lower_subject(arena, printed, &options, NULL);
    const qc_lowered *ours = qc_lower_subject(arena, modelled, &options, NULL);
    const char *reason;
    qc_level support = qc_support_of(theirs, &reason);
    if (support == QC_LEVEL_NONE || support == QC_LEVEL_HOST)
        return;
    for (qc_location operand = 0; qc_is_operand(operand); operand++) {
        const char *want = operand_in_words(arena, theirs, operand);
        const char *have = operand_in_words(arena, ours, operand);
        /* The rules of encoding size the operands of a text that does nothing. */
        if (qc_equal(want, have) || qc_writes_nothing(ours))
            continue;
        print_message("%s: %s is (%s), and in the manual (%s)\n", modelled->name, qc_locations[operand].name,
                      have, want);
        counts->faults++;
    }
    if (ours->evidence.level > theirs->evidence.level) {
        print_message("%s has better evidence than in the manual\n", modelled->name);
        counts->faults++;
    }
    size_t size = qc_program_size(&ours->program), limit = qc_program_size(&theirs->program);
    /* A few more terms may come of a field that the text reads, and go once the field is known. */
    if (size > limit + limit / 8) {
        print_message("%s: %zu terms, and in the manual %zu\n", modelled->name, size, limit);
        counts->faults++;
    }
    prove_pair(arena, printed, modelled, counts);
}

/* What a manual lacks cannot be known from it. */
static size_t count_overrated(qc_arena *arena, const qc_isa *manual, const qc_isa *model) {
    size_t count = 0;
    for (size_t i = 0; i < model->manual->entries.count; i++) {
        const qc_entry *entry = &model->manual->entries.items[i];
        if (qc_isa_find(manual, entry->name))
            continue;
        const qc_subject *subject = qc_subject_of(arena, model, entry);
        if (qc_lower_subject(arena, subject, &(qc_lower_options){0}, NULL)->evidence.level ==
            QC_EVIDENCE_PRINTED) {
            print_message("%s is not in the manual, but its evidence is 'printed'\n", entry->name);
            count++;
        }
    }
    return count;
}

static void the_model_is_the_manual(void **state) {
    test_require_manual("rdna4"); /* the manuals are all there, or none is */
    qc_arena *arena = qc_arena_new();
    const qc_isa *manual = open_manual(arena, *state), *model = open_model(arena, *state);
    tally counts = {0};
    for (size_t i = 0; i < manual->manual->entries.count; i++) {
        const qc_entry *entry = &manual->manual->entries.items[i];
        if (qc_isa_find(manual, entry->name) != entry || !is_sampled(entry))
            continue;
        const qc_entry *twin = qc_isa_find(model, entry->name);
        if (!twin)
            fail_msg("%s lacks %s", model->name, entry->name);
        qc_arena *scratch = qc_arena_new();
        compare_pair(scratch, qc_subject_of(scratch, manual, entry), qc_subject_of(scratch, model, twin),
                     &counts);
        qc_arena_free(scratch);
    }
    counts.faults += count_overrated(arena, manual, model);
    qc_arena_free(arena);
    print_message("%zu of %zu pairs are proved\n", counts.proved, counts.pairs);
    assert_int_equal(counts.faults, 0);
    assert_true(counts.proved * 100 >= counts.pairs * (test_is_exhaustive() ? 98 : 85));
}

/* ---- Text ---- */

/* Each run of SHARED_RUN tokens, with spaces between them. Comments count as prose: word by word. */
static qc_strings runs_of(qc_arena *arena, const char *text) {
    const qc_source source = {.text = text};
    qc_lexer lexer = qc_lexer_start(arena, &source);
    qc_text joined = {.arena = arena};
    for (qc_token token; (token = qc_lexer_next(&lexer)).kind != QC_TOKEN_END;)
        qc_text_format(&joined, "%.*s ", (int)token.length, token.text);
    const char *all = qc_lower_case(arena, qc_text_string(&joined));
    qc_strings starts = {0}, runs = {0};
    for (const char *at = all; *at; at += strspn(at, " ")) {
        QC_PUSH(arena, &starts, at);
        at += strcspn(at, " ");
        if (starts.count < SHARED_RUN)
            continue;
        const char *start = starts.items[starts.count - SHARED_RUN];
        QC_PUSH(arena, &runs, qc_substring(arena, start, (size_t)(at - start)));
    }
    return runs;
}

static void add_runs(qc_map *known, const char *text, const char *op) {
    const qc_strings runs = runs_of(known->arena, text);
    for (size_t i = 0; i < runs.count; i++)
        qc_map_put(known, runs.items[i], op);
}

/* The instruction of a manual that a text shares a run with, or NULL. */
static const char *sharer(const qc_map *known, const char *text) {
    const qc_strings runs = runs_of(known->arena, text);
    for (size_t i = 0; i < runs.count; i++)
        if (qc_map_get(known, runs.items[i]))
            return qc_map_get(known, runs.items[i]);
    return NULL;
}

static size_t count_shared(const qc_map *known, const qc_isa *model) {
    size_t shared = 0;
    for (size_t i = 0; i < model->manual->entries.count; i++) {
        const qc_entry *entry = &model->manual->entries.items[i];
        if (qc_isa_find(model, entry->name) != entry || entry->blocks.count == 0)
            continue;
        const char *op = sharer(known, entry->description);
        if (!op)
            op = sharer(known, entry->blocks.items[0].source.text);
        if (op)
            print_message("%s:%s shares text with %s\n", model->name, entry->name, op);
        shared += op != NULL;
    }
    for (size_t i = 0; i < model->sections.count; i++) {
        const qc_section *section = model->sections.items[i];
        const char *op = section->kind == QC_SECTION_DEFINE ? sharer(known, section->source.text) : NULL;
        if (op)
            print_message("%s:%u shares text with %s\n", section->source.path, section->source.first_line,
                          op);
        shared += op != NULL;
    }
    return shared;
}

static void no_model_shares_text_with_a_manual(void **state) {
    static const char *const manuals[] = {"rdna3", "rdna3.5", "rdna4", "cdna3", "cdna4"};
    qc_arena *arena = *state;
    qc_map known = {.arena = arena};
    for (size_t i = 0; i < QC_COUNT(manuals); i++) {
        const qc_manual *manual = open_manual(arena, manuals[i])->manual;
        for (size_t j = 0; j < manual->entries.count; j++) {
            const qc_entry *entry = &manual->entries.items[j];
            add_runs(&known, entry->description, entry->name);
            add_runs(&known, entry->notes, entry->name);
            for (size_t k = 0; k < entry->blocks.count; k++)
                add_runs(&known, entry->blocks.items[k].source.text, entry->name);
        }
    }
    /* The check can fail: a manual shares text with itself. */
    const qc_isa *manual = open_manual(arena, manuals[0]);
    assert_non_null(sharer(&known, qc_isa_find(manual, "V_PERM_B32")->blocks.items[0].source.text));

    const qc_strings models = qc_core_names(arena);
    size_t shared = 0;
    for (size_t i = 0; i < models.count; i++)
        shared += count_shared(&known, open_isa(arena, models.items[i]));
    assert_int_equal(shared, 0);
}

#define ISA_TEST(function, name) {name ": " #function, function, NULL, NULL, name}
#define MODEL_TEST(name) ISA_TEST(every_opcode_has_a_meaning, name)
#define MANUAL_TEST(name) ISA_TEST(the_model_is_the_manual, name)

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        MODEL_TEST("rdna2"),
        MODEL_TEST("rdna3"),
        MODEL_TEST("rdna3.5"),
        MODEL_TEST("rdna4"),
        MODEL_TEST("cdna2"),
        MODEL_TEST("cdna3"),
        MODEL_TEST("cdna4"),
        MANUAL_TEST("rdna3"),
        MANUAL_TEST("rdna3.5"),
        MANUAL_TEST("rdna4"),
        MANUAL_TEST("cdna3"),
        MANUAL_TEST("cdna4"),
        cmocka_unit_test_setup_teardown(no_model_shares_text_with_a_manual, test_make_arena, test_free_arena),
    };
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
