/* What a compiled region is given when it runs, and what it calls. */
#ifndef QC_EMU_JIT_RUNTIME_H
#define QC_EMU_JIT_RUNTIME_H

#include "codegen/runtime.h"

enum { QC_WINDOW_SLOTS = 128, QC_WAVE_SLOTS = 32, QC_WIDEST_TRANSFER = 4 /* values for each lane */ };

/* One for each thread of a launch. */
typedef struct {
    uint64_t limit;   /* a backward branch leaves the region once the clock is here */
    uint64_t address; /* of the code */
    /* The window of global memory that each load, and each store, last used. */
    qc_window windows[2][QC_WINDOW_SLOTS];
    /* The host address at which each access last started, by a hash of the wave's own. */
    uint64_t last_runs[QC_WINDOW_SLOTS][QC_WAVE_SLOTS];
    /* What qc_region_transfer works on. The values are laid out as for qc_runtime_load. */
    uint32_t high[QC_MAX_LANES], low[QC_MAX_LANES];
    uint64_t values[QC_WIDEST_TRANSFER * QC_MAX_LANES];
} qc_region_context;

/* A region returns one of these or a qc_status, with PC and the clock as an engine leaves them. After a
 * memory fault, and where they are dead, registers may hold older values. */
enum {
    QC_REGION_JUMPED_BACK = 64, /* as QC_DONE, and the last instruction was a backward branch */
    QC_REGION_RETRY,            /* the instructions from PC on met a rare case, and have been undone */
};

/* It needs the host's default floating-point environment. */
typedef uint32_t qc_region(qc_wave *wave, qc_region_context *context, uint32_t entry);

/* The constants of a transfer, packed for one register. */
typedef struct {
    qc_access_shape shape;
    uint8_t slot;
    bool writing, speculative;
    bool wraps; /* from one value to the next, the low word of the address moves on, and not the base */
} qc_transfer_shape;

/* Makes accesses as a qc_split_access describes them, with the displacement in `low`. Returns 0 on failure.
 */
uint32_t qc_region_transfer(qc_wave *wave, qc_region_context *context, qc_transfer_shape transfer,
                            uint64_t mask, uint64_t base, uint64_t limit);

#endif
