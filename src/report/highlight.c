/* A token's style comes from its kind and from its two neighbours. */
#include "report/highlight.h"

#include "parse/token.h"

static qc_style style_of(qc_arena *arena, qc_token_kind before, const qc_token *token, qc_token_kind after) {
    qc_type type;
    if (qc_token_is_keyword(token))
        return QC_STYLE_KEYWORD;
    if (token->kind == QC_TOKEN_COMMENT)
        return QC_STYLE_COMMENT;
    if (token->kind >= QC_TOKEN_INTEGER && token->kind <= QC_TOKEN_STRING)
        return QC_STYLE_LITERAL;
    if (token->kind == QC_TOKEN_TYPE ||
        (before == QC_TOKEN_DOT &&
         qc_type_from_suffix(qc_substring(arena, token->text, token->length), &type)))
        return QC_STYLE_TYPE;
    return token->kind == QC_TOKEN_NAME && after == QC_TOKEN_OPEN_PARENTHESIS ? QC_STYLE_CALL
                                                                              : QC_STYLE_PLAIN;
}

qc_styled_texts qc_highlight(qc_arena *arena, const char *text) {
    const qc_source source = {.text = text};
    qc_lexer lexer = qc_lexer_start(arena, &source);
    qc_styled_texts spans = {0};
    size_t done = 0;
    qc_token_kind before = QC_TOKEN_END;
    for (qc_token token = qc_lexer_next(&lexer), next; token.kind != QC_TOKEN_END; token = next) {
        next = qc_lexer_next(&lexer);
        qc_style style = style_of(arena, before, &token, next.kind);
        before = token.kind;
        if (style == QC_STYLE_PLAIN)
            continue;
        QC_PUSH(
            arena, &spans,
            (qc_styled_text){QC_STYLE_PLAIN, qc_substring(arena, text + done, token.place.offset - done)});
        QC_PUSH(arena, &spans,
                (qc_styled_text){style, qc_substring(arena, text + token.place.offset, token.place.length)});
        done = token.place.offset + token.place.length;
    }
    QC_PUSH(arena, &spans, (qc_styled_text){QC_STYLE_PLAIN, text + done});
    return spans;
}
