/* Names, variables, and branches. Inside a branch each change to a variable is kept on a trail, so that it
 * can be undone for the other arm and the two outcomes merged. */
#include <strings.h>

#include "lower/amd/amd.h"

void qc_frame_init(qc_run *run, qc_frame *frame, qc_frame *parent, qc_origin code) {
    qc_variable clear = {.value = qc_zero_of(run, qc_integer_type(QC_TYPE_UNSIGNED, 1)),
                         .depth = run->branch_depth};
    *frame = (qc_frame){.parent = parent,
                        .code = code,
                        .own_text = parent && parent->own_text,
                        .stopped = clear,
                        .returned = clear,
                        .result = {.depth = run->branch_depth}};
}

qc_variable *qc_find_variable(const qc_frame *frame, const char *name) {
    for (; frame; frame = frame->parent)
        for (qc_variable *variable = frame->variables; variable; variable = variable->next)
            if (variable->name[0] == name[0] && qc_equal(variable->name, name) && !variable->expired)
                return variable;
    return NULL;
}

static qc_variable *add_to_frame(qc_run *run, qc_frame *frame, const char *name) {
    if (++frame->variable_count > QC_MOST_VARIABLES)
        qc_reject(run, "there are more variables than the limit of %d", QC_MOST_VARIABLES);
    qc_variable *variable = QC_NEW(run->arena, qc_variable);
    variable->name = name;
    variable->place = run->place;
    variable->depth = frame->result.depth;
    variable->next = frame->variables;
    frame->variables = variable;
    return variable;
}

qc_variable *qc_add_variable(qc_run *run, const char *name) {
    return add_to_frame(run, run->frame, name);
}

qc_variable *qc_add_parameter(qc_run *run, qc_frame *frame, const char *name, qc_value value) {
    qc_variable *parameter = add_to_frame(run, frame, name);
    parameter->value = value;
    parameter->value.located = false;
    return parameter;
}

void qc_set(qc_run *run, qc_variable *variable, qc_value value) {
    if (variable->depth < run->branch_depth)
        QC_PUSH(run->arena, &run->trail, (qc_undo){variable, variable->value});
    variable->value = value;
    variable->value.located = false;
}

const qc_definition *qc_find_definition(qc_run *run, const char *name) {
    const qc_definition *definition =
        run->callee ? qc_definition_with(run->callee->subject, name, run->callee->covers)
                    : qc_definition_with(run->subject, name, run->covers);
    if (definition && run->options->definitions)
        qc_map_put(run->options->definitions, definition->name, definition);
    return definition;
}

/* A binding renames a location for an instruction's text only: the corpus always sees the machine. */
bool qc_resolve(qc_run *run, const char *name, qc_referent *meaning) {
    *meaning = (qc_referent){.variable = qc_find_variable(run->frame, name)};
    if (meaning->variable)
        return true;
    meaning->definition = qc_find_definition(run, name);
    if (meaning->definition && run->frame->code != QC_CODE_CORPUS)
        return true;
    meaning->is_location = qc_location_named(name, &meaning->location);
    if (meaning->is_location && qc_has_role(meaning->location, QC_ROLE_PASSED) && run->callee) {
        *meaning = (qc_referent){.variable = qc_find_variable(run->callee->frame, name)};
        return true;
    }
    if (meaning->is_location)
        meaning->definition = NULL;
    return meaning->is_location || meaning->definition;
}

const char *qc_respell(qc_run *run, const char *name) {
    if (run->frame->code != QC_CODE_PRINTED)
        return NULL;
    const char *found = NULL;
    const qc_map *definitions = &run->subject->isa->definitions;
    for (size_t i = 0; i < definitions->capacity; i++) {
        const char *key = definitions->slots[i].key;
        if (key && strcasecmp(key, name) == 0 && qc_find_definition(run, key))
            found = key;
    }
    for (size_t i = 0; i < QC_LOCATION_COUNT; i++)
        if (strcasecmp(qc_locations[i].name, name) == 0)
            found = qc_locations[i].name;
    if (found)
        qc_warn(run, (qc_warning){.kind = QC_WARNING_NAME_CASE, .name = name, .meant = found},
                qc_format(run->arena, "'%s' is not defined, and is read as '%s'", name, found));
    return found;
}

