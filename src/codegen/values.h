/* Short forms of LLVM's builder for values that may be scalars or vectors. A scalar stands for a vector with
 * that value in every lane, and the two can be mixed wherever a function here takes several.
 *
 * A term of 1 bit is held in i1, one of up to 32 bits in i32, and any other in i64, with zeros above its
 * width. LLVM would scalarise vectors of other element types. */
#ifndef QC_CODEGEN_VALUES_H
#define QC_CODEGEN_VALUES_H

#include "codegen/unit.h"

typedef LLVMValueRef qc_llvm;
typedef LLVMBasicBlockRef qc_label;

/* ---- Types and shapes ---- */

LLVMTypeRef qc_holder(const qc_unit *unit, unsigned width);
/* 0 for a scalar; the next two take such a count. */
unsigned qc_lanes_of(qc_llvm value);
LLVMTypeRef qc_shaped(LLVMTypeRef element, unsigned lanes);
qc_llvm qc_spread(qc_unit *unit, qc_llvm value, unsigned lanes);
LLVMTypeRef qc_element_of(qc_llvm value);
/* Spreads the scalars, if any of the values is a vector. */
void qc_match_shapes(qc_unit *unit, qc_llvm *values, unsigned count);

qc_llvm qc_i32(const qc_unit *unit, uint64_t number);
qc_llvm qc_i64(const qc_unit *unit, uint64_t number);
/* An integer constant of a value's type and shape. */
qc_llvm qc_like(qc_unit *unit, qc_llvm value, uint64_t number);
/* The vector 0, step, 2 * step... */
qc_llvm qc_steps(LLVMTypeRef element, unsigned lanes, uint64_t step);
/* Gives the elements of a vector of i32. Returns false if it is no constant. */
bool qc_constant_lanes(qc_llvm words, unsigned *numbers);

/* ---- Arithmetic ---- */

qc_llvm qc_apply(qc_unit *unit, LLVMOpcode opcode, qc_llvm a, qc_llvm b);
qc_llvm qc_apply_with(qc_unit *unit, LLVMOpcode opcode, qc_llvm a, uint64_t b);
/* An OR, or `next` alone if `so_far` is NULL. */
qc_llvm qc_either(qc_unit *unit, qc_llvm so_far, qc_llvm next);
qc_llvm qc_test(qc_unit *unit, LLVMIntPredicate predicate, qc_llvm a, qc_llvm b);
qc_llvm qc_test_with(qc_unit *unit, LLVMIntPredicate predicate, qc_llvm a, uint64_t b);
qc_llvm qc_choose(qc_unit *unit, qc_llvm condition, qc_llvm then, qc_llvm otherwise);
qc_llvm qc_cast(qc_unit *unit, LLVMOpcode opcode, qc_llvm value, LLVMTypeRef element);
/* Truncates, or extends with zeros. */
qc_llvm qc_fit(qc_unit *unit, qc_llvm value, LLVMTypeRef element);
/* Calls an intrinsic. `types` are those that it is overloaded on. */
qc_llvm qc_intrinsic(qc_unit *unit, const char *name, LLVMTypeRef *types, unsigned type_count,
                     qc_llvm *arguments, unsigned count);
/* Likewise, overloaded on the type of its first argument. */
qc_llvm qc_intrinsic_on(qc_unit *unit, const char *name, qc_llvm *arguments, unsigned count);
/* An unaligned llvm.masked access, whose mask is the argument numbered `mask`. */
qc_llvm qc_masked_intrinsic(qc_unit *unit, const char *name, LLVMTypeRef types[2], qc_llvm arguments[3],
                            unsigned mask);
/* Calls a function of runtime.h. */
qc_llvm qc_call_runtime(qc_unit *unit, const char *name, LLVMTypeRef result, qc_llvm *arguments,
                        unsigned count);
/* The type of a function that takes these arguments. */
LLVMTypeRef qc_type_of_call(LLVMTypeRef result, const qc_llvm *arguments, unsigned count);

/* ---- Lanes ---- */

qc_llvm qc_shuffle(qc_unit *unit, qc_llvm a, qc_llvm b, const unsigned *picks, unsigned count);
/* Consecutive lanes of a vector. A scalar stays as it is. */
qc_llvm qc_slice(qc_unit *unit, qc_llvm value, unsigned first, unsigned count);
/* Joins vectors, whose count is a power of two. It overwrites `parts`. */
qc_llvm qc_join(qc_unit *unit, qc_llvm *parts, unsigned count);
/* Two vectors of i32 as the halves of one of i64. */
qc_llvm qc_pair_words(qc_unit *unit, qc_llvm high, qc_llvm low);
/* A vector of i1 as an integer with a bit for each lane, and the low bits of an integer as such a vector. */
qc_llvm qc_pack_bits(qc_unit *unit, qc_llvm bits);
qc_llvm qc_unpack_bits(qc_unit *unit, qc_llvm mask, unsigned lanes);
/* Whether a condition holds in any lane. */
qc_llvm qc_any(qc_unit *unit, qc_llvm condition);

/* ---- Memory ---- */

/* Room in the frame of the function being built. */
qc_llvm qc_local(qc_unit *unit, LLVMTypeRef type);
/* The address of a constant. */
qc_llvm qc_constant_data(qc_unit *unit, qc_llvm value);
qc_llvm qc_offset(qc_unit *unit, qc_llvm pointer, size_t bytes);
qc_llvm qc_index(qc_unit *unit, LLVMTypeRef element, qc_llvm pointer, qc_llvm index);
/* These two assume no alignment. */
qc_llvm qc_emit_load(qc_unit *unit, LLVMTypeRef type, qc_llvm pointer);
void qc_put(qc_unit *unit, qc_llvm value, qc_llvm pointer);
/* Stores in the lanes where `guard` is set. It may write the others' values back. */
void qc_put_where(qc_unit *unit, qc_llvm guard, qc_llvm value, qc_llvm pointer);
/* Loads through a vector of pointers where `guard` is set, and gives 0 elsewhere. */
qc_llvm qc_gather(qc_unit *unit, LLVMTypeRef element, qc_llvm pointers, qc_llvm guard);

/* ---- Control ---- */

typedef enum { QC_EITHER, QC_LIKELY, QC_UNLIKELY } qc_odds;

qc_label qc_new_label(qc_unit *unit);
qc_label qc_here(const qc_unit *unit);
void qc_continue_at(qc_unit *unit, qc_label label);
void qc_branch(qc_unit *unit, qc_llvm condition, qc_odds odds, qc_label then, qc_label otherwise);
/* Goes on in a new block if the condition holds, as is likely, and otherwise jumps. */
void qc_require(qc_unit *unit, qc_llvm condition, qc_label otherwise);
/* Jumps, and returns the block that it left. */
qc_label qc_jump(qc_unit *unit, qc_label label);
qc_llvm qc_merge(qc_unit *unit, qc_llvm *values, qc_label *from, unsigned count);

/* The code between these two runs for each set bit of an i64, from the lowest. */
typedef struct {
    qc_llvm lane; /* the bit's number, as an i64 */
    qc_llvm rest; /* the bits that are left, with that one */
    qc_label done;
} qc_lane_loop;
qc_lane_loop qc_begin_lane_loop(qc_unit *unit, qc_llvm mask);
void qc_end_lane_loop(qc_unit *unit, qc_lane_loop loop);

#endif
