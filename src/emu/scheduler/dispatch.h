/* A dispatch is a launch that has been checked and laid out: what a GPU's driver and command processor settle
 * before the first wave starts. It does not change while waves run. */
#ifndef QC_EMU_SCHEDULER_DISPATCH_H
#define QC_EMU_SCHEDULER_DISPATCH_H

#include "emu/engine.h"
#include "emu/loader/kernel.h"
#include "emu/scheduler/ranges.h"

enum {
    QC_MOST_THREADS = 1024,
    QC_MOST_USER_SGPRS = 32,
    QC_DEFAULT_STACK = 4096,
    QC_MOST_SCRATCH = 256 << 10
};

typedef struct qc_checker qc_checker;

typedef struct {
    /* Given by the caller. */
    const qc_image *image;
    const qc_kernel_info *kernel;
    qc_code *code;
    const qc_ranges *ranges;
    const qc_wave_engine *engine;
    qc_observer *observer;         /* or NULL */
    qc_checker *checker;           /* or NULL */
    const qc_resources *resources; /* or NULL. The kernel is then from qc_kernel_with_resources */
    uint64_t most_steps;           /* of each wave */
    qc_interrupt *interrupt;
    uint64_t id; /* counts the GPU's dispatches */
    bool compiles_in_background;
    unsigned expected_launches; /* of the kernel, from this one on */
    /* Filled in by qc_plan_dispatch. */
    uint32_t grid[3]; /* in work-items. Along each axis, the last group has only those that are left */
    uint32_t groups[3], threads[3];
    uint64_t entry, group_count;
    unsigned thread_count, wave_count; /* of a whole workgroup */
    uint32_t lds_size, scratch_size;
    uint32_t lds_asked; /* before it was rounded up to whole blocks */
    bool scratch_disabled;
    qc_window kernarg, packet;
    uint32_t user_sgprs[QC_MOST_USER_SGPRS], user_sgpr_count;
    qc_start start;
    qc_task_options options; /* from qc_plan_options, or all zeros */
} qc_dispatch;

/* `grid` gives the size in work-items, in place of the launch's `groups`; or is NULL. */
bool qc_plan_dispatch(qc_arena *arena, qc_dispatch *dispatch, const qc_launch *launch, const uint32_t *grid,
                      qc_diagnostics *diagnostics);
/* Adds a task's options to a planned dispatch. */
bool qc_plan_options(qc_dispatch *dispatch, const qc_task_options *options, qc_diagnostics *diagnostics);
/* The window of global memory that holds an address: the caller's, or else the dispatch's own. */
bool qc_find_global(const qc_dispatch *dispatch, uint64_t address, qc_window *window);

#endif
