/* An error of Z3's is reported as what it is. */
#include <string.h>

#include "base/guard.h"
#include "smt/encode.h"
#include "support/test.h"

static void add_unlike_widths(void *z3) {
    Z3_mk_bvadd(z3, qc_z3_number(z3, 8, 1), qc_z3_number(z3, 16, 1));
}

static void run_out_of_memory(void *z3) {
    Z3_set_error(z3, Z3_MEMOUT_FAIL);
}

static qc_failure failure_of(void (*work)(void *z3)) {
    Z3_model empty;
    Z3_context z3 = qc_z3_open(&empty);
    qc_failure failure = {""};
    assert_false(qc_guard(NULL, work, z3, &failure));
    qc_z3_close(z3, empty);
    return failure;
}

static void only_a_lack_of_memory_is_called_so(void **state) {
    (void)state;
    qc_failure failure = failure_of(add_unlike_widths);
    assert_true(qc_starts_with(failure.message, "internal error: Z3: "));
    assert_non_null(strstr(failure.message, "bvadd"));
    failure = failure_of(run_out_of_memory);
    assert_string_equal(failure.message, "out of memory");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_lack_of_memory_is_called_so)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
