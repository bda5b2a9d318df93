/* Importing Intel's vISA specification, which has a Markdown page for each instruction (docs/visa.md). */
#ifndef QC_IMPORT_PAGES_H
#define QC_IMPORT_PAGES_H

#include "isa/manual.h"

enum { QC_MOST_PAGES = 2000, QC_LONGEST_PAGE = 1 << 20, QC_DEEPEST_PAGE = 32 };

/* Whether a path is for qc_import_pages, which is so of any folder. */
bool qc_holds_pages(const char *path);
/* Reads the pages in a folder's `instructions`, or else in the folder itself. They are in `encoding`, or in
 * UTF-8 for NULL. NULL, with an error for each, if any page cannot be read. */
qc_manual *qc_import_pages(qc_arena *arena, const char *folder, const char *encoding,
                           qc_diagnostics *diagnostics);
/* Reads the text of one page. The file's name gives the entry an alias. */
bool qc_read_page(qc_arena *arena, const char *path, const char *text, qc_entry *entry,
                  qc_diagnostics *diagnostics);

#endif
