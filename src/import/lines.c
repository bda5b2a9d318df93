/* Page furniture is known by what it says, since layout text has no positions and often no form feeds: a
 * footer ends in "N of M", and a running head repeats the title. */
#include "import/lines.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "base/number.h"
#include "base/typography.h"

#define DIGITS "0123456789"
#define TITLE_ENDING " Instruction Set Architecture"

enum { LONGEST_TITLE = 70, COVER_LINES = 8, FULL_PROSE_LINE = 75 };

bool qc_is_icon(uint32_t character) {
    return character >= 0xe000 && character <= 0xf8ff;
}

static const char *plain_spelling(uint32_t character) {
    const char *plain = qc_plain_form(character);
    if (plain)
        return plain;
    bool invisible = character < ' ' || (character >= 0x7f && character < 0xa0);
    bool invalid = character > 0x10ffff || (character >= 0xd800 && character < 0xe000);
    return invisible || invalid || qc_is_icon(character) ? "" : NULL;
}

void qc_add_plain_character(qc_text *text, uint32_t character) {
    const char *spelling = plain_spelling(character);
    if (spelling) {
        qc_text_add(text, spelling);
        return;
    }
    static const unsigned char lead[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    qc_text_add_char(text, (char)(lead[more] | character >> (6 * more)));
    while (more--)
        qc_text_add_char(text, (char)(0x80 | (character >> (6 * more) & 0x3f)));
}

bool qc_lines_add(qc_arena *arena, qc_lines *lines, qc_line line, const char *path,
                  qc_diagnostics *diagnostics) {
    size_t spaces = strspn(line.text, " "), length = strlen(line.text);
    while (length > spaces && line.text[length - 1] == ' ')
        length--;
    if (length == spaces)
        return true;
    if (lines->list.count == QC_MOST_LINES)
        return qc_error_in(diagnostics, path, 0, "the text is over the limit of %d lines", QC_MOST_LINES);
    line.indent += (unsigned)spaces;
    line.text = qc_substring(arena, line.text + spaces, length - spaces);
    QC_PUSH(arena, &lines->list, line);
    return true;
}

/* Page furniture */

static const char *skip_digits_back(const char *start, const char *at) {
    while (at > start && isdigit((unsigned char)at[-1]))
        at--;
    return at;
}

static bool read_footer(const qc_line *line, unsigned *page, unsigned *page_count) {
    const char *text = line->text, *end = text + strlen(text), *total = skip_digits_back(text, end);
    if (total == end || end - total > 6 || total - text < 5 || !qc_starts_with(total - 4, " of "))
        return false;
    const char *number = skip_digits_back(text, total - 4);
    bool stands_apart =
        number == text ? line->indent > 20 : number - text > 2 && qc_starts_with(number - 2, "  ");
    return stands_apart && qc_take_decimal(&total, UINT_MAX, page_count) &&
           qc_take_decimal(&number, *page_count, page) && *page;
}

static bool is_title(const qc_line *line) {
    return strlen(line->text) <= LONGEST_TITLE && qc_ends_with(line->text, TITLE_ENDING);
}

/* Such as 23-July-2024. */
static bool is_date(const char *text) {
    size_t length = strlen(text);
    return isdigit((unsigned char)*text) && length >= 10 && length <= 20 &&
           strspn(text + length - 4, DIGITS) == 4;
}

static void read_cover(qc_arena *arena, qc_lines *lines) {
    lines->title = lines->date = "";
    const qc_line *items = lines->list.items;
    for (size_t i = 0; i < lines->list.count && i < COVER_LINES; i++) {
        if (!*lines->title && is_title(&items[i]))
            lines->title = items[i].text;
        /* A long title is broken over two lines of the cover. */
        if (!*lines->title && i && qc_ends_with(items[i].text, "Architecture")) {
            qc_line joined = {.text = qc_format(arena, "%s %s", items[i - 1].text, items[i].text)};
            lines->title = is_title(&joined) ? joined.text : "";
        }
        if (*lines->title && is_date(items[i].text))
            lines->date = items[i].text;
    }
}

/* `in_hole` carries a skip in the numbers over pages that have no text. */
static void end_page(qc_lines *lines, size_t start, size_t end, unsigned page, bool *in_hole) {
    for (size_t i = start; i < end; i++)
        lines->list.items[i].page = page;
    *in_hole |= lines->last_page && page != lines->last_page + 1;
    if (start < end) {
        lines->list.items[start].after_missing_page = *in_hole;
        *in_hole = false;
    }
    if (!lines->first_page)
        lines->first_page = page;
    lines->last_page = page;
}

void qc_lines_remove_furniture(qc_arena *arena, qc_lines *lines) {
    read_cover(arena, lines);
    size_t kept = 0, page_start = 0;
    bool after_furniture = false, in_hole = false;
    for (size_t i = 0; i < lines->list.count; i++) {
        qc_line line = lines->list.items[i];
        unsigned page, page_count;
        if (read_footer(&line, &page, &page_count)) {
            end_page(lines, page_start, kept, page, &in_hole);
            lines->page_count = page_count;
            page_start = kept;
            after_furniture = true;
        } else if (qc_equal(line.text, lines->title) ||
                   ((after_furniture || line.starts_page) && is_title(&line))) {
            lines->title = *lines->title ? lines->title : line.text;
            after_furniture = true;
        } else {
            line.starts_page |= after_furniture;
            line.after_gap |= line.starts_page;
            lines->list.items[kept++] = line;
            after_furniture = false;
        }
    }
    lines->ends_in_mid_page = lines->last_page && page_start < kept;
    lines->list.count = kept;
}

/* Prose */

bool qc_line_is_bullet(const qc_line *line) {
    static const char *const bullets[] = {"\u2022", "\u25e6", "\u25aa", "\u00b7"};
    for (size_t i = 0; i < QC_COUNT(bullets); i++)
        if (qc_starts_with(line->text, bullets[i]))
            return true;
    return false;
}

const char *qc_line_caption(const qc_line *line) {
    if (!qc_starts_with(line->text, "Table "))
        return NULL;
    const char *number = line->text + strlen("Table "), *end = number + strspn(number, DIGITS);
    return end > number && qc_starts_with(end, ". ") ? end + 1 + strspn(end + 1, " ") : NULL;
}

static bool continues_paragraph(const qc_line *before, const qc_line *line) {
    size_t length = strlen(before->text);
    bool is_row = strstr(before->text, "   ") && !qc_starts_with(before->text, "Description ");
    if (length < FULL_PROSE_LINE || is_row || qc_line_is_bullet(line))
        return false;
    /* A gap in mid-sentence is a page break. */
    return !line->after_gap ||
           (!strchr(".:", before->text[length - 1]) && islower((unsigned char)*line->text));
}

void qc_add_prose(qc_text *prose, const qc_line *before, const qc_line *line) {
    if (prose->length && !(before && continues_paragraph(before, line)))
        qc_text_add_char(prose, '\n');
    else if (prose->length > 1 &&
             (prose->bytes[prose->length - 1] != '-' || prose->bytes[prose->length - 2] == ' '))
        qc_text_add_char(prose, ' ');
    for (const char *word = line->text; *word;) {
        size_t length = strcspn(word, " "), spaces = strspn(word + length, " ");
        qc_text_add_bytes(prose, word, length + (spaces > 0));
        word += length + spaces;
    }
}
