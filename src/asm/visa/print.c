/* The layout is that of Intel's compiler, but with one space between operands and none at the end of a line.
 */
#include <string.h>

#include "asm/visa/tree.h"

enum { INDENT = 4, COMMENT_COLUMN = 81 };

static void print_expressions(const qc_visa_expressions *list, const char *brackets, qc_text *out) {
    for (size_t i = 0; i < list->count; i++) {
        qc_text_add_char(out, i ? ',' : brackets[0]);
        qc_print_visa_expression(list->items[i], out);
    }
    if (list->count)
        qc_text_add_char(out, brackets[1]);
}

/* A scale or an offset is set close, as in 0x4*V1+0x10. Other operators could then join their neighbours. */
static bool is_set_close(const qc_visa_expression *binary) {
    if (qc_equal(binary->word, "*"))
        return true;
    bool is_sum = qc_equal(binary->word, "+") || qc_equal(binary->word, "-");
    return is_sum && binary->parts.items[1]->kind == QC_VISA_NUMBER;
}

void qc_print_visa_expression(const qc_visa_expression *expression, qc_text *out) {
    qc_visa_expression *const *parts = expression->parts.items;
    switch (expression->kind) {
    case QC_VISA_NUMBER:
    case QC_VISA_TEXT: qc_text_add(out, expression->word); break;
    case QC_VISA_VARIABLE:
        qc_text_add(out, expression->word);
        print_expressions(&expression->parts, "()", out);
        if (expression->offset)
            qc_text_add(out, expression->offset);
        if (expression->group)
            qc_print_visa_expression(expression->group, out);
        break;
    case QC_VISA_GROUP: print_expressions(&expression->parts, "()", out); break;
    case QC_VISA_UNARY:
        qc_text_add(out, expression->word);
        if (*expression->word == '%' && parts[0]->kind != QC_VISA_GROUP)
            qc_text_add_char(out, ' ');
        qc_print_visa_expression(parts[0], out);
        break;
    case QC_VISA_BINARY:
        qc_print_visa_expression(parts[0], out);
        qc_text_format(out, is_set_close(expression) ? "%s" : " %s ", expression->word);
        qc_print_visa_expression(parts[1], out);
        break;
    case QC_VISA_CONDITIONAL:
        qc_print_visa_expression(parts[0], out);
        qc_text_add(out, " ? ");
        qc_print_visa_expression(parts[1], out);
        qc_text_add(out, " : ");
        qc_print_visa_expression(parts[2], out);
        break;
    }
}

/* Prints nothing for NULL. */
static void print_between(const char *before, const qc_visa_expression *expression, const char *after,
                          qc_text *out) {
    if (!expression)
        return;
    qc_text_add(out, before);
    qc_print_visa_expression(expression, out);
    qc_text_add(out, after);
}

void qc_print_visa_operand(const qc_visa_operand *operand, qc_text *out) {
    if (operand->modifier)
        qc_text_format(out, "(%s)", operand->modifier);
    print_between(operand->kind == QC_VISA_ADDRESS_OF ? "&" : "", operand->value, "", out);
    print_expressions(&operand->address, "[]", out);
    if (operand->region.horizontal)
        qc_text_add_char(out, '<');
    print_between("", operand->region.vertical, ";", out);
    print_between("", operand->region.width, ",", out);
    print_between("", operand->region.horizontal, ">", out);
    if (operand->type)
        qc_text_format(out, ":%s", operand->type);
    print_between("/", operand->bytes, "", out);
    for (size_t i = 0; i < operand->items.count; i++) {
        qc_text_add(out, i ? ", " : "(");
        qc_print_visa_operand(operand->items.items[i], out);
    }
    if (operand->items.count)
        qc_text_add_char(out, ')');
}

static void print_attribute(const qc_visa_attribute *attribute, qc_text *out) {
    qc_text_add(out, attribute->key);
    if (attribute->has_equals)
        qc_text_add_char(out, '=');
    print_between(attribute->offset ? "<" : "", attribute->value, "", out);
    print_between(", ", attribute->offset, ">", out);
    for (size_t i = 0; i < attribute->inner.count; i++) {
        qc_text_add(out, i ? ", " : "{");
        print_attribute(attribute->inner.items[i], out);
    }
    if (attribute->inner.count)
        qc_text_add_char(out, '}');
}

static void print_directive(const qc_visa_directive *directive, qc_text *out) {
    qc_text_add(out, directive->name);
    print_between(" ", directive->subject, "", out);
    for (size_t i = 0; i < directive->attributes.count; i++) {
        qc_text_add_char(out, ' ');
        print_attribute(directive->attributes.items[i], out);
    }
}

static void print_instruction(const qc_visa_instruction *instruction, qc_text *out) {
    if (instruction->predicate)
        qc_text_format(out, "(%s%s%s) ", instruction->is_negated ? "!" : "", instruction->predicate,
                       instruction->control ? instruction->control : "");
    qc_text_add(out, instruction->mnemonic);
    if (instruction->mask)
        qc_text_format(out, " (%s, %s)", instruction->mask, instruction->size);
    else if (instruction->size)
        qc_text_format(out, " (%s)", instruction->size);
    for (size_t i = 0; i < instruction->operands.count; i++) {
        qc_text_add_char(out, ' ');
        qc_print_visa_operand(instruction->operands.items[i], out);
    }
}

/* Intel's assembler takes a label only at the start of a line. */
static unsigned levels_of(const qc_visa_statement *statement) {
    switch (statement->kind) {
    case QC_VISA_PLACE: return 0;
    case QC_VISA_EMPTY: return statement->comments.count && statement->is_indented ? statement->depth + 1 : 0;
    case QC_VISA_DIRECTIVE: return statement->depth ? statement->depth + 1 : 0;
    case QC_VISA_INSTRUCTION:
    case QC_VISA_OPEN_SCOPE:
    case QC_VISA_CLOSE_SCOPE: break;
    }
    return statement->depth + 1;
}

void qc_print_visa_statement(const qc_visa_statement *statement, qc_text *out) {
    size_t start = out->length;
    qc_text_format(out, "%*s", (int)(INDENT * levels_of(statement)), "");
    switch (statement->kind) {
    case QC_VISA_EMPTY: break;
    case QC_VISA_DIRECTIVE: print_directive(&statement->directive, out); break;
    case QC_VISA_PLACE: qc_text_add(out, statement->label); break;
    case QC_VISA_INSTRUCTION: print_instruction(&statement->instruction, out); break;
    case QC_VISA_OPEN_SCOPE: qc_text_add_char(out, '{'); break;
    case QC_VISA_CLOSE_SCOPE: qc_text_add_char(out, '}'); break;
    }
    for (size_t i = 0; i < statement->comments.count; i++) {
        size_t column = out->length - start, gap = column < COMMENT_COLUMN ? COMMENT_COLUMN - column : 1;
        if (i > 0)
            gap = 1;
        else if (statement->kind == QC_VISA_EMPTY)
            gap = 0;
        qc_text_format(out, "%*s%s", (int)gap, "", statement->comments.items[i]);
    }
    qc_text_add_char(out, '\n');
}
