#include "cli/full/array_formats.h"

#include <string.h>

#include "base/text.h"

/* The name of the first file in a ZIP archive (PKWARE's APPNOTE, 4.3.7), or "". */
static const char *first_zip_member(qc_arena *arena, const char *file, size_t size) {
    enum { LENGTH_OFFSET = 26, NAME_OFFSET = 30 };
    uint16_t length;
    if (size < NAME_OFFSET || !qc_starts_with(file, "PK\3\4"))
        return "";
    memcpy(&length, file + LENGTH_OFFSET, sizeof length);
    return length <= size - NAME_OFFSET ? qc_substring(arena, file + NAME_OFFSET, length) : "";
}

/* A pickle starts with its protocol's number, and soon names the module of its class. From protocol 4 on it
 * is set in frames, and so shows even if it holds a plain list. */
static bool is_pickle(const char *file, size_t size) {
    enum { NEAR = 64 };
    if (size < 4 || file[0] != '\x80' || file[1] < 2 || file[1] > 5 || file[size - 1] != '.')
        return false;
    return (file[1] >= 4 && file[2] == '\x95') || memmem(file, size < NEAR ? size : NEAR, "numpy", 5);
}

const char *qc_array_format(qc_arena *arena, const char *file, size_t size) {
    const char *member = first_zip_member(arena, file, size);
    if (qc_ends_with(member, ".npy"))
        return "a .npz archive";
    if (qc_ends_with(member, "data.pkl"))
        return "a file of torch.save";
    if (qc_starts_with(file, "\x89HDF\r\n\x1a\n"))
        return "an HDF5 file";
    if (qc_starts_with(file, "MATLAB "))
        return "a MATLAB file";
    if (is_pickle(file, size))
        return "a Python pickle";
    /* A 64-bit length, and then that much JSON. */
    uint64_t length = size;
    if (size > sizeof length)
        memcpy(&length, file, sizeof length);
    if (length < size && qc_starts_with(file + sizeof length, "{\"") &&
        strstr(file + sizeof length, "\"dtype\""))
        return "a safetensors file";
    return NULL;
}

/* As numpy.savetxt, a spreadsheet or a JSON writer leaves them: numbers with something between or after
 * them, below at most one line of headings. */
static bool is_numbers_as_text(const char *file, size_t size) {
    static const char separators[] = ",; \t\r\n[]";
    static const char characters[] = ",; \t\r\n[]\"0123456789+-.eE"
                                     "infINFaAty"; /* of inf, nan and their longer spellings */
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)file[i] < ' ' && file[i] != '\t' && file[i] != '\r' && file[i] != '\n')
            return false;
    const char *numbers = file;
    if (numbers[strspn(numbers, characters)])
        numbers += strcspn(numbers, "\n");
    return !numbers[strspn(numbers, characters)] && strlen(numbers) >= 4 && strpbrk(numbers, "0123456789") &&
           strpbrk(numbers, separators);
}

const char *qc_general_format(const char *file, size_t size) {
    if (qc_starts_with(file, "\x1f\x8b\x08"))
        return "compressed by gzip";
    if (qc_starts_with(file, "\x28\xb5\x2f\xfd"))
        return "compressed by zstd";
    if (qc_starts_with(file, "\3757zXZ"))
        return "compressed by xz";
    if (size > 4 && qc_starts_with(file, "BZh") && qc_starts_with(file + 4, "1AY&SY"))
        return "compressed by bzip2";
    if (qc_starts_with(file, "PK\3\4"))
        return "a ZIP archive";
    return is_numbers_as_text(file, size) ? "numbers written as text" : NULL;
}
