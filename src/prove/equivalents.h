/* Finds the instructions that do what a text does. */
#ifndef QC_PROVE_EQUIVALENTS_H
#define QC_PROVE_EQUIVALENTS_H

#include "prove/compare.h"

/* Compares a subject with each instruction of its ISA that behaves as it does on some fixed inputs. Those are
 * the second sides. There are none, and a diagnostic, if the subject cannot be searched for. */
typedef qc_comparisons qc_equivalents_finder(qc_arena *arena, const qc_subject *subject,
                                             const qc_diff_options *options, qc_diagnostics *diagnostics);
qc_equivalents_finder qc_find_equivalents;

#endif
