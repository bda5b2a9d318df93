/* Runs a page's content stream for its text alone. */
#ifndef QC_IMPORT_PDF_CONTENT_H
#define QC_IMPORT_PDF_CONTENT_H

#include "import/pdf_object.h"

/* Upright words in one font that follow each other on one baseline. Positions are in points, with y upward.
 */
typedef struct {
    double left, right, y, size;
    double column; /* the width of a column of text in this font */
    bool monospaced;
    size_t start, length; /* in the page's text */
} qc_pdf_run;

/* Start one with the arena in each of its texts. It can be used for page after page. */
typedef struct {
    QC_LIST(qc_pdf_run) runs;
    qc_text text;
    qc_text content, string; /* working space */
} qc_pdf_page;

/* A gap narrower than this part of the font's size is kerning, not a space. */
#define QC_PDF_NARROWEST_SPACE 0.12

/* Replaces the page's runs. `contents` is a stream or an array of them. */
bool qc_pdf_run_page(qc_pdf *pdf, const qc_pdf_object *contents, const qc_pdf_object *resources,
                     qc_pdf_page *page);

#endif
