/* Whole programs through Z3, and the solver's answers, models, limits and exports. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "smt/run.h"
#include "smt/solve.h"
#include "support/random_program.h"
#include "support/terms.h"
#include "support/test.h"

static int open_arena(void **state) {
    *state = qc_arena_new();
    return 0;
}

static int close_arena(void **state) {
    qc_arena_free(*state);
    return 0;
}

static void random_programs_agree(void **state) {
    qc_z3_runner *runner = qc_z3_runner_new();
    qc_wave *waves = QC_NEW_ARRAY(*state, qc_wave, 2);
    for (unsigned seed = 1; seed <= 60; seed++) {
        qc_random random = {seed};
        qc_interpreter *interpreter =
            qc_interpreter_new(*state, test_random_program(*state, &random, 32U << seed % 2, 20));
        qc_memory *memories[] = {qc_memory_new(*state, seed), qc_memory_new(*state, seed)};
        qc_instruction instruction;
        test_random_instruction(&random, &instruction);
        test_random_wave(&random, &waves[0]);
        waves[1] = waves[0];
        for (unsigned i = 0; i < 2; i++)
            qc_memory_attach(memories[i], &waves[i]);
        qc_interpreter_choose_lanes(interpreter, seed % 8 ? 0x8000000100000005 : UINT64_MAX);
        qc_status status = qc_interpret(interpreter, &waves[0], &instruction);
        assert_int_equal(qc_z3_run(runner, interpreter, &waves[1], &instruction), status);
        assert_true(test_same_registers(&waves[0], &waves[1]));
        assert_true(qc_memory_equal(memories[0], memories[1], NULL));
    }
    qc_z3_runner_free(runner);
}

static void a_model_replays(void **state) {
    qc_program program = {.terms = qc_terms_new(*state, 64)};
    qc_terms *terms = program.terms;
    qc_term s0 = qc_input(terms, QC_AT_S0, 0, true), address = qc_resize(terms, s0, 64, false);
    qc_term loaded = TEST_TERM(terms, QC_LOAD, 32, address);
    qc_term next = qc_binary(terms, QC_READ_LANE, s0, qc_binary_with(terms, QC_ADD, qc_lane(terms), 1));
    qc_term ballot = qc_unary(terms, QC_BALLOT, qc_binary_with(terms, QC_EQUAL, s0, 0x12345678));
    qc_term condition =
        qc_and(terms, qc_binary_with(terms, QC_EQUAL, ballot, 1), qc_binary(terms, QC_EQUAL, loaded, next));
    condition = qc_and(terms, condition, qc_binary_with(terms, QC_EQUAL, loaded, 0x12345678));
    qc_answer answer = qc_solve_isolated(*state, terms, condition, (qc_solve_options){0}, 1U << 30);
    assert_int_equal(answer.finding, QC_SOMETIMES);
    assert_int_equal(answer.model.lane, 63);

    qc_wave *wave = QC_NEW(*state, qc_wave);
    qc_memory *memory = qc_memory_new(*state, 3);
    qc_instruction instruction = {.s0 = {QC_FILE_VGPR, 4, 0}};
    qc_memory_attach(memory, wave);
    qc_model_apply(&answer.model, terms, wave, &instruction, memory);
    QC_PUSH(*state, &program.accesses,
            (qc_access){QC_ACCESS_LOAD, QC_SPACE_GLOBAL, qc_constant(terms, 1, 1), address, loaded, 0});
    qc_interpreter *interpreter = qc_interpreter_new(*state, &program);
    qc_interpreter_watch(interpreter, condition);
    assert_int_equal(qc_interpret(interpreter, wave, &instruction), QC_DONE);
    assert_int_equal(qc_interpreter_value(interpreter, condition, 63), 1);
}

static void assert_cvc5_says(qc_arena *arena, const qc_text *script, const char *expected) {
    char *path = qc_string(arena, "/tmp/qcode-query-XXXXXX"), line[200] = "";
    int file = mkstemp(path);
    assert_int_equal(write(file, script->bytes, script->length), script->length);
    close(file);
    FILE *solver =
        popen(qc_format(arena, "cvc5 --lang smt2 %s", path), "r"); // NOLINT(bugprone-command-processor)
    const char *said = solver ? fgets(line, sizeof line, solver) : NULL;
    if (solver)
        pclose(solver);
    unlink(path);
    assert_string_equal(said ? said : "nothing: is cvc5 installed?", expected);
}

static void assert_finding(qc_arena *arena, const qc_terms *terms, qc_term condition, bool abstract,
                           qc_answer_kind expected) {
    qc_solve_options options = {.abstract_floats = abstract};
    assert_int_equal(qc_solve(arena, terms, condition, options).finding, expected);
    qc_text script = {.arena = arena};
    qc_solve_export(terms, condition, options, &script);
    assert_cvc5_says(arena, &script, expected == QC_NEVER ? "unsat\n" : "sat\n");
}

static void floats_keep_their_bits(void **state) {
    qc_terms *terms = qc_terms_new(*state, 32);
    qc_term a = qc_input(terms, QC_AT_S0, 0, true), b = qc_input(terms, QC_AT_S1, 0, true);
    qc_term mode = qc_input(terms, QC_AT_OMOD, 0, false);
    qc_term hidden_a = TEST_TERM(terms, QC_SUBTRACT, 32, TEST_TERM(terms, QC_OR, 32, a, b),
                                 TEST_TERM(terms, QC_AND, 32, qc_not(terms, a), b));
    qc_term commuted = test_differ(terms, TEST_TERM(terms, QC_FLOAT_ADD, 32, a, b, mode),
                                   TEST_TERM(terms, QC_FLOAT_ADD, 32, b, hidden_a, mode));
    assert_finding(*state, terms, commuted, true, QC_NEVER);
    /* Multiplying by 1 changes only a NaN's payload. */
    qc_term changed = test_differ(
        terms, a, TEST_TERM(terms, QC_FLOAT_MULTIPLY, 32, a, qc_constant(terms, 32, 0x3f800000), mode));
    qc_term number_changed = qc_and(terms, changed, qc_not(terms, qc_unary(terms, QC_FLOAT_IS_NAN, a)));
    assert_finding(*state, terms, changed, false, QC_SOMETIMES);
    assert_finding(*state, terms, number_changed, false, QC_NEVER);
    assert_finding(*state, terms, number_changed, true, QC_NEVER);
    /* The abstraction does not know that doubling is adding. */
    qc_term doubled = TEST_TERM(terms, QC_FLOAT_MULTIPLY, 32, a, qc_constant(terms, 32, 0x40000000), mode);
    qc_term added = TEST_TERM(terms, QC_FLOAT_ADD, 32, a, a, mode);
    assert_finding(*state, terms, test_differ(terms, doubled, added), true, QC_PERHAPS);
    qc_term undefined = qc_undefined(terms, 8);
    assert_finding(*state, terms, test_differ(terms, undefined, qc_undefined(terms, 8)), false, QC_SOMETIMES);
}