const char *qc_global_name(qc_run *run, const qc_expression *expression) {
    if (expression->kind == QC_EXPRESSION_NAME)
        return qc_find_variable(run->frame, expression->name) ? NULL : expression->name;
    if (!qc_is_field(expression))
        return NULL;
    const char *base = qc_global_name(run, expression->member.base);
    return base ? qc_format(run->arena, "%s.%s", base, expression->member.name) : NULL;
}

typedef struct {
    qc_variable *variable;
    qc_value values[2]; /* after the arm for false, and for true */
} outcome;
typedef QC_LIST(outcome) outcomes;

/* Undoes the changes since `mark`, keeping each variable's last value as the outcome of one arm. */
static void undo(qc_run *run, size_t mark, bool taken, outcomes *changed) {
    for (size_t i = mark; i < run->trail.count; i++) {
        const qc_undo *change = &run->trail.items[i];
        size_t at = 0;
        while (at < changed->count && changed->items[at].variable != change->variable)
            at++;
        if (at == changed->count)
            QC_PUSH(run->arena, changed, (outcome){change->variable, {change->before, change->before}});
        changed->items[at].values[taken] = change->variable->value;
    }
    while (run->trail.count > mark) {
        const qc_undo *change = &run->trail.items[--run->trail.count];
        change->variable->value = change->before;
    }
}

static void merge_outcome(qc_run *run, qc_term condition, outcome *item) {
    for (unsigned arm = 0; arm < 2 && item->variable->name; arm++) {
        qc_type other = item->values[!arm].type;
        if (item->values[arm].type.kind != QC_TYPE_NONE ||
            !(qc_type_is_integer(other) || qc_type_is_float(other)))
            continue;
        const char *name = item->variable->name;
        const qc_value_gap why = {QC_GAP_SOME_PATHS, name,
                                  qc_format(run->arena, "'%s' is not assigned on every path", name)};
        item->values[arm] = qc_unknown(run, other, &why);
    }
    qc_set(run, item->variable, qc_merge_values(run, condition, item->values[true], item->values[false]));
}

/* A text may mean an integer beside a float as a value or as bits. Only for zero are the two the same. */
static bool is_ambiguous(qc_run *run, qc_value integer, qc_value other) {
    return run->frame->code == QC_CODE_PRINTED && qc_type_is_float(other.type) &&
           qc_type_is_integer(integer.type) && integer.type.kind != QC_TYPE_BITS &&
           !qc_is(run->terms, qc_truth(run, integer), 0);
}

qc_value qc_run_branch(qc_run *run, qc_term condition, qc_arm_runner *arm, const void *context) {
    /* Printed text is typed by both arms, whatever is known: a value must not change with what is fixed. */
    uint64_t known;
    if (qc_is_constant(run->terms, condition, &known) && run->frame->code != QC_CODE_PRINTED)
        return arm(run, known != 0, context);
    if (run->branch_depth >= QC_DEEPEST_BRANCH)
        return qc_reject(run, "conditions are nested past the limit of %d", QC_DEEPEST_BRANCH);
    qc_term path = run->path;
    size_t mark = run->trail.count;
    outcomes changed = {0};
    qc_value results[2];
    run->branch_depth++;
    for (int taken = 1; taken >= 0; taken--) {
        run->path = qc_and(run->terms, path, taken ? condition : qc_not(run->terms, condition));
        results[taken] = arm(run, taken, context);
        undo(run, mark, taken, &changed);
    }
    run->branch_depth--;
    run->path = path;
    for (size_t i = 0; i < changed.count; i++)
        merge_outcome(run, condition, &changed.items[i]);
    if (is_ambiguous(run, results[0], results[1]) || is_ambiguous(run, results[1], results[0]))
        return qc_reject(
            run, "one arm is a float and the other an integer: write it as a float, or cast its bits");
    return qc_merge_values(run, condition, results[true], results[false]);
}
