/* A string that grows in an arena, and small string helpers. */
#ifndef QC_BASE_TEXT_H
#define QC_BASE_TEXT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* Start one as `qc_text text = {.arena = arena};`. */
typedef struct {
    qc_arena *arena;
    char *bytes;
    size_t length, capacity;
} qc_text;

void qc_text_add(qc_text *text, const char *string);
void qc_text_add_bytes(qc_text *text, const void *bytes, size_t length);
void qc_text_add_char(qc_text *text, char character);
void qc_text_format(qc_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The contents, ending in a NUL. Valid until the next addition. */
const char *qc_text_string(const qc_text *text);

bool qc_equal(const char *a, const char *b);
bool qc_starts_with(const char *text, const char *prefix);
bool qc_ends_with(const char *text, const char *suffix);
char *qc_upper_case(qc_arena *arena, const char *text);
char *qc_lower_case(qc_arena *arena, const char *text);
/* The non-empty pieces of text between any of the separators. */
qc_strings qc_split(qc_arena *arena, const char *text, const char *separators);
bool qc_contains(const qc_strings *list, const char *text);
const char *qc_joined(qc_arena *arena, const qc_strings *list, const char *separator);
/* Appends a copy of a text, unless the list has it. */
void qc_add_once(qc_arena *arena, qc_strings *list, const char *text);
/* The number of single-letter edits between two names, ignoring letter case. */
size_t qc_edit_distance(const char *a, const char *b);
/* A word as a POSIX shell must be given it. */
const char *qc_shell_word(qc_arena *arena, const char *word);

#endif
