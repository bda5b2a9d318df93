#include "support/agreement.h"

#include <string.h>

#include "support/random_program.h"
#include "support/test.h"

/* On another host, test_compile fails before any kernel runs. */
#if defined(__x86_64__)
#include <xmmintrin.h>
#define GET_ENVIRONMENT() _mm_getcsr()
#define SET_ENVIRONMENT(bits) _mm_setcsr(bits)
#else
#define GET_ENVIRONMENT() 0U
#define SET_ENVIRONMENT(bits) ((void)(bits))
#endif

qc_jit *test_compile(qc_host_target target, const qc_program *const *programs, size_t count,
                     qc_kernel **kernels) {
    qc_diagnostics diagnostics = {.arena = qc_arena_new()};
    qc_jit *jit = qc_jit_new(&diagnostics);
    if (!jit || !qc_jit_compile(jit, target, programs, count, kernels, &diagnostics))
        fail_msg("%s", qc_first_error(&diagnostics));
    qc_arena_free(diagnostics.arena);
    return jit;
}

test_pair test_new_pair(qc_arena *arena, const qc_program *program, qc_kernel *kernel) {
    qc_wave *waves = QC_NEW_ARRAY(arena, qc_wave, 3);
    return (test_pair){arena,
                       program,
                       qc_interpreter_new(arena, program),
                       kernel,
                       &waves[0],
                       &waves[1],
                       &waves[2],
                       qc_memory_new(arena, 1),
                       qc_memory_new(arena, 1)};
}

static void report(const test_pair *pair, const char *what) {
    qc_text listing = {.arena = pair->arena};
    qc_program_print(pair->program, &listing);
    for (unsigned i = 0, shown = 0; i < QC_VGPR_COUNT * QC_MAX_LANES && shown < 4; i++) {
        unsigned row = i / QC_MAX_LANES, lane = i % QC_MAX_LANES;
        uint32_t expected = pair->expected->vgpr[row][lane], actual = pair->actual->vgpr[row][lane];
        if (expected != actual && ++shown)
            print_error("v%u[%u] is 0x%08x, not 0x%08x\n", row, lane, actual, expected);
    }
    print_error("%.1000s", qc_text_string(&listing));
    print_error("\n%s in wave%u: the kernel and the interpreter differ in %s\n", pair->program->name,
                pair->program->terms->lanes, what);
    fail();
}

qc_status test_agree_once(test_pair *pair, const qc_instruction *instruction, qc_random *random) {
    qc_status expected = qc_interpret(pair->interpreter, pair->expected, instruction);
    unsigned usual = GET_ENVIRONMENT(),
             given = qc_random_below(random, 2) ? 0x1f80 : qc_random_below(random, 0x10000);
    SET_ENVIRONMENT(given);
    qc_status actual = pair->kernel(pair->actual, instruction);
    unsigned left = GET_ENVIRONMENT();
    SET_ENVIRONMENT(usual);
    if (actual != expected)
        report(pair, "status");
    if (left != given)
        report(pair, "the floating-point environment");
    if (!test_same_registers(pair->expected, pair->actual))
        report(pair, "registers");
    if (memcmp(&pair->expected->fault, &pair->actual->fault, sizeof pair->actual->fault) != 0)
        report(pair, "the record of a fault");
    if (!qc_memory_equal(pair->expected_memory, pair->actual_memory, NULL))
        report(pair, "memory");
    return actual;
}

qc_status test_agree(test_pair *pair, const qc_instruction *instruction, qc_random *random) {
    uint64_t seed = qc_random_next(random);
    *pair->expected = *pair->actual = *pair->before;
    qc_memory_reset(pair->expected_memory, seed);
    qc_memory_reset(pair->actual_memory, seed);
    qc_memory_attach(pair->expected_memory, pair->expected);
    qc_memory_attach(pair->actual_memory, pair->actual);
    qc_status status = test_agree_once(pair, instruction, random);
    if (pair->program->accesses.count) {
        memcpy(pair->expected, pair->before, offsetof(qc_wave, host));
        memcpy(pair->actual, pair->before, offsetof(qc_wave, host));
        test_agree_once(pair, instruction, random);
    }
    return status;
}
