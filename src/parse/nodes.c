/* Makes the nodes of expressions, and holds their nesting to its limit. */
#include "parse/rules.h"

void qc_reach(qc_parser *p, unsigned depth) {
    p->deepest = depth > p->deepest ? depth : p->deepest;
    if (depth > QC_DEEPEST_TREE)
        qc_fail(p, p->token.place,
                "this is nested or chained more than %d deep; split it into several statements",
                QC_DEEPEST_TREE);
}

/* Records that `child` lies in `parent`. A chain such as a + b + c grows upwards without any recursion here,
 * so heights are counted as well as depths. */
qc_expression *qc_adopt(qc_expression *parent, qc_expression *child) {
    parent->height = child->height >= parent->height ? child->height + 1 : parent->height;
    return child;
}

qc_expression *qc_inside(qc_parser *p, qc_expression *parent, qc_expression *(*rule)(qc_parser *)) {
    qc_reach(p, ++p->depth);
    qc_expression *child = p->failed ? parent : qc_adopt(parent, rule(p));
    p->depth--;
    return child;
}

qc_expression *qc_begin_node(qc_parser *p, qc_expression_kind kind, qc_place start) {
    qc_expression *node = QC_NEW(p->arena, qc_expression);
    node->kind = kind;
    node->dialect = p->lexer.dialect;
    node->place = start;
    node->height = 1;
    return node;
}

qc_expression *qc_begin_here(qc_parser *p, qc_expression_kind kind) {
    qc_expression *node = qc_begin_node(p, kind, p->token.place);
    node->comments = qc_take_comments(p);
    qc_advance(p);
    return node;
}

qc_expression *qc_finish_node(qc_parser *p, qc_expression *node) {
    node->place = qc_place_since(p, node->place);
    qc_reach(p, p->depth + node->height);
    return node;
}
