#include "prove/loosen.h"

#include "prove/answers.h"
#include "prove/decide/sweep.h"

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
