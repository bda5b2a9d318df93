/* One operation of the term IR on LLVM values, held as values.h describes. Any operand may be a scalar. */
#ifndef QC_CODEGEN_OPERATIONS_H
#define QC_CODEGEN_OPERATIONS_H

#include "codegen/values.h"
#include "ir/term.h"

/* For the operations flagged QC_PLAIN and not QC_FLOAT. */
qc_llvm qc_emit_integer(qc_unit *unit, const qc_terms *terms, const qc_node *node, const qc_llvm *operands);

/* For those flagged QC_FLOAT. Where the result is a NaN, it may be any NaN. */
qc_llvm qc_emit_float(qc_unit *unit, const qc_terms *terms, const qc_node *node, const qc_llvm *operands);
/* Makes any NaN the default NaN. */
qc_llvm qc_emit_default_nan(qc_unit *unit, qc_llvm bits, unsigned width);

/* Whether a term can be emitted while the unit's `quiet_floats` is set. */
bool qc_has_quiet_form(const qc_terms *terms, const qc_node *node);

/* The elements of a vector that the lanes of `index`, an i32 below its length, name. */
qc_llvm qc_emit_permute(qc_unit *unit, qc_llvm source, qc_llvm index);
/* The same for `lanes` elements in memory. */
qc_llvm qc_emit_permute_stored(qc_unit *unit, LLVMTypeRef element, qc_llvm source, unsigned lanes,
                               qc_llvm index);

#endif
