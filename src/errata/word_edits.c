/* Edits within a line: one word for another, two names exchanged, or a sign put in or left out. An edit costs
 * less if it gives a line that the manual has elsewhere. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "errata/edits.h"

enum {
    SLIP = 40,    /* to a neighbouring number, an operator of the same kind, or a name one letter away */
    MISTAKE = 60, /* to what the text or its relatives have at another place */
    BLUNDER = 80,
    /* These are taken off. */
    RELATIVES_LINE = 36,
    MANUALS_LINE = 24,
    /* These are added. */
    LINE_SEEN_ELSEWHERE = 10,
    AT_A_DEFINITION = 1, /* of two spellings that are alike in all else, the one that is assigned is right */
    RARER_NAME = 3,
    EVERY_USE = 15,

    MOST_WORDS_IN_A_LINE = 200,
    MOST_BORROWED_WORDS = 24,
    MOST_EXCHANGED_NAMES = 8,
};

typedef struct {
    const char *text;
    unsigned cost;
    bool respells;
} choice;
typedef QC_LIST(choice) choices;

typedef struct {
    const qc_editor *editor;
    qc_arena *arena;
    qc_map relatives_lines;                  /* by key */
    qc_strings borrowed[QC_WORD_ROLE_COUNT]; /* the words of the text, and then those of its relatives */
    qc_map choices[QC_WORD_ROLE_COUNT];      /* for each word that has been met */
    qc_edits edits;
} maker;

/* ---- What may stand in a word's place ---- */

/* The first offer of a text counts, so the cheap ones come first. */
static void offer(const maker *self, choices *list, const qc_word *word, choice offered) {
    for (size_t i = 0; i < list->count; i++)
        if (qc_equal(list->items[i].text, offered.text))
            return;
    if (!qc_equal(offered.text, word->text))
        QC_PUSH(self->arena, list, offered);
}

/* A literal such as 16'0xffU, taken apart. */
typedef struct {
    int prefix; /* the length of a width and its quote */
    bool is_hex;
    uint64_t value;
    const char *suffix;
} numeral;

static numeral numeral_of(const char *text) {
    const char *quote = strchr(text, '\''), *digits = quote ? quote + 1 : text;
    numeral parts = {(int)(digits - text), digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X'), 0,
                     NULL};
    char *end;
    parts.value = strtoull(digits, &end, parts.is_hex ? 16 : 10);
    parts.suffix = end;
    return parts;
}

static void offer_integer(const maker *self, choices *list, const qc_word *word, uint64_t value,
                          unsigned cost) {
    const numeral old = numeral_of(word->text);
    const char *text = qc_format(self->arena, old.is_hex ? "%.*s0x%" PRIx64 "%s" : "%.*s%" PRIu64 "%s",
                                 old.prefix, word->text, value, old.suffix);
    if (value != old.value)
        offer(self, list, word, (choice){text, cost, false});
}

static void offer_integers(const maker *self, choices *list, const qc_word *word) {
    const numeral old = numeral_of(word->text);
    if (!old.is_hex && isxdigit((unsigned char)*old.suffix))
        offer(self, list, word, (choice){qc_format(self->arena, "0x%s", word->text), SLIP, true});
    uint64_t value = old.value, base = old.is_hex ? 16 : 10;
    const uint64_t slips[] = {value + 1, value ? value - 1 : 0, value * 2, value * 2 + 1, value / 2};
    for (size_t i = 0; i < QC_COUNT(slips); i++)
        offer_integer(self, list, word, slips[i], SLIP);
    const qc_strings *borrowed = &self->borrowed[QC_WORD_INTEGER];
    for (size_t i = 0; i < borrowed->count; i++)
        offer_integer(self, list, word, numeral_of(borrowed->items[i]).value, MISTAKE);
    /* A digit lost or doubled, and a mask or a bound of another width. */
    const uint64_t blunders[] = {
        value / base, value * base, value * base + value % base, 0, 1, 7, 8, 15, 16, 31, 32, 63, 64};
    for (size_t i = 0; i < QC_COUNT(blunders); i++)
        offer_integer(self, list, word, blunders[i], BLUNDER);
}

