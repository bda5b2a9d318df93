/* Compares two ISAs whose names have nothing in common, by what their instructions do. */
#ifndef QC_PROVE_BEHAVIOUR_H
#define QC_PROVE_BEHAVIOUR_H

#include "prove/compare.h"
#include "record/porting.h"

/* Whether just one of the two has instances (isa/instance.h). */
bool qc_are_of_two_vendors(const qc_isa *a, const qc_isa *b);
/* A row for each pair, in the order of the ISA that has instances, and one for each instruction left over. */
qc_porting_table qc_diff_by_behaviour(qc_arena *arena, const qc_isa *a, const qc_isa *b,
                                      const qc_diff_options *options);

#endif
