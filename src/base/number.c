/* The notation of a text is checked here, and MPFR then gives its value. */
#include "base/number.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <mpfr.h>

static const char *skip_sign(const char *text) {
    return text + (*text == '-' || *text == '+');
}

/* Moves past "0x" or "0b". */
static int take_base(const char **text) {
    int base = 10;
    if ((*text)[0] == '0' && ((*text)[1] | ' ') == 'x')
        base = 16;
    else if ((*text)[0] == '0' && ((*text)[1] | ' ') == 'b')
        base = 2;
    if (base != 10)
        *text += 2;
    return base;
}

/* Moves past digits, and returns how many there were. */
static size_t take_digits(const char **text, int base) {
    static const char *const digits[] = {
        [2] = "01", [8] = "01234567", [10] = "0123456789", [16] = "0123456789abcdefABCDEF"};
    size_t count = strspn(*text, digits[base]);
    *text += count;
    return count;
}

/* Moves past a letter, which is given in lower case and found in either. */
static bool take_letter(const char **text, char letter) {
    bool found = (**text | ' ') == letter;
    *text += found;
    return found;
}

qc_number_form qc_number_form_of(const char *text) {
    text = skip_sign(text);
    if (strcasecmp(text, "inf") == 0 || strcasecmp(text, "infinity") == 0 || strcasecmp(text, "nan") == 0)
        return QC_FORM_REAL;
    int base = take_base(&text);
    size_t digits = take_digits(&text, base);
    if (digits && !*text)
        return base == 10 ? QC_FORM_DECIMAL : QC_FORM_BITS;
    bool has_point = *text == '.';
    text += has_point;
    digits += take_digits(&text, base);
    if (!digits || base == 2)
        return QC_NOT_A_NUMBER;
    if (take_letter(&text, base == 16 ? 'p' : 'e')) {
        text = skip_sign(text);
        if (!take_digits(&text, 10))
            return QC_NOT_A_NUMBER;
    } else if (!has_point || base == 16) {
        return QC_NOT_A_NUMBER; /* such as 1f, which may be hex without its 0x */
    }
    take_letter(&text, 'f');
    return *text ? QC_NOT_A_NUMBER : QC_FORM_REAL;
}

/* Whether a text is all digits, and fits. */
static bool read_digits(const char *text, int base, uint64_t *number) {
    const char *end = text;
    if (!take_digits(&end, base) || *end)
        return false;
    errno = 0;
    *number = strtoull(text, NULL, base);
    return !errno;
}

bool qc_read_whole_number(const char *text, uint64_t least, uint64_t most, uint64_t *number) {
    int base = take_base(&text);
    return read_digits(text, base, number) && *number >= least && *number <= most;
}

bool qc_read_assembly_integer(const char *text, int64_t *number) {
    const char *digits = skip_sign(text);
    int base = take_base(&digits);
    if (base == 10 && *digits == '0')
        base = 8;
    uint64_t magnitude = 0;
    if (!read_digits(digits, base, &magnitude))
        return false;
    *number = (int64_t)(*text == '-' ? 0 - magnitude : magnitude);
    return true;
}

bool qc_take_decimal(const char **text, unsigned most, unsigned *number) {
    const char *start = *text;
    uint64_t value = 0;
    for (; **text >= '0' && **text <= '9'; ++*text)
        if (value <= most)
            value = value * 10 + (uint64_t)(**text - '0');
    *number = value <= most ? (unsigned)value : UINT_MAX;
    return *text > start && value <= most;
}

unsigned qc_take_wide_number(const char **text, uint64_t *words, size_t count) {
    int base = take_base(text);
    const char *digit = *text;
    take_digits(text, base);
    unsigned used = 0;
    for (; digit < *text && used < count; digit++) {
        uint64_t carry = (uint64_t)(*digit <= '9' ? *digit - '0' : (*digit | ' ') - 'a' + 10);
        for (unsigned i = 0; i < used; i++) {
            uint64_t low = (words[i] & UINT32_MAX) * (uint64_t)base + carry;
            uint64_t high = (words[i] >> 32) * (uint64_t)base + (low >> 32);
            words[i] = high << 32 | (low & UINT32_MAX);
            carry = high >> 32;
        }
        if (carry)
            words[used++] = carry;
    }
    return used ? used * 64 - (unsigned)__builtin_clzll(words[used - 1]) : 0;
}

