/* Signals, and waiting for any number of them. A thread that waits uses no processor time. */
#ifndef QC_HSA_SIGNALS_H
#define QC_HSA_SIGNALS_H

#include "hsa/runtime.h"

enum { QC_HSA_TICKS_IN_SECOND = 1000000000 };

/* The system's timestamp. */
uint64_t qc_hsa_now(void);

/* A signal that only grows: a store of a lower value is ignored. It starts at -1. */
hsa_status_t qc_hsa_create_doorbell(hsa_signal_t *signal);
/* Keeps a signal, even if the program destroys it, until one more hsa_signal_destroy. */
void qc_hsa_hold_signal(hsa_signal_t signal);
/* Notes when some work started and ended, and takes 1 from its signal, which may be 0 for none. */
void qc_hsa_complete(hsa_signal_t signal, uint64_t start);
/* Wakes whoever waits for the signal that a kernel has written, by the number in its interrupt. */
void qc_hsa_interrupt(uint32_t event);

bool qc_hsa_satisfies(hsa_signal_value_t value, hsa_signal_condition_t condition, hsa_signal_value_t other);

/* To wait, start a watch, look at signals, and if none of them will do, sleep. No change is missed between.
 */
typedef struct {
    uint32_t epoch, events;
    bool must_poll;
} qc_hsa_watch;

qc_hsa_watch qc_hsa_start_watch(void);
hsa_signal_value_t qc_hsa_look(qc_hsa_watch *watch, hsa_signal_t signal);
/* Returns when one of those signals may have changed, or at a timestamp, which may be UINT64_MAX. */
void qc_hsa_sleep(const qc_hsa_watch *watch, uint64_t deadline);

#endif
