/* A pattern is not matched against the entries. Its names are spelt out and looked up, which costs far less
 * than trying each of some hundred families on each of some thousand entries. The families are taken from the
 * strongest down, and the first to name an entry keeps it. */
#include "isa/family.h"

#include <ctype.h>
#include <string.h>

#include "isa/pattern.h"

enum { DEEPEST_COLUMN = 8 };

/* One word that may stand between a pair of braces. */
typedef struct {
    const char *word;
    qc_strings cells; /* one for each column of its list */
} row;

typedef struct {
    qc_strings columns;
    QC_LIST(row) rows;
} word_list;

/* An entry, and the next of the same name. */
typedef struct namesake {
    qc_entry *entry;
    struct namesake *next;
} namesake;

typedef struct {
    qc_arena *arena, *scratch;
    qc_diagnostics *diagnostics;
    qc_map lists, namesakes;
    namesake *entries;
    size_t entry_count;
    qc_sections lenders; /* the built-in corrections and added instructions */

    const qc_section *family;
    unsigned line; /* of the pattern */
    const char *says;
    const char *code; /* its text, or "" if it takes a lender's */
    size_t names_tried;
    char name[QC_LONGEST_PATTERN + 1];
    const word_list *choices[QC_MOST_FAMILY_CHOICES];
    const row *chosen[QC_MOST_FAMILY_CHOICES];
    const char *literals[QC_MOST_FAMILY_CHOICES + 1]; /* the text before each choice, and after the last */
    unsigned choice_count;
} expansion;

#define FAIL(self, ...)                                                                                      \
    qc_error_in((self)->diagnostics, (self)->family->source.path, (self)->line, __VA_ARGS__)

/* ---- Lists of words ---- */

static const char *trimmed(qc_arena *arena, const char *start, const char *end) {
    while (start < end && isblank((unsigned char)*start))
        start++;
    while (end > start && isblank((unsigned char)end[-1]))
        end--;
    return qc_substring(arena, start, (size_t)(end - start));
}

/* Unlike qc_split, it keeps empty pieces. */
static qc_strings pieces_of(qc_arena *arena, const char *text, size_t length, char separator) {
    qc_strings pieces = {0};
    for (const char *end = text + length;;) {
        const char *stop = memchr(text, separator, (size_t)(end - text));
        QC_PUSH(arena, &pieces, trimmed(arena, text, stop ? stop : end));
        if (!stop)
            return pieces;
        text = stop + 1;
    }
}

/* WORD { "," WORD } */
static void add_words(qc_arena *arena, word_list *list, const char *text, size_t length, qc_strings cells) {
    const qc_strings words = pieces_of(arena, text, length, ',');
    for (size_t i = 0; i < words.count; i++)
        QC_PUSH(arena, &list->rows, (row){qc_upper_case(arena, words.items[i]), cells});
}

/* @words NAME { COLUMN }, and then rows: words { ";" CELL } */
static bool read_list(expansion *self, const qc_section *section) {
    const qc_directive *heading = &section->directives.items[0];
    if (heading->words.count == 0)
        return qc_error_in(self->diagnostics, section->source.path, heading->line,
                           "expected '@words NAME [COLUMN...]'");
    word_list *list = QC_NEW(self->scratch, word_list);
    list->columns.items = heading->words.items + 1;
    list->columns.count = heading->words.count - 1;
    qc_map_put(&self->lists, heading->words.items[0], list);

    const qc_strings lines =
        pieces_of(self->scratch, section->source.text, strlen(section->source.text), '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (!*line || qc_starts_with(line, "//"))
            continue;
        const qc_strings cells = pieces_of(self->scratch, line, strlen(line), ';');
        if (cells.count != list->columns.count + 1)
            return qc_error_in(self->diagnostics, section->source.path,
                               section->source.first_line + (unsigned)i,
                               "a row of '%s' has a word and %zu more cells, with ';' between them",
                               heading->words.items[0], list->columns.count);
        add_words(self->scratch, list, cells.items[0], strlen(cells.items[0]),
                  (qc_strings){.items = cells.items + 1, .count = cells.count - 1});
    }
    return true;
}

/* ---- The text for one name ---- */

static void add_lower_case(qc_text *out, const char *word) {
    for (; *word; word++)
        qc_text_add_char(out, (char)tolower((unsigned char)*word));
}

/* The cell of the first chosen row that has such a column, or NULL. */
static const char *chosen_cell(const expansion *self, const char *column, size_t length) {
    for (unsigned i = 0; i < self->choice_count; i++) {
        const qc_strings *columns = &self->choices[i]->columns;
        for (size_t j = 0; j < columns->count; j++)
            if (strncmp(columns->items[j], column, length) == 0 && !columns->items[j][length])
                return self->chosen[i]->cells.items[j];
    }
    return NULL;
}

/* Appends a text with each $0, $1... and ${COLUMN} replaced. They may be part of a name, a type or a number,
 * so this comes before parsing. */
