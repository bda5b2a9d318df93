/* The lexer, the parser and the printer on small texts. */
#include <stdlib.h>
#include <string.h>

#include "ast/print.h"
#include "base/random.h"
#include "parse/parse.h"
#include "parse/token.h"
#include "support/test.h"

static const qc_source *source_of(qc_arena *arena, const char *text) {
    return qc_copy(arena, &(qc_source){.text = text, .first_line = 1}, sizeof(qc_source));
}

static qc_body *parsed(qc_arena *arena, const char *text) {
    qc_diagnostics diagnostics = {.arena = arena};
    const qc_source *source = source_of(arena, text);
    qc_body *body = qc_parse(arena, source, &diagnostics);
    if (!body || !qc_round_trips(source, body, &diagnostics))
        fail_msg("%.200s: %s", text, qc_first_error(&diagnostics));
    return body;
}

static const char *formatted(qc_arena *arena, const char *text) {
    qc_text out = {.arena = arena};
    qc_print_body(parsed(arena, text), &out);
    return qc_text_string(&out);
}

static qc_expression *value_of(qc_arena *arena, const char *text) {
    return parsed(arena, text)->statements.items[0]->expression;
}

/* "line:column message" */
static const char *error_of(qc_arena *arena, const char *text) {
    qc_diagnostics diagnostics = {.arena = arena};
    if (qc_parse(arena, source_of(arena, text), &diagnostics))
        return "no error";
    assert_int_equal(diagnostics.list.count, 1);
    const qc_diagnostic *error = diagnostics.list.items;
    return qc_format(arena, "%u:%u %s", error->line, error->column, error->message);
}

static void add_source_text(qc_expression *expression, void *out) {
    qc_place place = expression->place;
    if (expression->height > 1)
        qc_text_format(out, "<%.*s>", (int)place.length, place.source->text + place.offset);
}

static void operators_group(void **state) {
    static const char *const cases[][2] = {
        {"a-b-c", "<a-b-c><a-b>"},
        {"a**b**c", "<a**b**c><b**c>"},
        {"-a**-b", "<-a**-b><a**-b><-b>"},
        {"-a*b", "<-a*b><-a>"},
        {"-INF.f32", "<-INF.f32><INF.f32>"},
        {"a|b^c&d", "<a|b^c&d><b^c&d><c&d>"},
        {"a&b<>c<d", "<a&b<>c<d><b<>c<d><c<d>"},
        {"a<b<<c+d", "<a<b<<c+d><b<<c+d><c+d>"},
        {"a||b&&c|d", "<a||b&&c|d><b&&c|d><c|d>"},
        {"a?b:c?d:e", "<a?b:c?d:e><c?d:e>"},
        {"x[c?2:9]", "<x[c?2:9]><c?2:9>"},
        {"x[c?2:9:0].u8", "<x[c?2:9:0].u8><x[c?2:9:0]><c?2:9>"},
        {"for in in 0:c?3:7 do f(in) endfor", "<c?3:7><f(in)>"},
    };
    for (size_t i = 0; i < QC_COUNT(cases); i++) {
        qc_text out = {.arena = *state};
        qc_visit_body(parsed(*state, cases[i][0]), add_source_text, &out);
        assert_string_equal(qc_text_string(&out), cases[i][1]);
    }
}

