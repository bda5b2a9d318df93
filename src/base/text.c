#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Makes room for `extra` more bytes and a NUL, and returns where they go. */
static char *reserve(qc_text *text, size_t extra) {
    if (text->length + extra >= text->capacity) {
        text->capacity = (text->length + extra) * 2 + 32;
        char *bytes = qc_allocate(text->arena, 1, text->capacity);
        if (text->length)
            memcpy(bytes, text->bytes, text->length);
        text->bytes = bytes;
    }
    return text->bytes + text->length;
}

void qc_text_add_bytes(qc_text *text, const void *bytes, size_t length) {
    char *end = reserve(text, length);
    if (length)
        memcpy(end, bytes, length);
    end[length] = '\0';
    text->length += length;
}

void qc_text_add(qc_text *text, const char *string) {
    qc_text_add_bytes(text, string, strlen(string));
}

void qc_text_add_char(qc_text *text, char character) {
    qc_text_add_bytes(text, &character, 1);
}

void qc_text_format(qc_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(reserve(text, length), length + 1, format, arguments);
    va_end(arguments);
    text->length += length;
}

const char *qc_text_string(const qc_text *text) {
    if (!text->bytes)
        return "";
    text->bytes[text->length] = '\0';
    return text->bytes;
}

bool qc_equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

bool qc_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool qc_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && qc_equal(text + length - suffix_length, suffix);
}

static char *map_letters(qc_arena *arena, const char *text, int (*change)(int)) {
    char *copy = qc_string(arena, text);
    for (char *at = copy; *at; at++)
        *at = (char)change((unsigned char)*at);
    return copy;
}

char *qc_upper_case(qc_arena *arena, const char *text) {
    return map_letters(arena, text, toupper);
}

char *qc_lower_case(qc_arena *arena, const char *text) {
    return map_letters(arena, text, tolower);
}

qc_strings qc_split(qc_arena *arena, const char *text, const char *separators) {
    qc_strings pieces = {0};
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        QC_PUSH(arena, &pieces, qc_substring(arena, text, length));
        text += length;
    }
    return pieces;
}

bool qc_contains(const qc_strings *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (qc_equal(list->items[i], text))
            return true;
    return false;
}

const char *qc_joined(qc_arena *arena, const qc_strings *list, const char *separator) {
    qc_text text = {.arena = arena};
    for (size_t i = 0; i < list->count; i++)
        qc_text_format(&text, "%s%s", i ? separator : "", list->items[i]);
    return qc_text_string(&text);
}

void qc_add_once(qc_arena *arena, qc_strings *list, const char *text) {
    if (!qc_contains(list, text))
        QC_PUSH(arena, list, qc_string(arena, text));
}

size_t qc_edit_distance(const char *a, const char *b) {
    enum { LONGEST = 128 };
    size_t row[LONGEST + 1], a_length = strnlen(a, LONGEST), b_length = strnlen(b, LONGEST);
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            size_t skipped = (row[j] < row[j + 1] ? row[j] : row[j + 1]) + 1;
            diagonal = row[j + 1];
            row[j + 1] = replaced < skipped ? replaced : skipped;
        }
    }
    return row[b_length];
}

const char *qc_shell_word(qc_arena *arena, const char *word) {
    bool plain = *word != '\0';
    qc_text quoted = {.arena = arena};
    for (const char *at = word; *at; at++) {
        plain &= isalnum((unsigned char)*at) || strchr("_-+=.,:/@%", *at);
        qc_text_format(&quoted, *at == '\'' ? "'\\%c'" : "%c", *at);
    }
    return plain ? word : qc_format(arena, "'%s'", qc_text_string(&quoted));
}
