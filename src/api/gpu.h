/* The insides of the emulator's public objects. */
#ifndef QC_API_GPU_H
#define QC_API_GPU_H

#include "api/codes.h"
#include "api/session.h"
#include "emu/check/sightings.h"
#include "qcode/hooks.h"

typedef struct {
    const char *isa, *corpus; /* or NULL */
    unsigned lanes;           /* of code that does not say; 0 for the ISA's narrowest */
    qc_reading reading;
    const qc_wave_engine *engine;
    const char *cpu; /* or NULL */
    bool tracks_fidelity, checks;
} qc_module_options;

typedef struct {
    qc_instruction_hook *on_instruction; /* or NULL */
    void *instruction_context;
    bool wants_changes;
    qc_access_hook *on_access; /* or NULL */
    void *access_context;
} qc_hooks;

struct qc_gpu {
    qc_session session;
    const qc_fault *fault; /* means something only while the session's result is QC_FAULTED */
    qc_module_options options;
    unsigned jobs;
    bool compiles_in_background;
    unsigned expected_launches; /* 0 for the default */
    uint64_t most_steps, dispatch_count;
    qc_hooks hooks;
    bool may_fork;
    qc_ranges ranges;
    qc_map strings, machines;
    qc_targets targets; /* the built-in ones, once a module has needed them */
    qc_codes codes;
    qc_bugs bugs;
    qc_statistics statistics; /* as last asked for */
    qc_owner running;         /* the arenas of machines, of codes, and of the launch that is under way */
    unsigned generation;      /* how often those have been dropped */
    bool is_spoilt;           /* they must be dropped, but tasks still use them */
    unsigned task_count;
    qc_module *modules;
};

typedef enum {
    QC_MODULE_LOADED, /* its init kernels have yet to run */
    QC_MODULE_STARTED,
    QC_MODULE_BROKEN, /* an init kernel did not end */
    QC_MODULE_FINISHED,
} qc_module_stage;

typedef struct {
    const qc_image *image;
    qc_shared_code *shared;
} qc_unit_code;

struct qc_module {
    qc_arena *arena;
    qc_gpu *gpu;
    qc_module *next;
    qc_module_options options;
    const qc_isa *isa;
    qc_targets targets;
    qc_target_features features; /* that the option "isa" states */
    qc_images units;             /* an image for each translation unit. All have one address */
    qc_map kernels;              /* by the name that a launch gave */
    QC_LIST(qc_unit_code) codes; /* for each unit, wave size and number of registers that has been launched */
    bool is_placed;              /* by qc_module_load_at */
    qc_map sightings;            /* for qc_add_bugs */
    qc_module_stage stage;
    qc_strings fini_kernels; /* known once it has started */
    bool cut_short;          /* its last launch did not run to its end */
    bool has_resources;
    qc_resources resources; /* its user data is the next member */
    uint32_t user_data[QC_MOST_USER_SGPRS];
};

/* A public call whose work uses machines and codes. If it is abandoned they may be half updated, so all are
 * dropped once there is no task, and later launches make them again. */
qc_result qc_gpu_run(qc_gpu *gpu, qc_call *call, void *context);
/* Works as qc_gpu_run does, but reports nothing and keeps the last call's report. */
void qc_gpu_run_quietly(qc_gpu *gpu, qc_call *call, void *context);
/* Ends a call's work with a fault, which may be qc_cancellation. Returns false. */
bool qc_gpu_stop(qc_gpu *gpu, const qc_fault *fault);
/* The GPUs of its corpus. They last at least as long as the arena. */
qc_targets qc_gpu_targets(qc_gpu *gpu, qc_arena *arena);

/* A kernel by its name, which may be NULL. It lasts as long as the module. NULL on failure. */
const qc_kernel_info *qc_module_find(qc_module *module, const char *name, qc_diagnostics *diagnostics);
/* The size of a kernel's waves. */
unsigned qc_module_lanes(const qc_module *module, const qc_kernel_info *kernel);
/* Plans a launch, with `grid` as for qc_plan_dispatch, and runs the init kernels if this is the first. */
bool qc_module_dispatch(qc_module *module, qc_arena *arena, const qc_launch *launch, const uint32_t *grid,
                        qc_dispatch *dispatch);
/* Ends the work of a launch whose grid has run, and gave `fault` or NULL. */
bool qc_module_conclude(qc_module *module, const qc_dispatch *dispatch, const qc_fault *fault);

/* What passes a dispatch's instructions to the GPU's hooks; or NULL if it has none. */
qc_observer *qc_observer_new(qc_arena *arena, const qc_hooks *hooks, const char *kernel);

#endif
