/* Walks over the tree. They recurse freely, because the parser bounds a tree's depth. */
#include "ast/ast.h"

#define SPELLING(name, spelling, strength, flags) spelling,
#define STRENGTH(name, spelling, strength, flags) strength,
#define FLAGS(name, spelling, strength, flags) flags,

const char *qc_operator_spelling(qc_operator operation) {
    static const char *const spellings[] = {QC_OPERATORS(SPELLING)};
    return spellings[operation];
}

unsigned qc_operator_strength(qc_operator operation) {
    static const unsigned char strengths[] = {QC_OPERATORS(STRENGTH)};
    return strengths[operation];
}

bool qc_operator_is(qc_operator operation, unsigned flags) {
    static const unsigned char all[] = {QC_OPERATORS(FLAGS)};
    return all[operation] & flags;
}

bool qc_is_subscript(const qc_expression *expression) {
    qc_expression_kind kind = expression->kind;
    return kind == QC_EXPRESSION_INDEX || kind == QC_EXPRESSION_SLICE || kind == QC_EXPRESSION_PART;
}

bool qc_is_field(const qc_expression *expression) {
    return expression->kind == QC_EXPRESSION_MEMBER && expression->member.type.kind == QC_TYPE_NONE;
}

qc_expression **qc_base_of(qc_expression *expression) {
    if (expression->kind == QC_EXPRESSION_MEMBER)
        return &expression->member.base;
    return qc_is_subscript(expression) ? &expression->subscript.base : NULL;
}

const char *qc_name_meant(const qc_expression *name) {
    return name->respelt ? name->respelt : name->name;
}

const char *qc_typing_name(qc_arena *arena, const qc_expression *expression) {
    switch (expression->typing) {
    case QC_UNREACHED: return "unreached";
    case QC_GENERIC: return "generic";
    case QC_TYPED: break;
    }
    return qc_type_name(arena, expression->type);
}

static void visit_list(const qc_expressions *list, qc_visitor *visit, void *context) {
    for (size_t i = 0; i < list->count; i++)
        qc_visit_expression(list->items[i], visit, context);
}

void qc_visit_expression(qc_expression *expression, qc_visitor *visit, void *context) {
    if (!expression)
        return;
    visit(expression, context);
    switch (expression->kind) {
    case QC_EXPRESSION_NUMBER:
    case QC_EXPRESSION_STRING:
    case QC_EXPRESSION_NAME: break;
    case QC_EXPRESSION_GROUP: qc_visit_expression(expression->group, visit, context); break;
    case QC_EXPRESSION_UNARY: qc_visit_expression(expression->unary.operand, visit, context); break;
    case QC_EXPRESSION_BINARY:
        qc_visit_expression(expression->binary.left, visit, context);
        qc_visit_expression(expression->binary.right, visit, context);
        break;
    case QC_EXPRESSION_CONDITIONAL:
        qc_visit_expression(expression->conditional.condition, visit, context);
        qc_visit_expression(expression->conditional.then, visit, context);
        qc_visit_expression(expression->conditional.otherwise, visit, context);
        break;
    case QC_EXPRESSION_CALL: visit_list(&expression->call.arguments, visit, context); break;
    case QC_EXPRESSION_CAST: qc_visit_expression(expression->cast.operand, visit, context); break;
    case QC_EXPRESSION_MEMBER: qc_visit_expression(expression->member.base, visit, context); break;
    case QC_EXPRESSION_INDEX:
    case QC_EXPRESSION_SLICE:
    case QC_EXPRESSION_PART:
        qc_visit_expression(expression->subscript.base, visit, context);
        qc_visit_expression(expression->subscript.first, visit, context);
        qc_visit_expression(expression->subscript.second, visit, context);
        break;
    case QC_EXPRESSION_CONCATENATION: visit_list(&expression->parts, visit, context); break;
    case QC_EXPRESSION_LAMBDA: qc_visit_body(&expression->lambda.body, visit, context); break;
    }
}

