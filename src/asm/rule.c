/* Compiles a rule's tree to nodes in which every name is a place in the instruction or in the slots, so that
 * a wrong name is found when the decoder is made, and running a rule cannot fail. */
#include "asm/rule.h"

#include <string.h>

typedef enum { NUMBER, BITS, SLOT, SIGN_EXTEND, BINARY, CHOICE, ASSIGN, SEQUENCE } rule_kind;
typedef enum { IN_FORMAT, IN_LITERAL, IN_EXTENSION } word_role;

struct qc_decode_rule {
    rule_kind kind;
    qc_operator operation;
    word_role role;
    unsigned low, width; /* of BITS, or of the bits that ASSIGN changes; a width of 0 is unknown, or all */
    int64_t number;
    size_t slot; /* an offset in qc_slots */
    const qc_decode_rule *first, *second, *third;
};

typedef struct {
    qc_arena *arena;
    const qc_rule_scope *scope;
    qc_diagnostics *diagnostics;
} compiler;

#define QUOTED(name) #name,
static const char *const property_names[] = {QC_PROPERTIES(QUOTED)};
static const char *const setting_names[] = {QC_SETTINGS(QUOTED)};

static const struct {
    const char *name;
    int value;
} constants[] = {
    {"NONE", QC_CODE_NONE},           {"VGPR", QC_CODE_VGPR},           {"ACCVGPR", QC_CODE_ACCVGPR},
    {"IMMEDIATE", QC_CODE_IMMEDIATE}, {"VCC_LO", QC_SGPR_VCC},          {"WITH_DPP16", QC_EXTENSION_DPP16},
    {"WITH_DPP8", QC_EXTENSION_DPP8}, {"WITH_SDWA", QC_EXTENSION_SDWA},
};

const qc_field *qc_encoding_field(const qc_encoding *encoding, const char *name) {
    for (size_t i = encoding->fields.count; i-- > 0;)
        if (qc_equal(encoding->fields.items[i].name, name))
            return &encoding->fields.items[i];
    return NULL;
}

uint32_t qc_instruction_bits(const uint32_t *words, unsigned low, unsigned width) {
    uint64_t pair = words[low / 32];
    if (low % 32 + width > 32)
        pair |= (uint64_t)words[low / 32 + 1] << 32;
    return (uint32_t)(pair >> low % 32 & ((UINT64_C(1) << width) - 1));
}

/* ---- Compiling ---- */

static const qc_decode_rule *make(const compiler *c, qc_decode_rule rule) {
    return qc_copy(c->arena, &rule, sizeof rule);
}

static const qc_decode_rule *number(const compiler *c, int64_t value) {
    return make(c, (qc_decode_rule){NUMBER, .number = value});
}

static const qc_decode_rule *binary(const compiler *c, qc_operator operation, const qc_decode_rule *a,
                                    const qc_decode_rule *b) {
    return make(c, (qc_decode_rule){BINARY, operation, .first = a, .second = b});
}

/* Compiling goes on with a stand-in, and the caller sees the count of errors. */
static const qc_decode_rule *refuse(const compiler *c, qc_place place, const char *why) {
    qc_error_at(c->diagnostics, place, "in a rule for %s: %s", c->scope->encoding->name, why);
    return number(c, 0);
}

static bool find_name(const char *const *names, size_t count, const char *name, size_t *index) {
    for (*index = 0; *index < count; ++*index)
        if (qc_equal(names[*index], name))
            return true;
    return false;
}

/* SETTING, FIELD, OPERAND or OPERAND.PROPERTY. */
static bool find_slot(const qc_expression *expression, size_t *slot) {
    size_t index = QC_PROPERTY_CODE;
    bool has_property = expression->kind == QC_EXPRESSION_MEMBER;
    if (has_property && !find_name(property_names, QC_PROPERTY_COUNT, expression->member.name, &index))
        return false;
    const qc_expression *base = has_property ? expression->member.base : expression;
    qc_location location;
    if (base->kind != QC_EXPRESSION_NAME)
        return false;
    if (!qc_location_named(base->name, &location)) {
        bool found = !has_property && find_name(setting_names, QC_SETTING_COUNT, base->name, &index);
        *slot = offsetof(qc_slots, settings) + index * sizeof(int64_t);
        return found;
    }
    if ((int)location < QC_OPERAND_COUNT) {
        *slot =
            offsetof(qc_slots, operands) + ((size_t)location * QC_PROPERTY_COUNT + index) * sizeof(int64_t);
        return true;
    }
    *slot = offsetof(qc_slots, fields) + location * sizeof(int64_t);
    return !has_property && qc_locations[location].kind == QC_LOCATION_FIELD;
}

