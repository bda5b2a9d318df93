/* A claim about two instructions is a miter for each wave size that they share. prove/settle.h decides each.
 */
#include "prove/prove.h"

#include "prove/answers.h"
#include "prove/assumptions.h"
#include "prove/conditions.h"
#include "prove/settle.h"

/* Why a pair cannot be compared at all, or NULL. */
static const char *obstacle(const qc_miter *miter) {
    for (unsigned side = 0; side < 2; side++) {
        const qc_lowered *lowered = miter->lowered[side];
        const char *reason = lowered->reason                     ? lowered->reason
                             : lowered->support == QC_LEVEL_HOST ? "it acts outside the shader core"
                                                                 : NULL;
        if (reason)
            return qc_format(miter->arena, "%s: %s", qc_subject_label(miter->arena, miter->subjects[side]),
                             reason);
    }
    return NULL;
}

static bool sees_other_lanes(const qc_node *node) {
    return node->operation == QC_BALLOT || node->operation == QC_READ_LANE ||
           (node->operation == QC_INPUT && qc_input_location(node) == QC_AT_EXEC);
}

/* Set in an active lane of a wave in which the assumption holds. Usually that lane can be the only active
 * one. */
static qc_term assumption_is_met(const qc_miter *miter) {
    qc_terms *terms = miter->terms;
    qc_term met = qc_and(terms, miter->assumption, miter->enabled);
    if (!qc_miter_term_has(miter, miter->assumption, sees_other_lanes))
        return met;
    qc_term broken = qc_and(terms, miter->enabled, qc_not(terms, miter->assumption));
    return qc_and(terms, met, qc_binary_with(terms, QC_EQUAL, qc_unary(terms, QC_BALLOT, broken), 0));
}

static bool assumption_can_hold(const qc_miter *miter, qc_diagnostics *diagnostics) {
    qc_place place = miter->options->assumption->place;
    if (qc_miter_term_has(miter, miter->assumption, qc_is_unknown_value))
        return qc_error_at(diagnostics, place, "the assumption uses a name that is never defined");
    qc_solve_options limits = {.effort = miter->options->effort,
                               .interrupt = miter->options->interrupt,
                               .milliseconds = miter->options->milliseconds};
    qc_term met = assumption_is_met(miter);
    qc_answer answer = miter->options->forks ? qc_solve_isolated(miter->arena, miter->terms, met, limits, 0)
                                             : qc_solve(miter->arena, miter->terms, met, limits);
    if (answer.finding == QC_SOMETIMES)
        return true;
    return qc_error_at(diagnostics, place,
                       answer.finding == QC_NEVER
                           ? "the assumption can never hold, so it would prove anything"
                           : "the solver cannot show that the assumption ever holds");
}

/* The verdict for all wave sizes, from those for each. */
static qc_verdict combine(qc_arena *arena, qc_verdict narrow, qc_verdict wide) {
    if (wide.kind != QC_EQUIVALENT) {
        wide.equal_when = narrow.kind == QC_EQUIVALENT ? QC_ONLY_WAVE32 : 0;
        return wide.kind == QC_DIFFERENT || narrow.kind == QC_EQUIVALENT ? wide : narrow;
    }
    for (size_t i = 0; i < wide.assumes.count; i++)
        qc_add_assumption(arena, &narrow, wide.assumes.items[i]);
    if (narrow.kind == QC_EQUIVALENT && wide.method > narrow.method)
        narrow.method = wide.method;
    return narrow;
}

/* The miter for the narrowest wave that both sides have, and that the assumption does not plainly rule out.
 */
static qc_miter *narrowest_miter(qc_arena *arena, const qc_subject *a, const qc_subject *b,
                                 const qc_prove_options *options, qc_diagnostics *diagnostics) {
    if (qc_isa_has_wave(a->isa, 32) && qc_isa_has_wave(b->isa, 32)) {
        qc_miter *miter = qc_miter_new(arena, a, b, 32, options, diagnostics);
        if (obstacle(miter) || !qc_is(miter->terms, miter->assumption, 0))
            return miter;
    }
    return qc_miter_new(arena, a, b, 64, options, diagnostics);
}

static bool writes_nothing(qc_arena *arena, const qc_subject *subject) {
    return qc_writes_nothing(qc_check(arena, subject, &(qc_lower_options){0}, NULL));
}

bool qc_check_claim(const qc_subject *a, const qc_subject *b, const qc_prove_options *options,
                    qc_diagnostics *diagnostics) {
    qc_arena *arena = qc_arena_new();
    const qc_miter *miter = narrowest_miter(arena, a, b, options, diagnostics);
    bool has_file = !a->entry || !b->entry;
    if (has_file && writes_nothing(arena, a) && writes_nothing(arena, b))
        qc_error(diagnostics, "neither %s nor %s writes anything, so there is nothing to prove",
                 qc_subject_label(arena, a), qc_subject_label(arena, b));
    if (!diagnostics->errors && options->assumption && !obstacle(miter))
        assumption_can_hold(miter, diagnostics);
    qc_arena_free(arena);
    return !diagnostics->errors;
}

