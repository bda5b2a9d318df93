/* What a verdict takes for granted, in the words that users read (docs/diff.md). */
#ifndef QC_PROVE_ASSUMPTIONS_H
#define QC_PROVE_ASSUMPTIONS_H

#include "prove/miter.h"

/* Adds one, unless the verdict has it. */
void qc_add_assumption(qc_arena *arena, qc_verdict *verdict, const char *text);
/* Adds all that the miters rest on. There is one for each wave size that was proved, narrowest first. */
void qc_list_assumptions(const qc_miter *const *miters, size_t count, qc_verdict *verdict);

#endif
