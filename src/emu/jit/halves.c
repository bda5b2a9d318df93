/* Each result is a concatenation of two halves. The simplifier takes it apart again where a half is read. */
#include "emu/jit/halves.h"

#include "ir/build.h"

typedef struct {
    qc_term high, low;
} pair;

static bool is_in_parts(const qc_terms *terms, qc_term term) {
    const qc_node *node = qc_node_of(terms, term);
    bool is_joined = node->operation == QC_CONCATENATE || node->operation == QC_ZERO_EXTEND ||
                     node->operation == QC_SIGN_EXTEND;
    return is_joined && node->width == 64 && node->varying && qc_width(terms, node->operands[0]) <= 32;
}

static pair split(qc_terms *terms, qc_term term) {
    qc_term high = qc_extract(terms, term, 32, 32);
    return (pair){high, qc_extract(terms, term, 0, 32)};
}

static qc_term sum(qc_terms *terms, pair a, pair b) {
    qc_term low = qc_binary(terms, QC_ADD, a.low, b.low), high = qc_binary(terms, QC_ADD, a.high, b.high);
    qc_term carry = qc_resize(terms, qc_binary(terms, QC_BELOW, low, a.low), 32, false);
    return qc_binary(terms, QC_CONCATENATE, qc_binary(terms, QC_ADD, high, carry), low);
}

static qc_term shifted(qc_terms *terms, pair a, uint64_t amount) {
    qc_term low = qc_binary_with(terms, QC_SHIFT_LEFT, a.low, amount);
    qc_term crossing = amount < 32 ? qc_binary_with(terms, QC_SHIFT_RIGHT, a.low, 32 - amount)
                                   : qc_binary_with(terms, QC_SHIFT_LEFT, a.low, amount - 32);
    qc_term high = qc_or(terms, qc_binary_with(terms, QC_SHIFT_LEFT, a.high, amount), crossing);
    return qc_binary(terms, QC_CONCATENATE, high, low);
}

static qc_term compared(qc_terms *terms, qc_operation operation, pair a, pair b) {
    qc_term tied = qc_binary(terms, QC_EQUAL, a.high, b.high);
    if (operation == QC_EQUAL)
        return qc_and(terms, tied, qc_binary(terms, QC_EQUAL, a.low, b.low));
    qc_term by_low = qc_and(terms, tied, qc_binary(terms, QC_BELOW, a.low, b.low));
    return qc_or(terms, qc_binary(terms, operation, a.high, b.high), by_low);
}

/* ---- Halves that were one value ---- */

enum { DEEPEST_REJOINED = 4 };

static qc_term rejoined(qc_terms *terms, pair halves, unsigned depth);

/* Two sets of operands, of which at least one must be whole. Returns false if neither is. */
static bool rejoin_operands(qc_terms *terms, pair a, pair b, unsigned depth, qc_term *operands) {
    operands[0] = rejoined(terms, a, depth - 1);
    operands[1] = rejoined(terms, b, depth - 1);
    if (!operands[0] && !operands[1])
        return false;
    if (!operands[0])
        operands[0] = qc_binary(terms, QC_CONCATENATE, a.high, a.low);
    if (!operands[1])
        operands[1] = qc_binary(terms, QC_CONCATENATE, b.high, b.low);
    return true;
}

/* What a half is if a condition is set, or if it is clear. */
static qc_term arm_of(const qc_terms *terms, qc_term half, qc_term condition, bool is_set) {
    const qc_node *node = qc_node_of(terms, half);
    if (node->operation != QC_SELECT || node->operands[0] != condition)
        return half;
    return node->operands[is_set ? 1 : 2];
}

static qc_term rejoined_select(qc_terms *terms, pair halves, qc_term condition, unsigned depth) {
    pair then = {arm_of(terms, halves.high, condition, true), arm_of(terms, halves.low, condition, true)};
    pair otherwise = {arm_of(terms, halves.high, condition, false),
                      arm_of(terms, halves.low, condition, false)};
    qc_term arms[2];
    if (!rejoin_operands(terms, then, otherwise, depth, arms))
        return QC_NO_TERM;
    return qc_select(terms, condition, arms[0], arms[1]);
}

/* An operand of a half, which is taken as an operation with no effect if it is not that operation. */
static qc_term operand_of(qc_terms *terms, qc_term half, qc_operation operation, unsigned number) {
    const qc_node *node = qc_node_of(terms, half);
    if (node->operation == operation)
        return node->operands[number];
    return number == 0 ? half : qc_constant(terms, 32, operation == QC_AND ? UINT32_MAX : 0);
}

static qc_term rejoined_bitwise(qc_terms *terms, pair halves, qc_operation operation, unsigned depth) {
    pair parts[2];
    qc_term operands[2];
    for (unsigned i = 0; i < 2; i++) {
        parts[i].high = operand_of(terms, halves.high, operation, i);
        parts[i].low = operand_of(terms, halves.low, operation, i);
    }
    if (!rejoin_operands(terms, parts[0], parts[1], depth, operands))
        return QC_NO_TERM;
    return qc_binary(terms, operation, operands[0], operands[1]);
}

/* The 64-bit term that two halves came from, through the selects and bitwise operations that were done to
 * each; or QC_NO_TERM. The simplifier may have computed a low half by itself. */
static qc_term rejoined(qc_terms *terms, pair halves, unsigned depth) {
    qc_node high = *qc_node_of(terms, halves.high), low = *qc_node_of(terms, halves.low);
    if (high.operation == QC_EXTRACT && high.value == 32 &&
        qc_extract(terms, high.operands[0], 0, 32) == halves.low)
        return high.operands[0];
    if (depth == 0)
        return QC_NO_TERM;
    if (high.operation == QC_SELECT || low.operation == QC_SELECT)
        return rejoined_select(terms, halves, (high.operation == QC_SELECT ? high : low).operands[0], depth);
    if (high.operation == QC_AND || high.operation == QC_OR || high.operation == QC_XOR)
        return rejoined_bitwise(terms, halves, high.operation, depth);
    if (high.operation != QC_NOT || low.operation != QC_NOT)
        return QC_NO_TERM;
    qc_term whole = rejoined(terms, (pair){high.operands[0], low.operands[0]}, depth - 1);
    return whole ? qc_not(terms, whole) : QC_NO_TERM;
}

qc_term qc_in_halves(qc_terms *terms, const qc_node *node) {
    qc_operation operation = node->operation;
    qc_term first = node->operands[0], second = node->operands[1];
    uint64_t amount = 0;
    if (operation == QC_CONCATENATE && node->width == 64 && qc_width(terms, first) == 32)
        return rejoined(terms, (pair){first, second}, DEEPEST_REJOINED);
    if (operation == QC_SHIFT_LEFT && is_in_parts(terms, first) && qc_is_constant(terms, second, &amount) &&
        amount < 64)
        return shifted(terms, split(terms, first), amount);
    bool compares = operation == QC_EQUAL || operation == QC_BELOW || operation == QC_LESS;
    if ((operation != QC_ADD && !compares) || (!is_in_parts(terms, first) && !is_in_parts(terms, second)))
        return QC_NO_TERM;
    pair a = split(terms, first), b = split(terms, second);
    return compares ? compared(terms, operation, a, b) : sum(terms, a, b);
}
