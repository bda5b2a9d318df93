/* An ISA file indents its pseudocode in any way, so a line of a source is lined up with the file's by its
 * end. */
#include "lsp/document.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "eval/json.h"
#include "report/style.h"

#define BYTE_ORDER_MARK "\ufeff"

static qc_document_kind kind_of(const qc_document *document) {
    static const char *const assembly_ends[] = {".s", ".asm", ".amdgcn", ".dis"};
    const char *name = qc_lower_case(document->arena, document->uri);
    bool is_assembly = strstr(document->language, "asm") || strstr(document->language, "amdg");
    for (size_t i = 0; i < QC_COUNT(assembly_ends); i++)
        is_assembly |= qc_ends_with(name, assembly_ends[i]);
    /* Compilers also call their assembly .isa. */
    if (qc_ends_with(name, ".isa") || qc_starts_with(document->text, "qcode-isa"))
        return qc_assembly_target(document->arena, document->text) && !strstr(document->text, "qcode-isa")
                   ? QC_DOCUMENT_ASSEMBLY
                   : QC_DOCUMENT_ISA;
    if (is_assembly && !qc_ends_with(name, ".qc"))
        return QC_DOCUMENT_ASSEMBLY;
    return *document->text == '@' || strstr(document->text, "\n@") ? QC_DOCUMENT_CORPUS
                                                                   : QC_DOCUMENT_PSEUDOCODE;
}

static char *plain_text(qc_arena *arena, const char *text, size_t size) {
    char *copy = qc_allocate(arena, size + 1, 1);
    for (size_t i = 0; i < size; i++)
        copy[i] = (char)(text[i] ? text[i] : '\x7f');
    return qc_bytes_to_text(copy, size, "", &(qc_diagnostics){.arena = arena});
}

qc_document *qc_document_new(const char *uri, const char *language, const char *text, size_t size) {
    qc_arena *arena = qc_arena_new();
    qc_document *document = QC_NEW(arena, qc_document);
    *document = (qc_document){arena,
                              qc_string(arena, uri),
                              qc_string(arena, language),
                              plain_text(arena, text, size),
                              strstr(text, "\r\n") ? "\r\n" : "\n",
                              qc_starts_with(text, BYTE_ORDER_MARK),
                              .diagnostics = {.arena = arena}};
    for (char *rest = qc_string(arena, document->text); rest;)
        QC_PUSH(arena, &document->lines, strsep(&rest, "\n"));
    document->kind = kind_of(document);
    return document;
}

/* The lines lie in one copy of the text. */
static size_t offset_in_text(const qc_document *document, qc_spot spot) {
    return (size_t)(document->lines.items[spot.line] - document->lines.items[0]) + spot.byte;
}

static bool is_before_mark(const qc_document *document, const json_t *position) {
    return document->has_mark && json_integer_value(json_object_get(position, "line")) == 0 &&
           json_integer_value(json_object_get(position, "character")) == 0;
}

qc_document *qc_document_changed(const qc_document *document, const json_t *change) {
    const json_t *text = json_object_get(change, "text"), *range = json_object_get(change, "range");
    qc_spot start, end;
    if (!json_is_string(text))
        return NULL;
    if (!range || json_is_null(range))
        return qc_document_new(document->uri, document->language, json_string_value(text),
                               json_string_length(text));
    if (!qc_spot_of_position(document, json_object_get(range, "start"), &start) ||
        !qc_spot_of_position(document, json_object_get(range, "end"), &end) ||
        offset_in_text(document, start) > offset_in_text(document, end))
        return NULL;
    qc_text whole = {.arena = document->arena};
    if (document->has_mark && !is_before_mark(document, json_object_get(range, "start")))
        qc_text_add(&whole, BYTE_ORDER_MARK);
    qc_text_add_bytes(&whole, document->text, offset_in_text(document, start));
    qc_text_add_bytes(&whole, json_string_value(text), json_string_length(text));
    if (is_before_mark(document, json_object_get(range, "end")))
        qc_text_add(&whole, BYTE_ORDER_MARK);
    qc_text_add(&whole, document->text + offset_in_text(document, end));
    qc_document *changed =
        qc_document_new(document->uri, document->language, qc_text_string(&whole), whole.length);
    changed->line_end = document->lines.count > 1 ? document->line_end : changed->line_end;
    return changed;
}

static size_t next_units(const char **at) {
    return qc_next_character(at) > 0xffff ? 2 : 1;
}

static size_t units_before_line(const qc_document *document, size_t line) {
    return line == 0 && document->has_mark;
}

