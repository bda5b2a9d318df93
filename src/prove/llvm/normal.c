/* The rules spell a few operations as machine code has them, and take from the operands of float
 * operations the choice among NaNs, which those do not see. */
#include "prove/llvm/normal.h"

#include "base/map.h"
#include "prove/llvm/format.h"

enum { DEEPEST = 12 };

typedef struct {
    qc_terms *terms;
    qc_map numbers; /* by term: what as_number gives */
} normaliser;

/* ---- NaNs ---- */

/* The operand of a test for a NaN, or QC_NO_TERM. */
static qc_term tested_for_nan(const qc_terms *terms, qc_term condition) {
    const qc_node *node = qc_node_of(terms, condition);
    return node->operation == QC_FLOAT_IS_NAN ? node->operands[0] : QC_NO_TERM;
}

/* Whether a 1-bit term being clear shows that `x` is a NaN. */
static bool denies_number(const qc_terms *terms, qc_term condition, qc_term x, unsigned depth) {
    const qc_node *node = qc_node_of(terms, condition);
    if (node->operation == QC_OR && depth < DEEPEST)
        return denies_number(terms, node->operands[0], x, depth + 1) ||
               denies_number(terms, node->operands[1], x, depth + 1);
    return node->operation == QC_NOT && tested_for_nan(terms, node->operands[0]) == x;
}

static qc_term as_number(normaliser *self, qc_term x, unsigned depth);

/* The float of which a term is a copy with more bits set, or else the term. */
static qc_term unquieted(const qc_terms *terms, qc_term x) {
    const qc_node *node = qc_node_of(terms, x);
    return node->operation == QC_OR && qc_node_of(terms, node->operands[1])->operation == QC_CONSTANT
               ? node->operands[0]
               : x;
}

/* Whether a term is a NaN wherever `known` is one. */
static bool is_surely_nan(normaliser *self, qc_term x, qc_term known, unsigned depth) {
    qc_terms *terms = self->terms;
    const qc_node node = *qc_node_of(terms, x);
    qc_float_format format = qc_float_format_of(node.width);
    if ((node.ones & ~format.sign) > format.infinity ||
        (known && as_number(self, unquieted(terms, x), depth + 1) == known))
        return true;
    if (node.operation != QC_SELECT || depth >= DEEPEST)
        return false;
    qc_term tested = tested_for_nan(terms, node.operands[0]), otherwise = node.operands[2];
    bool if_set = is_surely_nan(self, node.operands[1], tested ? tested : known, depth + 1);
    return if_set && (denies_number(terms, node.operands[0],
                                    as_number(self, unquieted(terms, otherwise), depth + 1), 0) ||
                      is_surely_nan(self, otherwise, known, depth + 1));
}

/* An operation of one float that gives a NaN only for a NaN. */
static qc_term source_of_nan(const qc_terms *terms, qc_term x) {
    const qc_node *node = qc_node_of(terms, x);
    return node->operation == QC_FLOAT_INTEGRAL ? node->operands[0] : x;
}

static qc_term without_choice_of_nan(normaliser *self, qc_term x, unsigned depth) {
    qc_terms *terms = self->terms;
    const qc_node node = *qc_node_of(terms, x);
    uint64_t sign = qc_float_format_of(node.width).sign;
    if (node.operation == QC_XOR && qc_is(terms, node.operands[1], sign))
        return qc_ll_negated(terms, as_number(self, node.operands[0], depth + 1));
    if (node.operation == QC_OR && qc_is(terms, node.operands[1], sign))
        return qc_binary_with(terms, QC_OR, as_number(self, node.operands[0], depth + 1), sign);
    const qc_node inner = *qc_node_of(terms, node.operands[0]);
    if (node.operation == QC_ZERO_EXTEND && inner.operation == QC_EXTRACT && inner.value == 0 &&
        inner.width + 1 == node.width && qc_width(terms, inner.operands[0]) == node.width)
        return qc_binary_with(terms, QC_AND, as_number(self, inner.operands[0], depth + 1), sign - 1);
    if (node.operation != QC_SELECT)
        return x;
    qc_term otherwise = as_number(self, node.operands[2], depth + 1);
    if (tested_for_nan(terms, node.operands[0]) == otherwise &&
        is_surely_nan(self, node.operands[1], source_of_nan(terms, otherwise), depth + 1))
        return otherwise;
    return qc_select(terms, node.operands[0], as_number(self, node.operands[1], depth + 1), otherwise);
}

