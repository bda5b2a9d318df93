/* A question is settled by the cheapest step that can: identical terms, then testing, then Z3 with float
 * arithmetic and calls uninterpreted, of which only "never" is trusted, then Z3 with everything spelt out.
 * One pair that is still open goes on to decide/decide.h. */
#include "prove/prove.h"

#include <string.h>

#include "ir/build.h"
#include "prove/assumptions.h"
#include "prove/decide/decide.h"
#include "prove/testing.h"
#include "prove/witness.h"

enum {
    MOST_FALSE_LEADS = 12,
    QUICK_EFFORT = 500000,
    CONDITION_EFFORT = 3000000,
    LARGEST_SMALL_PROGRAM = 1000
};

static bool has_any(const qc_miter *miter, qc_term term, bool (*test)(const qc_node *)) {
    qc_term_list used = qc_reachable(miter->arena, miter->terms, &term, 1);
    for (size_t i = 0; i < used.count; i++)
        if (test(qc_node_of(miter->terms, used.items[i])))
            return true;
    return false;
}

static bool program_has(const qc_miter *miter, unsigned side, bool (*test)(const qc_node *)) {
    qc_term_list used = qc_program_terms(miter->arena, &miter->lowered[side]->program);
    for (size_t i = 0; i < used.count; i++)
        if (test(qc_node_of(miter->terms, used.items[i])))
            return true;
    return false;
}

static bool is_lane_read(const qc_node *node) {
    return node->operation == QC_READ_LANE;
}

static bool can_be_abstracted(const qc_node *node) {
    return node->operation == QC_CALL ||
           (qc_has_flag(node->operation, QC_FLOAT) && !qc_has_flag(node->operation, QC_COMPARES));
}

static bool is_unknown(const qc_node *node) {
    return node->operation == QC_UNDEFINED || node->operation == QC_OPAQUE;
}

static qc_answer ask(const qc_miter *miter, qc_term term, bool abstract, unsigned effort) {
    const qc_prove_options *options = miter->options;
    effort = options->effort && (!effort || options->effort < effort) ? options->effort : effort;
    return qc_solve(
        miter->arena, miter->terms, term,
        (qc_solve_options){abstract, abstract, effort, options->milliseconds, options->interrupt, 0});
}

static qc_verdict equivalent(const qc_miter *miter, const qc_question *question, qc_term asked,
                             qc_method method) {
    qc_verdict verdict = {.kind = QC_EQUIVALENT, .method = method};
    if (asked != question->may_differ && question->by_lane_alone)
        qc_add_assumption(miter->arena, &verdict, QC_LANES_KEEP_APART);
    return verdict;
}

static bool try_model(const qc_miter *miter, const qc_model *model, qc_method method, qc_verdict *verdict) {
    verdict->counterexample = qc_replay_model(miter, model, &verdict->reason);
    if (verdict->counterexample)
        *verdict = (qc_verdict){QC_DIFFERENT, method, .counterexample = verdict->counterexample};
    return verdict->counterexample != NULL;
}

static bool try_testing(const qc_miter *miter, qc_search *search, bool natively, qc_verdict *verdict) {
    qc_model model;
    for (unsigned lead = 0; lead < MOST_FALSE_LEADS && qc_search_next(search, natively, &model); lead++)
        if (try_model(miter, &model, QC_METHOD_TESTING, verdict))
            return true;
    return false;
}

/* Whether the solver settles the question. */
static bool try_solver(const qc_miter *miter, const qc_question *question, bool abstract, unsigned effort,
                       qc_verdict *verdict) {
    const qc_term asked[] = {question->may_differ == question->differs ? QC_NO_TERM : question->may_differ,
                             question->differs};
    for (size_t i = asked[0] ? 0 : 1; i < QC_COUNT(asked); i++) {
        qc_answer answer = ask(miter, asked[i], abstract, effort);
        if (answer.finding == QC_NEVER) {
            *verdict = equivalent(miter, question, asked[i], abstract ? QC_METHOD_Z3_ABSTRACT : QC_METHOD_Z3);
            return true;
        }
        if (answer.finding == QC_UNDECIDED)
            verdict->reason = qc_format(miter->arena, "the solver gave no answer: %s", answer.reason);
        else if (try_model(miter, &answer.model, QC_METHOD_Z3, verdict))
            return true;
    }
    return false;
}

