/* The changed tokens are those outside the heaviest common subsequence. Styles and changes are both kept for
 * each byte, and a run of bytes that agree in both is one element. */
#include "report/html/listing.h"

#include <string.h>

#include "parse/token.h"
#include "report/highlight.h"
#include "report/html/html.h"

/* Past this many pairs of tokens, all between the common start and the common end counts as changed. */
enum { MOST_TOKEN_PAIRS = 1 << 22 };
enum { NEIGHBOURS = 4, DEEPEST_INDENT = 12 };

typedef QC_LIST(qc_token) token_list;

qc_listing qc_listing_of(qc_arena *arena, const char *text) {
    size_t length = strlen(text);
    while (length && text[length - 1] == '\n')
        length--;
    qc_listing listing = {.text = qc_substring(arena, text, length),
                          .changed = QC_NEW_ARRAY(arena, bool, length + 1)};
    for (char *rest = qc_string(arena, listing.text); rest;)
        QC_PUSH(arena, &listing.lines, strsep(&rest, "\n"));
    listing.marked = QC_NEW_ARRAY(arena, bool, listing.lines.count);
    return listing;
}

static token_list tokens_of(qc_arena *arena, const char *text) {
    qc_source *source = QC_NEW(arena, qc_source);
    source->text = text;
    qc_lexer lexer = qc_lexer_start(arena, source);
    token_list tokens = {0};
    for (qc_token token; (token = qc_lexer_next(&lexer)).kind != QC_TOKEN_END;)
        if (token.kind != QC_TOKEN_COMMENT)
            QC_PUSH(arena, &tokens, token);
    return tokens;
}

static bool same(const qc_token *a, const qc_token *b) {
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

/* A match weighs more the more of its neighbours match too. Otherwise stray brackets and dots would pair up
 * across unrelated lines. */
static uint32_t weight(const token_list *a, const token_list *b, size_t i, size_t j) {
    uint32_t after = 0, before = 0;
    while (after <= NEIGHBOURS && i + after < a->count && j + after < b->count &&
           same(&a->items[i + after], &b->items[j + after]))
        after++;
    while (after && before < NEIGHBOURS && before < i && before < j &&
           same(&a->items[i - before - 1], &b->items[j - before - 1]))
        before++;
    return (before + after) * (before + after);
}

/* For each pair of places, the most that a common subsequence of what follows can weigh. Rows are one longer
 * than `b`. */
static const uint32_t *best_weights(qc_arena *arena, const token_list *a, const token_list *b) {
    size_t width = b->count + 1;
    uint32_t *best = QC_NEW_ARRAY(arena, uint32_t, (a->count + 1) * width);
    for (size_t i = a->count; i-- > 0;)
        for (size_t j = b->count; j-- > 0;) {
            uint32_t *here = &best[i * width + j], matched = here[width + 1] + weight(a, b, i, j),
                     skipped = here[width] > here[1] ? here[width] : here[1];
            *here = matched > skipped ? matched : skipped;
        }
    return best;
}

/* Neighbours on one line share a mark. */
static void mark_token(qc_listing *listing, const qc_token *token) {
    size_t start = token->place.offset, end = start + token->place.length;
    if (start > 1 && listing->text[start - 1] == ' ' && listing->changed[start - 2])
        start--;
    memset(listing->changed + start, true, end - start);
}

void qc_mark_changes(qc_arena *arena, qc_listing *a, qc_listing *b) {
    token_list x = tokens_of(arena, a->text), y = tokens_of(arena, b->text);
    for (; x.count && y.count && same(x.items, y.items); x.count--, y.count--)
        x.items++, y.items++;
    while (x.count && y.count && same(&x.items[x.count - 1], &y.items[y.count - 1]))
        x.count--, y.count--;
    const uint32_t *best = x.count * y.count <= MOST_TOKEN_PAIRS ? best_weights(arena, &x, &y) : NULL;
    size_t i = 0, j = 0, width = y.count + 1;
    while (best && i < x.count && j < y.count) {
        const uint32_t *here = &best[i * width + j];
        if (*here == here[width])
            mark_token(a, &x.items[i++]);
        else if (*here == here[1])
            mark_token(b, &y.items[j++]);
        else
            i++, j++;
    }
    while (i < x.count)
        mark_token(a, &x.items[i++]);
    while (j < y.count)
        mark_token(b, &y.items[j++]);
}

void qc_mark_statement(qc_listing *listing, size_t line, const char *statement) {
    for (; line < listing->lines.count && *statement; line++) {
        const char *text = listing->lines.items[line] + strspn(listing->lines.items[line], " \t");
        bool ends_here = strstr(text, statement);
        if (!ends_here && (!*text || !qc_starts_with(statement, text)))
            return;
        listing->marked[line] = true;
        statement += strlen(ends_here ? statement : text);
        statement += strspn(statement, " ");
    }
}

/* The class of each byte, as a letter, or 0. */
static const char *classes_of(qc_arena *arena, const char *text) {
    static const char letters[] = {[QC_STYLE_KEYWORD] = 'k',
                                   [QC_STYLE_TYPE] = 't',
                                   [QC_STYLE_LITERAL] = 'n',
                                   [QC_STYLE_CALL] = 'f',
                                   [QC_STYLE_COMMENT] = 'c'};
    char *classes = QC_NEW_ARRAY(arena, char, strlen(text) + 1);
    qc_styled_texts spans = qc_highlight(arena, text);
    for (size_t i = 0, at = 0; i < spans.count; at += strlen(spans.items[i++].text))
        memset(classes + at, letters[spans.items[i].style], strlen(spans.items[i].text));
    return classes;
}

static void write_line(qc_text *out, const char *text, const char *classes, const bool *changed) {
    for (size_t start = 0, end = 0; text[start]; start = end) {
        while (text[end] && classes[end] == classes[start] && changed[end] == changed[start])
            end++;
        const char *piece = qc_substring(out->arena, text + start, end - start);
        if (changed[start] && (!start || !changed[start - 1]))
            qc_html(out, "<mark>");
        if (classes[start])
            qc_html(out, "<i class=%s>%s</i>", (const char[]){classes[start], 0}, piece);
        else
            qc_html(out, "%s", piece);
        if (changed[start] && (!text[end] || !changed[end]))
            qc_html(out, "</mark>");
    }
}

void qc_html_listing(qc_text *out, const qc_listing *listing) {
    const char *classes = classes_of(out->arena, listing->text);
    qc_html(out, "<pre class=\"listing\">");
    for (size_t i = 0, at = 0; i < listing->lines.count; at += strlen(listing->lines.items[i++]) + 1) {
        /* A line that wraps goes on under its own start. */
        size_t indent = strspn(listing->lines.items[i], " ");
        qc_html(out, listing->marked[i] ? "<span class=\"marked\"" : "<span");
        if (indent)
            qc_html(out, " style=\"--indent:%zuch\"", indent < DEEPEST_INDENT ? indent : DEEPEST_INDENT);
        qc_html(out, ">");
        write_line(out, listing->lines.items[i], classes + at, listing->changed + at);
        qc_html(out, "\n</span>");
    }
    qc_html(out, "</pre>");
}
