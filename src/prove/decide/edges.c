#include "prove/decide/edges.h"

#include "eval/sample.h"

qc_edges qc_edges_of(qc_arena *arena, const qc_terms *terms, qc_term_list used) {
    qc_edges edges = {.random = {used.count}};
    QC_PUSH(arena, &edges.constants, 1);
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(terms, used.items[i]);
        if (node->operation == QC_CONSTANT && node->value > 1)
            QC_PUSH(arena, &edges.constants, node->value);
    }
    return edges;
}

/* Often 0, and otherwise from -2 to 2. */
static uint64_t nudge(qc_random *random) {
    static const int steps[] = {0, 0, 0, -1, -1, 1, -2, 2};
    return (uint64_t)steps[qc_random_below(random, QC_COUNT(steps))];
}

/* A number with any count of leading zeros. */
static uint64_t of_any_size(qc_random *random, unsigned width) {
    return qc_random_next(random) & qc_mask(1 + qc_random_below(random, width));
}

/* A quotient changes next to a multiple of its divisor, and its estimate is worst where it is largest. */
static uint64_t near_multiple(qc_random *random, unsigned width, uint64_t divisor) {
    bool is_signed = width > 1 && qc_random_below(random, 3) == 0;
    divisor &= qc_mask(width);
    if (is_signed && qc_signed(divisor, width) < 0)
        divisor = -divisor & qc_mask(width);
    uint64_t top = qc_mask(width - is_signed), near = top - (of_any_size(random, width) & top);
    uint64_t multiple = (divisor ? near - near % divisor : near) + nudge(random);
    return is_signed && qc_random_below(random, 2) ? -multiple : multiple;
}

static uint64_t any_edge(qc_edges *edges, unsigned width, const uint64_t *earlier, size_t count) {
    qc_random *random = &edges->random;
    uint64_t constant = edges->constants.items[qc_random_next(random) % edges->constants.count];
    uint64_t other = count ? earlier[qc_random_next(random) % count] : constant;
    switch (qc_random_below(random, 16)) {
    case 0:
    case 1: return constant + nudge(random);
    case 2: return (qc_random_below(random, 2) ? -constant : constant - other) + nudge(random);
    case 3: return other + nudge(random);
    case 4: return (qc_random_below(random, 2) ? -other : other ^ (uint64_t)1 << (width - 1)) + nudge(random);
    case 5:
    case 6: return near_multiple(random, width, other);
    case 7: return near_multiple(random, width, constant);
    case 8:
    case 9: return of_any_size(random, width);
    case 10: return qc_random_next(random);
    default: return qc_sample(random, width);
    }
}

uint64_t qc_next_edge(qc_edges *edges, unsigned width, const uint64_t *earlier, size_t count) {
    return any_edge(edges, width, earlier, count) & qc_mask(width);
}
