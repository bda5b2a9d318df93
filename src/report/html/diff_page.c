/* Records are grouped by outcome, and each is a fold that the browser lays out only when it is opened. Inside
 * are its readings: the two texts, and the evidence for the verdict. Records hold no pseudocode, so the texts
 * come from the ISAs. */
#include "report/html/diff_page.h"

#include <string.h>

#include "report/html/causes.h"
#include "report/html/listing.h"
#include "report/html/paths.h"
#include "report/page.h"

enum { LONGEST_GIST = 200, MOST_DIFFERENCES = 8 };

typedef struct {
    qc_text *out;
    qc_arena *arena;
    const qc_diff_report *report;
    const char *root;
    const char *labels[2];
    const qc_subject *subjects[2]; /* of the record in hand; NULL for a missing side */
} diff_page;

qc_html_kind qc_outcome_kind(qc_outcome outcome) {
    static const qc_html_kind kinds[QC_OUTCOME_COUNT] = {
        [QC_OUTCOME_DIFFERENT] =
            {"different", "Different",
             "The two give different results on some input. Each counterexample was run on both.", 0},
        [QC_OUTCOME_CARDS_DIFFER] = {"cards-differ", "Different once corrected",
                                     "The manuals agree, or do not say, but the corrected readings differ.",
                                     0},
        [QC_OUTCOME_ERRATUM] = {"erratum", "Equivalent once corrected",
                                "The manuals differ, but the corrected readings agree.", 0},
        [QC_OUTCOME_UNKNOWN] = {"unknown", "Unknown", "Neither a proof nor a counterexample was found.", 0},
        [QC_OUTCOME_UNSUPPORTED] =
            {"unsupported", "Not comparable",
             "Both ISAs have these, but qcode cannot compare them, so they may or may not agree.", 0},
        [QC_OUTCOME_RENAMED] = {"renamed", "Renamed", "Proved equivalent, under another name.", 0},
        [QC_OUTCOME_EQUIVALENT] = {"equivalent", "Equivalent",
                                   "Proved to agree on all inputs, under the assumptions that each lists.",
                                   0},
        [QC_OUTCOME_ADDED] = {"added", "Added", "Only the second ISA has these.", 0},
        [QC_OUTCOME_REMOVED] = {"removed", "Removed", "Only the first ISA has these.", 0}};
    return kinds[outcome];
}

static const char *side_key(unsigned side) {
    return side ? "b" : "a";
}

/* ---- The evidence for a verdict ---- */

static void write_difference(const diff_page *page, const qc_difference *difference) {
    qc_html(page->out, "<tr><th scope=\"row\"><code>%s</code></th>",
            qc_name_text(page->arena, &difference->values[0].name));
    for (unsigned side = 0; side < 2; side++) {
        const qc_state_value *value = &difference->values[side];
        const qc_writers *writers = &difference->writers[side];
        qc_html(page->out, "<td>");
        qc_html_value(page->out, qc_value_hex(page->arena, value), qc_value_floats(page->arena, value));
        if (writers->count == 0)
            qc_html(page->out, "<small>not written by the text</small>");
        for (size_t i = 0; i < writers->count; i++)
            qc_html(page->out, "<small>from <code>%s</code></small>", writers->items[i].text);
        qc_html(page->out, "</td>");
    }
    qc_html(page->out, "</tr>");
}

static void write_counterexample(const diff_page *page, const qc_counterexample *example) {
    qc_text *out = page->out;
    const qc_named_values inputs = qc_values_as_text(page->arena, &example->inputs);
    const qc_named_values floats = qc_values_as_floats(page->arena, &example->inputs);
    qc_html_values(out, "Input", &inputs, &floats);
    for (unsigned side = 0; side < 2; side++)
        if (example->resources[side].count)
            qc_html(out, "<dd>SBASE in %s: <code>%s</code></dd>", page->labels[side],
                    qc_resource_text(page->arena, &example->resources[side]));
    if (inputs.count == 0)
        qc_html(out, "<dt>Input</dt>");
    qc_html(out, "<dd><small>%s</small></dd>", qc_unlisted_inputs);
    qc_html(out, "<dt>Output</dt><dd><table class=\"outputs\"><tr><td></td><th>%s</th><th>%s</th></tr>",
            page->labels[0], page->labels[1]);
    for (size_t i = 0; i < example->differences.count && i < MOST_DIFFERENCES; i++)
        write_difference(page, &example->differences.items[i]);
    qc_html(out, "</table>");
    if (example->differences.count > MOST_DIFFERENCES)
        qc_html(out, "<small>and %zu more outputs</small>", example->differences.count - MOST_DIFFERENCES);
    qc_html(out, "</dd>");
    if (example->commands[0])
        qc_html(out, "<dt>Reproduce</dt><dd><kbd>%s</kbd></dd><dd><kbd>%s</kbd></dd>", example->commands[0],
                example->commands[1]);
}

