/* Known bits flow backward here, from a term whose value is given to its operands. One bound often makes
 * another useful, as x >= 0 does x < 10, so there are several rounds. */
#include "prove/decide/fold.h"

#include "ir/known_bits.h"
#include "prove/decide/valuation.h"

enum { MOST_ROUNDS = 32, MOST_STEPS = 2000 };

typedef struct {
    qc_term term;
    uint64_t zeros, ones;
} known;

typedef struct {
    qc_arena *arena;
    qc_terms *terms;
    QC_LIST(known) bits;
    qc_replacement definition; /* the first that an equation gives, if any */
    int steps;
} learner;

static void learn(learner *self, qc_term term, uint64_t zeros, uint64_t ones);

static void learn_of_free_value(learner *self, known found) {
    for (size_t i = 0; i < self->bits.count; i++) {
        known *earlier = &self->bits.items[i];
        if (earlier->term == found.term) {
            earlier->zeros |= found.zeros;
            earlier->ones |= found.ones;
            return;
        }
    }
    QC_PUSH(self->arena, &self->bits, found);
}

/* `low` is at most `high`. From the top, their bits agree for as long as their bounds do. */
static void learn_order(learner *self, qc_term low, qc_term high, bool is_strict) {
    const qc_node *a = qc_node_of(self->terms, low), *b = qc_node_of(self->terms, high);
    uint64_t least = a->ones, most = qc_largest(b);
    if (is_strict && least >= most)
        return;
    const uint64_t ranges[2][2] = {{least, most - is_strict}, {least + is_strict, most}};
    for (unsigned i = 0; i < 2; i++) {
        uint64_t differing = ranges[i][0] ^ ranges[i][1];
        uint64_t shared = differing ? ~qc_mask(64 - (unsigned)__builtin_clzll(differing)) : UINT64_MAX;
        learn(self, i ? high : low, ~ranges[i][0] & shared, ranges[i][0] & shared);
    }
}

static bool can_define(const learner *self, qc_term term, qc_term value) {
    const qc_terms *terms = self->terms;
    if (!qc_is_free_value(qc_node_of(terms, term)) ||
        (qc_is_varying(terms, value) && !qc_is_varying(terms, term)))
        return false;
    qc_term_list used = qc_reachable(self->arena, terms, &value, 1);
    for (size_t i = 0; i < used.count; i++)
        if (used.items[i] == term || qc_has_flag(qc_node_of(terms, used.items[i])->operation, QC_CROSSES))
            return false;
    return true;
}

static void learn_equation(learner *self, const qc_term *sides) {
    for (unsigned i = 0; i < 2; i++) {
        const qc_node *other = qc_node_of(self->terms, sides[!i]);
        if (other->operation != QC_CONSTANT && !self->definition.term &&
            can_define(self, sides[i], sides[!i]))
            self->definition = (qc_replacement){sides[i], sides[!i]};
        learn(self, sides[i], other->zeros, other->ones);
    }
}

static void learn(learner *self, qc_term term, uint64_t zeros, uint64_t ones) {
    const qc_node *node = qc_node_of(self->terms, term);
    const qc_term *operands = node->operands;
    const qc_node *a = qc_node_of(self->terms, operands[0]), *b = qc_node_of(self->terms, operands[1]);
    zeros &= qc_mask(node->width) & ~node->zeros;
    ones &= qc_mask(node->width) & ~node->ones;
    if (!(zeros | ones) || --self->steps < 0)
        return;
    switch (node->operation) {
    case QC_INPUT:
    case QC_UNDEFINED: learn_of_free_value(self, (known){term, zeros, ones}); break;
    case QC_NOT: learn(self, operands[0], ones, zeros); break;
    case QC_AND:
        learn(self, operands[0], zeros & b->ones, ones);
        learn(self, operands[1], zeros & a->ones, ones);
        break;
    case QC_OR:
        learn(self, operands[0], zeros, ones & b->zeros);
        learn(self, operands[1], zeros, ones & a->zeros);
        break;
    case QC_RARELY:
    case QC_ZERO_EXTEND:
    case QC_SIGN_EXTEND: learn(self, operands[0], zeros, ones); break;
    case QC_EXTRACT: learn(self, operands[0], zeros << node->value, ones << node->value); break;
    case QC_CONCATENATE:
        learn(self, operands[0], zeros >> b->width, ones >> b->width);
        learn(self, operands[1], zeros, ones);
        break;
    case QC_EQUAL:
        if (ones)
            learn_equation(self, operands);
        break;
    case QC_BELOW: learn_order(self, operands[!ones], operands[ones], ones); break;
    default: break; /* learning nothing is always right */
    }
}

