/* Code computes its addresses otherwise than the IR does, and a solver is slow to see through that inside a
 * larger question. So each is first proved, by itself, to be one of the IR's plus a constant, and is then
 * spelt so. Equal loads become one term, and most overlaps are settled by the simplifier. */
#ifndef QC_PROVE_LLVM_ADDRESSES_H
#define QC_PROVE_LLVM_ADDRESSES_H

#include "base/budget.h"
#include "prove/llvm/source.h"
#include "record/verdict.h"

typedef struct {
    const qc_ll_source *source;
    qc_terms *terms;
    qc_term assumption; /* which holds in every lane */
    qc_budget budget;
    qc_map known;     /* by guard and address, to a qc_term */
    qc_method method; /* the dearest that a proof has needed */
} qc_ll_addresses;

/* A term that equals the access's address wherever its guard is set. */
qc_term qc_ll_matched_address(qc_ll_addresses *addresses, const qc_access *access);

#endif
