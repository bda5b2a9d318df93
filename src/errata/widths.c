/* Integer arithmetic at the widths that the text states. The manuals never say that narrow integers are
 * promoted, so a reader may well take those widths at their word. */
#include "errata/inquiry.h"
#include "ir/build.h"

typedef struct {
    qc_arena *arena;
    qc_expressions widened;      /* arithmetic whose result is then made wider */
    const qc_expression *narrow; /* the first arithmetic that promotion would change */
} survey;

static bool can_wrap(const qc_expression *expression) {
    if (expression->kind != QC_EXPRESSION_BINARY || !qc_type_is_integer(expression->type))
        return false;
    qc_operator operation = expression->binary.operation;
    return operation == QC_OPERATOR_PLUS || operation == QC_OPERATOR_MINUS ||
           operation == QC_OPERATOR_TIMES || operation == QC_OPERATOR_SHIFT_LEFT;
}

static void note_use(survey *found, qc_expression *operand, qc_type wider) {
    while (operand->kind == QC_EXPRESSION_GROUP)
        operand = operand->group;
    if (can_wrap(operand) && qc_type_is_integer(wider) && wider.width > operand->type.width)
        QC_PUSH(found->arena, &found->widened, operand);
}

static void visit_expression(qc_expression *expression, void *context) {
    survey *found = context;
    if (!found->narrow && can_wrap(expression) && expression->type.width < 32)
        found->narrow = expression;
    if (expression->kind == QC_EXPRESSION_CAST)
        note_use(found, expression->cast.operand, expression->type);
    if (expression->kind == QC_EXPRESSION_MEMBER)
        note_use(found, expression->member.base, expression->type);
    if (expression->kind == QC_EXPRESSION_CALL && qc_equal(expression->call.name, "signext") &&
        expression->call.arguments.count == 1)
        note_use(found, expression->call.arguments.items[0], expression->type);
    if (expression->kind != QC_EXPRESSION_BINARY || expression->binary.operation == QC_OPERATOR_SHIFT_LEFT ||
        expression->binary.operation == QC_OPERATOR_SHIFT_RIGHT)
        return;
    note_use(found, expression->binary.left, expression->binary.right->type);
    note_use(found, expression->binary.right, expression->binary.left->type);
}

static void visit_statement(const qc_statement *statement, void *context) {
    const qc_expression *target =
        statement->kind == QC_STATEMENT_ASSIGNMENT ? statement->assignment.targets.items[0] : NULL;
    if (target && target->kind == QC_EXPRESSION_MEMBER)
        note_use(context, statement->assignment.value, target->member.type);
}

static bool find_overflow(qc_audit *audit, const qc_miter *inquiry, const qc_expression *arithmetic) {
    qc_term wraps = qc_constant(inquiry->terms, 1, 0);
    for (size_t i = 0; i < inquiry->lowered[0]->notes.count; i++) {
        const qc_note *note = &inquiry->lowered[0]->notes.items[i];
        if (note->kind == QC_NOTE_WRAP && qc_is_same_place(note->place, arithmetic->place))
            wraps = qc_or(inquiry->terms, wraps, note->term);
    }
    qc_witness *witness = qc_find_witness(audit, inquiry, QC_CHECK_OVERFLOW, wraps, QC_SHOW_TERM_SET);
    if (!witness)
        return false;
    /* That run was without promotion, so it is not what the witness's command prints. */
    witness->outputs = NULL;
    const char *message = qc_format(audit->arena, "`%s` can overflow its %u bits before it is widened",
                                    qc_text_at(audit->arena, arithmetic->place), arithmetic->type.width);
    const char *convention =
        arithmetic->type.width < 32
            ? "these sums and products need narrow integers to be promoted, which the manual never states"
            : message;
    qc_report_erratum(audit, (qc_erratum){QC_CHECK_OVERFLOW, QC_CONFIDENCE_MEDIUM,
                                          qc_tokens_at(audit->arena, arithmetic->place), message,
                                          arithmetic->place, witness, .convention = convention});
    return true;
}

static void find_promotion(qc_audit *audit, const qc_expression *narrow) {
    qc_miter *inquiry = qc_inquiry_new(audit, (qc_lower_options){0});
    if (!inquiry || qc_unknown_in(inquiry->lowered[0]) ||
        !qc_inquiry_lower_again(audit, inquiry, (qc_lower_options){.no_promotion = true}))
        return;
    qc_witness *witness = qc_find_witness(audit, inquiry, QC_CHECK_PROMOTION,
                                          qc_miter_question(inquiry, 0).differs, QC_SHOW_SIDES_PART);
    const char *message = "the result depends on narrow integers being promoted to 32 bits, which the "
                          "manual never states; the expected value is that at the stated widths";
    if (witness)
        qc_report_erratum(audit, (qc_erratum){QC_CHECK_PROMOTION, QC_CONFIDENCE_MEDIUM, NULL, message,
                                              narrow->place, witness, .convention = message});
}

void qc_audit_widths(qc_audit *audit) {
    qc_lower_options stated = {.reading = audit->reading, .no_promotion = true, .audits = true};
    /* A correction is written in qcode's language, which does state the rule. */
    if (audit->reading == QC_READING_CORRECTED && audit->subject->correction)
        return;
    /* So does C. */
    if (qc_printed_dialect(audit->subject) == QC_DIALECT_C)
        return;
    qc_lower_options typed = stated;
    typed.types = true;
    const qc_lowered *checked = qc_check(audit->arena, audit->subject, &typed, NULL);
    if (checked->reason)
        return;
    survey found = {.arena = audit->arena};
    qc_visit_body(checked->body, visit_expression, &found);
    qc_visit_statements(checked->body, visit_statement, &found);
    const qc_miter *inquiry = found.widened.count ? qc_inquiry_new(audit, stated) : NULL;
    bool is_explained = false;
    for (size_t i = 0; inquiry && i < found.widened.count; i++)
        is_explained |=
            find_overflow(audit, inquiry, found.widened.items[i]) && found.widened.items[i]->type.width < 32;
    if (found.narrow && !is_explained)
        find_promotion(audit, found.narrow);
}