static void calls_are_inlined_or_abstract(void **state) {
    qc_terms *terms = qc_terms_new(*state, 32);
    qc_term a = qc_input(terms, QC_AT_S0, 0, true), list = qc_arguments(terms, &a, 1);
    qc_term body = qc_not(terms, TEST_TERM(terms, QC_PARAMETER, 32, QC_NO_TERM));
    qc_term call =
        qc_intern(terms, (qc_node){.operation = QC_CALL, .width = 32, .operands = {list}, .value = body});
    qc_term differs = test_differ(terms, call, qc_not(terms, a));
    assert_finding(*state, terms, differs, false, QC_NEVER);
    assert_int_equal(qc_solve(*state, terms, differs, (qc_solve_options){.abstract_calls = true}).finding,
                     QC_PERHAPS);
}

static void limits_give_a_reason(void **state) {
    qc_terms *terms = qc_terms_new(*state, 32);
    qc_term a = qc_input(terms, QC_AT_S0, 0, true), b = qc_input(terms, QC_AT_S1, 0, true);
    qc_term rest =
        qc_binary(terms, QC_SUBTRACT, a, qc_binary(terms, QC_MULTIPLY, qc_binary(terms, QC_DIVIDE, a, b), b));
    qc_term hard = test_differ(terms, rest, qc_binary(terms, QC_REMAINDER, a, b));
    const qc_answer answers[] = {
        qc_solve(*state, terms, hard, (qc_solve_options){.effort = 1000}),
        qc_solve(*state, terms, hard, (qc_solve_options){.milliseconds = 50}),
        qc_solve_isolated(*state, terms, hard, (qc_solve_options){.milliseconds = 50}, 0)};
    for (size_t i = 0; i < QC_COUNT(answers); i++) {
        assert_int_equal(answers[i].finding, QC_UNDECIDED);
        assert_true(qc_starts_with(answers[i].reason, i ? "timed out" : "the solver gave up"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_programs_agree), cmocka_unit_test(a_model_replays),
        cmocka_unit_test(floats_keep_their_bits), cmocka_unit_test(calls_are_inlined_or_abstract),
        cmocka_unit_test(limits_give_a_reason)};
    return cmocka_run_group_tests(tests, open_arena, close_arena);
}
