/* The lexer around the generated scanner (gen/lexer.re). Text that is not all ASCII is first copied with its
 * typographic characters made plain, and a table leads from the copy back to places in the source. */
#include "parse/token.h"

#include <string.h>

#include "base/encoding.h"
#include "base/typography.h"

/* What stands for the character at `text`, which takes *size bytes. NULL if it stands for itself. */
static const char *plain_form(const char *text, size_t *size) {
    const char *end = text, *plain = qc_plain_form(qc_take_character(&end));
    if (plain)
        *size = (size_t)(end - text);
    return plain;
}

static void make_plain(qc_arena *arena, qc_lexer *lexer) {
    const char *text = lexer->text;
    size_t size = strlen(text), length = 0;
    char *copy = QC_NEW_ARRAY(arena, char, size + 1);
    uint32_t *origins = QC_NEW_ARRAY(arena, uint32_t, size + 1);
    for (size_t at = 0, step = 1; at < size; at += step, step = 1) {
        const char *plain = plain_form(text + at, &step);
        for (size_t i = 0; i < (plain ? strlen(plain) : 1); i++) {
            origins[length] = (uint32_t)at;
            copy[length++] = (plain ? plain : text + at)[i];
        }
    }
    origins[length] = (uint32_t)size;
    lexer->text = lexer->at = copy;
    lexer->origins = origins;
}

qc_lexer qc_lexer_start(qc_arena *arena, const qc_source *source) {
    qc_lexer lexer = {.source = source, .text = source->text, .at = source->text};
    const char *at = source->text;
    while (*at && (unsigned char)*at < 0x80)
        at++;
    if (*at)
        make_plain(arena, &lexer);
    return lexer;
}

qc_token qc_lexer_next(qc_lexer *lexer) {
    const char *at = lexer->at;
    uint32_t line_breaks = 0;
    for (; *at == ' ' || (*at >= '\t' && *at <= '\r'); at++)
        line_breaks += *at == '\n' || (*at == '\r' && at[1] != '\n');
    qc_token_kind kind;
    qc_operator operation = 0;
    if (lexer->dialect == QC_DIALECT_C)
        lexer->at = qc_scan_c_token(at, &kind, &operation);
    else
        lexer->at = qc_scan_token(at, &kind, &operation);
    uint32_t length = (uint32_t)(lexer->at - at), start = (uint32_t)(at - lexer->text), end = start + length;
    if (lexer->origins) {
        start = lexer->origins[start];
        end = lexer->origins[end];
    }
    return (qc_token){kind, operation, {lexer->source, start, end - start}, at, length, line_breaks};
}

bool qc_token_is(const qc_token *token, const char *text) {
    return strncmp(token->text, text, token->length) == 0 && !text[token->length];
}

bool qc_token_is_keyword(const qc_token *token) {
#define IS_KEYWORD(name) token->kind == QC_TOKEN_##name ||
    return QC_KEYWORDS(IS_KEYWORD) false;
}
