/* A reference as a page in any markup, and as JSON. */
#include <string.h>

#include "eval/json.h"
#include "parse/parse.h"
#include "report/reference.h"

static const char *origin(qc_arena *arena, const qc_subject *subject) {
    qc_text text = {.arena = arena};
    qc_text_add(&text, subject->isa->name);
    if (subject->isa->is_core)
        qc_text_add(&text, " (qcode's own core model, not AMD's manual)");
    if (subject->entry && *subject->entry->section)
        qc_text_format(&text, ", section %s", subject->entry->section);
    if (subject->entry && subject->entry->page)
        qc_text_format(&text, ", page %u", subject->entry->page);
    return qc_text_string(&text);
}

/* A heading, prose, and the blocks of one role; or nothing if there are neither. */
static void write_part(qc_page *page, const qc_entry *entry, const char *heading, const char *prose,
                       qc_block_role role) {
    bool started = *prose;
    if (started)
        page->markup->heading(page, heading);
    qc_page_prose(page, prose);
    for (size_t i = 0; i < entry->blocks.count; i++) {
        const char *text = entry->blocks.items[i].source.text;
        if (entry->blocks.items[i].role != role)
            continue;
        if (!started)
            page->markup->heading(page, heading);
        started = true;
        page->markup->block(page, text, qc_notation_in(entry->dialect, text) == QC_NOTATION_PSEUDOCODE);
    }
}

static void write_operands(const qc_entry *entry, qc_page *page) {
    qc_arena *arena = page->out->arena;
    if (entry->operands.count)
        page->markup->heading(page, "Operands");
    if (entry->form && *entry->form->syntax)
        page->markup->block(page, entry->form->syntax, false);
    for (size_t i = 0; i < entry->operands.count; i++) {
        const qc_entry_operand *operand = &entry->operands.items[i];
        const char *words = qc_joined(arena, &operand->words, ", ");
        const qc_strings lines = qc_split(arena, operand->description, "\n");
        const char *meaning = qc_joined(arena, &lines, " ");
        page->markup->item(page, operand->name,
                           qc_format(arena, *words ? "%s (%s)" : "%s%s", meaning, words));
    }
    if (entry->form && entry->form->takes.count)
        page->markup->item(page, "takes", qc_joined(arena, &entry->form->takes, ", "));
}

void qc_write_correction(const qc_reference *reference, qc_page *page) {
    const qc_correction *correction = &reference->correction;
    if (correction->text || reference->subject->stale)
        page->markup->heading(page, "Correction");
    if (reference->subject->stale)
        page->markup->item(page, "stale",
                           "A correction was written for another text of this entry, and is not used.");
    if (!correction->text)
        return;
    page->markup->item(page, "reason", correction->reason ? correction->reason : "not given");
    page->markup->item(page, "evidence", correction->evidence ? correction->evidence : "not given");
    for (size_t i = 0; i < correction->witnesses.count; i++)
        page->markup->item(page, "witness", correction->witnesses.items[i]);
    char *text = qc_string(page->out->arena, correction->text);
    for (size_t length = strlen(text); length && text[length - 1] == '\n'; length--)
        text[length - 1] = '\0';
    page->markup->block(page, text, true);
}

static void write_errata(const qc_reference *reference, qc_page *page) {
    if (reference->errata.count)
        page->markup->heading(page, "Errata");
    for (size_t i = 0; i < reference->errata.count; i++) {
        const qc_finding *erratum = &reference->errata.items[i];
        /* The message of a finding that speaks for several is about the first. */
        const char *whose =
            erratum->ops.count > 1
                ? qc_format(page->out->arena, "as in %s and %zu more: ", erratum->op, erratum->ops.count - 1)
                : "";
        page->markup->item(page, qc_check_name(erratum->check),
                           qc_format(page->out->arena, "%s%s (%s confidence, %s)", whose, erratum->message,
                                     qc_confidence_name(erratum->confidence),
                                     erratum->corrected ? "corrected" : "not corrected"));
    }
}

