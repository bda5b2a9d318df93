/* What the unit tests share: cmocka, and the place of the manuals and vectors. */
#ifndef QC_TESTS_SUPPORT_TEST_H
#define QC_TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/arena.h"

/* The path of a file under $QCODE_SHARED. If the file is absent, says so and skips the running test. */
const char *test_shared_file(qc_arena *arena, const char *relative_path);

/* The name of an ISA's manual if that has been imported, and else that of its core model. */
const char *test_isa_at_hand(qc_arena *arena, const char *isa);
/* Skips the running test, and says so, unless a manual has been imported. */
void test_require_manual(const char *isa);
/* Whether QCODE_EXHAUSTIVE=1 asks for the whole of a test that is usually sampled. */
bool test_is_exhaustive(void);

/* A group's set-up and tear-down, which make its state an arena. */
int test_make_arena(void **state);
int test_free_arena(void **state);

#endif
