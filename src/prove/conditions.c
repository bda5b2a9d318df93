/* The search starts from all the conditions on values, with or without an exchange, and drops those that are
 * not needed. Testing alone guesses which they are, so that usually only the outcome needs a proof. */
#include "prove/conditions.h"

#include "prove/answers.h"
#include "prove/loosen.h"
#include "prove/settle.h"
#include "prove/testing.h"

enum { EXCHANGES = QC_EXCHANGE_SOURCES | QC_EXCHANGE_DATA };

typedef bool condition_test(const qc_miter *miter, unsigned conditions);

static bool passes(const qc_miter *miter, unsigned conditions, bool natively) {
    qc_term asked = qc_miter_question(miter, conditions).may_differ;
    if (!asked || qc_is(miter->terms, asked, 0))
        return asked != QC_NO_TERM;
    qc_search *search = qc_search_new(miter, asked);
    qc_model model;
    bool fails = qc_search_next(search, natively, &model);
    qc_search_free(search);
    return !fails;
}

static bool passes_tests(const qc_miter *miter, unsigned conditions) {
    return passes(miter, conditions, false);
}

/* With accesses, compiling the tests takes as long as the solver does. */
static bool passes_thorough_tests(const qc_miter *miter, unsigned conditions) {
    return passes(miter, conditions, miter->programs[0].accesses.count == 0);
}

static bool prove_under(const qc_miter *miter, qc_term asked, unsigned conditions) {
    if (qc_suits_diagrams(miter, asked))
        asked = qc_without_settled_tests(miter, asked, conditions);
    if (qc_is(miter->terms, asked, 0) || qc_ask_diagrams(miter, asked))
        return true;
    qc_answer_kind finding = qc_ask(miter, asked, true, QC_BOUNDED_EFFORT).finding;
    if (finding == QC_PERHAPS)
        finding = qc_ask(miter, asked, false, QC_BOUNDED_EFFORT).finding;
    return finding == QC_NEVER;
}

/* For conditions that pass the tests. */
static bool is_proved(const qc_miter *miter, unsigned conditions) {
    qc_term asked = qc_miter_question(miter, conditions).may_differ;
    if (!asked || qc_is(miter->terms, asked, 0))
        return asked != QC_NO_TERM;
    bool is_new, *proved = qc_recall(miter, "never", asked, sizeof *proved, &is_new);
    if (is_new)
        *proved = prove_under(miter, asked, conditions);
    return *proved;
}

static bool holds(const qc_miter *miter, unsigned conditions) {
    return passes_thorough_tests(miter, conditions) && is_proved(miter, conditions);
}

static unsigned drop_needless(const qc_miter *miter, unsigned conditions, condition_test *suffices) {
    static const unsigned droppable[] = {QC_NO_DENORMALS, QC_NO_ZEROS, QC_IGNORE_FLAGS, QC_NO_NANS};
    for (size_t i = 0; i < QC_COUNT(droppable); i++) {
        unsigned fewer = conditions & ~droppable[i];
        if (fewer && fewer != conditions && suffices(miter, fewer))
            conditions = fewer;
    }
    return conditions;
}

/* As few of some conditions as are proved to suffice, or 0. They pass the tests. */
static unsigned find_fewest(const qc_miter *miter, unsigned conditions) {
    unsigned guess = drop_needless(miter, conditions, passes_tests);
    if (!passes_thorough_tests(miter, guess)) {
        if (guess == conditions || !passes_thorough_tests(miter, conditions))
            return 0;
        guess = drop_needless(miter, conditions, passes_thorough_tests);
    }
    if (is_proved(miter, guess))
        return guess;
    return is_proved(miter, conditions) ? drop_needless(miter, conditions, holds) : 0;
}

/* The two readings of a pair often ask the same question, and so do its causes. */
static unsigned fewest_of(const qc_miter *miter, unsigned conditions) {
    qc_term without = qc_miter_question(miter, conditions & EXCHANGES).may_differ;
    if (!without || !passes_tests(miter, conditions))
        return 0;
    bool is_new;
    const char *topic = qc_format(miter->arena, "fewest of %u", conditions);
    unsigned *fewest = qc_recall(miter, topic, without, sizeof *fewest, &is_new);
    if (is_new)
        *fewest = find_fewest(miter, conditions);
    return *fewest && is_proved(miter, *fewest) ? *fewest : 0;
}

unsigned qc_find_equal_when(const qc_miters *miters) {
    static const unsigned exchanges[] = {0, QC_EXCHANGE_SOURCES, QC_EXCHANGE_DATA};
    const qc_miter *first = miters->items[0];
    if (!qc_is_small_miter(first))
        return 0;
    unsigned useful = qc_miter_conditions(first);
    for (size_t i = 0; i < QC_COUNT(exchanges); i++) {
        unsigned all = (useful & (QC_EXCHANGE_SOURCES - 1)) | exchanges[i];
        if (!all || (all & ~useful))
            continue;
        unsigned conditions = fewest_of(first, all);
        if (conditions && (miters->count == 1 || is_proved(miters->items[1], conditions)))
            return conditions;
    }
    return 0;
}
