/* Which halves of which registers a program reads and writes. */
#ifndef QC_EMU_CHECK_USES_H
#define QC_EMU_CHECK_USES_H

#include "emu/check/tap.h"

/* Fills in a tap's `uses`, and what it says of idle lanes and of registers that are set by number. `terms` is
 * a copy of the program's table, which this adds to. */
void qc_find_uses(qc_arena *arena, qc_tap *tap, const qc_lowered *lowered, qc_terms *terms);

/* Whether a guard of the program holds only in lanes that EXEC enables. */
bool qc_is_under_exec(const qc_lowered *lowered, qc_term guard);

#endif
