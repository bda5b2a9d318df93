/* One function for each operation tries that operation's rules in order. `x` is the node being made, and
 * `a`, `b` and `c` are copies of its operands' nodes, since making a term may move the table. */
#include "ir/rules.h"

#include "ir/build.h"
#include "ir/known_bits.h"

typedef struct {
    qc_terms *terms;
    qc_operation operation;
    unsigned width;
    uint64_t value, all;
    qc_term first, second, third;
    qc_node a, b, c;
    qc_rule *applied;
} match;

/* Names the rule that gave a result, unless a more particular one has been named. */
static qc_term by(const match *x, qc_rule rule, qc_term result) {
    if (result && *x->applied == QC_NO_RULE)
        *x->applied = rule;
    return result;
}

static bool is_constant(const qc_node *node, uint64_t value) {
    return node->operation == QC_CONSTANT && node->value == value;
}

static bool constant_operand(const match *x, const qc_node *node, unsigned index, uint64_t *value) {
    return qc_is_constant(x->terms, node->operands[index], value);
}

static qc_term constant(const match *x, uint64_t value) {
    return qc_constant(x->terms, x->width, value);
}

static bool are_opposite(const qc_terms *terms, qc_term a, qc_term b) {
    const qc_node *first = qc_node_of(terms, a), *second = qc_node_of(terms, b);
    return (first->operation == QC_NOT && first->operands[0] == b) ||
           (second->operation == QC_NOT && second->operands[0] == a);
}

static bool implies_within(const qc_terms *terms, qc_term premise, qc_term conclusion, int *budget) {
    if (premise == conclusion || qc_is(terms, conclusion, 1) || qc_is(terms, premise, 0))
        return true;
    if (--*budget < 0)
        return false;
    const qc_node *from = qc_node_of(terms, premise), *to = qc_node_of(terms, conclusion);
    if (from->operation == QC_AND && (implies_within(terms, from->operands[0], conclusion, budget) ||
                                      implies_within(terms, from->operands[1], conclusion, budget)))
        return true;
    return to->operation == QC_AND && implies_within(terms, premise, to->operands[0], budget) &&
           implies_within(terms, premise, to->operands[1], budget);
}

bool qc_implies(const qc_terms *terms, qc_term premise, qc_term conclusion) {
    int budget = 200;
    return implies_within(terms, premise, conclusion, &budget);
}

/* (y op k1) op k2 = y op (k1 op k2), for an associative operation. */
static qc_term join_constants(const match *x) {
    uint64_t inner;
    if (x->b.operation != QC_CONSTANT || x->a.operation != x->operation ||
        !constant_operand(x, &x->a, 1, &inner))
        return QC_NO_TERM;
    return by(x, QC_RULE_JOIN_CONSTANTS,
              qc_binary(x->terms, x->operation, x->a.operands[0],
                        qc_binary(x->terms, x->operation, x->a.operands[1], x->second)));
}

static bool selects_constants(const match *x, const qc_node *node) {
    uint64_t ignored;
    return node->operation == QC_SELECT && constant_operand(x, node, 1, &ignored) &&
           constant_operand(x, node, 2, &ignored);
}

static bool has_operand(const qc_node *node, qc_operation operation, qc_term operand) {
    return node->operation == operation && (node->operands[0] == operand || node->operands[1] == operand);
}

static qc_term rule_and(const match *x) {
    if (x->first == x->second || (qc_largest(&x->a) & ~x->b.ones) == 0 ||
        has_operand(&x->a, QC_AND, x->second) || has_operand(&x->b, QC_OR, x->first))
        return by(x, QC_RULE_AND_KEEPS_FIRST, x->first);
    if ((qc_largest(&x->b) & ~x->a.ones) == 0 || has_operand(&x->b, QC_AND, x->first) ||
        has_operand(&x->a, QC_OR, x->second))
        return by(x, QC_RULE_AND_KEEPS_SECOND, x->second);
    if (are_opposite(x->terms, x->first, x->second))
        return by(x, QC_RULE_AND_OPPOSITES, constant(x, 0));
    if (x->b.operation == QC_CONSTANT && (x->b.value & (x->b.value + 1)) == 0) /* a mask of low bits */
        return by(x, QC_RULE_AND_LOW_MASK,
                  qc_resize(x->terms,
                            qc_extract(x->terms, x->first, 0, (unsigned)__builtin_popcountll(x->b.value)),
                            x->width, false));
    return join_constants(x);
}

