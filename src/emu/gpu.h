/* The insides of the public API's objects, for its own files and for the command line. */
#ifndef QC_EMU_GPU_H
#define QC_EMU_GPU_H

#include "base/guard.h"
#include "emu/scheduler/dispatch.h"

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
    struct { /* the report of a call that was abandoned, which must need no memory */
        qc_failure failure;
        qc_diagnostic diagnostic;
        char text[sizeof(qc_failure) + 32];
    } abandoned;
    atomic_bool cancelled;
    qc_module_options options;
    unsigned jobs;
    uint64_t most_steps, dispatch_count;
    qc_observer *observer; /* or NULL */
    bool may_fork;         /* the process is qcode's own */
    qc_ranges ranges;
    qc_map strings, isas, machines;
    qc_owner running;    /* the arenas of machines, of codes, and of the launch that is under way */
    unsigned generation; /* how often those have been dropped */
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
    bool cut_short;          /* its last launch did not run to its end */
};

/* The work of a public call. Returns false after an error in the GPU's diagnostics, and may set its fault. */
typedef bool qc_call(qc_gpu *gpu, void *context);

/* Every public call that can fail goes through here or through qc_gpu_run. It forgets the last failure, does
 * the work under a guard, and keeps the report. If the work is abandoned, the arenas that it made are freed.
 */
qc_result qc_gpu_call(qc_gpu *gpu, qc_call *call, void *context);
/* For work that uses machines and codes. If it is abandoned they may be half updated, so all are dropped, and
 * later launches make them again. */
qc_result qc_gpu_run(qc_gpu *gpu, qc_call *call, void *context);
/* As qc_gpu_run, but it reports nothing and keeps the last call's report. */
void qc_gpu_run_quietly(qc_gpu *gpu, qc_call *call, void *context);

/* Plans a launch, with `grid` as for qc_plan_dispatch, and runs the init kernels if this is the first. */
bool qc_module_dispatch(qc_module *module, qc_arena *arena, const qc_launch *launch, const uint32_t *grid,
                        qc_dispatch *dispatch);

#endif
