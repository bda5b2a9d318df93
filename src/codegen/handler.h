/* Handlers: functions that run one program on a wave, for any decoded instruction. */
#ifndef QC_CODEGEN_HANDLER_H
#define QC_CODEGEN_HANDLER_H

#include "codegen/values.h"
#include "ir/program.h"

/* Some bits of a field or of a word of state, which a specialised program relies on. */
typedef struct {
    qc_location location;
    uint32_t mask, value;
} qc_premise;

/* A program that holds under some premises, and the handler that takes every other case. */
typedef struct {
    QC_LIST(qc_premise) premises;
    const char *general; /* a symbol */
} qc_specialisation;

LLVMTypeRef qc_handler_type(const qc_unit *unit);
/* Defines a function of the type qc_kernel. `specialisation` may be NULL. */
qc_llvm qc_add_handler(qc_unit *unit, const char *symbol, const qc_program *program,
                       const qc_specialisation *specialisation);
/* The same for a program that qc_is_expandable. It runs the expansion, and the program itself only in a rare
 * case. That is several times faster, and takes longer to compile. */
qc_llvm qc_add_expanded_handler(qc_unit *unit, const char *symbol, const qc_program *program);

#endif