static bool substitute(expansion *self, const char *name, const char *text, unsigned depth, qc_text *out) {
    if (depth > DEEPEST_COLUMN || out->length > QC_LONGEST_FAMILY_TEXT)
        return FAIL(self, "for %s, columns refer to each other more than %d deep, or give over %d bytes",
                    name, DEEPEST_COLUMN, QC_LONGEST_FAMILY_TEXT);
    for (;;) {
        size_t plain = strcspn(text, "$");
        qc_text_add_bytes(out, text, plain);
        text += plain;
        if (!*text)
            return true;
        if (isdigit((unsigned char)text[1])) {
            unsigned number = (unsigned)(text[1] - '0');
            if (number > self->choice_count)
                return FAIL(self, "the text has $%u, but the pattern for %s has %u choices", number, name,
                            self->choice_count);
            add_lower_case(out, number ? self->chosen[number - 1]->word : name);
            text += 2;
            continue;
        }
        size_t length = strcspn(text, "} \n");
        const char *cell =
            text[1] == '{' && text[length] == '}' ? chosen_cell(self, text + 2, length - 2) : NULL;
        if (!cell)
            return FAIL(self, "'%.*s' is no choice, and no column of a list in the pattern for %s",
                        (int)length + (text[length] == '}'), text, name);
        if (!substitute(self, name, cell, depth + 1, out))
            return false;
        text += length + 1;
    }
}

/* Without the blank lines that end it, and the comments among them, which are about the next section. */
static size_t length_of_code(const char *text) {
    size_t length = 0;
    for (const char *line = text; *line;) {
        const char *content = line + strspn(line, " \t"), *end = strchrnul(line, '\n');
        if (content != end && !qc_starts_with(content, "//"))
            length = (size_t)(end - text);
        line = end + (*end == '\n');
    }
    return length;
}

/* The correction or the added instruction whose text a family without one takes, or NULL. */
static const qc_section *lender(const qc_sections *lenders, const qc_entry *entry) {
    uint64_t absent = ~qc_pairs_in_name(entry->name);
    for (size_t i = lenders->count; i-- > 0;) {
        const qc_section *section = lenders->items[i];
        if (section->kind == QC_SECTION_INSTRUCTION &&
            qc_equal(section->directives.items[0].words.items[0], entry->name))
            return section;
        if (section->kind == QC_SECTION_CORRECTION &&
            qc_section_covers_without(section, entry->format, entry->name, absent))
            return section;
    }
    return NULL;
}

/* `twin` is another encoding of the instruction, or NULL. */
static bool fill(expansion *self, qc_entry *entry, const qc_entry *twin) {
    if (entry->origin || entry->blocks.count || !qc_section_covers(self->family, entry->format, entry->name))
        return true;
    if (twin && twin->origin == self->family && twin->blocks.count && !*entry->description) {
        entry->description = twin->description;
        entry->blocks = twin->blocks;
        entry->origin = twin->origin;
        return true;
    }
    qc_text out = {.arena = self->scratch};
    if (!substitute(self, entry->name, self->says, 0, &out))
        return false;
    if (!*entry->description)
        entry->description = qc_string(self->arena, qc_text_string(&out));

    entry->origin = self->family;
    qc_source source = self->family->source;
    if (*self->code) {
        out.length = 0;
        if (!substitute(self, entry->name, self->code, 0, &out))
            return false;
        source.text = qc_substring(self->arena, qc_text_string(&out), out.length);
    } else {
        const qc_section *section = lender(&self->lenders, entry);
        if (!section)
            return true;
        entry->origin = section;
        source = section->source;
        source.text = qc_substring(self->arena, source.text, length_of_code(source.text));
    }
    entry->blocks.items = qc_copy(self->arena, &(qc_block){QC_BLOCK_CODE, source}, sizeof(qc_block));
    entry->blocks.count = entry->blocks.capacity = 1;
    return true;
}

/* ---- Patterns ---- */

static bool fill_named(expansion *self) {
    if (!strchr(self->name, '*')) {
        const qc_entry *twin = NULL;
        for (const namesake *at = qc_map_get(&self->namesakes, self->name); at; at = at->next) {
            if (!fill(self, at->entry, twin))
                return false;
            twin = at->entry;
        }
        return true;
    }
    if (!qc_is_quick_pattern(self->name))
        return FAIL(self, "the pattern '%.40s' has too many ways to match", self->name);
    size_t plain = strcspn(self->name, "*?[\\@!+");
    for (size_t i = 0; i < self->entry_count; i++) {
        qc_entry *entry = self->entries[i].entry;
        if (entry->origin || strncmp(entry->name, self->name, plain) != 0)
            continue;
        if (qc_pattern_fits(self->name, entry->name) && !fill(self, entry, NULL))
            return false;
    }
    return true;
}

static bool append_to_name(expansion *self, size_t *length, const char *part) {
    size_t size = strlen(part);
    if (*length + size > QC_LONGEST_PATTERN)
        return FAIL(self, "a name of this family is over the limit of %d characters", QC_LONGEST_PATTERN);
    memcpy(self->name + *length, part, size + 1);
    *length += size;
    return true;
}

