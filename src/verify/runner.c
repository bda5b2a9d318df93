#include "verify/runner.h"

#include <string.h>

#include "ir/interpret.h"

typedef struct {
    const qc_lowered *lowered;
    const char *unknown; /* why a result may be undefined, or NULL */
    qc_interpreter *interpreter;
} prepared;

struct qc_runner {
    qc_arena *arena;
    qc_engine_kind kind;
    qc_reading reading;
    qc_map prepared;
};

qc_runner *qc_runner_new(qc_arena *arena, qc_engine_kind kind, qc_reading reading) {
    qc_runner *runner = QC_NEW(arena, qc_runner);
    *runner = (qc_runner){arena, kind, reading, {.arena = arena}};
    return runner;
}

void qc_runner_free(qc_runner *runner) {
    (void)runner;
}

const char *qc_status_name(qc_status status) {
    switch (status) {
    case QC_DONE: return "done";
    case QC_END_PROGRAM: return "end of program";
    case QC_BARRIER: return "barrier";
    case QC_BARRIER_SIGNAL: return "barrier signal";
    case QC_BARRIER_WAIT: return "barrier wait";
    case QC_TRAP: return "trap";
    case QC_HALT: return "halt";
    case QC_NEEDS_HOST: return "needs the host";
    case QC_ILLEGAL_INSTRUCTION: return "illegal instruction";
    case QC_FAULT_MEMORY: return "memory fault";
    case QC_FAULT_OPERAND: return "operand outside its register file";
    }
    return "unknown status";
}

static prepared *prepare(qc_runner *runner, const qc_subject *subject, unsigned lanes,
                         qc_diagnostics *diagnostics) {
    const char *key = qc_format(runner->arena, "%p %p %u", (const void *)subject->isa,
                                subject->entry ? (const void *)subject->entry : (const void *)subject, lanes);
    prepared *found = qc_map_get(&runner->prepared, key);
    if (found)
        return found;
    found = QC_NEW(runner->arena, prepared);
    found->lowered = qc_lower_subject(
        runner->arena, subject, &(qc_lower_options){.reading = runner->reading, .lanes = lanes}, diagnostics);
    found->unknown = qc_unknown_in(found->lowered);
    found->interpreter = qc_interpreter_new(runner->arena, &found->lowered->program);
    if (found->lowered->support != QC_SUPPORT_NONE)
        qc_map_put(&runner->prepared, key, found);
    return found;
}

static bool execute(qc_runner *runner, prepared *ready, qc_state *state, qc_diagnostics *diagnostics) {
    (void)runner;
    (void)diagnostics;
    state->status = qc_interpret(ready->interpreter, state->wave, &state->instruction);
    return true;
}

/* Whether this very result changes with the bits that stand in for undefined values. */
static bool depends_on_unknown(prepared *ready, const qc_state *state, const qc_named_values *inputs,
                               qc_diagnostics *diagnostics) {
    static const uint64_t fills[] = {UINT64_MAX, 0x5555555555555555U, 0x3ff0000042280001U};
    bool depends = false;
    for (size_t i = 0; i < QC_COUNT(fills) && !depends; i++) {
        qc_state *other = qc_state_new(state->arena, state->subject, state->lowered, inputs, diagnostics);
        qc_interpreter_fill_unknowns(ready->interpreter, fills[i]);
        other->status = qc_interpret(ready->interpreter, other->wave, &other->instruction);
        depends = other->status != state->status ||
                  memcmp(other->wave, state->wave, offsetof(qc_wave, host)) != 0 ||
                  !qc_memory_equal(other->memory, state->memory, NULL);
    }
    qc_interpreter_fill_unknowns(ready->interpreter, 0);
    for (size_t i = 0; i < state->lowered->program.accesses.count && !depends; i++) {
        /* Memory that was never set is zero at every address, so an undefined address would not show. */
        qc_lowered address = *state->lowered;
        qc_access access = address.program.accesses.items[i];
        access.value = QC_NO_TERM;
        address.program = (qc_program){.terms = address.program.terms, .accesses = {&access, 1, 1}};
        depends = qc_unknown_in(&address) != NULL;
    }
    return depends;
}

qc_state *qc_runner_run(qc_runner *runner, qc_arena *arena, const qc_subject *subject,
                        const qc_named_values *inputs, bool *undecided, qc_diagnostics *diagnostics) {
    *undecided = false;
    size_t errors = diagnostics->errors;
    unsigned lanes = qc_inputs_wave_size(subject->isa, inputs, diagnostics);
    prepared *ready = lanes ? prepare(runner, subject, lanes, diagnostics) : NULL;
    if (!ready || diagnostics->errors != errors)
        return NULL;
    qc_state *state = qc_state_new(arena, subject, ready->lowered, inputs, diagnostics);
    if (!state)
        return NULL;
    *undecided = true;
    const char *reason = ready->lowered->reason;
    if (runner->reading == QC_READING_CORRECTED)
        qc_warn_if_stale(subject, diagnostics);
    if (!reason && !execute(runner, ready, state, diagnostics))
        return NULL;
    if (!reason && ready->unknown && depends_on_unknown(ready, state, inputs, diagnostics))
        reason = qc_format(arena, "its result is undefined, because %s", ready->unknown);
    if (!reason && state->status >= QC_FAULT_MEMORY)
        reason = qc_status_name(state->status);
    if (!reason)
        return state;
    qc_error(diagnostics, "%s cannot be evaluated: %s", subject->name, reason);
    return NULL;
}
