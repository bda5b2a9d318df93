#include "prove/fingerprint.h"

#include "eval/interpret.h"
#include "eval/sample.h"
#include "eval/state.h"
#include "prove/samples.h"

enum { WAVES = 2, SCALAR_WAVES = 12, LARGEST_PROGRAM = 3000 };

/* The same for every instruction: it depends only on the place and the round. */
static uint32_t input_for(const qc_isa *isa, qc_location location, unsigned word, unsigned lane,
                          unsigned round) {
    qc_random random = {qc_mix((uint64_t)location << 40 | (uint64_t)word << 32 | lane << 16 | round)};
    bool is_place = location == QC_AT_VADDR || location == QC_AT_SBASE || location == QC_AT_SOFFSET;
    /* Each lane has an address of its own, and a buffer is large enough to hold it. */
    if (is_place)
        return location == QC_AT_VADDR ? (word ? 0 : lane * 64) : qc_sample_buffer_word(isa, word);
    return location == QC_AT_OFFSET ? 0x204 : (uint32_t)qc_sample(&random, 32);
}

static void fill(qc_state *state, unsigned round) {
    static const qc_location others[] = {QC_AT_SCC, QC_AT_M0, QC_AT_EXEC};
    const qc_isa *isa = state->subject->isa;
    const qc_signature *signature = &state->lowered->signature;
    for (qc_location operand = 0; (int)operand < QC_OPERAND_COUNT; operand++)
        for (unsigned word = 0; word < signature->operands[operand].words; word++)
            for (unsigned lane = 0; lane < (signature->operands[operand].scalar ? 1 : QC_MAX_LANES); lane++)
                qc_location_write(
                    state->wave, &state->instruction, operand, word, lane,
                    input_for(isa, operand == QC_AT_VCC_OUT ? QC_AT_VCC : operand, word, lane, round));
    for (size_t i = 0; i < QC_COUNT(others); i++)
        for (unsigned word = 0; word * 32 < qc_locations[others[i]].width; word++)
            qc_location_write(state->wave, &state->instruction, others[i], word, 0,
                              others[i] == QC_AT_EXEC && signature->vector
                                  ? UINT32_MAX
                                  : input_for(isa, others[i], word, 0, round));
    static const qc_location fields[] = {QC_AT_SIMM16, QC_AT_SIMM32, QC_AT_OFFSET};
    state->instruction.offen = 1;
    for (size_t i = 0; i < QC_COUNT(fields); i++)
        qc_field_write(&state->instruction, fields[i], input_for(isa, fields[i], 0, 0, round));
}

/* A sum over what changed, so that neither the order of writes nor a write of the old value counts. */
static uint64_t hash_changes(const qc_state *state) {
    uint64_t hash = state->status;
    const qc_program *program = &state->lowered->program;
    for (size_t i = 0; state->status < QC_FAULT_MEMORY && i < program->writes.count; i++) {
        const qc_write *write = &program->writes.items[i];
        for (unsigned lane = 0;
             write->location != QC_AT_TRAPSTS && lane < (write->varying ? QC_MAX_LANES : 1); lane++) {
            uint64_t now =
                qc_location_read(state->wave, &state->instruction, write->location, write->word, lane);
            if (now !=
                qc_location_read(state->before, &state->instruction, write->location, write->word, lane))
                hash += qc_mix(now << 32 | write->location << 16 | write->word << 8 | lane);
        }
    }
    qc_memory_changes changes = qc_memory_changed(state->arena, state->memory);
    for (size_t i = 0; i < changes.count; i++)
        hash +=
            qc_mix(qc_mix(changes.items[i].address) + changes.items[i].after * 8U + changes.items[i].space);
    return hash;
}

static bool has_undefined_value(qc_arena *arena, const qc_program *program) {
    const qc_term_list used = qc_program_terms(arena, program);
    for (size_t i = 0; i < used.count; i++)
        if (qc_node_of(program->terms, used.items[i])->operation == QC_UNDEFINED)
            return true;
    return false;
}

static uint64_t fingerprint_of(const qc_subject *subject, qc_reading reading, bool *is_corrected) {
    qc_arena *arena = qc_arena_new();
    qc_lower_options options = {.reading = reading, .lanes = 64, .default_modifiers = true};
    qc_fix(&options, QC_AT_MODE, QC_DEFAULT_MODE);
    const qc_lowered *lowered = qc_lower_subject(arena, subject, &options, NULL);
    *is_corrected = lowered->corrections.count > 0;
    uint64_t hash = 0;
    if (lowered->support > QC_LEVEL_HOST && qc_program_size(&lowered->program) < LARGEST_PROGRAM) {
        qc_diagnostics none = {.arena = arena};
        qc_interpreter *interpreter = qc_interpreter_new(arena, &lowered->program);
        qc_state *state = qc_state_new(arena, subject, lowered, &(qc_named_values){0}, &none);
        for (unsigned round = 0; round < (lowered->signature.vector ? WAVES : SCALAR_WAVES); round++) {
            qc_memory_reset(state->memory, round + 1);
            qc_memory_attach(state->memory, state->wave);
            fill(state, round);
            *state->before = *state->wave;
            state->status = qc_interpret(interpreter, state->wave, &state->instruction);
            hash = qc_mix(hash + hash_changes(state));
        }
        /* An undefined result equals nothing, though an opaque one may. */
        if (qc_interpreter_met_unknown(interpreter) && has_undefined_value(arena, &lowered->program))
            hash = 0;
    }
    qc_arena_free(arena);
    return hash;
}

void qc_fingerprints(const qc_subject *subject, uint64_t fingerprints[static 2]) {
    bool is_corrected;
    uint64_t corrected = fingerprint_of(subject, QC_READING_CORRECTED, &is_corrected);
    fingerprints[QC_READING_CORRECTED] = fingerprints[QC_READING_PRINTED] = corrected;
    if (is_corrected)
        fingerprints[QC_READING_PRINTED] = fingerprint_of(subject, QC_READING_PRINTED, &is_corrected);
}

uint64_t qc_fingerprint(const qc_subject *subject) {
    bool is_corrected;
    return fingerprint_of(subject, QC_READING_CORRECTED, &is_corrected);
}
