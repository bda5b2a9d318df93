/* What a line of assembly computes, in its own registers. */
#ifndef QC_REPORT_EXPLAIN_H
#define QC_REPORT_EXPLAIN_H

#include "asm/text.h"
#include "eval/name.h"
#include "lower/lower.h"

/* What the lines of one instruction share. */
typedef struct {
    const qc_subject *subject;
    const qc_lowered *checked;
    qc_strings operands, address, shorthand; /* its rows of corpus/tables/assembly.qc */
} qc_explainer;

const qc_explainer *qc_explainer_new(qc_arena *arena, const qc_subject *subject);
/* One line: the corrected pseudocode if that is short, and otherwise the start of the description and which
 * operand is which. Where the operands do not fit the instruction, none is named. */
const char *qc_explain(qc_arena *arena, const qc_explainer *explainer, const qc_operation_text *operation);
/* What the line gives each operand of the pseudocode, such as v1 for D0. */
qc_named_values qc_operand_roles(qc_arena *arena, const qc_explainer *explainer,
                                 const qc_operation_text *operation);

/* The steps of an explanation, for any syntax of assembly. */

/* A fresh tree of the shorthand, or else of the corrected pseudocode; or NULL. */
qc_body *qc_explainer_body(qc_arena *arena, const qc_explainer *explainer);
/* On one line. NULL if it assigns nothing, or is too long. */
const char *qc_formula_text(qc_arena *arena, const qc_body *body);
const char *qc_with_modifiers(qc_arena *arena, const char *text, const qc_strings *modifiers);
const char *qc_explain_in_words(qc_arena *arena, const qc_explainer *explainer, const qc_named_values *roles);

#endif
