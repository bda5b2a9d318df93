/* The code is correct if, at each input, it matches some execution that the IR allows. The executions that
 * are tried are those of a setting of the IR's choices. When an input tells the code from one, and the IR
 * leaves that input open, the next is a setting that fits all such inputs so far. If there is none, a setting
 * that fits the newest is allowed beside the others. */
#include "prove/llvm/judge.h"

#include <inttypes.h>
#include <limits.h>

#include "base/random.h"
#include "prove/decide/decide.h"
#include "prove/decide/waves.h"
#include "prove/llvm/normal.h"

enum {
    MOST_ROUNDS = 10,
    MOST_SETTINGS = 512,
    TRIAL_WAVES = 4,
    EXHAUSTED_CHOICES = 8,
    SHORT_SEARCH = 3000 /* milliseconds */
};

typedef struct {
    const qc_ll_case *subject;
    qc_arena *arena;
    qc_terms *terms;
    qc_budget budget;
    qc_validation verdict;
    QC_LIST(qc_ll_choice) choices;  /* those that the question depends on */
    QC_LIST(qc_valuation *) inputs; /* at which some setting has failed */
    QC_LIST(const bool *) settings; /* any of which the code may match */
} judge;

/* ---- Settings ---- */

static void find_choices(judge *self) {
    const qc_term roots[] = {self->subject->question->fails, self->subject->question->defined};
    qc_term_list used = qc_reachable(self->arena, self->terms, roots, QC_COUNT(roots));
    bool *is_used = QC_NEW_ARRAY(self->arena, bool, self->terms->nodes.count);
    for (size_t i = 0; i < used.count; i++)
        is_used[used.items[i]] = true;
    const qc_ll_source *source = self->subject->source;
    for (size_t i = 0; i < source->choices.count; i++)
        if (is_used[source->choices.items[i].term])
            QC_PUSH(self->arena, &self->choices, source->choices.items[i]);
}

/* Replaces terms by what they are under a setting, or with NULL under all zeros. */
static void apply_setting(const judge *self, const bool *setting, qc_term *roots, size_t count) {
    qc_copier copier = qc_new_copier(self->arena, self->terms, self->terms, NULL, NULL);
    const qc_ll_source *source = self->subject->source;
    for (size_t i = 0; i < source->choices.count; i++)
        copier.copies[source->choices.items[i].term] = qc_constant(self->terms, 1, 0);
    for (size_t i = 0; setting && i < self->choices.count; i++)
        copier.copies[self->choices.items[i].term] = qc_constant(self->terms, 1, setting[i]);
    for (size_t i = 0; i < count; i++)
        roots[i] = qc_copy_term(&copier, roots[i]);
}

static uint64_t all_lanes(const judge *self) {
    return qc_mask(self->terms->lanes);
}

static void run_setting(const judge *self, const bool *setting, qc_valuation *input) {
    for (size_t i = 0; i < self->choices.count; i++)
        input->rows[self->choices.items[i].term][0] = setting[i];
    qc_valuation_run(input);
}

static bool fits(const judge *self, const bool *setting, qc_valuation *input) {
    run_setting(self, setting, input);
    const qc_ll_question *question = self->subject->question;
    return !qc_lanes_where(input, question->fails) ||
           qc_lanes_where(input, question->defined) != all_lanes(self);
}

/* Settings that treat a whole kind alike come first, and then all others if they are few, or else random
 * ones. */
static bool make_setting(const judge *self, unsigned number, bool *setting) {
    enum { BY_KIND = 1 << QC_LL_CHOICE_KINDS };
    size_t count = self->choices.count;
    qc_random random = {number};
    unsigned kinds = 0;
    for (size_t i = 0; i < count; i++) {
        kinds |= 1U << self->choices.items[i].kind;
        if (number < BY_KIND)
            setting[i] = number >> self->choices.items[i].kind & 1;
        else
            setting[i] =
                count <= EXHAUSTED_CHOICES ? (number - BY_KIND) >> i & 1 : qc_random_below(&random, 3) == 0;
    }
    if (number < BY_KIND)
        return !(number & ~kinds);
    return count > EXHAUSTED_CHOICES || number - BY_KIND < 1U << count;
}

