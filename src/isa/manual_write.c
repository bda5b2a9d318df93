/* Writes an ISA file. Each text takes the plainest of three forms that the reader gives back unchanged: on
 * its key's line, indented below the key, or escaped. */
#include <string.h>

#include "isa/manual.h"

static bool is_control(char character) {
    return (unsigned char)character < ' ' && character != '\n';
}

/* The reader drops the blank lines around a text, its common indentation and the spaces that end its lines.
 */
static bool survives_unescaped(const char *text) {
    bool has_margin_line = false;
    for (const char *at = text; *at; at++) {
        bool starts_line = at == text || at[-1] == '\n';
        if (is_control(*at) || (*at == ' ' && (at[1] == '\n' || !at[1])) ||
            (*at == '\n' && (at == text || !at[1])))
            return false;
        has_margin_line |= starts_line && *at != ' ' && *at != '\n';
    }
    return has_margin_line || !*text;
}

static void write_escaped(qc_text *out, const char *text) {
    for (const char *at = text; *at; at++)
        if (is_control(*at) || *at == '\n' || *at == '%' || (*at == ' ' && (at == text || !at[1])))
            qc_text_format(out, "%%%02X", (unsigned char)*at);
        else
            qc_text_add_char(out, *at);
}

/* `key` comes with its indentation. */
static void write_text(qc_text *out, const char *key, const char *text, bool below) {
    qc_text_add(out, key);
    if (!survives_unescaped(text)) {
        qc_text_add(out, "% ");
        write_escaped(out, text);
    } else if (below || strchr(text, '\n')) {
        int indent = (int)strspn(key, " ") + 2;
        for (const char *line = text; *line;) {
            int length = (int)strcspn(line, "\n");
            qc_text_format(out, "\n%*s%.*s", length ? indent : 0, "", length, line);
            line += length + (line[length] == '\n');
        }
    } else {
        qc_text_format(out, " %s", text);
    }
    qc_text_add_char(out, '\n');
}

static void write_optional(qc_text *out, const char *key, const char *text) {
    if (text && *text)
        write_text(out, key, text, false);
}

static void write_place(qc_text *out, const char *section, unsigned page) {
    write_optional(out, "  section", section);
    if (page)
        qc_text_format(out, "  page %u\n", page);
}

static const char *block_key(qc_block_role role) {
    switch (role) {
    case QC_BLOCK_CODE: break;
    case QC_BLOCK_NOTE: return "  note-code";
    case QC_BLOCK_EXAMPLE: return "  example";
    }
    return "  code";
}

const char *qc_operand_kind_name(qc_operand_kind kind) {
    static const char *const names[] = {"result", "source", "field"};
    return names[kind];
}

static void write_words(qc_text *out, const char *before, const qc_strings *words, const char *after) {
    qc_text_add(out, before);
    for (size_t i = 0; i < words->count; i++)
        qc_text_format(out, " %s", words->items[i]);
    qc_text_add(out, after);
}

static void write_form(qc_text *out, const qc_entry_form *form) {
    write_optional(out, "  alias", form->alias);
    write_optional(out, "  syntax", form->syntax);
    for (size_t i = 0; i < form->maps.count; i++) {
        write_words(out, "  type-map", &form->maps.items[i].results, "");
        write_words(out, " from", &form->maps.items[i].sources, "\n");
    }
    if (form->takes.count)
        write_words(out, "  takes", &form->takes, "\n");
}

static void write_entry(qc_text *out, const qc_entry *entry) {
    qc_text_format(out, "\ninstruction %s %s %u\n", entry->name, entry->format, entry->opcode);
    write_place(out, entry->section, entry->page);
    write_optional(out, "  description", entry->description);
    for (size_t i = 0; i < entry->operands.count; i++) {
        const qc_entry_operand *operand = &entry->operands.items[i];
        qc_text_format(out, "  operand %s ", operand->name);
        write_words(out, qc_operand_kind_name(operand->kind), &operand->words, "\n");
        write_optional(out, "    meaning", operand->description);
    }
    if (entry->form)
        write_form(out, entry->form);
    for (size_t i = 0; i < entry->blocks.count; i++)
        write_text(out, block_key(entry->blocks.items[i].role), entry->blocks.items[i].source.text, true);
    write_optional(out, "  notes", entry->notes);
}

static void write_encoding(qc_text *out, const qc_encoding *encoding) {
    qc_text_format(out, "\nencoding %s\n", encoding->name);
    write_place(out, encoding->section, encoding->page);
    write_optional(out, "  description", encoding->description);
    for (size_t i = 0; i < encoding->fields.count; i++) {
        const qc_field *field = &encoding->fields.items[i];
        qc_text_format(out, "  field %s %u:%u", field->name, field->high, field->low);
        if (field->fixed)
            qc_text_format(out, " = 0x%x", field->value);
        qc_text_add_char(out, '\n');
        write_optional(out, "    meaning", field->description);
    }
    for (size_t i = 0; i < encoding->opcodes.count; i++)
        qc_text_format(out, "  opcode %s %u\n", encoding->opcodes.items[i].name,
                       encoding->opcodes.items[i].opcode);
}

/* Version 2 adds the dialect, and the operands and form of an entry. */
static int oldest_version(const qc_manual *manual) {
    for (size_t i = 0; i < manual->entries.count; i++)
        if (manual->entries.items[i].operands.count || manual->entries.items[i].form)
            return 2;
    return manual->dialect == QC_DIALECT_PLAIN ? 1 : 2;
}

void qc_manual_write(const qc_manual *manual, qc_text *out) {
    qc_text_format(out, "qcode-isa %d\n", oldest_version(manual));
    write_optional(out, "name", manual->name);
    write_optional(out, "like", manual->like);
    write_optional(out, "title", manual->title);
    write_optional(out, "date", manual->date);
    write_optional(out, "sha256", manual->sha256);
    if (manual->dialect == QC_DIALECT_C)
        qc_text_add(out, "dialect c\n");
    for (size_t i = 0; i < manual->entries.count; i++)
        write_entry(out, &manual->entries.items[i]);
    for (size_t i = 0; i < manual->encodings.count; i++)
        write_encoding(out, &manual->encodings.items[i]);
    qc_text_add(out, "\nend\n");
}
