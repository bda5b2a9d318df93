/* The manifest's account of the encodings: the bit fields as the decoder has them, and so corrected. */
#include "codegen/library/plan.h"

#include "eval/json.h"

/* `mask` keeps the bits of a position that count. */
static json_t *describe_fields(const qc_encoding *encoding, unsigned mask) {
    json_t *fields = json_array();
    for (size_t i = 0; i < encoding->fields.count; i++) {
        const qc_field *field = &encoding->fields.items[i];
        if (field != qc_encoding_field(encoding, field->name))
            continue;
        json_array_append_new(fields, json_pack("{so si si so*}", "name", qc_json_text(field->name), "high",
                                                field->high & mask, "low", field->low & mask, "value",
                                                field->fixed ? json_integer(field->value) : NULL));
    }
    return fields;
}

static json_t *describe_format(const qc_format_table *format) {
    return json_pack("{so si sI sI so so*}", "name", qc_json_text(format->encoding.name), "size",
                     4 * format->words, "mask", (json_int_t)format->mask, "value", (json_int_t)format->value,
                     "fields", describe_fields(&format->encoding, ~0U), "partner",
                     format->partner ? qc_json_text(format->partner->encoding.name) : NULL);
}

void qc_describe_encodings(const qc_plan *plan) {
    const qc_decoder *decoder = plan->decoder;
    json_t *formats = json_array(), *extensions = json_array();
    json_object_update_new(plan->manifest, json_pack("{sb so so}", "decoder", decoder != NULL, "formats",
                                                     formats, "extensions", extensions));
    if (!decoder)
        return;
    for (size_t i = 0; i < decoder->formats.count; i++)
        json_array_append_new(formats, describe_format(&decoder->formats.items[i]));
    for (size_t i = 0; i < decoder->rules.extensions.count; i++) {
        const qc_encoding *extension = decoder->rules.extensions.items[i];
        json_array_append_new(extensions, json_pack("{so so}", "name", qc_json_text(extension->name),
                                                    "fields", describe_fields(extension, 31)));
    }
    json_t *records = json_object_get(plan->manifest, "opcodes");
    for (size_t i = 0; i < decoder->opcodes.count; i++) {
        const qc_opcode_slot *slot = decoder->opcodes.items[i];
        const qc_planned *planned = qc_find_planned(plan, slot->entry);
        if (planned)
            json_object_set_new(json_array_get(records, (size_t)(planned - plan->entries.items)), "op_field",
                                json_integer(slot->field));
    }
}
