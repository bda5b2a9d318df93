/* The parser's place in a text, with one token of lookahead. The first error ends the text: it is recorded,
 * later ones are dropped, and every later token reads as the end. */
#ifndef QC_PARSE_CURSOR_H
#define QC_PARSE_CURSOR_H

#include "parse/token.h"

typedef struct {
    qc_arena *arena;
    qc_diagnostics *diagnostics;
    qc_lexer lexer;
    qc_token token, previous;
    qc_comments comments; /* read, and not yet in the tree */
    unsigned depth;       /* how many nodes are known to lie above the one being read */
    unsigned deepest;     /* the most that depth and an expression's height have come to */
    bool failed;
} qc_parser;

qc_parser qc_parser_start(qc_arena *arena, qc_dialect dialect, const qc_source *source,
                          qc_diagnostics *diagnostics);
void qc_advance(qc_parser *p);
/* The comments passed since the last call. */
qc_comments qc_take_comments(qc_parser *p);

static inline bool qc_at(const qc_parser *p, qc_token_kind kind) {
    return p->token.kind == kind;
}

static inline bool qc_at_operator(const qc_parser *p, qc_operator operation) {
    return qc_at(p, QC_TOKEN_OPERATOR) && p->token.operation == operation;
}

static inline bool qc_accept(qc_parser *p, qc_token_kind kind) {
    if (!qc_at(p, kind))
        return false;
    qc_advance(p);
    return true;
}

const char *qc_token_string(qc_parser *p, const qc_token *token);
/* From `start` to the end of the last token passed. */
qc_place qc_place_since(const qc_parser *p, qc_place start);

void qc_fail(qc_parser *p, qc_place place, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* The token as a message names it. */
const char *qc_quoted(qc_parser *p, const qc_token *token);
/* Where a missing token belongs: just after the last one, if the next is on another line or there is none. */
qc_place qc_gap(const qc_parser *p);
/* Fails with "expected WHAT, found ...". */
void qc_expected(qc_parser *p, const char *what);

/* Each passes the token, or fails if it is another. */
void qc_expect(qc_parser *p, qc_token_kind kind, const char *what);
void qc_expect_closing(qc_parser *p, qc_token_kind kind, const char *closing, const qc_token *opening);
const char *qc_expect_name(qc_parser *p, const char *what);

#endif
