/* The one reader of numbers, against the C library's. */
#include "base/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "support/test.h"

static void floats_round_as_the_c_library_does(void **state) {
    (void)state;
    qc_random random = {1};
    for (unsigned i = 0; i < 20000; i++) {
        char text[64];
        uint64_t digits = qc_random_next(&random) | 1ULL << 63;
        digits >>= qc_random_below(&random, 60);
        int exponent = (int)qc_random_below(&random, 120) - 70;
        snprintf(text, sizeof text, "%s%" PRIu64 "e%d", i % 2 ? "-" : "", digits, exponent);
        float single = strtof(text, NULL);
        uint32_t wanted;
        memcpy(&wanted, &single, sizeof wanted);
        uint64_t bits;
        qc_number_status status = qc_read_float(text, (qc_float_shape){32, 23}, &bits);
        assert_int_equal(status, isinf(single) ? QC_NUMBER_TOO_LARGE
                                 : single == 0 ? QC_NUMBER_TOO_SMALL
                                               : QC_NUMBER_OK);
        if (status == QC_NUMBER_OK)
            assert_int_equal(bits, wanted);
        double number;
        assert_true(qc_read_double(text, -1e300, 1e300, &number));
        assert_true(number == strtod(text, NULL));
    }
}

static void integers_are_exact_or_refused(void **state) {
    (void)state;
    static const struct {
        const char *text;
        qc_number_status status;
        uint32_t low, high;
    } cases[] = {
        {"010", QC_NUMBER_OK, 10, 0},
        {"0B101", QC_NUMBER_OK, 5, 0},
        {"+0X1e3", QC_NUMBER_OK, 0x1e3, 0},
        {"2.5e3", QC_NUMBER_OK, 2500, 0},
        {"9007199254740993", QC_NUMBER_OK, 1, 1 << 21},
        {"-2147483648", QC_NUMBER_OK, 0x80000000, 0},
        {"-2147483649", QC_NUMBER_TOO_LARGE, 0, 0},
        {"1e999999999999999999999", QC_NUMBER_TOO_LARGE, 0, 0},
        {"1.0000000000000000000000001", QC_NUMBER_NOT_WHOLE, 0, 0},
        {"1e-999999999999999999999", QC_NUMBER_NOT_WHOLE, 0, 0},
        {"inf", QC_NUMBER_NOT_WHOLE, 0, 0},
    };
    for (size_t i = 0; i < QC_COUNT(cases); i++) {
        qc_number_bits bits;
        assert_int_equal(qc_read_integer(cases[i].text, 32, &bits), cases[i].status);
        assert_int_equal(bits.words[0], cases[i].low);
        assert_int_equal(bits.words[1], cases[i].high);
    }
}

static void other_spellings_are_no_numbers(void **state) {
    (void)state;
    static const char *const texts[] = {"",      "-",     ".",     "0x",    "0b2",   "1,5",   "1 000",
                                        "1_000", " 1",    "1 ",    "1f",    "1e",    "1e3x",  "1@2",
                                        "--1",   "0x1.8", "0b1.1", "0x0x1", "1.5.2", "nan(1)"};
    for (size_t i = 0; i < QC_COUNT(texts); i++) {
        uint64_t number;
        assert_int_equal(qc_number_form_of(texts[i]), QC_NOT_A_NUMBER);
        assert_false(qc_read_whole_number(texts[i], 0, UINT64_MAX, &number));
    }
    uint64_t number;
    assert_false(qc_read_whole_number("18446744073709551616", 0, UINT64_MAX, &number));
    assert_false(qc_read_whole_number("-1", 0, UINT64_MAX, &number));
}

static void digits_inside_a_text_stop_at_their_limit(void **state) {
    (void)state;
    const char *text = "0255:256]99999999999999999999999x";
    unsigned number;
    assert_true(qc_take_decimal(&text, 255, &number));
    assert_int_equal(number, 255);
    assert_false(qc_take_decimal(&text, 255, &number));
    text++;
    assert_false(qc_take_decimal(&text, 255, &number));
    text++;
    assert_false(qc_take_decimal(&text, UINT32_MAX, &number));
    assert_string_equal(text, "x");
}

static void assembly_has_octal(void **state) {
    (void)state;
    static const struct {
        const char *text;
        int64_t value;
    } cases[] = {{"0", 0}, {"010", 8}, {"-10", -10}, {"0x10", 16}, {"0b11", 3}, {"0xffffffffffffffff", -1}};
    int64_t number;
    for (size_t i = 0; i < QC_COUNT(cases); i++) {
        assert_true(qc_read_assembly_integer(cases[i].text, &number));
        assert_int_equal(number, cases[i].value);
    }
    assert_false(qc_read_assembly_integer("08", &number));
    assert_false(qc_read_assembly_integer("1.0", &number));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_round_as_the_c_library_does), cmocka_unit_test(integers_are_exact_or_refused),
        cmocka_unit_test(digits_inside_a_text_stop_at_their_limit), cmocka_unit_test(assembly_has_octal),
        cmocka_unit_test(other_spellings_are_no_numbers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
