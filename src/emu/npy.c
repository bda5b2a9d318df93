/* The header is a magic string, a version, a length, and the text of a Python dictionary. */
#include "emu/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_SIZE = sizeof magic - 1, LENGTH_OFFSET = MAGIC_SIZE + 2, ALIGNMENT = 64 };

/* The text from a key's value on, or "". */
static const char *value_of(const char *dictionary, const char *key) {
    const char *found = strstr(dictionary, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static const char *check_array(const char *dictionary, uint64_t size) {
    const char *type = value_of(dictionary, "descr"), *shape = value_of(dictionary, "shape");
    if (!*type || !strchr("<|=>", *type) || !type[1] || !strchr("biufcV", type[1]) || *shape != '(')
        return "its elements are not plain numbers";
    if (*type == '>')
        return "it is big-endian";
    uint64_t needed = strtoull(type + 2, NULL, 10);
    unsigned long_axes = 0;
    for (shape += strspn(shape, "( "); isdigit((unsigned char)*shape);) {
        char *end;
        uint64_t length = strtoull(shape, &end, 10);
        long_axes += length > 1;
        if (__builtin_mul_overflow(needed, length, &needed))
            needed = UINT64_MAX;
        shape = end + strspn(end, "L, ");
    }
    if (long_axes > 1 && qc_starts_with(value_of(dictionary, "fortran_order"), "True"))
        return "it is in Fortran order; save numpy.ascontiguousarray of it";
    return needed == size ? NULL : "its size is not the one that its header gives";
}

bool qc_npy_read_header(qc_arena *arena, const char *path, const char *file, size_t size, size_t *header_size,
                        qc_diagnostics *diagnostics) {
    if (size < LENGTH_OFFSET + 4 || memcmp(file, magic, MAGIC_SIZE) != 0)
        return qc_error_in(diagnostics, path, 0, "this is not a .npy file");
    uint32_t length = 0;
    size_t start = LENGTH_OFFSET + (file[MAGIC_SIZE] == 1 ? 2 : 4);
    memcpy(&length, file + LENGTH_OFFSET, start - LENGTH_OFFSET);
    *header_size = start + length;
    const char *problem = *header_size > size
                              ? "its header is cut off"
                              : check_array(qc_substring(arena, file + start, length), size - *header_size);
    return !problem || qc_error_in(diagnostics, path, 0, "cannot use the array: %s", problem);
}

bool qc_npy_write_header(const char *element, uint64_t size, qc_text *out) {
    qc_strings known = qc_split(out->arena, "u8 u16 u32 u64 i8 i16 i32 i64 f16 f32 f64", " ");
    uint64_t width = qc_contains(&known, element) ? strtoull(element + 1, NULL, 10) / 8 : 0;
    if (width == 0 || size % width)
        return false;
    const char *dictionary = qc_format(
        out->arena, "{'descr': '%c%c%" PRIu64 "', 'fortran_order': False, 'shape': (%" PRIu64 ",), }",
        width == 1 ? '|' : '<', *element, width, size / width);
    uint16_t length = 2 * ALIGNMENT - LENGTH_OFFSET - 2;
    qc_text_add(out, magic);
    qc_text_add_bytes(out, "\1\0", 2);
    qc_text_add_bytes(out, &length, sizeof length);
    qc_text_format(out, "%-*s\n", length - 1, dictionary);
    return true;
}
