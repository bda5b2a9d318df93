/* An instruction as two programs: one for the usual modifiers and MODE, and one for every case. */
#ifndef QC_CODEGEN_SPECIALISE_H
#define QC_CODEGEN_SPECIALISE_H

#include "codegen/kernel.h"
#include "ir/lower.h"

/* The program for the usual case of `general`, which was lowered with nothing fixed. Adds the premises that
 * it relies on; where there are none, it is the general program itself. */
const qc_program *qc_specialise(qc_arena *arena, const qc_subject *subject, qc_reading reading,
                                const qc_lowered *general, qc_specialisation *specialisation);

#endif
