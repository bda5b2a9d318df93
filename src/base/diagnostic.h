/* Diagnostics are collected as records. The library never prints them. */
#ifndef QC_BASE_DIAGNOSTIC_H
#define QC_BASE_DIAGNOSTIC_H

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

/* A piece of text and where it stands in a file. */
typedef struct {
    const char *path;
    const char *text;      /* NULL where only the file is known */
    unsigned first_line;   /* the file's line that the text starts on, from 1 */
    unsigned first_column; /* how many columns the file sets before each line of the text */
} qc_source;

typedef struct {
    const qc_source *source; /* NULL for no place */
    uint32_t offset, length; /* in bytes of source->text */
} qc_place;

typedef enum { QC_ERROR, QC_WARNING } qc_severity;

typedef struct {
    qc_severity severity;
    const char *kind; /* a stable word such as "undefined-name", or NULL */
    const char *message;
    const char *path;      /* or NULL */
    unsigned line, column; /* in the file, from 1, counting characters; 0 if unknown */
    const char *line_text; /* or NULL */
    unsigned caret;        /* the character of line_text that is meant, from 0 */
    unsigned length;       /* in characters */
} qc_diagnostic;

/* Start one as `qc_diagnostics diagnostics = {.arena = arena};`. It copies all that it keeps. */
typedef struct {
    qc_arena *arena;
    QC_LIST(qc_diagnostic) list;
    size_t errors;
} qc_diagnostics;

/* Each of the three errors returns false, so that `return qc_error(...)` reports and fails. */
bool qc_error(qc_diagnostics *diagnostics, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* `line` is 0 when the whole file is meant. */
bool qc_error_in(qc_diagnostics *diagnostics, const char *path, unsigned line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
bool qc_error_at(qc_diagnostics *diagnostics, qc_place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void qc_warning_at(qc_diagnostics *diagnostics, qc_place place, const char *kind, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* The file's line of a place, or 0. */
unsigned qc_place_line(qc_place place);
/* The message of the first error, or NULL. */
const char *qc_first_error(const qc_diagnostics *diagnostics);
/* Appends "path:line:column: error: message", then the line and a caret where they are known. */
void qc_diagnostic_render(const qc_diagnostic *diagnostic, qc_text *out);

#endif
