/* Typed syntax trees, as `qcode ast` shows them. docs/trees.md lists the kinds, roles and types.
 *
 *     static void walk(qc_session *session, const qc_tree_node *node) {
 *         if (node->type && node->child_count)
 *             printf("%s : %s\n", qc_tree_print(session, node, QC_TREE_PSEUDOCODE), node->type);
 *         for (uint32_t i = 0; i < node->child_count; i++)
 *             walk(session, &node->children[i]);
 *     }
 *
 *     int main(void) {
 *         qc_session *session = qc_session_new();
 *         const qc_isa *isa = qc_open_isa(session, "core-rdna4", NULL);
 *         const qc_subject *text = qc_open_text(session, isa, "sum.qc", "D0.u32 = S0.u16 + S1.u8");
 *         const qc_tree_node *root = qc_tree_new(session, text, 0, 0);
 *         if (root)
 *             walk(session, root);
 *         qc_session_free(session);
 *     }
 *
 * It prints:
 *
 *     D0.u32 : u32
 *     S0.u16 + S1.u8 : u32
 *     S0.u16 : u16
 *     S1.u8 : u8
 */
#ifndef QCODE_TREE_H
#define QCODE_TREE_H

#include "qcode/isa.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct qc_tree_node {
    const char *kind;    /* "body", "assignment", "binary"... */
    const char *role;    /* in its parent, such as "left"; NULL for the root */
    const char *text;    /* its own name, operator, suffix or spelling; or NULL */
    const char *type;    /* of an expression or a declaration: "u32", "generic", "unreached"...; or NULL */
    const char *read_as; /* the name that is meant, where `text` is in the wrong letter case; or NULL */
    const char *bits;    /* of a number, in hex; otherwise NULL */
    uint32_t line, column;
    uint32_t child_count;
    const struct qc_tree_node *children; /* in the order of the text */
    const void *internal;
} qc_tree_node;

/* A flag: a text with a type error gives its tree, typed as far as the error, and the error is a message. */
enum { QC_DESPITE_ERRORS = 8 };

/* The root of a subject's tree, typed for waves of 32 or 64 lanes, or with 0 the ISA's narrowest. `flags` may
 * have QC_AS_PRINTED and QC_DESPITE_ERRORS. The tree does not depend on the subject, and qc_free takes its
 * root. An instruction that has no pseudocode gives a body with no children. */
QC_PUBLIC const qc_tree_node *qc_tree_new(qc_session *session, const qc_subject *subject, uint32_t lanes,
                                          uint32_t flags);

typedef enum {
    QC_TREE_PSEUDOCODE, /* as `qcode fmt` prints it. Not for an `arm` or a `parameter`, which are only parts
                         */
    QC_TREE_TYPES       /* a line for each node, as `qcode ast` prints it */
} qc_tree_form;

/* A node and all below it as text, which qc_free takes. */
QC_PUBLIC const char *qc_tree_print(qc_session *session, const qc_tree_node *node, qc_tree_form form);

#ifdef __cplusplus
}
#endif

#endif
