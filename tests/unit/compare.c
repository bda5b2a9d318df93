/* Proofs in the caller's own process, and their records as bytes. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/guard.h"
#include "base/pool.h"
#include "isa/manual.h"
#include "prove/diff.h"
#include "record/json.h"
#include "support/test.h"

static unsigned forks;

static void count_fork(void) {
    forks++;
}

static const qc_isa *toy_isa(qc_arena *arena, const char *name, const char *entries) {
    qc_diagnostics diagnostics = {.arena = arena};
    const char *text = qc_format(arena, "qcode-isa 1\nname %s\nlike rdna4\n%send\n", name, entries);
    const qc_manual *manual = qc_manual_read(arena, name, text, &diagnostics);
    assert_non_null(manual);
    const qc_isa *isa = qc_isa_from_manual(arena, manual, NULL, &diagnostics);
    assert_non_null(isa);
    return isa;
}

static const qc_comparison *compare_texts(qc_arena *arena, const char *a, const char *b,
                                          const qc_prove_options *options, qc_diagnostics *diagnostics) {
    const qc_isa *isa = toy_isa(arena, "toy", "instruction V_ONE VOP1 1\n");
    const qc_source sources[] = {{"a.qc", a, 1, 0}, {"b.qc", b, 1, 0}};
    return qc_compare(arena, qc_subject_of_source(arena, isa, &sources[0]),
                      qc_subject_of_source(arena, isa, &sources[1]), options, diagnostics);
}

static void a_pair_is_proved_without_a_fork(void **state) {
    static const char plain[] = "D0.u32 = S0.u32";
    static const char odd[] = "D0.u32 = S0.u32 * 3U == 0x369d0368U ? 7U : S0.u32";
    qc_arena *arena = *state;
    qc_diagnostics diagnostics = {.arena = arena};
    qc_prove_options options = {.milliseconds = QC_DEFAULT_MILLISECONDS};
    forks = 0;
    const qc_verdict *verdict = &compare_texts(arena, plain, odd, &options, &diagnostics)->verdict;
    assert_int_equal(verdict->kind, QC_DIFFERENT);
    const qc_state_name source = qc_location_name(QC_AT_S0, QC_OWN_LANE);
    assert_int_equal(qc_value_named(&verdict->counterexample->inputs, &source)->bits->words[0], 0x12345678);
    const qc_difference *difference = &verdict->counterexample->differences.items[0];
    assert_int_equal(difference->values[1].bits->words[0], 7);
    assert_string_equal(difference->writers[0].items[0].text, plain);

    const char *assumed[] = {"S0.u32 < 100U", "S0.u32 > 200U"};
    assert_true(qc_read_assumptions(arena, "assumed", &(qc_strings){assumed, 1, 1}, &options, &diagnostics));
    assert_int_equal(compare_texts(arena, plain, odd, &options, &diagnostics)->verdict.kind, QC_EQUIVALENT);
    assert_true(qc_read_assumptions(arena, "assumed", &(qc_strings){assumed, 2, 2}, &options, &diagnostics));
    assert_null(compare_texts(arena, plain, odd, &options, &diagnostics));
    assert_non_null(strstr(qc_first_error(&diagnostics), "can never hold"));
    assert_int_equal(forks, 0);
}

static void a_hard_question_ends_when_its_time_is_up(void **state) {
    qc_diagnostics diagnostics = {.arena = *state};
    forks = 0;
    const qc_comparison *comparison =
        compare_texts(*state, "D0.u32 = S0.u32 * (S1.u32 | S2.u32) + S0.u32 * (S1.u32 & S2.u32)",
                      "D0.u32 = S0.u32 * S1.u32 + S0.u32 * S2.u32",
                      &(qc_prove_options){.solver_only = true, .milliseconds = 50}, &diagnostics);
    assert_int_equal(comparison->verdict.kind, QC_UNKNOWN);
    assert_non_null(strstr(comparison->verdict.reason, "timed out"));
    assert_int_equal(forks, 0);
}

static void assert_same(const qc_comparisons *a, const qc_comparisons *b) {
    assert_int_equal(a->count, b->count);
    for (size_t i = 0; i < a->count; i++) {
        json_t *first = qc_json_comparison(&a->items[i]), *second = qc_json_comparison(&b->items[i]);
        assert_true(json_equal(first, second));
        json_decref(first);
        json_decref(second);
    }
}

static void a_diff_is_the_same_with_workers_and_from_bytes(void **state) {
    qc_arena *arena = *state;
    const qc_isa *a = toy_isa(arena, "a",
                              "instruction V_TWICE VOP1 1\n  code D0.u32 = S0.u32 * 2U\n"
                              "instruction V_LOW VOP1 2\n  code D0.f64 = S0.f64 < 1.0 ? S0.f64 : 1.0\n"
                              "instruction V_GONE VOP1 3\n  code D0.u32 = ~S0.u32\n");
    const qc_isa *b = toy_isa(arena, "b",
                              "instruction V_DOUBLE VOP1 4\n  code D0.u32 = S0.u32 + S0.u32\n"
                              "instruction V_LOW VOP1 2\n  code D0.f64 = S0.f64 > 1.0 ? 1.0 : S0.f64\n");
    qc_diff_options options = {
        .prove = {.milliseconds = QC_DEFAULT_MILLISECONDS}, .jobs = 1, .uncached = true};
    forks = 0;
    qc_comparisons own = qc_diff(arena, a, b, &options);
    assert_int_equal(forks, 0);
    assert_int_equal(own.count, 3);
    assert_int_equal(qc_outcome_of(&own.items[0]), QC_OUTCOME_RENAMED);
    assert_true(qc_encoding_changed(&own.items[0]));
    assert_int_equal(own.items[1].verdict.equal_when, QC_NO_NANS);
    assert_int_equal(qc_outcome_of(&own.items[2]), QC_OUTCOME_REMOVED);

    options.prove.forks = true;
    const qc_comparisons forked = qc_diff(arena, a, b, &options);
    assert_int_not_equal(forks, 0);
    assert_same(&own, &forked);

    qc_text bytes = {.arena = arena};
    qc_packer packer = qc_packer_to(&bytes);
    qc_pack_comparisons(&packer, &own);
    qc_comparisons unpacked = {0};
    packer = qc_packer_from(arena, bytes.bytes, bytes.length);
    qc_pack_comparisons(&packer, &unpacked);
    assert_ptr_equal(packer.next, packer.end);
    assert_same(&own, &unpacked);
}

static void fail_second(void *context, size_t item, qc_text *out) {
    (void)context;
    qc_text_add(out, "done");
    if (item == 1)
        qc_internal_error("on purpose");
}

static void an_item_that_fails_in_process_costs_only_itself(void **state) {
    const qc_pool_result *results =
        qc_pool_run(*state, &(qc_pool){.work = fail_second, .in_process = true}, 3);
    assert_int_equal(results[1].status, QC_POOL_CRASHED);
    assert_string_equal(results[1].reason, "internal error: on purpose");
    assert_string_equal(results[2].bytes, "done");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_pair_is_proved_without_a_fork),
                                       cmocka_unit_test(a_hard_question_ends_when_its_time_is_up),
                                       cmocka_unit_test(a_diff_is_the_same_with_workers_and_from_bytes),
                                       cmocka_unit_test(an_item_that_fails_in_process_costs_only_itself)};
    if (pthread_atfork(count_fork, NULL, NULL) != 0)
        return EXIT_FAILURE;
    return cmocka_run_group_tests(tests, test_make_arena, test_free_arena);
}
