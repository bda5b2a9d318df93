/* Makes the records of findings and of their witnesses. */
#include <string.h>

#include "errata/audit.h"
#include "eval/runner.h"
#include "parse/parse.h"

bool qc_is_same_place(qc_place a, qc_place b) {
    return a.source == b.source && a.offset == b.offset && a.length == b.length;
}

bool qc_is_inside(qc_place inner, qc_place outer) {
    return inner.source == outer.source && inner.offset >= outer.offset &&
           inner.offset + inner.length <= outer.offset + outer.length;
}

const char *qc_text_at(qc_arena *arena, qc_place place) {
    qc_strings words =
        qc_split(arena, qc_substring(arena, place.source->text + place.offset, place.length), " \n");
    return qc_joined(arena, &words, " ");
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
unsigned qc_line_in_subject(const qc_subject *subject, const qc_source *source, size_t offset) {
    unsigned line = count_lines(source->text, offset), above = 0;
    for (size_t i = 0; i < subject->printed.count; i++) {
        const qc_source *block = subject->printed.items[i];
        line += block == source ? above : 0;
        above += count_lines(block->text, strlen(block->text));
    }
    return line;
}

void qc_blame_line(const qc_audit *audit, unsigned line, qc_finding *finding) {
    const char *start = qc_subject_text(audit->arena, audit->subject, audit->reading);
    for (finding->line = 1; finding->line < line && strchr(start, '\n'); finding->line++)
        start = strchr(start, '\n') + 1;
    start += strspn(start, " ");
    finding->text = qc_substring(audit->arena, start, strcspn(start, "\n"));
    finding->lines = (qc_line_numbers){0};
}

/* A witness shows where a value goes wrong, but not why. So it blames a line only if it depends on no other.
 */
static void add_lines(const qc_audit *audit, const qc_erratum *erratum, qc_finding *finding) {
    const qc_place place = erratum->place;
    if (place.source && place.source->text) {
        qc_blame_line(audit, qc_line_in_subject(audit->subject, place.source, place.offset), finding);
    } else if (finding->witness.inputs && !audit->wants_no_witness && erratum->check != QC_CHECK_KNOWN) {
        finding->lines = qc_lines_behind(audit, finding->witness.inputs, &erratum->outputs);
        if (finding->lines.count == 1)
            qc_blame_line(audit, finding->lines.items[0], finding);
    }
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

bool qc_has_finding(const qc_findings *findings, const char *id) {
    for (size_t i = 0; i < findings->count; i++)
        if (qc_equal(findings->items[i].id, id))
            return true;
    return false;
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
                          .message = erratum.message,
                          .convention = erratum.convention,
                          .correction = erratum.correction};
    if (erratum.witness)
        finding.witness = *erratum.witness;
    if (!finding.witness.command)
        finding.witness.command = errata_command(audit, where.name, check);
    if (erratum.ops.count > 1)
        finding.ops = erratum.ops;
    add_lines(audit, &erratum, &finding);
    if (erratum.standard)
        qc_map_put(&audit->standards, finding.id, erratum.standard);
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

/* What `eval` prints for a name, or else that it prints nothing. */
static const char *shown_value(qc_arena *arena, const qc_state_values *outputs, const qc_state_name *name) {
    const qc_state_value *value = qc_value_named(outputs, name);
    return value ? qc_value_hex(arena, value) : "unchanged";
}

qc_witness *qc_take_counterexample(const qc_audit *audit, const qc_counterexample *example,
                                   qc_erratum *erratum) {
    qc_arena *arena = audit->arena;
    qc_state_values sides[2] = {0};
    for (size_t i = 0; i < example->differences.count; i++) {
        const qc_state_name *name = &example->differences.items[i].values[0].name;
        QC_PUSH(arena, &erratum->outputs, qc_name_text(arena, name));
        for (unsigned side = 0; side < 2; side++)
            if (qc_value_named(&example->outputs[side], name))
                QC_PUSH(arena, &sides[side], *qc_value_named(&example->outputs[side], name));
        if (i == 0)
            erratum->message =
                qc_format(arena, "%s: %s is %s, against %s", erratum->message, qc_name_text(arena, name),
                          shown_value(arena, &sides[0], name), shown_value(arena, &sides[1], name));
    }
    qc_witness *witness = qc_witness_new(audit, qc_values_as_text(arena, &example->inputs));
    witness->floats = qc_values_as_floats(arena, &example->inputs);
    witness->outputs = qc_witness_values(audit, &sides[0]);
    witness->wanted = qc_witness_values(audit, &sides[1]);
    erratum->witness = witness;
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

qc_audit qc_side_audit(const qc_audit *audit, qc_patience patience) {
    qc_audit copy = *audit;
    copy.wants_no_witness = true;
    copy.patience = patience;
    return copy;
}

qc_verdict qc_audit_proof(const qc_audit *audit, const qc_subject *other, qc_diagnostics *diagnostics) {
    static const unsigned shares[] = {[QC_PATIENT] = 1, [QC_HASTY] = 8, [QC_CURSORY] = 64};
    const qc_prove_options options = {.reading = audit->reading,
                                      .brief = audit->wants_no_witness,
                                      .ignore_flags = audit->ignores_flags,
                                      .in_bulk = true,
                                      .likely_inputs = audit->likely_inputs,
                                      .milliseconds = QC_AUDIT_MILLISECONDS,
                                      .effort = QC_AUDIT_EFFORT / shares[audit->patience]};
    return qc_prove(audit->arena, audit->subject, other, qc_copy(audit->arena, &options, sizeof options),
                    diagnostics);
}

typedef struct {
    const qc_audit *audit;
    qc_subjects found;
} call_search;

static void note_call(qc_expression *expression, void *context) {
    call_search *search = context;
    qc_arena *arena = search->audit->arena;
    const qc_isa *isa = search->audit->subject->isa;
    const qc_entry *entry =
        expression->kind == QC_EXPRESSION_CALL ? qc_isa_find(isa, expression->call.name) : NULL;
    if (entry)
        QC_PUSH(arena, &search->found, qc_subject_of(arena, isa, entry));
}

qc_subjects qc_called_instructions(const qc_audit *audit) {
    qc_diagnostics ignored = {.arena = audit->arena};
    qc_body *body = qc_subject_parse(audit->arena, audit->subject, audit->reading, &ignored);
    call_search search = {.audit = audit};
    if (body)
        qc_visit_body(body, note_call, &search);
    return search.found;
}