/* Tries each way to go on from the first `length` characters of the name, which end before a literal. */
static bool spell_out(expansion *self, unsigned choice, size_t length) {
    if (!append_to_name(self, &length, self->literals[choice]))
        return false;
    if (++self->names_tried > QC_MOST_FAMILY_NAMES)
        return FAIL(self, "the family is over the limit of %d names", QC_MOST_FAMILY_NAMES);
    if (choice == self->choice_count)
        return fill_named(self);
    for (size_t i = 0; i < self->choices[choice]->rows.count; i++) {
        size_t longer = length;
        self->chosen[choice] = &self->choices[choice]->rows.items[i];
        if (!append_to_name(self, &longer, self->chosen[choice]->word) ||
            !spell_out(self, choice + 1, longer))
            return false;
    }
    return true;
}

/* What stands between a pair of braces: words with commas between them, or the name of a list. */
static const word_list *read_choice(expansion *self, const char *text, size_t length) {
    if (islower((unsigned char)*text) && !memchr(text, ',', length)) {
        const char *name = qc_substring(self->scratch, text, length);
        const word_list *list = qc_map_get(&self->lists, name);
        if (!list)
            FAIL(self, "there is no list '@words %s'", name);
        return list;
    }
    word_list *list = QC_NEW(self->scratch, word_list);
    add_words(self->scratch, list, text, length, (qc_strings){0});
    return list;
}

/* LITERAL { "{" choice "}" LITERAL } */
static bool read_pattern(expansion *self, const char *pattern) {
    const char *at = pattern;
    for (self->choice_count = 0;; self->choice_count++) {
        size_t length = strcspn(at, "{},");
        self->literals[self->choice_count] =
            qc_upper_case(self->scratch, qc_substring(self->scratch, at, length));
        at += length;
        if (!*at)
            return true;
        length = strcspn(at + 1, "{}");
        if (*at != '{' || at[1 + length] != '}' || self->choice_count == QC_MOST_FAMILY_CHOICES)
            return FAIL(
                self,
                "'%.60s' is no pattern: one has up to %d choices such as {A,B}, with no spaces and no "
                "braces inside them, and no commas outside",
                pattern, QC_MOST_FAMILY_CHOICES);
        self->choices[self->choice_count] = read_choice(self, at + 1, length);
        if (!self->choices[self->choice_count])
            return false;
        at += length + 2;
    }
}

static bool apply_family(expansion *self, const qc_section *family) {
    self->family = family;
    self->line = family->directives.items[0].line;
    self->says = qc_section_value(self->scratch, family, "says");
    self->code = qc_substring(self->scratch, family->source.text, length_of_code(family->source.text));
    self->names_tried = 0;
    if (!self->says || family->directives.items[0].words.count == 0)
        return FAIL(self, "a family needs a pattern after @family, and a @says line");
    for (size_t i = 0; i < family->directives.count; i++) {
        const qc_directive *directive = &family->directives.items[i];
        if (i > 0 && !qc_equal(directive->key, "also"))
            continue;
        self->line = directive->line;
        for (size_t j = 0; j < directive->words.count; j++)
            if (!read_pattern(self, directive->words.items[j]) || !spell_out(self, 0, 0))
                return false;
    }
    return true;
}

bool qc_apply_families(qc_arena *arena, const qc_isa *isa, qc_entry *entries, size_t count,
                       qc_diagnostics *diagnostics) {
    qc_arena *scratch = qc_arena_new();
    expansion self = {.arena = arena,
                      .scratch = scratch,
                      .diagnostics = diagnostics,
                      .lists = {.arena = scratch},
                      .namesakes = {.arena = scratch},
                      .entries = QC_NEW_ARRAY(scratch, namesake, count),
                      .entry_count = count};
    for (size_t i = 0; i < count; i++) {
        self.entries[i] = (namesake){&entries[i], qc_map_get(&self.namesakes, entries[i].name)};
        qc_map_put(&self.namesakes, entries[i].name, &self.entries[i]);
    }

    const qc_sections *sections = &isa->sections;
    for (size_t i = 0; i < sections->count; i++) {
        qc_section_kind kind = sections->items[i]->kind;
        if ((kind == QC_SECTION_CORRECTION || kind == QC_SECTION_INSTRUCTION) &&
            !sections->items[i]->from_user)
            QC_PUSH(scratch, &self.lenders, sections->items[i]);
    }
    bool good = true;
    for (size_t i = 0; good && i < sections->count; i++)
        if (sections->items[i]->kind == QC_SECTION_WORDS)
            good = read_list(&self, sections->items[i]);
    for (size_t i = sections->count; good && i-- > 0;)
        if (sections->items[i]->kind == QC_SECTION_FAMILY)
            good = apply_family(&self, sections->items[i]);
    qc_arena_free(scratch);
    return good;
}
