/* A packet becomes a task, which runs on its queue's thread without the lock. So other queues run beside it,
 * and the host allocates and loads code meanwhile. */
#include "hsa/launches.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "hsa/executables.h"
#include "hsa/memory.h"
#include "hsa/signals.h"

enum { MESSAGE_INTERRUPT = 1 };

static qc_host_answer serve_wave(const char *name, qc_wave *wave, const qc_instruction *instruction,
                                 void *context) {
    qc_hsa_launcher *launcher = context;
    if (launcher->is_cooperative && strcmp(name, "DS_GWS_INIT") == 0)
        return qc_hsa_set_grid_barrier(&launcher->barrier, wave, instruction);
    if (launcher->is_cooperative && strcmp(name, "DS_GWS_BARRIER") == 0)
        return qc_hsa_pass_grid_barrier(&launcher->barrier, wave, instruction);
    /* AMD's device library sends an interrupt after it has written a signal, with the signal's event in M0.
     */
    if (strcmp(name, "S_SENDMSG") != 0 || instruction->simm16 != MESSAGE_INTERRUPT)
        return QC_HOST_DECLINES;
    qc_hsa_interrupt(wave->sgpr[QC_SGPR_M0]);
    return QC_HOST_DONE;
}

static uint32_t beyond(uint32_t total, uint32_t fixed) {
    return total > fixed ? total - fixed : 0;
}

static qc_task *make_task(qc_hsa_launcher *launcher, const qc_hsa_symbol *symbol,
                          const hsa_kernel_dispatch_packet_t *packet) {
    const qc_kernel_summary *kernel = qc_hsa.api.module_kernel(symbol->code->module, symbol->kernel);
    if (!kernel)
        return NULL;
    /* A kernel with no arguments may have none, but a launch needs an address. */
    void *kernarg = packet->kernarg_address ? packet->kernarg_address : (void *)1;
    const qc_launch launch = {
        .kernel = symbol->kernel,
        .threads = {packet->workgroup_size_x, packet->workgroup_size_y, packet->workgroup_size_z},
        .lds_size = beyond(packet->group_segment_size, kernel->lds_size),
        .stack_size = beyond(packet->private_segment_size, kernel->scratch_size) + qc_hsa.extra_stack,
        .kernarg_address = (uintptr_t)kernarg};
    const uint32_t grid[] = {packet->grid_size_x, packet->grid_size_y, packet->grid_size_z};
    const qc_task_options options = {.on_host = serve_wave,
                                     .context = launcher,
                                     .resident_waves = qc_hsa.compute_units * QC_HSA_WAVES_IN_UNIT,
                                     .is_cooperative = launcher->is_cooperative,
                                     .has_real_clock = true};
    return qc_hsa.api.task_new(symbol->code->module, &launch, grid, &options);
}

static hsa_status_t status_of_fault(const qc_fault *fault) {
    if (!fault)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    if (strcmp(fault->kind, "memory") == 0 || strcmp(fault->kind, "jump") == 0)
        return (hsa_status_t)HSA_STATUS_ERROR_MEMORY_FAULT;
    if (strcmp(fault->kind, "illegal") == 0 || strcmp(fault->kind, "operand") == 0)
        return (hsa_status_t)HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION;
    return HSA_STATUS_ERROR_EXCEPTION;
}

/* The caller holds the lock, which is released while the kernel runs. */
static hsa_status_t run_task(qc_hsa_launcher *launcher, qc_task *task) {
    launcher->task = task;
    if (launcher->is_stopped)
        qc_hsa.api.task_cancel(task);
    qc_hsa_note_kernel_start();
    qc_hsa_unlock();
    qc_hsa.api.task_run(task);
    qc_hsa_lock();
    qc_hsa_note_kernel_end();
    launcher->task = NULL;
    qc_result result = qc_hsa.api.task_finish(task);
    qc_hsa_report_bugs();
    if (result == QC_OK || result == QC_CANCELLED)
        return HSA_STATUS_SUCCESS;
    const qc_fault *fault = qc_hsa.api.gpu_fault(qc_hsa.gpu);
    hsa_status_t status = qc_hsa_fail_as_gpu(status_of_fault(fault));
    if (fault && qc_hsa_was_freed(fault->address))
        fprintf(stderr, "qcode: note: 0x%" PRIx64 " is in a buffer that has been freed\n", fault->address);
    return status;
}

static hsa_status_t launch_kernel(qc_hsa_launcher *launcher, const hsa_kernel_dispatch_packet_t *packet) {
    const qc_hsa_symbol *symbol = qc_hsa_find_kernel(packet->kernel_object);
    if (!symbol)
        return qc_hsa_fail(HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
                           "a packet launches 0x%" PRIx64 ", which is no kernel that is loaded",
                           packet->kernel_object);
    qc_task *task = make_task(launcher, symbol, packet);
    if (!task)
        return qc_hsa_fail_as_gpu(HSA_STATUS_ERROR_INVALID_PACKET_FORMAT);
    qc_hsa_code *code = symbol->code;
    code->users++;
    hsa_status_t status = run_task(launcher, task);
    qc_hsa_release_code(code);
    return status;
}

hsa_status_t qc_hsa_launch(qc_hsa_launcher *launcher, const hsa_kernel_dispatch_packet_t *packet) {
    if (!packet->grid_size_x || !packet->grid_size_y || !packet->grid_size_z)
        return HSA_STATUS_SUCCESS;
    qc_hsa_lock();
    hsa_status_t status = launch_kernel(launcher, packet);
    qc_hsa_unlock();
    return status;
}

void qc_hsa_stop_launches(qc_hsa_launcher *launcher) {
    qc_hsa_lock();
    launcher->is_stopped = true;
    qc_hsa.api.task_cancel(launcher->task);
    qc_hsa_unlock();
}
