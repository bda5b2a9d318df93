/* A double lives in two VGPRs, so each segment would join it and split it again. Instead a region keeps the
 * pairs that its loops use as doubles in rows of 64-bit elements, in its frame. It joins them where it is
 * entered, and splits them where it leaves. */
#ifndef QC_EMU_JIT_PAIRS_H
#define QC_EMU_JIT_PAIRS_H

#include "codegen/values.h"
#include "emu/jit/graph.h"

/* The first VGPR of each pair. The vertices must have their depths. */
qc_cells qc_choose_pairs(const qc_graph *graph);

typedef struct {
    qc_unit *unit;
    unsigned lanes, count;
    uint16_t firsts[QC_VGPR_COUNT / 2];
    qc_llvm rows, table; /* NULL if there is no pair */
} qc_pair_rows;

/* Makes room in the function being built. */
qc_pair_rows qc_new_pair_rows(qc_unit *unit, const qc_graph *graph);
qc_llvm qc_row_of_pair(const qc_pair_rows *self, unsigned first);
void qc_join_pairs(const qc_pair_rows *self, qc_llvm wave);
void qc_split_pairs(const qc_pair_rows *self, qc_llvm wave);

#endif