bool qc_spot_of_position(const qc_document *document, const json_t *position, qc_spot *spot) {
    json_int_t line, character;
    if (json_unpack((json_t *)position, "{sI sI}", "line", &line, "character", &character) || line < 0 ||
        character < 0)
        return false;
    bool is_past = (size_t)line >= document->lines.count;
    spot->line = is_past ? document->lines.count - 1 : (size_t)line;
    const char *start = document->lines.items[spot->line], *at = start;
    for (size_t units = units_before_line(document, spot->line);
         *at && (is_past || units < (size_t)character);)
        units += next_units(&at);
    spot->byte = (size_t)(at - start);
    return true;
}

static json_t *position_json(const qc_document *document, qc_spot spot) {
    spot = spot.line < document->lines.count ? spot : (qc_spot){document->lines.count - 1, SIZE_MAX};
    size_t units = units_before_line(document, spot.line);
    for (const char *start = document->lines.items[spot.line], *at = start;
         *at && (size_t)(at - start) < spot.byte;)
        units += next_units(&at);
    return json_pack("{sI sI}", "line", (json_int_t)spot.line, "character", (json_int_t)units);
}

json_t *qc_range_json(const qc_document *document, qc_spot start, qc_spot end) {
    return json_pack("{so so}", "start", position_json(document, start), "end", position_json(document, end));
}

static ptrdiff_t trimmed_length(const char *line) {
    size_t length = strcspn(line, "\n");
    while (length && isblank((unsigned char)line[length - 1]))
        length--;
    return (ptrdiff_t)length;
}

/* How many bytes further right a source's line stands in the document. */
static ptrdiff_t shift_of(const qc_document *document, size_t line, const char *source_line) {
    if (document->kind != QC_DOCUMENT_ISA || line >= document->lines.count)
        return 0;
    return trimmed_length(document->lines.items[line]) - trimmed_length(source_line);
}

static qc_spot shifted(const qc_document *document, size_t line, const char *source_line, const char *at) {
    ptrdiff_t byte = at - source_line + shift_of(document, line, source_line);
    return (qc_spot){line, byte > 0 ? (size_t)byte : 0};
}

qc_spot qc_spot_of_offset(const qc_document *document, const qc_source *source, size_t offset) {
    const char *line_break = memrchr(source->text, '\n', offset);
    return shifted(document, qc_place_line((qc_place){source, (uint32_t)offset, 0}) - 1,
                   line_break ? line_break + 1 : source->text, source->text + offset);
}

bool qc_offset_of_spot(const qc_document *document, const qc_source *source, qc_spot spot, size_t *offset) {
    const char *at = spot.line + 1 >= source->first_line ? source->text : NULL;
    for (size_t line = source->first_line - 1; at && line < spot.line; line++) {
        at = strchr(at, '\n');
        at = at ? at + 1 : NULL;
    }
    ptrdiff_t byte = at ? (ptrdiff_t)spot.byte - shift_of(document, spot.line, at) : -1;
    if (byte < 0 || !*at || (size_t)byte > strcspn(at, "\n"))
        return false;
    *offset = (size_t)(at + byte - source->text);
    return true;
}

json_t *qc_place_range(const qc_document *document, qc_place place) {
    return qc_range_json(document, qc_spot_of_offset(document, place.source, place.offset),
                         qc_spot_of_offset(document, place.source, (size_t)place.offset + place.length));
}

static const char *skip_characters(const char *at, unsigned count) {
    while (*at && count--)
        qc_next_character(&at);
    return at;
}

static json_t *diagnostic_range(const qc_document *document, const qc_diagnostic *diagnostic) {
    size_t line = diagnostic->line ? diagnostic->line - 1 : 0;
    const char *text = diagnostic->line_text;
    if (!text)
        return qc_range_json(document, (qc_spot){line, 0}, (qc_spot){line, SIZE_MAX});
    const char *start = skip_characters(text, diagnostic->caret);
    return qc_range_json(document, shifted(document, line, text, start),
                         shifted(document, line, text, skip_characters(start, diagnostic->length)));
}

json_t *qc_document_diagnostics(const qc_document *document) {
    json_t *list = json_array();
    for (size_t i = 0; i < document->diagnostics.list.count; i++) {
        const qc_diagnostic *item = &document->diagnostics.list.items[i];
        bool is_here = item->path && qc_equal(item->path, document->uri);
        const char *message = is_here || !item->path ? item->message
                                                     : qc_format(document->arena, "%s:%u: %s", item->path,
                                                                 item->line, item->message);
        json_array_append_new(
            list, json_pack("{so si ss ss* so}", "range",
                            diagnostic_range(document, is_here ? item : &(qc_diagnostic){0}), "severity",
                            item->severity == QC_ERROR ? 1 : 2, "source", "qcode", "code",
                            qc_warning_name(item->warning.kind), "message", qc_json_text(message)));
    }
    return list;
}
