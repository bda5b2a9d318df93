/* A term is encoded once for each place it is seen from: a lane, whose number is itself a formula, or one
 * call of a function. A ballot sees its operand from every lane, and a read of a lane from the lane that it
 * names. Inputs are variables, or functions of the lane, and each space is a function from addresses to
 * bytes. */
#include "smt/encode.h"

#include <inttypes.h>

#include "base/guard.h"
#include "base/random.h"
#include "ir/build.h"

/* At most one of the two pointers is set. */
typedef struct {
    qc_term term;
    Z3_ast lane;
    const Z3_ast *parameters;
} view;

typedef struct qc_encoded {
    view of;
    Z3_ast formula;
} encoded;

typedef QC_LIST(view) view_stack;

static encoded *slot_for(const qc_encoder *encoder, view of) {
    for (uint64_t hash = qc_mix((uintptr_t)of.lane + (uintptr_t)of.parameters + ((uint64_t)of.term << 36));;
         hash++) {
        encoded *slot = &encoder->slots[hash & (encoder->slot_count - 1)];
        if (!slot->formula ||
            (slot->of.term == of.term && slot->of.lane == of.lane && slot->of.parameters == of.parameters))
            return slot;
    }
}

static void make_room(qc_encoder *encoder) {
    if (encoder->count * 2 < encoder->slot_count)
        return;
    const encoded *old = encoder->slots;
    size_t old_count = encoder->slot_count;
    encoder->slot_count = old_count ? old_count * 4 : 256;
    encoder->slots = QC_NEW_ARRAY(encoder->arena, encoded, encoder->slot_count);
    for (size_t i = 0; i < old_count; i++)
        if (old[i].formula)
            *slot_for(encoder, old[i].of) = old[i];
}

/* A formula that has been made. Otherwise NULL, and the view is pushed. */
static Z3_ast need(qc_encoder *encoder, view_stack *stack, view of) {
    if (!qc_node_of(encoder->terms, of.term)->varying)
        of.lane = NULL;
    Z3_ast formula = slot_for(encoder, of)->formula;
    if (!formula)
        QC_PUSH(encoder->arena, stack, of);
    return formula;
}

static Z3_ast encode_view(qc_encoder *encoder, view root);

static Z3_ast encode_input(qc_encoder *encoder, view of, const qc_node *node) {
    const char *name = qc_format(encoder->arena, "%s.%u%s", qc_locations[qc_input_location(node)].name,
                                 qc_input_word(node), node->varying ? ".lanes" : "");
    return qc_z3_unknown(encoder, name, node->width, &of.lane, node->varying && encoder->crosses[of.term]);
}

static Z3_ast encode_load(qc_encoder *encoder, const qc_node *node, Z3_ast address) {
    Z3_context z3 = encoder->z3;
    Z3_ast value = NULL;
    for (unsigned i = 0; i < node->width / 8U; i++) {
        qc_byte_read read = {qc_load_space(node), Z3_mk_bvadd(z3, address, qc_z3_number(z3, 64, i)), NULL};
        read.value = qc_z3_unknown(encoder, qc_space_name(read.space), 8, &read.address, 1);
        QC_PUSH(encoder->arena, &encoder->reads, read);
        value = value ? Z3_mk_concat(z3, read.value, value) : read.value;
    }
    return value;
}

/* A sequence's load may see its stores, which the terms do not show. Any value is allowed for it. */
static Z3_ast encode_logged_load(qc_encoder *encoder, view of, const qc_node *node) {
    encoder->abstracted = true;
    const char *name = qc_format(encoder->arena, "loaded.%" PRIu64, qc_load_serial(node));
    return qc_z3_unknown(encoder, name, node->width, &of.lane, node->varying);
}

static Z3_ast encode_ballot(qc_encoder *encoder, view_stack *stack, const qc_node *node) {
    Z3_context z3 = encoder->z3;
    Z3_ast bits[QC_MAX_LANES] = {0}, mask = NULL;
    size_t depth = stack->count;
    for (unsigned i = 0; i < node->width; i++)
        bits[i] = need(encoder, stack,
                       (view){node->operands[0], qc_z3_number(z3, qc_lane_width(encoder), i), NULL});
    for (unsigned i = 0; stack->count == depth && i < node->width; i++)
        mask = mask ? Z3_mk_concat(z3, qc_z3_bits(z3, bits[i]), mask) : qc_z3_bits(z3, bits[i]);
    return mask;
}

