/* Reads an ISA file in one pass. Each line is a key and its words. A key that takes a text also owns the
 * lines below it that are indented further. A key applies to the latest instruction or encoding. */
#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "isa/manual.h"
#include "parse/parse.h"

typedef struct {
    const char *start, *content, *end; /* end is before any trailing space */
    const char *next;
    unsigned number, indent;
} line;

typedef struct {
    qc_arena *arena;
    const char *path;
    qc_diagnostics *diagnostics;
    qc_manual *manual;
    qc_entry *entry; /* at most one of these two is open */
    qc_encoding *encoding;
    line line;
    const char *at; /* the unread part of the line */
    const char *key;
    size_t key_length;
    bool escaped; /* the key ends in % */
} reader;

#define FAIL(reader, ...)                                                                                    \
    qc_error_in((reader)->diagnostics, (reader)->path, (reader)->line.number, __VA_ARGS__)

static line line_after(const line *before) {
    line found = {.start = before->next, .content = before->next, .number = before->number + 1};
    for (; *found.content == ' ' || *found.content == '\t'; found.content++)
        found.indent = *found.content == ' ' ? found.indent + 1 : (found.indent / 8 + 1) * 8;
    found.end = strchrnul(found.content, '\n');
    found.next = found.end + (*found.end == '\n');
    while (found.end > found.content && isblank((unsigned char)found.end[-1]))
        found.end--;
    return found;
}

static size_t take_word(reader *in, const char **word) {
    *word = in->at;
    while (in->at < in->line.end && !isblank((unsigned char)*in->at))
        in->at++;
    size_t length = (size_t)(in->at - *word);
    while (in->at < in->line.end && isblank((unsigned char)*in->at))
        in->at++;
    return length;
}

/* Moves to the next line that is neither blank nor a comment. */
static bool next_key(reader *in) {
    do {
        if (!*in->line.next)
            return false;
        in->line = line_after(&in->line);
    } while (in->line.content == in->line.end || *in->line.content == '#');
    in->at = in->line.content;
    in->key_length = take_word(in, &in->key);
    in->escaped = in->key[in->key_length - 1] == '%';
    in->key_length -= in->escaped;
    return true;
}

static bool key_is(const reader *in, const char *key) {
    return strlen(key) == in->key_length && strncasecmp(in->key, key, in->key_length) == 0;
}

static bool take_name(reader *in, const char **name) {
    const char *word;
    size_t length = take_word(in, &word);
    char *copy = qc_substring(in->arena, word, length);
    for (char *at = copy; *at; at++) {
        if (!isalnum((unsigned char)*at) && *at != '_')
            return false;
        *at = (char)toupper((unsigned char)*at);
    }
    *name = copy;
    return length > 0;
}

/* Decimal, 0x or 0b. */
static bool parse_number(reader *in, const char *word, const char *end, unsigned *number) {
    uint64_t value = 0;
    bool fits =
        qc_read_whole_number(qc_substring(in->arena, word, (size_t)(end - word)), 0, UINT_MAX, &value);
    *number = (unsigned)value;
    return fits;
}

static bool take_number(reader *in, unsigned *number) {
    const char *word;
    size_t length = take_word(in, &word);
    return parse_number(in, word, word + length, number);
}

static bool ends_as(reader *in, bool well_formed, const char *form) {
    return (well_formed && in->at == in->line.end) || FAIL(in, "expected '%s'", form);
}

static bool unescape(reader *in, char *text) {
    char *out = text;
    for (const char *at = text; *at; out++) {
        *out = *at++;
        if (*out != '%')
            continue;
        uint64_t byte;
        if (!at[0] || !at[1] ||
            !qc_read_whole_number((const char[]){'0', 'x', at[0], at[1], '\0'}, 1, 0xff, &byte))
            return FAIL(in, "in an escaped text, '%%' must start a byte from %%01 to %%FF");
        *out = (char)byte;
        at += 2;
    }
    *out = '\0';
    return true;
}

