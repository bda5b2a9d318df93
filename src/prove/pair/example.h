/* From a model to a counterexample for two routines. For use in this folder. */
#ifndef QC_PROVE_PAIR_EXAMPLE_H
#define QC_PROVE_PAIR_EXAMPLE_H

#include "prove/pair/claim.h"
#include "smt/solve.h"

/* NULL unless both sides finish on the emulator, and differ there in what the claim compares. */
qc_sequence_example *qc_replay_pair(const qc_claim *claim, const qc_model *model);

#endif
