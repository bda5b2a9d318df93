/* The parser's place in a text. It holds the tokens of one statement, so an error ends only that statement:
 * the error is recorded, later ones are dropped, and every later token reads as the statement's end. */
#ifndef QC_ASM_VISA_CURSOR_H
#define QC_ASM_VISA_CURSOR_H

#include "asm/visa/scan.h"
#include "asm/visa/tree.h"

enum { QC_VISA_MOST_TOKENS = 10000, QC_VISA_DEEPEST = 100 };

typedef struct {
    qc_visa_token_kind kind;
    const char *text;
    qc_place place;
} qc_visa_token;

/* Start one with a source, diagnostics and an arena, which may be cleared between statements. */
typedef struct {
    const qc_source *source;
    qc_diagnostics *diagnostics;
    qc_arena *arena;
    uint32_t offset; /* where the next statement starts */
    uint32_t line_start;
    unsigned lines;                /* that have ended before the offset */
    QC_LIST(qc_visa_token) tokens; /* of the statement, without comments, and then its end */
    size_t at;
    unsigned depth; /* of the expression that is being read */
    bool failed;
} qc_visa_cursor;

/* Moves to the next statement, and fills in its comments and its lines. False at the end of the text. */
bool qc_visa_next_statement(qc_visa_cursor *p, qc_visa_statement *statement);

/* The token so many after the current one. */
const qc_visa_token *qc_visa_peek(const qc_visa_cursor *p, size_t ahead);
bool qc_visa_is_ahead(const qc_visa_cursor *p, size_t ahead, const char *text);
bool qc_visa_at(const qc_visa_cursor *p, qc_visa_token_kind kind);
/* Passes the current token, and returns its text. */
const char *qc_visa_take(qc_visa_cursor *p);
/* Passes the current token if it has this text. */
bool qc_visa_accept(qc_visa_cursor *p, const char *text);

void qc_visa_fail(qc_visa_cursor *p, qc_place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Fails with "expected WHAT, found ...". */
void qc_visa_expected(qc_visa_cursor *p, const char *what);
/* Each passes the token, or fails if it is another. */
void qc_visa_expect(qc_visa_cursor *p, const char *text);
const char *qc_visa_expect_kind(qc_visa_cursor *p, qc_visa_token_kind kind, const char *what);
/* Goes a level deeper, or fails at the limit. Undo it with `p->depth--` either way. */
void qc_visa_descend(qc_visa_cursor *p);

/* The grammar's rules for what lies inside a statement. After a failure each still returns a node. */
qc_visa_expression *qc_visa_read_expression(qc_visa_cursor *p);
/* One that can stand in angle brackets: without comparisons, or what binds more loosely. */
qc_visa_expression *qc_visa_read_shift(qc_visa_cursor *p);
qc_visa_expression *qc_visa_read_unary(qc_visa_cursor *p);
qc_visa_operand *qc_visa_read_operand(qc_visa_cursor *p);

#endif
