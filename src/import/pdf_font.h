/* What the reader needs of a font: each glyph's width and characters, and whether it is the code font. */
#ifndef QC_IMPORT_PDF_FONT_H
#define QC_IMPORT_PDF_FONT_H

#include "import/pdf_object.h"

enum { QC_PDF_UNKNOWN_CHARACTER = 0xfffd };

typedef struct {
    float width;            /* in ems */
    uint32_t characters[3]; /* several for a ligature; the unused are 0 */
} qc_pdf_glyph;

typedef struct qc_pdf_font {
    bool monospaced;
    size_t code_size;     /* 1 or 2 bytes */
    qc_pdf_glyph *glyphs; /* one for every code */
} qc_pdf_font;

/* Reads a font's dictionary, once. NULL on failure. */
const qc_pdf_font *qc_pdf_load_font(qc_pdf *pdf, qc_pdf_object *dictionary);

#endif
