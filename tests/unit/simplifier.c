/* The simplifier's rules and known bits. Small random terms over few leaves meet every rule's pattern. Every
 * rewrite is run on a wave, and for each rule Z3 proves rewrites of several shapes for all inputs. */
#include "eval/interpret.h"
#include "eval/sample.h"
#include "ir/rules.h"
#include "smt/solve.h"
#include "support/random_program.h"
#include "support/terms.h"
#include "support/test.h"

enum { ROUNDS = 150, TERMS_IN_A_ROUND = 2000, PROOFS = 10 };

#define RULE_TEXT(name) #name,
static const char *const rule_names[] = {"no rule", QC_RULES(RULE_TEXT)};

typedef struct {
    qc_terms *terms;
    qc_random random;
    unsigned unit;      /* widths are 1 or small multiples of this */
    qc_term recent[65]; /* by width */
} maker;

static unsigned below(maker *m, unsigned bound) {
    return qc_random_below(&m->random, bound);
}

static qc_node random_node(maker *m, unsigned width, unsigned depth);

static qc_term random_term(maker *m, unsigned width, unsigned depth) {
    unsigned kind = below(m, depth ? 10 : 5);
    if (kind < 2)
        return qc_constant(m->terms, width,
                           kind ? qc_integer_edge(width, below(m, 4)) : qc_sample(&m->random, width));
    if (kind == 2 && m->recent[width])
        return m->recent[width];
    if (kind >= 5)
        return m->recent[width] = qc_make(m->terms, random_node(m, width, depth - 1));
    qc_location source = below(m, 2);
    qc_term low = qc_input(m->terms, source, 0, true);
    qc_term pair = qc_binary(m->terms, QC_CONCATENATE, qc_input(m->terms, source, 1, true), low);
    unsigned from = below(m, 3) * m->unit;
    return m->recent[width] = qc_extract(m->terms, pair, from + width <= 64 ? from : 0, width);
}

static qc_term lane_operand(maker *m, qc_operation operation, unsigned depth) {
    qc_term mask = qc_input(m->terms, QC_AT_EXEC, 0, false), bit = random_term(m, 1, depth);
    if (operation == QC_BALLOT)
        return below(m, 2) ? bit : qc_unary(m->terms, QC_LANE_BIT, mask);
    return below(m, 2) ? qc_unary(m->terms, QC_BALLOT, bit) : mask;
}

/* Sets the operands' widths. False if the operation cannot have the node's width. */
static bool choose_widths(maker *m, qc_node *node, unsigned *widths) {
    unsigned width = node->width, other = below(m, 5) ? m->unit * (1 + below(m, 4)) : 1;
    widths[0] = widths[1] = widths[2] = width;
    switch (node->operation) {
    case QC_EQUAL:
    case QC_BELOW:
    case QC_LESS: widths[0] = widths[1] = other; return width == 1;
    case QC_SELECT: widths[0] = 1; return true;
    case QC_RARELY:
    case QC_LANE_BIT: return width == 1;
    case QC_EXTRACT:
        widths[0] = other;
        node->value = other > width && below(m, 2) ? below(m, other - width + 1) : 0;
        return other > width;
    case QC_CONCATENATE:
    case QC_ZERO_EXTEND:
    case QC_SIGN_EXTEND:
        widths[0] = other;
        widths[1] = width - other;
        return other < width;
    case QC_FLOAT_CONVERT:
    case QC_FLOAT_FROM_SIGNED:
        widths[0] = node->operation == QC_FLOAT_CONVERT ? 16 : 32;
        widths[1] = 2;
        return (width == 32 || width == 64) && below(m, 8) == 0;
    case QC_BALLOT:
    case QC_READ_LANE: return width == 32;
    default: return true;
    }
}

