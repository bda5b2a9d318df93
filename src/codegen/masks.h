/* Without mask registers, LLVM packs a long vector of i1 into bytes for each step of logic, and to carry it
 * from one block to another. That costs dozens of instructions each time. */
#ifndef QC_CODEGEN_MASKS_H
#define QC_CODEGEN_MASKS_H

#include "codegen/unit.h"

/* Has such vectors computed as words, of all ones or all zeros, and leaves the originals dead. This must
 * follow the other passes, which would undo it. */
void qc_widen_masks(qc_unit *unit);

#endif
