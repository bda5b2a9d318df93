/* Styled text, folded into the rows of a pane. */
#ifndef QC_CLI_BROWSE_ROWS_H
#define QC_CLI_BROWSE_ROWS_H

#include <wchar.h>

#include "report/style.h"

typedef struct {
    wchar_t character; /* always one that can be printed */
    qc_style style;
} qc_glyph;

typedef QC_LIST(qc_glyph) qc_glyphs;
typedef QC_LIST(qc_glyphs) qc_glyph_rows;

/* Of the first line of a text that may have the styles of qc_add_styled. */
qc_glyphs qc_glyphs_of(qc_arena *arena, const char *text);
/* The columns that they take on the screen. */
int qc_columns_of(const qc_glyphs *glyphs);
/* A line that is too long goes on below, indented, and is broken at a space if it has one. */
qc_glyph_rows qc_fold_text(qc_arena *arena, const char *text, int width);

#endif