static qc_term rule_or(const match *x) {
    if (x->first == x->second || (qc_largest(&x->b) & ~x->a.ones) == 0 ||
        has_operand(&x->a, QC_OR, x->second) || has_operand(&x->b, QC_AND, x->first))
        return by(x, QC_RULE_OR_KEEPS_FIRST, x->first);
    if ((qc_largest(&x->a) & ~x->b.ones) == 0 || has_operand(&x->b, QC_OR, x->first) ||
        has_operand(&x->a, QC_AND, x->second))
        return by(x, QC_RULE_OR_KEEPS_SECOND, x->second);
    return by(x, QC_RULE_OR_OPPOSITES,
              are_opposite(x->terms, x->first, x->second) ? constant(x, x->all) : join_constants(x));
}

static qc_term rule_xor(const match *x) {
    if (x->first == x->second)
        return by(x, QC_RULE_XOR_ITSELF, constant(x, 0));
    if (is_constant(&x->b, 0))
        return by(x, QC_RULE_XOR_ZERO, x->first);
    if (is_constant(&x->b, x->all))
        return by(x, QC_RULE_XOR_ONES, qc_not(x->terms, x->first));
    if (has_operand(&x->b, QC_XOR, x->first))
        return by(x, QC_RULE_XOR_CANCELS, x->b.operands[x->b.operands[0] == x->first]);
    if (x->b.operation == QC_SELECT && (x->b.operands[1] == x->first || x->b.operands[2] == x->first))
        return by(x, QC_RULE_XOR_SELECT,
                  qc_select(x->terms, x->b.operands[0],
                            qc_binary(x->terms, QC_XOR, x->first, x->b.operands[1]),
                            qc_binary(x->terms, QC_XOR, x->first, x->b.operands[2])));
    return join_constants(x);
}

static qc_term rule_add(const match *x) {
    if (is_constant(&x->b, 0))
        return by(x, QC_RULE_ADD_ZERO, x->first);
    /* (y + k) + z = (y + z) + k, so that addresses end in their constant offset. */
    uint64_t offset;
    if (x->b.operation != QC_CONSTANT)
        for (unsigned i = 0; i < 2; i++) {
            const qc_node *sum = i ? &x->b : &x->a;
            if (sum->operation == QC_ADD && constant_operand(x, sum, 1, &offset))
                return by(
                    x, QC_RULE_ADD_OFFSET_LAST,
                    qc_binary_with(x->terms, QC_ADD,
                                   qc_binary(x->terms, QC_ADD, sum->operands[0], i ? x->first : x->second),
                                   offset));
        }
    return join_constants(x);
}

static qc_term rule_subtract(const match *x) {
    uint64_t offset;
    if (x->first == x->second)
        return by(x, QC_RULE_SUBTRACT_ITSELF, constant(x, 0));
    if (x->b.operation == QC_CONSTANT)
        return by(x, QC_RULE_SUBTRACT_CONSTANT, qc_binary_with(x->terms, QC_ADD, x->first, -x->b.value));
    if (x->a.operation == QC_ADD && constant_operand(x, &x->a, 1, &offset))
        return by(x, QC_RULE_SUBTRACT_FROM_OFFSET,
                  qc_binary_with(x->terms, QC_ADD,
                                 qc_binary(x->terms, QC_SUBTRACT, x->a.operands[0], x->second), offset));
    if (x->b.operation == QC_ADD && constant_operand(x, &x->b, 1, &offset))
        return by(x, QC_RULE_SUBTRACT_OFFSET,
                  qc_binary_with(x->terms, QC_ADD,
                                 qc_binary(x->terms, QC_SUBTRACT, x->first, x->b.operands[0]), -offset));
    return by(x, QC_RULE_SUBTRACT_CANCELS,
              has_operand(&x->a, QC_ADD, x->second) ? x->a.operands[x->a.operands[0] == x->second]
                                                    : QC_NO_TERM);
}

