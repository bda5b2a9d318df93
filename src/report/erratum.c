#include "report/erratum.h"

#include "prove/record.h"
#include "report/style.h"

static void add_values(const char *label, json_t *values, const json_t *floats, qc_text *out) {
    const char *name;
    json_t *value;
    if (!values)
        return;
    qc_text_format(out, "  %-9s%s", label, json_object_size(values) ? "" : " all zeros");
    json_object_foreach(values, name, value) {
        qc_text_format(out, " %s=%s", name, json_string_value(value));
        if (qc_record_text(floats, name))
            qc_text_format(out, " (%s)", qc_record_text(floats, name));
    }
    qc_text_add_char(out, '\n');
}

static void add_evidence(const json_t *finding, qc_text *out) {
    const json_t *witness = json_object_get(finding, "witness");
    const char *section = qc_record_text(finding, "section"),
               *correction = qc_record_text(finding, "correction");
    json_int_t page = json_integer_value(json_object_get(finding, "page"));
    qc_text_format(out, "  where     %s", qc_record_text(finding, "format"));
    if (section && *section)
        qc_text_format(out, ", section %s", section);
    if (page)
        qc_text_format(out, ", page %lld", page);
    if (qc_record_text(finding, "text"))
        qc_text_format(out, ", line %lld: %s", json_integer_value(json_object_get(finding, "line")),
                       qc_record_text(finding, "text"));
    qc_text_add_char(out, '\n');
    add_values("input", json_object_get(witness, "in"), json_object_get(witness, "floats"), out);
    add_values("gives", json_object_get(witness, "out"), NULL, out);
    add_values("expected", json_object_get(witness, "want"), NULL, out);
    qc_text_format(out, "  $ %s\n", qc_record_text(witness, "command"));
    if (qc_record_text(witness, "other_command"))
        qc_text_format(out, "  $ %s\n", qc_record_text(witness, "other_command"));
    if (!qc_erratum_is_known(finding))
        qc_text_format(out, "  %s%s%s\n",
                       json_is_true(json_object_get(finding, "corrected")) ? "corrected" : "not corrected",
                       correction ? ": " : "", correction ? correction : "");
}

static void add_heading(const json_t *finding, bool colour, qc_text *out) {
    qc_add_styled(out, colour, QC_STYLE_STRONG, qc_record_text(finding, "id"));
    qc_text_add(out, ": ");
    qc_add_harmless(out, qc_record_text(finding, "message"));
    qc_text_add_char(out, '\n');
}

void qc_describe_erratum(const json_t *finding, bool colour, qc_text *out) {
    qc_text evidence = {.arena = out->arena};
    add_heading(finding, colour, out);
    add_evidence(finding, &evidence);
    qc_add_harmless(out, qc_text_string(&evidence));
}

void qc_describe_errata(const json_t *findings, bool in_full, bool colour, qc_text *out) {
    static const struct {
        const char *name, *title;
        qc_style style;
    } groups[] = {
        {"high", "High confidence", QC_STYLE_BAD},
        {"medium", "Medium confidence", QC_STYLE_WARNING},
        {"low", "Low confidence", QC_STYLE_STRONG},
        {"known", "Known from measurement or from reading, and found by no check", QC_STYLE_STRONG}};
    qc_text counts = {.arena = out->arena};
    for (size_t group = 0; group < QC_COUNT(groups); group++) {
        size_t count = 0, corrected = 0;
        bool is_short = !in_full && qc_equal(groups[group].name, "low");
        for (size_t i = 0; i < json_array_size(findings); i++) {
            const json_t *finding = json_array_get(findings, i);
            if (!qc_equal(groups[group].name,
                          qc_record_text(finding, qc_erratum_is_known(finding) ? "check" : "confidence")))
                continue;
            if (count++ == 0)
                qc_add_styled(out, colour, groups[group].style,
                              qc_format(out->arena, "== %s ==\n\n", groups[group].title));
            corrected += json_is_true(json_object_get(finding, "corrected"));
            (is_short ? add_heading : qc_describe_erratum)(finding, colour, out);
            qc_text_add(out, is_short ? "" : "\n");
        }
        qc_text_add(out, is_short && count ? "\n" : "");
        qc_text_format(&counts, "%6zu %s, %zu corrected\n", count, groups[group].name, corrected);
    }
    qc_text_add(out, counts.bytes);
}
