#include "prove/record.h"

#include <string.h>

#include "eval/json.h"
#include "eval/number.h"
#include "eval/runner.h"

/* A statement's first line within its text, counted from 1, and the statement. */
static json_t *writer_record(qc_arena *arena, qc_place place) {
    const char *statement = qc_substring(arena, place.source->text + place.offset, place.length);
    qc_strings lines = qc_split(arena, statement, "\n");
    qc_text text = {.arena = arena};
    for (size_t i = 0; i < lines.count; i++)
        qc_text_format(&text, "%s%s", i ? " " : "", lines.items[i] + strspn(lines.items[i], " \t"));
    return json_pack("{si so}", "line", qc_place_line(place) - place.source->first_line + 1, "text",
                     qc_json_text(qc_text_string(&text)));
}

static json_t *difference_record(qc_arena *arena, const qc_difference *difference) {
    json_t *record = json_pack("{ss}", "name", difference->name);
    for (unsigned side = 0; side < 2; side++) {
        json_t *writers = json_array();
        for (size_t i = 0; i < difference->writers[side].count; i++)
            json_array_append_new(writers, writer_record(arena, difference->writers[side].items[i]));
        json_object_set_new(record, side ? "b" : "a",
                            json_pack("{ss ss* so}", "value", difference->values[side], "floats",
                                      qc_floats_in(arena, difference->types[side], difference->values[side]),
                                      "written_by", writers));
    }
    return record;
}

static json_t *counterexample_record(qc_arena *arena, const qc_subject *const *subjects, qc_reading reading,
                                     const qc_counterexample *example) {
    json_t *floats = json_object(), *differences = json_array(), *commands = json_array();
    for (size_t i = 0; i < example->inputs.count; i++) {
        const char *text = qc_floats_in(arena, example->input_types.items[i], example->inputs.items[i].value);
        if (text)
            json_object_set_new(floats, example->inputs.items[i].name, json_string(text));
    }
    for (size_t i = 0; i < example->differences.count; i++)
        json_array_append_new(differences, difference_record(arena, &example->differences.items[i]));
    for (unsigned side = 0; side < 2; side++)
        json_array_append_new(
            commands, qc_json_text(qc_eval_command_line(arena, subjects[side], reading, &example->inputs)));
    return json_pack("{so so so so so so}", "in", qc_json_values(&example->inputs), "a_out",
                     qc_json_values(&example->outputs[0]), "b_out", qc_json_values(&example->outputs[1]),
                     "floats", floats, "differs", differences, "commands", commands);
}

static json_t *verdict_record(qc_arena *arena, const qc_subject *const *subjects, qc_reading reading,
                              const qc_verdict *verdict) {
    return json_pack("{ss ss so so* ss* so*}", "verdict", qc_verdict_name(verdict->kind), "method",
                     verdict->method, "assumes", qc_json_strings(&verdict->assumes), "reason",
                     verdict->reason ? qc_json_text(verdict->reason) : NULL, "equal_when",
                     verdict->equal_when, "counterexample",
                     verdict->counterexample
                         ? counterexample_record(arena, subjects, reading, verdict->counterexample)
                         : NULL);
}

json_t *qc_bare_record(const char *a, const char *b, qc_verdict_kind kind, const char *reason) {
    return json_pack("{so so ss ss s[] ss*}", "a", qc_json_text(a), "b", qc_json_text(b), "verdict",
                     qc_verdict_name(kind), "method", "none", "assumes", "reason", reason);
}

static json_t *correction_records(qc_arena *arena, const qc_sections *corrections) {
    json_t *records = json_array();
    for (size_t i = 0; i < corrections->count; i++)
        json_array_append_new(
            records,
            json_pack("{so so}", "reason",
                      qc_json_text(qc_section_value(arena, corrections->items[i], "reason")), "evidence",
                      qc_json_text(qc_section_value(arena, corrections->items[i], "evidence"))));
    return records;
}

