/* The GPUs that each ISA describes, from corpus/targets.txt. */
#ifndef QC_DECODE_TARGET_H
#define QC_DECODE_TARGET_H

#include "base/arena.h"

typedef struct {
    const char *name; /* as LLVM has it: "gfx1100" */
    const char *isa;  /* "rdna3" */
    unsigned machine; /* the low byte of an ELF header's flags */
    unsigned first_llvm;
} qc_target;

typedef QC_LIST(qc_target) qc_targets;

qc_targets qc_all_targets(qc_arena *arena);
/* Each returns NULL if there is none. */
const qc_target *qc_target_named(qc_arena *arena, const char *name);
const qc_target *qc_target_of_machine(qc_arena *arena, unsigned machine);
/* The target that stands for an ISA, by its `like` name. */
const qc_target *qc_target_of_isa(qc_arena *arena, const char *isa);
/* Why the LLVM in use cannot assemble or disassemble for a target, or NULL if it can. */
const char *qc_target_beyond_llvm(qc_arena *arena, const qc_target *target);

#endif
