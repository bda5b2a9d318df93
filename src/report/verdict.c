#include "report/verdict.h"

#include <string.h>

static bool says(const json_t *record, const char *key, qc_verdict_kind kind) {
    const char *word = qc_record_text(record, key);
    return word && qc_equal(word, qc_verdict_name(kind));
}

qc_outcome qc_outcome_of(const json_t *record) {
    if (says(record, "verdict", QC_DIFFERENT))
        return says(record, "corrected", QC_EQUIVALENT) ? QC_OUTCOME_ERRATUM : QC_OUTCOME_DIFFERENT;
    if (says(record, "corrected", QC_DIFFERENT))
        return QC_OUTCOME_CARDS_DIFFER;
    if (qc_record_is_undecided(record))
        return qc_record_has(record, QC_UNKNOWN) ? QC_OUTCOME_UNKNOWN : QC_OUTCOME_UNSUPPORTED;
    if (!qc_record_has(record, QC_EQUIVALENT))
        return says(record, "verdict", QC_ADDED) ? QC_OUTCOME_ADDED : QC_OUTCOME_REMOVED;
    const char *paired_by = qc_record_text(record, "paired_by");
    return paired_by && !qc_equal(paired_by, "name") ? QC_OUTCOME_RENAMED : QC_OUTCOME_EQUIVALENT;
}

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

static void add_value(const char *value, const char *floats, qc_text *out) {
    qc_text_add(out, value);
    if (floats)
        qc_text_format(out, " (%s)", floats);
}

static void add_inputs(const json_t *example, qc_text *out) {
    const char *name, *separator = "";
    json_t *value;
    json_object_foreach(json_object_get(example, "in"), name, value) {
        qc_text_format(out, "%s%s=", separator, name);
        add_value(json_string_value(value), qc_record_text(json_object_get(example, "floats"), name), out);
        separator = " ";
    }
    if (!*separator)
        qc_text_add(out, "all zeros");
}

static void describe_difference(const json_t *difference, const char *const *labels, qc_text *out) {
    int width = (int)(strlen(labels[0]) > strlen(labels[1]) ? strlen(labels[0]) : strlen(labels[1]));
    for (unsigned side = 0; side < 2; side++) {
        const json_t *part = json_object_get(difference, side ? "b" : "a"),
                     *writers = json_object_get(part, "written_by");
        qc_text_format(out, "  %-*s  %s = ", width, labels[side], qc_record_text(difference, "name"));
        add_value(qc_record_text(part, "value"), qc_record_text(part, "floats"), out);
        qc_text_add(out, json_array_size(writers) ? "\n" : ", not written by the text\n");
        for (size_t i = 0; i < json_array_size(writers); i++) {
            const json_t *writer = json_array_get(writers, i);
            qc_text_format(out, "  %*s    line %lld: %s\n", width, "",
                           json_integer_value(json_object_get(writer, "line")),
                           qc_record_text(writer, "text"));
        }
    }
}

static void describe_reading(const json_t *reading, const char *const *labels, qc_text *out) {
    enum { MOST_DIFFERENCES = 4 };
    const char *method = qc_record_text(reading, "method"), *reason = qc_record_text(reading, "reason");
    qc_text_add(out, qc_record_text(reading, "verdict"));
    if (reason)
        qc_text_format(out, ", because %s", reason);
    else if (!qc_equal(method, "none"))
        qc_text_format(out, " (%s)", method);
    qc_text_add_char(out, '\n');
    const json_t *example = json_object_get(reading, "counterexample"),
                 *differences = json_object_get(example, "differs");
    if (example) {
        qc_text_add(out, "  on ");
        add_inputs(example, out);
        qc_text_add_char(out, '\n');
    }
    for (size_t i = 0; i < json_array_size(differences) && i < MOST_DIFFERENCES; i++)
        describe_difference(json_array_get(differences, i), labels, out);
    if (json_array_size(differences) > MOST_DIFFERENCES)
        qc_text_format(out, "  and %zu more outputs\n", json_array_size(differences) - MOST_DIFFERENCES);
    const json_t *commands = json_object_get(example, "commands"),
                 *assumes = json_object_get(reading, "assumes");
    for (size_t i = 0; i < json_array_size(commands); i++)
        qc_text_format(out, "  $ %s\n", json_string_value(json_array_get(commands, i)));
    if (qc_record_text(reading, "equal_when"))
        qc_text_format(out, "  equal when: %s\n", qc_record_text(reading, "equal_when"));
    for (size_t i = 0; i < json_array_size(assumes); i++)
        qc_text_format(out, "  %s %s\n",
                       i ? "        " : "assumes:", json_string_value(json_array_get(assumes, i)));
}

void qc_describe_record(const json_t *record, const char *const *labels, qc_text *out) {
    const json_t *corrected = json_object_get(record, "corrected_reading");
    qc_outcome outcome = qc_outcome_of(record);
    if (outcome == QC_OUTCOME_CARDS_DIFFER || outcome == QC_OUTCOME_ERRATUM)
        qc_text_format(out, "%s\n", qc_outcome_name(outcome));
    qc_text_add(out, corrected ? "as printed: " : "");
    describe_reading(record, labels, out);
    if (!corrected)
        return;
    qc_text_add(out, "as corrected: ");
    describe_reading(corrected, labels, out);
    for (unsigned side = 0; side < 2; side++) {
        const json_t *corrections = json_object_get(corrected, side ? "b_corrections" : "a_corrections");
        for (size_t i = 0; i < json_array_size(corrections); i++) {
            const char *reason = qc_record_text(json_array_get(corrections, i), "reason");
            qc_text_format(out, "  %s is corrected: %s\n", labels[side],
                           reason ? reason : "no reason is given");
        }
    }
}

void qc_summarise_record(const json_t *record, qc_text *out) {
    const char *a = qc_record_text(record, "a"), *b = qc_record_text(record, "b"),
               *topic = qc_record_text(record, "topic");
    qc_text_add(out, topic ? topic : a ? a : b);
    if (a && b && !qc_equal(a, b))
        qc_text_format(out, " -> %s", b);
    const json_t *corrected = json_object_get(record, "corrected_reading");
    bool use_corrected =
        corrected && (says(corrected, "verdict", QC_DIFFERENT) || says(record, "verdict", QC_UNSUPPORTED) ||
                      says(record, "verdict", QC_EQUIVALENT));
    const json_t *reading = use_corrected ? corrected : record,
                 *example = json_object_get(reading, "counterexample");
    const json_t *first = json_array_get(json_object_get(example, "differs"), 0);
    if (qc_record_text(reading, "reason"))
        qc_text_format(out, ": %s", qc_record_text(reading, "reason"));
    if (!first)
        return;
    qc_text_add(out, ": ");
    add_inputs(example, out);
    qc_text_format(out, " gives %s = ", qc_record_text(first, "name"));
    for (unsigned side = 0; side < 2; side++) {
        const json_t *part = json_object_get(first, side ? "b" : "a");
        qc_text_add(out, side ? " against " : "");
        add_value(qc_record_text(part, "value"), qc_record_text(part, "floats"), out);
    }
    if (qc_record_text(reading, "equal_when"))
        qc_text_format(out, "; equal when: %s", qc_record_text(reading, "equal_when"));
}
