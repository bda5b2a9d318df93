#include "prove/decide/floats.h"

#include "ir/build.h"
#include "ir/float_format.h"

static qc_term remake(qc_terms *terms, qc_operation operation, qc_term a, qc_term b, qc_term rounding) {
    const qc_node node = {
        .operation = operation, .width = (unsigned char)qc_width(terms, a), .operands = {a, b, rounding}};
    qc_term respelt = qc_respell_float(terms, node);
    return respelt ? respelt : qc_make(terms, node);
}

/* What an operation that changes no number gives. */
static qc_term passed_on(qc_terms *terms, qc_term value) {
    unsigned width = qc_width(terms, value);
    qc_term nan = qc_constant(terms, width, qc_float_format_of(width).default_nan);
    return qc_select(terms, qc_unary(terms, QC_FLOAT_IS_NAN, value), nan, value);
}

/* If one of the first two operands is 2 to the `exponent` or its negative: the other, with that sign applied.
 */
static qc_term scaled_factor(qc_terms *terms, const qc_node *node, unsigned exponent) {
    qc_float_format format = qc_float_format_of(node->width);
    uint64_t power = ((uint64_t)format.bias + exponent) << format.fraction_bits, value;
    for (unsigned i = 0; i < 2; i++)
        if (qc_is_constant(terms, node->operands[i], &value) && (value & ~format.sign) == power)
            return qc_binary_with(terms, QC_XOR, node->operands[!i], value & format.sign);
    return QC_NO_TERM;
}

/* Adding -0 changes nothing, but that it turns +0 into -0 when rounding down. */
static bool adds_nothing(const qc_terms *terms, qc_term addend, qc_term rounding) {
    uint64_t mode;
    return qc_is(terms, addend, qc_float_format_of(qc_width(terms, addend)).sign) &&
           qc_is_constant(terms, rounding, &mode) && mode != QC_ROUND_DOWN;
}

static qc_term respell_product(qc_terms *terms, const qc_node *node) {
    qc_term factor = scaled_factor(terms, node, 0);
    if (factor)
        return passed_on(terms, factor);
    factor = scaled_factor(terms, node, 1);
    return factor ? remake(terms, QC_FLOAT_ADD, factor, factor, node->operands[2]) : QC_NO_TERM;
}

qc_term qc_respell_float(qc_terms *terms, qc_node node) {
    const qc_term *operands = node.operands;
    if (node.operation == QC_FLOAT_MULTIPLY)
        return respell_product(terms, &node);
    for (unsigned i = 0; node.operation == QC_FLOAT_ADD && i < 2; i++)
        if (adds_nothing(terms, operands[i], operands[2]))
            return passed_on(terms, operands[!i]);
    if (node.operation != QC_FLOAT_FMA)
        return QC_NO_TERM;
    if (adds_nothing(terms, operands[2], operands[3]))
        return remake(terms, QC_FLOAT_MULTIPLY, operands[0], operands[1], operands[3]);
    qc_term factor = scaled_factor(terms, &node, 0);
    return factor ? remake(terms, QC_FLOAT_ADD, factor, operands[2], operands[3]) : QC_NO_TERM;
}
