/* The operands that a text uses, against those that its encoding has, and its writes to lane masks. */
#include "errata/audit.h"

typedef struct {
    qc_audit *audit;
    const qc_signature *signature;
    const char *name;
    qc_place place;
} search;

static void find_name(qc_expression *expression, void *context) {
    search *wanted = context;
    if (!wanted->place.source && expression->kind == QC_EXPRESSION_NAME &&
        qc_equal(qc_name_meant(expression), wanted->name))
        wanted->place = expression->place;
}

/* False if the corpus does not know the format. */
static bool list_decoded(const qc_audit *audit, bool *decoded) {
    bool is_known = false;
    for (size_t i = 0; i < audit->plan->operand_rules.count; i++) {
        const qc_operand_rule *rule = &audit->plan->operand_rules.items[i];
        if (!qc_section_covers(rule->section, audit->subject->format, audit->subject->name))
            continue;
        is_known |= qc_section_has(rule->section, "format");
        for (size_t operand = 0; operand < QC_OPERAND_COUNT; operand++)
            decoded[operand] |= rule->decodes[operand];
    }
    return is_known;
}

static void check_operands(qc_audit *audit, const qc_lowered *checked) {
    const qc_operand_use *uses = checked->signature.operands;
    bool decoded[QC_OPERAND_COUNT] = {0};
    if (!list_decoded(audit, decoded))
        return;
    for (qc_location operand = QC_AT_S0; operand <= QC_AT_D0; operand++) {
        search wanted = {.name = qc_locations[operand].name};
        qc_visit_body(checked->body, find_name, &wanted);
        if (uses[operand].words && !decoded[operand] && wanted.place.source)
            qc_report_erratum(
                audit,
                (qc_erratum){QC_CHECK_MISSING_OPERAND, QC_CONFIDENCE_HIGH, wanted.name,
                             qc_format(audit->arena, "the text uses %s, which the %s encoding does not have",
                                       wanted.name, audit->subject->format),
                             .place = wanted.place});
    }
    /* Sources are given in order, and a format with just two has no use for one alone. */
    for (qc_location source = QC_AT_S0; source <= QC_AT_S1; source++) {
        bool is_needed =
            uses[QC_AT_S1].read || (decoded[QC_AT_S2] ? uses[QC_AT_S2].read : uses[QC_AT_S0].read);
        if (is_needed && decoded[source] && !uses[source].words && !checked->signature.by_number[source])
            qc_report_erratum(
                audit, (qc_erratum){QC_CHECK_UNUSED_OPERAND, QC_CONFIDENCE_LOW, qc_locations[source].name,
                                    qc_format(audit->arena, "the text reads other sources, but never %s",
                                              qc_locations[source].name),
                                    .entry = NULL});
    }
}

static void find_saved_exec(const qc_statement *statement, void *found) {
    const qc_expression *value =
        statement->kind == QC_STATEMENT_ASSIGNMENT ? statement->assignment.value : NULL;
    while (value && value->kind == QC_EXPRESSION_MEMBER)
        value = value->member.base;
    *(bool *)found |= value && value->kind == QC_EXPRESSION_NAME && qc_equal(value->name, "EXEC");
}

static void check_mask_write(const qc_statement *statement, void *context) {
    const search *text = context;
    for (size_t i = 0; statement->kind == QC_STATEMENT_ASSIGNMENT && i < statement->assignment.targets.count;
         i++) {
        const qc_expression *target = statement->assignment.targets.items[i];
        qc_location location;
        while (target->kind == QC_EXPRESSION_MEMBER)
            target = target->member.base;
        if (target->kind != QC_EXPRESSION_NAME || !qc_location_named(qc_name_meant(target), &location) ||
            (location != QC_AT_EXEC &&
             ((int)location >= QC_OPERAND_COUNT || !text->signature->operands[location].mask)))
            continue;
        qc_report_erratum(text->audit,
                          (qc_erratum){QC_CHECK_WHOLE_MASK, QC_CONFIDENCE_HIGH, qc_name_meant(target),
                                       qc_format(text->audit->arena,
                                                 "each lane writes all of the lane mask %s, "
                                                 "where it owns only bit laneId",
                                                 qc_name_meant(target)),
                                       .place = statement->place});
    }
}

void qc_audit_operands(qc_audit *audit) {
    if (audit->subject->printed.count == 0)
        return;
    const qc_lowered *checked =
        qc_check(audit->arena, audit->subject, &(qc_lower_options){.reading = audit->reading}, NULL);
    if (checked->reason)
        return;
    check_operands(audit, checked);
    qc_check_declared_operands(audit, checked);
    /* Text that saves EXEC speaks for the whole wave. */
    bool saves_exec = false;
    qc_visit_statements(checked->body, find_saved_exec, &saves_exec);
    if (checked->signature.vector && !saves_exec)
        qc_visit_statements(checked->body, check_mask_write,
                            &(search){.audit = audit, .signature = &checked->signature});
}
