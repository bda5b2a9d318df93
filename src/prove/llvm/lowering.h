/* The state of qc_ll_lower, and its parts. For use inside this folder. */
#ifndef QC_PROVE_LLVM_LOWERING_H
#define QC_PROVE_LLVM_LOWERING_H

#include "prove/llvm/format.h"
#include "prove/llvm/source.h"

typedef struct {
    uint32_t address, size;
} qc_ll_alloca;

typedef struct {
    qc_arena *arena;
    qc_terms *terms;
    const qc_ll_entry *entry;
    qc_ll_source *source;
    qc_term reached; /* 1 bit: whether the lane runs the current instruction, if it was active at the start */
    qc_term choices[QC_LL_CHOICE_KINDS]; /* those of the current instruction, or QC_NO_TERM */
    unsigned steps, depth;
    bool calls_noalias; /* a function with a noalias parameter has been called */
    QC_LIST(qc_ll_alloca) allocas;
    QC_LIST(qc_ll_store) alloca_stores;
} qc_ll_lowering;

/* An instruction with the values of its operands. Labels and callees are left out, and metadata is empty. */
typedef struct {
    LLVMValueRef instruction;
    const char *name;  /* of an intrinsic: without "llvm." and without its types */
    qc_ll_shape shape; /* of the result */
    const qc_ll_value *operands;
    unsigned count;
    LLVMFastMathFlags flags; /* its own, and those that hold in the whole function */
} qc_ll_step;

/* One element of a step. `variant` tells apart the operations that share a function. */
typedef struct {
    const qc_ll_step *step;
    int variant;
    qc_ll_type type; /* of the result */
    qc_ll_scalar x[4];
} qc_ll_element;

typedef qc_ll_scalar qc_ll_operation(qc_ll_lowering *self, const qc_ll_element *element);
typedef qc_ll_value qc_ll_whole_operation(qc_ll_lowering *self, const qc_ll_step *step, int variant);

/* An intrinsic has one of the two functions. A table ends with an all-zero one. */
typedef struct {
    const char *name;
    qc_ll_operation *operation;
    int variant;
    qc_ll_whole_operation *whole;
} qc_ll_intrinsic;

/* ---- source.c ---- */

/* Keeps the first construct that is named. The caller goes on with any value of the right type, or none. */
void qc_ll_refuse(qc_ll_lowering *self, const char *format, ...) __attribute__((format(printf, 2, 3)));
void qc_ll_assume(qc_ll_lowering *self, const char *text);
/* The behaviour is undefined, or wild, if the current instruction runs under this condition. */
void qc_ll_undefined_if(qc_ll_lowering *self, qc_term condition);
void qc_ll_wild_if(qc_ll_lowering *self, qc_term condition);
/* For an operand that must be neither poison nor undef. */
void qc_ll_require_defined(qc_ll_lowering *self, const qc_ll_scalar *scalar);
qc_term qc_ll_choice_here(qc_ll_lowering *self, qc_ll_choice_kind kind);
/* Runs a function's body where `reached` is set, and gives what it returns. */
qc_ll_value qc_ll_run_body(qc_ll_lowering *self, LLVMValueRef function, const qc_ll_value *arguments);

/* ---- instructions.c: all but phis and terminators ---- */

qc_ll_value qc_ll_instruction(qc_ll_lowering *self, qc_ll_step *step);
/* Applies an operation to each element. An operand of one scalar serves them all. */
qc_ll_value qc_ll_each(qc_ll_lowering *self, const qc_ll_step *step, qc_ll_operation *operation, int variant);
qc_ll_value qc_ll_single(qc_ll_lowering *self, qc_ll_scalar scalar);
/* Refuses a pointer into an alloca, for a use that would see where that lies. */
void qc_ll_forbid_escape(qc_ll_lowering *self, const qc_ll_scalar *scalar);

/* ---- integers.c. The variant of the first two is the LLVMOpcode ---- */

qc_ll_operation qc_ll_integer_arithmetic, qc_ll_integer_cast, qc_ll_integer_comparison;
extern const qc_ll_intrinsic qc_ll_integer_intrinsics[];
/* 1 bit: whether QC_ADD, QC_SUBTRACT or QC_MULTIPLY loses part of its result. */
qc_term qc_ll_overflows(qc_terms *terms, qc_operation operation, qc_term a, qc_term b, bool is_signed);
qc_term qc_ll_holds(qc_terms *terms, LLVMIntPredicate predicate, qc_term a, qc_term b);

/* ---- floats.c. The variant of the first two is the LLVMOpcode, and of the third the predicate ---- */

qc_ll_operation qc_ll_float_arithmetic, qc_ll_float_cast, qc_ll_float_comparison;
extern const qc_ll_intrinsic qc_ll_float_intrinsics[];
/* Applies nnan, ninf and nsz to an operand or a result of any kind. */
void qc_ll_apply_flags(qc_terms *terms, LLVMFastMathFlags flags, qc_ll_scalar *scalar);
/* 1 bit: whether a float may be a signalling NaN. */
qc_term qc_ll_may_signal(qc_terms *terms, const qc_ll_scalar *scalar);

/* ---- amdgcn.c ---- */

/* False if the step is no intrinsic that it covers. */
bool qc_ll_amdgcn_intrinsic(qc_ll_lowering *self, const qc_ll_step *step, qc_ll_value *result);

/* ---- accesses.c and aliasing.c ---- */

qc_ll_whole_operation qc_ll_load, qc_ll_store_value, qc_ll_allocate, qc_ll_element_address;
qc_ll_operation qc_ll_cast_address_space;
extern const qc_ll_intrinsic qc_ll_memory_intrinsics[];
/* Makes each overlap with an earlier access undefined or wild, if the IR says that there is none. */
void qc_ll_add_footprint(qc_ll_lowering *self, qc_ll_footprint footprint);

/* ---- attributes.c ---- */

/* Makes a value poison, or the behaviour undefined, where it breaks the attributes that a function or a call
 * has at an index, or an instruction's metadata. */
void qc_ll_apply_attributes(qc_ll_lowering *self, LLVMValueRef holder, unsigned index, qc_ll_value *value);
void qc_ll_apply_metadata(qc_ll_lowering *self, LLVMValueRef instruction, qc_ll_value *value);

#endif
