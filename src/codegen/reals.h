/* The host's arithmetic on singles and doubles. It rounds to nearest unless a function takes a mode. Operands
 * have one shape.
 *
 * While a unit's `quiet_floats` is set, these are the CPU's quiet instructions: see host.h. */
#ifndef QC_CODEGEN_REALS_H
#define QC_CODEGEN_REALS_H

#include "codegen/host.h"

LLVMTypeRef qc_real_type(const qc_unit *unit, unsigned width);
/* LLVMFAdd, LLVMFSub, LLVMFMul or LLVMFDiv. */
qc_llvm qc_real_apply(qc_unit *unit, LLVMOpcode opcode, qc_llvm a, qc_llvm b);
qc_llvm qc_real_fma(qc_unit *unit, qc_llvm *operands);
qc_llvm qc_real_sqrt(qc_unit *unit, qc_llvm real);
qc_llvm qc_real_compare(qc_unit *unit, LLVMRealPredicate predicate, qc_llvm a, qc_llvm b);
/* Between singles and doubles, or either and i32. A number that does not fit gives poison. */
qc_llvm qc_real_cast(qc_unit *unit, LLVMOpcode opcode, qc_llvm value, LLVMTypeRef element);

/* An operation in one instruction that carries its rounding mode, or NULL if the CPU has no such one. */
qc_llvm qc_real_rounded(qc_unit *unit, qc_operation operation, const qc_llvm *operands, unsigned mode);
/* The mode may be QC_ROUND_AS_SET. */
qc_llvm qc_real_integral(qc_unit *unit, qc_llvm real, unsigned mode);
/* Between singles and the bits of halves, held in i32. The mode may be QC_ROUND_AS_SET. */
qc_llvm qc_real_to_half(qc_unit *unit, qc_llvm single, unsigned mode);
qc_llvm qc_real_from_half(qc_unit *unit, qc_llvm bits);

#endif
