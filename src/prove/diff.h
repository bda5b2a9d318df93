/* Compares two whole ISAs: pairs their instructions by name, then by behaviour, then by spelling, and gives a
 * comparison for each pair and for each instruction that is left over. */
#ifndef QC_PROVE_DIFF_H
#define QC_PROVE_DIFF_H

#include "prove/compare.h"

/* In the order of the first manual, then what the second adds. It is the same for any number of jobs. */
qc_comparisons qc_diff(qc_arena *arena, const qc_isa *a, const qc_isa *b, const qc_diff_options *options);
/* How the modifiers and MODE fields differ. Each comparison has a topic. */
qc_comparisons qc_diff_modifiers(qc_arena *arena, const qc_isa *a, const qc_isa *b,
                                 const qc_diff_options *options);

#endif
