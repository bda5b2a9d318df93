/* A recursive-descent parser. Each rule of docs/syntax.md is one function.
 *
 * After an error every token reads as the end (parse/cursor.h), and the rules return whatever they have,
 * which is thrown away. So no rule returns NULL. Comments go to the next statement, operand or end of a body.
 */
#include "parse/parse.h"

#include "parse/literal.h"
#include "parse/rules.h"

static qc_expression *unary(qc_parser *p);
static qc_body body(qc_parser *p);

/* Expressions */

/* list = expression { "," expression } */
static qc_expressions list(qc_parser *p, qc_expression *parent) {
    qc_expressions items = {0};
    do {
        qc_expression *item = qc_inside(p, parent, qc_expression_rule);
        QC_PUSH(p->arena, &items, item);
    } while (qc_accept(p, QC_TOKEN_COMMA));
    return items;
}

/* number = INTEGER | FLOAT */
static qc_expression *number(qc_parser *p) {
    qc_token token = p->token;
    qc_expression *node = qc_begin_here(p, QC_EXPRESSION_NUMBER);
    const char *fault = qc_read_number(p->arena, &token, node);
    if (fault)
        qc_fail(p, token.place, "%s", fault);
    /* 0x1.fp8 is a float, so a suffix on a bare number could be misread. */
    if (qc_at(p, QC_TOKEN_DOT))
        qc_fail(p, p->token.place, "a number needs parentheses before a suffix, as in (0x3c00).f16");
    return qc_finish_node(p, node);
}

/* string = STRING */
static qc_expression *string(qc_parser *p) {
    const char *text = qc_substring(p->arena, p->token.text + 1, p->token.length - 2);
    qc_expression *node = qc_begin_here(p, QC_EXPRESSION_STRING);
    node->string = text;
    return qc_finish_node(p, node);
}

/* name_or_call = NAME [ "(" [ list ] ")" ] */
qc_expression *qc_name_or_call_rule(qc_parser *p) {
    const char *name = qc_token_string(p, &p->token);
    qc_expression *node = qc_begin_here(p, QC_EXPRESSION_NAME);
    qc_token opening = p->token;
    if (!qc_accept(p, QC_TOKEN_OPEN_PARENTHESIS)) {
        node->name = name;
        return qc_finish_node(p, node);
    }
    node->kind = QC_EXPRESSION_CALL;
    node->call.name = name;
    if (!qc_at(p, QC_TOKEN_CLOSE_PARENTHESIS))
        node->call.arguments = list(p, node);
    qc_expect_closing(p, QC_TOKEN_CLOSE_PARENTHESIS, ")", &opening);
    return qc_finish_node(p, node);
}

/* Reads the current token as a type, without moving past it, and returns its spelling. */
static const char *read_type(qc_parser *p, qc_type *type) {
    const char *spelling = qc_token_string(p, &p->token), *fault = qc_read_type(p->arena, spelling, type);
    if (fault)
        qc_fail(p, p->token.place, "%s", fault);
    return spelling;
}

/* cast = TYPE "(" expression ")" */
static qc_expression *cast(qc_parser *p) {
    qc_type type = {0};
    const char *spelling = read_type(p, &type);
    qc_expression *node = qc_begin_here(p, QC_EXPRESSION_CAST);
    node->cast.type = type;
    node->cast.spelling = spelling;
    qc_token opening = p->token;
    qc_expect(p, QC_TOKEN_OPEN_PARENTHESIS, "'(' after the type of a cast");
    node->cast.operand = qc_inside(p, node, qc_expression_rule);
    qc_expect_closing(p, QC_TOKEN_CLOSE_PARENTHESIS, ")", &opening);
    return qc_finish_node(p, node);
}

