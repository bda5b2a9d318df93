#include "ir/evaluate.h"

#include "base/guard.h"

static uint64_t reversed(uint64_t bits, unsigned width) {
    uint64_t result = 0;
    for (unsigned i = 0; i < width; i++)
        result |= (bits >> i & 1) << (width - 1 - i);
    return result;
}

static uint64_t entry_of(const qc_terms *terms, qc_term table, uint64_t index) {
    while (index-- > 0)
        table = qc_node_of(terms, table)->operands[1];
    return qc_node_of(terms, qc_node_of(terms, table)->operands[0])->value;
}

static uint64_t unmasked(const qc_terms *terms, const qc_node *node, const uint64_t *operands) {
    unsigned width = qc_width(terms, node->operands[0]);
    uint64_t a = operands[0], b = qc_operations[node->operation].operand_count > 1 ? operands[1] : 0;
    switch (node->operation) {
    case QC_NOT: return ~a;
    case QC_AND: return a & b;
    case QC_OR: return a | b;
    case QC_XOR: return a ^ b;
    case QC_ADD: return a + b;
    case QC_SUBTRACT: return a - b;
    case QC_MULTIPLY: return a * b;
    case QC_DIVIDE: return b ? a / b : UINT64_MAX;
    case QC_REMAINDER: return b ? a % b : a;
    case QC_SHIFT_LEFT: return b < width ? a << b : 0;
    case QC_SHIFT_RIGHT: return b < width ? a >> b : 0;
    case QC_SHIFT_SIGNED: return (uint64_t)(qc_signed(a, width) >> (b < width ? b : width - 1));
    case QC_COUNT_ONES: return (uint64_t)__builtin_popcountll(a);
    case QC_LEADING_ZEROS: return a ? (unsigned)__builtin_clzll(a) - (64 - width) : width;
    case QC_REVERSE: return reversed(a, width);
    case QC_EQUAL: return a == b;
    case QC_BELOW: return a < b;
    case QC_LESS: return qc_signed(a, width) < qc_signed(b, width);
    case QC_SELECT: return a ? b : operands[2];
    case QC_RARELY:
    case QC_ZERO_EXTEND: return a;
    case QC_EXTRACT: return a >> node->value;
    case QC_CONCATENATE: return a << qc_width(terms, node->operands[1]) | b;
    case QC_SIGN_EXTEND: return (uint64_t)qc_signed(a, width);
    case QC_LOOKUP: return entry_of(terms, (qc_term)node->value, a);
    case QC_FLOAT_ADD:
    case QC_FLOAT_MULTIPLY:
    case QC_FLOAT_DIVIDE:
    case QC_FLOAT_FMA:
    case QC_FLOAT_SQRT:
    case QC_FLOAT_INTEGRAL:
    case QC_FLOAT_CONVERT:
    case QC_FLOAT_FROM_SIGNED:
    case QC_FLOAT_FROM_UNSIGNED:
    case QC_FLOAT_TO_SIGNED:
    case QC_FLOAT_TO_UNSIGNED:
    case QC_FLOAT_EQUAL:
    case QC_FLOAT_LESS:
    case QC_FLOAT_IS_NAN: return qc_evaluate_float(node->operation, node->width, width, operands);
    case QC_CONSTANT:
    case QC_INPUT:
    case QC_UNDEFINED:
    case QC_LANE:
    case QC_BALLOT:
    case QC_LANE_BIT:
    case QC_READ_LANE:
    case QC_LOAD:
    case QC_ARGUMENTS:
    case QC_PARAMETER:
    case QC_CALL:
    case QC_OPAQUE: break;
    }
    qc_internal_error("an operation has no value to evaluate");
}

uint64_t qc_evaluate(const qc_terms *terms, const qc_node *node, const uint64_t *operands) {
    return unmasked(terms, node, operands) & qc_mask(node->width);
}