static qc_node random_node(maker *m, unsigned width, unsigned depth) {
    static const qc_operation more[] = {QC_SELECT,      QC_SELECT,   QC_EXTRACT,       QC_EXTRACT,
                                        QC_EXTRACT,     QC_ADD,      QC_CONCATENATE,   QC_CONCATENATE,
                                        QC_CONCATENATE, QC_BALLOT,   QC_FLOAT_CONVERT, QC_FLOAT_FROM_SIGNED,
                                        QC_LANE_BIT,    QC_READ_LANE};
    qc_node node;
    unsigned widths[QC_MOST_OPERANDS] = {0};
    do {
        node = (qc_node){.width = (unsigned char)width};
        node.operation =
            below(m, 3) ? QC_NOT + below(m, QC_SIGN_EXTEND - QC_NOT + 1) : more[below(m, QC_COUNT(more))];
    } while (!choose_widths(m, &node, widths));
    for (unsigned i = 0; i < qc_operations[node.operation].operand_count; i++)
        node.operands[i] = node.operation == QC_BALLOT || node.operation == QC_LANE_BIT
                               ? lane_operand(m, node.operation, depth)
                           : node.operation == QC_READ_LANE && below(m, 3) == 0
                               ? qc_lane(m->terms)
                               : random_term(m, widths[i], depth);
    if (node.operation == QC_ZERO_EXTEND && below(m, 8) == 0) /* a small number that was cut short */
        node.operands[0] =
            qc_extract(m->terms, qc_unary(m->terms, QC_COUNT_ONES, random_term(m, width, 0)), 0, widths[0]);
    if (node.operation == QC_SELECT && below(m, 4) == 0) { /* a minimum or a maximum */
        unsigned left = 1 + below(m, 2);
        node.operands[0] = qc_binary(m->terms, below(m, 2) ? QC_BELOW : QC_LESS, node.operands[left],
                                     node.operands[3 - left]);
    }
    if (node.operation == QC_LANE_BIT && below(m, 4) == 0)
        node.operands[0] = qc_constant(m->terms, 32, qc_integer_edge(32, below(m, 4)));
    return node;
}

/* The rule that qc_make would apply to a node, if it does not fold it or reorder it first. */
static qc_rule rule_for(qc_terms *terms, const qc_node *node, qc_term simple) {
    qc_rule rule = QC_NO_RULE;
    const qc_node raw = *qc_node_of(terms, qc_intern(terms, *node));
    bool constant = raw.operation < QC_BALLOT;
    for (unsigned i = 0; i < QC_MOST_OPERANDS && raw.operands[i]; i++)
        constant &= qc_node_of(terms, raw.operands[i])->operation == QC_CONSTANT;
    if (constant || (raw.zeros | raw.ones) == qc_mask(raw.width))
        return QC_NO_RULE;
    return qc_apply_rules(terms, &raw, &rule) == simple ? rule : QC_NO_RULE;
}

/* Set where the simplified term differs from the plain one, or the plain one from its known bits. Nothing
 * here passes through the simplifier. */
static qc_term is_wrong(qc_terms *terms, qc_term raw, qc_term simple) {
    const qc_node node = *qc_node_of(terms, raw);
    qc_term known =
        TEST_TERM(terms, QC_AND, node.width, raw, qc_constant(terms, node.width, node.zeros | node.ones));
    return TEST_TERM(terms, QC_OR, 1, test_differ(terms, raw, simple),
                     test_differ(terms, known, qc_constant(terms, node.width, node.ones)));
}

static void assert_never(qc_arena *arena, const qc_terms *terms, qc_term wrong, const char *what) {
    qc_answer answer = qc_solve(arena, terms, wrong, (qc_solve_options){.effort = 50000000});
    if (answer.finding != QC_NEVER)
        fail_msg("%s: %s", what, answer.reason ? answer.reason : "there is a counterexample");
}

static void assert_clear_on_a_wave(qc_arena *arena, maker *m, qc_term wrong) {
    qc_program program = {.terms = m->terms};
    qc_interpreter *interpreter = qc_interpreter_new(arena, &program);
    qc_wave *wave = QC_NEW(arena, qc_wave);
    qc_instruction instruction = {.s0 = {QC_FILE_VGPR, 0, 0}, .s1 = {QC_FILE_VGPR, 2, 0}};
    test_random_wave(&m->random, wave);
    qc_interpreter_watch(interpreter, wrong);
    assert_int_equal(qc_interpret(interpreter, wave, &instruction), QC_DONE);
    for (unsigned lane = 0; lane < 8; lane++)
        assert_int_equal(qc_interpreter_value(interpreter, wrong, lane), 0);
}