static void visit_statement(const qc_statement *statement, qc_visitor *visit, void *context) {
    if (!statement)
        return;
    switch (statement->kind) {
    case QC_STATEMENT_EMPTY:
    case QC_STATEMENT_BREAK: break;
    case QC_STATEMENT_DECLARATION: qc_visit_expression(statement->declaration.value, visit, context); break;
    case QC_STATEMENT_EXPRESSION:
    case QC_STATEMENT_RETURN:
    case QC_STATEMENT_EVAL: qc_visit_expression(statement->expression, visit, context); break;
    case QC_STATEMENT_ASSIGNMENT:
        visit_list(&statement->assignment.targets, visit, context);
        qc_visit_expression(statement->assignment.value, visit, context);
        break;
    case QC_STATEMENT_IF:
        for (size_t i = 0; i < statement->arms.count; i++) {
            qc_visit_expression(statement->arms.items[i].condition, visit, context);
            qc_visit_body(&statement->arms.items[i].body, visit, context);
        }
        break;
    case QC_STATEMENT_FOR:
        qc_visit_expression(statement->for_loop.first, visit, context);
        qc_visit_expression(statement->for_loop.last, visit, context);
        qc_visit_body(&statement->for_loop.body, visit, context);
        break;
    case QC_STATEMENT_WHILE:
        visit_statement(statement->while_loop.start, visit, context);
        qc_visit_expression(statement->while_loop.condition, visit, context);
        visit_statement(statement->while_loop.step, visit, context);
        qc_visit_body(&statement->while_loop.body, visit, context);
        break;
    }
}

void qc_visit_body(const qc_body *body, qc_visitor *visit, void *context) {
    for (size_t i = 0; i < body->statements.count; i++)
        visit_statement(body->statements.items[i], visit, context);
}

void qc_visit_statements(const qc_body *body, qc_statement_visitor *visit, void *context) {
    for (size_t i = 0; i < body->statements.count; i++) {
        const qc_statement *statement = body->statements.items[i];
        visit(statement, context);
        for (size_t j = 0; statement->kind == QC_STATEMENT_IF && j < statement->arms.count; j++)
            qc_visit_statements(&statement->arms.items[j].body, visit, context);
        if (statement->kind == QC_STATEMENT_FOR)
            qc_visit_statements(&statement->for_loop.body, visit, context);
        if (statement->kind != QC_STATEMENT_WHILE)
            continue;
        if (statement->while_loop.start)
            visit(statement->while_loop.start, context);
        if (statement->while_loop.step)
            visit(statement->while_loop.step, context);
        qc_visit_statements(&statement->while_loop.body, visit, context);
    }
}

static const qc_statement *lone_statement(const qc_body *body, qc_statement_kind kind) {
    return body->statements.count == 1 && body->statements.items[0]->kind == kind ? body->statements.items[0]
                                                                                  : NULL;
}

const qc_body *qc_lane_body(const qc_body *body) {
    const qc_statement *loop = lone_statement(body, QC_STATEMENT_WHILE);
    if (!loop || !loop->while_loop.is_for)
        return body;
    const qc_statement *guard = lone_statement(&loop->while_loop.body, QC_STATEMENT_IF);
    return guard && guard->arms.count == 1 ? &guard->arms.items[0].body : &loop->while_loop.body;
}

static bool expressions_equal(const qc_expression *a, const qc_expression *b);

static bool comments_equal(const qc_comments *a, const qc_comments *b) {
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = qc_equal(a->items[i].text, b->items[i].text) &&
                a->items[i].own_line == b->items[i].own_line &&
                a->items[i].blank_before == b->items[i].blank_before;
    return equal;
}

static bool lists_equal(const qc_expressions *a, const qc_expressions *b) {
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = expressions_equal(a->items[i], b->items[i]);
    return equal;
}

static bool names_equal(const qc_strings *a, const qc_strings *b) {
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = qc_equal(a->items[i], b->items[i]);
    return equal;
}

