/* Expressions and operands, by recursive descent. An operand is known by its own shape, whatever the
 * instruction, so a new instruction of a later compiler is still read. The operators bind as in Intel's
 * assembler, where | is tighter than ^, and ^ than &. */
#include "asm/visa/cursor.h"

enum { LOOSEST = 1, SHIFT_STRENGTH = 6 };

static qc_visa_expression *new_expression(qc_visa_cursor *p, qc_visa_expression_kind kind) {
    qc_visa_expression *expression = QC_NEW(p->arena, qc_visa_expression);
    expression->kind = kind;
    expression->place = qc_visa_peek(p, 0)->place;
    expression->word = qc_visa_take(p);
    return expression;
}

static void add_part(qc_visa_cursor *p, qc_visa_expression *whole, qc_visa_expression *part) {
    QC_PUSH(p->arena, &whole->parts, part);
}

/* Whether the current token touches the one before it. */
static bool is_adjacent(const qc_visa_cursor *p) {
    if (p->failed)
        return false;
    qc_place before = p->tokens.items[p->at - 1].place;
    return before.offset + before.length == qc_visa_peek(p, 0)->place.offset;
}

/* ---- Expressions ---- */

/* list = expression {"," expression} closing */
static qc_visa_expressions list(qc_visa_cursor *p, const char *closing) {
    qc_visa_expressions items = {0};
    do {
        qc_visa_expression *item = qc_visa_read_expression(p);
        QC_PUSH(p->arena, &items, item);
    } while (qc_visa_accept(p, ","));
    qc_visa_expect(p, closing);
    return items;
}

/* group = "(" expression ")" */
static qc_visa_expression *group(qc_visa_cursor *p) {
    qc_visa_expression *whole = new_expression(p, QC_VISA_GROUP);
    add_part(p, whole, qc_visa_read_expression(p));
    qc_visa_expect(p, ")");
    return whole;
}

/* variable = NAME ["(" list ")"] [SUFFIX | "." group]
 * After a blank, a parenthesis may start the next operand, so there only a number makes it a subscript. */
static qc_visa_expression *variable(qc_visa_cursor *p) {
    qc_visa_expression *whole = new_expression(p, QC_VISA_VARIABLE);
    if ((is_adjacent(p) || qc_visa_peek(p, 1)->kind == QC_VISA_INTEGER) && qc_visa_accept(p, "("))
        whole->parts = list(p, ")");
    if (whole->parts.count > 2)
        qc_visa_fail(p, whole->parts.items[2]->place, "a variable has at most a row and a column");
    if (!qc_visa_at(p, QC_VISA_SUFFIX))
        return whole;
    whole->offset = qc_visa_take(p);
    if (qc_equal(whole->offset, ".") && qc_visa_is_ahead(p, 0, "("))
        whole->group = group(p);
    else if (qc_equal(whole->offset, "."))
        qc_visa_expected(p, "an offset");
    return whole;
}

static bool at_primary(const qc_visa_cursor *p) {
    return qc_visa_at(p, QC_VISA_INTEGER) || qc_visa_at(p, QC_VISA_FLOAT) || qc_visa_at(p, QC_VISA_STRING) ||
           qc_visa_at(p, QC_VISA_NAME) || qc_visa_is_ahead(p, 0, "(");
}

/* primary = INTEGER | FLOAT | STRING | variable | group */
static qc_visa_expression *primary(qc_visa_cursor *p) {
    if (!at_primary(p))
        qc_visa_expected(p, "a number or a name");
    if (qc_visa_at(p, QC_VISA_NAME))
        return variable(p);
    if (qc_visa_is_ahead(p, 0, "("))
        return group(p);
    return new_expression(p, qc_visa_at(p, QC_VISA_STRING) ? QC_VISA_TEXT : QC_VISA_NUMBER);
}

static bool at_unary_operator(const qc_visa_cursor *p) {
    return qc_visa_is_ahead(p, 0, "-") || qc_visa_is_ahead(p, 0, "~") || qc_visa_is_ahead(p, 0, "!") ||
           qc_visa_is_ahead(p, 0, "%sizeof");
}

/* unary = ("-" | "~" | "!" | "%sizeof") unary | primary */
qc_visa_expression *qc_visa_read_unary(qc_visa_cursor *p) {
    qc_visa_descend(p);
    qc_visa_expression *whole;
    if (at_unary_operator(p)) {
        whole = new_expression(p, QC_VISA_UNARY);
        add_part(p, whole, qc_visa_read_unary(p));
    } else {
        whole = primary(p);
    }
    p->depth--;
    return whole;
}

