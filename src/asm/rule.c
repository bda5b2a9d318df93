/* Compiles a rule's tree to nodes in which every name is a place in the instruction or in the slots, so that
 * a wrong name is found when the decoder is made, and running a rule cannot fail. */
#include "asm/rule.h"

#include "isa/subject.h"

_Static_assert(QC_INSTRUCTION_WORDS == QC_LONGEST_INSTRUCTION_BITS / 32 + 1, "rules reach every field");

/* A node's place in the list. */
typedef uint32_t rule;

typedef struct {
    qc_arena *arena;
    qc_decode_rules *rules;
    const qc_rule_scope *scope;
    qc_diagnostics *diagnostics;
} compiler;

#define QUOTED(name) #name,
static const char *const property_names[] = {QC_PROPERTIES(QUOTED)};
static const char *const setting_names[] = {QC_SETTINGS(QUOTED)};
#define QUOTED_FIELD(name, member, type, bits, initial) #name,
static const char *const field_names[] = {QC_FIELDS(QUOTED_FIELD)};

static const struct {
    const char *name;
    int value;
} constants[] = {
    {"NONE", QC_CODE_NONE},           {"VGPR", QC_CODE_VGPR},  {"ACCVGPR", QC_CODE_ACCVGPR},
    {"IMMEDIATE", QC_CODE_IMMEDIATE}, {"VCC_LO", QC_SGPR_VCC},
};

const qc_field *qc_encoding_field(const qc_encoding *encoding, const char *name) {
    for (size_t i = encoding->fields.count; i-- > 0;)
        if (qc_equal(encoding->fields.items[i].name, name))
            return &encoding->fields.items[i];
    return NULL;
}

static rule make(const compiler *c, qc_rule_node node) {
    QC_PUSH(c->arena, &c->rules->nodes, node);
    return (rule)c->rules->nodes.count - 1;
}

static qc_rule_node node_of(const compiler *c, rule made) {
    return c->rules->nodes.items[made];
}

static rule number(const compiler *c, int64_t value) {
    return make(c, (qc_rule_node){.kind = QC_RULE_NUMBER, .number = value});
}

static rule slot_value(const compiler *c, size_t slot) {
    return make(c, (qc_rule_node){.kind = QC_RULE_SLOT, .number = (int64_t)slot});
}

static rule binary(const compiler *c, qc_rule_kind kind, rule a, rule b) {
    return make(c, (qc_rule_node){.kind = (uint8_t)kind, .first = a, .second = b});
}

static rule choice(const compiler *c, rule condition, rule then, rule otherwise) {
    return make(
        c, (qc_rule_node){.kind = QC_RULE_CHOICE, .first = condition, .second = then, .third = otherwise});
}

/* Compiling goes on with a stand-in, and the caller sees the count of errors. */
static rule refuse(const compiler *c, qc_place place, const char *why) {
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
    if (base->kind != QC_EXPRESSION_NAME)
        return false;
    qc_location location;
    if (qc_location_named(base->name, &location) && qc_is_operand(location))
        *slot = (size_t)location * QC_PROPERTY_COUNT + index;
    else if (!has_property && find_name(field_names, QC_FIELD_SLOT_COUNT, base->name, &index))
        *slot = QC_FIRST_FIELD_SLOT + index;
    else if (!has_property && find_name(setting_names, QC_SETTING_COUNT, base->name, &index))
        *slot = QC_FIRST_SETTING_SLOT + index;
    else
        return false;
    return true;
}

static rule field_bits(const compiler *c, qc_place place, const qc_field *field, qc_rule_kind kind) {
    if (field->high - field->low >= 32 ||
        (kind == QC_RULE_EXTENSION_BITS && field->low / 32 != field->high / 32))
        return refuse(c, place, "the field is wider than a word");
    unsigned low = kind == QC_RULE_BITS ? field->low : c->scope->words * 32 + field->low % 32;
    return make(c, (qc_rule_node){.kind = (uint8_t)kind,
                                  .low = (uint16_t)low,
                                  .width = (uint8_t)(field->high - field->low + 1)});
}

static rule compile(const compiler *c, const qc_expression *expression);

