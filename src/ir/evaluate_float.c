/* IEEE 754 arithmetic on MPFR. An operation is computed to 62 bits toward zero, and the lowest bit is set if
 * anything was lost. Such a result, rounded to odd, rounds to any narrower precision as the exact one does.
 * That last rounding is done on integers, so MPFR's exponent range, which is global, is never changed. */
#include <stdint.h>

#include <mpfr.h>

#include "base/guard.h"
#include "ir/evaluate.h"
#include "ir/float_format.h"

enum { PRECISION = 62 };

static void unpack(mpfr_ptr number, uint64_t bits, unsigned width) {
    qc_float_format format = qc_float_format_of(width);
    uint64_t magnitude = bits & ~format.sign;
    if (magnitude > format.infinity) {
        mpfr_set_nan(number);
        return;
    }
    long exponent = (long)(magnitude >> format.fraction_bits);
    uint64_t significand = (bits & qc_mask(format.fraction_bits)) | (uint64_t)(exponent != 0)
                                                                        << format.fraction_bits;
    if (magnitude == format.infinity)
        mpfr_set_inf(number, 1);
    else
        mpfr_set_ui_2exp(number, significand,
                         (exponent ? exponent : 1) - format.bias - (long)format.fraction_bits, MPFR_RNDZ);
    if (bits & format.sign)
        mpfr_neg(number, number, MPFR_RNDZ);
}

/* Changes `number`. */
static uint64_t pack(mpfr_ptr number, bool inexact, unsigned width, uint64_t rounding) {
    qc_float_format format = qc_float_format_of(width);
    if (mpfr_nan_p(number))
        return format.default_nan;
    uint64_t sign = mpfr_signbit(number) ? format.sign : 0;
    if (!mpfr_regular_p(number))
        return sign | (mpfr_inf_p(number) ? format.infinity : 0);
    bool away = rounding == (sign ? QC_ROUND_DOWN : QC_ROUND_UP);
    long exponent = mpfr_get_exp(number) - 1 + format.bias;
    if (exponent > 2 * format.bias)
        return sign | (format.infinity - !(away || rounding == QC_ROUND_NEAREST));
    mpfr_abs(number, number, MPFR_RNDZ);
    mpfr_set_exp(number, PRECISION);
    uint64_t significand = mpfr_get_ui(number, MPFR_RNDZ) | inexact;
    long surplus = PRECISION - 1 - (long)format.fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    unsigned dropped = surplus > 63 ? 63 : (unsigned)surplus;
    uint64_t kept = significand >> dropped, rest = significand & qc_mask(dropped);
    uint64_t half = (uint64_t)1 << (dropped - 1);
    kept += rounding == QC_ROUND_NEAREST ? rest > half || (rest == half && kept % 2) : away && rest;
    /* The leading bit, and any carry from rounding, add to the exponent. */
    return sign | (((uint64_t)(exponent < 1 ? 0 : exponent - 1) << format.fraction_bits) + kept);
}

static uint64_t to_integer(mpfr_srcptr number, long least, long most) {
    if (mpfr_nan_p(number))
        return 0;
    return (uint32_t)(mpfr_cmp_si(number, least) < 0  ? least
                      : mpfr_cmp_si(number, most) > 0 ? most
                                                      : mpfr_get_si(number, MPFR_RNDZ));
}

/* Returns whether the result is inexact. */
static bool compute(qc_operation operation, mpfr_ptr result, mpfr_ptr const *x, mpfr_rnd_t rounding) {
    switch (operation) {
    case QC_FLOAT_ADD: return mpfr_add(result, x[0], x[1], rounding) != 0;
    case QC_FLOAT_MULTIPLY: return mpfr_mul(result, x[0], x[1], rounding) != 0;
    case QC_FLOAT_DIVIDE: return mpfr_div(result, x[0], x[1], rounding) != 0;
    case QC_FLOAT_FMA: return mpfr_fma(result, x[0], x[1], x[2], rounding) != 0;
    case QC_FLOAT_SQRT: return mpfr_sqrt(result, x[0], rounding) != 0;
    case QC_FLOAT_CONVERT:
    case QC_FLOAT_FROM_SIGNED:
    case QC_FLOAT_FROM_UNSIGNED: return mpfr_set(result, x[0], rounding) != 0;
    default: qc_internal_error("operation %d is not one that rounds", operation);
    }
}

static uint64_t rounded(qc_operation operation, unsigned width, mpfr_ptr const *x, uint64_t rounding) {
    static const mpfr_rnd_t modes[] = {MPFR_RNDN, MPFR_RNDU, MPFR_RNDD, MPFR_RNDZ};
    MPFR_DECL_INIT(result, PRECISION);
    if (operation == QC_FLOAT_INTEGRAL) {
        mpfr_rint(result, x[0], modes[rounding]);
        return pack(result, false, width, rounding);
    }
    bool inexact = compute(operation, result, x, MPFR_RNDZ);
    if (mpfr_zero_p(result)) /* the sign of an exact zero sum depends on the mode */
        compute(operation, result, x, modes[rounding]);
    return pack(result, inexact, width, rounding);
}

uint64_t qc_evaluate_float(qc_operation operation, unsigned width, unsigned operand_width,
                           const uint64_t *operands) {
    MPFR_DECL_INIT(a, PRECISION);
    MPFR_DECL_INIT(b, PRECISION);
    MPFR_DECL_INIT(c, PRECISION);
    mpfr_ptr const x[] = {a, b, c};
    const qc_operation_info *info = &qc_operations[operation];
    unsigned count = info->operand_count - (info->flags & QC_ROUNDS ? 1 : 0);
    if (operation == QC_FLOAT_FROM_SIGNED)
        mpfr_set_si(a, qc_signed(operands[0], 32), MPFR_RNDZ);
    else if (operation == QC_FLOAT_FROM_UNSIGNED)
        mpfr_set_ui(a, operands[0], MPFR_RNDZ);
    else
        for (unsigned i = 0; i < count && i < QC_COUNT(x); i++)
            unpack(x[i], operands[i], operand_width);
    switch (operation) {
    case QC_FLOAT_TO_SIGNED: return to_integer(a, INT32_MIN, INT32_MAX);
    case QC_FLOAT_TO_UNSIGNED: return to_integer(a, 0, UINT32_MAX);
    case QC_FLOAT_EQUAL: return mpfr_equal_p(a, b) != 0;
    case QC_FLOAT_LESS: return mpfr_less_p(a, b) != 0;
    case QC_FLOAT_IS_NAN: return mpfr_nan_p(a) != 0;
    default: return rounded(operation, width, x, operands[count]);
    }
}
