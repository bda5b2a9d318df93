/* A search by example looks at the operands that a text uses before it runs the text. */
#include "report/search.h"

#include <string.h>
#include <strings.h>

#include "eval/runner.h"

static qc_match match_in(qc_arena *arena, const qc_isa *isa, const qc_entry *entry) {
    qc_match match = {.entry = entry};
    QC_PUSH(arena, &match.isas, isa->name);
    return match;
}

static bool is_named(const qc_named_values *values, const char *name) {
    for (size_t i = 0; i < values->count; i++)
        if (strncasecmp(values->items[i].name, name, strcspn(values->items[i].name, "[")) == 0 &&
            strlen(name) == strcspn(values->items[i].name, "["))
            return true;
    return false;
}

static bool fits_example(qc_arena *arena, const qc_subject *subject, const qc_vector *example) {
    const qc_lowered *checked = qc_check(arena, subject, &(qc_lower_options){0}, NULL);
    for (qc_location at = 0; (int)at < QC_OPERAND_COUNT; at++) {
        bool is_optional = at == QC_AT_D0 || at == QC_AT_VCC || at == QC_AT_SBASE || at == QC_AT_SOFFSET;
        if (!is_optional &&
            checked->signature.operands[at].read != is_named(&example->inputs, qc_locations[at].name))
            return false;
    }
    qc_diagnostics ignored = {.arena = arena};
    bool undecided;
    qc_runner *runner = qc_runner_new(arena, NULL, QC_READING_CORRECTED);
    const qc_state *state = qc_runner_run(runner, arena, subject, &example->inputs, &undecided, &ignored);
    qc_runner_free(runner);
    const char *mismatch =
        state && state->status != QC_NEEDS_HOST ? qc_vector_mismatch(example, state, &ignored) : NULL;
    if (!mismatch || *mismatch)
        return false;
    qc_named_values outputs = qc_state_outputs(state);
    for (size_t i = 0; i < example->wanted.count; i++) {
        const char *name = example->wanted.items[i].name;
        if (!is_named(&outputs, qc_substring(arena, name, strcspn(name, "["))))
            return false;
    }
    return true;
}

/* A bad name or value would otherwise only make every instruction fail to match. */
static bool check_example(qc_arena *arena, const qc_isa *isa, const qc_vector *example,
                          qc_diagnostics *diagnostics) {
    static const qc_source any = {"example", "D0.b64 = S0.b64 ^ S1.b64 ^ S2.b64", 1, 0};
    const qc_subject *subject = qc_subject_of_source(arena, isa, &any);
    unsigned lanes = qc_inputs_wave_size(isa, &example->inputs, diagnostics);
    if (!lanes)
        return false;
    const qc_lowered *lowered = qc_lower_subject(arena, subject, &(qc_lower_options){.lanes = lanes}, NULL);
    const qc_state *state = qc_state_new(arena, subject, lowered, &example->inputs, diagnostics);
    return state && qc_vector_mismatch(example, state, diagnostics);
}

qc_matches qc_search_example(qc_arena *arena, const qc_isa *isa, const qc_vector *example,
                             qc_diagnostics *diagnostics) {
    qc_matches matches = {0};
    if (!check_example(arena, isa, example, diagnostics))
        return matches;
    for (size_t i = 0; i < isa->manual->entries.count; i++) {
        const qc_entry *entry = &isa->manual->entries.items[i];
        qc_arena *scratch = qc_arena_new();
        if (entry == qc_map_get(&isa->entries, entry->name) &&
            fits_example(scratch, qc_subject_of(scratch, isa, entry), example))
            QC_PUSH(arena, &matches, match_in(arena, isa, entry));
        qc_arena_free(scratch);
    }
    return matches;
}

qc_matches qc_equivalent_matches(qc_arena *arena, const qc_isa *isa, const qc_comparisons *comparisons) {
    qc_matches matches = {0};
    for (size_t i = 0; i < comparisons->count; i++) {
        const qc_verdict *verdict = qc_final_verdict(&comparisons->items[i]);
        if (verdict->kind == QC_DIFFERENT)
            continue;
        qc_match match = match_in(arena, isa, qc_map_get(&isa->entries, comparisons->items[i].names[1]));
        match.assumes = verdict->assumes;
        if (verdict->kind != QC_EQUIVALENT)
            match.undecided = verdict->reason ? verdict->reason : qc_verdict_name(verdict->kind);
        QC_PUSH(arena, &matches, match);
    }
    return matches;
}