/* Multiplication, division and remainder by a power of two. */
static qc_term rule_scale(const match *x) {
    if (x->b.operation != QC_CONSTANT || __builtin_popcountll(x->b.value) != 1)
        return x->operation == QC_MULTIPLY ? join_constants(x) : QC_NO_TERM;
    if (x->operation == QC_REMAINDER)
        return by(x, QC_RULE_REMAINDER_BY_MASK, qc_binary_with(x->terms, QC_AND, x->first, x->b.value - 1));
    return by(x, QC_RULE_SCALE_BY_SHIFT,
              qc_binary_with(x->terms, x->operation == QC_MULTIPLY ? QC_SHIFT_LEFT : QC_SHIFT_RIGHT, x->first,
                             (unsigned)__builtin_ctzll(x->b.value)));
}

static qc_term rule_shift(const match *x) {
    if (is_constant(&x->b, 0))
        return by(x, QC_RULE_SHIFT_ZERO, x->first);
    if (x->operation == QC_SHIFT_SIGNED && x->a.zeros >> (x->width - 1))
        return by(x, QC_RULE_SHIFT_POSITIVE, qc_binary(x->terms, QC_SHIFT_RIGHT, x->first, x->second));
    if (x->b.operation != QC_CONSTANT)
        return QC_NO_TERM;
    unsigned amount = x->b.value < x->width ? (unsigned)x->b.value : x->width - 1;
    if (x->operation != QC_SHIFT_LEFT)
        return by(x, QC_RULE_SHIFT_BY_EXTRACT,
                  qc_resize(x->terms, qc_extract(x->terms, x->first, amount, x->width - amount), x->width,
                            x->operation == QC_SHIFT_SIGNED));
    uint64_t inner;
    if (x->a.operation == QC_SHIFT_LEFT && constant_operand(x, &x->a, 1, &inner))
        return by(x, QC_RULE_SHIFT_TWICE,
                  qc_binary_with(x->terms, QC_SHIFT_LEFT, x->a.operands[0],
                                 inner + amount < x->width ? inner + amount : x->width));
    return QC_NO_TERM;
}

/* A comparison of two extended values, or of one and a constant in its range, at the narrow width. */
static qc_term narrow_comparison(const match *x) {
    const qc_node *extended = x->a.operation == QC_CONSTANT ? &x->b : &x->a;
    if (extended->operation != QC_ZERO_EXTEND && extended->operation != QC_SIGN_EXTEND)
        return QC_NO_TERM;
    bool is_signed = extended->operation == QC_SIGN_EXTEND;
    unsigned width = qc_width(x->terms, extended->operands[0]);
    qc_term a = qc_extract(x->terms, x->first, 0, width), b = qc_extract(x->terms, x->second, 0, width);
    if (qc_resize(x->terms, a, x->a.width, is_signed) != x->first ||
        qc_resize(x->terms, b, x->a.width, is_signed) != x->second)
        return QC_NO_TERM;
    return by(x, QC_RULE_COMPARE_NARROW,
              qc_binary(x->terms, x->operation == QC_LESS && !is_signed ? QC_BELOW : x->operation, a, b));
}

static qc_term rule_compare(const match *x) {
    if (x->first == x->second)
        return by(x, QC_RULE_COMPARE_ITSELF, constant(x, x->operation == QC_EQUAL));
    if (x->operation == QC_EQUAL && x->a.width == 1)
        return by(x, QC_RULE_COMPARE_BITS,
                  qc_not(x->terms, qc_binary(x->terms, QC_XOR, x->first, x->second)));
    if (x->operation == QC_BELOW && is_constant(&x->a, 0))
        return by(x, QC_RULE_COMPARE_ABOVE_ZERO,
                  qc_not(x->terms, qc_binary(x->terms, QC_EQUAL, x->first, x->second)));
    if (x->operation == QC_LESS && is_constant(&x->b, 0))
        return by(x, QC_RULE_COMPARE_SIGN, qc_extract(x->terms, x->first, x->a.width - 1U, 1));
    return narrow_comparison(x);
}