static const bool *find_setting(const judge *self, size_t first_input) {
    bool *setting = QC_NEW_ARRAY(self->arena, bool, self->choices.count);
    for (unsigned number = 0; number < MOST_SETTINGS && !qc_is_spent(self->budget); number++) {
        bool fits_all = make_setting(self, number, setting);
        for (size_t i = self->inputs.count; fits_all && i-- > first_input;)
            fits_all = fits(self, setting, self->inputs.items[i]);
        if (fits_all)
            return setting;
    }
    return NULL;
}

static bool has_choice_of_fusing(const judge *self) {
    for (size_t i = 0; i < self->choices.count; i++) {
        qc_ll_choice_kind kind = self->choices.items[i].kind;
        if (kind == QC_LL_SPLITS_FMULADD || kind == QC_LL_DOES_NOT_CONTRACT)
            return true;
    }
    return false;
}

/* Counts up to a limit. The waves need not be defined. Their words are floats near 1, as halves too. */
static unsigned count_failures(const judge *self, const bool *setting, qc_valuation *values, unsigned limit) {
    unsigned failures = 0;
    for (unsigned wave = 1; wave <= TRIAL_WAVES && failures < limit; wave++) {
        qc_random random = {wave};
        for (size_t i = 0; i < values->free.count; i++) {
            qc_term term = values->free.items[i];
            for (unsigned lane = 0; lane < qc_row_length(values, term); lane++) {
                uint64_t word = (qc_random_next(&random) & 0x83ff87ff) | 0x3c003800;
                values->rows[term][lane] = (qc_is_exec_input(self->terms, term) ? UINT32_MAX : word) &
                                           qc_mask(qc_width(self->terms, term));
            }
        }
        qc_memory_reset(values->memory, wave);
        run_setting(self, setting, values);
        failures += (unsigned)__builtin_popcountll(qc_lanes_where(values, self->subject->question->fails));
    }
    return failures;
}

/* A solver is slow to tell a fused sum from another, so the first setting is the best on some random waves.
 */
static const bool *guess_setting(const judge *self) {
    if (!has_choice_of_fusing(self))
        return NULL;
    qc_valuation *values = qc_valuation_new(self->arena, self->terms, &self->subject->question->fails, 1);
    bool *setting = QC_NEW_ARRAY(self->arena, bool, self->choices.count);
    const bool *best = NULL;
    unsigned fewest = UINT_MAX;
    qc_budget budget = qc_budget_within(self->budget, qc_milliseconds_left(self->budget) / 8);
    for (unsigned number = 0; number < MOST_SETTINGS && fewest && !qc_is_spent(budget); number++) {
        unsigned failures =
            make_setting(self, number, setting) ? count_failures(self, setting, values, fewest) : UINT_MAX;
        if (failures < fewest) {
            fewest = failures;
            best = qc_copy(self->arena, setting, self->choices.count);
        }
    }
    return best;
}

static bool learn_from(judge *self, const qc_model *model) {
    const qc_term roots[] = {self->subject->question->fails, self->subject->question->defined};
    qc_valuation *input = qc_valuation_new(self->arena, self->terms, roots, QC_COUNT(roots));
    qc_valuation_take(input, model);
    QC_PUSH(self->arena, &self->inputs, input);
    const bool *setting = self->settings.count == 1 ? find_setting(self, 0) : NULL;
    if (setting) {
        self->settings.items[0] = setting;
        return true;
    }
    setting = find_setting(self, self->inputs.count - 1);
    if (setting)
        QC_PUSH(self->arena, &self->settings, setting);
    return setting != NULL;
}

/* ---- Questions ---- */

