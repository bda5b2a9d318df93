/* Times small calls of the public API, for bench_calls.py, which makes the same ones. Each line of the output
 * is a name and the least processor time of one call, in seconds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "qcode/qcode.h"

static const char empty[] = "k: s_endpgm\n"
                            ".rodata\n"
                            ".p2align 6\n"
                            ".amdhsa_kernel k\n"
                            ".amdhsa_next_free_vgpr 32\n"
                            ".amdhsa_next_free_sgpr 8\n"
                            ".end_amdhsa_kernel\n";

static qc_session *session;
static const qc_isa *isa;
static const qc_subject *fused, *shift, *mine;
static qc_gpu *gpu;
static qc_module *module;

static void require(const void *result) {
    if (!result) {
        fprintf(stderr, "%s\n", qc_session_error(session));
        exit(1);
    }
    qc_free(result);
}

static void evaluate(void) {
    const qc_eval_input inputs[] = {{"S0", "1.5", 0}, {"S1", "2.0", 0}, {"S2", "0.25", 0}};
    require(qc_eval(session, fused, inputs, 3, 0));
}

static void parse(void) {
    const qc_subject *text = qc_open_text(session, isa, NULL, "D0.u32 = S1.u32 << S0[4 : 0]");
    require(qc_tree_new(session, text, 0, 0));
    qc_free(text);
}

static void prove(void) {
    require(qc_prove_pair(session, mine, shift, NULL));
}

static void launch(void) {
    if (qc_module_launch(module, &(qc_launch){.groups = {1, 1, 1}, .threads = {32, 1, 1}}) != QC_OK)
        exit(1);
}

/* The Python module maps a launch's arrays for that launch alone. */
static void launch_arrays(void) {
    static float arrays[3][64];
    const float *addresses[] = {arrays[0], arrays[1], arrays[2]};
    qc_argument arguments[3];
    for (int i = 0; i < 3; i++) {
        qc_gpu_map(gpu, arrays[i], sizeof arrays[i], 1);
        arguments[i] = (qc_argument){(const void *)&addresses[i], sizeof addresses[i]};
    }
    const qc_launch one = {
        .groups = {1, 1, 1}, .threads = {32, 1, 1}, .arguments = arguments, .argument_count = 3};
    if (qc_module_launch(module, &one) != QC_OK)
        exit(1);
    for (int i = 0; i < 3; i++)
        qc_gpu_unmap(gpu, (uintptr_t)arrays[i]);
}

static void launch_groups(void) {
    if (qc_module_launch(module, &(qc_launch){.groups = {4, 1, 1}, .threads = {1024, 1, 1}}) != QC_OK)
        exit(1);
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void measure(const char *name, void (*call)(void), int count) {
    double least = 1;
    for (int round = 0; round < 10; round++) {
        double start = seconds();
        for (int i = 0; i < count; i++)
            call();
        double each = (seconds() - start) / count;
        least = each < least ? each : least;
    }
    printf("%s %g\n", name, least);
}

int main(void) {
    session = qc_session_new();
    isa = qc_open_isa(session, "core-rdna4", NULL);
    fused = qc_open_instruction(session, isa, "v_fma_f32");
    shift = qc_open_instruction(session, isa, "v_lshlrev_b32");
    mine = qc_open_text(session, isa, NULL, "D0.u32 = S1.u32 << S0[4 : 0]");
    gpu = qc_gpu_new();
    qc_gpu_set(gpu, "isa", "rdna4");
    module = qc_module_load(gpu, "empty.s", empty, strlen(empty));
    measure("eval", evaluate, 200);
    measure("parse", parse, 200);
    measure("prove", prove, 5);
    measure("launch", launch, 200);
    measure("launch_arrays", launch_arrays, 200);
    measure("launch_groups", launch_groups, 50);
    qc_gpu_free(gpu);
    qc_session_free(session);
    return 0;
}