/* A term that is a NaN where `x` is one, and elsewhere equals it. */
static qc_term as_number(normaliser *self, qc_term x, unsigned depth) {
    const qc_term *known = qc_map_find(&self->numbers, &x, sizeof x);
    if (known || depth > 4 * DEEPEST)
        return known ? *known : x;
    qc_term number = without_choice_of_nan(self, x, depth);
    qc_map_add(&self->numbers, &x, sizeof x, qc_copy(self->numbers.arena, &number, sizeof number));
    return number;
}

/* Two operands that differ only in their NaNs become equal, which lets the decider merge them. */
static qc_term with_default_nan(qc_terms *terms, qc_term x) {
    qc_node node = *qc_node_of(terms, x);
    if (qc_has_flag(node.operation, QC_ROUNDS))
        return x;
    qc_term nan = qc_constant(terms, node.width, qc_float_format_of(node.width).default_nan);
    return qc_select(terms, qc_unary(terms, QC_FLOAT_IS_NAN, x), nan, x);
}

/* ---- Float operations ---- */

/* Dividing by a power of two is multiplying by its inverse, where that is a normal number. */
static qc_node without_division(qc_terms *terms, qc_node node) {
    qc_float_format format = qc_float_format_of(node.width);
    uint64_t divisor, one = format.infinity >> 1 & format.infinity;
    if (!qc_is_constant(terms, node.operands[1], &divisor) || divisor & ~(format.sign | format.infinity))
        return node;
    uint64_t exponent = divisor & format.infinity;
    if (exponent == 0 || exponent >= 2 * one)
        return node;
    node.operation = QC_FLOAT_MULTIPLY;
    node.operands[1] = qc_constant(terms, node.width, (divisor & format.sign) | (2 * one - exponent));
    return node;
}

static qc_term from_integer(qc_terms *terms, qc_node node) {
    const qc_node from = *qc_node_of(terms, node.operands[0]);
    bool extends = from.operation == QC_ZERO_EXTEND || from.operation == QC_SIGN_EXTEND;
    if (!extends || qc_width(terms, from.operands[0]) > 1)
        return qc_make(terms, node);
    node.operands[0] = qc_constant(terms, from.width, from.operation == QC_ZERO_EXTEND ? 1 : UINT64_MAX);
    return qc_select(terms, from.operands[0], qc_make(terms, node), qc_constant(terms, node.width, 0));
}

/* Rounding up or down as the manuals write it: toward zero, and then one further if that has moved it. */
static qc_term directed_integral(qc_terms *terms, qc_term x, bool is_up) {
    unsigned width = qc_width(terms, x);
    qc_float_format format = qc_float_format_of(width);
    qc_term zero = qc_constant(terms, width, 0), operand = with_default_nan(terms, x);
    qc_term one =
        qc_constant(terms, width, (is_up ? 0 : format.sign) | (uint64_t)format.bias << format.fraction_bits);
    qc_term whole = qc_ll_compute(terms, QC_FLOAT_INTEGRAL, width, &operand, QC_ROUND_TO_ZERO);
    qc_term is_behind =
        is_up ? qc_binary(terms, QC_FLOAT_LESS, zero, x) : qc_binary(terms, QC_FLOAT_LESS, x, zero);
    is_behind = qc_and(terms, is_behind, qc_not(terms, qc_binary(terms, QC_FLOAT_EQUAL, x, whole)));
    return qc_select(terms, is_behind,
                     qc_ll_compute(terms, QC_FLOAT_ADD, width, (qc_term[]){whole, one}, QC_ROUND_NEAREST),
                     whole);
}

