/* What the readers of compiled files share. */
#ifndef QC_EMU_LOADER_ELF_FILE_H
#define QC_EMU_LOADER_ELF_FILE_H

#include <libelf.h>

#include "base/arena.h"

/* The types of relocation in LLVM's "User Guide for AMDGPU Backend". */
enum {
    QC_R_ABS32_LO = 1,
    QC_R_ABS32_HI,
    QC_R_ABS64,
    QC_R_REL32,
    QC_R_REL64,
    QC_R_ABS32,
    QC_R_GOTPCREL,
    QC_R_GOTPCREL32_LO,
    QC_R_GOTPCREL32_HI,
    QC_R_REL32_LO,
    QC_R_REL32_HI,
    QC_R_RELATIVE64 = 13,
    QC_R_REL16,
};

/* libelf's view of an ELF file or an archive, which the arena closes. NULL if the bytes are damaged. */
Elf *qc_open_elf(qc_arena *arena, const void *bytes, size_t size);

#endif
