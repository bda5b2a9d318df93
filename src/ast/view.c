/* Nodes are made in the order of the text, so one pass over a source finds all of their lines and columns. */
#include "ast/view.h"

#include <assert.h>
#include <inttypes.h>

typedef struct {
    qc_arena *arena;
    qc_place at;
    unsigned line, column; /* of `at`; the column counts from 0 */
} viewer;

static void add_body(viewer *v, qc_view *parent, const char *role, const qc_body *body);

static void move_to(viewer *v, qc_place place) {
    assert(place.source);
    if (place.source != v->at.source || place.offset < v->at.offset) {
        v->at = (qc_place){.source = place.source};
        v->line = place.source->first_line;
        v->column = 0;
    }
    for (; v->at.offset < place.offset; v->at.offset++) {
        unsigned char byte = (unsigned char)place.source->text[v->at.offset];
        if (byte == '\n') {
            v->line++;
            v->column = 0;
        } else if ((byte & 0xc0) != 0x80) { /* it starts a character */
            v->column++;
        }
    }
}

static void locate(viewer *v, qc_view *view, qc_place place) {
    move_to(v, place);
    view->line = v->line;
    view->column = place.source->first_column + v->column + 1;
}

static qc_view *add_child(viewer *v, qc_view *parent, const char *role, const char *kind) {
    qc_view *view = QC_NEW(v->arena, qc_view);
    *view = (qc_view){.kind = kind, .role = role, .line = parent->line, .column = parent->column};
    QC_PUSH(v->arena, &parent->children, view);
    return view;
}

static const char *bits_of(qc_arena *arena, const qc_expression *number) {
    qc_text text = {.arena = arena};
    size_t top = (number->number.type.width - 1U) / 64;
    while (top > 0 && number->number.words[top] == 0)
        top--;
    qc_text_format(&text, "0x%" PRIx64, number->number.words[top]);
    while (top-- > 0)
        qc_text_format(&text, "%016" PRIx64, number->number.words[top]);
    return qc_text_string(&text);
}

static void add_expression(viewer *v, qc_view *parent, const char *role, const qc_expression *expression);

static void add_list(viewer *v, qc_view *parent, const char *role, const qc_expressions *list) {
    for (size_t i = 0; i < list->count; i++)
        add_expression(v, parent, role, list->items[i]);
}

static void add_subscript(viewer *v, qc_view *view, const qc_expression *expression, const char *first,
                          const char *second) {
    add_expression(v, view, "base", expression->subscript.base);
    add_expression(v, view, first, expression->subscript.first);
    if (second)
        add_expression(v, view, second, expression->subscript.second);
}

static void fill_expression(viewer *v, qc_view *view, const qc_expression *expression) {
    switch (expression->kind) {
    case QC_EXPRESSION_NUMBER:
        view->text = expression->number.spelling;
        view->bits = bits_of(v->arena, expression);
        break;
    case QC_EXPRESSION_STRING: view->text = expression->string; break;
    case QC_EXPRESSION_NAME: view->text = expression->name; break;
    case QC_EXPRESSION_GROUP: add_expression(v, view, "operand", expression->group); break;
    case QC_EXPRESSION_UNARY:
        view->text = qc_operator_spelling(expression->unary.operation);
        add_expression(v, view, "operand", expression->unary.operand);
        break;
    case QC_EXPRESSION_BINARY:
        view->text = qc_operator_spelling(expression->binary.operation);
        add_expression(v, view, "left", expression->binary.left);
        add_expression(v, view, "right", expression->binary.right);
        break;
    case QC_EXPRESSION_CONDITIONAL:
        add_expression(v, view, "condition", expression->conditional.condition);
        add_expression(v, view, "then", expression->conditional.then);
        add_expression(v, view, "else", expression->conditional.otherwise);
        break;
    case QC_EXPRESSION_CALL:
        view->text = expression->call.name;
        add_list(v, view, "argument", &expression->call.arguments);
        break;
    case QC_EXPRESSION_CAST:
        view->text = expression->cast.spelling;
        add_expression(v, view, "operand", expression->cast.operand);
        break;
    case QC_EXPRESSION_MEMBER:
        view->text = expression->member.name;
        add_expression(v, view, "base", expression->member.base);
        break;
    case QC_EXPRESSION_INDEX: add_subscript(v, view, expression, "index", NULL); break;
    case QC_EXPRESSION_SLICE: add_subscript(v, view, expression, "high", "low"); break;
    case QC_EXPRESSION_PART: add_subscript(v, view, expression, "low", "width"); break;
    case QC_EXPRESSION_CONCATENATION: add_list(v, view, "item", &expression->parts); break;
    case QC_EXPRESSION_LAMBDA:
        for (size_t i = 0; i < expression->lambda.parameters.count; i++)
            add_child(v, view, "parameter", "parameter")->text = expression->lambda.parameters.items[i];
        add_body(v, view, "body", &expression->lambda.body);
        break;
    }
}

