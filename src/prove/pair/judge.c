/* A difference is sought on the paths that both sides finish. Only if there is none does it matter whether
 * any other path can be taken. */
#include "prove/pair/judge.h"

#include "ir/forward.h"
#include "prove/assumptions.h"
#include "prove/decide/decide.h"
#include "prove/pair/example.h"
#include "prove/pair/questions.h"

typedef struct {
    qc_claim *claim;
    qc_sequence_verdict *result;
    qc_method method; /* the dearest that has shown something */
} judge;

/* It gets one part in `share` of the time that is left. A model is only made small if it is `shown`. */
static qc_decision ask(judge *self, qc_term condition, unsigned share, bool is_shown) {
    const qc_claim *claim = self->claim;
    const qc_decide_options options = {
        .budget = qc_budget_within(claim->budget, qc_milliseconds_left(claim->budget) / share),
        .solver_only = claim->options->solver_only,
        .brief = !is_shown};
    qc_decision decision = qc_decide(claim->arena, claim->terms, claim->assumption, condition, options);
    if (decision.finding == QC_NEVER && decision.method > self->method)
        self->method = decision.method;
    return decision;
}

static void leave_open(const judge *self, qc_verdict_kind kind, const char *reason) {
    qc_verdict *verdict = &self->result->verdict;
    verdict->kind = kind;
    verdict->method = QC_METHOD_NONE;
    verdict->reason = reason;
}

/* ---- What the verdict rests on ---- */

static void assume(const judge *self, const char *text) {
    qc_add_assumption(self->claim->arena, &self->result->verdict, text);
}

static void list_nans(const judge *self) {
    const qc_claim *claim = self->claim;
    qc_text floats = {.arena = claim->arena};
    for (size_t i = 0; i < claim->outputs.count; i++) {
        const qc_output *output = &claim->outputs.items[i];
        if (qc_output_type(output).width)
            qc_text_format(&floats, "%s%s (%s)", floats.length ? ", " : "",
                           qc_cells_name(claim->arena, claim->terms->lanes, output->cell, output->words),
                           qc_type_name(claim->arena, qc_output_type(output)));
    }
    assume(self, floats.length ? qc_format(claim->arena, "any NaN equals any other in %s", floats.bytes)
                               : "any NaN equals any other, but no register that is compared holds a float");
}

static void list_memory(const judge *self, const qc_access *access) {
    const qc_claim *claim = self->claim;
    assume(self, "no access faults, each is complete before the next instruction, and no other wave stores");
    if (access->value && qc_access_is_varying(claim->terms, access))
        assume(self, "lanes that store to the same bytes do so in order, the lowest first");
    if (access->value && claim->options->any_nan)
        assume(self, "any NaN equals any other in a float of 16 or 32 bits that is stored last, if the "
                     "stores pair up");
    bool is_lds = access->space == QC_SPACE_LDS;
    uint64_t size;
    qc_term limit =
        qc_sequence_value(claim->start, qc_cell_at(is_lds ? QC_AT_LDS_SIZE : QC_AT_SCRATCH_SIZE, 0));
    if ((is_lds || access->space == QC_SPACE_SCRATCH) && qc_is_constant(claim->terms, limit, &size))
        assume(self, qc_format(claim->arena,
                               is_lds ? "there are %u bytes of LDS" : "a lane has %u bytes of scratch",
                               (unsigned)size));
}

static void list_assumptions(const judge *self) {
    const qc_claim *claim = self->claim;
    assume(self, "wait states and other timing do not count");
    unsigned flags = qc_cell_at(QC_AT_TRAPSTS, 0);
    if (claim->runs[0].written[flags] || claim->runs[1].written[flags])
        assume(self, claim->options->outputs
                         ? "no exception flag is raised, but those that the pseudocode writes"
                         : "the exception flags do not count");
    if (claim->options->any_nan)
        list_nans(self);
    for (unsigned side = 0; side < 2; side++) {
        const qc_execution *run = &claim->runs[side];
        for (size_t i = 0; i < claim->ends[side]->log.count; i++)
            list_memory(self, &claim->ends[side]->log.items[i]);
        for (size_t i = 0; i < run->evidence.count; i++)
            qc_add_evidence(claim->arena, &self->result->verdict, run->evidence.items[i]);
        for (size_t i = 0; i < run->assumptions.count; i++)
            assume(self, run->assumptions.items[i]);
        for (size_t i = 0; i < run->approximate.count; i++)
            assume(self,
                   qc_format(claim->arena, "%s gives qcode's approximation, which need not be a card's value",
                             run->approximate.items[i]));
    }
}

