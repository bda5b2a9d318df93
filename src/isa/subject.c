#include "isa/subject.h"

#include <string.h>

#include "base/file.h"
#include "isa/pattern.h"
#include "parse/parse.h"

enum { HASH_DIGITS = 10 };

const char *qc_subject_text(qc_arena *arena, const qc_subject *subject, qc_reading reading) {
    if (reading == QC_READING_CORRECTED && subject->correction)
        return subject->correction->source.text;
    qc_text text = {.arena = arena};
    for (size_t i = 0; i < subject->printed.count; i++)
        qc_text_format(&text, "%s%s", i ? "\n" : "", subject->printed.items[i]->text);
    return qc_text_string(&text);
}

const char *qc_subject_hash(qc_arena *arena, const qc_subject *subject) {
    if (subject->printed.count == 0)
        return "none";
    const char *tokens = qc_token_text(arena, qc_subject_text(arena, subject, QC_READING_PRINTED));
    return qc_substring(arena, qc_sha256(arena, tokens, strlen(tokens)), HASH_DIGITS);
}

static void find_correction(qc_arena *arena, qc_subject *subject) {
    const char *hash = NULL;
    for (size_t i = subject->isa->sections.count; i-- > 0;) {
        const qc_section *section = subject->isa->sections.items[i];
        if (section->kind != QC_SECTION_CORRECTION || !qc_section_holds_for(subject, i, NULL))
            continue;
        hash = hash ? hash : qc_subject_hash(arena, subject);
        if (qc_section_has(section, "replaces") && qc_section_selects(section, "replaces", hash)) {
            subject->correction = section;
            return;
        }
        subject->stale = subject->stale ? subject->stale : section;
    }
}

qc_subject *qc_subject_of(qc_arena *arena, const qc_isa *isa, const qc_entry *entry) {
    qc_subject *subject = QC_NEW(arena, qc_subject);
    *subject = (qc_subject){.isa = isa, .entry = entry, .name = entry->name, .format = entry->format};
    subject->absent_pairs = ~qc_pairs_in_name(entry->name);
    for (size_t i = 0; i < entry->blocks.count; i++) {
        const qc_block *block = &entry->blocks.items[i];
        if (block->role == QC_BLOCK_CODE &&
            (entry->origin || qc_notation_in(entry->dialect, block->source.text) == QC_NOTATION_PSEUDOCODE))
            QC_PUSH(arena, &subject->printed, &block->source);
    }
    /* A core model is the project's own text, and already says what the instruction does. */
    if (!isa->is_core)
        find_correction(arena, subject);
    if (subject->correction && subject->stale && subject->stale->from_user == subject->correction->from_user)
        subject->stale = NULL;
    return subject;
}

qc_subject *qc_subject_of_source(qc_arena *arena, const qc_isa *isa, const qc_source *source) {
    qc_subject *subject = QC_NEW(arena, qc_subject);
    *subject = (qc_subject){.isa = isa, .name = source->path, .format = ""};
    const qc_definition *format = qc_definition_for(subject, "FILE_FORMAT");
    if (format && format->value->kind == QC_EXPRESSION_STRING)
        subject->format = format->value->string;
    QC_PUSH(arena, &subject->printed, source);
    return subject;
}

/* The comments that closed the block above go before this one's first statement. */
static void append_block(qc_arena *arena, qc_body *whole, const qc_body *block) {
    qc_comments *pending = &whole->closing_comments;
    for (size_t i = 0; i < block->statements.count; i++) {
        qc_statement *statement = block->statements.items[i];
        if (pending->count) {
            for (size_t j = 0; j < statement->comments.count; j++)
                QC_PUSH(arena, pending, statement->comments.items[j]);
            statement->comments = *pending;
            *pending = (qc_comments){0};
        }
        QC_PUSH(arena, &whole->statements, statement);
    }
    for (size_t i = 0; i < block->closing_comments.count; i++)
        QC_PUSH(arena, pending, block->closing_comments.items[i]);
}

qc_dialect qc_printed_dialect(const qc_subject *subject) {
    return subject->entry ? subject->entry->dialect : QC_DIALECT_PLAIN;
}

