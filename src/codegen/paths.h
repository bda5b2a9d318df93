/* The inside of qc_emit_transfers: a group of accesses (transfer.c), and its fast paths (paths.c). */
#ifndef QC_CODEGEN_PATHS_H
#define QC_CODEGEN_PATHS_H

#include "codegen/movers.h"
#include "codegen/transfer.h"

/* The values in a group that happens once. One that happens in each lane has at most QC_WIDEST_TRANSFER. */
enum { QC_LARGEST_GROUP = 16 };
enum { QC_MOST_PATHS = 2 * QC_PIECE_SIZES + 3 };

typedef struct {
    qc_emitter *emitter;
    qc_unit *unit;
    const qc_transfer_hints *hints;

    /* The group. */
    const qc_split_access *first;
    unsigned count, size; /* of values, and the bytes of each */
    unsigned lanes;       /* 0 if all lanes have the same address and data, so that it happens once */
    bool writing;
    bool wraps;            /* as in qc_transfer_shape */
    const qc_mover *mover; /* or NULL */
    bool needs_mover;      /* for a pattern that is expected */
    LLVMTypeRef element;   /* as it is in memory */
    qc_llvm mask, base, high, low, shift, limit, stored[QC_WIDEST_TRANSFER];

    /* The window. */
    qc_llvm start, room, bytes; /* its first address; its size, or 0 if it forbids the access; its memory */
    qc_llvm origin;             /* the offset in it at which the low word is 0 */

    /* The paths that have been emitted. */
    qc_label done, from[QC_MOST_PATHS];
    qc_llvm results[QC_LARGEST_GROUP][QC_MOST_PATHS];
    unsigned path_count;
} qc_transfer_group;

/* Emits those for the expected patterns, and leaves the builder where none has fitted. */
void qc_try_fast_paths(qc_transfer_group *task);
/* Ends a path, and goes on to emit the next. */
void qc_finish_path(qc_transfer_group *task, const qc_llvm *loaded, qc_label next_path);

qc_llvm qc_displaced(const qc_transfer_group *task, qc_llvm low);
/* The address of a member of the function's qc_transfer. */
qc_llvm qc_transfer_member(const qc_transfer_group *task, size_t offset);
/* The window in its hints, if that applies; or NULL. */
qc_llvm qc_own_window(const qc_transfer_group *task);

#endif