static qc_term select_bit(const match *x) {
    qc_terms *terms = x->terms;
    if (is_constant(&x->b, 1) || x->second == x->first)
        return by(x, QC_RULE_SELECT_OR, qc_or(terms, x->first, x->third));
    if (is_constant(&x->c, 0) || x->third == x->first)
        return by(x, QC_RULE_SELECT_AND, qc_and(terms, x->first, x->second));
    if (is_constant(&x->b, 0))
        return by(x, QC_RULE_SELECT_AND_NOT, qc_and(terms, qc_not(terms, x->first), x->third));
    return by(x, QC_RULE_SELECT_OR_NOT,
              is_constant(&x->c, 1) ? qc_or(terms, qc_not(terms, x->first), x->second) : QC_NO_TERM);
}

/* Where one arm is a concatenation and the other has the same high or low part, selects only the rest. */
static qc_term select_part(const match *x) {
    const qc_node *joined = x->b.operation == QC_CONCATENATE ? &x->b : &x->c;
    if (joined->operation != QC_CONCATENATE)
        return QC_NO_TERM;
    qc_terms *terms = x->terms;
    unsigned low = qc_width(terms, joined->operands[1]), high = x->width - low;
    qc_term highs[] = {qc_extract(terms, x->second, low, high), qc_extract(terms, x->third, low, high)};
    qc_term lows[] = {qc_extract(terms, x->second, 0, low), qc_extract(terms, x->third, 0, low)};
    if (highs[0] != highs[1] && lows[0] != lows[1])
        return QC_NO_TERM;
    return by(x, QC_RULE_SELECT_PART,
              qc_binary(terms, QC_CONCATENATE, qc_select(terms, x->first, highs[0], highs[1]),
                        qc_select(terms, x->first, lows[0], lows[1])));
}

/* A minimum or a maximum is the same whichever value wins a tie, so it compares the older one first. */
static qc_term select_tie(const match *x) {
    qc_term left = x->a.operands[0], right = x->a.operands[1];
    bool selects_compared =
        (x->second == left && x->third == right) || (x->second == right && x->third == left);
    if ((x->a.operation != QC_BELOW && x->a.operation != QC_LESS) || !selects_compared || left < right ||
        x->b.operation == QC_CONSTANT || x->c.operation == QC_CONSTANT)
        return QC_NO_TERM;
    return by(x, QC_RULE_SELECT_TIE,
              qc_select(x->terms, qc_binary(x->terms, x->a.operation, right, left), x->third, x->second));
}

static qc_term rule_select(const match *x) {
    qc_terms *terms = x->terms;
    if (x->a.operation == QC_CONSTANT || x->second == x->third)
        return by(x, QC_RULE_SELECT_SETTLED, is_constant(&x->a, 1) ? x->second : x->third);
    if (x->a.operation == QC_NOT)
        return by(x, QC_RULE_SELECT_NOT, qc_select(terms, x->a.operands[0], x->third, x->second));
    if (x->b.operation == QC_SELECT && x->b.operands[0] == x->first)
        return by(x, QC_RULE_SELECT_AGAIN_IF_SET, qc_select(terms, x->first, x->b.operands[1], x->third));
    if (x->c.operation == QC_SELECT && x->c.operands[0] == x->first)
        return by(x, QC_RULE_SELECT_AGAIN_IF_CLEAR, qc_select(terms, x->first, x->second, x->c.operands[2]));
    if (x->width == 1)
        return select_bit(x);
    if (is_constant(&x->b, 1) && is_constant(&x->c, 0))
        return by(x, QC_RULE_SELECT_ONE, qc_resize(terms, x->first, x->width, false));
    if (is_constant(&x->b, 0) && is_constant(&x->c, 1))
        return by(x, QC_RULE_SELECT_ZERO, qc_resize(terms, qc_not(terms, x->first), x->width, false));
    qc_term in_order = select_tie(x);
    return in_order ? in_order : select_part(x);
}

