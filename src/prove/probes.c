/* Compares the layers of two ISAs by proving the probes of the corpus under each. */
#include "prove/diff.h"

static const qc_prove_options *options_for(qc_arena *arena, const qc_section *probe,
                                           const qc_prove_options *base) {
    qc_prove_options *options = qc_copy(arena, base, sizeof *base);
    options->in_batch = true;
    options->any_ieee_mode = qc_section_has(probe, "open") && qc_section_selects(probe, "open", "IEEE");
    for (qc_location field = 0; qc_section_has(probe, "open") && field < QC_LOCATION_COUNT; field++)
        options->open[field] = qc_section_selects(probe, "open", qc_locations[field].name);
    return options;
}

/* A probe is no file, so nothing names it and no command replays it. */
static qc_comparison on_topic(qc_comparison comparison, const char *topic) {
    qc_counterexample *example = comparison.verdict.counterexample;
    for (unsigned side = 0; side < 2; side++) {
        comparison.names[side] = NULL;
        if (example)
            example->commands[side] = NULL;
    }
    comparison.topic = topic;
    return comparison;
}

qc_comparisons qc_diff_modifiers(qc_arena *arena, const qc_isa *a, const qc_isa *b,
                                 const qc_diff_options *options) {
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
                          .options = options_for(arena, probe, &options->prove)});
    }
    qc_compare_pairs(arena, pairs.items, pairs.count,
                     &(qc_diff_options){.prove = options->prove, .jobs = options->jobs});
    qc_comparisons comparisons = {0};
    for (size_t i = 0; i < pairs.count; i++)
        QC_PUSH(arena, &comparisons, on_topic(pairs.items[i].comparison, topics.items[i]));
    if (qc_isa_has_wave(a, 32) != qc_isa_has_wave(b, 32)) {
        const char *reason =
            qc_format(arena, "only %s has wave32", qc_isa_has_wave(a, 32) ? a->name : b->name);
        QC_PUSH(arena, &comparisons,
                (qc_comparison){.topic = "Wave sizes", .verdict = {.kind = QC_DIFFERENT, .reason = reason}});
    }
    return comparisons;
}
