/* Runs statements. Once `break` or `return` may have been taken, what follows runs in a branch of its own. */
#include "ir/known_bits.h"
#include "lower/amd/amd.h"

enum { SHORT_LOOP = 4 };

static const qc_value nothing = {0};

static void set_flag(qc_run *run, qc_variable *flag, bool value) {
    qc_set(run, flag, qc_term_value(run, QC_TYPE_UNSIGNED, qc_constant(run->terms, 1, value)));
}

/* The statements of a body from `next` on, or the iterations of a loop from `next` on. */
typedef struct {
    const qc_body *body;
    const qc_statement *statement;
    int64_t next, most;
    qc_value first, last;
} progress;

static void run_from(qc_run *run, progress at);
static void iterate_from(qc_run *run, progress at);

/* What was assigned only on the way to a `break` or `return` is of no concern where that was not taken. */
static void forget_if_set(qc_run *run, qc_variable *variable, qc_term stopped) {
    qc_value value = variable->value;
    const qc_node *choice = qc_node_of(run->terms, value.bits.low);
    if (!qc_type_is_integer(value.type) || value.type.width > 64 || value.exact ||
        choice->operation != QC_SELECT)
        return;
    bool if_set = choice->operands[0] == stopped;
    const qc_node *condition = qc_node_of(run->terms, stopped);
    if (!if_set && (condition->operation != QC_NOT || condition->operands[0] != choice->operands[0]))
        return;
    value.bits.low = choice->operands[if_set ? 2 : 1];
    qc_set(run, variable, value);
}

static qc_value unless_stopped(qc_run *run, bool stopped, const void *context) {
    const progress *at = context;
    if (stopped)
        return nothing;
    qc_term condition = run->frame->stopped.value.bits.low;
    for (qc_variable *variable = run->frame->variables; variable; variable = variable->next)
        forget_if_set(run, variable, condition);
    forget_if_set(run, &run->machine[QC_RESULT_OPERAND], condition);
    set_flag(run, &run->frame->stopped, false);
    set_flag(run, &run->frame->returned, false);
    (at->body ? run_from : iterate_from)(run, *at);
    return nothing;
}

/* Whether the caller should go on by itself. If that depends on the inputs, the rest is run from here. */
static bool goes_on(qc_run *run, const progress *rest) {
    qc_term stopped = run->frame->stopped.value.bits.low;
    if (qc_is(run->terms, stopped, 0) || qc_is(run->terms, stopped, 1) || run->failed)
        return qc_is(run->terms, stopped, 0) && !run->failed;
    qc_run_branch(run, stopped, unless_stopped, rest);
    return false;
}

static void run_arms(qc_run *run, const qc_statement *statement, size_t index);

static void enter_arm(qc_run *run, const qc_arm *arm) {
    if (run->frame->own_text)
        qc_add_note(run, (qc_note){.kind = QC_NOTE_ARM, .place = arm->place, .term = run->path});
    qc_run_body(run, &arm->body);
}

static qc_value if_arm(qc_run *run, bool taken, const void *context) {
    const progress *at = context;
    if (taken)
        enter_arm(run, &at->statement->arms.items[at->next]);
    else
        run_arms(run, at->statement, (size_t)at->next + 1);
    return nothing;
}

static void run_arms(qc_run *run, const qc_statement *statement, size_t index) {
    if (index == statement->arms.count || run->failed)
        return;
    const qc_arm *arm = &statement->arms.items[index];
    if (!arm->condition)
        enter_arm(run, arm);
    else
        qc_run_branch(run, qc_truth(run, qc_evaluate_expression(run, arm->condition)), if_arm,
                      &(progress){.statement = statement, .next = (int64_t)index});
}