static qc_term float_operation(normaliser *self, qc_node node) {
    qc_terms *terms = self->terms;
    if (node.operation == QC_FLOAT_FROM_SIGNED || node.operation == QC_FLOAT_FROM_UNSIGNED)
        return from_integer(terms, node);
    bool rounds = qc_has_flag(node.operation, QC_ROUNDS);
    unsigned count = qc_operations[node.operation].operand_count - rounds;
    for (unsigned i = 0; i < count; i++)
        node.operands[i] = as_number(self, node.operands[i], 0);
    bool is_up = rounds && qc_is(terms, node.operands[count], QC_ROUND_UP);
    if (node.operation == QC_FLOAT_INTEGRAL && (is_up || qc_is(terms, node.operands[count], QC_ROUND_DOWN)))
        return directed_integral(terms, node.operands[0], is_up);
    if (!rounds)
        return qc_make(terms, node);
    if (node.operation == QC_FLOAT_DIVIDE)
        node = without_division(terms, node);
    for (unsigned i = 0; i < count; i++)
        node.operands[i] = with_default_nan(terms, node.operands[i]);
    return qc_make(terms, node);
}

/* ---- Integers ---- */

/* The low word of a sum or a product needs only the low words of its operands. */
static qc_term low_word(qc_terms *terms, qc_term x, unsigned depth) {
    const qc_node node = *qc_node_of(terms, x);
    if ((node.operation != QC_ADD && node.operation != QC_MULTIPLY) || depth == DEEPEST)
        return qc_extract(terms, x, 0, 32);
    qc_term a = low_word(terms, node.operands[0], depth + 1),
            b = low_word(terms, node.operands[1], depth + 1);
    return qc_binary(terms, node.operation, a, b);
}

/* A product of 64 bits with a constant, from products of words, as the code has it. */
static qc_term long_product(qc_terms *terms, qc_term a, uint64_t factor) {
    qc_term low = qc_extract(terms, a, 0, 32), high = qc_extract(terms, a, 32, 32);
    qc_term product =
        qc_binary_with(terms, QC_MULTIPLY, qc_resize(terms, low, 64, false), factor & UINT32_MAX);
    qc_term top = qc_binary(terms, QC_ADD, qc_binary_with(terms, QC_MULTIPLY, low, factor >> 32),
                            qc_binary_with(terms, QC_MULTIPLY, high, factor));
    top = qc_binary(terms, QC_ADD, top, qc_extract(terms, product, 32, 32));
    return qc_binary(terms, QC_CONCATENATE, top, low_word(terms, product, 0));
}

static qc_term normalise(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    (void)original;
    uint64_t factor;
    if (node->operation == QC_RARELY)
        return node->operands[0];
    if (qc_has_flag(node->operation, QC_FLOAT))
        return float_operation(context, *node);
    if (node->operation == QC_EXTRACT && node->width == 32 && node->value == 0)
        return low_word(terms, node->operands[0], 0);
    if (node->operation == QC_MULTIPLY && node->width == 64 &&
        qc_is_constant(terms, node->operands[1], &factor) &&
        (factor > UINT32_MAX || qc_node_of(terms, node->operands[0])->zeros >> 32 != UINT32_MAX))
        return long_product(terms, node->operands[0], factor);
    return QC_NO_TERM;
}

void qc_ll_normalise(qc_terms *terms, qc_term *roots, size_t count) {
    normaliser self = {terms, {.arena = qc_arena_new()}};
    qc_rebuild(terms, terms, roots, count, normalise, &self);
    qc_arena_free(self.numbers.arena);
}
