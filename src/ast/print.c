/* The printer writes one statement to a line and indents by four spaces. Parentheses are nodes of the tree,
 * so it never adds or drops any. As it writes a line it notes the spaces at which the line may be broken and
 * how deep in the expression each lies; a line that ends up too wide is then broken at the shallowest. */
#include "ast/print.h"

#include <string.h>

enum { INDENT = 4, WIDEST_LINE = 110 };

typedef struct {
    size_t offset; /* of a space in the output */
    unsigned depth;
} line_break;

typedef struct {
    qc_text *out;
    bool flat; /* on one line, without comments */
    unsigned indent, depth;
    const qc_expression *assigned; /* the value of the latest assignment */
    size_t text_start, line_start;
    QC_LIST(line_break) breaks; /* of the current line */
} printer;

static void print_expression(printer *p, const qc_expression *expression);
static void print_body(printer *p, const qc_body *body);

static void add(printer *p, const char *text) {
    qc_text_add(p->out, text);
}

static void add_indent(printer *p, unsigned levels) {
    while (levels--)
        qc_text_add_bytes(p->out, "    ", INDENT);
}

static void breakable_space(printer *p) {
    if (!p->flat)
        QC_PUSH(p->out->arena, &p->breaks, (line_break){p->out->length, p->depth});
    qc_text_add_char(p->out, ' ');
}

/* Of the breaks from `first` on, the last of the shallowest that leave the line narrow enough and at least a
 * third full; failing those, the last that fits, or the first. */
static size_t best_break(const printer *p, size_t first, size_t start, size_t room) {
    const line_break *breaks = p->breaks.items;
    size_t best = first;
    for (size_t i = first; i < p->breaks.count && breaks[i].offset - start <= room; i++)
        if (breaks[i].depth <= breaks[best].depth || breaks[best].offset - start < room / 3)
            best = i;
    return best;
}

static void wrap_line(printer *p) {
    size_t start = p->line_start, end = p->out->length, room = WIDEST_LINE;
    if (end - start > room && p->breaks.count && (p->indent + 1) * INDENT < WIDEST_LINE / 2) {
        const char *line = qc_substring(p->out->arena, p->out->bytes + start, end - start);
        p->out->length = start;
        for (size_t next = 0; end - start > room && next < p->breaks.count; next++) {
            next = best_break(p, next, start, room);
            qc_text_add_bytes(p->out, line + (start - p->line_start), p->breaks.items[next].offset - start);
            add(p, "\n");
            add_indent(p, p->indent + 1);
            start = p->breaks.items[next].offset + 1;
            room = WIDEST_LINE - (p->indent + 1) * INDENT;
        }
        add(p, line + (start - p->line_start));
    }
    p->breaks.count = 0;
}

/* Ends the code on this line, so that a comment or a line break can follow. */
static void end_code(printer *p) {
    if (p->out->length > p->text_start && p->out->bytes[p->out->length - 1] == ' ')
        p->out->length--;
    if (p->breaks.count && p->breaks.items[p->breaks.count - 1].offset == p->out->length)
        p->breaks.count--;
    wrap_line(p);
}

static void new_line(printer *p, unsigned indent, bool blank_before) {
    if (p->flat) {
        if (p->out->length > p->text_start && p->out->bytes[p->out->length - 1] != '(')
            add(p, " ");
        return;
    }
    end_code(p);
    if (p->out->length > p->text_start)
        add(p, blank_before ? "\n\n" : "\n");
    p->line_start = p->out->length;
    add_indent(p, indent);
}

/* Returns whether it wrote any, in which case the caller must start a new line. */
static bool print_comments(printer *p, const qc_comments *comments, unsigned indent) {
    if (p->flat)
        return false;
    for (size_t i = 0; i < comments->count; i++) {
        if (comments->items[i].own_line) {
            new_line(p, indent, comments->items[i].blank_before);
        } else {
            end_code(p);
            add(p, " ");
        }
        add(p, comments->items[i].text);
    }
    return comments->count;
}

static void print_between(printer *p, const char *before, const qc_expression *expression,
                          const char *after) {
    add(p, before);
    print_expression(p, expression);
    add(p, after);
}

