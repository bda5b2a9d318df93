/* Every operation's encoding against the interpreter's definition. Z3 has two implementations of each: one
 * works out constants, and one builds circuits for the solver. */
#include "eval/sample.h"
#include "ir/evaluate.h"
#include "ir/float_format.h"
#include "smt/diagram.h"
#include "smt/float_bits.h"
#include "smt/run.h"
#include "smt/solve.h"
#include "support/terms.h"
#include "support/test.h"

#include <inttypes.h>

enum { STEPS = 1000000 };

typedef struct {
    qc_operation operation;
    unsigned width, from;
} shape;
typedef QC_LIST(shape) shapes;

static void add_float_shapes(qc_arena *arena, shapes *list, qc_operation operation, unsigned width) {
    if (operation == QC_FLOAT_CONVERT) {
        for (unsigned from = 16; from <= 64; from *= 2)
            if (from != width)
                QC_PUSH(arena, list, (shape){operation, width, from});
    } else if (operation == QC_FLOAT_FROM_SIGNED || operation == QC_FLOAT_FROM_UNSIGNED) {
        QC_PUSH(arena, list, (shape){operation, width, 32});
    } else {
        unsigned result = operation >= QC_FLOAT_EQUAL ? 1 : operation >= QC_FLOAT_TO_SIGNED ? 32 : width;
        QC_PUSH(arena, list, (shape){operation, result, width});
    }
}

static shapes all_shapes(qc_arena *arena) {
    static const unsigned widths[] = {1, 7, 64};
    shapes list = {0};
    for (unsigned i = 0; i < QC_COUNT(widths); i++) {
        for (qc_operation operation = QC_NOT; operation <= QC_SELECT; operation++) {
            bool compares = operation >= QC_EQUAL && operation <= QC_LESS;
            QC_PUSH(arena, &list, (shape){operation, compares ? 1 : widths[i], widths[i]});
        }
        for (qc_operation operation = QC_FLOAT_ADD; operation <= QC_FLOAT_IS_NAN; operation++)
            add_float_shapes(arena, &list, operation, 16U << i);
    }
    QC_PUSH(arena, &list, (shape){QC_RARELY, 1, 1});
    QC_PUSH(arena, &list, (shape){QC_EXTRACT, 9, 40});
    QC_PUSH(arena, &list, (shape){QC_CONCATENATE, 64, 32});
    QC_PUSH(arena, &list, (shape){QC_ZERO_EXTEND, 64, 1});
    QC_PUSH(arena, &list, (shape){QC_SIGN_EXTEND, 33, 5});
    return list;
}

/* The operation on S0, S1, S2 and D0. */
static qc_term apply(qc_terms *terms, shape of) {
    const qc_operation_info *info = &qc_operations[of.operation];
    qc_node node = {.operation = of.operation, .width = (unsigned char)of.width};
    node.value = of.operation == QC_EXTRACT ? 30 : 0;
    for (unsigned i = 0; i < info->operand_count; i++) {
        unsigned width = info->flags & QC_ROUNDS && i + 1 == info->operand_count ? 2 : of.from;
        qc_term high = qc_input(terms, i, 1, false);
        qc_term pair = qc_binary(terms, QC_CONCATENATE, high, qc_input(terms, i, 0, false));
        node.operands[i] = qc_extract(terms, pair, 0, of.operation == QC_SELECT && i == 0 ? 1 : width);
    }
    return qc_intern(terms, node);
}

/* Draws operands and returns the right result. Some addends nearly cancel the rest. */
static uint64_t draw(qc_random *random, const qc_terms *terms, qc_term term, uint64_t *x) {
    const qc_node *node = qc_node_of(terms, term);
    bool floats = qc_operations[node->operation].flags & QC_FLOAT &&
                  node->operation != QC_FLOAT_FROM_SIGNED && node->operation != QC_FLOAT_FROM_UNSIGNED;
    for (unsigned i = 0; i < QC_MOST_OPERANDS && node->operands[i]; i++) {
        unsigned width = qc_width(terms, node->operands[i]);
        x[i] = width <= 2 ? qc_random_next(random) & qc_mask(width)
               : floats   ? qc_sample_float(random, width)
                          : qc_sample_integer(random, width);
    }
    if (node->operation == QC_FLOAT_FMA && qc_random_below(random, 4) == 0)
        x[2] = qc_evaluate_float(QC_FLOAT_MULTIPLY, node->width, node->width, (uint64_t[]){x[0], x[1], 0}) ^
               (uint64_t)1 << (node->width - 1) ^ qc_random_below(random, 4);
    return qc_evaluate(terms, node, x);
}