qc_reading qc_first_reading(const qc_subject *a, const qc_subject *b) {
    return a->entry || b->entry ? QC_READING_PRINTED : QC_READING_CORRECTED;
}

/* The corrected reading speaks for the cards, so it withholds a proof that holds only of qcode's models. */
static qc_verdict judge(qc_arena *arena, const qc_subject *a, const qc_subject *b, qc_reading reading,
                        const qc_prove_options *options, qc_diagnostics *diagnostics) {
    qc_prove_options asked = *options;
    asked.reading = reading;
    qc_verdict verdict = qc_prove(arena, a, b, &asked, diagnostics);
    if (reading == QC_READING_PRINTED || verdict.kind != QC_EQUIVALENT)
        return verdict;
    /* Our own models of two descriptions leave things out, such as timing. */
    if (a->printed.count + b->printed.count == 0)
        return (qc_verdict){
            .kind = QC_UNSUPPORTED,
            .method = "none",
            .reason = "neither manual gives pseudocode, though qcode's own models of the two agree"};
    if (verdict.one_side_approximates)
        return (qc_verdict){.kind = QC_UNKNOWN,
                            .method = "none",
                            .reason =
                                "one side is exact and the other an approximation, whose bits on a card "
                                "qcode does not model",
                            .one_side_approximates = true};
    return verdict;
}

json_t *qc_compare(const qc_subject *a, const qc_subject *b, const qc_prove_options *options,
                   qc_diagnostics *diagnostics) {
    qc_arena *arena = qc_arena_new();
    const qc_subject *subjects[] = {a, b};
    qc_reading reading = qc_first_reading(a, b);
    qc_verdict first = judge(arena, a, b, reading, options, diagnostics);
    json_t *record = json_pack("{so so}", "a", qc_json_text(a->name), "b", qc_json_text(b->name));
    json_object_update_new(record, verdict_record(arena, subjects, reading, &first));
    /* A correction also touches every instruction that calls the corrected one. */
    qc_sections corrections[2];
    for (unsigned side = 0; side < 2; side++)
        corrections[side] = qc_check(arena, subjects[side], &(qc_lower_options){0}, NULL)->corrections;
    bool is_touched = corrections[0].count + corrections[1].count > 0;
    if (reading == QC_READING_CORRECTED) {
        if (is_touched || first.one_side_approximates)
            json_object_set_new(record, "corrected", json_string(qc_verdict_name(first.kind)));
    } else if (!diagnostics->errors &&
               (is_touched || (first.one_side_approximates && first.kind == QC_EQUIVALENT))) {
        qc_verdict corrected = judge(arena, a, b, QC_READING_CORRECTED, options, diagnostics);
        json_t *details = verdict_record(arena, subjects, QC_READING_CORRECTED, &corrected);
        json_object_set_new(details, "a_corrections", correction_records(arena, &corrections[0]));
        json_object_set_new(details, "b_corrections", correction_records(arena, &corrections[1]));
        json_object_set_new(record, "corrected", json_string(qc_verdict_name(corrected.kind)));
        json_object_set_new(record, "corrected_reading", details);
    }
    qc_arena_free(arena);
    return record;
}

const char *qc_record_text(const json_t *record, const char *key) {
    return json_string_value(json_object_get(record, key));
}

static bool says(const json_t *record, const char *key, qc_verdict_kind kind) {
    const char *word = qc_record_text(record, key);
    return word && qc_equal(word, qc_verdict_name(kind));
}

bool qc_record_has(const json_t *record, qc_verdict_kind kind) {
    return says(record, "verdict", kind) || says(record, "corrected", kind);
}

bool qc_record_is_undecided(const json_t *record) {
    return qc_record_has(record, QC_UNKNOWN) ||
           says(record, json_object_get(record, "corrected") ? "corrected" : "verdict", QC_UNSUPPORTED);
}
