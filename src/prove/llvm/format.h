/* IEEE 754 on the bits of LLVM's four float types, with denormals, and with the default NaN for any NaN. The
 * terms have no bfloat, so that is computed in float and rounded as if once. */
#ifndef QC_PROVE_LLVM_FORMAT_H
#define QC_PROVE_LLVM_FORMAT_H

#include "ir/float_format.h"
#include "prove/llvm/value.h"

qc_float_format qc_ll_format(qc_ll_type type);
qc_term qc_ll_double(qc_terms *terms, double number);
/* All bits but the sign. */
qc_term qc_ll_magnitude(qc_terms *terms, qc_term a);
qc_term qc_ll_negated(qc_terms *terms, qc_term a);
qc_term qc_ll_with_sign(qc_terms *terms, qc_term a, qc_term sign);
qc_term qc_ll_quieted(qc_terms *terms, qc_ll_type type, qc_term a);

/* Each gives 1 bit. */
qc_term qc_ll_is_nan(qc_terms *terms, qc_ll_type type, qc_term a);
qc_term qc_ll_is_signalling(qc_terms *terms, qc_ll_type type, qc_term a);
qc_term qc_ll_is_infinite(qc_terms *terms, qc_ll_type type, qc_term a);
qc_term qc_ll_is_finite(qc_terms *terms, qc_ll_type type, qc_term a);
qc_term qc_ll_is_below_normal(qc_terms *terms, qc_ll_type type, qc_term a);
qc_term qc_ll_is_denormal(qc_terms *terms, qc_ll_type type, qc_term a);
qc_term qc_ll_is_float_zero(qc_terms *terms, qc_term a);
/* `mask` is that of llvm.is.fpclass, in 10 bits or more. */
qc_term qc_ll_is_in_class(qc_terms *terms, qc_ll_type type, qc_term a, qc_term mask);
/* QC_FLOAT_EQUAL or QC_FLOAT_LESS. */
qc_term qc_ll_compare(qc_terms *terms, qc_operation operation, qc_ll_type type, qc_term a, qc_term b);

/* An operation flagged QC_ROUNDS, with all its operands but the rounding. */
qc_term qc_ll_compute(qc_terms *terms, qc_operation operation, unsigned width, const qc_term *operands,
                      unsigned rounding);
/* The same on operands of one type, to nearest even. */
qc_term qc_ll_arithmetic(qc_terms *terms, qc_operation operation, qc_ll_type type, const qc_term *operands);
qc_term qc_ll_integral(qc_terms *terms, qc_ll_type type, qc_term a, unsigned rounding);
/* `a` times 2 to the power of a signed integer. */
qc_term qc_ll_scale(qc_terms *terms, qc_ll_type type, qc_term a, qc_term power);
/* To the IEEE format of a width that holds it exactly. */
qc_term qc_ll_widen(qc_terms *terms, qc_ll_type type, qc_term a, unsigned width);
qc_term qc_ll_convert(qc_terms *terms, qc_ll_type from, qc_ll_type to, qc_term a);
qc_term qc_ll_from_integer(qc_terms *terms, qc_ll_type type, qc_term a, bool is_signed);

typedef struct {
    qc_term bits;                   /* the truncated value, where it fits */
    qc_term too_low, too_high, nan; /* 1 bit each */
} qc_ll_truncation;
qc_ll_truncation qc_ll_to_integer(qc_terms *terms, qc_ll_type type, qc_term a, unsigned width,
                                  bool is_signed);

#endif
