/* The objects and streams of a PDF file. Objects are parsed when they are first asked for.
 *
 * No function here returns NULL: what is absent is an object of kind QC_PDF_END. The first fault is reported
 * and sets `failed`, after which every object is absent, so callers need check only where they would act on
 * the result. */
#ifndef QC_IMPORT_PDF_OBJECT_H
#define QC_IMPORT_PDF_OBJECT_H

#include "base/diagnostic.h"
#include "import/pdf_syntax.h"

/* For comparison, a manual of 650 pages takes 12 MiB of work and keeps 6 MiB. */
enum {
    QC_PDF_LARGEST_STREAM = 32 << 20,
    QC_PDF_MOST_WORK = 512 << 20, /* bytes decompressed, and other work counted as bytes */
    QC_PDF_MOST_KEPT = 256 << 20, /* bytes of objects, fonts and text */
    QC_PDF_DEEPEST = 32,          /* nesting of objects, references, pages and forms */
};

typedef struct qc_pdf_object {
    qc_pdf_token token;
    struct qc_pdf_object *items; /* of an array; or of a dictionary, keys and values by turns */
    size_t count;
    const char *stream;       /* where the data starts, if this dictionary heads a stream */
    struct qc_pdf_font *font; /* kept here by pdf_font.c */
} qc_pdf_object;

typedef struct {
    enum { QC_PDF_UNLISTED, QC_PDF_FREE, QC_PDF_IN_FILE, QC_PDF_IN_STREAM } where;
    size_t place; /* the offset in the file, or the number of the object stream */
    qc_pdf_object *object;
} qc_pdf_slot;

typedef struct {
    qc_arena *arena;
    const char *path;
    qc_diagnostics *diagnostics;
    const char *bytes;
    size_t size;
    QC_LIST(qc_pdf_slot) slots; /* by object number */
    qc_pdf_object absent;
    size_t work, kept;
    unsigned depth;
    bool failed;
} qc_pdf;

/* These four return false on failure. */
bool qc_pdf_fail(qc_pdf *pdf, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool qc_pdf_damaged(qc_pdf *pdf, const char *cause);
bool qc_pdf_spend(qc_pdf *pdf, size_t work, size_t kept);
/* Goes one level down. On success, the caller comes back up with `pdf->depth--`. */
bool qc_pdf_descend(qc_pdf *pdf);

qc_pdf_object *qc_pdf_parse(qc_pdf *pdf, qc_pdf_lexer *lexer);
/* Parses "NUMBER 0 obj ..." at an offset in the file. `number` is the one expected, or SIZE_MAX for any. */
qc_pdf_object *qc_pdf_parse_at(qc_pdf *pdf, size_t offset, size_t number);

/* These follow references. */
qc_pdf_object *qc_pdf_item(qc_pdf *pdf, const qc_pdf_object *array, size_t index);
qc_pdf_object *qc_pdf_get(qc_pdf *pdf, const qc_pdf_object *dictionary, const char *key);
qc_pdf_object *qc_pdf_look_up(qc_pdf *pdf, const qc_pdf_object *dictionary, const char *key, size_t length);
size_t qc_pdf_get_index(qc_pdf *pdf, const qc_pdf_object *dictionary, const char *key);
bool qc_pdf_has_name(qc_pdf *pdf, const qc_pdf_object *dictionary, const char *key, const char *name);

/* Appends a stream's decoded data to `out`, which may not grow past QC_PDF_LARGEST_STREAM. */
bool qc_pdf_read_stream(qc_pdf *pdf, const qc_pdf_object *stream, qc_text *out);
/* Reads the cross-reference tables into `slots`, and returns the document's catalogue. */
qc_pdf_object *qc_pdf_open(qc_pdf *pdf);

#endif
