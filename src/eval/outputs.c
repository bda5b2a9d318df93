/* Lists what a run wrote. */
#include <string.h>

#include "eval/state.h"

typedef struct {
    const qc_state *state;
    qc_state_values list;
    qc_wave *explained; /* the wave before the run, with each change applied once it is listed */
} listing;

static void add(listing *outputs, qc_state_name name) {
    qc_state_value value;
    if (!qc_value_named(&outputs->list, &name) && qc_state_value_at(outputs->state, &name, &value))
        QC_PUSH(outputs->state->arena, &outputs->list, value);
}

static void add_write(listing *outputs, const qc_write *write) {
    const qc_state *state = outputs->state;
    qc_location shown = write->location == QC_AT_VCC_OUT ? QC_AT_VCC : write->location;
    add(outputs, qc_location_name(shown, QC_OWN_LANE));
    for (unsigned lane = 0; write->location != QC_AT_EVENT && lane < (write->varying ? QC_MAX_LANES : 1);
         lane++) {
        uint32_t now = qc_location_read(state->wave, &state->instruction, write->location, write->word, lane);
        if (write->varying && lane != state->lane &&
            now != qc_location_read(state->before, &state->instruction, write->location, write->word, lane))
            add(outputs, qc_location_name(shown, lane));
        qc_location_write(outputs->explained, &state->instruction, write->location, write->word, lane, now);
    }
}

/* The text's own names for what it assigns, such as D1 or RETURN_DATA. */
static void add_bound_name(listing *outputs, const qc_expression *target) {
    if (target->kind == QC_EXPRESSION_MEMBER)
        add_bound_name(outputs, target->member.base);
    else if (target->kind >= QC_EXPRESSION_INDEX && target->kind <= QC_EXPRESSION_PART)
        add_bound_name(outputs, target->subscript.base);
    for (size_t i = 0; target->kind == QC_EXPRESSION_CONCATENATION && i < target->parts.count; i++)
        add_bound_name(outputs, target->parts.items[i]);
    if (target->kind != QC_EXPRESSION_NAME)
        return;
    qc_state_name name;
    if (qc_read_name(outputs->state->arena, target->name, &name) && name.kind == QC_NAME_BINDING &&
        qc_equal(name.word, target->name) && qc_state_writes(outputs->state, &name))
        add(outputs, name);
}

static void add_registers(listing *outputs) {
    const qc_state *state = outputs->state;
    for (unsigned i = 0; i < QC_SGPR_COUNT; i++)
        if (state->wave->sgpr[i] != outputs->explained->sgpr[i])
            add(outputs, qc_register_name(QC_REGISTERS_SGPR, i, 0));
    for (unsigned i = 0; i < QC_COUNT(state->wave->hardware); i++)
        if (state->wave->hardware[i] != outputs->explained->hardware[i])
            add(outputs, qc_register_name(QC_REGISTERS_HARDWARE, i, 0));
    if (memcmp(state->wave->vgpr, outputs->explained->vgpr, sizeof state->wave->vgpr) == 0)
        return;
    for (unsigned i = 0; i < QC_VGPR_COUNT; i++)
        for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
            if (state->wave->vgpr[i][lane] != outputs->explained->vgpr[i][lane])
                add(outputs, qc_register_name(QC_REGISTERS_VGPR, i, lane));
}

static void add_memory(listing *outputs) {
    const qc_state *state = outputs->state;
    qc_memory_changes changes = qc_memory_changed(state->arena, state->memory);
    bool one_space = changes.count == 0 || changes.items[0].space == changes.items[changes.count - 1].space;
    for (size_t i = 0; i < changes.count; i++)
        add(outputs,
            qc_memory_name(changes.items[i].space, changes.items[i].address & ~(uint64_t)3, one_space));
}

qc_state_values qc_state_results(const qc_state *state) {
    listing outputs = {state, .explained = qc_copy(state->arena, state->before, sizeof *state->before)};
    const qc_program *program = &state->lowered->program;
    for (size_t i = 0; state->status < QC_FAULT_MEMORY && i < program->writes.count; i++)
        add_write(&outputs, &program->writes.items[i]);
    if (state->status != QC_DONE)
        add(&outputs, qc_location_name(QC_AT_EVENT, QC_OWN_LANE));
    const qc_body *body = state->lowered->body;
    for (size_t i = 0; i < body->statements.count; i++) {
        const qc_statement *statement = body->statements.items[i];
        for (size_t j = 0;
             statement->kind == QC_STATEMENT_ASSIGNMENT && j < statement->assignment.targets.count; j++)
            add_bound_name(&outputs, statement->assignment.targets.items[j]);
    }
    add_registers(&outputs);
    add_memory(&outputs);
    return outputs.list;
}

qc_named_values qc_state_outputs(const qc_state *state) {
    const qc_state_values results = qc_state_results(state);
    return qc_values_as_text(state->arena, &results);
}
