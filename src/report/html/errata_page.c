/* Findings are grouped by confidence. Each is a fold, with the text at fault and the witness. */
#include "report/html/errata_page.h"

#include "report/erratum.h"
#include "report/html/listing.h"
#include "report/html/paths.h"

enum { CORRECTED = QC_GROUP_COUNT, KIND_COUNT };

static const qc_html_kind finding_kinds[KIND_COUNT] = {
    {"high", "High confidence", "Very likely a mistake in the text.", 0},
    {"medium", "Medium confidence", "Likely a mistake, but the text may mean it.", 0},
    {"low", "Low confidence", "Unusual, and often harmless.", 0},
    {"known", "Known otherwise", "Corrections known from measurement or from reading, which no check found.",
     0},
    {"corrected", "Corrected", "The corrected reading, which qcode runs, does not have the fault.", 0}};

static const char *group_tag(const qc_finding *finding) {
    return finding_kinds[qc_group_of(finding)].tag;
}

static void write_text(qc_text *out, const qc_errata_report *report, const qc_finding *finding) {
    const qc_entry *entry = qc_entry_of_finding(report->isa, finding);
    qc_listing listing = qc_listing_of(
        out->arena,
        entry ? qc_subject_text(out->arena, qc_subject_of(out->arena, report->isa, entry), report->reading)
              : "");
    if (qc_blames_a_line(finding))
        qc_mark_statement(&listing, (size_t)finding->line - 1, finding->text);
    for (size_t i = 0; i < finding->lines.count; i++)
        if (finding->lines.items[i] <= listing.lines.count)
            listing.marked[finding->lines.items[i] - 1] = true;
    if (*listing.text)
        qc_html_listing(out, &listing);
}

static void write_repair(qc_text *out, const qc_repair *repair) {
    qc_html(out, "<p><b>Repair:</b> %s.</p><pre class=\"patch\">", qc_repair_text(out->arena, repair));
    const qc_strings lines = qc_split(out->arena, repair->patch, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (i < QC_PATCH_HEADING_LINES)
            qc_html(out, "<span class=\"quiet\">%s</span>\n", line);
        else if (line[0] == ' ')
            qc_html(out, "%s\n", line);
        else
            qc_html(out, "<span class=\"side-%s\"><mark>%s</mark></span>\n", line[0] == '-' ? "a" : "b",
                    line);
    }
    qc_html(out, "</pre>");
}

static void write_name(qc_text *out, const qc_isa *isa, const char *name, const char *root) {
    qc_html_name(out, name, root && qc_map_get(&isa->entries, name) ? root : NULL,
                 qc_instruction_path(out->arena, isa, name));
}

static void write_place(qc_text *out, const qc_isa *isa, const qc_finding *finding, const char *root) {
    const char *section = finding->section, *line = finding->text;
    unsigned page = finding->page;
    qc_html(out, "<dt>Where</dt><dd>");
    write_name(out, isa, finding->op, root);
    qc_html(out, " in %s", finding->format);
    if (section && *section)
        qc_html(out, ", section %s", section);
    if (page)
        qc_html(out, ", page %u", page);
    if (qc_blames_a_line(finding))
        qc_html(out, ", line %u: <code>%s</code>", finding->line, line);
    else if (line)
        qc_html(out, ", a missing line at line %u", finding->line);
    else if (finding->lines.count)
        qc_html(out, ". The witness depends on %s", qc_lines_text(out->arena, &finding->lines));
    for (size_t i = 0; i < finding->ops.count; i++) {
        qc_html(out, i ? ", " : "</dd><dt>Concerns</dt><dd>");
        write_name(out, isa, finding->ops.items[i], root);
    }
    qc_html(out, "</dd>");
}

static void write_outputs(qc_text *out, const char *term, const qc_named_values *outputs) {
    if (outputs && outputs->count == 0)
        qc_html_fact(out, term, "no change");
    else
        qc_html_values(out, term, outputs, NULL);
}

static void write_witness(qc_text *out, const qc_witness *witness) {
    qc_html_values(out, "Input", witness->inputs, &witness->floats);
    write_outputs(out, "Gives", witness->outputs);
    write_outputs(out, "Expected", witness->wanted);
    qc_html(out, "<dt>Reproduce</dt><dd><kbd>%s</kbd></dd>", witness->command);
    if (witness->other_command)
        qc_html(out, "<dd><kbd>%s</kbd></dd>", witness->other_command);
}

