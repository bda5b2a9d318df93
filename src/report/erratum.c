#include "report/erratum.h"

#include "report/style.h"

enum { MOST_NAMES = 6 };

qc_finding_group qc_group_of(const qc_finding *finding) {
    static const qc_finding_group groups[] = {[QC_CONFIDENCE_LOW] = QC_GROUP_LOW,
                                              [QC_CONFIDENCE_MEDIUM] = QC_GROUP_MEDIUM,
                                              [QC_CONFIDENCE_HIGH] = QC_GROUP_HIGH};
    return finding->check == QC_CHECK_KNOWN ? QC_GROUP_KNOWN : groups[finding->confidence];
}

const char *qc_lines_text(qc_arena *arena, const qc_line_numbers *lines) {
    qc_text text = {.arena = arena};
    const unsigned *numbers = lines->items;
    for (size_t first = 0, last; first < lines->count; first = last + 1) {
        for (last = first; last + 1 < lines->count && numbers[last + 1] == numbers[last] + 1;)
            last++;
        if (last == first + 1)
            last = first;
        const char *joint = last + 1 == lines->count ? " and" : ",";
        qc_text_format(&text, "%s %u", first ? joint : "lines", numbers[first]);
        if (last > first)
            qc_text_format(&text, " to %u", numbers[last]);
    }
    return qc_text_string(&text);
}

const char *qc_repair_text(qc_arena *arena, const qc_repair *repair) {
    static const char *const changes[] = {[QC_EDIT_CONSTANT] = "change a constant",
                                          [QC_EDIT_OPERATOR] = "change an operator",
                                          [QC_EDIT_NAME] = "change a name",
                                          [QC_EDIT_EXCHANGE] = "exchange two names",
                                          [QC_EDIT_PUNCTUATION] = "mend the punctuation",
                                          [QC_EDIT_REPLACED_LINE] = "replace a line by one",
                                          [QC_EDIT_ADDED_LINE] = "add a line",
                                          [QC_EDIT_REMOVED_LINE] = "remove a line"};
    qc_text text = {.arena = arena};
    qc_text_add(&text, changes[repair->kind]);
    if (repair->source)
        qc_text_format(&text, " from %s", repair->source);
    qc_text_add(&text, ". The text then passes this check");
    if (repair->equals_model)
        qc_text_add(&text, ", and is proved equal to the core model");
    return qc_text_string(&text);
}

bool qc_blames_a_line(const qc_finding *finding) {
    return finding->text && !(finding->repair && finding->repair->kind == QC_EDIT_ADDED_LINE);
}

static void add_concerned(const qc_strings *ops, bool in_full, qc_text *out) {
    size_t shown = in_full || ops->count <= MOST_NAMES ? ops->count : MOST_NAMES - 1;
    qc_text_add(out, "  concerns ");
    for (size_t i = 0; i < shown; i++)
        qc_text_format(out, " %s", ops->items[i]);
    if (shown < ops->count)
        qc_text_format(out, " and %zu more", ops->count - shown);
    qc_text_add_char(out, '\n');
}

/* The patch is not indented, so that it can be copied as it is. `shown` has the findings by their patches. */
static void add_repair(const qc_finding *finding, qc_map *shown, bool colour, qc_text *out) {
    const qc_repair *repair = finding->repair;
    const qc_finding *earlier = qc_map_get(shown, repair->patch);
    if (earlier) {
        qc_add_harmless(out, qc_format(out->arena, "  repair    the same as for %s\n", earlier->id));
        return;
    }
    qc_map_put(shown, repair->patch, finding);
    qc_add_harmless(out, qc_format(out->arena, "  repair    %s:\n", qc_repair_text(out->arena, repair)));
    const qc_strings lines = qc_split(out->arena, repair->patch, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        qc_style style = QC_STYLE_PLAIN;
        if (i < QC_PATCH_HEADING_LINES)
            style = QC_STYLE_COMMENT;
        else if (lines.items[i][0] != ' ')
            style = lines.items[i][0] == '+' ? QC_STYLE_GOOD : QC_STYLE_BAD;
        qc_add_styled(out, colour, style, lines.items[i]);
        qc_text_add_char(out, '\n');
    }
}

