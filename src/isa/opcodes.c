/* A table is a row of sections. Each is a heading at the left margin, `KIND FORMAT... in ISA...`, and the
 * indented lines below it. Sections for other ISAs are skipped unread, since every start of a model pays. */
#include "isa/opcodes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/number.h"
#include "isa/pattern.h"

enum { MOST_FORMATS_IN_HEADING = 4 };

typedef struct {
    qc_arena *arena;
    qc_manual *manual;
    bool has_opcodes; /* the section's kind */
    size_t format_count;
    struct {
        size_t encoding; /* its place in the manual */
        unsigned offset; /* what it adds to each number */
    } formats[MOST_FORMATS_IN_HEADING];
} reader;

static bool is_table(const qc_embedded_file *file) {
    return qc_starts_with(file->path, "core/") && qc_ends_with(file->path, ".txt");
}

static const char *next_line(const char *line) {
    const char *end = strchrnul(line, '\n');
    return end + (*end == '\n');
}

static qc_strings words_of(qc_arena *arena, const char *line, const char *separators) {
    return qc_split(arena, qc_substring(arena, line, strcspn(line, "\n")), separators);
}

/* Takes the patterns after `in` off the end of a heading's words. */
static qc_strings take_isas(qc_strings *words) {
    for (size_t i = 0; i < words->count; i++) {
        if (!qc_equal(words->items[i], "in"))
            continue;
        qc_strings isas = {.items = words->items + i + 1, .count = words->count - i - 1};
        words->count = i;
        return isas;
    }
    return (qc_strings){0};
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The first heading of opcodes in each file spells out all of the ISAs that the file is for. */
qc_strings qc_tabled_isas(qc_arena *arena) {
    qc_strings names = {0};
    for (size_t i = 0; i < qc_embedded_file_count; i++) {
        if (!is_table(&qc_embedded_files[i]))
            continue;
        const char *heading = strstr(qc_embedded_files[i].text, "\nopcodes ");
        if (!heading)
            continue;
        qc_strings words = words_of(arena, heading + 1, " "), isas = take_isas(&words);
        for (size_t j = 0; j < isas.count; j++)
            QC_PUSH(arena, &names, isas.items[j]);
    }
    if (names.count)
        qsort((void *)names.items, names.count, sizeof *names.items, by_name);
    return names;
}

static size_t place_of_encoding(const reader *in, const char *name) {
    for (size_t i = 0; i < in->manual->encodings.count; i++)
        if (qc_equal(in->manual->encodings.items[i].name, name))
            return i;
    QC_PUSH(in->arena, &in->manual->encodings, (qc_encoding){.name = name, .section = "", .description = ""});
    return in->manual->encodings.count - 1;
}

/* heading = ("fields" | "opcodes") (FORMAT ["+" OFFSET])+ "in" ISA+ */
static bool read_heading(reader *in, const char *line, const char *isa) {
    qc_strings words = words_of(in->arena, line, " "), isas = take_isas(&words);
    in->format_count = 0;
    if (!isas.count || words.count < 2 || words.count > 1 + MOST_FORMATS_IN_HEADING)
        return false;
    in->has_opcodes = qc_equal(words.items[0], "opcodes");
    if (!in->has_opcodes && !qc_equal(words.items[0], "fields"))
        return false;
    if (!qc_any_pattern_fits(&isas, isa))
        return true;
    for (size_t i = 1; i < words.count; i++) {
        const char *plus = strchrnul(words.items[i], '+');
        const char *name = qc_substring(in->arena, words.items[i], (size_t)(plus - words.items[i]));
        uint64_t offset = 0;
        if (*plus && !qc_read_whole_number(plus + 1, 0, 1U << QC_WIDEST_OPCODE, &offset))
            return false;
        in->formats[in->format_count].encoding = place_of_encoding(in, name);
        in->formats[in->format_count++].offset = (unsigned)offset;
    }
    return true;
}

/* bits = HIGH [":" LOW] ["=" VALUE] */
static bool read_bits(const char *text, qc_field *field) {
    if (!qc_take_decimal(&text, QC_LONGEST_INSTRUCTION_BITS - 1, &field->high))
        return false;
    field->low = field->high;
    if (*text == ':') {
        text++;
        if (!qc_take_decimal(&text, field->high, &field->low))
            return false;
    }
    uint64_t value = 0;
    field->fixed = *text == '=';
    bool ends_well = field->fixed ? qc_read_whole_number(text + 1, 0, UINT32_MAX, &value) : !*text;
    field->value = (unsigned)value;
    return ends_well;
}

/* fields = NAME bits ("," NAME bits)* */
static bool read_fields(const reader *in, const char *line) {
    qc_strings words = words_of(in->arena, line, " ,");
    for (size_t i = 0; i + 1 < words.count; i += 2) {
        qc_field field = {.name = words.items[i], .description = ""};
        if (!read_bits(words.items[i + 1], &field))
            return false;
        for (size_t j = 0; j < in->format_count; j++)
            QC_PUSH(in->arena, &in->manual->encodings.items[in->formats[j].encoding].fields, field);
    }
    return words.count % 2 == 0;
}

/* opcodes = (NUMBER NAME+)+, where each name after the first has the next number */
static bool read_opcodes(const reader *in, const char *line) {
    qc_strings words = words_of(in->arena, line, " ");
    unsigned number = 0;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (i == 0 || isdigit((unsigned char)*word)) {
            if (!qc_take_decimal(&word, 1U << QC_WIDEST_OPCODE, &number) || *word)
                return false;
            continue;
        }
        for (size_t j = 0; j < in->format_count; j++)
            QC_PUSH(in->arena, &in->manual->encodings.items[in->formats[j].encoding].opcodes,
                    (qc_opcode_row){word, number + in->formats[j].offset});
        number++;
    }
    return true;
}

