/* What the vISA instructions compute, in plain C and MPFR, written from their descriptions. */
#ifndef QC_TESTS_SUPPORT_VISA_REFERENCE_H
#define QC_TESTS_SUPPORT_VISA_REFERENCE_H

#include <stdint.h>

#include "ast/type.h"

enum { VISA_CHANNELS = 32, VISA_SOURCES = 4, VISA_WORDS = 8 };

/* Denormals are kept. */
typedef struct {
    const char *op;    /* without its suffix */
    qc_strings suffix; /* its words */
    qc_type result, sources[VISA_SOURCES];
    uint32_t words[VISA_SOURCES][VISA_CHANNELS][VISA_WORDS];
    uint32_t predicate;
    uint8_t table;
    unsigned negated, absolute, inverted; /* a bit for each source */
    unsigned rounding;                    /* nearest, up, down or toward zero */
    bool saturates;
} visa_case;

typedef struct {
    uint64_t value;
    unsigned width; /* of the value; 0 if the channel has none */
    bool has_flag, flag;
    bool is_nan;   /* any NaN will do */
    unsigned ulps; /* by which a float may be off */
} visa_answer;

/* It fails the test on an instruction that it does not know. */
visa_answer visa_expected(const visa_case *c, unsigned channel);

#endif
