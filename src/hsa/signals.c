/* A signal's handle is the address of an amd_signal_t, which kernels write too. All waits are on one futex,
 * whose word counts the changes of all signals. Each signal has one of that futex's 32 events, so a change
 * wakes few threads that do not care. Every memory order is given the strongest. */
#include "hsa/signals.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "hsa/memory.h"
#include "hsa/process.h"

enum { EVENTS = 32, SIGNALS_IN_BLOCK = 512, POLL_TICKS = QC_HSA_TICKS_IN_SECOND / 1000 };

typedef struct signal_record {
    amd_signal_t shared;
    uint64_t mailbox; /* a kernel that finds one writes it, and then sends an interrupt */
    atomic_uint holds;
    atomic_bool is_polled; /* the program has the address of its value, and may write that unannounced */
    struct signal_record *next_free;
} signal_record;

static _Atomic uint32_t epoch;
static signal_record *free_signals;
static uint32_t signals_made;

uint64_t qc_hsa_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * QC_HSA_TICKS_IN_SECOND + (uint64_t)now.tv_nsec;
}

static signal_record *record_of(hsa_signal_t signal) {
    return (signal_record *)signal.handle;
}

static _Atomic int64_t *value_of(hsa_signal_t signal) {
    return (_Atomic int64_t *)&record_of(signal)->shared.value;
}

/* ---- Lifetime ---- */

static void add_signals(void) {
    signal_record *records =
        qc_hsa_allocate((qc_hsa_block){.size = SIGNALS_IN_BLOCK * sizeof *records, .kind = QC_HSA_INTERNAL});
    for (size_t i = 0; records && i < SIGNALS_IN_BLOCK; i++) {
        records[i].next_free = free_signals;
        free_signals = &records[i];
    }
}

static hsa_status_t create(amd_signal_kind64_t kind, hsa_signal_value_t value, hsa_signal_t *signal) {
    if (!qc_hsa.device)
        return HSA_STATUS_ERROR_NOT_INITIALIZED;
    if (!signal)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    qc_hsa_lock();
    if (!free_signals)
        add_signals();
    signal_record *record = free_signals;
    if (record) {
        free_signals = record->next_free;
        *record = (signal_record){.shared = {.kind = kind,
                                             .value = value,
                                             .event_mailbox_ptr = (uintptr_t)&record->mailbox,
                                             .event_id = signals_made++ % EVENTS},
                                  .holds = 1};
    }
    qc_hsa_unlock();
    signal->handle = (uintptr_t)record;
    return record ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
                               const hsa_agent_t *consumers, hsa_signal_t *signal) {
    return hsa_amd_signal_create(initial_value, num_consumers, consumers, 0, signal);
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
                                   const hsa_agent_t *consumers, uint64_t attributes, hsa_signal_t *signal) {
    (void)num_consumers, (void)consumers, (void)attributes;
    return create(AMD_SIGNAL_KIND_USER, initial_value, signal);
}

hsa_status_t qc_hsa_create_doorbell(hsa_signal_t *signal) {
    return create(AMD_SIGNAL_KIND_DOORBELL, -1, signal);
}

void qc_hsa_hold_signal(hsa_signal_t signal) {
    record_of(signal)->holds++;
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
    signal_record *record = record_of(signal);
    if (!record || !record->holds)
        return HSA_STATUS_ERROR_INVALID_SIGNAL;
    if (--record->holds)
        return HSA_STATUS_SUCCESS;
    qc_hsa_lock();
    record->next_free = free_signals;
    free_signals = record;
    qc_hsa_unlock();
    return HSA_STATUS_SUCCESS;
}

/* ---- Waiting ---- */

void qc_hsa_interrupt(uint32_t event) {
    epoch++;
    syscall(SYS_futex, &epoch, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, NULL, NULL, 1U << event % EVENTS);
}

qc_hsa_watch qc_hsa_start_watch(void) {
    return (qc_hsa_watch){.epoch = epoch};
}

hsa_signal_value_t qc_hsa_look(qc_hsa_watch *watch, hsa_signal_t signal) {
    watch->events |= 1U << record_of(signal)->shared.event_id % EVENTS;
    watch->must_poll |= record_of(signal)->is_polled;
    return *value_of(signal);
}

void qc_hsa_sleep(const qc_hsa_watch *watch, uint64_t deadline) {
    if (watch->must_poll && qc_hsa_now() + POLL_TICKS < deadline)
        deadline = qc_hsa_now() + POLL_TICKS;
    const struct timespec end = {(time_t)(deadline / QC_HSA_TICKS_IN_SECOND),
                                 (long)(deadline % QC_HSA_TICKS_IN_SECOND)};
    syscall(SYS_futex, &epoch, FUTEX_WAIT_BITSET_PRIVATE, watch->epoch, deadline == UINT64_MAX ? NULL : &end,
            NULL, watch->events);
}

