/* Calls: of a lambda, of a helper, of a built-in function, or of another instruction of the ISA. */
#include "lower/run.h"

qc_value qc_run_frame(qc_run *run, qc_frame *frame, const qc_body *body) {
    if (run->call_depth >= QC_DEEPEST_CALL)
        return qc_reject(run, "calls are nested past the limit of %d", QC_DEEPEST_CALL);
    qc_frame *caller = run->frame;
    qc_place place = run->place, text_place = run->text_place;
    bool peeking = run->peeking;
    run->frame = frame;
    run->peeking = false;
    run->call_depth++;
    run->helper_depth += !frame->own_text;
    size_t parameters = frame->variable_count;
    qc_run_body(run, body);
    if (frame->code == QC_CODE_PRINTED)
        qc_report_unread(run, parameters);
    run->helper_depth -= !frame->own_text;
    run->call_depth--;
    run->peeking = peeking;
    run->frame = caller;
    run->place = place;
    run->text_place = text_place;
    return run->failed ? qc_integer(run, 1) : frame->result.value;
}

static qc_value call_inline(qc_run *run, const qc_closure *closure, const qc_value *arguments, size_t count) {
    qc_frame *frame = QC_NEW(run->arena, qc_frame);
    qc_frame_init(run, frame, closure->frame, closure->frame->code);
    frame->lambda_body = &closure->lambda->lambda.body;
    for (size_t i = 0; i < count; i++)
        qc_add_parameter(run, frame, closure->lambda->lambda.parameters.items[i], arguments[i]);
    qc_value result = qc_run_frame(run, frame, frame->lambda_body);
    qc_term returned = frame->returned.value.bits.low;
    if (qc_is(run->terms, returned, 1) ||
        (!qc_type_is_integer(result.type) && !qc_type_is_float(result.type)))
        return result;
    return qc_merge_values(
        run, returned, result,
        qc_unknown(run, result.type, &(qc_value_gap){.text = "a lambda returns no value on some path"}));
}

/* A key for qc_map_find that describes a call. */
typedef QC_LIST(uint64_t) call_key;

static void add_to_key(qc_run *run, call_key *key, uint64_t word) {
    QC_PUSH(run->arena, key, word);
}

static uint64_t type_word(qc_type type) {
    return (uint64_t)type.kind << 48 | (uint64_t)type.width << 32 | (uint64_t)type.fraction << 16 |
           type.count;
}

/* Adds whether a term is a constant, and which. Returns whether it is. */
static bool add_term_to_key(qc_run *run, call_key *key, qc_term term) {
    uint64_t known = 0;
    bool is_known = qc_is_constant(run->terms, term, &known);
    add_to_key(run, key, is_known);
    if (is_known)
        add_to_key(run, key, known);
    return is_known;
}

typedef struct {
    call_key key; /* the types of the arguments, and the values of those that are constant */
    qc_term actual[QC_MOST_ARGUMENTS];
    unsigned count;
} passing;

/* The argument as the function's body sees it. A constant is built into the body. */
static qc_value formal_argument(qc_run *run, qc_value argument, passing *passed) {
    add_to_key(run, &passed->key, type_word(argument.type));
    if (argument.type.count) {
        qc_value *elements = QC_NEW_ARRAY(run->arena, qc_value, argument.type.count);
        for (unsigned i = 0; i < argument.type.count; i++)
            elements[i] = formal_argument(run, argument.elements[i], passed);
        return (qc_value){.type = argument.type, .elements = elements};
    }
    argument = qc_number(run, argument);
    qc_wide bits = qc_wide_new(run->terms, argument.type.width);
    for (unsigned i = 0; i < qc_wide_limbs(bits); i++) {
        qc_term limb = *qc_wide_limb(&argument.bits, i);
        if (!add_term_to_key(run, &passed->key, limb)) {
            if (passed->count == QC_MOST_ARGUMENTS)
                return qc_reject(run, "an outlined function takes at most %d words of 64 bits",
                                 QC_MOST_ARGUMENTS);
            passed->actual[passed->count] = limb;
            limb = qc_intern(run->terms, (qc_node){.operation = QC_PARAMETER,
                                                   .width = (unsigned char)qc_width(run->terms, limb),
                                                   .value = passed->count++});
        }
        *qc_wide_limb(&bits, i) = limb;
    }
    return qc_typed(argument.type, bits);
}

