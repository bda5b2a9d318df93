#include "support/joined.h"

#include <inttypes.h>

#include "ir/forward.h"
#include "support/agreement.h"
#include "support/test.h"

static qc_wave *copy_with_memory(const test_joined *self, qc_memory **memory) {
    qc_wave *wave = qc_copy(self->arena, self->start, sizeof *self->start);
    *memory = qc_memory_new(self->arena, self->memory_seed);
    qc_memory_attach(*memory, wave);
    return wave;
}

test_joined test_start_joined(qc_arena *arena, const char *name, const qc_wave *start, unsigned lanes,
                              uint64_t memory_seed) {
    test_joined self = {.arena = arena,
                        .name = name,
                        .sequence = qc_sequence_new(arena, qc_terms_new(arena, lanes)),
                        .start = qc_copy(arena, start, sizeof *start),
                        .memory_seed = memory_seed | 1};
    self.stepped = copy_with_memory(&self, &self.memory);
    return self;
}

void test_claim_step(test_joined *self, const qc_effects *effects, qc_status status) {
    QC_PUSH(self->arena, &self->claims, (test_claim){"a status", effects->status, status});
    if (status == QC_DONE)
        QC_PUSH(self->arena, &self->claims, (test_claim){"the next PC", effects->next, self->stepped->pc});
    self->faulted = status == QC_FAULT_OPERAND;
}

static void compare_state(const test_joined *self, const char *how, qc_wave *wave, const qc_memory *memory) {
    wave->pc = self->stepped->pc;
    wave->clock = self->stepped->clock;
    const uint32_t *expected = (const uint32_t *)self->stepped, *actual = (const uint32_t *)wave;
    for (size_t i = 0; i < qc_cell_offset(QC_CELL_COUNT) / 4; i++)
        if (expected[i] != actual[i])
            fail_msg("%s, %s: word %zu of row %zu of the wave is 0x%08x, not 0x%08x", self->name, how,
                     i % QC_MAX_LANES, i / QC_MAX_LANES, actual[i], expected[i]);
    qc_memory_change first;
    if (!qc_memory_equal(self->memory, memory, &first))
        fail_msg("%s, %s: %s[0x%" PRIx64 "] is 0x%02x, not 0x%02x", self->name, how,
                 qc_space_name(first.space), first.address, first.after, first.before);
}

static void interpret(const test_joined *self, bool forwards) {
    const char *how = forwards ? "forwarded" : "joined";
    qc_program program = qc_sequence_program(self->sequence);
    qc_term *claimed = QC_NEW_ARRAY(self->arena, qc_term, self->claims.count);
    for (size_t i = 0; i < self->claims.count; i++)
        claimed[i] = self->claims.items[i].term;
    if (forwards)
        qc_forward_stores(self->arena, &program, claimed, self->claims.count);
    qc_interpreter *interpreter = qc_interpreter_new(self->arena, &program);
    for (size_t i = 0; i < self->claims.count; i++)
        qc_interpreter_watch(interpreter, claimed[i]);
    qc_memory *memory = NULL;
    qc_wave *wave = copy_with_memory(self, &memory);
    assert_int_equal(qc_interpret(interpreter, wave, &(qc_instruction){0}), QC_DONE);
    for (size_t i = 0; i < self->claims.count; i++) {
        const test_claim *claim = &self->claims.items[i];
        uint64_t value = qc_interpreter_value(interpreter, claimed[i], 0);
        if (value != claim->value)
            fail_msg("%s, %s: %s is 0x%" PRIx64 ", not 0x%" PRIx64, self->name, how, claim->name, value,
                     claim->value);
    }
    if (!self->faulted)
        compare_state(self, how, wave, memory);
}

void test_check_joined(const test_joined *self) {
    interpret(self, false);
}

void test_check_forwarded(const test_joined *self) {
    interpret(self, true);
}

void test_check_compiled(const test_joined *self, const char *cpu, bool optimised) {
    if (self->faulted)
        return;
    const qc_program program = qc_sequence_program(self->sequence);
    qc_host_target target = {cpu, optimised ? QC_EFFORT_FULL : QC_EFFORT_QUICK};
    qc_kernel *handler = NULL;
    qc_jit *jit = test_compile(target, (const qc_program *[]){&program}, 1, &handler);
    qc_memory *memory = NULL;
    qc_wave *wave = copy_with_memory(self, &memory);
    assert_int_equal(handler(wave, &(qc_instruction){0}), QC_DONE);
    compare_state(self, "compiled", wave, memory);
    qc_jit_free(jit);
}
