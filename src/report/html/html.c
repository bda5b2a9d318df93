/* The parts of a page. The classes and attributes here are the ones that page.css and page.js look for. */
#include "report/html/html.h"

#include <assert.h>
#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "report/style.h"

enum { LONGEST_SLUG = 100, SLUG_HASH_DIGITS = 32 };

static void add_escaped(qc_text *out, const char *text) {
    while (text && *text) {
        const char *start = text;
        uint32_t code = qc_next_character(&text);
        if (code == 0xfffd || (code < 0x80 && strchr("<>&\"", (int)code)))
            qc_text_format(out, "&#%u;", code);
        else
            qc_text_add_bytes(out, start, (size_t)(text - start));
    }
}

void qc_html(qc_text *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (const char *mark; (mark = strchr(format, '%')); format = mark + (mark[1] == 'z' ? 3 : 2)) {
        assert(mark[1] == 's' || mark[1] == 'u' || qc_starts_with(mark, "%zu"));
        qc_text_add_bytes(out, format, (size_t)(mark - format));
        if (mark[1] == 's')
            add_escaped(out, va_arg(arguments, const char *));
        else
            qc_text_format(out, "%zu",
                           mark[1] == 'u' ? va_arg(arguments, unsigned) : va_arg(arguments, size_t));
    }
    va_end(arguments);
    qc_text_add(out, format);
}

const char *qc_html_slug(qc_arena *arena, const char *name) {
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    qc_text slug = {.arena = arena};
    for (const char *at = name; *at; at++)
        if (strchr(plain, *at) || (at > name && strchr(".-", *at)))
            qc_text_add_char(&slug, *at);
        else
            qc_text_format(&slug, "~%02X", (unsigned char)*at);
    if (slug.length && slug.length <= LONGEST_SLUG)
        return qc_text_string(&slug);
    return qc_format(arena, "%.*s~~%.*s", LONGEST_SLUG / 2, qc_text_string(&slug), SLUG_HASH_DIGITS,
                     qc_sha256(arena, name, strlen(name)));
}

const char *qc_html_style(void) {
    return qc_embedded_text("src/report/html/page.css");
}

const char *qc_html_script(qc_arena *arena) {
    return qc_format(arena, "%s\n%s", qc_embedded_text("src/report/html/search.js"),
                     qc_embedded_text("src/report/html/page.js"));
}

void qc_html_begin(qc_text *out, const char *title, const char *root) {
    qc_html(out,
            "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>%s</title><link rel=\"icon\" href=\"data:,\">\n",
            title);
    if (root)
        qc_html(out, "<link rel=\"stylesheet\" href=\"%sqcode.css\">\n", root);
    else
        qc_text_format(out, "<style>\n%s</style>\n", qc_html_style());
    qc_html(out, "</head><body>\n<header><nav aria-label=\"Site\">");
    if (root)
        qc_html(
            out,
            "<a class=\"brand\" href=\"%sindex.html\">qcode reference</a>"
            "<form class=\"needs-script\" action=\"%sindex.html\" hidden><input type=\"search\" name=\"q\" "
            "aria-label=\"Find an instruction\" placeholder=\"Find\"></form>",
            root, root);
    else
        qc_html(out, "<span class=\"brand\">qcode</span>");
    qc_html(out, "</nav></header>\n<main>\n");
}

void qc_html_end(qc_text *out, const char *root) {
    qc_html(out,
            "</main>\n<footer>Made by qcode %s. Text from a vendor's manual remains under that manual's "
            "licence, which may forbid passing it on.</footer>\n",
            QC_VERSION);
    if (root)
        qc_html(out, "<script src=\"%sqcode.js\"></script>\n", root);
    else
        qc_text_format(out, "<script>\n%s</script>\n", qc_html_script(out->arena));
    qc_html(out, "</body></html>\n");
}

