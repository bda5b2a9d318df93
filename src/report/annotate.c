/* A line is kept byte for byte, and gains a comment at its end. The comment starts with a mark, by which a
 * second run finds and replaces it. */
#include "report/annotate.h"

#include <string.h>

#include "report/page.h"

enum { COMMENT_COLUMN = 56, TAB = 8, LONGEST_REASON = 120 };
static const char mark[] = " ; qcode: ";

typedef struct {
    qc_arena *arena;
    const qc_isa *isa;
    bool ports;
    qc_map explainers; /* by mnemonic */
} annotator;

static const qc_explainer *explainer_for(annotator *work, const char *mnemonic) {
    const qc_explainer *explainer = qc_map_get(&work->explainers, mnemonic);
    const qc_subject *subject = explainer ? NULL : qc_mnemonic_subject(work->arena, work->isa, mnemonic);
    if (subject) {
        explainer = qc_explainer_new(work->arena, subject);
        qc_map_put(&work->explainers, mnemonic, explainer);
    }
    return explainer;
}

static qc_annotation annotation_of(annotator *work, qc_arena *scratch, const qc_operation_text *operation) {
    qc_annotation annotation = {.mnemonic = qc_string(work->arena, operation->mnemonic)};
    const qc_explainer *explainer = explainer_for(work, annotation.mnemonic);
    if (!explainer)
        return annotation;
    annotation.subject = explainer->subject;
    annotation.computes = qc_string(work->arena, qc_explain(scratch, explainer, operation));
    qc_named_values roles = qc_operand_roles(scratch, explainer, operation);
    for (size_t i = 0; i < roles.count; i++)
        QC_PUSH(work->arena, &annotation.roles,
                (qc_named_value){qc_string(work->arena, roles.items[i].name),
                                 qc_string(work->arena, roles.items[i].value)});
    if (!work->ports)
        return annotation;
    qc_line_modifiers modifiers = qc_read_modifiers(scratch, explainer->subject, operation, &roles);
    if (modifiers.unknown)
        modifiers.unknown = qc_string(work->arena, modifiers.unknown);
    if (qc_has_modifiers(&modifiers))
        annotation.modifiers = qc_copy(work->arena, &modifiers, sizeof modifiers);
    return annotation;
}

static void annotate_line(annotator *work, qc_assembly_reader *reader, qc_annotated_line *line) {
    qc_assembly_line read = qc_read_assembly_line(reader, line->text);
    line->takes_comment = read.takes_comment;
    const char *earlier = read.operations.count && read.takes_comment ? strstr(line->text, mark) : NULL;
    while (earlier && earlier > line->text && earlier[-1] == ' ')
        earlier--;
    if (earlier)
        line->text = qc_substring(work->arena, line->text, (size_t)(earlier - line->text));
    qc_arena *scratch = qc_arena_new();
    for (size_t i = 0; i < read.operations.count; i++)
        QC_PUSH(work->arena, &line->annotations, annotation_of(work, scratch, &read.operations.items[i]));
    qc_arena_free(scratch);
}

qc_port qc_port_of(qc_arena *arena, const qc_annotated_lines *lines, const qc_lazy_isa *from,
                   const qc_lazy_isa *to) {
    qc_port port = {from->isa, to->isa, from->name, to->name, {0}};
    for (size_t i = 0; i < lines->count; i++)
        for (size_t j = 0; j < lines->items[i].annotations.count; j++) {
            qc_annotation *annotation = &lines->items[i].annotations.items[j];
            if (annotation->subject)
                QC_PUSH(arena, &port.uses,
                        (qc_line_use){annotation->subject->name, annotation->modifiers, &annotation->port});
        }
    return port;
}

