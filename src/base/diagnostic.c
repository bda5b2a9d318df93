#include "base/diagnostic.h"

#include <string.h>

enum { LONGEST_LINE_SHOWN = 4096 };

static unsigned count_characters(const char *text, size_t bytes) {
    unsigned count = 0;
    for (size_t i = 0; i < bytes && text[i] && text[i] != '\n'; i++)
        count += ((unsigned char)text[i] & 0xc0) != 0x80;
    return count;
}

unsigned qc_place_line(qc_place place) {
    if (!place.source)
        return 0;
    unsigned line = place.source->first_line;
    for (size_t i = 0; place.source->text && i < place.offset; i++)
        line += place.source->text[i] == '\n';
    return line;
}

static void locate(qc_arena *arena, qc_diagnostic *diagnostic, qc_place place) {
    diagnostic->path = place.source->path ? qc_string(arena, place.source->path) : NULL;
    diagnostic->line = qc_place_line(place);
    const char *text = place.source->text;
    if (!text)
        return;
    size_t start = place.offset;
    while (start > 0 && text[start - 1] != '\n')
        start--;
    size_t length = strcspn(text + start, "\r\n");
    diagnostic->line_text = length <= LONGEST_LINE_SHOWN ? qc_substring(arena, text + start, length) : NULL;
    diagnostic->caret = count_characters(text + start, place.offset - start);
    diagnostic->length = count_characters(text + place.offset, place.length);
    diagnostic->column = place.source->first_column + diagnostic->caret + 1;
}

/* The message and the names are already in the diagnostics' arena. */
static void add(qc_diagnostics *diagnostics, qc_place place, qc_warning warning, const char *message) {
    qc_severity severity = warning.kind == QC_NO_WARNING ? QC_ERROR : QC_WARNING;
    qc_diagnostic diagnostic = {.severity = severity, .warning = warning, .message = message};
    if (place.source)
        locate(diagnostics->arena, &diagnostic, place);
    QC_PUSH(diagnostics->arena, &diagnostics->list, diagnostic);
    diagnostics->errors += severity == QC_ERROR;
}

bool qc_error(qc_diagnostics *diagnostics, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(diagnostics, (qc_place){0}, (qc_warning){0}, qc_format_list(diagnostics->arena, format, arguments));
    va_end(arguments);
    return false;
}

bool qc_error_in(qc_diagnostics *diagnostics, const char *path, unsigned line, const char *format, ...) {
    qc_source source = {.path = path, .first_line = line};
    va_list arguments;
    va_start(arguments, format);
    add(diagnostics, (qc_place){.source = &source}, (qc_warning){0},
        qc_format_list(diagnostics->arena, format, arguments));
    va_end(arguments);
    return false;
}

bool qc_error_at(qc_diagnostics *diagnostics, qc_place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(diagnostics, place, (qc_warning){0}, qc_format_list(diagnostics->arena, format, arguments));
    va_end(arguments);
    return false;
}

void qc_warning_at(qc_diagnostics *diagnostics, qc_place place, qc_warning_kind kind, const char *format,
                   ...) {
    va_list arguments;
    va_start(arguments, format);
    add(diagnostics, place, (qc_warning){.kind = kind},
        qc_format_list(diagnostics->arena, format, arguments));
    va_end(arguments);
}

void qc_add_warning(qc_diagnostics *diagnostics, qc_place place, qc_warning warning, const char *message) {
    if (warning.name)
        warning.name = qc_string(diagnostics->arena, warning.name);
    if (warning.meant)
        warning.meant = qc_string(diagnostics->arena, warning.meant);
    add(diagnostics, place, warning, qc_string(diagnostics->arena, message));
}

const char *qc_warning_name(qc_warning_kind kind) {
#define WARNING_WORD(constant, word) word,
    static const char *const words[] = {NULL, QC_WARNINGS(WARNING_WORD)};
    return words[kind];
}

bool qc_is_undefined_name(qc_warning_kind kind) {
    return kind == QC_WARNING_UNDEFINED_NAME || kind == QC_WARNING_UNDEFINED_HELPER ||
           kind == QC_WARNING_EARLY_READ || kind == QC_WARNING_LOST_RESULT;
}

const char *qc_first_error(const qc_diagnostics *diagnostics) {
    for (size_t i = 0; i < diagnostics->list.count; i++)
        if (diagnostics->list.items[i].severity == QC_ERROR)
            return diagnostics->list.items[i].message;
    return NULL;
}

void qc_diagnostic_render(const qc_diagnostic *diagnostic, qc_text *out) {
    qc_text_add(out, diagnostic->path ? diagnostic->path : "qcode");
    if (diagnostic->line)
        qc_text_format(out, ":%u", diagnostic->line);
    if (diagnostic->column)
        qc_text_format(out, ":%u", diagnostic->column);
    qc_text_format(out, ": %s: %s\n", diagnostic->severity == QC_ERROR ? "error" : "warning",
                   diagnostic->message);
    if (!diagnostic->line_text)
        return;
    qc_text_add(out, "    ");
    for (const char *at = diagnostic->line_text; *at; at++)
        qc_text_add_char(out, (unsigned char)*at < ' ' ? ' ' : *at);
    qc_text_format(out, "\n    %*s^\n", (int)diagnostic->caret, "");
}
