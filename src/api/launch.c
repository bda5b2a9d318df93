/* The public API's launches, and the init and fini kernels around them. The GPU keeps each machine that it
 * has made, so a second module finds its instructions compiled. */
#include <string.h>

#include "api/gpu.h"
#include "emu/check/checker.h"
#include "emu/jit/code_cache.h"
#include "emu/scheduler/grid.h"

/* Where compiling keeps no launch waiting, it is worth starting for launches that may never come. But a host
 * that launches once waits for the compiler when it ends, so large code must first be launched again. */
enum { LAUNCHES_EXPECTED_IN_BACKGROUND = 256, LARGE_CODE = 6 << 10 /* bytes */ };

/* Where the code runs with or without ECC, the option "isa" may say which. */
static const qc_isa *isa_of(const qc_module *module, const qc_image *image) {
    qc_feature_setting sramecc = image->sramecc == QC_FEATURE_ANY ? module->features.sramecc : image->sramecc;
    return sramecc == QC_FEATURE_OFF ? qc_session_without_ecc(&module->gpu->session, module->isa)
                                     : module->isa;
}

static qc_machine *find_machine(qc_module *module, const qc_isa *isa, unsigned lanes,
                                qc_diagnostics *diagnostics) {
    qc_gpu *gpu = module->gpu;
    const qc_module_options *options = &module->options;
    const uintptr_t key[] = {(uintptr_t)isa,           lanes,
                             options->reading,         (uintptr_t)options->cpu,
                             options->tracks_fidelity, options->checks};
    qc_machine *machine = qc_map_find(&gpu->machines, key, sizeof key);
    if (machine)
        return machine;
    machine = qc_machine_new(isa, lanes, options->reading, options->cpu, diagnostics);
    if (!machine)
        return NULL;
    machine->tracks_fidelity = options->tracks_fidelity;
    machine->checks = options->checks;
    qc_map_add(&gpu->machines, key, sizeof key, machine);
    return machine;
}

static qc_code *find_code(qc_module *module, const qc_kernel_info *kernel, qc_diagnostics *diagnostics) {
    unsigned lanes = qc_module_lanes(module, kernel);
    qc_register_counts registers = qc_kernel_registers(kernel, &module->isa->features);
    for (size_t i = 0; i < module->codes.count; i++) {
        qc_code *code = module->codes.items[i].shared->code;
        if (module->codes.items[i].image == kernel->image && code->machine->lanes == lanes &&
            memcmp(&code->registers, &registers, sizeof registers) == 0)
            return code;
    }
    const qc_isa *isa = isa_of(module, kernel->image);
    qc_machine *machine = isa ? find_machine(module, isa, lanes, diagnostics) : NULL;
    if (!machine)
        return NULL;
    qc_shared_code *shared =
        qc_take_code(&module->gpu->codes, machine, kernel->image, registers, module->options.engine);
    QC_PUSH(module->arena, &module->codes, (qc_unit_code){kernel->image, shared});
    return shared->code;
}

static unsigned expected_launches(const qc_gpu *gpu, const qc_dispatch *dispatch) {
    if (gpu->expected_launches)
        return gpu->expected_launches;
    const qc_site *entry = qc_fetch(dispatch->code, dispatch->entry, dispatch->start.mode);
    bool is_first = !entry || entry->profile.groups == 0;
    if (!gpu->compiles_in_background || (is_first && dispatch->code->size > LARGE_CODE))
        return 1;
    return LAUNCHES_EXPECTED_IN_BACKGROUND;
}

/* A card does not read the metadata, and HIP launches its own kernels in larger groups than theirs allows. */
static const qc_kernel_info *without_grid_limits(qc_arena *arena, const qc_kernel_info *kernel) {
    qc_kernel_info *copy = qc_copy(arena, kernel, sizeof *kernel);
    copy->most_threads = 0;
    copy->needs_whole_groups = false;
    for (unsigned axis = 0; axis < 3; axis++)
        copy->required_threads[axis] = copy->most_groups[axis] = 0;
    return copy;
}

