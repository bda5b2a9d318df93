/* Abandoning work under a guard: what it reports, and what it lets go of. */
#include "base/guard.h"

#include <assert.h>
#include <string.h>

#include "base/pool.h"
#include "smt/encode.h"
#include "support/test.h"

static void count_release(void *count) {
    ++*(int *)count;
}

static void hold_and_exhaust(void *released) {
    qc_arena *arena = qc_arena_new();
    qc_arena_on_free(arena, count_release, released);
    qc_cleanup cleanup;
    qc_cleanup_start(&cleanup, count_release, released);
    qc_allocate(arena, SIZE_MAX, 2);
    qc_cleanup_end(&cleanup);
}

static void a_failure_releases_what_the_work_held(void **state) {
    (void)state;
    int released = 0;
    qc_failure failure;
    assert_false(qc_guard(NULL, hold_and_exhaust, &released, &failure));
    assert_string_equal(failure.message, "out of memory");
    assert_int_equal(released, 2);

    qc_owner owner = {0};
    assert_false(qc_guard(&owner, hold_and_exhaust, &released, &failure));
    assert_int_equal(released, 3);
    qc_owner_free_all(&owner);
    assert_int_equal(released, 4);
}

static void make_arena(void *released) {
    qc_arena_on_free(qc_arena_new(), count_release, released);
}

static void succeed_and_then_fail(void *released) {
    qc_failure failure;
    if (qc_guard(NULL, make_arena, released, &failure) && *(int *)released == 0)
        qc_internal_error("step %d", 2);
}

static void an_inner_guard_leaves_its_arenas_to_the_outer(void **state) {
    (void)state;
    int released = 0;
    qc_failure failure;
    assert_false(qc_guard(NULL, succeed_and_then_fail, &released, &failure));
    assert_string_equal(failure.message, "internal error: step 2");
    assert_int_equal(released, 1);
}

static void fail_with_lock(void *mutex) {
    qc_lock(mutex);
    qc_internal_error("half done");
}

static void take_lock(void *mutex) {
    qc_lock(mutex);
    qc_unlock(mutex);
}

static void a_lock_passes_its_holders_failure_on(void **state) {
    (void)state;
    qc_mutex mutex = {0};
    qc_failure first, second;
    assert_true(qc_guard(NULL, take_lock, &mutex, &first));
    assert_false(qc_guard(NULL, fail_with_lock, &mutex, &first));
    assert_false(qc_guard(NULL, take_lock, &mutex, &second));
    assert_string_equal(second.message, "internal error: half done");
}

static void expect_something(void *something) {
    assert(something != NULL);
}

static void an_assertion_names_itself(void **state) {
    (void)state;
    qc_failure failure;
    assert_false(qc_guard(NULL, expect_something, NULL, &failure));
    assert_true(qc_starts_with(failure.message, "internal error: guard.c:"));
    assert_non_null(strstr(failure.message, "expect_something expected something != NULL"));
}

static void misbehave(void *context, size_t item, qc_text *out) {
    (void)context;
    if (item == 0)
        qc_allocate(out->arena, 1, 1U << 30);
    if (item == 1) {
        Z3_model empty;
        Z3_context z3 = qc_z3_open(&empty);
        Z3_mk_bvadd(z3, qc_z3_number(z3, 8, 1), qc_z3_number(z3, 16, 1));
    }
    qc_text_add(out, "done");
}

static void a_worker_says_why_it_failed(void **state) {
    (void)state;
    qc_arena *arena = qc_arena_new();
    const qc_pool pool = {.jobs = 1, .memory = 500U << 20, .work = misbehave};
    const qc_pool_result *results = qc_pool_run(arena, &pool, 3);
    assert_int_equal(results[0].status, QC_POOL_CRASHED);
    assert_string_equal(results[0].reason, "the worker failed: out of memory");
    assert_int_equal(results[1].status, QC_POOL_CRASHED);
    assert_true(qc_starts_with(results[1].reason, "the worker failed: internal error: Z3: "));
    assert_non_null(strstr(results[1].reason, "BitVec 8"));
    assert_string_equal(results[2].bytes, "done");
    qc_arena_free(arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_failure_releases_what_the_work_held),
                                       cmocka_unit_test(an_inner_guard_leaves_its_arenas_to_the_outer),
                                       cmocka_unit_test(a_lock_passes_its_holders_failure_on),
                                       cmocka_unit_test(an_assertion_names_itself),
                                       cmocka_unit_test(a_worker_says_why_it_failed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
