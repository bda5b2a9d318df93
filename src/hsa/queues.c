/* Each queue has a thread, which takes its packets one at a time, as if all had the barrier bit. */
#include <stdio.h>
#include <stdlib.h>

#include "hsa/launches.h"
#include "hsa/memory.h"
#include "hsa/process.h"
#include "hsa/signals.h"

typedef union {
    uint16_t header;
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier; /* an OR has the same layout, and all have its completion signal */
    hsa_amd_barrier_value_packet_t comparison;
} packet;

/* Kernels may read the first member, so the whole is in a block. */
typedef struct {
    amd_queue_t shared;
    void (*on_error)(hsa_status_t status, hsa_queue_t *source, void *data);
    void *data;
    pthread_t thread;
    qc_hsa_launcher launcher;
    bool has_failed;
    _Alignas(64) packet ring[];
} queue_record;

static _Atomic uint64_t queues_made;

static queue_record *record_of(const hsa_queue_t *queue) {
    return (queue_record *)queue;
}

/* ---- Indices ---- */

static _Atomic uint64_t *read_index(const hsa_queue_t *queue) {
    return (_Atomic uint64_t *)&record_of(queue)->shared.read_dispatch_id;
}

static _Atomic uint64_t *write_index(const hsa_queue_t *queue) {
    return (_Atomic uint64_t *)&record_of(queue)->shared.write_dispatch_id;
}

static uint64_t queue_load_read_index(const hsa_queue_t *queue) {
    return *read_index(queue);
}

static uint64_t queue_load_write_index(const hsa_queue_t *queue) {
    return *write_index(queue);
}

static void queue_store_read_index(const hsa_queue_t *queue, uint64_t value) {
    *read_index(queue) = value;
}

static void queue_store_write_index(const hsa_queue_t *queue, uint64_t value) {
    *write_index(queue) = value;
}

static uint64_t queue_add_write_index(const hsa_queue_t *queue, uint64_t value) {
    return atomic_fetch_add(write_index(queue), value);
}

static uint64_t queue_cas_write_index(const hsa_queue_t *queue, uint64_t expected, uint64_t value) {
    atomic_compare_exchange_strong(write_index(queue), &expected, value);
    return expected;
}

// clang-format off
QC_HSA_IN_LOAD_ORDERS(queue_load_read_index)
QC_HSA_IN_LOAD_ORDERS(queue_load_write_index)
QC_HSA_IN_STORE_ORDERS(queue_store_read_index)
QC_HSA_IN_STORE_ORDERS(queue_store_write_index)
QC_HSA_IN_ALL_ORDERS(queue_add_write_index)
QC_HSA_IN_ALL_ORDERS(queue_cas_write_index)
// clang-format on

/* ---- Packets ---- */

static hsa_packet_type_t type_of(uint16_t header) {
    return (hsa_packet_type_t)(header >> HSA_PACKET_HEADER_TYPE & ((1 << HSA_PACKET_HEADER_WIDTH_TYPE) - 1));
}

/* Forgets the signals of a barrier-AND that have been seen at 0, since they may be used again. */
static bool is_open(packet *barrier, qc_hsa_watch *watch) {
    if (type_of(barrier->header) == HSA_PACKET_TYPE_VENDOR_SPECIFIC) {
        const hsa_amd_barrier_value_packet_t *test = &barrier->comparison;
        return !test->signal.handle ||
               qc_hsa_satisfies(qc_hsa_look(watch, test->signal) & test->mask, test->cond, test->value);
    }
    bool any = false, all = true;
    for (size_t i = 0; i < QC_HSA_COUNT(barrier->barrier.dep_signal); i++) {
        hsa_signal_t *signal = &barrier->barrier.dep_signal[i];
        if (signal->handle && qc_hsa_look(watch, *signal) == 0) {
            any = true;
            signal->handle = 0;
        }
        all &= !signal->handle;
    }
    return all || (any && type_of(barrier->header) == HSA_PACKET_TYPE_BARRIER_OR);
}

static void wait_at_barrier(queue_record *queue, packet *barrier) {
    for (;;) {
        qc_hsa_watch watch = qc_hsa_start_watch();
        qc_hsa_look(&watch, queue->shared.hsa_queue.doorbell_signal);
        if (is_open(barrier, &watch) || queue->launcher.is_stopped)
            return;
        qc_hsa_sleep(&watch, UINT64_MAX);
    }
}

static hsa_status_t run_packet(queue_record *queue, packet *next) {
    hsa_packet_type_t type = type_of(next->header);
    if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH)
        return queue->has_failed ? HSA_STATUS_SUCCESS : qc_hsa_launch(&queue->launcher, &next->dispatch);
    bool is_comparison = type == HSA_PACKET_TYPE_VENDOR_SPECIFIC &&
                         next->comparison.header.AmdFormat == HSA_AMD_PACKET_TYPE_BARRIER_VALUE;
    if (type != HSA_PACKET_TYPE_BARRIER_AND && type != HSA_PACKET_TYPE_BARRIER_OR && !is_comparison)
        return qc_hsa_fail(HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
                           "qcode's HSA runtime lacks packets of type %d and format %d", type,
                           next->comparison.header.AmdFormat);
    wait_at_barrier(queue, next);
    return HSA_STATUS_SUCCESS;
}

