#include "prove/decide/relax.h"

#include "ir/build.h"
#include "ir/known_bits.h"

/* The `value` of the opaque function that stands for a product. Those of the lowering count up from 0. */
#define PRODUCT UINT64_C(0x70726f64756374)

static qc_term free_ballot(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    qc_term *ties = context;
    (void)original;
    if (node->operation != QC_BALLOT)
        return QC_NO_TERM;
    qc_term mask = qc_undefined(terms, node->width);
    qc_term tie = qc_binary(terms, QC_EQUAL, qc_unary(terms, QC_LANE_BIT, mask), node->operands[0]);
    *ties = qc_and(terms, *ties, tie);
    return mask;
}

qc_term qc_relax_ballots(qc_terms *terms, qc_term question) {
    qc_term ties = qc_constant(terms, 1, 1);
    qc_rebuild(terms, terms, &question, 1, free_ballot, &ties);
    return qc_and(terms, ties, question);
}

/* ---- Products ---- */

/* All 64 bits of the product of two words. */
static qc_term word_product(qc_terms *terms, qc_term a, qc_term b) {
    qc_term exact =
        qc_binary(terms, QC_MULTIPLY, qc_resize(terms, a, 64, false), qc_resize(terms, b, 64, false));
    if (qc_node_of(terms, a)->operation == QC_CONSTANT || qc_node_of(terms, b)->operation == QC_CONSTANT)
        return exact;
    qc_term in_order = qc_binary(terms, QC_BELOW, a < b ? a : b, a < b ? b : a);
    const qc_term sorted[] = {qc_select(terms, in_order, a < b ? a : b, a < b ? b : a),
                              qc_select(terms, in_order, a < b ? b : a, a < b ? a : b)};
    const qc_node product = {
        .operation = QC_OPAQUE, .width = 64, .operands = {qc_arguments(terms, sorted, 2)}, .value = PRODUCT};
    return qc_binary_with(terms, QC_AND, qc_make(terms, product), qc_largest(qc_node_of(terms, exact)));
}

/* The low 32 bits of a product whose first factor is often only copies of a sign. */
static qc_term cross_product(qc_terms *terms, qc_term high, qc_term low) {
    qc_node node = *qc_node_of(terms, high);
    qc_term zero = qc_constant(terms, 32, 0);
    if (node.operation == QC_SIGN_EXTEND && qc_width(terms, node.operands[0]) == 1)
        return qc_select(terms, node.operands[0], qc_binary(terms, QC_SUBTRACT, zero, low), zero);
    return qc_extract(terms, word_product(terms, high, low), 0, 32);
}

static bool is_product_of_variables(const qc_terms *terms, const qc_node *node) {
    return node->operation == QC_MULTIPLY && node->width > 8 &&
           qc_node_of(terms, node->operands[0])->operation != QC_CONSTANT &&
           qc_node_of(terms, node->operands[1])->operation != QC_CONSTANT;
}

static qc_term free_product(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    (void)original;
    (void)context;
    if (!is_product_of_variables(terms, node))
        return QC_NO_TERM;
    qc_term low[2], high[2];
    for (unsigned i = 0; i < 2; i++) {
        /* The bits above the width do not matter, so an extension is carried on. */
        bool is_signed = qc_node_of(terms, node->operands[i])->operation == QC_SIGN_EXTEND;
        qc_term factor = qc_resize(terms, node->operands[i], 64, is_signed);
        low[i] = qc_extract(terms, factor, 0, 32);
        high[i] = qc_extract(terms, factor, 32, 32);
    }
    qc_term product = word_product(terms, low[0], low[1]);
    if (node->width <= 32)
        return qc_extract(terms, product, 0, node->width);
    qc_term top = qc_extract(terms, product, 32, 32);
    for (unsigned i = 0; i < 2; i++)
        top = qc_binary(terms, QC_ADD, top, cross_product(terms, high[i], low[!i]));
    return qc_extract(terms, qc_binary(terms, QC_CONCATENATE, top, qc_extract(terms, product, 0, 32)), 0,
                      node->width);
}

qc_term qc_relax_products(qc_terms *terms, qc_term question) {
    qc_rebuild(terms, terms, &question, 1, free_product, NULL);
    return question;
}

bool qc_is_costly(const qc_terms *terms, const qc_node *node) {
    return qc_has_flag(node->operation, QC_ROUNDS) || node->operation == QC_CALL ||
           node->operation == QC_DIVIDE || node->operation == QC_REMAINDER ||
           is_product_of_variables(terms, node);
}
