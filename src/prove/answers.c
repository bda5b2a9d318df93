/* A question's key is its listing. Most questions see the wave only through the lane's own bit of EXEC or
 * VCC. That bit is then a free value like any other, and the listing holds for both wave sizes. */
#include "prove/answers.h"

#include "smt/diagram.h"

enum { DIAGRAM_STEPS = 2000000 };

/* Whether a term is a whole lane mask as an instruction finds it, and if so which. */
static bool is_whole_mask(qc_terms *terms, qc_term term, qc_location *location) {
    const qc_node *low = qc_node_of(terms, term);
    if (low->operation == QC_CONCATENATE)
        low = qc_node_of(terms, low->operands[1]);
    if (low->operation != QC_INPUT)
        return false;
    *location = qc_input_location(low);
    qc_term whole = qc_input(terms, *location, 0, false);
    if (terms->lanes == 64)
        whole = qc_binary(terms, QC_CONCATENATE, qc_input(terms, *location, 1, false), whole);
    return term == whole;
}

static qc_term free_lane_bit(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    (void)original;
    bool *is_freed = context;
    qc_location location;
    if (node->operation != QC_LANE_BIT || !is_whole_mask(terms, node->operands[0], &location) ||
        is_freed[location])
        return QC_NO_TERM;
    is_freed[location] = true;
    return qc_undefined(terms, 1);
}

static bool sees_the_wave(qc_arena *arena, const qc_terms *terms, qc_term term, const bool *is_freed) {
    const qc_term_list used = qc_reachable(arena, terms, &term, 1);
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(terms, used.items[i]);
        if (node->operation == QC_LANE || node->operation == QC_LANE_BIT ||
            qc_has_flag(node->operation, QC_CROSSES))
            return true;
        if (node->operation == QC_INPUT && is_freed[qc_input_location(node)])
            return true;
    }
    return false;
}

const char *qc_question_key(qc_arena *arena, const qc_terms *terms, qc_term term) {
    /* In a new table, the order of operands that commute no longer depends on what else was made. */
    qc_terms *copies = qc_terms_new(arena, terms->lanes);
    bool is_freed[QC_ALL_LOCATIONS] = {0};
    qc_copier copier = qc_new_copier(arena, copies, terms, free_lane_bit, is_freed);
    qc_term copy = qc_copy_term(&copier, term);
    qc_text key = {.arena = arena};
    if (sees_the_wave(arena, copies, copy, is_freed)) {
        qc_text_format(&key, "wave%u\n", terms->lanes);
        copier = qc_new_copier(arena, copies, terms, NULL, NULL);
        copy = qc_copy_term(&copier, term);
    }
    qc_program listed = {.terms = copies};
    QC_PUSH(arena, &listed.writes, (qc_write){.location = QC_AT_SCC, .value = copy});
    qc_program_print(&listed, &key);
    return qc_text_string(&key);
}

void *qc_recall(const qc_miter *miter, const char *topic, qc_term term, size_t size, bool *is_new) {
    qc_map *answers = miter->options->answers;
    const char *key =
        qc_format(answers->arena, "%s\n%s", topic, qc_question_key(miter->arena, miter->terms, term));
    void *kept = qc_map_get(answers, key);
    *is_new = kept == NULL;
    if (*is_new) {
        kept = qc_allocate(answers->arena, 1, size);
        qc_map_put(answers, key, kept);
    }
    return kept;
}

qc_solve_options qc_limits_of(const qc_miter *miter, bool abstract, unsigned effort) {
    const qc_prove_options *options = miter->options;
    if (options->effort && (!effort || options->effort < effort))
        effort = options->effort;
    return (qc_solve_options){abstract, abstract, effort, options->milliseconds, options->interrupt, 0};
}

qc_answer qc_ask(const qc_miter *miter, qc_term term, bool abstract, unsigned effort) {
    const qc_solve_options limits = qc_limits_of(miter, abstract, effort);
    const char *topic = qc_format(miter->arena, "z3 %d %u", abstract, limits.effort);
    bool is_new;
    qc_answer *answer = qc_recall(miter, topic, term, sizeof *answer, &is_new);
    /* A model is of one table's terms, so it cannot be given again. */
    if (is_new || answer->finding == QC_SOMETIMES || answer->finding == QC_PERHAPS)
        *answer = qc_solve(miter->options->answers->arena, miter->terms, term, limits);
    return *answer;
}

static bool orders_floats(const qc_node *node) {
    return node->operation == QC_FLOAT_LESS;
}

/* Of two editions, Z3 is quicker with all but choices among narrow floats. A law asks harder questions. */
bool qc_suits_diagrams(const qc_miter *miter, qc_term term) {
    if (miter->options->in_bulk)
        return true;
    if (miter->programs[0].accesses.count || miter->programs[1].accesses.count)
        return false;
    return qc_miter_float_type(miter, QC_AT_S0).width < 64 && qc_miter_term_has(miter, term, orders_floats);
}

bool qc_ask_diagrams(const qc_miter *miter, qc_term term) {
    const qc_prove_options *options = miter->options;
    if (!qc_suits_diagrams(miter, term))
        return false;
    bool is_new, *is_ruled_out = qc_recall(miter, "diagrams", term, sizeof *is_ruled_out, &is_new);
    size_t steps = options->in_bulk && options->effort ? options->effort : DIAGRAM_STEPS;
    if (is_new)
        *is_ruled_out = qc_diagrams_rule_out(miter->terms, term, steps);
    return *is_ruled_out;
}
