/* Text has no fonts, so code is known by its place: it stands in a box, indented and apart from the prose.
 * The other indented things are told from it one by one: definitions hang under their term, lists have
 * bullets, tips have an icon, and tables have a caption or rows at the margin. */
#include "import/layout.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "base/encoding.h"

enum { TAB_WIDTH = 8, BOX_INDENT = 2, CODE_STEP = 4, TIP_INDENT = 12, SENTENCE_WORDS = 4 };

static const char *read_line(const char *at, qc_text *text, qc_line *line) {
    text->length = 0;
    for (size_t column = 0; *at && *at != '\n' && *at != '\f';) {
        size_t plain = 0;
        while (at[plain] >= ' ' && at[plain] <= '~')
            plain++;
        if (plain) {
            qc_text_add_bytes(text, at, plain);
            at += plain;
            column += plain;
            continue;
        }
        uint32_t character = qc_take_character(&at);
        size_t width = character == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 1;
        line->has_icon |= qc_is_icon(character);
        for (size_t i = 0; i < width; i++)
            qc_add_plain_character(text, character == '\t' ? ' ' : character);
        column += width;
    }
    line->text = qc_text_string(text);
    return at;
}

bool qc_layout_read(qc_arena *arena, const char *path, const char *text, qc_lines *lines,
                    qc_diagnostics *diagnostics) {
    qc_text buffer = {.arena = arena};
    qc_line line = {.after_gap = true};
    for (const char *at = text; *at; at += *at != '\0') {
        at = read_line(at, &buffer, &line);
        size_t count = lines->list.count;
        if (!qc_lines_add(arena, lines, line, path, diagnostics))
            return false;
        if (lines->list.count > count)
            line = (qc_line){0};
        else
            line.after_gap |= !line.has_icon;
        line.starts_page |= *at == '\f';
    }
    return true;
}

static bool reads_as_sentence(const char *text) {
    if (strstr(text, "//") || qc_ends_with(text, ";") || qc_ends_with(text, " then") ||
        qc_ends_with(text, " do"))
        return false;
    unsigned run = 0;
    for (const char *word = text; *word && run < SENTENCE_WORDS; word += strspn(word, " ")) {
        const char *end = word;
        while (end == word ? isalpha((unsigned char)*end) : islower((unsigned char)*end))
            end++;
        if (end == word + 1 && *word != 'a')
            end = word;
        bool is_word =
            end > word && (!*end || *end == ' ' || (strchr(".,", *end) && (!end[1] || end[1] == ' ')));
        run = is_word ? run + 1 : 0;
        word += strcspn(word, " ");
    }
    bool ends_sentence = qc_ends_with(text, ".") && !qc_ends_with(text, "..") && !strchr(text, '=');
    return run == SENTENCE_WORDS || ends_sentence;
}

static bool has_bullet(const qc_line *paragraph, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (qc_line_is_bullet(&paragraph[i]))
            return true;
    return false;
}

/* `before` is the line before the paragraph, or NULL. */
static bool is_code(const qc_line *paragraph, size_t count, const qc_line *before, bool after_list) {
    for (size_t i = 0; i < count; i++)
        if (!paragraph[i].indent || paragraph[i].has_icon)
            return false;
    if (qc_line_caption(paragraph) || has_bullet(paragraph, count))
        return false;
    /* What a page break leaves of a list item, a definition or a tip looks like a box of code. */
    if (after_list && paragraph->indent > BOX_INDENT && paragraph->indent < BOX_INDENT + CODE_STEP)
        return false;
    bool may_hang = before && !before->code && (before->indent || paragraph->indent > BOX_INDENT);
    return !((may_hang || paragraph->indent >= TIP_INDENT) && reads_as_sentence(paragraph->text));
}

/* pdftotext stretches a step of four spaces to anything from four to six columns, differently on each page.
 * So a paragraph's step is the one that its own lines fit best, and the narrowest of those. */
static void even_indentation(qc_line *paragraph, size_t count, unsigned margin) {
    enum { TENTHS = 10, WIDEST_STEP = 62 };
    unsigned best_step = 0, least_error = UINT_MAX;
    for (unsigned step = CODE_STEP * TENTHS; step <= WIDEST_STEP; step++) {
        unsigned error = 0;
        for (size_t i = 0; i < count; i++) {
            unsigned rest = (paragraph[i].indent - margin) * TENTHS % step;
            rest = rest < step - rest ? rest : step - rest;
            error = rest > error ? rest : error;
        }
        if (error < least_error) {
            least_error = error;
            best_step = step;
        }
    }
    for (size_t i = 0; i < count; i++) {
        unsigned offset = paragraph[i].indent - margin;
        if (offset >= CODE_STEP)
            paragraph[i].indent = margin + (offset * TENTHS + best_step / 2) / best_step * CODE_STEP;
    }
}

static size_t paragraph_length(const qc_lines *lines, size_t start) {
    size_t end = start + 1;
    while (end < lines->list.count && !lines->list.items[end].after_gap)
        end++;
    return end - start;
}

void qc_layout_mark_code(qc_lines *lines) {
    qc_line *items = lines->list.items;
    bool after_list = false;
    for (size_t start = 0, count; start < lines->list.count; start += count) {
        count = paragraph_length(lines, start);
        bool code = is_code(&items[start], count, start ? &items[start - 1] : NULL, after_list);
        after_list = has_bullet(&items[start], count);
        for (size_t i = 0; i < count; i++)
            items[start + i].code = code;
    }
    for (size_t start = 0, end = 0; start < lines->list.count; start = ++end) {
        unsigned margin = UINT_MAX;
        for (; end < lines->list.count && items[end].code; end++)
            margin = items[end].indent < margin ? items[end].indent : margin;
        for (size_t at = start; at < end; at += paragraph_length(lines, at))
            even_indentation(&items[at], paragraph_length(lines, at), margin);
    }
}
