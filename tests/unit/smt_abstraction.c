/* Abstract float arithmetic states facts about signs, zeros and NaNs. If one were false, the solver could
 * prove anything, so MPFR's results must satisfy them all at once. */
#include "eval/sample.h"
#include "ir/evaluate.h"
#include "ir/float_format.h"
#include "smt/solve.h"
#include "support/test.h"

enum { SAMPLES = 24, PLAIN_EDGES = 12 };

/* That the operation, which is not simplified, gives its true result. */
static qc_term gives_its_result(qc_terms *terms, qc_node node, unsigned operand_width,
                                const uint64_t *operands) {
    unsigned count = qc_operations[node.operation].operand_count;
    for (unsigned i = 0; i < count; i++)
        node.operands[i] = qc_constant(terms, i + 1 == count ? 2 : operand_width, operands[i]);
    qc_term result = qc_constant(terms, node.width,
                                 qc_evaluate_float(node.operation, node.width, operand_width, operands));
    return qc_intern(
        terms, (qc_node){.operation = QC_EQUAL, .width = 1, .operands = {qc_intern(terms, node), result}});
}

/* With every sign of each operand, in every rounding mode. */
static qc_term holds_for_all_signs(qc_terms *terms, qc_node node, unsigned operand_width,
                                   const uint64_t *sample) {
    unsigned last = qc_operations[node.operation].operand_count - 1;
    qc_term all = qc_constant(terms, 1, 1);
    for (unsigned variant = 0; variant < 4U << last; variant++) {
        uint64_t operands[QC_MOST_OPERANDS] = {0};
        for (unsigned i = 0; i < last; i++) {
            bool is_integer = !qc_has_flag(node.operation, QC_PASSES_NAN);
            uint64_t negated =
                is_integer ? -sample[i] & qc_mask(32) : sample[i] ^ qc_float_format_of(operand_width).sign;
            operands[i] = variant >> i & 1 ? negated : sample[i];
        }
        operands[last] = variant >> last;
        all = qc_and(terms, all, gives_its_result(terms, node, operand_width, operands));
    }
    return all;
}

static void check(qc_operation operation, unsigned width, unsigned operand_width) {
    qc_arena *arena = qc_arena_new();
    qc_terms *terms = qc_terms_new(arena, 32);
    qc_random random = {(uint64_t)operation * 64 + width};
    qc_term all = qc_constant(terms, 1, 1);
    for (unsigned i = 0; i < SAMPLES; i++) {
        uint64_t sample[3];
        for (unsigned k = 0; k < QC_COUNT(sample); k++)
            sample[k] = i % 2 ? qc_sample_float(&random, operand_width)
                              : qc_float_edge(operand_width, qc_random_below(&random, PLAIN_EDGES));
        if (i % 6 == 1)
            sample[1] = sample[0];
        all = qc_and(terms, all,
                     holds_for_all_signs(terms, (qc_node){operation, (unsigned char)width, .value = 0},
                                         operand_width, sample));
    }
    assert_int_equal(qc_solve(arena, terms, all, (qc_solve_options){.abstract_floats = true}).finding,
                     QC_PERHAPS);
    qc_arena_free(arena);
}

static void true_results_fit_the_abstraction(void **state) {
    (void)state;
    const qc_operation operations[] = {QC_FLOAT_ADD, QC_FLOAT_MULTIPLY, QC_FLOAT_DIVIDE,
                                       QC_FLOAT_FMA, QC_FLOAT_SQRT,     QC_FLOAT_INTEGRAL};
    for (unsigned width = 16; width <= 64; width *= 2) {
        for (size_t i = 0; i < QC_COUNT(operations); i++)
            check(operations[i], width, width);
        check(QC_FLOAT_FROM_SIGNED, width, 32);
        check(QC_FLOAT_FROM_UNSIGNED, width, 32);
        if (width < 64)
            check(QC_FLOAT_CONVERT, width, 2 * width);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(true_results_fit_the_abstraction)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
