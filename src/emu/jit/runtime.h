/* What a compiled region is given when it runs. */
#ifndef QC_EMU_JIT_RUNTIME_H
#define QC_EMU_JIT_RUNTIME_H

#include "codegen/runtime.h"
#include "emu/code.h"

enum { QC_WINDOW_SLOTS = 128, QC_WAVE_SLOTS = 32 };

enum { QC_TURN = 1 << 16 /* instructions */ };
enum { QC_STOP_AT_END = INT32_MAX };

/* A region *sweeps* a workgroup whose waves are all at one entry point. When a wave stops at a barrier or
 * ends, the region gives the next its turn, and after the last it takes them all past the barrier. It returns
 * when a wave does anything else than the first has done. A wave that has stopped is left as a region leaves
 * it, with PC at the instruction that stopped it. With all zeros, a region runs only the wave that it is
 * given. */
typedef struct {
    qc_wave *first, *last;
    uint64_t stride;     /* in bytes */
    uint64_t last_start; /* no turn starts at this clock or later */
    /* When the region returns: */
    qc_wave *current; /* that the status is for */
    uint64_t passed;  /* 1 if the later waves have yet to pass a barrier that has completed */
    uint32_t stop;    /* of the earlier waves: QC_STOP_AT_END, or the entry point after their barrier */
} qc_wave_sweep;

struct qc_worker;

/* One for each thread of a launch. */
typedef struct {
    qc_transfer transfer; /* first, so that its address takes no host register of its own */
    uint64_t limit;       /* a backward branch leaves the region once the clock is here */
    uint64_t address;     /* of the code */
    qc_wave_sweep sweep;
    /* The window of global memory that each load, and each store, last used. */
    qc_window load_windows[QC_WINDOW_SLOTS], store_windows[QC_WINDOW_SLOTS];
    /* For prefetching: the host address at which each access last started, in each wave. */
    uint64_t last_runs[QC_WINDOW_SLOTS][QC_WAVE_SLOTS];
    /* qc_call_expanded and its first argument. A region holds no address of its process, so that it can be
     * stored. */
    qc_status (*call_expanded)(qc_code *code, qc_wave *wave, uint64_t offset, uint32_t mode);
    qc_code *code;
    /* Likewise, the functions of check/track.h. */
    void (*track_run)(struct qc_worker *worker, qc_wave *wave, uint64_t offset, uint32_t mode, uint32_t count,
                      uint64_t exec, const uint8_t *tapped);
    void (*hold_back)(struct qc_worker *worker);
    struct qc_worker *worker;
} qc_region_context;

/* A region returns one of these or a qc_status, with PC and the clock as an engine leaves them. After a
 * memory fault, and where they are dead, registers may hold other values. */
enum {
    QC_REGION_JUMPED_BACK = 64, /* as QC_DONE, and the last instruction was a backward branch */
    QC_REGION_RETRY,            /* the instructions from PC on met a rare case, and have been undone */
    QC_REGION_MISSHAPEN,        /* the VGPRs lack the shapes that the block at PC takes for granted */
};

/* A region needs the host's default floating-point environment. */
typedef uint32_t qc_region(qc_wave *wave, qc_region_context *context, uint32_t entry);

#endif
