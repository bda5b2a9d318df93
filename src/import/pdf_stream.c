/* Decodes streams (ISO 32000-1, 7.4). Text is only ever stored plain or deflated, so other filters are
 * refused. */
#define ZLIB_CONST
#include <zlib.h>

#include "import/pdf_object.h"

#define RESAVE "save it again with 'qpdf --recompress-flate --object-streams=disable IN.pdf OUT.pdf'"

static bool append(qc_pdf *pdf, qc_text *out, const void *bytes, size_t size) {
    if (out->length + size > QC_PDF_LARGEST_STREAM)
        return qc_pdf_fail(pdf, "a stream in the PDF is over the limit of %d MiB when decompressed",
                           QC_PDF_LARGEST_STREAM >> 20);
    qc_text_add_bytes(out, bytes, size);
    return qc_pdf_spend(pdf, size, 0);
}

static bool inflate_into(qc_pdf *pdf, const char *bytes, size_t size, qc_text *out) {
    z_stream zlib = {.next_in = (const Bytef *)bytes, .avail_in = (uInt)size};
    int status = inflateInit(&zlib);
    for (unsigned char chunk[1 << 16]; status == Z_OK && !pdf->failed;) {
        zlib.next_out = chunk;
        zlib.avail_out = sizeof chunk;
        status = inflate(&zlib, Z_NO_FLUSH);
        append(pdf, out, chunk, sizeof chunk - zlib.avail_out);
    }
    inflateEnd(&zlib);
    return status == Z_STREAM_END ? !pdf->failed : qc_pdf_damaged(pdf, "a stream does not decompress");
}

/* Each row starts with the PNG filter that it went through. Cross-reference streams use None, Sub and Up. */
static bool undo_prediction(qc_pdf *pdf, qc_text *out, size_t start, size_t columns) {
    enum { NONE, SUB, UP };
    unsigned char *rows = (unsigned char *)out->bytes + start;
    size_t size = out->length - start, written = 0;
    for (size_t at = 0; size - at > columns;) {
        unsigned filter = rows[at++];
        if (filter > UP)
            return qc_pdf_fail(pdf, "the PDF uses a predictor that qcode does not read; " RESAVE);
        for (size_t column = 0; column < columns; column++, written++) {
            int guess = filter == SUB && column              ? rows[written - 1]
                        : filter == UP && written >= columns ? rows[written - columns]
                                                             : 0;
            rows[written] = (unsigned char)(rows[at++] + guess);
        }
    }
    out->length = start + written;
    return true;
}

static const qc_pdf_object *sole_item(qc_pdf *pdf, const qc_pdf_object *object) {
    return object->token.kind == QC_PDF_ARRAY && object->count <= 1 ? qc_pdf_item(pdf, object, 0) : object;
}

bool qc_pdf_read_stream(qc_pdf *pdf, const qc_pdf_object *stream, qc_text *out) {
    enum { SETUP_WORK = 256, PNG_PREDICTORS = 10 };
    size_t size = qc_pdf_get_index(pdf, stream, "Length"), start = out->length;
    if (!stream->stream || size > (size_t)(pdf->bytes + pdf->size - stream->stream))
        return qc_pdf_damaged(pdf, "a stream is missing or cut off");
    const qc_pdf_object *filter = sole_item(pdf, qc_pdf_get(pdf, stream, "Filter"));
    if (!qc_pdf_spend(pdf, SETUP_WORK + size, 0))
        return false;
    if (filter->token.kind == QC_PDF_END || !size)
        return append(pdf, out, stream->stream, size);
    if (!qc_pdf_token_is(&filter->token, QC_PDF_NAME, "FlateDecode"))
        return qc_pdf_fail(pdf, "the PDF's text is compressed in a way that qcode does not read; " RESAVE);
    if (!inflate_into(pdf, stream->stream, size, out))
        return false;
    const qc_pdf_object *parameters = sole_item(pdf, qc_pdf_get(pdf, stream, "DecodeParms"));
    double predictor = qc_pdf_get(pdf, parameters, "Predictor")->token.number;
    if (predictor <= 1)
        return !pdf->failed;
    size_t columns = qc_pdf_get_index(pdf, parameters, "Columns");
    return predictor >= PNG_PREDICTORS
               ? undo_prediction(pdf, out, start, columns == SIZE_MAX ? 1 : columns)
               : qc_pdf_fail(pdf, "the PDF uses a predictor that qcode does not read; " RESAVE);
}
