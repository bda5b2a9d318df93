/* The modifiers of a line of assembly, as fields of the machine. corpus/tables/assembly.qc has LLVM's words
 * for them. */
#ifndef QC_REPORT_MODIFIERS_H
#define QC_REPORT_MODIFIERS_H

#include "asm/text.h"
#include "prove/port.h"

/* `roles` says which operand is which, such as -v1 for S0. */
qc_line_modifiers qc_read_modifiers(qc_arena *arena, const qc_subject *subject,
                                    const qc_operation_text *operation, const qc_named_values *roles);
/* False for a line that has none. */
bool qc_has_modifiers(const qc_line_modifiers *modifiers);

#endif
