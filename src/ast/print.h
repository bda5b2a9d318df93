/* The tree as text, in the one layout that `qcode fmt` gives. Parsing the print gives the same tree. */
#ifndef QC_AST_PRINT_H
#define QC_AST_PRINT_H

#include "ast/ast.h"

void qc_print_body(const qc_body *body, qc_text *out);
/* On one line, without comments. */
void qc_print_expression(const qc_expression *expression, qc_text *out);
/* On one line, without comments or a last semicolon. */
void qc_print_flat_body(const qc_body *body, qc_text *out);

#endif
