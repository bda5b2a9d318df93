/* The PDF reader: from the bytes of a file to its printed lines. */
#ifndef QC_IMPORT_PDF_H
#define QC_IMPORT_PDF_H

#include "import/lines.h"

bool qc_is_pdf(const char *bytes, size_t size);
/* Lines in a monospaced font are marked as code. Any page that cannot be read fails the whole file. */
bool qc_pdf_read(qc_arena *arena, const char *path, const char *bytes, size_t size, qc_lines *lines,
                 qc_diagnostics *diagnostics);

#endif