/* No sequence reads an operand by its name, so the words of one serve as free values. */
static qc_term free_load(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    (void)original;
    qc_map *words = context;
    if (node->operation != QC_LOAD || words->count > UINT16_MAX)
        return QC_NO_TERM;
    const uint64_t key[] = {node->operands[0], node->width, node->value};
    const qc_term *word = qc_map_find(words, key, sizeof key);
    if (!word) {
        qc_term input =
            qc_input(terms, QC_AT_S0, (unsigned)words->count, qc_is_varying(terms, node->operands[0]));
        word = qc_copy(words->arena, &input, sizeof input);
        qc_map_add(words, key, sizeof key, word);
    }
    return qc_extract(terms, *word, 0, node->width);
}

/* A solver pays for each pair of bytes that are loaded, and for the assumption. Most proofs need neither, so
 * they are first tried with a free value for each load, without the assumption and then with it. */
static qc_decision try_without_memory(const judge *self, const qc_term *roots) {
    qc_map words = {.arena = self->arena};
    qc_term relaxed[] = {roots[0], roots[1]};
    qc_rebuild(self->terms, self->terms, relaxed, QC_COUNT(relaxed), free_load, &words);
    qc_decision decision = {.finding = QC_SOMETIMES};
    for (unsigned i = 0; words.count && i < 2 && decision.finding == QC_SOMETIMES; i++) {
        qc_budget budget = qc_budget_within(self->budget, qc_milliseconds_left(self->budget) / 3);
        decision = qc_decide(self->arena, self->terms, i ? relaxed[0] : QC_NO_TERM, relaxed[1],
                             (qc_decide_options){.budget = budget, .brief = true});
    }
    return decision;
}

static qc_decision decide(judge *self, qc_term assumption, qc_term condition, bool brief) {
    qc_term roots[] = {assumption, condition};
    qc_ll_normalise(self->terms, roots, QC_COUNT(roots));
    qc_decision decision = try_without_memory(self, roots);
    if (decision.finding != QC_NEVER)
        decision = qc_decide(self->arena, self->terms, roots[0], roots[1],
                             (qc_decide_options){.budget = self->budget, .brief = brief});
    if (decision.finding == QC_NEVER && decision.method > self->verdict.method)
        self->verdict.method = decision.method;
    return decision;
}

static qc_decision ask_whether_it_fails(judge *self) {
    qc_term assumption = qc_constant(self->terms, 1, 1), fails = assumption;
    for (size_t i = 0; i < self->settings.count; i++) {
        qc_term roots[] = {self->subject->question->defined, self->subject->question->fails};
        apply_setting(self, self->settings.items[i], roots, QC_COUNT(roots));
        assumption = qc_and(self->terms, assumption, roots[0]);
        fails = qc_and(self->terms, fails, roots[1]);
    }
    return decide(self, assumption, fails, false);
}

static void give_up(judge *self, qc_verdict_kind kind, const char *reason) {
    self->verdict.kind = kind;
    self->verdict.method = QC_METHOD_NONE;
    self->verdict.reason = reason;
}

static bool report(judge *self, const qc_decision *decision) {
    self->verdict.counterexample = qc_ll_witness(self->subject, &decision->model);
    if (!self->verdict.counterexample)
        return false;
    self->verdict.kind = QC_DIFFERENT;
    self->verdict.method = decision->method;
    self->verdict.reason = qc_format(self->arena, "the IR does not allow what the code leaves in %s",
                                     self->verdict.counterexample->actual.name);
    return true;
}

/* Lanes that store to one place race, so the input is sought again with one lane alone. */
static void look_for_sure_failure(judge *self, const char *otherwise) {
    qc_terms *terms = self->terms;
    qc_term roots[] = {self->subject->question->settled, self->subject->question->surely_fails};
    apply_setting(self, NULL, roots, QC_COUNT(roots));
    qc_decision decision = decide(self, roots[0], roots[1], false);
    if (decision.finding == QC_SOMETIMES && report(self, &decision))
        return;
    if (decision.finding == QC_SOMETIMES) {
        qc_term exec = qc_sequence_mask(self->subject->entry->start, QC_SGPR_EXEC);
        decision =
            decide(self, qc_and(terms, roots[0], qc_binary_with(terms, QC_EQUAL, exec, 1)), roots[1], false);
        if (decision.finding == QC_SOMETIMES && report(self, &decision))
            return;
        otherwise = "the code seems to differ, but not when that input is run on the emulator";
    }
    give_up(self, QC_UNKNOWN, otherwise);
}

