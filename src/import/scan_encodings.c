/* Reads the microcode chapter, table by table. A caption that ends in "Fields" opens a table of bit fields,
 * and one that ends in "Opcodes" a table of opcodes, which takes the latest fields: that is how FLAT, GLOBAL
 * and SCRATCH, or the two halves of VOPD, share theirs. Everything else is the description. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "import/scan.h"

enum { LONGEST_MEANING = 8 << 10, LONGEST_DESCRIPTION = 64 << 10, CELL_INDENT = 8 };

typedef struct {
    qc_arena *arena;
    qc_manual *manual;
    const char *path;
    qc_diagnostics *diagnostics;
    const qc_chapter *section;
    size_t at;          /* the section's next line */
    qc_encoding shared; /* holds the latest table of fields */
} scanner;

/* The next line of a table, past the header rows that each page repeats. NULL at the table's end. */
static const qc_line *peek_row(scanner *scan) {
    for (; scan->at < scan->section->count; scan->at++) {
        const qc_line *line = &scan->section->lines[scan->at];
        if (!qc_starts_with(line->text, "Field Name ") && !qc_starts_with(line->text, "Opcode #"))
            return qc_line_caption(line) ? NULL : line;
    }
    return NULL;
}

static bool unreadable(scanner *scan, const char *what) {
    return qc_error_in(scan->diagnostics, scan->path, 0, "cannot read section %s, %s: %s",
                       scan->section->number, scan->section->title, what);
}

/* Fields */

/* NAME [HIGH:LOW], NAME [BIT] or NAME HIGH:LOW. Returns the rest of the row, or NULL. */
static const char *read_field_row(qc_arena *arena, const qc_line *line, qc_field *field) {
    size_t length = strcspn(line->text, " ");
    const char *at = line->text + length + strspn(line->text + length, " ");
    bool bracket = *at == '[';
    if (line->indent >= CELL_INDENT || !qc_name_length(line->text) || !isdigit((unsigned char)at[bracket]))
        return NULL;
    const char *end = at + bracket;
    unsigned first;
    qc_take_decimal(&end, UINT_MAX, &first);
    unsigned second = first;
    if (*end == ':' && isdigit((unsigned char)end[1])) {
        end++;
        qc_take_decimal(&end, UINT_MAX, &second);
    } else if (!bracket) {
        return NULL;
    }
    if ((bracket && *end != ']') || (end[bracket] && end[bracket] != ' ') ||
        (first | second) >= QC_LONGEST_INSTRUCTION_BITS)
        return NULL;
    char *name = qc_upper_case(arena, qc_substring(arena, line->text, length));
    *field = (qc_field){name, first > second ? first : second, first > second ? second : first, "", false, 0};
    return qc_name_length(name) == length ? end + bracket + strspn(end + bracket, " ") : NULL;
}

static bool read_fields(scanner *scan) {
    qc_encoding *table = &scan->shared;
    qc_text meaning = {0};
    for (const qc_line *line; (line = peek_row(scan)); scan->at++) {
        qc_field field;
        qc_line cell = *line;
        const char *rest = read_field_row(scan->arena, line, &field);
        if (rest) {
            QC_PUSH(scan->arena, &table->fields, field);
            meaning = (qc_text){.arena = scan->arena};
            cell.text = rest;
        } else if (!table->fields.count || (line->indent < CELL_INDENT && line->after_gap)) {
            break;
        } else if (line->indent < CELL_INDENT) {
            return unreadable(scan,
                              qc_format(scan->arena, "'%.60s' is not a field and its bits", line->text));
        }
        qc_add_prose(&meaning, NULL, &cell);
        table->fields.items[table->fields.count - 1].description = qc_text_string(&meaning);
        if (table->fields.count > QC_MOST_FIELDS || meaning.length > LONGEST_MEANING)
            return unreadable(scan, "the table is over the limit of 64 fields, or of 8 KiB for one");
    }
    return table->fields.count || unreadable(scan, "the table of fields is empty");
}

/* The binary digits give the width. Where the table's bit range disagrees with them, the range is the
 * misprint: an encoding's value always starts at the word's top bit. */
