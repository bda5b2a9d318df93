/* A library's manifest (docs/library.md). Its bit fields are as the decoder has them, and so corrected. */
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

static void add_encodings(const qc_plan *plan, json_t *manifest) {
    const qc_decoder *decoder = plan->decoder;
    json_t *formats = json_array(), *extensions = json_array();
    json_object_update_new(manifest, json_pack("{sb so so}", "decoder", decoder != NULL, "formats", formats,
                                               "extensions", extensions));
    if (!decoder)
        return;
    for (size_t i = 0; i < decoder->formats.count; i++)
        json_array_append_new(formats, describe_format(&decoder->formats.items[i]));
    for (size_t i = 0; i < decoder->rules.extensions.count; i++) {
        const qc_encoding *extension = decoder->rules.extensions.items[i];
        json_array_append_new(extensions, json_pack("{so so}", "name", qc_json_text(extension->name),
                                                    "fields", describe_fields(extension, 31)));
    }
    json_t *records = json_object_get(manifest, "opcodes");
    for (size_t i = 0; i < decoder->opcodes.count; i++) {
        const qc_opcode_slot *slot = decoder->opcodes.items[i];
        const qc_planned *planned = qc_find_planned(plan, slot->entry);
        if (planned)
            json_object_set_new(json_array_get(records, (size_t)(planned - plan->entries.items)), "op_field",
                                json_integer(slot->field));
    }
}

/* ---- Entries ---- */

static json_t *describe_operands(qc_arena *arena, const qc_operand_use *uses) {
    json_t *operands = json_array();
    for (unsigned i = 0; i < QC_OPERAND_COUNT; i++) {
        const qc_operand_use *use = &uses[i];
        if (use->words)
            json_array_append_new(operands,
                                  json_pack("{ss ss si si sb sb sb sb}", "name", qc_locations[i].name, "type",
                                            qc_type_name(arena, use->element), "count", use->count, "words",
                                            use->words, "scalar", use->scalar, "mask", use->mask, "read",
                                            use->read, "written", use->written));
    }
    return operands;
}

static json_t *describe_effects(qc_arena *arena, const qc_entry_effects *effects) {
    json_t *fields = json_object();
    for (size_t i = 0; i < effects->fields.count; i++) {
        qc_field_default field = effects->fields.items[i];
        json_object_set_new(fields, qc_locations[field.field].name, json_integer(field.value));
    }
    return json_pack("{so so so so}", "operands", describe_operands(arena, effects->operands), "reads",
                     qc_json_strings(&effects->reads), "writes", qc_json_strings(&effects->writes), "fields",
                     fields);
}

/* NULL if a name is not UTF-8. */
static json_t *describe_entry(qc_arena *arena, const qc_planned *planned) {
    const qc_entry *entry = planned->entry;
    const qc_survey *survey = &planned->survey;
    json_t *waves = json_array();
    for (unsigned size = 0; size < QC_WAVE_SIZES; size++)
        if (*survey->digests[size])
            json_array_append_new(waves, json_integer(32 << size));
    json_t *record =
        json_pack("{ss ss si ss ss so* so sb so*}", "op", entry->name, "format", entry->format, "opcode",
                  entry->opcode, "support", qc_support_name(survey->opcode.level), "evidence",
                  qc_evidence_word(survey->evidence.level), "evidence_reason",
                  json_string(survey->evidence.reason), "waves", waves, "corrected",
                  survey->effects && survey->effects->corrected, "reason", json_string(survey->reason));
    if (record && survey->effects)
        json_object_update_new(record, describe_effects(arena, survey->effects));
    return record;
}

json_t *qc_make_manifest(const qc_plan *plan, qc_diagnostics *diagnostics) {
    const qc_library_options *options = &plan->options;
    json_t *records = json_array();
    json_t *manifest = json_pack(
        "{ss so? ss ss ss ss so}", "qcode", QC_VERSION, "isa", json_string(options->isa->name), "sha256",
        options->isa->manual->sha256, "name", options->name, "cpu", options->cpu, "reading",
        options->reading == QC_READING_PRINTED ? "printed" : "corrected", "opcodes", records);
    if (!manifest) {
        qc_error_in(diagnostics, options->isa->path, 0, "the ISA file's heading is not UTF-8");
        return NULL;
    }
    for (size_t i = 0; i < plan->entries.count; i++) {
        const qc_planned *planned = &plan->entries.items[i];
        if (json_array_append_new(records, describe_entry(plan->arena, planned)) != 0) {
            qc_error_in(diagnostics, options->isa->path, 0, "the name %s is not UTF-8", planned->entry->name);
            json_decref(manifest);
            return NULL;
        }
    }
    add_encodings(plan, manifest);
    return manifest;
}
