#include "verify/number.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>

#include <mpfr.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "ir/term.h"

enum { WORDS = QC_WIDEST_OPERAND / 32 };

static const char *const not_a_number = "it is not a hex, decimal or float number";

static const char *read_integer(const char *digits, int base, bool negative, unsigned width,
                                qc_number_bits *bits) {
    mpz_t number;
    mpz_init(number);
    const char *problem = NULL;
    if (!isxdigit((unsigned char)*digits) || strpbrk(digits, " \t\n") ||
        mpz_set_str(number, digits, base) != 0) {
        problem = not_a_number;
    } else if (negative && mpz_sgn(number) != 0) {
        mpz_sub_ui(number, number, 1);
        problem =
            mpz_sgn(number) && mpz_sizeinbase(number, 2) >= width ? "it is too far below zero to fit" : NULL;
        mpz_com(number, number);
        mpz_fdiv_r_2exp(number, number, width);
    } else if (mpz_sizeinbase(number, 2) > QC_WIDEST_OPERAND) {
        problem = "it is wider than any operand";
    }
    if (!problem)
        mpz_export(bits->words, NULL, -1, sizeof bits->words[0], 0, 0, number);
    mpz_clear(number);
    return problem;
}

static long bias_of(qc_type type) {
    return (1L << (type.width - type.fraction - 2)) - 1;
}

/* The magnitude of a float's text, rounded to nearest even. False if the text is none. */
static bool read_magnitude(const char *text, qc_type type, uint64_t *bits) {
    uint64_t infinity = (uint64_t)(2 * bias_of(type) + 1) << type.fraction;
    mpfr_t number;
    mpfr_init2(number, 128);
    char *end;
    /* Rounding to odd here keeps the second rounding right. */
    if (mpfr_strtofr(number, text, &end, 0, MPFR_RNDZ) != 0 && mpfr_min_prec(number) < 128)
        mpfr_nextabove(number);
    *bits = mpfr_nan_p(number)    ? infinity | (uint64_t)1 << (type.fraction - 1)
            : mpfr_zero_p(number) ? 0
                                  : infinity;
    if (mpfr_regular_p(number) && mpfr_get_exp(number) <= bias_of(type) + 1) {
        long field = mpfr_get_exp(number) - 1 + bias_of(type);
        field = field < 1 ? 1 : field;
        mpfr_mul_2si(number, number, type.fraction + bias_of(type) - field, MPFR_RNDN);
        *bits = ((uint64_t)(field - 1) << type.fraction) + mpfr_get_ui(number, MPFR_RNDN);
    }
    mpfr_clear(number);
    return end != text && (isalnum((unsigned char)*text) || *text == '.') &&
           (*end == '\0' || strcasecmp(end, "f") == 0);
}

const char *qc_number_read(const char *text, qc_type type, unsigned width, qc_number_bits *bits) {
    *bits = (qc_number_bits){0};
    bool negative = *text == '-';
    text += *text == '-' || *text == '+';
    bool is_hex = strncasecmp(text, "0x", 2) == 0, is_binary = strncasecmp(text, "0b", 2) == 0;
    if (is_binary || (is_hex && !strpbrk(text, "pP")))
        return read_integer(text + 2, is_hex ? 16 : 2, negative, width, bits);
    if (text[strspn(text, "0123456789")] == '\0')
        return read_integer(text, 10, negative, width, bits);
    uint64_t value;
    if (!qc_type_is_float(type) && !qc_type_from_cast(type.width, "F", &type))
        return read_magnitude(text, (qc_type){QC_TYPE_FLOAT, 32, 23, 0}, &value) ? "it does not hold a float"
                                                                                 : not_a_number;
    if (!read_magnitude(text, type, &value))
        return not_a_number;
    value |= (uint64_t)negative << (type.width - 1);
    bits->words[0] = (uint32_t)value;
    bits->words[1] = (uint32_t)(value >> 32);
    return NULL;
}

unsigned qc_number_width(const qc_number_bits *bits) {
    for (unsigned i = WORDS; i-- > 0;)
        if (bits->words[i])
            return i * 32 + 32 - (unsigned)__builtin_clz(bits->words[i]);
    return 0;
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
    if (field == 2 * bias_of(type) + 1)
        return qc_format(arena, "%s%s", sign,
                         !fraction                         ? "inf"
                         : fraction >> (type.fraction - 1) ? "qNaN"
                                                           : "sNaN");
    mpfr_t number;
    mpfr_init2(number, 64);
    mpfr_set_ui_2exp(number, fraction | (uint64_t)(field != 0) << type.fraction,
                     (field ? field : 1) - bias_of(type) - type.fraction, MPFR_RNDN);
    char text[40];
    uint64_t again = ~magnitude;
    /* Enough digits that a whole number of ordinary size needs no exponent. */
    int digits =
        mpfr_cmp_ui(number, 1000000) < 0 ? snprintf(NULL, 0, "%lu", mpfr_get_ui(number, MPFR_RNDZ)) : 1;
    for (; again != magnitude && digits <= 17; digits++) {
        mpfr_snprintf(text, sizeof text, "%.*Rg", digits, number);
        read_magnitude(text, type, &again);
    }
    mpfr_clear(number);
    return qc_format(arena, "%s%s%s", sign, text, strpbrk(text, ".e") ? "" : ".0");
}

const char *qc_floats_in(qc_arena *arena, qc_type type, const char *hex) {
    qc_number_bits bits;
    if (!qc_type_is_float(type) || type.width < 16 || qc_number_read(hex, type, 32, &bits))
        return NULL;
    qc_text text = {.arena = arena};
    for (unsigned low = 0; low + type.width <= (strlen(hex) - 2) * 4; low += type.width) {
        uint64_t element = type.width == 64 ? (uint64_t)bits.words[low / 32 + 1] << 32 | bits.words[low / 32]
                                            : bits.words[low / 32] >> low % 32 & qc_mask(type.width);
        qc_text_format(&text, "%s%s", low ? ", " : "", qc_float_text(arena, type, element));
    }
    return text.bytes;
}