/* Either list may be NULL. */
static void add_values(const char *label, const qc_named_values *values, const qc_named_values *floats,
                       const char *if_empty, qc_text *out) {
    if (!values)
        return;
    qc_text_format(out, "  %-9s%s", label, values->count ? "" : if_empty);
    for (size_t i = 0; i < values->count; i++) {
        const char *decimal = floats ? qc_text_named(floats, values->items[i].name) : NULL;
        qc_text_format(out, " %s=%s", values->items[i].name, values->items[i].value);
        if (decimal)
            qc_text_format(out, " (%s)", decimal);
    }
    qc_text_add_char(out, '\n');
}

static void add_evidence(const qc_finding *finding, bool in_full, qc_text *out) {
    const qc_witness *witness = &finding->witness;
    if (finding->ops.count)
        add_concerned(&finding->ops, in_full, out);
    qc_text_format(out, "  where     %s", finding->format);
    if (finding->section && *finding->section)
        qc_text_format(out, ", section %s", finding->section);
    if (finding->page)
        qc_text_format(out, ", page %u", finding->page);
    if (qc_blames_a_line(finding))
        qc_text_format(out, ", line %u: %s", finding->line, finding->text);
    else if (finding->text)
        qc_text_format(out, ", a missing line at line %u", finding->line);
    else if (finding->lines.count)
        qc_text_format(out, ". The witness depends on %s", qc_lines_text(out->arena, &finding->lines));
    qc_text_add_char(out, '\n');
    add_values("input", witness->inputs, &witness->floats, " all zeros", out);
    add_values("gives", witness->outputs, NULL, " no change", out);
    add_values("expected", witness->wanted, NULL, " no change", out);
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

static void describe_finding(const qc_finding *finding, qc_map *patches, bool in_full, bool colour,
                             qc_text *out) {
    bool is_short = !in_full && qc_group_of(finding) == QC_GROUP_LOW;
    qc_add_styled(out, colour, QC_STYLE_STRONG, finding->id);
    if (finding->ids.count)
        qc_text_format(out, " (%zu alike)", finding->ids.count);
    qc_text_add(out, ": ");
    qc_add_harmless(out, finding->message);
    qc_text_add_char(out, '\n');
    if (is_short)
        return;
    qc_text evidence = {.arena = out->arena};
    add_evidence(finding, in_full, &evidence);
    qc_add_harmless(out, qc_text_string(&evidence));
    if (finding->repair)
        add_repair(finding, patches, colour, out);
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
    qc_map patches = {.arena = out->arena};
    for (qc_finding_group group = 0; group < QC_GROUP_COUNT; group++) {
        size_t count = 0, corrected = 0, repaired = 0;
        bool is_short = !in_full && group == QC_GROUP_LOW;
        for (size_t i = 0; i < findings->count; i++) {
            const qc_finding *finding = &findings->items[i];
            if (qc_group_of(finding) != group)
                continue;
            if (count++ == 0)
                qc_add_styled(out, colour, groups[group].style,
                              qc_format(out->arena, "== %s ==\n\n", groups[group].title));
            corrected += finding->corrected;
            repaired += finding->repair != NULL;
            describe_finding(finding, &patches, in_full, colour, out);
        }
        qc_text_add(out, is_short && count ? "\n" : "");
        qc_text_format(&counts, "%6zu %s, %zu corrected", count, groups[group].name, corrected);
        if (repaired)
            qc_text_format(&counts, ", %zu with a repair", repaired);
        qc_text_add_char(&counts, '\n');
    }
    qc_text_add(out, counts.bytes);
}