static Z3_ast encode_read_lane(qc_encoder *encoder, view_stack *stack, view of, const qc_node *node) {
    Z3_ast index = need(encoder, stack, (view){node->operands[1], of.lane, NULL});
    if (!index)
        return NULL;
    Z3_ast lane = qc_z3_resize(encoder->z3, index, qc_lane_width(encoder));
    uint64_t number;
    if (qc_z3_value(encoder->z3, encoder->empty, lane, false,
                    &number)) /* so that equal lanes share formulas */
        lane = qc_z3_number(encoder->z3, qc_lane_width(encoder), number);
    return need(encoder, stack, (view){node->operands[0], lane, NULL});
}

static Z3_ast encode_call(qc_encoder *encoder, view_stack *stack, view of, const qc_node *node) {
    qc_term terms[QC_MOST_ARGUMENTS];
    Z3_ast arguments[QC_MOST_ARGUMENTS] = {0};
    size_t depth = stack->count;
    unsigned count = qc_arguments_of(encoder->terms, node->operands[0], terms);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = need(encoder, stack, (view){terms[i], of.lane, of.parameters});
    if (stack->count > depth)
        return NULL;
    for (unsigned i = 0; i < count; i++)
        arguments[i] = qc_z3_bits(encoder->z3, arguments[i]);
    if (node->operation == QC_CALL && !encoder->options.abstract_calls)
        return encode_view(encoder, (view){(qc_term)node->value, NULL,
                                           qc_copy(encoder->arena, arguments, sizeof arguments)});
    encoder->abstracted |= node->operation == QC_CALL;
    const char *name = qc_format(encoder->arena, "%s.%" PRIu64 ".%u", qc_operations[node->operation].name,
                                 node->value, node->width);
    return qc_z3_unknown(encoder, name, node->width, arguments, count);
}

/* The value of an input, a load or an unknown in a concrete run, or NULL. */
static Z3_ast given_value(const qc_encoder *encoder, view of, const qc_node *node) {
    uint64_t lane = 0;
    if (node->operation == QC_UNDEFINED || node->operation == QC_OPAQUE)
        return qc_z3_number(encoder->z3, node->width, 0);
    if (node->operation != QC_INPUT && node->operation != QC_LOAD)
        return NULL;
    if (of.lane && !Z3_get_numeral_uint64(encoder->z3, of.lane, &lane))
        qc_internal_error("a lane's number is not known in a concrete run");
    return qc_z3_number(encoder->z3, node->width,
                        qc_interpreter_value(encoder->concrete, of.term, (unsigned)lane));
}

/* For an operation that needs all its operands, as the same lane sees them. */
static Z3_ast encode_in_lane(qc_encoder *encoder, view_stack *stack, view of, const qc_node *node) {
    Z3_context z3 = encoder->z3;
    Z3_ast x[QC_MOST_OPERANDS] = {0};
    size_t depth = stack->count;
    for (unsigned i = 0; i < QC_MOST_OPERANDS && node->operands[i]; i++)
        x[i] = need(encoder, stack, (view){node->operands[i], of.lane, of.parameters});
    if (stack->count > depth)
        return NULL;
    if (node->operation == QC_LOAD)
        return encode_load(encoder, node, x[0]);
    if (node->operation == QC_LANE_BIT)
        return Z3_mk_extract(z3, 0, 0,
                             Z3_mk_bvlshr(z3, x[0], qc_z3_resize(z3, of.lane, encoder->terms->lanes)));
    /* Z3 takes many seconds to find that a + b is b + a. */
    if (qc_operations[node->operation].flags & QC_COMMUTES &&
        Z3_get_ast_id(z3, x[0]) > Z3_get_ast_id(z3, x[1])) {
        Z3_ast first = x[1];
        x[1] = x[0];
        x[0] = first;
    }
    return qc_operations[node->operation].flags & QC_FLOAT ? qc_encode_float(encoder, node, x)
                                                           : qc_encode_integer(encoder, node, x);
}

