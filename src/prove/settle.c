/* The steps are identical terms, testing, decision diagrams, Z3 on looser forms of the question, Z3 with
 * float arithmetic and calls uninterpreted, and Z3 with everything spelt out. Only the last two and testing
 * can show a difference. A question that is still open goes on to decide/decide.h. */
#include "prove/settle.h"

#include "prove/answers.h"
#include "prove/assumptions.h"
#include "prove/decide/decide.h"
#include "prove/decide/flat.h"
#include "prove/loosen.h"
#include "prove/testing.h"
#include "prove/witness.h"

enum {
    MOST_FALSE_LEADS = 12,
    GLANCE_EFFORT = 150000,
    QUICK_EFFORT = 500000,
    LARGEST_SMALL_PROGRAM = 1000,
    FEW_BITS = 28
};

static bool program_has(const qc_miter *miter, unsigned side, bool (*test)(const qc_node *)) {
    qc_term_list used = qc_program_terms(miter->arena, &miter->lowered[side]->program);
    for (size_t i = 0; i < used.count; i++)
        if (test(qc_node_of(miter->terms, used.items[i])))
            return true;
    return false;
}

static bool is_call(const qc_node *node) {
    return node->operation == QC_CALL;
}

static bool is_lane_read(const qc_node *node) {
    return node->operation == QC_READ_LANE;
}

