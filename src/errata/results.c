/* The text against results that are given: the entry's own examples, the user's measurements, and the
 * witnesses of corrections. */
#include <string.h>
#include <strings.h>

#include "errata/audit.h"
#include "eval/examples.h"
#include "eval/runner.h"

/* The floats in those of a row's inputs that it gives as bits. */
static qc_named_values floats_of(qc_arena *arena, const qc_vector *row, const qc_state *state) {
    qc_named_values floats = {0};
    for (size_t i = 0; i < row->inputs.count; i++) {
        const qc_named_value *input = &row->inputs.items[i];
        qc_number_bits bits;
        qc_state_value value = {.bits = &bits};
        if (!qc_starts_with(input->value, "0x") || !qc_read_name(arena, input->name, &value.name) ||
            qc_read_integer(input->value, QC_WIDEST_NUMBER, &bits) != QC_NUMBER_OK)
            continue;
        size_t written = strlen(input->value + strlen("0x")) * 4;
        value.width = written < QC_WIDEST_NUMBER ? (unsigned)written : QC_WIDEST_NUMBER;
        value.type = qc_state_type(state, &value.name);
        const char *text = qc_value_floats(arena, &value);
        if (text)
            QC_PUSH(arena, &floats, (qc_named_value){input->name, text});
    }
    return floats;
}

/* What is wrong with the text's result for a row, and a witness; or NULL. A row that cannot be run is
 * undecided. */
static const char *try_row(qc_audit *audit, qc_runner *runner, const qc_vector *row, qc_check_kind check,
                           qc_witness **witness) {
    qc_diagnostics diagnostics = {.arena = audit->arena};
    bool undecided;
    const qc_state *state =
        qc_runner_run(runner, audit->arena, audit->subject, &row->inputs, &undecided, &diagnostics);
    const char *mismatch = state ? qc_vector_mismatch(row, state, &diagnostics) : NULL;
    if (mismatch)
        QC_PUSH(audit->arena, &audit->rows, *row);
    else
        qc_report_undecided(audit, check, qc_first_error(&diagnostics));
    if (!mismatch || !*mismatch)
        return NULL;
    const qc_state_values results = qc_state_results(state);
    *witness = qc_witness_new(audit, row->inputs);
    (*witness)->floats = floats_of(audit->arena, row, state);
    (*witness)->outputs = qc_witness_values(audit, &results);
    (*witness)->wanted = qc_copy(audit->arena, &row->wanted, sizeof row->wanted);
    return mismatch;
}

void qc_audit_examples(qc_audit *audit) {
    qc_examples examples = qc_examples_of(audit->arena, audit->subject->entry);
    if (examples.count == 0 || !qc_has_text(audit->subject, audit->reading))
        return;
    qc_runner *runner = qc_runner_new(audit->arena, NULL, audit->reading);
    for (size_t i = 0; i < examples.count; i++) {
        const char *example = qc_text_at(audit->arena, examples.items[i].place);
        qc_witness *witness;
        const char *mismatch = try_row(audit, runner, &examples.items[i].vector, QC_CHECK_EXAMPLE, &witness);
        if (mismatch)
            qc_report_erratum(
                audit, (qc_erratum){QC_CHECK_EXAMPLE, QC_CONFIDENCE_HIGH, example,
                                    qc_format(audit->arena, "the pseudocode contradicts the example %s: %s",
                                              example, mismatch),
                                    .witness = witness});
    }
    qc_runner_free(runner);
}

static bool is_about(const qc_audit *audit, const qc_vector *row) {
    const qc_isa *isa = audit->plan->isa;
    const qc_entry *entry = qc_isa_find(isa, row->op);
    if (!entry || !qc_equal(entry->name, audit->subject->name))
        return false;
    /* What `probe` measured for a core model holds for its manual too. */
    return !row->isa || strcasecmp(row->isa, isa->name) == 0 ||
           strcasecmp(row->isa, isa->manual->like) == 0 ||
           strcasecmp(row->isa, qc_format(audit->arena, "core-%s", isa->manual->like)) == 0;
}