static qc_term extract_of_parts(const match *x) {
    qc_terms *terms = x->terms;
    unsigned low = (unsigned)x->value;
    qc_term bottom = x->a.operands[x->a.operation == QC_CONCATENATE];
    unsigned split = qc_width(terms, bottom);
    if (low + x->width <= split)
        return by(x, QC_RULE_EXTRACT_BOTTOM, qc_extract(terms, bottom, low, x->width));
    if (x->a.operation != QC_CONCATENATE) {
        unsigned from = low < split ? low : split - 1; /* above a zero extension, the bits are known */
        return by(x, QC_RULE_EXTRACT_EXTENSION,
                  qc_resize(terms, qc_extract(terms, bottom, from, split - from), x->width,
                            x->a.operation == QC_SIGN_EXTEND));
    }
    if (low >= split)
        return by(x, QC_RULE_EXTRACT_TOP, qc_extract(terms, x->a.operands[0], low - split, x->width));
    return by(x, QC_RULE_EXTRACT_ACROSS,
              qc_binary(terms, QC_CONCATENATE, qc_extract(terms, x->a.operands[0], 0, low + x->width - split),
                        qc_extract(terms, bottom, low, split - low)));
}

/* Whether an extract of a term costs nothing, since the term is made of parts. */
static bool comes_apart(const match *x, qc_term term) {
    qc_operation operation = qc_node_of(x->terms, term)->operation;
    return operation == QC_CONSTANT || operation == QC_CONCATENATE || operation == QC_ZERO_EXTEND ||
           operation == QC_SIGN_EXTEND;
}

static qc_term extract_of_both(const match *x) {
    return qc_binary(x->terms, x->a.operation,
                     qc_extract(x->terms, x->a.operands[0], (unsigned)x->value, x->width),
                     qc_extract(x->terms, x->a.operands[1], (unsigned)x->value, x->width));
}

static qc_term extract_of_bitwise(const match *x) {
    const qc_node *right = qc_node_of(x->terms, x->a.operands[1]),
                  *left = qc_node_of(x->terms, x->a.operands[0]);
    uint64_t field = x->all << x->value;
    bool settled = ((right->zeros & field) == field) || ((right->ones & field) == field) ||
                   ((left->zeros & field) == field) || ((left->ones & field) == field);
    return settled || (comes_apart(x, x->a.operands[0]) && comes_apart(x, x->a.operands[1]))
               ? extract_of_both(x)
               : QC_NO_TERM;
}

static qc_term rule_extract(const match *x) {
    qc_terms *terms = x->terms;
    unsigned low = (unsigned)x->value;
    const qc_term *inner = x->a.operands;
    uint64_t amount;
    switch (x->a.operation) {
    case QC_EXTRACT:
        return by(x, QC_RULE_EXTRACT_TWICE,
                  qc_extract(terms, inner[0], low + (unsigned)x->a.value, x->width));
    case QC_CONCATENATE:
    case QC_ZERO_EXTEND:
    case QC_SIGN_EXTEND: return extract_of_parts(x);
    case QC_NOT: return by(x, QC_RULE_EXTRACT_NOT, qc_not(terms, qc_extract(terms, inner[0], low, x->width)));
    case QC_AND:
    case QC_OR:
    case QC_XOR: return by(x, QC_RULE_EXTRACT_BITWISE, extract_of_bitwise(x));
    case QC_ADD:
    case QC_SUBTRACT:
    case QC_MULTIPLY:
        return by(x, QC_RULE_EXTRACT_ARITHMETIC,
                  low == 0 && x->width >= 16 && comes_apart(x, inner[0]) && comes_apart(x, inner[1])
                      ? extract_of_both(x)
                      : QC_NO_TERM);
    case QC_SHIFT_LEFT:
        return by(x, QC_RULE_EXTRACT_SHIFT,
                  constant_operand(x, &x->a, 1, &amount) && amount <= low
                      ? qc_extract(terms, inner[0], low - (unsigned)amount, x->width)
                      : QC_NO_TERM);
    case QC_SELECT:
        return by(x, QC_RULE_EXTRACT_SELECT,
                  comes_apart(x, inner[1]) && comes_apart(x, inner[2])
                      ? qc_select(terms, inner[0], qc_extract(terms, inner[1], low, x->width),
                                  qc_extract(terms, inner[2], low, x->width))
                      : QC_NO_TERM);
    default: return QC_NO_TERM;
    }
}