/* A definition comes alone, since its value names other terms as they were. */
static qc_replacements learn_round(qc_arena *arena, qc_terms *terms, qc_term condition) {
    learner self = {arena, terms, .steps = MOST_STEPS};
    learn(&self, condition, 0, 1);
    qc_replacements found = {0};
    if (self.definition.term) {
        QC_PUSH(arena, &found, self.definition);
        return found;
    }
    for (size_t i = 0; i < self.bits.count; i++) {
        known bits = self.bits.items[i];
        qc_term rest = qc_binary_with(terms, QC_AND, bits.term, ~(bits.zeros | bits.ones));
        QC_PUSH(arena, &found, (qc_replacement){bits.term, qc_binary_with(terms, QC_OR, rest, bits.ones)});
    }
    return found;
}

qc_term qc_replace(qc_terms *terms, qc_term root, qc_replacements replacements) {
    if (!replacements.count)
        return root;
    qc_copier copier = qc_new_copier(qc_arena_new(), terms, terms, NULL, NULL);
    for (size_t i = 0; i < replacements.count; i++)
        copier.copies[replacements.items[i].term] = replacements.items[i].value;
    root = qc_copy_term(&copier, root);
    qc_arena_free(copier.arena);
    return root;
}

static bool has_replacement(qc_replacements replacements, qc_term term) {
    for (size_t i = 0; i < replacements.count; i++)
        if (replacements.items[i].term == term)
            return true;
    return false;
}

qc_replacements qc_fold(qc_arena *arena, qc_terms *terms, qc_term condition) {
    qc_replacements all = {0};
    for (unsigned round = 0; round < MOST_ROUNDS; round++) {
        qc_replacements found = learn_round(arena, terms, condition);
        qc_term rest = qc_replace(terms, condition, found);
        if (rest == condition)
            break;
        condition = rest;
        for (size_t i = 0; i < all.count; i++)
            all.items[i].value = qc_replace(terms, all.items[i].value, found);
        for (size_t i = 0; i < found.count; i++)
            if (!has_replacement(all, found.items[i].term))
                QC_PUSH(arena, &all, found.items[i]);
    }
    return all;
}

void qc_unfold_model(qc_arena *arena, const qc_terms *terms, qc_replacements replacements, qc_model *model) {
    qc_arena *scratch = qc_arena_new();
    qc_term *roots = QC_NEW_ARRAY(scratch, qc_term, replacements.count);
    for (size_t i = 0; i < replacements.count; i++)
        roots[i] = replacements.items[i].value;
    qc_valuation *values = qc_valuation_new(scratch, terms, roots, replacements.count);
    qc_valuation_take(values, model);
    qc_valuation_run(values);
    qc_model unfolded = {.lane = model->lane, .bytes = model->bytes};
    for (size_t i = 0; i < model->values.count; i++)
        if (!has_replacement(replacements, model->values.items[i].term))
            QC_PUSH(arena, &unfolded.values, model->values.items[i]);
    for (size_t i = 0; i < replacements.count; i++) {
        qc_model_value value = {.term = replacements.items[i].term};
        for (unsigned lane = 0; lane < terms->lanes; lane++)
            value.lanes[lane] = qc_value_in_lane(values, roots[i], lane);
        QC_PUSH(arena, &unfolded.values, value);
    }
    *model = unfolded;
    qc_arena_free(scratch);
}

void qc_add_conjuncts(qc_arena *arena, qc_terms *terms, qc_term term, qc_term_list *conjuncts) {
    qc_term_list waiting = {0};
    qc_map seen = {.arena = arena};
    QC_PUSH(arena, &waiting, term);
    while (waiting.count) {
        term = waiting.items[--waiting.count];
        if (qc_is(terms, term, 1) || qc_map_find(&seen, &term, sizeof term))
            continue;
        qc_map_add(&seen, &term, sizeof term, terms);
        qc_node node = *qc_node_of(terms, term), inner = *qc_node_of(terms, node.operands[0]);
        if (node.operation == QC_AND) {
            QC_PUSH(arena, &waiting, node.operands[1]);
            QC_PUSH(arena, &waiting, node.operands[0]);
        } else if (node.operation == QC_NOT && inner.operation == QC_OR) {
            QC_PUSH(arena, &waiting, qc_not(terms, inner.operands[1]));
            QC_PUSH(arena, &waiting, qc_not(terms, inner.operands[0]));
        } else {
            QC_PUSH(arena, conjuncts, term);
        }
    }
}