/* The solver's effort does not bound the time that it takes to prepare a large question, or one across lanes.
 */
static bool is_small(const qc_miter *miter) {
    for (unsigned side = 0; side < 2; side++)
        if (qc_program_size(&miter->programs[side]) > LARGEST_SMALL_PROGRAM ||
            program_has(miter, side, is_lane_read))
            return false;
    return true;
}

static bool try_parts(const qc_miter *miter, const qc_question *question, qc_verdict *verdict) {
    qc_term parts = qc_miter_parts_question(miter);
    if (!parts || ask(miter, parts, true, CONDITION_EFFORT).finding != QC_NEVER)
        return false;
    *verdict = equivalent(miter, question, question->may_differ,
                          has_any(miter, parts, can_be_abstracted) ? QC_METHOD_Z3_ABSTRACT : QC_METHOD_Z3);
    return true;
}

/* A short go at the solver comes before the native tests, since it costs less than compiling them. */
static bool try_shortcuts(const qc_miter *miter, const qc_question *question, qc_verdict *verdict) {
    if (qc_is(miter->terms, question->may_differ, 0)) {
        *verdict = equivalent(miter, question, question->may_differ, QC_METHOD_IDENTICAL_IR);
        return true;
    }
    bool abstracts = has_any(miter, question->differs, can_be_abstracted);
    qc_search *search = qc_search_new(miter, question->differs);
    bool settled = try_testing(miter, search, false, verdict) ||
                   (is_small(miter) && try_solver(miter, question, abstracts, QUICK_EFFORT, verdict)) ||
                   try_testing(miter, search, true, verdict) || try_parts(miter, question, verdict) ||
                   (abstracts && try_solver(miter, question, true, 0, verdict));
    qc_search_free(search);
    return settled;
}

/* For one pair that Z3 does not settle soon: every input on native code, and the other solvers. */
static bool try_other_methods(const qc_miter *miter, const qc_question *question, qc_verdict *verdict) {
    const qc_decide_options options = {
        .budget = qc_budget_of(miter->options->milliseconds, miter->options->interrupt), .brief = true};
    qc_decision decision = qc_decide(miter->arena, miter->terms, QC_NO_TERM, question->differs, options);
    if (decision.finding == QC_NEVER) {
        *verdict = equivalent(miter, question, question->differs, decision.method);
        return true;
    }
    if (decision.finding == QC_SOMETIMES)
        return try_model(miter, &decision.model, decision.method, verdict);
    verdict->reason =
        qc_is_spent(options.budget) && !qc_is_cancelled(options.budget.interrupt)
            ? qc_format(miter->arena, "timed out after %g s", miter->options->milliseconds / 1000.0)
            : decision.reason;
    verdict->reason = qc_format(miter->arena, "the solver gave no answer: %s", verdict->reason);
    return false;
}

/* A diff, and a question with a bound on its effort, must not depend on the clock or on what is installed. */
static bool try_last_steps(const qc_miter *miter, const qc_question *question, qc_verdict *verdict) {
    const qc_prove_options *options = miter->options;
    if (options->solver_only || options->in_bulk || options->effort || question->by_lane_alone ||
        has_any(miter, question->differs, is_unknown))
        return try_solver(miter, question, false, 0, verdict);
    return try_solver(miter, question, false, CONDITION_EFFORT, verdict) ||
           try_other_methods(miter, question, verdict);
}

static qc_verdict decide(const qc_miter *miter, const qc_question *question) {
    qc_verdict verdict = {.kind = QC_UNKNOWN};
    if ((!miter->options->solver_only && try_shortcuts(miter, question, &verdict)) ||
        try_last_steps(miter, question, &verdict))
        return verdict;
    for (unsigned side = 0; side < 2 && has_any(miter, question->differs, is_unknown); side++) {
        const char *why = qc_unknown_in(miter->lowered[side]);
        if (why)
            return (qc_verdict){.kind = QC_UNSUPPORTED,
                                .reason =
                                    qc_format(miter->arena, "a result of %s is undefined: %s",
                                              qc_subject_label(miter->arena, miter->subjects[side]), why)};
    }
    verdict.reason = verdict.reason ? verdict.reason : "the solver's counterexample did not replay";
    return verdict;
}

/* ---- equal_when ---- */

