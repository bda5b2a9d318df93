/* Each kind of document is cut into pieces, and each piece is checked as the instruction that it belongs to.
 */
#include <string.h>

#include "ast/print.h"
#include "eval/json.h"
#include "isa/format_file.h"
#include "lower/lower.h"
#include "lsp/services.h"
#include "parse/parse.h"

/* The terms that checking makes are dropped. The types stay in the trees. */
static void check(qc_document *document, const qc_subject *subject, qc_reading reading, qc_body *body) {
    qc_arena *scratch = qc_arena_new();
    qc_check(scratch, subject, &(qc_lower_options){.reading = reading, .body = body, .types = true},
             &document->diagnostics);
    qc_arena_free(scratch);
}

static qc_body *add_piece(qc_document *document, const qc_source *source, const qc_subject *subject,
                          qc_dialect dialect) {
    qc_body *body = qc_parse_in(document->arena, dialect, source, &document->diagnostics);
    QC_PUSH(document->arena, &document->pieces, (qc_piece){source, subject, body});
    return body;
}

static const qc_isa *default_isa(qc_workspace *workspace, qc_diagnostics *diagnostics) {
    return qc_member_isa(workspace->isas, workspace->chosen ? workspace->chosen : workspace->core,
                         diagnostics);
}

static void analyse_pseudocode(qc_workspace *workspace, qc_document *document) {
    const qc_source *source =
        qc_copy(document->arena, &(qc_source){document->uri, document->text, 1, 0}, sizeof *source);
    const qc_isa *isa = default_isa(workspace, &document->diagnostics);
    const qc_subject *subject = isa ? qc_subject_of_source(document->arena, isa, source) : NULL;
    qc_body *body = add_piece(document, source, subject, QC_DIALECT_PLAIN);
    if (body && subject)
        check(document, subject, QC_READING_PRINTED, body);
}

static void analyse_entry(qc_document *document, const qc_isa *isa, const qc_entry *entry) {
    const qc_subject *subject = isa ? qc_subject_of(document->arena, isa, entry) : NULL;
    qc_body whole = {0};
    bool parsed = true;
    for (size_t i = 0; i < entry->blocks.count; i++) {
        const qc_block *block = &entry->blocks.items[i];
        if (block->role != QC_BLOCK_CODE ||
            qc_notation_in(entry->dialect, block->source.text) != QC_NOTATION_PSEUDOCODE)
            continue;
        const qc_body *body = add_piece(document, &block->source, subject, entry->dialect);
        parsed &= body != NULL;
        for (size_t j = 0; body && j < body->statements.count; j++)
            QC_PUSH(document->arena, &whole.statements, body->statements.items[j]);
    }
    if (subject && parsed)
        check(document, subject, QC_READING_PRINTED, &whole);
}

static void analyse_isa(const qc_workspace *workspace, qc_document *document) {
    const qc_manual *manual =
        qc_manual_read(document->arena, document->uri, document->text, &document->diagnostics);
    const qc_isa *isa = manual ? qc_isa_from_manual(document->arena, manual, workspace->isas->corpus_folder,
                                                    &document->diagnostics)
                               : NULL;
    for (size_t i = 0; manual && i < manual->entries.count; i++) {
        const qc_entry *entry = &manual->entries.items[i];
        const qc_entry *instance = isa && entry->operands.count ? qc_isa_find(isa, entry->name) : NULL;
        analyse_entry(document, isa, instance ? instance : entry);
    }
}

/* The ISAs that a corpus file may be meant for, each with the file's own sections once it is needed. */
typedef struct {
    qc_lazy_isa *member;
    const qc_isa *extended;
} candidate;
typedef QC_LIST(candidate) candidates;

static const qc_entry *first_covered(const qc_manual *manual, const qc_section *section) {
    for (size_t i = 0; i < manual->entries.count; i++)
        if (qc_section_covers(section, manual->entries.items[i].format, manual->entries.items[i].name))
            return &manual->entries.items[i];
    return NULL;
}

/* The first instruction that a section holds for, or NULL. */
static qc_subject *subject_for(qc_workspace *workspace, qc_document *document, const qc_sections *sections,
                               const qc_section *section, candidates *isas) {
    qc_diagnostics ignored = {.arena = document->arena};
    for (size_t i = 0; i < isas->count; i++) {
        candidate *next = &isas->items[i];
        const qc_isa *isa = qc_member_isa(workspace->isas, next->member, &ignored);
        if (!isa || !qc_section_is_for(section, isa->manual, &isa->features))
            continue;
        const qc_entry *entry = first_covered(isa->manual, section);
        if (!entry)
            continue;
        if (!next->extended)
            next->extended = qc_isa_extended(document->arena, isa, sections, &document->diagnostics);
        return next->extended ? qc_subject_of(document->arena, next->extended, entry) : NULL;
    }
    return NULL;
}