static qc_term copy_plainly(qc_terms *to, qc_term original, const qc_node *node, void *context) {
    (void)original;
    (void)context;
    return qc_intern(to, *node);
}

typedef struct {
    qc_term wrong; /* in any of the rewrites */
    unsigned count;
    uint64_t shapes; /* hashed, so that the rewrites are unlike each other */
} obligation;

static void keep(qc_terms *kept, obligation *owed, const qc_terms *terms, const qc_node *node,
                 qc_term wrong) {
    uint64_t shape =
        (uint64_t)1 << qc_mix(node->operation + 64U * qc_node_of(terms, node->operands[0])->operation) % 64;
    if (owed->count == PROOFS || (owed->shapes & shape && owed->count >= PROOFS / 2))
        return;
    qc_rebuild(kept, terms, &wrong, 1, copy_plainly, NULL);
    owed->wrong = owed->count++ ? TEST_TERM(kept, QC_OR, 1, owed->wrong, wrong) : wrong;
    owed->shapes |= shape;
}

static void every_rule_is_proved(void **state) {
    (void)state;
    static const unsigned units[] = {2, 1, 3, 2, 8, 16};
    qc_arena *arena = qc_arena_new();
    qc_terms *kept = qc_terms_new(arena, 32);
    obligation owed[QC_RULE_COUNT] = {0};
    for (unsigned round = 0; round < ROUNDS; round++) {
        qc_arena *scratch = qc_arena_new();
        maker m = {qc_terms_new(scratch, 32), {round}, units[round % QC_COUNT(units)], {0}};
        qc_term any = qc_constant(m.terms, 1, 0);
        for (unsigned i = 0; i < TERMS_IN_A_ROUND; i++) {
            qc_node node = random_node(&m, below(&m, 4) ? m.unit * (1 + below(&m, 4)) : 1, 1 + i % 2);
            qc_term simple = qc_make(m.terms, node),
                    wrong = is_wrong(m.terms, qc_intern(m.terms, node), simple);
            any = TEST_TERM(m.terms, QC_OR, 1, any, wrong);
            qc_rule rule = rule_for(m.terms, &node, simple);
            if (rule != QC_NO_RULE)
                keep(kept, &owed[rule], m.terms, &node, wrong);
        }
        assert_clear_on_a_wave(scratch, &m, any);
        qc_arena_free(scratch);
    }
    for (unsigned rule = 1; rule < QC_RULE_COUNT; rule++) {
        if (!owed[rule].count)
            fail_msg("%s was never applied", rule_names[rule]);
        assert_never(arena, kept, owed[rule].wrong, rule_names[rule]);
    }
    qc_arena_free(arena);
}

/* Any value that has some bits known. */
static qc_term partly_known(maker *m, unsigned width, qc_location source) {
    uint64_t free_bits = below(m, 4) ? qc_sample_integer(&m->random, width) : 0;
    qc_term bits = qc_resize(m->terms, qc_input(m->terms, source, 0, false), width, true);
    return qc_binary_with(m->terms, QC_XOR, qc_binary_with(m->terms, QC_AND, bits, free_bits),
                          qc_sample_integer(&m->random, width));
}

static void known_bits_are_proved(void **state) {
    (void)state;
    for (qc_operation operation = QC_NOT; operation <= QC_SIGN_EXTEND; operation++) {
        qc_arena *arena = qc_arena_new();
        maker m = {qc_terms_new(arena, 32), {operation}, 2, {0}};
        qc_term any = qc_constant(m.terms, 1, 0);
        for (unsigned made = 0; made < 60;) {
            qc_node node = {.operation = operation, .width = (unsigned char)(1 + below(&m, 7))};
            unsigned widths[QC_MOST_OPERANDS] = {0};
            if (!choose_widths(&m, &node, widths))
                continue;
            for (unsigned i = 0; i < qc_operations[operation].operand_count; i++)
                node.operands[i] = partly_known(&m, widths[i], i);
            qc_term raw = qc_intern(m.terms, node);
            any = TEST_TERM(m.terms, QC_OR, 1, any, is_wrong(m.terms, raw, raw));
            made++;
        }
        assert_never(arena, m.terms, any, qc_operations[operation].name);
        qc_arena_free(arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_rule_is_proved),
                                       cmocka_unit_test(known_bits_are_proved)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
