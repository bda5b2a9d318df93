/* The simplifier. qc_make folds constants, orders the operands of operations that commute, and applies
 * the first rule that fits. A rule builds its result through qc_make again, and always moves toward a normal
 * form: fewer terms, constants outward, negations dropped, extracts inward. */
#include "ir/build.h"
#include "ir/evaluate.h"
#include "ir/known_bits.h"
#include "ir/rules.h"

/* The constant value of a plain operation, also where it is the same for every rounding mode. */
static qc_term fold(qc_terms *terms, const qc_node *node) {
    const qc_operation_info *info = &qc_operations[node->operation];
    uint64_t values[QC_MOST_OPERANDS] = {0};
    unsigned known = 0;
    while (known < info->operand_count && qc_is_constant(terms, node->operands[known], &values[known]))
        known++;
    if (known == info->operand_count)
        return qc_constant(terms, node->width, qc_evaluate(terms, node, values));
    if (!(info->flags & QC_ROUNDS) || known + 1 < info->operand_count)
        return QC_NO_TERM;
    values[known] = QC_ROUND_UP;
    uint64_t up = qc_evaluate(terms, node, values);
    values[known] = QC_ROUND_DOWN;
    return qc_evaluate(terms, node, values) == up ? qc_constant(terms, node->width, up) : QC_NO_TERM;
}

static qc_term substitute_argument(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    (void)terms;
    (void)original;
    return node->operation == QC_PARAMETER ? ((const qc_term *)context)[node->value] : QC_NO_TERM;
}

static qc_term fold_call(qc_terms *terms, const qc_node *node) {
    qc_term arguments[QC_MOST_ARGUMENTS], body = (qc_term)node->value;
    unsigned count = qc_arguments_of(terms, node->operands[0], arguments);
    for (unsigned i = 0; i < count; i++)
        if (qc_node_of(terms, arguments[i])->operation != QC_CONSTANT)
            return QC_NO_TERM;
    qc_rebuild(terms, terms, &body, 1, substitute_argument, arguments);
    return body;
}

/* Constants come second, and otherwise the older term comes first. */
static void order_operands(const qc_terms *terms, qc_node *node) {
    qc_term a = node->operands[0], b = node->operands[1];
    bool a_constant = qc_node_of(terms, a)->operation == QC_CONSTANT;
    bool b_constant = qc_node_of(terms, b)->operation == QC_CONSTANT;
    if (a_constant != b_constant ? a_constant : a > b) {
        node->operands[0] = b;
        node->operands[1] = a;
    }
}

qc_term qc_make(qc_terms *terms, qc_node node) {
    if (qc_operations[node.operation].operand_count == 0 || node.operation == QC_ARGUMENTS)
        return qc_intern(terms, node);
    qc_term result = QC_NO_TERM;
    if (qc_has_flag(node.operation, QC_PLAIN))
        result = fold(terms, &node);
    else if (node.operation == QC_CALL)
        result = fold_call(terms, &node);
    if (result)
        return result;
    if (qc_operations[node.operation].flags & QC_COMMUTES)
        order_operands(terms, &node);
    qc_find_known_bits(terms, &node);
    if ((node.zeros | node.ones) == qc_mask(node.width))
        return qc_constant(terms, node.width, node.ones);
    qc_rule applied;
    result = qc_apply_rules(terms, &node, &applied);
    return result ? result : qc_intern(terms, node);
}
