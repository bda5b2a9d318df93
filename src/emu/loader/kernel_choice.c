#include "emu/loader/kernel_choice.h"

#include <ctype.h>
#include <string.h>

#include "base/map.h"
#include "base/number.h"
#include "emu/loader/names.h"

enum { MOST_LISTED = 50 };

typedef QC_LIST(const qc_kernel_name *) candidates;

/* Whether one symbol may be different kernels in two units. Any other is one function to C++, as a template's
 * instance is. Static names are mangled with an L before their length, and unnamed types with a $. */
static bool may_be_private(const char *symbol) {
    if (!qc_starts_with(symbol, "_Z") || strstr(symbol, "_GLOBAL__N") || strchr(symbol, '$'))
        return true;
    for (const char *at = symbol; (at = strchr(at, 'L')); at++)
        if (isdigit((unsigned char)at[1]))
            return true;
    return false;
}

static qc_name_match match_of(const qc_kernel_name *kernel, const char *typed, bool by_symbol) {
    if (by_symbol)
        return qc_equal(kernel->symbol, typed) ? QC_NAME_WHOLE : QC_NAME_OTHER;
    if (kernel->is_automatic)
        return QC_NAME_OTHER;
    return typed ? qc_match_name(typed, kernel->symbol) : QC_NAME_WHOLE;
}

/* Those that fit best. `unit` counts from 1, and 0 is any. */
static candidates gather(qc_arena *arena, const qc_kernel_names *kernels, const char *typed, uint64_t unit,
                         bool by_symbol) {
    candidates found = {0};
    qc_map seen = {.arena = arena};
    qc_name_match best = QC_NAME_PART;
    for (size_t i = 0; i < kernels->count; i++) {
        const qc_kernel_name *kernel = &kernels->items[i];
        if ((unit && kernel->unit + 1 != unit) ||
            (qc_map_get(&seen, kernel->symbol) && !may_be_private(kernel->symbol)))
            continue;
        qc_name_match match = match_of(kernel, typed, by_symbol);
        if (match < best)
            continue;
        if (match > best)
            found.count = 0;
        best = match;
        qc_map_put(&seen, kernel->symbol, kernel);
        QC_PUSH(arena, &found, kernel);
    }
    return found;
}

static candidates fitting(qc_arena *arena, const qc_kernel_names *kernels, const char *typed) {
    if (!typed)
        return gather(arena, kernels, NULL, 0, false);
    const char *mark = strrchr(typed, '@');
    uint64_t unit = 0;
    if (mark && qc_read_whole_number(mark + 1, 1, UINT32_MAX, &unit))
        typed = qc_substring(arena, typed, (size_t)(mark - typed));
    /* A runtime asks for each of thousands of kernels by its symbol, and so needs none demangled. */
    candidates found = gather(arena, kernels, typed, unit, true);
    return found.count ? found : gather(arena, kernels, typed, unit, false);
}

/* A name that chooses the kernel, and no other of the list. */
static const char *spelling_of(qc_arena *arena, const candidates *list, const qc_kernel_name *kernel) {
    const char *name = qc_demangle(arena, kernel->symbol);
    bool has_namesake = false;
    for (size_t i = 0; i < list->count; i++) {
        const qc_kernel_name *other = list->items[i];
        if (other == kernel || qc_match_name(name, other->symbol) != QC_NAME_WHOLE)
            continue;
        if (other->unit == kernel->unit)
            return kernel->symbol;
        has_namesake = true;
    }
    return has_namesake ? qc_format(arena, "%s@%zu", name, kernel->unit + 1) : name;
}

static const char *listed(qc_arena *arena, candidates list) {
    size_t hidden = list.count > MOST_LISTED ? list.count - MOST_LISTED : 0;
    list.count -= hidden;
    qc_text text = {.arena = arena};
    for (size_t i = 0; i < list.count; i++)
        qc_text_format(&text, "%s%s", i ? ", " : "", spelling_of(arena, &list, list.items[i]));
    if (hidden)
        qc_text_format(&text, ", and %zu more", hidden);
    return qc_text_string(&text);
}

const qc_kernel_name *qc_choose_kernel(qc_arena *arena, const char *path, const qc_kernel_names *kernels,
                                       const char *typed, qc_diagnostics *diagnostics) {
    candidates found = fitting(arena, kernels, typed);
    if (found.count == 1)
        return found.items[0];
    candidates all = fitting(arena, kernels, NULL);
    if (all.count == 0)
        qc_error_in(diagnostics, path, 0, "the file has no kernel to launch, only functions or data");
    else if (!typed)
        qc_error_in(diagnostics, path, 0, "name one of the kernels: %s", listed(arena, all));
    else if (found.count)
        qc_error_in(diagnostics, path, 0, "'%s' is ambiguous: name one of %s", typed, listed(arena, found));
    else
        qc_error_in(diagnostics, path, 0, "there is no kernel '%s'; the file has %s", typed,
                    listed(arena, all));
    return NULL;
}