static bool is_same_text(const char *a, const char *b) {
    return a && b ? qc_equal(a, b) : a == b;
}

static bool are_same_notes(const qc_correction_notes *a, const qc_correction_notes *b) {
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (!is_same_text(a->items[i].reason, b->items[i].reason) ||
            !is_same_text(a->items[i].evidence, b->items[i].evidence))
            return false;
    return true;
}

static void write_corrections(const diff_page *page, const qc_correction_notes *sides) {
    bool shared = are_same_notes(&sides[0], &sides[1]);
    for (unsigned side = 0; side < (shared ? 1 : 2); side++)
        for (size_t i = 0; i < sides[side].count; i++) {
            const qc_correction_note *note = &sides[side].items[i];
            qc_html(page->out, "<dt>Correction</dt><dd><b>%s:</b> %s <small>Evidence: %s</small></dd>",
                    shared ? "Both" : page->labels[side], note->reason ? note->reason : "No reason is given.",
                    note->evidence ? note->evidence : "not given");
        }
}

static void write_causes(const diff_page *page, const qc_verdict *verdict) {
    if (verdict->causes.count == 0)
        return;
    qc_html(page->out, "<dt>Causes</dt>");
    for (size_t i = 0; i < verdict->causes.count; i++) {
        const qc_cause *cause = &verdict->causes.items[i];
        qc_html(page->out, "<dd>%s <code class=\"quiet\">%s</code>",
                qc_cause_text(page->arena, cause, page->labels), cause->name);
        const char *gist = qc_example_gist(page->arena, cause->example);
        if (gist)
            qc_html(page->out, "<br><small><code>%s</code></small>", gist);
        qc_html(page->out, "</dd>");
    }
    qc_html(page->out, "<dd><small>%s</small></dd>", qc_other_causes_text(verdict));
}

/* `corrections` has those of each side, or is NULL. */
static void write_evidence(const diff_page *page, const qc_verdict *verdict,
                           const qc_correction_notes *corrections) {
    qc_text *out = page->out;
    qc_html(out, "<dl>");
    qc_html_fact(out, "Because", verdict->reason);
    write_causes(page, verdict);
    if (verdict->counterexample)
        write_counterexample(page, verdict->counterexample);
    qc_html_fact(out, "Equal when", qc_conditions_text(page->arena, verdict->equal_when));
    if (corrections)
        write_corrections(page, corrections);
    if (verdict->evidence)
        qc_html_fact(out, "Evidence", qc_grounds_text(page->arena, *verdict->evidence));
    qc_html_fact(out, "Assumes", qc_joined(page->arena, &verdict->assumes, "; "));
    qc_html(out, "</dl>");
}

/* ---- The two texts ---- */

/* A writer's line counts from the start of its own block, and may be in another instruction that this one
 * calls. So each block is tried, and the statement decides. */
static void mark_writer(qc_listing *listing, const qc_subject *subject, const qc_writer *writer) {
    size_t line = (size_t)writer->line - 1;
    qc_mark_statement(listing, line, writer->text);
    for (size_t i = 0; i + 1 < subject->printed.count; i++) {
        for (const char *at = subject->printed.items[i]->text; *at; at++)
            line += *at == '\n';
        qc_mark_statement(listing, ++line, writer->text);
    }
}

