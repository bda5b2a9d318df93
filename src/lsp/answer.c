/* The parts of answers that pseudocode and assembly share. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "eval/json.h"
#include "isa/library.h"
#include "lsp/services.h"

json_t *qc_hover_json(const qc_page *page, json_t *range) {
    const char *kind = page->markup == &qc_markdown_markup ? "markdown" : "plaintext";
    return json_pack("{s{ss so} so}", "contents", "kind", kind, "value",
                     qc_json_text(qc_text_string(page->out)), "range", range);
}

/* An editor opens only files, and the corpus is inside the program. */
static const char *on_disk(qc_arena *arena, const char *path) {
    const char *text = qc_starts_with(path, "corpus/") ? qc_embedded_text(path + strlen("corpus/")) : NULL;
    const char *cache = qc_cache_folder(arena);
    if (!text || !cache)
        return text ? NULL : path;
    qc_diagnostics ignored = {.arena = arena};
    const char *copy = qc_format(arena, "%s/%s", cache, path), *old = qc_read_text(arena, copy, &ignored);
    if (old && qc_equal(old, text))
        return copy;
    return qc_make_folder(qc_substring(arena, copy, (size_t)(strrchr(copy, '/') - copy)), &ignored) &&
                   qc_write_file(copy, text, strlen(text), &ignored)
               ? copy
               : NULL;
}

static const char *uri_of(qc_arena *arena, const char *path) {
    path = on_disk(arena, path);
    char *whole = path ? realpath(path, NULL) : NULL;
    if (!whole)
        return NULL;
    qc_text uri = {.arena = arena};
    qc_text_add(&uri, "file://");
    for (const unsigned char *at = (const unsigned char *)whole; *at; at++)
        qc_text_format(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    free(whole);
    return qc_text_string(&uri);
}

json_t *qc_location_json(const qc_request *request, const char *path, unsigned line) {
    const char *uri = qc_equal(path, request->document->uri) ? path : uri_of(request->arena, path);
    if (!uri)
        return NULL;
    json_t *position = json_pack("{si si}", "line", line - 1, "character", 0);
    return json_pack("{ss s{sO so}}", "uri", uri, "range", "start", position, "end", position);
}
