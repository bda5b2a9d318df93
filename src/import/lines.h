/* A manual as a list of printed lines: what the PDF reader and the layout-text reader make, and the scanner
 * reads. Blank lines are not kept. */
#ifndef QC_IMPORT_LINES_H
#define QC_IMPORT_LINES_H

#include "base/diagnostic.h"

enum { QC_MOST_LINES = 2000000 };

typedef struct {
    const char *text; /* no space at either end; a wide gap is two spaces or more */
    unsigned indent;  /* in columns */
    unsigned page;    /* as printed, or 0 */
    bool code;        /* set in the code font */
    bool after_gap;   /* the first of its paragraph, or of its page */
    bool starts_page;
    bool after_missing_page; /* the footers skip a number since the line before */
    bool has_icon;           /* stands beside the icon of a tip or warning */
} qc_line;

typedef struct {
    QC_LIST(qc_line) list;
    const char *title; /* the cover's or the running head's, or "" */
    const char *date;  /* the cover's, or "" */
    /* From the footers, "12 of 644". All are 0 if there are none. */
    unsigned first_page, last_page, page_count;
    bool ends_in_mid_page;
} qc_lines;

/* Appends a character in UTF-8, undoing typography: odd spaces, curly quotes and ligatures become ASCII, and
 * invisible characters and icons are dropped. */
void qc_add_plain_character(qc_text *text, uint32_t character);
bool qc_is_icon(uint32_t character);

/* Adds a line, taking the spaces around `text` off it, unless it is blank. False past QC_MOST_LINES. */
bool qc_lines_add(qc_arena *arena, qc_lines *lines, qc_line line, const char *path,
                  qc_diagnostics *diagnostics);
/* Takes out running heads and footers, and keeps what they and the cover say. */
void qc_lines_remove_furniture(qc_arena *arena, qc_lines *lines);

bool qc_line_is_bullet(const qc_line *line);
/* What follows "Table 12. " in a table's caption, or NULL. */
const char *qc_line_caption(const qc_line *line);
/* Adds a line to prose that has a paragraph on each line. `before` is the line added last, or NULL. */
void qc_add_prose(qc_text *prose, const qc_line *before, const qc_line *line);

#endif
