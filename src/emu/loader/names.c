/* The demangler is libiberty's, in the form that keeps all its state on the stack. */
#include "emu/loader/names.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

/* The demangler's stack grows with the symbol. Its text can double with every few characters. */
enum { LONGEST_SYMBOL = 8 << 10, LONGEST_NAME = 64 << 10 };

typedef struct {
    char text[LONGEST_NAME];
    size_t length;
    jmp_buf too_long;
} name_buffer;

static void append(const char *piece, size_t length, void *context) {
    name_buffer *name = context;
    if (length >= sizeof name->text - name->length)
        longjmp(name->too_long, 1);
    memcpy(name->text + name->length, piece, length);
    name->length += length;
}

static bool demangle_into(name_buffer *name, const char *symbol, int options) {
    if (!qc_starts_with(symbol, "_Z") || strlen(symbol) > LONGEST_SYMBOL)
        return false;
    name->length = 0;
    if (setjmp(name->too_long))
        return false;
    /* The demangler's own limit is 1,024 characters, which libraries of templates pass. */
    return cplus_demangle_v3_callback(symbol, options | DMGL_NO_RECURSE_LIMIT, append, name);
}

static const char *demangle(qc_arena *arena, const char *symbol, int options) {
    name_buffer name;
    return demangle_into(&name, symbol, options) ? qc_substring(arena, name.text, name.length) : symbol;
}

const char *qc_demangle(qc_arena *arena, const char *symbol) {
    return demangle(arena, symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
}

static const char *without_spaces(qc_arena *arena, const char *text) {
    char *copy = qc_allocate(arena, strlen(text) + 1, 1);
    for (char *end = copy; *text; text++)
        if (*text != ' ')
            *end++ = *text;
    return copy;
}

static const char *without_template_arguments(qc_arena *arena, const char *name) {
    if (!qc_ends_with(name, ">"))
        return name;
    int depth = 0;
    for (size_t at = strlen(name); at-- > 0;) {
        depth += (name[at] == '>') - (name[at] == '<');
        if (depth == 0)
            return qc_substring(arena, name, at);
    }
    return name;
}

static qc_name_match match_demangled(qc_arena *arena, const char *typed, const char *symbol) {
    const char *whole = without_spaces(arena, qc_demangle(arena, symbol));
    if (qc_equal(typed, whole))
        return QC_NAME_WHOLE;
    const char *name = without_spaces(arena, demangle(arena, symbol, DMGL_ANSI));
    const char *const forms[] = {whole, name, without_template_arguments(arena, name)};
    const char *in_namespace = qc_format(arena, "::%s", typed);
    for (size_t i = 0; i < QC_COUNT(forms); i++)
        if (qc_equal(forms[i], typed) || qc_ends_with(forms[i], in_namespace))
            return QC_NAME_PART;
    return QC_NAME_OTHER;
}

qc_name_match qc_match_name(const char *typed, const char *symbol) {
    if (qc_equal(typed, symbol))
        return QC_NAME_WHOLE;
    qc_arena *scratch = qc_arena_new();
    qc_name_match match = match_demangled(scratch, without_spaces(scratch, typed), symbol);
    qc_arena_free(scratch);
    return match;
}
