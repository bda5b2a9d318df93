/* Reading through suffixes and subscripts: typed views, fields, bits, slices, elements and accessors. */
#include "ir/known_bits.h"
#include "lower/amd/amd.h"

const char *qc_accessor(qc_run *run, const qc_expression *expression, const char *action,
                        qc_expression **index) {
    const char *field = NULL;
    if (qc_is_field(expression)) {
        field = expression->member.name;
        expression = expression->member.base;
    }
    const char *name =
        expression->kind == QC_EXPRESSION_INDEX ? qc_global_name(run, expression->subscript.base) : NULL;
    if (!name)
        return NULL;
    qc_text full = {.arena = run->arena};
    const char *parts[] = {name, field ? "." : "", field ? field : "", ".", action};
    for (size_t i = 0; i < QC_COUNT(parts); i++)
        qc_text_add(&full, parts[i]);
    qc_location location;
    if (!qc_find_definition(run, full.bytes) ||
        (run->frame->code == QC_CODE_CORPUS && qc_location_named(name, &location)))
        return NULL;
    *index = expression->subscript.first;
    return full.bytes;
}

static bool read_accessor(qc_run *run, qc_expression *expression, unsigned width, qc_value *value) {
    qc_expression *index;
    const char *reader = qc_accessor(run, expression, "read", &index);
    if (!reader)
        return false;
    const qc_value arguments[] = {qc_evaluate_expression(run, index), qc_integer(run, width)};
    *value = qc_call_hook(run, reader, arguments, 2);
    qc_record_prefix(run, expression);
    return true;
}

static qc_value evaluate_field(qc_run *run, qc_expression *expression) {
    qc_value value;
    if (read_accessor(run, expression, 32, &value))
        return value;
    const char *name = qc_global_name(run, expression);
    const qc_definition *definition = name ? qc_find_definition(run, name) : NULL;
    if (!name)
        return qc_reject(run, "'.%s' is not a type or a known field", expression->member.name);
    if (definition) {
        qc_record_prefix(run, expression);
        return qc_evaluate_definition(run, definition);
    }
    qc_location location;
    if (expression->member.base->kind == QC_EXPRESSION_NAME &&
        qc_location_named(expression->member.base->name, &location) && qc_is_operand(location))
        return qc_reject(run, "'.%s' is not a type", expression->member.name);
    for (qc_expression *part = expression; qc_is_field(part); part = part->member.base)
        qc_record_kind(run, part->member.base, QC_TYPE_UNDEFINED);
    return qc_undefined_name(run, QC_WARNING_UNDEFINED_NAME, name);
}

/* Gives a part of `whole` the location that it has within it. */
static qc_value locate(qc_value part, qc_value whole, uint64_t low, unsigned width) {
    part.located = whole.located && low < whole.extent;
    part.passed = whole.passed;
    part.location = whole.location;
    part.low = (unsigned short)(whole.low + low);
    part.extent = (unsigned short)(low + width < whole.extent ? width : whole.extent - low);
    return part;
}

qc_value qc_evaluate_member(qc_run *run, qc_expression *expression) {
    qc_type type = expression->member.type;
    if (type.kind == QC_TYPE_NONE)
        return evaluate_field(run, expression);
    qc_value base;
    if (!read_accessor(run, expression->member.base, type.width, &base))
        base = qc_evaluate_chain(run, expression->member.base);
    else if (!run->peeking)
        qc_record_type(run, expression->member.base, base);
    /* A test, such as DENORM, holds for every type. */
    if (base.type.kind == QC_TYPE_FUNCTION || (base.type.kind == QC_TYPE_NONE && run->peeking))
        return base;
    qc_value view = qc_convert(run, base, type);
    if ((base.located || base.passed) && !run->peeking)
        view = qc_flushed(run, view);
    return locate(view, base, 0, type.width);
}

qc_bit_range qc_evaluate_range(qc_run *run, qc_expression *subscript) {
    qc_term first = qc_as_index(run, qc_evaluate_expression(run, subscript->subscript.first));
    if (subscript->kind == QC_EXPRESSION_INDEX)
        return (qc_bit_range){first, 1, false};
    qc_value second = qc_evaluate_expression(run, subscript->subscript.second);
    if (subscript->kind == QC_EXPRESSION_PART)
        return (qc_bit_range){first, qc_known_width(run, qc_known(run, second, "the width of a slice")),
                              false};
    qc_term last = qc_as_index(run, second), difference = qc_binary(run->terms, QC_SUBTRACT, first, last);
    int64_t span = qc_known(run, qc_term_value(run, QC_TYPE_SIGNED, difference), "the width of a slice");
    return (qc_bit_range){span < 0 ? first : last, qc_known_width(run, (span < 0 ? -span : span) + 1),
                          span < 0};
}