/* A spelling decides its type and value, so those need no comparing. */
static bool expressions_equal(const qc_expression *a, const qc_expression *b) {
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind || !comments_equal(&a->comments, &b->comments))
        return false;
    switch (a->kind) {
    case QC_EXPRESSION_NUMBER: return qc_equal(a->number.spelling, b->number.spelling);
    case QC_EXPRESSION_STRING: return qc_equal(a->string, b->string);
    case QC_EXPRESSION_NAME: return qc_equal(a->name, b->name);
    case QC_EXPRESSION_GROUP: return expressions_equal(a->group, b->group);
    case QC_EXPRESSION_UNARY:
        return a->unary.operation == b->unary.operation &&
               expressions_equal(a->unary.operand, b->unary.operand);
    case QC_EXPRESSION_BINARY:
        return a->binary.operation == b->binary.operation &&
               expressions_equal(a->binary.left, b->binary.left) &&
               expressions_equal(a->binary.right, b->binary.right);
    case QC_EXPRESSION_CONDITIONAL:
        return expressions_equal(a->conditional.condition, b->conditional.condition) &&
               expressions_equal(a->conditional.then, b->conditional.then) &&
               expressions_equal(a->conditional.otherwise, b->conditional.otherwise);
    case QC_EXPRESSION_CALL:
        return a->call.form == b->call.form && qc_equal(a->call.name, b->call.name) &&
               lists_equal(&a->call.arguments, &b->call.arguments);
    case QC_EXPRESSION_CAST:
        return qc_equal(a->cast.spelling, b->cast.spelling) &&
               expressions_equal(a->cast.operand, b->cast.operand);
    case QC_EXPRESSION_MEMBER:
        return qc_equal(a->member.name, b->member.name) && expressions_equal(a->member.base, b->member.base);
    case QC_EXPRESSION_INDEX:
    case QC_EXPRESSION_SLICE:
    case QC_EXPRESSION_PART:
        return a->subscript.after_comma == b->subscript.after_comma &&
               expressions_equal(a->subscript.base, b->subscript.base) &&
               expressions_equal(a->subscript.first, b->subscript.first) &&
               expressions_equal(a->subscript.second, b->subscript.second);
    case QC_EXPRESSION_CONCATENATION: return lists_equal(&a->parts, &b->parts);
    case QC_EXPRESSION_LAMBDA:
        return names_equal(&a->lambda.parameters, &b->lambda.parameters) &&
               qc_body_equal(&a->lambda.body, &b->lambda.body);
    }
    return false;
}

static bool arms_equal(const qc_statement *a, const qc_statement *b) {
    bool equal = a->arms.count == b->arms.count;
    for (size_t i = 0; equal && i < a->arms.count; i++)
        equal = expressions_equal(a->arms.items[i].condition, b->arms.items[i].condition) &&
                qc_body_equal(&a->arms.items[i].body, &b->arms.items[i].body);
    return equal;
}

static bool statements_equal(const qc_statement *a, const qc_statement *b) {
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind || a->semicolon != b->semicolon || a->blank_before != b->blank_before ||
        !comments_equal(&a->comments, &b->comments))
        return false;
    switch (a->kind) {
    case QC_STATEMENT_EMPTY:
    case QC_STATEMENT_BREAK: return true;
    case QC_STATEMENT_EXPRESSION:
    case QC_STATEMENT_RETURN:
    case QC_STATEMENT_EVAL: return expressions_equal(a->expression, b->expression);
    case QC_STATEMENT_ASSIGNMENT:
        return a->assignment.compound == b->assignment.compound && a->assignment.step == b->assignment.step &&
               (!a->assignment.compound || a->assignment.operation == b->assignment.operation) &&
               lists_equal(&a->assignment.targets, &b->assignment.targets) &&
               expressions_equal(a->assignment.value, b->assignment.value);
    case QC_STATEMENT_DECLARATION:
        return qc_equal(a->declaration.name, b->declaration.name) &&
               qc_equal(a->declaration.spelling, b->declaration.spelling) &&
               expressions_equal(a->declaration.value, b->declaration.value) &&
               a->declaration.type.count == b->declaration.type.count &&
               (!a->declaration.type.count ||
                qc_equal(a->declaration.length_spelling, b->declaration.length_spelling));
    case QC_STATEMENT_IF: return arms_equal(a, b);
    case QC_STATEMENT_FOR:
        return qc_equal(a->for_loop.name, b->for_loop.name) &&
               expressions_equal(a->for_loop.first, b->for_loop.first) &&
               expressions_equal(a->for_loop.last, b->for_loop.last) &&
               qc_body_equal(&a->for_loop.body, &b->for_loop.body);
    case QC_STATEMENT_WHILE:
        return a->while_loop.is_for == b->while_loop.is_for &&
               statements_equal(a->while_loop.start, b->while_loop.start) &&
               statements_equal(a->while_loop.step, b->while_loop.step) &&
               expressions_equal(a->while_loop.condition, b->while_loop.condition) &&
               qc_body_equal(&a->while_loop.body, &b->while_loop.body);
    }
    return false;
}

bool qc_body_equal(const qc_body *a, const qc_body *b) {
    bool equal = a->statements.count == b->statements.count && a->braced == b->braced &&
                 comments_equal(&a->closing_comments, &b->closing_comments);
    for (size_t i = 0; equal && i < a->statements.count; i++)
        equal = statements_equal(a->statements.items[i], b->statements.items[i]);
    return equal;
}