/* The lines below the key, less their common indentation. Comments among them count as blank lines. */
static void take_lines_below(reader *in, qc_source *source) {
    unsigned key_indent = in->line.indent, margin = UINT_MAX;
    size_t size = 1;
    line first = {0};
    for (line at = in->line; *at.next; size++) {
        at = line_after(&at);
        if (at.content == at.end || (at.indent <= key_indent && *at.content == '#'))
            continue;
        if (at.indent <= key_indent)
            break;
        if (!first.number)
            first = at;
        if (at.indent < margin) {
            margin = at.indent;
            source->first_column = (unsigned)(at.content - at.start);
        }
        size += at.indent + (size_t)(at.end - at.content);
        in->line = at;
    }
    char *out = qc_allocate(in->arena, 1, size);
    source->text = out;
    if (!first.number)
        return;
    source->first_line = first.number;
    for (line at = first;; at = line_after(&at)) {
        if (at.content != at.end && at.indent > key_indent) {
            memset(out, ' ', at.indent - margin);
            out = mempcpy(out + (at.indent - margin), at.content, (size_t)(at.end - at.content));
        }
        if (at.number == in->line.number)
            return;
        *out++ = '\n';
    }
}

static bool take_source(reader *in, qc_source *source) {
    *source = (qc_source){in->path, "", in->line.number, (unsigned)(in->at - in->line.start)};
    if (in->at == in->line.end) {
        take_lines_below(in, source);
        return true;
    }
    char *text = qc_substring(in->arena, in->at, (size_t)(in->line.end - in->at));
    source->text = text;
    return !in->escaped || unescape(in, text);
}

static bool take_text(reader *in, const char **text) {
    if (**text)
        return FAIL(in, "'%.*s' is given twice", (int)in->key_length, in->key);
    qc_source source;
    bool taken = take_source(in, &source);
    *text = source.text;
    return taken;
}

static bool take_block(reader *in, qc_block_role role) {
    qc_block block = {.role = role};
    if (!take_source(in, &block.source))
        return false;
    QC_PUSH(in->arena, &in->entry->blocks, block);
    return true;
}

qc_entry_form *qc_form_of(qc_arena *arena, qc_entry *entry) {
    if (!entry->form)
        entry->form = qc_copy(arena, &(qc_entry_form){.alias = "", .syntax = ""}, sizeof *entry->form);
    return entry->form;
}

/* Takes words in lower case, up to the end of the line or through `stop`. */
static bool take_words(reader *in, const char *stop, qc_strings *words) {
    const char *word;
    for (size_t length; (length = take_word(in, &word));) {
        const char *lower = qc_lower_case(in->arena, qc_substring(in->arena, word, length));
        if (qc_equal(lower, stop))
            break;
        if (words->count == QC_MOST_ENTRY_WORDS || length > QC_LONGEST_OPCODE_NAME)
            return FAIL(in, "the line is over the limit of %d words of %d characters", QC_MOST_ENTRY_WORDS,
                        QC_LONGEST_OPCODE_NAME);
        QC_PUSH(in->arena, words, lower);
    }
    return true;
}

static bool take_types(reader *in, const char *stop, qc_strings *types) {
    if (!take_words(in, stop, types))
        return false;
    for (size_t i = 0; i < types->count; i++)
        if (!qc_find_named_type(types->items[i]))
            return FAIL(in, "'%s' is not a type of operand, such as ud or f", types->items[i]);
    return true;
}

static bool take_operand(reader *in) {
    if (in->entry->operands.count == QC_MOST_ENTRY_WORDS)
        return FAIL(in, "the instruction is over the limit of %d operands", QC_MOST_ENTRY_WORDS);
    const char *word, *kind = "";
    size_t length = take_word(in, &word);
    qc_entry_operand operand = {.name = qc_substring(in->arena, word, length), .description = ""};
    take_name(in, &kind);
    while (strcasecmp(kind, qc_operand_kind_name(operand.kind)) != 0)
        if (operand.kind++ == QC_OPERAND_FIELD)
            return FAIL(in, "expected 'operand NAME result|source|field [WORD...]'");
    bool taken = operand.kind == QC_OPERAND_FIELD ? take_words(in, "", &operand.words)
                                                  : take_types(in, "", &operand.words);
    QC_PUSH(in->arena, &in->entry->operands, operand);
    return taken;
}

static bool take_type_map(reader *in) {
    qc_entry_form *form = qc_form_of(in->arena, in->entry);
    if (form->maps.count == QC_MOST_ENTRY_WORDS)
        return FAIL(in, "the instruction is over the limit of %d type maps", QC_MOST_ENTRY_WORDS);
    qc_type_map map = {0};
    if (!take_types(in, "from", &map.results) || !take_types(in, "", &map.sources))
        return false;
    QC_PUSH(in->arena, &form->maps, map);
    return ends_as(in, map.results.count && map.sources.count, "type-map TYPE... from TYPE...");
}

