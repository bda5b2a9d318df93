/* LLVM's assembly text for machine code. */
#ifndef QC_ASM_LLVM_DISASSEMBLE_H
#define QC_ASM_LLVM_DISASSEMBLE_H

#include <stdint.h>

#include "isa/target.h"

typedef struct {
    const uint8_t *bytes;
    size_t size;
    const char *text; /* the result: NULL if LLVM takes the bytes for no instruction */
} qc_disassembly;

/* Fills in the text of each instruction. It forks, as base/pool.h does, so no other thread may be at work. */
void qc_disassemble(qc_arena *arena, const qc_target *target, unsigned lanes, qc_disassembly *instructions,
                    size_t count);

#endif