bool qc_hsa_satisfies(hsa_signal_value_t value, hsa_signal_condition_t condition, hsa_signal_value_t other) {
    switch (condition) {
    case HSA_SIGNAL_CONDITION_EQ: return value == other;
    case HSA_SIGNAL_CONDITION_NE: return value != other;
    case HSA_SIGNAL_CONDITION_LT: return value < other;
    case HSA_SIGNAL_CONDITION_GTE: return value >= other;
    }
    return true;
}

static hsa_signal_value_t signal_wait(hsa_signal_t signal, hsa_signal_condition_t condition,
                                      hsa_signal_value_t other, uint64_t timeout, hsa_wait_state_t hint) {
    (void)hint; /* a thread that spun would take a core from the kernel that it waits for */
    uint64_t deadline = 0;
    if (__builtin_add_overflow(qc_hsa_now(), timeout, &deadline))
        deadline = UINT64_MAX;
    for (;;) {
        qc_hsa_watch watch = qc_hsa_start_watch();
        hsa_signal_value_t value = qc_hsa_look(&watch, signal);
        if (qc_hsa_satisfies(value, condition, other) || qc_hsa_now() >= deadline)
            return value;
        qc_hsa_abort_if_forked();
        qc_hsa_sleep(&watch, deadline);
    }
}

/* ---- Values ---- */

static hsa_signal_value_t signal_load(hsa_signal_t signal) {
    return *value_of(signal);
}

static void signal_silent_store(hsa_signal_t signal, hsa_signal_value_t value) {
    *value_of(signal) = value;
}

static void announce(hsa_signal_t signal) {
    qc_hsa_interrupt(record_of(signal)->shared.event_id);
}

static hsa_signal_value_t signal_exchange(hsa_signal_t signal, hsa_signal_value_t value) {
    hsa_signal_value_t old = atomic_exchange(value_of(signal), value);
    announce(signal);
    return old;
}

static hsa_signal_value_t signal_cas(hsa_signal_t signal, hsa_signal_value_t expected,
                                     hsa_signal_value_t value) {
    if (atomic_compare_exchange_strong(value_of(signal), &expected, value))
        announce(signal);
    return expected;
}

/* Threads that share a queue may ring its doorbell out of order. */
static void signal_store(hsa_signal_t signal, hsa_signal_value_t value) {
    bool only_grows = record_of(signal)->shared.kind == AMD_SIGNAL_KIND_DOORBELL;
    if (only_grows && value >= 0)
        qc_hsa_abort_if_forked();
    hsa_signal_value_t old = signal_load(signal);
    while (!(only_grows && old >= value) && !atomic_compare_exchange_weak(value_of(signal), &old, value))
        continue;
    announce(signal);
}

#define OPERATION(name, atomic_operation)                                                                    \
    static void name(hsa_signal_t signal, hsa_signal_value_t value) {                                        \
        atomic_operation(value_of(signal), value);                                                           \
        announce(signal);                                                                                    \
    }                                                                                                        \
    QC_HSA_IN_ALL_ORDERS(name)

// clang-format off
OPERATION(signal_add, atomic_fetch_add)
OPERATION(signal_subtract, atomic_fetch_sub)
OPERATION(signal_and, atomic_fetch_and)
OPERATION(signal_or, atomic_fetch_or)
OPERATION(signal_xor, atomic_fetch_xor)
QC_HSA_IN_ALL_ORDERS(signal_exchange)
QC_HSA_IN_ALL_ORDERS(signal_cas)
QC_HSA_IN_LOAD_ORDERS(signal_load)
QC_HSA_IN_LOAD_ORDERS(signal_wait)
QC_HSA_IN_STORE_ORDERS(signal_store)
QC_HSA_IN_ORDER(signal_silent_store, relaxed)
QC_HSA_IN_ORDER(signal_silent_store, screlease)
// clang-format on

hsa_status_t hsa_amd_signal_value_pointer(hsa_signal_t signal, volatile hsa_signal_value_t **value_ptr) {
    if (!signal.handle || !value_ptr)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    record_of(signal)->is_polled = true;
    *value_ptr = &record_of(signal)->shared.value;
    announce(signal);
    return HSA_STATUS_SUCCESS;
}

/* ---- Times, which are always kept ---- */

void qc_hsa_complete(hsa_signal_t signal, uint64_t start) {
    if (!signal.handle)
        return;
    record_of(signal)->shared.start_ts = start;
    record_of(signal)->shared.end_ts = qc_hsa_now();
    qc_hsa_hold_signal(signal); /* whoever sees the new value may destroy it at once */
    signal_subtract(signal, 1);
    hsa_signal_destroy(signal);
}

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t *queue, int enable) {
    (void)enable;
    return queue ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_QUEUE;
}

hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable) {
    (void)enable;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal,
                                                   hsa_amd_profiling_async_copy_time_t *time) {
    if (!signal.handle || !time)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    time->start = record_of(signal)->shared.start_ts;
    time->end = record_of(signal)->shared.end_ts;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t *time) {
    if (!signal.handle || !time)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    time->start = record_of(signal)->shared.start_ts;
    time->end = record_of(signal)->shared.end_ts;
    return qc_hsa_check_agent(agent);
}
