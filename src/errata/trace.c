/* The lines that a result depends on, for one input. The text is run, to see which arms it takes, and then
 * walked backwards from the statements that write the result, gathering the names that they read. */
#include <string.h>

#include "errata/audit.h"
#include "eval/interpret.h"

typedef struct {
    const qc_audit *audit;
    const qc_lowered *lowered;
    qc_interpreter *interpreter; /* after the run */
    unsigned lane;
    QC_LIST(qc_place) writers; /* of the outputs, whether they ran or not */
    qc_map needed;             /* names */
    bool *is_behind;           /* by line */
} trace;

/* Memory and numbered registers are not told apart, and a binding may stand for any location. */
static bool may_write(const qc_audit *audit, const qc_note *note, const char *output) {
    qc_state_name name;
    if (!qc_read_name(audit->arena, output, &name) || name.kind == QC_NAME_BINDING)
        return true;
    if (name.kind != QC_NAME_LOCATION)
        return note->kind == QC_NOTE_STORE;
    return note->kind == QC_NOTE_WRITE && note->location == name.location;
}

static void find_writers(trace *self, const qc_strings *outputs) {
    for (size_t i = 0; i < self->lowered->notes.count; i++) {
        const qc_note *note = &self->lowered->notes.items[i];
        if ((note->kind != QC_NOTE_WRITE && note->kind != QC_NOTE_STORE) || !note->place.source)
            continue;
        bool writes = outputs->count == 0;
        for (size_t j = 0; j < outputs->count; j++)
            writes |= may_write(self->audit, note, outputs->items[j]);
        if (writes)
            QC_PUSH(self->audit->arena, &self->writers, note->place);
    }
}

static bool is_taken(const trace *self, const qc_arm *arm) {
    for (size_t i = 0; i < self->lowered->notes.count; i++) {
        const qc_note *note = &self->lowered->notes.items[i];
        if (note->kind == QC_NOTE_ARM && qc_is_same_place(note->place, arm->place) &&
            qc_interpreter_value(self->interpreter, note->term, self->lane))
            return true;
    }
    return false;
}

/* ---- Whether a statement can matter ---- */

static bool is_needed_target(const trace *self, qc_expression *target) {
    while (qc_base_of(target))
        target = *qc_base_of(target);
    if (target->kind == QC_EXPRESSION_NAME)
        return qc_map_get(&self->needed, qc_name_meant(target));
    for (size_t i = 0; target->kind == QC_EXPRESSION_CONCATENATION && i < target->parts.count; i++)
        if (is_needed_target(self, target->parts.items[i]))
            return true;
    return false;
}

typedef struct {
    const trace *trace;
    bool found;
} search;

static void note_assignment(const qc_statement *statement, void *context) {
    search *assignments = context;
    if (statement->kind == QC_STATEMENT_DECLARATION)
        assignments->found |= qc_map_get(&assignments->trace->needed, statement->declaration.name) != NULL;
    /* Leaving early decides what the rest assigns. */
    assignments->found |= statement->kind == QC_STATEMENT_BREAK || statement->kind == QC_STATEMENT_RETURN;
    if (statement->kind != QC_STATEMENT_ASSIGNMENT)
        return;
    for (size_t i = 0; i < statement->assignment.targets.count; i++)
        assignments->found |= is_needed_target(assignments->trace, statement->assignment.targets.items[i]);
}

static bool can_matter(const trace *self, qc_statement *statement) {
    for (size_t i = 0; i < self->writers.count; i++)
        if (qc_is_inside(self->writers.items[i], statement->place))
            return true;
    search assignments = {self, false};
    qc_visit_statements(&(qc_body){.statements = {&statement, 1, 1}}, note_assignment, &assignments);
    return assignments.found;
}

/* ---- The walk ---- */