void qc_audit_vectors(qc_audit *audit) {
    if (audit->plan->vectors.count == 0 || !qc_has_text(audit->subject, audit->reading))
        return;
    qc_runner *runner = qc_runner_new(audit->arena, NULL, audit->reading);
    qc_erratum erratum = {QC_CHECK_MEASUREMENT, QC_CONFIDENCE_HIGH, .key = NULL};
    size_t rows = 0, failures = 0;
    for (size_t file = 0; file < audit->plan->vectors.count; file++)
        for (size_t i = 0; i < audit->plan->vectors.items[file].count; i++) {
            const qc_vector *row = &audit->plan->vectors.items[file].items[i];
            if (!is_about(audit, row))
                continue;
            rows++;
            qc_witness *witness = NULL;
            const char *mismatch = try_row(audit, runner, row, erratum.check, &witness);
            if (!mismatch || failures++ > 0)
                continue;
            erratum.witness = witness;
            erratum.message = qc_format(audit->arena, "%s:%u, where %s",
                                        audit->plan->options->vectors.items[file], row->line, mismatch);
        }
    qc_runner_free(runner);
    if (failures == 0)
        return;
    erratum.message = qc_format(audit->arena, "the pseudocode contradicts %zu of %zu measurements, first %s",
                                failures, rows, erratum.message);
    qc_report_erratum(audit, erratum);
}

/* Reads `[ISA:][OP] NAME=VALUE... => NAME=VALUE...`. False if the witness is for another instruction. */
static bool read_witness(const qc_audit *audit, const qc_strings *words, qc_vector *row) {
    qc_named_values *values = &row->inputs;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *equals = strchr(word, '='), *colon = strchr(word, ':');
        if (qc_equal(word, "=>")) {
            values = &row->wanted;
        } else if (equals) {
            QC_PUSH(audit->arena, values,
                    (qc_named_value){qc_substring(audit->arena, word, (size_t)(equals - word)), equals + 1});
        } else {
            row->isa = colon ? qc_substring(audit->arena, word, (size_t)(colon - word)) : NULL;
            row->op = !colon ? word : colon[1] ? colon + 1 : row->op;
        }
    }
    return is_about(audit, row);
}

static qc_witness *corrected_witness(const qc_audit *audit, const qc_vector *row) {
    qc_witness *witness = qc_witness_new(audit, row->inputs);
    witness->command = qc_eval_command_line(audit->arena, audit->subject, QC_READING_CORRECTED, &row->inputs);
    witness->wanted = qc_copy(audit->arena, &row->wanted, sizeof row->wanted);
    return witness;
}

/* The first witness of a section that tells it from the printed reading, or NULL. An instruction with no
 * pseudocode has only its prose to contradict, so there any witness that is about it does. */
static qc_witness *telling_witness(qc_audit *audit, const qc_section *section) {
    qc_runner *runner = qc_runner_new(audit->arena, NULL, audit->reading);
    qc_witness *witness = NULL;
    for (size_t i = 0; i < section->directives.count && !witness; i++) {
        const qc_directive *directive = &section->directives.items[i];
        qc_vector row = {.op = audit->subject->name};
        if (!qc_equal(directive->key, "witness") || !read_witness(audit, &directive->words, &row))
            continue;
        if (audit->subject->printed.count > 0)
            try_row(audit, runner, &row, QC_CHECK_KNOWN, &witness);
        else
            witness = corrected_witness(audit, &row);
    }
    qc_runner_free(runner);
    audit->found.undecided.count = 0;
    return witness;
}

/* An amendment's name tells its finding from the others of the instruction. */
static void report_known(qc_audit *audit, const qc_section *section) {
    qc_witness *witness = telling_witness(audit, section);
    if (!witness)
        return;
    const char *reason = qc_section_value(audit->arena, section, "reason");
    const char *evidence = qc_section_value(audit->arena, section, "evidence");
    bool is_measured = evidence && qc_starts_with(evidence, "measured");
    const char *message = qc_format(audit->arena, "%s (%s)", reason ? reason : "No reason is given.",
                                    evidence ? evidence : "no evidence is given");
    qc_report_erratum(
        audit, (qc_erratum){QC_CHECK_KNOWN, is_measured ? QC_CONFIDENCE_HIGH : QC_CONFIDENCE_MEDIUM,
                            qc_section_value(audit->arena, section, "amendment"), message, .witness = witness,
                            .convention = reason ? message : NULL, .correction = reason});
}

/* A manual that prints a function for an approximation of it makes no claim to the last bits. */
static bool is_approximation(const qc_audit *audit) {
    const qc_lower_options options = {.reading = QC_READING_PRINTED, .default_modifiers = true};
    return qc_lower_subject(audit->arena, audit->subject, &options, NULL)->support == QC_LEVEL_APPROXIMATE;
}

void qc_audit_known(qc_audit *audit) {
    const qc_subject *subject = audit->subject;
    if (audit->reading != QC_READING_PRINTED || subject->isa->is_core)
        return;
    if (subject->correction && subject->printed.count > 0 && !is_approximation(audit))
        report_known(audit, subject->correction);
    const qc_sections amendments = qc_amendments_of(audit->arena, subject);
    for (size_t i = 0; i < amendments.count; i++)
        report_known(audit, amendments.items[i]);
}