static void literals_have_types_and_values(void **state) {
    static const struct {
        const char *text, *type;
        uint64_t bits;
    } cases[] = {
        {"0", "i32", 0},
        {"010", "i32", 10},
        {"2147483647", "i32", INT32_MAX},
        {"2147483648", "i64", 0x80000000},
        {"0xffffffff", "i32", UINT32_MAX},
        {"0x100000000", "i64", 0x100000000},
        {"18446744073709551615", "u64", UINT64_MAX},
        {"4294967295u", "u32", UINT32_MAX},
        {"4294967296U", "u64", 0x100000000},
        {"0XFFFFFFFFFFFFFFFFll", "i64", UINT64_MAX},
        {"1uLL", "u64", 1},
        {"8'255", "i8", 255},
        {"1'1U", "u1", 1},
        {"0x1e", "i32", 30},
        {"1.0", "f64", 0x3ff0000000000000},
        {"1e0f", "f32", 0x3f800000},
        {"0x1.8p-3", "f64", 0x3fc8000000000000},
        {"0x1p-24F", "f32", 0x33800000},
        {"16'65519.9", "f16", 0x7bff},
        {"16'0x1p-25", "f16", 0},
        {"16'0x1.00000000000000000000001p-25", "f16", 1},
        {"16'1.00048828125", "f16", 0x3c00},
        {"16'1.000488281250000000000000000000001", "f16", 0x3c01},
        {"1e-99999999999999999999", "f64", 0},
    };
    for (size_t i = 0; i < QC_COUNT(cases); i++) {
        const qc_expression *number = value_of(*state, cases[i].text);
        assert_string_equal(qc_type_name(*state, number->number.type), cases[i].type);
        assert_int_equal(number->number.words[0], cases[i].bits);
    }
    const uint64_t wide[] = {1, 0, 1, 0}; /* 2 ** 128 + 1 */
    assert_memory_equal(value_of(*state, "200'340282366920938463463374607431768211457")->number.words, wide,
                        sizeof wide);
}

static void floats_round_as_the_c_library_does(void **state) {
    qc_random random = {1};
    for (int i = 0; i < 2000; i++) {
        unsigned long long digits = qc_random_next(&random);
        const char *wide = qc_format(*state, "1.%llue%d", digits, (int)qc_random_below(&random, 635) - 328);
        const char *narrow = qc_format(*state, "1.%llue%dF", digits, (int)qc_random_below(&random, 86) - 48);
        double as_double = strtod(wide, NULL);
        float as_float = strtof(narrow, NULL);
        assert_memory_equal(value_of(*state, wide)->number.words, &as_double, sizeof as_double);
        assert_memory_equal(value_of(*state, narrow)->number.words, &as_float, sizeof as_float);
    }
}

static void errors_give_place_and_cause(void **state) {
    static const char *const cases[][2] = {
        {"a = 1;\nif a then\n  b = 2", "3:8 expected 'endif' to close the 'if' of line 2"},
        {"if a then b else if c then d endif", "1:35 the 'if' of line 1 has no 'endif'; 'else if'"},
        {"if a then b; elif c then d endif", "1:14 'elif' is spelled 'elsif'"},
        {"for i in 0 : 1 do a endif", "1:21 expected 'endfor'"},
        {"for i = 0 : 1 do endfor", "1:7 expected 'in'"},
        {"a endif", "1:3 this 'endif' has no 'if'"},
        {"a = 1\nb = 2", "1:6 expected ';'"},
        {"a = (1 +\n2;", "2:2 expected ')' to close the '(' of line 1"},
        {"a = 1 + ;", "1:9 expected a value after '+'"},
        {"if a = 1 then endif", "1:6 expected 'then' after the condition, found '='; '==' compares"},
        {"{ a, 1 } = b", "1:6 only a variable"},
        {"a = b += 1", "1:7 only plain"},
        {"a = \"b\nc\"", "1:5 this string is not closed"},
        {"a =\u00a0\u00a0\u00e9", "1:6 unexpected character '\u00e9'"},
        {"a = \xff", "1:5 unexpected byte 0xff"},
        {"/* a */", "1:1 a comment starts with '//'"},
        {"1.f", "1:1 '1.f' is not a number"},
        {"1L", "1:1 '1L' is not a number"},
        {"0x1.u32", "1:4 a number needs parentheses"},
        {"8'256", "1:1 this number does not fit in 8 bits"},
        {"18446744073709551616", "1:1 this number needs more than 64 bits"},
        {"4097'0", "1:1 a width must be"},
        {"4294967328'U(a)", "1:1 a width must be"},
        {"0'0", "1:1 a width must be"},
        {"8'1.0", "1:1 a float has"},
        {"16'65520.0", "1:1 this number is too large for f16"},
        {"1e99999999999999999999", "1:1 this number is too large for f64"},
        {"32'BF(a)", "1:1 32'BF is not a type"},
        {"declare a : 8'B[0]", "1:17 an array's length"},
        {"declare a : 8'B[1025]", "1:17 an array's length"},
    };
    for (size_t i = 0; i < QC_COUNT(cases); i++)
        if (!qc_starts_with(error_of(*state, cases[i][0]), cases[i][1]))
            fail_msg("%s: %s", cases[i][0], error_of(*state, cases[i][0]));
}

