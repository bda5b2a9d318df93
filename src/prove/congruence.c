#include "prove/congruence.h"

#include "base/map.h"
#include "ir/build.h"

typedef struct {
    qc_term a, b;
} pair;

static bool have_one_shape(const qc_terms *terms, const qc_node *x, const qc_node *y) {
    bool same = x->operation == y->operation && x->value == y->value && x->operands[0] != QC_NO_TERM;
    for (unsigned i = 0; i < QC_MOST_OPERANDS; i++)
        same &= qc_width(terms, x->operands[i]) == qc_width(terms, y->operands[i]);
    return same;
}

/* A solver sees through these as fast as through their operands, and they are what respelling changes. */
static bool is_cheap(const qc_node *node) {
    return node->width == 1 && node->operation != QC_ARGUMENTS && node->operation != QC_CALL;
}

/* Where operands commute, those that look more alike are paired. */
static bool pairs_crosswise(const qc_terms *terms, const qc_node *x, const qc_node *y) {
    int straight = 0;
    for (unsigned i = 0; qc_operations[x->operation].flags & QC_COMMUTES && i < 4; i++) {
        qc_term mine = x->operands[i / 2], theirs = y->operands[i % 2];
        int likeness = 2 * (mine == theirs) +
                       (qc_node_of(terms, mine)->operation == qc_node_of(terms, theirs)->operation);
        straight += i / 2 == i % 2 ? likeness : -likeness;
    }
    return straight < 0;
}

qc_term qc_parts_differ(qc_arena *scratch, qc_terms *terms, qc_term a, qc_term b) {
    QC_LIST(pair) waiting = {0};
    qc_map seen = {.arena = scratch};
    qc_term differs = qc_constant(terms, 1, 0);
    QC_PUSH(scratch, &waiting, (pair){a, b});
    while (waiting.count) {
        pair next = waiting.items[--waiting.count];
        if (next.a == next.b || qc_map_find(&seen, &next, sizeof next))
            continue;
        qc_map_add(&seen, &next, sizeof next, terms);
        qc_node x = *qc_node_of(terms, next.a), y = *qc_node_of(terms, next.b);
        if (have_one_shape(terms, &x, &y) && !is_cheap(&x)) {
            unsigned crossed = pairs_crosswise(terms, &x, &y);
            for (unsigned i = 0; i < QC_MOST_OPERANDS; i++)
                QC_PUSH(scratch, &waiting, (pair){x.operands[i], y.operands[i < 2 ? i ^ crossed : i]});
        } else if (x.operation == QC_ARGUMENTS) {
            return qc_constant(terms, 1, 1);
        } else {
            differs = qc_or(terms, differs, qc_differ(terms, next.a, next.b));
        }
    }
    return differs;
}
