/* Handlers: functions that run one program on a wave, for any decoded instruction. */
#ifndef QC_CODEGEN_HANDLER_H
#define QC_CODEGEN_HANDLER_H

#include "codegen/values.h"
#include "ir/wave_sizes.h"

/* Some bits of a field or of a word of state, which a specialised program relies on. */
typedef struct {
    qc_location location;
    uint32_t mask, value;
} qc_premise;

/* A program that holds under some premises, and the handler that takes every other case. */
typedef struct {
    QC_LIST(qc_premise) premises;
    const char *general; /* a symbol */
    bool general_is_shared;
} qc_specialisation;

/* A handler is *shared* if it serves both wave sizes. It then takes the size as a third argument. */
typedef struct {
    const qc_program *program;
    const qc_specialisation *specialisation; /* or NULL */
    bool looped;                             /* in the looped form, however small it is */
    const qc_high_words *shared;             /* from qc_serves_wave32, for a looped handler; or NULL */
} qc_handler_plan;

LLVMTypeRef qc_handler_type(const qc_unit *unit);
qc_llvm qc_add_planned_handler(qc_unit *unit, const char *symbol, const qc_handler_plan *plan);
/* Defines a function of the type qc_kernel that calls a shared handler. */
void qc_add_entry_point(qc_unit *unit, const char *symbol, const char *shared, unsigned lanes);
/* Defines a function of the type qc_kernel. `specialisation` may be NULL. */
qc_llvm qc_add_handler(qc_unit *unit, const char *symbol, const qc_program *program,
                       const qc_specialisation *specialisation);
/* The same for a program that qc_is_expandable. It runs the expansion, and the program itself only in a rare
 * case. That is several times faster, and takes longer to compile. */
qc_llvm qc_add_expanded_handler(qc_unit *unit, const char *symbol, const qc_program *program);

#endif