static const qc_decode_rule *field_bits(const compiler *c, qc_place place, const qc_field *field,
                                        word_role role) {
    if (field->high - field->low >= 32 || (role == IN_EXTENSION && field->low / 32 != field->high / 32))
        return refuse(c, place, "the field is wider than a word");
    unsigned low = role == IN_FORMAT ? field->low : c->scope->words * 32 + field->low % 32;
    return make(c, (qc_decode_rule){BITS, .role = role, .low = low, .width = field->high - field->low + 1});
}

static const qc_decode_rule *compile_name(const compiler *c, const qc_expression *expression) {
    const qc_field *field = qc_encoding_field(c->scope->encoding, expression->name);
    if (field)
        return field_bits(c, expression->place, field, IN_FORMAT);
    if (qc_equal(expression->name, "LITERAL"))
        return field_bits(c, expression->place, &(qc_field){.high = 31}, IN_LITERAL);
    for (size_t i = 0; i < QC_COUNT(constants); i++)
        if (qc_equal(constants[i].name, expression->name))
            return number(c, constants[i].value);
    size_t slot;
    if (find_slot(expression, &slot) && slot >= offsetof(qc_slots, settings))
        return make(c, (qc_decode_rule){SLOT, .slot = slot});
    return refuse(c, expression->place, "the encoding has no such field");
}

/* OPERAND.PROPERTY, or EXTENSION.FIELD. */
static const qc_decode_rule *compile_member(const compiler *c, const qc_expression *expression) {
    size_t slot;
    if (find_slot(expression, &slot))
        return make(c, (qc_decode_rule){SLOT, .slot = slot});
    const qc_expression *base = expression->member.base;
    for (size_t i = 0; base->kind == QC_EXPRESSION_NAME && i < c->scope->manual->encodings.count; i++) {
        const qc_encoding *extension = &c->scope->manual->encodings.items[i];
        const qc_field *field = qc_equal(extension->name, base->name)
                                    ? qc_encoding_field(extension, expression->member.name)
                                    : NULL;
        if (field)
            return field_bits(c, expression->place, field, IN_EXTENSION);
    }
    return refuse(c, expression->place, "this is neither an operand's property nor an extension's field");
}

/* The bits that x[bit] or x[high : low] names, if they are numbers below `limit`. */
static bool find_range(const qc_expression *expression, unsigned limit, unsigned *low, unsigned *width) {
    const qc_expression *first = expression->subscript.first;
    const qc_expression *second =
        expression->kind == QC_EXPRESSION_SLICE ? expression->subscript.second : first;
    if (first->kind != QC_EXPRESSION_NUMBER || second->kind != QC_EXPRESSION_NUMBER ||
        first->number.words[0] >= limit || second->number.words[0] > first->number.words[0])
        return false;
    *low = (unsigned)second->number.words[0];
    *width = (unsigned)first->number.words[0] - *low + 1;
    return true;
}

static const qc_decode_rule *compile(const compiler *c, const qc_expression *expression);

static const qc_decode_rule *compile_slice(const compiler *c, const qc_expression *expression) {
    qc_decode_rule bits = *compile(c, expression->subscript.base);
    unsigned low;
    if (bits.kind != BITS || !find_range(expression, bits.width, &low, &bits.width))
        return refuse(c, expression->place, "a slice takes constant bits of a field");
    bits.low += low;
    return make(c, bits);
}