static void fix_binary(qc_field *field, const char *digits) {
    unsigned width = 0, value = 0;
    for (; *digits && strchr("01_", *digits); digits++)
        if (*digits != '_') {
            value = value << 1 | (*digits == '1');
            width++;
        }
    if (!width || width > 32 || width > field->high + 1 || isalnum((unsigned char)*digits))
        return;
    field->fixed = true;
    field->value = value;
    field->low = field->high + 1 - width;
}

/* ENCODING reads "'b101", "Must be: 101" or, in a shared table, "Flat='b100, Global='b101". */
static void fix_encoding_field(qc_arena *arena, qc_field *field, const char *variant) {
    const char *text = field->description, *label = qc_format(arena, "%s=", variant);
    const char *own = strcasestr(text, label);
    if (own)
        text = own + strlen(label);
    else if (qc_starts_with(text, "Must be"))
        text += strspn(text, "Must be:");
    fix_binary(field, text + (qc_starts_with(text, "'b") ? 2 : 0));
}

/* A field that tells apart the formats of a shared table reads "0 = flat, 1 = scratch, 2 = global". */
static void fix_selector_field(qc_arena *arena, qc_field *field, const char *variant) {
    const char *label = qc_format(arena, " = %s", qc_lower_case(arena, variant));
    const char *found = strstr(field->description, label);
    if (!found || found - field->description < 2 || !isdigit((unsigned char)found[-1]) || found[-2] != ' ' ||
        !strchr(",.", found[strlen(label)]))
        return;
    unsigned value = (unsigned)(found[-1] - '0'), width = field->high - field->low + 1;
    if (width > 3 || value >> width == 0) {
        field->fixed = true;
        field->value = value;
    }
}

/* A format with few opcodes may list them in its OP field, as "0: NAME" on each line. */
static void add_listed_opcodes(qc_arena *arena, const qc_field *field, qc_encoding *encoding) {
    qc_strings rows = qc_split(arena, field->description, "\n");
    for (size_t i = 0; i < rows.count; i++) {
        const char *end = rows.items[i] + strspn(rows.items[i], " ");
        unsigned opcode;
        if (qc_take_decimal(&end, UINT16_MAX, &opcode) && qc_starts_with(end, ": ") && strchr(end, '_') &&
            !end[2 + qc_name_length(end + 2)])
            QC_PUSH(arena, &encoding->opcodes, (qc_opcode_row){end + 2, opcode});
    }
}

static qc_encoding *add_encoding(scanner *scan, const char *name) {
    qc_encoding encoding = {.name = name, .section = scan->section->number, .page = scan->section->page};
    /* RDNA4's shared table calls VFLAT "Flat". */
    const char *variant = name + (*name == 'V' && !qc_starts_with(name, "VOP"));
    for (size_t i = 0; i < scan->shared.fields.count; i++) {
        qc_field field = scan->shared.fields.items[i];
        if (qc_equal(field.name, "ENCODING"))
            fix_encoding_field(scan->arena, &field, variant);
        else if (qc_equal(field.name, "OP"))
            add_listed_opcodes(scan->arena, &field, &encoding);
        else
            fix_selector_field(scan->arena, &field, variant);
        QC_PUSH(scan->arena, &encoding.fields, field);
    }
    QC_PUSH(scan->arena, &scan->manual->encodings, encoding);
    return &scan->manual->encodings.items[scan->manual->encodings.count - 1];
}

/* Opcodes */

/* A row has any number of columns, each a number and a name. Returns whether all of it was read. */
static bool read_opcode_row(qc_arena *arena, const char *text, qc_encoding *encoding) {
    while (isdigit((unsigned char)*text)) {
        const char *name = text;
        unsigned opcode;
        bool fits = qc_take_decimal(&name, UINT16_MAX, &opcode);
        name += strspn(name, " ");
        size_t length = strcspn(name, " ");
        if (!fits || !length ||
            (qc_name_length(name) != length && strncasecmp(name, "Reserved", length) != 0))
            return false;
        if (strncasecmp(name, "Reserved", length) != 0)
            QC_PUSH(arena, &encoding->opcodes, (qc_opcode_row){qc_substring(arena, name, length), opcode});
        text = name + length + strspn(name + length, " ");
    }
    return !*text;
}

