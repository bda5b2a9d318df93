/* Times each opcode of the library `now` against the same one of the library `before`, on ordinary inputs
 * from 1/4 to 8. Prints each name with both times in nanoseconds. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "before.h"
#include "now.h"

enum { LANES = 32, INSTRUCTIONS = 32, CALLS = 4000, TRIALS = 40, RESULTS = 2 * INSTRUCTIONS };

static void prepare(qc_wave *wave, const char *name) {
    qc_wave_start(wave, LANES);
    uint64_t random = 1;
    for (unsigned i = 0; i < INSTRUCTIONS * LANES; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        uint32_t fraction = (uint32_t)(random >> 32), exponent = (uint32_t)(random >> 24 & 0xff) % 5;
        uint32_t first = (125 + exponent) << 23 | fraction >> 9;
        if (strstr(name, "F16"))
            first = (13 + exponent) << 10 | fraction >> 22;
        wave->vgpr[i / LANES * 2][i % LANES] = first;
        wave->vgpr[i / LANES * 2 + 1][i % LANES] = (1021 + exponent) << 20 | fraction >> 12;
    }
}

static double nanoseconds(qc_kernel *kernel, qc_wave *wave, const qc_instruction *instructions) {
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (unsigned i = 0; i < CALLS; i++)
        kernel(wave, &instructions[i % INSTRUCTIONS]);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / CALLS;
}

/* Trials alternate, and the best of each side counts. */
int main(int count, char **names) {
    static _Alignas(4096) qc_wave wave;
    qc_instruction instructions[INSTRUCTIONS];
    for (unsigned i = 0; i < INSTRUCTIONS; i++) {
        qc_instruction_init(&instructions[i]);
        instructions[i].s0 = (qc_operand){QC_FILE_VGPR, 2 * i, 0};
        instructions[i].d0 = (qc_operand){QC_FILE_VGPR, RESULTS + i % 8 * 2, 0};
    }
    for (int i = 1; i < count; i++) {
        qc_kernel *kernels[] = {qc_find_name(&now_library, names[i])->wave32,
                                qc_find_name(&before_library, names[i])->wave32};
        double best[] = {INFINITY, INFINITY};
        prepare(&wave, names[i]);
        for (unsigned trial = 0; trial < 2 * TRIALS; trial++)
            best[trial % 2] = fmin(best[trial % 2], nanoseconds(kernels[trial % 2], &wave, instructions));
        printf("%s %.1f %.1f\n", names[i], best[0], best[1]);
    }
    return 0;
}
