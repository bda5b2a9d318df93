/* The question is split into parts, and each step is tried on all that are still open before a dearer one is
 * tried on any. Most steps work on an easier question than the part, so their models are guesses. A model
 * counts only once the whole question has been worked out on it. */
#include "prove/decide/decide.h"

#include "prove/decide/cases.h"
#include "prove/decide/fold.h"
#include "prove/decide/native.h"
#include "prove/decide/relax.h"
#include "prove/decide/shrink.h"
#include "prove/decide/split.h"
#include "prove/decide/sweep.h"
#include "prove/decide/waves.h"
#include "smt/race.h"

enum {
    MOST_WAVES = 48,
    WAVES_WORK = 400000,
    QUICK_EFFORT = 400000,
    SWEEP_EFFORT = 300000,
    PATIENT_EFFORT = 4000000,
    MOST_GUESSES = 4,
    FEW_BITS = 26, /* trying all values of so many is quicker than looking for edges */
    /* In milliseconds. */
    QUICK_TIME = 1500,
    FIRST_TRIALS_TIME = 300,
    FIRST_RACE_TIME = 2500,
};

typedef struct {
    qc_term exact; /* with the assumption in the lane itself */
    qc_term asked; /* that for one lane, with `folded` replaced; or else for the whole wave */
    qc_replacements folded;
    bool is_whole_wave, is_closed;
    qc_trials *all; /* of every value, while they go on; or NULL */
} part;

typedef struct {
    qc_arena *arena;
    qc_terms *terms;
    qc_decide_options options;
    qc_term assumption, condition; /* with `folded` replaced */
    qc_replacements folded;
    qc_waves waves;
    QC_LIST(part) parts;
    qc_decision decision;
} decider;

static bool is_found(const decider *self) {
    return self->decision.finding == QC_SOMETIMES;
}

static size_t count_open(const decider *self) {
    size_t count = 0;
    for (size_t i = 0; i < self->parts.count; i++)
        count += !self->parts.items[i].is_closed;
    return count;
}

static void note_method(decider *self, qc_method method) {
    if (method > self->decision.method)
        self->decision.method = method;
}

static void close_part(decider *self, part *closed, qc_method method) {
    closed->is_closed = true;
    note_method(self, method);
}

/* ---- Models ---- */

/* Takes the valuation's model, if it is one of the question. */
static bool accept_valuation(decider *self, qc_method method) {
    const qc_valuation *values = self->waves.values;
    if (!qc_lanes_where(values, self->condition) ||
        qc_lanes_where(values, self->assumption) != qc_mask(self->terms->lanes))
        return false;
    self->decision = (qc_decision){.finding = QC_SOMETIMES, .method = method};
    return true;
}

/* A model of one lane says nothing of the others, so it is also tried with them inactive. */
static bool accept(decider *self, const part *from, qc_model model, qc_method method) {
    qc_valuation *values = self->waves.values;
    qc_unfold_model(self->arena, self->terms, from->folded, &model);
    qc_valuation_take(values, &model);
    qc_valuation_run(values);
    if (accept_valuation(self, method))
        return true;
    for (size_t i = 0; i < values->free.count; i++) {
        qc_term term = values->free.items[i];
        if (qc_is_exec_input(self->terms, term))
            values->rows[term][0] &= (uint64_t)1 << model.lane >>
                                     32 * (qc_input_word(qc_node_of(self->terms, term)) - QC_SGPR_EXEC);
    }
    qc_valuation_run(values);
    return accept_valuation(self, method);
}

static qc_solve_options limits_of(qc_budget budget, unsigned effort) {
    return (qc_solve_options){.effort = effort, .interrupt = budget.interrupt, .deadline = budget.deadline};
}

/* Has the solver find the rest of a model in which the leaves have given values. */
static bool accept_guess(decider *self, const part *from, qc_replacements guess, qc_method method) {
    qc_terms *terms = self->terms;
    qc_term rest = qc_replace_in_lane(terms, from->asked, guess.items, guess.count);
    for (size_t i = 0; i < guess.count; i++)
        rest = qc_and(terms, rest, qc_binary(terms, QC_EQUAL, guess.items[i].term, guess.items[i].value));
    qc_answer answer = qc_solve(self->arena, terms, rest, limits_of(self->options.budget, PATIENT_EFFORT));
    return answer.finding == QC_SOMETIMES && accept(self, from, answer.model, method);
}

/* ---- The forms of a part ---- */

static void ask_for_one_lane(decider *self, part *asked) {
    qc_term relaxed = qc_relax_ballots(self->terms, asked->exact);
    asked->folded = qc_fold(self->arena, self->terms, relaxed);
    asked->asked = qc_replace_in_lane(self->terms, relaxed, asked->folded.items, asked->folded.count);
    asked->is_whole_wave = false;
}

