/* Without mask registers, LLVM carries a vector of i1 from one block to another as bytes, at dozens of
 * instructions each way. */
#ifndef QC_CODEGEN_MASKS_H
#define QC_CODEGEN_MASKS_H

#include "codegen/unit.h"

/* Has such vectors cross as the signs of words. This must follow the passes, which would undo it. */
void qc_widen_masks(qc_unit *unit);

#endif
