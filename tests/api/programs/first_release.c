/* A program written for release 0.1.0: it uses every function of that header, and nothing newer. Programs
 * that were built then depend on the layouts, so their numbers are held here too. */
#include <qcode/qcode.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define LAYOUT(type, member, offset) _Static_assert(offsetof(type, member) == (offset), #type "." #member)
#define SIZE(type, size) _Static_assert(sizeof(type) == (size), #type)

SIZE(qc_argument, 16);
LAYOUT(qc_argument, size, 8);
SIZE(qc_registers, 24);
LAYOUT(qc_registers, user_sgpr_count, 8);
LAYOUT(qc_registers, system_sgprs, 12);
LAYOUT(qc_registers, mode, 16);
SIZE(qc_launch, 72);
LAYOUT(qc_launch, groups, 8);
LAYOUT(qc_launch, threads, 20);
LAYOUT(qc_launch, lds_size, 32);
LAYOUT(qc_launch, stack_size, 36);
LAYOUT(qc_launch, arguments, 40);
LAYOUT(qc_launch, argument_count, 48);
LAYOUT(qc_launch, kernarg_address, 56);
LAYOUT(qc_launch, registers, 64);
LAYOUT(qc_fault, kernel, 8);
LAYOUT(qc_fault, instruction, 16);
LAYOUT(qc_fault, message, 24);
LAYOUT(qc_fault, offset, 32);
LAYOUT(qc_fault, address, 40);
LAYOUT(qc_fault, group, 48);
LAYOUT(qc_fault, wave, 60);
LAYOUT(qc_fault, lane, 64);
LAYOUT(qc_wave, sgpr, 131072);
LAYOUT(qc_wave, pc, 131584);
LAYOUT(qc_wave, scc, 131592);
LAYOUT(qc_wave, mode, 131596);
LAYOUT(qc_wave, clock, 131632);
LAYOUT(qc_wave, hardware, 131640);
LAYOUT(qc_wave, host, 131896);
LAYOUT(qc_wave, windows, 131920);
LAYOUT(qc_wave, fault, 132048);
_Static_assert(QC_OK == 0 && QC_REFUSED == 1 && QC_FAULTED == 2 && QC_ENDED == 3, "qc_result");
_Static_assert(QC_GROUP_ID_X == 1 && QC_GROUP_ID_Y == 2 && QC_GROUP_ID_Z == 4 && QC_GROUP_INFO == 8, "ids");

static const char text[] = "s_load_b64 s[2:3], s[0:1], 0\n"
                           "v_mul_u32_u24 v1, v0, v0\n"
                           "v_lshlrev_b32 v0, 2, v0\n"
                           "s_waitcnt lgkmcnt(0)\n"
                           "global_store_b32 v0, v1, s[2:3]\n"
                           "s_endpgm\n";

static const uint32_t raw_code[] = {
    0x7e020202, /* v_mov_b32 v1, s2 */
    0xdc6a0000,
    0x00000100, /* global_store_b32 v0, v1, s[0:1] */
    0xbfb00000, /* s_endpgm */
};

static void run_raw(qc_gpu *gpu) {
    uint32_t word = 0;
    const uint32_t sgprs[] = {0x5000, 0};
    const qc_registers registers = {sgprs, 2, QC_GROUP_ID_X, QC_DEFAULT_MODE};
    const qc_launch launch = {.groups = {6, 1, 1}, .threads = {1, 1, 1}, .registers = &registers};
    qc_module *module = qc_module_load_raw(gpu, "raw", raw_code, sizeof raw_code);
    qc_gpu_map_at(gpu, 0x5000, &word, sizeof word, 1);
    qc_result result = qc_module_launch(module, &launch);
    printf("raw: %d %u\n", result, word);
    qc_gpu_unmap(gpu, 0x5000);
    qc_module_free(module);
}

static void step(qc_module *module, const qc_launch *launch) {
    qc_stepper *stepper = qc_stepper_new(module, launch, (const uint32_t[]){0, 0, 0}, 0);
    unsigned steps = 0;
    while (qc_stepper_step(stepper) == QC_OK)
        steps++;
    uint64_t value = 0;
    qc_stepper_read(stepper, "v1", 3, &value);
    const qc_wave *wave = qc_stepper_wave(stepper);
    printf("steps: %u %u %u 0x%x 0x%x\n", steps, (unsigned)value, wave->vgpr[1][2], wave->sgpr[QC_SGPR_EXEC],
           wave->mode);
    qc_stepper_free(stepper);
}

int main(void) {
    uint32_t squares[4] = {0}, *address = squares;
    qc_gpu *gpu = qc_gpu_new();
    qc_gpu_set(gpu, "isa", "rdna3");
    qc_gpu_set(gpu, "jobs", "1");
    qc_gpu_map(gpu, squares, sizeof squares, 1);
    qc_module *module = qc_module_load(gpu, "squares.s", text, strlen(text));
    if (!module) {
        puts(qc_gpu_error(gpu));
        return 1;
    }
    const qc_argument argument = {(const void *)&address, sizeof address};
    qc_launch launch = {
        .groups = {1, 1, 1}, .threads = {4, 1, 1}, .arguments = &argument, .argument_count = 1};
    qc_result result = qc_module_launch(module, &launch);
    printf("launch: %d %u %u\n", result, squares[2], squares[3]);
    step(module, &launch);
    launch.threads[0] = 5;
    result = qc_module_launch(module, &launch);
    const qc_fault *fault = qc_gpu_fault(gpu);
    printf("fault: %d %s %s %d %d\n", result, fault->kind, fault->instruction, fault->lane,
           (int)(fault->address - (uintptr_t)squares));
    run_raw(gpu);
    qc_gpu_free(gpu);
    return 0;
}