static int by_opcode(const void *left, const void *right) {
    const qc_opcode_row *a = left, *b = right;
    return a->opcode != b->opcode ? (a->opcode > b->opcode) - (a->opcode < b->opcode)
                                  : strcmp(a->name, b->name);
}

static bool read_opcodes(scanner *scan, qc_encoding *encoding) {
    for (const qc_line *line; (line = peek_row(scan)); scan->at++) {
        if (line->after_gap && !isdigit((unsigned char)*line->text))
            break;
        if (!read_opcode_row(scan->arena, line->text, encoding))
            return unreadable(
                scan, qc_format(scan->arena, "'%.60s' is not a row of opcodes and names", line->text));
    }
    return encoding->opcodes.count || unreadable(scan, "the table of opcodes is empty");
}

/* Sections */

/* The section's title if that is one word, and else the caption's first word. NULL for a shared table. */
static const char *table_name(const scanner *scan, const char *caption) {
    const char *title = qc_upper_case(scan->arena, scan->section->title);
    if (*title && qc_name_length(title) == strlen(title))
        return title;
    size_t length = qc_name_length(caption);
    return length && caption[length] == ' ' && !strstr(caption, " and ")
               ? qc_substring(scan->arena, caption, length)
               : NULL;
}

static bool read_opcode_table(scanner *scan, const char *caption, const char *name) {
    qc_manual *manual = scan->manual;
    size_t count = manual->encodings.count;
    bool continues = count && qc_equal(manual->encodings.items[count - 1].name, name);
    if (!qc_ends_with(caption, "-Opcodes"))
        return read_opcodes(scan, continues ? &manual->encodings.items[count - 1] : add_encoding(scan, name));
    /* "VOPD X-Opcodes" belong to VOPDX, which takes the place of VOPD. */
    char half = caption[strlen(caption) - strlen("X-Opcodes")];
    manual->encodings.count -= continues && !manual->encodings.items[count - 1].opcodes.count;
    return read_opcodes(
        scan,
        add_encoding(scan, isupper((unsigned char)half) ? qc_format(scan->arena, "%s%c", name, half) : name));
}

static bool read_section(scanner *scan) {
    qc_text description = {.arena = scan->arena};
    size_t first = scan->manual->encodings.count;
    const qc_line *before = NULL;
    for (scan->at = 0; scan->at < scan->section->count;) {
        const qc_line *line = &scan->section->lines[scan->at++];
        const char *caption = qc_line_caption(line), *name = caption ? table_name(scan, caption) : NULL;
        if (scan->manual->encodings.count > QC_MOST_ENCODINGS || description.length > LONGEST_DESCRIPTION)
            return unreadable(scan, "it is over the limit of 1000 encodings, or of 64 KiB of prose for one");
        if (caption && qc_ends_with(caption, " Fields")) {
            scan->shared = (qc_encoding){0};
            if (!read_fields(scan))
                return false;
            if (name)
                add_encoding(scan, name);
        } else if (name && (qc_ends_with(caption, " Opcodes") ||
                            (qc_ends_with(caption, "-Opcodes") && *caption != '-'))) {
            if (!read_opcode_table(scan, caption, name))
                return false;
        } else {
            qc_add_prose(&description, before, line);
            before = line;
        }
    }
    const char *text = qc_text_string(&description);
    for (size_t i = first; i < scan->manual->encodings.count; i++)
        scan->manual->encodings.items[i].description =
            text + (qc_starts_with(text, "Description ") ? strlen("Description ") : 0);
    return true;
}

bool qc_scan_encodings(qc_arena *arena, const qc_chapters *sections, qc_manual *manual, const char *path,
                       qc_diagnostics *diagnostics) {
    scanner scan = {.arena = arena, .manual = manual, .path = path, .diagnostics = diagnostics};
    for (size_t i = 0; i < sections->count; i++) {
        scan.section = &sections->items[i];
        if (!read_section(&scan))
            return false;
    }
    for (size_t i = 0; i < manual->encodings.count; i++) {
        const qc_encoding *encoding = &manual->encodings.items[i];
        if (encoding->opcodes.count)
            qsort(encoding->opcodes.items, encoding->opcodes.count, sizeof *encoding->opcodes.items,
                  by_opcode);
    }
    return true;
}
