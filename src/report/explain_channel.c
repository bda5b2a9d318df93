/* In a fresh tree of one channel's pseudocode, each operand's own element is replaced by what the line gives.
 * A text is not shown if it branches, or reaches other channels' elements or operands that the line lacks. */
#include "report/explain_channel.h"

#include <strings.h>

#include "eval/number.h"

typedef struct {
    qc_arena *arena;
    const qc_vector_operation *operation;
    bool uses_guard, is_unshowable;
} rewriting;

static const qc_vector_operand *operand_named(rewriting *work, const qc_expression *name) {
    const qc_vector_operation *operation = work->operation;
    if (name->kind != QC_EXPRESSION_NAME)
        return NULL;
    for (size_t i = 0; i < operation->operands.count; i++)
        if (strcasecmp(operation->operands.items[i].name, name->name) == 0)
            return &operation->operands.items[i];
    if (operation->guard.name && strcasecmp(operation->guard.name, name->name) == 0) {
        work->uses_guard = true;
        return &operation->guard;
    }
    for (size_t i = 0; i < operation->entry->operands.count; i++)
        work->is_unshowable |= strcasecmp(operation->entry->operands.items[i].name, name->name) == 0;
    return NULL;
}

static bool is_own_channel(const qc_expression *index) {
    return index->kind == QC_EXPRESSION_NAME &&
           (qc_equal(index->name, "i") || qc_equal(index->name, "laneId"));
}

static void rewrite(qc_expression *expression, void *context) {
    rewriting *work = context;
    bool is_element = expression->kind == QC_EXPRESSION_INDEX;
    const qc_vector_operand *operand =
        operand_named(work, is_element ? expression->subscript.base : expression);
    if (!operand)
        return;
    work->is_unshowable |= is_element && !is_own_channel(expression->subscript.first);
    const char *text = is_element ? operand->element : operand->text;
    if (operand->float_type.kind != QC_TYPE_NONE)
        text = qc_float_text(work->arena, operand->float_type, operand->bits);
    *expression = (qc_expression){.kind = QC_EXPRESSION_NAME, .name = text};
}

static void note_branch(const qc_statement *statement, void *context) {
    rewriting *work = context;
    work->is_unshowable |= statement->kind == QC_STATEMENT_IF;
}

/* NULL if there is no pseudocode worth showing. */
static const char *formula(rewriting *work, const qc_explainer *explainer) {
    const qc_vector_operation *operation = work->operation;
    bool is_instance = operation->is_exact && operation->entry->generic;
    const qc_body *body = is_instance ? qc_explainer_body(work->arena, explainer) : NULL;
    if (!body)
        return NULL;
    body = qc_lane_body(body);
    qc_visit_statements(body, note_branch, work);
    qc_visit_body(body, rewrite, work);
    return work->is_unshowable ? NULL : qc_formula_text(work->arena, body);
}

qc_named_values qc_vector_roles(qc_arena *arena, const qc_vector_operation *operation) {
    qc_named_values roles = {0};
    for (size_t i = 0; i < operation->operands.count; i++)
        QC_PUSH(arena, &roles,
                (qc_named_value){operation->operands.items[i].name, operation->operands.items[i].text});
    return roles;
}

const char *qc_explain_channel(qc_arena *arena, const qc_explainer *explainer,
                               const qc_vector_operation *operation) {
    rewriting work = {.arena = arena, .operation = operation};
    const char *text = formula(&work, explainer);
    if (!text) {
        qc_named_values roles = qc_vector_roles(arena, operation);
        return qc_explain_in_words(arena, explainer, &roles);
    }
    if (operation->guard.name && !work.uses_guard)
        text = qc_format(arena, "%s (where %s)", text, operation->guard.element);
    return qc_with_modifiers(arena, text, &operation->modifiers);
}
