/* What the server does with a document. Each answer is a new JSON value, or NULL for none. */
#ifndef QC_LSP_SERVICES_H
#define QC_LSP_SERVICES_H

#include "lsp/document.h"

/* Finds the document's pieces of pseudocode, types them, and collects its diagnostics. */
void qc_analyse(qc_workspace *workspace, qc_document *document);

typedef struct {
    qc_workspace *workspace;
    const qc_document *document;
    qc_arena *arena; /* for this request alone */
    qc_spot spot;
} qc_request;

json_t *qc_format_document(const qc_request *request);

json_t *qc_pseudocode_hover(const qc_request *request);
json_t *qc_pseudocode_definition(const qc_request *request);
json_t *qc_pseudocode_completion(const qc_request *request);

json_t *qc_assembly_hover(const qc_request *request);
json_t *qc_assembly_definition(const qc_request *request);
json_t *qc_assembly_completion(const qc_request *request);

/* A hover of a page in the workspace's markup. It takes the range. */
json_t *qc_hover_json(const qc_page *page, json_t *range);
/* A line, from 1, of the document, a file, or the built-in corpus, which is first copied to the cache. */
json_t *qc_location_json(const qc_request *request, const char *path, unsigned line);

#endif