static unsigned count_wrong_constants(qc_arena *arena, qc_z3_runner *runner, shape of) {
    qc_program program = {.terms = qc_terms_new(arena, 32)};
    qc_term term = apply(program.terms, of), wide = qc_resize(program.terms, term, 64, false);
    for (unsigned word = 0; word < 2; word++)
        QC_PUSH(arena, &program.writes,
                (qc_write){QC_AT_PC, word, false, qc_constant(program.terms, 1, 1),
                           qc_extract(program.terms, wide, 32 * word, 32)});
    qc_interpreter *interpreter = qc_interpreter_new(arena, &program);
    qc_wave *wave = QC_NEW(arena, qc_wave);
    qc_random random = {1};
    unsigned wrong = 0;
    for (unsigned i = qc_operations[of.operation].flags & QC_FLOAT ? 500 : 60; i > 0; i--) {
        uint64_t x[QC_MOST_OPERANDS] = {0}, right = draw(&random, program.terms, term, x);
        qc_instruction instruction = {.s0.value = x[0], .s1.value = x[1], .s2.value = x[2], .d0.value = x[3]};
        assert_int_equal(qc_z3_run(runner, interpreter, wave, &instruction), QC_DONE);
        if (wave->pc != right && wrong++ < 3)
            print_message("%s %u from %u of %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " is %" PRIx64
                          ", not %" PRIx64 "\n",
                          qc_operations[of.operation].name, of.width, of.from, x[0], x[1], x[2], x[3], right,
                          wave->pc);
    }
    return wrong;
}

static void constants_agree(void **state) {
    (void)state;
    qc_arena *arena = qc_arena_new();
    qc_z3_runner *runner = qc_z3_runner_new();
    shapes list = all_shapes(arena);
    unsigned wrong = 0;
    for (size_t i = 0; i < list.count; i++)
        wrong += count_wrong_constants(arena, runner, list.items[i]);
    qc_z3_runner_free(runner);
    qc_arena_free(arena);
    assert_int_equal(wrong, 0);
}

/* Multipliers and dividers of 64 bits take seconds, so only their narrower circuits are tested. */
static bool is_large(shape of) {
    return of.width == 64 && (of.operation == QC_DIVIDE || of.operation == QC_REMAINDER ||
                              (of.operation >= QC_FLOAT_MULTIPLY && of.operation <= QC_FLOAT_SQRT));
}

/* Set where a term's operands have some values. */
static qc_term operands_are(qc_terms *terms, qc_term term, const uint64_t *x) {
    const qc_node node = *qc_node_of(terms, term);
    qc_term all = qc_constant(terms, 1, 1);
    for (unsigned i = 0; i < QC_MOST_OPERANDS && node.operands[i]; i++)
        all = qc_and(terms, all, qc_binary_with(terms, QC_EQUAL, node.operands[i], x[i]));
    return all;
}

/* Asks whether any row of a table is wrong, which keeps the operands from being constants. */
static bool circuit_agrees(qc_arena *arena, shape of) {
    qc_terms *terms = qc_terms_new(arena, 32);
    qc_term term = apply(terms, of), wrong = qc_constant(terms, 1, 0);
    qc_random random = {2};
    for (unsigned i = 0; i < 60; i++) {
        uint64_t x[QC_MOST_OPERANDS] = {0}, right = draw(&random, terms, term, x);
        qc_term row = test_differ(terms, term, qc_constant(terms, of.width, right));
        wrong = qc_or(terms, wrong, qc_and(terms, row, operands_are(terms, term, x)));
    }
    qc_answer answer = qc_solve(arena, terms, wrong, (qc_solve_options){0});
    if (answer.finding != QC_NEVER)
        print_message("%s %u from %u: %s\n", qc_operations[of.operation].name, of.width, of.from,
                      answer.reason ? answer.reason : "wrong");
    return answer.finding == QC_NEVER;
}

