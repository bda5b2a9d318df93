/* For each wave size, in three steps:
 *
 * 1. The second side takes the first's version of one rule after another. A rule that changes what it does is
 *    a suspect, and is given back. One that is proved to change nothing is kept.
 * 2. The first side takes the second's version of the suspects. One that is proved to change nothing there
 *    only suits the second side's way of writing. The others are causes. If the two are now proved equal,
 *    that is all.
 * 3. Otherwise the texts differ. Outputs that only one side writes are set aside, and the two are proved
 *    again. What is still left is their own text, or a condition that prove/conditions.h proves to be all
 *    of it.
 *
 * Where the text is a cause, step 1 has proved that the second side's text does the same with the first's
 * version of every other rule. So a list is complete unless some question was left open. */
#include "prove/causes.h"

#include "prove/answers.h"
#include "prove/conditions.h"
#include "prove/rules.h"
#include "prove/settle.h"
#include "prove/testing.h"
#include "prove/witness.h"

/* What came of a question about a varied miter. */
typedef struct {
    const qc_miter *pair, *varied;
    qc_verdict verdict;
} outcome;
typedef QC_LIST(outcome) outcomes;

typedef struct {
    const qc_miter *miter;
    qc_verdict *verdict;
    outcomes *shown; /* by which each of the verdict's causes was first seen */
    qc_parting_rules parting;
    bool *is_idle, *is_cause; /* by rule */
    outcome *tests;           /* likewise, of step 1 */
} inquiry;

static qc_miter_side side_of(const qc_miter *miter, unsigned side) {
    return (qc_miter_side){miter->subjects[side], miter->lowered[side]};
}

static qc_verdict settle(const qc_miter *miter) {
    const qc_question question = qc_miter_question(miter, 0);
    return qc_settle(miter, &question);
}

static outcome compare_sides(const inquiry *self, const qc_miter *varied) {
    const qc_verdict verdict = settle(varied);
    if (verdict.kind != QC_EQUIVALENT && verdict.kind != QC_DIFFERENT)
        self->verdict->has_all_causes = false;
    return (outcome){self->miter, varied, verdict};
}

static bool differs_ordinarily(const qc_miter *miter) {
    return qc_is_set_on_ordinary_inputs(miter, qc_miter_question(miter, 0).differs);
}

static void add_cause(const inquiry *self, qc_cause cause, outcome shown) {
    qc_causes *causes = &self->verdict->causes;
    for (size_t i = 0; i < causes->count; i++)
        if (qc_equal(causes->items[i].name, cause.name)) {
            causes->items[i].is_ordinary |= cause.is_ordinary;
            return;
        }
    QC_PUSH(self->miter->arena, causes, cause);
    QC_PUSH(self->miter->arena, self->shown, shown);
}

/* ---- Rules ---- */

/* One side with the other's version of some rules, against the second side. NULL if its text cannot take
 * them. */
static const qc_miter *with_rules(const inquiry *self, unsigned side, const bool *chosen) {
    const qc_miter *miter = self->miter;
    qc_miter_side borrower = side_of(miter, side);
    borrower.subject = qc_borrow_rules(miter, side, &self->parting, chosen);
    if (borrower.subject != miter->subjects[side])
        borrower.lowered = qc_miter_lower(miter, borrower.subject, side, NULL);
    return borrower.lowered->reason ? NULL : qc_miter_varied(miter, borrower, side_of(miter, 1));
}

static void test_rule(const inquiry *self, size_t rule) {
    self->is_idle[rule] = true;
    const qc_miter *varied = with_rules(self, 1, self->is_idle);
    /* A definition that only the first side's text can take is part of that text. */
    const outcome test = varied ? compare_sides(self, varied) : (outcome){.verdict.kind = QC_UNSUPPORTED};
    self->is_idle[rule] = test.verdict.kind == QC_EQUIVALENT;
    self->is_cause[rule] = test.verdict.kind == QC_DIFFERENT;
    self->tests[rule] = test;
}

/* Whether the first side, which has taken the suspects, is proved to do the same with its own version of
 * this one. */
static bool is_needless(const inquiry *self, const qc_miter *aligned, size_t rule) {
    qc_arena *arena = aligned->arena;
    bool *others = qc_copy(arena, self->is_cause, self->parting.rules.count * sizeof *others);
    others[rule] = false;
    const qc_miter *without = with_rules(self, 0, others);
    if (!without)
        return false;
    qc_prove_options options = *aligned->options;
    options.likely_inputs = &self->tests[rule].verdict.counterexample->inputs;
    qc_miter both = *qc_miter_varied(aligned, side_of(without, 0), side_of(aligned, 0));
    both.options = &options;
    return settle(&both).kind == QC_EQUIVALENT;
}

