/* Arithmetic on shapes against the same arithmetic in each lane. The bases are constants, so each check
 * folds, and an operation is refused where its check would be set. */
#include "support/test.h"

#include "emu/jit/linear.h"
#include "eval/sample.h"
#include "ir/build.h"

enum { CHAINS = 4000, LONGEST_CHAIN = 6 };

static const qc_operation operations[] = {QC_ADD,         QC_SUBTRACT,    QC_MULTIPLY, QC_SHIFT_LEFT,
                                          QC_EXTRACT,     QC_CONCATENATE, QC_AND,      QC_OR,
                                          QC_ZERO_EXTEND, QC_SIGN_EXTEND, QC_BELOW,    QC_LESS};

static qc_term as_constant(qc_terms *terms, qc_term original, const qc_node *node, void *lane) {
    (void)original;
    return node->operation == QC_LANE ? qc_constant(terms, 32, *(unsigned *)lane) : QC_NO_TERM;
}

/* Often just below a power of two, where lanes carry. */
static qc_term random_base(qc_terms *terms, qc_random *random, unsigned width) {
    uint64_t power = (uint64_t)1 << qc_random_below(random, width);
    const uint64_t choices[] = {qc_sample(random, width), power - qc_random_below(random, 200),
                                -(uint64_t)qc_random_below(random, 200), qc_random_next(random) * power};
    return qc_constant(terms, width, choices[qc_random_below(random, QC_COUNT(choices))] & qc_mask(width));
}

static qc_term random_operand(qc_linear *linear, qc_terms *terms, qc_random *random, unsigned width) {
    qc_term base = random_base(terms, random, width);
    qc_lane_shape shape = {qc_random_below(random, 2) << qc_random_below(random, 11),
                           (uint16_t)qc_random_below(random, 5),
                           (uint16_t)(8U << qc_random_below(random, 4))};
    return width < 16 || qc_random_below(random, 3) == 0 ? base : qc_linear_term(linear, base, shape);
}

/* Its width is 0 if the operation does not fit the operand. */
static qc_node random_node(qc_linear *linear, qc_terms *terms, qc_random *random, qc_operation operation,
                           qc_term a) {
    unsigned width = qc_width(terms, a), more = width < 64 ? 1 + qc_random_below(random, 64 - width) : 0;
    qc_node node = {.operation = operation, .width = (unsigned char)width, .operands = {a}};
    if (operation == QC_EXTRACT) {
        node.width = (unsigned char)qc_random_below(random, width);
        node.value = qc_random_below(random, 2) * qc_random_below(random, width - node.width + 1);
    } else if (operation == QC_CONCATENATE || operation == QC_ZERO_EXTEND || operation == QC_SIGN_EXTEND) {
        node.width = (unsigned char)(more ? width + more : 0);
        if (more && operation == QC_CONCATENATE)
            node.operands[1] = random_operand(linear, terms, random, more);
    } else if (operation == QC_MULTIPLY || operation == QC_SHIFT_LEFT) {
        node.operands[1] = qc_constant(terms, width, qc_random_below(random, 40) & qc_mask(width));
    } else {
        node.operands[1] = random_operand(linear, terms, random, width);
        node.width = qc_has_flag(operation, QC_COMPARES) ? 1 : node.width;
    }
    return node;
}

static void assert_same_in_each_lane(qc_terms *terms, qc_term a, qc_term b) {
    for (unsigned lane = 0; lane < terms->lanes; lane++) {
        qc_term both[] = {a, b};
        qc_rebuild(terms, terms, both, 2, as_constant, &lane);
        assert_int_equal(qc_node_of(terms, both[0])->operation, QC_CONSTANT);
        assert_int_equal(both[0], both[1]);
    }
}

static void shapes_give_each_lane_its_value(void **state) {
    (void)state;
    qc_random random = {15};
    unsigned made[QC_COUNT(operations)] = {0}, refused[QC_COUNT(operations)] = {0};
    for (unsigned chain = 0; chain < CHAINS; chain++) {
        qc_arena *arena = qc_arena_new();
        qc_terms *terms = qc_terms_new(arena, 32U << chain % 2);
        qc_linear *linear = qc_linear_new(terms);
        qc_term value = random_operand(linear, terms, &random, 16U << chain % 3);
        for (unsigned i = 0; i < LONGEST_CHAIN && qc_is_varying(terms, value); i++) {
            unsigned chosen = qc_random_below(&random, QC_COUNT(operations));
            qc_node node = random_node(linear, terms, &random, operations[chosen], value);
            qc_term_list checks = {0};
            qc_linear_licence licence = {
                .checks = &checks, .lanes_agree = true, .stays_in_bounds = chain % 5 < 2};
            qc_term result = node.width ? qc_make_linear(linear, &node, licence) : QC_NO_TERM;
            assert_int_equal(checks.count, 0);
            refused[chosen] += !result;
            if (!result)
                continue;
            made[chosen]++;
            assert_same_in_each_lane(terms, result, qc_make(terms, node));
            value = result;
        }
        qc_arena_free(arena);
    }
    for (size_t i = 0; i < QC_COUNT(operations); i++)
        assert_true(made[i] >= 20 && refused[i] >= 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(shapes_give_each_lane_its_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
