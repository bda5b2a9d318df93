/* Assembly text to a relocatable ELF object, by LLVM's assembler. */
#ifndef QC_ASM_LLVM_ASSEMBLE_H
#define QC_ASM_LLVM_ASSEMBLE_H

#include "isa/target.h"

typedef struct {
    const char *path, *text;
    const char *target; /* the GPU, if the text has no .amdgcn_target; or NULL */
    unsigned lanes;     /* if the text states no wave size; 0 is the GPU's default */
    bool forks;         /* the process is qcode's own, so it may fork; otherwise it runs the qcode program */
    const qc_targets *known;
} qc_assembly_source;

/* NULL on failure. */
const void *qc_assemble(qc_arena *arena, const qc_assembly_source *source, size_t *size,
                        qc_diagnostics *diagnostics);

/* The library's side runs this command of qcode-full on a GPU and its features, with the text on standard
 * input. */
#define QC_ASSEMBLE_COMMAND "assemble-for-library"
/* Appends what the program then writes to standard output. */
void qc_answer_assembly(const char *text, const char *gpu, const char *features, qc_text *out);

#endif