/* The term that two neighbouring extracts of one term make together, or QC_NO_TERM. */
static qc_term join_extracts(qc_terms *terms, qc_term high, qc_term low) {
    qc_node above = *qc_node_of(terms, high), below = *qc_node_of(terms, low);
    if (above.operation == QC_CONSTANT && below.operation == QC_CONSTANT)
        return qc_binary(terms, QC_CONCATENATE, high, low);
    if (above.operation != QC_EXTRACT || below.operation != QC_EXTRACT ||
        above.operands[0] != below.operands[0] || above.value != below.value + below.width)
        return QC_NO_TERM;
    return qc_extract(terms, below.operands[0], (unsigned)below.value, (unsigned)above.width + below.width);
}

static qc_term rule_concatenate(const match *x) {
    qc_terms *terms = x->terms;
    if (is_constant(&x->a, 0))
        return by(x, QC_RULE_CONCATENATE_ZERO, qc_resize(terms, x->second, x->width, false));
    qc_term joined = join_extracts(terms, x->first, x->second);
    if (joined)
        return by(x, QC_RULE_CONCATENATE_NEIGHBOURS, joined);
    if (x->a.operation == QC_ZERO_EXTEND && x->b.width != 32) /* a pair of registers stays a pair */
        return by(
            x, QC_RULE_CONCATENATE_EXTENSION,
            qc_resize(terms, qc_binary(terms, QC_CONCATENATE, x->a.operands[0], x->second), x->width, false));
    joined =
        x->a.operation == QC_CONCATENATE ? join_extracts(terms, x->a.operands[1], x->second) : QC_NO_TERM;
    if (joined)
        return by(x, QC_RULE_CONCATENATE_INTO_HIGH,
                  qc_binary(terms, QC_CONCATENATE, x->a.operands[0], joined));
    joined = x->b.operation == QC_CONCATENATE ? join_extracts(terms, x->first, x->b.operands[0]) : QC_NO_TERM;
    if (joined)
        return by(x, QC_RULE_CONCATENATE_INTO_LOW,
                  qc_binary(terms, QC_CONCATENATE, joined, x->b.operands[1]));
    return QC_NO_TERM;
}

static qc_term rule_extend(const match *x) {
    bool is_signed = x->operation == QC_SIGN_EXTEND;
    if (x->a.operation == x->operation)
        return by(x, QC_RULE_EXTEND_TWICE, qc_resize(x->terms, x->a.operands[0], x->width, is_signed));
    if (is_signed && x->a.zeros >> (x->a.width - 1))
        return by(x, QC_RULE_EXTEND_POSITIVE, qc_resize(x->terms, x->first, x->width, false));
    if (!is_signed && x->a.operation == QC_EXTRACT && x->a.value == 0 &&
        qc_largest(qc_node_of(x->terms, x->a.operands[0])) <= qc_mask(x->a.width))
        return by(x, QC_RULE_EXTEND_RESTORES,
                  qc_resize(x->terms, x->a.operands[0], x->width, false)); /* only zeros were cut off */
    return QC_NO_TERM;
}

static qc_term rule_lanes(const match *x) {
    qc_terms *terms = x->terms;
    if (x->operation == QC_BALLOT && x->a.operation == QC_LANE_BIT)
        return by(x, QC_RULE_BALLOT_LANE_BIT, x->a.operands[0]);
    if (x->operation == QC_BALLOT)
        return by(x, QC_RULE_BALLOT_UNIFORM,
                  x->a.varying ? QC_NO_TERM : qc_resize(terms, x->first, x->width, true));
    if (x->operation == QC_LANE_BIT && x->a.operation == QC_BALLOT)
        return by(x, QC_RULE_LANE_BIT_BALLOT, x->a.operands[0]);
    if (x->operation == QC_LANE_BIT)
        return by(x, QC_RULE_LANE_BIT_CONSTANT,
                  is_constant(&x->a, 0) || is_constant(&x->a, qc_mask(x->a.width)) ? constant(x, x->a.value)
                                                                                   : QC_NO_TERM);
    if (!x->a.varying || x->b.operation == QC_LANE)
        return by(x, QC_RULE_READ_OWN_LANE, x->first);
    return by(x, QC_RULE_READ_LANE_NUMBER,
              x->a.operation == QC_LANE ? qc_binary_with(terms, QC_AND, x->second, terms->lanes - 1)
                                        : QC_NO_TERM);
}

