#include "eval/runner.h"

#include <string.h>

typedef struct {
    const qc_lowered *lowered;
    const char *unknown; /* why a result may be undefined, or NULL */
    qc_interpreter *interpreter;
    void *compiled; /* the back end's */
} prepared;

struct qc_runner {
    qc_arena *arena;
    const qc_back_end *back_end;
    qc_reading reading;
    qc_map prepared;
    void *shared; /* the back end's */
};

qc_runner *qc_runner_new(qc_arena *arena, const qc_back_end *back_end, qc_reading reading) {
    qc_runner *runner = QC_NEW(arena, qc_runner);
    *runner = (qc_runner){arena, back_end, reading, .prepared = {.arena = arena}};
    return runner;
}

void qc_runner_free(qc_runner *runner) {
    if (runner->shared)
        runner->back_end->release(runner->shared);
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

/* Saturating takes the exact value of every sum and product, which in a user's long loop outgrows the limits.
 * So a file is lowered for one value of CLAMP, and an instruction for both. */
static prepared *prepare(qc_runner *runner, const qc_subject *subject, unsigned lanes, bool clamps,
                         qc_diagnostics *diagnostics) {
    const void *instruction = subject->entry ? (const void *)subject->entry : subject;
    const uintptr_t key[] = {(uintptr_t)subject->isa, (uintptr_t)instruction, lanes, clamps};
    prepared *found = qc_map_find(&runner->prepared, key, sizeof key);
    if (found)
        return found;
    found = QC_NEW(runner->arena, prepared);
    qc_lower_options options = {.reading = runner->reading, .lanes = lanes};
    if (!subject->entry)
        qc_fix(&options, QC_AT_CLAMP, clamps);
    found->lowered = qc_lower_subject(runner->arena, subject, &options, diagnostics);
    found->unknown = qc_unknown_in(found->lowered);
    found->interpreter = qc_interpreter_new(runner->arena, &found->lowered->program);
    if (found->lowered->support != QC_LEVEL_NONE)
        qc_map_add(&runner->prepared, key, sizeof key, found);
    return found;
}

static bool execute(qc_runner *runner, prepared *ready, qc_state *state, qc_diagnostics *diagnostics) {
    if (runner->back_end)
        return runner->back_end->run(&runner->shared, &ready->compiled, ready->interpreter, state,
                                     diagnostics);
    state->status = qc_interpret(ready->interpreter, state->wave, &state->instruction);
    return true;
}

static bool meets_unknown(const prepared *ready, const qc_state *like, const qc_named_values *inputs) {
    qc_diagnostics none = {.arena = like->arena};
    qc_state *state = qc_state_new(like->arena, like->subject, like->lowered, inputs, &none);
    qc_interpret(ready->interpreter, state->wave, &state->instruction);
    return qc_interpreter_met_unknown(ready->interpreter);
}

qc_state *qc_runner_run(qc_runner *runner, qc_arena *arena, const qc_subject *subject,
                        const qc_named_values *inputs, bool *undecided, qc_diagnostics *diagnostics) {
    *undecided = false;
    size_t errors = diagnostics->errors;
    unsigned lanes = qc_inputs_wave_size(subject->isa, inputs, diagnostics);
    prepared *ready = lanes ? prepare(runner, subject, lanes, false, diagnostics) : NULL;
    if (!ready || diagnostics->errors != errors)
        return NULL;
    qc_state *state = qc_state_new(arena, subject, ready->lowered, inputs, diagnostics);
    if (state && !subject->entry && qc_field_read(&state->instruction, QC_AT_CLAMP)) {
        ready = prepare(runner, subject, lanes, true, diagnostics);
        state->lowered = ready->lowered;
    }
    if (!state || diagnostics->errors != errors)
        return NULL;
    *undecided = true;
    const char *reason = ready->lowered->reason;
    if (runner->reading == QC_READING_CORRECTED)
        qc_warn_if_stale(subject, diagnostics);
    if (!reason && !execute(runner, ready, state, diagnostics))
        return NULL;
    if (!reason && ready->unknown && meets_unknown(ready, state, inputs))
        reason = qc_format(arena, "its result is undefined, because %s", ready->unknown);
    if (!reason && state->status >= QC_FAULT_MEMORY)
        reason = qc_status_name(state->status);
    if (!reason)
        return state;
    qc_error(diagnostics, "%s cannot be evaluated: %s", subject->name, reason);
    return NULL;
}

const char *qc_eval_command_line(qc_arena *arena, const qc_subject *subject, qc_reading reading,
                                 const qc_named_values *inputs) {
    qc_text line = {.arena = arena};
    const char *label = subject->name;
    if (subject->entry)
        label = qc_format(arena, "%s:%s", subject->isa->argument,
                          qc_entry_mnemonic(arena, subject->isa, subject->entry));
    qc_text_format(&line, "qcode eval %s", qc_shell_word(arena, label));
    if (!subject->entry)
        qc_text_format(&line, " --isa %s", qc_shell_word(arena, subject->isa->argument));
    if (subject->isa->corpus_folder)
        qc_text_format(&line, " --corpus %s", qc_shell_word(arena, subject->isa->corpus_folder));
    qc_text_add(&line, reading == QC_READING_PRINTED && !subject->isa->is_core ? " --printed" : "");
    for (size_t i = 0; i < inputs->count; i++)
        qc_text_format(
            &line, " %s",
            qc_shell_word(arena, qc_format(arena, "%s=%s", inputs->items[i].name, inputs->items[i].value)));
    return line.bytes;
}