static void write_finding(qc_text *out, const qc_errata_report *report, const qc_finding *finding,
                          const char *root) {
    const char *id = finding->id, *message = finding->message, *correction = finding->correction;
    qc_text words = {.arena = out->arena};
    qc_text_add(&words, id);
    for (size_t i = 0; i < finding->ops.count; i++)
        qc_text_format(&words, " %s", finding->ops.items[i]);
    qc_html_item(out,
                 qc_format(out->arena, "%s%s", group_tag(finding), finding->corrected ? " corrected" : ""),
                 qc_text_string(&words));
    qc_html(out, "<code class=\"name\">%s", finding->op);
    if (finding->ops.count)
        qc_html(out, " <small>and %zu more</small>", finding->ops.count - 1);
    qc_html(out, "</code> <span class=\"gist\">%s</span> <span class=\"badges\">", message);
    if (finding->repair)
        qc_html_badge(out, "corrected", "repair");
    if (finding->corrected)
        qc_html_badge(out, "corrected", "corrected");
    qc_html_badge(out, group_tag(finding), qc_check_name(finding->check));
    qc_html(out, "</span>");
    qc_html_item_details(out, id);
    qc_html(out, "<p class=\"callout\" data-tone=\"%s\">%s</p>", group_tag(finding), message);
    write_text(out, report, finding);
    if (finding->repair)
        write_repair(out, finding->repair);
    qc_html(out, "<dl>");
    write_place(out, report->isa, finding, root);
    write_witness(out, &finding->witness);
    qc_html_fact(out, "Confidence", qc_confidence_name(finding->confidence));
    qc_html_fact(out, "Corrected",
                 !finding->corrected                            ? "No."
                 : correction && !qc_equal(correction, message) ? correction
                                                                : "Yes.");
    qc_html(out, "<dt>Id</dt><dd><code>%s</code></dd></dl>", id);
    qc_html_item_end(out);
}

static void write_undecided(qc_text *out, const qc_errata *errata) {
    if (!errata->undecided.count)
        return;
    qc_html(
        out,
        "<section id=\"undecided\"><h2>Undecided <small>%zu</small></h2><p class=\"quiet\">These checks got "
        "no "
        "answer, so they may have missed a mistake.</p><table class=\"rows\"><thead><tr><th>Instruction</th>"
        "<th>Check</th><th>Reason</th></tr></thead><tbody>\n",
        errata->undecided.count);
    for (size_t i = 0; i < errata->undecided.count; i++) {
        const qc_open_question *question = &errata->undecided.items[i];
        const char *op = question->op;
        qc_html(out, "<tr><th scope=\"row\"><code>%s</code></th><td>%s</td><td>%s</td></tr>\n",
                op ? op : "the manual", qc_check_names(out->arena, question->checks), question->reason);
    }
    qc_html(out, "</tbody></table></section>\n");
}

void qc_html_errata(qc_text *out, const qc_errata_report *report, const char *root) {
    const qc_findings folded = qc_fold_conventions(out->arena, &report->errata->findings),
                      *findings = &folded;
    qc_html_kind *kinds = qc_copy(out->arena, finding_kinds, sizeof finding_kinds);
    for (size_t i = 0; i < findings->count; i++) {
        kinds[qc_group_of(&findings->items[i])].count++;
        kinds[CORRECTED].count += findings->items[i].corrected;
    }
    const char *title = qc_format(out->arena, "Errata of %s", report->isa->name);
    qc_html_begin(out, title, root);
    qc_html(out,
            "<h1>%s</h1>\n<p class=\"lead\">Findings in the <b>%s</b> text of %s, each with a command that "
            "reproduces it.",
            title, report->reading == QC_READING_PRINTED ? "printed" : "corrected",
            report->isa->is_core ? "qcode's own core model, not AMD's manual" : "the manual");
    if (report->errata->undecided.count)
        qc_html(out, " Some checks are <a href=\"#undecided\">undecided</a>.");
    qc_html(out, findings->count ? "</p>\n" : " There are none.</p>\n");
    qc_html(out, "<div id=\"corrected\">");
    qc_html_bar(out, kinds, QC_GROUP_COUNT);
    qc_html_filters(out, kinds, KIND_COUNT, NULL, "Search findings");
    for (qc_finding_group group = 0; group < QC_GROUP_COUNT; group++) {
        if (!kinds[group].count)
            continue;
        qc_html_group(out, &kinds[group]);
        for (size_t i = 0; i < findings->count; i++)
            if (qc_group_of(&findings->items[i]) == group)
                write_finding(out, report, &findings->items[i], root);
        qc_html(out, "</section>\n");
    }
    qc_html(out, "</div>");
    write_undecided(out, report->errata);
    qc_html_end(out, root);
}

void qc_html_errata_of(qc_text *out, const qc_errata_report *report, const char *name, const char *root) {
    size_t count = 0;
    for (size_t i = 0; i < report->errata->findings.count; i++) {
        const qc_finding *finding = &report->errata->findings.items[i];
        if (!qc_finding_concerns(finding, name))
            continue;
        qc_html(out, count++ ? "" : "<h2>Errata</h2>\n<div id=\"errata\">");
        write_finding(out, report, finding, root);
    }
    qc_html(out, count ? "</div>\n" : "");
}
