/* What a driver or a runtime needs beyond qcode/emulate.h: code at an address of its choice, and launches
 * that run while it goes on using the GPU. qcode's own HSA runtime is built on the public API alone.
 *
 *     static qc_host_answer show(const char *name, qc_wave *wave, const qc_instruction *instruction,
 *                                void *file) {
 *         fprintf((FILE *)file, "%s %d with M0=%u\n", name, instruction->simm16, wave->sgpr[QC_SGPR_M0]);
 *         return QC_HOST_DONE;
 *     }
 *
 *     int main(void) {
 *         const char *text = "s_mov_b32 m0, 7\n s_sendmsg sendmsg(MSG_INTERRUPT)\n s_endpgm";
 *         qc_gpu *gpu = qc_gpu_new();
 *         qc_gpu_set(gpu, "isa", "gfx1100");
 *         qc_module *module = qc_module_load(gpu, "message.s", text, strlen(text));
 *         qc_launch launch = {.groups = {1, 1, 1}, .threads = {1, 1, 1}};
 *         qc_task_options options = {.on_host = show, .context = stdout};
 *         qc_task *task = qc_task_new(module, &launch, NULL, &options);
 *         qc_task_run(task);
 *         if (qc_task_finish(task) != QC_OK)
 *             puts(qc_gpu_error(gpu));
 *         qc_gpu_free(gpu);
 *     }
 *
 * It prints:
 *
 *     S_SENDMSG 1 with M0=7
 */
#ifndef QCODE_DRIVER_H
#define QCODE_DRIVER_H

#include "qcode/emulate.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The device ---- */

typedef struct {
    const char *id;    /* as LLVM has it: "gfx1100", or "gfx942:sramecc+:xnack-" */
    uint32_t lanes;    /* of its narrowest wave */
    uint32_t lds_size; /* the bytes that a workgroup can have */
} qc_device;

/* A GPU that the option "isa" allows. `program` is NULL, or the path of a host's executable: if that has GPU
 * code, the GPU is the first such that it has code for, and it is an error if there is none. Where the option
 * is not set, this sets it, by default to gfx1100. The result lasts until qc_free or qc_gpu_free. NULL on
 * failure. */
QC_PUBLIC const qc_device *qc_gpu_device(qc_gpu *gpu, const char *program);

/* ---- Code at an address ---- */

typedef struct {
    const char *name; /* a kernel's descriptor has the kernel's name and ".kd" */
    uint64_t address, size;
    int is_writable;
} qc_data_symbol;

/* A module's code and data as they lie in memory, after relocation. */
typedef struct {
    const void *bytes;
    uint64_t size;
    const qc_data_symbol *symbols; /* those outside the code */
    uint32_t symbol_count;
} qc_layout;

/* Loads as qc_module_load does, for an address that is a multiple of 4,096, and takes a code object that has
 * only variables. As on a card, the metadata is then left to the caller: it limits no grid, and init and fini
 * kernels run only when they are launched. To share the module's variables with the host and with other
 * modules, map a copy of its layout at that address: mapped memory wins over a module's own. */
QC_PUBLIC qc_module *qc_module_load_at(qc_gpu *gpu, const char *name, const void *bytes, uint64_t size,
                                       uint64_t address);
/* For a module of one code object. It lasts until qc_free or until the module is freed. NULL on failure. */
QC_PUBLIC const qc_layout *qc_module_layout(qc_module *module);

/* ---- Tasks ----
 * A task is a launch in three steps. The first and the last are calls of the GPU like any other, so they take
 * turns with those. The second may be on any thread, beside other tasks and any call of the GPU. Finish a
 * module's tasks before freeing it.
 *
 * A running task sees a range as soon as it is mapped. It may go on using one that has been unmapped, so keep
 * those bytes until the tasks that were running have ended. */

typedef struct qc_task qc_task;

typedef enum {
    QC_HOST_DECLINES, /* the launch faults, as without a hook */
    QC_HOST_DONE,
    QC_HOST_WAITS /* the wave runs the instruction again, and other waves get their turns */
} qc_host_answer;

/* Carries out an instruction that acts outside the shader core, such as S_SENDMSG. All the task's threads may
 * be in it at once. */
typedef qc_host_answer qc_host_hook(const char *name, qc_wave *wave, const qc_instruction *instruction,
                                    void *context);

enum { QC_CLOCK_HERTZ = 100000000 };

/* With all zeros, a task runs as a launch does. */
typedef struct {
    qc_host_hook *on_host;
    void *context;
    /* The waves that the device holds at once. While groups spin, later ones start up to this limit, however
     * few the threads. So in a grid that fits, any group may wait for any other. */
    uint32_t resident_waves;
    int is_cooperative; /* the grid must fit, and its groups all start without waiting for one to spin */
    int has_real_clock; /* clocks give CLOCK_MONOTONIC at QC_CLOCK_HERTZ, and not the wave's instructions */
} qc_task_options;

/* Checks and lays out a launch. `grid` is as for qc_module_launch_grid; it and `options` may be NULL. The
 * task keeps none of the three. NULL on failure. */
QC_PUBLIC qc_task *qc_task_new(qc_module *module, const qc_launch *launch, const uint32_t grid[3],
                               const qc_task_options *options);
/* Runs the grid to its end, once. */
QC_PUBLIC void qc_task_run(qc_task *task);
/* Makes the run end soon, or at once if it has yet to start. It may be called from any thread. */
QC_PUBLIC void qc_task_cancel(qc_task *task);
/* Frees a task that is not running, and reports on it as qc_module_launch would: see qc_gpu_error and
 * qc_gpu_fault. One that was never run gives QC_CANCELLED. */
QC_PUBLIC qc_result qc_task_finish(qc_task *task);

#ifdef __cplusplus
}
#endif

#endif
