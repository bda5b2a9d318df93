/* Code skips a stretch when no lane is active in it. Such a branch changes nothing in a VGPR or in memory,
 * and is left out of their terms, since it would make each lane depend on all the others. */
#include "prove/code/path.h"

#include "ir/lanes.h"
#include "ir/rules.h"

static qc_term all_from(const qc_path *path, size_t first) {
    qc_term all = qc_constant(path->state.terms, 1, 1);
    for (size_t i = first; i < path->conditions.count; i++)
        all = qc_and(path->state.terms, all, path->conditions.items[i]);
    return all;
}

qc_term qc_path_taken(const qc_path *path) {
    return all_from(path, 0);
}

/* If a condition is that a mask is empty: the lane's own bit of that mask. Otherwise QC_NO_TERM. */
static qc_term bit_of_empty_mask(const qc_path *path, qc_term condition) {
    qc_terms *terms = path->state.terms;
    qc_node node = *qc_node_of(terms, condition);
    if (node.operation != QC_EQUAL || !qc_is(terms, node.operands[1], 0) ||
        qc_width(terms, node.operands[0]) != terms->lanes)
        return QC_NO_TERM;
    return qc_own_bit(terms, path->state.own_bits, node.operands[0]);
}

qc_term qc_path_guard(const qc_path *path, qc_term guard) {
    qc_terms *terms = path->state.terms;
    qc_term needed = qc_constant(terms, 1, 1);
    for (size_t i = 0; i < path->conditions.count; i++) {
        qc_term bit = bit_of_empty_mask(path, qc_not(terms, path->conditions.items[i]));
        if (!bit || !qc_implies(terms, guard, bit))
            needed = qc_and(terms, needed, path->conditions.items[i]);
    }
    return qc_and(terms, needed, guard);
}

qc_term qc_path_settle(const qc_path *path, qc_term condition) {
    qc_terms *terms = path->state.terms;
    qc_term opposite = qc_not(terms, condition);
    for (size_t i = 0; i < path->conditions.count; i++)
        if (path->conditions.items[i] == condition || path->conditions.items[i] == opposite)
            return qc_constant(terms, 1, path->conditions.items[i] == condition);
    return condition;
}

void qc_path_require(qc_path *path, qc_term condition) {
    if (!qc_is(path->state.terms, condition, 1))
        QC_PUSH(path->state.arena, &path->conditions, condition);
}

qc_path *qc_path_copy(const qc_path *path) {
    qc_path *copy = qc_copy(path->state.arena, path, sizeof *path);
    copy->conditions = (qc_term_list){0};
    for (size_t i = 0; i < path->conditions.count; i++)
        qc_path_require(copy, path->conditions.items[i]);
    return copy;
}

/* ---- Merging ---- */

typedef struct {
    qc_terms *terms;
    qc_term first;       /* 1 bit: given that one of the two is taken, it is the first */
    qc_term inactive[2]; /* for each: a bit that is set in every lane if it is taken; or QC_NO_TERM */
} choice;

static qc_term choose(const choice *between, qc_term first, qc_term second) {
    qc_terms *terms = between->terms;
    const qc_term values[] = {first, second};
    for (unsigned side = 0; side < 2 && first != second; side++) {
        qc_term inactive = between->inactive[side];
        if (inactive && qc_where(terms, inactive, values[!side]) == qc_where(terms, inactive, values[side]))
            return values[!side];
    }
    return qc_select(terms, between->first, first, second);
}

static void merge_state(const choice *between, qc_path *into, const qc_path *other) {
    qc_terms *terms = between->terms;
    for (unsigned cell = 0; cell < QC_CELL_COUNT; cell++) {
        if (into->state.values[cell] == other->state.values[cell])
            continue;
        qc_term first = qc_sequence_value(&into->state, cell),
                second = qc_sequence_value(&other->state, cell);
        qc_sequence_set(&into->state, cell, choose(between, first, second));
    }
    into->state.steps = qc_select(terms, between->first, into->state.steps, other->state.steps);
    into->exit = qc_select(terms, between->first, into->exit, other->exit);
    into->target = qc_select(terms, between->first, into->target, other->target);
}

void qc_path_merge(qc_path *into, const qc_path *other) {
    qc_terms *terms = into->state.terms;
    const qc_term_list *mine = &into->conditions, *theirs = &other->conditions;
    size_t shared = 0;
    while (shared < mine->count && shared < theirs->count && mine->items[shared] == theirs->items[shared])
        shared++;
    const qc_term rests[] = {all_from(into, shared), all_from(other, shared)};
    choice between = {.terms = terms, .first = rests[0]};
    if (shared < mine->count && shared < theirs->count &&
        mine->items[shared] == qc_not(terms, theirs->items[shared]))
        between.first = mine->items[shared];
    for (unsigned side = 0; side < 2; side++) {
        qc_term bit = bit_of_empty_mask(into, side ? qc_not(terms, between.first) : between.first);
        between.inactive[side] = bit ? qc_not(terms, bit) : QC_NO_TERM;
    }
    merge_state(&between, into, other);
    into->conditions.count = shared;
    qc_path_require(into, qc_or(terms, rests[0], rests[1]));
}
