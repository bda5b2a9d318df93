/* Prints, for each opcode of an ISA, the nanoseconds that its kernel takes for one wave with default
 * modifiers and MODE, and the number of operations in its program. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "codegen/jit.h"
#include "eval/state.h"
#include "qcode/library.h"

enum { BATCH = 64, ROUNDS = 5, MEMORY_BYTES = 1 << 16 };

static int find_window(void *bytes, qc_space space, uint64_t address, qc_window *window) {
    (void)space;
    *window = (qc_window){address & ~(uint64_t)(MEMORY_BYTES - 1), MEMORY_BYTES, bytes, 1};
    return 1;
}

/* Ordinary values, so that no rare path is taken: floats near 1.5, and neighbouring addresses. */
static void prepare(const qc_signature *signature, qc_wave *wave, qc_instruction *instruction, void *memory) {
    static const uint32_t buffer[] = {0, 0, MEMORY_BYTES, 0x31014fac};
    qc_wave_start(wave, 64);
    qc_place_operands(signature, instruction);
    wave->host = (qc_host){find_window, NULL, memory};
    wave->unaligned_atomics = true; /* the lanes are 4 bytes apart, whatever the size */
    instruction->offen = 1;
    for (qc_location operand = 0; (int)operand < QC_OPERAND_COUNT; operand++)
        for (unsigned word = 0; word < signature->operands[operand].words; word++)
            for (unsigned lane = 0; lane < QC_MAX_LANES; lane++) {
                uint32_t value = 0x3fc03c38 + lane;
                if (operand == QC_AT_VADDR || operand == QC_AT_SOFFSET)
                    value = word || operand == QC_AT_SOFFSET ? 0 : lane * 4;
                qc_location_write(wave, instruction, operand, word, lane,
                                  operand == QC_AT_SBASE ? buffer[word % 4] : value);
            }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double time_kernel(qc_kernel *kernel, qc_wave *wave, const qc_instruction *instruction, size_t size) {
    size_t calls = 20 + 50000 / (size + 10);
    double best = 1e18;
    for (unsigned round = 0; round < ROUNDS; round++) {
        double start = now();
        for (size_t i = 0; i < calls; i++)
            kernel(wave, instruction);
        double each = (now() - start) / (double)calls;
        best = each < best ? each : best;
    }
    return best;
}

static bool run_batch(const qc_isa *isa, size_t first, qc_wave *wave, qc_diagnostics *diagnostics) {
    qc_arena *arena = qc_arena_new();
    const qc_lowered *lowered[BATCH];
    const qc_program *programs[BATCH];
    qc_kernel *kernels[BATCH];
    size_t count = 0;
    qc_lower_options options = {.default_modifiers = true};
    qc_fix(&options, QC_AT_MODE, QC_DEFAULT_MODE);
    for (size_t i = first; i < first + BATCH && i < isa->manual->entries.count; i++) {
        const qc_entry *entry = &isa->manual->entries.items[i];
        lowered[count] = qc_lower_subject(arena, qc_subject_of(arena, isa, entry), &options, NULL);
        programs[count] = &lowered[count]->program;
        count += entry == qc_isa_find(isa, entry->name) && lowered[count]->support > QC_LEVEL_HOST;
    }
    qc_jit *jit = qc_jit_new(diagnostics);
    bool compiled = jit && qc_jit_compile(jit, (qc_host_target){.effort = QC_EFFORT_FULL}, programs, count,
                                          kernels, diagnostics);
    void *memory = qc_allocate(arena, 1, MEMORY_BYTES);
    for (size_t i = 0; compiled && i < count; i++) {
        qc_instruction instruction;
        prepare(&lowered[i]->signature, wave, &instruction, memory);
        size_t size = qc_program_size(programs[i]);
        printf("%s %.1f %zu %zu\n", programs[i]->name, time_kernel(kernels[i], wave, &instruction, size),
               size, programs[i]->accesses.count);
    }
    if (jit)
        qc_jit_free(jit);
    qc_arena_free(arena);
    return compiled;
}

int main(int count, char **arguments) {
    qc_diagnostics diagnostics = {.arena = qc_arena_new()};
    const qc_isa *isa = count == 2 ? qc_isa_open(diagnostics.arena, arguments[1], NULL, &diagnostics) : NULL;
    qc_wave *wave = aligned_alloc(64, (sizeof *wave + 63) / 64 * 64);
    bool ok = isa && wave;
    for (size_t first = 0; ok && first < isa->manual->entries.count; first += BATCH)
        ok = run_batch(isa, first, wave, &diagnostics);
    if (!ok)
        fprintf(stderr, "usage: bench_cost ISA\n%s\n",
                diagnostics.errors ? qc_first_error(&diagnostics) : "");
    free(wave);
    qc_arena_free(diagnostics.arena);
    return !ok;
}
