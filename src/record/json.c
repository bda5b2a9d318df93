#include "record/json.h"

#include <inttypes.h>

static void put_values(json_t *object, const char *key, const qc_named_values *values) {
    if (values)
        json_object_set_new(object, key, qc_json_values(values));
}

/* ---- Comparisons ---- */

static json_t *difference_json(qc_arena *arena, const qc_difference *difference) {
    json_t *object = json_pack("{ss}", "name", qc_name_text(arena, &difference->values[0].name));
    for (unsigned side = 0; side < 2; side++) {
        json_t *writers = json_array();
        for (size_t i = 0; i < difference->writers[side].count; i++) {
            const qc_writer *writer = &difference->writers[side].items[i];
            json_array_append_new(
                writers, json_pack("{si so}", "line", writer->line, "text", qc_json_text(writer->text)));
        }
        const qc_state_value *value = &difference->values[side];
        json_object_set_new(object, side ? "b" : "a",
                            json_pack("{ss ss* so}", "value", qc_value_hex(arena, value), "floats",
                                      qc_value_floats(arena, value), "written_by", writers));
    }
    return object;
}

static void put_resource(qc_arena *arena, json_t *object, const char *key, const qc_resource_fields *fields) {
    if (fields->count == 0)
        return;
    json_t *values = json_object();
    for (size_t i = 0; i < fields->count; i++)
        qc_json_put_text(values, fields->items[i].name,
                         qc_format(arena, "0x%" PRIx64, fields->items[i].value));
    json_object_set_new(object, key, values);
}

static json_t *counterexample_json(qc_arena *arena, const qc_counterexample *example) {
    const qc_named_values inputs = qc_values_as_text(arena, &example->inputs);
    const qc_named_values a_outputs = qc_values_as_text(arena, &example->outputs[0]);
    const qc_named_values b_outputs = qc_values_as_text(arena, &example->outputs[1]);
    const qc_named_values floats = qc_values_as_floats(arena, &example->inputs);
    json_t *object = json_object();
    put_values(object, "in", &inputs);
    put_values(object, "a_out", &a_outputs);
    put_values(object, "b_out", &b_outputs);
    put_values(object, "floats", &floats);
    put_resource(arena, object, "a_resource", &example->resources[0]);
    put_resource(arena, object, "b_resource", &example->resources[1]);
    json_t *differences = json_array();
    for (size_t i = 0; i < example->differences.count; i++)
        json_array_append_new(differences, difference_json(arena, &example->differences.items[i]));
    json_object_set_new(object, "differs", differences);
    if (example->commands[0])
        json_object_set_new(
            object, "commands",
            json_pack("[oo]", qc_json_text(example->commands[0]), qc_json_text(example->commands[1])));
    return object;
}

static void put_verdict(qc_arena *arena, json_t *object, const qc_verdict *verdict) {
    qc_json_put_text(object, "verdict", qc_verdict_name(verdict->kind));
    qc_json_put_text(object, "method", qc_method_name(verdict->method));
    json_object_set_new(object, "assumes", qc_json_strings(&verdict->assumes));
    if (verdict->evidence) {
        qc_json_put_text(object, "evidence", qc_evidence_word(verdict->evidence->level));
        qc_json_put_text(object, "evidence_reason", verdict->evidence->reason);
    }
    qc_json_put_text(object, "reason", verdict->reason);
    qc_json_put_text(object, "equal_when", qc_conditions_text(arena, verdict->equal_when));
    if (verdict->counterexample)
        json_object_set_new(object, "counterexample", counterexample_json(arena, verdict->counterexample));
}

static json_t *corrected_json(qc_arena *arena, const qc_comparison *comparison) {
    json_t *object = json_object();
    put_verdict(arena, object, comparison->corrected);
    for (unsigned side = 0; side < 2; side++) {
        json_t *corrections = json_array();
        for (size_t i = 0; i < comparison->corrections[side].count; i++) {
            const qc_correction_note *note = &comparison->corrections[side].items[i];
            json_array_append_new(corrections, json_pack("{so so}", "reason", qc_json_text(note->reason),
                                                         "evidence", qc_json_text(note->evidence)));
        }
        json_object_set_new(object, side ? "b_corrections" : "a_corrections", corrections);
    }
    return object;
}

