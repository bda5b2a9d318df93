#include "report/verdict.h"

#include <inttypes.h>
#include <string.h>

const char qc_unlisted_inputs[] =
    "Unlisted inputs are 0, except that EXEC, MODE and modifiers have eval's defaults.";

const char *qc_outcome_name(qc_outcome outcome) {
    static const char *const names[QC_OUTCOME_COUNT] = {"different",
                                                        "different once corrected",
                                                        "equivalent once corrected",
                                                        "unknown",
                                                        "unsupported",
                                                        "renamed, and equivalent",
                                                        "equivalent",
                                                        "added",
                                                        "removed"};
    return names[outcome];
}

const char *qc_outcome_label(qc_outcome outcome) {
    return outcome == QC_OUTCOME_UNSUPPORTED ? "not comparable" : qc_outcome_name(outcome);
}

const char *qc_readings_text(const qc_comparison *comparison) {
    qc_outcome outcome = qc_outcome_of(comparison);
    /* A text that needs no correction, and equals the other as corrected, is right. */
    if (outcome == QC_OUTCOME_ERRATUM &&
        (!comparison->corrections[0].count || !comparison->corrections[1].count))
        return "The manuals differ, but one is an erratum.";
    if (outcome == QC_OUTCOME_ERRATUM)
        return "The manuals differ, but agree once qcode has corrected both.";
    if (outcome != QC_OUTCOME_CARDS_DIFFER)
        return NULL;
    /* A verdict's evidence is the weaker of the two sides'. */
    const qc_grounds *evidence = comparison->corrected->evidence;
    bool is_measured = evidence && evidence->level == QC_EVIDENCE_MEASURED;
    if (comparison->verdict.kind == QC_EQUIVALENT)
        return is_measured ? "The manuals agree, but the cards differ."
                           : "The manuals agree, but qcode's corrected readings differ.";
    return is_measured ? "The manuals do not settle it, but the cards differ."
                       : "The manuals do not settle it, but qcode's corrected readings differ.";
}

const char *qc_cause_text(qc_arena *arena, const qc_cause *cause, const char *const *labels) {
    const char *const *sides = cause->sides;
    if (!sides[0] || !sides[1] || qc_equal(sides[0], sides[1]))
        return cause->about;
    return qc_format(arena, "%s: %s %s, %s %s", cause->about, labels[0], sides[0], labels[1], sides[1]);
}

const char *qc_cause_names(qc_arena *arena, const qc_verdict *verdict) {
    qc_text names = {.arena = arena};
    for (size_t i = 0; i < verdict->causes.count; i++)
        qc_text_format(&names, "%s%s", i ? ", " : "", verdict->causes.items[i].name);
    if (names.length && !verdict->has_all_causes)
        qc_text_add(&names, " and perhaps more");
    return qc_text_string(&names);
}

const char *qc_other_causes_text(const qc_verdict *verdict) {
    return verdict->has_all_causes ? "There is proved to be no other." : "There may be others.";
}

const char *qc_resource_text(qc_arena *arena, const qc_resource_fields *fields) {
    qc_text text = {.arena = arena};
    for (size_t i = 0; i < fields->count; i++) {
        const qc_resource_field *field = &fields->items[i];
        qc_text_format(&text, "%s%s=", i ? " " : "", field->name);
        if (field->value > UINT8_MAX)
            qc_text_format(&text, "0x%" PRIx64, field->value);
        else
            qc_text_format(&text, "%" PRIu64, field->value);
    }
    return text.bytes;
}

static void add_value(const qc_state_value *value, qc_text *out) {
    const char *floats = qc_value_floats(out->arena, value);
    qc_text_add(out, qc_value_hex(out->arena, value));
    if (floats)
        qc_text_format(out, " (%s)", floats);
}

static void add_inputs(const qc_counterexample *example, qc_text *out) {
    for (size_t i = 0; i < example->inputs.count; i++) {
        qc_text_format(out, "%s%s=", i ? " " : "", qc_name_text(out->arena, &example->inputs.items[i].name));
        add_value(&example->inputs.items[i], out);
    }
    if (example->inputs.count == 0)
        qc_text_add(out, "all zeros");
}