/* Chooses among the elements whose numbers share the bits of `first` above `bit`. */
static qc_value choose_element(qc_run *run, qc_value array, qc_term index, unsigned first, unsigned bits) {
    if (first >= array.type.count)
        return qc_zero_of(run, array.elements[0].type);
    if (bits-- == 0)
        return array.elements[first];
    qc_term bit = qc_extract(run->terms, index, bits, 1);
    uint64_t known;
    if (qc_is_constant(run->terms, bit, &known))
        return choose_element(run, array, index, first | (unsigned)known << bits, bits);
    qc_value high = choose_element(run, array, index, first | 1U << bits, bits);
    return qc_merge_values(run, bit, high, choose_element(run, array, index, first, bits));
}

/* If the elements that an index can reach are each lane's copy of one value, that value. */
static qc_term gathered_from(const qc_run *run, qc_value array, qc_term index) {
    const qc_node *range = qc_node_of(run->terms, index);
    if (array.type.width > 64 || qc_largest(range) >= array.type.count || range->operation == QC_CONSTANT)
        return QC_NO_TERM;
    qc_term source = qc_node_of(run->terms, array.elements[range->ones].bits.low)->operands[0];
    for (uint64_t i = range->ones; i <= qc_largest(range); i++) {
        const qc_node *element = qc_node_of(run->terms, array.elements[i].bits.low);
        if (element->operation != QC_READ_LANE || element->operands[0] != source ||
            !qc_is(run->terms, element->operands[1], i))
            return QC_NO_TERM;
    }
    return source;
}

static qc_value read_element(qc_run *run, qc_value array, qc_expression *expression) {
    if (expression->kind != QC_EXPRESSION_INDEX)
        return qc_reject(run, "an array cannot be sliced");
    qc_term index = qc_evaluate_range(run, expression).offset, source = gathered_from(run, array, index);
    uint64_t known;
    if (source)
        return qc_typed(array.elements[0].type,
                        qc_wide_of(run->terms, qc_binary(run->terms, QC_READ_LANE, source, index)));
    if (qc_is_constant(run->terms, index, &known) && known < array.type.count)
        return array.elements[known];
    return choose_element(run, array, index, 0, 32);
}

qc_value qc_evaluate_subscript(qc_run *run, qc_expression *expression) {
    qc_value base;
    if (qc_is_lane_register(run, expression))
        return qc_read_lane_register(run, expression);
    if (read_accessor(run, expression, 32, &base))
        return base;
    base = qc_evaluate_chain(run, expression->subscript.base);
    if (base.type.count)
        return read_element(run, base, expression);
    qc_bit_range range = qc_evaluate_range(run, expression);
    qc_type type = qc_integer_type(QC_TYPE_BITS, range.width);
    if (base.type.kind == QC_TYPE_NONE && run->peeking)
        return qc_unknown(run, type, &qc_unassigned_bits);
    /* It could be an array or a memory, so neither its end nor the width of an element is known. */
    if (base.undefined && !run->peeking) {
        bool is_element = expression->kind == QC_EXPRESSION_INDEX;
        qc_value part = qc_unknown(run, is_element ? base.type : type, base.undefined);
        part.undefined = is_element ? base.undefined : NULL;
        part.shapeless = is_element && base.shapeless;
        return part;
    }
    base = qc_number(run, base);
    qc_node offset = *qc_node_of(run->terms, range.offset);
    if (offset.ones + range.width > base.type.width && !run->peeking)
        qc_warn(run, (qc_warning){.kind = QC_WARNING_SLICE_RANGE, .width = base.type.width},
                qc_format(run->arena, "this reads past the %u bits of its value", base.type.width));
    if (base.located && qc_is_operand(base.location) && range.offset == qc_lane(run->terms) && run->measuring)
        run->result->signature.operands[base.location].mask |= base.low == 0 && base.extent >= 64;
    qc_wide bits = qc_wide_extract_at(run->terms, base.bits, range.offset, range.width);
    qc_value part = qc_typed(type, range.reversed ? qc_wide_reverse(run->terms, bits) : bits);
    uint64_t reach = qc_largest(&offset) - offset.ones + range.width;
    /* A subscript that could be anything stays inside the view that it is on, or else the first register. */
    if (reach > base.extent)
        reach = base.extent == QC_WIDEST_OPERAND ? 32 : base.extent;
    return locate(part, base, offset.ones, (unsigned)reach);
}
