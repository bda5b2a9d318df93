/* Watches a kernel: a hook for each instruction that a wave runs, and one for each access to memory.
 *
 *     static int show(const qc_access_event *access, void *context) {
 *         fprintf((FILE *)context, "%s lane %d %s %d\n", access->during->instruction->name, access->lane,
 *                 access->writes ? "writes" : "reads", (int)access->address);
 *         return 0;
 *     }
 *
 *     int main(void) {
 *         const char *text = "v_lshlrev_b32 v1, 2, v0\n ds_store_b32 v1, v0\n ds_load_b32 v2, v1\n s_endpgm";
 *         qc_gpu *gpu = qc_gpu_new();
 *         qc_gpu_set(gpu, "isa", "gfx1100");
 *         qc_gpu_on_access(gpu, show, stdout);
 *         qc_module *module = qc_module_load(gpu, "lds.s", text, strlen(text));
 *         qc_launch launch = {.groups = {1, 1, 1}, .threads = {2, 1, 1}};
 *         qc_module_launch(module, &launch);
 *         qc_gpu_free(gpu);
 *     }
 *
 * It prints:
 *
 *     DS_STORE_B32 lane 0 writes 0
 *     DS_STORE_B32 lane 1 writes 4
 *     DS_LOAD_B32 lane 0 reads 0
 *     DS_LOAD_B32 lane 1 reads 4
 *
 * A launch with a hook runs in the interpreter, on the caller's thread alone. Once an instruction has run,
 * the hooks get its accesses in order, and then the instruction. One that faults gives no event. An event
 * lasts until its hook returns. A hook returns 0, or else the launch stops there with QC_CANCELLED. It may
 * not use the GPU that runs it, or that GPU's modules and steppers. */
#ifndef QCODE_HOOKS_H
#define QCODE_HOOKS_H

#include "qcode/decode.h"
#include "qcode/emulate.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const char *name; /* as qc_stepper_read takes it */
    int32_t lane;     /* of a vector register; otherwise -1 */
    uint32_t size;    /* in bytes */
    uint64_t before, after;
} qc_register_change;

typedef struct {
    const char *kernel;
    const qc_machine_instruction *instruction; /* with no `text` */
    const qc_wave *registers;                  /* after it. Read only those that the kernel uses */
    uint32_t group[3], wave, lanes;
    uint32_t change_count;
    const qc_register_change *changes; /* with QC_WITH_CHANGES. PC is among them only after a jump */
} qc_instruction_event;

/* An access has 1 to 8 bytes, so a wider load or store gives several. */
typedef struct {
    const qc_instruction_event *during;
    qc_space space;
    int32_t lane;  /* -1 where the wave makes it once, as for a scalar load */
    uint32_t size; /* in bytes */
    uint8_t reads, writes, is_atomic;
    uint64_t address;
    uint64_t loaded, stored; /* the value that it read, and the one that it wrote; or 0 */
} qc_access_event;

typedef int qc_instruction_hook(const qc_instruction_event *event, void *context);
typedef int qc_access_hook(const qc_access_event *event, void *context);

/* A flag: list the registers that each instruction has changed, which is slower. */
enum { QC_WITH_CHANGES = 4 };

/* Each holds for later launches and new steppers, but not for init and fini kernels. NULL removes the hook.
 */
QC_PUBLIC void qc_gpu_on_instruction(qc_gpu *gpu, qc_instruction_hook *hook, void *context, uint32_t flags);
QC_PUBLIC void qc_gpu_on_access(qc_gpu *gpu, qc_access_hook *hook, void *context);

/* Reads one of the event's registers, by a name as for qc_stepper_read. QC_REFUSED if there is no such one.
 */
QC_PUBLIC qc_result qc_event_read(const qc_instruction_event *event, const char *name, uint32_t lane,
                                  uint64_t *value);

#ifdef __cplusplus
}
#endif

#endif