static void analyse_corpus(qc_workspace *workspace, qc_document *document) {
    qc_arena *arena = document->arena;
    qc_sections sections = {0};
    if (!qc_corpus_read(arena, document->uri, document->text, &sections, &document->diagnostics))
        return;
    for (size_t i = 0; i < sections.count; i++) {
        ((qc_section *)sections.items[i])->from_user = true;
        if (!qc_section_has_code(sections.items[i]->kind))
            QC_PUSH(arena, &document->pieces, (qc_piece){&sections.items[i]->source, NULL, NULL});
        else
            add_piece(document, &sections.items[i]->source, NULL, QC_DIALECT_PLAIN);
    }
    candidates isas = {0};
    if (workspace->chosen)
        QC_PUSH(arena, &isas, (candidate){workspace->chosen, NULL});
    for (size_t i = 0; i < workspace->isas->members.count; i++)
        QC_PUSH(arena, &isas, (candidate){workspace->isas->members.items[i], NULL});
    for (size_t i = 0, errors = 0; i < sections.count && document->diagnostics.errors == errors; i++) {
        qc_subject *subject = subject_for(workspace, document, &sections, sections.items[i], &isas);
        document->pieces.items[i].subject = subject;
        if (!subject || sections.items[i]->kind != QC_SECTION_CORRECTION)
            continue;
        subject->correction = sections.items[i];
        check(document, subject, QC_READING_CORRECTED, (qc_body *)document->pieces.items[i].body);
        errors = document->diagnostics.errors;
    }
}

void qc_analyse(qc_workspace *workspace, qc_document *document) {
    switch (document->kind) {
    case QC_DOCUMENT_PSEUDOCODE: analyse_pseudocode(workspace, document); break;
    case QC_DOCUMENT_CORPUS: analyse_corpus(workspace, document); break;
    case QC_DOCUMENT_ISA: analyse_isa(workspace, document); break;
    case QC_DOCUMENT_ASSEMBLY: break;
    }
}

/* ---- Formatting ---- */

/* `indent` follows each line break that a line of text follows. */
static json_t *edit_json(const qc_request *request, qc_spot start, qc_spot end, const char *text,
                         const char *indent) {
    qc_text out = {.arena = request->arena};
    for (const char *at = text; *at; at++)
        if (*at == '\n')
            qc_text_format(&out, "%s%s", request->document->line_end, at[1] == '\n' ? "" : indent);
        else
            qc_text_add_char(&out, *at);
    return json_pack("{so so}", "range", qc_range_json(request->document, start, end), "newText",
                     qc_json_text(qc_text_string(&out)));
}

/* An edit for a block of an ISA file; NULL if it needs none, or if one would lose a comment or an escape. */
static json_t *format_block(const qc_request *request, const qc_piece *piece) {
    const qc_document *document = request->document;
    const qc_source *source = piece->source;
    qc_text printed = {.arena = request->arena};
    if (!piece->body || !qc_round_trips(source, piece->body, &(qc_diagnostics){.arena = request->arena}))
        return NULL;
    qc_print_body(piece->body, &printed);
    const char *text =
        qc_substring(request->arena, qc_text_string(&printed), printed.length - (printed.length > 0));
    if (qc_equal(text, source->text))
        return NULL;
    qc_spot start = {source->first_line - 1, source->first_column},
            end = qc_spot_of_offset(document, source, strlen(source->text));
    const char *first = document->lines.items[start.line];
    int margin = (int)strspn(first, " \t");
    bool on_key_line = (size_t)margin < start.byte;
    if (on_key_line && memchr(first, '%', start.byte))
        return NULL;
    for (size_t line = start.line; line <= end.line; line++)
        if (document->lines.items[line][strspn(document->lines.items[line], " \t")] == '#')
            return NULL;
    if (!on_key_line || !strchr(text, '\n'))
        return edit_json(request, start, end, text, qc_substring(request->arena, first, start.byte));
    start.byte = (size_t)margin + strcspn(first + margin, " \t");
    return edit_json(request, start, end, qc_format(request->arena, "\n%s", text),
                     qc_format(request->arena, "%.*s  ", margin, first));
}

json_t *qc_format_document(const qc_request *request) {
    const qc_document *document = request->document;
    json_t *edits = json_array();
    /* These stand in for a NUL and for a lone surrogate, which an edit would lose. */
    if (strchr(document->text, '\x7f') || strstr(document->text, "\ufffd"))
        return edits;
    for (size_t i = 0; document->kind == QC_DOCUMENT_ISA && i < document->pieces.count; i++) {
        json_t *edit = format_block(request, &document->pieces.items[i]);
        if (edit)
            json_array_append_new(edits, edit);
    }
    qc_text text = {.arena = request->arena};
    if (document->kind <= QC_DOCUMENT_CORPUS &&
        qc_format_file(&(qc_source){document->uri, document->text, 1, 0}, &text,
                       &(qc_diagnostics){.arena = text.arena}) &&
        !qc_equal(qc_text_string(&text), document->text))
        json_array_append_new(
            edits, edit_json(request, (qc_spot){0}, (qc_spot){SIZE_MAX, 0}, qc_text_string(&text), ""));
    return edits;
}