/* group = "(" expression ")" */
qc_expression *qc_group_rule(qc_parser *p) {
    qc_token opening = p->token;
    qc_expression *node = qc_begin_here(p, QC_EXPRESSION_GROUP);
    node->group = qc_inside(p, node, qc_expression_rule);
    qc_expect_closing(p, QC_TOKEN_CLOSE_PARENTHESIS, ")", &opening);
    return qc_finish_node(p, node);
}

/* concatenation = "{" list "}" */
static qc_expression *concatenation(qc_parser *p) {
    qc_token opening = p->token;
    qc_expression *node = qc_begin_here(p, QC_EXPRESSION_CONCATENATION);
    node->parts = list(p, node);
    qc_expect_closing(p, QC_TOKEN_CLOSE_BRACE, "}", &opening);
    return qc_finish_node(p, node);
}

/* lambda = "lambda" "(" [ NAME { "," NAME } ] ")" "(" body ")" */
static qc_expression *lambda(qc_parser *p) {
    qc_token opening = p->token;
    qc_expression *node = qc_begin_here(p, QC_EXPRESSION_LAMBDA);
    qc_expect(p, QC_TOKEN_OPEN_PARENTHESIS, "'(' and the lambda's parameters");
    if (!qc_at(p, QC_TOKEN_CLOSE_PARENTHESIS))
        do
            QC_PUSH(p->arena, &node->lambda.parameters, qc_expect_name(p, "a parameter's name"));
        while (qc_accept(p, QC_TOKEN_COMMA));
    qc_expect(p, QC_TOKEN_CLOSE_PARENTHESIS, "',' or ')' after a parameter");
    qc_expect(p, QC_TOKEN_OPEN_PARENTHESIS, "'(' and the lambda's body");
    unsigned deepest_outside = p->deepest;
    p->deepest = p->depth++;
    node->lambda.body = body(p);
    node->height = p->deepest - --p->depth;
    qc_reach(p, deepest_outside);
    qc_expect_closing(p, QC_TOKEN_CLOSE_PARENTHESIS, ")", &opening);
    return qc_finish_node(p, node);
}

/* primary = number | string | name_or_call | cast | group | concatenation | lambda */
static qc_expression *primary(qc_parser *p) {
    switch (p->token.kind) {
    case QC_TOKEN_INTEGER:
    case QC_TOKEN_FLOAT: return number(p);
    case QC_TOKEN_STRING: return string(p);
    case QC_TOKEN_NAME: return qc_name_or_call_rule(p);
    case QC_TOKEN_TYPE: return cast(p);
    case QC_TOKEN_OPEN_PARENTHESIS: return qc_group_rule(p);
    case QC_TOKEN_OPEN_BRACE: return concatenation(p);
    case QC_TOKEN_LAMBDA: return lambda(p);
    default: break;
    }
    if (qc_at_operator(p, QC_OPERATOR_DIVIDE) && p->token.text[1] == '*')
        qc_fail(p, p->token.place, "a comment starts with '//' and runs to the end of its line");
    else if (!p->failed)
        qc_expected(p, p->previous.text ? qc_format(p->arena, "a value after %s", qc_quoted(p, &p->previous))
                                        : "a value");
    return qc_begin_node(p, QC_EXPRESSION_NAME, p->token.place);
}

/* member = "." NAME */
qc_expression *qc_member_rule(qc_parser *p, qc_expression *base) {
    qc_expression *node = qc_begin_node(p, QC_EXPRESSION_MEMBER, base->place);
    qc_advance(p);
    node->member.base = qc_adopt(node, base);
    node->member.name = qc_expect_name(p, "a type or a field's name after '.'");
    qc_type type;
    if (qc_type_from_suffix(node->member.name, &type))
        node->member.type = type;
    return qc_finish_node(p, node);
}

