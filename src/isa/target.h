/* GPUs, as the corpus's @declare sections list them. */
#ifndef QC_ISA_TARGET_H
#define QC_ISA_TARGET_H

#include "isa/corpus.h"

typedef struct {
    const char *name;    /* as LLVM has it: "gfx1100" */
    const char *isa;     /* "rdna3"; NULL for a GPU that qcode knows only by name */
    unsigned machine;    /* the low byte of an ELF header's flags */
    unsigned first_llvm; /* the first version of LLVM to know it, or 0 for one older than qcode supports */
    bool from_user;
} qc_target;

/* The user's come first, so that they win. */
typedef QC_LIST(qc_target) qc_targets;

/* Appends the GPUs of some sections. */
bool qc_targets_read(qc_arena *arena, const qc_sections *sections, qc_targets *targets,
                     qc_diagnostics *diagnostics);
/* The GPUs of the built-in corpus and of a folder, which may be NULL. A folder with an error is left out:
 * opening an ISA reports it. */
qc_targets qc_targets_load(qc_arena *arena, const char *corpus_folder);

/* Each returns NULL if there is none. */
const qc_target *qc_target_named(const qc_targets *targets, const char *name);
const qc_target *qc_target_of_machine(const qc_targets *targets, unsigned machine);
/* The GPU that stands for an ISA: the first that it declares. */
const qc_target *qc_target_of_isa(const qc_targets *targets, const char *isa);

/* Whether qcode has the GPU's ISA. If not, the error names the GPU. `path` may be NULL. */
bool qc_target_require_isa(const qc_target *target, const char *path, qc_diagnostics *diagnostics);
/* Why the LLVM in use cannot assemble or disassemble for a GPU, or NULL if it can. */
const char *qc_target_beyond_llvm(qc_arena *arena, const qc_target *target);

#endif
