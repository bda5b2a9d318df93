/* JSON-RPC and the life of documents. A document is analysed whole at each change, in an arena of its own. */
#include "lsp/server.h"

#include <string.h>

#include "base/number.h"
#include "eval/json.h"
#include "lsp/services.h"

enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    NOT_INITIALIZED = -32002
};

enum { ESCAPE_LENGTH = sizeof "\\ud83d" - 1 };

struct qc_server {
    qc_workspace workspace;
    QC_LIST(qc_document *) documents;
    bool initialized, shut_down, exited;
};

typedef json_t *feature(const qc_request *request);

static const struct {
    const char *method;
    bool has_position;
    feature *for_pseudocode, *for_assembly;
} features[] = {
    {"textDocument/hover", true, qc_pseudocode_hover, qc_assembly_hover},
    {"textDocument/definition", true, qc_pseudocode_definition, qc_assembly_definition},
    {"textDocument/completion", true, qc_pseudocode_completion, qc_assembly_completion},
    {"textDocument/formatting", false, qc_format_document, qc_format_document},
};

qc_server *qc_server_new(qc_isa_set *isas, qc_lazy_isa *chosen) {
    qc_server *server = QC_NEW(isas->arena, qc_server);
    server->workspace = (qc_workspace){
        isas, chosen, qc_isa_set_member(isas, "core-rdna4", &(qc_diagnostics){.arena = isas->arena}),
        &qc_markdown_markup};
    return server;
}

void qc_server_free(qc_server *server) {
    while (server->documents.count)
        qc_arena_free(server->documents.items[--server->documents.count]->arena);
}

bool qc_server_was_shut_down(const qc_server *server) {
    return server->shut_down;
}

bool qc_server_has_exited(const qc_server *server) {
    return server->exited;
}

static json_t *failure(json_t *id, int code, const char *message) {
    return json_pack("{ss sO? s{si so}}", "jsonrpc", "2.0", "id", id, "error", "code", code, "message",
                     qc_json_text(message));
}

static json_t *success(json_t *id, json_t *result) {
    return json_pack("{ss sO so?}", "jsonrpc", "2.0", "id", id, "result", result);
}

json_t *qc_server_refuse(const char *problem) {
    return json_pack("[o]", failure(NULL, PARSE_ERROR, problem));
}

static const char *document_member(const json_t *parameters, const char *key) {
    return json_string_value(json_object_get(json_object_get(parameters, "textDocument"), key));
}

static qc_document **find_document(const qc_server *server, const char *uri) {
    for (size_t i = 0; uri && i < server->documents.count; i++)
        if (qc_equal(server->documents.items[i]->uri, uri))
            return &server->documents.items[i];
    return NULL;
}

/* ---- Notifications ---- */

static qc_document *open_document(qc_server *server, const json_t *parameters) {
    const json_t *text = json_object_get(json_object_get(parameters, "textDocument"), "text");
    const char *language = document_member(parameters, "languageId");
    if (!json_is_string(text))
        return NULL;
    qc_document *document = qc_document_new(document_member(parameters, "uri"), language ? language : "",
                                            json_string_value(text), json_string_length(text));
    qc_document **earlier = find_document(server, document->uri);
    if (earlier) {
        qc_arena_free((*earlier)->arena);
        *earlier = document;
    } else {
        QC_PUSH(server->workspace.isas->arena, &server->documents, document);
    }
    return document;
}

/* NULL if nothing changed. */
static qc_document *change_document(qc_document **document, const json_t *changes) {
    qc_document *latest = NULL;
    for (size_t i = 0; i < json_array_size(changes); i++) {
        qc_document *changed = qc_document_changed(*document, json_array_get(changes, i));
        if (!changed)
            break;
        qc_arena_free((*document)->arena);
        latest = *document = changed;
    }
    return latest;
}

static json_t *publication(const char *uri, json_t *diagnostics) {
    return json_pack("{ss ss s{ss so}}", "jsonrpc", "2.0", "method", "textDocument/publishDiagnostics",
                     "params", "uri", uri, "diagnostics", diagnostics);
}

static json_t *take_notification(qc_server *server, const char *method, const json_t *parameters) {
    const char *uri = document_member(parameters, "uri");
    qc_document **known = find_document(server, uri), *fresh = NULL;
    server->exited = qc_equal(method, "exit");
    if (!uri || !server->initialized || server->shut_down)
        return NULL;
    if (known && qc_equal(method, "textDocument/didClose")) {
        qc_arena *arena = (*known)->arena;
        *known = server->documents.items[--server->documents.count];
        qc_arena_free(arena);
        return publication(uri, json_array());
    }
    if (qc_equal(method, "textDocument/didOpen"))
        fresh = open_document(server, parameters);
    else if (known && qc_equal(method, "textDocument/didChange"))
        fresh = change_document(known, json_object_get(parameters, "contentChanges"));
    if (!fresh)
        return NULL;
    qc_analyse(&server->workspace, fresh);
    return publication(uri, qc_document_diagnostics(fresh));
}

/* ---- Requests ---- */