/* Widening is exact, so it needs no rounding mode. */
static qc_term rule_convert(const match *x) {
    bool exact = x->operation == QC_FLOAT_CONVERT ? x->a.width < x->width : x->width == 64;
    if (!exact || is_constant(&x->b, QC_ROUND_NEAREST))
        return QC_NO_TERM;
    return by(
        x, QC_RULE_CONVERT_EXACT,
        qc_make(x->terms, (qc_node){.operation = x->operation,
                                    .width = (unsigned char)x->width,
                                    .operands = {x->first, qc_constant(x->terms, 2, QC_ROUND_NEAREST)}}));
}

/* An operation of a constant and a choice between constants is a choice between constants. */
static qc_term distribute(const match *x) {
    bool on_integers = qc_has_flag(x->operation, QC_PLAIN) && !qc_has_flag(x->operation, QC_FLOAT);
    if (!on_integers || qc_operations[x->operation].operand_count != 2 || x->operation == QC_CONCATENATE)
        return QC_NO_TERM;
    if (x->b.operation != QC_CONSTANT || !selects_constants(x, &x->a))
        return QC_NO_TERM;
    return by(x, QC_RULE_DISTRIBUTE,
              qc_select(x->terms, x->a.operands[0],
                        qc_binary(x->terms, x->operation, x->a.operands[1], x->second),
                        qc_binary(x->terms, x->operation, x->a.operands[2], x->second)));
}

qc_term qc_apply_rules(qc_terms *terms, const qc_node *node, qc_rule *applied) {
    const qc_term *operands = node->operands;
    *applied = QC_NO_RULE;
    const match x = {terms,
                     node->operation,
                     node->width,
                     node->value,
                     qc_mask(node->width),
                     operands[0],
                     operands[1],
                     operands[2],
                     *qc_node_of(terms, operands[0]),
                     *qc_node_of(terms, operands[1]),
                     *qc_node_of(terms, operands[2]),
                     applied};
    qc_term distributed = distribute(&x);
    if (distributed)
        return distributed;
    switch (x.operation) {
    case QC_NOT: return by(&x, QC_RULE_NOT_TWICE, x.a.operation == QC_NOT ? x.a.operands[0] : QC_NO_TERM);
    case QC_AND: return rule_and(&x);
    case QC_OR: return rule_or(&x);
    case QC_XOR: return rule_xor(&x);
    case QC_ADD: return rule_add(&x);
    case QC_SUBTRACT: return rule_subtract(&x);
    case QC_MULTIPLY:
    case QC_DIVIDE:
    case QC_REMAINDER: return rule_scale(&x);
    case QC_SHIFT_LEFT:
    case QC_SHIFT_RIGHT:
    case QC_SHIFT_SIGNED: return rule_shift(&x);
    case QC_EQUAL:
    case QC_BELOW:
    case QC_LESS: return rule_compare(&x);
    case QC_SELECT: return rule_select(&x);
    case QC_EXTRACT: return rule_extract(&x);
    case QC_CONCATENATE: return rule_concatenate(&x);
    case QC_ZERO_EXTEND:
    case QC_SIGN_EXTEND: return rule_extend(&x);
    case QC_FLOAT_CONVERT:
    case QC_FLOAT_FROM_SIGNED:
    case QC_FLOAT_FROM_UNSIGNED: return rule_convert(&x);
    case QC_BALLOT:
    case QC_LANE_BIT:
    case QC_READ_LANE: return rule_lanes(&x);
    default: return QC_NO_TERM; /* leaving a term as it is is always right */
    }
}