/* Returns whether that is another question than before. */
static bool ask_for_whole_wave(decider *self, part *asked) {
    qc_terms *terms = self->terms;
    if (asked->is_whole_wave)
        return false;
    qc_term before = asked->asked, broken = qc_any_lane(terms, qc_not(terms, self->assumption));
    asked->asked = qc_and(terms, qc_not(terms, broken), asked->exact);
    asked->folded = (qc_replacements){0};
    asked->is_whole_wave = true;
    return asked->asked != before;
}

static bool has_any(const decider *self, qc_term term, bool (*test)(const qc_terms *, const qc_node *)) {
    qc_arena *scratch = qc_arena_new();
    qc_term_list used = qc_reachable(scratch, self->terms, &term, 1);
    bool found = false;
    for (size_t i = 0; i < used.count && !found; i++)
        found = test(self->terms, qc_node_of(self->terms, used.items[i]));
    qc_arena_free(scratch);
    return found;
}

static bool is_float_or_call(const qc_terms *terms, const qc_node *node) {
    (void)terms;
    return node->operation == QC_CALL || qc_has_flag(node->operation, QC_ROUNDS);
}

static bool is_lane_number(const qc_terms *terms, const qc_node *node) {
    (void)terms;
    return node->operation == QC_LANE;
}

/* ---- The steps ---- */

static void try_waves(decider *self) {
    size_t work = self->waves.values->work;
    for (size_t i = 0; i < MOST_WAVES && (i < 4 || i * work < WAVES_WORK); i++)
        if (qc_is_spent(self->options.budget) ||
            (qc_next_wave(&self->waves) && accept_valuation(self, QC_METHOD_TESTING)))
            return;
}

/* `abstracts` makes float arithmetic, calls and products unknown functions. */
static void try_z3(decider *self, part *asked, bool abstracts, unsigned effort, int64_t milliseconds) {
    qc_term term = abstracts ? qc_relax_products(self->terms, asked->asked) : asked->asked;
    if (qc_is(self->terms, term, 0)) {
        close_part(self, asked, QC_METHOD_IDENTICAL_IR);
        return;
    }
    qc_solve_options options = limits_of(qc_budget_within(self->options.budget, milliseconds), effort);
    options.abstract_floats = options.abstract_calls = abstracts;
    qc_answer answer = qc_solve(self->arena, self->terms, term, options);
    if (answer.finding == QC_NEVER) {
        bool hid_floats = abstracts && has_any(self, term, is_float_or_call);
        close_part(self, asked, hid_floats ? QC_METHOD_Z3_ABSTRACT : QC_METHOD_Z3);
    } else if (answer.finding != QC_UNDECIDED && !accept(self, asked, answer.model, QC_METHOD_Z3)) {
        bool is_real = answer.finding == QC_SOMETIMES && term == asked->asked;
        if (is_real && ask_for_whole_wave(self, asked))
            try_z3(self, asked, abstracts, effort, milliseconds);
    }
}

static void try_quick_solver(decider *self, part *asked) {
    try_z3(self, asked, true, QUICK_EFFORT, QUICK_TIME);
}

/* Whether Z3 soon shows that a term, which stands for some or all of a part, is never set. */
static bool rules_out(decider *self, const part *from, qc_term term, unsigned effort) {
    part piece = {.asked = term, .folded = from->folded, .is_whole_wave = true};
    try_z3(self, &piece, true, effort, QUICK_TIME);
    return piece.is_closed;
}

static void try_simplifying_cases(decider *self, part *asked) {
    if (qc_cases_vanish(self->terms, asked->asked))
        close_part(self, asked, QC_METHOD_IDENTICAL_IR);
}

/* Leaves the part with the cases that are still open. */
static void try_case_by_case(decider *self, part *asked) {
    qc_term_list cases = qc_split_by_branches(self->arena, self->terms, asked->asked);
    if (cases.count == 1 && cases.items[0] == asked->asked)
        return;
    qc_term rest = qc_constant(self->terms, 1, 0);
    for (size_t i = 0; i < cases.count && !is_found(self); i++)
        if (qc_is_spent(self->options.budget) || !rules_out(self, asked, cases.items[i], QUICK_EFFORT))
            rest = qc_or(self->terms, rest, cases.items[i]);
    asked->asked = rest;
    if (qc_is(self->terms, rest, 0) && !is_found(self))
        close_part(self, asked, QC_METHOD_IDENTICAL_IR);
}

/* In a lane whose number is known, a permutation is plain wiring and an address is a constant. Z3 then often
 * needs only to simplify. */
