/* Watching a launch instruction by instruction, for traces and counts. Such a launch runs on one thread, with
 * the reference engine. */
#ifndef QC_EMU_OBSERVER_H
#define QC_EMU_OBSERVER_H

#include "emu/engine.h"

/* A register or a place in memory, and its new value in hex: "s4", "v1[7]" for a lane, "lds[0x40]". */
typedef struct {
    const char *name, *value;
} qc_change;

/* One instruction that has run. Everything in it lasts only until `notice` returns. */
typedef struct {
    qc_arena *arena;
    const qc_code *code;
    const qc_site *site;
    QC_LIST(qc_change) changes; /* the registers that differ, then every store */
} qc_observation;

struct qc_observer {
    void (*notice)(qc_observer *observer, const qc_observation *observation);
    void *context;
    bool wants_changes;
    uint32_t group[3], wave; /* which wave is running */
};

/* qc_step with the interpreter, telling the worker's observer unless the instruction faults. */
qc_status qc_step_observed(qc_worker *worker, qc_wave *wave, const qc_site *site);

/* Reads a register by the name that a change has, without its lane. Returns whether there is such a one. */
bool qc_read_register(const qc_wave *wave, unsigned lanes, const char *name, unsigned lane, uint64_t *value);

#endif
