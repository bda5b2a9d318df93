/* Evaluates an expression by its kind. */
#include "lower/run.h"

static qc_value evaluate_number(qc_run *run, const qc_expression *expression) {
    const char *spelling = expression->number.spelling;
    if (expression->number.lacks_prefix)
        qc_warn(run, (qc_warning){.kind = QC_WARNING_BARE_HEX, .name = spelling},
                qc_format(run->arena, "'%s' is not a number, and is read as 0x%s", spelling, spelling));
    qc_wide bits = qc_wide_new(run->terms, expression->number.type.width);
    for (unsigned i = 0; i < qc_wide_limbs(bits); i++)
        *qc_wide_limb(&bits, i) =
            qc_constant(run->terms, qc_wide_limb_width(bits, i), expression->number.words[i]);
    return qc_typed(expression->number.type, bits);
}

qc_value qc_evaluate_definition(qc_run *run, const qc_definition *definition) {
    if (run->call_depth >= QC_DEEPEST_CALL)
        return qc_reject(run, "'%s' is defined through itself, or through more than %d others",
                         definition->name, QC_DEEPEST_CALL);
    qc_use_definitions(run, definition->section);
    qc_frame *caller = run->frame;
    run->frame = &run->corpus;
    run->call_depth++;
    qc_value value = qc_evaluate_chain(run, definition->value);
    run->call_depth--;
    run->frame = caller;
    return value;
}

qc_value qc_setting(qc_run *run, const char *name) {
    const qc_definition *definition = qc_find_definition(run, name);
    if (!definition)
        return qc_reject(run, "the corpus does not define '%s' for %s", name, run->subject->format);
    qc_value value = qc_evaluate_definition(run, definition);
    value.located = false;
    return value;
}

static qc_value evaluate_name(qc_run *run, qc_expression *expression, const char *name) {
    qc_referent meaning;
    bool defined = qc_resolve(run, name, &meaning);
    if (meaning.is_location)
        return qc_read_location(run, meaning.location);
    if (meaning.definition)
        return qc_evaluate_definition(run, meaning.definition);
    if (defined && !run->peeking)
        meaning.variable->used = true;
    if (defined && (meaning.variable->value.type.kind != QC_TYPE_NONE || run->peeking)) {
        qc_value value = meaning.variable->value;
        value.passed = meaning.variable->passed;
        return value;
    }
    if (run->peeking)
        return (qc_value){0};
    if (defined && meaning.variable->passed)
        return qc_missing_operand(run, name);
    const char *respelt = defined ? NULL : qc_respell(run, name);
    if (respelt) {
        qc_record_respelling(run, expression, respelt);
        return evaluate_name(run, expression, respelt);
    }
    return qc_undefined_name(run, defined ? QC_WARNING_EARLY_READ : QC_WARNING_UNDEFINED_NAME, name);
}

static qc_value conditional_arm(qc_run *run, bool taken, const void *context) {
    const qc_expression *expression = context;
    qc_expression *arm = taken ? expression->conditional.then : expression->conditional.otherwise;
    if (run->frame->own_text)
        qc_add_note(run, (qc_note){.kind = QC_NOTE_ARM, .place = arm->place, .term = run->path});
    return qc_evaluate_expression(run, arm);
}

static qc_value logical_arm(qc_run *run, bool taken, const void *context) {
    const qc_expression *expression = context;
    bool settled = taken == (expression->binary.operation == QC_OPERATOR_LOGICAL_OR);
    qc_term truth = settled ? qc_constant(run->terms, 1, taken)
                            : qc_truth(run, qc_evaluate_expression(run, expression->binary.right));
    return qc_term_value(run, QC_TYPE_UNSIGNED, truth);
}

/* In the C dialect, a literal such as 1.0 does not widen the float beside it. */
static qc_value fitted(qc_run *run, const qc_expression *operand, qc_value value, qc_value other) {
    bool adapts = operand->dialect == QC_DIALECT_C && operand->kind == QC_EXPRESSION_NUMBER &&
                  qc_type_is_float(value.type) && qc_type_is_float(other.type);
    return adapts ? qc_narrow_constant(run, value, other.type) : value;
}

static qc_value evaluate_cast(qc_run *run, const qc_expression *expression) {
    qc_value operand = qc_evaluate_expression(run, expression->cast.operand);
    if (expression->dialect == QC_DIALECT_C)
        return qc_convert_by_value(run, operand, expression->cast.type);
    return qc_convert(run, operand, expression->cast.type);
}