static void need(qc_expression *expression, void *context) {
    trace *self = context;
    const qc_place place = expression->place;
    if (expression->kind == QC_EXPRESSION_NAME)
        qc_map_put(&self->needed, qc_name_meant(expression), expression);
    else if (expression->kind == QC_EXPRESSION_CALL)
        qc_map_put(&self->needed, expression->call.name, expression);
    if (place.source)
        self->is_behind[qc_line_in_subject(self->audit->subject, place.source, place.offset)] = true;
}

static void walk(trace *self, const qc_body *body);

/* The tests after the last arm that was taken never ran. */
static void walk_arms(trace *self, const qc_statement *choice) {
    size_t tested = 0;
    for (size_t i = 0; i < choice->arms.count; i++)
        if (is_taken(self, &choice->arms.items[i])) {
            walk(self, &choice->arms.items[i].body);
            tested = i + 1;
        }
    for (size_t i = 0; i < (tested ? tested : choice->arms.count); i++)
        if (choice->arms.items[i].condition)
            qc_visit_expression(choice->arms.items[i].condition, need, self);
}

/* A later statement of one pass may feed an earlier one of the next. */
static void walk_loop(trace *self, const qc_body *body) {
    size_t before;
    do {
        before = self->needed.count;
        walk(self, body);
    } while (self->needed.count > before);
}

static void walk(trace *self, const qc_body *body) {
    for (size_t i = body->statements.count; i-- > 0;) {
        qc_statement *statement = body->statements.items[i];
        if (!can_matter(self, statement))
            continue;
        if (statement->kind == QC_STATEMENT_IF) {
            walk_arms(self, statement);
        } else if (statement->kind == QC_STATEMENT_FOR) {
            walk_loop(self, &statement->for_loop.body);
            qc_visit_expression(statement->for_loop.first, need, self);
            qc_visit_expression(statement->for_loop.last, need, self);
        } else if (statement->kind == QC_STATEMENT_WHILE) {
            qc_visit_expression(statement->while_loop.condition, need, self);
            walk_loop(self, &statement->while_loop.body);
        } else {
            qc_visit_body(&(qc_body){.statements = {&statement, 1, 1}}, need, self);
        }
    }
}

static bool run(trace *self, const qc_named_values *inputs) {
    const qc_audit *audit = self->audit;
    qc_diagnostics ignored = {.arena = audit->arena};
    const qc_lower_options options = {.reading = audit->reading,
                                      .lanes = qc_inputs_wave_size(audit->subject->isa, inputs, &ignored),
                                      .default_modifiers = true};
    self->lowered = qc_lower_subject(audit->arena, audit->subject, &options, NULL);
    if (self->lowered->reason)
        return false;
    qc_state *state = qc_state_new(audit->arena, audit->subject, self->lowered, inputs, &ignored);
    if (!state)
        return false;
    self->interpreter = qc_interpreter_new(audit->arena, &self->lowered->program);
    for (size_t i = 0; i < self->lowered->notes.count; i++)
        if (self->lowered->notes.items[i].kind == QC_NOTE_ARM)
            qc_interpreter_watch(self->interpreter, self->lowered->notes.items[i].term);
    self->lane = state->lane;
    return qc_interpret(self->interpreter, state->wave, &state->instruction) < QC_FAULT_MEMORY;
}

qc_line_numbers qc_lines_behind(const qc_audit *audit, const qc_named_values *inputs,
                                const qc_strings *outputs) {
    qc_line_numbers lines = {0};
    trace self = {audit, .needed = {.arena = audit->arena}};
    if (!run(&self, inputs))
        return lines;
    /* No text has more lines than bytes and one. */
    size_t most = strlen(qc_subject_text(audit->arena, audit->subject, audit->reading)) + 1;
    self.is_behind = QC_NEW_ARRAY(audit->arena, bool, most + 1);
    find_writers(&self, outputs);
    walk(&self, qc_lane_body(self.lowered->body));
    for (unsigned line = 1; line <= most; line++)
        if (self.is_behind[line])
            QC_PUSH(audit->arena, &lines, line);
    return lines;
}