static qc_value outline(qc_run *run, const qc_closure *closure, const qc_value *formals, size_t count) {
    qc_term path = run->path;
    bool isolated = run->isolated;
    run->path = qc_constant(run->terms, 1, 1);
    run->isolated = true;
    qc_value body = qc_number(run, call_inline(run, closure, formals, count));
    run->isolated = isolated;
    run->path = path;
    for (unsigned i = 0; i < qc_wide_limbs(body.bits); i++) {
        qc_term_list used = qc_reachable(run->arena, run->terms, qc_wide_limb(&body.bits, i), 1);
        for (size_t j = 0; j < used.count; j++) {
            qc_operation operation = qc_node_of(run->terms, used.items[j])->operation;
            if (qc_has_flag(operation, QC_IMPURE))
                return qc_reject(
                    run, "an outlined function may depend only on its arguments, and this one has '%s'",
                    qc_operations[operation].name);
        }
    }
    return body;
}

static qc_value call_outlined(qc_run *run, const qc_closure *closure, const qc_value *arguments,
                              size_t count) {
    if (closure->frame != &run->corpus)
        return qc_reject(run, "only a definition of the corpus can be outlined");
    passing passed = {0};
    /* The helpers that the body calls may be others for another instruction. */
    const qc_subject *instruction = run->callee ? run->callee->subject : run->subject;
    add_to_key(run, &passed.key, (uintptr_t)closure->lambda);
    add_to_key(run, &passed.key, (uintptr_t)instruction);
    qc_value *formals = QC_NEW_ARRAY(run->arena, qc_value, count);
    for (size_t i = 0; i < count; i++)
        formals[i] = formal_argument(run, arguments[i], &passed);
    size_t key_size = passed.key.count * sizeof *passed.key.items;
    qc_value *body = qc_map_find(&run->outlines, passed.key.items, key_size);
    if (!body) {
        body = QC_NEW(run->arena, qc_value);
        *body = outline(run, closure, formals, count);
        qc_map_add(&run->outlines, passed.key.items, key_size, body);
    }
    if (qc_wide_is_constant(run->terms, body->bits) || run->failed)
        return *body;
    qc_term list = qc_arguments(run->terms, passed.actual, passed.count);
    qc_wide bits = qc_wide_new(run->terms, body->type.width);
    for (unsigned i = 0; i < qc_wide_limbs(bits); i++)
        *qc_wide_limb(&bits, i) =
            qc_make(run->terms, (qc_node){.operation = QC_CALL,
                                          .width = (unsigned char)qc_wide_limb_width(bits, i),
                                          .operands = {list},
                                          .value = *qc_wide_limb(&body->bits, i)});
    return qc_typed(body->type, bits);
}

/* Where the type that a call gives is kept. It is empty if this run keeps none. */
static call_key type_key(qc_run *run, const void *callee, const qc_value *arguments, size_t count) {
    call_key key = {0};
    /* In an instance, a helper's type may follow from the operands' types too. */
    bool is_instance = run->subject->entry && run->subject->entry->generic;
    if (!run->checking || !run->options->helper_types || run->helper_depth > 0 || is_instance)
        return key;
    add_to_key(run, &key, (uintptr_t)callee);
    add_to_key(run, &key, count);
    for (size_t i = 0; i < count; i++) {
        qc_type type = arguments[i].type;
        if ((!qc_type_is_integer(type) && !qc_type_is_float(type)) ||
            (type.width > 64 && qc_wide_is_constant(run->terms, arguments[i].bits)))
            return (call_key){0};
        add_to_key(run, &key, type_word(type));
        add_term_to_key(run, &key, arguments[i].bits.low);
    }
    for (const char *letter = run->subject->format; *letter; letter++)
        add_to_key(run, &key, (unsigned char)*letter);
    return key;
}

