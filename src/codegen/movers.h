/* A mover makes one group of accesses for a whole wave, at any addresses. Regions call one for whatever is no
 * simple run: LLVM compiles gathers and transpositions slowly, into code that is long and no quicker. Movers
 * are part of this program, so a built library has none. */
#ifndef QC_CODEGEN_MOVERS_H
#define QC_CODEGEN_MOVERS_H

#include "codegen/runtime.h"

/* It does as qc_runtime_transfer, for at least 8 lanes. But it may change the low words of the lanes that
 * take no part, and a load may give anything there. */
typedef qc_status qc_move(qc_wave *wave, qc_transfer *transfer, qc_transfer_shape shape, uint64_t mask,
                          uint64_t base, uint64_t limit);

typedef struct {
    const char *symbol;
    qc_move *function;
    bool writing;
    unsigned size, count; /* a count of 0 stands for any */
} qc_mover;

/* The host's, up to one with no symbol. Of two that fit, the earlier is better. */
extern const qc_mover qc_movers[];

#endif