/* Names, and beside each operand its type. */
static const char *typed_names(qc_arena *arena, const qc_reference *reference, const qc_strings *names) {
    qc_text text = {.arena = arena};
    for (size_t i = 0; i < names->count; i++) {
        qc_location at;
        qc_text_format(&text, "%s%s", i ? ", " : "", names->items[i]);
        if (!qc_location_named(names->items[i], &at) || (int)at >= QC_OPERAND_COUNT)
            continue;
        const qc_operand_use *use = &reference->signature.operands[at];
        if (use->mask)
            qc_text_add(&text, " (lane mask)");
        else if (use->words)
            qc_text_format(&text, use->count > 1 ? " (%sx%u)" : " (%s)", qc_type_name(arena, use->element),
                           use->count);
    }
    return names->count ? qc_text_string(&text) : "nothing";
}

static void write_meaning(const qc_reference *reference, qc_page *page) {
    qc_arena *arena = page->out->arena;
    page->markup->heading(page, "Effects");
    if (reference->support != QC_LEVEL_NONE || reference->writes.count) {
        page->markup->item(page, "reads", typed_names(arena, reference, &reference->reads));
        page->markup->item(page, "writes", typed_names(arena, reference, &reference->writes));
    }
    page->markup->item(page, "support",
                       qc_format(arena, reference->reason ? "%s, because %s" : "%s",
                                 qc_support_name(reference->support), reference->reason));
    page->markup->item(page, "evidence", qc_grounds_text(arena, reference->evidence));
    for (size_t i = 0; i < reference->assumptions.count; i++)
        page->markup->item(page, "assumes", reference->assumptions.items[i]);
    if (reference->helpers.count)
        page->markup->heading(page, "Helpers");
    for (size_t i = 0; i < reference->helpers.count; i++) {
        const qc_helper *helper = &reference->helpers.items[i];
        page->markup->item(page, helper->name,
                           qc_format(arena, "%s (%s:%u)",
                                     helper->source ? helper->source : "qcode's definition", helper->path,
                                     helper->line));
    }
}

/* A drawing cannot be folded, so a narrow pane gets a list. */
static void write_diagram(const qc_diagram *diagram, qc_page *page) {
    enum { BLOCK_INDENT = 4 };
    const char *text = qc_diagram_text(page->out->arena, diagram);
    const qc_strings lines = qc_split(page->out->arena, text, "\n");
    bool fits = true;
    for (size_t i = 0; page->width && i < lines.count; i++)
        fits &= BLOCK_INDENT + strlen(lines.items[i]) <= page->width;
    page->markup->block(page, fits ? text : qc_diagram_list(page->out->arena, diagram), false);
}

static void write_encodings(const qc_reference *reference, qc_page *page) {
    if (reference->diagrams.count)
        page->markup->heading(page, "Encoding");
    for (size_t i = 0; i < reference->diagrams.count; i++) {
        const qc_diagram *diagram = &reference->diagrams.items[i];
        page->markup->item(page, diagram->format, qc_format(page->out->arena, "opcode %u", diagram->opcode));
        if (diagram->cells.count)
            write_diagram(diagram, page);
    }
}

static void write_counterparts(const qc_reference *reference, qc_page *page) {
    qc_arena *arena = page->out->arena;
    if (reference->counterparts.count)
        page->markup->heading(page, "In other ISAs");
    for (size_t i = 0; i < reference->counterparts.count; i++) {
        const qc_counterpart *other = &reference->counterparts.items[i];
        const char *text = qc_counterpart_text(arena, other);
        if (!other->judged)
            text = qc_format(arena, "%s: run 'qcode diff %s %s'", text,
                             qc_shell_word(arena, reference->subject->isa->argument), other->isa);
        page->markup->item(page, other->isa, text);
    }
}

void qc_write_reference(const qc_reference *reference, qc_page *page) {
    const qc_entry *entry = reference->subject->entry;
    page->markup->title(page, reference->subject->name, origin(page->out->arena, reference->subject));
    if (*reference->description)
        page->markup->heading(page, "Description");
    qc_page_prose(page, reference->description);
    if (entry) {
        write_operands(entry, page);
        write_part(page, entry, "Pseudocode", "", QC_BLOCK_CODE);
        write_errata(reference, page);
        qc_write_correction(reference, page);
        write_part(page, entry, "Notes", reference->notes, QC_BLOCK_NOTE);
        write_part(page, entry, "Examples", "", QC_BLOCK_EXAMPLE);
    } else {
        page->markup->block(page, reference->pseudocode, true);
    }
    write_meaning(reference, page);
    write_encodings(reference, page);
    write_counterparts(reference, page);
}

