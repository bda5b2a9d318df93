/* A line is kept byte for byte, and gains a comment at its end. The comment starts with a mark, by which a
 * second run finds and replaces it. */
#include "report/annotate.h"

#include <string.h>

#include "base/file.h"
#include "report/explain_channel.h"
#include "report/page.h"

enum { COMMENT_COLUMN = 56, TAB = 8, LONGEST_REASON = 120 };

typedef struct {
    qc_arena *arena;
    qc_isa_set *isas;
    qc_lazy_isa *member;
    const char *mark;
    bool ports;
    qc_diagnostics *diagnostics;
    qc_map explainers; /* by mnemonic, or by the entry's name */
    qc_map errata;     /* by the subject's name */
    qc_annotated_lines lines;
} annotator;

static annotator start(qc_isa_set *isas, qc_lazy_isa *member, const char *comment, const char *text,
                       qc_diagnostics *diagnostics) {
    qc_arena *arena = isas->arena;
    annotator work = {arena,
                      isas,
                      member,
                      qc_format(arena, " %s qcode: ", comment),
                      .diagnostics = diagnostics,
                      .explainers = {.arena = arena},
                      .errata = {.arena = arena}};
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        size_t ending = qc_starts_with(text + length, "\r\n") ? 2 : text[length] != '\0';
        QC_PUSH(arena, &work.lines,
                (qc_annotated_line){.text = qc_substring(arena, text, length),
                                    .ending = qc_substring(arena, text + length, ending)});
        text += length + ending;
    }
    return work;
}

/* Gives a line its mark, and takes off an earlier annotation, which starts no sooner than `from`. */
static void mark_line(annotator *work, qc_annotated_line *line, size_t from) {
    line->mark = work->mark;
    const char *earlier = strstr(line->text + strnlen(line->text, from), work->mark);
    while (earlier && earlier > line->text && earlier[-1] == ' ')
        earlier--;
    if (earlier)
        line->text = qc_substring(work->arena, line->text, (size_t)(earlier - line->text));
}

/* Until an ISA has been checked, each question about it searches the cache on the disk. */
static qc_findings errata_of(annotator *work, const char *op) {
    qc_findings *errata = qc_map_get(&work->errata, op);
    if (!errata) {
        errata = QC_NEW(work->arena, qc_findings);
        *errata = qc_member_errata(work->isas, work->member, op);
        qc_map_put(&work->errata, op, errata);
    }
    return *errata;
}

static qc_annotation explained(annotator *work, const char *mnemonic, const qc_explainer *explainer,
                               const char *computes, const qc_named_values *roles) {
    qc_annotation annotation = {.mnemonic = qc_string(work->arena, mnemonic),
                                .subject = explainer->subject,
                                .computes = qc_string(work->arena, computes),
                                .errata = errata_of(work, explainer->subject->name)};
    for (size_t i = 0; i < roles->count; i++)
        QC_PUSH(work->arena, &annotation.roles,
                (qc_named_value){qc_string(work->arena, roles->items[i].name),
                                 qc_string(work->arena, roles->items[i].value)});
    return annotation;
}

static qc_annotation unrecognised(annotator *work, const char *mnemonic, const char *path, size_t line) {
    const qc_source source = {.path = path, .first_line = (unsigned)line};
    qc_text name = {.arena = work->arena};
    qc_add_harmless(&name, mnemonic);
    qc_warning_at(work->diagnostics, (qc_place){.source = &source}, QC_WARNING_UNKNOWN_INSTRUCTION,
                  "%s has no instruction '%s'", work->member->name, qc_text_string(&name));
    return (qc_annotation){.mnemonic = qc_string(work->arena, mnemonic)};
}

/* ---- LLVM's syntax ---- */

static const qc_explainer *explainer_for(annotator *work, const char *mnemonic) {
    const qc_explainer *explainer = qc_map_get(&work->explainers, mnemonic);
    const qc_subject *subject =
        explainer ? NULL : qc_mnemonic_subject(work->arena, work->member->isa, mnemonic);
    if (subject) {
        explainer = qc_explainer_new(work->arena, subject);
        qc_map_put(&work->explainers, qc_string(work->arena, mnemonic), explainer);
    }
    return explainer;
}

