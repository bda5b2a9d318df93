/* Makes the records of findings and of their witnesses. */
#include <string.h>

#include "base/file.h"
#include "errata/audit.h"
#include "eval/json.h"
#include "eval/number.h"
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
static void add_line(const qc_audit *audit, qc_place place, json_t *record) {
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
    json_object_set_new(record, "line", json_integer(line));
    json_object_set_new(record, "text",
                        qc_json_text(qc_substring(audit->arena, start, strcspn(start, "\n"))));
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

void qc_report_erratum(qc_audit *audit, qc_erratum erratum) {
    static const char *const confidences[] = {"low", "medium", "high"};
    qc_arena *arena = audit->arena;
    const qc_entry where = entry_at_fault(audit, &erratum);
    const char *op = where.name, *key = erratum.key ? erratum.key : "";
    const char *id =
        qc_format(arena, "%s/%s/%.*s", op, erratum.check, ID_DIGITS, qc_sha256(arena, key, strlen(key)));

    json_t *witness = erratum.witness ? erratum.witness : json_object();
    if (!json_object_get(witness, "command"))
        json_object_set_new(witness, "command", qc_json_text(errata_command(audit, op, erratum.check)));
    json_t *record = json_pack(
        "{so so so so so so ss ss so sn sn so sb}", "id", qc_json_text(id), "isa",
        qc_json_text(audit->plan->isa->name), "op", qc_json_text(op), "format", qc_json_text(where.format),
        "section", qc_json_text(where.section), "page", where.page ? json_integer(where.page) : json_null(),
        "check", erratum.check, "confidence", confidences[erratum.confidence], "message",
        qc_json_text(erratum.message), "line", "text", "witness", witness, "corrected", false);
    if (erratum.ops.count > 1)
        json_object_set_new(record, "ops", qc_json_strings(&erratum.ops));
    add_line(audit, erratum.place, record);
    json_array_append_new(audit->findings, record);
}

void qc_report_undecided(qc_audit *audit, const char *check, const char *reason) {
    json_array_append_new(audit->undecided,
                          json_pack("{so ss so}", "op",
                                    qc_json_text(audit->subject ? audit->subject->name : NULL), "check",
                                    check, "reason", qc_json_text(reason)));
}

static void add_floats(const qc_audit *audit, json_t *witness, const qc_named_value *input, qc_type type) {
    const char *text =
        qc_starts_with(input->value, "0x") ? qc_floats_in(audit->arena, type, input->value) : NULL;
    if (text)
        json_object_set_new(json_object_get(witness, "floats"), input->name, json_string(text));
}

json_t *qc_run_witness(const qc_audit *audit, const qc_named_values *inputs, const qc_state *state) {
    json_t *witness =
        json_pack("{so s{} so}", "in", qc_json_values(inputs), "floats", "command",
                  qc_json_text(qc_eval_command_line(audit->arena, audit->subject, audit->reading, inputs)));
    if (!state)
        return witness;
    qc_named_values outputs = qc_state_outputs(state);
    json_object_set_new(witness, "out", qc_json_values(&outputs));
    for (size_t i = 0; i < inputs->count; i++)
        add_floats(audit, witness, &inputs->items[i], qc_state_type(state, inputs->items[i].name));
    return witness;
}

json_t *qc_proof_witness(const qc_audit *audit, const qc_counterexample *example, qc_text *difference) {
    json_t *witness = qc_run_witness(audit, &example->inputs, NULL),
           *sides[] = {json_object(), json_object()};
    for (size_t i = 0; i < example->inputs.count; i++)
        add_floats(audit, witness, &example->inputs.items[i], example->input_types.items[i]);
    for (size_t i = 0; i < example->differences.count; i++) {
        const qc_difference *output = &example->differences.items[i];
        for (unsigned side = 0; side < 2; side++)
            json_object_set_new(sides[side], output->name, json_string(output->values[side]));
        if (i == 0)
            qc_text_format(difference, ": %s is %s, against %s", output->name, output->values[0],
                           output->values[1]);
    }
    json_object_set_new(witness, "out", sides[0]);
    json_object_set_new(witness, "want", sides[1]);
    return witness;
}

const qc_subject *qc_subject_with_text(const qc_audit *audit, const qc_source *source) {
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

void qc_visit_statements(const qc_body *body, qc_statement_visitor *visit, void *context) {
    for (size_t i = 0; i < body->statements.count; i++) {
        const qc_statement *statement = body->statements.items[i];
        visit(statement, context);
        for (size_t j = 0; statement->kind == QC_STATEMENT_IF && j < statement->arms.count; j++)
            qc_visit_statements(&statement->arms.items[j].body, visit, context);
        if (statement->kind == QC_STATEMENT_FOR)
            qc_visit_statements(&statement->for_loop.body, visit, context);
    }
}

qc_place qc_first_writer(const qc_counterexample *example) {
    const qc_difference *first = example->differences.items;
    return example->differences.count && first->writers[0].count ? first->writers[0].items[0] : (qc_place){0};
}