static void print_list(printer *p, const char *before, const qc_expressions *list, const char *after) {
    add(p, before);
    for (size_t i = 0; i < list->count; i++) {
        if (i) {
            add(p, ",");
            breakable_space(p);
        }
        print_expression(p, list->items[i]);
    }
    add(p, after);
}

static void print_infix(printer *p, const char *sign) {
    add(p, " ");
    add(p, sign);
    breakable_space(p);
}

static void print_unary(printer *p, const qc_expression *expression) {
    const qc_expression *operand = expression->unary.operand;
    qc_operator operation = expression->unary.operation;
    add(p, qc_operator_spelling(operation));
    /* --x would look like C's decrement. */
    bool doubled = operand->kind == QC_EXPRESSION_UNARY && operand->unary.operation == operation &&
                   qc_operator_strength(operation);
    print_between(p, doubled ? " " : "", operand, "");
}

static void print_binary(printer *p, const qc_expression *expression) {
    const qc_expression *left = expression->binary.left;
    /* The operators of one chain, a + b - c, are equally good places for a break. */
    bool chained =
        left->kind == QC_EXPRESSION_BINARY &&
        qc_operator_strength(left->binary.operation) == qc_operator_strength(expression->binary.operation);
    p->depth -= chained;
    print_expression(p, left);
    p->depth += chained;
    print_infix(p, qc_operator_spelling(expression->binary.operation));
    print_expression(p, expression->binary.right);
}

static void print_call(printer *p, const qc_expression *expression) {
    const char *name = expression->call.name;
    qc_expression *const *arguments = expression->call.arguments.items;
    switch (expression->call.form) {
    case QC_CALL_LISTED:
        add(p, name);
        print_list(p, "(", &expression->call.arguments, ")");
        break;
    case QC_CALL_WORD: add(p, name); break;
    case QC_CALL_INFIX:
        print_between(p, "", arguments[0], " ");
        add(p, name);
        print_between(p, " ", arguments[1], "");
        break;
    case QC_CALL_TEST:
        print_between(p, "", arguments[0], " is ");
        add(p, name + strlen("is_"));
        break;
    case QC_CALL_POINTEE: print_between(p, "*", arguments[0], ""); break;
    case QC_CALL_ADDRESS: {
        bool doubled = arguments[0]->kind == QC_EXPRESSION_CALL && arguments[0]->call.form == QC_CALL_ADDRESS;
        print_between(p, doubled ? "& " : "&", arguments[0], "");
        break;
    }
    }
}

static void print_cast(printer *p, const qc_expression *expression) {
    if (expression->dialect == QC_DIALECT_C) {
        qc_text_format(p->out, "(%s)", expression->cast.spelling);
        print_expression(p, expression->cast.operand);
        return;
    }
    add(p, expression->cast.spelling);
    print_between(p, "(", expression->cast.operand, ")");
}

static void print_subscript(printer *p, const qc_expression *expression) {
    print_expression(p, expression->subscript.base);
    if (expression->subscript.after_comma)
        p->out->length--; /* the base's closing bracket */
    print_between(p, expression->subscript.after_comma ? ", " : "[", expression->subscript.first, "");
    if (expression->kind != QC_EXPRESSION_INDEX)
        print_between(
            p, expression->kind == QC_EXPRESSION_SLICE ? " : " : " +: ", expression->subscript.second, "");
    add(p, "]");
}

static void print_inner_body(printer *p, const qc_body *body) {
    p->indent++;
    print_body(p, body);
    p->indent--;
}

/* The expression that is all of a body, if nothing about it needs a line of its own. */
static const qc_expression *lone_expression(const qc_body *body) {
    if (body->statements.count != 1 || body->closing_comments.count)
        return NULL;
    const qc_statement *only = body->statements.items[0];
    bool bare = !only->comments.count && !only->blank_before && !only->semicolon;
    return bare && only->kind == QC_STATEMENT_EXPRESSION ? only->expression : NULL;
}

