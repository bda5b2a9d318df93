#include "errata/lexicon.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SIBLINGS = 8 };

const char *qc_printed_name(const qc_entry *entry) {
    return entry->generic ? entry->generic : entry->name;
}

static qc_word_role role_of(const qc_token *before, const qc_token *token, const qc_token *after) {
    switch (token->kind) {
    case QC_TOKEN_INTEGER: return QC_WORD_INTEGER;
    case QC_TOKEN_FLOAT: return QC_WORD_FLOAT;
    case QC_TOKEN_TYPE: return QC_WORD_TYPE;
    case QC_TOKEN_NAME:
        if (before->kind == QC_TOKEN_DOT)
            return QC_WORD_MEMBER;
        return after->kind == QC_TOKEN_OPEN_PARENTHESIS ? QC_WORD_CALLED : QC_WORD_VALUE;
    default: return qc_token_is_keyword(token) ? QC_WORD_KEYWORD : QC_WORD_SIGN;
    }
}

const char *qc_line_key(qc_arena *arena, const qc_word *words, size_t count) {
    qc_text key = {.arena = arena};
    if (count && qc_equal(words[count - 1].text, ";"))
        count--;
    for (size_t i = 0; i < count; i++) {
        const char *text = words[i].text;
        bool has_usual_width = words[i].role == QC_WORD_MEMBER && qc_equal(text + 1, "32");
        qc_text_add_bytes(&key, text, has_usual_width ? 1 : strlen(text));
    }
    return qc_text_string(&key);
}

/* `*line` is the number of the line that starts at `*start`. Moves both to the line that has an offset. */
static void move_to(const char *text, size_t offset, unsigned *line, size_t *start) {
    for (const char *end; (end = memchr(text + *start, '\n', offset - *start));) {
        *start = (size_t)(end - text) + 1;
        ++*line;
    }
}

const qc_wording *qc_wording_of(qc_arena *arena, const qc_subject *subject) {
    qc_wording *wording = QC_NEW(arena, qc_wording);
    *wording = (qc_wording){subject, qc_subject_text(arena, subject, QC_READING_PRINTED), .word_count = 0};
    const qc_source source = {.text = wording->text};
    qc_lexer lexer = qc_lexer_start(arena, &source);
    lexer.dialect = qc_printed_dialect(subject);
    unsigned number = 1;
    size_t start = 0;
    qc_token before = {0}, token = qc_lexer_next(&lexer), after;
    for (; token.kind != QC_TOKEN_END; before = token, token = after) {
        after = qc_lexer_next(&lexer);
        if (token.kind == QC_TOKEN_COMMENT)
            continue;
        move_to(wording->text, token.place.offset, &number, &start);
        if (!wording->lines.count || wording->lines.items[wording->lines.count - 1].number != number)
            QC_PUSH(arena, &wording->lines, (qc_code_line){.number = number, .start = start});
        const qc_word word = {qc_substring(arena, token.text, token.length), role_of(&before, &token, &after),
                              token.place.offset, token.place.length,
                              token.kind == QC_TOKEN_ASSIGN || token.kind == QC_TOKEN_COMPOUND_ASSIGN};
        QC_PUSH(arena, &wording->lines.items[wording->lines.count - 1].words, word);
        wording->word_count++;
    }
    for (size_t i = 0; i < wording->lines.count; i++) {
        qc_code_line *line = &wording->lines.items[i];
        line->key = qc_line_key(arena, line->words.items, line->words.count);
    }
    return wording;
}

bool qc_has_line(const qc_wording *wording, const char *key) {
    for (size_t i = 0; i < wording->lines.count; i++)
        if (qc_equal(wording->lines.items[i].key, key))
            return true;
    return false;
}

/* ---- The whole manual ---- */

static void count_word(qc_arena *arena, qc_lexicon *lexicon, const qc_word *word) {
    size_t *count = qc_map_get(&lexicon->uses[word->role], word->text);
    if (!count) {
        count = QC_NEW(arena, size_t);
        qc_map_put(&lexicon->uses[word->role], word->text, count);
        QC_PUSH(arena, &lexicon->words[word->role], word->text);
    }
    ++*count;
}