static qc_annotation annotation_of(annotator *work, qc_arena *scratch, const qc_explainer *explainer,
                                   const qc_operation_text *operation) {
    qc_named_values roles = qc_operand_roles(scratch, explainer, operation);
    qc_annotation annotation =
        explained(work, operation->mnemonic, explainer, qc_explain(scratch, explainer, operation), &roles);
    if (!work->ports)
        return annotation;
    qc_line_modifiers modifiers = qc_read_modifiers(scratch, explainer->subject, operation, &roles);
    if (modifiers.unknown)
        modifiers.unknown = qc_string(work->arena, modifiers.unknown);
    if (qc_has_modifiers(&modifiers))
        annotation.modifiers = qc_copy(work->arena, &modifiers, sizeof modifiers);
    return annotation;
}

static void annotate_line(annotator *work, qc_assembly_reader *reader, const char *path, size_t index) {
    qc_annotated_line *line = &work->lines.items[index];
    qc_assembly_line read = qc_read_assembly_line(reader, line->text);
    if (read.operations.count && read.takes_comment)
        mark_line(work, line, 0);
    qc_arena *scratch = qc_arena_new();
    for (size_t i = 0; i < read.operations.count; i++) {
        const qc_operation_text *operation = &read.operations.items[i];
        const qc_explainer *explainer = explainer_for(work, operation->mnemonic);
        QC_PUSH(work->arena, &line->annotations,
                explainer ? annotation_of(work, scratch, explainer, operation)
                          : unrecognised(work, operation->mnemonic, path, index + 1));
    }
    qc_arena_free(scratch);
}

qc_annotated_lines qc_annotate(qc_isa_set *isas, qc_lazy_isa *member, bool ports, const char *path,
                               const char *text, qc_diagnostics *diagnostics) {
    annotator work = start(isas, member, ";", text, diagnostics);
    work.ports = ports;
    qc_assembly_reader reader = {.arena = work.arena};
    for (size_t i = 0; i < work.lines.count; i++)
        annotate_line(&work, &reader, path, i);
    return work.lines;
}

/* ---- Other syntaxes ---- */

static const qc_explainer *explainer_of(annotator *work, const qc_entry *entry) {
    const qc_explainer *explainer = qc_map_get(&work->explainers, entry->name);
    if (!explainer) {
        explainer = qc_explainer_new(work->arena, qc_subject_of(work->arena, work->member->isa, entry));
        qc_map_put(&work->explainers, entry->name, explainer);
    }
    return explainer;
}

static qc_annotation vector_annotation(annotator *work, qc_arena *scratch,
                                       const qc_vector_operation *operation) {
    if (!operation->entry)
        return unrecognised(work, operation->mnemonic, operation->place.source->path, operation->last_line);
    const qc_explainer *explainer = explainer_of(work, operation->entry);
    qc_named_values roles = qc_vector_roles(scratch, operation);
    return explained(work, operation->mnemonic, explainer, qc_explain_channel(scratch, explainer, operation),
                     &roles);
}

static void annotate_operation(qc_arena *scratch, const qc_vector_operation *operation, void *context) {
    annotator *work = context;
    /* A statement can be carried on past the end of the text. */
    size_t index = (operation->last_line < work->lines.count ? operation->last_line : work->lines.count) - 1;
    qc_annotated_line *line = &work->lines.items[index];
    if (index + 1 == operation->last_line)
        mark_line(work, line, operation->code_length);
    QC_PUSH(work->arena, &line->annotations, vector_annotation(work, scratch, operation));
}

qc_annotated_lines qc_annotate_syntax(qc_isa_set *isas, qc_lazy_isa *member, const qc_assembly_syntax *syntax,
                                      const char *path, const char *text, qc_diagnostics *diagnostics) {
    annotator work = start(isas, member, syntax->comment, text, diagnostics);
    const qc_source source = {
        path, qc_bytes_to_text(qc_string(work.arena, text), strlen(text), path, diagnostics), 1, 0};
    syntax->read(&source, member->isa, annotate_operation, &work, diagnostics);
    return work.lines;
}

/* ---- Ports and comments ---- */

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
    for (size_t i = 0; line->mark && i < line->annotations.count; i++) {
        qc_text_format(out, "%*s%s", !i && column < COMMENT_COLUMN ? (int)(COMMENT_COLUMN - column) : 0, "",
                       i ? " :: " : line->mark);
        add_annotation(&line->annotations.items[i], colour, out);
    }
    qc_text_add(out, line->ending);
}
