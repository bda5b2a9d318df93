/* Assignment. A target with a suffix or a subscript is assigned by reading what it is a part of, changing
 * that part, and assigning the whole. A variable that was not declared grows to hold what is put into it. */
#include "lower/amd/amd.h"

static void assign(qc_run *run, qc_expression *target, qc_value value);

static bool can_assign(qc_run *run, const qc_expression *target);

static bool can_assign_through(qc_run *run, const qc_definition *definition) {
    qc_frame *caller = run->frame;
    run->frame = &run->corpus;
    bool can = ++run->call_depth < QC_DEEPEST_CALL && can_assign(run, definition->value);
    run->call_depth--;
    run->frame = caller;
    return can;
}

/* Whether the value of a binding is a place that an instruction may write. */
static bool can_assign(qc_run *run, const qc_expression *target) {
    qc_expression *index;
    qc_referent meaning;
    const char *name = qc_global_name(run, target);
    if (name && qc_resolve(run, name, &meaning)) {
        if (meaning.variable)
            return meaning.variable->passed;
        return meaning.is_location ? qc_is_writable(meaning.location)
                                   : can_assign_through(run, meaning.definition);
    }
    if (qc_accessor(run, target, "write", &index) || qc_is_lane_register(run, target))
        return true;
    if (target->kind == QC_EXPRESSION_MEMBER)
        return can_assign(run, target->member.base);
    if (qc_is_subscript(target))
        return can_assign(run, target->subscript.base);
    for (size_t i = 0; target->kind == QC_EXPRESSION_CONCATENATION && i < target->parts.count; i++)
        if (!can_assign(run, target->parts.items[i]))
            return false;
    return target->kind == QC_EXPRESSION_CONCATENATION;
}

static void assign_through(qc_run *run, const qc_definition *definition, qc_value value) {
    qc_frame *caller = run->frame;
    run->frame = &run->corpus;
    assign(run, definition->value, value);
    run->frame = caller;
}

/* The manuals use many names of operands and fields for variables of their own. So a name that cannot be
 * written becomes a variable, which starts with the name's value. */
static void assign_name(qc_run *run, qc_expression *target, qc_value value) {
    qc_referent meaning;
    bool defined = qc_resolve(run, target->name, &meaning);
    if (meaning.is_location && qc_is_writable(meaning.location)) {
        qc_write_location(run, meaning.location, qc_number(run, value));
        return;
    }
    if (meaning.definition && can_assign_through(run, meaning.definition)) {
        assign_through(run, meaning.definition, value);
        return;
    }
    qc_variable *variable = meaning.variable;
    if (!variable) {
        bool conditional =
            defined && run->frame->code == QC_CODE_PRINTED && run->branch_depth > run->frame->result.depth;
        qc_value before = conditional ? qc_peek(run, target) : (qc_value){0};
        variable = qc_add_variable(run, target->name);
        if (before.type.kind != QC_TYPE_FUNCTION && before.type.width < QC_WIDEST_OPERAND)
            variable->value = before;
        variable->value.located = false;
    }
    if (variable->by_value)
        value = qc_convert_by_value(run, value, variable->value.type);
    else if (variable->declared)
        value = qc_convert(run, value, variable->value.type);
    qc_set(run, variable, value);
}

/* Whether a target is a variable that takes whatever type it is given. */
static bool is_loose(const qc_run *run, const qc_expression *target, qc_value present) {
    if (target->kind != QC_EXPRESSION_NAME)
        return present.type.kind == QC_TYPE_NONE;
    const qc_variable *variable = qc_find_variable(run->frame, target->name);
    return present.type.kind == QC_TYPE_NONE || (variable && !variable->declared);
}

static void assign_bits(qc_run *run, qc_expression *base, qc_value whole, qc_bit_range range, qc_wide bits) {
    uint64_t low;
    bool shapeless = whole.shapeless;
    if (is_loose(run, base, whole)) {
        unsigned have = whole.type.kind == QC_TYPE_NONE ? 0 : qc_number(run, whole).type.width;
        int64_t need = qc_is_constant(run->terms, range.offset, &low) ? (int64_t)low + range.width
                       : have                                         ? 1
                                                                      : 64;
        if (need > have) {
            qc_type added = qc_integer_type(QC_TYPE_BITS, qc_known_width(run, need) - have);
            if (run->failed)
                return;
            qc_wide high = qc_unknown(run, added, &qc_unassigned_bits).bits;
            whole = qc_typed(qc_integer_type(QC_TYPE_BITS, (unsigned)need),
                             have ? qc_wide_concatenate(run->terms, high, whole.bits) : high);
        }
    }
    whole = qc_number(run, whole);
    if (qc_node_of(run->terms, range.offset)->ones + range.width > whole.type.width)
        qc_warn_of_waste(run, "this writes past the end of its target");
    bits = range.reversed ? qc_wide_reverse(run->terms, bits) : bits;
    whole = qc_typed(whole.type, qc_wide_insert_at(run->terms, whole.bits, range.offset, bits));
    whole.shapeless = shapeless;
    assign(run, base, whole);
}