static qc_listing listing_of(const diff_page *page, unsigned side, qc_reading reading,
                             const qc_verdict *verdict) {
    const qc_subject *subject = page->subjects[side];
    qc_listing listing =
        qc_listing_of(page->arena, subject ? qc_subject_text(page->arena, subject, reading) : "");
    if (!subject || !verdict->counterexample)
        return listing;
    for (size_t i = 0; i < verdict->counterexample->differences.count; i++) {
        const qc_writers *writers = &verdict->counterexample->differences.items[i].writers[side];
        for (size_t j = 0; j < writers->count; j++)
            mark_writer(&listing, subject, &writers->items[j]);
    }
    return listing;
}

static void write_texts(const diff_page *page, qc_reading reading, const qc_verdict *verdict) {
    qc_listing listings[] = {listing_of(page, 0, reading, verdict), listing_of(page, 1, reading, verdict)};
    if (*listings[0].text && *listings[1].text)
        qc_mark_changes(page->arena, &listings[0], &listings[1]);
    qc_html(page->out, "<div class=\"sides\">");
    for (unsigned side = 0; side < 2; side++) {
        if (!page->subjects[side])
            continue;
        bool corrected = reading == QC_READING_CORRECTED && page->subjects[side]->correction;
        qc_html(page->out, "<figure class=\"side-%s\"><figcaption><b>%s</b> %s</figcaption>", side_key(side),
                page->labels[side], corrected ? "qcode's correction" : "as printed");
        if (*listings[side].text)
            qc_html_listing(page->out, &listings[side]);
        else
            qc_html(page->out, "<p class=\"quiet\">No pseudocode.</p>");
        qc_html(page->out, "</figure>");
    }
    qc_html(page->out, "</div>");
    if (verdict->counterexample && qc_equal(listings[0].text, listings[1].text))
        qc_html(page->out,
                "<p class=\"quiet\">The texts are the same, so the difference is in what each ISA means by "
                "them: a helper, an operand, a called instruction or a rule for floats.</p>");
}

static const char *verdict_label(const qc_verdict *verdict) {
    return verdict->kind == QC_UNSUPPORTED ? qc_outcome_label(QC_OUTCOME_UNSUPPORTED)
                                           : qc_verdict_name(verdict->kind);
}

static void write_reading(const diff_page *page, const qc_comparison *comparison, qc_reading reading) {
    bool is_printed = reading == QC_READING_PRINTED;
    const qc_verdict *verdict = is_printed ? &comparison->verdict : comparison->corrected;
    const char *word = qc_verdict_name(verdict->kind);
    qc_html(page->out, "<h3>%s ", is_printed ? "As printed" : "As corrected");
    qc_html_badge(page->out, word, verdict_label(verdict));
    qc_html(page->out, "<small>%s</small></h3>",
            verdict->method == QC_METHOD_NONE ? "" : qc_method_name(verdict->method));
    write_texts(page, reading, verdict);
    write_evidence(page, verdict, is_printed ? NULL : comparison->corrections);
}

/* ---- Records ---- */

static void write_identity(const diff_page *page, unsigned side, const qc_comparison *record) {
    const qc_subject *subject = page->subjects[side];
    const qc_opcode_numbers *encodings = &record->encodings[side];
    bool changed = qc_encoding_changed(record);
    qc_html(page->out, "<div class=\"side-%s\"><p><b>%s</b> ", side_key(side), page->labels[side]);
    qc_html_name(page->out, subject->name, page->root,
                 qc_instruction_path(page->arena, subject->isa, subject->name));
    for (size_t i = 0; i < encodings->count; i++)
        qc_html(page->out,
                changed ? " <mark class=\"encoding\">%s %u</mark>" : " <span class=\"encoding\">%s %u</span>",
                encodings->items[i].format, encodings->items[i].opcode);
    qc_html(page->out, "</p><p class=\"quiet\">%s</p></div>",
            qc_first_sentence(page->arena, subject->entry->description, 2 * LONGEST_GIST));
}

/* A difference is told by its causes, where it has any. */
static const char *gist_of(const diff_page *page, const qc_comparison *record) {
    const qc_verdict *differing = qc_differing_verdict(record);
    qc_strings causes = {0};
    for (size_t i = 0; differing && i < differing->causes.count; i++)
        QC_PUSH(page->arena, &causes, differing->causes.items[i].about);
    return causes.count ? qc_joined(page->arena, &causes, "; ") : qc_comparison_gist(page->arena, record);
}

