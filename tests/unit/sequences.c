/* Sequences of made-up programs against stepping the interpreter, and as the solver reads them. */
#include "support/joined.h"
#include "support/random_program.h"
#include "support/test.h"

#include <string.h>

#include "eval/interpret.h"
#include "ir/forward.h"
#include "smt/solve.h"

enum { INSTRUCTION_SIZE = 8, FEW_REGISTERS = 4 };

/* ---- Programs ---- */

static qc_program *new_program(qc_arena *arena, unsigned lanes) {
    qc_program *program = QC_NEW(arena, qc_program);
    program->terms = qc_terms_new(arena, lanes);
    return program;
}

static qc_term active_lanes(qc_terms *terms) {
    qc_term exec = qc_input(terms, QC_AT_EXEC, 0, false);
    if (terms->lanes == 64)
        exec = qc_binary(terms, QC_CONCATENATE, qc_input(terms, QC_AT_EXEC, 1, false), exec);
    return qc_unary(terms, QC_LANE_BIT, exec);
}

/* The low bits of an operand of two words. */
static qc_term source(qc_terms *terms, qc_location operand, unsigned width, bool varying) {
    qc_term low = qc_input(terms, operand, 0, varying);
    return qc_extract(terms, qc_binary(terms, QC_CONCATENATE, qc_input(terms, operand, 1, varying), low), 0,
                      width);
}

/* An access that sends DATA and gives D0, in the active lanes. An atomic's update depends on the lanes'
 * order. */
static void add_access(qc_program *program, qc_access access, unsigned width, bool varying) {
    qc_terms *terms = program->terms;
    access.guard = varying ? active_lanes(terms) : qc_constant(terms, 1, 1);
    if (access.kind != QC_ACCESS_LOAD)
        access.value = source(terms, QC_AT_DATA, width, varying);
    if (access.kind != QC_ACCESS_STORE)
        access.loaded = qc_intern(terms, (qc_node){.operation = QC_LOAD,
                                                   .width = (unsigned char)width,
                                                   .varying = varying,
                                                   .operands = {access.address},
                                                   .value = access.space});
    if (access.kind == QC_ACCESS_ATOMIC)
        access.value =
            qc_binary(terms, QC_ADD, qc_binary_with(terms, QC_MULTIPLY, access.loaded, 3), access.value);
    QC_PUSH(terms->arena, &program->accesses, access);
    for (unsigned word = 0; access.loaded && 32 * word < width; word++) {
        qc_term value = qc_extract(terms, qc_resize(terms, access.loaded, 64, false), 32 * word, 32);
        QC_PUSH(terms->arena, &program->writes, (qc_write){QC_AT_D0, word, varying, access.guard, value});
    }
}

/* All accesses fall within a few bytes, so lanes and instructions overlap. Some of the bytes are past 2^64.
 */
static qc_program *crowded_access(qc_arena *arena, qc_random *random, unsigned lanes, bool varying) {
    qc_program *program = new_program(arena, lanes);
    qc_terms *terms = program->terms;
    unsigned width = 8U << qc_random_below(random, 4);
    qc_term address = qc_resize(terms, source(terms, QC_AT_VADDR, 5, varying), 64, false);
    if (qc_random_below(random, 2))
        address = qc_binary_with(terms, QC_AND, address, ~(uint64_t)(width / 8 - 1));
    qc_access access = {.kind = (qc_access_kind)qc_random_below(random, 3),
                        .space = qc_random_below(random, 8) ? QC_SPACE_GLOBAL : QC_SPACE_LDS,
                        .address = qc_binary_with(terms, QC_SUBTRACT, address, 16)};
    add_access(program, access, width, varying);
    return program;
}

