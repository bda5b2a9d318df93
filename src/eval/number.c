#include "eval/number.h"

#include <assert.h>
#include <stdio.h>

#include <mpfr.h>
#include <string.h>

#include "base/text.h"
#include "ir/term.h"

static qc_float_shape format_of(qc_type type) {
    return (qc_float_shape){type.width, type.fraction};
}

static const char *read_float(const char *text, qc_type type, qc_number_bits *bits) {
    uint64_t value;
    qc_number_status status = qc_read_float(text, format_of(type), &value);
    /* The formats of 8 bits and fewer differ in what they keep in their highest exponent. */
    uint64_t exponent = (value & qc_mask(type.width - 1U)) >> type.fraction;
    if (type.width < 16 &&
        (status == QC_NUMBER_TOO_LARGE || exponent == qc_mask(type.width - 1U - type.fraction)))
        return "give the largest values of so short a float as bits, in hex";
    if (status == QC_NUMBER_TOO_LARGE)
        return "it is too large for the operand's float type; write inf for an infinity";
    if (status == QC_NUMBER_TOO_SMALL)
        return "it is too small for the operand's float type, and would become zero";
    *bits = (qc_number_bits){{(uint32_t)value, (uint32_t)(value >> 32)}};
    return NULL;
}

bool qc_is_unlikely_as_bits(const char *text, qc_type type) {
    uint64_t magnitude;
    return qc_type_is_float(type) && type.width >= 16 && qc_number_form_of(text) == QC_FORM_DECIMAL &&
           qc_read_whole_number(text + strspn(text, "+-"), 1, qc_mask(type.fraction), &magnitude);
}

const char *qc_number_read(const char *text, qc_type type, unsigned width, qc_number_bits *bits) {
    *bits = (qc_number_bits){0};
    qc_number_form notation = qc_number_form_of(text);
    if (notation == QC_NOT_A_NUMBER)
        return "it is not a hex, decimal or float number";
    if (notation == QC_FORM_REAL && type.kind == QC_TYPE_BITS)
        qc_type_from_cast(type.width, "F", &type);
    if (notation == QC_FORM_REAL && qc_type_is_float(type))
        return read_float(text, type, bits);
    uint64_t zero;
    if (*text == '-' && qc_type_is_float(type) && qc_read_whole_number(text + 1, 0, 0, &zero))
        return "the operand is a float, and these bits are +0. Write -0.0 for the negative zero";
    if (*text == '-' && qc_is_unlikely_as_bits(text, type))
        return "the operand is a float, and these bits are a NaN. Add .0 for the float, or give bits in hex";
    qc_number_status status = qc_read_integer(text, width, bits);
    if (status == QC_NUMBER_NOT_WHOLE)
        return "it is an integer here, and cannot hold that value; give a float's bits in hex";
    if (status == QC_NUMBER_TOO_LARGE)
        return *text == '-' ? "it is too far below zero to fit" : "it is wider than any operand";
    return NULL;
}

const char *qc_number_hex(qc_arena *arena, const qc_number_bits *bits, unsigned width) {
    qc_text text = {.arena = arena};
    qc_text_add(&text, "0x");
    for (unsigned digit = (width + 3) / 4; digit-- > 0;)
        qc_text_add_char(&text, "0123456789abcdef"[bits->words[digit / 8] >> (digit % 8 * 4) & 15]);
    return qc_text_string(&text);
}

const char *qc_float_text(qc_arena *arena, qc_type type, uint64_t bits) {
    assert(type.width >= 16 && type.width <= 64 && type.fraction > 0 && type.fraction <= 52);
    const char *sign = bits >> (type.width - 1) & 1 ? "-" : "";
    uint64_t magnitude = bits & qc_mask(type.width - 1U), fraction = bits & qc_mask(type.fraction);
    long field = (long)(magnitude >> type.fraction);
    if (field == 2 * qc_float_bias(format_of(type)) + 1)
        return qc_format(arena, "%s%s", sign,
                         !fraction                         ? "inf"
                         : fraction >> (type.fraction - 1) ? "qNaN"
                                                           : "sNaN");
    mpfr_t number;
    mpfr_init2(number, 64);
    mpfr_set_ui_2exp(number, fraction | (uint64_t)(field != 0) << type.fraction,
                     (field ? field : 1) - qc_float_bias(format_of(type)) - type.fraction, MPFR_RNDN);
    char text[40];
    uint64_t again = ~magnitude;
    /* Enough digits that a whole number of ordinary size needs no exponent. */
    int digits =
        mpfr_cmp_ui(number, 1000000) < 0 ? snprintf(NULL, 0, "%lu", mpfr_get_ui(number, MPFR_RNDZ)) : 1;
    for (; again != magnitude && digits <= 17; digits++) {
        mpfr_snprintf(text, sizeof text, "%.*Rg", digits, number);
        qc_read_float(text, format_of(type), &again);
    }
    mpfr_clear(number);
    return qc_format(arena, "%s%s%s", sign, text, strpbrk(text, ".e") ? "" : ".0");
}

bool qc_read_small_number(const char *text, uint64_t *value) {
    qc_number_bits bits;
    if (qc_number_read(text, qc_integer_type(QC_TYPE_UNSIGNED, 64), 64, &bits) || qc_number_width(&bits) > 64)
        return false;
    *value = (uint64_t)bits.words[1] << 32 | bits.words[0];
    return true;
}
