/* NumPy's .npy files: a header that gives the type and shape of an array, and then its bytes. */
#ifndef QC_CLI_FULL_NPY_H
#define QC_CLI_FULL_NPY_H

#include "base/diagnostic.h"

/* The type of an element, with NumPy's letters: 'u', 'i' or 'f'. Plain bytes have kind 0. */
typedef struct {
    char kind;
    unsigned width; /* in bits */
} qc_array_element;

typedef struct {
    size_t size; /* of the header, in bytes */
    qc_array_element element;
} qc_npy_header;

/* Reads a name such as "f32" or "u8". */
bool qc_element_named(const char *name, qc_array_element *element);

bool qc_is_npy(const char *file, size_t size);
/* Reads the header, and checks that the rest is a whole little-endian array in C order. A row of u8 counts as
 * plain bytes, and a complex number as two floats. */
bool qc_npy_read_header(qc_arena *arena, const char *path, const char *file, size_t size,
                        qc_npy_header *header, qc_diagnostics *diagnostics);
/* Appends the header for `size` bytes as a row of elements. The size is a multiple of theirs. */
void qc_npy_write_header(qc_array_element element, uint64_t size, qc_text *out);

#endif
