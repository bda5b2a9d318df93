/* Assembly text to a relocatable ELF object, by LLVM's assembler. */
#ifndef QC_EMU_ASSEMBLE_H
#define QC_EMU_ASSEMBLE_H

#include "base/diagnostic.h"

/* `target`, a GPU's name, holds if the text has no .amdgcn_target, and may be NULL. `lanes` holds if the text
 * states no wave size, and is 0 for the GPU's default. Returns NULL on failure. */
void *qc_assemble(qc_arena *arena, const char *path, const char *text, const char *target, unsigned lanes,
                  size_t *size, qc_diagnostics *diagnostics);

#endif
