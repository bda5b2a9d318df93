/* Writes types into the tree. The typing run comes after the operands have been measured, so each name has
 * the width that it has in the program. */
#include "lower/amd/amd.h"

static bool records(const qc_run *run) {
    return run->typing && run->frame->own_text && !run->failed;
}

static void record(qc_run *run, qc_expression *expression, qc_type type) {
    if (!records(run))
        return;
    run->recorded++;
    if (expression->typing == QC_UNREACHED)
        expression->typing = QC_TYPED;
    else if (!qc_type_equal(expression->type, type))
        expression->typing = QC_GENERIC;
    expression->type = type;
}

void qc_record_kind(qc_run *run, qc_expression *expression, qc_type_kind kind) {
    record(run, expression, (qc_type){.kind = kind});
}

void qc_record_type(qc_run *run, qc_expression *expression, qc_value value) {
    if (value.shapeless)
        qc_record_kind(run, expression, QC_TYPE_UNDEFINED);
    else
        record(run, expression, value.type);
}

void qc_record_prefix(qc_run *run, qc_expression *expression) {
    for (qc_expression **base; records(run) && (base = qc_base_of(expression)); expression = *base)
        qc_record_kind(run, *base, qc_is_field(expression) ? QC_TYPE_RECORD : QC_TYPE_STORAGE);
}

void qc_record_respelling(qc_run *run, qc_expression *expression, const char *name) {
    if (run->checking && run->frame->own_text)
        expression->respelt = name;
}

static void forget(qc_expression *expression, void *context) {
    (void)context;
    expression->typing = QC_UNREACHED;
    expression->type = (qc_type){0};
    expression->respelt = NULL;
}

void qc_forget_types(qc_body *body) {
    qc_visit_body(body, forget, NULL);
}

/* ---- Targets ---- */

/* What is written through an accessor has the width that it is given. Reading it back may mean something
 * else.
 */
static bool type_accessor(qc_run *run, qc_expression *target, const qc_expression *meant, unsigned width) {
    qc_expression *index;
    if (!qc_accessor(run, meant, "write", &index))
        return false;
    record(run, target, qc_integer_type(QC_TYPE_BITS, width));
    qc_record_prefix(run, target);
    return true;
}

static void type_parts(qc_run *run, qc_expression *target, qc_expression *meant) {
    unsigned width = 0;
    bool is_known = true;
    for (size_t i = 0; i < target->parts.count; i++) {
        qc_expression *part = target->parts.items[i];
        qc_type_target(run, part, meant->parts.items[i]);
        is_known &= part->type.kind != QC_TYPE_UNDEFINED;
        width += part->type.width;
    }
    if (is_known)
        record(run, target, qc_integer_type(QC_TYPE_BITS, width));
    else
        qc_record_kind(run, target, QC_TYPE_UNDEFINED);
}

void qc_type_target(qc_run *run, qc_expression *target, qc_expression *meant) {
    if (!records(run) || type_accessor(run, target, meant, 32))
        return;
    if (target->kind == QC_EXPRESSION_CONCATENATION) {
        type_parts(run, target, meant);
    } else if (target->kind == QC_EXPRESSION_GROUP) {
        qc_type_target(run, target->group, meant->group);
        record(run, target, target->group->type);
    } else if (target->kind == QC_EXPRESSION_MEMBER && !qc_is_field(target)) {
        record(run, target, target->member.type);
        if (!type_accessor(run, target->member.base, meant->member.base, target->member.type.width))
            qc_type_target(run, target->member.base, meant->member.base);
    } else {
        /* Peeking types the subscripts, and the prefix of a field or a register. */
        qc_record_type(run, target, qc_peek(run, meant));
        qc_expression *index;
        if (qc_is_subscript(target) && !qc_is_lane_register(run, meant) &&
            !qc_accessor(run, meant, "read", &index))
            qc_type_target(run, target->subscript.base, meant->subscript.base);
    }
}