/* subscript = "[" expression [ ( ":" | "+:" ) expression ] "]" */
static qc_expression *subscript(qc_parser *p, qc_expression *base) {
    qc_token opening = p->token;
    qc_expression *node = qc_begin_node(p, QC_EXPRESSION_INDEX, base->place);
    qc_advance(p);
    node->subscript.base = qc_adopt(node, base);
    node->subscript.first = qc_inside(p, node, qc_expression_rule);
    if (qc_accept(p, QC_TOKEN_COLON) || qc_accept(p, QC_TOKEN_PLUS_COLON)) {
        node->kind = p->previous.kind == QC_TOKEN_COLON ? QC_EXPRESSION_SLICE : QC_EXPRESSION_PART;
        node->subscript.second = qc_inside(p, node, qc_expression_rule);
    }
    qc_expect_closing(p, QC_TOKEN_CLOSE_BRACKET, "]", &opening);
    return qc_finish_node(p, node);
}

/* postfix = primary { member | subscript } */
static qc_expression *postfix(qc_parser *p) {
    qc_expression *node = primary(p);
    while (qc_at(p, QC_TOKEN_DOT) || qc_at(p, QC_TOKEN_OPEN_BRACKET))
        node = qc_at(p, QC_TOKEN_DOT) ? qc_member_rule(p, node) : subscript(p, node);
    return node;
}

static qc_expression *begin_binary(qc_parser *p, qc_expression *left) {
    qc_expression *node = qc_begin_node(p, QC_EXPRESSION_BINARY, left->place);
    node->binary.operation = p->token.operation;
    node->binary.left = qc_adopt(node, left);
    qc_advance(p);
    return node;
}

/* power = postfix [ "**" unary ] */
static qc_expression *power(qc_parser *p) {
    qc_expression *base = postfix(p);
    if (!qc_at_operator(p, QC_OPERATOR_POWER))
        return base;
    qc_expression *node = begin_binary(p, base);
    node->binary.right = qc_inside(p, node, unary);
    return qc_finish_node(p, node);
}

/* unary = ( "+" | "-" | "!" | "~" ) unary | power */
static qc_expression *unary(qc_parser *p) {
    qc_operator operation = p->token.operation;
    if (!qc_at(p, QC_TOKEN_OPERATOR) ||
        (operation != QC_OPERATOR_PLUS && operation != QC_OPERATOR_MINUS && qc_operator_strength(operation)))
        return power(p);
    qc_expression *node = qc_begin_here(p, QC_EXPRESSION_UNARY);
    node->unary.operation = operation;
    node->unary.operand = qc_inside(p, node, unary);
    return qc_finish_node(p, node);
}

/* binary = unary { OPERATOR unary }, grouped by strength and then from the left. It takes only operators
 * stronger than `weaker`. */
qc_expression *qc_binary_rule(qc_parser *p, unsigned weaker) {
    qc_expression *node = p->lexer.dialect == QC_DIALECT_C ? qc_c_unary_rule(p) : unary(p);
    for (;;) {
        if (qc_at_word_operator(p) && QC_WORD_STRENGTH > weaker) {
            node = qc_word_operation_rule(p, node);
            continue;
        }
        if (!qc_at(p, QC_TOKEN_OPERATOR) || qc_operator_strength(p->token.operation) <= weaker)
            return node;
        node = begin_binary(p, node);
        qc_reach(p, ++p->depth);
        node->binary.right = qc_adopt(node, qc_binary_rule(p, qc_operator_strength(node->binary.operation)));
        p->depth--;
        qc_finish_node(p, node);
    }
}

/* expression = binary [ "?" expression ":" expression ] */
qc_expression *qc_expression_rule(qc_parser *p) {
    qc_expression *condition = qc_binary_rule(p, 0);
    if (!qc_accept(p, QC_TOKEN_QUESTION))
        return condition;
    qc_expression *node = qc_begin_node(p, QC_EXPRESSION_CONDITIONAL, condition->place);
    node->conditional.condition = qc_adopt(node, condition);
    node->conditional.then = qc_inside(p, node, qc_expression_rule);
    qc_expect(p, QC_TOKEN_COLON, "':' and the other value of the '?'");
    node->conditional.otherwise = qc_inside(p, node, qc_expression_rule);
    return qc_finish_node(p, node);
}

