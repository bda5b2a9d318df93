#include "ir/lanes.h"

#include "ir/rules.h"

enum { DEEPEST = 200 };

/* ---- Masks ---- */

static bool is_bitwise(qc_operation operation) {
    return operation == QC_NOT || operation == QC_AND || operation == QC_OR || operation == QC_XOR;
}

/* A wave64's mask is two registers. Where both come from one operation, this is that operation on whole
 * masks.
 */
static qc_node join_halves(qc_terms *terms, qc_node pair) {
    qc_node high = *qc_node_of(terms, pair.operands[0]), low = *qc_node_of(terms, pair.operands[1]);
    bool is_choice = high.operation == QC_SELECT && high.operands[0] == low.operands[0];
    if (high.operation != low.operation || !(is_choice || is_bitwise(high.operation)))
        return pair;
    for (unsigned i = is_choice; i < QC_MOST_OPERANDS && high.operands[i]; i++)
        high.operands[i] = qc_binary(terms, QC_CONCATENATE, high.operands[i], low.operands[i]);
    return high;
}

static qc_term own_bit(qc_terms *terms, qc_map *known, qc_term mask, unsigned depth) {
    const qc_term *found = qc_map_find(known, &mask, sizeof mask);
    if (found)
        return *found;
    qc_node node = *qc_node_of(terms, mask);
    if (node.operation == QC_CONCATENATE)
        node = join_halves(terms, node);
    if (depth == DEEPEST || !(node.operation == QC_SELECT || is_bitwise(node.operation)))
        return qc_unary(terms, QC_LANE_BIT, mask);
    for (unsigned i = node.operation == QC_SELECT; i < QC_MOST_OPERANDS && node.operands[i]; i++)
        node.operands[i] = own_bit(terms, known, node.operands[i], depth + 1);
    node.width = 1;
    qc_term bit = qc_make(terms, node);
    qc_map_add(known, &mask, sizeof mask, qc_copy(known->arena, &bit, sizeof bit));
    return bit;
}

qc_term qc_own_bit(qc_terms *terms, qc_map *known, qc_term mask) {
    return own_bit(terms, known, mask, 0);
}

/* ---- Guards ---- */

static bool excludes(qc_terms *terms, qc_term guard, qc_term condition) {
    return qc_implies(terms, guard, qc_not(terms, condition)) ||
           qc_implies(terms, condition, qc_not(terms, guard));
}

static qc_term drop_choices(qc_terms *terms, qc_term guard, qc_term value) {
    for (;;) {
        qc_node node = *qc_node_of(terms, value);
        if (node.operation != QC_SELECT)
            return value;
        if (qc_implies(terms, guard, node.operands[0]))
            value = node.operands[1];
        else if (excludes(terms, guard, node.operands[0]))
            value = node.operands[2];
        else
            return value;
    }
}

qc_term qc_where(qc_terms *terms, qc_term guard, qc_term value) {
    value = drop_choices(terms, guard, value);
    qc_node node = *qc_node_of(terms, value);
    if (node.operation != QC_CONCATENATE)
        return value;
    /* A write of half a register chooses only that half. */
    qc_term high = drop_choices(terms, guard, node.operands[0]);
    return qc_binary(terms, QC_CONCATENATE, high, drop_choices(terms, guard, node.operands[1]));
}

static bool is_exec_word(const qc_terms *terms, qc_term term, unsigned word) {
    const qc_node *node = qc_node_of(terms, term);
    return node->operation == QC_INPUT && qc_input_location(node) == QC_AT_EXEC &&
           qc_input_word(node) == word;
}

static bool is_exec(const qc_terms *terms, qc_term mask) {
    const qc_node *node = qc_node_of(terms, mask);
    if (node->operation == QC_CONCATENATE)
        return is_exec_word(terms, node->operands[0], 1) && is_exec_word(terms, node->operands[1], 0);
    return is_exec_word(terms, mask, 0);
}

bool qc_ignores_inactive_lanes(qc_arena *scratch, const qc_program *program) {
    const qc_terms *terms = program->terms;
    qc_term_list used = qc_program_terms(scratch, program), guards = {0};
    qc_term active = QC_NO_TERM;
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(terms, used.items[i]);
        if (node->operation == QC_READ_LANE)
            return false;
        if (node->operation == QC_BALLOT)
            QC_PUSH(scratch, &guards, node->operands[0]);
        if (node->operation == QC_LANE_BIT && is_exec(terms, node->operands[0]))
            active = used.items[i];
    }
    for (size_t i = 0; i < program->accesses.count; i++)
        if (qc_access_is_varying(terms, &program->accesses.items[i]))
            QC_PUSH(scratch, &guards, program->accesses.items[i].guard);
    for (size_t i = 0; i < program->writes.count; i++)
        if (program->writes.items[i].varying)
            QC_PUSH(scratch, &guards, program->writes.items[i].guard);
    for (size_t i = 0; active && i < guards.count; i++)
        if (!qc_implies(terms, guards.items[i], active))
            return false;
    return active != QC_NO_TERM;
}

/* ---- Replacing ---- */

static qc_term keep_other_lanes(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    (void)context;
    if (!qc_has_flag(node->operation, QC_CROSSES))
        return QC_NO_TERM;
    qc_node kept = *node;
    kept.operands[0] = qc_node_of(terms, original)->operands[0];
    return qc_make(terms, kept);
}

qc_term qc_replace_in_lane(qc_terms *terms, qc_term root, const qc_replacement *replacements, size_t count) {
    qc_copier copier = qc_new_copier(qc_arena_new(), terms, terms, keep_other_lanes, NULL);
    for (size_t i = 0; i < count; i++)
        copier.copies[replacements[i].term] = replacements[i].value;
    root = qc_copy_term(&copier, root);
    qc_arena_free(copier.arena);
    return root;
}
