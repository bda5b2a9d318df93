#include "lower/wide.h"

static unsigned smaller(unsigned a, unsigned b) {
    return a < b ? a : b;
}

qc_wide qc_wide_new(qc_terms *terms, unsigned width) {
    return (qc_wide){width, QC_NO_TERM,
                     width > 64 ? QC_NEW_ARRAY(terms->arena, qc_term, (width - 1) / 64) : NULL};
}

qc_wide qc_wide_of(const qc_terms *terms, qc_term term) {
    return (qc_wide){qc_width(terms, term), term, NULL};
}

qc_wide qc_wide_constant(qc_terms *terms, unsigned width, uint64_t value) {
    qc_wide result = qc_wide_new(terms, width);
    for (unsigned i = 0; i < qc_wide_limbs(result); i++)
        *qc_wide_limb(&result, i) = qc_constant(terms, qc_wide_limb_width(result, i), i ? 0 : value);
    return result;
}

bool qc_wide_is_constant(const qc_terms *terms, qc_wide a) {
    for (unsigned i = 0; i < qc_wide_limbs(a); i++)
        if (qc_node_of(terms, *qc_wide_limb(&a, i))->operation != QC_CONSTANT)
            return false;
    return true;
}

/* Either part may be QC_NO_TERM. */
static qc_term join(qc_terms *terms, qc_term high, qc_term low) {
    return high && low ? qc_binary(terms, QC_CONCATENATE, high, low) : high | low;
}

qc_term qc_wide_field(qc_terms *terms, qc_wide a, unsigned low, unsigned width) {
    if (width == 0)
        return QC_NO_TERM;
    if (low >= a.width)
        return qc_constant(terms, width, 0);
    unsigned here = smaller(width, qc_wide_limb_width(a, low / 64) - low % 64);
    qc_term part = qc_extract(terms, *qc_wide_limb(&a, low / 64), low % 64, here);
    return join(terms, qc_wide_field(terms, a, low + here, width - here), part);
}

qc_wide qc_wide_extract(qc_terms *terms, qc_wide a, unsigned low, unsigned width) {
    if (low == 0 && width == a.width)
        return a;
    qc_wide result = qc_wide_new(terms, width);
    for (unsigned i = 0; i < qc_wide_limbs(result); i++)
        *qc_wide_limb(&result, i) = qc_wide_field(terms, a, low + i * 64, qc_wide_limb_width(result, i));
    return result;
}

qc_wide qc_wide_insert(qc_terms *terms, qc_wide a, unsigned low, qc_wide piece) {
    qc_wide result = qc_wide_new(terms, a.width);
    for (unsigned i = 0; i < qc_wide_limbs(a); i++) {
        unsigned start = i * 64, end = start + qc_wide_limb_width(a, i);
        unsigned from = low > start ? low : start, to = smaller(low + piece.width, end);
        qc_term limb = *qc_wide_limb(&a, i);
        if (from < to) {
            limb = join(terms, qc_wide_field(terms, piece, from - low, to - from),
                        qc_wide_field(terms, a, start, from - start));
            limb = join(terms, qc_wide_field(terms, a, to, end - to), limb);
        }
        *qc_wide_limb(&result, i) = limb;
    }
    return result;
}

qc_wide qc_wide_concatenate(qc_terms *terms, qc_wide high, qc_wide low) {
    if (high.width + low.width <= 64)
        return qc_wide_of(terms, join(terms, high.low, low.low));
    return qc_wide_insert(terms, qc_wide_extract(terms, low, 0, high.width + low.width), low.width, high);
}

qc_wide qc_wide_resize(qc_terms *terms, qc_wide a, unsigned width, bool is_signed) {
    if (!is_signed || width <= a.width)
        return qc_wide_extract(terms, a, 0, width);
    qc_wide result = qc_wide_new(terms, width);
    for (unsigned i = 0; i < qc_wide_limbs(result); i++) {
        qc_term limb = i < qc_wide_limbs(a) ? *qc_wide_limb(&a, i) : qc_wide_field(terms, a, a.width - 1, 1);
        *qc_wide_limb(&result, i) = qc_resize(terms, limb, qc_wide_limb_width(result, i), true);
    }
    return result;
}

qc_wide qc_wide_reverse(qc_terms *terms, qc_wide a) {
    qc_wide result = qc_wide_new(terms, a.width);
    for (unsigned i = 0; i < qc_wide_limbs(a); i++) {
        unsigned width = qc_wide_limb_width(a, i);
        *qc_wide_limb(&result, i) =
            qc_unary(terms, QC_REVERSE, qc_wide_field(terms, a, a.width - i * 64 - width, width));
    }
    return result;
}

