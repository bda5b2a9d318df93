/* The round trip prints from the tree alone, then holds the print against the source twice: token by token,
 * which catches a lost or invented token, and tree against tree, which catches a changed grouping. */
#include <string.h>

#include "ast/print.h"
#include "parse/parse.h"
#include "parse/token.h"

static qc_token next_of(qc_lexer *lexer, bool comments) {
    qc_token token;
    do
        token = qc_lexer_next(lexer);
    while (token.kind != QC_TOKEN_END && (token.kind == QC_TOKEN_COMMENT) != comments);
    return token;
}

/* Comments are compared apart from the code, since one before an operator or a closing token moves past it.
 */
static bool same_tokens(qc_lexer source, qc_lexer print, bool comments, qc_diagnostics *diagnostics) {
    for (;;) {
        qc_token old = next_of(&source, comments), new = next_of(&print, comments);
        if (old.length != new.length || memcmp(old.text, new.text, old.length) != 0)
            return qc_error_at(diagnostics, old.place, "the print has '%.*s' where the text has '%.*s'",
                               (int)new.length, new.text, (int)old.length, old.text);
        if (old.kind == QC_TOKEN_END)
            return true;
    }
}

static bool same_tree(qc_arena *arena, const qc_source *source, const qc_body *body, const qc_source *print,
                      qc_diagnostics *diagnostics) {
    qc_diagnostics faults = {.arena = arena};
    const qc_body *again = qc_parse_in(arena, body->dialect, print, &faults);
    if (!again)
        return qc_error_at(diagnostics, (qc_place){.source = source}, "the print does not parse: %s",
                           qc_first_error(&faults));
    return qc_body_equal(body, again) ||
           qc_error_at(diagnostics, (qc_place){.source = source}, "the print parses to another tree");
}

bool qc_round_trips(const qc_source *source, const qc_body *body, qc_diagnostics *diagnostics) {
    qc_arena *arena = qc_arena_new();
    qc_text text = {.arena = arena};
    qc_print_body(body, &text);
    qc_source print = {.text = qc_text_string(&text), .first_line = 1};
    qc_lexer old = qc_lexer_start(arena, source), new = qc_lexer_start(arena, &print);
    old.dialect = new.dialect = body->dialect;
    bool may_have_comments = strchr(old.text, '/') || strchr(new.text, '/');
    bool same = same_tokens(old, new, false, diagnostics) &&
                (!may_have_comments || same_tokens(old, new, true, diagnostics)) &&
                same_tree(arena, source, body, &print, diagnostics);
    qc_arena_free(arena);
    return same;
}

const char *qc_token_text(qc_arena *arena, const char *text) {
    qc_source source = {.text = text};
    qc_lexer lexer = qc_lexer_start(arena, &source);
    qc_text out = {.arena = arena};
    for (qc_token token; (token = next_of(&lexer, false)).kind != QC_TOKEN_END;) {
        qc_text_add(&out, out.length ? " " : "");
        qc_text_add_bytes(&out, token.text, token.length);
    }
    return qc_text_string(&out);
}