static qc_value evaluate_binary(qc_run *run, const qc_expression *expression) {
    qc_operator operation = expression->binary.operation;
    qc_value left = qc_evaluate_expression(run, expression->binary.left);
    if (qc_operator_is(operation, QC_IS_LOGICAL))
        return qc_run_branch(run, qc_truth(run, left), logical_arm, expression);
    qc_value right = qc_evaluate_expression(run, expression->binary.right);
    /* An undefined name has no type either, so it is not converted to the float beside it. */
    if (expression->dialect == QC_DIALECT_C && left.undefined && qc_type_is_float(right.type))
        return left;
    if (expression->dialect == QC_DIALECT_C && right.undefined && qc_type_is_float(left.type))
        return right;
    left = fitted(run, expression->binary.left, left, right);
    return qc_apply_binary(run, operation, left, fitted(run, expression->binary.right, right, left));
}

static qc_value evaluate_concatenation(qc_run *run, const qc_expression *expression) {
    qc_wide bits = {0};
    bool shapeless = false;
    for (size_t i = 0; i < expression->parts.count; i++) {
        qc_value part = qc_number(run, qc_evaluate_expression(run, expression->parts.items[i]));
        qc_known_width(run, bits.width + part.bits.width);
        bits = i == 0 || run->failed ? part.bits : qc_wide_concatenate(run->terms, bits, part.bits);
        shapeless |= part.shapeless;
    }
    qc_value value = qc_typed(qc_integer_type(QC_TYPE_BITS, bits.width), bits);
    value.shapeless = shapeless;
    return value;
}

static qc_value evaluate_kind(qc_run *run, qc_expression *expression) {
    switch (expression->kind) {
    case QC_EXPRESSION_NUMBER: return evaluate_number(run, expression);
    case QC_EXPRESSION_STRING:
        return (qc_value){.type = {.kind = QC_TYPE_STRING}, .string = expression->string};
    case QC_EXPRESSION_NAME: return evaluate_name(run, expression, expression->name);
    case QC_EXPRESSION_GROUP: return qc_evaluate_chain(run, expression->group);
    case QC_EXPRESSION_UNARY:
        return qc_apply_unary(run, expression->unary.operation,
                              qc_evaluate_expression(run, expression->unary.operand));
    case QC_EXPRESSION_BINARY: return evaluate_binary(run, expression);
    case QC_EXPRESSION_CONDITIONAL:
        return qc_run_branch(run,
                             qc_truth(run, qc_evaluate_expression(run, expression->conditional.condition)),
                             conditional_arm, expression);
    case QC_EXPRESSION_CALL: return qc_evaluate_call(run, expression);
    case QC_EXPRESSION_CAST: return evaluate_cast(run, expression);
    case QC_EXPRESSION_MEMBER: return qc_evaluate_member(run, expression);
    case QC_EXPRESSION_INDEX:
    case QC_EXPRESSION_SLICE:
    case QC_EXPRESSION_PART: return qc_evaluate_subscript(run, expression);
    case QC_EXPRESSION_CONCATENATION: return evaluate_concatenation(run, expression);
    case QC_EXPRESSION_LAMBDA: break;
    }
    qc_closure closure = {expression, run->frame, false};
    return (qc_value){.type = {.kind = QC_TYPE_FUNCTION},
                      .function = qc_copy(run->arena, &closure, sizeof closure)};
}

qc_value qc_evaluate_chain(qc_run *run, qc_expression *expression) {
    qc_place outer = run->place, outer_text = run->text_place;
    run->place = expression->place;
    if (run->frame->own_text)
        run->text_place = expression->place;
    qc_count_step(run);
    if (run->stack_start - (uintptr_t)__builtin_frame_address(0) > QC_DEEPEST_STACK)
        qc_reject(run, "calls, conditions and expressions are nested too deeply");
    qc_value value = run->failed ? qc_integer(run, 1) : evaluate_kind(run, expression);
    /* A target is typed once it has been assigned to. */
    if (run->typing && !run->peeking)
        qc_record_type(run, expression, value);
    run->place = outer;
    run->text_place = outer_text;
    return value;
}

qc_value qc_peek(qc_run *run, qc_expression *target) {
    bool peeking = run->peeking;
    run->peeking = true;
    qc_value value = qc_evaluate_chain(run, target);
    run->peeking = peeking;
    return value;
}

qc_value qc_evaluate_expression(qc_run *run, qc_expression *expression) {
    bool peeking = run->peeking;
    run->peeking = false;
    qc_value value = qc_evaluate_chain(run, expression);
    run->peeking = peeking;
    if (value.located && run->measuring)
        value = qc_sight(run, value, false);
    /* An operand with no suffix is the bits of its registers, whatever type the caller gave. */
    if (value.passed && expression->kind == QC_EXPRESSION_NAME)
        value = qc_convert(run, value, qc_integer_type(QC_TYPE_BITS, (value.type.width + 31U) / 32 * 32));
    value.passed = false;
    value.located = false;
    return value;
}
