/* The layout of IEEE 754 binary16, binary32 and binary64. */
#ifndef QC_IR_FLOAT_FORMAT_H
#define QC_IR_FLOAT_FORMAT_H

#include "ir/term.h"

typedef struct {
    unsigned fraction_bits, exponent_bits;
    long bias;
    uint64_t sign, infinity, default_nan; /* as bits */
} qc_float_format;

static inline qc_float_format qc_float_format_of(unsigned width) {
    unsigned fraction = width == 16   ? 10
                        : width == 32 ? 23
                                      : 52,
             exponent = width == 16   ? 5
                        : width == 32 ? 8
                                      : 11;
    return (qc_float_format){.fraction_bits = fraction,
                             .exponent_bits = exponent,
                             .bias = (long)qc_mask(exponent - 1),
                             .sign = (uint64_t)1 << (fraction + exponent),
                             .infinity = qc_mask(exponent) << fraction,
                             .default_nan = qc_mask(exponent + 2) << (fraction - 1)};
}

#endif
