#include "report/erratum.h"

#include "report/style.h"

qc_finding_group qc_group_of(const qc_finding *finding) {
    static const qc_finding_group groups[] = {[QC_CONFIDENCE_LOW] = QC_GROUP_LOW,
                                              [QC_CONFIDENCE_MEDIUM] = QC_GROUP_MEDIUM,
                                              [QC_CONFIDENCE_HIGH] = QC_GROUP_HIGH};
    return finding->check == QC_CHECK_KNOWN ? QC_GROUP_KNOWN : groups[finding->confidence];
}

/* Either list may be NULL. */
static void add_values(const char *label, const qc_named_values *values, const qc_named_values *floats,
                       qc_text *out) {
    if (!values)
        return;
    qc_text_format(out, "  %-9s%s", label, values->count ? "" : " all zeros");
    for (size_t i = 0; i < values->count; i++) {
        const char *decimal = floats ? qc_text_named(floats, values->items[i].name) : NULL;
        qc_text_format(out, " %s=%s", values->items[i].name, values->items[i].value);
        if (decimal)
            qc_text_format(out, " (%s)", decimal);
    }
    qc_text_add_char(out, '\n');
}

static void add_evidence(const qc_finding *finding, qc_text *out) {
    const qc_witness *witness = &finding->witness;
    qc_text_format(out, "  where     %s", finding->format);
    if (finding->section && *finding->section)
        qc_text_format(out, ", section %s", finding->section);
    if (finding->page)
        qc_text_format(out, ", page %u", finding->page);
    if (finding->text)
        qc_text_format(out, ", line %u: %s", finding->line, finding->text);
    qc_text_add_char(out, '\n');
    add_values("input", witness->inputs, &witness->floats, out);
    add_values("gives", witness->outputs, NULL, out);
    add_values("expected", witness->wanted, NULL, out);
    qc_text_format(out, "  $ %s\n", witness->command);
    if (witness->other_command)
        qc_text_format(out, "  $ %s\n", witness->other_command);
    if (finding->check == QC_CHECK_KNOWN)
        return;
    if (finding->correction)
        qc_text_format(out, "  corrected: %s\n", finding->correction);
    else
        qc_text_add(out, finding->corrected ? "  corrected\n" : "  not corrected\n");
}

static void describe_finding(const qc_finding *finding, bool is_short, bool colour, qc_text *out) {
    qc_add_styled(out, colour, QC_STYLE_STRONG, finding->id);
    qc_text_add(out, ": ");
    qc_add_harmless(out, finding->message);
    qc_text_add_char(out, '\n');
    if (is_short)
        return;
    qc_text evidence = {.arena = out->arena};
    add_evidence(finding, &evidence);
    qc_add_harmless(out, qc_text_string(&evidence));
    qc_text_add_char(out, '\n');
}

void qc_describe_errata(const qc_findings *findings, bool in_full, bool colour, qc_text *out) {
    static const struct {
        const char *name, *title;
        qc_style style;
    } groups[QC_GROUP_COUNT] = {
        {"high", "High confidence", QC_STYLE_BAD},
        {"medium", "Medium confidence", QC_STYLE_WARNING},
        {"low", "Low confidence", QC_STYLE_STRONG},
        {"known", "Known from measurement or from reading, and found by no check", QC_STYLE_STRONG}};
    qc_text counts = {.arena = out->arena};
    for (qc_finding_group group = 0; group < QC_GROUP_COUNT; group++) {
        size_t count = 0, corrected = 0;
        bool is_short = !in_full && group == QC_GROUP_LOW;
        for (size_t i = 0; i < findings->count; i++) {
            const qc_finding *finding = &findings->items[i];
            if (qc_group_of(finding) != group)
                continue;
            if (count++ == 0)
                qc_add_styled(out, colour, groups[group].style,
                              qc_format(out->arena, "== %s ==\n\n", groups[group].title));
            corrected += finding->corrected;
            describe_finding(finding, is_short, colour, out);
        }
        qc_text_add(out, is_short && count ? "\n" : "");
        qc_text_format(&counts, "%6zu %s, %zu corrected\n", count, groups[group].name, corrected);
    }
    qc_text_add(out, counts.bytes);
}
