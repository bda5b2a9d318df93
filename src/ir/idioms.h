/* Finds the bit-by-bit loops that the manuals write for counting and searching, once they are unrolled. */
#ifndef QC_IR_IDIOMS_H
#define QC_IR_IDIOMS_H

#include "ir/program.h"

/* Replaces each such chain in a program by one operation with the same value. */
void qc_replace_idioms(qc_arena *arena, qc_program *program);

#endif
