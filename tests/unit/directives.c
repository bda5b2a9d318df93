/* The one reader of assembly's directives, which the assembler, annotate and the language server share. */
#include "asm/text.h"
#include "support/test.h"

#define TARGET(gpu) ".amdgcn_target \"amdgcn-amd-amdhsa--" gpu "\""

static void comments_and_strings_hold_no_directive(void **state) {
    static const char *const decoys[] = {
        "; " TARGET("gfx900"),
        "// " TARGET("gfx900"),
        "# " TARGET("gfx900"),
        "/* first line\n" TARGET("gfx900") "\n*/",
        ".ascii \".amdgcn_target gfx900 /*\"",
        ".amdgcn_target_of_old \"gfx900\"",
    };
    for (size_t i = 0; i < QC_COUNT(decoys); i++) {
        assert_null(qc_assembly_target(*state, decoys[i]));
        const char *text =
            qc_format(*state, "%s\r\nstart: /* x */\t%s ; why\r\n", decoys[i], TARGET("gfx1100"));
        assert_string_equal(qc_assembly_target(*state, text), "gfx1100");
    }
}

static void values_lose_their_comments(void **state) {
    const char *text =
        "  .amdhsa_wavefront_size32 /* 0 */ 1 // yes\n" TARGET("gfx9-4-generic:sramecc+:xnack-");
    assert_string_equal(qc_assembly_directive(*state, text, ".amdhsa_wavefront_size32"), "1");
    qc_strings parts = qc_assembly_target_id(*state, text);
    assert_int_equal(parts.count, 3);
    assert_string_equal(parts.items[0], "gfx9-4-generic");
    assert_string_equal(parts.items[2], "xnack-");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comments_and_strings_hold_no_directive),
        cmocka_unit_test(values_lose_their_comments),
    };
    return cmocka_run_group_tests(tests, test_make_arena, test_free_arena);
}
