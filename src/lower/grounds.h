/* The evidence of an opcode as a whole. */
#ifndef QC_LOWER_GROUNDS_H
#define QC_LOWER_GROUNDS_H

#include "lower/lower.h"

/* It is that of the program with default modifiers, since a doubt about DPP would otherwise cover every
 * vector instruction. `lowered` is the subject in that reading with nothing fixed. */
qc_grounds qc_grounds_of_opcode(qc_arena *arena, const qc_subject *subject, qc_reading reading,
                                const qc_lowered *lowered);

#endif