static void print_lambda(printer *p, const qc_expression *expression) {
    add(p, "lambda(");
    for (size_t i = 0; i < expression->lambda.parameters.count; i++) {
        add(p, i ? ", " : "");
        add(p, expression->lambda.parameters.items[i]);
    }
    add(p, ") (");
    /* A definition's body starts a line, as in the manuals; a short lambda among arguments stays there. */
    const qc_expression *lone = expression == p->assigned ? NULL : lone_expression(&expression->lambda.body);
    if (lone)
        print_expression(p, lone);
    else
        print_inner_body(p, &expression->lambda.body);
    if (expression->lambda.body.closing_comments.count && !p->flat)
        new_line(p, p->indent, false);
    add(p, ")");
}

static void print_expression(printer *p, const qc_expression *expression) {
    if (print_comments(p, &expression->comments, p->indent + 1))
        new_line(p, p->indent + 1, false);
    p->depth++;
    switch (expression->kind) {
    case QC_EXPRESSION_NUMBER: add(p, expression->number.spelling); break;
    case QC_EXPRESSION_STRING: qc_text_format(p->out, "\"%s\"", expression->string); break;
    case QC_EXPRESSION_NAME: add(p, expression->name); break;
    case QC_EXPRESSION_GROUP: print_between(p, "(", expression->group, ")"); break;
    case QC_EXPRESSION_UNARY: print_unary(p, expression); break;
    case QC_EXPRESSION_BINARY: print_binary(p, expression); break;
    case QC_EXPRESSION_CONDITIONAL:
        print_between(p, "", expression->conditional.condition, " ? ");
        print_expression(p, expression->conditional.then);
        print_infix(p, ":");
        p->depth--; /* so that a ? b : c ? d : e is one chain */
        print_expression(p, expression->conditional.otherwise);
        p->depth++;
        break;
    case QC_EXPRESSION_CALL: print_call(p, expression); break;
    case QC_EXPRESSION_CAST: print_cast(p, expression); break;
    case QC_EXPRESSION_MEMBER:
        print_between(p, "", expression->member.base, ".");
        add(p, expression->member.name);
        break;
    case QC_EXPRESSION_INDEX:
    case QC_EXPRESSION_SLICE:
    case QC_EXPRESSION_PART: print_subscript(p, expression); break;
    case QC_EXPRESSION_CONCATENATION: print_list(p, "{ ", &expression->parts, " }"); break;
    case QC_EXPRESSION_LAMBDA: print_lambda(p, expression); break;
    }
    p->depth--;
}

static void print_assignment(printer *p, const qc_statement *statement) {
    for (size_t i = 0; i < statement->assignment.targets.count; i++) {
        print_between(p, "", statement->assignment.targets.items[i], " ");
        add(p, statement->assignment.compound ? qc_operator_spelling(statement->assignment.operation) : "");
        add(p, "= ");
    }
    p->assigned = statement->assignment.value;
    print_expression(p, statement->assignment.value);
}

/* Writes a body and the keyword that follows it. */
static void print_block(printer *p, const qc_body *body, const char *keyword) {
    print_inner_body(p, body);
    new_line(p, p->indent, false);
    add(p, keyword);
}

static void print_if(printer *p, const qc_statement *statement) {
    add(p, "if");
    for (size_t i = 0, count = statement->arms.count; i < count; i++) {
        const qc_arm *arm = &statement->arms.items[i];
        if (arm->condition)
            print_between(p, " ", arm->condition, " then");
        print_block(p, &arm->body, i + 1 == count ? "endif" : arm[1].condition ? "elsif" : "else");
    }
}

static void print_plain_statement(printer *p, const qc_statement *statement) {
    switch (statement->kind) {
    case QC_STATEMENT_EMPTY: break;
    case QC_STATEMENT_EXPRESSION: print_expression(p, statement->expression); break;
    case QC_STATEMENT_ASSIGNMENT: print_assignment(p, statement); break;
    case QC_STATEMENT_DECLARATION:
        qc_text_format(p->out, "declare %s : %s", statement->declaration.name,
                       statement->declaration.spelling);
        if (statement->declaration.type.count)
            qc_text_format(p->out, "[%s]", statement->declaration.length_spelling);
        break;
    case QC_STATEMENT_IF: print_if(p, statement); break;
    case QC_STATEMENT_FOR:
        qc_text_format(p->out, "for %s", statement->for_loop.name);
        print_between(p, " in ", statement->for_loop.first, " : ");
        print_between(p, "", statement->for_loop.last, " do");
        print_block(p, &statement->for_loop.body, "endfor");
        break;
    case QC_STATEMENT_WHILE:
        print_between(p, "while ", statement->while_loop.condition, " do");
        print_block(p, &statement->while_loop.body, "endwhile");
        break;
    case QC_STATEMENT_BREAK: add(p, "break"); break;
    case QC_STATEMENT_RETURN: print_between(p, "return ", statement->expression, ""); break;
    case QC_STATEMENT_EVAL: print_between(p, "eval ", statement->expression, ""); break;
    }
}