/* Reaches one of the first eight registers of an array, in any lane or in the lane's own. */
static qc_program *access_by_number(qc_arena *arena, qc_random *random, unsigned lanes, bool varying) {
    qc_program *program = new_program(arena, lanes);
    qc_terms *terms = program->terms;
    qc_access access = {.kind = (qc_access_kind)qc_random_below(random, 2),
                        .space = QC_SPACE_SGPR + qc_random_below(random, 3)};
    qc_term bits = source(terms, QC_AT_VADDR, 64, varying);
    qc_term word = qc_resize(terms, qc_extract(terms, bits, 0, 3), 32, false);
    if (access.space == QC_SPACE_VGPR) {
        qc_term lane = qc_binary_with(terms, QC_AND, qc_extract(terms, bits, 32, 32), lanes - 1);
        if (varying && qc_random_below(random, 2))
            lane = qc_lane(terms);
        word = qc_binary(terms, QC_ADD, qc_binary_with(terms, QC_MULTIPLY, word, QC_MAX_LANES), lane);
    }
    access.address = qc_resize(terms, qc_binary_with(terms, QC_MULTIPLY, word, 4), 64, false);
    add_access(program, access, varying || access.space == QC_SPACE_VGPR ? 32 : 64, varying);
    return program;
}

static qc_instruction instruction_on(qc_file file, unsigned address, unsigned data, unsigned result) {
    qc_instruction instruction;
    qc_instruction_init(&instruction);
    instruction.vaddr = (qc_operand){file, address, 0};
    instruction.data = (qc_operand){file, data, 0};
    instruction.d0 = (qc_operand){file, result, 0};
    return instruction;
}

/* ---- Against stepping ---- */

typedef struct {
    unsigned joined, refused, faulted, passed_over;
} tally;

static const qc_program *random_step(qc_arena *arena, qc_random *random, unsigned lanes,
                                     qc_instruction *instruction) {
    unsigned kind = qc_random_below(random, 8);
    if (kind < 3) {
        test_random_instruction(random, instruction);
        return test_random_program(arena, random, lanes, 2 + qc_random_below(random, 8));
    }
    bool varying = qc_random_below(random, 4) != 0;
    unsigned numbers[3];
    for (unsigned i = 0; i < 3; i++)
        numbers[i] = qc_random_below(random, FEW_REGISTERS);
    *instruction = instruction_on(varying ? QC_FILE_VGPR : QC_FILE_SGPR, numbers[0], numbers[1], numbers[2]);
    if (kind == 3)
        return access_by_number(arena, random, lanes, varying);
    return crowded_access(arena, random, lanes, varying);
}

/* Now and then, a bit of an SGPR as it is at this point. Otherwise QC_NO_TERM, and `is_set` stays as it is.
 */
static qc_term random_condition(const test_joined *self, qc_random *random, bool *is_set) {
    if (qc_random_below(random, 6))
        return QC_NO_TERM;
    unsigned sgpr = qc_random_below(random, FEW_REGISTERS), bit = qc_random_below(random, 32);
    *is_set = self->stepped->sgpr[sgpr] >> bit & 1;
    return qc_extract(self->sequence->terms, qc_sequence_value(self->sequence, QC_CELL_SGPR + sgpr), bit, 1);
}

static qc_status step(test_joined *self, const qc_program *program, const qc_instruction *instruction) {
    qc_wave *wave = self->stepped;
    uint64_t address = wave->pc;
    /* A program that writes no word of PC leaves the next instruction's there. These programs never read it.
     */
    wave->pc = address + INSTRUCTION_SIZE;
    wave->clock++;
    return program ? qc_interpret(qc_interpreter_new(self->arena, program), wave, instruction) : QC_DONE;
}

static void add_random_step(test_joined *self, qc_random *random, tally *counts) {
    qc_terms *terms = self->sequence->terms;
    qc_instruction instruction;
    const qc_program *program = random_step(self->arena, random, terms->lanes, &instruction);
    bool reached = true, skipped = false;
    qc_placed_instruction placed = {.parts = {{.program = program, .instruction = &instruction}},
                                    .part_count = 1,
                                    .address = qc_constant(terms, 64, self->stepped->pc),
                                    .size = INSTRUCTION_SIZE};
    placed.reached = random_condition(self, random, &reached);
    placed.skipped = random_condition(self, random, &skipped);
    qc_effects effects = qc_sequence_add(self->sequence, &placed);
    if (effects.refusal) {
        assert_non_null(strstr(effects.refusal, "by number"));
        counts->refused++;
        return;
    }
    if (reached)
        test_claim_step(self, &effects, step(self, skipped ? NULL : program, &instruction));
    counts->joined++;
    counts->passed_over += !reached || skipped;
    counts->faulted += self->faulted;
}