static json_t *capabilities(void) {
    enum { INCREMENTAL = 2 };
    return json_pack("{s{ss s{sb si} sb sb sb s{}} s{ss ss}}", "capabilities", "positionEncoding", "utf-16",
                     "textDocumentSync", "openClose", true, "change", INCREMENTAL, "hoverProvider", true,
                     "definitionProvider", true, "documentFormattingProvider", true, "completionProvider",
                     "serverInfo", "name", "qcode", "version", QC_VERSION);
}

/* The client lists its formats in order of preference. */
static bool prefers_plain_text(const json_t *parameters) {
    static const char *const path[] = {"capabilities", "textDocument", "hover", "contentFormat"};
    const json_t *formats = parameters;
    for (size_t i = 0; i < QC_COUNT(path); i++)
        formats = json_object_get(formats, path[i]);
    const char *first = json_string_value(json_array_get(formats, 0));
    return json_is_array(formats) && !(first && qc_equal(first, "markdown"));
}

static json_t *use_feature(qc_server *server, json_t *id, size_t index, const json_t *parameters) {
    qc_document **document = find_document(server, document_member(parameters, "uri"));
    if (!document)
        return failure(id, INVALID_PARAMS, "the document is not open");
    qc_request request = {.workspace = &server->workspace, .document = *document};
    if (features[index].has_position &&
        !qc_spot_of_position(*document, json_object_get(parameters, "position"), &request.spot))
        return failure(id, INVALID_PARAMS, "a position needs a line and a character, from 0");
    request.arena = qc_arena_new();
    json_t *result = ((*document)->kind == QC_DOCUMENT_ASSEMBLY ? features[index].for_assembly
                                                                : features[index].for_pseudocode)(&request);
    qc_arena_free(request.arena);
    return success(id, result);
}

static json_t *take_request(qc_server *server, json_t *id, const char *method, const json_t *parameters) {
    bool initializes = qc_equal(method, "initialize");
    if (server->shut_down || (initializes && server->initialized))
        return failure(id, INVALID_REQUEST,
                       server->shut_down ? "the server is shut down" : "the server is initialized already");
    if (!initializes && !server->initialized)
        return failure(id, NOT_INITIALIZED, "the first request must be 'initialize'");
    if (initializes && prefers_plain_text(parameters))
        server->workspace.hover_markup = &qc_terminal_markup;
    server->initialized = true;
    server->shut_down = qc_equal(method, "shutdown");
    if (initializes || server->shut_down)
        return success(id, initializes ? capabilities() : NULL);
    for (size_t i = 0; i < QC_COUNT(features); i++)
        if (qc_equal(features[i].method, method))
            return use_feature(server, id, i, parameters);
    return failure(id, METHOD_NOT_FOUND, "the server has no such method");
}

/* The UTF-16 unit of an escape such as \ud83d at the start of a text, or 0. */
static uint64_t escaped_unit(const char *text) {
    char hex[] = "0x....";
    uint64_t unit;
    if (!qc_starts_with(text, "\\u") || strnlen(text, ESCAPE_LENGTH) < ESCAPE_LENGTH)
        return 0;
    memcpy(hex + 2, text + 2, 4);
    return qc_read_whole_number(hex, 0, UINT16_MAX, &unit) ? unit : 0;
}

/* An editor's text may hold half of a surrogate pair, which JSON allows and Jansson refuses. U+FFFD takes its
 * place, and is one UTF-16 unit too. */
static void replace_lone_surrogates(char *json) {
    enum { HIGH = 0xd800 >> 10, LOW = 0xdc00 >> 10 };
    for (char *at = json; (at = strchr(at, '\\')) && at[1]; at += 2) {
        uint64_t half = escaped_unit(at) >> 10;
        if (half == HIGH && escaped_unit(at + ESCAPE_LENGTH) >> 10 == LOW)
            at += ESCAPE_LENGTH;
        else if (half == HIGH || half == LOW)
            memcpy(at, "\\ufffd", ESCAPE_LENGTH);
    }
}

static json_t *parse_message(const char *bytes, size_t size, json_error_t *error) {
    qc_arena *scratch = qc_arena_new();
    char *json = qc_substring(scratch, bytes, size);
    replace_lone_surrogates(json);
    json_t *message = json_loadb(json, size, JSON_DECODE_ANY | JSON_ALLOW_NUL, error);
    qc_arena_free(scratch);
    return message;
}

json_t *qc_server_handle(qc_server *server, const char *bytes, size_t size) {
    json_error_t error;
    json_t *message = parse_message(bytes, size, &error);
    if (!message)
        return qc_server_refuse(error.text);
    json_t *id = json_object_get(message, "id"), *parameters = json_object_get(message, "params"),
           *answer = NULL;
    const char *method = json_string_value(json_object_get(message, "method"));
    bool has_id = json_is_string(id) || json_is_number(id);
    if (method && has_id)
        answer = take_request(server, id, method, parameters);
    else if (method && !id)
        answer = take_notification(server, method, parameters);
    else if (!json_object_get(message, "result") && !json_object_get(message, "error"))
        answer = failure(has_id ? id : NULL, INVALID_REQUEST,
                         "a request is an object with a method, and a number or a string as its id");
    json_decref(message);
    return json_pack("[o*]", answer);
}
