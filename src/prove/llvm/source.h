/* What a function of LLVM IR does in one lane, as terms over the wave in which it starts. */
#ifndef QC_PROVE_LLVM_SOURCE_H
#define QC_PROVE_LLVM_SOURCE_H

#include "prove/llvm/convention.h"

/* The ways in which the IR leaves a compiler one of two results. The commoner is taken where a choice is 0.
 */
typedef enum {
    QC_LL_KEEPS_DENORMALS, /* although the mode lets them be flushed */
    QC_LL_SPLITS_FMULADD,
    QC_LL_DOES_NOT_CONTRACT,
    QC_LL_CONTRACTS_SECOND, /* of two products in a sum */
    QC_LL_SIGNAL_WINS,      /* minnum of a signalling NaN is a NaN */
    QC_LL_PASSES_SECOND_NAN,
    QC_LL_FLIPS_NAN,
    QC_LL_CHOICE_KINDS
} qc_ll_choice_kind;

typedef struct {
    qc_ll_choice_kind kind;
    qc_term term; /* an undefined bit. Either value gives an execution that the IR allows */
} qc_ll_choice;

/* A load or a store as a whole, for the rules on which accesses may overlap. */
typedef struct {
    LLVMValueRef instruction;
    bool writes, invariant;
    qc_term guard, origin;
    qc_space space;
    qc_term address;
    uint64_t size;
} qc_ll_footprint;

/* A store of a scalar whose width is a whole number of bytes. */
typedef struct {
    qc_space space;
    qc_term guard, address;
    unsigned alignment;
    qc_ll_scalar value;
} qc_ll_store;

typedef struct {
    const char *unsupported; /* the construct that is not covered, or NULL. The rest then means nothing */
    qc_ll_value result;
    QC_LIST(qc_ll_store) stores;         /* in order, without those to allocas */
    QC_LIST(qc_ll_footprint) footprints; /* likewise, and without the loads of a kernel's arguments */
    /* These have 1 bit, and mean something in the lanes that were active at the start. */
    qc_term undefined; /* the behaviour is undefined */
    qc_term wild;      /* it may be so by another choice, or take another path */
    qc_term beyond;    /* a loop has passed its bound */
    QC_LIST(qc_ll_choice) choices;
    qc_strings assumptions;
} qc_ll_source;

enum { QC_LL_MOST_TURNS = 32, QC_LL_MOST_STEPS = 20000, QC_LL_MOST_ACCESSES = 512, QC_LL_DEEPEST_CALL = 8 };

qc_ll_source qc_ll_lower(const qc_ll_entry *entry);

/* The assumption on an opcode whose results need not be a card's. */
static inline const char *qc_ll_approximation(qc_arena *arena, const char *opcode) {
    return qc_format(arena, "%s gives qcode's approximation", opcode);
}

#endif
