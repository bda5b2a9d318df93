/* Splits an address into parts, so that a fast path can check one uniform part against a window and work on
 * 32 bits in each lane:
 *
 *   address = base + offset + {high, low + shift + displacement}
 *
 * `base` and `shift` are uniform, `offset` and `displacement` are constants, and the last sum wraps at 32
 * bits. */
#ifndef QC_CODEGEN_ADDRESS_H
#define QC_CODEGEN_ADDRESS_H

#include "ir/program.h"

typedef struct {
    qc_access_kind kind;
    qc_space space;
    qc_term guard; /* without the test against `limit` */
    qc_term loaded, value;
    qc_term base, high, low;
    qc_term shift; /* or QC_NO_TERM for 0 */
    uint64_t offset;
    uint32_t displacement;
    qc_term limit; /* a lane takes part only if that last sum is below this; or QC_NO_TERM */

    /* For a load whose caller can retry. */
    bool speculative; /* the code after it assumes that every lane of the guard is below the limit */
    uint32_t reach;   /* 0, or the largest displacement among the loads that share its bounds check */
} qc_split_access;

enum { QC_MOST_SUMMANDS = 6 };

/* The terms that a guard and an address are made of. */
typedef struct {
    qc_term guard;                      /* without `test` */
    qc_term test, limit;                /* a 32-bit address is below a uniform limit; or both QC_NO_TERM */
    qc_term summands[QC_MOST_SUMMANDS]; /* QC_NO_TERM after the last */
} qc_access_parts;

/* Splitting takes two steps, so that a caller can rewrite the parts between them. The second takes only the
 * kind, the space and the data from `access`. Neither takes an atomic. */
qc_access_parts qc_take_apart(const qc_terms *terms, const qc_access *access);
qc_split_access qc_split_address(qc_terms *terms, const qc_access *access, const qc_access_parts *parts);

/* Takes the constant out of a sum. */
qc_term qc_without_constant(qc_terms *terms, qc_term term, uint64_t *constant);

#endif