static void put_pairing(json_t *object, const qc_comparison *comparison) {
    static const char *const pairings[] = {[QC_PAIRED_BY_NAME] = "name",
                                           [QC_PAIRED_BY_BEHAVIOUR] = "behaviour",
                                           [QC_PAIRED_BY_SPELLING] = "spelling"};
    qc_json_put_text(object, "paired_by", pairings[comparison->paired_by]);
    for (unsigned side = 0; side < 2; side++) {
        const qc_opcode_numbers *encodings = &comparison->encodings[side];
        if (encodings->count == 0)
            continue;
        json_t *array = json_array();
        for (size_t i = 0; i < encodings->count; i++)
            json_array_append_new(array,
                                  json_pack("{so si}", "format", qc_json_text(encodings->items[i].format),
                                            "opcode", encodings->items[i].opcode));
        json_object_set_new(object, side ? "b_encodings" : "a_encodings", array);
    }
    if (comparison->paired_by != QC_NOT_PAIRED)
        json_object_set_new(object, "encoding_changed", json_boolean(qc_encoding_changed(comparison)));
}

static void put_causes(qc_arena *arena, json_t *object, const qc_verdict *verdict) {
    json_t *names = json_array(), *details = json_array();
    for (size_t i = 0; i < verdict->causes.count; i++) {
        const qc_cause *cause = &verdict->causes.items[i];
        json_array_append_new(names, qc_json_text(cause->name));
        json_t *detail = json_pack("{so so so so sb}", "name", qc_json_text(cause->name), "about",
                                   qc_json_text(cause->about), "a", qc_json_text(cause->sides[0]), "b",
                                   qc_json_text(cause->sides[1]), "ordinary", cause->is_ordinary);
        if (cause->example)
            json_object_set_new(detail, "counterexample", counterexample_json(arena, cause->example));
        json_array_append_new(details, detail);
    }
    json_object_set_new(object, "causes", names);
    json_object_set_new(object, "causes_complete", json_boolean(verdict->has_all_causes));
    json_object_set_new(object, "cause_details", details);
}

json_t *qc_json_comparison(const qc_comparison *comparison) {
    qc_arena *arena = qc_arena_new();
    json_t *object = json_object();
    if (!comparison->topic) {
        json_object_set_new(object, "a", qc_json_text(comparison->names[0]));
        json_object_set_new(object, "b", qc_json_text(comparison->names[1]));
    }
    put_verdict(arena, object, &comparison->verdict);
    if (comparison->corrected || comparison->is_corrected)
        qc_json_put_text(object, "corrected", qc_verdict_name(qc_final_verdict(comparison)->kind));
    if (comparison->corrected)
        json_object_set_new(object, "corrected_reading", corrected_json(arena, comparison));
    const qc_verdict *differing = qc_differing_verdict(comparison);
    if (differing && (differing->causes.count || comparison->paired_by != QC_NOT_PAIRED))
        put_causes(arena, object, differing);
    put_pairing(object, comparison);
    qc_json_put_text(object, "topic", comparison->topic);
    qc_arena_free(arena);
    return object;
}

/* ---- Sequences ---- */

static void put_wave_value(qc_arena *arena, json_t *object, const qc_wave_value *value) {
    json_t *lanes = json_array();
    for (unsigned lane = 0; lane < value->count; lane++)
        json_array_append_new(lanes, qc_json_text(qc_wave_value_text(arena, value, lane)));
    json_object_set(object, value->name, value->wave_lanes ? lanes : json_array_get(lanes, 0));
    json_decref(lanes);
}

static json_t *place_json(qc_code_place place) {
    if (!place.text)
        return json_null();
    return json_pack("{so sI so}", "line", place.line ? json_integer(place.line) : json_null(), "offset",
                     (json_int_t)place.offset, "text", qc_json_text(place.text));
}