static json_t *diagram_json(const qc_diagram *diagram) {
    json_t *fields = json_array();
    for (size_t i = 0; i < diagram->cells.count; i++) {
        const qc_cell *cell = &diagram->cells.items[i];
        if (*cell->name)
            json_array_append_new(fields,
                                  json_pack("{ss si si ss*}", "name", cell->name, "high", cell->high, "low",
                                            cell->low, "value", *cell->value ? cell->value : NULL));
    }
    return json_pack("{ss si so}", "format", diagram->format, "opcode", diagram->opcode, "fields", fields);
}

static json_t *operands_json(const qc_entry *entry) {
    json_t *operands = entry && entry->operands.count ? json_array() : NULL;
    for (size_t i = 0; operands && i < entry->operands.count; i++) {
        const qc_entry_operand *operand = &entry->operands.items[i];
        json_array_append_new(operands, json_pack("{so ss so so}", "name", qc_json_text(operand->name),
                                                  "kind", qc_operand_kind_name(operand->kind),
                                                  operand->kind == QC_OPERAND_FIELD ? "values" : "types",
                                                  qc_json_strings(&operand->words), "description",
                                                  qc_json_text(operand->description)));
    }
    return operands;
}

json_t *qc_reference_json(qc_arena *arena, const qc_reference *reference) {
    const qc_subject *subject = reference->subject;
    const qc_correction *correction = &reference->correction;
    json_t *encodings = json_array(), *helpers = json_array(), *others = json_array();
    for (size_t i = 0; i < reference->diagrams.count; i++)
        json_array_append_new(encodings, diagram_json(&reference->diagrams.items[i]));
    for (size_t i = 0; i < reference->helpers.count; i++) {
        const qc_helper *helper = &reference->helpers.items[i];
        json_array_append_new(helpers, json_pack("{ss so so si}", "name", helper->name, "source",
                                                 qc_json_text(helper->source), "file",
                                                 qc_json_text(helper->path), "line", helper->line));
    }
    for (size_t i = 0; i < reference->counterparts.count; i++) {
        const qc_counterpart *other = &reference->counterparts.items[i];
        json_array_append_new(others,
                              json_pack("{so ss? ss? so}", "isa", qc_json_text(other->isa), "op", other->name,
                                        "outcome", other->judged ? qc_outcome_name(other->outcome) : NULL,
                                        "details", qc_json_text(qc_counterpart_details(arena, other))));
    }
    json_t *errata = json_array();
    for (size_t i = 0; i < reference->errata.count; i++) {
        const qc_finding *erratum = &reference->errata.items[i];
        json_array_append_new(errata, json_pack("{ss ss so so sb}", "check", qc_check_name(erratum->check),
                                                "confidence", qc_confidence_name(erratum->confidence),
                                                "message", qc_json_text(erratum->message), "command",
                                                qc_json_text(erratum->witness.command), "corrected",
                                                erratum->corrected));
    }
    json_t *corrected =
        !correction->text
            ? json_null()
            : json_pack("{so so so so}", "pseudocode", qc_json_text(correction->text), "reason",
                        qc_json_text(correction->reason), "evidence", qc_json_text(correction->evidence),
                        "witnesses", qc_json_strings(&correction->witnesses));
    return json_pack(
        "{so so sb so so so so so ss so ss so so so sb so so so so so*}", "op", qc_json_text(subject->name),
        "isa", qc_json_text(subject->isa->name), "core", subject->isa->is_core, "description",
        qc_json_text(reference->description), "notes", qc_json_text(reference->notes), "pseudocode",
        qc_json_text(reference->pseudocode), "reads", qc_json_strings(&reference->reads), "writes",
        qc_json_strings(&reference->writes), "support", qc_support_name(reference->support), "reason",
        qc_json_text(reference->reason), "evidence", qc_evidence_word(reference->evidence.level),
        "evidence_reason", qc_json_text(reference->evidence.reason), "assumes",
        qc_json_strings(&reference->assumptions), "correction", corrected, "stale", subject->stale != NULL,
        "encodings", encodings, "helpers", helpers, "other_isas", others, "errata", errata, "operands",
        operands_json(subject->entry));
}
