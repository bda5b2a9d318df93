/* When a wave64 program can also serve wave32. semantics/native_instructions.c runs the handlers that do. */
#include "support/test.h"

#include "ir/wave_sizes.h"
#include "lower/lower.h"

static const qc_program *program_of(qc_arena *arena, const qc_isa *isa, const char *text, unsigned lanes) {
    const qc_source *source = qc_copy(arena, &(qc_source){"test", text, 1, 0}, sizeof *source);
    const qc_lowered *lowered = qc_lower_subject(arena, qc_subject_of_source(arena, isa, source),
                                                 &(qc_lower_options){.lanes = lanes}, NULL);
    if (lowered->reason)
        fail_msg("%s: %s", text, lowered->reason);
    return &lowered->program;
}

static bool serves(const char *text, qc_high_words *high) {
    qc_diagnostics diagnostics = {.arena = qc_arena_new()};
    qc_arena *arena = diagnostics.arena;
    const qc_isa *isa = qc_isa_open(arena, "core-rdna4", NULL, &diagnostics);
    assert_non_null(isa);
    bool result = qc_serves_wave32(program_of(arena, isa, text, 64), program_of(arena, isa, text, 32), high);
    qc_arena_free(arena);
    return result;
}

static void only_masks_have_high_words(void **state) {
    (void)state;
    qc_high_words high;
    assert_true(serves("D0.u64 = S0.u64 + 1ULL; VCC.u64[laneId] = S0.u64 == 5ULL", &high));
    for (qc_location at = 0; at < QC_LOCATION_COUNT; at++) {
        assert_int_equal(high.read[at], at == QC_AT_EXEC);
        assert_int_equal(high.written[at], at == QC_AT_VCC_OUT);
    }
}

static void a_text_that_minds_the_size_is_refused(void **state) {
    (void)state;
    static const char *const texts[] = {
        "D0.u32 = WAVE64 ? S0.u32 : S0.u32 + 1U",
        "D0.u32 = WAVE64 ? S0.u32 : S1.u32",
        "if WAVE64 then D0.u32 = S0.u32 endif",
        "if WAVE32 then D0.u32 = S0.u32 endif",
        "D0.u32 = S0.u32; if WAVE64 then SCC = 1'1U endif",
        "MEM[S0.u64].u32 = WAVE64 ? 1U : 2U",
        "if WAVE64 then MEM[S0.u64].u32 = 1U endif",
    };
    qc_high_words high;
    for (size_t i = 0; i < QC_COUNT(texts); i++)
        if (serves(texts[i], &high))
            fail_msg("%s", texts[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_masks_have_high_words),
                                       cmocka_unit_test(a_text_that_minds_the_size_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
