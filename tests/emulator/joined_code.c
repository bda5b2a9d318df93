/* Sequences of real instructions against the reference engine, on generated machine code. The engine steps
 * through a program, and each instruction that it runs is joined from a lowering that knows nothing of MODE.
 * QCODE_EXHAUSTIVE=1 gives every opcode a program. */
#include "support/joined.h"
#include "support/random_code.h"
#include "support/test.h"

#include <stdlib.h>

#include "asm/join.h"
#include "emu/engine.h"
#include "isa/opcodes.h"

enum {
    SAMPLE = 40,
    BATCH = 20 /* programs that share a generator */,
    MOST_STEPS = 24,
    CODE_ADDRESS = 0x10000
};
/* Forwarding makes terms for each lane of each pair of accesses. */
enum { LONGEST_FORWARDED_LOG = 12 };

typedef struct {
    unsigned programs, instructions, forwarded;
    unsigned mode_writes, exec_writes, by_number, indexed; /* instructions */
} tally;

typedef struct {
    qc_machine *machine;
    qc_arena *arena; /* of the batch */
    qc_map programs; /* by variant */
    test_state *state;
    tally *counts;
} batch;

static const qc_lowered *lower(const batch *self, const qc_variant *variant, const qc_instruction *fields,
                               bool fixes_immediates) {
    qc_lower_options options = {.lanes = self->machine->lanes, .signature = &variant->lowered->signature};
    qc_fix_fields(&options, fields);
    options.fixed[QC_AT_SIMM16] = options.fixed[QC_AT_SIMM32] = options.fixed[QC_AT_OFFSET] =
        fixes_immediates;
    return qc_lower_subject(self->arena, variant->subject, &options, NULL);
}

/* Immediates stay inputs where they can, as in the engine. With its two offsets fixed and equal, an exchange
 * of two addresses would become one atomic, which lanes that collide can tell from two. */
static const qc_program *program_for_any_mode(batch *self, const qc_variant *variant,
                                              const qc_decoded_part *part) {
    const qc_program *program = qc_map_find(&self->programs, &variant, sizeof variant);
    if (program)
        return program;
    const char *reason = NULL;
    const qc_lowered *lowered = lower(self, variant, &part->instruction, false);
    if (qc_support_of(lowered, &reason) == QC_LEVEL_NONE)
        lowered = lower(self, variant, &part->instruction, true);
    else
        qc_map_add(&self->programs, &variant, sizeof variant, &lowered->program);
    assert_null(lowered->reason);
    return &lowered->program;
}

static void count_effects(tally *counts, const qc_site *site, const qc_effects *effects) {
    counts->instructions++;
    counts->by_number += effects->by_number;
    counts->indexed += site->indexed;
    for (size_t i = 0; i < effects->writes.count; i++) {
        counts->mode_writes += effects->writes.items[i].cell == QC_CELL_MODE;
        counts->exec_writes += effects->writes.items[i].cell == QC_CELL_EXEC;
    }
}

/* Joins and runs the instruction at PC. Returns false once the program has stopped. */
static bool add_next(batch *self, test_joined *joined, qc_worker *worker) {
    qc_wave *wave = joined->stepped;
    const qc_site *site = qc_fetch(worker->code, wave->pc, wave->mode);
    if (!site || site->refusal)
        return false;
    const qc_program *programs[2] = {0};
    for (unsigned i = 0; i < site->decoded.part_count; i++) {
        const qc_decoded_part *part = &site->decoded.parts[i];
        const qc_variant *variant = qc_variant_of(self->machine, part, wave->mode);
        if (variant->refusal)
            return false;
        programs[i] = program_for_any_mode(self, variant, part);
    }
    joined->name = qc_format(joined->arena, "%s %s", joined->name, qc_site_name(joined->arena, site));
    qc_term address = qc_constant(joined->sequence->terms, 64, wave->pc);
    qc_effects effects = qc_join_decoded(joined->sequence, &site->decoded, programs, address, QC_NO_TERM);
    if (effects.refusal)
        fail_msg("%s: %s", joined->name, effects.refusal);
    count_effects(self->counts, site, &effects);
    qc_status status = qc_step(worker, wave, site, qc_perform_interpreted);
    /* The engine goes on after the debug trap. */
    if (status == QC_DONE && qc_is(joined->sequence->terms, effects.status, QC_TRAP))
        return false;
    test_claim_step(joined, &effects, status);
    joined->faulted |= status == QC_ILLEGAL_INSTRUCTION && site->indexed;
    if (status != QC_BARRIER && status != QC_BARRIER_SIGNAL && status != QC_BARRIER_WAIT)
        return status == QC_DONE;
    wave->pc += site->decoded.size;
    wave->clock++;
    return true;
}

