/* NumPy's .npy files: a header that gives the type and shape of an array, and then its bytes. */
#ifndef QC_EMU_NPY_H
#define QC_EMU_NPY_H

#include "base/diagnostic.h"

/* Finds the length of the header, and checks that the rest is a whole little-endian array in C order. */
bool qc_npy_read_header(qc_arena *arena, const char *path, const char *file, size_t size, size_t *header_size,
                        qc_diagnostics *diagnostics);
/* Appends the header for `size` bytes as a row of elements such as "f32" or "u8". Returns false if there is
 * no such type, or the bytes are not a whole number of elements. */
bool qc_npy_write_header(const char *element, uint64_t size, qc_text *out);

#endif
