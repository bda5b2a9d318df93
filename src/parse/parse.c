/* A recursive-descent parser with one token of lookahead. Each rule of docs/syntax.md is one function.
 *
 * The first error ends the text: it is recorded, every later token reads as the end, and the rules return
 * whatever they have, which is thrown away. So no rule returns NULL or tests for failure.
 *
 * Comments are gathered as tokens are read, and go to the next statement, operand or end of a body. */
#include "parse/parse.h"

#include <string.h>

#include "parse/literal.h"

typedef struct {
    qc_arena *arena;
    qc_diagnostics *diagnostics;
    qc_lexer lexer;
    qc_token token, previous;
    qc_comments comments; /* read, and not yet in the tree */
    unsigned depth;       /* how many nodes are known to lie above the one being read */
    unsigned deepest;     /* the most that depth and an expression's height have come to */
    bool failed;
} parser;

static qc_expression *expression(parser *p);
static qc_expression *unary(parser *p);
static qc_body body(parser *p);

/* Tokens and errors */

__attribute__((format(printf, 3, 4))) static void fail(parser *p, qc_place place, const char *format, ...) {
    if (p->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    qc_error_at(p->diagnostics, place, "%s", qc_format_list(p->arena, format, arguments));
    va_end(arguments);
    p->failed = true;
    p->token.kind = QC_TOKEN_END;
}

/* The token in quotes, cut short between characters if it is long. */
static const char *quoted(parser *p, const qc_token *token) {
    enum { LONGEST = 40 };
    if (token->kind == QC_TOKEN_END)
        return "the end of the text";
    if (token->kind == QC_TOKEN_STRING)
        return "a string";
    bool cut = token->length > LONGEST;
    return qc_format(p->arena, "'%.*s%s'", cut ? LONGEST : (int)token->length, token->text, cut ? "..." : "");
}

static void refuse_bad_token(parser *p) {
    const qc_token *token = &p->token;
    unsigned char first = (unsigned char)*token->text;
    if (token->kind == QC_TOKEN_BAD_NUMBER)
        fail(p, token->place, "%s is not a number; numbers look like 12, 0xffU, 1LL, 16'3, 1.0 or 2.5e-3F",
             quoted(p, token));
    else if (token->kind == QC_TOKEN_BAD_STRING)
        fail(p, token->place, "this string is not closed on its line");
    else if (token->length == 1 && (first < ' ' || first > '~'))
        fail(p, token->place, "unexpected byte 0x%02x", first);
    else
        fail(p, token->place, "unexpected character %s%s", quoted(p, token),
             first == '#' ? "; a comment starts with '//'" : "");
}

static const char *text_of(parser *p, const qc_token *token) {
    return qc_substring(p->arena, token->text, token->length);
}

/* Only what the printer can give back is recorded: of several comments just the first can follow code, and a
 * text does not open with a blank line. */
static void keep_comment(parser *p) {
    bool first = !p->previous.text && !p->comments.count;
    qc_comment comment = {.text = text_of(p, &p->token),
                          .own_line = first || p->comments.count || p->token.line_breaks,
                          .blank_before = !first && p->token.line_breaks > 1};
    QC_PUSH(p->arena, &p->comments, comment);
}

static void advance(parser *p) {
    if (p->failed)
        return;
    p->previous = p->token;
    while ((p->token = qc_lexer_next(&p->lexer)).kind == QC_TOKEN_COMMENT)
        keep_comment(p);
    if (p->token.kind >= QC_TOKEN_BAD_NUMBER && p->token.kind <= QC_TOKEN_BAD_CHARACTER)
        refuse_bad_token(p);
}

static qc_comments take_comments(parser *p) {
    qc_comments comments = p->comments;
    p->comments = (qc_comments){0};
    return comments;
}

static bool at(const parser *p, qc_token_kind kind) {
    return p->token.kind == kind;
}

static bool at_operator(const parser *p, qc_operator operation) {
    return at(p, QC_TOKEN_OPERATOR) && p->token.operation == operation;
}

static bool accept(parser *p, qc_token_kind kind) {
    if (!at(p, kind))
        return false;
    advance(p);
    return true;
}

/* Where a missing token belongs: just after the last one, if the next is on another line or there is none. */
static qc_place gap(const parser *p) {
    if (!p->previous.text || !(p->token.line_breaks || at(p, QC_TOKEN_END)))
        return p->token.place;
    return (qc_place){p->lexer.source, p->previous.place.offset + p->previous.place.length, 0};
}

static void expected(parser *p, const char *what) {
    if (!p->failed)
        fail(p, gap(p), "expected %s, found %s%s", what, quoted(p, &p->token),
             at(p, QC_TOKEN_ASSIGN) ? "; '==' compares, and '=' is only for statements" : "");
}

static void expect(parser *p, qc_token_kind kind, const char *what) {
    if (!accept(p, kind))
        expected(p, what);
}

static void expect_closing(parser *p, qc_token_kind kind, const char *closing, const qc_token *opening) {
    if (!accept(p, kind) && !p->failed)
        expected(p, qc_format(p->arena, "'%s' to close the %s of line %u", closing, quoted(p, opening),
                              qc_place_line(opening->place)));
}

static const char *expect_name(parser *p, const char *what) {
    const char *name = text_of(p, &p->token);
    expect(p, QC_TOKEN_NAME, what);
    return name;
}

static qc_place since(const parser *p, qc_place start) {
    start.length = p->previous.place.offset + p->previous.place.length - start.offset;
    return start;
}

/* Nesting */

static void reach(parser *p, unsigned depth) {
    p->deepest = depth > p->deepest ? depth : p->deepest;
    if (depth > QC_DEEPEST_TREE)
        fail(p, p->token.place,
             "this is nested or chained more than %d deep; split it into several statements",
             QC_DEEPEST_TREE);
}

/* Records that `child` lies in `parent`. A chain such as a + b + c grows upwards without any recursion here,
 * so heights are counted as well as depths. */
static qc_expression *adopt(qc_expression *parent, qc_expression *child) {
    parent->height = child->height >= parent->height ? child->height + 1 : parent->height;
    return child;
}

static qc_expression *inside(parser *p, qc_expression *parent, qc_expression *(*rule)(parser *)) {
    reach(p, ++p->depth);
    qc_expression *child = p->failed ? parent : adopt(parent, rule(p));
    p->depth--;
    return child;
}

static qc_expression *begin(parser *p, qc_expression_kind kind, qc_place start) {
    qc_expression *node = QC_NEW(p->arena, qc_expression);
    node->kind = kind;
    node->place = start;
    node->height = 1;
    return node;
}

/* Begins the node whose first token is the current one, and moves past that token. */
static qc_expression *begin_here(parser *p, qc_expression_kind kind) {
    qc_expression *node = begin(p, kind, p->token.place);
    node->comments = take_comments(p);
    advance(p);
    return node;
}

static qc_expression *finish(parser *p, qc_expression *node) {
    node->place = since(p, node->place);
    reach(p, p->depth + node->height);
    return node;
}

/* Expressions */

/* list = expression { "," expression } */
static qc_expressions list(parser *p, qc_expression *parent) {
    qc_expressions items = {0};
    do {
        qc_expression *item = inside(p, parent, expression);
        QC_PUSH(p->arena, &items, item);
    } while (accept(p, QC_TOKEN_COMMA));
    return items;
}

/* number = INTEGER | FLOAT */
static qc_expression *number(parser *p) {
    qc_token token = p->token;
    qc_expression *node = begin_here(p, QC_EXPRESSION_NUMBER);
    const char *fault = qc_read_number(p->arena, &token, node);
    if (fault)
        fail(p, token.place, "%s", fault);
    /* 0x1.fp8 is a float, so a suffix on a bare number could be misread. */
    if (at(p, QC_TOKEN_DOT))
        fail(p, p->token.place, "a number needs parentheses before a suffix, as in (0x3c00).f16");
    return finish(p, node);
}

/* string = STRING */
static qc_expression *string(parser *p) {
    const char *text = qc_substring(p->arena, p->token.text + 1, p->token.length - 2);
    qc_expression *node = begin_here(p, QC_EXPRESSION_STRING);
    node->string = text;
    return finish(p, node);
}

/* name_or_call = NAME [ "(" [ list ] ")" ] */
static qc_expression *name_or_call(parser *p) {
    const char *name = text_of(p, &p->token);
    qc_expression *node = begin_here(p, QC_EXPRESSION_NAME);
    qc_token opening = p->token;
    if (!accept(p, QC_TOKEN_OPEN_PARENTHESIS)) {
        node->name = name;
        return finish(p, node);
    }
    node->kind = QC_EXPRESSION_CALL;
    node->call.name = name;
    if (!at(p, QC_TOKEN_CLOSE_PARENTHESIS))
        node->call.arguments = list(p, node);
    expect_closing(p, QC_TOKEN_CLOSE_PARENTHESIS, ")", &opening);
    return finish(p, node);
}

/* Reads the current token as a type, without moving past it, and returns its spelling. */
static const char *read_type(parser *p, qc_type *type) {
    const char *spelling = text_of(p, &p->token), *fault = qc_read_type(p->arena, spelling, type);
    if (fault)
        fail(p, p->token.place, "%s", fault);
    return spelling;
}

/* cast = TYPE "(" expression ")" */
static qc_expression *cast(parser *p) {
    qc_type type = {0};
    const char *spelling = read_type(p, &type);
    qc_expression *node = begin_here(p, QC_EXPRESSION_CAST);
    node->cast.type = type;
    node->cast.spelling = spelling;
    qc_token opening = p->token;
    expect(p, QC_TOKEN_OPEN_PARENTHESIS, "'(' after the type of a cast");
    node->cast.operand = inside(p, node, expression);
    expect_closing(p, QC_TOKEN_CLOSE_PARENTHESIS, ")", &opening);
    return finish(p, node);
}

/* group = "(" expression ")" */
static qc_expression *group(parser *p) {
    qc_token opening = p->token;
    qc_expression *node = begin_here(p, QC_EXPRESSION_GROUP);
    node->group = inside(p, node, expression);
    expect_closing(p, QC_TOKEN_CLOSE_PARENTHESIS, ")", &opening);
    return finish(p, node);
}

/* concatenation = "{" list "}" */
static qc_expression *concatenation(parser *p) {
    qc_token opening = p->token;
    qc_expression *node = begin_here(p, QC_EXPRESSION_CONCATENATION);
    node->parts = list(p, node);
    expect_closing(p, QC_TOKEN_CLOSE_BRACE, "}", &opening);
    return finish(p, node);
}

/* lambda = "lambda" "(" [ NAME { "," NAME } ] ")" "(" body ")" */
static qc_expression *lambda(parser *p) {
    qc_token opening = p->token;
    qc_expression *node = begin_here(p, QC_EXPRESSION_LAMBDA);
    expect(p, QC_TOKEN_OPEN_PARENTHESIS, "'(' and the lambda's parameters");
    if (!at(p, QC_TOKEN_CLOSE_PARENTHESIS))
        do
            QC_PUSH(p->arena, &node->lambda.parameters, expect_name(p, "a parameter's name"));
        while (accept(p, QC_TOKEN_COMMA));
    expect(p, QC_TOKEN_CLOSE_PARENTHESIS, "',' or ')' after a parameter");
    expect(p, QC_TOKEN_OPEN_PARENTHESIS, "'(' and the lambda's body");
    unsigned deepest_outside = p->deepest;
    p->deepest = p->depth++;
    node->lambda.body = body(p);
    node->height = p->deepest - --p->depth;
    reach(p, deepest_outside);
    expect_closing(p, QC_TOKEN_CLOSE_PARENTHESIS, ")", &opening);
    return finish(p, node);
}

/* primary = number | string | name_or_call | cast | group | concatenation | lambda */
static qc_expression *primary(parser *p) {
    switch (p->token.kind) {
    case QC_TOKEN_INTEGER:
    case QC_TOKEN_FLOAT: return number(p);
    case QC_TOKEN_STRING: return string(p);
    case QC_TOKEN_NAME: return name_or_call(p);
    case QC_TOKEN_TYPE: return cast(p);
    case QC_TOKEN_OPEN_PARENTHESIS: return group(p);
    case QC_TOKEN_OPEN_BRACE: return concatenation(p);
    case QC_TOKEN_LAMBDA: return lambda(p);
    default: break;
    }
    if (at_operator(p, QC_OPERATOR_DIVIDE) && p->token.text[1] == '*')
        fail(p, p->token.place, "a comment starts with '//' and runs to the end of its line");
    else if (!p->failed)
        expected(p, p->previous.text ? qc_format(p->arena, "a value after %s", quoted(p, &p->previous))
                                     : "a value");
    return begin(p, QC_EXPRESSION_NAME, p->token.place);
}

/* member = "." NAME */
static qc_expression *member(parser *p, qc_expression *base) {
    qc_expression *node = begin(p, QC_EXPRESSION_MEMBER, base->place);
    advance(p);
    node->member.base = adopt(node, base);
    node->member.name = expect_name(p, "a type or a field's name after '.'");
    qc_type type;
    if (qc_type_from_suffix(node->member.name, &type))
        node->member.type = type;
    return finish(p, node);
}

/* subscript = "[" expression [ ( ":" | "+:" ) expression ] "]" */
static qc_expression *subscript(parser *p, qc_expression *base) {
    qc_token opening = p->token;
    qc_expression *node = begin(p, QC_EXPRESSION_INDEX, base->place);
    advance(p);
    node->subscript.base = adopt(node, base);
    node->subscript.first = inside(p, node, expression);
    if (accept(p, QC_TOKEN_COLON) || accept(p, QC_TOKEN_PLUS_COLON)) {
        node->kind = p->previous.kind == QC_TOKEN_COLON ? QC_EXPRESSION_SLICE : QC_EXPRESSION_PART;
        node->subscript.second = inside(p, node, expression);
    }
    expect_closing(p, QC_TOKEN_CLOSE_BRACKET, "]", &opening);
    return finish(p, node);
}

/* postfix = primary { member | subscript } */
static qc_expression *postfix(parser *p) {
    qc_expression *node = primary(p);
    while (at(p, QC_TOKEN_DOT) || at(p, QC_TOKEN_OPEN_BRACKET))
        node = at(p, QC_TOKEN_DOT) ? member(p, node) : subscript(p, node);
    return node;
}

static qc_expression *begin_binary(parser *p, qc_expression *left) {
    qc_expression *node = begin(p, QC_EXPRESSION_BINARY, left->place);
    node->binary.operation = p->token.operation;
    node->binary.left = adopt(node, left);
    advance(p);
    return node;
}

/* power = postfix [ "**" unary ] */
static qc_expression *power(parser *p) {
    qc_expression *base = postfix(p);
    if (!at_operator(p, QC_OPERATOR_POWER))
        return base;
    qc_expression *node = begin_binary(p, base);
    node->binary.right = inside(p, node, unary);
    return finish(p, node);
}

/* unary = ( "+" | "-" | "!" | "~" ) unary | power */
static qc_expression *unary(parser *p) {
    qc_operator operation = p->token.operation;
    if (!at(p, QC_TOKEN_OPERATOR) ||
        (operation != QC_OPERATOR_PLUS && operation != QC_OPERATOR_MINUS && qc_operator_strength(operation)))
        return power(p);
    qc_expression *node = begin_here(p, QC_EXPRESSION_UNARY);
    node->unary.operation = operation;
    node->unary.operand = inside(p, node, unary);
    return finish(p, node);
}

/* binary = unary { OPERATOR unary }, grouped by strength and then from the left. It takes only operators
 * stronger than `weaker`. */
static qc_expression *binary(parser *p, unsigned weaker) {
    qc_expression *node = unary(p);
    while (at(p, QC_TOKEN_OPERATOR) && qc_operator_strength(p->token.operation) > weaker) {
        node = begin_binary(p, node);
        reach(p, ++p->depth);
        node->binary.right = adopt(node, binary(p, qc_operator_strength(node->binary.operation)));
        p->depth--;
        finish(p, node);
    }
    return node;
}

/* expression = binary [ "?" expression ":" expression ] */
static qc_expression *expression(parser *p) {
    qc_expression *condition = binary(p, 0);
    if (!accept(p, QC_TOKEN_QUESTION))
        return condition;
    qc_expression *node = begin(p, QC_EXPRESSION_CONDITIONAL, condition->place);
    node->conditional.condition = adopt(node, condition);
    node->conditional.then = inside(p, node, expression);
    expect(p, QC_TOKEN_COLON, "':' and the other value of the '?'");
    node->conditional.otherwise = inside(p, node, expression);
    return finish(p, node);
}

/* Statements */

/* target = ( NAME | "{" target { "," target } "}" | "(" target ")" ) { member | subscript }
 * It has been read as an expression, since only the "=" after it shows what it is. */
static void target(parser *p, const qc_expression *node) {
    if (p->failed)
        return;
    switch (node->kind) {
    case QC_EXPRESSION_NAME: break;
    case QC_EXPRESSION_GROUP: target(p, node->group); break;
    case QC_EXPRESSION_MEMBER: target(p, node->member.base); break;
    case QC_EXPRESSION_INDEX:
    case QC_EXPRESSION_SLICE:
    case QC_EXPRESSION_PART: target(p, node->subscript.base); break;
    case QC_EXPRESSION_CONCATENATION:
        for (size_t i = 0; i < node->parts.count; i++)
            target(p, node->parts.items[i]);
        break;
    case QC_EXPRESSION_NUMBER:
    case QC_EXPRESSION_STRING:
    case QC_EXPRESSION_UNARY:
    case QC_EXPRESSION_BINARY:
    case QC_EXPRESSION_CONDITIONAL:
    case QC_EXPRESSION_CALL:
    case QC_EXPRESSION_CAST:
    case QC_EXPRESSION_LAMBDA:
        fail(p, node->place, "only a variable, a part of one or a { } list of these can be assigned to");
        break;
    }
}

/* simple = { target "=" } expression | target COMPOUND_ASSIGN expression */
static void simple(parser *p, qc_statement *node) {
    qc_expression *value = expression(p);
    if (!at(p, QC_TOKEN_ASSIGN) && !at(p, QC_TOKEN_COMPOUND_ASSIGN)) {
        node->kind = QC_STATEMENT_EXPRESSION;
        node->expression = value;
        return;
    }
    node->kind = QC_STATEMENT_ASSIGNMENT;
    node->assignment.compound = at(p, QC_TOKEN_COMPOUND_ASSIGN);
    node->assignment.operation = p->token.operation;
    do {
        target(p, value);
        QC_PUSH(p->arena, &node->assignment.targets, value);
        advance(p);
        value = expression(p);
    } while (!node->assignment.compound && at(p, QC_TOKEN_ASSIGN));
    if (at(p, QC_TOKEN_ASSIGN) || at(p, QC_TOKEN_COMPOUND_ASSIGN))
        fail(p, p->token.place, "only plain '=' assignments can be chained");
    node->assignment.value = value;
}

/* length = "[" INTEGER "]" */
static void length(parser *p, qc_statement *node) {
    qc_token opening = p->token;
    advance(p);
    qc_expression count = {0};
    if (!at(p, QC_TOKEN_INTEGER) || qc_read_number(p->arena, &p->token, &count) ||
        count.number.type.width > 64 || count.number.words[0] - 1 >= QC_LONGEST_ARRAY) {
        fail(p, p->token.place, "an array's length must be a number from 1 to %d", QC_LONGEST_ARRAY);
        return;
    }
    node->declaration.type.count = (unsigned short)count.number.words[0];
    node->declaration.length_spelling = count.number.spelling;
    advance(p);
    expect_closing(p, QC_TOKEN_CLOSE_BRACKET, "]", &opening);
}

/* declaration = "declare" NAME ":" TYPE [ length ] */
static void declaration(parser *p, qc_statement *node) {
    node->kind = QC_STATEMENT_DECLARATION;
    advance(p);
    node->declaration.name = expect_name(p, "a name after 'declare'");
    expect(p, QC_TOKEN_COLON, "':' and a type");
    if (at(p, QC_TOKEN_TYPE))
        node->declaration.spelling = read_type(p, &node->declaration.type);
    expect(p, QC_TOKEN_TYPE, "a type such as 32'U");
    if (at(p, QC_TOKEN_OPEN_BRACKET))
        length(p, node);
}

/* if = "if" expression "then" body { "elsif" expression "then" body } [ "else" body ] "endif" */
static void if_statement(parser *p, qc_statement *node) {
    node->kind = QC_STATEMENT_IF;
    qc_token opening = p->token;
    bool last = false, else_if = false;
    do {
        qc_arm arm = {.place = p->token.place};
        last = at(p, QC_TOKEN_ELSE);
        advance(p);
        else_if = last && at(p, QC_TOKEN_IF) && !p->token.line_breaks;
        if (!last) {
            arm.condition = expression(p);
            expect(p, QC_TOKEN_THEN, "'then' after the condition");
        }
        arm.body = body(p);
        QC_PUSH(p->arena, &node->arms, arm);
    } while (!last && (at(p, QC_TOKEN_ELSIF) || at(p, QC_TOKEN_ELSE)));
    if (else_if && !at(p, QC_TOKEN_ENDIF) && !p->failed)
        fail(p, gap(p),
             "the 'if' of line %u has no 'endif'; 'else if' on line %u opens a second 'if', "
             "where 'elsif' would not",
             qc_place_line(opening.place), qc_place_line(node->arms.items[node->arms.count - 1].place));
    expect_closing(p, QC_TOKEN_ENDIF, "endif", &opening);
}

/* for = "for" NAME "in" expression ":" expression "do" body "endfor" */
static void for_statement(parser *p, qc_statement *node) {
    node->kind = QC_STATEMENT_FOR;
    qc_token opening = p->token;
    advance(p);
    node->for_loop.name = expect_name(p, "the loop variable after 'for'");
    if (!qc_token_is(&p->token, "in"))
        expected(p, "'in' after the loop variable");
    advance(p);
    node->for_loop.first = expression(p);
    expect(p, QC_TOKEN_COLON, "':' and the loop's last value");
    node->for_loop.last = expression(p);
    expect(p, QC_TOKEN_DO, "'do' after the loop's range");
    node->for_loop.body = body(p);
    expect_closing(p, QC_TOKEN_ENDFOR, "endfor", &opening);
}

/* while = "while" expression "do" body "endwhile" */
static void while_statement(parser *p, qc_statement *node) {
    node->kind = QC_STATEMENT_WHILE;
    qc_token opening = p->token;
    advance(p);
    node->while_loop.condition = expression(p);
    expect(p, QC_TOKEN_DO, "'do' after the condition");
    node->while_loop.body = body(p);
    expect_closing(p, QC_TOKEN_ENDWHILE, "endwhile", &opening);
}

/* return = "return" expression */
static void return_statement(parser *p, qc_statement *node) {
    node->kind = QC_STATEMENT_RETURN;
    advance(p);
    node->expression = expression(p);
}

/* eval = "eval" string */
static void eval_statement(parser *p, qc_statement *node) {
    node->kind = QC_STATEMENT_EVAL;
    advance(p);
    if (at(p, QC_TOKEN_STRING))
        node->expression = string(p);
    else
        expected(p, "a string after 'eval'");
}

/* statement = [ declaration | if | for | while | "break" | return | eval | simple ] */
static qc_statement *statement(parser *p) {
    qc_statement *node = QC_NEW(p->arena, qc_statement);
    node->place = p->token.place;
    node->comments = take_comments(p);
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
        advance(p);
        break;
    default: simple(p, node); break;
    }
    node->place = since(p, node->place);
    return node;
}

