/* Every expression of every manual and core model has a type or a mark, and typing changes nothing that
 * prints. */
#include "ast/print.h"
#include "ast/view.h"
#include "lower/lower.h"
#include "support/test.h"

typedef struct {
    const qc_subject *subject;
    bool is_corrected, has_undefined_name;
    size_t expressions, shown;
} walk;

static bool has_no_value(const qc_expression *expression) {
    return expression->type.kind == QC_TYPE_STORAGE || expression->type.kind == QC_TYPE_RECORD;
}

/* The rules of docs/language.md that give a type from the syntax alone. */
static void check_rule(const qc_expression *expression) {
    qc_type type = expression->type, truth = qc_integer_type(QC_TYPE_UNSIGNED, 1);
    if (expression->kind == QC_EXPRESSION_NUMBER)
        assert_true(qc_type_equal(type, expression->number.type));
    if (expression->kind == QC_EXPRESSION_CAST)
        assert_true(qc_type_equal(type, expression->cast.type));
    if (expression->kind == QC_EXPRESSION_GROUP)
        assert_true(qc_type_equal(type, expression->group->type));
    if (expression->kind == QC_EXPRESSION_MEMBER && !qc_is_field(expression) && type.kind != QC_TYPE_FUNCTION)
        assert_true(qc_type_equal(type, expression->member.type));
    if (qc_is_field(expression) && type.kind != QC_TYPE_UNDEFINED)
        assert_true(has_no_value(expression->member.base));
    if (expression->kind == QC_EXPRESSION_BINARY &&
        qc_operator_is(expression->binary.operation, QC_IS_COMPARISON | QC_IS_LOGICAL))
        assert_true(qc_type_equal(type, truth));
    if (expression->kind == QC_EXPRESSION_NAME && qc_equal(expression->name, "MEM"))
        assert_int_equal(type.kind, QC_TYPE_STORAGE);
}

static void check_expression(qc_expression *expression, void *context) {
    walk *text = context;
    text->expressions++;
    /* Both arms of each condition of a printed text are typed, and no manual has dead code of another kind.
     */
    if (expression->typing == QC_UNREACHED && !text->is_corrected)
        fail_msg("%s: line %u is unreached", text->subject->name, qc_place_line(expression->place));
    if (expression->type.kind == QC_TYPE_UNDEFINED && !text->has_undefined_name)
        fail_msg("%s: line %u has no type", text->subject->name, qc_place_line(expression->place));
    if (expression->typing != QC_TYPED)
        return;
    assert_true(expression->type.kind != QC_TYPE_NONE || expression->kind == QC_EXPRESSION_CALL);
    check_rule(expression);
}

static void check_view(const qc_view *view, walk *text) {
    if (view->expression) {
        text->shown++;
        assert_true(view->type && *view->type && view->column > 0);
        assert_int_equal(view->line, qc_place_line(view->expression->place));
    }
    for (size_t i = 0; i < view->children.count; i++)
        check_view(view->children.items[i], text);
}

static const char *printed(qc_arena *arena, const qc_body *body) {
    qc_text text = {.arena = arena};
    qc_print_body(body, &text);
    return qc_text_string(&text);
}

static size_t check_subject(qc_arena *arena, const qc_subject *subject, qc_reading reading) {
    qc_diagnostics diagnostics = {.arena = arena};
    qc_body *body = qc_subject_parse(arena, subject, reading, &diagnostics);
    assert_non_null(body);
    const char *before = printed(arena, body);
    qc_check(arena, subject, &(qc_lower_options){.reading = reading, .body = body, .types = true},
             &diagnostics);
    assert_int_equal(diagnostics.errors, 0);
    assert_string_equal(printed(arena, body), before);

    walk text = {.subject = subject, .is_corrected = qc_subject_origin(subject, reading) != NULL};
    for (size_t i = 0; i < diagnostics.list.count; i++)
        text.has_undefined_name |= qc_is_undefined_name(diagnostics.list.items[i].warning.kind);
    qc_visit_body(body, check_expression, &text);
    check_view(qc_view_of(arena, body), &text);
    assert_int_equal(text.shown, text.expressions);
    return text.expressions;
}

static void check_isa(void **state) {
    const char *name = *state;
    bool is_core = qc_starts_with(name, "core-");
    if (!is_core)
        test_require_manual(name);
    qc_arena *arena = qc_arena_new();
    const qc_isa *isa = qc_isa_open(arena, name, NULL, &(qc_diagnostics){.arena = arena});
    assert_non_null(isa);
    size_t expressions = 0;
    for (size_t i = 0; i < isa->manual->entries.count; i++) {
        qc_arena *scratch = qc_arena_new();
        const qc_subject *subject = qc_subject_of(scratch, isa, &isa->manual->entries.items[i]);
        expressions += check_subject(scratch, subject, QC_READING_PRINTED);
        if (subject->correction)
            expressions += check_subject(scratch, subject, QC_READING_CORRECTED);
        qc_arena_free(scratch);
    }
    print_message("%s: %zu expressions\n", name, expressions);
    assert_true(expressions > (is_core ? 500 : 20000));
    qc_arena_free(arena);
}

static void a_respelt_result_keeps_its_spelling(void **state) {
    qc_arena *arena = *state;
    const qc_isa *isa = qc_isa_open(arena, "core-rdna4", NULL, &(qc_diagnostics){.arena = arena});
    const qc_source source = {"t.qc", "{ scc, d0.u32 } = 33'U(s0.u32);\nd0[3 : 0] += 1\n", 1, 0};
    assert_true(check_subject(arena, qc_subject_of_source(arena, isa, &source), QC_READING_PRINTED) > 0);
}

#define ISA_TEST(name) {name, check_isa, NULL, NULL, name}

int main(void) {
    const struct CMUnitTest tests[] = {
        ISA_TEST("core-rdna3"),
        ISA_TEST("core-rdna4"),
        ISA_TEST("core-cdna4"),
        ISA_TEST("rdna3"),
        ISA_TEST("rdna3.5"),
        ISA_TEST("rdna4"),
        ISA_TEST("cdna4"),
        cmocka_unit_test_setup_teardown(a_respelt_result_keeps_its_spelling, test_make_arena,
                                        test_free_arena),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
