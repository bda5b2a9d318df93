/* The header is a magic string, a version, a length, and the text of a Python dictionary. */
#include "cli/full/npy.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/number.h"

static const char magic[] = "\x93NUMPY";
enum { MAGIC_SIZE = sizeof magic - 1, LENGTH_OFFSET = MAGIC_SIZE + 2, ALIGNMENT = 64 };

/* The text from a key's value on, or "". */
static const char *value_of(const char *dictionary, const char *key) {
    const char *found = strstr(dictionary, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

bool qc_element_named(const char *name, qc_array_element *element) {
    uint64_t width = 0;
    if (!*name || !strchr("uif", *name) || name[1] == '0' || !qc_read_whole_number(name + 1, 8, 64, &width))
        return false;
    if ((width & (width - 1)) != 0 || (*name == 'f' && width == 8))
        return false;
    *element = (qc_array_element){*name, (unsigned)width};
    return true;
}

bool qc_is_npy(const char *file, size_t size) {
    return size >= MAGIC_SIZE && memcmp(file, magic, MAGIC_SIZE) == 0;
}

/* Moves past digits. UINT64_MAX if they are no number. */
static uint64_t take_count(qc_arena *arena, const char **text) {
    size_t digits = strspn(*text, "0123456789");
    uint64_t count;
    bool fits = qc_read_whole_number(qc_substring(arena, *text, digits), 0, UINT32_MAX + UINT64_C(1), &count);
    *text += digits;
    return fits ? count : UINT64_MAX;
}

static qc_array_element element_of(char kind, unsigned width, unsigned long_axes) {
    if (kind == 'V' || (kind == 'u' && width == 8 && long_axes <= 1))
        return (qc_array_element){0};
    if (kind == 'c')
        return (qc_array_element){'f', width / 2};
    return kind == 'b' ? (qc_array_element){'u', width} : (qc_array_element){kind, width};
}

static const char *read_dictionary(qc_arena *arena, const char *dictionary, uint64_t size,
                                   qc_array_element *element) {
    const char *type = value_of(dictionary, "descr"), *shape = value_of(dictionary, "shape");
    if (!*type || !strchr("<|=>", *type) || !type[1] || !strchr("biufcV", type[1]) || *shape != '(')
        return "its elements are not plain numbers";
    if (*type == '>')
        return "it is big-endian";
    const char *digits = type + 2;
    uint64_t element_size = take_count(arena, &digits), needed = element_size;
    unsigned long_axes = 0;
    for (shape += strspn(shape, "( "); isdigit((unsigned char)*shape); shape += strspn(shape, "L, ")) {
        uint64_t length = take_count(arena, &shape);
        long_axes += length > 1;
        if (__builtin_mul_overflow(needed, length, &needed))
            needed = UINT64_MAX;
    }
    if (long_axes > 1 && qc_starts_with(value_of(dictionary, "fortran_order"), "True"))
        return "it is in Fortran order; save numpy.ascontiguousarray of it";
    *element = element_of(type[1], (unsigned)element_size * 8, long_axes);
    return needed == size ? NULL : "its size is not the one that its header gives";
}

bool qc_npy_read_header(qc_arena *arena, const char *path, const char *file, size_t size,
                        qc_npy_header *header, qc_diagnostics *diagnostics) {
    if (size < LENGTH_OFFSET + 4 || !qc_is_npy(file, size))
        return qc_error_in(diagnostics, path, 0, "this is not a .npy file");
    uint32_t length = 0;
    size_t start = LENGTH_OFFSET + (file[MAGIC_SIZE] == 1 ? 2 : 4);
    memcpy(&length, file + LENGTH_OFFSET, start - LENGTH_OFFSET);
    header->size = start + length;
    const char *problem = "its header is cut off";
    if (header->size <= size)
        problem = read_dictionary(arena, qc_substring(arena, file + start, length), size - header->size,
                                  &header->element);
    return !problem || qc_error_in(diagnostics, path, 0, "cannot use the array: %s", problem);
}

void qc_npy_write_header(qc_array_element element, uint64_t size, qc_text *out) {
    unsigned element_size = element.width / 8;
    assert(element_size && size % element_size == 0);
    const char *dictionary =
        qc_format(out->arena, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (%" PRIu64 ",), }",
                  element_size == 1 ? '|' : '<', element.kind, element_size, size / element_size);
    uint16_t length = 2 * ALIGNMENT - LENGTH_OFFSET - 2;
    qc_text_add(out, magic);
    qc_text_add_bytes(out, "\1\0", 2);
    qc_text_add_bytes(out, &length, sizeof length);
    qc_text_format(out, "%-*s\n", length - 1, dictionary);
}