qc_wide qc_wide_not(qc_terms *terms, qc_wide a) {
    qc_wide result = qc_wide_new(terms, a.width);
    for (unsigned i = 0; i < qc_wide_limbs(a); i++)
        *qc_wide_limb(&result, i) = qc_not(terms, *qc_wide_limb(&a, i));
    return result;
}

qc_wide qc_wide_select(qc_terms *terms, qc_term condition, qc_wide a, qc_wide b) {
    qc_wide result = qc_wide_new(terms, a.width);
    for (unsigned i = 0; i < qc_wide_limbs(a); i++)
        *qc_wide_limb(&result, i) = qc_select(terms, condition, *qc_wide_limb(&a, i), *qc_wide_limb(&b, i));
    return result;
}

/* The upper half of the product of two limbs, from their 32-bit halves. */
static qc_term product_high(qc_terms *terms, qc_term a, qc_term b) {
    qc_term products[4];
    for (unsigned i = 0; i < 4; i++) {
        qc_term left = qc_resize(terms, qc_extract(terms, a, i / 2 * 32, 32), 64, false);
        qc_term right = qc_resize(terms, qc_extract(terms, b, i % 2 * 32, 32), 64, false);
        products[i] = qc_binary(terms, QC_MULTIPLY, left, right);
    }
    qc_term middle =
        qc_binary(terms, QC_ADD, products[1], qc_binary_with(terms, QC_SHIFT_RIGHT, products[0], 32));
    qc_term other = qc_binary(terms, QC_ADD, products[2], qc_binary_with(terms, QC_AND, middle, UINT32_MAX));
    qc_term high = qc_binary(terms, QC_ADD, products[3], qc_binary_with(terms, QC_SHIFT_RIGHT, middle, 32));
    return qc_binary(terms, QC_ADD, high, qc_binary_with(terms, QC_SHIFT_RIGHT, other, 32));
}

static qc_wide multiply(qc_terms *terms, qc_wide a, qc_wide b) {
    qc_wide zero = qc_wide_constant(terms, a.width, 0), sum = zero;
    for (unsigned i = 0; i < qc_wide_limbs(a); i++)
        for (unsigned j = 0; i + j < qc_wide_limbs(a); j++) {
            qc_term left = qc_wide_field(terms, a, i * 64, 64), right = qc_wide_field(terms, b, j * 64, 64);
            if (qc_is(terms, left, 0) || qc_is(terms, right, 0))
                continue;
            qc_term high = product_high(terms, left, right);
            qc_wide product = {128, qc_binary(terms, QC_MULTIPLY, left, right), &high};
            sum = qc_wide_binary(terms, QC_ADD, sum, qc_wide_insert(terms, zero, (i + j) * 64, product));
        }
    return sum;
}

qc_wide qc_wide_binary(qc_terms *terms, qc_operation operation, qc_wide a, qc_wide b) {
    if (a.width <= 64)
        return qc_wide_of(terms, qc_binary(terms, operation, a.low, b.low));
    if (operation == QC_MULTIPLY)
        return multiply(terms, a, b);
    qc_wide result = qc_wide_new(terms, a.width);
    qc_term carry = qc_constant(terms, 1, 0);
    for (unsigned i = 0; i < qc_wide_limbs(a); i++) {
        qc_term left = *qc_wide_limb(&a, i), limb = qc_binary(terms, operation, left, *qc_wide_limb(&b, i));
        if (operation == QC_ADD || operation == QC_SUBTRACT) {
            qc_term partial = limb;
            limb =
                qc_binary(terms, operation, partial, qc_resize(terms, carry, qc_width(terms, left), false));
            bool adds = operation == QC_ADD;
            carry = qc_binary(terms, QC_BELOW, adds ? partial : left, adds ? left : partial);
            carry =
                qc_or(terms, carry, qc_binary(terms, QC_BELOW, adds ? limb : partial, adds ? partial : limb));
        }
        *qc_wide_limb(&result, i) = limb;
    }
    return result;
}

static qc_wide shift_by(qc_terms *terms, qc_operation operation, qc_wide a, uint64_t amount) {
    bool is_signed = operation == QC_SHIFT_SIGNED;
    unsigned by = amount < a.width ? (unsigned)amount : a.width - is_signed;
    if (operation == QC_SHIFT_LEFT)
        return qc_wide_insert(terms, qc_wide_constant(terms, a.width, 0), by, a);
    return is_signed ? qc_wide_resize(terms, qc_wide_extract(terms, a, by, a.width - by), a.width, true)
                     : qc_wide_extract(terms, a, by, a.width);
}

