/* Text to tokens (docs/syntax.md). Lexing never fails: what is not in the language becomes a token of its
 * own kind, so an editor can colour text that does not parse. */
#ifndef QC_PARSE_TOKEN_H
#define QC_PARSE_TOKEN_H

#include "ast/ast.h"

// clang-format off
#define QC_KEYWORDS(KEYWORD) \
    KEYWORD(IF) KEYWORD(THEN) KEYWORD(ELSIF) KEYWORD(ELSE) KEYWORD(ENDIF) \
    KEYWORD(FOR) KEYWORD(WHILE) KEYWORD(DO) KEYWORD(ENDFOR) KEYWORD(ENDWHILE) \
    KEYWORD(BREAK) KEYWORD(RETURN) KEYWORD(DECLARE) KEYWORD(LAMBDA) KEYWORD(EVAL)
// clang-format on

#define QC_KEYWORD_TOKEN(name) QC_TOKEN_##name,
typedef enum {
    QC_TOKEN_END,
    QC_TOKEN_COMMENT,
    QC_TOKEN_NAME, /* also `in`, which only a `for` reads as a keyword */
    QC_TOKEN_INTEGER,
    QC_TOKEN_FLOAT,
    QC_TOKEN_STRING,
    QC_TOKEN_TYPE, /* 32'U */

    QC_TOKEN_OPERATOR,
    QC_TOKEN_COMPOUND_ASSIGN,
    QC_TOKEN_ASSIGN,
    QC_TOKEN_OPEN_PARENTHESIS,
    QC_TOKEN_CLOSE_PARENTHESIS,
    QC_TOKEN_OPEN_BRACKET,
    QC_TOKEN_CLOSE_BRACKET,
    QC_TOKEN_OPEN_BRACE,
    QC_TOKEN_CLOSE_BRACE,
    QC_TOKEN_COMMA,
    QC_TOKEN_SEMICOLON,
    QC_TOKEN_DOT,
    QC_TOKEN_QUESTION,
    QC_TOKEN_COLON,
    QC_TOKEN_PLUS_COLON,
    QC_TOKEN_STEP, /* ++ or --, in the C dialect */

    QC_TOKEN_BAD_NUMBER,
    QC_TOKEN_BAD_STRING,    /* not closed on its line */
    QC_TOKEN_BAD_CHARACTER, /* a whole UTF-8 sequence, or one stray byte */

    QC_KEYWORDS(QC_KEYWORD_TOKEN)
} qc_token_kind;

typedef struct {
    qc_token_kind kind;
    qc_operator operation; /* of an operator or a compound assignment */
    qc_place place;        /* in the source as it was given */
    const char *text;      /* with typographic characters made plain; does not end in a NUL */
    uint32_t length;       /* of the text */
    uint32_t line_breaks;  /* since the token before, which may be a comment */
} qc_token;

typedef struct {
    const qc_source *source;
    const char *text, *at;
    const uint32_t *origins; /* each byte's offset in the source; NULL where `text` is the source's own */
    qc_dialect dialect;      /* plain at the start */
} qc_lexer;

/* Tokens point into the source and the arena. The source's text must be shorter than 4 GiB. */
qc_lexer qc_lexer_start(qc_arena *arena, const qc_source *source);
/* At the end of the text it gives QC_TOKEN_END again and again. */
qc_token qc_lexer_next(qc_lexer *lexer);

bool qc_token_is(const qc_token *token, const char *text);
bool qc_token_is_keyword(const qc_token *token);

/* The generated scanners, one for each dialect. Each sets the kind, and any operation, of the token at
 * `text`, and returns its end. */
const char *qc_scan_token(const char *text, qc_token_kind *kind, qc_operator *operation);
const char *qc_scan_c_token(const char *text, qc_token_kind *kind, qc_operator *operation);

#endif
