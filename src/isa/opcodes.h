/* The core models' opcode numbers and bit fields, from the tables in corpus/core (docs/decoding.md). */
#ifndef QC_ISA_OPCODES_H
#define QC_ISA_OPCODES_H

#include "isa/manual.h"

/* The ISAs that have tables, in the order of their names: "cdna2", "cdna3"... */
qc_strings qc_tabled_isas(qc_arena *arena);
/* Appends an ISA's encodings to a manual, and an entry with no text for each opcode. The entries come format
 * by format and by number, with the long form of an instruction after the short one. */
bool qc_opcodes_read(qc_arena *arena, const char *isa, qc_manual *manual, qc_diagnostics *diagnostics);

#endif