static const qc_decode_rule *compile_concatenation(const compiler *c, const qc_expression *expression) {
    qc_decode_rule whole = {NUMBER, .number = 0};
    for (size_t i = 0; i < expression->parts.count; i++) {
        const qc_decode_rule *part = compile(c, expression->parts.items[i]);
        unsigned width = whole.width + part->width;
        if (part->width == 0 || width > 32)
            return refuse(c, expression->place, "braces join fields, up to 32 bits");
        const qc_decode_rule *above =
            binary(c, QC_OPERATOR_TIMES, make(c, whole), number(c, INT64_C(1) << part->width));
        whole = (qc_decode_rule){BINARY, QC_OPERATOR_PLUS, .width = width, .first = above, .second = part};
    }
    return make(c, whole);
}

static const qc_decode_rule *compile_call(const compiler *c, const qc_expression *expression) {
    const qc_decode_rule *argument =
        qc_equal(expression->call.name, "signext") && expression->call.arguments.count == 1
            ? compile(c, expression->call.arguments.items[0])
            : NULL;
    if (!argument || argument->width == 0)
        return refuse(c, expression->place, "the only call is signext(FIELD)");
    return make(c, (qc_decode_rule){SIGN_EXTEND, .first = argument});
}

static const qc_decode_rule *compile_binary(const compiler *c, const qc_expression *expression) {
    const qc_decode_rule *left = compile(c, expression->binary.left),
                         *right = compile(c, expression->binary.right);
    switch (expression->binary.operation) {
    case QC_OPERATOR_LOGICAL_OR:
        return make(c, (qc_decode_rule){CHOICE, .first = left, .second = left, .third = right});
    case QC_OPERATOR_LOGICAL_AND:
        return make(c, (qc_decode_rule){CHOICE, .first = left, .second = right, .third = left});
    case QC_OPERATOR_EQUAL:
    case QC_OPERATOR_NOT_EQUAL:
    case QC_OPERATOR_LESS:
    case QC_OPERATOR_GREATER_EQUAL:
    case QC_OPERATOR_PLUS:
    case QC_OPERATOR_MINUS:
    case QC_OPERATOR_TIMES: return binary(c, expression->binary.operation, left, right);
    default: return refuse(c, expression->place, "the operators are ! && || == != < >= + - * and ?:");
    }
}

static const qc_decode_rule *compile(const compiler *c, const qc_expression *expression) {
    switch (expression->kind) {
    case QC_EXPRESSION_NUMBER:
        if (qc_type_is_integer(expression->number.type))
            return number(c, (int64_t)expression->number.words[0]);
        break;
    case QC_EXPRESSION_NAME: return compile_name(c, expression);
    case QC_EXPRESSION_GROUP: return compile(c, expression->group);
    case QC_EXPRESSION_UNARY:
        if (expression->unary.operation == QC_OPERATOR_LOGICAL_NOT)
            return binary(c, QC_OPERATOR_EQUAL, compile(c, expression->unary.operand), number(c, 0));
        break;
    case QC_EXPRESSION_BINARY: return compile_binary(c, expression);
    case QC_EXPRESSION_CONDITIONAL:
        return make(c, (qc_decode_rule){CHOICE, .first = compile(c, expression->conditional.condition),
                                        .second = compile(c, expression->conditional.then),
                                        .third = compile(c, expression->conditional.otherwise)});
    case QC_EXPRESSION_CALL: return compile_call(c, expression);
    case QC_EXPRESSION_MEMBER: return compile_member(c, expression);
    case QC_EXPRESSION_INDEX:
    case QC_EXPRESSION_SLICE: return compile_slice(c, expression);
    case QC_EXPRESSION_CONCATENATION: return compile_concatenation(c, expression);
    case QC_EXPRESSION_STRING:
    case QC_EXPRESSION_CAST:
    case QC_EXPRESSION_PART:
    case QC_EXPRESSION_LAMBDA: break;
    }
    return refuse(c, expression->place, "rules have no such expression");
}

static const qc_decode_rule *compile_assignment(const compiler *c, const qc_statement *statement) {
    const qc_decode_rule *value = compile(c, statement->assignment.value);
    for (size_t i = statement->assignment.targets.count; i-- > 0;) {
        const qc_expression *target = statement->assignment.targets.items[i];
        qc_decode_rule assign = {ASSIGN, .first = value};
        bool is_part = target->kind == QC_EXPRESSION_INDEX || target->kind == QC_EXPRESSION_SLICE;
        if ((is_part && !find_range(target, 32, &assign.low, &assign.width)) ||
            !find_slot(is_part ? target->subscript.base : target, &assign.slot))
            return refuse(c, target->place, "this is not an operand, a field or a setting");
        value = make(c, assign);
    }
    return value;
}

