/* The pool of worker processes. */
#include "base/pool.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/test.h"

static void misbehave(void *context, size_t item, qc_text *out) {
    (void)context;
    if (item == 1)
        abort();
    if (item == 2)
        pause();
    if (item == 3 && mmap(NULL, 1U << 30, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
        qc_text_add(out, "refused");
    if (item > 3)
        qc_text_format(out, "%*zu", 1000000, item);
}

static void a_bad_item_costs_only_itself(void **state) {
    (void)state;
    qc_arena *arena = qc_arena_new();
    const qc_pool_result *results = qc_pool_run(arena, &(qc_pool){2, 1000, 200U << 20, .work = misbehave}, 8);
    assert_true(results[0].status == QC_POOL_DONE && results[0].length == 0);
    assert_int_equal(results[1].status, QC_POOL_CRASHED);
    assert_int_equal(results[2].status, QC_POOL_TIMED_OUT);
    assert_string_equal(results[3].bytes, "refused");
    for (size_t i = 4; i < 8; i++)
        assert_true(results[i].length == 1000000 && results[i].bytes[999999] == (char)('0' + i));
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    qc_arena_free(arena);
}

static void report_and_hang(void *context, size_t item, qc_text *out) {
    (void)item;
    (void)out;
    if (write(*(int *)context, "", 1) == 1)
        pause();
}

/* The pipe ends only when the worker, which holds it open, has gone. */
static void workers_die_with_their_parent(void **state) {
    (void)state;
    int ends[2];
    char byte;
    assert_int_equal(pipe(ends), 0);
    pid_t parent = fork();
    assert_true(parent >= 0);
    if (parent == 0) {
        qc_pool_run(qc_arena_new(), &(qc_pool){1, 0, 0, report_and_hang, .context = &ends[1]}, 1);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    alarm(30);
    assert_int_equal(read(ends[0], &byte, 1), 1);
    kill(parent, SIGKILL);
    waitpid(parent, NULL, 0);
    assert_int_equal(read(ends[0], &byte, 1), 0);
    alarm(0);
    close(ends[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_bad_item_costs_only_itself),
                                       cmocka_unit_test(workers_die_with_their_parent)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
