/* The term is first specialised to each lane. The copies are then walked side by side: where they differ only
 * in the number of their lane, they become one term of QC_LANE. Each step keeps one promise: in lane i, its
 * result has the value that copy i has in lane i. */
#include "ir/reroll.h"

#include <string.h>

#include "ir/build.h"

enum { MOST_JOINS = 1024 };

typedef struct {
    qc_term of[QC_MAX_LANES];
} copies;

typedef struct {
    copies all;
    qc_term result;
} joining;

typedef struct {
    qc_arena *arena;
    QC_LIST(joining) done; /* so that shared operands are joined once */
    unsigned begun;
} memory;

/* What looks at other lanes must keep its operand as it was. */
static qc_term in_one_lane(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    if (!qc_node_of(terms, original)->varying || node->operation == QC_LOAD)
        return original;
    if (node->operation == QC_READ_LANE)
        return qc_binary(terms, QC_READ_LANE, qc_node_of(terms, original)->operands[0], node->operands[1]);
    /* A rule that fits the choice of just one lane would give its copy another shape. */
    if (node->operation == QC_SELECT && qc_node_of(terms, node->operands[0])->operation != QC_CONSTANT &&
        node->operands[1] != node->operands[2])
        return qc_intern(terms, *node);
    return node->operation == QC_LANE ? qc_constant(terms, 32, *(const unsigned *)context) : QC_NO_TERM;
}

/* Constants that are the lane's number with some bits flipped. */
static qc_term join_constants(qc_terms *terms, const copies *all) {
    qc_node first = *qc_node_of(terms, all->of[0]);
    for (unsigned lane = 0; lane < terms->lanes; lane++)
        if (!qc_is(terms, all->of[lane], (first.value ^ lane) & qc_mask(first.width)))
            return QC_NO_TERM;
    return qc_binary(terms, QC_XOR, qc_resize(terms, qc_lane(terms), first.width, false), all->of[0]);
}

/* Each lane's own bit of a mask that is held in words. */
static qc_term join_bits(qc_terms *terms, const copies *all) {
    qc_term mask = QC_NO_TERM;
    for (unsigned lane = 0; lane < terms->lanes; lane += 32) {
        qc_node bit = *qc_node_of(terms, all->of[lane]);
        if (bit.operation != QC_EXTRACT || bit.varying || qc_width(terms, bit.operands[0]) != 32)
            return QC_NO_TERM;
        mask = mask ? qc_binary(terms, QC_CONCATENATE, bit.operands[0], mask) : bit.operands[0];
    }
    for (unsigned lane = 0; lane < terms->lanes; lane++)
        if (all->of[lane] != qc_extract(terms, mask, lane, 1))
            return QC_NO_TERM;
    return qc_unary(terms, QC_LANE_BIT, mask);
}

/* One operand of each copy, if all have the same operation as `first`. Operands that commute are sorted by
 * age, so they may have to be swapped back. */
static bool operands_of(const qc_terms *terms, const copies *all, unsigned index, copies *operands) {
    const qc_node *first = qc_node_of(terms, all->of[0]);
    bool commutes = index < 2 && (qc_operations[first->operation].flags & QC_COMMUTES);
    for (unsigned lane = 0; lane < terms->lanes; lane++) {
        const qc_node *node = qc_node_of(terms, all->of[lane]);
        if (node->operation != first->operation || node->width != first->width || node->value != first->value)
            return false;
        bool swapped = commutes && qc_node_of(terms, node->operands[0])->operation !=
                                       qc_node_of(terms, first->operands[0])->operation;
        operands->of[lane] = node->operands[swapped ? 1 - index : index];
        if (qc_width(terms, operands->of[lane]) != qc_width(terms, first->operands[index]))
            return false;
    }
    return true;
}

static bool are_same(const qc_terms *terms, const copies *all) {
    for (unsigned lane = 1; lane < terms->lanes; lane++)
        if (all->of[lane] != all->of[0])
            return false;
    return true;
}

static qc_term join(qc_terms *terms, const copies *all, memory *seen);

static qc_term join_operations(qc_terms *terms, const copies *all, memory *seen) {
    qc_node first = *qc_node_of(terms, all->of[0]);
    if (first.operation == QC_CONSTANT)
        return join_constants(terms, all);
    qc_term bit = join_bits(terms, all);
    bool lane_by_lane = qc_has_flag(first.operation, QC_PLAIN);
    if (bit || (!lane_by_lane && first.operation != QC_READ_LANE))
        return bit;
    qc_node joined = {.operation = first.operation, .width = first.width, .value = first.value};
    for (unsigned i = 0; i < qc_operations[first.operation].operand_count; i++) {
        copies operands = {0};
        if (!operands_of(terms, all, i, &operands) ||
            (!lane_by_lane && i == 0 && !are_same(terms, &operands)))
            return QC_NO_TERM;
        joined.operands[i] = join(terms, &operands, seen);
        if (!joined.operands[i])
            return QC_NO_TERM;
    }
    return qc_make(terms, joined);
}

static qc_term join(qc_terms *terms, const copies *all, memory *seen) {
    if (are_same(terms, all))
        return all->of[0];
    for (size_t i = seen->done.count; i-- > 0;)
        if (memcmp(&seen->done.items[i].all, all, sizeof *all) == 0)
            return seen->done.items[i].result;
    qc_term result = ++seen->begun > MOST_JOINS ? QC_NO_TERM : join_operations(terms, all, seen);
    QC_PUSH(seen->arena, &seen->done, (joining){*all, result});
    return result;
}

qc_term qc_reroll(qc_terms *terms, qc_term term) {
    copies all = {0};
    for (unsigned lane = 0; lane < terms->lanes; lane++) {
        all.of[lane] = term;
        qc_rebuild(terms, terms, &all.of[lane], 1, in_one_lane, &lane);
    }
    memory seen = {.arena = qc_arena_new()};
    qc_term joined = join(terms, &all, &seen);
    qc_arena_free(seen.arena);
    return joined ? joined : term;
}