static const qc_decode_rule *compile_body(const compiler *c, const qc_body *body);

static const qc_decode_rule *compile_statement(const compiler *c, const qc_statement *statement) {
    if (statement->kind == QC_STATEMENT_ASSIGNMENT && !statement->assignment.compound)
        return compile_assignment(c, statement);
    if (statement->kind != QC_STATEMENT_IF)
        return refuse(c, statement->place, "rules have only '=' and 'if'");
    const qc_decode_rule *rest = number(c, 0);
    for (size_t i = statement->arms.count; i-- > 0;) {
        const qc_arm *arm = &statement->arms.items[i];
        const qc_decode_rule *body = compile_body(c, &arm->body);
        rest = arm->condition
                   ? make(c, (qc_decode_rule){CHOICE, .first = compile(c, arm->condition), body, rest})
                   : body;
    }
    return rest;
}

static const qc_decode_rule *compile_body(const compiler *c, const qc_body *body) {
    const qc_decode_rule *rest = number(c, 0);
    for (size_t i = body->statements.count; i-- > 0;)
        rest = make(
            c, (qc_decode_rule){SEQUENCE, .first = compile_statement(c, body->statements.items[i]), rest});
    return rest;
}

const qc_decode_rule *qc_rule_compile(qc_arena *arena, const qc_rule_scope *scope, const qc_body *body,
                                      qc_diagnostics *diagnostics) {
    size_t errors = diagnostics->errors;
    const qc_decode_rule *rule = compile_body(&(compiler){arena, scope, diagnostics}, body);
    return diagnostics->errors == errors ? rule : NULL;
}

/* ---- Running ---- */

static int64_t operate(qc_operator operation, int64_t a, int64_t b) {
    switch (operation) {
    case QC_OPERATOR_EQUAL: return a == b;
    case QC_OPERATOR_NOT_EQUAL: return a != b;
    case QC_OPERATOR_LESS: return a < b;
    case QC_OPERATOR_GREATER_EQUAL: return a >= b;
    case QC_OPERATOR_PLUS: return (int64_t)((uint64_t)a + (uint64_t)b);
    case QC_OPERATOR_MINUS: return (int64_t)((uint64_t)a - (uint64_t)b);
    default: return (int64_t)((uint64_t)a * (uint64_t)b);
    }
}

static uint64_t read_slot(const qc_decode_rule *rule, const qc_slots *slots) {
    uint64_t value;
    memcpy(&value, (const char *)slots + rule->slot, sizeof value);
    return value;
}

static int64_t run(const qc_decode_rule *rule, qc_slots *slots) {
    switch (rule->kind) {
    case NUMBER: return rule->number;
    case BITS:
        slots->extended |= rule->role == IN_EXTENSION;
        if (rule->role != IN_FORMAT)
            slots->settings[QC_SETTING_EXTRA_WORDS] = 1;
        return qc_instruction_bits(slots->words, rule->low, rule->width);
    case SLOT: return (int64_t)read_slot(rule, slots);
    case SIGN_EXTEND: {
        int64_t sign = INT64_C(1) << (rule->first->width - 1);
        return (run(rule->first, slots) ^ sign) - sign;
    }
    case BINARY: return operate(rule->operation, run(rule->first, slots), run(rule->second, slots));
    case CHOICE: return run(run(rule->first, slots) ? rule->second : rule->third, slots);
    case ASSIGN: {
        uint64_t value = (uint64_t)run(rule->first, slots);
        uint64_t mask = rule->width ? ((UINT64_C(1) << rule->width) - 1) << rule->low : UINT64_MAX;
        uint64_t merged = (read_slot(rule, slots) & ~mask) | (value << rule->low & mask);
        memcpy((char *)slots + rule->slot, &merged, sizeof merged);
        return (int64_t)value;
    }
    case SEQUENCE:
        for (; rule->kind == SEQUENCE; rule = rule->second)
            run(rule->first, slots);
        break;
    }
    return 0;
}

void qc_rule_run(const qc_decode_rule *rule, qc_slots *slots) {
    run(rule, slots);
}