static bool can_be_abstracted(const qc_node *node) {
    return node->operation == QC_CALL ||
           (qc_has_flag(node->operation, QC_FLOAT) && !qc_has_flag(node->operation, QC_COMPARES));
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

static bool try_likely_inputs(const qc_miter *miter, qc_verdict *verdict) {
    const qc_state_values *inputs = miter->options->likely_inputs;
    qc_counterexample *example = inputs ? qc_replay_inputs(miter, inputs) : NULL;
    if (example)
        *verdict = (qc_verdict){QC_DIFFERENT, QC_METHOD_TESTING, .counterexample = example};
    return example != NULL;
}

static bool try_testing(const qc_miter *miter, qc_search *search, bool natively, qc_verdict *verdict) {
    qc_model model;
    for (unsigned lead = 0; lead < MOST_FALSE_LEADS && qc_search_next(search, natively, &model); lead++)
        if (try_model(miter, &model, QC_METHOD_TESTING, verdict))
            return true;
    return false;
}

typedef enum { SETTLED, LEFT_OPEN, TOO_ABSTRACT } solver_outcome;

static solver_outcome solve(const qc_miter *miter, const qc_question *question, bool abstract,
                            unsigned effort, qc_verdict *verdict) {
    const qc_term asked[] = {question->may_differ == question->differs ? QC_NO_TERM : question->may_differ,
                             question->differs};
    qc_answer answer = {0};
    for (size_t i = asked[0] ? 0 : 1; i < QC_COUNT(asked); i++) {
        answer = qc_ask(miter, asked[i], abstract, effort);
        if (answer.finding == QC_NEVER) {
            *verdict = equivalent(miter, question, asked[i], abstract ? QC_METHOD_Z3_ABSTRACT : QC_METHOD_Z3);
            return SETTLED;
        }
        if (answer.finding == QC_UNDECIDED)
            verdict->reason = qc_format(miter->arena, "the solver gave no answer: %s", answer.reason);
        else if (try_model(miter, &answer.model, QC_METHOD_Z3, verdict))
            return SETTLED;
        /* The first question assumes less, so it gets more than a glance before the second is asked. */
        if (answer.finding == QC_UNDECIDED && effort == GLANCE_EFFORT)
            break;
    }
    return answer.finding == QC_PERHAPS ? TOO_ABSTRACT : LEFT_OPEN;
}

static bool try_solver(const qc_miter *miter, const qc_question *question, bool abstract, unsigned effort,
                       qc_verdict *verdict) {
    return solve(miter, question, abstract, effort, verdict) == SETTLED;
}

static bool try_diagrams(const qc_miter *miter, const qc_question *question, qc_verdict *verdict) {
    if (!question->may_differ || !qc_ask_diagrams(miter, question->may_differ))
        return false;
    *verdict = equivalent(miter, question, question->may_differ, QC_METHOD_DIAGRAMS);
    return true;
}

bool qc_is_small_miter(const qc_miter *miter) {
    for (unsigned side = 0; side < 2; side++)
        if (qc_program_size(&miter->programs[side]) > LARGEST_SMALL_PROGRAM ||
            program_has(miter, side, is_lane_read))
            return false;
    return true;
}

static bool try_parts(const qc_miter *miter, const qc_question *question, qc_verdict *verdict) {
    qc_term parts = qc_miter_parts_question(miter);
    if (!parts || qc_ask(miter, parts, true, QC_BOUNDED_EFFORT).finding != QC_NEVER)
        return false;
    *verdict =
        equivalent(miter, question, question->may_differ,
                   qc_miter_term_has(miter, parts, can_be_abstracted) ? QC_METHOD_Z3_ABSTRACT : QC_METHOD_Z3);
    return true;
}

static bool try_loosened(const qc_miter *miter, const qc_question *question, qc_loosener *loosen,
                         qc_verdict *verdict) {
    qc_term asked = question->may_differ ? question->may_differ : question->differs;
    qc_term loose = loosen(miter, asked);
    if (loose == asked)
        return false;
    if (!qc_is(miter->terms, loose, 0) && qc_ask(miter, loose, true, QC_BOUNDED_EFFORT).finding != QC_NEVER)
        return false;
    bool abstracts = qc_miter_term_has(miter, asked, can_be_abstracted);
    *verdict = equivalent(miter, question, asked, abstracts ? QC_METHOD_Z3_ABSTRACT : QC_METHOD_Z3);
    return true;
}

/* A glance by the solver comes before the native tests, since it costs less than compiling them. */
static solver_outcome try_as_small(const qc_miter *miter, const qc_question *question, qc_search *search,
                                   qc_verdict *verdict) {
    bool abstracts = qc_miter_term_has(miter, question->differs, can_be_abstracted);
    if (try_loosened(miter, question, qc_with_free_memory, verdict) ||
        try_loosened(miter, question, qc_with_free_products, verdict) ||
        (abstracts && try_loosened(miter, question, qc_with_merged_operands, verdict)))
        return SETTLED;
    solver_outcome outcome = solve(miter, question, abstracts, GLANCE_EFFORT, verdict);
    if (outcome == SETTLED || try_testing(miter, search, true, verdict))
        return SETTLED;
    return outcome == LEFT_OPEN ? solve(miter, question, abstracts, QUICK_EFFORT, verdict) : outcome;
}

static bool try_quick_steps(const qc_miter *miter, const qc_question *question, qc_search *search,
                            qc_verdict *verdict) {
    if (try_testing(miter, search, false, verdict))
        return true;
    if ((miter->options->in_batch || miter->options->in_bulk) && try_diagrams(miter, question, verdict))
        return true;
    bool is_small = qc_is_small_miter(miter);
    solver_outcome outcome = LEFT_OPEN;
    if (is_small)
        outcome = try_as_small(miter, question, search, verdict);
    else if (try_testing(miter, search, true, verdict))
        outcome = SETTLED;
    if (outcome == SETTLED || try_diagrams(miter, question, verdict) || try_parts(miter, question, verdict))
        return true;
    if (outcome == TOO_ABSTRACT || !qc_miter_term_has(miter, question->differs, can_be_abstracted))
        return false;
    if (!is_small && try_loosened(miter, question, qc_with_merged_operands, verdict))
        return true;
    return try_solver(miter, question, true, 0, verdict);
}

static bool try_shortcuts(const qc_miter *miter, const qc_question *question, qc_verdict *verdict) {
    if (qc_is(miter->terms, question->may_differ, 0)) {
        *verdict = equivalent(miter, question, question->may_differ, QC_METHOD_IDENTICAL_IR);
        return true;
    }
    if (try_likely_inputs(miter, verdict))
        return true;
    qc_search *search = qc_search_new(miter, question->differs);
    bool settled = try_quick_steps(miter, question, search, verdict);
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

/* A question with a bound on its effort must not depend on the clock or on what is installed. Trying every
 * one of a few inputs does not. */
static bool try_last_steps(const qc_miter *miter, const qc_question *question, qc_verdict *verdict) {
    const qc_prove_options *options = miter->options;
    if (options->solver_only || options->in_bulk || question->by_lane_alone ||
        qc_miter_term_has(miter, question->differs, qc_is_unknown_value))
        return try_solver(miter, question, false, 0, verdict);
    if (options->in_batch && qc_flatten(miter->arena, miter->terms, question->differs).bits <= FEW_BITS)
        return try_other_methods(miter, question, verdict);
    if (options->effort)
        return try_solver(miter, question, false, 0, verdict);
    /* Z3 spends seconds on spelling out the bodies of calls, whatever its effort. */
    bool has_calls = qc_miter_term_has(miter, question->differs, is_call);
    return (!has_calls && try_solver(miter, question, false, QC_BOUNDED_EFFORT, verdict)) ||
           try_other_methods(miter, question, verdict);
}

qc_verdict qc_settle(const qc_miter *miter, const qc_question *question) {
    qc_verdict verdict = {.kind = QC_UNKNOWN};
    if ((!miter->options->solver_only && try_shortcuts(miter, question, &verdict)) ||
        try_last_steps(miter, question, &verdict))
        return verdict;
    for (unsigned side = 0; side < 2 && qc_miter_term_has(miter, question->differs, qc_is_unknown_value);
         side++) {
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
