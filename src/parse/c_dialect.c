/* The parser of the C dialect, in which Intel's vISA pages give their semantics (docs/visa.md). Binary
 * operators, calls and assignments are read by the rules of parse.c, and the tree is the same. */
#include <string.h>
#include <strings.h>

#include "parse/literal.h"
#include "parse/rules.h"

static qc_statement *statement(qc_parser *p);

/* Types */

const qc_named_type qc_named_types[] = {
    {"ud", {QC_TYPE_UNSIGNED, 32, 0, 0}},  {"d", {QC_TYPE_SIGNED, 32, 0, 0}},
    {"f", {QC_TYPE_FLOAT, 32, 23, 0}},     {"uw", {QC_TYPE_UNSIGNED, 16, 0, 0}},
    {"w", {QC_TYPE_SIGNED, 16, 0, 0}},     {"ub", {QC_TYPE_UNSIGNED, 8, 0, 0}},
    {"b", {QC_TYPE_SIGNED, 8, 0, 0}},      {"uq", {QC_TYPE_UNSIGNED, 64, 0, 0}},
    {"q", {QC_TYPE_SIGNED, 64, 0, 0}},     {"df", {QC_TYPE_FLOAT, 64, 52, 0}},
    {"hf", {QC_TYPE_FLOAT, 16, 10, 0}},    {"bf", {QC_TYPE_FLOAT, 16, 7, 0}},
    {"bool", {QC_TYPE_UNSIGNED, 1, 0, 0}}, {NULL, {0}},
};

const qc_named_type *qc_find_named_type(const char *name) {
    for (const qc_named_type *type = qc_named_types; type->name; type++)
        if (strcasecmp(type->name, name) == 0)
            return type;
    return NULL;
}

/* type = an operand's type in upper case, or one of C's words. NULL if the token is no type. */
static const qc_named_type *type_at(qc_parser *p, const qc_token *token) {
    static const char *const synonyms[][2] = {{"bit", "bool"},    {"bool", "bool"}, {"int", "d"},
                                              {"unsigned", "ud"}, {"float", "f"},   {"double", "df"}};
    if (token->kind != QC_TOKEN_NAME)
        return NULL;
    for (size_t i = 0; i < QC_COUNT(synonyms); i++)
        if (qc_token_is(token, synonyms[i][0]))
            return qc_find_named_type(synonyms[i][1]);
    const char *name = qc_token_string(p, token);
    return qc_equal(name, qc_upper_case(p->arena, name)) ? qc_find_named_type(name) : NULL;
}

/* Expressions */

/* number = INTEGER | FLOAT */
static qc_expression *number(qc_parser *p) {
    qc_token token = p->token;
    const char *spelling = qc_token_string(p, &token);
    qc_expression *node = qc_begin_here(p, QC_EXPRESSION_NUMBER);
    bool is_integer = token.kind == QC_TOKEN_INTEGER, has_prefix = strpbrk(spelling, "xX");
    node->number.lacks_prefix = is_integer && !has_prefix && strpbrk(spelling, "ABCDEF");
    if (node->number.lacks_prefix) {
        token.text = qc_format(p->arena, "0x%s", spelling);
        token.length += 2;
    }
    const char *fault = qc_read_number(p->arena, &token, node);
    node->number.spelling = spelling;
    if (fault)
        qc_fail(p, token.place, "%s", fault);
    else if (is_integer && node->number.words[0] >> (node->number.type.width - 1))
        node->number.type.kind = QC_TYPE_UNSIGNED; /* as in C, no literal is negative */
    return qc_finish_node(p, node);
}

static qc_expression *as_call(qc_expression *node, const char *name, qc_call_form form) {
    node->call.name = name;
    node->call.form = form;
    return node;
}

