/* What each source code means in an ISA, from the @code lines of @encoding sections. This needs no encoding
 * tables. */
#ifndef QC_ASM_SOURCES_H
#define QC_ASM_SOURCES_H

#include "asm/portable/portable.h"
#include "isa/isa.h"

/* The ISA's @encoding sections in the order of the files, with the user's last. */
qc_sections qc_encoding_sections(qc_arena *arena, const qc_isa *isa);
/* An array of QC_CODE_VGPR elements. NULL on failure. */
const qc_source_code *qc_read_source_codes(qc_arena *arena, const qc_isa *isa, qc_diagnostics *diagnostics);

#endif
