#include "report/verdict.h"

#include <string.h>

const char *qc_outcome_name(qc_outcome outcome) {
    static const char *const names[QC_OUTCOME_COUNT] = {"different",
                                                        "the cards differ, but the manuals do not show it",
                                                        "the manuals differ, but one is an erratum",
                                                        "unknown",
                                                        "unsupported",
                                                        "renamed, and equivalent",
                                                        "equivalent",
                                                        "added",
                                                        "removed"};
    return names[outcome];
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

static void describe_verdict(const qc_verdict *verdict, const char *const *labels, qc_text *out) {
    qc_describe_headline(verdict, out);
    if (verdict->counterexample)
        describe_counterexample(verdict->counterexample, labels, out);
    if (verdict->equal_when)
        qc_text_format(out, "  equal when: %s\n", qc_conditions_text(out->arena, verdict->equal_when));
    qc_describe_assumptions(verdict, out);
}

void qc_describe_comparison(const qc_comparison *comparison, const char *const *labels, qc_text *out) {
    qc_outcome outcome = qc_outcome_of(comparison);
    if (outcome == QC_OUTCOME_CARDS_DIFFER || outcome == QC_OUTCOME_ERRATUM)
        qc_text_format(out, "%s\n", qc_outcome_name(outcome));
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
    const qc_counterexample *example = verdict->counterexample;
    if (!example || example->differences.count == 0)
        return verdict->reason ? verdict->reason : "";
    const qc_state_value *values = example->differences.items[0].values;
    qc_text gist = {.arena = arena};
    add_inputs(example, &gist);
    qc_text_format(&gist, " gives %s = ", qc_name_text(arena, &values[0].name));
    add_value(&values[0], &gist);
    qc_text_add(&gist, " against ");
    add_value(&values[1], &gist);
    if (verdict->equal_when)
        qc_text_format(&gist, "; equal when: %s", qc_conditions_text(arena, verdict->equal_when));
    return qc_text_string(&gist);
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
                     counterpart->judged ? qc_outcome_name(counterpart->outcome) : "not compared yet",
                     details);
}
