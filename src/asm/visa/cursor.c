/* A statement runs to the end of its line. A label, and a brace of a scope, is a statement by itself. */
#include "asm/visa/cursor.h"

#include "base/encoding.h"

/* ---- Cutting a text into statements ---- */

static qc_visa_token scan(const qc_visa_cursor *p) {
    const char *start = p->source->text + p->offset;
    qc_visa_token token = {.kind = QC_VISA_LABEL};
    const char *end = p->tokens.count ? NULL : qc_scan_visa_label(start);
    if (!end)
        end = qc_scan_visa_token(start, &token.kind);
    token.place = (qc_place){p->source, p->offset, (uint32_t)(end - start)};
    return token;
}

static void pass(qc_visa_cursor *p, const qc_visa_token *token) {
    for (uint32_t i = 0; i < token->place.length; i++)
        if (p->source->text[p->offset++] == '\n') {
            p->lines++;
            p->line_start = p->offset;
        }
}

static const char *text_of(const qc_visa_cursor *p, const qc_visa_token *token) {
    return qc_substring(p->arena, p->source->text + token->place.offset, token->place.length);
}

/* `braces` are those that the statement has opened. */
static bool starts_another(const qc_visa_cursor *p, const qc_visa_token *next, size_t braces) {
    if (p->tokens.count == 0)
        return false;
    const qc_visa_token *first = &p->tokens.items[0];
    if (first->kind == QC_VISA_LABEL || qc_equal(first->text, "{") || qc_equal(first->text, "}"))
        return true;
    return braces == 0 && p->source->text[next->place.offset] == '}';
}

static void refuse_bad_token(qc_visa_cursor *p, const qc_visa_token *token) {
    qc_place place = token->place;
    switch (token->kind) {
    case QC_VISA_BAD_COMMENT:
        place.length = 2;
        qc_visa_fail(p, place, "this comment never ends");
        break;
    case QC_VISA_BAD_STRING: qc_visa_fail(p, place, "this string does not end on its line"); break;
    case QC_VISA_BAD_NUMBER: qc_visa_fail(p, place, "'%.40s' is no number", token->text); break;
    case QC_VISA_BAD_TYPE: qc_visa_fail(p, place, "'%.40s' is no type", token->text + 1); break;
    case QC_VISA_BAD_CHARACTER:
        qc_visa_fail(p, place, "the character U+%04X has no meaning here",
                     qc_take_character(&(const char *){token->text}));
        break;
    default: break;
    }
}

/* Past the limit, the rest of the statement is passed over. */
static void keep(qc_visa_cursor *p, qc_visa_statement *statement, qc_visa_token token) {
    if (p->tokens.count + statement->comments.count == QC_VISA_MOST_TOKENS) {
        qc_visa_fail(p, token.place, "the statement is over the limit of %d tokens", QC_VISA_MOST_TOKENS);
        return;
    }
    token.text = text_of(p, &token);
    refuse_bad_token(p, &token);
    if (token.kind == QC_VISA_COMMENT)
        QC_PUSH(p->arena, &statement->comments, token.text);
    else
        QC_PUSH(p->arena, &p->tokens, token);
}

/* Adds the end, just after the last token. */
static void finish(qc_visa_cursor *p, qc_visa_statement *statement) {
    qc_place last = {p->source, p->offset, 0};
    if (p->tokens.count)
        last = p->tokens.items[p->tokens.count - 1].place;
    uint32_t end = last.offset + last.length;
    statement->code_length = end > p->line_start ? end - p->line_start : 0;
    statement->last_line = p->lines + 1;
    QC_PUSH(p->arena, &p->tokens, (qc_visa_token){QC_VISA_END, "", {p->source, end, 0}});
}

bool qc_visa_next_statement(qc_visa_cursor *p, qc_visa_statement *statement) {
    const char *text = p->source->text;
    if (text[p->offset] == '\0')
        return false;
    p->tokens.count = p->tokens.capacity = p->at = 0;
    p->failed = false;
    *statement = (qc_visa_statement){.is_indented = scan(p).kind == QC_VISA_BLANK};
    size_t braces = 0;
    qc_visa_token token = scan(p);
    for (; token.kind != QC_VISA_END; token = scan(p)) {
        bool is_code = token.kind != QC_VISA_BLANK && token.kind != QC_VISA_COMMENT;
        if (is_code && starts_another(p, &token, braces))
            break;
        braces += text[p->offset] == '{';
        braces -= braces && text[p->offset] == '}';
        if (token.kind != QC_VISA_BLANK)
            keep(p, statement, token);
        pass(p, &token);
    }
    finish(p, statement);
    if (token.kind == QC_VISA_END)
        pass(p, &token);
    return true;
}

/* ---- Inside a statement ---- */

const qc_visa_token *qc_visa_peek(const qc_visa_cursor *p, size_t ahead) {
    size_t last = p->tokens.count - 1;
    return &p->tokens.items[p->failed || p->at + ahead > last ? last : p->at + ahead];
}

bool qc_visa_is_ahead(const qc_visa_cursor *p, size_t ahead, const char *text) {
    return qc_equal(qc_visa_peek(p, ahead)->text, text);
}

bool qc_visa_at(const qc_visa_cursor *p, qc_visa_token_kind kind) {
    return qc_visa_peek(p, 0)->kind == kind;
}

const char *qc_visa_take(qc_visa_cursor *p) {
    const char *text = qc_visa_peek(p, 0)->text;
    p->at++;
    return text;
}

bool qc_visa_accept(qc_visa_cursor *p, const char *text) {
    if (!qc_visa_is_ahead(p, 0, text))
        return false;
    p->at++;
    return true;
}

void qc_visa_fail(qc_visa_cursor *p, qc_place place, const char *format, ...) {
    if (p->failed)
        return;
    p->failed = true;
    va_list arguments;
    va_start(arguments, format);
    qc_error_at(p->diagnostics, place, "%s", qc_format_list(p->arena, format, arguments));
    va_end(arguments);
}

void qc_visa_expected(qc_visa_cursor *p, const char *what) {
    const qc_visa_token *found = qc_visa_peek(p, 0);
    if (found->kind == QC_VISA_END)
        qc_visa_fail(p, found->place, "expected %s, found the end of the line", what);
    else
        qc_visa_fail(p, found->place, "expected %s, found '%.40s'", what, found->text);
}

void qc_visa_expect(qc_visa_cursor *p, const char *text) {
    if (!qc_visa_accept(p, text))
        qc_visa_expected(p, qc_format(p->arena, "'%s'", text));
}

const char *qc_visa_expect_kind(qc_visa_cursor *p, qc_visa_token_kind kind, const char *what) {
    if (!qc_visa_at(p, kind))
        qc_visa_expected(p, what);
    return qc_visa_take(p);
}

void qc_visa_descend(qc_visa_cursor *p) {
    if (++p->depth > QC_VISA_DEEPEST)
        qc_visa_fail(p, qc_visa_peek(p, 0)->place, "the nesting is over the limit of %d", QC_VISA_DEEPEST);
}
