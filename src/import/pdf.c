#include "import/pdf.h"

#include <string.h>

bool qc_is_pdf(const char *bytes, size_t size) {
    return memmem(bytes, size < 1024 ? size : 1024, "%PDF-", 5);
}

bool qc_pdf_read(qc_arena *arena, const char *path, const char *bytes, size_t size, qc_lines *lines,
                 qc_diagnostics *diagnostics) {
    (void)arena, (void)bytes, (void)size, (void)lines;
    return qc_error_in(diagnostics, path, 0,
                       "PDFs cannot be read yet: import the output of 'pdftotext -layout'");
}
