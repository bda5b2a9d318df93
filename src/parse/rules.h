/* What the parsers of the two dialects share: the making of nodes, and the rules that both grammars have. */
#ifndef QC_PARSE_RULES_H
#define QC_PARSE_RULES_H

#include "parse/cursor.h"
#include "parse/parse.h"

/* ---- nodes.c ---- */

/* Fails if a tree so deep is past the limit. */
void qc_reach(qc_parser *p, unsigned depth);
qc_expression *qc_adopt(qc_expression *parent, qc_expression *child);
/* Reads a child of `parent` by a rule. */
qc_expression *qc_inside(qc_parser *p, qc_expression *parent, qc_expression *(*rule)(qc_parser *));
qc_expression *qc_begin_node(qc_parser *p, qc_expression_kind kind, qc_place start);
/* Begins the node whose first token is the current one, and moves past that token. */
qc_expression *qc_begin_here(qc_parser *p, qc_expression_kind kind);
qc_expression *qc_finish_node(qc_parser *p, qc_expression *node);

/* ---- parse.c ---- */

qc_expression *qc_name_or_call_rule(qc_parser *p);
qc_expression *qc_group_rule(qc_parser *p);
qc_expression *qc_member_rule(qc_parser *p, qc_expression *base);
qc_expression *qc_binary_rule(qc_parser *p, unsigned weaker);
qc_expression *qc_expression_rule(qc_parser *p);
void qc_require_target(qc_parser *p, const qc_expression *node);
void qc_simple_rule(qc_parser *p, qc_statement *node);

/* ---- c_dialect.c ---- */

/* A word between two operands binds as `<` does. */
enum { QC_WORD_STRENGTH = 7 };

qc_expression *qc_c_unary_rule(qc_parser *p);
/* Never true in the plain dialect. */
bool qc_at_word_operator(const qc_parser *p);
qc_expression *qc_word_operation_rule(qc_parser *p, qc_expression *left);
qc_body *qc_parse_c(qc_arena *arena, const qc_source *source, qc_diagnostics *diagnostics);
qc_notation qc_c_notation_of(const char *text);

#endif
