/* Clang writes the name of each parameter's type for OpenCL C. HIP's metadata has none, and a structure or a
 * user's own typedef does not show its elements, so these pass. */
#include "cli/full/run_types.h"

#include <string.h>

/* The element of "uint32_t" and the other exact-width names of stdint.h. */
static qc_array_element exact_width_element(qc_arena *arena, const char *name) {
    for (unsigned width = 8; width <= 64; width *= 2)
        if (qc_equal(name + (*name == 'u'), qc_format(arena, "int%u_t", width)))
            return (qc_array_element){*name, width};
    return (qc_array_element){0};
}

/* The element of a type such as "float", "float4" or "float4*". Its kind is 0 if that is not known. */
static qc_array_element element_of(qc_arena *arena, const char *type_name) {
    static const struct {
        const char *name;
        qc_array_element element;
    } types[] = {
        {"char", {'i', 8}},  {"uchar", {'u', 8}},  {"short", {'i', 16}},  {"ushort", {'u', 16}},
        {"int", {'i', 32}},  {"uint", {'u', 32}},  {"long", {'i', 64}},   {"ulong", {'u', 64}},
        {"half", {'f', 16}}, {"float", {'f', 32}}, {"double", {'f', 64}},
    };
    qc_strings lengths = qc_split(arena, "2 3 4 8 16", " ");
    const char *name = qc_substring(arena, type_name, strlen(type_name) - qc_ends_with(type_name, "*"));
    qc_array_element exact = exact_width_element(arena, name);
    if (exact.kind)
        return exact;
    for (size_t i = 0; i < QC_COUNT(types); i++) {
        if (!qc_starts_with(name, types[i].name))
            continue;
        const char *length = name + strlen(types[i].name);
        if (!*length || qc_contains(&lengths, length))
            return types[i].element;
    }
    return (qc_array_element){0};
}

static bool is_float(qc_array_element element) {
    return element.kind == 'f';
}

/* An array's sign is not checked, and a pointer to char may point at anything, as in C. */
static bool array_fits(qc_array_element given, qc_array_element wanted) {
    return wanted.width == 8 || (is_float(given) == is_float(wanted) && given.width == wanted.width);
}

/* Returns what is wrong, or NULL. */
static const char *mismatch(qc_arena *arena, const qc_run_type *given, const qc_parameter *parameter) {
    bool is_pointer = qc_equal(parameter->kind, "global_buffer");
    if (is_pointer && !given->is_buffer)
        return is_float(given->element) ? "give a buffer" : NULL;
    qc_array_element wanted = element_of(arena, parameter->type_name ? parameter->type_name : "");
    if (!wanted.kind || (!is_pointer && !qc_equal(parameter->kind, "by_value")))
        return NULL;
    const char *name = qc_format(arena, "%c%u", wanted.kind, wanted.width);
    if (given->is_buffer && !is_pointer)
        return !is_float(wanted) && wanted.width == 64 ? NULL : qc_format(arena, "give %s:VALUE", name);
    if (!given->element.kind)
        return NULL;
    if (given->is_array && array_fits(given->element, wanted))
        return NULL;
    if (given->is_array)
        return qc_format(arena,
                         "the array holds %c%u. Make it %s, with NumPy's astype, or view to keep its bits",
                         given->element.kind, given->element.width, name);
    /* A scalar that is wider than the element fills a vector with its bits. */
    if (given->element.width != wanted.width)
        return NULL;
    if (is_float(given->element) != is_float(wanted))
        return qc_format(arena, "give %s:VALUE", name);
    if (given->needs_its_sign && given->element.kind != wanted.kind)
        return qc_format(arena, "the value does not fit in %s", name);
    return NULL;
}

bool qc_check_run_types(qc_cli *cli, const qc_run_arguments *arguments, const qc_kernel_info *kernel) {
    if (kernel->explicit.count != arguments->types.count)
        return true;
    for (size_t i = 0; i < arguments->types.count; i++) {
        const qc_run_type *given = &arguments->types.items[i];
        const qc_parameter *parameter = &kernel->explicit.items[i];
        if (!given->is_buffer && arguments->values.items[i].size != parameter->size)
            continue;
        const char *problem = mismatch(cli->arena, given, parameter);
        if (problem)
            return qc_error(&cli->diagnostics, "--arg %s: argument %zu of '%s' is %s: %s", given->spec, i + 1,
                            kernel->name, parameter->type_name ? parameter->type_name : "a pointer", problem);
    }
    return true;
}