/* 0 if the current token is no binary operator. */
static unsigned strength(const qc_visa_cursor *p) {
    static const char *const levels[][4] = {
        {"&"},      {"^"},          {"|"}, {"==", "!="}, {"<", ">", "<=", ">="}, {"<<", ">>", ">>>"},
        {"+", "-"}, {"*", "/", "%"}};
    for (unsigned level = 0; level < QC_COUNT(levels); level++)
        for (size_t i = 0; i < QC_COUNT(levels[level]) && levels[level][i]; i++)
            if (qc_visa_is_ahead(p, 0, levels[level][i]))
                return LOOSEST + level;
    return 0;
}

/* binary = unary {operator binary}, with operators of at least some strength */
static qc_visa_expression *binary(qc_visa_cursor *p, unsigned least) {
    qc_visa_expression *left = qc_visa_read_unary(p);
    for (unsigned own = strength(p); own >= least; own = strength(p)) {
        qc_visa_expression *whole = new_expression(p, QC_VISA_BINARY);
        whole->place = left->place;
        add_part(p, whole, left);
        add_part(p, whole, binary(p, own + 1));
        left = whole;
    }
    return left;
}

qc_visa_expression *qc_visa_read_shift(qc_visa_cursor *p) {
    return binary(p, SHIFT_STRENGTH);
}

/* expression = binary ["?" binary ":" expression] */
qc_visa_expression *qc_visa_read_expression(qc_visa_cursor *p) {
    qc_visa_expression *condition = binary(p, LOOSEST);
    if (!qc_visa_is_ahead(p, 0, "?"))
        return condition;
    qc_visa_expression *whole = new_expression(p, QC_VISA_CONDITIONAL);
    whole->place = condition->place;
    add_part(p, whole, condition);
    add_part(p, whole, binary(p, LOOSEST));
    qc_visa_expect(p, ":");
    qc_visa_descend(p);
    add_part(p, whole, qc_visa_read_expression(p));
    p->depth--;
    return whole;
}

/* ---- Operands ---- */

/* modifier = "(" ("-" | "~" | "abs" | "-" "abs") ")"; or nothing, which gives NULL */
static const char *modifier(qc_visa_cursor *p) {
    size_t length = qc_visa_is_ahead(p, 1, "-") || qc_visa_is_ahead(p, 1, "~");
    if (!qc_visa_is_ahead(p, 1, "~") && qc_visa_is_ahead(p, 1 + length, "abs"))
        length++;
    if (length == 0 || !qc_visa_is_ahead(p, 0, "(") || !qc_visa_is_ahead(p, 1 + length, ")"))
        return NULL;
    const char *text = length == 2 ? "-abs" : qc_visa_peek(p, 1)->text;
    p->at += length + 2;
    return text;
}

/* region = "<" [[shift ";"] shift ","] shift ">". Only an indirect operand may give a width alone. */
static qc_visa_region region(qc_visa_cursor *p, bool is_indirect) {
    qc_visa_region read = {.horizontal = qc_visa_read_shift(p)};
    if (qc_visa_accept(p, ";")) {
        read.vertical = read.horizontal;
        read.width = qc_visa_read_shift(p);
        qc_visa_expect(p, ",");
        read.horizontal = qc_visa_read_shift(p);
    } else if (is_indirect && qc_visa_accept(p, ",")) {
        read.width = read.horizontal;
        read.horizontal = qc_visa_read_shift(p);
    }
    if (!qc_visa_accept(p, ">"))
        qc_visa_expected(p, read.width ? "'>'" : "';' or '>'");
    return read;
}

static const char *optional_type(qc_visa_cursor *p, qc_visa_token_kind kind) {
    return qc_visa_at(p, kind) ? qc_visa_take(p) + 1 : NULL;
}

/* indirect = "r" "[" list "]" region TYPE */
static void indirect(qc_visa_cursor *p, qc_visa_operand *operand) {
    operand->kind = QC_VISA_INDIRECT;
    operand->value = new_expression(p, QC_VISA_VARIABLE);
    qc_visa_expect(p, "[");
    operand->address = list(p, "]");
    qc_visa_expect(p, "<");
    operand->region = region(p, true);
    operand->type = optional_type(p, QC_VISA_TYPE);
    if (!operand->type)
        qc_visa_expected(p, "a type such as ':ud'");
}