static qc_value iteration(qc_run *run, bool taken, const void *context) {
    const progress *at = context;
    if (!taken)
        return nothing;
    const char *name = at->statement->for_loop.name;
    /* A lambda's loop must not move the counter of a loop that calls it. */
    qc_variable *counter = qc_find_variable(&(qc_frame){.variables = run->frame->variables}, name);
    counter = counter ? counter : qc_add_variable(run, name);
    counter->used = true; /* by the loop itself */
    qc_type type = counter->declared ? counter->value.type : qc_type_common(at->first.type, at->last.type);
    qc_set(run, counter, qc_convert(run, qc_integer(run, at->next), type));
    qc_run_body(run, &at->statement->for_loop.body);
    return nothing;
}

static void iterate_from(qc_run *run, progress at) {
    bool bounded = qc_wide_is_constant(run->terms, at.last.bits);
    while (at.next <= at.most) {
        unsigned recorded = run->recorded;
        if (bounded || at.next < 0) /* an end that varies is never negative */
            iteration(run, true, &at);
        else
            qc_run_branch(
                run, qc_apply_binary(run, QC_OPERATOR_LESS_EQUAL, qc_integer(run, at.next), at.last).bits.low,
                iteration, &at);
        /* The first and last passes of a long loop in the corpus show its result's type, and how far
         * subscripts reach. Only a loop whose own types are being recorded needs the others. */
        bool skips = run->checking && run->frame->code != QC_CODE_PRINTED && run->recorded == recorded;
        at.next = skips && at.next + SHORT_LOOP < at.most ? at.most : at.next + 1;
        qc_count_step(run);
        if (at.next > at.most || !goes_on(run, &at))
            return;
    }
}

static void run_for(qc_run *run, const qc_statement *statement) {
    progress at = {.statement = statement, .first = qc_evaluate_expression(run, statement->for_loop.first)};
    at.last = qc_evaluate_expression(run, statement->for_loop.last);
    at.next = qc_known(run, at.first, "the start of a loop");
    const qc_node *last = qc_node_of(run->terms, qc_as_index(run, at.last));
    bool is_negative = last->operation == QC_CONSTANT && at.last.type.kind == QC_TYPE_SIGNED;
    at.most = is_negative ? qc_known(run, at.last, "the end of a loop") : (int64_t)qc_largest(last);
    if (at.most - at.next >= QC_MOST_ITERATIONS)
        qc_reject(run, "this loop may run more than the limit of %d times", QC_MOST_ITERATIONS);
    if (at.most < at.next && statement->for_loop.first->kind == QC_EXPRESSION_NUMBER &&
        statement->for_loop.last->kind == QC_EXPRESSION_NUMBER)
        qc_warn_of_waste(run, "this loop never runs: a loop only counts up");
    if (run->failed)
        return;
    iterate_from(run, at);
    qc_set(run, &run->frame->stopped, run->frame->returned.value);
}

/* A loop that changes nothing can only be waiting for another wave. */
static qc_value wait_arm(qc_run *run, bool taken, const void *context) {
    if (!taken)
        return nothing;
    size_t changes = run->trail.count, accesses = run->result->program.accesses.count;
    qc_run_body(run, context);
    if (run->trail.count != changes || run->result->program.accesses.count != accesses)
        qc_reject(run, "a while loop can only wait; to compute, use a for loop with break");
    qc_call_hook(run, "wait_for_others", NULL, 0);
    return nothing;
}

static qc_value unassigned(qc_run *run, qc_type type, const char *name) {
    const qc_value_gap why = {
        QC_GAP_ONLY_DECLARED, name,
        qc_format(run->arena, "'%s' is declared, but not assigned on every path", name)};
    if (!type.count)
        return qc_unknown(run, type, &why);
    qc_value *elements = QC_NEW_ARRAY(run->arena, qc_value, type.count),
             array = {.type = type, .elements = elements};
    type.count = 0;
    for (unsigned i = 0; i < array.type.count; i++)
        elements[i] = qc_unknown(run, type, &why);
    return array;
}

