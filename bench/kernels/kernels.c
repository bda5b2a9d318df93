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
    int32_t i;
    float f;
} word;

#define LOOP(name, result)                                                                                   \
    static qc_status loop_##name(qc_wave *wave, const qc_instruction *instruction) {                         \
        const word *s0 = (word *)wave->vgpr[instruction->s0.index];                                          \
        const word *s1 = (word *)wave->vgpr[instruction->s1.index];                                          \
        const word *s2 = (word *)wave->vgpr[instruction->s2.index];                                          \
        word *d0 = (word *)wave->vgpr[instruction->d0.index];                                                \
        for (unsigned half = 0; half < LANES / 32; half++) {                                                 \
            const uint32_t exec = wave->sgpr[QC_SGPR_EXEC + half], vcc = wave->sgpr[QC_SGPR_VCC + half];     \
            _Pragma("GCC ivdep") for (unsigned bit = 0; bit < 32; bit++) {                                   \
                const size_t lane = (size_t)32 * half + bit;                                                 \
                const word a = s0[lane], b = s1[lane], c = s2[lane];                                         \
                word d = d0[lane];                                                                           \
                (void)a, (void)b, (void)c, (void)vcc, result;                                                \
                if (exec >> bit & 1)                                                                         \
                    d0[lane].u = d.u;                                                                        \
            }                                                                                                \
        }                                                                                                    \
        return QC_DONE;                                                                                      \
    }

#define OPCODES(OPCODE)                                                                                      \
    OPCODE(V_MOV_B32, d.u = a.u)                                                                             \
    OPCODE(V_CNDMASK_B32, d.u = vcc >> bit & 1 ? b.u : a.u)                                                  \
    OPCODE(V_ADD_NC_U32, d.u = a.u + b.u)                                                                    \
    OPCODE(V_SUB_NC_U32, d.u = a.u - b.u)                                                                    \
    OPCODE(V_ADD3_U32, d.u = a.u + b.u + c.u)                                                                \
    OPCODE(V_MUL_LO_U32, d.u = a.u * b.u)                                                                    \
    OPCODE(V_MAD_U32_U24, d.u = (a.u & 0xffffff) * (b.u & 0xffffff) + c.u)                                   \
    OPCODE(V_AND_B32, d.u = a.u & b.u)                                                                       \
    OPCODE(V_XOR_B32, d.u = a.u ^ b.u)                                                                       \
    OPCODE(V_LSHLREV_B32, d.u = b.u << (a.u & 31))                                                           \
    OPCODE(V_ASHRREV_I32, d.i = b.i >> (a.u & 31))                                                           \
    OPCODE(V_BFE_U32, d.u = a.u >> (b.u & 31) & ((1U << (c.u & 31)) - 1))                                    \
    OPCODE(V_MAX_I32, d.i = a.i > b.i ? a.i : b.i)                                                           \
    OPCODE(V_ADD_F32, d.f = a.f + b.f)                                                                       \
    OPCODE(V_MUL_F32, d.f = a.f * b.f)                                                                       \
    OPCODE(V_FMA_F32, d.f = fmaf(a.f, b.f, c.f))                                                             \
    OPCODE(V_FMAC_F32, d.f = fmaf(a.f, b.f, d.f))                                                            \
    OPCODE(V_MAX_NUM_F32, d.f = a.f > b.f ? a.f : b.f)                                                       \
    OPCODE(V_CVT_F32_I32, d.f = (float)a.i)                                                                  \
    OPCODE(V_CVT_I32_F32, d.i = (int32_t)a.f)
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