static bool at_end_of_body(const parser *p) {
    return at(p, QC_TOKEN_END) || at(p, QC_TOKEN_ELSIF) || at(p, QC_TOKEN_ELSE) || at(p, QC_TOKEN_ENDIF) ||
           at(p, QC_TOKEN_ENDFOR) || at(p, QC_TOKEN_ENDWHILE) || at(p, QC_TOKEN_CLOSE_PARENTHESIS);
}

/* body = statement { ";" statement } */
static qc_body body(parser *p) {
    qc_body result = {0};
    reach(p, ++p->depth);
    while (!at_end_of_body(p)) {
        qc_token first = p->token;
        qc_statement *node = statement(p);
        QC_PUSH(p->arena, &result.statements, node);
        node->semicolon = accept(p, QC_TOKEN_SEMICOLON);
        if (node->semicolon || at_end_of_body(p))
            continue;
        if (qc_token_is(&first, "elif") || qc_token_is(&first, "elseif"))
            fail(p, first.place, "%s is spelled 'elsif'", quoted(p, &first));
        expected(p, "';' after the statement");
    }
    result.closing_comments = take_comments(p);
    p->depth--;
    return result;
}

static parser start(qc_arena *arena, const qc_source *source, qc_diagnostics *diagnostics) {
    parser p = {.arena = arena, .diagnostics = diagnostics};
    if (strnlen(source->text, QC_LONGEST_TEXT + 1) > QC_LONGEST_TEXT) {
        qc_error_in(diagnostics, source->path, 0, "the text is longer than %d MiB", QC_LONGEST_TEXT >> 20);
        p.failed = true;
        return p;
    }
    p.lexer = qc_lexer_start(arena, source);
    advance(&p);
    return p;
}

qc_body *qc_parse(qc_arena *arena, const qc_source *source, qc_diagnostics *diagnostics) {
    parser p = start(arena, source, diagnostics);
    qc_body result = body(&p);
    if (!at(&p, QC_TOKEN_END))
        fail(&p, p.token.place, "this %s has no '%s' before it", quoted(&p, &p.token),
             at(&p, QC_TOKEN_CLOSE_PARENTHESIS) ? "("
             : at(&p, QC_TOKEN_ENDFOR)          ? "for"
             : at(&p, QC_TOKEN_ENDWHILE)        ? "while"
                                                : "if");
    return p.failed ? NULL : qc_copy(arena, &result, sizeof result);
}

qc_expression *qc_parse_expression(qc_arena *arena, const qc_source *source, qc_diagnostics *diagnostics) {
    parser p = start(arena, source, diagnostics);
    qc_expression *result = expression(&p);
    expect(&p, QC_TOKEN_END, "the end of the expression");
    return p.failed ? NULL : result;
}