/* Statements */

/* target = ( NAME | "{" target { "," target } "}" | "(" target ")" ) { member | subscript }
 * It has been read as an expression, since only the "=" after it shows what it is. */
void qc_require_target(qc_parser *p, const qc_expression *node) {
    if (p->failed || (node->kind == QC_EXPRESSION_CALL && node->call.form == QC_CALL_POINTEE))
        return;
    switch (node->kind) {
    case QC_EXPRESSION_NAME: break;
    case QC_EXPRESSION_GROUP: qc_require_target(p, node->group); break;
    case QC_EXPRESSION_MEMBER: qc_require_target(p, node->member.base); break;
    case QC_EXPRESSION_INDEX:
    case QC_EXPRESSION_SLICE:
    case QC_EXPRESSION_PART: qc_require_target(p, node->subscript.base); break;
    case QC_EXPRESSION_CONCATENATION:
        for (size_t i = 0; i < node->parts.count; i++)
            qc_require_target(p, node->parts.items[i]);
        break;
    case QC_EXPRESSION_NUMBER:
    case QC_EXPRESSION_STRING:
    case QC_EXPRESSION_UNARY:
    case QC_EXPRESSION_BINARY:
    case QC_EXPRESSION_CONDITIONAL:
    case QC_EXPRESSION_CALL:
    case QC_EXPRESSION_CAST:
    case QC_EXPRESSION_LAMBDA:
        qc_fail(p, node->place, "only a variable, a part of one or a { } list of these can be assigned to");
        break;
    }
}

/* simple = { target "=" } expression | target COMPOUND_ASSIGN expression */
void qc_simple_rule(qc_parser *p, qc_statement *node) {
    qc_expression *value = qc_expression_rule(p);
    if (!qc_at(p, QC_TOKEN_ASSIGN) && !qc_at(p, QC_TOKEN_COMPOUND_ASSIGN)) {
        node->kind = QC_STATEMENT_EXPRESSION;
        node->expression = value;
        return;
    }
    node->kind = QC_STATEMENT_ASSIGNMENT;
    node->assignment.compound = qc_at(p, QC_TOKEN_COMPOUND_ASSIGN);
    node->assignment.operation = p->token.operation;
    do {
        qc_require_target(p, value);
        QC_PUSH(p->arena, &node->assignment.targets, value);
        qc_advance(p);
        value = qc_expression_rule(p);
    } while (!node->assignment.compound && qc_at(p, QC_TOKEN_ASSIGN));
    if (qc_at(p, QC_TOKEN_ASSIGN) || qc_at(p, QC_TOKEN_COMPOUND_ASSIGN))
        qc_fail(p, p->token.place, "only plain '=' assignments can be chained");
    node->assignment.value = value;
}

/* length = "[" INTEGER "]" */
static void length(qc_parser *p, qc_statement *node) {
    qc_token opening = p->token;
    qc_advance(p);
    qc_expression count = {0};
    if (!qc_at(p, QC_TOKEN_INTEGER) || qc_read_number(p->arena, &p->token, &count) ||
        count.number.type.width > 64 || count.number.words[0] - 1 >= QC_LONGEST_ARRAY) {
        qc_fail(p, p->token.place, "an array's length must be a number from 1 to %d", QC_LONGEST_ARRAY);
        return;
    }
    node->declaration.type.count = (unsigned short)count.number.words[0];
    node->declaration.length_spelling = count.number.spelling;
    qc_advance(p);
    qc_expect_closing(p, QC_TOKEN_CLOSE_BRACKET, "]", &opening);
}