static void offer_floats(const maker *self, choices *list, const qc_word *word) {
    static const char *const usual[] = {"0.0", "0.5", "1.0", "2.0"};
    const numeral old = numeral_of(word->text);
    const char *suffix = qc_ends_with(word->text, "F") ? "F" : "";
    const char *whole =
        qc_format(self->arena, "%.*s%" PRIu64 ".0%s", old.prefix, word->text, old.value, suffix);
    offer(self, list, word, (choice){whole, SLIP, false});
    for (size_t i = 0; i < QC_COUNT(usual); i++) {
        const char *text = qc_format(self->arena, "%.*s%s%s", old.prefix, word->text, usual[i], suffix);
        offer(self, list, word, (choice){text, MISTAKE, false});
    }
    const qc_strings *borrowed = &self->borrowed[QC_WORD_FLOAT];
    for (size_t i = 0; i < borrowed->count; i++)
        offer(self, list, word, (choice){borrowed->items[i], MISTAKE, false});
}

static void offer_operators(const maker *self, choices *list, const qc_word *word) {
    static const struct {
        const char *members;
        unsigned cost;
    } groups[] = {{"< <= > >=", SLIP},
                  {"== != <>", SLIP},
                  {"+ - * /", SLIP},
                  {"& | ^", SLIP},
                  {"<< >>", SLIP},
                  {"&& ||", SLIP},
                  {"+= -=", SLIP},
                  {"&= |= ^=", SLIP},
                  {"<<= >>=", SLIP},
                  {"! ~", SLIP},
                  {"< <= > >= == !=", MISTAKE},
                  {"= += -= |= &= ^=", BLUNDER},
                  {"+ - * / % & | ^ << >> && ||", BLUNDER}};
    for (size_t i = 0; i < QC_COUNT(groups); i++) {
        const qc_strings members = qc_split(self->arena, groups[i].members, " ");
        if (!qc_contains(&members, word->text))
            continue;
        for (size_t j = 0; j < members.count; j++)
            offer(self, list, word, (choice){members.items[j], groups[i].cost, false});
    }
}

static void offer_if_near(const maker *self, choices *list, const qc_word *word, const char *name) {
    size_t length = strlen(word->text), other = strlen(name);
    size_t farthest = length > 3 || word->role == QC_WORD_MEMBER ? 2 : 1;
    if (other + farthest < length || other > length + farthest)
        return;
    size_t distance = qc_edit_distance(word->text, name);
    if (distance > farthest)
        return;
    /* In a name as short as S0, one letter is all the difference. And tmp is no misspelling of TTMP. */
    bool respells = distance * 3 <= (length > other ? length : other) && name[0] == word->text[0] &&
                    word->role <= QC_WORD_CALLED;
    const qc_lexicon *lexicon = self->editor->lexicon;
    bool is_rarer = qc_uses_of(lexicon, word->role, name) < qc_uses_of(lexicon, word->role, word->text);
    unsigned cost = distance > 1 ? MISTAKE : SLIP;
    offer(self, list, word, (choice){name, cost + (is_rarer ? RARER_NAME : 0), respells || distance == 0});
}

static void offer_names(const maker *self, choices *list, const qc_word *word) {
    const qc_lexicon *lexicon = self->editor->lexicon;
    const qc_strings *all = &lexicon->words[word->role], *borrowed = &self->borrowed[word->role];
    const qc_strings *keywords = &lexicon->words[QC_WORD_KEYWORD];
    for (size_t i = 0; i < all->count; i++)
        offer_if_near(self, list, word, all->items[i]);
    for (size_t i = 0; !self->editor->parses && i < keywords->count; i++)
        offer_if_near(self, list, word, keywords->items[i]);
    for (size_t i = 0; i < borrowed->count; i++)
        offer(self, list, word, (choice){borrowed->items[i], MISTAKE, false});
}

/* A name that only this text has may be the slip itself, and the right one is then nowhere in the manual. */
static void offer_defined_names(const maker *self, choices *list, const qc_word *word) {
    const qc_subject *subject = self->editor->own->subject;
    const qc_map *definitions = &subject->isa->definitions;
    if (qc_map_get(definitions, word->text))
        return;
    for (size_t i = 0; i < definitions->capacity; i++)
        if (definitions->slots[i].key && qc_edit_distance(word->text, definitions->slots[i].key) <= 1)
            offer_if_near(self, list, word, definitions->slots[i].key);
}