/* `aligned` is NULL if the first side cannot take the suspects. */
static void blame_rules(const inquiry *self, const qc_miter *aligned) {
    for (size_t rule = 0; rule < self->parting.rules.count; rule++) {
        self->is_cause[rule] = self->is_cause[rule] && !(aligned && is_needless(self, aligned, rule));
        if (!self->is_cause[rule])
            continue;
        qc_cause cause = self->parting.rules.items[rule].cause;
        cause.is_ordinary = differs_ordinarily(self->tests[rule].varied);
        add_cause(self, cause, self->tests[rule]);
    }
}

/* Most rules that no @cause section knows leave the program as it is, which one lowering shows of them all.
 */
static void rule_out_undeclared(inquiry *self) {
    bool *chosen = QC_NEW_ARRAY(self->miter->arena, bool, self->parting.rules.count);
    size_t count = 0;
    for (size_t i = 0; i < self->parting.rules.count; i++) {
        chosen[i] = !self->parting.rules.items[i].is_declared;
        count += chosen[i];
    }
    const qc_miter *varied = count > 1 ? with_rules(self, 1, chosen) : NULL;
    if (varied && qc_is(varied->terms, qc_miter_question(varied, 0).may_differ, 0))
        self->is_idle = chosen;
}

/* ---- Extra outputs ---- */

static bool writes(const qc_lowered *lowered, qc_location location) {
    for (size_t i = 0; i < lowered->program.writes.count; i++)
        if (lowered->program.writes.items[i].location == location)
            return true;
    return false;
}

static qc_miter_side without_output(qc_arena *arena, qc_miter_side side, qc_location location) {
    const qc_program *program = &side.lowered->program;
    qc_lowered *lowered = qc_copy(arena, side.lowered, sizeof *lowered);
    lowered->program = (qc_program){program->name, program->terms, .accesses = program->accesses};
    for (size_t i = 0; i < program->writes.count; i++)
        if (program->writes.items[i].location != location)
            QC_PUSH(arena, &lowered->program.writes, program->writes.items[i]);
    return (qc_miter_side){side.subject, lowered};
}

static qc_cause extra_output(qc_arena *arena, unsigned writer, qc_location location) {
    const char *name = qc_locations[location == QC_AT_VCC_OUT ? QC_AT_VCC : location].name;
    qc_cause cause = {qc_format(arena, "extra-%s", name), qc_format(arena, "an extra output, %s", name),
                      .sides = {"leaves it alone", "leaves it alone"}};
    cause.sides[writer] = "writes it";
    return cause;
}

/* The exception flags are left to the conditions, since most are raised only on a NaN. */
static const qc_miter *set_extra_outputs_aside(const inquiry *self, const qc_miter *miter) {
    for (qc_location location = 0; location < QC_LOCATION_COUNT; location++) {
        unsigned writer = writes(miter->lowered[1], location);
        if (location == QC_AT_TRAPSTS || writes(miter->lowered[0], location) == (writer == 1))
            continue;
        qc_miter_side sides[] = {side_of(miter, 0), side_of(miter, 1)};
        sides[writer] = without_output(miter->arena, sides[writer], location);
        const qc_miter *alone = qc_miter_varied(miter, sides[writer], side_of(miter, writer));
        const outcome test = compare_sides(self, alone);
        if (test.verdict.kind == QC_DIFFERENT) {
            qc_cause cause = extra_output(miter->arena, writer, location);
            cause.is_ordinary = differs_ordinarily(alone);
            add_cause(self, cause, test);
        }
        miter = qc_miter_varied(miter, sides[0], sides[1]);
    }
    return miter;
}

/* ---- The texts ---- */

static qc_cause text_cause(const qc_miter *miter, unsigned conditions) {
    static const struct {
        unsigned condition;
        const char *name, *words;
    } kinds[] = {{QC_NO_NANS, "nan", "NaNs"},
                 {QC_NO_ZEROS, "zero", "zeros"},
                 {QC_NO_DENORMALS, "denormal", "denormals"}};
    qc_text name = {.arena = miter->arena}, about = name;
    qc_text_add(&name, "text");
    qc_text_add(&about, "their own pseudocode");
    if (miter->options->reading == QC_READING_CORRECTED &&
        (miter->subjects[0]->correction || miter->subjects[1]->correction))
        qc_text_add(&about, " as qcode corrects it");
    const char *separator = ", only on ";
    for (size_t i = 0; i < QC_COUNT(kinds); i++) {
        if (!(conditions & kinds[i].condition))
            continue;
        qc_text_format(&name, "-%s", kinds[i].name);
        qc_text_format(&about, "%s%s", separator, kinds[i].words);
        separator = " or ";
    }
    return (qc_cause){.name = name.bytes, .about = about.bytes};
}