/* Where the layer saturates, an integer that is stored through a typed view stops at the ends of that type.
 */
static qc_value saturate(qc_run *run, qc_value value, qc_type type) {
    qc_terms *terms = run->terms;
    bool is_signed = type.kind == QC_TYPE_SIGNED;
    qc_wide exact = qc_exact(run, value, type.width + 1U), low = qc_wide_extract(terms, exact, 0, type.width);
    qc_term fits =
        qc_wide_compare(terms, QC_EQUAL, qc_wide_resize(terms, low, exact.width, is_signed), exact);
    qc_wide most = qc_wide_not(terms, qc_wide_constant(terms, type.width, 0));
    most = qc_wide_extract(terms, most, is_signed, type.width);
    qc_wide end = qc_wide_select(terms, qc_wide_field(terms, exact, exact.width - 1, 1),
                                 qc_wide_not(terms, most), most);
    return qc_typed(type,
                    qc_wide_select(terms, qc_and(terms, run->saturates, qc_not(terms, fits)), end, low));
}

static bool assign_accessor(qc_run *run, qc_expression *target, qc_value value, qc_type type) {
    qc_expression *index;
    const char *writer = qc_accessor(run, target, "write", &index);
    if (writer)
        value = qc_convert(run, value, type);
    else
        writer = qc_accessor(run, target, "put", &index);
    if (!writer)
        return false;
    const qc_value arguments[] = {qc_evaluate_expression(run, index), value};
    qc_call_hook(run, writer, arguments, 2);
    return true;
}

static void assign_member(qc_run *run, qc_expression *target, qc_value value) {
    qc_type type = target->member.type;
    qc_expression *base = target->member.base;
    if (type.kind == QC_TYPE_NONE) {
        const char *name = qc_global_name(run, target);
        const qc_definition *definition = name ? qc_find_definition(run, name) : NULL;
        if (definition && can_assign_through(run, definition))
            assign_through(run, definition, value);
        else if (!run->checking || run->frame->code != QC_CODE_PRINTED)
            qc_give_up(run, qc_format(run->arena, "it writes '%s', which is no known place",
                                      name ? name : target->member.name));
        return;
    }
    if (qc_type_is_integer(value.type) && qc_type_is_integer(type) && value.exact && run->saturates)
        value = saturate(run, value, type);
    value = qc_convert(run, value, type);
    if (assign_accessor(run, base, value, type))
        return;
    qc_value whole = qc_peek(run, base);
    /* A float view of a float is read by value, so it is written by value too. */
    if ((is_loose(run, base, whole) && whole.type.width <= type.width) ||
        (qc_type_is_float(whole.type) && qc_type_is_float(type)))
        assign(run, base, value);
    else if (whole.type.width == type.width && !whole.type.count)
        assign(run, base, qc_typed(whole.type, value.bits));
    else
        assign_bits(run, base, whole, (qc_bit_range){qc_constant(run->terms, 32, 0), type.width, false},
                    value.bits);
}

static void assign_element(qc_run *run, qc_expression *target, qc_value array, qc_value value) {
    if (target->kind != QC_EXPRESSION_INDEX) {
        qc_reject(run, "an array cannot be sliced");
        return;
    }
    qc_term index = qc_evaluate_range(run, target).offset;
    qc_value *elements = qc_copy(run->arena, array.elements, array.type.count * sizeof *elements);
    value = qc_convert(run, value, elements[0].type);
    run->steps += array.type.count / 8U;
    uint64_t known;
    if (!qc_is_constant(run->terms, index, &known))
        for (unsigned i = 0; i < array.type.count; i++)
            elements[i] =
                qc_merge_values(run, qc_binary_with(run->terms, QC_EQUAL, index, i), value, elements[i]);
    else if (known < array.type.count)
        elements[known] = value;
    array.elements = elements;
    assign(run, target->subscript.base, array);
}

static void assign_subscript(qc_run *run, qc_expression *target, qc_value value) {
    qc_value whole = qc_peek(run, target->subscript.base);
    if (whole.type.count) {
        assign_element(run, target, whole, value);
        return;
    }
    qc_bit_range range = qc_evaluate_range(run, target);
    value = qc_convert(run, value, qc_integer_type(QC_TYPE_BITS, range.width));
    if (!run->failed)
        assign_bits(run, target->subscript.base, whole, range, value.bits);
}

