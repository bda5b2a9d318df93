/* Runs both sides of a claim, and gives the verdict. For use in this folder. */
#ifndef QC_PROVE_PAIR_JUDGE_H
#define QC_PROVE_PAIR_JUDGE_H

#include "prove/pair/claim.h"

/* The claim is filled in up to `asked`, and the verdict has its names and the options' assumptions. */
void qc_judge_claim(qc_claim *claim, qc_sequence_verdict *verdict);

#endif
