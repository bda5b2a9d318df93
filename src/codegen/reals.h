/* The host's arithmetic on singles and doubles, rounding to nearest. Operands have one shape.
 *
 * While a unit's `quiet_floats` is set, these are AVX-512 instructions that carry their own rounding and
 * raise no exception. Of MXCSR, only its flushing of denormals then matters, and nothing in it changes. */
#ifndef QC_CODEGEN_REALS_H
#define QC_CODEGEN_REALS_H

#include "codegen/values.h"
#include "ir/term.h"

LLVMTypeRef qc_real_type(const qc_unit *unit, unsigned width);
/* LLVMFAdd, LLVMFSub, LLVMFMul or LLVMFDiv. */
qc_llvm qc_real_apply(qc_unit *unit, LLVMOpcode opcode, qc_llvm a, qc_llvm b);
qc_llvm qc_real_fma(qc_unit *unit, qc_llvm *operands);
qc_llvm qc_real_sqrt(qc_unit *unit, qc_llvm real);
qc_llvm qc_real_compare(qc_unit *unit, LLVMRealPredicate predicate, qc_llvm a, qc_llvm b);
/* Between singles and doubles, or either and i32. A number that does not fit gives poison. */
qc_llvm qc_real_cast(qc_unit *unit, LLVMOpcode opcode, qc_llvm value, LLVMTypeRef element);

/* The host's numbers for rounding. */
typedef enum { QC_HOST_NEAREST, QC_HOST_DOWN, QC_HOST_UP, QC_HOST_TO_ZERO, QC_HOST_BY_MXCSR } qc_host_mode;

/* With AVX-512, an addition, multiplication, division, fma or square root that carries its own rounding. */
qc_llvm qc_real_rounded(qc_unit *unit, qc_operation operation, const qc_llvm *operands, qc_host_mode mode);
qc_llvm qc_real_integral(qc_unit *unit, qc_llvm real, qc_host_mode mode);
/* Between singles and the bits of halves, held in i32. */
qc_llvm qc_real_to_half(qc_unit *unit, qc_llvm single, qc_host_mode mode);
qc_llvm qc_real_from_half(qc_unit *unit, qc_llvm bits);

/* With AVX-512: whether the host keeps denormals now. It is far quicker than reading MXCSR. */
qc_llvm qc_real_keeps_denormals(qc_unit *unit);

#endif
