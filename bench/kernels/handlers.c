/* Prints the nanoseconds of every kernel of a built library named measured, in each of the ways that lead
 * to another function of its chain. It uses only what the header of release 0.1.0 has too. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "measured.h"

enum {
    MEMORY_BYTES = 1 << 16,
    ROUNDS = 7,
    ROUND_NANOSECONDS = 10000,
    SWAP_NEIGHBOURS = 0xb1 /* for DPP */,
    ONE_WORD = 20 /* a buffer format */
};

typedef enum { PLAIN, NEGATED, PERMUTED, WAY_COUNT } way;

typedef struct {
    _Alignas(64) qc_wave wave;
    _Alignas(64) uint8_t memory[MEMORY_BYTES];
    qc_instruction instruction;
    unsigned next_sgpr, next_vgpr;
} machine;

/* Ordinary values, so that no rare path is taken: floats near 1.5, and neighbouring addresses. */
static void place(machine *self, qc_operand *operand, qc_operand_type type, unsigned stride) {
    static const uint32_t buffer[] = {0, 0, MEMORY_BYTES, 0x31014fac};
    const qc_instruction *instruction = &self->instruction;
    bool is_scalar = type.use & QC_USE_SCALAR;
    unsigned *next = is_scalar ? &self->next_sgpr : &self->next_vgpr;
    if (!type.words)
        return;
    *operand = (qc_operand){is_scalar ? QC_FILE_SGPR : QC_FILE_VGPR, *next, 0};
    for (unsigned word = 0; word < type.words; word++, ++*next)
        for (unsigned lane = 0; lane < QC_MAX_LANES; lane++) {
            uint32_t value = 0x3fc03c38 + lane;
            if (operand == &instruction->vaddr)
                value = word ? 0 : lane * stride;
            else if (operand == &instruction->sbase)
                value = buffer[word % 4];
            else if (operand == &instruction->soffset)
                value = 0;
            *(is_scalar ? &self->wave.sgpr[*next] : &self->wave.vgpr[*next][lane]) = value;
        }
}

static void prepare(machine *self, const qc_opcode *opcode, unsigned lanes, way chosen) {
    unsigned words = opcode->d0.words ? opcode->d0.words : opcode->data.words;
    qc_wave_start(&self->wave, lanes);
    for (unsigned space = 0; space < QC_SPACE_COUNT; space++)
        self->wave.windows[space] = (qc_window){0, MEMORY_BYTES, self->memory, 1};
    self->wave.scratch_size = MEMORY_BYTES / QC_MAX_LANES;
    self->next_sgpr = self->next_vgpr = 0;
    qc_instruction_init(&self->instruction);
#define PLACE(name, member) place(self, &self->instruction.member, opcode->member, 4 * words);
    QC_OPERANDS(PLACE)
    self->instruction.offen = 1;
    self->instruction.format = ONE_WORD;
    self->instruction.neg = chosen == NEGATED ? 2 : 0;
    self->instruction.extension = chosen == PERMUTED ? QC_EXTENSION_DPP16 : QC_EXTENSION_NONE;
    self->instruction.dpp_ctrl = chosen == PERMUTED ? SWAP_NEIGHBOURS : 0;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* The best of some short rounds, since the system interrupts few of those. */
static double time_kernel(machine *self, qc_kernel *kernel) {
    double best = ROUND_NANOSECONDS;
    for (unsigned round = 0; round < ROUNDS; round++) {
        unsigned calls = 1 + (unsigned)(ROUND_NANOSECONDS / best);
        double start = now();
        for (unsigned i = 0; i < calls; i++)
            kernel(&self->wave, &self->instruction);
        double each = (now() - start) / calls;
        if (round == 0 || each < best)
            best = each;
    }
    return best;
}

int main(void) {
    static const char *const way_names[] = {"plain", "negated", "permuted"};
    static machine self;
    for (unsigned i = 0; i < measured_library.count; i++) {
        const qc_opcode *opcode = &measured_library.opcodes[i];
        way ways = strncmp(opcode->format, "VOP", 3) == 0 ? WAY_COUNT : NEGATED;
        for (unsigned lanes = 32; lanes <= 64; lanes *= 2)
            for (way chosen = PLAIN; chosen < ways; chosen++) {
                qc_kernel *kernel = lanes == 32 ? opcode->wave32 : opcode->wave64;
                prepare(&self, opcode, lanes, chosen);
                if (kernel && kernel(&self.wave, &self.instruction) == QC_DONE)
                    printf("%s %s %u %s %.2f\n", opcode->name, opcode->format, lanes, way_names[chosen],
                           time_kernel(&self, kernel));
            }
    }
    return 0;
}
