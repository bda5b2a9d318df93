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
                                               item->kind, "message", qc_json_text(item->message), "file",
                                               qc_json_text(item->path), "line", item->line, "column",
                                               item->column));
    }
    return array;
}
