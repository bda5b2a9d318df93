/* Terms exactly as written, for tests that must not pass through the simplifier. */
#ifndef QC_TESTS_SUPPORT_TERMS_H
#define QC_TESTS_SUPPORT_TERMS_H

#include "ir/build.h"

/* The arguments after the width are the operands. */
#define TEST_TERM(terms, name, bits, ...)                                                                    \
    qc_intern(terms,                                                                                         \
              (qc_node){.operation = (name), .width = (unsigned char)(bits), .operands = {__VA_ARGS__}})

static inline qc_term test_differ(qc_terms *terms, qc_term a, qc_term b) {
    return TEST_TERM(terms, QC_NOT, 1, TEST_TERM(terms, QC_EQUAL, 1, a, b));
}

#endif