static const choices *choices_for(maker *self, const qc_word *word) {
    choices *list = qc_map_get(&self->choices[word->role], word->text);
    if (list)
        return list;
    list = QC_NEW(self->arena, choices);
    qc_map_put(&self->choices[word->role], word->text, list);
    if (word->role == QC_WORD_INTEGER)
        offer_integers(self, list, word);
    else if (word->role == QC_WORD_FLOAT)
        offer_floats(self, list, word);
    else if (word->role == QC_WORD_SIGN)
        offer_operators(self, list, word);
    else
        offer_names(self, list, word);
    /* An instruction may be printed twice, for two encodings. */
    if (word->role <= QC_WORD_CALLED && qc_uses_of(self->editor->lexicon, word->role, word->text) <= 2)
        offer_defined_names(self, list, word);
    return list;
}

/* ---- Edits ---- */

/* `words` are those of a line, with other texts for some. */
static void add_edit(maker *self, const qc_code_line *line, const qc_word *words, qc_edit edit) {
    const qc_editor *editor = self->editor;
    const char *key = qc_line_key(self->arena, words, line->words.count),
               *name = qc_printed_name(editor->own->subject->entry);
    if (qc_map_get(&self->relatives_lines, key))
        edit.cost -= RELATIVES_LINE;
    else if (qc_is_line_of_others(editor->lexicon, key, name))
        edit.cost -= MANUALS_LINE;
    if (qc_map_get(&self->relatives_lines, line->key) ||
        qc_is_line_of_others(editor->lexicon, line->key, name))
        edit.cost += LINE_SEEN_ELSEWHERE;
    edit.line = line->number;
    for (size_t i = 0; i < line->words.count; i++)
        if (words[i].text != line->words.items[i].text)
            QC_PUSH(self->arena, &edit.splices, (qc_splice){words[i].offset, words[i].length, words[i].text});
    QC_PUSH(self->arena, &self->edits, edit);
}

static void put_for_word(maker *self, const qc_code_line *line, size_t at, qc_edit_kind kind, choice put) {
    qc_word *words = qc_copy(self->arena, line->words.items, line->words.count * sizeof *words);
    words[at].text = put.text;
    if (at + 1 < line->words.count && words[at + 1].assigns)
        put.cost += AT_A_DEFINITION;
    add_edit(self, line, words, (qc_edit){kind, .respells = put.respells, .cost = put.cost});
}

static qc_edit_kind kind_for(qc_word_role role) {
    if (role == QC_WORD_INTEGER || role == QC_WORD_FLOAT)
        return QC_EDIT_CONSTANT;
    return role == QC_WORD_SIGN ? QC_EDIT_OPERATOR : QC_EDIT_NAME;
}

static bool is_one_of(const qc_word *word, const char *signs) {
    return word->text[1] == '\0' && strchr(signs, word->text[0]);
}

/* A negation that is lost or is one too many, and likewise a bracket or the end of a statement. */
static void add_sign_edits(maker *self, const qc_code_line *line, size_t at) {
    static const char *const negations[] = {"!", "~", "-"}, *const endings[] = {")", "]", ";", " }", " then"};
    const qc_word *word = &line->words.items[at];
    if (is_one_of(word, "!~-"))
        put_for_word(self, line, at, QC_EDIT_OPERATOR, (choice){"", MISTAKE, false});
    bool starts_operand =
        at > 0 && (word->role <= QC_WORD_CALLED || is_one_of(word, "(")) &&
        (word[-1].role == QC_WORD_KEYWORD || (word[-1].role == QC_WORD_SIGN && !is_one_of(&word[-1], ")]")));
    for (size_t i = 0; starts_operand && i < QC_COUNT(negations); i++)
        put_for_word(self, line, at, QC_EDIT_OPERATOR,
                     (choice){qc_format(self->arena, "%s%s", negations[i], word->text), BLUNDER, false});
    if (self->editor->parses)
        return;
    if (is_one_of(word, "()[]{};,"))
        put_for_word(self, line, at, QC_EDIT_PUNCTUATION, (choice){"", SLIP, false});
    for (size_t i = 0; i < QC_COUNT(endings); i++)
        put_for_word(self, line, at, QC_EDIT_PUNCTUATION,
                     (choice){qc_format(self->arena, "%s%s", word->text, endings[i]), SLIP, false});
}