static void try_lane_by_lane(decider *self, part *asked) {
    if (has_any(self, asked->asked, is_lane_number) &&
        rules_out(self, asked, qc_any_lane(self->terms, asked->asked), PATIENT_EFFORT))
        close_part(self, asked, QC_METHOD_Z3);
}

static void try_all_values(decider *self, part *asked, qc_budget budget) {
    qc_replacements guess = {0};
    qc_trials_outcome outcome = qc_trials_run(asked->all, budget, &guess);
    if (outcome == QC_TRIALS_ENDED)
        close_part(self, asked, QC_METHOD_EVERY_INPUT);
    if (outcome == QC_TRIALS_HIT)
        accept_guess(self, asked, guess, QC_METHOD_EVERY_INPUT);
    if (outcome != QC_TRIALS_PAUSED)
        asked->all = NULL;
}

static void try_natively(decider *self, part *asked) {
    qc_budget budget = self->options.budget;
    qc_flat flat = qc_flatten_claim(self->arena, self->terms, asked->asked, true);
    qc_trials *edges = flat.bits > FEW_BITS ? qc_trials_of_edges(self->arena, &flat) : NULL;
    qc_replacements guess = {0};
    for (unsigned i = 0; edges && i < MOST_GUESSES && qc_trials_run(edges, budget, &guess) == QC_TRIALS_HIT;
         i++)
        if (accept_guess(self, asked, guess, QC_METHOD_TESTING))
            return;
    if (guess.count) /* trying all values would only hit again */
        return;
    if (flat.bits > QC_MOST_EXHAUSTED_BITS)
        flat = qc_flatten_claim(self->arena, self->terms, asked->asked, false);
    asked->all = qc_trials_of_all(self->arena, &flat);
    if (asked->all)
        try_all_values(self, asked, qc_budget_within(budget, FIRST_TRIALS_TIME));
}

static void try_sweeping(decider *self, part *asked) {
    qc_budget budget = self->options.budget;
    budget = qc_budget_within(budget, qc_milliseconds_left(budget) / 3);
    qc_term swept =
        qc_merge_equal_terms(self->terms, self->assumption, asked->exact, limits_of(budget, SWEEP_EFFORT));
    if (swept == asked->exact)
        return;
    note_method(self, QC_METHOD_Z3);
    asked->exact = swept;
    ask_for_one_lane(self, asked);
    try_quick_solver(self, asked);
    if (!asked->is_closed && !is_found(self))
        try_case_by_case(self, asked);
}

static void try_patient_abstraction(decider *self, part *asked) {
    bool will_soon_end = asked->all && qc_trials_milliseconds_left(asked->all) < QUICK_TIME;
    if (!will_soon_end && has_any(self, asked->asked, qc_is_costly))
        try_z3(self, asked, true, PATIENT_EFFORT, qc_milliseconds_left(self->options.budget) / 4);
}

static void race(decider *self, part *asked, qc_budget budget) {
    qc_flat flat = qc_flatten(self->arena, self->terms, asked->asked);
    qc_term_list leaves = {0};
    for (size_t i = 0; i < flat.leaves.count; i++)
        QC_PUSH(self->arena, &leaves, flat.leaves.items[i].term);
    qc_race_result result = qc_race(self->arena, self->terms, asked->asked, leaves, budget);
    if (result.answer.finding == QC_NEVER) {
        close_part(self, asked, result.winner);
        return;
    }
    self->decision.reason = result.answer.reason;
    if (result.answer.finding == QC_UNDECIDED)
        return;
    qc_replacements guess = {0};
    for (size_t i = 0; result.values && i < leaves.count; i++) {
        qc_term value = qc_constant(self->terms, qc_width(self->terms, leaves.items[i]), result.values[i]);
        QC_PUSH(self->arena, &guess, (qc_replacement){leaves.items[i], value});
    }
    if (result.values ? accept_guess(self, asked, guess, result.winner)
                      : accept(self, asked, result.answer.model, result.winner))
        return;
    self->decision.reason = "the solver's model does not hold when it is worked out";
    if (ask_for_whole_wave(self, asked))
        race(self, asked, budget);
}

/* So that one hard part does not keep the solvers from another that has a model. */
static void try_short_race(decider *self, part *asked) {
    if (count_open(self) > 1 && !asked->all)
        race(self, asked, qc_budget_within(self->options.budget, FIRST_RACE_TIME));
}

