/* Reads the cross-reference tables and streams (ISO 32000-1, 7.5.4 to 7.5.8), newest first, so that the first
 * place found for an object is the one that holds. A file whose tables are wrong is refused, not repaired: a
 * repair cannot know what was lost. */
#include <string.h>

#include "import/pdf_object.h"

enum { MOST_OBJECTS = 2000000, MOST_SECTIONS = 1000, TAIL = 2048 };

static bool list_object(qc_pdf *pdf, size_t number, qc_pdf_slot slot) {
    if (number >= MOST_OBJECTS)
        return qc_pdf_fail(pdf, "the PDF is over the limit of %d objects", MOST_OBJECTS);
    while (pdf->slots.count <= number)
        QC_PUSH(pdf->arena, &pdf->slots, (qc_pdf_slot){0});
    if (pdf->slots.items[number].where == QC_PDF_UNLISTED)
        pdf->slots.items[number] = slot;
    return qc_pdf_spend(pdf, sizeof slot, 0);
}

static size_t take_index(qc_pdf_lexer *lexer) {
    qc_pdf_token token = qc_pdf_next_token(lexer);
    return qc_pdf_index(&token);
}

/* Returns the trailer. Free objects are left unlisted, because a hybrid file hides its compressed objects as
 * free. */
static qc_pdf_object *read_table(qc_pdf *pdf, qc_pdf_lexer *lexer) {
    const char *start = lexer->at;
    for (qc_pdf_token token; (token = qc_pdf_next_token(lexer)).kind == QC_PDF_NUMBER && !pdf->failed;) {
        size_t first = qc_pdf_index(&token), count = take_index(lexer);
        for (size_t i = 0; i < count && !pdf->failed; i++) {
            size_t offset = take_index(lexer);
            qc_pdf_next_token(lexer);
            token = qc_pdf_next_token(lexer);
            if (qc_pdf_token_is(&token, QC_PDF_KEYWORD, "n"))
                list_object(pdf, first + i, (qc_pdf_slot){QC_PDF_IN_FILE, offset, NULL});
            else if (!qc_pdf_token_is(&token, QC_PDF_KEYWORD, "f"))
                qc_pdf_damaged(pdf, "its cross-reference table cannot be read");
        }
    }
    qc_pdf_spend(pdf, (size_t)(lexer->at - start), 0);
    return qc_pdf_parse(pdf, lexer);
}

static size_t take_big_endian(const char **at, size_t width) {
    size_t value = 0;
    while (width--)
        value = value << 8 | (unsigned char)*(*at)++;
    return value;
}

static void read_stream_rows(qc_pdf *pdf, const qc_pdf_object *stream) {
    qc_text data = {.arena = pdf->arena};
    size_t widths[3], row = 0;
    for (size_t i = 0; i < 3; i++) {
        widths[i] = qc_pdf_index(&qc_pdf_item(pdf, qc_pdf_get(pdf, stream, "W"), i)->token);
        row += widths[i];
        if (widths[i] > sizeof(size_t))
            qc_pdf_damaged(pdf, "its cross-reference stream cannot be read");
    }
    if (!qc_pdf_read_stream(pdf, stream, &data) || !qc_pdf_spend(pdf, 0, 2 * data.capacity) || !row)
        return;
    const qc_pdf_object *ranges = qc_pdf_get(pdf, stream, "Index");
    const char *at = data.bytes;
    for (size_t range = 0, rows = data.length / row; range == 0 || range < ranges->count; range += 2) {
        size_t number = ranges->count ? qc_pdf_index(&qc_pdf_item(pdf, ranges, range)->token) : 0;
        size_t count = ranges->count ? qc_pdf_index(&qc_pdf_item(pdf, ranges, range + 1)->token) : rows;
        for (; count && rows && !pdf->failed; count--, rows--) {
            size_t type = widths[0] ? take_big_endian(&at, widths[0]) : 1,
                   place = take_big_endian(&at, widths[1]);
            at += widths[2];
            list_object(pdf, number++,
                        (qc_pdf_slot){type == 1   ? QC_PDF_IN_FILE
                                      : type == 2 ? QC_PDF_IN_STREAM
                                                  : QC_PDF_FREE,
                                      place, NULL});
        }
    }
}

/* Returns the section's trailer. */
static qc_pdf_object *read_section(qc_pdf *pdf, size_t offset) {
    qc_pdf_lexer lexer = {pdf->bytes + (offset < pdf->size ? offset : pdf->size), pdf->bytes + pdf->size};
    qc_pdf_token token = qc_pdf_next_token(&lexer);
    if (!qc_pdf_token_is(&token, QC_PDF_KEYWORD, "xref")) {
        qc_pdf_object *stream = qc_pdf_parse_at(pdf, offset, SIZE_MAX);
        read_stream_rows(pdf, stream);
        return stream;
    }
    qc_pdf_object *trailer = read_table(pdf, &lexer);
    size_t hybrid = qc_pdf_get_index(pdf, trailer, "XRefStm");
    if (hybrid != SIZE_MAX)
        read_stream_rows(pdf, qc_pdf_parse_at(pdf, hybrid, SIZE_MAX));
    return trailer;
}

static size_t first_section(qc_pdf *pdf) {
    static const char keyword[] = "startxref";
    const char *end = pdf->bytes + pdf->size, *last = NULL;
    const char *at = pdf->size > TAIL ? end - TAIL : pdf->bytes;
    while ((at = memmem(at, (size_t)(end - at), keyword, sizeof keyword - 1)))
        last = at += sizeof keyword - 1;
    if (!last)
        qc_pdf_fail(pdf, "the PDF is cut off before its cross-reference table; download it again");
    return last ? take_index(&(qc_pdf_lexer){last, end}) : SIZE_MAX;
}

qc_pdf_object *qc_pdf_open(qc_pdf *pdf) {
    const qc_pdf_object *newest = read_section(pdf, first_section(pdf)), *trailer = newest;
    for (size_t count = 1, offset; (offset = qc_pdf_get_index(pdf, trailer, "Prev")) != SIZE_MAX; count++) {
        if (count == MOST_SECTIONS)
            qc_pdf_damaged(pdf, "its cross-reference tables form a loop");
        trailer = read_section(pdf, offset);
    }
    if (qc_pdf_get(pdf, newest, "Encrypt")->token.kind == QC_PDF_DICTIONARY)
        qc_pdf_fail(pdf,
                    "the PDF is encrypted; use AMD's own file, or run 'qpdf --decrypt IN.pdf OUT.pdf' first");
    return qc_pdf_get(pdf, newest, "Root");
}
