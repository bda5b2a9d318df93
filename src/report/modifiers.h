/* The modifiers of a line of assembly, as fields of the machine. corpus/tables/assembly.qc has LLVM's words
 * for them. */
#ifndef QC_REPORT_MODIFIERS_H
#define QC_REPORT_MODIFIERS_H

#include "asm/text.h"
#include "prove/prove.h"

typedef struct {
    qc_given_modifiers given;
    bool open[QC_LOCATION_COUNT]; /* set by the line, but to a value that is not worked out */
    const char *unknown;          /* a word whose effect qcode does not know, or NULL */
} qc_line_modifiers;

/* `roles` says which operand is which, as "S0=-v1". */
qc_line_modifiers qc_read_modifiers(qc_arena *arena, const qc_subject *subject,
                                    const qc_operation_text *operation, const qc_strings *roles);
/* A text that is the same for lines with the same modifiers, and empty for a line that has none. */
const char *qc_modifiers_key(qc_arena *arena, const qc_line_modifiers *modifiers);

#endif
