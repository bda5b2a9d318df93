#include "prove/loosen.h"

#include "ir/lanes.h"
#include "prove/answers.h"
#include "prove/decide/relax.h"
#include "prove/decide/sweep.h"
#include "smt/diagram.h"

enum { STEPS_FOR_A_TEST = 20000 };

static qc_term free_load(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    (void)original;
    (void)context;
    return node->operation == QC_LOAD ? qc_undefined(terms, node->width) : QC_NO_TERM;
}

static bool has_guard(const qc_program *program, qc_term guard) {
    for (size_t i = 0; i < program->accesses.count; i++)
        if (program->accesses.items[i].guard == guard)
            return true;
    return false;
}

qc_term qc_with_free_memory(const qc_miter *miter, qc_term question) {
    /* An undefined value is the same in all lanes, so it can stand for another in one lane alone. */
    if (qc_miter_term_has(miter, question, qc_crosses_lanes))
        return question;
    qc_terms *terms = miter->terms;
    qc_copier copier = qc_new_copier(miter->arena, terms, terms, free_load, NULL);
    for (size_t i = 0; i < miter->programs[0].accesses.count; i++) {
        qc_term guard = miter->programs[0].accesses.items[i].guard;
        if (has_guard(&miter->programs[1], guard) && qc_node_of(terms, guard)->operation != QC_CONSTANT)
            copier.copies[guard] = qc_undefined(terms, 1);
    }
    return qc_copy_term(&copier, question);
}

qc_term qc_with_merged_operands(const qc_miter *miter, qc_term question) {
    const qc_solve_options limits = qc_limits_of(miter, true, QC_BOUNDED_EFFORT);
    qc_term always = qc_constant(miter->terms, 1, 1);
    return qc_merge_equal_terms(miter->terms, always, question, limits);
}

qc_term qc_with_free_products(const qc_miter *miter, qc_term question) {
    return qc_relax_products(miter->terms, question);
}

static qc_term settle_test(qc_terms *terms, qc_term original, const qc_node *node, void *premise) {
    (void)original;
    if (node->operation != QC_FLOAT_IS_NAN && node->operation != QC_EQUAL)
        return QC_NO_TERM;
    qc_term test = qc_make(terms, *node);
    if (qc_diagrams_rule_out(terms, qc_and(terms, *(qc_term *)premise, test), STEPS_FOR_A_TEST))
        return qc_constant(terms, 1, 0);
    return test;
}

qc_term qc_without_settled_tests(const qc_miter *miter, qc_term question, unsigned conditions) {
    qc_terms *terms = miter->terms;
    /* The conditions hold only of active lanes, so the question must look at no others. */
    const qc_replacement inactive = {miter->enabled, qc_constant(terms, 1, 0)};
    if (qc_miter_term_has(miter, question, qc_crosses_lanes) ||
        !qc_is(terms, qc_replace_in_lane(terms, question, &inactive, 1), 0))
        return question;
    qc_term premise = qc_miter_meets(miter, conditions);
    qc_rebuild(terms, terms, &question, 1, settle_test, &premise);
    return qc_and(terms, premise, question);
}
