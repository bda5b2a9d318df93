#include "ir/magnitude.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "ir/known_bits.h"

enum { DEEPEST_SEARCH = 6 };

/* By the bits that may be set. Halves are not worth the search. */
static double of_bits(const qc_node *node) {
    uint64_t bits = qc_largest(node) & qc_mask(node->width - 1U);
    double largest = INFINITY;
    if (node->width == 64) {
        memcpy(&largest, &bits, sizeof largest);
    } else if (node->width == 32) {
        float single;
        memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
        largest = single;
    }
    return isnan(largest) ? INFINITY : largest;
}

static double larger(double a, double b) {
    return a > b ? a : b;
}

static double of_table(const qc_terms *terms, qc_term table) {
    double largest = 0;
    for (; table; table = qc_node_of(terms, table)->operands[1])
        largest = larger(largest, of_bits(qc_node_of(terms, qc_node_of(terms, table)->operands[0])));
    return largest;
}

/* Leaves room for rounding in any direction, and for a host that flushes denormals in this search. */
static double rounded(double exact, unsigned width) {
    double bound = exact * (1 + 0x1p-20) + FLT_MIN;
    return width != 16 && bound < FLT_MAX ? bound : INFINITY;
}

static double search(const qc_terms *terms, qc_term term, unsigned depth);

static double of_arithmetic(const qc_terms *terms, const qc_node *node, unsigned depth) {
    double of[3] = {0};
    for (unsigned i = 0; i < (node->operation == QC_FLOAT_FMA ? 3 : 2); i++) {
        of[i] = larger(search(terms, node->operands[i], depth), FLT_MIN);
        if (isinf(of[i]))
            return INFINITY;
    }
    return rounded(node->operation == QC_FLOAT_ADD ? of[0] + of[1] : of[0] * of[1] + of[2], node->width);
}

static double search(const qc_terms *terms, qc_term term, unsigned depth) {
    const qc_node *node = qc_node_of(terms, term);
    if (depth == 0)
        return of_bits(node);
    switch (node->operation) {
    case QC_LOOKUP: return of_table(terms, (qc_term)node->value);
    case QC_SELECT:
        return larger(search(terms, node->operands[1], depth - 1),
                      search(terms, node->operands[2], depth - 1));
    case QC_FLOAT_FROM_SIGNED:
    case QC_FLOAT_FROM_UNSIGNED:
        return rounded((double)qc_largest(qc_node_of(terms, node->operands[0])), node->width);
    case QC_FLOAT_ADD:
    case QC_FLOAT_MULTIPLY:
    case QC_FLOAT_FMA: return of_arithmetic(terms, node, depth - 1);
    default: return of_bits(node);
    }
}

double qc_largest_magnitude(const qc_terms *terms, qc_term term) {
    return search(terms, term, DEEPEST_SEARCH);
}