static bool recall_type(qc_run *run, call_key key, qc_value *result) {
    if (key.count == 0)
        return false;
    const qc_type *type = qc_map_find(run->options->helper_types, key.items, key.count * sizeof *key.items);
    *result = (qc_value){0};
    if (type && type->kind != QC_TYPE_NONE)
        *result = qc_unknown(run, *type, NULL);
    return type != NULL;
}

/* A constant is not kept, since a width may depend on it. */
static qc_value keep_type(qc_run *run, call_key key, qc_value result) {
    qc_map *types = run->options->helper_types;
    bool is_number = qc_type_is_integer(result.type) || qc_type_is_float(result.type);
    if (key.count && !run->failed &&
        (is_number ? !qc_wide_is_constant(run->terms, result.bits) : result.type.kind == QC_TYPE_NONE))
        qc_map_add(types, key.items, key.count * sizeof *key.items,
                   qc_copy(types->arena, &result.type, sizeof result.type));
    return result;
}

qc_value qc_call_function(qc_run *run, qc_value function, const qc_value *arguments, size_t count) {
    if (function.type.kind != QC_TYPE_FUNCTION)
        return qc_reject(run, "%s cannot be called", qc_type_name(run->arena, function.type));
    const qc_closure *closure = function.function;
    size_t wanted = closure->lambda->lambda.parameters.count;
    if (wanted != count)
        return qc_reject(run, "this takes %zu argument%s, not %zu", wanted, wanted == 1 ? "" : "s", count);
    if (closure->outlined && !run->checking)
        return call_outlined(run, closure, arguments, count);
    call_key key = {0};
    if (closure->frame == &run->corpus)
        key = type_key(run, closure->lambda, arguments, count);
    qc_value result;
    return recall_type(run, key, &result) ? result
                                          : keep_type(run, key, call_inline(run, closure, arguments, count));
}

qc_value qc_call_hook(qc_run *run, const char *name, const qc_value *arguments, size_t count) {
    return qc_call_function(run, qc_setting(run, name), arguments, count);
}

static qc_value call_by_name(qc_run *run, qc_expression *call, const char *name, const qc_value *arguments,
                             size_t count) {
    qc_variable *variable = qc_find_variable(run->frame, name);
    if (variable && variable->value.type.kind == QC_TYPE_FUNCTION) {
        variable->used = true;
        return qc_call_function(run, variable->value, arguments, count);
    }
    /* The C dialect has helpers of its own, so that its `exp` need not be the prelude's. */
    const qc_definition *definition =
        call->dialect == QC_DIALECT_C ? qc_find_definition(run, qc_format(run->arena, "c.%s", name)) : NULL;
    if (!definition)
        definition = qc_find_definition(run, name);
    if (definition && run->frame->code != QC_CODE_CORPUS)
        qc_remember(run, &run->result->helpers, name);
    if (definition)
        return qc_call_function(run, qc_evaluate_definition(run, definition), arguments, count);
    qc_value result;
    if (qc_call_builtin(run, name, arguments, count, &result))
        return result;
    const qc_entry *entry = qc_isa_find(run->subject->isa, name);
    if (entry && !entry->operands.count) {
        call_key key = type_key(run, entry, arguments, count);
        if (recall_type(run, key, &result))
            return result;
        return keep_type(run, key, qc_call_instruction(run, entry, arguments, count));
    }
    const char *respelt = qc_respell(run, name);
    if (respelt && qc_find_definition(run, respelt)) {
        qc_record_respelling(run, call, respelt);
        return call_by_name(run, call, respelt, arguments, count);
    }
    run->unknown_calls++;
    return qc_undefined_name(run, QC_WARNING_UNDEFINED_HELPER, name);
}

qc_value qc_evaluate_call(qc_run *run, qc_expression *expression) {
    qc_value few[4];
    size_t count = expression->call.arguments.count;
    qc_value *arguments = count <= QC_COUNT(few) ? few : QC_NEW_ARRAY(run->arena, qc_value, count);
    for (size_t i = 0; i < count; i++)
        arguments[i] = qc_evaluate_expression(run, expression->call.arguments.items[i]);
    return run->failed ? qc_integer(run, 1)
                       : call_by_name(run, expression, expression->call.name, arguments, count);
}
