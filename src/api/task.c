/* The public API's tasks. A run touches only what a launch's threads share anyway: its machine, its code and
 * the ranges. All else is done before and after it, in calls of the GPU. */
#include "api/gpu.h"
#include "emu/scheduler/grid.h"

struct qc_task {
    qc_arena *arena;
    qc_module *module;
    qc_dispatch dispatch;
    unsigned jobs;
    qc_interrupt interrupt;
    const qc_fault *fault; /* as qc_run_grid gives it */
    bool was_abandoned;
    qc_failure failure;
};

typedef struct {
    qc_module *module;
    const qc_launch *launch;
    const uint32_t *grid;
    const qc_task_options *options;
    qc_task *made;
} task_request;

static bool make_task(qc_session *session, void *context, qc_diagnostics *diagnostics) {
    task_request *request = context;
    qc_gpu *gpu = request->module->gpu;
    qc_arena *arena = qc_arena_new();
    qc_arena_adopt(diagnostics->arena, arena);
    qc_task *task = QC_NEW(arena, qc_task);
    *task =
        (qc_task){.arena = arena, .module = request->module, .jobs = gpu->jobs, .fault = &qc_cancellation};
    if (!qc_module_dispatch(request->module, arena, request->launch, request->grid, &task->dispatch))
        return false;
    if (request->options && !qc_plan_options(&task->dispatch, request->options, diagnostics))
        return false;
    task->dispatch.interrupt = &task->interrupt;
    qc_arena_adopt(session->arena, arena);
    gpu->task_count++;
    request->made = task;
    return true;
}

qc_task *qc_task_new(qc_module *module, const qc_launch *launch, const uint32_t grid[3],
                     const qc_task_options *options) {
    if (!module)
        return NULL;
    task_request request = {module, launch, grid, options, NULL};
    qc_gpu_run(module->gpu, make_task, &request);
    return request.made;
}

static void run_task(void *context) {
    qc_task *task = context;
    task->fault = qc_run_grid(task->arena, &task->dispatch, task->jobs);
}

void qc_task_run(qc_task *task) {
    if (task)
        task->was_abandoned = !qc_guard(&task->module->gpu->running, run_task, task, &task->failure);
}

void qc_task_cancel(qc_task *task) {
    if (task)
        task->interrupt.cancelled = true;
}

static bool finish_task(qc_session *session, void *context, qc_diagnostics *diagnostics) {
    (void)session;
    qc_task *task = context;
    task->module->gpu->task_count--;
    /* The report may point into the task, so both last until the next call. */
    qc_arena_adopt(diagnostics->arena, task->arena);
    if (task->was_abandoned) {
        task->module->cut_short = true;
        qc_abandon(&task->failure);
    }
    return qc_module_conclude(task->module, &task->dispatch, task->fault);
}

qc_result qc_task_finish(qc_task *task) {
    return task ? qc_gpu_run(task->module->gpu, finish_task, task) : QC_REFUSED;
}
