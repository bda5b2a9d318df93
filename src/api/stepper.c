/* The public API's stepper: one workgroup, of which one wave moves an instruction at a time. */
#include "api/gpu.h"
#include "api/registers.h"
#include "emu/scheduler/grid.h"
#include "emu/scheduler/group.h"

struct qc_stepper {
    qc_arena *arena;
    qc_gpu *gpu;
    qc_dispatch dispatch;
    qc_group *group;
    unsigned wave, lanes;
    unsigned generation; /* the GPU's, when the dispatch got its code */
    bool faulted;
};

static bool start(qc_stepper *stepper, const uint32_t *id, qc_diagnostics *diagnostics) {
    qc_dispatch *dispatch = &stepper->dispatch;
    const uint32_t *groups = dispatch->groups;
    dispatch->engine = &qc_reference_engine;
    dispatch->checker = NULL; /* the caller may write registers, which it would not see */
    stepper->lanes = dispatch->code->machine->lanes;
    if (id[0] < groups[0] && id[1] < groups[1] && id[2] < groups[2]) {
        stepper->group = qc_group_new(stepper->arena, dispatch);
        qc_group_start(stepper->group, id[0] + groups[0] * (id[1] + (uint64_t)groups[1] * id[2]));
        if (stepper->wave < stepper->group->wave_count)
            return true;
    }
    return qc_error(diagnostics, "the launch has no wave %u in a group %u,%u,%u", stepper->wave, id[0], id[1],
                    id[2]);
}

typedef struct {
    qc_module *module;
    const qc_launch *launch;
    const uint32_t *grid, *group;
    uint32_t wave;
    qc_stepper *made;
} stepper_request;

static bool make_stepper(qc_session *session, void *context, qc_diagnostics *diagnostics) {
    stepper_request *request = context;
    qc_gpu *gpu = request->module->gpu;
    qc_arena *arena = qc_arena_new();
    qc_stepper *stepper = QC_NEW(arena, qc_stepper);
    *stepper = (qc_stepper){.arena = arena, .gpu = gpu, .wave = request->wave, .generation = gpu->generation};
    if (!qc_module_dispatch(request->module, arena, request->launch, request->grid, &stepper->dispatch) ||
        !start(stepper, request->group, diagnostics)) {
        qc_arena_free(arena);
        return false;
    }
    qc_arena_adopt(session->arena, arena);
    request->made = stepper;
    return true;
}

qc_stepper *qc_stepper_new_grid(qc_module *module, const qc_launch *launch, const uint32_t grid[3],
                                const uint32_t group[3], uint32_t wave) {
    if (!module)
        return NULL;
    stepper_request request = {module, launch, grid, group, wave, NULL};
    qc_gpu_run(module->gpu, make_stepper, &request);
    return request.made;
}

qc_stepper *qc_stepper_new(qc_module *module, const qc_launch *launch, const uint32_t group[3],
                           uint32_t wave) {
    return qc_stepper_new_grid(module, launch, NULL, group, wave);
}

void qc_stepper_free(qc_stepper *stepper) {
    if (stepper)
        qc_arena_free(stepper->arena);
}

/* Returns false on a fault. If it is cancelled, the wave is left waiting. */
static bool step(qc_group *group, unsigned wave) {
    /* The caller may have unmapped a range since the last step. */
    for (unsigned i = 0; i < group->dispatch->wave_count; i++)
        group->members[i].wave.windows[QC_SPACE_GLOBAL] = (qc_window){0};
    if (!qc_group_step_wave(group, wave))
        return false;
    while (group->members[wave].waiting && !qc_must_stop(group->worker.interrupt))
        if (qc_group_turn(group, wave) == QC_GROUP_FAULTED)
            return false;
    return true;
}

static bool take_step(qc_session *session, void *context, qc_diagnostics *diagnostics) {
    qc_stepper *stepper = context;
    qc_gpu *gpu = stepper->gpu;
    if (stepper->generation != gpu->generation)
        return qc_error(diagnostics, "a launch or step on this GPU was abandoned: make a new stepper");
    stepper->faulted = stepper->faulted || !step(stepper->group, stepper->wave);
    if (stepper->faulted)
        return qc_gpu_stop(gpu, qc_copy_fault(diagnostics->arena, &stepper->group->fault));
    bool is_stopped_by_hook = stepper->dispatch.observer && qc_is_cancelled(&session->interrupt);
    if (stepper->group->members[stepper->wave].waiting || is_stopped_by_hook)
        return qc_session_stop_cancelled(session);
    return true;
}

qc_result qc_stepper_step(qc_stepper *stepper) {
    if (!stepper)
        return QC_REFUSED;
    qc_result result = qc_gpu_run(stepper->gpu, take_step, stepper);
    return result == QC_OK && stepper->group->members[stepper->wave].ended ? QC_ENDED : result;
}

qc_wave *qc_stepper_wave(qc_stepper *stepper) {
    if (!stepper)
        return NULL;
    return &stepper->group->members[stepper->wave].wave;
}

typedef struct {
    qc_stepper *stepper;
    const char *name;
    uint32_t lane;
    uint64_t *value;
} read_request;

static bool read_register(qc_session *session, void *context, qc_diagnostics *diagnostics) {
    (void)session;
    const read_request *request = context;
    qc_stepper *stepper = request->stepper;
    return qc_read_register(qc_stepper_wave(stepper), stepper->lanes, request->name, request->lane,
                            request->value) ||
           qc_error(diagnostics, "there is no register '%s' in lane %u", request->name, request->lane);
}

qc_result qc_stepper_read(qc_stepper *stepper, const char *name, uint32_t lane, uint64_t *value) {
    if (!stepper)
        return QC_REFUSED;
    return qc_session_call(&stepper->gpu->session, read_register,
                           &(read_request){stepper, name, lane, value});
}
