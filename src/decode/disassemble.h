/* LLVM's view of machine code: its assembly text, and the code in an ELF file. */
#ifndef QC_DECODE_DISASSEMBLE_H
#define QC_DECODE_DISASSEMBLE_H

#include "base/diagnostic.h"
#include "decode/target.h"

/* It serves one thread at a time. */
typedef struct qc_disassembler qc_disassembler;

/* NULL, with a diagnostic, if LLVM was built without AMD GPUs. */
qc_disassembler *qc_disassembler_new(const qc_target *target, unsigned lanes, qc_diagnostics *diagnostics);
void qc_disassembler_free(qc_disassembler *disassembler);
/* The text of the instruction that the code starts with, and its length in bytes. NULL if LLVM refuses it. */
const char *qc_disassemble(qc_arena *arena, qc_disassembler *disassembler, const uint8_t *code, size_t size,
                           size_t *length);

#endif
