/* A tree in one form, for those who walk it without knowing its kinds of node (docs/trees.md).
 *
 *     qc_lowered *checked = qc_check(arena, subject, &(qc_lower_options){.types = true}, diagnostics);
 *     const qc_view *root = qc_view_of(arena, checked->body);
 *     for (size_t i = 0; i < root->children.count; i++)
 *         puts(root->children.items[i]->kind);
 */
#ifndef QC_AST_VIEW_H
#define QC_AST_VIEW_H

#include "ast/ast.h"

typedef struct qc_view {
    const char *kind;      /* "body", "assignment", "binary"... */
    const char *role;      /* in its parent, such as "left" or "statement"; NULL for the root */
    const char *text;      /* its own name, operator, suffix or spelling; or NULL */
    const char *type;      /* of an expression, by qc_typing_name, and of a declaration; otherwise NULL */
    const char *respelt;   /* the name that `text` is read as, or NULL */
    const char *bits;      /* of a number, in hex; otherwise NULL */
    unsigned line, column; /* as in a diagnostic. A parameter or an empty body has its parent's */
    /* What it shows, to print. At most one is set, and none for an arm or a parameter. */
    const qc_expression *expression;
    const qc_statement *statement;
    const qc_body *body;
    QC_LIST(const struct qc_view *) children; /* in the order of the text */
} qc_view;

/* The view points into the tree, and shows the types that the tree has now. */
const qc_view *qc_view_of(qc_arena *arena, const qc_body *body);
/* A line for each node, indented by its depth: what `qcode ast` prints. */
void qc_print_view(const qc_view *view, qc_text *out);

#endif
