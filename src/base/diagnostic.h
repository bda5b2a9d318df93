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

/* Each kind of warning, and the stable word that users get for it. Several kinds may share a word. */
#define QC_WARNINGS(WARNING)                                                                                 \
    WARNING(UNDEFINED_NAME, "undefined-name")                                                                \
    WARNING(UNDEFINED_HELPER, "undefined-name")                                                              \
    WARNING(EARLY_READ, "undefined-name")  /* of a variable, before it is assigned */                        \
    WARNING(LOST_RESULT, "undefined-name") /* a write of a register that does not exist */                   \
    WARNING(NAME_CASE, "name-case")                                                                          \
    WARNING(SLICE_RANGE, "slice-range")                                                                      \
    WARNING(SHIFT_RANGE, "shift-range")                                                                      \
    WARNING(BARE_HEX, "bare-hex") /* a hexadecimal number with no 0x */                                      \
    WARNING(DEFAULT_INSTANCE, "default-instance")                                                            \
    WARNING(UNUSED_VALUE, "unused-value")                                                                    \
    WARNING(NO_EFFECT, "no-effect")                                                                          \
    WARNING(NO_CODE, "no-code")                                                                              \
    WARNING(STALE_CORRECTION, "stale-correction")                                                            \
    WARNING(IDLE_LAW, "idle-law")                                                                            \
    WARNING(PARTIAL_MANUAL, "partial-manual")                                                                \
    WARNING(CORE_MODEL, "core-model")                                                                        \
    WARNING(UNREAD_OPERAND, "unread-operand")                                                                \
    WARNING(WHOLE_FLOAT, "whole-float")                                                                      \
    WARNING(WIDE_VALUE, "wide-value")                                                                        \
    WARNING(UNKNOWN_INSTRUCTION, "unknown-instruction")                                                      \
    WARNING(AMBIGUOUS_HEX, "ambiguous-hex")                                                                  \
    WARNING(OLD_LLVM, "old-llvm")

#define QC_WARNING_CONSTANT(constant, word) QC_WARNING_##constant,
typedef enum { QC_NO_WARNING, QC_WARNINGS(QC_WARNING_CONSTANT) } qc_warning_kind;

/* What a warning is about, for code that acts on it. The message is only for people. */
typedef struct {
    qc_warning_kind kind;
    const char *name;  /* of the variable, register or helper; or NULL */
    const char *meant; /* the name that it is read as, or NULL */
    unsigned width;    /* of the value that a slice or a shift goes past, or 0 */
} qc_warning;

typedef struct {
    qc_severity severity;
    qc_warning warning; /* all zeros in an error */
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
void qc_warning_at(qc_diagnostics *diagnostics, qc_place place, qc_warning_kind kind, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* A warning with its arguments. */
void qc_add_warning(qc_diagnostics *diagnostics, qc_place place, qc_warning warning, const char *message);

/* A word such as "undefined-name", or NULL for QC_NO_WARNING. */
const char *qc_warning_name(qc_warning_kind kind);
/* Whether a kind says that a name has no meaning where it stands. */
bool qc_is_undefined_name(qc_warning_kind kind);
/* The file's line of a place, or 0. */
unsigned qc_place_line(qc_place place);
/* The message of the first error, or NULL. */
const char *qc_first_error(const qc_diagnostics *diagnostics);
/* Appends "path:line:column: error: message", then the line and a caret where they are known. */
void qc_diagnostic_render(const qc_diagnostic *diagnostic, qc_text *out);

#endif
