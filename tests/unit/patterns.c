/* The shortcuts of matching change no answer of the C library's fnmatch. */
#include <fnmatch.h>

#include "base/random.h"
#include "isa/pattern.h"
#include "support/test.h"

static const char *random_text(qc_arena *arena, qc_random *random, const char *const *pieces,
                               unsigned choices) {
    qc_text text = {.arena = arena};
    for (unsigned left = qc_random_below(random, 6); left > 0; left--)
        qc_text_add(&text, pieces[qc_random_below(random, choices)]);
    return qc_text_string(&text);
}

static void patterns_fit_as_in_fnmatch(void **state) {
    static const char *const letters[] = {"A", "b", "B", "_", "1"};
    static const char *const pieces[] = {
        "a",    "B",          "_",    "1",    "*",  "?", "@(A|B)", "@(AB|_|)", "@(1?(A|B)|B)",
        "?(A)", "@([|)A]|B)", "!(A)", "[AB]", "@(", "|", ")",      "\\A",      "@(1*|B_)"};
    qc_random random = {1};
    unsigned fitting = 0;
    for (unsigned i = 0; i < 100000; i++) {
        const char *pattern = random_text(*state, &random, pieces, QC_COUNT(pieces));
        const char *name = random_text(*state, &random, letters, QC_COUNT(letters));
        bool fits = fnmatch(pattern, name, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
        if (qc_pattern_fits(pattern, name) != fits)
            fail_msg("'%s' against '%s'", pattern, name);
        if (fits && qc_pairs_in_pattern(pattern) & ~qc_pairs_in_name(name))
            fail_msg("the pairs of '%s' rule out '%s'", pattern, name);
        fitting += fits;
    }
    assert_true(fitting > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(patterns_fit_as_in_fnmatch)};
    return cmocka_run_group_tests(tests, test_make_arena, test_free_arena);
}