/* primary = number | "undefined" | name_or_call | group */
static qc_expression *primary(qc_parser *p) {
    if (qc_at(p, QC_TOKEN_INTEGER) || qc_at(p, QC_TOKEN_FLOAT))
        return number(p);
    if (qc_at(p, QC_TOKEN_NAME) && qc_token_is(&p->token, "undefined"))
        return qc_finish_node(p, as_call(qc_begin_here(p, QC_EXPRESSION_CALL), "undefined", QC_CALL_WORD));
    if (qc_at(p, QC_TOKEN_NAME))
        return qc_name_or_call_rule(p);
    if (qc_at(p, QC_TOKEN_OPEN_PARENTHESIS))
        return qc_group_rule(p);
    qc_expected(p, "a value");
    return qc_begin_node(p, QC_EXPRESSION_NAME, p->token.place);
}

/* subscript = "[" range { "," range } "]"
 * range = expression [ ":" expression ] */
static qc_expression *subscript(qc_parser *p, qc_expression *base) {
    const qc_token opening = p->token;
    do {
        qc_expression *node = qc_begin_node(p, QC_EXPRESSION_INDEX, base->place);
        node->subscript.after_comma = qc_at(p, QC_TOKEN_COMMA);
        qc_advance(p);
        node->subscript.base = qc_adopt(node, base);
        node->subscript.first = qc_inside(p, node, qc_expression_rule);
        if (qc_accept(p, QC_TOKEN_COLON)) {
            node->kind = QC_EXPRESSION_SLICE;
            node->subscript.second = qc_inside(p, node, qc_expression_rule);
        }
        base = qc_finish_node(p, node);
    } while (qc_at(p, QC_TOKEN_COMMA));
    qc_expect_closing(p, QC_TOKEN_CLOSE_BRACKET, "]", &opening);
    return qc_finish_node(p, base);
}

/* postfix = primary { member | subscript } */
static qc_expression *postfix(qc_parser *p) {
    qc_expression *node = primary(p);
    for (;;) {
        if (qc_at(p, QC_TOKEN_OPEN_BRACKET))
            node = subscript(p, node);
        else if (qc_at(p, QC_TOKEN_DOT) && node->kind != QC_EXPRESSION_NUMBER)
            node = qc_member_rule(p, node);
        else
            return node;
    }
}

static bool at_cast(qc_parser *p) {
    if (!qc_at(p, QC_TOKEN_OPEN_PARENTHESIS))
        return false;
    qc_lexer ahead = p->lexer;
    const qc_token name = qc_lexer_next(&ahead);
    return qc_lexer_next(&ahead).kind == QC_TOKEN_CLOSE_PARENTHESIS && type_at(p, &name);
}

/* cast = "(" type ")" unary */
static qc_expression *cast(qc_parser *p) {
    qc_expression *node = qc_begin_here(p, QC_EXPRESSION_CAST);
    node->cast.type = type_at(p, &p->token)->type;
    node->cast.spelling = qc_expect_name(p, "a type");
    qc_advance(p);
    node->cast.operand = qc_inside(p, node, qc_c_unary_rule);
    return qc_finish_node(p, node);
}

/* pointer = ( "*" | "&" ) unary */
static qc_expression *pointer(qc_parser *p) {
    bool is_address = qc_at_operator(p, QC_OPERATOR_AND);
    qc_expression *node = qc_begin_here(p, QC_EXPRESSION_CALL);
    as_call(node, is_address ? "address_of" : "memory_at", is_address ? QC_CALL_ADDRESS : QC_CALL_POINTEE);
    qc_expression *operand = qc_inside(p, node, qc_c_unary_rule);
    QC_PUSH(p->arena, &node->call.arguments, operand);
    return qc_finish_node(p, node);
}

/* unary = ( "+" | "-" | "!" | "~" ) unary | pointer | cast | postfix */
qc_expression *qc_c_unary_rule(qc_parser *p) {
    if (at_cast(p))
        return cast(p);
    if (qc_at_operator(p, QC_OPERATOR_TIMES) || qc_at_operator(p, QC_OPERATOR_AND))
        return pointer(p);
    qc_operator operation = p->token.operation;
    bool is_sign = operation == QC_OPERATOR_PLUS || operation == QC_OPERATOR_MINUS;
    if (!qc_at(p, QC_TOKEN_OPERATOR) || (!is_sign && qc_operator_strength(operation)))
        return postfix(p);
    qc_expression *node = qc_begin_here(p, QC_EXPRESSION_UNARY);
    node->unary.operation = operation;
    node->unary.operand = qc_inside(p, node, qc_c_unary_rule);
    return qc_finish_node(p, node);
}