static void add_expression(viewer *v, qc_view *parent, const char *role, const qc_expression *expression) {
#define KIND_WORD(name, word) word,
    static const char *const words[] = {QC_EXPRESSION_KINDS(KIND_WORD)};
    qc_view *view = add_child(v, parent, role, words[expression->kind]);
    view->expression = expression;
    view->type = qc_typing_name(v->arena, expression);
    view->respelt = expression->respelt;
    locate(v, view, expression->place);
    fill_expression(v, view, expression);
}

static void add_arm(viewer *v, qc_view *parent, const qc_arm *arm) {
    qc_view *view = add_child(v, parent, "arm", "arm");
    locate(v, view, arm->place);
    if (arm->condition)
        add_expression(v, view, "condition", arm->condition);
    add_body(v, view, "body", &arm->body);
}

static qc_view *begin_statement(viewer *v, qc_view *parent, const char *role, const char *kind,
                                const qc_statement *statement) {
    qc_view *view = add_child(v, parent, role, kind);
    view->statement = statement;
    locate(v, view, statement->place);
    return view;
}

static void add_statement(viewer *v, qc_view *parent, const char *role, const qc_statement *statement) {
    qc_view *view;
    switch (statement->kind) {
    case QC_STATEMENT_EMPTY: begin_statement(v, parent, role, "empty", statement); break;
    case QC_STATEMENT_BREAK: begin_statement(v, parent, role, "break", statement); break;
    case QC_STATEMENT_EXPRESSION: add_expression(v, parent, role, statement->expression); break;
    case QC_STATEMENT_RETURN:
        add_expression(v, begin_statement(v, parent, role, "return", statement), "value",
                       statement->expression);
        break;
    case QC_STATEMENT_EVAL:
        add_expression(v, begin_statement(v, parent, role, "eval", statement), "value",
                       statement->expression);
        break;
    case QC_STATEMENT_ASSIGNMENT:
        view = begin_statement(v, parent, role, "assignment", statement);
        view->text = "=";
        if (statement->assignment.compound)
            view->text = qc_format(v->arena, "%s=", qc_operator_spelling(statement->assignment.operation));
        add_list(v, view, "target", &statement->assignment.targets);
        add_expression(v, view, "value", statement->assignment.value);
        break;
    case QC_STATEMENT_DECLARATION:
        view = begin_statement(v, parent, role, "declaration", statement);
        view->text = statement->declaration.name;
        view->type = qc_type_name(v->arena, statement->declaration.type);
        if (statement->declaration.value)
            add_expression(v, view, "value", statement->declaration.value);
        break;
    case QC_STATEMENT_IF:
        view = begin_statement(v, parent, role, "if", statement);
        for (size_t i = 0; i < statement->arms.count; i++)
            add_arm(v, view, &statement->arms.items[i]);
        break;
    case QC_STATEMENT_FOR:
        view = begin_statement(v, parent, role, "for", statement);
        view->text = statement->for_loop.name;
        add_expression(v, view, "first", statement->for_loop.first);
        add_expression(v, view, "last", statement->for_loop.last);
        add_body(v, view, "body", &statement->for_loop.body);
        break;
    case QC_STATEMENT_WHILE:
        view = begin_statement(v, parent, role, "while", statement);
        if (statement->while_loop.start)
            add_statement(v, view, "start", statement->while_loop.start);
        add_expression(v, view, "condition", statement->while_loop.condition);
        if (statement->while_loop.step)
            add_statement(v, view, "step", statement->while_loop.step);
        add_body(v, view, "body", &statement->while_loop.body);
        break;
    }
}

static void add_body(viewer *v, qc_view *parent, const char *role, const qc_body *body) {
    qc_view *view = add_child(v, parent, role, "body");
    view->body = body;
    if (body->statements.count)
        locate(v, view, body->statements.items[0]->place);
    for (size_t i = 0; i < body->statements.count; i++)
        add_statement(v, view, "statement", body->statements.items[i]);
}

const qc_view *qc_view_of(qc_arena *arena, const qc_body *body) {
    qc_view above = {0};
    add_body(&(viewer){.arena = arena}, &above, NULL, body);
    return above.children.items[0];
}

/* ---- Printing ---- */

static void print_node(const qc_view *view, unsigned depth, qc_text *out) {
    qc_text_format(out, "%5u:%-3u %*s", view->line, view->column, (int)depth * 2, "");
    if (view->role && !qc_equal(view->role, view->kind) && !qc_equal(view->role, "statement"))
        qc_text_format(out, "%s: ", view->role);
    qc_text_add(out, view->kind);
    if (view->text)
        qc_text_format(out, qc_equal(view->kind, "string") ? " \"%s\"" : " %s", view->text);
    if (view->respelt)
        qc_text_format(out, " (read as %s)", view->respelt);
    if (view->type)
        qc_text_format(out, " : %s", view->type);
    qc_text_add_char(out, '\n');
    for (size_t i = 0; i < view->children.count; i++)
        print_node(view->children.items[i], depth + 1, out);
}

void qc_print_view(const qc_view *view, qc_text *out) {
    print_node(view, 0, out);
}
