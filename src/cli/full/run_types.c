#include "cli/full/run_types.h"

#include "emu/loader/names.h"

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
    qc_array_element wanted = {parameter->element_kind, parameter->element_bits};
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
    /* An integer that is wider than the element fills a vector with its bits. */
    if (given->element.width != wanted.width)
        return is_float(given->element) ? "give its elements as an array, with value:PATH" : NULL;
    if (is_float(given->element) != is_float(wanted))
        return qc_format(arena, "give %s:VALUE", name);
    if (given->needs_its_sign && given->element.kind != wanted.kind)
        return qc_format(arena, "the value does not fit in %s", name);
    return NULL;
}

/* Only a kernel that is known to take chars is likely to want text, or a compressed file, as it stands.
 * `parameter` is NULL if nothing is known of it. */
static bool check_format(qc_cli *cli, const qc_run_type *given, const qc_parameter *parameter) {
    if (!given->format || (parameter && parameter->element_bits == 8))
        return true;
    return qc_error(&cli->diagnostics,
                    "--arg %s: the file is %s. Save the array with numpy.save; or, if the kernel is to read "
                    "these very bytes, save them as an array of u8",
                    given->spec, given->format);
}

bool qc_check_run_types(qc_cli *cli, const qc_run_arguments *arguments, const qc_kernel_summary *kernel) {
    bool is_described = kernel->parameter_count == arguments->types.count;
    for (size_t i = 0; i < arguments->types.count; i++) {
        const qc_run_type *given = &arguments->types.items[i];
        const qc_parameter *parameter = is_described ? &kernel->parameters[i] : NULL;
        if (!check_format(cli, given, parameter))
            return false;
        if (!parameter)
            continue;
        if (!given->is_buffer && arguments->values.items[i].size != parameter->size)
            continue;
        const char *problem = mismatch(cli->arena, given, parameter);
        if (problem)
            return qc_error(&cli->diagnostics, "--arg %s: argument %zu of '%s' is %s: %s", given->spec, i + 1,
                            qc_demangle(cli->arena, kernel->name),
                            parameter->type_name ? parameter->type_name : "a pointer", problem);
    }
    return true;
}
