/* What tells a compiled file from text, and reading a file that may be either. */
#ifndef QC_BASE_COMPILED_H
#define QC_BASE_COMPILED_H

#include "base/diagnostic.h"

/* A library with code for many GPUs is far larger than any text. */
#define QC_LARGEST_COMPILED_FILE ((size_t)4 << 30)

typedef enum {
    QC_NOT_COMPILED,
    QC_COMPILED_ELF,
    QC_COMPILED_ARCHIVE,
    QC_COMPILED_BUNDLE,
    QC_COMPILED_COMPRESSED_BUNDLE,
    QC_COMPILED_OFFLOAD_BINARY,
} qc_compiled_format;

qc_compiled_format qc_compiled_format_of(const void *bytes, size_t size);
bool qc_is_elf(const void *bytes, size_t size);
/* Looks at the start of a regular file. A pipe is left unread, and gives false. */
bool qc_is_compiled_file(const char *path);
/* qc_read_file, with the higher limit if the file is compiled. */
char *qc_read_code_file(qc_arena *arena, const char *path, size_t *size, qc_diagnostics *diagnostics);

#endif
