/* A question is an AND, of which the largest term is taken for the claim and the others for its context. The
 * claim is split where it is an OR, and then by whether the lane is active. */
#include "prove/decide/split.h"

#include "ir/sequence.h"
#include "prove/decide/floats.h"
#include "prove/decide/fold.h"

enum { MOST_PARTS = 512, DEEPEST = 4 };

typedef struct {
    qc_arena *arena;
    qc_terms *terms;
    qc_map own_bits, seen;
    QC_LIST(double) sizes;    /* by handle, of each term as a tree */
    QC_LIST(bool) has_ballot; /* likewise */
    qc_term active;           /* the lane's bit of EXEC at the start */
    qc_term_list parts;
} splitter;

static void measure_new_terms(splitter *self) {
    for (size_t term = self->sizes.count; term < self->terms->nodes.count; term++) {
        const qc_node *node = qc_node_of(self->terms, (qc_term)term);
        double size = 1;
        bool has_ballot = node->operation == QC_BALLOT;
        for (unsigned i = 0; i < QC_MOST_OPERANDS && node->operands[i]; i++) {
            size += self->sizes.items[node->operands[i]];
            has_ballot |= self->has_ballot.items[node->operands[i]];
        }
        QC_PUSH(self->arena, &self->sizes, size);
        QC_PUSH(self->arena, &self->has_ballot, has_ballot);
    }
}

/* Whether a node says that two masks are equal, and some lane's condition has gone into one of them. */
static bool compares_masks(splitter *self, const qc_node *node) {
    const qc_node *first = qc_node_of(self->terms, node->operands[0]);
    if (node->operation != QC_EQUAL || first->width != self->terms->lanes || first->varying ||
        qc_is_varying(self->terms, node->operands[1]))
        return false;
    measure_new_terms(self);
    return self->has_ballot.items[node->operands[0]] || self->has_ballot.items[node->operands[1]];
}

static qc_term own_bits_differ(splitter *self, qc_node equal) {
    qc_term first = qc_own_bit(self->terms, &self->own_bits, equal.operands[0]);
    return qc_binary(self->terms, QC_XOR, first, qc_own_bit(self->terms, &self->own_bits, equal.operands[1]));
}

/* Gives one spelling to a lane's bit of a mask, to a comparison of masks, to a load and to some floats. */
static qc_term respell(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    splitter *self = context;
    (void)original;
    if (node->operation == QC_LANE_BIT)
        return qc_own_bit(terms, &self->own_bits, node->operands[0]);
    if (node->operation == QC_LOAD) {
        qc_node load = *node;
        load.varying = false;
        return qc_intern(terms, load);
    }
    if (!compares_masks(self, node))
        return qc_respell_float(terms, *node);
    return qc_not(terms, qc_any_lane(terms, own_bits_differ(self, *node)));
}

typedef struct {
    qc_term claim;
    qc_term_list context;
} question;

static question take_apart(splitter *self, qc_term term) {
    question found = {qc_constant(self->terms, 1, 1), {0}};
    qc_add_conjuncts(self->arena, self->terms, term, &found.context);
    if (!found.context.count)
        return found;
    measure_new_terms(self);
    qc_term *items = found.context.items;
    size_t largest = 0;
    for (size_t i = 0; i < found.context.count; i++)
        if (self->sizes.items[items[i]] > self->sizes.items[items[largest]])
            largest = i;
    found.claim = items[largest];
    items[largest] = items[--found.context.count];
    return found;
}

/* The context and a claim, which is simplified by it. */
static qc_term in_context(splitter *self, qc_term_list context, qc_term claim) {
    qc_terms *terms = self->terms;
    qc_replacement *facts = QC_NEW_ARRAY(self->arena, qc_replacement, context.count);
    qc_term all = qc_constant(terms, 1, 1);
    for (size_t i = 0; i < context.count; i++) {
        qc_term term = context.items[i];
        bool is_negated = qc_node_of(terms, term)->operation == QC_NOT;
        facts[i] =
            (qc_replacement){is_negated ? qc_not(terms, term) : term, qc_constant(terms, 1, !is_negated)};
        all = qc_and(terms, all, term);
    }
    return qc_and(terms, all, qc_replace_in_lane(terms, claim, facts, context.count));
}

/* That a mask has a bit set is a question about one lane, if nothing else in the question picks a lane. */
static qc_term ask_one_lane(splitter *self, qc_term term) {
    question asked = take_apart(self, term);
    qc_node claim = *qc_node_of(self->terms, asked.claim),
            inner = *qc_node_of(self->terms, claim.operands[0]);
    if (qc_is_varying(self->terms, term) || claim.operation != QC_NOT || !compares_masks(self, &inner))
        return term;
    return in_context(self, asked.context, own_bits_differ(self, inner));
}

static void add_part(splitter *self, qc_term part) {
    if (qc_is(self->terms, part, 0) || qc_map_find(&self->seen, &part, sizeof part))
        return;
    qc_map_add(&self->seen, &part, sizeof part, self);
    QC_PUSH(self->arena, &self->parts, part);
}

static void split_by_exec(splitter *self, qc_term term) {
    qc_terms *terms = self->terms;
    qc_term cases[2];
    for (unsigned bit = 0; bit < 2; bit++) {
        const qc_replacement fact = {self->active, qc_constant(terms, 1, bit)};
        question asked = take_apart(self, qc_replace_in_lane(terms, term, &fact, 1));
        cases[bit] = in_context(self, asked.context, asked.claim);
    }
    if (cases[0] == cases[1]) {
        add_part(self, cases[0]);
        return;
    }
    add_part(self, qc_and(terms, self->active, cases[1]));
    add_part(self, qc_and(terms, qc_not(terms, self->active), cases[0]));
}

static void split(splitter *self, qc_term term, unsigned depth) {
    qc_terms *terms = self->terms;
    term = ask_one_lane(self, term);
    question asked = take_apart(self, term);
    qc_term_list negated = {0};
    if (qc_node_of(terms, asked.claim)->operation == QC_OR && depth < DEEPEST)
        qc_add_conjuncts(self->arena, terms, qc_not(terms, asked.claim), &negated);
    if (negated.count < 2 || self->parts.count + negated.count > MOST_PARTS) {
        split_by_exec(self, term);
        return;
    }
    for (size_t i = 0; i < negated.count; i++)
        split(self, in_context(self, asked.context, qc_not(terms, negated.items[i])), depth + 1);
}

qc_term_list qc_split_question(qc_arena *arena, qc_terms *terms, qc_term condition) {
    splitter self = {arena, terms, {.arena = arena}, {.arena = arena}, .active = QC_NO_TERM};
    qc_term exec = qc_cell_input(terms, QC_CELL_EXEC);
    if (terms->lanes == 64)
        exec = qc_binary(terms, QC_CONCATENATE, qc_cell_input(terms, QC_CELL_EXEC + 1), exec);
    self.active = qc_unary(terms, QC_LANE_BIT, exec);
    qc_rebuild(terms, terms, &condition, 1, respell, &self);
    split(&self, condition, 0);
    return self.parts;
}
