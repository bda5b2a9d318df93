/* Loads and stores of memory in the wide form, for handlers and for regions alike. There is a fast path,
 * behind one bounds check, for each pattern of addresses that the caller expects. Any other goes to the run
 * time. */
#ifndef QC_CODEGEN_TRANSFER_H
#define QC_CODEGEN_TRANSFER_H

#include "codegen/address.h"
#include "codegen/emitter.h"

/* How addresses lie across the lanes, as bits of a set. A piece is the whole wave, or 16 lanes, or 8. The
 * first two bits are for the whole wave, and are shifted left by 1 or 2 for the smaller pieces. */
enum {
    QC_PIECE_SIZES = 3,
    QC_PATTERN_SAME = 1,                       /* one address in each piece */
    QC_PATTERN_RUN = 1 << QC_PIECE_SIZES,      /* in each piece, addresses that are a stride apart */
    QC_PATTERN_NEAR = 1 << 2 * QC_PIECE_SIZES, /* every 16 lanes stay within an aligned QC_NEAR_BYTES */
    QC_PATTERN_SCATTERED = 2 * QC_PATTERN_NEAR,
    QC_PATTERN_FIRST_LANE = 2 * QC_PATTERN_SCATTERED, /* no other lane takes part */
    QC_PATTERN_RAGGED =
        2 * QC_PATTERN_FIRST_LANE, /* a piece's first lane takes no part, and may be out of line */
    QC_NEAR_BYTES = 64,
    QC_WIDEST_STRIDE = 16,
};

static inline unsigned qc_piece_lanes(unsigned size, unsigned lanes) {
    return size ? 32U >> size : lanes;
}

/* What the caller knows of an access. All zeros gives it no fast path. */
typedef struct {
    unsigned patterns;
    unsigned stride; /* of runs, in bytes; 0 if each lane's data follows that of the lane before */
    /* Where a load goes if it fails; or NULL to report the fault. */
    qc_label retry;
    /* The patterns have been seen, so a speculative load may retry on any other. */
    bool is_profiled;
    /* For global memory: a qc_window that is this access's own, and that a store may write; or NULL. */
    qc_llvm window;
    /* For global memory: an i64 in which to keep where a run started, to prefetch the next; or NULL. */
    qc_llvm last_run;
} qc_transfer_hints;

/* Makes the first of some accesses, and the neighbours that can go with it. Returns how many it made. */
size_t qc_emit_transfers(qc_emitter *emitter, const qc_transfer_hints *hints, const qc_split_access *accesses,
                         size_t count);

#endif