bool qc_export_proof(const qc_subject *a, const qc_subject *b, const qc_prove_options *options, bool wave64,
                     qc_text *out, qc_diagnostics *diagnostics) {
    qc_arena *arena = qc_arena_new();
    unsigned lanes = wave64 ? 64 : narrowest_miter(arena, a, b, options, diagnostics)->terms->lanes;
    qc_prove_options asked = *options;
    const qc_miter *miter = qc_miter_new(arena, a, b, lanes, &asked, diagnostics);
    if (obstacle(miter)) {
        asked.reading = QC_READING_CORRECTED;
        miter = qc_miter_new(arena, a, b, lanes, &asked, diagnostics);
    }
    if (obstacle(miter)) {
        qc_error(diagnostics, "there is no question to write: %s", obstacle(miter));
    } else {
        qc_text_format(out, "; The %s reading, in wave%u. Unsatisfiable if the two are equivalent there.\n",
                       asked.reading == QC_READING_PRINTED ? "printed" : "corrected", miter->terms->lanes);
        qc_solve_export(miter->terms, qc_miter_question(miter, 0).differs, (qc_solve_options){0}, out);
    }
    qc_arena_free(arena);
    return !diagnostics->errors;
}

static bool are_one_question(const qc_miter *const *miters, const qc_question *questions) {
    const char *keys[2];
    for (unsigned i = 0; i < 2; i++) {
        qc_term asked = questions[i].may_differ;
        if (asked != questions[i].differs || qc_is(miters[i]->terms, asked, 0))
            return false;
        keys[i] = qc_question_key(miters[i]->arena, miters[i]->terms, asked);
    }
    return qc_equal(keys[0], keys[1]);
}

static qc_verdict settle_all(const qc_miters *miters) {
    qc_question questions[2] = {0};
    const qc_miter *first = miters->items[0];
    questions[0] = qc_miter_question(first, 0);
    const qc_verdict narrow = qc_settle(first, &questions[0]);
    if (miters->count == 1 || narrow.kind == QC_DIFFERENT)
        return narrow;
    questions[1] = qc_miter_question(miters->items[1], 0);
    if (are_one_question(miters->items, questions))
        return narrow;
    return combine(first->arena, narrow, qc_settle(miters->items[1], &questions[1]));
}

/* Gives NULL, or why there is nothing to prove. */
static const char *make_miters(qc_arena *arena, const qc_subject *a, const qc_subject *b,
                               const qc_prove_options *options, qc_miters *miters,
                               qc_diagnostics *diagnostics) {
    qc_miter *narrowest = narrowest_miter(arena, a, b, options, diagnostics);
    *miters = (qc_miters){{narrowest}, 1};
    const char *reason = obstacle(narrowest);
    if (!reason && options->assumption && !assumption_can_hold(narrowest, diagnostics))
        reason = "the assumption is faulty";
    if (reason || narrowest->terms->lanes == 64)
        return reason;
    miters->items[miters->count++] = qc_miter_new(arena, a, b, 64, options, diagnostics);
    return obstacle(miters->items[1]);
}

qc_verdict qc_prove_keeping(qc_arena *arena, const qc_subject *a, const qc_subject *b,
                            const qc_prove_options *options, qc_miters *miters, qc_diagnostics *diagnostics) {
    qc_prove_options *kept = qc_copy(arena, options, sizeof *options);
    if (!kept->answers)
        kept->answers = qc_copy(arena, &(qc_map){.arena = arena}, sizeof(qc_map));
    const char *reason = make_miters(arena, a, b, kept, miters, diagnostics);
    if (reason)
        return (qc_verdict){.kind = QC_UNSUPPORTED, .reason = reason};
    qc_verdict verdict = settle_all(miters);
    const qc_lowered *const *lowered = miters->items[0]->lowered;
    verdict.one_side_approximates = lowered[0]->support != lowered[1]->support;
    bool seeks_conditions = !options->brief && !options->assumption && !options->in_bulk;
    if (verdict.one_side_approximates)
        verdict.equal_when = 0;
    else if (verdict.kind == QC_DIFFERENT && !verdict.equal_when && seeks_conditions)
        verdict.equal_when = qc_find_equal_when(miters);
    qc_list_assumptions(miters->items, miters->count, &verdict);
    return verdict;
}

qc_verdict qc_prove(qc_arena *arena, const qc_subject *a, const qc_subject *b,
                    const qc_prove_options *options, qc_diagnostics *diagnostics) {
    qc_miters miters;
    return qc_prove_keeping(arena, a, b, options, &miters, diagnostics);
}
