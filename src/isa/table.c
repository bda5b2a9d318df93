/* Every word is checked against its column as it is read, so those who use a table can trust its rows. */
#include "isa/table.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "isa/pattern.h"
#include "qcode/wave.h"

enum { HASH_DIGITS = 64 };

#define TABLE_ROW(name, text, by_isa, columns, form) {text, by_isa, columns, form},
static const struct {
    const char *name;
    bool by_isa;
    const char *columns, *form;
} tables_known[] = {QC_TABLES(TABLE_ROW)};

#define OPERAND_NAME(name, member) #name,
#define FIELD_NAME(name, member, type, bits, initial) #name,
static const char *const operand_names[] = {QC_OPERANDS(OPERAND_NAME) NULL};
static const char *const field_names[] = {QC_FIELDS(FIELD_NAME) NULL};

static bool is_among(const char *const *names, const char *text, size_t length) {
    for (; *names; names++)
        if (strncmp(*names, text, length) == 0 && !(*names)[length])
            return true;
    return false;
}

static bool is_name(const char *word) {
    while (isalnum((unsigned char)*word) || *word == '_')
        word++;
    return !*word;
}

/* NAME { "=" NAME } [ "?" ] [ "!" [ TEXT ] ] */
static bool is_role(const char *word) {
    for (;;) {
        size_t length = strcspn(word, "=?!");
        if (!is_among(operand_names, word, length) && !is_among(field_names, word, length))
            return false;
        word += length;
        if (*word != '=')
            break;
        word++;
    }
    word += *word == '?';
    return !*word || *word == '!';
}

/* FIELD [ "=" ( NUMBER [ "+n" ] | "list" DIGIT | "halves" | "part" ) ] */
static bool is_setting(qc_arena *arena, const char *word) {
    size_t length = strcspn(word, "=");
    if (!is_among(field_names, word, length))
        return false;
    if (!word[length])
        return true;
    const char *formula = word + length + 1;
    uint64_t number;
    if (qc_starts_with(formula, "list"))
        return qc_read_whole_number(formula + strlen("list"), 1, 9, &number);
    if (qc_ends_with(formula, "+n"))
        formula = qc_substring(arena, formula, strlen(formula) - strlen("+n"));
    else if (qc_equal(formula, "halves") || qc_equal(formula, "part"))
        return true;
    return qc_read_whole_number(formula, 0, UINT32_MAX, &number);
}

/* The word as its column keeps it, or NULL if it does not belong there. */
static const char *read_word(qc_arena *arena, char column, const char *word) {
    uint64_t bit;
    switch (column) {
    case 'b': return qc_read_whole_number(word, 0, QC_RESOURCE_BITS - 1, &bit) ? word : NULL;
    case 'p': return qc_is_quick_pattern(word) ? word : NULL;
    case 'n': return is_name(word) ? qc_upper_case(arena, word) : NULL;
    case 'o': return is_role(word) ? word : NULL;
    case 'f': return is_setting(arena, word) ? word : NULL;
    case 'h':
        if (strlen(word) != HASH_DIGITS || strspn(word, "0123456789abcdefABCDEF") != HASH_DIGITS)
            return NULL;
        return qc_lower_case(arena, word);
    default: return word;
    }
}

static bool read_row(qc_arena *arena, qc_table table, qc_strings *row, const char *path, unsigned line,
                     qc_diagnostics *diagnostics) {
    const char *column = tables_known[table].columns, *form = tables_known[table].form;
    bool may_end = false;
    for (size_t i = 0; i < row->count; i++) {
        column += *column == '?';
        const char *word = *column ? read_word(arena, *column, row->items[i]) : NULL;
        if (!word)
            return qc_error_in(diagnostics, path, line, "expected '%s', where '%.70s' does not fit", form,
                               row->items[i]);
        row->items[i] = word;
        may_end = column[1] == '*';
        column += !may_end;
    }
    return may_end || !*column || *column == '?' ||
           qc_error_in(diagnostics, path, line, "expected '%s'", form);
}

/* The words of a line, up to any that starts a comment. */
static qc_strings words_of(qc_arena *arena, const char *line, size_t length) {
    qc_strings words = qc_split(arena, qc_substring(arena, line, length), " \t");
    for (size_t i = 0; i < words.count; i++)
        if (qc_starts_with(words.items[i], "//") || *words.items[i] == '#')
            words.count = i;
    return words;
}

bool qc_rows_read(qc_arena *arena, qc_table table, const qc_source *source, qc_rows *rows,
                  qc_diagnostics *diagnostics) {
    const char *text = source->text;
    for (unsigned line = source->first_line; *text; line++) {
        size_t length = strcspn(text, "\n");
        qc_strings row = words_of(arena, text, length);
        text += length + (text[length] == '\n');
        if (row.count == 0)
            continue;
        if (!read_row(arena, table, &row, source->path, line, diagnostics))
            return false;
        QC_PUSH(arena, rows, row);
    }
    return true;
}

static bool read_section(qc_arena *arena, const qc_section *section, qc_rows *tables,
                         qc_diagnostics *diagnostics) {
    const qc_directive *heading = &section->directives.items[0];
    for (qc_table table = 0; table < QC_TABLE_COUNT; table++) {
        if (heading->words.count != 1 || strcasecmp(tables_known[table].name, heading->words.items[0]) != 0)
            continue;
        if (!tables_known[table].by_isa && qc_section_has(section, "isa"))
            return qc_error_in(diagnostics, section->source.path, heading->line,
                               "the table '%s' holds for every ISA, and takes no @isa", heading->value);
        return qc_rows_read(arena, table, &section->source, &tables[table], diagnostics);
    }
    qc_text names = {.arena = arena};
    for (qc_table table = 0; table < QC_TABLE_COUNT; table++)
        qc_text_format(&names, "%s%s", table ? ", " : "", tables_known[table].name);
    return qc_error_in(diagnostics, section->source.path, heading->line, "'%s' is no table; there are: %s",
                       heading->value, qc_text_string(&names));
}

bool qc_tables_read(qc_arena *arena, const qc_sections *sections, qc_rows tables[static QC_TABLE_COUNT],
                    qc_diagnostics *diagnostics) {
    for (int from_user = 1; from_user >= 0; from_user--)
        for (size_t i = 0; i < sections->count; i++) {
            const qc_section *section = sections->items[i];
            if (section->kind == QC_SECTION_TABLE && section->from_user == from_user &&
                !read_section(arena, section, tables, diagnostics))
                return false;
        }
    return true;
}

bool qc_table_load(qc_arena *arena, qc_table table, const char *corpus_folder, qc_rows *rows,
                   qc_diagnostics *diagnostics) {
    qc_sections sections = {0};
    qc_rows tables[QC_TABLE_COUNT] = {0};
    if (!qc_corpus_load(arena, corpus_folder, &sections, diagnostics) ||
        !qc_tables_read(arena, &sections, tables, diagnostics))
        return false;
    *rows = tables[table];
    return true;
}

bool qc_rows_find(const qc_rows *rows, const char *first, const char *second, qc_strings *rest) {
    *rest = (qc_strings){0};
    for (size_t i = 0; i < rows->count; i++) {
        const qc_strings *row = &rows->items[i];
        if (qc_pattern_fits(row->items[0], first) && qc_pattern_fits(row->items[1], second)) {
            *rest = (qc_strings){row->items + 2, row->count - 2, row->count - 2};
            return true;
        }
    }
    return false;
}
