/* Register names, against LLVM's spelling and the numbers of qcode/wave.h. */
#include "asm/registers.h"

#include "support/test.h"

static void assert_range(qc_register_range range, qc_register_range wanted) {
    assert_memory_equal(&range, &wanted, sizeof range);
}

static void names_are_read_and_printed(void **state) {
    static const struct {
        const char *name;
        qc_register_range range;
    } cases[] = {
        {"s105", {QC_REGISTERS_SGPR, 105, 1, QC_ALL_LANES}},
        {"s[4:5]", {QC_REGISTERS_SGPR, 4, 2, QC_ALL_LANES}},
        {"vcc", {QC_REGISTERS_SGPR, 106, 2, QC_ALL_LANES}},
        {"exec_hi", {QC_REGISTERS_SGPR, 127, 1, QC_ALL_LANES}},
        {"m0", {QC_REGISTERS_SGPR, 125, 1, QC_ALL_LANES}},
        {"ttmp[12:15]", {QC_REGISTERS_SGPR, 120, 4, QC_ALL_LANES}},
        {"v255", {QC_REGISTERS_VGPR, 255, 1, QC_ALL_LANES}},
        {"v3[63]", {QC_REGISTERS_VGPR, 3, 1, 63}},
        {"a[2:3][7]", {QC_REGISTERS_VGPR, 258, 2, 7}},
        {"scc", {QC_REGISTERS_STATE, QC_AT_SCC, 1, QC_ALL_LANES}},
        {"pc", {QC_REGISTERS_STATE, QC_AT_PC, 2, QC_ALL_LANES}},
    };
    qc_register_range range;
    for (size_t i = 0; i < QC_COUNT(cases); i++) {
        assert_string_equal(qc_assembly_name(*state, cases[i].range), cases[i].name);
        assert_true(qc_parse_assembly_name(qc_upper_case(*state, cases[i].name), 64, &range));
        assert_range(range, cases[i].range);
    }
    assert_true(qc_parse_assembly_name("vcc", 32, &range));
    assert_string_equal(qc_assembly_name(*state, range), "vcc_lo");
    assert_true(qc_parse_assembly_name("v[ 0x10 ]", 32, &range));
    assert_string_equal(qc_assembly_name(*state, range), "v16");
    assert_string_equal(qc_assembly_name(*state, (qc_register_range){QC_REGISTERS_SGPR, 104, 4, 0}),
                        "s[104:107]");
}

static void other_texts_are_no_names(void **state) {
    (void)state;
    static const char *const texts[] = {"",
                                        "v",
                                        "v256",
                                        "s106",
                                        "ttmp16",
                                        "s[5:4]",
                                        "s[4:106]",
                                        "s[4:",
                                        "s4[0]",
                                        "v3[32]",
                                        "v3[",
                                        "v3x",
                                        "vccz",
                                        "v-1",
                                        "v[1:2]3",
                                        "SGPR[1]",
                                        "v99999999999999999999999"};
    qc_register_range range;
    for (size_t i = 0; i < QC_COUNT(texts); i++)
        if (qc_parse_assembly_name(texts[i], 32, &range))
            fail_msg("'%s' was taken for a register", texts[i]);
}

static void both_spellings_reach_the_same_word(void **state) {
    qc_wave *wave = QC_NEW(*state, qc_wave);
    qc_register_range assembly, pseudocode;
    assert_true(qc_parse_assembly_name("v3[7]", 32, &assembly));
    assert_true(qc_parse_pseudocode_name("vgpr[7][0x3]", &pseudocode));
    assert_range(assembly, pseudocode);
    assert_ptr_equal(qc_register_word(wave, assembly, 0), &wave->vgpr[3][7]);
    assert_string_equal(qc_pseudocode_name(*state, assembly), "VGPR[7][3]");
    assert_true(qc_parse_pseudocode_name("HARDWARE[63]", &pseudocode));
    assert_ptr_equal(qc_register_word(wave, pseudocode, 0), &wave->hardware[63]);
    assert_false(qc_parse_pseudocode_name("SGPR[128]", &pseudocode));
    assert_false(qc_parse_pseudocode_name("VGPR[3]", &pseudocode));
    wave->pc = 0x100000002;
    assert_true(qc_parse_assembly_name("pc", 32, &assembly));
    assert_int_equal(qc_register_value(wave, assembly), 0x100000002);
}

static void lists_have_registers_and_memory(void **state) {
    qc_diagnostics diagnostics = {.arena = *state};
    qc_register_list list;
    assert_true(qc_parse_register_list(*state, "v2, s[4:5],vcc ,scc,exec,LDS,s5,", 32, &list, &diagnostics));
    assert_int_equal(list.ranges.count, 6);
    assert_range(list.ranges.items[4], (qc_register_range){QC_REGISTERS_SGPR, QC_SGPR_EXEC, 1, QC_ALL_LANES});
    assert_true(list.spaces[QC_SPACE_LDS] && !list.spaces[QC_SPACE_GLOBAL]);
    assert_true(qc_registers_overlap(list.ranges.items[1], list.ranges.items[5]));
    assert_false(qc_registers_overlap(list.ranges.items[1], list.ranges.items[2]));
    assert_false(qc_parse_register_list(*state, "v2,x7", 32, &list, &diagnostics));
    assert_true(qc_starts_with(qc_first_error(&diagnostics), "'x7' is no register"));
    assert_false(qc_parse_register_list(*state, " , ", 32, &list, &diagnostics));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_read_and_printed),
        cmocka_unit_test(other_texts_are_no_names),
        cmocka_unit_test(both_spellings_reach_the_same_word),
        cmocka_unit_test(lists_have_registers_and_memory),
    };
    return cmocka_run_group_tests(tests, test_make_arena, test_free_arena);
}
