/* Findings are grouped by confidence. Each is a fold, with the text at fault and the witness. */
#include "report/html/errata_page.h"

#include "prove/record.h"
#include "report/html/listing.h"
#include "report/html/paths.h"

enum { GROUP_COUNT = 4, CORRECTED = GROUP_COUNT, KIND_COUNT };

static const qc_html_kind finding_kinds[KIND_COUNT] = {
    {"high", "High confidence", "Very likely a mistake in the text.", 0},
    {"medium", "Medium confidence", "Likely a mistake, but the text may mean it.", 0},
    {"low", "Low confidence", "Unusual, and often harmless.", 0},
    {"known", "Known otherwise", "Corrections known from measurement or from reading, which no check found.",
     0},
    {"corrected", "Corrected", "The corrected reading, which qcode runs, does not have the fault.", 0}};

static const char *group_of(const json_t *finding) {
    return qc_record_text(finding, qc_erratum_is_known(finding) ? "check" : "confidence");
}

static bool is_corrected(const json_t *finding) {
    return json_is_true(json_object_get(finding, "corrected"));
}

/* The two encodings of an instruction may have different texts. NULL for a finding about an encoding. */
static const qc_entry *entry_of(const qc_isa *isa, const json_t *finding) {
    const qc_manual *manual = isa->manual;
    for (size_t i = 0; i < manual->entries.count; i++)
        if (qc_equal(manual->entries.items[i].name, qc_record_text(finding, "op")) &&
            qc_equal(manual->entries.items[i].format, qc_record_text(finding, "format")))
            return &manual->entries.items[i];
    return NULL;
}

static void write_text(qc_text *out, const qc_errata_report *report, const json_t *finding) {
    const qc_entry *entry = entry_of(report->isa, finding);
    const char *line = qc_record_text(finding, "text");
    qc_listing listing = qc_listing_of(
        out->arena,
        entry ? qc_subject_text(out->arena, qc_subject_of(out->arena, report->isa, entry), report->reading)
              : "");
    if (line)
        qc_mark_statement(&listing, (size_t)json_integer_value(json_object_get(finding, "line")) - 1, line);
    if (*listing.text)
        qc_html_listing(out, &listing);
}

static void write_name(qc_text *out, const qc_isa *isa, const char *name, const char *root) {
    qc_html_name(out, name, root && qc_map_get(&isa->entries, name) ? root : NULL,
                 qc_instruction_path(out->arena, isa, name));
}

static void write_place(qc_text *out, const qc_isa *isa, const json_t *finding, const char *root) {
    const json_t *ops = json_object_get(finding, "ops");
    const char *section = qc_record_text(finding, "section"), *line = qc_record_text(finding, "text");
    unsigned page = (unsigned)json_integer_value(json_object_get(finding, "page"));
    qc_html(out, "<dt>Where</dt><dd>");
    write_name(out, isa, qc_record_text(finding, "op"), root);
    qc_html(out, " in %s", qc_record_text(finding, "format"));
    if (section && *section)
        qc_html(out, ", section %s", section);
    if (page)
        qc_html(out, ", page %u", page);
    if (line)
        qc_html(out, ", line %u: <code>%s</code>",
                (unsigned)json_integer_value(json_object_get(finding, "line")), line);
    for (size_t i = 0; i < json_array_size(ops); i++) {
        qc_html(out, i ? ", " : "</dd><dt>Concerns</dt><dd>");
        write_name(out, isa, json_string_value(json_array_get(ops, i)), root);
    }
    qc_html(out, "</dd>");
}

static void write_witness(qc_text *out, const json_t *witness) {
    qc_html_values(out, "Input", json_object_get(witness, "in"), json_object_get(witness, "floats"));
    qc_html_values(out, "Gives", json_object_get(witness, "out"), NULL);
    qc_html_values(out, "Expected", json_object_get(witness, "want"), NULL);
    qc_html(out, "<dt>Reproduce</dt><dd><kbd>%s</kbd></dd>", qc_record_text(witness, "command"));
    if (qc_record_text(witness, "other_command"))
        qc_html(out, "<dd><kbd>%s</kbd></dd>", qc_record_text(witness, "other_command"));
}