static bool holds_under(const qc_miter *miter, unsigned conditions) {
    qc_question question = qc_miter_question(miter, conditions);
    if (!question.may_differ || qc_is(miter->terms, question.may_differ, 0))
        return question.may_differ != QC_NO_TERM;
    qc_search *search = qc_search_new(miter, question.may_differ);
    qc_model model;
    qc_answer_kind finding = qc_search_next(search, false, &model)
                                 ? QC_SOMETIMES
                                 : ask(miter, question.may_differ, true, CONDITION_EFFORT).finding;
    if (finding == QC_PERHAPS && !qc_search_next(search, true, &model))
        finding = ask(miter, question.may_differ, false, CONDITION_EFFORT).finding;
    qc_search_free(search);
    return finding == QC_NEVER;
}

static bool holds_in_all(qc_miter *const *miters, size_t count, unsigned conditions) {
    for (size_t i = 0; i < count; i++)
        if (!holds_under(miters[i], conditions))
            return false;
    return true;
}

/* Starts from all the conditions on values, with or without an exchange, and drops what is not needed. */
static unsigned find_equal_when(qc_miter *const *miters, size_t count) {
    static const unsigned exchanges[] = {0, QC_EXCHANGE_SOURCES, QC_EXCHANGE_DATA};
    static const unsigned droppable[] = {QC_NO_DENORMALS, QC_NO_ZEROS, QC_IGNORE_FLAGS, QC_NO_NANS};
    unsigned useful = qc_miter_conditions(miters[0]);
    for (size_t i = 0; i < QC_COUNT(exchanges) && is_small(miters[0]); i++) {
        unsigned conditions = (useful & (QC_EXCHANGE_SOURCES - 1)) | exchanges[i];
        if (!conditions || (conditions & ~useful) || !holds_under(miters[0], conditions))
            continue;
        for (size_t j = 0; j < QC_COUNT(droppable); j++)
            if (conditions & droppable[j] && conditions != droppable[j] &&
                holds_under(miters[0], conditions & ~droppable[j]))
                conditions &= ~droppable[j];
        if (holds_in_all(miters + 1, count - 1, conditions))
            return conditions;
    }
    return 0;
}

/* ---- Claims ---- */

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
    if (!has_any(miter, miter->assumption, sees_other_lanes))
        return met;
    qc_term broken = qc_and(terms, miter->enabled, qc_not(terms, miter->assumption));
    return qc_and(terms, met, qc_binary_with(terms, QC_EQUAL, qc_unary(terms, QC_BALLOT, broken), 0));
}

static bool assumption_can_hold(const qc_miter *miter, qc_diagnostics *diagnostics) {
    qc_place place = miter->options->assumption->place;
    if (has_any(miter, miter->assumption, is_unknown))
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

qc_verdict qc_prove(qc_arena *arena, const qc_subject *a, const qc_subject *b,
                    const qc_prove_options *options, qc_diagnostics *diagnostics) {
    qc_miter *miters[2];
    qc_question questions[2];
    size_t count = 0;
    for (unsigned lanes = 0; lanes < 64; lanes = miters[count - 1]->terms->lanes) {
        qc_miter *miter = miters[count] = count ? qc_miter_new(arena, a, b, 64, options, diagnostics)
                                                : narrowest_miter(arena, a, b, options, diagnostics);
        const char *reason = obstacle(miter);
        if (!reason && count == 0 && options->assumption && !assumption_can_hold(miter, diagnostics))
            reason = "the assumption is faulty";
        if (reason)
            return (qc_verdict){.kind = QC_UNSUPPORTED, .reason = reason};
        questions[count++] = qc_miter_question(miter, options->ignore_flags ? QC_IGNORE_FLAGS : 0);
    }
    qc_verdict verdict = decide(miters[0], &questions[0]);
    if (count == 2 && verdict.kind != QC_DIFFERENT)
        verdict = combine(arena, verdict, decide(miters[1], &questions[1]));
    if (verdict.kind == QC_DIFFERENT && !verdict.equal_when && !options->brief && !options->assumption &&
        !options->in_bulk)
        verdict.equal_when = find_equal_when(miters, count);
    verdict.one_side_approximates = miters[0]->lowered[0]->support != miters[0]->lowered[1]->support;
    if (verdict.one_side_approximates)
        verdict.equal_when = 0;
    qc_list_assumptions(miters, count, &verdict);
    return verdict;
}
