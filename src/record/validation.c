#include "record/validation.h"

#include <inttypes.h>

#include "eval/json.h"

const char *qc_validation_name(qc_verdict_kind kind) {
    if (kind == QC_EQUIVALENT)
        return "correct";
    return kind == QC_DIFFERENT ? "miscompiled" : qc_verdict_name(kind);
}

static void pack_bits(qc_packer *packer, qc_named_bits *it) {
    qc_pack_string(packer, &it->name);
    QC_PACK(packer, it->bits);
    qc_pack_string(packer, &it->number);
}

static void pack_miscompile(qc_packer *packer, qc_miscompile *it) {
    QC_PACK(packer, it->lane);
    QC_PACK_LIST(packer, &it->inputs, pack_bits);
    QC_PACK_LIST(packer, &it->registers, pack_bits);
    pack_bits(packer, &it->expected);
    pack_bits(packer, &it->actual);
}

void qc_pack_validation(qc_packer *packer, qc_validation *validation) {
    qc_pack_string(packer, &validation->function);
    QC_PACK(packer, validation->kind);
    QC_PACK(packer, validation->method);
    qc_pack_string(packer, &validation->reason);
    qc_pack_strings(packer, &validation->assumes);
    QC_PACK_OPTIONAL(packer, validation->counterexample, pack_miscompile);
    QC_PACK(packer, validation->seconds);
}

static json_t *json_bits(const qc_named_bits *bits) {
    return bits->name ? json_sprintf("0x%" PRIx64, bits->bits) : json_null();
}

static json_t *json_list(const qc_named_bits_list *list) {
    json_t *object = json_object();
    for (size_t i = 0; i < list->count; i++)
        json_object_set_new(object, list->items[i].name, json_bits(&list->items[i]));
    return object;
}

static json_t *json_miscompile(const qc_miscompile *it) {
    if (!it)
        return NULL;
    return json_pack("{s:o, s:o, s:i, s:s, s:o, s:o}", "in", json_list(&it->inputs), "registers",
                     json_list(&it->registers), "lane", (int)it->lane, "output", it->actual.name, "expected",
                     json_bits(&it->expected), "actual", json_bits(&it->actual));
}

json_t *qc_json_validation(const qc_validation *validation) {
    return json_pack("{s:o, s:s, s:s?, s:o, s:o*, s:o*, s:f}", "function", qc_json_text(validation->function),
                     "verdict", qc_validation_name(validation->kind), "method",
                     qc_method_name(validation->method), "assumes", qc_json_strings(&validation->assumes),
                     "reason", validation->reason ? qc_json_text(validation->reason) : NULL, "counterexample",
                     json_miscompile(validation->counterexample), "seconds", validation->seconds);
}
