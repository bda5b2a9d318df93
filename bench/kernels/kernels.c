/* Times kernels of a built library against the loops that an emulator's author would write. Both get the same
 * decoded instructions through a pointer, and must give the same registers. The loops take VGPR operands for
 * granted and know nothing of modifiers, MODE or NaNs. Prints each name with both times in nanoseconds. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "measured.h"

#ifndef LANES
#define LANES 32
#endif

typedef union {
    uint32_t u;
    float f;
} word;

/* Vector types leave the compiler no choice but to vectorise, and inactive lanes are blended in. */
typedef uint32_t words __attribute__((ext_vector_type(32), aligned(4), may_alias));
typedef int32_t integers __attribute__((ext_vector_type(32)));
typedef float singles __attribute__((ext_vector_type(32)));
typedef _Bool bits __attribute__((ext_vector_type(32)));

/* Unless the store is volatile, LLVM makes a masked store of a blend. AMD's CPUs have slow ones before
 * AVX-512. */
#ifdef __AVX512F__
typedef words destination;
#else
typedef volatile words destination;
#endif

#define F(value) ((singles)(value))
#define I(value) ((integers)(value))
#define BLEND(mask, a, b) (__builtin_bit_cast(bits, mask) ? (words)(a) : (words)(b))

#define LOOP(name, result)                                                                                   \
    static qc_status loop_##name(qc_wave *wave, const qc_instruction *instruction) {                         \
        const words *s0 = (words *)wave->vgpr[instruction->s0.index];                                        \
        const words *s1 = (words *)wave->vgpr[instruction->s1.index];                                        \
        const words *s2 = (words *)wave->vgpr[instruction->s2.index];                                        \
        words *d0 = (words *)wave->vgpr[instruction->d0.index];                                              \
        for (unsigned half = 0; half < LANES / 32; half++) {                                                 \
            const uint32_t exec = wave->sgpr[QC_SGPR_EXEC + half], vcc = wave->sgpr[QC_SGPR_VCC + half];     \
            const words a = s0[half], b = s1[half], c = s2[half], d = d0[half];                              \
            (void)b, (void)c, (void)vcc;                                                                     \
            *(destination *)&d0[half] = BLEND(exec, result, d);                                              \
        }                                                                                                    \
        return QC_DONE;                                                                                      \
    }

#define OPCODES(OPCODE)                                                                                      \
    OPCODE(V_MOV_B32, a)                                                                                     \
    OPCODE(V_CNDMASK_B32, BLEND(vcc, b, a))                                                                  \
    OPCODE(V_ADD_NC_U32, a + b)                                                                              \
    OPCODE(V_SUB_NC_U32, a - b)                                                                              \
    OPCODE(V_ADD3_U32, a + b + c)                                                                            \
    OPCODE(V_MUL_LO_U32, (a * b))                                                                            \
    OPCODE(V_MAD_U32_U24, (a & 0xffffff) * (b & 0xffffff) + c)                                               \
    OPCODE(V_AND_B32, (a & b))                                                                               \
    OPCODE(V_XOR_B32, a ^ b)                                                                                 \
    OPCODE(V_LSHLREV_B32, b << (a & 31))                                                                     \
    OPCODE(V_ASHRREV_I32, I(b) >> I(a & 31))                                                                 \
    OPCODE(V_BFE_U32, a >> (b & 31) & (((words)1 << (c & 31)) - 1))                                          \
    OPCODE(V_MAX_I32, __builtin_elementwise_max(I(a), I(b)))                                                 \
    OPCODE(V_ADD_F32, F(a) + F(b))                                                                           \
    OPCODE(V_MUL_F32, F(a) * F(b))                                                                           \
    OPCODE(V_FMA_F32, __builtin_elementwise_fma(F(a), F(b), F(c)))                                           \
    OPCODE(V_FMAC_F32, __builtin_elementwise_fma(F(a), F(b), F(d)))                                          \
    OPCODE(V_MAX_NUM_F32, (a & (words)(F(a) > F(b))) | (b & ~(words)(F(a) > F(b))))                          \
    OPCODE(V_CVT_F32_I32, __builtin_convertvector(I(a), singles))                                            \
    OPCODE(V_CVT_I32_F32, __builtin_convertvector(F(a), integers))
OPCODES(LOOP)

enum { SOURCES = 8, INSTRUCTIONS = 16, CALLS = 20000, TRIALS = 150 };

static void prepare(qc_wave *wave) {
    qc_wave_start(wave, LANES);
    for (unsigned i = 0; i < SOURCES * QC_MAX_LANES; i++)
        wave->vgpr[i / QC_MAX_LANES][i % QC_MAX_LANES] = (word){.f = (float)(i * 37 % 1001) / 7 - 60.3F}.u;
    wave->sgpr[QC_SGPR_EXEC] &= ~0x10100U;
    wave->sgpr[QC_SGPR_VCC] = wave->sgpr[QC_SGPR_VCC + 1] = 0x5a3c96e1;
}

static double nanoseconds(qc_kernel *volatile given, qc_wave *wave, const qc_instruction *instructions) {
    qc_kernel *kernel = given;
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (unsigned i = 0; i < CALLS; i++)
        kernel(wave, &instructions[i % INSTRUCTIONS]);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / CALLS;
}

/* Trials alternate, and the best of each side counts. */
static int compare(const char *name, qc_kernel *loop, const qc_instruction *instructions) {
    static struct {
        _Alignas(4096) qc_wave wave;
    } sides[2];
    const qc_opcode *opcode = qc_find_name(&measured_library, name);
    qc_kernel *kernels[] = {LANES == 32 ? opcode->wave32 : opcode->wave64, loop};
    double best[] = {INFINITY, INFINITY};
    for (unsigned trial = 0; trial < 2 * TRIALS; trial++) {
        unsigned side = trial % 2;
        prepare(&sides[side].wave);
        best[side] = fmin(best[side], nanoseconds(kernels[side], &sides[side].wave, instructions));
    }
    if (memcmp(sides[0].wave.vgpr, sides[1].wave.vgpr, sizeof sides[0].wave.vgpr) != 0)
        return fprintf(stderr, "%s: the kernel and the loop give different registers\n", name);
    printf("%s %.2f %.2f\n", name, best[0], best[1]);
    return 0;
}

int main(void) {
    qc_instruction instructions[INSTRUCTIONS];
    for (unsigned i = 0; i < INSTRUCTIONS; i++) {
        qc_instruction_init(&instructions[i]);
        instructions[i].s0 = (qc_operand){QC_FILE_VGPR, i % SOURCES, 0};
        instructions[i].s1 = (qc_operand){QC_FILE_VGPR, (i + 3) % SOURCES, 0};
        instructions[i].s2 = (qc_operand){QC_FILE_VGPR, (i + 5) % SOURCES, 0};
        instructions[i].d0 = (qc_operand){QC_FILE_VGPR, SOURCES + i % SOURCES, 0};
    }
    int failed = 0;
#define COMPARE(name, result) failed |= compare(#name, loop_##name, instructions);
    OPCODES(COMPARE)
    return failed != 0;
}