/* declaration = "declare" NAME ":" TYPE [ length ] */
static void declaration(qc_parser *p, qc_statement *node) {
    node->kind = QC_STATEMENT_DECLARATION;
    qc_advance(p);
    node->declaration.name = qc_expect_name(p, "a name after 'declare'");
    qc_expect(p, QC_TOKEN_COLON, "':' and a type");
    if (qc_at(p, QC_TOKEN_TYPE))
        node->declaration.spelling = read_type(p, &node->declaration.type);
    qc_expect(p, QC_TOKEN_TYPE, "a type such as 32'U");
    if (qc_at(p, QC_TOKEN_OPEN_BRACKET))
        length(p, node);
}

/* if = "if" expression "then" body { "elsif" expression "then" body } [ "else" body ] "endif" */
static void if_statement(qc_parser *p, qc_statement *node) {
    node->kind = QC_STATEMENT_IF;
    qc_token opening = p->token;
    bool last = false, else_if = false;
    do {
        qc_arm arm = {.place = p->token.place};
        last = qc_at(p, QC_TOKEN_ELSE);
        qc_advance(p);
        else_if = last && qc_at(p, QC_TOKEN_IF) && !p->token.line_breaks;
        if (!last) {
            arm.condition = qc_expression_rule(p);
            qc_expect(p, QC_TOKEN_THEN, "'then' after the condition");
        }
        arm.body = body(p);
        QC_PUSH(p->arena, &node->arms, arm);
    } while (!last && (qc_at(p, QC_TOKEN_ELSIF) || qc_at(p, QC_TOKEN_ELSE)));
    if (else_if && !qc_at(p, QC_TOKEN_ENDIF) && !p->failed)
        qc_fail(p, qc_gap(p),
                "the 'if' of line %u has no 'endif'; 'else if' on line %u opens a second 'if', "
                "where 'elsif' would not",
                qc_place_line(opening.place), qc_place_line(node->arms.items[node->arms.count - 1].place));
    qc_expect_closing(p, QC_TOKEN_ENDIF, "endif", &opening);
}

/* for = "for" NAME "in" expression ":" expression "do" body "endfor" */
static void for_statement(qc_parser *p, qc_statement *node) {
    node->kind = QC_STATEMENT_FOR;
    qc_token opening = p->token;
    qc_advance(p);
    node->for_loop.name = qc_expect_name(p, "the loop variable after 'for'");
    if (!qc_token_is(&p->token, "in"))
        qc_expected(p, "'in' after the loop variable");
    qc_advance(p);
    node->for_loop.first = qc_expression_rule(p);
    qc_expect(p, QC_TOKEN_COLON, "':' and the loop's last value");
    node->for_loop.last = qc_expression_rule(p);
    qc_expect(p, QC_TOKEN_DO, "'do' after the loop's range");
    node->for_loop.body = body(p);
    qc_expect_closing(p, QC_TOKEN_ENDFOR, "endfor", &opening);
}

/* while = "while" expression "do" body "endwhile" */
static void while_statement(qc_parser *p, qc_statement *node) {
    node->kind = QC_STATEMENT_WHILE;
    qc_token opening = p->token;
    qc_advance(p);
    node->while_loop.condition = qc_expression_rule(p);
    qc_expect(p, QC_TOKEN_DO, "'do' after the condition");
    node->while_loop.body = body(p);
    qc_expect_closing(p, QC_TOKEN_ENDWHILE, "endwhile", &opening);
}

/* return = "return" expression */
static void return_statement(qc_parser *p, qc_statement *node) {
    node->kind = QC_STATEMENT_RETURN;
    qc_advance(p);
    node->expression = qc_expression_rule(p);
}

/* eval = "eval" string */
static void eval_statement(qc_parser *p, qc_statement *node) {
    node->kind = QC_STATEMENT_EVAL;
    qc_advance(p);
    if (qc_at(p, QC_TOKEN_STRING))
        node->expression = string(p);
    else
        qc_expected(p, "a string after 'eval'");
}

