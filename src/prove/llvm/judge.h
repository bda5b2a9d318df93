/* From the question on one function to its verdict. */
#ifndef QC_PROVE_LLVM_JUDGE_H
#define QC_PROVE_LLVM_JUDGE_H

#include "prove/llvm/question.h"
#include "record/validation.h"
#include "smt/solve.h"

typedef struct {
    const qc_ll_entry *entry;
    const qc_ll_source *source;
    const qc_routine *routine;
    const qc_execution *run;
    const qc_ll_question *question;
} qc_ll_case;

qc_validation qc_ll_judge(const qc_ll_case *subject, qc_budget budget);

/* In witness.c. Replays a model, with every choice at 0, in which the code surely fails. NULL if the emulator
 * does not do what the terms say, as when the model's lanes race. */
qc_miscompile *qc_ll_witness(const qc_ll_case *subject, const qc_model *model);

#endif