/* direct = variable [region | SHAPE | "/" unary]
 * memory = [variable] "[" list "]" [SHAPE] */
static void direct_or_memory(qc_visa_cursor *p, qc_visa_operand *operand) {
    operand->kind = QC_VISA_DIRECT;
    if (qc_visa_at(p, QC_VISA_NAME))
        operand->value = variable(p);
    if (qc_visa_accept(p, "[")) {
        operand->kind = QC_VISA_MEMORY;
        operand->address = list(p, "]");
    } else if (qc_visa_accept(p, "<")) {
        operand->region = region(p, false);
        return;
    } else if (qc_visa_accept(p, "/")) {
        operand->bytes = qc_visa_read_unary(p);
        return;
    }
    operand->type = optional_type(p, QC_VISA_SHAPE);
}

/* address-of = "&" variable ["[" list "]" | ("+" | "-") INTEGER]. After a blank, a sign starts the next
 * operand. */
static void address_of(qc_visa_cursor *p, qc_visa_operand *operand) {
    operand->kind = QC_VISA_ADDRESS_OF;
    if (!qc_visa_at(p, QC_VISA_NAME))
        qc_visa_expected(p, "a variable");
    operand->value = variable(p);
    if (qc_visa_accept(p, "[")) {
        operand->address = list(p, "]");
    } else if (is_adjacent(p) && (qc_visa_is_ahead(p, 0, "+") || qc_visa_is_ahead(p, 0, "-"))) {
        qc_visa_expression *sum = new_expression(p, QC_VISA_BINARY);
        add_part(p, sum, operand->value);
        if (!qc_visa_at(p, QC_VISA_INTEGER))
            qc_visa_expected(p, "an offset");
        add_part(p, sum, new_expression(p, QC_VISA_NUMBER));
        operand->value = sum;
    }
}

/* Whether the parenthesis at the current token holds a comma of its own. */
static bool at_operand_list(const qc_visa_cursor *p) {
    if (!qc_visa_is_ahead(p, 0, "("))
        return false;
    for (size_t ahead = 1, depth = 1; depth && qc_visa_peek(p, ahead)->kind != QC_VISA_END; ahead++) {
        if (depth == 1 && qc_visa_is_ahead(p, ahead, ","))
            return true;
        depth += qc_visa_is_ahead(p, ahead, "(");
        depth -= qc_visa_is_ahead(p, ahead, ")");
    }
    return false;
}

/* operand-list = "(" operand "," operand {"," operand} ")" */
static void operand_list(qc_visa_cursor *p, qc_visa_operand *operand) {
    operand->kind = QC_VISA_LIST;
    qc_visa_descend(p);
    qc_visa_expect(p, "(");
    do {
        qc_visa_operand *item = qc_visa_read_operand(p);
        QC_PUSH(p->arena, &operand->items, item);
    } while (qc_visa_accept(p, ","));
    qc_visa_expect(p, ")");
    p->depth--;
}

/* immediate = unary [TYPE] */
static void immediate(qc_visa_cursor *p, qc_visa_operand *operand) {
    if (!at_primary(p) && !at_unary_operator(p))
        qc_visa_expected(p, "an operand");
    operand->kind = QC_VISA_IMMEDIATE;
    operand->value = qc_visa_read_unary(p);
    operand->type = optional_type(p, QC_VISA_TYPE);
}

/* operand = [modifier] (indirect | direct) | memory | address-of | operand-list | immediate */
qc_visa_operand *qc_visa_read_operand(qc_visa_cursor *p) {
    qc_visa_operand *operand = QC_NEW(p->arena, qc_visa_operand);
    operand->place = qc_visa_peek(p, 0)->place;
    operand->modifier = modifier(p);
    bool is_constant = qc_visa_is_ahead(p, 0, "%sizeof") || qc_visa_is_ahead(p, 0, "%DispatchSimd");
    if (qc_visa_is_ahead(p, 0, "r") && qc_visa_is_ahead(p, 1, "["))
        indirect(p, operand);
    else if ((qc_visa_at(p, QC_VISA_NAME) && !is_constant) || qc_visa_is_ahead(p, 0, "["))
        direct_or_memory(p, operand);
    else if (qc_visa_accept(p, "&"))
        address_of(p, operand);
    else if (at_operand_list(p))
        operand_list(p, operand);
    else
        immediate(p, operand);
    if (operand->modifier && !operand->region.horizontal)
        qc_visa_fail(p, operand->place, "only a source with a region can have a modifier");
    return operand;
}
