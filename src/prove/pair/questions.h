/* The questions that decide a claim. For use in this folder. */
#ifndef QC_PROVE_PAIR_QUESTIONS_H
#define QC_PROVE_PAIR_QUESTIONS_H

#include "prove/pair/claim.h"

/* A bit that is set wherever the sides differ or a side meets a stop, and perhaps elsewhere. It compares
 * their stores one by one, and so never looks at how lanes overlap. QC_NO_TERM unless there are stores and
 * they pair up. */
qc_term qc_paired_question(const qc_claim *claim);

/* The exact questions, over memory as it was at the start. */
typedef struct {
    qc_program programs[2];
    qc_term finish;          /* both sides do */
    qc_term results_differ;  /* in a register that is compared, or in how they end */
    qc_term_list stopped[2]; /* for each stop of a side: whether it is reached */
} qc_exact_questions;

/* Fails if there are too many loads after too many stores. */
bool qc_ask_exactly(const qc_claim *claim, qc_exact_questions *questions);

#endif