static rule compile_name(const compiler *c, const qc_expression *expression) {
    const qc_field *field = qc_encoding_field(c->scope->encoding, expression->name);
    if (field)
        return field_bits(c, expression->place, field, QC_RULE_BITS);
    if (qc_equal(expression->name, "LITERAL"))
        return field_bits(c, expression->place, &(qc_field){.high = 31}, QC_RULE_LITERAL_BITS);
    for (size_t i = 0; i < QC_COUNT(constants); i++)
        if (qc_equal(constants[i].name, expression->name))
            return number(c, constants[i].value);
    size_t slot;
    bool is_slot = find_slot(expression, &slot);
    if (is_slot && slot >= QC_FIRST_SETTING_SLOT)
        return slot_value(c, slot);
    const qc_subject any_opcode = {.isa = c->scope->isa, .name = "", .format = c->scope->encoding->name};
    const qc_definition *definition = is_slot ? NULL : qc_definition_for(&any_opcode, expression->name);
    if (definition && definition->value->kind == QC_EXPRESSION_NUMBER)
        return compile(c, definition->value);
    return refuse(c, expression->place, "the encoding has no such field");
}

static void note_extension(const compiler *c, const qc_encoding *extension) {
    for (size_t i = 0; i < c->rules->extensions.count; i++)
        if (c->rules->extensions.items[i] == extension)
            return;
    QC_PUSH(c->arena, &c->rules->extensions, extension);
}

