/* Names and types: what the checker says of a text, and what its typed tree shows. */
#include <ctype.h>
#include <string.h>

#include "errata/audit.h"

/* The place that a diagnostic's line and column stand for, if it is in the subject's own text. */
static qc_place place_of(const qc_audit *audit, const qc_diagnostic *diagnostic) {
    for (size_t i = 0; diagnostic->path && i < audit->subject->printed.count; i++) {
        const qc_source *block = audit->subject->printed.items[i];
        const char *line = qc_equal(block->path, diagnostic->path) ? block->text : NULL;
        for (unsigned number = block->first_line; line && number < diagnostic->line; number++) {
            line = strchr(line, '\n');
            line = line ? line + 1 : NULL;
        }
        if (line && diagnostic->line >= block->first_line)
            return (qc_place){block, (uint32_t)(line - block->text), (uint32_t)strcspn(line, "\n")};
    }
    return (qc_place){0};
}

static bool has_word(const char *text, const char *word) {
    for (const char *at = strstr(text, word); at; at = strstr(at + 1, word)) {
        unsigned char before = at > text ? (unsigned char)at[-1] : ' ',
                      after = (unsigned char)at[strlen(word)];
        if (!isalnum(before) && before != '_' && !isalnum(after) && after != '_')
            return true;
    }
    return false;
}

static bool manual_has(const qc_manual *manual, const char *word) {
    for (size_t i = 0; i < manual->entries.count; i++)
        for (size_t j = 0; j < manual->entries.items[i].blocks.count; j++)
            if (has_word(manual->entries.items[i].blocks.items[j].source.text, word))
                return true;
    return false;
}

/* ---- Warnings as findings ----
 * The keys are hashed into ids, so users' baselines depend on their every letter. The messages that they
 * resemble may be reworded freely. */

/* A correction has no place in the manual. */
static const char *range_key(qc_arena *arena, qc_place place, const char *verb, unsigned width) {
    if (place.source)
        return qc_tokens_at(arena, place);
    return qc_format(arena, "this %s past the %u bits of its value", verb, width);
}

/* False if the warning is no finding. */
static bool judge_warning(const qc_audit *audit, const qc_signature *signature, const qc_warning *warning,
                          qc_erratum *erratum) {
    qc_arena *arena = audit->arena;
    erratum->check = QC_CHECK_UNDEFINED_NAME;
    switch (warning->kind) {
    case QC_WARNING_UNDEFINED_NAME:
    case QC_WARNING_UNDEFINED_HELPER:
        erratum->key = qc_format(arena, "'%s' is never defined", warning->name);
        /* The manuals define hardly any of their helpers, so a new one may only be new to qcode. */
        if (warning->kind == QC_WARNING_UNDEFINED_HELPER)
            erratum->confidence = QC_CONFIDENCE_MEDIUM;
        return true;
    case QC_WARNING_EARLY_READ:
        erratum->key = qc_format(arena, "'%s' is read before it is assigned", warning->name);
        return true;
    case QC_WARNING_LOST_RESULT:
        erratum->key = qc_format(arena, "it writes '%s', which is no known place", warning->name);
        /* A second result may also be new only to qcode. */
        if (signature->operands[QC_AT_D0].written)
            erratum->confidence = QC_CONFIDENCE_MEDIUM;
        return true;
    case QC_WARNING_NAME_CASE:
        erratum->check = QC_CHECK_NAME_CASE;
        erratum->key =
            qc_format(arena, "'%s' is not defined, and is read as '%s'", warning->name, warning->meant);
        /* A spelling that the manual never uses is qcode's, and no more right than this one. */
        return manual_has(audit->plan->isa->manual, warning->meant);
    case QC_WARNING_UNUSED_VALUE:
        erratum->check = QC_CHECK_UNUSED_VALUE;
        erratum->key = qc_format(arena, "'%s' is computed and never used", warning->name);
        return true;
    case QC_WARNING_SLICE_RANGE:
        erratum->check = QC_CHECK_SLICE_RANGE;
        erratum->key = range_key(arena, erratum->place, "reads", warning->width);
        return true;
    case QC_WARNING_SHIFT_RANGE:
        erratum->check = QC_CHECK_SHIFT_RANGE;
        erratum->key = range_key(arena, erratum->place, "shifts", warning->width);
        return true;
    case QC_WARNING_BARE_HEX:
        erratum->check = QC_CHECK_SYNTAX;
        erratum->key = qc_tokens_at(arena, erratum->place);
        return true;
    default: return false;
    }
}

static void report_diagnostic(qc_audit *audit, const qc_signature *signature,
                              const qc_diagnostic *diagnostic) {
    qc_erratum erratum = {QC_CHECK_SYNTAX, QC_CONFIDENCE_HIGH, .message = diagnostic->message,
                          .place = place_of(audit, diagnostic), .convention = diagnostic->message};
    if (diagnostic->severity == QC_ERROR || judge_warning(audit, signature, &diagnostic->warning, &erratum))
        qc_report_erratum(audit, erratum);
}

void qc_audit_names(qc_audit *audit) {
    if (!qc_has_text(audit->subject, audit->reading))
        return;
    qc_diagnostics diagnostics = {.arena = audit->arena};
    const qc_lowered *checked =
        qc_check(audit->arena, audit->subject, &(qc_lower_options){.reading = audit->reading, .audits = true},
                 &diagnostics);
    for (size_t i = 0; i < diagnostics.list.count; i++)
        report_diagnostic(audit, &checked->signature, &diagnostics.list.items[i]);
}
