/* A whole machine state for running one instruction, read and written by the names of `qcode eval`
 * (docs/commands.md). Each operand gets registers of its own. */
#ifndef QC_EVAL_STATE_H
#define QC_EVAL_STATE_H

#include "eval/memory.h"
#include "eval/name.h"
#include "lower/lower.h"

typedef struct {
    qc_arena *arena;
    const qc_subject *subject;
    const qc_lowered *lowered;
    unsigned lane; /* laneId */
    qc_wave *wave, *before;
    qc_instruction instruction;
    qc_memory *memory;
    qc_status status; /* of the last run */
} qc_state;

/* The wave size that inputs ask for: WAVE, or else the narrowest of the ISA that has their lanes. 0 on
 * failure. */
unsigned qc_inputs_wave_size(const qc_isa *isa, const qc_named_values *inputs, qc_diagnostics *diagnostics);
/* Gives an instruction with default fields the registers that every state uses for that signature. */
void qc_place_operands(const qc_signature *signature, qc_instruction *instruction);

/* NULL, with a diagnostic, for an unknown name or a bad value. */
qc_state *qc_state_new(qc_arena *arena, const qc_subject *subject, const qc_lowered *lowered,
                       const qc_named_values *inputs, qc_diagnostics *diagnostics);

/* For values that no user wrote, so with no diagnostic. NULL if they are for another wave size than the
 * program's, or have a name or a value that the instruction does not take. */
qc_state *qc_state_of_values(qc_arena *arena, const qc_subject *subject, const qc_lowered *lowered,
                             const qc_state_values *inputs);

/* What a name holds now, with its type. False if it means nothing here, or is an input only. */
bool qc_state_value_at(const qc_state *state, const qc_state_name *name, qc_state_value *value);
/* The same for a name that a user wrote, with a diagnostic. */
bool qc_state_get(const qc_state *state, const char *name, qc_state_value *value,
                  qc_diagnostics *diagnostics);
/* The type by which a name's value is best shown. */
qc_type qc_state_type(const qc_state *state, const qc_state_name *name);
/* The type by which qc_number_read takes a name's value. It tells an integer from plain bits. */
qc_type qc_state_notation_type(const qc_state *state, const char *name);
/* Whether the instruction can write the register that a name stands for. */
bool qc_state_writes(const qc_state *state, const qc_state_name *name);
/* After a run: everything that the instruction writes, and any other lane, register or memory that changed.
 */
qc_state_values qc_state_results(const qc_state *state);
/* The results as text. */
qc_named_values qc_state_outputs(const qc_state *state);

#endif
