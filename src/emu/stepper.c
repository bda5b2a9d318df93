/* The public API's stepper: one workgroup, of which one wave moves an instruction at a time. */
#include "emu/gpu.h"
#include "emu/grid.h"
#include "emu/group.h"
#include "emu/observer.h"

struct qc_stepper {
    qc_arena *arena;
    qc_gpu *gpu;
    qc_dispatch dispatch;
    qc_group *group;
    unsigned wave;
    bool faulted;
};

static bool start(qc_stepper *stepper, const uint32_t *id) {
    qc_dispatch *dispatch = &stepper->dispatch;
    const uint32_t *groups = dispatch->groups;
    dispatch->engine = &qc_reference_engine;
    if (id[0] < groups[0] && id[1] < groups[1] && id[2] < groups[2]) {
        stepper->group = qc_group_new(stepper->arena, dispatch);
        qc_group_start(stepper->group, id[0] + groups[0] * (id[1] + (uint64_t)groups[1] * id[2]));
        if (stepper->wave < stepper->group->wave_count)
            return true;
    }
    return qc_error(&stepper->gpu->diagnostics, "the launch has no wave %u in a group %u,%u,%u",
                    stepper->wave, id[0], id[1], id[2]);
}

qc_stepper *qc_stepper_new_grid(qc_module *module, const qc_launch *launch, const uint32_t grid[3],
                                const uint32_t group[3], uint32_t wave) {
    qc_gpu_begin(module->gpu);
    qc_arena *arena = qc_arena_new();
    qc_stepper *stepper = QC_NEW(arena, qc_stepper);
    *stepper = (qc_stepper){.arena = arena, .gpu = module->gpu, .wave = wave};
    bool started =
        qc_module_dispatch(module, arena, launch, grid, &stepper->dispatch) && start(stepper, group);
    if (qc_gpu_end(module->gpu, started) == QC_OK)
        return stepper;
    qc_arena_free(arena);
    return NULL;
}

qc_stepper *qc_stepper_new(qc_module *module, const qc_launch *launch, const uint32_t group[3],
                           uint32_t wave) {
    return qc_stepper_new_grid(module, launch, NULL, group, wave);
}

void qc_stepper_free(qc_stepper *stepper) {
    if (stepper)
        qc_arena_free(stepper->arena);
}

static bool step(qc_group *group, unsigned wave) {
    /* The caller may have unmapped a range since the last step. */
    for (unsigned i = 0; i < group->dispatch->wave_count; i++)
        group->members[i].wave.windows[QC_SPACE_GLOBAL] = (qc_window){0};
    if (!qc_group_step_wave(group, wave))
        return false;
    while (group->members[wave].waiting)
        if (qc_group_turn(group, wave) == QC_GROUP_FAULTED)
            return false;
    return true;
}

qc_result qc_stepper_step(qc_stepper *stepper) {
    qc_gpu *gpu = stepper->gpu;
    qc_arena *arena = qc_gpu_begin(gpu)->arena;
    stepper->faulted = stepper->faulted || !step(stepper->group, stepper->wave);
    if (!stepper->faulted)
        return stepper->group->members[stepper->wave].ended ? QC_ENDED : QC_OK;
    gpu->fault = qc_copy_fault(arena, &stepper->group->fault);
    return qc_gpu_end(gpu, true);
}

qc_wave *qc_stepper_wave(qc_stepper *stepper) {
    return &stepper->group->members[stepper->wave].wave;
}

qc_result qc_stepper_read(qc_stepper *stepper, const char *name, uint32_t lane, uint64_t *value) {
    qc_diagnostics *diagnostics = qc_gpu_begin(stepper->gpu);
    unsigned lanes = stepper->dispatch.code->machine->lanes;
    return qc_gpu_end(stepper->gpu,
                      qc_read_register(qc_stepper_wave(stepper), lanes, name, lane, value) ||
                          qc_error(diagnostics, "there is no register '%s' in lane %u", name, lane));
}
