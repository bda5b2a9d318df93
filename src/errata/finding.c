/* Makes the records of findings and of their witnesses. */
#include <string.h>

#include "base/file.h"
#include "errata/audit.h"
#include "eval/runner.h"
#include "parse/parse.h"

enum { ID_DIGITS = 6 };

const char *qc_text_at(qc_arena *arena, qc_place place) {
    qc_strings words =
        qc_split(arena, qc_substring(arena, place.source->text + place.offset, place.length), " \n");
    qc_text text = {.arena = arena};
    for (size_t i = 0; i < words.count; i++)
        qc_text_format(&text, "%s%s", i ? " " : "", words.items[i]);
    return qc_text_string(&text);
}

const char *qc_tokens_at(qc_arena *arena, qc_place place) {
    return qc_token_text(arena, qc_substring(arena, place.source->text + place.offset, place.length));
}

bool qc_has_text(const qc_subject *subject, qc_reading reading) {
    return subject->printed.count > 0 || (reading == QC_READING_CORRECTED && subject->correction);
}

static unsigned count_lines(const char *text, size_t length) {
    unsigned count = 1;
    for (size_t i = 0; i < length; i++)
        count += text[i] == '\n';
    return count;
}

/* The blocks of an entry's pseudocode are counted as one text. */
static void add_line(const qc_audit *audit, qc_place place, qc_finding *finding) {
    if (!place.source || !place.source->text)
        return;
    const char *text = place.source->text, *start = text + place.offset;
    unsigned line = count_lines(text, place.offset), above = 0;
    for (size_t i = 0; i < audit->subject->printed.count; i++) {
        const qc_source *block = audit->subject->printed.items[i];
        line += block == place.source ? above : 0;
        above += count_lines(block->text, strlen(block->text));
    }
    while (start > text && start[-1] != '\n')
        start--;
    start += strspn(start, " ");
    finding->line = line;
    finding->text = qc_substring(audit->arena, start, strcspn(start, "\n"));
}

static const char *errata_command(const qc_audit *audit, const char *op, const char *check) {
    qc_arena *arena = audit->arena;
    const qc_isa *isa = audit->plan->isa;
    qc_text line = {.arena = arena};
    qc_text_format(&line, "qcode errata %s --op %s --check %s", qc_shell_word(arena, isa->argument),
                   qc_shell_word(arena, op), check);
    if (isa->corpus_folder)
        qc_text_format(&line, " --corpus %s", qc_shell_word(arena, isa->corpus_folder));
    qc_text_add(&line, audit->reading == QC_READING_CORRECTED ? " --corrected" : "");
    return line.bytes;
}

static qc_entry entry_at_fault(const qc_audit *audit, const qc_erratum *erratum) {
    const qc_encoding *encoding = erratum->encoding;
    if (encoding)
        return (qc_entry){encoding->name, encoding->name, .section = encoding->section,
                          .page = encoding->page};
    return erratum->entry ? *erratum->entry : *audit->subject->entry;
}

const char *qc_finding_id(qc_arena *arena, const char *op, qc_check_kind check, const char *key) {
    return qc_format(arena, "%s/%s/%.*s", op, qc_check_name(check), ID_DIGITS,
                     qc_sha256(arena, key, strlen(key)));
}

void qc_report_erratum(qc_audit *audit, qc_erratum erratum) {
    qc_arena *arena = audit->arena;
    const qc_entry where = entry_at_fault(audit, &erratum);
    const char *check = qc_check_name(erratum.check), *key = erratum.key ? erratum.key : "";
    qc_finding finding = {.id = qc_finding_id(arena, where.name, erratum.check, key),
                          .isa = audit->plan->isa->name,
                          .op = where.name,
                          .format = where.format,
                          .section = where.section,
                          .page = where.page,
                          .check = erratum.check,
                          .confidence = erratum.confidence,
                          .message = erratum.message};
    if (erratum.witness)
        finding.witness = *erratum.witness;
    if (!finding.witness.command)
        finding.witness.command = errata_command(audit, where.name, check);
    if (erratum.ops.count > 1)
        finding.ops = erratum.ops;
    add_line(audit, erratum.place, &finding);
    QC_PUSH(arena, &audit->found.findings, finding);
}

void qc_report_undecided(qc_audit *audit, qc_check_kind check, const char *reason) {
    const char *op = audit->subject ? audit->subject->name : NULL;
    QC_PUSH(audit->arena, &audit->found.undecided, (qc_open_question){op, QC_CHECK_BIT(check), reason});
}

qc_witness *qc_witness_new(const qc_audit *audit, qc_named_values inputs) {
    qc_witness *witness = QC_NEW(audit->arena, qc_witness);
    witness->inputs = qc_copy(audit->arena, &inputs, sizeof inputs);
    witness->command = qc_eval_command_line(audit->arena, audit->subject, audit->reading, &inputs);
    return witness;
}

const qc_named_values *qc_witness_values(const qc_audit *audit, const qc_state_values *values) {
    const qc_named_values texts = qc_values_as_text(audit->arena, values);
    return qc_copy(audit->arena, &texts, sizeof texts);
}

qc_witness *qc_proof_witness(const qc_audit *audit, const qc_counterexample *example, qc_text *difference) {
    qc_arena *arena = audit->arena;
    qc_state_values sides[2] = {0};
    for (size_t i = 0; i < example->differences.count; i++)
        for (unsigned side = 0; side < 2; side++)
            QC_PUSH(arena, &sides[side], example->differences.items[i].values[side]);
    qc_witness *witness = qc_witness_new(audit, qc_values_as_text(arena, &example->inputs));
    witness->floats = qc_values_as_floats(arena, &example->inputs);
    witness->outputs = qc_witness_values(audit, &sides[0]);
    witness->wanted = qc_witness_values(audit, &sides[1]);
    if (example->differences.count)
        qc_text_format(difference, ": %s is %s, against %s", witness->outputs->items[0].name,
                       witness->outputs->items[0].value, witness->wanted->items[0].value);
    return witness;
}

qc_subject *qc_subject_with_text(const qc_audit *audit, const qc_source *source) {
    qc_subject *subject = qc_copy(audit->arena, audit->subject, sizeof *subject);
    subject->printed.count = subject->printed.capacity = 0;
    subject->stale = NULL;
    /* A runner tells instructions apart by their entries. */
    subject->entry = qc_copy(audit->arena, subject->entry, sizeof *subject->entry);
    QC_PUSH(audit->arena, &subject->printed, source);
    /* A correction may state the operands' types, which must hold for both sides of a proof. */
    if (subject->correction) {
        qc_section *correction = qc_copy(audit->arena, subject->correction, sizeof *correction);
        correction->source = *source;
        subject->correction = correction;
    }
    return subject;
}

qc_verdict qc_audit_proof(const qc_audit *audit, const qc_subject *other, qc_diagnostics *diagnostics) {
    const qc_prove_options options = {.reading = audit->reading,
                                      .brief = audit->is_recheck,
                                      .ignore_flags = audit->ignores_flags,
                                      .in_bulk = true,
                                      .milliseconds = QC_AUDIT_MILLISECONDS,
                                      .effort = audit->is_recheck ? QC_AUDIT_EFFORT / 8 : QC_AUDIT_EFFORT};
    return qc_prove(audit->arena, audit->subject, other, qc_copy(audit->arena, &options, sizeof options),
                    diagnostics);
}

qc_place qc_first_writer(const qc_counterexample *example) {
    const qc_difference *first = example->differences.items;
    return example->differences.count && first->writers[0].count ? first->writers[0].items[0].place
                                                                 : (qc_place){0};
}
