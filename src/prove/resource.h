/* A buffer resource by its fields, which the corpus's table `resource` gives for each ISA. */
#ifndef QC_PROVE_RESOURCE_H
#define QC_PROVE_RESOURCE_H

#include "eval/state.h"
#include "record/verdict.h"

/* Those that are not 0, from the lowest bit up. None if the state's SBASE is no buffer resource. */
qc_resource_fields qc_resource_of(qc_arena *arena, const qc_state *state);

#endif