qc_wide qc_wide_shift(qc_terms *terms, qc_operation operation, qc_wide a, qc_term amount) {
    if (a.width <= 64) {
        unsigned width = a.width <= 32 ? 32 : 64;
        qc_term value = qc_resize(terms, a.low, width, operation == QC_SHIFT_SIGNED);
        value = qc_binary(terms, operation, value, qc_resize(terms, amount, width, false));
        return qc_wide_of(terms, qc_extract(terms, value, 0, a.width));
    }
    uint64_t known;
    if (qc_is_constant(terms, amount, &known))
        return shift_by(terms, operation, a, known);
    unsigned bit = 0;
    for (; 1U << bit < a.width; bit++)
        if (!qc_is(terms, qc_extract(terms, amount, bit, 1), 0))
            a = qc_wide_select(terms, qc_extract(terms, amount, bit, 1),
                               shift_by(terms, operation, a, 1U << bit), a);
    return qc_wide_select(terms, qc_binary_with(terms, QC_BELOW, amount, 1U << bit), a,
                          shift_by(terms, operation, a, a.width));
}

/* The bit of a term, at least a wave wide, that has the lane's own number. It sees through what
 * qc_wide_insert_at builds, so that a lane mask written bit by bit never exists in each lane. */
static qc_term own_bit(qc_terms *terms, qc_term term, unsigned depth) {
    qc_node node = *qc_node_of(terms, term);
    const qc_term *operands = node.operands;
    qc_term lane = qc_resize(terms, qc_lane(terms), node.width, false);
    if (!node.varying)
        return qc_unary(terms, QC_LANE_BIT, qc_extract(terms, term, 0, terms->lanes));
    if (node.operation == QC_SHIFT_LEFT && operands[1] == lane)
        return qc_extract(terms, operands[0], 0, 1);
    qc_term inner = operands[node.operation == QC_CONCATENATE];
    bool keeps_low_bits = node.operation == QC_CONCATENATE || node.operation == QC_ZERO_EXTEND ||
                          (node.operation == QC_EXTRACT && node.value == 0);
    if (depth-- > 0) {
        if (keeps_low_bits && qc_width(terms, inner) >= terms->lanes)
            return own_bit(terms, inner, depth);
        if (node.operation == QC_NOT)
            return qc_not(terms, own_bit(terms, inner, depth));
        if (node.operation == QC_AND || node.operation == QC_OR || node.operation == QC_XOR) {
            qc_term left = own_bit(terms, operands[0], depth);
            return qc_binary(terms, node.operation, left, own_bit(terms, operands[1], depth));
        }
        if (node.operation == QC_SELECT) {
            qc_term then = own_bit(terms, operands[1], depth);
            return qc_select(terms, operands[0], then, own_bit(terms, operands[2], depth));
        }
    }
    return qc_extract(terms, qc_binary(terms, QC_SHIFT_RIGHT, term, lane), 0, 1);
}

qc_wide qc_wide_extract_at(qc_terms *terms, qc_wide a, qc_term offset, unsigned width) {
    enum { OWN_BIT_DEPTH = 12 };
    uint64_t known;
    if (qc_is_constant(terms, offset, &known))
        return qc_wide_extract(terms, a, known < a.width ? (unsigned)known : a.width, width);
    if (width == 1 && a.width >= terms->lanes && offset == qc_lane(terms))
        return qc_wide_of(terms, own_bit(terms, a.low, OWN_BIT_DEPTH));
    return qc_wide_extract(terms, qc_wide_shift(terms, QC_SHIFT_RIGHT, a, offset), 0, width);
}

qc_wide qc_wide_insert_at(qc_terms *terms, qc_wide a, qc_term offset, qc_wide piece) {
    uint64_t known;
    if (qc_is_constant(terms, offset, &known))
        return known < a.width ? qc_wide_insert(terms, a, (unsigned)known, piece) : a;
    qc_wide mask = qc_wide_not(terms, qc_wide_constant(terms, piece.width, 0));
    mask = qc_wide_shift(terms, QC_SHIFT_LEFT, qc_wide_extract(terms, mask, 0, a.width), offset);
    piece = qc_wide_shift(terms, QC_SHIFT_LEFT, qc_wide_extract(terms, piece, 0, a.width), offset);
    return qc_wide_binary(terms, QC_OR, qc_wide_binary(terms, QC_AND, a, qc_wide_not(terms, mask)), piece);
}

qc_term qc_wide_compare(qc_terms *terms, qc_operation operation, qc_wide a, qc_wide b) {
    qc_term result = QC_NO_TERM;
    for (unsigned i = 0; i < qc_wide_limbs(a); i++) {
        qc_term left = *qc_wide_limb(&a, i), right = *qc_wide_limb(&b, i);
        bool is_top = i + 1 == qc_wide_limbs(a);
        qc_term here = qc_binary(terms, operation == QC_LESS && !is_top ? QC_BELOW : operation, left, right);
        result = result ? qc_select(terms, qc_binary(terms, QC_EQUAL, left, right), result, here) : here;
    }
    return result;
}