static json_t *sequence_example_json(qc_arena *arena, const qc_sequence_example *example) {
    json_t *inputs = json_object(), *outputs[] = {json_object(), json_object()}, *differences = json_array();
    for (size_t i = 0; i < example->inputs.count; i++)
        put_wave_value(arena, inputs, &example->inputs.items[i]);
    for (size_t i = 0; i < example->differences.count; i++) {
        const qc_wave_difference *difference = &example->differences.items[i];
        json_t *each = json_pack("{ss so*}", "name", difference->values[0].name, "lane",
                                 difference->has_lane ? json_integer(difference->lane) : NULL);
        for (unsigned side = 0; side < 2; side++) {
            const qc_wave_value *value = &difference->values[side];
            put_wave_value(arena, outputs[side], value);
            json_object_set_new(each, side ? "b" : "a",
                                json_pack("{ss ss*}", "value",
                                          qc_wave_value_text(arena, value, difference->lane), "floats",
                                          qc_wave_value_floats(arena, value, difference->lane)));
        }
        json_array_append_new(differences, each);
    }
    return json_pack("{so so so so s{so so}}", "in", inputs, "a_out", outputs[0], "b_out", outputs[1],
                     "differs", differences, "parts_at", "a", place_json(example->parts_at[0]), "b",
                     place_json(example->parts_at[1]));
}

json_t *qc_json_sequence_verdict(const qc_sequence_verdict *verdict) {
    qc_arena *arena = qc_arena_new();
    json_t *object =
        json_pack("{so so}", "a", qc_json_text(verdict->names[0]), "b", qc_json_text(verdict->names[1]));
    put_verdict(arena, object, &verdict->verdict);
    if (verdict->example)
        json_object_set_new(object, "counterexample", sequence_example_json(arena, verdict->example));
    qc_arena_free(arena);
    return object;
}

/* ---- Findings ---- */

static json_t *witness_json(const qc_witness *witness) {
    json_t *object = json_object();
    put_values(object, "in", witness->inputs);
    if (witness->inputs)
        put_values(object, "floats", &witness->floats);
    qc_json_put_text(object, "command", witness->command);
    put_values(object, "out", witness->outputs);
    put_values(object, "want", witness->wanted);
    qc_json_put_text(object, "other_command", witness->other_command);
    qc_json_put_text(object, "law", witness->law);
    qc_json_put_text(object, "llvm", witness->llvm);
    return object;
}

static void put_repair(json_t *object, const qc_repair *repair) {
    qc_json_put_text(object, "repair", repair->patch);
    json_t *edit =
        json_pack("{ss sb}", "kind", qc_edit_name(repair->kind), "equals_model", repair->equals_model);
    qc_json_put_text(edit, "from", repair->source);
    json_object_set_new(object, "edit", edit);
}

json_t *qc_json_finding(const qc_finding *finding) {
    json_t *object = json_object();
    qc_json_put_text(object, "id", finding->id);
    qc_json_put_text(object, "isa", finding->isa);
    qc_json_put_text(object, "op", finding->op);
    qc_json_put_text(object, "format", finding->format);
    json_object_set_new(object, "section", qc_json_text(finding->section));
    json_object_set_new(object, "page", finding->page ? json_integer(finding->page) : json_null());
    qc_json_put_text(object, "check", qc_check_name(finding->check));
    qc_json_put_text(object, "confidence", qc_confidence_name(finding->confidence));
    qc_json_put_text(object, "message", finding->message);
    json_object_set_new(object, "line", finding->text ? json_integer(finding->line) : json_null());
    json_object_set_new(object, "text", qc_json_text(finding->text));
    json_t *lines = json_array();
    for (size_t i = 0; i < finding->lines.count; i++)
        json_array_append_new(lines, json_integer(finding->lines.items[i]));
    json_object_set_new(object, "lines", lines);
    if (finding->repair)
        put_repair(object, finding->repair);
    json_object_set_new(object, "witness", witness_json(&finding->witness));
    json_object_set_new(object, "corrected", json_boolean(finding->corrected));
    if (finding->ops.count)
        json_object_set_new(object, "ops", qc_json_strings(&finding->ops));
    if (finding->ids.count)
        json_object_set_new(object, "ids", qc_json_strings(&finding->ids));
    qc_json_put_text(object, "correction", finding->correction);
    return object;
}
