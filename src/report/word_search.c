/* Queries and descriptions are both reduced to words in upper case, between single spaces. A word counts most
 * as a whole part of a name, and least inside a word far into a description. docs/reference.md has the rules.
 */
#include "report/word_search.h"

#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "isa/mnemonic.h"

/* ---- Words ---- */

/* The two ranges hold the no-break space, and the dashes and quotes of typeset text. */
static bool is_in_word(uint32_t code) {
    if (code < 0x80)
        return code == '_' || (code >= '0' && code <= '9') || ((code | 0x20) >= 'a' && (code | 0x20) <= 'z');
    return code >= 0xc0 && !(code >= 0x2000 && code < 0x2c00) && code != 0xfeff &&
           code != QC_REPLACEMENT_CHARACTER;
}

static char *end_word(char *end) {
    if (end[-1] != ' ')
        *end++ = ' ';
    return end;
}

/* The result starts and ends with a space. The manuals write "leading zeros" as 'leading "0" bits'. */
static const char *words_of(qc_arena *arena, const char *text) {
    char *words = QC_NEW_ARRAY(arena, char, 2 * strlen(text) + 3), *end = stpcpy(words, " ");
    while (*text) {
        if (text[0] == '"' && (text[1] == '0' || text[1] == '1') && text[2] == '"') {
            end = stpcpy(end_word(end), text[1] == '0' ? "ZERO " : "ONE ");
            text += 3;
            continue;
        }
        const char *start = text;
        uint32_t code = (unsigned char)*text < 0x80 ? (unsigned char)*text++ : qc_take_character(&text);
        if (!is_in_word(code))
            end = end_word(end);
        else if (code < 0x80)
            *end++ = (char)(code >= 'a' ? code - 'a' + 'A' : code);
        else
            end = mempcpy(end, start, (size_t)(text - start));
    }
    end_word(end);
    return words;
}

/* ---- The index ---- */

static void add_entry(qc_arena *arena, qc_indexed *indexed, const char *isa, const qc_entry *entry) {
    qc_add_once(arena, &indexed->isas, isa);
    for (size_t i = 0; i < indexed->descriptions.count; i++)
        if (qc_equal(indexed->descriptions.items[i].entry->description, entry->description))
            return;
    QC_PUSH(arena, &indexed->descriptions, (qc_indexed_text){entry, words_of(arena, entry->description)});
}

static void add_aliases(const qc_isa_set *isas, const qc_map *by_name, qc_diagnostics *diagnostics) {
    qc_rows rows = {0};
    qc_table_load(isas->arena, QC_TABLE_ALIASES, isas->corpus_folder, &rows, diagnostics);
    for (size_t i = 0; i < rows.count; i++) {
        const qc_strings *names = &rows.items[i];
        for (size_t j = 0; j < names->count; j++) {
            qc_indexed *indexed = qc_map_get(by_name, names->items[j]);
            for (size_t k = 0; indexed && k < names->count; k++)
                qc_add_once(isas->arena, &indexed->mnemonics, names->items[k]);
        }
    }
}

qc_word_index qc_index_words(qc_isa_set *isas, qc_diagnostics *diagnostics) {
    qc_arena *arena = isas->arena;
    qc_word_index index = {0};
    qc_map by_name = {.arena = arena};
    for (size_t i = 0; i < isas->members.count; i++) {
        qc_lazy_isa *member = isas->members.items[i];
        const qc_manual *manual = qc_member_manual(isas, member, diagnostics);
        for (size_t j = 0; manual && j < manual->entries.count; j++) {
            const qc_entry *entry = &manual->entries.items[j];
            qc_indexed *indexed = qc_map_get(&by_name, entry->name);
            if (!indexed) {
                indexed = qc_copy(arena, &(qc_indexed){.name = entry->name}, sizeof *indexed);
                QC_PUSH(arena, &indexed->mnemonics, qc_bare_mnemonic(arena, entry->name));
                qc_map_put(&by_name, entry->name, indexed);
                QC_PUSH(arena, &index, indexed);
            }
            add_entry(arena, indexed, member->name, entry);
        }
    }
    if (index.count)
        add_aliases(isas, &by_name, diagnostics);
    return index;
}

/* ---- The query ---- */

typedef struct {
    const char *word;
    const char *stem;   /* without the S of a plural */
    const char *phrase; /* the stem after the word before it, or NULL for the first */
} query_word;

typedef struct {
    QC_LIST(query_word) words;
    qc_strings mnemonics; /* those of the words that name an instruction */
} query_parts;

static bool is_mnemonic(const qc_word_index *index, const char *word) {
    for (size_t i = 0; i < index->count; i++)
        if (qc_contains(&index->items[i]->mnemonics, word))
            return true;
    return false;
}

/* A query that names an instruction is taken for assembly, and its operands and comment are dropped. A name
 * such as ADD is also English, so it must stand alone. */