/* ---- Questions ---- */

static bool assumption_can_hold(judge *self) {
    qc_terms *terms = self->claim->terms;
    qc_decision decision = ask(self, qc_constant(terms, 1, 1), 1, false);
    if (decision.finding == QC_NEVER)
        self->result->error = "the assumption can never hold in every lane, so it would prove anything";
    if (decision.finding == QC_UNDECIDED)
        leave_open(self, QC_UNKNOWN, "the solver cannot show that the assumption ever holds");
    return decision.finding == QC_SOMETIMES;
}

/* Returns whether no stop of a kind can be reached. */
static bool rule_out_stops(judge *self, const qc_exact_questions *questions, unsigned side, bool are_limits) {
    const qc_claim *claim = self->claim;
    const qc_stop *stops = claim->runs[side].stops.items, *named = NULL;
    const qc_term_list *stopped = &questions->stopped[side];
    qc_term any = qc_constant(claim->terms, 1, 0);
    for (size_t i = 0; i < stopped->count; i++)
        if (stops[i].is_limit == are_limits)
            any = qc_or(claim->terms, any, stopped->items[i]);
    qc_decision decision = ask(self, any, 1, false);
    if (decision.finding == QC_NEVER)
        return true;
    bool is_reached = decision.finding == QC_SOMETIMES;
    for (size_t i = 0; i < stopped->count && !named; i++)
        if (stops[i].is_limit == are_limits &&
            (!is_reached || qc_value_in_model(claim->terms, &decision.model, stopped->items[i], 0)))
            named = &stops[i];
    const qc_assembled *listing = &claim->listings[side];
    const qc_code_place place = qc_place_in_listing(claim->arena, listing, named ? named->offset : 0);
    const char *where =
        place.line ? qc_format(claim->arena, "%s:%u", listing->path, place.line) : listing->path;
    leave_open(self, is_reached && !are_limits ? QC_UNSUPPORTED : QC_UNKNOWN,
               qc_format(claim->arena, "%s: %s", where, named ? named->reason : decision.reason));
    return false;
}

/* 1 bit: whether a space differs that the test on two lanes does not settle. */
static qc_term memories_differ(judge *self, const qc_exact_questions *questions, bool tries_shortcut) {
    qc_terms *terms = self->claim->terms;
    const qc_program *programs = questions->programs;
    qc_term differs = qc_constant(terms, 1, 0);
    for (qc_space space = 0; space < QC_SPACE_COUNT; space++) {
        if (!self->claim->spaces[space])
            continue;
        qc_term may_differ = qc_memories_may_differ(&programs[0], &programs[1], space);
        if (!tries_shortcut ||
            ask(self, qc_and(terms, questions->finish, may_differ), 3, false).finding != QC_NEVER)
            differs = qc_or(terms, differs, qc_memories_differ(&programs[0], &programs[1], space));
    }
    return differs;
}

static qc_term sides_differ(judge *self, const qc_exact_questions *questions, bool tries_shortcut) {
    qc_terms *terms = self->claim->terms;
    qc_term differs =
        qc_or(terms, questions->results_differ, memories_differ(self, questions, tries_shortcut));
    return qc_and(terms, questions->finish, differs);
}