const char *qc_example_gist(qc_arena *arena, const qc_counterexample *example) {
    if (!example || example->differences.count == 0)
        return NULL;
    const qc_state_value *values = example->differences.items[0].values;
    qc_text gist = {.arena = arena};
    add_inputs(example, &gist);
    qc_text_format(&gist, " gives %s = ", qc_name_text(arena, &values[0].name));
    add_value(&values[0], &gist);
    qc_text_add(&gist, " against ");
    add_value(&values[1], &gist);
    return qc_text_string(&gist);
}

static void describe_difference(const qc_difference *difference, const char *const *labels, qc_text *out) {
    int width = (int)(strlen(labels[0]) > strlen(labels[1]) ? strlen(labels[0]) : strlen(labels[1]));
    for (unsigned side = 0; side < 2; side++) {
        const qc_state_value *value = &difference->values[side];
        const qc_writers *writers = &difference->writers[side];
        qc_text_format(out, "  %-*s  %s = ", width, labels[side], qc_name_text(out->arena, &value->name));
        add_value(value, out);
        qc_text_add(out, writers->count ? "\n" : ", not written by the text\n");
        for (size_t i = 0; i < writers->count; i++)
            qc_text_format(out, "  %*s    line %u: %s\n", width, "", writers->items[i].line,
                           writers->items[i].text);
    }
}

static void describe_counterexample(const qc_counterexample *example, const char *const *labels,
                                    qc_text *out) {
    enum { MOST_DIFFERENCES = 4 };
    qc_text_add(out, "  on ");
    add_inputs(example, out);
    qc_text_add_char(out, '\n');
    for (unsigned side = 0; side < 2; side++)
        if (example->resources[side].count)
            qc_text_format(out, "     SBASE in %s: %s\n", labels[side],
                           qc_resource_text(out->arena, &example->resources[side]));
    if (example->inputs.count)
        qc_text_format(out, "     %s\n", qc_unlisted_inputs);
    for (size_t i = 0; i < example->differences.count && i < MOST_DIFFERENCES; i++)
        describe_difference(&example->differences.items[i], labels, out);
    if (example->differences.count > MOST_DIFFERENCES)
        qc_text_format(out, "  and %zu more outputs\n", example->differences.count - MOST_DIFFERENCES);
    for (unsigned side = 0; side < 2; side++)
        if (example->commands[side])
            qc_text_format(out, "  $ %s\n", example->commands[side]);
}

void qc_describe_headline(const qc_verdict *verdict, qc_text *out) {
    qc_text_add(out, qc_verdict_name(verdict->kind));
    if (verdict->reason)
        qc_text_format(out, ", because %s", verdict->reason);
    else if (verdict->method != QC_METHOD_NONE)
        qc_text_format(out, " (%s)", qc_method_name(verdict->method));
    qc_text_add_char(out, '\n');
}

void qc_describe_assumptions(const qc_verdict *verdict, qc_text *out) {
    if (verdict->evidence && verdict->evidence->level != QC_EVIDENCE_PRINTED)
        qc_text_format(out, "  evidence: %s\n", qc_grounds_text(out->arena, *verdict->evidence));
    for (size_t i = 0; i < verdict->assumes.count; i++)
        qc_text_format(out, "  %s %s\n", i ? "        " : "assumes:", verdict->assumes.items[i]);
}

static void describe_causes(const qc_verdict *verdict, const char *const *labels, qc_text *out) {
    for (size_t i = 0; i < verdict->causes.count; i++) {
        const qc_cause *cause = &verdict->causes.items[i];
        qc_text_format(out, "  cause: %s (%s)\n", qc_cause_text(out->arena, cause, labels), cause->name);
        const char *gist = qc_example_gist(out->arena, cause->example);
        if (gist)
            qc_text_format(out, "         %s\n", gist);
    }
    if (verdict->causes.count)
        qc_text_format(out, "         %s\n", qc_other_causes_text(verdict));
}