static void write_finding(qc_text *out, const qc_errata_report *report, const json_t *finding,
                          const char *root) {
    const json_t *ops = json_object_get(finding, "ops");
    const char *id = qc_record_text(finding, "id"), *message = qc_record_text(finding, "message"),
               *correction = qc_record_text(finding, "correction");
    qc_text words = {.arena = out->arena};
    qc_text_add(&words, id);
    for (size_t i = 0; i < json_array_size(ops); i++)
        qc_text_format(&words, " %s", json_string_value(json_array_get(ops, i)));
    qc_html_item(out,
                 qc_format(out->arena, "%s%s", group_of(finding), is_corrected(finding) ? " corrected" : ""),
                 qc_text_string(&words));
    qc_html(out, "<code class=\"name\">%s", qc_record_text(finding, "op"));
    if (ops)
        qc_html(out, " <small>and %zu more</small>", json_array_size(ops) - 1);
    qc_html(out, "</code> <span class=\"gist\">%s</span> <span class=\"badges\">", message);
    if (is_corrected(finding))
        qc_html_badge(out, "corrected", "corrected");
    qc_html_badge(out, group_of(finding), qc_record_text(finding, "check"));
    qc_html(out, "</span>");
    qc_html_item_details(out, id);
    qc_html(out, "<p class=\"callout\" data-tone=\"%s\">%s</p>", group_of(finding), message);
    write_text(out, report, finding);
    qc_html(out, "<dl>");
    write_place(out, report->isa, finding, root);
    write_witness(out, json_object_get(finding, "witness"));
    qc_html_fact(out, "Confidence", qc_record_text(finding, "confidence"));
    qc_html_fact(out, "Corrected",
                 !is_corrected(finding)                         ? "No."
                 : correction && !qc_equal(correction, message) ? correction
                                                                : "Yes.");
    qc_html(out, "<dt>Id</dt><dd><code>%s</code></dd></dl>", id);
    qc_html_item_end(out);
}

static void write_undecided(qc_text *out, const json_t *undecided) {
    if (!json_array_size(undecided))
        return;
    qc_html(
        out,
        "<section id=\"undecided\"><h2>Undecided <small>%zu</small></h2><p class=\"quiet\">These checks got "
        "no "
        "answer, so they may have missed a mistake.</p><table class=\"rows\"><thead><tr><th>Instruction</th>"
        "<th>Check</th><th>Reason</th></tr></thead><tbody>\n",
        json_array_size(undecided));
    for (size_t i = 0; i < json_array_size(undecided); i++) {
        const json_t *question = json_array_get(undecided, i);
        const char *op = qc_record_text(question, "op");
        qc_html(out, "<tr><th scope=\"row\"><code>%s</code></th><td>%s</td><td>%s</td></tr>\n",
                op ? op : "the manual", qc_record_text(question, "check"),
                qc_record_text(question, "reason"));
    }
    qc_html(out, "</tbody></table></section>\n");
}

void qc_html_errata(qc_text *out, const qc_errata_report *report, const char *root) {
    const json_t *findings = report->findings;
    qc_html_kind *kinds = qc_copy(out->arena, finding_kinds, sizeof finding_kinds);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        for (size_t group = 0; group < GROUP_COUNT; group++)
            kinds[group].count += qc_equal(kinds[group].tag, group_of(json_array_get(findings, i)));
        kinds[CORRECTED].count += is_corrected(json_array_get(findings, i));
    }
    const char *title = qc_format(out->arena, "Errata of %s", report->isa->name);
    qc_html_begin(out, title, root);
    qc_html(out,
            "<h1>%s</h1>\n<p class=\"lead\">Findings in the <b>%s</b> text of %s, each with a command that "
            "reproduces it.",
            title, report->reading == QC_READING_PRINTED ? "printed" : "corrected",
            report->isa->is_core ? "qcode's own core model, not AMD's manual" : "the manual");
    if (json_array_size(report->undecided))
        qc_html(out, " Some checks are <a href=\"#undecided\">undecided</a>.");
    qc_html(out, json_array_size(findings) ? "</p>\n" : " There are none.</p>\n");
    qc_html(out, "<div id=\"corrected\">");
    qc_html_bar(out, kinds, GROUP_COUNT);
    qc_html_filters(out, kinds, KIND_COUNT, NULL, "Search findings");
    for (size_t group = 0; group < GROUP_COUNT; group++) {
        if (!kinds[group].count)
            continue;
        qc_html_group(out, &kinds[group]);
        for (size_t i = 0; i < json_array_size(findings); i++)
            if (qc_equal(kinds[group].tag, group_of(json_array_get(findings, i))))
                write_finding(out, report, json_array_get(findings, i), root);
        qc_html(out, "</section>\n");
    }
    qc_html(out, "</div>");
    write_undecided(out, report->undecided);
    qc_html_end(out, root);
}

void qc_html_errata_of(qc_text *out, const qc_errata_report *report, const char *name, const char *root) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(report->findings); i++) {
        const json_t *finding = json_array_get(report->findings, i);
        if (!qc_erratum_concerns(finding, name))
            continue;
        qc_html(out, count++ ? "" : "<h2>Errata</h2>\n<div id=\"errata\">");
        write_finding(out, report, finding, root);
    }
    qc_html(out, count ? "</div>\n" : "");
}