static void add_exchange(maker *self, const qc_code_line *line, const char *a, const char *b) {
    qc_word *words = qc_copy(self->arena, line->words.items, line->words.count * sizeof *words);
    for (size_t i = 0; i < line->words.count; i++) {
        if (qc_equal(words[i].text, a))
            words[i].text = b;
        else if (qc_equal(words[i].text, b))
            words[i].text = a;
    }
    add_edit(self, line, words,
             (qc_edit){QC_EDIT_EXCHANGE, .cost = qc_edit_distance(a, b) == 1 ? SLIP + 5 : BLUNDER});
}

static void add_exchanges(maker *self, const qc_code_line *line) {
    qc_strings names = {0};
    for (size_t i = 0; i < line->words.count && names.count < MOST_EXCHANGED_NAMES; i++)
        if (line->words.items[i].role == QC_WORD_VALUE)
            qc_add_once(self->arena, &names, line->words.items[i].text);
    for (size_t i = 0; i < names.count; i++)
        for (size_t j = 0; j < i; j++)
            add_exchange(self, line, names.items[i], names.items[j]);
}

/* The same slip in each use of a word, if this is the first of several. */
static void add_edit_of_every_use(maker *self, const qc_code_line *line, const qc_word *word, choice put) {
    const qc_wording *own = self->editor->own;
    qc_edit edit = {kind_for(word->role), line->number, .respells = put.respells,
                    .cost = put.cost + EVERY_USE};
    for (size_t i = 0; i < own->lines.count; i++)
        for (size_t j = 0; j < own->lines.items[i].words.count; j++) {
            const qc_word *use = &own->lines.items[i].words.items[j];
            if (use->role != word->role || !qc_equal(use->text, word->text))
                continue;
            if (use->offset < word->offset)
                return;
            QC_PUSH(self->arena, &edit.splices, (qc_splice){use->offset, use->length, put.text});
        }
    if (edit.splices.count > 1)
        QC_PUSH(self->arena, &self->edits, edit);
}

static void add_edits_of_word(maker *self, const qc_code_line *line, size_t at) {
    const qc_word *word = &line->words.items[at];
    add_sign_edits(self, line, at);
    if (word->role == QC_WORD_KEYWORD)
        return;
    const choices *list = choices_for(self, word);
    for (size_t i = 0; i < list->count; i++) {
        put_for_word(self, line, at, kind_for(word->role), list->items[i]);
        if (list->items[i].cost < MISTAKE && word->role != QC_WORD_SIGN)
            add_edit_of_every_use(self, line, word, list->items[i]);
    }
}

/* Another manual's names may mean nothing to the readers of this one. */
static void borrow_words(maker *self, const qc_wording *wording) {
    for (size_t i = 0; i < wording->lines.count; i++)
        for (size_t j = 0; j < wording->lines.items[i].words.count; j++) {
            const qc_word *word = &wording->lines.items[i].words.items[j];
            bool is_number = word->role == QC_WORD_INTEGER || word->role == QC_WORD_FLOAT;
            if (self->borrowed[word->role].count < MOST_BORROWED_WORDS &&
                (is_number || qc_uses_of(self->editor->lexicon, word->role, word->text)))
                qc_add_once(self->arena, &self->borrowed[word->role], word->text);
        }
}

qc_edits qc_word_edits(const qc_editor *editor) {
    maker self = {editor, editor->arena, .relatives_lines = {.arena = editor->arena}};
    for (qc_word_role role = 0; role < QC_WORD_ROLE_COUNT; role++)
        self.choices[role].arena = editor->arena;
    borrow_words(&self, editor->own);
    for (size_t i = 0; i < editor->relatives.count; i++) {
        const qc_wording *relative = editor->relatives.items[i];
        borrow_words(&self, relative);
        for (size_t j = 0; j < relative->lines.count; j++)
            qc_map_put(&self.relatives_lines, relative->lines.items[j].key, relative);
    }
    for (size_t i = 0; i < editor->own->lines.count; i++) {
        const qc_code_line *line = &editor->own->lines.items[i];
        if (line->words.count > MOST_WORDS_IN_A_LINE)
            continue;
        for (size_t at = 0; at < line->words.count; at++)
            add_edits_of_word(&self, line, at);
        add_exchanges(&self, line);
    }
    return self.edits;
}
