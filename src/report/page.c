/* The markups for a terminal and for an editor's hover. Man pages are in man.c. */
#include "report/page.h"

#include <ctype.h>
#include <string.h>

#include "report/highlight.h"

enum { PAGE_WIDTH = 100, MARGIN = 2, LABEL_WIDTH = 12 };

void qc_page_prose(qc_page *page, const char *text) {
    qc_strings lines = qc_split(page->out->arena, text, "\n");
    for (size_t i = 0; i < lines.count; i++)
        page->markup->paragraph(page, lines.items[i]);
}

const char *qc_first_sentence(qc_arena *arena, const char *text, size_t longest) {
    size_t length = 0;
    while (text[length] && text[length] != '\n' &&
           !(length && text[length - 1] == '.' && text[length] == ' ' &&
             isupper((unsigned char)text[length + 1])))
        length++;
    if (length <= longest)
        return qc_substring(arena, text, length);
    const char *space = memrchr(text, ' ', longest);
    return qc_format(arena, "%.*s...", (int)(space ? (size_t)(space - text) : longest), text);
}

/* ---- A terminal ---- */

static void add_wrapped(qc_page *page, const char *text, size_t column, int margin) {
    qc_strings words = qc_split(page->out->arena, text, " \t\n");
    for (size_t i = 0; i < words.count; i++) {
        size_t length = strlen(words.items[i]);
        bool wraps = i && column + 1 + length > (page->width ? page->width : PAGE_WIDTH);
        qc_text_format(page->out, "%s%*s", wraps ? "\n" : "", wraps ? margin : i > 0, "");
        column = (wraps ? (size_t)margin : column + (i > 0)) + length;
        qc_add_harmless(page->out, words.items[i]);
    }
    qc_text_add_char(page->out, '\n');
}

static void terminal_title(qc_page *page, const char *name, const char *summary) {
    qc_add_styled(page->out, page->colour, QC_STYLE_STRONG, name);
    qc_text_add(page->out, "  ");
    add_wrapped(page, summary, strlen(name) + 2, MARGIN);
}

static void terminal_heading(qc_page *page, const char *text) {
    qc_text_add_char(page->out, '\n');
    qc_add_styled(page->out, page->colour, QC_STYLE_STRONG, text);
    qc_text_add_char(page->out, '\n');
}

static void terminal_paragraph(qc_page *page, const char *text) {
    qc_text_format(page->out, "%*s", MARGIN, "");
    add_wrapped(page, text, MARGIN, MARGIN);
}

static void terminal_item(qc_page *page, const char *label, const char *text) {
    size_t length = strlen(label), gap = length < LABEL_WIDTH - 1 ? LABEL_WIDTH - length : 2;
    qc_text_format(page->out, "%*s", MARGIN, "");
    qc_add_styled(page->out, page->colour, QC_STYLE_TYPE, label);
    qc_text_format(page->out, "%*s", (int)gap, "");
    add_wrapped(page, text, MARGIN + length + gap, MARGIN + LABEL_WIDTH);
}

static void terminal_block(qc_page *page, const char *text, bool is_pseudocode) {
    qc_text styled = {.arena = page->out->arena};
    qc_styled_texts spans = is_pseudocode ? qc_highlight(styled.arena, text) : (qc_styled_texts){0};
    for (size_t i = 0; i < spans.count; i++)
        qc_add_styled(&styled, page->colour, spans.items[i].style, spans.items[i].text);
    if (!is_pseudocode)
        qc_add_harmless(&styled, text);
    for (const char *line = qc_text_string(&styled); *line;) {
        size_t length = strcspn(line, "\n");
        qc_text_format(page->out, "%*s%.*s\n", length ? 2 * MARGIN : 0, "", (int)length, line);
        line += length + (line[length] != '\0');
    }
}

const qc_markup qc_terminal_markup = {terminal_title, terminal_heading, terminal_paragraph, terminal_item,
                                      terminal_block};

/* ---- Markdown ---- */

static void add_markdown(qc_page *page, const char *before, const char *text, const char *after) {
    qc_text plain = {.arena = page->out->arena};
    qc_add_harmless(&plain, text);
    qc_text_add(page->out, before);
    for (const char *start = qc_text_string(&plain), *at = start; *at; at++) {
        /* Inside a word, "_" marks nothing, and editors that show the backslash would spoil every opcode. */
        bool in_word = at > start && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        if (strchr("\\`*[]<>&~|#", *at) || (*at == '_' && !in_word) || (at == start && strchr("-+=", *at)))
            qc_text_add_char(page->out, '\\');
        qc_text_add_char(page->out, (char)(*at == '\n' ? ' ' : *at));
    }
    qc_text_add(page->out, after);
}

static void markdown_title(qc_page *page, const char *name, const char *summary) {
    add_markdown(page, "**", name, "** ");
    add_markdown(page, "", summary, "\n\n");
}

static void markdown_heading(qc_page *page, const char *text) {
    add_markdown(page, "### ", text, "\n\n");
}

static void markdown_paragraph(qc_page *page, const char *text) {
    add_markdown(page, "", text, "\n\n");
}

static void markdown_item(qc_page *page, const char *label, const char *text) {
    add_markdown(page, "**", label, "**: ");
    add_markdown(page, "", text, "\n\n");
}

/* The fence is longer than any run of backquotes inside it. */
static void markdown_block(qc_page *page, const char *text, bool is_pseudocode) {
    qc_text fence = {.arena = page->out->arena};
    qc_text_add(&fence, "```");
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        while (fence.length <= strspn(at, "`"))
            qc_text_add_char(&fence, '`');
    qc_text_format(page->out, "%s%s\n", qc_text_string(&fence), is_pseudocode ? "qc" : "text");
    qc_add_harmless(page->out, text);
    qc_text_format(page->out, "%s%s\n\n", qc_ends_with(text, "\n") ? "" : "\n", qc_text_string(&fence));
}

const qc_markup qc_markdown_markup = {markdown_title, markdown_heading, markdown_paragraph, markdown_item,
                                      markdown_block};