/* statement = [ declaration | if | for | while | "break" | return | eval | simple ] */
static qc_statement *statement(qc_parser *p) {
    qc_statement *node = QC_NEW(p->arena, qc_statement);
    node->place = p->token.place;
    node->comments = qc_take_comments(p);
    node->blank_before = p->token.line_breaks > 1 && (p->previous.text || node->comments.count);
    switch (p->token.kind) {
    case QC_TOKEN_SEMICOLON: node->kind = QC_STATEMENT_EMPTY; return node;
    case QC_TOKEN_DECLARE: declaration(p, node); break;
    case QC_TOKEN_IF: if_statement(p, node); break;
    case QC_TOKEN_FOR: for_statement(p, node); break;
    case QC_TOKEN_WHILE: while_statement(p, node); break;
    case QC_TOKEN_RETURN: return_statement(p, node); break;
    case QC_TOKEN_EVAL: eval_statement(p, node); break;
    case QC_TOKEN_BREAK:
        node->kind = QC_STATEMENT_BREAK;
        qc_advance(p);
        break;
    default: qc_simple_rule(p, node); break;
    }
    node->place = qc_place_since(p, node->place);
    return node;
}

static bool at_end_of_body(const qc_parser *p) {
    return qc_at(p, QC_TOKEN_END) || qc_at(p, QC_TOKEN_ELSIF) || qc_at(p, QC_TOKEN_ELSE) ||
           qc_at(p, QC_TOKEN_ENDIF) || qc_at(p, QC_TOKEN_ENDFOR) || qc_at(p, QC_TOKEN_ENDWHILE) ||
           qc_at(p, QC_TOKEN_CLOSE_PARENTHESIS);
}

/* body = statement { ";" statement } */
static qc_body body(qc_parser *p) {
    qc_body result = {0};
    qc_reach(p, ++p->depth);
    while (!at_end_of_body(p)) {
        qc_token first = p->token;
        qc_statement *node = statement(p);
        QC_PUSH(p->arena, &result.statements, node);
        node->semicolon = qc_accept(p, QC_TOKEN_SEMICOLON);
        if (node->semicolon || at_end_of_body(p))
            continue;
        if (qc_token_is(&first, "elif") || qc_token_is(&first, "elseif"))
            qc_fail(p, first.place, "%s is spelled 'elsif'", qc_quoted(p, &first));
        qc_expected(p, "';' after the statement");
    }
    result.closing_comments = qc_take_comments(p);
    p->depth--;
    return result;
}

qc_body *qc_parse(qc_arena *arena, const qc_source *source, qc_diagnostics *diagnostics) {
    qc_parser p = qc_parser_start(arena, QC_DIALECT_PLAIN, source, diagnostics);
    qc_body result = body(&p);
    if (!qc_at(&p, QC_TOKEN_END))
        qc_fail(&p, p.token.place, "this %s has no '%s' before it", qc_quoted(&p, &p.token),
                qc_at(&p, QC_TOKEN_CLOSE_PARENTHESIS) ? "("
                : qc_at(&p, QC_TOKEN_ENDFOR)          ? "for"
                : qc_at(&p, QC_TOKEN_ENDWHILE)        ? "while"
                                                      : "if");
    return p.failed ? NULL : qc_copy(arena, &result, sizeof result);
}

qc_body *qc_parse_in(qc_arena *arena, qc_dialect dialect, const qc_source *source,
                     qc_diagnostics *diagnostics) {
    return dialect == QC_DIALECT_C ? qc_parse_c(arena, source, diagnostics)
                                   : qc_parse(arena, source, diagnostics);
}

qc_expression *qc_parse_expression(qc_arena *arena, const qc_source *source, qc_diagnostics *diagnostics) {
    qc_parser p = qc_parser_start(arena, QC_DIALECT_PLAIN, source, diagnostics);
    qc_expression *result = qc_expression_rule(&p);
    qc_expect(&p, QC_TOKEN_END, "the end of the expression");
    return p.failed ? NULL : result;
}
