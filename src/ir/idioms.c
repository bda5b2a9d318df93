/* Terms are visited from the last made, so that a chain is met at its head and taken whole. */
#include "ir/idioms.h"

#include "ir/build.h"

enum { SHORTEST_CHAIN = 8 };

/* One bit of a term, perhaps inverted, perhaps compared with another bit. */
typedef struct {
    qc_term source, against;
    unsigned index;
    bool inverted;
} tested_bit;

static bool as_tested_bit(const qc_terms *terms, qc_term term, tested_bit *bit) {
    const qc_node *node = qc_node_of(terms, term);
    *bit = (tested_bit){.inverted = node->operation == QC_NOT};
    node = bit->inverted ? qc_node_of(terms, node->operands[0]) : node;
    if (node->operation == QC_XOR) {
        const qc_node *first = qc_node_of(terms, node->operands[0]),
                      *second = qc_node_of(terms, node->operands[1]);
        bool first_is_higher = first->value > second->value;
        bit->against = node->operands[!first_is_higher];
        node = first_is_higher ? second : first;
    }
    bit->source = node->operands[0];
    bit->index = (unsigned)node->value;
    return node->operation == QC_EXTRACT && node->width == 1;
}

static bool are_of_one_kind(tested_bit a, tested_bit b) {
    return a.source == b.source && a.against == b.against && a.inverted == b.inverted;
}

/* The whole source, with a bit set wherever the test holds. */
static qc_term tested_bits(qc_terms *terms, tested_bit bit) {
    qc_term bits = bit.source;
    if (bit.against)
        bits = qc_binary(terms, QC_XOR, bits, qc_resize(terms, bit.against, qc_width(terms, bits), true));
    return bit.inverted ? qc_not(terms, bits) : bits;
}

static bool as_counted_bit(const qc_terms *terms, qc_term term, tested_bit *bit) {
    const qc_node *node = qc_node_of(terms, term);
    return node->operation == QC_ZERO_EXTEND && as_tested_bit(terms, node->operands[0], bit);
}

/* rest + x[i] + x[j] + ..., for different bits. */
static qc_term count_of_bits(qc_terms *terms, qc_term head, bool *taken) {
    tested_bit first = {0}, bit;
    uint64_t counted = 0;
    qc_term rest = head;
    while (rest) {
        const qc_node *node = qc_node_of(terms, rest);
        unsigned last = node->operation == QC_ADD && as_counted_bit(terms, node->operands[1], &bit);
        if (!as_counted_bit(terms, node->operation == QC_ADD ? node->operands[last] : rest, &bit) ||
            (counted && !are_of_one_kind(first, bit)) || counted >> bit.index & 1)
            break;
        first = bit;
        counted |= (uint64_t)1 << bit.index;
        taken[rest] = true;
        rest = node->operation == QC_ADD ? node->operands[!last] : QC_NO_TERM;
    }
    if (__builtin_popcountll(counted) < SHORTEST_CHAIN)
        return QC_NO_TERM;
    qc_term count =
        qc_unary(terms, QC_COUNT_ONES, qc_binary_with(terms, QC_AND, tested_bits(terms, first), counted));
    count = qc_resize(terms, count, qc_width(terms, head), false);
    return rest ? qc_binary(terms, QC_ADD, rest, count) : count;
}

/* One step of a search: a select that gives a constant if its bit passes the test, and otherwise goes on. */
static qc_term search_step(const qc_terms *terms, qc_term term, bool on_clear, tested_bit *bit,
                           uint64_t *found) {
    const qc_node *node = qc_node_of(terms, term);
    if (node->operation != QC_SELECT || !as_tested_bit(terms, node->operands[0], bit) ||
        !qc_is_constant(terms, node->operands[1 + on_clear], found))
        return QC_NO_TERM;
    bit->inverted ^= on_clear;
    return node->operands[2 - on_clear];
}

/* x[i] ? n : x[i + 1] ? n + 1 : ..., or likewise with the bits going down. */
static qc_term first_set_bit(qc_terms *terms, qc_term head, bool on_clear, bool *taken) {
    tested_bit first, bit;
    uint64_t start, found;
    qc_term rest = search_step(terms, head, on_clear, &first, &start), next;
    unsigned length = 1;
    bool upward = rest && search_step(terms, rest, on_clear, &bit, &found) && bit.index > first.index;
    while (rest && (next = search_step(terms, rest, on_clear, &bit, &found)) && are_of_one_kind(first, bit) &&
           found == start + length && bit.index == (upward ? first.index + length : first.index - length)) {
        taken[rest] = true;
        rest = next;
        length++;
    }
    if (length < SHORTEST_CHAIN)
        return QC_NO_TERM;
    unsigned width = qc_width(terms, first.source), low = upward ? first.index : first.index + 1 - length;
    qc_term bits = qc_binary_with(terms, QC_AND, tested_bits(terms, first), qc_mask(length) << low);
    qc_term zeros = qc_unary(terms, QC_LEADING_ZEROS, upward ? qc_unary(terms, QC_REVERSE, bits) : bits);
    unsigned skipped = upward ? first.index : width - 1 - first.index;
    qc_term place =
        qc_binary_with(terms, QC_ADD, qc_resize(terms, zeros, qc_width(terms, head), false), start - skipped);
    return qc_select(terms, qc_binary_with(terms, QC_EQUAL, bits, 0), rest, place);
}

static qc_term look_up(qc_terms *terms, qc_term original, const qc_node *node, void *replacements) {
    (void)terms;
    (void)node;
    return ((const qc_term *)replacements)[original];
}

void qc_replace_idioms(qc_arena *arena, qc_program *program) {
    qc_terms *terms = program->terms;
    qc_term_list used = qc_program_terms(arena, program);
    qc_term *replacements = QC_NEW_ARRAY(arena, qc_term, terms->nodes.count);
    bool *taken = QC_NEW_ARRAY(arena, bool, terms->nodes.count), any = false;
    for (size_t i = used.count; i-- > 0;) {
        qc_term head = used.items[i];
        qc_operation operation = qc_node_of(terms, head)->operation;
        if (operation == QC_ADD && !taken[head])
            replacements[head] = count_of_bits(terms, head, taken);
        for (int on_clear = 0; operation == QC_SELECT && !taken[head] && !replacements[head] && on_clear < 2;
             on_clear++)
            replacements[head] = first_set_bit(terms, head, on_clear, taken);
        any |= replacements[head] != QC_NO_TERM;
    }
    if (!any)
        return;
    qc_program_rewrite(arena, program, NULL, 0, look_up, replacements);
    qc_replace_idioms(arena, program); /* a chain may end in another */
}