static void layout_is_standard(void **state) {
    static const char *const cases[][2] = {
        {"", ""},
        {"f=lambda(a)(g(lambda()(a)))", "f = lambda(a) (\n    g(lambda() (a)))\n"},
        {"\n\n{a,b}=c=x[7:0].f16+y[i+:2];;", "{ a, b } = c = x[7 : 0].f16 + y[i +: 2];\n;\n"},
        {"declare t:32'b[0x4];t[0]<<=16'BF(- -1)", "declare t : 32'b[0x4];\nt[0] <<= 16'BF(- -1)\n"},
        {"f=lambda(a,b)(if a then return b elsif b then break else eval\"e\" endif);",
         "f = lambda(a, b) (\n    if a then\n        return b\n    elsif b then\n        break\n    else\n"
         "        eval \"e\"\n    endif);\n"},
        {"//a  \n\n\nwhile w do//b\nx=y//c\n+z//d\n//e\nendwhile",
         "//a\n\nwhile w do //b\n    x = y + //c\n        z //d\n    //e\nendwhile\n"},
    };
    for (size_t i = 0; i < QC_COUNT(cases); i++)
        assert_string_equal(formatted(*state, cases[i][0]), cases[i][1]);
    const char *term = "the_first_long_factor * the_second_long_factor";
    assert_string_equal(formatted(*state, qc_format(*state, "x = %s + %s + %s", term, term, term)),
                        qc_format(*state, "x = %s + %s +\n    %s\n", term, term, term));
    qc_text flat = {.arena = *state};
    qc_print_expression(value_of(*state, "lambda(a) ( // b\n c = a;\n c + // d\n 1)"), &flat);
    assert_string_equal(qc_text_string(&flat), "lambda(a) (c = a; c + 1)");
}

static void pasted_text_reads_as_clean_text(void **state) {
    const char *pasted =
        "\ufeffto\u00adtal\u00a0\u2212=\t8\u2019U(f(\u201cs\u201d)); // \ufb01ne \r\n\r\nb\r\n";
    assert_string_equal(formatted(*state, pasted), "total -= 8'U(f(\"s\")); // fine\n\nb\n");
    assert_string_equal(qc_token_text(*state, pasted), "total -= 8'U ( f ( \"s\" ) ) ; b");
    qc_lexer lexer = qc_lexer_start(*state, source_of(*state, pasted));
    qc_token name = qc_lexer_next(&lexer);
    assert_int_equal(name.kind, QC_TOKEN_NAME);
    assert_int_equal(name.place.offset, 3);
    assert_int_equal(name.place.length, 7);
}

static const char *nested(qc_arena *arena, const char *const pieces[3], unsigned count) {
    qc_text text = {.arena = arena};
    for (unsigned i = 0; i <= 2 * count; i++)
        qc_text_add(&text, pieces[(i >= count) + (i > count)]);
    return qc_text_string(&text);
}