qc_body *qc_subject_parse(qc_arena *arena, const qc_subject *subject, qc_reading reading,
                          qc_diagnostics *diagnostics) {
    if (subject->tree)
        return subject->tree;
    if (reading == QC_READING_CORRECTED && subject->correction)
        return qc_parse(arena, &subject->correction->source, diagnostics);
    qc_body *whole = QC_NEW(arena, qc_body);
    whole->dialect = qc_printed_dialect(subject);
    for (size_t i = 0; i < subject->printed.count; i++) {
        const qc_body *block = qc_parse_in(arena, whole->dialect, subject->printed.items[i], diagnostics);
        if (!block)
            return NULL;
        append_block(arena, whole, block);
    }
    return whole;
}

bool qc_section_holds_for(const qc_subject *subject, size_t section, signed char *known) {
    if (known && known[section])
        return known[section] > 0;
    /* A file's name is no opcode, whatever it looks like. */
    const char *op = subject->entry ? subject->name : "";
    bool holds = qc_section_covers_without(subject->isa->sections.items[section], subject->format, op,
                                           subject->absent_pairs);
    if (known)
        known[section] = holds ? 1 : -1;
    return holds;
}

signed char *qc_known_sections(qc_arena *arena, const qc_isa *isa, qc_reading reading) {
    signed char *known = QC_NEW_ARRAY(arena, signed char, isa->sections.count);
    if (reading == QC_READING_PRINTED && !isa->is_always_amended)
        for (size_t i = 0; i < isa->amendments.count; i++)
            known[isa->amendments.items[i]] = -1;
    return known;
}

qc_sections qc_amendments_of(qc_arena *arena, const qc_subject *subject) {
    const qc_isa *isa = subject->isa;
    qc_sections found = {0};
    for (size_t i = 0; i < isa->amendments.count; i++)
        if (qc_section_holds_for(subject, isa->amendments.items[i], NULL))
            QC_PUSH(arena, &found, isa->sections.items[isa->amendments.items[i]]);
    return found;
}

const qc_definition *qc_definition_with(const qc_subject *subject, const char *name, signed char *known) {
    const qc_definition *definition = qc_map_get(&subject->isa->definitions, name);
    while (definition && !qc_section_holds_for(subject, definition->section, known))
        definition = definition->next;
    return definition;
}

const qc_definition *qc_definition_for(const qc_subject *subject, const char *name) {
    return qc_definition_with(subject, name, NULL);
}

bool qc_has_trait(const qc_isa *isa, const qc_entry *entry, qc_trait trait) {
    static const char *const names[] = {[QC_TRAIT_SKIPPED] = "SKIPPED_BY_VSKIP",
                                        [QC_TRAIT_INDEXED] = "TAKES_GPR_INDEX",
                                        [QC_TRAIT_FACTORS_REPEAT] = "FACTORS_REPEAT_CONSTANTS",
                                        [QC_TRAIT_ADDEND_REPEATS] = "ADDEND_REPEATS_CONSTANTS"};
    const qc_subject subject = {.isa = isa, .entry = entry, .name = entry->name, .format = entry->format};
    const qc_definition *definition = qc_definition_for(&subject, names[trait]);
    return definition && definition->value->kind == QC_EXPRESSION_NUMBER &&
           definition->value->number.words[0];
}

const qc_section *qc_subject_origin(const qc_subject *subject, qc_reading reading) {
    if (reading == QC_READING_CORRECTED && subject->correction)
        return subject->correction;
    return subject->entry ? subject->entry->origin : NULL;
}

void qc_warn_if_stale(const qc_subject *subject, qc_diagnostics *diagnostics) {
    if (!subject->stale)
        return;
    const qc_source heading = {subject->stale->source.path, NULL, subject->stale->directives.items[0].line,
                               0};
    qc_warning_at(diagnostics, (qc_place){.source = &heading}, QC_WARNING_STALE_CORRECTION,
                  "this correction is stale, and is not used: it was written for another text of %s",
                  subject->name);
}

const char *qc_subject_label(qc_arena *arena, const qc_subject *subject) {
    return subject->entry ? qc_format(arena, "%s:%s", subject->isa->argument, subject->name) : subject->name;
}