/* Two names are enough to tell whether another instruction has the line. */
static void count_line(qc_arena *arena, qc_lexicon *lexicon, const qc_code_line *line, const char *name) {
    if (!qc_map_get(&lexicon->users, line->key))
        qc_map_put(&lexicon->users, line->key, QC_NEW(arena, qc_strings));
    qc_strings *users = qc_map_get(&lexicon->users, line->key);
    if (users->count < 2)
        qc_add_once(arena, users, name);
    for (size_t i = 0; i < line->words.count; i++)
        count_word(arena, lexicon, &line->words.items[i]);
}

const qc_lexicon *qc_lexicon_of(qc_arena *arena, const qc_isa *isa) {
    qc_lexicon *lexicon = QC_NEW(arena, qc_lexicon);
    lexicon->users.arena = arena;
    for (qc_word_role role = 0; role < QC_WORD_ROLE_COUNT; role++)
        lexicon->uses[role].arena = arena;
    for (size_t i = 0; i < isa->manual->entries.count; i++) {
        const qc_entry *entry = &isa->manual->entries.items[i];
        if (i > 0 && entry->generic && qc_equal(qc_printed_name(entry), qc_printed_name(entry - 1)))
            continue;
        const qc_subject *subject = qc_subject_of(arena, isa, entry);
        const qc_wording *wording = qc_wording_of(arena, subject);
        if (wording->lines.count)
            QC_PUSH(arena, &lexicon->entries, wording);
        for (size_t j = 0; j < wording->lines.count; j++)
            count_line(arena, lexicon, &wording->lines.items[j], qc_printed_name(entry));
    }
    return lexicon;
}

size_t qc_uses_of(const qc_lexicon *lexicon, qc_word_role role, const char *word) {
    const size_t *count = qc_map_get(&lexicon->uses[role], word);
    return count ? *count : 0;
}

bool qc_is_line_of_others(const qc_lexicon *lexicon, const char *key, const char *name) {
    const qc_strings *users = qc_map_get(&lexicon->users, key);
    return users && (users->count > 1 || !qc_equal(users->items[0], name));
}

/* ---- Relatives ---- */

typedef struct {
    const qc_wording *wording;
    size_t likeness, place;
} sibling;

static int by_likeness(const void *a, const void *b) {
    const sibling *x = a, *y = b;
    if (x->likeness != y->likeness)
        return x->likeness > y->likeness ? -1 : 1;
    return x->place < y->place ? -1 : 1;
}

/* The shares of the lines and of the name that two have in common, in hundredths. 0 if the other has no line
 * to offer. */
static size_t likeness_of(const qc_wording *own, const qc_map *own_keys, const qc_wording *other) {
    size_t shared = 0;
    for (size_t i = 0; i < other->lines.count; i++)
        shared += qc_map_get(own_keys, other->lines.items[i].key) != NULL;
    if (shared == other->lines.count)
        return 0;
    const char *a = own->subject->name, *b = other->subject->name;
    size_t longer = strlen(a) > strlen(b) ? strlen(a) : strlen(b);
    return 200 * shared / (own->lines.count + other->lines.count) +
           100 * (longer - qc_edit_distance(a, b)) / longer;
}

qc_wordings qc_relatives_of(const qc_audit *audit, const qc_lexicon *lexicon, const qc_wording *own) {
    qc_arena *arena = audit->arena;
    qc_wordings relatives = {0};
    const qc_subjects printings = qc_other_printings(audit);
    for (size_t i = 0; i < printings.count; i++)
        QC_PUSH(arena, &relatives, qc_wording_of(arena, printings.items[i]));

    qc_map own_keys = {.arena = arena};
    for (size_t i = 0; i < own->lines.count; i++)
        qc_map_put(&own_keys, own->lines.items[i].key, own);
    size_t count = lexicon->entries.count;
    sibling *siblings = QC_NEW_ARRAY(arena, sibling, count);
    for (size_t i = 0; i < count; i++)
        siblings[i] =
            (sibling){lexicon->entries.items[i], likeness_of(own, &own_keys, lexicon->entries.items[i]), i};
    qsort(siblings, count, sizeof *siblings, by_likeness);
    qc_strings texts = {0};
    for (size_t i = 0; i < count && siblings[i].likeness && texts.count < MOST_SIBLINGS; i++)
        if (!qc_contains(&texts, siblings[i].wording->text)) {
            QC_PUSH(arena, &texts, siblings[i].wording->text);
            QC_PUSH(arena, &relatives, siblings[i].wording);
        }
    const qc_subject *modelled = qc_modelled(audit);
    if (modelled)
        QC_PUSH(arena, &relatives, qc_wording_of(arena, modelled));
    return relatives;
}
