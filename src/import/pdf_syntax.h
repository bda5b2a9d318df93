/* The tokens of PDF (ISO 32000-1, 7.2 and 7.3), which objects, page contents and character maps all use. */
#ifndef QC_IMPORT_PDF_SYNTAX_H
#define QC_IMPORT_PDF_SYNTAX_H

#include "base/text.h"

typedef enum {
    QC_PDF_END,
    QC_PDF_NUMBER,
    QC_PDF_NAME,
    QC_PDF_STRING,
    QC_PDF_HEX_STRING,
    QC_PDF_KEYWORD,
    QC_PDF_ARRAY, /* as a token, the opening bracket */
    QC_PDF_DICTIONARY,
    QC_PDF_CLOSE,     /* of either */
    QC_PDF_REFERENCE, /* only as an object */
} qc_pdf_kind;

typedef struct {
    qc_pdf_kind kind;
    const char *text; /* in the input, without delimiters, and with no NUL after it */
    size_t length;
    double number;
} qc_pdf_token;

typedef struct {
    const char *at, *end;
} qc_pdf_lexer;

/* Always moves forward, until it gives QC_PDF_END. */
qc_pdf_token qc_pdf_next_token(qc_pdf_lexer *lexer);
bool qc_pdf_token_is(const qc_pdf_token *token, qc_pdf_kind kind, const char *text);
/* Sets `bytes` to what a string of either kind stands for. */
void qc_pdf_decode_string(const qc_pdf_token *token, qc_text *bytes);
/* A number as an index or size. SIZE_MAX if it is negative, huge or not a number. */
size_t qc_pdf_index(const qc_pdf_token *token);

#endif
