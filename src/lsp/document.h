/* A file that the editor has open, and its places as LSP counts them: lines from 0, and columns in UTF-16. */
#ifndef QC_LSP_DOCUMENT_H
#define QC_LSP_DOCUMENT_H

#include <jansson.h>

#include "asm/text.h"
#include "report/isa_set.h"
#include "report/page.h"

typedef enum {
    QC_DOCUMENT_PSEUDOCODE,
    QC_DOCUMENT_CORPUS,
    QC_DOCUMENT_ISA,
    QC_DOCUMENT_ASSEMBLY
} qc_document_kind;

/* What all documents share. */
typedef struct {
    qc_isa_set *isas;
    qc_lazy_isa *chosen;           /* by the user, or NULL */
    qc_lazy_isa *core;             /* for pseudocode, if none was chosen */
    const qc_markup *hover_markup; /* Markdown, or plain text if the client prefers that */
} qc_workspace;

/* A stretch of pseudocode in a document. */
typedef struct {
    const qc_source *source;
    const qc_subject *subject; /* that gives its names their meaning; NULL if no ISA can */
    const qc_body *body;       /* NULL after a syntax error */
} qc_piece;

typedef struct {
    qc_arena *arena; /* holds the document itself */
    const char *uri, *language;
    const char *text;     /* with lines that end in "\n" alone */
    const char *line_end; /* as the editor has it */
    bool has_mark; /* the editor's text starts with U+FEFF, which counts as a column; `text` lacks it */
    qc_document_kind kind;
    qc_strings lines;
    QC_LIST(qc_piece) pieces;
    qc_diagnostics diagnostics;
} qc_document;

/* A line from 0, and a byte of it. */
typedef struct {
    size_t line, byte;
} qc_spot;

/* It has no pieces until it is analysed. Free it by its arena. */
qc_document *qc_document_new(const char *uri, const char *language, const char *text, size_t size);
/* The text after one of didChange's changes, or NULL if the change is malformed. */
qc_document *qc_document_changed(const qc_document *document, const json_t *change);

/* A position past the end of a line or of the text means that end. False if it is malformed. */
bool qc_spot_of_position(const qc_document *document, const json_t *position, qc_spot *spot);
json_t *qc_range_json(const qc_document *document, qc_spot start, qc_spot end);
/* Where a byte of a piece's source is, and the other way round. */
qc_spot qc_spot_of_offset(const qc_document *document, const qc_source *source, size_t offset);
bool qc_offset_of_spot(const qc_document *document, const qc_source *source, qc_spot spot, size_t *offset);
json_t *qc_place_range(const qc_document *document, qc_place place);
json_t *qc_document_diagnostics(const qc_document *document);

#endif
