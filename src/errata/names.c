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

static void report_diagnostic(qc_audit *audit, const qc_signature *signature,
                              const qc_diagnostic *diagnostic) {
    qc_erratum erratum = {QC_CHECK_SYNTAX, QC_CONFIDENCE_HIGH, diagnostic->message, diagnostic->message,
                          .place = place_of(audit, diagnostic)};
    for (qc_check_kind check = 0; diagnostic->severity != QC_ERROR && check < QC_CHECK_COUNT; check++)
        if (qc_equal(qc_check_name(check), diagnostic->kind))
            erratum.check = check;
    const char *text = qc_subject_text(audit->arena, audit->subject, audit->reading);
    /* The checker quotes names, so these are the odd pieces. */
    qc_strings pieces = qc_split(audit->arena, qc_format(audit->arena, " %s", diagnostic->message), "'");
    if (diagnostic->severity == QC_ERROR) {
        /* The message may name a line of the corpus. */
        erratum.key = NULL;
    } else if (erratum.check == QC_CHECK_NAME_CASE) {
        /* A spelling that the manual never uses is qcode's, and no more right than this one. */
        if (pieces.count > 3 && !manual_has(audit->plan->isa->manual, pieces.items[3]))
            return;
    } else if (erratum.check == QC_CHECK_UNDEFINED_NAME) {
        /* The manuals define hardly any of their helpers, so a new one may only be new to qcode. */
        if (pieces.count > 1 && strstr(text, qc_format(audit->arena, "%s(", pieces.items[1])))
            erratum.confidence = QC_CONFIDENCE_MEDIUM;
        /* So may a second result. */
        if (qc_starts_with(diagnostic->message, "it writes") && signature->operands[QC_AT_D0].written)
            erratum.confidence = QC_CONFIDENCE_MEDIUM;
    } else if (erratum.place.source && erratum.check != QC_CHECK_UNUSED_VALUE) {
        erratum.key = qc_tokens_at(audit->arena, erratum.place);
    }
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
