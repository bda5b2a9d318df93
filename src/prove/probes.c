/* Compares the layers of two ISAs by proving the probes of the corpus under each. */
#include "prove/diff.h"

static const qc_prove_options *options_for(qc_arena *arena, const qc_section *probe,
                                           const qc_prove_options *base) {
    qc_prove_options *options = qc_copy(arena, base, sizeof *base);
    options->any_ieee_mode = qc_section_has(probe, "open") && qc_section_selects(probe, "open", "IEEE");
    for (qc_location field = 0; qc_section_has(probe, "open") && field < QC_LOCATION_COUNT; field++)
        options->open[field] = qc_section_selects(probe, "open", qc_locations[field].name);
    return options;
}

json_t *qc_diff_modifiers(const qc_isa *a, const qc_isa *b, const qc_diff_options *options) {
    qc_arena *arena = qc_arena_new();
    QC_LIST(qc_pair) pairs = {0};
    qc_strings topics = {0};
    for (size_t i = 0; i < a->sections.count; i++) {
        const qc_section *probe = a->sections.items[i];
        if (probe->kind != QC_SECTION_PROBE)
            continue;
        QC_PUSH(arena, &topics, qc_section_value(arena, probe, "probe"));
        QC_PUSH(arena, &pairs,
                (qc_pair){qc_subject_of_source(arena, a, &probe->source),
                          qc_subject_of_source(arena, b, &probe->source),
                          options_for(arena, probe, &options->prove), NULL});
    }
    qc_compare_pairs(pairs.items, pairs.count,
                     &(qc_diff_options){.prove = options->prove, .jobs = options->jobs});
    json_t *records = json_array();
    for (size_t i = 0; i < pairs.count; i++) {
        json_t *record = pairs.items[i].record;
        json_object_del(json_object_get(record, "counterexample"), "commands");
        json_object_del(record, "a");
        json_object_del(record, "b");
        json_object_set_new(record, "topic", json_string(topics.items[i]));
        json_array_append_new(records, record);
    }
    if (qc_isa_has_wave(a, 32) != qc_isa_has_wave(b, 32))
        json_array_append_new(records, json_pack("{ss ss ss s[] ss}", "topic", "Wave sizes", "verdict",
                                                 "different", "method", "none", "assumes", "reason",
                                                 qc_format(arena, "only %s has wave32",
                                                           (qc_isa_has_wave(a, 32) ? a : b)->name)));
    qc_arena_free(arena);
    return records;
}
