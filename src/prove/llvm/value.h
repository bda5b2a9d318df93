/* LLVM's values as terms. The language reference often allows several results. A value holds one of them, and
 * says where others are allowed too. A proof may use only results that are surely allowed, and a report only
 * inputs at which the allowed results are known exactly (docs/validate.md). */
#ifndef QC_PROVE_LLVM_VALUE_H
#define QC_PROVE_LLVM_VALUE_H

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

#include "ir/build.h"

enum { QC_LL_MOST_SCALARS = 256 };

/* AMDGPU's address spaces. */
enum { QC_LL_FLAT = 0, QC_LL_GLOBAL = 1, QC_LL_LOCAL = 3, QC_LL_CONSTANT = 4, QC_LL_PRIVATE = 5 };

typedef enum { QC_LL_INTEGER, QC_LL_FLOAT, QC_LL_BFLOAT, QC_LL_POINTER } qc_ll_kind;

typedef struct {
    qc_ll_kind kind;
    unsigned width;
    unsigned space;   /* of a pointer */
    unsigned element; /* in a vector, its index plus 1; otherwise 0 */
    uint64_t offset;  /* in bits, within the vector, array or structure that holds it in memory */
} qc_ll_type;

/* The scalars of a type, in order. */
typedef QC_LIST(qc_ll_type) qc_ll_shape;

typedef struct {
    qc_ll_type type;
    qc_term bits;  /* an allowed value. Float arithmetic gives the default NaN here */
    qc_term exact; /* the same, but with the NaN that a card is likely to give */
    /* These have 1 bit. */
    qc_term poison;
    qc_term undef;       /* every value is allowed, and each use may see another */
    qc_term loose;       /* other values may be allowed, which the members below do not describe */
    qc_term any_sign;    /* it is a NaN or a zero, and may have either sign */
    qc_term any_payload; /* it is a NaN, and may be any quiet one */
    qc_term signals;     /* with `any_payload`: it may also be a signalling one */
    /* Of a pointer. */
    qc_term origin;    /* the pointer that it is based on */
    qc_term in_alloca; /* 1 bit */
    /* For the flag `contract`. */
    bool contracts;     /* it comes from an operation that has the flag */
    qc_term factors[2]; /* if that is a product; otherwise QC_NO_TERM */
    /* For !fpmath. */
    qc_term ideal;        /* the result as a double, or QC_NO_TERM */
    double ulps;          /* how far from that it may be */
    qc_term loose_beyond; /* 1 bit: `loose` has some other cause than this tolerance */
} qc_ll_scalar;

typedef QC_LIST(qc_ll_scalar) qc_ll_value;

static inline bool qc_ll_is_float(qc_ll_type type) {
    return type.kind == QC_LL_FLOAT || type.kind == QC_LL_BFLOAT;
}

/* False for a type that is not covered. */
bool qc_ll_shape_of(qc_arena *arena, LLVMTargetDataRef layout, LLVMTypeRef type, qc_ll_shape *shape);
const char *qc_ll_type_name(qc_arena *arena, LLVMTypeRef type);

/* A scalar that is exactly these bits. */
qc_ll_scalar qc_ll_plain(qc_terms *terms, qc_ll_type type, qc_term bits);
qc_ll_scalar qc_ll_poison(qc_terms *terms, qc_ll_type type);
qc_ll_scalar qc_ll_undef(qc_terms *terms, qc_ll_type type);
/* The result of an operation, which is poison or loose wherever an operand is. */
qc_ll_scalar qc_ll_derived(qc_terms *terms, qc_ll_type type, qc_term bits, const qc_ll_scalar *operands,
                           size_t count);
qc_ll_scalar qc_ll_choose(qc_terms *terms, qc_term condition, const qc_ll_scalar *then,
                          const qc_ll_scalar *otherwise);
/* For a use that sees all its bits: the integer of its width. */
qc_ll_scalar qc_ll_as_integer(qc_terms *terms, const qc_ll_scalar *scalar);
/* The same bits as scalars of other widths, the first in the lowest bits. */
qc_ll_value qc_ll_regroup(qc_arena *arena, qc_terms *terms, const qc_ll_value *value,
                          const qc_ll_shape *shape);

/* 1 bit: whether `actual` is surely allowed. */
qc_term qc_ll_allows(qc_terms *terms, const qc_ll_scalar *scalar, qc_term actual);
/* 1 bit: whether a value may be allowed although qc_ll_allows does not say so. */
qc_term qc_ll_may_allow_more(const qc_ll_scalar *scalar);

/* Sets a 1-bit term also where another is set. */
static inline void qc_ll_also(qc_terms *terms, qc_term *flag, qc_term condition) {
    *flag = qc_or(terms, *flag, condition);
}

static inline qc_term qc_ll_is_zero(qc_terms *terms, qc_term a) {
    return qc_binary_with(terms, QC_EQUAL, a, 0);
}

static inline qc_term qc_ll_top_bit(qc_terms *terms, qc_term a) {
    return qc_extract(terms, a, qc_width(terms, a) - 1, 1);
}

#endif