void qc_html_bar(qc_text *out, const qc_html_kind *kinds, size_t count) {
    qc_html(out, "<div class=\"bar\" role=\"img\" aria-label=\"The shares of the totals below\">");
    for (size_t i = 0; i < count; i++)
        if (kinds[i].count)
            qc_html(out, "<span data-tone=\"%s\" style=\"flex-grow:%zu\" title=\"%s: %zu\"></span>",
                    kinds[i].tag, kinds[i].count, kinds[i].name, kinds[i].count);
    qc_html(out, "</div>\n");
}

void qc_html_filters(qc_text *out, const qc_html_kind *kinds, size_t count, const char *anchor,
                     const char *hint) {
    qc_html(out, "<div class=\"tiles\" role=\"group\" aria-label=\"Totals and filters\">\n");
    for (size_t i = 0; i < count; i++) {
        qc_html(out, "<a class=\"tile\" data-tone=\"%s\" title=\"%s\"", kinds[i].tag, kinds[i].meaning);
        if (kinds[i].count)
            qc_html(out, " href=\"#%s\"", anchor ? anchor : kinds[i].tag);
        qc_html(out, "><b>%zu</b> <span>%s</span></a>\n", kinds[i].count, kinds[i].name);
    }
    qc_html(out,
            "</div>\n<div class=\"toolbar needs-script\" role=\"search\" hidden>"
            "<input id=\"search\" type=\"search\" aria-label=\"%s\" placeholder=\"%s\" spellcheck=\"false\" "
            "autocomplete=\"off\"><output id=\"shown\" for=\"search\"></output>"
            "<button id=\"reset\" type=\"button\">Show all</button></div>\n"
            "<p id=\"nothing\" hidden>Nothing matches.</p>\n",
            hint, hint);
}

void qc_html_group(qc_text *out, const qc_html_kind *kind) {
    qc_html(out,
            "<section class=\"group\" id=\"%s\" data-tone=\"%s\"><h2>%s <small>%zu</small></h2>"
            "<p class=\"quiet\">%s</p>\n",
            kind->tag, kind->tag, kind->name, kind->count, kind->meaning);
}

void qc_html_item(qc_text *out, const char *tags, const char *words) {
    qc_html(out, "<details data-tags=\"%s\" data-words=\"%s\"><summary>", tags, words);
}

/* The anchor is inside the fold, because browsers open the folds around the target of a link by themselves.
 */
void qc_html_item_details(qc_text *out, const char *name) {
    const char *slug = qc_html_slug(out->arena, name);
    qc_html(out, "</summary><div class=\"body\" id=\"%s\"><a class=\"link\" href=\"#%s\">Link</a>", slug,
            slug);
}

void qc_html_item_end(qc_text *out) {
    qc_html(out, "</div></details>\n");
}

void qc_html_name(qc_text *out, const char *name, const char *root, const char *path) {
    if (root)
        qc_html(out, "<a href=\"%s%s\"><code>%s</code></a>", root, path, name);
    else
        qc_html(out, "<code>%s</code>", name);
}

void qc_html_badge(qc_text *out, const char *tag, const char *text) {
    qc_html(out, "<span class=\"badge\" data-tone=\"%s\">%s</span> ", tag, text);
}

void qc_html_fact(qc_text *out, const char *term, const char *description) {
    if (description && *description)
        qc_html(out, "<dt>%s</dt><dd>%s</dd>", term, description);
}

void qc_html_value(qc_text *out, const char *bits, const char *floats) {
    qc_html(out, "<code>%s</code>", bits);
    if (floats)
        qc_html(out, " <span class=\"float\">%s</span>", floats);
}

void qc_html_values(qc_text *out, const char *term, const qc_named_values *values,
                    const qc_named_values *floats) {
    if (!values)
        return;
    qc_html(out, "<dt>%s</dt><dd class=\"inputs\">%s", term, values->count ? "" : "all zeros");
    for (size_t i = 0; i < values->count; i++) {
        const qc_named_value *value = &values->items[i];
        qc_html(out, "<span><code><b>%s</b> = </code>", value->name);
        qc_html_value(out, value->value, floats ? qc_text_named(floats, value->name) : NULL);
        qc_html(out, "</span> ");
    }
    qc_html(out, "</dd>");
}