static void describe_verdict(const qc_verdict *verdict, const char *const *labels, qc_text *out) {
    qc_describe_headline(verdict, out);
    if (verdict->counterexample)
        describe_counterexample(verdict->counterexample, labels, out);
    if (verdict->equal_when)
        qc_text_format(out, "  equal when: %s\n", qc_conditions_text(out->arena, verdict->equal_when));
    describe_causes(verdict, labels, out);
    qc_describe_assumptions(verdict, out);
}

void qc_describe_comparison(const qc_comparison *comparison, const char *const *labels, qc_text *out) {
    if (qc_readings_text(comparison))
        qc_text_format(out, "%s\n", qc_readings_text(comparison));
    qc_text_add(out, comparison->corrected ? "as printed: " : "");
    describe_verdict(&comparison->verdict, labels, out);
    if (!comparison->corrected)
        return;
    qc_text_add(out, "as corrected: ");
    describe_verdict(comparison->corrected, labels, out);
    for (unsigned side = 0; side < 2; side++)
        for (size_t i = 0; i < comparison->corrections[side].count; i++) {
            const char *reason = comparison->corrections[side].items[i].reason;
            qc_text_format(out, "  %s is corrected: %s\n", labels[side],
                           reason ? reason : "no reason is given");
        }
}

/* The verdict that has more to show: the last, unless only the first is different or unknown. */
static const qc_verdict *telling_verdict(const qc_comparison *comparison) {
    const qc_verdict *first = &comparison->verdict, *last = qc_final_verdict(comparison);
    if (last->kind == QC_DIFFERENT || first->kind == QC_UNSUPPORTED || first->kind == QC_EQUIVALENT)
        return last;
    return first;
}

const char *qc_comparison_gist(qc_arena *arena, const qc_comparison *comparison) {
    const qc_verdict *verdict = telling_verdict(comparison);
    const char *gist = qc_example_gist(arena, verdict->counterexample);
    if (!gist)
        return verdict->reason ? verdict->reason : "";
    if (!verdict->equal_when)
        return gist;
    return qc_format(arena, "%s; equal when: %s", gist, qc_conditions_text(arena, verdict->equal_when));
}

void qc_summarise_comparison(const qc_comparison *comparison, qc_text *out) {
    const char *a = comparison->names[0], *b = comparison->names[1];
    const char *gist = qc_comparison_gist(out->arena, comparison);
    if (comparison->topic)
        qc_text_add(out, comparison->topic);
    else
        qc_text_add(out, a ? a : b);
    if (a && b && !qc_equal(a, b))
        qc_text_format(out, " -> %s", b);
    const qc_verdict *differing = qc_differing_verdict(comparison);
    if (differing && differing->causes.count)
        qc_text_format(out, " (%s)", qc_cause_names(out->arena, differing));
    if (*gist)
        qc_text_format(out, ": %s", gist);
}

/* ---- Counterparts ---- */

const char *qc_counterpart_details(qc_arena *arena, const qc_counterpart *counterpart) {
    if (!counterpart->comparison)
        return counterpart->reason ? counterpart->reason : "";
    const char *gist = qc_comparison_gist(arena, counterpart->comparison);
    if (!qc_comparison_has(counterpart->comparison, QC_DIFFERENT))
        return gist;
    /* This says whose value the counterexample gives first. */
    return qc_format(arena, "%s against %s: %s", counterpart->sides[0], counterpart->sides[1], gist);
}

const char *qc_counterpart_text(qc_arena *arena, const qc_counterpart *counterpart) {
    if (!counterpart->name)
        return counterpart->judged ? "missing" : "none by this name";
    const char *details = qc_counterpart_details(arena, counterpart);
    return qc_format(arena, *details ? "%s, %s (%s)" : "%s, %s", counterpart->name,
                     counterpart->judged ? qc_outcome_label(counterpart->outcome) : "not compared yet",
                     details);
}