static void write_summary(const diff_page *page, const qc_comparison *record) {
    qc_text *out = page->out;
    const qc_subject *first = page->subjects[page->subjects[0] ? 0 : 1], *second = page->subjects[1];
    const char *gist = gist_of(page, record);
    qc_html(out, "<code class=\"name\">%s", first->name);
    if (second && !qc_equal(first->name, second->name))
        qc_html(out, " &rarr; %s", second->name);
    qc_html(out, "</code> <span class=\"gist\">%s</span> <span class=\"badges\">",
            qc_first_sentence(page->arena, *gist ? gist : first->entry->description, LONGEST_GIST));
    if (record->verdict.kind != qc_final_verdict(record)->kind) {
        const char *printed = qc_verdict_name(record->verdict.kind);
        const char *corrected = qc_verdict_name(record->corrected->kind);
        qc_html_badge(out, printed, qc_format(page->arena, "printed: %s", verdict_label(&record->verdict)));
        qc_html_badge(out, corrected,
                      qc_format(page->arena, "corrected: %s", verdict_label(record->corrected)));
    }
    if (qc_encoding_changed(record))
        qc_html_badge(out, "encoding", "new encoding");
    qc_html(out, "</span>");
}

static void write_record(diff_page *page, const qc_comparison *record) {
    qc_text *out = page->out;
    const char *const *names = record->names;
    for (unsigned side = 0; side < 2; side++) {
        const qc_isa *isa = page->report->isas[side];
        const qc_entry *entry = names[side] ? qc_map_get(&isa->entries, names[side]) : NULL;
        page->subjects[side] = entry ? qc_subject_of(page->arena, isa, entry) : NULL;
    }
    if (!page->subjects[0] && !page->subjects[1])
        return;
    qc_outcome outcome = qc_outcome_of(record);
    bool moved = qc_encoding_changed(record);
    const char *tags = qc_format(page->arena, "%s%s%s", qc_outcome_kind(outcome).tag,
                                 moved ? " encoding" : "", qc_is_renamed(record) ? " name" : "");
    const char *words = page->subjects[page->subjects[0] ? 0 : 1]->entry->description;
    if (qc_differing_verdict(record))
        words =
            qc_format(page->arena, "%s %s", words, qc_cause_names(page->arena, qc_differing_verdict(record)));
    qc_html_item(out, tags, words);
    write_summary(page, record);
    qc_html_item_details(out, names[0] ? names[0] : names[1]);
    if (names[0] && names[1] && !qc_equal(names[0], names[1]))
        qc_html(out, "<span id=\"%s\"></span>", qc_html_slug(page->arena, names[1]));
    if (qc_readings_text(record))
        qc_html(out, "<p class=\"callout\">%s</p>", qc_readings_text(record));
    qc_html(out, "<div class=\"sides\">");
    for (unsigned side = 0; side < 2; side++)
        if (page->subjects[side])
            write_identity(page, side, record);
    qc_html(out, "</div>");
    write_reading(page, record, QC_READING_PRINTED);
    if (record->corrected)
        write_reading(page, record, QC_READING_CORRECTED);
    qc_html_item_end(out);
}