static query_parts read_query(qc_arena *arena, const qc_word_index *index, const char *text) {
    query_parts query = {0};
    qc_strings words = qc_split(arena, words_of(arena, text), " ");
    for (size_t i = 0; i < words.count; i++) {
        words.items[i] = qc_bare_mnemonic(arena, words.items[i]);
        if ((words.count == 1 || strchr(words.items[i], '_')) && is_mnemonic(index, words.items[i]))
            qc_add_once(arena, &query.mnemonics, words.items[i]);
    }
    if (query.mnemonics.count)
        words = query.mnemonics;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        size_t length = strlen(word);
        bool is_plural = length > 3 && word[length - 1] == 'S';
        const char *stem = qc_substring(arena, word, length - is_plural);
        const char *phrase = i ? qc_format(arena, "%s %s", words.items[i - 1], stem) : NULL;
        QC_PUSH(arena, &query.words, (query_word){word, stem, phrase});
    }
    return query;
}

/* ---- Scores ---- */

enum { NAME_WEIGHT = 100, PHRASE_WEIGHT = 150, FIRST_WORD_WEIGHT = 25, LEAST_WEIGHT = 5, LETTER_COST = 4 };
enum { ABSENT, INSIDE_WORD, STARTS_WORD, WHOLE_WORD };

typedef struct {
    int64_t closeness;
    const char *at;
} occurrence;

static bool is_boundary(char character) {
    return character == ' ' || character == '_' || character == '\0';
}

/* The first of the closest. */
static occurrence find_word(const char *text, const char *word) {
    occurrence best = {ABSENT, text};
    size_t length = strlen(word);
    for (const char *at = text; best.closeness < WHOLE_WORD && (at = strstr(at, word)); at++) {
        const char *after = at + length + (at[length] == 'S');
        int64_t closeness = is_boundary(*after) ? WHOLE_WORD : STARTS_WORD;
        if (at > text && !is_boundary(at[-1]))
            closeness = INSIDE_WORD;
        if (closeness > best.closeness)
            best = (occurrence){closeness, at};
    }
    return best;
}

/* Each word that comes before takes one off the weight. */
static unsigned weight_at(const char *words, const char *at) {
    unsigned weight = FIRST_WORD_WEIGHT;
    for (const char *next = words + 1; next < at && weight > LEAST_WEIGHT; next++)
        weight -= *next == ' ';
    return weight;
}

/* 0 unless every word occurs. */
static int64_t score_of(const query_parts *query, const char *name, const char *words) {
    int64_t score = 0;
    for (size_t i = 0; i < query->words.count; i++) {
        const query_word *next = &query->words.items[i];
        occurrence in_name = find_word(name, next->word), in_prose = find_word(words, next->stem);
        if (in_name.closeness == ABSENT && in_prose.closeness == ABSENT)
            return 0;
        if (in_name.closeness == ABSENT)
            score += in_prose.closeness * weight_at(words, in_prose.at);
        else
            score += in_name.closeness * NAME_WEIGHT;
        if (next->phrase && find_word(words, next->phrase).closeness >= STARTS_WORD)
            score += PHRASE_WEIGHT;
    }
    return score;
}

typedef struct {
    const qc_indexed *indexed;
    size_t place; /* of its name among the query's mnemonics, or SIZE_MAX */
    int64_t score;
    const qc_entry *entry; /* whose description scored best */
} hit;

static hit hit_of(const query_parts *query, const qc_indexed *indexed) {
    hit found = {indexed, SIZE_MAX, 0, indexed->descriptions.items[0].entry};
    for (size_t i = query->mnemonics.count; i-- > 0;)
        if (qc_contains(&indexed->mnemonics, query->mnemonics.items[i]))
            found.place = i;
    for (size_t i = 0; i < indexed->descriptions.count; i++) {
        const qc_indexed_text *description = &indexed->descriptions.items[i];
        int64_t score = score_of(query, indexed->name, description->words);
        if (score > found.score) {
            found.score = score;
            found.entry = description->entry;
        }
    }
    return found;
}

/* The shorter name is the plainer instruction. */
static int64_t merit_of(const hit *found) {
    return found->score - LETTER_COST * (int64_t)strlen(found->indexed->name);
}

static int by_rank(const void *first, const void *second) {
    const hit *a = first, *b = second;
    if (a->place != b->place)
        return a->place < b->place ? -1 : 1;
    if (merit_of(a) != merit_of(b))
        return merit_of(a) > merit_of(b) ? -1 : 1;
    return strcmp(a->indexed->name, b->indexed->name);
}

qc_matches qc_search_words(qc_arena *arena, const qc_word_index *index, const char *text) {
    const query_parts query = read_query(arena, index, text);
    QC_LIST(hit) hits = {0};
    for (size_t i = 0; i < index->count; i++) {
        hit found = hit_of(&query, index->items[i]);
        if (found.score || found.place != SIZE_MAX)
            QC_PUSH(arena, &hits, found);
    }
    if (hits.count)
        qsort(hits.items, hits.count, sizeof *hits.items, by_rank);
    qc_matches matches = {0};
    for (size_t i = 0; i < hits.count; i++)
        QC_PUSH(arena, &matches,
                (qc_match){.entry = hits.items[i].entry, .isas = hits.items[i].indexed->isas});
    return matches;
}