qc_annotated_lines qc_annotate(qc_isa_set *isas, qc_lazy_isa *member, bool ports, const char *path,
                               const char *text, qc_diagnostics *diagnostics) {
    qc_arena *arena = isas->arena;
    annotator work = {arena, member->isa, ports, .explainers = {.arena = arena}};
    qc_assembly_reader reader = {.arena = arena};
    qc_annotated_lines lines = {0};
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        size_t ending = qc_starts_with(text + length, "\r\n") ? 2 : text[length] != '\0';
        qc_annotated_line line = {.text = qc_substring(arena, text, length),
                                  .ending = qc_substring(arena, text + length, ending)};
        text += length + ending;
        annotate_line(&work, &reader, &line);
        QC_PUSH(arena, &lines, line);
        for (size_t i = 0; i < line.annotations.count; i++) {
            const qc_source place = {.path = path, .first_line = (unsigned)lines.count};
            qc_text name = {.arena = arena};
            qc_annotation *annotation = &line.annotations.items[i];
            if (annotation->subject) {
                annotation->errata = qc_member_errata(isas, member, annotation->subject->name);
                continue;
            }
            qc_add_harmless(&name, line.annotations.items[i].mnemonic);
            qc_warning_at(diagnostics, (qc_place){.source = &place}, QC_WARNING_UNKNOWN_INSTRUCTION,
                          "%s has no instruction '%s'", member->name, qc_text_string(&name));
        }
    }
    return lines;
}

bool qc_needs_porting(const qc_annotation *annotation) {
    const qc_counterpart *port = &annotation->port;
    return port->isa && (!port->name || qc_outcome_differs(port->outcome) ||
                         !qc_equal(port->name, annotation->subject->name));
}

/* Nothing in a comment may end it, or start one that a C preprocessor would carry into the next line. */
static void add_comment_text(qc_text *out, bool colour, qc_style style, const char *text) {
    char *copy = qc_string(out->arena, text);
    for (char *at = copy; *at; at++)
        if (*at == '\n' || *at == '\\' || (*at == '/' && at[1] == '*'))
            *at = ' ';
    qc_add_styled(out, colour, style, copy);
}

static void add_annotation(const qc_annotation *annotation, bool colour, qc_text *out) {
    qc_arena *arena = out->arena;
    const qc_subject *subject = annotation->subject;
    if (!subject) {
        add_comment_text(out, colour, QC_STYLE_BAD, "not recognised");
        return;
    }
    add_comment_text(out, colour, QC_STYLE_TYPE, annotation->computes);
    const char *reason = subject->correction && subject->printed.count
                             ? qc_section_value(arena, subject->correction, "reason")
                             : NULL;
    if (reason)
        add_comment_text(
            out, colour, QC_STYLE_WARNING,
            qc_format(arena, " [corrected: %s]", qc_first_sentence(arena, reason, LONGEST_REASON)));
    for (size_t i = 0; i < annotation->errata.count; i++) {
        const qc_finding *erratum = &annotation->errata.items[i];
        if (!erratum->corrected && erratum->confidence != QC_CONFIDENCE_LOW)
            add_comment_text(out, colour, QC_STYLE_WARNING,
                             qc_format(arena, " [erratum: %s]",
                                       qc_first_sentence(arena, erratum->message, LONGEST_REASON)));
    }
    if (annotation->port.isa && annotation->port.outcome != QC_OUTCOME_EQUIVALENT)
        add_comment_text(out, colour, qc_needs_porting(annotation) ? QC_STYLE_BAD : QC_STYLE_WARNING,
                         qc_format(arena, " [%s: %s]", annotation->port.isa,
                                   qc_counterpart_text(arena, &annotation->port)));
}

void qc_write_annotated(const qc_annotated_line *line, bool colour, qc_text *out) {
    qc_text_add(out, line->text);
    size_t column = 0;
    for (const char *at = line->text; *at; at++)
        column = *at == '\t' ? (column / TAB + 1) * TAB : column + 1;
    for (size_t i = 0; line->takes_comment && i < line->annotations.count; i++) {
        qc_text_format(out, "%*s%s", !i && column < COMMENT_COLUMN ? (int)(COMMENT_COLUMN - column) : 0, "",
                       i ? " :: " : mark);
        add_annotation(&line->annotations.items[i], colour, out);
    }
    qc_text_add(out, line->ending);
}
