/* Terms that agree on some test waves are given to the solver, oldest first. Only the operands of what is
 * costly, or looks at memory or other lanes, are worth that. */
#include "prove/decide/sweep.h"

#include "prove/decide/fold.h"
#include "prove/decide/relax.h"
#include "prove/decide/waves.h"

enum { WAVES = 12, MOST_WORK = 4000000, MOST_FAILURES = 12 };

typedef struct {
    qc_arena *arena;
    qc_terms *terms;
    qc_term assumption;
    qc_solve_options limits;
    bool *is_candidate;   /* by handle */
    uint64_t *signatures; /* likewise */
    qc_map firsts;        /* by signature: the oldest candidate, as it has been rebuilt */
    unsigned failures;
} sweeper;

static void find_candidates(sweeper *self, qc_term_list used) {
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(self->terms, used.items[i]);
        self->is_candidate[used.items[i]] |= node->operation == QC_LANE;
        if (qc_is_costly(self->terms, node) || qc_has_flag(node->operation, QC_CROSSES) ||
            node->operation == QC_LOAD || node->operation == QC_ARGUMENTS)
            for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
                self->is_candidate[node->operands[j]] |=
                    qc_node_of(self->terms, node->operands[j])->operation != QC_ARGUMENTS;
    }
}

static void add_to_signatures(sweeper *self, const qc_valuation *values) {
    for (size_t i = 0; i < values->order.count; i++) {
        qc_term term = values->order.items[i];
        for (unsigned lane = 0; self->is_candidate[term] && lane < qc_row_length(values, term); lane++)
            self->signatures[term] = qc_mix(self->signatures[term] + values->rows[term][lane] + 1);
    }
}

/* Whether the solver shows two terms to be equal, with the costly terms that they share as unknowns. */
static bool are_equal(const sweeper *self, qc_term a, qc_term b) {
    qc_terms *terms = self->terms;
    qc_arena *scratch = qc_arena_new();
    qc_term_list under_a = qc_reachable(scratch, terms, &a, 1), under_b = qc_reachable(scratch, terms, &b, 1);
    qc_replacements unknowns = {0};
    for (size_t i = 0, j = 0; i < under_a.count; i++) {
        qc_term term = under_a.items[i];
        while (j < under_b.count && under_b.items[j] < term)
            j++;
        qc_node node = *qc_node_of(terms, term);
        if (j == under_b.count || under_b.items[j] != term || !qc_is_costly(terms, &node))
            continue;
        /* Widening only moves bits, and a proof may need to know that it gives no denormal. */
        if (node.operation == QC_FLOAT_CONVERT && node.width > qc_width(terms, node.operands[0]))
            continue;
        qc_term unknown = qc_binary_with(terms, QC_AND, qc_undefined(terms, node.width), ~node.zeros);
        QC_PUSH(scratch, &unknowns, (qc_replacement){term, unknown});
    }
    qc_term differ = qc_and(terms, self->assumption, qc_differ(terms, a, b));
    differ = qc_relax_ballots(terms, qc_replace_in_lane(terms, differ, unknowns.items, unknowns.count));
    bool equal =
        qc_is(terms, differ, 0) || qc_solve(scratch, terms, differ, self->limits).finding == QC_NEVER;
    qc_arena_free(scratch);
    return equal;
}

static qc_term merge(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    sweeper *self = context;
    if (!self->is_candidate[original])
        return QC_NO_TERM;
    qc_term term = qc_make(terms, *node);
    const uint64_t key[] = {self->signatures[original], node->width, node->varying};
    const qc_term *first = qc_map_find(&self->firsts, key, sizeof key);
    if (!first)
        qc_map_add(&self->firsts, key, sizeof key, qc_copy(self->arena, &term, sizeof term));
    const qc_budget budget = {self->limits.deadline, self->limits.interrupt};
    if (!first || *first == term || self->failures == MOST_FAILURES || qc_is_spent(budget))
        return term;
    if (are_equal(self, *first, term))
        return *first;
    self->failures++;
    return term;
}

qc_term qc_merge_equal_terms(qc_terms *terms, qc_term assumption, qc_term question, qc_solve_options limits) {
    qc_arena *arena = qc_arena_new();
    sweeper self = {arena, terms, assumption, limits, .firsts = {.arena = arena}};
    self.is_candidate = QC_NEW_ARRAY(arena, bool, terms->nodes.count);
    self.signatures = QC_NEW_ARRAY(arena, uint64_t, terms->nodes.count);
    qc_waves waves = qc_waves_for(arena, terms, assumption, question);
    find_candidates(&self, waves.values->order);
    for (size_t i = 0; i < WAVES && (i < 2 || i * waves.values->work < MOST_WORK); i++)
        if (qc_next_wave(&waves))
            add_to_signatures(&self, waves.values);
    qc_rebuild(terms, terms, &question, 1, merge, &self);
    qc_arena_free(arena);
    return question;
}