/* Why some path that can be taken was not followed to its end, or NULL. A proof speaks only of the others. */
static const char *find_unfollowed(judge *self, qc_verdict_kind *kind) {
    const qc_ll_question *question = self->subject->question;
    const qc_execution *run = self->subject->run;
    for (size_t i = 0; i <= run->stops.count; i++) {
        qc_term reached = i ? question->stops[i - 1] : question->ir_goes_on;
        if (qc_is(self->terms, reached, 0))
            continue;
        qc_decision decision = decide(self, question->possible, reached, true);
        if (decision.finding == QC_NEVER)
            continue;
        bool is_refused = i && !run->stops.items[i - 1].is_limit && decision.finding == QC_SOMETIMES;
        *kind = is_refused ? QC_UNSUPPORTED : QC_UNKNOWN;
        if (!i)
            return qc_format(self->arena, "a loop of the IR may go round more than %d times",
                             QC_LL_MOST_TURNS);
        return decision.finding == QC_SOMETIMES ? run->stops.items[i - 1].reason : decision.reason;
    }
    return NULL;
}

static void add_assumptions(qc_arena *arena, qc_strings *list, const qc_strings *more) {
    for (size_t i = 0; i < more->count; i++)
        qc_add_once(arena, list, more->items[i]);
}

static void list_assumptions(judge *self) {
    const qc_ll_case *subject = self->subject;
    qc_arena *arena = self->arena;
    qc_strings *list = &self->verdict.assumes;
    QC_PUSH(arena, list,
            qc_format(arena, "a wave of %u lanes, some of them active, with MODE 0x%" PRIx32,
                      self->terms->lanes, subject->entry->mode));
    if (subject->source->footprints.count)
        QC_PUSH(arena, list, "no work-item races with another, and no load faults");
    if (subject->source->choices.count)
        QC_PUSH(arena, list, "a NaN that an operation makes may have any payload");
    add_assumptions(arena, list, &subject->source->assumptions);
    add_assumptions(arena, list, &subject->run->assumptions);
    for (size_t i = 0; i < subject->run->approximate.count; i++)
        qc_add_once(arena, list, qc_ll_approximation(arena, subject->run->approximate.items[i]));
}

static void judge_followed_paths(judge *self) {
    QC_PUSH(self->arena, &self->settings, guess_setting(self));
    for (unsigned round = 1;; round++) {
        qc_decision decision = ask_whether_it_fails(self);
        if (decision.finding == QC_UNDECIDED)
            give_up(self, QC_UNKNOWN, decision.reason);
        if (decision.finding != QC_SOMETIMES || report(self, &decision))
            return;
        if (round == MOST_ROUNDS || !self->choices.count || !learn_from(self, &decision.model))
            break;
    }
    look_for_sure_failure(
        self, "the code differs from one result that the IR allows, at inputs where it allows others too");
}

qc_validation qc_ll_judge(const qc_ll_case *subject, qc_budget budget) {
    judge self = {subject, subject->entry->arena, subject->entry->terms,
                  qc_budget_within(budget, qc_milliseconds_left(budget) / 2),
                  .verdict = {.kind = QC_EQUIVALENT, .method = subject->question->method}};
    list_assumptions(&self);
    find_choices(&self);
    qc_verdict_kind kind = QC_UNKNOWN;
    const char *unfollowed = find_unfollowed(&self, &kind);
    /* Without hope of a proof, a short search for a counterexample is all that is left. */
    self.budget = unfollowed ? qc_budget_within(budget, SHORT_SEARCH) : budget;
    judge_followed_paths(&self);
    if (unfollowed && self.verdict.kind != QC_DIFFERENT)
        give_up(&self, kind, unfollowed);
    if (self.verdict.kind == QC_EQUIVALENT && qc_is(self.terms, subject->source->undefined, 1))
        self.verdict.reason = "the IR's behaviour is undefined on every input, so any code would be";
    return self.verdict;
}