static bool take_dialect(reader *in) {
    const char *name = "";
    in->manual->dialect = QC_DIALECT_C;
    return ends_as(in, take_name(in, &name) && qc_equal(name, "C"), "dialect c");
}

static bool take_instruction(reader *in) {
    qc_entry entry = {.section = "", .description = "", .notes = "", .dialect = in->manual->dialect};
    bool taken = take_name(in, &entry.name) && take_name(in, &entry.format) && take_number(in, &entry.opcode);
    QC_PUSH(in->arena, &in->manual->entries, entry);
    in->entry = &in->manual->entries.items[in->manual->entries.count - 1];
    in->encoding = NULL;
    if (taken &&
        (strlen(entry.name) > QC_LONGEST_OPCODE_NAME || strlen(entry.format) > QC_LONGEST_OPCODE_NAME))
        return FAIL(in, "a name is over the limit of %d characters", QC_LONGEST_OPCODE_NAME);
    return ends_as(in, taken, "instruction NAME FORMAT OPCODE");
}

static bool take_encoding(reader *in) {
    if (in->manual->encodings.count == QC_MOST_ENCODINGS)
        return FAIL(in, "the file is over the limit of %d encodings", QC_MOST_ENCODINGS);
    qc_encoding encoding = {.section = "", .description = ""};
    bool taken = take_name(in, &encoding.name);
    QC_PUSH(in->arena, &in->manual->encodings, encoding);
    in->encoding = &in->manual->encodings.items[in->manual->encodings.count - 1];
    in->entry = NULL;
    return ends_as(in, taken, "encoding NAME");
}

static bool take_field(reader *in) {
    if (in->encoding->fields.count == QC_MOST_FIELDS)
        return FAIL(in, "the encoding is over the limit of %d fields", QC_MOST_FIELDS);
    qc_field field = {.description = ""};
    bool taken = take_name(in, &field.name);
    const char *word;
    size_t length = take_word(in, &word);
    const char *colon = memchr(word, ':', length);
    taken = taken && parse_number(in, word, colon ? colon : word + length, &field.high) &&
            parse_number(in, colon ? colon + 1 : word, word + length, &field.low);
    field.fixed = in->at != in->line.end;
    if (field.fixed)
        taken = taken && take_word(in, &word) == 1 && *word == '=' && take_number(in, &field.value);
    if (!ends_as(in, taken, "field NAME HIGH:LOW [= VALUE]"))
        return false;
    if (field.low > field.high || field.high >= QC_LONGEST_INSTRUCTION_BITS)
        return FAIL(in, "a field's bits run from high to low, below %d", QC_LONGEST_INSTRUCTION_BITS);
    if (field.high - field.low < 31 && field.value >> (field.high - field.low + 1))
        return FAIL(in, "the value does not fit the field");
    QC_PUSH(in->arena, &in->encoding->fields, field);
    return true;
}

static bool take_opcode(reader *in) {
    qc_opcode_row row = {0};
    bool taken = take_name(in, &row.name) && take_number(in, &row.opcode);
    QC_PUSH(in->arena, &in->encoding->opcodes, row);
    return ends_as(in, taken, "opcode NAME NUMBER");
}

static bool unknown_key(reader *in, const char *where, const char *keys) {
    if (memmem(in->key, in->key_length, "\u00a0", strlen("\u00a0")))
        return FAIL(in, "a key or its indentation has a no-break space: use plain spaces");
    return FAIL(in, "'%.*s' is not a key %s (%s); the lines of a text are indented further than their key",
                in->key_length < 40 ? (int)in->key_length : 40, in->key, where, keys);
}

