/* The insides of the public API's objects, for its own files and for the command line. */
#ifndef QC_EMU_GPU_H
#define QC_EMU_GPU_H

#include "emu/dispatch.h"

enum { QC_MOST_JOBS = 1024 };

typedef struct {
    const char *isa, *corpus; /* or NULL */
    unsigned lanes;           /* of code that does not say; 0 for the ISA's narrowest */
    qc_reading reading;
    const qc_wave_engine *engine;
    const char *cpu; /* or NULL */
} qc_module_options;

struct qc_gpu {
    qc_arena *arena;
    qc_diagnostics diagnostics; /* of the last call, in an arena of their own, as are the next two */
    const char *error;
    const qc_fault *fault;
    qc_module_options options;
    unsigned jobs;
    uint64_t most_steps, dispatch_count;
    qc_observer *observer; /* or NULL */
    bool may_fork;         /* the process is qcode's own */
    qc_ranges ranges;
    qc_map isas, machines;
    qc_module *modules;
};

typedef enum {
    QC_MODULE_LOADED, /* its init kernels have yet to run */
    QC_MODULE_STARTED,
    QC_MODULE_BROKEN, /* an init kernel did not end */
    QC_MODULE_FINISHED,
} qc_module_stage;

struct qc_module {
    qc_arena *arena;
    qc_gpu *gpu;
    qc_module *next;
    qc_module_options options;
    const qc_isa *isa;
    qc_targets targets;
    const qc_image *image;
    qc_map kernels;           /* by the name that a launch gave */
    QC_LIST(qc_code *) codes; /* for each wave size and number of registers that has been launched */
    qc_module_stage stage;
    qc_strings fini_kernels; /* known once it has started */
    bool faulted;            /* in its last launch */
};

/* Every call that can fail starts with the first, which forgets the last failure, and ends with the second.
 */
qc_diagnostics *qc_gpu_begin(qc_gpu *gpu);
qc_result qc_gpu_end(qc_gpu *gpu, bool accepted);

/* Plans a launch, with `grid` as for qc_plan_dispatch, and runs the init kernels if this is the first. */
bool qc_module_dispatch(qc_module *module, qc_arena *arena, const qc_launch *launch, const uint32_t *grid,
                        qc_dispatch *dispatch);

#endif
