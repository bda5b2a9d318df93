/* Runs a native kernel beside the reference interpreter, and fails the test unless they agree. */
#ifndef QC_TESTS_SUPPORT_AGREEMENT_H
#define QC_TESTS_SUPPORT_AGREEMENT_H

#include "base/random.h"
#include "codegen/jit.h"
#include "eval/interpret.h"
#include "eval/memory.h"

typedef struct {
    qc_arena *arena;
    const qc_program *program;
    qc_interpreter *interpreter;
    qc_kernel *kernel;
    qc_wave *before, *expected, *actual;
    qc_memory *expected_memory, *actual_memory;
} test_pair;

qc_jit *test_compile(qc_host_target target, const qc_program *const *programs, size_t count,
                     qc_kernel **kernels);
test_pair test_new_pair(qc_arena *arena, const qc_program *program, qc_kernel *kernel);
/* Runs both on the registers of `before` and a random memory, twice, so that the second run has windows. The
 * kernel gets a random floating-point environment, which it must leave as it was. Returns the first status.
 */
qc_status test_agree(test_pair *pair, const qc_instruction *instruction, qc_random *random);
/* Runs both once, on `expected` and `actual` as they are. */
qc_status test_agree_once(test_pair *pair, const qc_instruction *instruction, qc_random *random);

#endif