/* Says that the bit of MODE for the VGPR index is clear. */
static void assume_no_index(qc_sequence *sequence, uint32_t index_bit) {
    qc_term mode = qc_sequence_value(sequence, QC_CELL_MODE);
    qc_sequence_set(sequence, QC_CELL_MODE, qc_binary_with(sequence->terms, QC_AND, mode, ~index_bit));
}

static void check_program(batch *self, const test_code *code, const char *name, uint64_t seed) {
    qc_arena *arena = qc_arena_new();
    qc_random random = {seed};
    const qc_features *features = &self->machine->isa->features;
    qc_wave *start = &self->state->wave;
    test_make_input(code, CODE_ADDRESS, qc_random_below(&random, TEST_INPUT_KINDS), seed, self->state);
    start->clock = 0;
    bool indexes = qc_random_below(&random, 8) == 0;
    if (indexes) {
        start->mode |= features->mode_gpr_index;
        start->sgpr[QC_SGPR_M0] = qc_random_below(&random, 16) << 12 | qc_random_below(&random, 4);
    } else if (qc_random_below(&random, 16) == 0) {
        start->mode |= features->mode_vskip;
    }
    test_joined joined = test_start_joined(arena, name, start, self->machine->lanes, seed);
    if (!indexes)
        assume_no_index(joined.sequence, features->mode_gpr_index);

    qc_image image = {.address = CODE_ADDRESS,
                      .bytes = qc_copy(arena, code->bytes, code->size),
                      .size = code->size,
                      .code = {0, code->size}};
    qc_register_counts all = qc_kernel_registers(&(qc_kernel_info){0}, features);
    qc_worker worker = {.arena = arena, .code = qc_code_new(self->machine, &image, all)};
    for (unsigned steps = 0; steps < MOST_STEPS; steps++)
        if (!add_next(self, &joined, &worker))
            break;
    test_check_joined(&joined);
    if (joined.sequence->log.count <= LONGEST_FORWARDED_LOG) {
        test_check_forwarded(&joined);
        self->counts->forwarded += joined.sequence->log.count > 1;
    }
    self->counts->programs++;
    qc_code_free(worker.code);
    qc_arena_free(arena);
}

static void check_isa(const qc_isa *isa, test_state *state, tally *counts) {
    size_t end = SAMPLE;
    for (unsigned first = 0; first < end; first += BATCH) {
        qc_arena *arena = qc_arena_new();
        qc_diagnostics diagnostics = {.arena = arena};
        uint64_t seed = qc_mix(isa->manual->entries.count + ((uint64_t)first << 32));
        unsigned lanes = first / BATCH % 2 && qc_isa_has_wave(isa, 32) ? 32 : 64;
        qc_machine *machine = qc_machine_new(isa, lanes, QC_READING_CORRECTED, NULL, &diagnostics);
        assert_non_null(machine);
        batch self = {machine, arena, {.arena = arena}, state, counts};
        test_generator *generator = test_generator_new(arena, machine, seed);
        test_opcodes opcodes = test_list_opcodes(arena, machine->decoder);
        if (test_is_exhaustive())
            end = opcodes.count;
        for (unsigned number = first; number < first + BATCH && number < end; number++) {
            test_code code;
            if (test_generate(generator, opcodes.items[number * opcodes.count / end], seed + number, &code))
                check_program(&self, &code, qc_format(arena, "%s program %u:", isa->name, number),
                              qc_mix(seed + number));
        }
        qc_machine_free(machine);
        qc_arena_free(arena);
    }
}

static void joined_code_agrees_with_the_engine(void **unused) {
    (void)unused;
    qc_arena *arena = qc_arena_new();
    qc_diagnostics diagnostics = {.arena = arena};
    test_state *state = aligned_alloc(_Alignof(test_state), sizeof(test_state));
    assert_non_null(state);
    test_fill_state(state, 1);
    tally counts = {0};
    qc_strings names = qc_tabled_isas(arena);
    for (size_t i = 0; i < names.count; i++) {
        const qc_isa *isa = qc_isa_open(arena, test_isa_at_hand(arena, names.items[i]), NULL, &diagnostics);
        assert_non_null(isa);
        check_isa(isa, state, &counts);
    }
    free(state);
    qc_arena_free(arena);
    print_message(
        "%u programs, of which %u were forwarded. Of %u instructions, %u wrote MODE, %u wrote EXEC, %u "
        "computed a register's number and %u took the VGPR index\n",
        counts.programs, counts.forwarded, counts.instructions, counts.mode_writes, counts.exec_writes,
        counts.by_number, counts.indexed);
    assert_true(counts.forwarded > counts.programs / 8 && counts.mode_writes && counts.exec_writes &&
                counts.indexed);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(joined_code_agrees_with_the_engine)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