/* The test on two lanes can be slow where it fails, so a few waves are tried first. */
static qc_decision find_difference(judge *self, const qc_exact_questions *questions) {
    const qc_claim *claim = self->claim;
    qc_term differs = sides_differ(self, questions, false);
    bool has_memory = differs != qc_and(claim->terms, questions->finish, questions->results_differ);
    if (!has_memory || claim->options->solver_only)
        return ask(self, differs, 1, true);
    const qc_decide_options quick = {.budget = claim->budget, .tests_only = true};
    qc_decision tested = qc_decide(claim->arena, claim->terms, claim->assumption, differs, quick);
    return tested.finding == QC_UNDECIDED ? ask(self, sides_differ(self, questions, true), 1, true) : tested;
}

/* Returns whether the two are shown to be equivalent. */
static bool ask_exactly(judge *self) {
    const qc_claim *claim = self->claim;
    qc_exact_questions questions;
    if (!qc_ask_exactly(claim, &questions)) {
        leave_open(self, QC_UNKNOWN,
                   "their stores were not shown to pair up, and are too many to compare otherwise");
        return false;
    }
    qc_decision decision = find_difference(self, &questions);
    if (decision.finding == QC_SOMETIMES) {
        self->result->example = qc_replay_pair(claim, &decision.model);
        self->result->verdict.kind = QC_DIFFERENT;
        self->result->verdict.method = decision.method;
        if (!self->result->example)
            leave_open(self, QC_UNKNOWN, "a counterexample did not replay on the emulator");
        return false;
    }
    if (decision.finding == QC_UNDECIDED) {
        leave_open(self, QC_UNKNOWN, decision.reason);
        return false;
    }
    return rule_out_stops(self, &questions, 0, false) && rule_out_stops(self, &questions, 1, false) &&
           rule_out_stops(self, &questions, 0, true) && rule_out_stops(self, &questions, 1, true);
}

static bool are_equivalent(judge *self) {
    qc_term paired = self->claim->options->solver_only ? QC_NO_TERM : qc_paired_question(self->claim);
    return (paired && ask(self, paired, 2, false).finding == QC_NEVER) || ask_exactly(self);
}

static void write_script(judge *self) {
    const qc_claim *claim = self->claim;
    qc_terms *terms = claim->terms;
    qc_exact_questions questions;
    if (!qc_ask_exactly(claim, &questions))
        return;
    qc_term fails = qc_or(terms, qc_not(terms, questions.finish), sides_differ(self, &questions, false));
    qc_term broken = qc_any_lane(terms, qc_not(terms, claim->assumption));
    qc_text script = {.arena = claim->arena};
    qc_text_add(&script, "; Unsatisfiable if the two always finish, and are equivalent.\n");
    qc_solve_export(terms, qc_and(terms, qc_not(terms, broken), fails), (qc_solve_options){0}, &script);
    self->result->script = script.bytes;
}

static void conclude(const judge *self, bool writes_something) {
    const qc_claim *claim = self->claim;
    const char *const *names = self->result->names;
    self->result->verdict.kind = QC_EQUIVALENT;
    self->result->verdict.method = self->method;
    if (!writes_something)
        self->result->error =
            qc_format(claim->arena, "neither %s nor %s writes %s, so there is nothing to prove", names[0],
                      names[1], claim->options->outputs ? "any of the outputs" : "anything");
    if (!claim->runs[0].approximate.count != !claim->runs[1].approximate.count)
        leave_open(self, QC_UNKNOWN,
                   "they agree, but only one side has an instruction that qcode approximates");
}

void qc_judge_claim(qc_claim *claim, qc_sequence_verdict *verdict) {
    judge self = {claim, verdict, QC_METHOD_IDENTICAL_IR};
    if (!assumption_can_hold(&self))
        return;
    for (unsigned side = 0; side < 2; side++) {
        claim->ends[side] = qc_copy(claim->arena, claim->start, sizeof *claim->start);
        claim->runs[side] = qc_execute(claim->ends[side], &claim->listings[side].routine,
                                       (qc_execute_options){claim->options->unroll, claim->budget});
    }
    bool writes_something = qc_choose_outputs(claim);
    list_assumptions(&self);
    if (are_equivalent(&self))
        conclude(&self, writes_something);
    if (claim->options->writes_script)
        write_script(&self);
}
