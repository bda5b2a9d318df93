/* Bit-vectors of any width, as rows of terms: the IR itself stops at 64 bits. */
#ifndef QC_LOWER_WIDE_H
#define QC_LOWER_WIDE_H

#include "ir/build.h"

/* Limbs of 64 bits, least significant first, of which the last may be narrower. */
typedef struct {
    unsigned width;
    qc_term low;
    qc_term *rest;
} qc_wide;

static inline unsigned qc_wide_limbs(qc_wide a) {
    return (a.width + 63) / 64;
}

static inline qc_term *qc_wide_limb(qc_wide *a, unsigned index) {
    return index ? &a->rest[index - 1] : &a->low;
}

static inline unsigned qc_wide_limb_width(qc_wide a, unsigned index) {
    return a.width - index * 64 < 64 ? a.width - index * 64 : 64;
}

/* With its limbs still to be set. */
qc_wide qc_wide_new(qc_terms *terms, unsigned width);
qc_wide qc_wide_of(const qc_terms *terms, qc_term term);
qc_wide qc_wide_constant(qc_terms *terms, unsigned width, uint64_t value);
bool qc_wide_is_constant(const qc_terms *terms, qc_wide a);

/* Bits beyond the width read as zero, and writes to them are dropped. */
qc_term qc_wide_field(qc_terms *terms, qc_wide a, unsigned low, unsigned width);
qc_wide qc_wide_extract(qc_terms *terms, qc_wide a, unsigned low, unsigned width);
qc_wide qc_wide_insert(qc_terms *terms, qc_wide a, unsigned low, qc_wide piece);
/* The same as qc_wide_extract and qc_wide_insert, at an offset that is a term of 32 bits. */
qc_wide qc_wide_extract_at(qc_terms *terms, qc_wide a, qc_term offset, unsigned width);
qc_wide qc_wide_insert_at(qc_terms *terms, qc_wide a, qc_term offset, qc_wide piece);
qc_wide qc_wide_concatenate(qc_terms *terms, qc_wide high, qc_wide low);
qc_wide qc_wide_resize(qc_terms *terms, qc_wide a, unsigned width, bool is_signed);
qc_wide qc_wide_reverse(qc_terms *terms, qc_wide a);

qc_wide qc_wide_not(qc_terms *terms, qc_wide a);
qc_wide qc_wide_select(qc_terms *terms, qc_term condition, qc_wide a, qc_wide b);
/* AND, OR, XOR, ADD, SUBTRACT or MULTIPLY of equal widths. */
qc_wide qc_wide_binary(qc_terms *terms, qc_operation operation, qc_wide a, qc_wide b);
/* One of the three shifts, by a term of 32 bits. */
qc_wide qc_wide_shift(qc_terms *terms, qc_operation operation, qc_wide a, qc_term amount);
/* EQUAL, BELOW or LESS. */
qc_term qc_wide_compare(qc_terms *terms, qc_operation operation, qc_wide a, qc_wide b);

#endif
