/* How undefined bits pass through the operations of the IR. The checker knows few values, so where the answer
 * would depend on one, the result counts as defined. A doubt is therefore never too large. */
#ifndef QC_EMU_CHECK_DOUBT_H
#define QC_EMU_CHECK_DOUBT_H

#include "ir/term.h"

/* The instruction that first read what was never written, and what that was. */
typedef struct {
    uint32_t offset;
    uint32_t where : 24; /* an address, or a cell */
    uint32_t space : 8;  /* a qc_space, or QC_SPACE_COUNT for a cell */
} qc_undefined_source;

/* These bits are undefined in these lanes. A uniform value has every lane or none. */
typedef struct {
    uint64_t lanes, bits; /* both 0 or neither */
    qc_undefined_source source;
} qc_doubt;

/* A term's value, as far as the checker follows it. */
typedef struct {
    qc_doubt doubt;
    bool is_known; /* and uniform */
    uint64_t value;
} qc_shadow;

/* The part of a doubt that lies in some lanes and bits. */
static inline qc_doubt qc_doubt_within(qc_doubt doubt, uint64_t lanes, uint64_t bits) {
    doubt.lanes &= lanes;
    doubt.bits &= bits;
    return doubt.lanes && doubt.bits ? doubt : (qc_doubt){0};
}

static inline qc_doubt qc_both_doubts(qc_doubt a, qc_doubt b) {
    return qc_doubt_within(a, b.lanes, b.bits);
}

/* As much of their union as one doubt can say. */
qc_doubt qc_either_doubt(qc_doubt a, qc_doubt b);

typedef struct {
    uint64_t exec;
    uint64_t lanes; /* that have a work-item */
} qc_lane_sets;

/* The shadow of an operation that has operands, from `shadows`, which has theirs by handle. A choice whose
 * condition is not known is undefined only where both of its arms are. */
qc_shadow qc_shadow_of(const qc_terms *terms, const qc_node *node, const qc_shadow *shadows,
                       qc_lane_sets lanes);

#endif
