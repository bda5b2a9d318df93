/* A word counts most as a whole part of a name, and least inside a word of the description. A search by
 * example looks at the operands that a text uses before it runs the text. */
#include "report/search.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "asm/text.h"
#include "eval/runner.h"

/* ---- Words ---- */

enum { NAME_WEIGHT = 100, OPENING_WEIGHT = 20, PROSE_WEIGHT = 5, OPENING_BYTES = 80 };

/* 3 for a whole word, 2 for the start of one, 1 for any other part, or 0. */
static unsigned closeness(const char *text, const char *word, const char **first) {
    const char starts[] = {(char)tolower((unsigned char)*word), (char)toupper((unsigned char)*word), '\0'};
    size_t length = strlen(word);
    unsigned best = 0;
    for (const char *at = text; best < 3 && (at = strpbrk(at, starts)); at++) {
        if ((length > 1 && (at[1] | 0x20) != (word[1] | 0x20)) || strncasecmp(at, word, length) != 0)
            continue;
        unsigned here = at > text && isalnum((unsigned char)at[-1]) ? 1
                        : isalnum((unsigned char)at[length])        ? 2
                                                                    : 3;
        *first = here > best ? at : *first;
        best = here > best ? here : best;
    }
    return best;
}

/* The manuals write "leading zeros" as 'leading "0" bits', and people type plurals. */
static const char *other_form(qc_arena *arena, const char *word) {
    size_t length = strlen(word);
    const char *single = qc_substring(arena, word, length - (length > 3 && word[length - 1] == 'S'));
    return qc_equal(single, "ZERO") ? "\"0\"" : qc_equal(single, "ONE") ? "\"1\"" : single;
}

static unsigned score_of(const qc_entry *entry, const qc_strings *words, const qc_strings *other_forms) {
    unsigned score = 0;
    for (size_t i = 0; i < words->count; i++) {
        const char *at = NULL;
        unsigned in_name = closeness(entry->name, words->items[i], &at) * NAME_WEIGHT;
        unsigned in_prose = closeness(entry->description, words->items[i], &at);
        if (!in_prose && !qc_equal(other_forms->items[i], words->items[i]))
            in_prose = closeness(entry->description, other_forms->items[i], &at);
        if (!in_name && !in_prose)
            return 0;
        score += in_name * (strcasecmp(entry->name, words->items[i]) == 0 ? 10 : 1);
        if (in_prose)
            score += in_prose * (at - entry->description < OPENING_BYTES ? OPENING_WEIGHT : PROSE_WEIGHT);
    }
    return score;
}

/* Of equal scores, the shorter name is the plainer instruction. */
static int by_score(const void *first, const void *second) {
    const qc_match *a = first, *b = second;
    int order = (a->score < b->score) - (a->score > b->score);
    order = order ? order : (int)strlen(a->entry->name) - (int)strlen(b->entry->name);
    return order ? order : strcmp(a->entry->name, b->entry->name);
}

qc_matches qc_search_words(qc_isa_set *isas, const qc_strings *words, qc_diagnostics *diagnostics) {
    qc_arena *arena = isas->arena;
    qc_strings bare = {0}, other_forms = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = qc_bare_mnemonic(arena, words->items[i]);
        QC_PUSH(arena, &bare, *word ? word : words->items[i]);
        QC_PUSH(arena, &other_forms, other_form(arena, bare.items[i]));
    }
    qc_map named = {.arena = arena};
    QC_LIST(qc_match *) all = {0};
    for (size_t i = 0; i < isas->members.count; i++) {
        qc_lazy_isa *member = isas->members.items[i];
        const qc_manual *manual = qc_member_manual(isas, member, diagnostics);
        for (size_t j = 0; manual && j < manual->entries.count; j++) {
            const qc_entry *entry = &manual->entries.items[j];
            qc_match *match = qc_map_get(&named, entry->name);
            if (!match) {
                qc_map_put(&named, entry->name, match = QC_NEW(arena, qc_match));
                QC_PUSH(arena, &all, match);
            } else if (match->isas.items[match->isas.count - 1] == member->name) {
                continue;
            }
            QC_PUSH(arena, &match->isas, member->name);
            if (!match->score && !(match->entry && qc_equal(match->entry->description, entry->description))) {
                match->entry = entry;
                match->score = score_of(entry, &bare, &other_forms);
            }
        }
    }
    qc_matches matches = {0};
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i]->score)
            QC_PUSH(arena, &matches, *all.items[i]);
    if (matches.count)
        qsort(matches.items, matches.count, sizeof *matches.items, by_score);
    return matches;
}

/* ---- Behaviour ---- */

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
