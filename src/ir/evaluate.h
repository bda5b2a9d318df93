/* The value of one operation on concrete bits: the definition that the other back ends are tested against.
 * Floats are computed by MPFR, so that nothing is shared with the host's floating-point unit. */
#ifndef QC_IR_EVALUATE_H
#define QC_IR_EVALUATE_H

#include "ir/term.h"

/* For the operations flagged QC_PLAIN. `operands` are zero above their widths. */
uint64_t qc_evaluate(const qc_terms *terms, const qc_node *node, const uint64_t *operands);
/* For those flagged QC_FLOAT. `operand_width` is that of the first operand. */
uint64_t qc_evaluate_float(qc_operation operation, unsigned width, unsigned operand_width,
                           const uint64_t *operands);

#endif