static unsigned conditions_for(const inquiry *self, const qc_miter *rest) {
    if (rest->lowered[0] == self->miter->lowered[0] && rest->lowered[1] == self->miter->lowered[1])
        return self->verdict->equal_when & ~(unsigned)QC_ONLY_WAVE32;
    if (self->verdict->one_side_approximates)
        return 0;
    return qc_find_equal_when(&(qc_miters){{rest}, 1});
}

static void blame_texts(const inquiry *self, outcome test) {
    const qc_miter *rest = test.varied;
    unsigned conditions = conditions_for(self, rest);
    if (conditions & (QC_EXCHANGE_SOURCES | QC_EXCHANGE_DATA)) {
        bool of_data = conditions & QC_EXCHANGE_DATA;
        add_cause(self,
                  (qc_cause){of_data ? "exchanged-data" : "exchanged-sources",
                             of_data ? "DATA and DATA2 are exchanged" : "S0 and S1 are exchanged",
                             .is_ordinary = differs_ordinarily(rest)},
                  test);
    }
    if (conditions & QC_IGNORE_FLAGS)
        add_cause(self, (qc_cause){.name = "exception-flags", .about = "the exception flags that they raise"},
                  (outcome){0});
    if (conditions && !(conditions & (QC_NO_NANS | QC_NO_ZEROS | QC_NO_DENORMALS)))
        return;
    qc_cause cause = text_cause(self->miter, conditions);
    cause.is_ordinary = !conditions && differs_ordinarily(rest);
    add_cause(self, cause, test);
}

static void find_causes_in(const qc_miter *miter, qc_verdict *verdict, outcomes *shown) {
    inquiry self = {miter, verdict, shown, .parting = qc_find_parting_rules(miter)};
    size_t count = self.parting.rules.count;
    self.is_idle = QC_NEW_ARRAY(miter->arena, bool, count);
    self.is_cause = QC_NEW_ARRAY(miter->arena, bool, count);
    self.tests = QC_NEW_ARRAY(miter->arena, outcome, count);
    rule_out_undeclared(&self);
    for (size_t rule = 0; rule < count; rule++)
        if (!self.is_idle[rule])
            test_rule(&self, rule);
    const qc_miter *aligned = with_rules(&self, 0, self.is_cause);
    blame_rules(&self, aligned);
    if (!aligned) {
        verdict->has_all_causes = false;
        return;
    }
    const outcome rest = compare_sides(&self, set_extra_outputs_aside(&self, aligned));
    if (rest.verdict.kind == QC_DIFFERENT)
        blame_texts(&self, rest);
}

/* The verdict's own counterexample may show only one of several causes. */
static void add_examples(qc_verdict *verdict, const outcomes *shown) {
    for (size_t i = 0; shown->count > 1 && i < shown->count; i++) {
        const outcome *test = &shown->items[i];
        if (!test->varied)
            continue;
        const qc_state_values inputs = test->verdict.counterexample->inputs;
        verdict->causes.items[i].example = inputs.items == verdict->counterexample->inputs.items
                                               ? verdict->counterexample
                                               : qc_illustrate(test->pair, test->varied, inputs);
    }
}

void qc_find_causes(const qc_miters *miters, qc_verdict *verdict) {
    qc_prove_options *options = qc_copy(miters->items[0]->arena, miters->items[0]->options, sizeof *options);
    options->effort = QC_BOUNDED_EFFORT;
    options->solver_only = false;
    options->likely_inputs = &verdict->counterexample->inputs;
    verdict->has_all_causes = true;
    outcomes shown = {0};
    for (size_t i = 0; i < miters->count; i++) {
        qc_miter *miter = qc_copy(miters->items[i]->arena, miters->items[i], sizeof *miter);
        miter->options = options;
        find_causes_in(miter, verdict, &shown);
    }
    /* The two are known to differ, so an empty list would be a fault of the search. */
    verdict->has_all_causes &= verdict->causes.count > 0;
    add_examples(verdict, &shown);
    qc_sort_causes(&verdict->causes);
}