/* `resources` may be NULL. */
static bool plan(qc_module *module, qc_arena *arena, const qc_launch *launch, const uint32_t *grid,
                 const qc_resources *resources, qc_dispatch *dispatch) {
    qc_gpu *gpu = module->gpu;
    qc_diagnostics *diagnostics = &gpu->session.last.diagnostics;
    if (gpu->is_spoilt) {
        qc_error(diagnostics, "a launch on this GPU was abandoned: finish its tasks first");
        return false;
    }
    const qc_kernel_info *kernel = qc_module_find(module, launch->kernel, diagnostics);
    if (!kernel)
        return false;
    if (module->is_placed)
        kernel = without_grid_limits(arena, kernel);
    if (resources)
        kernel = qc_kernel_with_resources(arena, kernel, resources, qc_module_lanes(module, kernel),
                                          &module->isa->features);
    *dispatch = (qc_dispatch){.image = kernel->image,
                              .kernel = kernel,
                              .code = find_code(module, kernel, diagnostics),
                              .ranges = &gpu->ranges,
                              .engine = module->options.engine,
                              .resources = resources,
                              .most_steps = gpu->most_steps,
                              .interrupt = &gpu->session.interrupt,
                              .id = gpu->dispatch_count++,
                              .compiles_in_background = gpu->compiles_in_background};
    if (!dispatch->code || !qc_plan_dispatch(arena, dispatch, launch, grid, diagnostics))
        return false;
    dispatch->expected_launches = expected_launches(gpu, dispatch);
    return true;
}

/* Runs init or fini kernels, each with one work-item. Returns false on a refusal or a fault. */
static bool run_each(qc_module *module, qc_strings kernels) {
    qc_arena *arena = module->gpu->session.last.diagnostics.arena;
    for (size_t i = 0; i < kernels.count; i++) {
        const qc_launch launch = {.kernel = kernels.items[i], .groups = {1, 1, 1}, .threads = {1, 1, 1}};
        qc_dispatch dispatch;
        if (!plan(module, arena, &launch, NULL, NULL, &dispatch))
            return false;
        const qc_fault *fault = qc_run_grid(arena, &dispatch, 1);
        if (fault)
            return qc_gpu_stop(module->gpu, fault);
    }
    return true;
}

static bool start(qc_module *module) {
    qc_diagnostics *diagnostics = &module->gpu->session.last.diagnostics;
    const char *path = module->units.items[0]->path;
    switch (module->stage) {
    case QC_MODULE_STARTED: return true;
    case QC_MODULE_BROKEN: return qc_error_in(diagnostics, path, 0, "its init kernel failed: load it again");
    case QC_MODULE_FINISHED: return qc_error_in(diagnostics, path, 0, "it has been finished: load it again");
    case QC_MODULE_LOADED: break;
    }
    if (module->is_placed)
        return true;
    qc_strings init_kernels = qc_kernels_of_kind(diagnostics->arena, &module->units, QC_KERNEL_INIT);
    qc_strings fini_kernels = qc_kernels_of_kind(module->arena, &module->units, QC_KERNEL_FINI);
    module->stage = QC_MODULE_BROKEN;
    if (!run_each(module, init_kernels))
        return false;
    module->stage = QC_MODULE_STARTED;
    module->fini_kernels = fini_kernels;
    return true;
}

bool qc_module_dispatch(qc_module *module, qc_arena *arena, const qc_launch *launch, const uint32_t *grid,
                        qc_dispatch *dispatch) {
    qc_gpu *gpu = module->gpu;
    if (!plan(module, arena, launch, grid, module->has_resources ? &module->resources : NULL, dispatch))
        return false;
    if (dispatch->kernel->kind != QC_KERNEL_NORMAL && !module->is_placed)
        return qc_error(&gpu->session.last.diagnostics,
                        "cannot launch '%s': an init or fini kernel runs by itself",
                        dispatch->kernel->readable_name);
    dispatch->observer = qc_observer_new(arena, &gpu->hooks, dispatch->kernel->name);
    if (dispatch->observer)
        dispatch->engine = &qc_reference_engine;
    if (module->options.checks)
        dispatch->checker = qc_checker_new(arena);
    return start(module);
}

