/* The interpreter, native kernels and Z3's encoding on the manuals' instructions, in both readings, with
 * default modifiers and any MODE. A program that has been seen is not run again, and only one in four is run
 * unless QCODE_EXHAUSTIVE=1. Z3 computes one lane, and leaves out the largest matrix products. */
#include "support/agreement.h"
#include "support/random_program.h"
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "eval/state.h"
#include "isa/library.h"
#include "smt/run.h"

enum { BATCH = 48, ONE_IN = 4, NATIVE_RUNS = 6, LARGEST_FOR_Z3 = 20000 };

typedef struct {
    qc_map seen; /* hashes of listings */
    qc_random random;
    qc_z3_runner *z3;
    size_t programs;
} survey;

static void z3_agrees(survey *all, test_pair *pair, const qc_instruction *instruction) {
    qc_interpreter *one_lane = qc_interpreter_new(pair->arena, pair->program);
    unsigned lane = qc_random_below(&all->random, pair->program->terms->lanes);
    qc_interpreter_choose_lanes(one_lane, (uint64_t)1 << lane);
    pair->before->sgpr[QC_SGPR_EXEC + lane / 32] |= 1U << lane % 32;
    *pair->expected = *pair->actual = *pair->before;
    qc_memory_reset(pair->expected_memory, 1);
    qc_memory_reset(pair->actual_memory, 1);
    qc_memory_attach(pair->expected_memory, pair->expected);
    qc_memory_attach(pair->actual_memory, pair->actual);
    qc_status expected = qc_interpret(one_lane, pair->expected, instruction);
    if (qc_z3_run(all->z3, one_lane, pair->actual, instruction) != expected ||
        memcmp(pair->expected, pair->actual, offsetof(qc_wave, host)) != 0 ||
        !qc_memory_equal(pair->expected_memory, pair->actual_memory, NULL))
        fail_msg("Z3 and the interpreter disagree on %s", pair->program->name);
}

static void run_batch(survey *all, const qc_lowered *const *lowered, size_t count) {
    const qc_program *programs[BATCH] = {0};
    qc_kernel *kernels[BATCH];
    for (size_t i = 0; i < count; i++)
        programs[i] = &lowered[i]->program;
    qc_jit *jit = test_compile((qc_host_target){0}, programs, count, kernels);
    for (size_t i = 0; i < count; i++) {
        test_pair pair = test_new_pair(qc_arena_new(), programs[i], kernels[i]);
        qc_instruction instruction;
        qc_place_operands(&lowered[i]->signature, &instruction);
        bool is_large = qc_program_size(programs[i]) > LARGEST_FOR_Z3;
        for (unsigned run = 0; run < (is_large ? 1 : NATIVE_RUNS); run++) {
            test_random_wave(&all->random, pair.before);
            instruction.simm32 = (uint32_t)qc_random_next(&all->random);
            instruction.simm16 = (uint16_t)instruction.simm32;
            test_agree(&pair, &instruction, &all->random);
        }
        if (!is_large)
            z3_agrees(all, &pair, &instruction);
        qc_arena_free(pair.arena);
    }
    qc_jit_free(jit);
    all->programs += count;
}

static bool is_chosen(survey *all, qc_arena *scratch, const qc_program *program) {
    qc_text listing = {.arena = scratch};
    qc_program_print(program, &listing);
    const char *hash = qc_sha256(all->seen.arena, qc_text_string(&listing), listing.length);
    bool is_new = !qc_map_get(&all->seen, hash);
    qc_map_put(&all->seen, hash, hash);
    return is_new && (test_is_exhaustive() || qc_random_below(&all->random, ONE_IN) == 0);
}

static bool is_alu(const qc_entry *entry) {
    return (qc_starts_with(entry->format, "SOP") && !qc_equal(entry->format, "SOPP")) ||
           (qc_starts_with(entry->format, "VOP") && !qc_starts_with(entry->format, "VOPD"));
}

static void run_isa(survey *all, const qc_isa *isa) {
    size_t alu = 0, printed_alu = 0;
    for (size_t next = 0; next < isa->manual->entries.count;) {
        qc_arena *arena = qc_arena_new();
        const qc_lowered *batch[BATCH];
        size_t count = 0;
        for (; count + 2 <= BATCH && next < isa->manual->entries.count; next++) {
            const qc_subject *subject = qc_subject_of(arena, isa, &isa->manual->entries.items[next]);
            for (qc_reading reading = QC_READING_CORRECTED; reading <= QC_READING_PRINTED; reading++) {
                const char *reason;
                batch[count] = qc_lower_subject(
                    arena, subject, &(qc_lower_options){.reading = reading, .default_modifiers = true}, NULL);
                bool runs = qc_support_of(batch[count], &reason) != QC_LEVEL_NONE;
                bool counts =
                    reading == QC_READING_PRINTED && is_alu(subject->entry) && subject->printed.count;
                alu += counts;
                printed_alu += counts && runs;
                count += runs && is_chosen(all, arena, &batch[count]->program);
            }
        }
        run_batch(all, batch, count);
        qc_arena_free(arena);
    }
    print_message("%s: %zu of %zu printed ALU texts have a program\n", isa->name, printed_alu, alu);
    assert_true(printed_alu * 100 >= alu * 95);
}

static void back_ends_agree(void **state) {
    (void)state;
    qc_diagnostics diagnostics = {.arena = qc_arena_new()};
    survey all = {.seen = {.arena = diagnostics.arena}, .z3 = qc_z3_runner_new()};
    qc_strings names = qc_library_names(diagnostics.arena);
    if (names.count == 0) {
        print_message("no manual has been imported, so only the core models are run\n");
        names = qc_core_names(diagnostics.arena);
    }
    for (size_t i = 0; i < names.count; i++) {
        const qc_isa *isa = qc_isa_open(diagnostics.arena, names.items[i], NULL, &diagnostics);
        assert_non_null(isa);
        run_isa(&all, isa);
    }
    print_message("%zu different programs\n", all.programs);
    assert_true(all.programs >= 20);
    qc_z3_runner_free(all.z3);
    qc_arena_free(diagnostics.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(back_ends_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