/* Where trying all values will end in time, the solvers get only a share of that time first. */
static void try_to_the_end(decider *self, part *asked) {
    qc_budget budget = self->options.budget;
    int64_t needed = asked->all ? qc_trials_milliseconds_left(asked->all) : INT64_MAX;
    int64_t spare = qc_milliseconds_left(budget) - needed;
    if (spare <= 0) {
        race(self, asked, budget);
        return;
    }
    if (needed > FIRST_TRIALS_TIME)
        race(self, asked, qc_budget_within(budget, (needed < spare ? needed : spare) / 3));
    if (!asked->is_closed && !is_found(self))
        try_all_values(self, asked, budget);
    if (!asked->is_closed && !is_found(self) && !qc_is_spent(budget))
        race(self, asked, budget);
}

/* ---- The whole question ---- */

static void try_on_open_parts(decider *self, void (*step)(decider *self, part *asked)) {
    for (size_t i = 0; i < self->parts.count; i++)
        if (!self->parts.items[i].is_closed && !is_found(self) && !qc_is_spent(self->options.budget))
            step(self, &self->parts.items[i]);
}

static void add_parts(decider *self) {
    qc_term_list parts = qc_split_question(self->arena, self->terms, self->condition);
    for (size_t i = 0; i < parts.count; i++) {
        part added = {.exact = qc_and(self->terms, self->assumption, parts.items[i])};
        ask_for_one_lane(self, &added);
        if (!qc_is(self->terms, added.asked, 0))
            QC_PUSH(self->arena, &self->parts, added);
    }
}

static void take_steps(decider *self) {
    add_parts(self);
    if (count_open(self))
        try_waves(self);
    if (self->options.tests_only)
        return;
    try_on_open_parts(self, try_simplifying_cases);
    try_on_open_parts(self, try_quick_solver);
    try_on_open_parts(self, try_case_by_case);
    try_on_open_parts(self, try_lane_by_lane);
    try_on_open_parts(self, try_sweeping);
    try_on_open_parts(self, try_natively);
    try_on_open_parts(self, try_patient_abstraction);
    try_on_open_parts(self, try_short_race);
    try_on_open_parts(self, try_to_the_end);
}

static void ask_z3_alone(decider *self) {
    part whole = {.exact = self->condition};
    ask_for_whole_wave(self, &whole);
    qc_answer answer = qc_solve(self->arena, self->terms, whole.asked, limits_of(self->options.budget, 0));
    whole.is_closed = answer.finding == QC_NEVER;
    QC_PUSH(self->arena, &self->parts, whole);
    self->decision = (qc_decision){.method = QC_METHOD_Z3, .reason = answer.reason};
    if (answer.finding == QC_SOMETIMES)
        accept(self, &whole, answer.model, QC_METHOD_Z3);
}

static qc_model final_model(qc_arena *arena, const decider *self) {
    qc_valuation *values = self->waves.values;
    if (!self->options.brief)
        qc_shrink_valuation(values, self->assumption, self->condition, self->options.budget);
    unsigned lane = (unsigned)__builtin_ctzll(qc_lanes_where(values, self->condition));
    qc_model model = qc_valuation_model(arena, values, lane);
    qc_unfold_model(arena, self->terms, self->folded, &model);
    return model;
}

qc_decision qc_decide(qc_arena *arena, qc_terms *terms, qc_term assumption, qc_term condition,
                      qc_decide_options options) {
    decider self = {qc_arena_new(), terms, options, .decision = {.method = QC_METHOD_IDENTICAL_IR}};
    if (!assumption)
        assumption = qc_constant(terms, 1, 1);
    if (!options.solver_only)
        self.folded = qc_fold(self.arena, terms, assumption);
    self.assumption = qc_replace(terms, assumption, self.folded);
    self.condition = qc_replace(terms, condition, self.folded);
    self.waves = qc_waves_for(self.arena, terms, self.assumption, self.condition);
    if (options.solver_only)
        ask_z3_alone(&self);
    else
        take_steps(&self);
    qc_decision decision = {.finding = QC_NEVER, .method = self.decision.method};
    if (is_found(&self)) {
        decision.finding = QC_SOMETIMES;
        decision.model = final_model(arena, &self);
    } else if (count_open(&self)) {
        bool is_late = qc_is_spent(options.budget) || !self.decision.reason;
        decision =
            (qc_decision){.reason = is_late ? "the time ran out" : qc_string(arena, self.decision.reason)};
    }
    qc_arena_free(self.arena);
    return decision;
}

uint64_t qc_value_in_model(const qc_terms *terms, const qc_model *model, qc_term term, unsigned lane) {
    qc_valuation *values = qc_valuation_new(qc_arena_new(), terms, &term, 1);
    qc_valuation_take(values, model);
    qc_valuation_run(values);
    uint64_t value = qc_value_in_lane(values, term, lane);
    qc_arena_free(values->arena);
    return value;
}
