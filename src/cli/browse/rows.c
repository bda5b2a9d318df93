/* Widths are the terminal's: a character takes two columns, one or none. */
#include "cli/browse/rows.h"

enum { TAB_WIDTH = 4, HANGING_INDENT = 4 };

static void add_spaces(qc_arena *arena, qc_glyphs *glyphs, int count) {
    for (int i = 0; i < count; i++)
        QC_PUSH(arena, glyphs, (qc_glyph){L' ', QC_STYLE_PLAIN});
}

/* A style may go on from one line to the next. */
static qc_glyphs take_line(qc_arena *arena, const char **text, qc_style *style) {
    qc_glyphs line = {0};
    while (**text) {
        if (qc_take_style(text, style))
            continue;
        wchar_t character = (wchar_t)qc_next_character(text);
        if (character == L'\n')
            break;
        if (character == L'\t')
            add_spaces(arena, &line, TAB_WIDTH - qc_columns_of(&line) % TAB_WIDTH);
        else
            QC_PUSH(arena, &line, (qc_glyph){wcwidth(character) < 0 ? L'?' : character, *style});
    }
    return line;
}

qc_glyphs qc_glyphs_of(qc_arena *arena, const char *text) {
    qc_style style = QC_STYLE_PLAIN;
    return take_line(arena, &text, &style);
}

int qc_columns_of(const qc_glyphs *glyphs) {
    int columns = 0;
    for (size_t i = 0; i < glyphs->count; i++)
        columns += wcwidth(glyphs->items[i].character);
    return columns;
}

static size_t skip_spaces(const qc_glyphs *line, size_t start) {
    while (start < line->count && line->items[start].character == L' ')
        start++;
    return start;
}

/* The end of the row that starts at a glyph. It has at least that one. */
static size_t end_of_row(const qc_glyphs *line, size_t start, int room) {
    size_t first_word = skip_spaces(line, start), last_space = 0;
    for (size_t end = start; end < line->count; end++) {
        if (end > first_word && line->items[end].character == L' ')
            last_space = end;
        room -= wcwidth(line->items[end].character);
        if (room < 0 && end > start)
            return last_space ? last_space : end;
    }
    return line->count;
}

static void fold_line(qc_arena *arena, const qc_glyphs *line, int width, qc_glyph_rows *rows) {
    int hanging = (int)skip_spaces(line, 0) + HANGING_INDENT;
    if (hanging > width / 2)
        hanging = width / 2;
    if (!line->count)
        QC_PUSH(arena, rows, *line);
    for (size_t start = 0; start < line->count;) {
        qc_glyphs row = {0};
        int indent = start ? hanging : 0;
        add_spaces(arena, &row, indent);
        size_t end = end_of_row(line, start, width - indent);
        for (size_t i = start; i < end; i++)
            QC_PUSH(arena, &row, line->items[i]);
        QC_PUSH(arena, rows, row);
        start = skip_spaces(line, end);
    }
}

qc_glyph_rows qc_fold_text(qc_arena *arena, const char *text, int width) {
    qc_glyph_rows rows = {0};
    qc_style style = QC_STYLE_PLAIN;
    while (*text) {
        const qc_glyphs line = take_line(arena, &text, &style);
        fold_line(arena, &line, width, &rows);
    }
    return rows;
}