/* OPERAND.PROPERTY, or EXTENSION.FIELD. */
static rule compile_member(const compiler *c, const qc_expression *expression) {
    size_t slot;
    if (find_slot(expression, &slot))
        return slot_value(c, slot);
    const qc_expression *base = expression->member.base;
    const qc_manual *manual = c->scope->isa->manual;
    for (size_t i = 0; base->kind == QC_EXPRESSION_NAME && i < manual->encodings.count; i++) {
        const qc_encoding *extension = &manual->encodings.items[i];
        if (!qc_equal(extension->name, base->name))
            continue;
        const qc_field *field = qc_encoding_field(extension, expression->member.name);
        if (!field)
            continue;
        note_extension(c, extension);
        return field_bits(c, expression->place, field, QC_RULE_EXTENSION_BITS);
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

static bool is_bits(qc_rule_node node) {
    return node.kind == QC_RULE_BITS || node.kind == QC_RULE_LITERAL_BITS ||
           node.kind == QC_RULE_EXTENSION_BITS;
}

static rule compile_slice(const compiler *c, const qc_expression *expression) {
    qc_rule_node bits = node_of(c, compile(c, expression->subscript.base));
    unsigned low, width;
    if (!is_bits(bits) || !find_range(expression, bits.width, &low, &width))
        return refuse(c, expression->place, "a slice takes constant bits of a field");
    bits.low = (uint16_t)(bits.low + low);
    bits.width = (uint8_t)width;
    return make(c, bits);
}

static rule compile_concatenation(const compiler *c, const qc_expression *expression) {
    rule whole = number(c, 0);
    for (size_t i = 0; i < expression->parts.count; i++) {
        rule part = compile(c, expression->parts.items[i]);
        unsigned part_width = node_of(c, part).width, width = node_of(c, whole).width + part_width;
        if (part_width == 0 || width > 32)
            return refuse(c, expression->place, "braces join fields, up to 32 bits");
        rule above = binary(c, QC_RULE_TIMES, whole, number(c, INT64_C(1) << part_width));
        whole = make(
            c, (qc_rule_node){.kind = QC_RULE_PLUS, .width = (uint8_t)width, .first = above, .second = part});
    }
    return whole;
}

static rule compile_call(const compiler *c, const qc_expression *expression) {
    if (qc_equal(expression->call.name, "signext") && expression->call.arguments.count == 1) {
        rule argument = compile(c, expression->call.arguments.items[0]);
        if (node_of(c, argument).width)
            return make(c, (qc_rule_node){.kind = QC_RULE_SIGN_EXTEND, .first = argument});
    }
    return refuse(c, expression->place, "the only call is signext(FIELD)");
}

static rule compile_binary(const compiler *c, const qc_expression *expression) {
    rule left = compile(c, expression->binary.left), right = compile(c, expression->binary.right);
    switch (expression->binary.operation) {
    case QC_OPERATOR_LOGICAL_OR: return choice(c, left, left, right);
    case QC_OPERATOR_LOGICAL_AND: return choice(c, left, right, number(c, 0));
    case QC_OPERATOR_EQUAL: return binary(c, QC_RULE_EQUAL, left, right);
    case QC_OPERATOR_NOT_EQUAL: return binary(c, QC_RULE_NOT_EQUAL, left, right);
    case QC_OPERATOR_LESS: return binary(c, QC_RULE_LESS, left, right);
    case QC_OPERATOR_GREATER_EQUAL: return binary(c, QC_RULE_GREATER_EQUAL, left, right);
    case QC_OPERATOR_PLUS: return binary(c, QC_RULE_PLUS, left, right);
    case QC_OPERATOR_MINUS: return binary(c, QC_RULE_MINUS, left, right);
    case QC_OPERATOR_TIMES: return binary(c, QC_RULE_TIMES, left, right);
    default: return refuse(c, expression->place, "the operators are ! && || == != < >= + - * and ?:");
    }
}

static rule compile_not(const compiler *c, const qc_expression *operand) {
    rule value = compile(c, operand);
    return binary(c, QC_RULE_EQUAL, value, number(c, 0));
}

static rule compile_conditional(const compiler *c, const qc_expression *expression) {
    rule condition = compile(c, expression->conditional.condition);
    rule then = compile(c, expression->conditional.then);
    return choice(c, condition, then, compile(c, expression->conditional.otherwise));
}

static rule compile(const compiler *c, const qc_expression *expression) {
    switch (expression->kind) {
    case QC_EXPRESSION_NUMBER:
        if (qc_type_is_integer(expression->number.type))
            return number(c, (int64_t)expression->number.words[0]);
        break;
    case QC_EXPRESSION_NAME: return compile_name(c, expression);
    case QC_EXPRESSION_GROUP: return compile(c, expression->group);
    case QC_EXPRESSION_UNARY:
        if (expression->unary.operation == QC_OPERATOR_LOGICAL_NOT)
            return compile_not(c, expression->unary.operand);
        break;
    case QC_EXPRESSION_BINARY: return compile_binary(c, expression);
    case QC_EXPRESSION_CONDITIONAL: return compile_conditional(c, expression);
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

static rule compile_assignment(const compiler *c, const qc_statement *statement) {
    rule value = compile(c, statement->assignment.value);
    for (size_t i = statement->assignment.targets.count; i-- > 0;) {
        const qc_expression *target = statement->assignment.targets.items[i];
        bool is_part = target->kind == QC_EXPRESSION_INDEX || target->kind == QC_EXPRESSION_SLICE;
        unsigned low = 0, width = 0;
        size_t slot;
        if ((is_part && !find_range(target, 32, &low, &width)) ||
            !find_slot(is_part ? target->subscript.base : target, &slot))
            return refuse(c, target->place, "this is not an operand, a field or a setting");
        value = make(c, (qc_rule_node){.kind = QC_RULE_ASSIGN,
                                       .number = (int64_t)slot,
                                       .first = value,
                                       .low = (uint16_t)low,
                                       .width = (uint8_t)width});
    }
    return value;
}

static rule compile_body(const compiler *c, const qc_body *body);

static rule compile_statement(const compiler *c, const qc_statement *statement) {
    if (statement->kind == QC_STATEMENT_ASSIGNMENT && !statement->assignment.compound)
        return compile_assignment(c, statement);
    if (statement->kind != QC_STATEMENT_IF)
        return refuse(c, statement->place, "rules have only '=' and 'if'");
    rule rest = number(c, 0);
    for (size_t i = statement->arms.count; i-- > 0;) {
        const qc_arm *arm = &statement->arms.items[i];
        rule body = compile_body(c, &arm->body);
        rest = arm->condition ? choice(c, compile(c, arm->condition), body, rest) : body;
    }
    return rest;
}

static rule compile_body(const compiler *c, const qc_body *body) {
    size_t count = body->statements.count;
    if (count == 0)
        return number(c, 0);
    rule rest = compile_statement(c, body->statements.items[count - 1]);
    for (size_t i = count - 1; i-- > 0;)
        rest = binary(c, QC_RULE_SEQUENCE, compile_statement(c, body->statements.items[i]), rest);
    return rest;
}

bool qc_add_rule(qc_arena *arena, qc_decode_rules *rules, const qc_rule_scope *scope, const qc_body *body,
                 qc_diagnostics *diagnostics) {
    size_t errors = diagnostics->errors;
    rule root = compile_body(&(compiler){arena, rules, scope, diagnostics}, body);
    QC_PUSH(arena, &rules->roots, root);
    return diagnostics->errors == errors;
}
