/* The instructions of a text of vISA assembly, matched to the entries of the imported specification. */
#ifndef QC_ASM_VISA_OPERATIONS_H
#define QC_ASM_VISA_OPERATIONS_H

#include "asm/syntax.h"

/* The `read` of a qc_assembly_syntax. It warns of variables that are not declared. */
bool qc_read_visa_operations(const qc_source *source, const qc_isa *isa, qc_operation_visitor *visit,
                             void *context, qc_diagnostics *diagnostics);

#endif