static bool take_entry_key(reader *in) {
    if (key_is(in, "section"))
        return take_text(in, &in->entry->section);
    if (key_is(in, "page"))
        return ends_as(in, take_number(in, &in->entry->page), "page NUMBER");
    if (key_is(in, "description"))
        return take_text(in, &in->entry->description);
    if (key_is(in, "notes"))
        return take_text(in, &in->entry->notes);
    if (key_is(in, "code"))
        return take_block(in, QC_BLOCK_CODE);
    if (key_is(in, "note-code"))
        return take_block(in, QC_BLOCK_NOTE);
    if (key_is(in, "example"))
        return take_block(in, QC_BLOCK_EXAMPLE);
    if (key_is(in, "operand"))
        return take_operand(in);
    if (key_is(in, "meaning") && in->entry->operands.count)
        return take_text(in, &in->entry->operands.items[in->entry->operands.count - 1].description);
    if (key_is(in, "type-map"))
        return take_type_map(in);
    if (key_is(in, "takes"))
        return take_words(in, "", &qc_form_of(in->arena, in->entry)->takes);
    if (key_is(in, "alias"))
        return ends_as(in, take_name(in, &qc_form_of(in->arena, in->entry)->alias), "alias NAME");
    if (key_is(in, "syntax"))
        return take_text(in, &qc_form_of(in->arena, in->entry)->syntax);
    return unknown_key(in, "of an instruction",
                       "section, page, description, code, notes, note-code, example, operand, an operand's "
                       "meaning, type-map, takes, alias, syntax");
}

static bool take_encoding_key(reader *in) {
    qc_encoding *encoding = in->encoding;
    if (key_is(in, "opcode"))
        return take_opcode(in);
    if (key_is(in, "field"))
        return take_field(in);
    if (key_is(in, "meaning") && encoding->fields.count)
        return take_text(in, &encoding->fields.items[encoding->fields.count - 1].description);
    if (key_is(in, "section"))
        return take_text(in, &encoding->section);
    if (key_is(in, "page"))
        return ends_as(in, take_number(in, &encoding->page), "page NUMBER");
    if (key_is(in, "description"))
        return take_text(in, &encoding->description);
    return unknown_key(in, "of an encoding", "section, page, description, field, a field's meaning, opcode");
}

static bool take_key(reader *in) {
    if (key_is(in, "instruction"))
        return take_instruction(in);
    if (key_is(in, "encoding"))
        return take_encoding(in);
    if (in->entry)
        return take_entry_key(in);
    if (in->encoding)
        return take_encoding_key(in);
    if (key_is(in, "name"))
        return take_text(in, &in->manual->name);
    if (key_is(in, "like"))
        return take_text(in, &in->manual->like);
    if (key_is(in, "title"))
        return take_text(in, &in->manual->title);
    if (key_is(in, "date"))
        return take_text(in, &in->manual->date);
    if (key_is(in, "sha256"))
        return take_text(in, &in->manual->sha256);
    if (key_is(in, "dialect"))
        return take_dialect(in);
    return unknown_key(in, "of the header", "name, like, title, date, sha256, dialect");
}

static bool take_version(reader *in) {
    unsigned version = 0;
    if (!next_key(in) || !key_is(in, "qcode-isa") || !take_number(in, &version) || !version)
        return FAIL(
            in, "not an ISA file, which starts with 'qcode-isa 1'; 'qcode import' makes one from a manual");
    return version <= QC_ISA_FILE_VERSION || FAIL(in,
                                                  "this ISA file has version %u and this qcode reads version "
                                                  "%d: update qcode, or import the manual again",
                                                  version, QC_ISA_FILE_VERSION);
}

/* Looked at first, so that a line cut in half is blamed on the cut. */
static bool check_ending(const reader *in) {
    reader ahead = *in;
    while (next_key(&ahead))
        if (key_is(&ahead, "end") && ahead.line.indent == 0 && ahead.at == ahead.line.end)
            return !next_key(&ahead) || FAIL(&ahead, "there is text after 'end'");
    return FAIL(&ahead, "the ISA file is cut off: its last line must be 'end'");
}

qc_manual *qc_manual_read(qc_arena *arena, const char *path, const char *text, qc_diagnostics *diagnostics) {
    qc_manual *manual = QC_NEW(arena, qc_manual);
    manual->name = manual->like = manual->title = manual->date = manual->sha256 = "";
    reader in = {arena, qc_string(arena, path), diagnostics, manual, .line = {.next = text}};
    if (!take_version(&in) || !check_ending(&in))
        return NULL;
    while (next_key(&in) && !(key_is(&in, "end") && in.line.indent == 0))
        if (!take_key(&in))
            return NULL;
    if (!*manual->name) {
        qc_error_in(diagnostics, path, 0, "the ISA file has no 'name'");
        return NULL;
    }
    if (!*manual->like)
        manual->like = manual->name;
    return manual;
}