static void circuits_agree(void **state) {
    (void)state;
    qc_arena *arena = qc_arena_new();
    shapes list = all_shapes(arena);
    unsigned wrong = 0;
    for (size_t i = 0; i < list.count; i++)
        wrong += !is_large(list.items[i]) && !circuit_agrees(arena, list.items[i]);
    qc_arena_free(arena);
    assert_int_equal(wrong, 0);
}

static bool has_no_diagram(qc_operation operation) {
    if (qc_has_flag(operation, QC_FLOAT))
        return !qc_has_flag(operation, QC_COMPARES) && operation != QC_FLOAT_INTEGRAL;
    return operation >= QC_MULTIPLY && operation <= QC_REVERSE;
}

/* Decision diagrams never rule out the right result, and rule out all others if they have the operation. */
static void diagrams_agree(void **state) {
    (void)state;
    qc_arena *arena = qc_arena_new();
    shapes list = all_shapes(arena);
    qc_random random = {3};
    for (size_t i = 0; i < list.count; i++) {
        const shape of = list.items[i];
        bool is_refused = has_no_diagram(of.operation);
        for (unsigned row = is_refused ? 2 : 60; row > 0; row--) {
            qc_terms *terms = qc_terms_new(arena, 32);
            qc_term term = apply(terms, of);
            uint64_t x[QC_MOST_OPERANDS] = {0}, right = draw(&random, terms, term, x);
            qc_term given = operands_are(terms, term, x);
            qc_term is_wrong = test_differ(terms, term, qc_constant(terms, of.width, right));
            assert_false(qc_diagrams_rule_out(terms, qc_and(terms, given, qc_not(terms, is_wrong)), STEPS));
            assert_true(is_refused || qc_diagrams_rule_out(terms, qc_and(terms, given, is_wrong), STEPS));
        }
    }
    qc_arena_free(arena);
}

/* The value of a term that reads only S0, which is `a`, and S1, which is the rounding mode. */
static uint64_t value_of(const qc_terms *terms, qc_term_list order, uint64_t *values, uint64_t a,
                         uint64_t mode) {
    for (size_t i = 0; i < order.count; i++) {
        const qc_node *node = qc_node_of(terms, order.items[i]);
        uint64_t x[QC_MOST_OPERANDS], *value = &values[order.items[i]];
        for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
            x[j] = values[node->operands[j]];
        if (node->operation == QC_INPUT)
            *value = (uint32_t)((qc_input_location(node) == QC_AT_S0 ? a : mode) >> 32 * qc_input_word(node));
        else
            *value = node->operation == QC_CONSTANT ? node->value : qc_evaluate(terms, node, x);
    }
    return values[order.items[order.count - 1]];
}

/* `addend` is NULL for a rounding to an integer. Other operands are often close to it, or to its negation. */
static void check_float_bits(qc_random *random, unsigned width, const uint64_t *addend, unsigned rows) {
    qc_arena *arena = qc_arena_new();
    qc_terms *terms = qc_terms_new(arena, 32);
    qc_node node = *qc_node_of(terms, apply(terms, (shape){QC_FLOAT_INTEGRAL, width, width}));
    if (addend)
        node =
            (qc_node){.operation = QC_FLOAT_ADD,
                      .width = node.width,
                      .operands = {node.operands[0], qc_constant(terms, width, *addend), node.operands[1]}};
    qc_term spelt = qc_float_as_bits(terms, node);
    const qc_term_list order = qc_reachable(arena, terms, &spelt, 1);
    uint64_t *values = QC_NEW_ARRAY(arena, uint64_t, terms->nodes.count);
    const qc_float_format format = qc_float_format_of(width);
    uint64_t centre = addend ? *addend : (uint64_t)(format.bias + 3) << format.fraction_bits;
    for (unsigned row = 0; row < rows; row++) {
        uint64_t a = qc_sample_float(random, width), mode = row % 4;
        if (qc_random_below(random, 2)) {
            uint64_t noise =
                qc_random_next(random) & qc_mask(qc_random_below(random, format.fraction_bits + 7));
            a = centre ^ (noise & ~qc_mask(qc_random_below(random, format.fraction_bits))) ^
                (uint64_t)qc_random_below(random, 2) << (width - 1);
            a &= qc_mask(width);
        }
        const uint64_t x[] = {a, addend ? *addend : mode, mode};
        assert_int_equal(value_of(terms, order, values, a, mode),
                         qc_evaluate_float(node.operation, width, width, x));
    }
    qc_arena_free(arena);
}