/* ---- The statements of the C dialect ---- */

static void print_c_statement(printer *p, const qc_statement *statement);

static void print_c_block(printer *p, const qc_body *body) {
    if (body->braced) {
        add(p, " {");
        print_block(p, body, "}");
    } else {
        print_inner_body(p, body);
    }
}

static void print_c_if(printer *p, const qc_statement *statement) {
    for (size_t i = 0; i < statement->arms.count; i++) {
        const qc_arm *arm = &statement->arms.items[i];
        if (i > 0 && arm[-1].body.braced) {
            add(p, " else");
        } else if (i > 0) {
            new_line(p, p->indent, false);
            add(p, "else");
        }
        if (arm->condition)
            print_between(p, i ? " if (" : "if (", arm->condition, ")");
        print_c_block(p, &arm->body);
    }
}

static void print_c_loop(printer *p, const qc_statement *statement) {
    if (statement->while_loop.is_for) {
        add(p, "for (");
        if (statement->while_loop.start)
            print_c_statement(p, statement->while_loop.start);
        print_between(p, "; ", statement->while_loop.condition, statement->while_loop.step ? "; " : ";");
        if (statement->while_loop.step)
            print_c_statement(p, statement->while_loop.step);
        add(p, ")");
    } else {
        print_between(p, "while (", statement->while_loop.condition, ")");
    }
    print_c_block(p, &statement->while_loop.body);
}

static void print_step(printer *p, const qc_statement *statement) {
    const char *sign = statement->assignment.operation == QC_OPERATOR_PLUS ? "++" : "--";
    bool before = statement->assignment.step == QC_STEP_BEFORE;
    print_between(p, before ? sign : "", statement->assignment.targets.items[0], before ? "" : sign);
}

static void print_c_statement(printer *p, const qc_statement *statement) {
    if (statement->kind == QC_STATEMENT_IF) {
        print_c_if(p, statement);
    } else if (statement->kind == QC_STATEMENT_WHILE) {
        print_c_loop(p, statement);
    } else if (statement->kind == QC_STATEMENT_ASSIGNMENT && statement->assignment.step) {
        print_step(p, statement);
    } else if (statement->kind == QC_STATEMENT_DECLARATION) {
        qc_text_format(p->out, "%s %s", statement->declaration.spelling, statement->declaration.name);
        if (statement->declaration.value)
            print_between(p, " = ", statement->declaration.value, "");
    } else {
        print_plain_statement(p, statement);
    }
}

/* ---- Bodies ---- */

static void print_statement(printer *p, const qc_statement *statement) {
    print_comments(p, &statement->comments, p->indent);
    new_line(p, p->indent, statement->blank_before);
    if (statement->dialect == QC_DIALECT_C)
        print_c_statement(p, statement);
    else
        print_plain_statement(p, statement);
    add(p, statement->semicolon ? ";" : "");
}

static void print_body(printer *p, const qc_body *body) {
    for (size_t i = 0; i < body->statements.count; i++)
        print_statement(p, body->statements.items[i]);
    print_comments(p, &body->closing_comments, p->indent);
}

void qc_print_body(const qc_body *body, qc_text *out) {
    printer p = {.out = out, .text_start = out->length, .line_start = out->length};
    print_body(&p, body);
    new_line(&p, 0, false);
}

void qc_print_expression(const qc_expression *expression, qc_text *out) {
    print_expression(&(printer){.out = out, .flat = true}, expression);
}

void qc_print_flat_body(const qc_body *body, qc_text *out) {
    print_body(&(printer){.out = out, .flat = true, .text_start = out->length}, body);
    size_t count = body->statements.count;
    if (count && body->statements.items[count - 1]->semicolon)
        out->length--;
}