static void assign_parts(qc_run *run, qc_expression *target, qc_value value) {
    value = qc_number(run, value);
    unsigned low = 0;
    for (size_t i = target->parts.count; i-- > 0 && !run->failed;) {
        qc_expression *part = target->parts.items[i];
        qc_value present = qc_peek(run, part);
        unsigned width = present.type.width;
        if (part->kind == QC_EXPRESSION_MEMBER && part->member.type.kind != QC_TYPE_NONE)
            width = part->member.type.width;
        else if (present.located && qc_is_operand(present.location) && present.extent == width &&
                 part->kind == QC_EXPRESSION_NAME && run->measuring)
            width = 32;
        if (width == 0)
            qc_reject(run, "each part of this target needs a width: declare it, or give it a type suffix");
        qc_wide bits = qc_wide_resize(run->terms, value.bits, qc_known_width(run, low + width),
                                      value.type.kind == QC_TYPE_SIGNED);
        if (run->failed)
            return;
        qc_value piece =
            qc_typed(qc_integer_type(QC_TYPE_BITS, width), qc_wide_extract(run->terms, bits, low, width));
        piece.exact = low == 0 && qc_type_is_integer(value.type) ? value.exact : NULL;
        assign(run, part, piece);
        low += width;
    }
}

static void assign(qc_run *run, qc_expression *target, qc_value value) {
    if (run->failed)
        return;
    if (qc_is_lane_register(run, target))
        qc_write_lane_register(run, target, qc_convert(run, value, qc_integer_type(QC_TYPE_BITS, 32)));
    else if (assign_accessor(run, target, value, qc_integer_type(QC_TYPE_BITS, 32)))
        return;
    else if (target->kind == QC_EXPRESSION_NAME)
        assign_name(run, target, value);
    else if (target->kind == QC_EXPRESSION_GROUP)
        assign(run, target->group, value);
    else if (target->kind == QC_EXPRESSION_MEMBER)
        assign_member(run, target, value);
    else if (qc_is_subscript(target))
        assign_subscript(run, target, value);
    else if (target->kind == QC_EXPRESSION_CONCATENATION)
        assign_parts(run, target, value);
    else
        qc_reject(run, "this cannot be assigned to");
}

/* A result's name in another letter case would be a new variable, and the result silently unwritten. Returns
 * the target, or a copy of it with such names respelt. */
static qc_expression *respell_results(qc_run *run, qc_expression *target) {
    qc_expression copy = *target, **base = qc_base_of(&copy);
    if (base) {
        *base = respell_results(run, *base);
        if (*base == *qc_base_of(target))
            return target;
    } else if (target->kind == QC_EXPRESSION_CONCATENATION) {
        copy.parts = (qc_expressions){0};
        for (size_t i = 0; i < target->parts.count; i++)
            QC_PUSH(run->arena, &copy.parts, respell_results(run, target->parts.items[i]));
    } else if (target->kind == QC_EXPRESSION_NAME) {
        copy.name = qc_result_named(target->name);
        if (!copy.name || qc_equal(copy.name, target->name) || !qc_global_name(run, target) ||
            !qc_respell(run, target->name))
            return target;
        qc_record_respelling(run, target, copy.name);
    } else {
        return target;
    }
    return qc_copy(run->arena, &copy, sizeof copy);
}

/* Records what a target writes of an operand. */
static void sight_target(qc_run *run, qc_expression *target, qc_value value) {
    if (target->kind == QC_EXPRESSION_CONCATENATION) {
        for (size_t i = 0; i < target->parts.count; i++)
            sight_target(run, target->parts.items[i], qc_integer(run, 0));
        return;
    }
    qc_expression *index;
    if (qc_accessor(run, target, "put", &index))
        return;
    qc_value written = qc_peek(run, target);
    if (written.located && written.extent == QC_WIDEST_OPERAND && qc_type_is_float(value.type))
        written.type = value.type;
    if (written.located && written.extent == QC_WIDEST_OPERAND)
        written.extent = value.type.width < 32 ? 32 : value.type.width;
    if (written.located)
        qc_sight(run, written, true);
}

/* The value that `+=` and its kin start from. Its type is not recorded: a target has the one that it ends
 * with. */
static qc_value value_before(qc_run *run, qc_expression *target) {
    bool typing = run->typing;
    qc_variable *variable =
        target->kind == QC_EXPRESSION_NAME ? qc_find_variable(run->frame, target->name) : NULL;
    bool was_used = variable && variable->used;
    run->typing = false;
    qc_value value = qc_evaluate_expression(run, target);
    run->typing = typing;
    /* A count that only ever feeds itself is still unused. */
    if (variable && variable->by_value)
        variable->used = was_used;
    return value;
}

void qc_run_assignment(qc_run *run, const qc_statement *statement) {
    const qc_expressions *targets = &statement->assignment.targets;
    qc_value value = qc_evaluate_expression(run, statement->assignment.value);
    if (value.type.kind == QC_TYPE_NONE)
        qc_reject(run, "the right side gives no value");
    for (size_t i = targets->count; i-- > 0 && !run->failed;) {
        qc_expression *target = targets->items[i];
        if (run->frame->code == QC_CODE_PRINTED)
            target = respell_results(run, target);
        if (statement->assignment.compound)
            value = qc_apply_binary(run, statement->assignment.operation, value_before(run, target), value);
        if (statement->assignment.step) /* a counter's exact value would grow by a bit in each pass */
            value = qc_typed(value.type, value.bits);
        assign(run, target, value);
        if (run->measuring)
            sight_target(run, target, value);
        qc_type_target(run, targets->items[i], target);
    }
}