static void floats_as_bits_agree(void **state) {
    (void)state;
    qc_random random = {4};
    for (unsigned width = 16; width <= 64; width *= 2) {
        check_float_bits(&random, width, NULL, 10000);
        for (unsigned i = 0; i < 100; i++)
            check_float_bits(&random, width, &(uint64_t){qc_sample_float(&random, width)}, 300);
    }
}

/* However early the steps run out, a term that can be set is not ruled out, and one that cannot be is ruled
 * out in the end. */
static void diagrams_that_give_up_show_nothing(void **state) {
    (void)state;
    qc_arena *arena = qc_arena_new();
    qc_terms *terms = qc_terms_new(arena, 32);
    qc_term x = qc_input(terms, QC_AT_S0, 0, false), y = qc_input(terms, QC_AT_S1, 0, false);
    qc_term sum = qc_binary(terms, QC_ADD, x, y);
    /* A sum wraps round just if it is below either operand. */
    qc_term never =
        test_differ(terms, qc_binary(terms, QC_BELOW, sum, x), qc_binary(terms, QC_BELOW, sum, y));
    for (size_t steps = 0; steps < STEPS; steps += 1 + steps / 8) {
        assert_false(qc_diagrams_rule_out(terms, qc_not(terms, never), steps));
        assert_false(qc_diagrams_rule_out(terms, qc_binary_with(terms, QC_EQUAL, sum, 5), steps));
    }
    assert_false(qc_diagrams_rule_out(terms, never, 100));
    assert_true(qc_diagrams_rule_out(terms, never, STEPS));
    qc_arena_free(arena);
}

/* A function of six bits, with its truth table. */
typedef struct {
    qc_term term;
    uint64_t table;
} function;

static function random_choice(qc_random *random, qc_terms *terms, const function *earlier, unsigned count) {
    function parts[3];
    for (size_t i = 0; i < QC_COUNT(parts); i++) {
        parts[i] = earlier[qc_random_below(random, count)];
        if (qc_random_below(random, 2))
            parts[i] = (function){qc_not(terms, parts[i].term), ~parts[i].table};
    }
    return (function){qc_select(terms, parts[0].term, parts[1].term, parts[2].term),
                      (parts[0].table & parts[1].table) | (~parts[0].table & parts[2].table)};
}

static void diagrams_agree_with_truth_tables(void **state) {
    (void)state;
    qc_random random = {1};
    unsigned ruled_out = 0;
    for (unsigned round = 0; round < 200; round++) {
        qc_arena *arena = qc_arena_new();
        qc_terms *terms = qc_terms_new(arena, 32);
        function all[30];
        unsigned count = 0;
        for (; count < 2 + round % 5; count++)
            all[count] = (function){qc_extract(terms, qc_input(terms, QC_AT_S0, 0, false), count, 1),
                                    UINT64_MAX / (((uint64_t)1 << (1U << count)) + 1)};
        for (; count < QC_COUNT(all); count++) {
            const function next = all[count] = random_choice(&random, terms, all, count);
            const function other = all[qc_random_below(&random, count)];
            bool is_never = qc_diagrams_rule_out(terms, qc_and(terms, next.term, other.term), STEPS);
            assert_int_equal(is_never, (next.table & other.table) == 0);
            ruled_out += is_never;
        }
        qc_arena_free(arena);
    }
    assert_true(ruled_out > 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(constants_agree),
                                       cmocka_unit_test(circuits_agree),
                                       cmocka_unit_test(diagrams_agree),
                                       cmocka_unit_test(floats_as_bits_agree),
                                       cmocka_unit_test(diagrams_that_give_up_show_nothing),
                                       cmocka_unit_test(diagrams_agree_with_truth_tables)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
