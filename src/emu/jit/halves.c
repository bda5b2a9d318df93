/* Each result is a concatenation of two halves. The simplifier takes it apart again where a half is read. */
#include "emu/jit/halves.h"

#include "ir/build.h"

typedef struct {
    qc_term high, low;
} pair;

static bool is_in_parts(const qc_terms *terms, qc_term term) {
    const qc_node *node = qc_node_of(terms, term);
    return node->width == 64 && node->varying &&
           (node->operation == QC_CONCATENATE || node->operation == QC_ZERO_EXTEND ||
            node->operation == QC_SIGN_EXTEND);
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

/* The uniform 64-bit term that two halves came from, if there is one. A scalar is quicker whole, but the
 * simplifier may have computed its low half by itself. */
static qc_term rejoined(qc_terms *terms, qc_term high, qc_term low) {
    qc_node part = *qc_node_of(terms, high);
    bool is_top = !part.varying && part.operation == QC_EXTRACT && part.width == 32 && part.value == 32;
    return is_top && qc_extract(terms, part.operands[0], 0, 32) == low ? part.operands[0] : QC_NO_TERM;
}

qc_term qc_in_halves(qc_terms *terms, const qc_node *node) {
    qc_operation operation = node->operation;
    qc_term first = node->operands[0], second = node->operands[1];
    uint64_t amount = 0;
    if (operation == QC_CONCATENATE)
        return rejoined(terms, first, second);
    if (operation == QC_SHIFT_LEFT && is_in_parts(terms, first) && qc_is_constant(terms, second, &amount) &&
        amount < 64)
        return shifted(terms, split(terms, first), amount);
    bool compares = operation == QC_EQUAL || operation == QC_BELOW || operation == QC_LESS;
    if ((operation != QC_ADD && !compares) || (!is_in_parts(terms, first) && !is_in_parts(terms, second)))
        return QC_NO_TERM;
    pair a = split(terms, first), b = split(terms, second);
    return compares ? compared(terms, operation, a, b) : sum(terms, a, b);
}
