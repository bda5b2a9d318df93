/* What is particular to entries that declare their operands, and have an instance for each type. */
#include "errata/inquiry.h"
#include "ir/build.h"

void qc_check_declared_operands(qc_audit *audit, const qc_lowered *checked) {
    if (!audit->subject->entry->generic)
        return;
    /* A text with no meaning has been reported for the cause of that. */
    const qc_lower_options options = {.reading = audit->reading, .default_modifiers = true};
    if (qc_lower_subject(audit->arena, audit->subject, &options, NULL)->reason)
        return;
    for (qc_location at = 0; qc_is_operand(at); at++) {
        const qc_entry_operand *declared = qc_declared_operand(audit->subject, at);
        const qc_operand_use *use = &checked->signature.operands[at];
        bool is_result = declared && declared->kind == QC_OPERAND_RESULT;
        if (!declared || (is_result ? use->written : use->read))
            continue;
        const char *message = qc_format(audit->arena, "the instruction has %s, and the text never %s it",
                                        declared->name, is_result ? "writes" : "reads");
        qc_report_erratum(audit, (qc_erratum){QC_CHECK_UNUSED_OPERAND, QC_CONFIDENCE_HIGH, declared->name,
                                              message, .entry = NULL});
    }
}

/* ---- Results that ignore the sources ---- */

static bool is_source(qc_location location) {
    return location <= QC_AT_S2 || location == QC_AT_DATA;
}

static qc_term clear_source(qc_terms *terms, qc_term original, const qc_node *node, void *any_set) {
    if (node->operation != QC_INPUT || !is_source(qc_input_location(node)))
        return QC_NO_TERM;
    qc_term zero = qc_constant(terms, node->width, 0);
    *(qc_term *)any_set = qc_or(terms, *(qc_term *)any_set, qc_differ(terms, original, zero));
    return zero;
}

void qc_find_constant_result(qc_audit *audit, const qc_miter *inquiry) {
    const qc_lowered *lowered = inquiry->lowered[0];
    const qc_program *program = &lowered->program;
    qc_terms *terms = inquiry->terms;
    if (!audit->subject->entry->generic || program->writes.count == 0 || qc_unknown_in(lowered))
        return;
    qc_term depends = qc_constant(terms, 1, 0), any_set = depends;
    for (size_t i = 0; i < program->writes.count; i++) {
        const qc_write *write = &program->writes.items[i];
        qc_term cleared[] = {write->guard, write->value};
        qc_rebuild(terms, terms, cleared, QC_COUNT(cleared), clear_source, &any_set);
        depends = qc_or(terms, depends, qc_differ(terms, write->guard, cleared[0]));
        depends = qc_or(terms, depends, qc_differ(terms, write->value, cleared[1]));
    }
    if (qc_inquire(inquiry, depends).finding != QC_NEVER)
        return;
    qc_place place = {0};
    for (size_t i = 0; i < lowered->notes.count; i++)
        if (lowered->notes.items[i].kind == QC_NOTE_WRITE && lowered->notes.items[i].location == QC_AT_D0)
            place = lowered->notes.items[i].place;
    qc_witness *witness =
        qc_find_witness(audit, inquiry, QC_CHECK_CONSTANT_RESULT, any_set, QC_SHOW_TERM_SET);
    qc_report_erratum(audit, (qc_erratum){QC_CHECK_CONSTANT_RESULT, QC_CONFIDENCE_HIGH, NULL,
                                          "the result is the same whatever the sources are", place, witness,
                                          .entry = NULL});
}

/* ---- Merging ---- */

/* A message that gives a witness's values differs from one instance to the next. */
static const char *fault_of(qc_arena *arena, const char *generic, const qc_finding *finding) {
    const char *what = finding->witness.law ? finding->witness.law : finding->message;
    return qc_format(arena, "%s %d %d %d %u %s", generic, finding->check, finding->confidence,
                     finding->corrected, finding->line, what);
}

void qc_merge_instances(qc_arena *arena, const qc_isa *isa, qc_findings *findings) {
    qc_map firsts = {.arena = arena};
    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++) {
        const qc_finding finding = findings->items[i];
        const qc_entry *entry = qc_isa_find(isa, finding.op);
        const char *fault = entry && entry->generic ? fault_of(arena, entry->generic, &finding) : NULL;
        qc_finding *first = fault ? qc_map_get(&firsts, fault) : NULL;
        if (first) {
            qc_add_once(arena, &first->ops, first->op);
            qc_add_once(arena, &first->ops, finding.op);
            continue;
        }
        findings->items[kept] = finding;
        if (fault)
            qc_map_put(&firsts, fault, &findings->items[kept]);
        kept++;
    }
    findings->count = kept;
}
