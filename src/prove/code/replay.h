/* Runs a routine on the emulator, from the state that a model gives. */
#ifndef QC_PROVE_CODE_REPLAY_H
#define QC_PROVE_CODE_REPLAY_H

#include "ir/sequence.h"
#include "prove/code/routine.h"
#include "smt/solve.h"

/* One instruction that was run. */
typedef struct {
    uint64_t offset;
    const qc_decoded *decoded;
    const qc_wave *before, *after; /* they last only for the call */
} qc_replayed_step;

typedef struct {
    qc_wave *wave;
    qc_memory *memory;
    /* Called after each instruction. May be NULL. */
    void (*observe)(void *context, const qc_replayed_step *step);
    void *context;
    /* Set by the run. */
    qc_routine_exit exit;
    uint64_t target;
} qc_replay_state;

/* The state that `start` stands for under a model, with the model's memory, which is otherwise zeros. `start`
 * is a copy of the sequence as it was before qc_execute. */
qc_replay_state qc_replay_start(qc_arena *arena, const qc_sequence *start, const qc_model *model);
/* Whether the routine finishes. It does not if an instruction is refused, traps or faults, or after a million
 * instructions. */
bool qc_replay_routine(const qc_routine *routine, qc_replay_state *state);

/* `lane` matters only in a VGPR. */
uint32_t qc_cell_read(const qc_wave *wave, unsigned cell, unsigned lane);

#endif