static void sequences_agree_with_stepping(void **state) {
    (void)state;
    unsigned count = test_is_exhaustive() ? 4000 : 240;
    tally counts = {0};
    for (unsigned number = 0; number < count; number++) {
        qc_arena *arena = qc_arena_new();
        qc_random random = {number + 1};
        qc_wave *start = QC_NEW(arena, qc_wave);
        test_random_wave(&random, start);
        const char *name = qc_format(arena, "sequence %u", number);
        test_joined self = test_start_joined(arena, name, start, number % 5 ? 32 : 64, number);
        for (unsigned left = 2 + qc_random_below(&random, 5); left && !self.faulted; left--)
            add_random_step(&self, &random, &counts);
        QC_PUSH(arena, &self.claims, (test_claim){"the steps", self.sequence->steps, self.stepped->clock});
        test_check_joined(&self);
        test_check_forwarded(&self);
        if (number % 16 == 1)
            test_check_compiled(&self, number % 32 == 1 ? "x86-64-v3" : NULL, number % 3 != 0);
        qc_arena_free(arena);
    }
    assert_true(counts.joined > 3 * count && counts.refused < count && counts.faulted && counts.passed_over);
}

/* ---- With the solver ---- */

static void add(qc_sequence *sequence, const qc_program *program, qc_instruction instruction) {
    qc_placed_instruction placed = {.parts = {{.program = program, .instruction = &instruction}},
                                    .part_count = 1,
                                    .address = qc_constant(sequence->terms, 64, 0),
                                    .size = INSTRUCTION_SIZE};
    assert_null(qc_sequence_add(sequence, &placed).refusal);
}

static qc_term unequal(qc_terms *terms, qc_term a, qc_term b) {
    return qc_not(terms, qc_binary(terms, QC_EQUAL, a, b));
}

static qc_answer solve(qc_terms *terms, qc_term condition) {
    return qc_solve(terms->arena, terms, condition, (qc_solve_options){0});
}

static void each_undefined_value_is_its_own(void **state) {
    (void)state;
    qc_arena *arena = qc_arena_new();
    qc_program *program = new_program(arena, 32);
    qc_term always = qc_constant(program->terms, 1, 1), unknown = qc_undefined(program->terms, 32);
    for (unsigned word = 0; word < 2; word++)
        QC_PUSH(arena, &program->writes, (qc_write){QC_AT_D0, word, false, always, unknown});
    /* The sequence shares the program's table, where a plain copy would be the same term. */
    qc_terms *terms = program->terms;
    qc_sequence *sequence = qc_sequence_new(arena, terms);
    add(sequence, program, instruction_on(QC_FILE_SGPR, 0, 0, 0));
    add(sequence, program, instruction_on(QC_FILE_SGPR, 0, 0, 2));
    const qc_term *sgprs = &sequence->values[QC_CELL_SGPR];
    assert_int_equal(sgprs[0], sgprs[1]);
    assert_int_equal(solve(terms, unequal(terms, sgprs[0], sgprs[2])).finding, QC_SOMETIMES);
    assert_int_equal(solve(terms, unequal(terms, sgprs[0], qc_constant(terms, 32, 0))).finding, QC_SOMETIMES);
    qc_arena_free(arena);
}

static qc_program *byte_access(qc_arena *arena, qc_access_kind kind, bool by_lane) {
    qc_program *program = new_program(arena, 32);
    qc_terms *terms = program->terms;
    qc_term address = by_lane ? qc_lane(terms) : qc_input(terms, QC_AT_VADDR, 0, true);
    add_access(program, (qc_access){.kind = kind, .address = qc_resize(terms, address, 64, false)}, 8, true);
    return program;
}