static void depth_is_limited(void **state) {
    static const char *const shapes[][3] = {
        {"(", "a", ")"},
        {"~", "a", ""},
        {"", "a", "+a"},
        {"", "a", ".b"},
        {"", "a", "[0]"},
        {"a[", "0", "]"},
        {"a**", "a", ""},
        {"a?b:", "c", ""},
        {"f(", "a", ")"},
        {"{", "a", "}"},
        {"if a then ", "b", " endif"},
        {"lambda()(", "a", ")"},
    };
    for (size_t i = 0; i < QC_COUNT(shapes); i++) {
        unsigned most = (QC_DEEPEST_TREE - 2) / (qc_starts_with(shapes[i][0], "lambda") ? 2U : 1U);
        parsed(*state, nested(*state, shapes[i], most));
        assert_non_null(strstr(error_of(*state, nested(*state, shapes[i], most + 1)), "more than 500 deep"));
        assert_non_null(strstr(error_of(*state, nested(*state, shapes[i], 100000)), "more than 500 deep"));
    }
    /* Two chains, each within the limit, one hanging from the foot of the other. */
    const char *chain = nested(*state, (const char *[]){"", "", "+a"}, QC_DEEPEST_TREE * 2 / 3);
    assert_non_null(strstr(error_of(*state, qc_format(*state, "lambda()(a%s)%s", chain, chain)), "deep"));
    char *huge = memset(qc_allocate(*state, QC_LONGEST_TEXT + 2, 1), ' ', QC_LONGEST_TEXT + 1);
    assert_non_null(strstr(error_of(*state, huge), "longer than 2 MiB"));
}

static void round_trip_notices_a_wrong_tree(void **state) {
    qc_diagnostics diagnostics = {.arena = *state};
    assert_false(qc_round_trips(source_of(*state, "(a)"), parsed(*state, "a"), &diagnostics));
    assert_false(qc_round_trips(source_of(*state, "a // b"), parsed(*state, "a"), &diagnostics));
    qc_body *regrouped = parsed(*state, "a - (b - c)");
    qc_expression *top = regrouped->statements.items[0]->expression;
    top->binary.right = top->binary.right->group;
    assert_false(qc_round_trips(source_of(*state, "a - b - c"), regrouped, &diagnostics));
    assert_string_equal(diagnostics.list.items[2].message, "the print parses to another tree");
}

static void notations_are_told_apart(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"Q = R (2x3) * T (3x2)", "formula"},
        {"TWICE(4) => 8\nTWICE(5) => 10", "formula"},
        {"ticks <= limit\ntocks <= limit", "formula"},
        {"for (k = 0; k < 3; k++) {\n  t += k;\n}", "C"},
        {"again:\n  v_twirl v9, 3\n  s_hop again", "assembly"},
        {"s_rest", "assembly"},
        {"total = sum of all the lanes", "sketch"},
        {"total = max(left, right).", "sketch"},
        {"s_rest()", "pseudocode"},
        {"D0.u32 = S0.u32 S1.u32 and so on.", "pseudocode"},
        {"if (a) { D0.u32 = 1; }", "pseudocode"},
        {"a = 1\nb = 2\nc = 3", "pseudocode"},
        {"a = S0.", "pseudocode"},
        {"a = b[1].", "pseudocode"},
        {"a = f b, c)", "pseudocode"},
        {"a => b", "pseudocode"},
    };
    for (size_t i = 0; i < QC_COUNT(cases); i++)
        if (!qc_equal(qc_notation_name(qc_notation_of(cases[i][0])), cases[i][1]))
            fail_msg("%s is not taken for %s", cases[i][0], cases[i][1]);
}

int main(void) {
    qc_arena *arena = qc_arena_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(operators_group, arena),
        cmocka_unit_test_prestate(literals_have_types_and_values, arena),
        cmocka_unit_test_prestate(floats_round_as_the_c_library_does, arena),
        cmocka_unit_test_prestate(errors_give_place_and_cause, arena),
        cmocka_unit_test_prestate(layout_is_standard, arena),
        cmocka_unit_test_prestate(pasted_text_reads_as_clean_text, arena),
        cmocka_unit_test_prestate(depth_is_limited, arena),
        cmocka_unit_test_prestate(round_trip_notices_a_wrong_tree, arena),
        cmocka_unit_test(notations_are_told_apart),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    qc_arena_free(arena);
    return failures;
}