/* The manuals also declare names that the instruction supplies. Those keep their values. */
static void run_declaration(qc_run *run, const qc_statement *statement) {
    const char *name = statement->declaration.name;
    qc_referent meaning;
    bool supplied = (qc_resolve(run, name, &meaning) && !meaning.variable) ||
                    qc_find_definition(run, qc_format(run->arena, "%s.read", name));
    bool is_helper = meaning.definition && meaning.definition->value->kind == QC_EXPRESSION_LAMBDA;
    if (supplied && !is_helper && run->frame->code == QC_CODE_PRINTED)
        return;
    qc_variable *variable = qc_add_variable(run, name);
    variable->declared = true;
    variable->value = unassigned(run, statement->declaration.type, name);
}

static void run_c_declaration(qc_run *run, const qc_statement *statement) {
    const char *name = statement->declaration.name;
    qc_type type = statement->declaration.type;
    qc_value value =
        statement->declaration.value
            ? qc_convert_by_value(run, qc_evaluate_expression(run, statement->declaration.value), type)
            : unassigned(run, type, name);
    qc_variable *variable = qc_add_variable(run, name);
    variable->declared = variable->by_value = true;
    variable->value = value;
}

void qc_run_statement(qc_run *run, const qc_statement *statement) {
    qc_frame *frame = run->frame;
    switch (statement->kind) {
    case QC_STATEMENT_EMPTY: break;
    case QC_STATEMENT_EXPRESSION: {
        unsigned unknown_calls = run->unknown_calls;
        qc_value value = qc_evaluate_expression(run, statement->expression);
        if (run->unknown_calls != unknown_calls && !run->checking)
            qc_give_up(run, "it calls a helper that is never defined, for its effect");
        if (value.type.kind != QC_TYPE_NONE)
            qc_warn_of_waste(run, "this value is never used");
        break;
    }
    case QC_STATEMENT_ASSIGNMENT: qc_run_assignment(run, statement); break;
    case QC_STATEMENT_DECLARATION:
        if (statement->dialect == QC_DIALECT_C)
            run_c_declaration(run, statement);
        else
            run_declaration(run, statement);
        break;
    case QC_STATEMENT_IF: run_arms(run, statement, 0); break;
    case QC_STATEMENT_FOR: run_for(run, statement); break;
    case QC_STATEMENT_WHILE:
        if (statement->dialect == QC_DIALECT_C)
            qc_run_c_loop(run, statement);
        else
            qc_run_branch(run, qc_truth(run, qc_evaluate_expression(run, statement->while_loop.condition)),
                          wait_arm, &statement->while_loop.body);
        break;
    case QC_STATEMENT_RETURN:
        if (statement->expression)
            qc_set(run, &frame->result, qc_evaluate_expression(run, statement->expression));
        set_flag(run, &frame->returned, true);
        set_flag(run, &frame->stopped, true);
        break;
    case QC_STATEMENT_BREAK: set_flag(run, &frame->stopped, true); break;
    case QC_STATEMENT_EVAL:
        qc_evaluate_expression(run, statement->expression);
        if (!run->checking)
            qc_give_up(run, "its text gives a formula in place of pseudocode");
        break;
    }
}

static void run_from(qc_run *run, progress at) {
    while ((size_t)at.next < at.body->statements.count) {
        const qc_statement *statement = at.body->statements.items[at.next++];
        run->place = statement->place;
        if (run->frame->own_text)
            run->text_place = statement->place;
        bool is_last = (size_t)at.next == at.body->statements.count;
        if (is_last && at.body == run->frame->lambda_body && statement->kind == QC_STATEMENT_EXPRESSION) {
            qc_set(run, &run->frame->result, qc_evaluate_expression(run, statement->expression));
            set_flag(run, &run->frame->returned, true);
            return;
        }
        qc_run_statement(run, statement);
        if (is_last || !goes_on(run, &at))
            return;
    }
}

void qc_run_body(qc_run *run, const qc_body *body) {
    const qc_variable *outer = run->frame->variables;
    if (!run->failed)
        run_from(run, (progress){.body = body});
    for (qc_variable *inner = run->frame->variables; body->braced && inner != outer; inner = inner->next)
        inner->expired |= inner->by_value;
}