/* HIP's callback aborts the process, or notes the error for later calls. Without a callback AMD's runtime
 * aborts too. The queue runs no more kernels, but completes their signals, so that no wait hangs. */
static void fail(queue_record *queue, hsa_status_t status) {
    queue->has_failed = true;
    fflush(stdout);
    if (!queue->on_error)
        abort();
    queue->on_error(status, &queue->shared.hsa_queue, queue->data);
}

/* HIP writes some packets header first, so only the doorbell says that one is whole. */
static bool take_packet(queue_record *queue, packet *taken) {
    const hsa_queue_t *handle = &queue->shared.hsa_queue;
    uint64_t index = *read_index(handle);
    packet *slot = &queue->ring[index % handle->size];
    _Atomic uint16_t *header = (_Atomic uint16_t *)&slot->header;
    for (;;) {
        qc_hsa_watch watch = qc_hsa_start_watch();
        bool is_rung = qc_hsa_look(&watch, handle->doorbell_signal) >= (int64_t)index;
        if (queue->launcher.is_stopped)
            return false;
        if (is_rung && type_of(*header) != HSA_PACKET_TYPE_INVALID)
            break;
        qc_hsa_sleep(&watch, UINT64_MAX);
    }
    *taken = *slot;
    *header = HSA_PACKET_TYPE_INVALID << HSA_PACKET_HEADER_TYPE;
    *read_index(handle) = index + 1;
    return true;
}

static void *serve(void *context) {
    queue_record *queue = context;
    for (packet next; take_packet(queue, &next);) {
        uint64_t start = qc_hsa_now();
        hsa_status_t status = run_packet(queue, &next);
        if (status)
            fail(queue, status);
        /* The time that a barrier waits is no part of it. */
        bool is_kernel = type_of(next.header) == HSA_PACKET_TYPE_KERNEL_DISPATCH;
        if (!queue->launcher.is_stopped)
            qc_hsa_complete(next.barrier.completion_signal, is_kernel ? start : qc_hsa_now());
    }
    return NULL;
}

/* ---- Lifetime ---- */

static void free_queue(queue_record *queue) {
    hsa_signal_destroy(queue->shared.hsa_queue.doorbell_signal);
    qc_hsa_lock();
    qc_hsa_free(qc_hsa_find_block(queue, 1));
    qc_hsa_unlock();
}

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*callback)(hsa_status_t status, hsa_queue_t *source, void *data),
                              void *data, uint32_t private_segment_size, uint32_t group_segment_size,
                              hsa_queue_t **queue) {
    (void)private_segment_size, (void)group_segment_size; /* they are hints */
    hsa_status_t status = qc_hsa_check_agent(agent);
    if (status)
        return status;
    if (!queue || !size || size & (size - 1) || size > QC_HSA_LARGEST_QUEUE ||
        type > HSA_QUEUE_TYPE_COOPERATIVE)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (agent.handle != QC_HSA_GPU)
        return HSA_STATUS_ERROR_INVALID_QUEUE_CREATION;
    qc_hsa_lock();
    queue_record *made = qc_hsa_allocate(
        (qc_hsa_block){.size = sizeof *made + size * sizeof(packet), .kind = QC_HSA_INTERNAL});
    qc_hsa_unlock();
    if (!made)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    made->shared = (amd_queue_t){.hsa_queue = {.type = type,
                                               .features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH,
                                               .base_address = made->ring,
                                               .size = size,
                                               .id = queues_made++},
                                 .group_segment_aperture_base_hi = QC_SHARED_APERTURE,
                                 .private_segment_aperture_base_hi = QC_PRIVATE_APERTURE};
    made->on_error = callback;
    made->data = data;
    made->launcher.is_cooperative = type == HSA_QUEUE_TYPE_COOPERATIVE;
    for (uint32_t i = 0; i < size; i++)
        made->ring[i].header = HSA_PACKET_TYPE_INVALID << HSA_PACKET_HEADER_TYPE;
    if (qc_hsa_create_doorbell(&made->shared.hsa_queue.doorbell_signal) ||
        !qc_hsa_start_thread(&made->thread, serve, made)) {
        free_queue(made);
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    *queue = &made->shared.hsa_queue;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_queue_inactivate(hsa_queue_t *queue) {
    if (!queue)
        return HSA_STATUS_ERROR_INVALID_QUEUE;
    qc_hsa_stop_launches(&record_of(queue)->launcher);
    hsa_signal_store_relaxed(queue->doorbell_signal, -1);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *queue) {
    hsa_status_t status = hsa_queue_inactivate(queue);
    if (status || qc_hsa_is_forked())
        return status;
    if (pthread_join(record_of(queue)->thread, NULL) != 0)
        return qc_hsa_fail(HSA_STATUS_ERROR, "a queue cannot be destroyed by its own callback");
    free_queue(record_of(queue));
    return HSA_STATUS_SUCCESS;
}

/* These two change only how fast kernels run on a card. */

hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t *queue, hsa_amd_queue_priority_t priority) {
    return queue && priority <= HSA_AMD_QUEUE_PRIORITY_HIGH ? HSA_STATUS_SUCCESS
                                                            : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

hsa_status_t hsa_amd_queue_cu_set_mask(const hsa_queue_t *queue, uint32_t num_cu_mask_count,
                                       const uint32_t *cu_mask) {
    bool is_valid = queue && num_cu_mask_count % 32 == 0 && (cu_mask || !num_cu_mask_count);
    return is_valid ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}
