#include "ir/known_bits.h"

typedef struct {
    uint64_t zeros, ones;
} known;

/* The zeros above the highest set bit of a bound. */
static known at_most(uint64_t bound) {
    return (known){bound ? ~qc_mask(64 - (unsigned)__builtin_clzll(bound)) : UINT64_MAX, 0};
}

static unsigned trailing_zeros(const qc_node *node) {
    return ~node->zeros ? (unsigned)__builtin_ctzll(~node->zeros) : 64;
}

static known of_sum(known a, known b, uint64_t carry) {
    uint64_t largest = ~a.zeros + ~b.zeros + carry, smallest = a.ones + b.ones + carry;
    uint64_t carry_known = ~(largest ^ a.zeros ^ b.zeros) | (smallest ^ a.ones ^ b.ones);
    uint64_t all_known = (a.zeros | a.ones) & (b.zeros | b.ones) & carry_known;
    return (known){~largest & all_known, smallest & all_known};
}

static known of_product(const qc_node *a, const qc_node *b) {
    uint64_t largest;
    known bits = {0, 0};
    if (!__builtin_mul_overflow(qc_largest(a), qc_largest(b), &largest))
        bits = at_most(largest);
    bits.zeros |= qc_mask(trailing_zeros(a) + trailing_zeros(b));
    return bits;
}

static known of_shift(qc_operation operation, const qc_node *a, const qc_node *amount) {
    unsigned width = a->width;
    unsigned least = amount->ones < width ? (unsigned)amount->ones : width;
    bool exact = amount->operation == QC_CONSTANT && least < width;
    if (operation == QC_SHIFT_SIGNED)
        return exact ? (known){(uint64_t)(qc_signed(a->zeros, width) >> least),
                               (uint64_t)(qc_signed(a->ones, width) >> least)}
                     : (known){0, 0};
    if (least == width)
        return at_most(0);
    if (operation == QC_SHIFT_RIGHT)
        return exact ? (known){~(qc_largest(a) >> least), a->ones >> least} : at_most(qc_largest(a) >> least);
    if (exact)
        return (known){~(qc_largest(a) << least), a->ones << least};
    uint64_t most = qc_largest(amount), filled = ~at_most(qc_largest(a)).zeros;
    known bits = most < 64 && (filled << most >> most) == filled ? at_most(filled << most) : (known){0, 0};
    bits.zeros |= qc_mask(trailing_zeros(a) + least);
    return bits;
}

static known of_comparison(const qc_node *node, const qc_node *a, const qc_node *b) {
    if (node->operation == QC_EQUAL)
        return (known){((a->ones & b->zeros) | (a->zeros & b->ones)) != 0, 0};
    /* Flipping the sign bits turns signed order into unsigned order. */
    uint64_t sign = node->operation == QC_LESS ? (uint64_t)1 << (a->width - 1) : 0;
    uint64_t a_least = (a->ones & ~sign) | (a->zeros & sign), b_least = (b->ones & ~sign) | (b->zeros & sign);
    uint64_t a_most = (qc_largest(a) & ~sign) | (~a->ones & sign);
    uint64_t b_most = (qc_largest(b) & ~sign) | (~b->ones & sign);
    return (known){a_least >= b_most, a_most < b_least};
}

static known of_table(const qc_terms *terms, qc_term table) {
    known bits = {UINT64_MAX, UINT64_MAX};
    for (; table; table = qc_node_of(terms, table)->operands[1]) {
        const qc_node *entry = qc_node_of(terms, qc_node_of(terms, table)->operands[0]);
        bits = (known){bits.zeros & entry->zeros, bits.ones & entry->ones};
    }
    return bits;
}

static known of_node(const qc_terms *terms, const qc_node *node) {
    const qc_node *a = qc_node_of(terms, node->operands[0]), *b = qc_node_of(terms, node->operands[1]);
    const qc_node *c = qc_node_of(terms, node->operands[2]);
    known first = {a->zeros, a->ones};
    switch (node->operation) {
    case QC_CONSTANT: return (known){~node->value, node->value};
    case QC_LANE: return at_most(terms->lanes - 1);
    case QC_NOT: return (known){a->ones, a->zeros};
    case QC_AND: return (known){a->zeros | b->zeros, a->ones & b->ones};
    case QC_OR: return (known){a->zeros & b->zeros, a->ones | b->ones};
    case QC_XOR:
        return (known){(a->zeros & b->zeros) | (a->ones & b->ones),
                       (a->zeros & b->ones) | (a->ones & b->zeros)};
    case QC_ADD: return of_sum(first, (known){b->zeros, b->ones}, 0);
    case QC_SUBTRACT: return of_sum(first, (known){b->ones, b->zeros}, 1);
    case QC_MULTIPLY: return of_product(a, b);
    case QC_REMAINDER: return at_most(qc_largest(a));
    case QC_SHIFT_LEFT:
    case QC_SHIFT_RIGHT:
    case QC_SHIFT_SIGNED: return of_shift(node->operation, a, b);
    case QC_COUNT_ONES:
    case QC_LEADING_ZEROS: return at_most(node->width);
    case QC_EQUAL:
    case QC_BELOW:
    case QC_LESS: return of_comparison(node, a, b);
    case QC_SELECT: return (known){b->zeros & c->zeros, b->ones & c->ones};
    case QC_RARELY:
    case QC_READ_LANE: return first;
    case QC_EXTRACT: return (known){a->zeros >> node->value, a->ones >> node->value};
    case QC_CONCATENATE: return (known){a->zeros << b->width | b->zeros, a->ones << b->width | b->ones};
    case QC_ZERO_EXTEND: return (known){~qc_largest(a), a->ones};
    case QC_SIGN_EXTEND:
        return (known){(uint64_t)qc_signed(a->zeros, a->width), (uint64_t)qc_signed(a->ones, a->width)};
    case QC_LOOKUP: return of_table(terms, (qc_term)node->value);
    case QC_CALL: {
        const qc_node *body = qc_node_of(terms, (qc_term)node->value);
        return (known){body->zeros, body->ones};
    }
    default: return (known){0, 0}; /* knowing nothing is always right */
    }
}

void qc_find_known_bits(const qc_terms *terms, qc_node *node) {
    known bits = of_node(terms, node);
    node->zeros = bits.zeros & qc_mask(node->width);
    node->ones = bits.ones & qc_mask(node->width);
}