/* NULL if it has pushed views that must be encoded first. */
static Z3_ast try_view(qc_encoder *encoder, view_stack *stack, view of) {
    const qc_node *node = qc_node_of(encoder->terms, of.term);
    Z3_ast given = encoder->concrete ? given_value(encoder, of, node) : NULL;
    if (given)
        return given;
    switch (node->operation) {
    case QC_CONSTANT: return qc_z3_number(encoder->z3, node->width, node->value);
    case QC_INPUT: return encode_input(encoder, of, node);
    case QC_UNDEFINED:
        return qc_z3_unknown(encoder, qc_format(encoder->arena, "undefined.%u", of.term), node->width, NULL,
                             0);
    case QC_LANE: return qc_z3_resize(encoder->z3, of.lane, 32);
    case QC_LOAD:
        if (qc_load_serial(node))
            return encode_logged_load(encoder, of, node);
        return encode_in_lane(encoder, stack, of, node);
    case QC_BALLOT: return encode_ballot(encoder, stack, node);
    case QC_READ_LANE: return encode_read_lane(encoder, stack, of, node);
    case QC_CALL:
    case QC_OPAQUE: return encode_call(encoder, stack, of, node);
    case QC_PARAMETER:
        if (of.parameters)
            return of.parameters[node->value];
        break;
    case QC_ARGUMENTS: break;
    case QC_NOT:
    case QC_AND:
    case QC_OR:
    case QC_XOR:
    case QC_ADD:
    case QC_SUBTRACT:
    case QC_MULTIPLY:
    case QC_DIVIDE:
    case QC_REMAINDER:
    case QC_SHIFT_LEFT:
    case QC_SHIFT_RIGHT:
    case QC_SHIFT_SIGNED:
    case QC_COUNT_ONES:
    case QC_LEADING_ZEROS:
    case QC_REVERSE:
    case QC_EQUAL:
    case QC_BELOW:
    case QC_LESS:
    case QC_SELECT:
    case QC_RARELY:
    case QC_EXTRACT:
    case QC_CONCATENATE:
    case QC_ZERO_EXTEND:
    case QC_SIGN_EXTEND:
    case QC_LOOKUP:
    case QC_FLOAT_ADD:
    case QC_FLOAT_MULTIPLY:
    case QC_FLOAT_DIVIDE:
    case QC_FLOAT_FMA:
    case QC_FLOAT_SQRT:
    case QC_FLOAT_INTEGRAL:
    case QC_FLOAT_CONVERT:
    case QC_FLOAT_FROM_SIGNED:
    case QC_FLOAT_FROM_UNSIGNED:
    case QC_FLOAT_TO_SIGNED:
    case QC_FLOAT_TO_UNSIGNED:
    case QC_FLOAT_EQUAL:
    case QC_FLOAT_LESS:
    case QC_FLOAT_IS_NAN:
    case QC_LANE_BIT: return encode_in_lane(encoder, stack, of, node);
    }
    qc_internal_error("a term with no value was encoded");
}

/* The stack is explicit since graphs are deep. */
static Z3_ast encode_view(qc_encoder *encoder, view root) {
    view_stack stack = {0};
    make_room(encoder);
    need(encoder, &stack, root);
    while (stack.count) {
        view top = stack.items[stack.count - 1];
        if (!slot_for(encoder, top)->formula) {
            Z3_ast formula = try_view(encoder, &stack, top);
            if (!formula) {
                Z3_error_code error = Z3_get_error_code(encoder->z3);
                if (error != Z3_OK)
                    qc_z3_fail(encoder->z3, error);
                continue;
            }
            *slot_for(encoder, top) = (encoded){top, formula};
            encoder->count++;
            make_room(encoder);
        }
        stack.count--;
    }
    return need(encoder, &stack, root);
}

Z3_ast qc_encode(qc_encoder *encoder, qc_term term, Z3_ast lane) {
    return encode_view(encoder, (view){term, lane, NULL});
}