/* A name on a new line starts a statement, since the one before may lack its semicolon. */
bool qc_at_word_operator(const qc_parser *p) {
    return p->lexer.dialect == QC_DIALECT_C && qc_at(p, QC_TOKEN_NAME) && !p->token.line_breaks;
}

static qc_expression *word_operand(qc_parser *p) {
    return qc_binary_rule(p, QC_WORD_STRENGTH);
}

/* word_operation = binary ( "is" NAME | NAME binary ) */
qc_expression *qc_word_operation_rule(qc_parser *p, qc_expression *left) {
    qc_expression *node = qc_begin_node(p, QC_EXPRESSION_CALL, left->place);
    QC_PUSH(p->arena, &node->call.arguments, qc_adopt(node, left));
    const char *word = qc_expect_name(p, "an operator");
    if (qc_equal(word, "is")) {
        const char *test = qc_expect_name(p, "a word after 'is'");
        return qc_finish_node(p, as_call(node, qc_format(p->arena, "is_%s", test), QC_CALL_TEST));
    }
    qc_expression *right = qc_inside(p, node, word_operand);
    QC_PUSH(p->arena, &node->call.arguments, right);
    return qc_finish_node(p, as_call(node, word, QC_CALL_INFIX));
}

/* Statements */

static qc_statement *begin_statement(qc_parser *p) {
    qc_statement *node = QC_NEW(p->arena, qc_statement);
    node->place = p->token.place;
    node->dialect = QC_DIALECT_C;
    return node;
}

static bool at_declaration(qc_parser *p) {
    qc_lexer ahead = p->lexer;
    return type_at(p, &p->token) && qc_lexer_next(&ahead).kind == QC_TOKEN_NAME;
}

/* declaration = type NAME [ "=" expression ] */
static void declaration(qc_parser *p, qc_statement *node) {
    node->kind = QC_STATEMENT_DECLARATION;
    node->declaration.type = type_at(p, &p->token)->type;
    node->declaration.spelling = qc_expect_name(p, "a type");
    node->declaration.name = qc_expect_name(p, "a name");
    if (qc_accept(p, QC_TOKEN_ASSIGN))
        node->declaration.value = qc_expression_rule(p);
}

/* Makes the statement add 1 to a target, or take 1 from it, as the sign says. */
static void step(qc_parser *p, qc_statement *node, const qc_token *sign, qc_expression *target) {
    qc_require_target(p, target);
    qc_expression *one = qc_begin_node(p, QC_EXPRESSION_NUMBER, sign->place);
    qc_read_number(p->arena, &(qc_token){.kind = QC_TOKEN_INTEGER, .text = "1", .length = 1}, one);
    node->kind = QC_STATEMENT_ASSIGNMENT;
    node->assignment.targets = (qc_expressions){0};
    QC_PUSH(p->arena, &node->assignment.targets, target);
    node->assignment.compound = true;
    node->assignment.operation = sign->operation;
    node->assignment.value = one;
    node->assignment.step = sign->place.offset < target->place.offset ? QC_STEP_BEFORE : QC_STEP_AFTER;
}

/* clause = declaration | STEP target | target STEP | simple */
static void clause(qc_parser *p, qc_statement *node) {
    qc_token sign = p->token;
    if (at_declaration(p)) {
        declaration(p, node);
    } else if (qc_accept(p, QC_TOKEN_STEP)) {
        step(p, node, &sign, qc_expression_rule(p));
    } else {
        qc_simple_rule(p, node);
        sign = p->token;
        if (node->kind == QC_STATEMENT_EXPRESSION && !sign.line_breaks && qc_accept(p, QC_TOKEN_STEP))
            step(p, node, &sign, node->expression);
    }
    node->place = qc_place_since(p, node->place);
}

