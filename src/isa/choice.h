/* Which ISA a GPU's name stands for. */
#ifndef QC_ISA_CHOICE_H
#define QC_ISA_CHOICE_H

#include "isa/target.h"

/* What qc_isa_open takes for a name that a user gave or that a file states. A GPU's name means its ISA's
 * imported manual, or else its core model, which gives a warning. Any other name is returned as it is, and so
 * is that of an imported ISA. NULL, with an error, for a GPU whose ISA qcode does not know. */
const char *qc_choose_isa(qc_arena *arena, const qc_targets *targets, const char *name,
                          qc_diagnostics *diagnostics);
/* The same, for a caller that has no list of GPUs. It reads one only if the name may be a GPU's. */
const char *qc_choose_isa_in(qc_arena *arena, const char *corpus_folder, const char *name,
                             qc_diagnostics *diagnostics);

#endif
