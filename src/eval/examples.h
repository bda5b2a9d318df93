/* The functional examples of a manual's entry: lines such as `V_HALVE_U32(0x10) => 8 // a remark`. */
#ifndef QC_EVAL_EXAMPLES_H
#define QC_EVAL_EXAMPLES_H

#include "eval/vectors.h"

typedef struct {
    qc_vector vector; /* the arguments as S0, S1 and S2, and the result as D0 */
    qc_place place;   /* without the remark */
} qc_example;
typedef QC_LIST(qc_example) qc_examples;

/* Lines of any other shape, such as assembly, are passed over. */
qc_examples qc_examples_of(qc_arena *arena, const qc_entry *entry);

#endif