/* statements = { statement }, up to a "}" or the end. */
static qc_body statements(qc_parser *p) {
    qc_body body = {.dialect = QC_DIALECT_C};
    while (!qc_at(p, QC_TOKEN_END) && !qc_at(p, QC_TOKEN_CLOSE_BRACE)) {
        qc_statement *node = statement(p);
        QC_PUSH(p->arena, &body.statements, node);
    }
    body.closing_comments = qc_take_comments(p);
    return body;
}

/* block = "{" statements "}" | statement */
static qc_body block(qc_parser *p) {
    const qc_token opening = p->token;
    qc_body body = {.dialect = QC_DIALECT_C};
    if (qc_accept(p, QC_TOKEN_OPEN_BRACE)) {
        body = statements(p);
        body.braced = true;
        qc_expect_closing(p, QC_TOKEN_CLOSE_BRACE, "}", &opening);
    } else {
        qc_statement *node = statement(p);
        QC_PUSH(p->arena, &body.statements, node);
    }
    return body;
}

/* condition = "(" expression ")" */
static qc_expression *condition(qc_parser *p) {
    const qc_token opening = p->token;
    qc_expect(p, QC_TOKEN_OPEN_PARENTHESIS, "'(' and a condition");
    qc_expression *node = qc_expression_rule(p);
    qc_expect_closing(p, QC_TOKEN_CLOSE_PARENTHESIS, ")", &opening);
    return node;
}

/* if = "if" condition block { "else" "if" condition block } [ "else" block ] */
static void if_statement(qc_parser *p, qc_statement *node) {
    node->kind = QC_STATEMENT_IF;
    qc_arm arm;
    do {
        arm = (qc_arm){.place = p->token.place};
        qc_accept(p, QC_TOKEN_ELSE);
        if (qc_accept(p, QC_TOKEN_IF))
            arm.condition = condition(p);
        arm.body = block(p);
        QC_PUSH(p->arena, &node->arms, arm);
    } while (arm.condition && qc_at(p, QC_TOKEN_ELSE));
}

/* NULL if the token that ends the clause comes first. */
static qc_statement *optional_clause(qc_parser *p, qc_token_kind end) {
    if (qc_at(p, end))
        return NULL;
    qc_statement *node = begin_statement(p);
    clause(p, node);
    return node;
}

/* for = "for" "(" [ clause ] ";" expression ";" [ clause ] ")" block */
static void for_statement(qc_parser *p, qc_statement *node) {
    node->kind = QC_STATEMENT_WHILE;
    node->while_loop.is_for = true;
    qc_advance(p);
    const qc_token opening = p->token;
    qc_expect(p, QC_TOKEN_OPEN_PARENTHESIS, "'(' after 'for'");
    node->while_loop.start = optional_clause(p, QC_TOKEN_SEMICOLON);
    qc_expect(p, QC_TOKEN_SEMICOLON, "';' and the loop's condition");
    node->while_loop.condition = qc_expression_rule(p);
    qc_expect(p, QC_TOKEN_SEMICOLON, "';' and the loop's step");
    node->while_loop.step = optional_clause(p, QC_TOKEN_CLOSE_PARENTHESIS);
    qc_expect_closing(p, QC_TOKEN_CLOSE_PARENTHESIS, ")", &opening);
    node->while_loop.body = block(p);
}

/* while = "while" condition block */
static void while_statement(qc_parser *p, qc_statement *node) {
    node->kind = QC_STATEMENT_WHILE;
    qc_advance(p);
    node->while_loop.condition = condition(p);
    node->while_loop.body = block(p);
}

