#include "emu/check/doubt.h"

#include "ir/evaluate.h"

qc_doubt qc_either_doubt(qc_doubt a, qc_doubt b) {
    if (!a.bits)
        return b;
    if (a.lanes == b.lanes)
        return (qc_doubt){a.lanes, a.bits | b.bits, a.source};
    if (a.bits & b.bits)
        return (qc_doubt){a.lanes | b.lanes, a.bits & b.bits, a.source};
    return a;
}

static qc_doubt with_bits(qc_doubt doubt, uint64_t bits) {
    return doubt.bits && bits ? (qc_doubt){doubt.lanes, bits, doubt.source} : (qc_doubt){0};
}

/* Any undefined bit of an operand may change any bit of the result. */
static qc_doubt spoiling(qc_doubt a, qc_doubt b) {
    return qc_either_doubt(with_bits(a, UINT64_MAX), with_bits(b, UINT64_MAX));
}

/* A carry goes only upwards. */
static qc_doubt carried(qc_doubt doubt) {
    return with_bits(doubt, doubt.bits | -doubt.bits);
}

/* Compilers build a lane mask from an undefined one, with AND and OR, and clear undefined bits of a VGPR with
 * AND. Single bits are the conditions within one instruction. */
static qc_doubt of_logic(const qc_node *node, const qc_shadow *a, const qc_shadow *b) {
    const qc_shadow *known = a->is_known ? a : b, *other = a->is_known ? b : a;
    if (known->is_known)
        return qc_doubt_within(other->doubt, UINT64_MAX,
                               node->operation == QC_AND ? known->value : ~known->value);
    if (node->width == 1 || (node->operation == QC_OR && node->varying))
        return qc_either_doubt(a->doubt, b->doubt);
    return qc_both_doubts(a->doubt, b->doubt);
}

/* For an operation that only moves the bits of its first operand, by `amount` if it has one. */
static qc_doubt moved(const qc_terms *terms, const qc_node *node, qc_doubt doubt, uint64_t amount) {
    const uint64_t operands[QC_MOST_OPERANDS] = {doubt.bits, amount};
    return with_bits(doubt, qc_evaluate(terms, node, operands));
}

static qc_doubt of_shift(const qc_terms *terms, const qc_node *node, qc_doubt doubt,
                         const qc_shadow *amount) {
    if (amount->is_known)
        return moved(terms, node, doubt, amount->value);
    bool is_whole = doubt.bits == qc_mask(node->width);
    return spoiling(is_whole ? doubt : (qc_doubt){0}, amount->doubt);
}

static qc_doubt of_select(const qc_shadow *condition, const qc_shadow *then, const qc_shadow *otherwise) {
    qc_doubt arms = qc_both_doubts(then->doubt, otherwise->doubt);
    if (then->is_known || otherwise->is_known)
        arms = qc_either_doubt(then->doubt, otherwise->doubt);
    return qc_either_doubt(with_bits(condition->doubt, UINT64_MAX), arms);
}

static qc_doubt of_lanes(const qc_node *node, qc_doubt doubt, qc_lane_sets lanes) {
    if (node->operation == QC_LANE_BIT)
        return (qc_doubt){doubt.bits, 1, doubt.source};
    if (node->operation == QC_BALLOT)
        return (qc_doubt){UINT64_MAX, doubt.lanes & lanes.exec, doubt.source};
    /* It is not known which lane is read. */
    if (lanes.lanes & ~doubt.lanes)
        return (qc_doubt){0};
    return (qc_doubt){UINT64_MAX, doubt.bits, doubt.source};
}

static qc_doubt doubt_of(const qc_terms *terms, const qc_node *node, const qc_shadow *shadows,
                         qc_lane_sets lanes) {
    const qc_shadow *a = &shadows[node->operands[0]], *b = &shadows[node->operands[1]];
    const qc_shadow *c = &shadows[node->operands[2]];
    switch (node->operation) {
    case QC_NOT:
    case QC_RARELY: return a->doubt;
    case QC_XOR: return qc_either_doubt(a->doubt, b->doubt);
    case QC_AND:
    case QC_OR: return of_logic(node, a, b);
    case QC_ADD:
    case QC_SUBTRACT:
    case QC_MULTIPLY: return qc_either_doubt(carried(a->doubt), carried(b->doubt));
    case QC_SHIFT_LEFT:
    case QC_SHIFT_RIGHT:
    case QC_SHIFT_SIGNED: return of_shift(terms, node, a->doubt, b);
    case QC_EXTRACT:
    case QC_ZERO_EXTEND:
    case QC_SIGN_EXTEND:
    case QC_REVERSE: return moved(terms, node, a->doubt, 0);
    case QC_CONCATENATE:
        return qc_either_doubt(b->doubt,
                               with_bits(a->doubt, a->doubt.bits << qc_width(terms, node->operands[1])));
    case QC_SELECT: return of_select(a, b, c);
    case QC_LANE_BIT:
    case QC_BALLOT:
    case QC_READ_LANE: return of_lanes(node, a->doubt, lanes);
    default: return spoiling(spoiling(a->doubt, b->doubt), c->doubt);
    }
}

qc_shadow qc_shadow_of(const qc_terms *terms, const qc_node *node, const qc_shadow *shadows,
                       qc_lane_sets lanes) {
    if (node->operation == QC_SELECT && shadows[node->operands[0]].is_known)
        return shadows[node->operands[shadows[node->operands[0]].value ? 1 : 2]];
    uint64_t values[QC_MOST_OPERANDS] = {0}, doubtful = 0;
    bool is_known = qc_has_flag(node->operation, QC_PLAIN) && !qc_has_flag(node->operation, QC_FLOAT);
    for (unsigned i = 0; i < QC_MOST_OPERANDS && node->operands[i]; i++) {
        const qc_shadow *operand = &shadows[node->operands[i]];
        values[i] = operand->value;
        is_known &= operand->is_known;
        doubtful |= operand->doubt.bits;
    }
    if (is_known)
        return (qc_shadow){.is_known = true, .value = qc_evaluate(terms, node, values)};
    if (!doubtful)
        return (qc_shadow){0};
    uint64_t bits = node->operation == QC_ARGUMENTS ? UINT64_MAX : qc_mask(node->width);
    return (qc_shadow){.doubt = qc_doubt_within(doubt_of(terms, node, shadows, lanes), UINT64_MAX, bits)};
}
