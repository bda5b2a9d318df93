/* The bits of an instruction's encodings, as the decoder reads them: the manual's tables with their
 * corrections. */
#ifndef QC_REPORT_DIAGRAM_H
#define QC_REPORT_DIAGRAM_H

#include "asm/decode.h"

/* Bits within one word that belong to the same fields. */
typedef struct {
    const char *name;  /* "NEG/BLGP" where fields overlap; "" for unused bits */
    const char *value; /* that this instruction gives them, or "" */
    unsigned high, low;
} qc_cell;

typedef struct {
    const char *format;
    unsigned opcode;
    QC_LIST(qc_cell) cells; /* word by word, each from its top bit; none where the ISA has no table */
} qc_diagram;
typedef QC_LIST(qc_diagram) qc_diagrams;

/* One for each encoding of an instruction. `decoder` may be NULL. */
qc_diagrams qc_diagrams_of(qc_arena *arena, const qc_isa *isa, const qc_decoder *decoder, const char *name);
/* In ASCII. */
const char *qc_diagram_text(qc_arena *arena, const qc_diagram *diagram);
/* With a line for each field. */
const char *qc_diagram_list(qc_arena *arena, const qc_diagram *diagram);

#endif