bool qc_module_conclude(qc_module *module, const qc_dispatch *dispatch, const qc_fault *fault) {
    if (module->gpu->task_count == 0)
        qc_free_replaced_regions(dispatch->code->code_cache);
    if (dispatch->checker)
        qc_add_bugs(&module->gpu->bugs, &module->sightings, dispatch, qc_sightings_of(dispatch->checker));
    /* A hook may have stopped the launch at its very last instruction. */
    if (!fault && dispatch->observer && qc_is_cancelled(dispatch->interrupt))
        fault = &qc_cancellation;
    module->cut_short = fault != NULL;
    return !fault || qc_gpu_stop(module->gpu, fault);
}

typedef struct {
    qc_module *module;
    const qc_launch *launch;
    const uint32_t *grid;
} launch_request;

static bool run_launch(qc_session *session, void *context, qc_diagnostics *diagnostics) {
    (void)session;
    const launch_request *request = context;
    qc_module *module = request->module;
    qc_dispatch dispatch;
    if (!qc_module_dispatch(module, diagnostics->arena, request->launch, request->grid, &dispatch))
        return false;
    module->cut_short = true; /* and so it stays if the launch is abandoned */
    const qc_fault *fault = qc_run_grid(diagnostics->arena, &dispatch, module->gpu->jobs);
    return qc_module_conclude(module, &dispatch, fault);
}

qc_result qc_module_launch_grid(qc_module *module, const qc_launch *launch, const uint32_t grid[3]) {
    if (!module)
        return QC_REFUSED;
    return qc_gpu_run(module->gpu, run_launch, &(launch_request){module, launch, grid});
}

qc_result qc_module_launch(qc_module *module, const qc_launch *launch) {
    return qc_module_launch_grid(module, launch, NULL);
}

typedef struct {
    qc_module *module;
    const qc_resources *given;
} resources_request;

static bool set_resources(qc_session *session, void *context, qc_diagnostics *diagnostics) {
    (void)session;
    const resources_request *request = context;
    qc_module *module = request->module;
    const qc_resources *given = request->given;
    if (given && given->user_data_count > QC_MOST_USER_SGPRS)
        return qc_error(diagnostics, "there are at most %d words of user data, not %u", QC_MOST_USER_SGPRS,
                        given->user_data_count);
    module->has_resources = given != NULL;
    if (!given)
        return true;
    for (uint32_t i = 0; i < given->user_data_count; i++)
        module->user_data[i] = given->user_data[i];
    module->resources = *given;
    module->resources.user_data = module->user_data;
    return true;
}

qc_result qc_module_set_resources(qc_module *module, const qc_resources *resources) {
    if (!module)
        return QC_REFUSED;
    return qc_session_call(&module->gpu->session, set_resources, &(resources_request){module, resources});
}

/* ---- Unloading ---- */

static bool finish(qc_session *session, void *context, qc_diagnostics *diagnostics) {
    (void)session;
    (void)diagnostics;
    qc_module *module = context;
    qc_strings kernels = module->fini_kernels;
    module->fini_kernels = (qc_strings){0};
    module->stage = QC_MODULE_FINISHED;
    return run_each(module, kernels);
}

qc_result qc_module_finish(qc_module *module) {
    if (!module)
        return QC_REFUSED;
    return qc_gpu_run(module->gpu, finish, module);
}

void qc_module_free(qc_module *module) {
    if (!module)
        return;
    if (module->fini_kernels.count && !module->cut_short)
        qc_gpu_run_quietly(module->gpu, finish, module);
    qc_module **link = &module->gpu->modules;
    while (*link != module)
        link = &(*link)->next;
    *link = module->next;
    for (size_t i = 0; i < module->codes.count; i++)
        qc_release_code(&module->gpu->codes, module->codes.items[i].shared);
    qc_arena_free(module->arena);
}