/* Stores a byte of v2 and loads it into v4. Gives whether an active lane then finds another byte there. */
static qc_term store_and_load(qc_sequence *sequence, bool by_lane) {
    qc_terms *terms = sequence->terms;
    qc_instruction instruction = instruction_on(QC_FILE_VGPR, 0, 2, 4);
    add(sequence, byte_access(sequence->arena, QC_ACCESS_STORE, by_lane), instruction);
    add(sequence, byte_access(sequence->arena, QC_ACCESS_LOAD, by_lane), instruction);
    qc_term stored = qc_extract(terms, qc_sequence_value(sequence, 2), 0, 8);
    qc_term loaded = qc_extract(terms, qc_sequence_value(sequence, 4), 0, 8);
    qc_term active = qc_unary(terms, QC_LANE_BIT, qc_sequence_mask(sequence, QC_SGPR_EXEC));
    return qc_and(terms, active, unequal(terms, stored, loaded));
}

static void a_lane_loads_what_it_stored_at_its_own_address(void **state) {
    (void)state;
    qc_arena *arena = qc_arena_new();
    qc_sequence *sequence = qc_sequence_new(arena, qc_terms_new(arena, 32));
    qc_term differs = store_and_load(sequence, true);
    assert_int_equal(solve(sequence->terms, differs).finding, QC_PERHAPS);
    qc_program program = qc_sequence_program(sequence);
    qc_forward_stores(arena, &program, &differs, 1);
    assert_int_equal(solve(sequence->terms, differs).finding, QC_NEVER);
    qc_arena_free(arena);
}

static void the_solver_finds_lanes_that_collide(void **state) {
    (void)state;
    qc_arena *arena = qc_arena_new();
    qc_sequence *sequence = qc_sequence_new(arena, qc_terms_new(arena, 32));
    qc_term differs = store_and_load(sequence, false);
    const qc_program joined = qc_sequence_program(sequence);
    qc_program forwarded = joined;
    qc_forward_stores(arena, &forwarded, &differs, 1);
    qc_answer answer = solve(sequence->terms, differs);
    assert_int_equal(answer.finding, QC_SOMETIMES);

    qc_wave *wave = QC_NEW(arena, qc_wave);
    qc_memory *memory = qc_memory_new(arena, 0);
    qc_instruction unused = {0};
    qc_model_apply(&answer.model, sequence->terms, wave, &unused, memory);
    qc_memory_attach(memory, wave);
    assert_int_equal(qc_interpret(qc_interpreter_new(arena, &joined), wave, &unused), QC_DONE);
    assert_int_not_equal(wave->vgpr[4][answer.model.lane], wave->vgpr[2][answer.model.lane] & 0xff);
    qc_arena_free(arena);
}

/* The two sides of a proof share a table. A load after one side's store is not the other side's load. */
static void two_sequences_do_not_share_their_loads(void **state) {
    (void)state;
    qc_arena *arena = qc_arena_new();
    qc_terms *terms = qc_terms_new(arena, 32);
    qc_term results[2], bytes[2], address = qc_constant(terms, 64, 5);
    for (unsigned side = 0; side < 2; side++) {
        qc_sequence *sequence = qc_sequence_new(arena, terms);
        add(sequence, byte_access(arena, QC_ACCESS_STORE, true), instruction_on(QC_FILE_VGPR, 0, side, 4));
        add(sequence, byte_access(arena, QC_ACCESS_LOAD, true), instruction_on(QC_FILE_VGPR, 0, 0, 4));
        qc_program program = qc_sequence_program(sequence);
        results[side] = sequence->values[4];
        qc_forward_stores(arena, &program, NULL, 0);
        bytes[side] = qc_memory_after(&program, QC_SPACE_GLOBAL, address, 8);
    }
    assert_int_equal(solve(terms, unequal(terms, results[0], results[1])).finding, QC_PERHAPS);
    qc_term differs = unequal(terms, bytes[0], bytes[1]);
    qc_term same_data = qc_binary(terms, QC_EQUAL, qc_cell_input(terms, 0), qc_cell_input(terms, 1));
    assert_int_equal(solve(terms, differs).finding, QC_SOMETIMES);
    assert_int_equal(solve(terms, qc_and(terms, differs, qc_in_lane(terms, same_data, 5))).finding, QC_NEVER);
    qc_arena_free(arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sequences_agree_with_stepping),
        cmocka_unit_test(each_undefined_value_is_its_own),
        cmocka_unit_test(a_lane_loads_what_it_stored_at_its_own_address),
        cmocka_unit_test(the_solver_finds_lanes_that_collide),
        cmocka_unit_test(two_sequences_do_not_share_their_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