static qc_number_status export_integer(mpz_t integer, unsigned width, qc_number_bits *bits) {
    if (mpz_sgn(integer) < 0) {
        mpz_com(integer, integer);
        if (mpz_sgn(integer) && mpz_sizeinbase(integer, 2) >= width)
            return QC_NUMBER_TOO_LARGE;
        mpz_com(integer, integer);
        mpz_fdiv_r_2exp(integer, integer, width);
    }
    mpz_export(bits->words, NULL, -1, sizeof bits->words[0], 0, 0, integer);
    return QC_NUMBER_OK;
}

qc_number_status qc_read_integer(const char *text, unsigned width, qc_number_bits *bits) {
    assert(width <= QC_WIDEST_NUMBER);
    *bits = (qc_number_bits){0};
    if (qc_number_form_of(text) == QC_NOT_A_NUMBER)
        return QC_NUMBER_MALFORMED;
    MPFR_DECL_INIT(value, QC_WIDEST_NUMBER);
    bool is_exact = mpfr_strtofr(value, text, NULL, 0, MPFR_RNDZ) == 0;
    if (mpfr_regular_p(value) && mpfr_get_exp(value) > QC_WIDEST_NUMBER)
        return QC_NUMBER_TOO_LARGE;
    if (!is_exact || !mpfr_integer_p(value))
        return QC_NUMBER_NOT_WHOLE;
    mpz_t integer;
    mpz_init(integer);
    mpfr_get_z(integer, value, MPFR_RNDZ);
    qc_number_status status = export_integer(integer, width, bits);
    mpz_clear(integer);
    return status;
}

long qc_float_bias(qc_float_shape format) {
    return (1L << (format.width - format.fraction - 2)) - 1;
}

/* `value` is positive and finite. The result has an exponent field of all ones, or more, on overflow. */
static uint64_t round_magnitude(mpfr_t value, qc_float_shape format) {
    long bias = qc_float_bias(format);
    long field = mpfr_get_exp(value) - 1 + bias;
    if (field > 2 * bias)
        return UINT64_MAX;
    if (field < 1)
        field = 1;
    mpfr_mul_2si(value, value, (long)format.fraction + bias - field, MPFR_RNDN);
    /* The significand's leading bit, and any carry out of it, add to the exponent field. */
    return ((uint64_t)(field - 1) << format.fraction) + mpfr_get_uj(value, MPFR_RNDN);
}

qc_number_status qc_read_float(const char *text, qc_float_shape format, uint64_t *bits) {
    enum { PRECISION = 64 };
    assert(format.width <= 64 && format.fraction > 0 && format.fraction + 2 <= format.width);
    *bits = 0;
    if (qc_number_form_of(text) == QC_NOT_A_NUMBER)
        return QC_NUMBER_MALFORMED;
    MPFR_DECL_INIT(value, PRECISION);
    /* Rounding to odd, with bits to spare, leaves the second rounding as good as a single one. */
    if (mpfr_strtofr(value, skip_sign(text), NULL, 0, MPFR_RNDZ) != 0 && mpfr_min_prec(value) < PRECISION)
        mpfr_nextabove(value);
    uint64_t infinity = (uint64_t)(2 * qc_float_bias(format) + 1) << format.fraction;
    uint64_t magnitude = 0;
    if (mpfr_nan_p(value)) {
        magnitude = infinity | (uint64_t)1 << (format.fraction - 1);
    } else if (mpfr_inf_p(value)) {
        magnitude = infinity;
    } else if (!mpfr_zero_p(value)) {
        magnitude = round_magnitude(value, format);
        if (magnitude >= infinity)
            return QC_NUMBER_TOO_LARGE;
        if (magnitude == 0)
            return QC_NUMBER_TOO_SMALL;
    }
    *bits = magnitude | (uint64_t)(*text == '-') << (format.width - 1);
    return QC_NUMBER_OK;
}

bool qc_read_double(const char *text, double least, double most, double *number) {
    uint64_t bits;
    if (qc_read_float(text, (qc_float_shape){64, 52}, &bits) != QC_NUMBER_OK)
        return false;
    memcpy(number, &bits, sizeof *number);
    return *number >= least && *number <= most;
}

unsigned qc_number_width(const qc_number_bits *bits) {
    for (unsigned i = QC_WIDEST_NUMBER / 32; i-- > 0;)
        if (bits->words[i])
            return i * 32 + 32 - (unsigned)__builtin_clz(bits->words[i]);
    return 0;
}