/* plain = [ "break" | clause ] ";", where the ";" may be left out at the end of a line or of a block. */
static void plain_statement(qc_parser *p, qc_statement *node) {
    if (qc_accept(p, QC_TOKEN_BREAK))
        node->kind = QC_STATEMENT_BREAK;
    else if (qc_at(p, QC_TOKEN_ELSE))
        qc_fail(p, p->token.place, "this 'else' follows no 'if': a '}' may be missing before it");
    else if (qc_token_is_keyword(&p->token))
        qc_fail(p, p->token.place, "%s is not in this dialect", qc_quoted(p, &p->token));
    else if (!qc_at(p, QC_TOKEN_SEMICOLON))
        clause(p, node);
    node->semicolon = qc_accept(p, QC_TOKEN_SEMICOLON);
    bool ends = p->token.line_breaks || qc_at(p, QC_TOKEN_CLOSE_BRACE) || qc_at(p, QC_TOKEN_END);
    if (!node->semicolon && !ends)
        qc_expected(p, "';' after the statement");
}

/* statement = if | for | while | plain */
static qc_statement *statement(qc_parser *p) {
    qc_statement *node = begin_statement(p);
    node->comments = qc_take_comments(p);
    node->blank_before = p->token.line_breaks > 1 && (p->previous.text || node->comments.count);
    qc_reach(p, ++p->depth);
    if (qc_at(p, QC_TOKEN_IF))
        if_statement(p, node);
    else if (qc_at(p, QC_TOKEN_FOR))
        for_statement(p, node);
    else if (qc_at(p, QC_TOKEN_WHILE))
        while_statement(p, node);
    else
        plain_statement(p, node);
    p->depth--;
    node->place = qc_place_since(p, node->place);
    return node;
}

qc_body *qc_parse_c(qc_arena *arena, const qc_source *source, qc_diagnostics *diagnostics) {
    qc_parser p = qc_parser_start(arena, QC_DIALECT_C, source, diagnostics);
    const qc_body body = statements(&p);
    if (!qc_at(&p, QC_TOKEN_END))
        qc_fail(&p, p.token.place, "this '}' has no '{' before it");
    return p.failed ? NULL : qc_copy(arena, &body, sizeof body);
}

/* What a block is */

static bool is_beyond_dialect(const qc_token *token) {
    static const char *const words[] = {"struct", "union", "class", "typedef", "auto"};
    for (size_t i = 0; i < QC_COUNT(words); i++)
        if (qc_token_is(token, words[i]))
            return true;
    return false;
}

/* Prose opens with three words on a line, or has neither an assignment nor a brace. */
qc_notation qc_c_notation_of(const char *text) {
    enum { WORDS_OF_A_SENTENCE = 3 };
    if (strnlen(text, QC_LONGEST_TEXT + 1) > QC_LONGEST_TEXT)
        return QC_NOTATION_PSEUDOCODE; /* for the parser to refuse */
    qc_arena *arena = qc_arena_new();
    const qc_source source = {.text = text};
    qc_lexer lexer = qc_lexer_start(arena, &source);
    lexer.dialect = QC_DIALECT_C;
    size_t count = 0, opening_words = 0;
    bool is_formal = false, is_full_c = false;
    for (qc_token token; (token = qc_lexer_next(&lexer)).kind != QC_TOKEN_END;) {
        if (token.kind == QC_TOKEN_COMMENT)
            continue;
        bool is_word = token.kind == QC_TOKEN_NAME || qc_token_is_keyword(&token);
        opening_words += is_word && opening_words == count && (count == 0 || !token.line_breaks);
        count++;
        is_formal |= token.kind == QC_TOKEN_ASSIGN || token.kind == QC_TOKEN_COMPOUND_ASSIGN ||
                     token.kind == QC_TOKEN_OPEN_BRACE;
        is_full_c |= is_beyond_dialect(&token);
    }
    qc_arena_free(arena);
    if (!is_formal || opening_words >= WORDS_OF_A_SENTENCE)
        return QC_NOTATION_PROSE;
    return is_full_c ? QC_NOTATION_C : QC_NOTATION_PSEUDOCODE;
}
