#include "eval/json.h"

json_t *qc_json_text(const char *text) {
    if (!text)
        return json_null();
    json_t *string = json_string(text);
    if (string)
        return string;
    qc_text plain = {.arena = qc_arena_new()};
    for (; *text; text++)
        qc_text_format(&plain, (unsigned char)*text < 0x80 ? "%c" : "\\x%02x", (unsigned char)*text);
    string = json_string(qc_text_string(&plain));
    qc_arena_free(plain.arena);
    return string;
}

json_t *qc_json_strings(const qc_strings *list) {
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, qc_json_text(list->items[i]));
    return array;
}

json_t *qc_json_values(const qc_named_values *values) {
    json_t *object = json_object();
    for (size_t i = 0; i < values->count; i++)
        json_object_set_new(object, values->items[i].name, qc_json_text(values->items[i].value));
    return object;
}

json_t *qc_json_diagnostics(const qc_diagnostics *diagnostics) {
    json_t *array = json_array();
    for (size_t i = 0; i < diagnostics->list.count; i++) {
        const qc_diagnostic *item = &diagnostics->list.items[i];
        json_array_append_new(array, json_pack("{ss ss? so so si si}", "severity",
                                               item->severity == QC_ERROR ? "error" : "warning", "kind",
                                               qc_warning_name(item->warning.kind), "message",
                                               qc_json_text(item->message), "file", qc_json_text(item->path),
                                               "line", item->line, "column", item->column));
    }
    return array;
}

void qc_json_put_text(json_t *object, const char *key, const char *text) {
    if (text)
        json_object_set_new(object, key, qc_json_text(text));
}

json_t *qc_json_view(const qc_view *view) {
    json_t *object = json_object(), *children = json_array();
    qc_json_put_text(object, "kind", view->kind);
    qc_json_put_text(object, "role", view->role);
    qc_json_put_text(object, "text", view->text);
    qc_json_put_text(object, "read_as", view->respelt);
    qc_json_put_text(object, "type", view->type);
    qc_json_put_text(object, "bits", view->bits);
    json_object_set_new(object, "line", json_integer(view->line));
    json_object_set_new(object, "column", json_integer(view->column));
    for (size_t i = 0; i < view->children.count; i++)
        json_array_append_new(children, qc_json_view(view->children.items[i]));
    json_object_set_new(object, "children", children);
    return object;
}
