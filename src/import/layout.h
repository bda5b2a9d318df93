/* The reader of layout text: the output of `pdftotext -layout`, with or without its form feeds and furniture.
 */
#ifndef QC_IMPORT_LAYOUT_H
#define QC_IMPORT_LAYOUT_H

#include "import/lines.h"

/* Splits text into lines. None is marked as code yet. */
bool qc_layout_read(qc_arena *arena, const char *path, const char *text, qc_lines *lines,
                    qc_diagnostics *diagnostics);
/* Tells code from prose without fonts, in lines that have lost their furniture, and evens out its
 * indentation. */
void qc_layout_mark_code(qc_lines *lines);

#endif
