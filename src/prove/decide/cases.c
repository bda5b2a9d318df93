/* A lane's conditions are those that went into ballots, each of which now stands in a tie: a term of the AND
 * which says that the lane's bit of a free mask equals it. */
#include "prove/decide/cases.h"

#include "prove/decide/fold.h"

enum { MOST_SPLITS = 64, MOST_STEPS = 200 };

typedef struct {
    qc_arena *arena;
    qc_terms *terms;
    bool must_vanish; /* the first case that does not ends the work */
    unsigned splits;
    qc_term_list cases;
} splitter;

static bool is_bit_of_free_mask(const qc_terms *terms, qc_term term) {
    const qc_node *node = qc_node_of(terms, term);
    return node->operation == QC_LANE_BIT && qc_node_of(terms, node->operands[0])->operation == QC_UNDEFINED;
}

/* The oldest of the bits that logic puts a condition together from. `steps` bounds the search. */
static qc_term oldest_atom(const qc_terms *terms, qc_term condition, int *steps) {
    const qc_node *node = qc_node_of(terms, condition);
    qc_operation operation = node->operation;
    bool is_logic = operation == QC_NOT || operation == QC_AND || operation == QC_OR || operation == QC_XOR ||
                    operation == QC_SELECT;
    if (!is_logic || --*steps < 0)
        return condition;
    qc_term oldest = condition;
    for (unsigned i = 0; i < QC_MOST_OPERANDS && node->operands[i]; i++) {
        qc_term atom = oldest_atom(terms, node->operands[i], steps);
        if (atom < oldest)
            oldest = atom;
    }
    return oldest;
}

/* QC_NO_TERM if the term is no tie. */
static qc_term tied_condition(const qc_terms *terms, qc_term term) {
    const qc_node *node = qc_node_of(terms, term);
    if (node->operation == QC_NOT)
        node = qc_node_of(terms, node->operands[0]);
    for (unsigned i = 0; node->operation == QC_XOR && i < 2; i++)
        if (is_bit_of_free_mask(terms, node->operands[i]))
            return node->operands[!i];
    return QC_NO_TERM;
}

/* For a term that says two others differ: the condition of the deepest choice at which they part, or
 * QC_NO_TERM.
 */
static qc_term parting_condition(const qc_terms *terms, qc_term term) {
    const qc_node *equal = qc_node_of(terms, qc_node_of(terms, term)->operands[0]);
    if (qc_node_of(terms, term)->operation != QC_NOT || equal->operation != QC_EQUAL)
        return QC_NO_TERM;
    qc_term found = QC_NO_TERM;
    for (qc_term a = equal->operands[0], b = equal->operands[1]; a != b && a && b;) {
        const qc_node *x = qc_node_of(terms, a), *y = qc_node_of(terms, b);
        if (x->operation == QC_SELECT && x->operands[0] != y->operands[0])
            found = x->operands[0];
        if (y->operation == QC_SELECT && x->operands[0] != y->operands[0] &&
            (x->operation != QC_SELECT || y->operands[0] < found))
            found = y->operands[0];
        if (x->operation != y->operation)
            break;
        unsigned i = 0;
        while (i + 1 < QC_MOST_OPERANDS && x->operands[i] == y->operands[i])
            i++;
        a = x->operands[i];
        b = y->operands[i];
    }
    return found;
}

static qc_term condition_to_split(const splitter *self, qc_term_list conjuncts) {
    qc_term chosen = QC_NO_TERM;
    for (size_t i = 0; i < conjuncts.count; i++) {
        qc_term condition = tied_condition(self->terms, conjuncts.items[i]);
        if (!condition && self->must_vanish)
            condition = parting_condition(self->terms, conjuncts.items[i]);
        int steps = MOST_STEPS;
        qc_term atom = condition ? oldest_atom(self->terms, condition, &steps) : QC_NO_TERM;
        if (atom && (!chosen || atom < chosen))
            chosen = atom;
    }
    return chosen;
}

static void split(splitter *self, qc_term question) {
    qc_terms *terms = self->terms;
    if (self->must_vanish && self->cases.count)
        return;
    qc_term_list conjuncts = {0};
    qc_replacements facts = {0};
    qc_add_conjuncts(self->arena, terms, question, &conjuncts);
    for (size_t i = 0; i < conjuncts.count; i++) {
        if (!is_bit_of_free_mask(terms, conjuncts.items[i]))
            continue;
        qc_term is_empty =
            qc_binary_with(terms, QC_EQUAL, qc_node_of(terms, conjuncts.items[i])->operands[0], 0);
        QC_PUSH(self->arena, &facts, (qc_replacement){is_empty, qc_constant(terms, 1, 0)});
    }
    qc_term chosen = condition_to_split(self, conjuncts);
    qc_term simpler = qc_replace_in_lane(terms, question, facts.items, facts.count);
    if (simpler != question) {
        split(self, simpler);
    } else if (chosen && self->splits++ < MOST_SPLITS) {
        for (unsigned bit = 0; bit < 2; bit++) {
            const qc_replacement fact = {chosen, qc_constant(terms, 1, bit)};
            qc_term holds = bit ? chosen : qc_not(terms, chosen);
            split(self, qc_and(terms, holds, qc_replace_in_lane(terms, question, &fact, 1)));
        }
    } else if (!qc_is(terms, question, 0)) {
        QC_PUSH(self->arena, &self->cases, question);
    }
}

qc_term_list qc_split_by_branches(qc_arena *arena, qc_terms *terms, qc_term question) {
    splitter self = {.arena = arena, .terms = terms};
    split(&self, question);
    return self.cases;
}

bool qc_cases_vanish(qc_terms *terms, qc_term question) {
    splitter self = {.arena = qc_arena_new(), .terms = terms, .must_vanish = true};
    split(&self, question);
    qc_arena_free(self.arena);
    return self.cases.count == 0;
}