static bool read_table(reader *in, const qc_embedded_file *file, const char *isa,
                       qc_diagnostics *diagnostics) {
    unsigned number = 1;
    for (const char *line = file->text; *line; line = next_line(line), number++) {
        bool is_well_formed = true;
        if (isalpha((unsigned char)*line))
            is_well_formed = read_heading(in, line, isa);
        else if (*line == ' ' && in->format_count)
            is_well_formed = in->has_opcodes ? read_opcodes(in, line) : read_fields(in, line);
        if (!is_well_formed)
            return qc_error_in(diagnostics, qc_format(in->arena, "corpus/%s", file->path), number,
                               "this is no line of a table of fields or opcodes: see docs/decoding.md");
    }
    return true;
}

static int by_number(const void *a, const void *b) {
    return (int)((const qc_opcode_row *)a)->opcode - (int)((const qc_opcode_row *)b)->opcode;
}

static int by_lowest_bit(const void *a, const void *b) {
    return (int)((const qc_field *)a)->low - (int)((const qc_field *)b)->low;
}

static void add_entries(qc_arena *arena, qc_manual *manual, qc_encoding *encoding) {
    if (encoding->fields.count)
        qsort(encoding->fields.items, encoding->fields.count, sizeof(qc_field), by_lowest_bit);
    if (encoding->opcodes.count)
        qsort(encoding->opcodes.items, encoding->opcodes.count, sizeof(qc_opcode_row), by_number);
    for (size_t i = 0; i < encoding->opcodes.count; i++)
        QC_PUSH(arena, &manual->entries,
                (qc_entry){.name = encoding->opcodes.items[i].name,
                           .format = encoding->name,
                           .opcode = encoding->opcodes.items[i].opcode,
                           .section = "",
                           .description = "",
                           .notes = ""});
}

bool qc_opcodes_read(qc_arena *arena, const char *isa, qc_manual *manual, qc_diagnostics *diagnostics) {
    reader in = {.arena = arena, .manual = manual};
    for (size_t i = 0; i < qc_embedded_file_count; i++)
        if (is_table(&qc_embedded_files[i]) && !read_table(&in, &qc_embedded_files[i], isa, diagnostics))
            return false;
    for (size_t i = 0; i < manual->encodings.count; i++)
        add_entries(arena, manual, &manual->encodings.items[i]);
    return true;
}
