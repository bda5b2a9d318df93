/* What tells a compiled file from text. */
#ifndef QC_BASE_ELF_H
#define QC_BASE_ELF_H

#include <elf.h>
#include <stdbool.h>
#include <string.h>

static inline bool qc_is_elf(const void *file, size_t size) {
    return size >= SELFMAG && memcmp(file, ELFMAG, SELFMAG) == 0;
}

#endif
