/* Random trees, built without the parser, must come back from their print. The same print with comments and
 * line breaks scattered between its tokens must still round-trip. */
#include "ast/print.h"
#include "base/random.h"
#include "parse/parse.h"
#include "parse/token.h"
#include "support/test.h"

/* How tightly a node binds; binary operators lie between ANY and UNARY. */
enum { ANY = 0, UNARY = 11, POSTFIX = 12 };

typedef struct {
    qc_arena *arena;
    qc_random random;
} maker;

static qc_expression *make_expression(maker *m, unsigned depth, unsigned least_binding);
static qc_body make_body(maker *m, unsigned depth);

static unsigned below(maker *m, unsigned bound) {
    return qc_random_below(&m->random, bound);
}

static const char *one_of(maker *m, const char *words) {
    qc_strings list = qc_split(m->arena, words, " ");
    return list.items[below(m, (unsigned)list.count)];
}

static const char *make_name(maker *m) {
    return one_of(m, "a in u32 iffy e5 a_name_long_enough_to_wrap_lines");
}

static qc_expression *node_of(maker *m, qc_expression node) {
    return qc_copy(m->arena, &node, sizeof node);
}

static qc_expression *grouped(maker *m, qc_expression *inner) {
    return node_of(m, (qc_expression){.kind = QC_EXPRESSION_GROUP, .group = inner});
}

static qc_expressions make_list(maker *m, unsigned depth, unsigned count) {
    qc_expressions list = {0};
    while (count--)
        QC_PUSH(m->arena, &list, make_expression(m, depth, ANY));
    return list;
}

static unsigned fill_binary(maker *m, qc_expression *node, unsigned depth) {
    node->binary.operation = (qc_operator)below(m, QC_OPERATOR_POWER + 1);
    unsigned strength = qc_operator_strength(node->binary.operation);
    bool power = node->binary.operation == QC_OPERATOR_POWER;
    node->binary.left = make_expression(m, depth, power ? POSTFIX : strength);
    node->binary.right = make_expression(m, depth, power ? UNARY : strength + 1);
    return strength;
}

/* Returns how tightly the node binds. */
static unsigned fill(maker *m, qc_expression *node, unsigned depth) {
    static const qc_operator prefixes[] = {QC_OPERATOR_PLUS, QC_OPERATOR_MINUS, QC_OPERATOR_LOGICAL_NOT,
                                           QC_OPERATOR_COMPLEMENT};
    switch (node->kind) {
    case QC_EXPRESSION_NUMBER: node->number.spelling = one_of(m, "0 0xeU 7ll 3'5 1.5 2e-3F 16'0x1p2"); break;
    case QC_EXPRESSION_STRING: node->string = one_of(m, "s //s if;"); break;
    case QC_EXPRESSION_NAME: node->name = make_name(m); break;
    case QC_EXPRESSION_GROUP: node->group = make_expression(m, depth, ANY); break;
    case QC_EXPRESSION_UNARY:
        node->unary.operation = prefixes[below(m, QC_COUNT(prefixes))];
        node->unary.operand = make_expression(m, depth, UNARY);
        return UNARY;
    case QC_EXPRESSION_BINARY: return fill_binary(m, node, depth);
    case QC_EXPRESSION_CONDITIONAL:
        node->conditional.condition = make_expression(m, depth, ANY + 1);
        node->conditional.then = make_expression(m, depth, ANY);
        node->conditional.otherwise = make_expression(m, depth, ANY);
        return ANY;
    case QC_EXPRESSION_CALL:
        node->call.name = make_name(m);
        node->call.arguments = make_list(m, depth, below(m, 3));
        break;
    case QC_EXPRESSION_CAST:
        node->cast.spelling = one_of(m, "1'U 16'BF 64'f");
        node->cast.operand = make_expression(m, depth, ANY);
        break;
    case QC_EXPRESSION_MEMBER:
        node->member.name = make_name(m);
        node->member.base = make_expression(m, depth, POSTFIX);
        if (node->member.base->kind == QC_EXPRESSION_NUMBER)
            node->member.base = grouped(m, node->member.base);
        break;
    case QC_EXPRESSION_INDEX:
    case QC_EXPRESSION_SLICE:
    case QC_EXPRESSION_PART:
        node->subscript.base = make_expression(m, depth, POSTFIX);
        node->subscript.first = make_expression(m, depth, ANY);
        node->subscript.second = node->kind == QC_EXPRESSION_INDEX ? NULL : make_expression(m, depth, ANY);
        break;
    case QC_EXPRESSION_CONCATENATION: node->parts = make_list(m, depth, 1 + below(m, 3)); break;
    case QC_EXPRESSION_LAMBDA:
        for (unsigned count = below(m, 3); count--;)
            QC_PUSH(m->arena, &node->lambda.parameters, make_name(m));
        node->lambda.body = make_body(m, depth);
        break;
    }
    return POSTFIX;
}

static qc_expression *make_expression(maker *m, unsigned depth, unsigned least_binding) {
    qc_expression *node = QC_NEW(m->arena, qc_expression);
    node->kind = depth && below(m, 3) == 0
                     ? QC_EXPRESSION_BINARY
                     : (qc_expression_kind)below(m, (depth ? QC_EXPRESSION_LAMBDA : QC_EXPRESSION_NAME) + 1);
    return fill(m, node, depth ? depth - 1 : 0) < least_binding ? grouped(m, node) : node;
}