static void write_records(diff_page *page, const qc_diff_summary *summary) {
    const qc_comparisons *records = &page->report->instructions;
    qc_html_kind kinds[] = {
        [QC_OUTCOME_COUNT] = {"name", "New name", "Pairs with another name, whatever their verdict.",
                              summary->renamed},
        {"encoding", "New encoding", "Pairs with another opcode number or format.", summary->renumbered}};
    for (qc_outcome outcome = 0; outcome < QC_OUTCOME_COUNT; outcome++) {
        kinds[outcome] = qc_outcome_kind(outcome);
        kinds[outcome].count = summary->outcomes[outcome];
    }
    kinds[QC_OUTCOME_RENAMED].name = "Renamed only"; /* beside the tile of all new names */
    kinds[QC_OUTCOME_ADDED].meaning = qc_format(page->arena, "Only %s has these.", page->labels[1]);
    kinds[QC_OUTCOME_REMOVED].meaning = qc_format(page->arena, "Only %s has these.", page->labels[0]);
    qc_html(page->out, "<div id=\"encoding\"><span id=\"name\"></span>");
    qc_html_bar(page->out, kinds, QC_OUTCOME_COUNT);
    qc_html_filters(page->out, kinds, QC_COUNT(kinds), NULL, "Search instructions");
    for (qc_outcome outcome = 0; outcome < QC_OUTCOME_COUNT; outcome++) {
        if (!kinds[outcome].count)
            continue;
        qc_html_group(page->out, &kinds[outcome]);
        for (size_t i = 0; i < records->count; i++)
            if (qc_outcome_of(&records->items[i]) == outcome)
                write_record(page, &records->items[i]);
        qc_html(page->out, "</section>\n");
    }
    qc_html(page->out, "</div>");
}

/* ---- Modifiers ---- */

static void write_probe(const diff_page *page, const char *topic) {
    const qc_sections *sections = &page->report->isas[0]->sections;
    for (size_t i = 0; i < sections->count; i++)
        if (sections->items[i]->kind == QC_SECTION_PROBE &&
            qc_equal(qc_section_value(page->arena, sections->items[i], "probe"), topic)) {
            qc_listing listing = qc_listing_of(page->arena, sections->items[i]->source.text);
            qc_html_listing(page->out, &listing);
        }
}

static void write_modifiers(const diff_page *page) {
    qc_html(
        page->out,
        "<section id=\"modifiers\"><h2>Modifiers and MODE</h2><p class=\"quiet\">Each row compares the same "
        "small instruction in both ISAs, with these fields left free.</p>\n<table class=\"rows\">"
        "<thead><tr><th>Fields</th><th>Verdict</th><th>Instruction and evidence</th></tr></thead><tbody>\n");
    for (size_t i = 0; i < page->report->modifiers.count; i++) {
        const qc_comparison *record = &page->report->modifiers.items[i];
        const char *topic = record->topic, *verdict = qc_verdict_name(record->verdict.kind);
        qc_html(page->out, "<tr><th scope=\"row\">%s</th><td>", topic);
        qc_html_badge(page->out, verdict, verdict);
        qc_html(page->out, "</td><td>");
        write_probe(page, topic);
        write_evidence(page, &record->verdict, NULL);
        qc_html(page->out, "</td></tr>\n");
    }
    qc_html(page->out, "</tbody></table></section>\n");
}

void qc_html_diff(qc_text *out, const qc_diff_report *report, const char *root) {
    diff_page page = {.out = out, .arena = out->arena, .report = report, .root = root};
    const qc_isa *const *isas = report->isas;
    qc_diff_labels(isas, page.labels);
    const char *title = qc_format(page.arena, "%s against %s", page.labels[0], page.labels[1]);
    qc_html_begin(out, title, root);
    qc_html(out, "<h1>%s</h1>\n", title);
    if (isas[0]->is_core || isas[1]->is_core)
        qc_html(out, "<p class=\"callout\">A core model is qcode's own text, not AMD's manual.</p>\n");
    if (root)
        qc_html(out, "<p class=\"reverse\"><a href=\"%s%s\">From %s to %s instead</a></p>\n", root,
                qc_diff_path(page.arena, isas[1], isas[0]), page.labels[1], page.labels[0]);
    if (report->instructions.count) {
        const qc_diff_summary summary = qc_summarise_diff(page.arena, &report->instructions, page.labels);
        qc_html_causes(out, &summary);
        qc_html(out, "<h2>Every instruction</h2><p class=\"lead\">Each is judged <b>as printed</b> and, "
                     "where qcode corrects a "
                     "text, <b>as corrected</b>. Tokens that differ are <mark>marked</mark>, and <span "
                     "class=\"marked\">&#9656; lines</span> wrote a differing output. <a "
                     "href=\"#modifiers\">Modifiers "
                     "and MODE</a> are compared at the end.</p>\n");
        write_records(&page, &summary);
    }
    write_modifiers(&page);
    qc_html_end(out, root);
}
