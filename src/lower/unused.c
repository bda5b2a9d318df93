/* Values that go nowhere. Assigning to any name makes a variable, so a misspelt name is no error by itself:
 * it shows only as a variable that nothing reads. */
#include "lower/run.h"

void qc_warn_of_waste(qc_run *run, const char *message) {
    if (!run->subject->entry)
        qc_warn(run, (qc_warning){.kind = QC_WARNING_UNUSED_VALUE}, message);
}

/* Registers have upper-case names. One that is only ever assigned is a result, and dropping it would be
 * wrong. */
static void refuse_lost_result(qc_run *run, const char *name) {
    const char *message = qc_format(run->arena, "it writes '%s', which is no known place", name);
    qc_warn(run, (qc_warning){.kind = QC_WARNING_LOST_RESULT, .name = name}, message);
    if (!run->checking || run->callee)
        qc_give_up(run, message);
}

static void report_variable(qc_run *run, const qc_variable *variable) {
    const qc_frame *frame = run->frame;
    bool is_plain = !variable->declared && variable->value.type.kind != QC_TYPE_FUNCTION;
    if (is_plain && qc_equal(variable->name, qc_upper_case(run->arena, variable->name)))
        refuse_lost_result(run, variable->name);
    /* A correction's dead arms are not walked, so its uses are not all seen. */
    if (!run->warns || frame->code != QC_CODE_PRINTED)
        return;
    if (run->options->audits && (is_plain || variable->by_value) && !frame->lambda_body)
        qc_warn(run, (qc_warning){.kind = QC_WARNING_UNUSED_VALUE, .name = variable->name},
                qc_format(run->arena, "'%s' is computed and never used", variable->name));
    qc_warn_of_waste(run, qc_format(run->arena, "'%s' is never read", variable->name));
}

void qc_report_unread(qc_run *run, size_t parameters) {
    const qc_variable *variable = run->frame->variables;
    for (size_t left = run->frame->variable_count; left > parameters; left--, variable = variable->next) {
        /* A string is a remark: it could not have become a result. */
        if (variable->used || (variable->value.type.kind == QC_TYPE_STRING && !run->subject->entry))
            continue;
        run->place = variable->place;
        report_variable(run, variable);
    }
}