static void fill_assignment(maker *m, qc_statement *node, unsigned depth) {
    node->assignment.compound = below(m, 2);
    node->assignment.operation = (qc_operator)(QC_OPERATOR_SHIFT_LEFT + below(m, 8));
    for (unsigned count = node->assignment.compound ? 1 : 1 + below(m, 3); count--;) {
        qc_expression *variable =
            node_of(m, (qc_expression){.kind = QC_EXPRESSION_NAME, .name = make_name(m)});
        qc_expression element = {.kind = QC_EXPRESSION_INDEX,
                                 .subscript = {variable, make_expression(m, depth, ANY)}};
        QC_PUSH(m->arena, &node->assignment.targets, below(m, 2) ? variable : node_of(m, element));
    }
    node->assignment.value = make_expression(m, depth, ANY);
}

static qc_statement *make_statement(maker *m, unsigned depth) {
    qc_statement *node = QC_NEW(m->arena, qc_statement);
    node->kind = (qc_statement_kind)below(m, QC_STATEMENT_EVAL + 1);
    switch (node->kind) {
    case QC_STATEMENT_EMPTY:
    case QC_STATEMENT_BREAK: break;
    case QC_STATEMENT_EXPRESSION:
    case QC_STATEMENT_RETURN: node->expression = make_expression(m, depth, ANY); break;
    case QC_STATEMENT_EVAL:
        node->expression = node_of(m, (qc_expression){.kind = QC_EXPRESSION_STRING, .string = "a b"});
        break;
    case QC_STATEMENT_ASSIGNMENT: fill_assignment(m, node, depth); break;
    case QC_STATEMENT_DECLARATION:
        node->declaration.name = make_name(m);
        node->declaration.spelling = "8'B";
        node->declaration.type.count = (unsigned short)below(m, 2);
        node->declaration.length_spelling = "1";
        break;
    case QC_STATEMENT_IF:
        for (unsigned left = 1 + below(m, 3); left--;) {
            bool is_else = !left && node->arms.count && below(m, 2);
            qc_arm arm = {.condition = is_else ? NULL : make_expression(m, depth, ANY)};
            arm.body = make_body(m, depth);
            QC_PUSH(m->arena, &node->arms, arm);
        }
        break;
    case QC_STATEMENT_FOR:
        node->for_loop.name = make_name(m);
        node->for_loop.first = make_expression(m, depth, ANY);
        node->for_loop.last = make_expression(m, depth, ANY);
        node->for_loop.body = make_body(m, depth);
        break;
    case QC_STATEMENT_WHILE:
        node->while_loop.condition = make_expression(m, depth, ANY);
        node->while_loop.body = make_body(m, depth);
        break;
    }
    return node;
}

static qc_body make_body(maker *m, unsigned depth) {
    qc_body body = {0};
    for (unsigned left = depth ? below(m, 4) : 0; left--;) {
        qc_statement *node = make_statement(m, depth - 1);
        node->semicolon = left || node->kind == QC_STATEMENT_EMPTY || below(m, 2);
        node->blank_before = body.statements.count && below(m, 4) == 0;
        if (below(m, 4) == 0)
            QC_PUSH(m->arena, &node->comments, (qc_comment){.text = "// note", .own_line = true});
        QC_PUSH(m->arena, &body.statements, node);
    }
    return body;
}

static const char *scattered(maker *m, const qc_source *source) {
    static const char *const gaps[] = {"\n", "\r\n\r\n", "\t// a\n", "\n\n// b \n//\n\n", "\u00a0"};
    qc_text out = {.arena = m->arena};
    qc_lexer lexer = qc_lexer_start(m->arena, source);
    for (qc_token token = {.kind = QC_TOKEN_NAME}; token.kind != QC_TOKEN_END;) {
        token = qc_lexer_next(&lexer);
        qc_text_format(&out, "%s%.*s%s", below(m, 4) ? " " : gaps[below(m, QC_COUNT(gaps))],
                       (int)token.length, token.text, token.kind == QC_TOKEN_COMMENT ? "\n" : "");
    }
    return qc_text_string(&out);
}

static void random_trees_come_back(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        maker m = {qc_arena_new(), {seed}};
        qc_body tree = make_body(&m, 5);
        qc_text print = {.arena = m.arena};
        qc_print_body(&tree, &print);
        qc_diagnostics diagnostics = {.arena = m.arena};
        qc_source source = {.text = qc_text_string(&print)};
        const qc_body *again = qc_parse(m.arena, &source, &diagnostics);
        if (!again || !qc_body_equal(&tree, again))
            fail_msg("%s\n%s", source.text, again ? "is another tree" : qc_first_error(&diagnostics));
        qc_source untidy = {.text = scattered(&m, &source)};
        again = qc_parse(m.arena, &untidy, &diagnostics);
        if (!again || !qc_round_trips(&untidy, again, &diagnostics))
            fail_msg("%s\n%s", untidy.text, qc_first_error(&diagnostics));
        qc_arena_free(m.arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_trees_come_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
