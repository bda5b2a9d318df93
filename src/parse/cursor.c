/* Moves through the tokens for the parser, setting comments aside and wording its errors. */
#include "parse/cursor.h"

#include <string.h>

#include "parse/parse.h"

void qc_fail(qc_parser *p, qc_place place, const char *format, ...) {
    if (p->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    qc_error_at(p->diagnostics, place, "%s", qc_format_list(p->arena, format, arguments));
    va_end(arguments);
    p->failed = true;
    p->token.kind = QC_TOKEN_END;
}

const char *qc_quoted(qc_parser *p, const qc_token *token) {
    enum { LONGEST = 40 };
    if (token->kind == QC_TOKEN_END)
        return "the end of the text";
    if (token->kind == QC_TOKEN_STRING)
        return "a string";
    bool cut = token->length > LONGEST;
    return qc_format(p->arena, "'%.*s%s'", cut ? LONGEST : (int)token->length, token->text, cut ? "..." : "");
}

static void refuse_bad_token(qc_parser *p) {
    const qc_token *token = &p->token;
    unsigned char first = (unsigned char)*token->text;
    bool is_c = p->lexer.dialect == QC_DIALECT_C;
    if (token->kind == QC_TOKEN_BAD_NUMBER && is_c)
        qc_fail(p, token->place, "%s is not a number; numbers look like 12, 0xffU, 1.0 or 0.5f",
                qc_quoted(p, token));
    else if (token->kind == QC_TOKEN_BAD_STRING && is_c)
        qc_fail(p, token->place, "this comment is never closed");
    else if (token->kind == QC_TOKEN_BAD_NUMBER)
        qc_fail(p, token->place, "%s is not a number; numbers look like 12, 0xffU, 1LL, 16'3, 1.0 or 2.5e-3F",
                qc_quoted(p, token));
    else if (token->kind == QC_TOKEN_BAD_STRING)
        qc_fail(p, token->place, "this string is not closed on its line");
    else if (token->length == 1 && (first < ' ' || first > '~'))
        qc_fail(p, token->place, "unexpected byte 0x%02x", first);
    else
        qc_fail(p, token->place, "unexpected character %s%s", qc_quoted(p, token),
                first == '#' ? "; a comment starts with '//'" : "");
}

const char *qc_token_string(qc_parser *p, const qc_token *token) {
    return qc_substring(p->arena, token->text, token->length);
}

/* Only what the printer can give back is recorded: of several comments just the first can follow code, and a
 * text does not open with a blank line. */
static void keep_comment(qc_parser *p) {
    bool first = !p->previous.text && !p->comments.count;
    qc_comment comment = {.text = qc_token_string(p, &p->token),
                          .own_line = first || p->comments.count || p->token.line_breaks,
                          .blank_before = !first && p->token.line_breaks > 1};
    QC_PUSH(p->arena, &p->comments, comment);
}

void qc_advance(qc_parser *p) {
    if (p->failed)
        return;
    p->previous = p->token;
    while ((p->token = qc_lexer_next(&p->lexer)).kind == QC_TOKEN_COMMENT)
        keep_comment(p);
    if (qc_at(p, QC_TOKEN_BAD_NUMBER) || qc_at(p, QC_TOKEN_BAD_STRING) || qc_at(p, QC_TOKEN_BAD_CHARACTER))
        refuse_bad_token(p);
}

qc_comments qc_take_comments(qc_parser *p) {
    qc_comments comments = p->comments;
    p->comments = (qc_comments){0};
    return comments;
}

qc_place qc_gap(const qc_parser *p) {
    if (!p->previous.text || !(p->token.line_breaks || qc_at(p, QC_TOKEN_END)))
        return p->token.place;
    return (qc_place){p->lexer.source, p->previous.place.offset + p->previous.place.length, 0};
}

void qc_expected(qc_parser *p, const char *what) {
    if (!p->failed)
        qc_fail(p, qc_gap(p), "expected %s, found %s%s", what, qc_quoted(p, &p->token),
                qc_at(p, QC_TOKEN_ASSIGN) ? "; '==' compares, and '=' is only for statements" : "");
}

void qc_expect(qc_parser *p, qc_token_kind kind, const char *what) {
    if (!qc_accept(p, kind))
        qc_expected(p, what);
}

void qc_expect_closing(qc_parser *p, qc_token_kind kind, const char *closing, const qc_token *opening) {
    if (!qc_accept(p, kind) && !p->failed)
        qc_expected(p, qc_format(p->arena, "'%s' to close the %s of line %u", closing, qc_quoted(p, opening),
                                 qc_place_line(opening->place)));
}

const char *qc_expect_name(qc_parser *p, const char *what) {
    const char *name = qc_token_string(p, &p->token);
    qc_expect(p, QC_TOKEN_NAME, what);
    return name;
}

qc_place qc_place_since(const qc_parser *p, qc_place start) {
    start.length = p->previous.place.offset + p->previous.place.length - start.offset;
    return start;
}

qc_parser qc_parser_start(qc_arena *arena, qc_dialect dialect, const qc_source *source,
                          qc_diagnostics *diagnostics) {
    qc_parser p = {.arena = arena, .diagnostics = diagnostics};
    if (strnlen(source->text, QC_LONGEST_TEXT + 1) > QC_LONGEST_TEXT) {
        qc_error_in(diagnostics, source->path, 0, "the text is longer than %d MiB", QC_LONGEST_TEXT >> 20);
        p.failed = true;
        return p;
    }
    p.lexer = qc_lexer_start(arena, source);
    p.lexer.dialect = dialect;
    qc_advance(&p);
    return p;
}
