/* Runs AMD GPU code on the CPU, in the caller's own memory. Link with -lqcode, or load libqcode.so through a
 * foreign function interface. docs/api.md is the guide.
 *
 * A qc_gpu, with its modules and steppers, serves one thread at a time. Separate ones share nothing.
 * When memory runs out, a call gives QC_REFUSED or NULL, and the GPU can be used again. */
#ifndef QCODE_QCODE_H
#define QCODE_QCODE_H

#include "qcode/wave.h"

#ifdef __cplusplus
extern "C" {
#endif

#define QC_PUBLIC __attribute__((visibility("default")))

typedef struct qc_gpu qc_gpu;
typedef struct qc_module qc_module;
typedef struct qc_stepper qc_stepper;

typedef enum {
    QC_OK,
    QC_REFUSED,  /* qc_gpu_error says why. Nothing was run, unless memory ran out or qcode itself failed */
    QC_FAULTED,  /* see qc_gpu_fault. What was stored before the fault stays stored */
    QC_ENDED,    /* the stepped wave has finished */
    QC_CANCELLED /* by qc_gpu_cancel. What was stored until then stays stored */
} qc_result;

/* ---- The GPU and its memory ---- */

/* NULL if there is no memory. */
QC_PUBLIC qc_gpu *qc_gpu_new(void);
/* Frees its modules too. Free its steppers first. */
QC_PUBLIC void qc_gpu_free(qc_gpu *gpu);
/* Why the last call failed, or "". It lasts until the next call that can fail. */
QC_PUBLIC const char *qc_gpu_error(const qc_gpu *gpu);
/* Takes the options of `qcode run`: "jobs" and "max-steps" hold for later launches; "isa", "wave", "engine",
 * "cpu", "corpus" and "printed" ("0" or "1") for modules loaded later. NULL restores the default. */
QC_PUBLIC qc_result qc_gpu_set(qc_gpu *gpu, const char *option, const char *value);

/* Lets kernels reach the caller's bytes, with their host pointers as addresses. Ranges may not overlap. */
QC_PUBLIC qc_result qc_gpu_map(qc_gpu *gpu, void *bytes, uint64_t size, int writable);
/* Likewise, at an address of the caller's choice. */
QC_PUBLIC qc_result qc_gpu_map_at(qc_gpu *gpu, uint64_t address, void *bytes, uint64_t size, int writable);
/* Removes the range that starts at an address. */
QC_PUBLIC qc_result qc_gpu_unmap(qc_gpu *gpu, uint64_t address);

/* ---- Code ---- */

/* Loads a copy of an ELF code object, or of assembly text. `name` is for messages. NULL on failure. */
QC_PUBLIC qc_module *qc_module_load(qc_gpu *gpu, const char *name, const void *bytes, uint64_t size);
/* Loads a copy of machine code for the "isa" option. It runs from its first byte, at its host address. */
QC_PUBLIC qc_module *qc_module_load_raw(qc_gpu *gpu, const char *name, const void *code, uint64_t size);
/* Runs the module's fini kernels, if it has been launched. It cannot be launched again. */
QC_PUBLIC qc_result qc_module_finish(qc_module *module);
/* Finishes the module first, unless its last launch was cut short. A fault in a fini kernel is then not
 * reported.
 */
QC_PUBLIC void qc_module_free(qc_module *module);

/* ---- Launches ---- */

/* The bytes of a scalar, a structure or an address. With a NULL `value`, a pointer to `size` bytes of LDS. */
typedef struct {
    const void *value;
    uint64_t size;
} qc_argument;

/* The system SGPRs that follow the user SGPRs, in this order. */
enum { QC_GROUP_ID_X = 1, QC_GROUP_ID_Y = 2, QC_GROUP_ID_Z = 4, QC_GROUP_INFO = 8 };

/* How waves start, in place of what a kernel descriptor says. */
typedef struct {
    const uint32_t *user_sgprs; /* s0 and up */
    uint32_t user_sgpr_count;
    uint32_t system_sgprs;
    uint32_t mode; /* usually QC_DEFAULT_MODE */
} qc_registers;

/* Zero is the default of every member but the sizes of the grid. */
typedef struct {
    const char *kernel;             /* may be NULL if there is only one */
    uint32_t groups[3], threads[3]; /* the workgroups of the grid, and the work-items of each */
    uint32_t lds_size;              /* bytes of dynamic LDS */
    uint32_t stack_size;            /* bytes of scratch for each lane, beyond the kernel's fixed size */
    const qc_argument *arguments;   /* the explicit ones; the hidden ones are filled in */
    uint64_t argument_count;
    uint64_t kernarg_address; /* of a whole kernarg segment in mapped memory, in place of `arguments` */
    const qc_registers *registers;
} qc_launch;

/* Runs a grid to its end. The module's init kernels run before its first launch. */
QC_PUBLIC qc_result qc_module_launch(qc_module *module, const qc_launch *launch);
/* Likewise, for a grid of so many work-items, in place of the launch's `groups`. Along each axis, the last
 * workgroup has only those that are left. */
QC_PUBLIC qc_result qc_module_launch_grid(qc_module *module, const qc_launch *launch, const uint32_t grid[3]);
/* Makes the launch or step that is under way give QC_CANCELLED soon. It has no effect on later calls. Unlike
 * the other functions, it may be called from any thread, and from a signal handler. */
QC_PUBLIC void qc_gpu_cancel(qc_gpu *gpu);

/* ---- Faults ---- */

typedef struct {
    const char *kind; /* memory, operand, illegal, unsupported, jump, trap, halt, barrier or steps */
    const char *kernel;
    const char *instruction; /* the opcode's name, or "" if there is none at the offset */
    const char *message;     /* the whole report */
    uint64_t offset;         /* from the start of the module's code */
    uint64_t address;        /* of a memory fault or a jump */
    uint32_t group[3], wave;
    int32_t lane; /* of a memory fault; otherwise the first active one, or -1 */
} qc_fault;

/* The fault of the last call that gave QC_FAULTED, or NULL. It lasts as long as qc_gpu_error's text. */
QC_PUBLIC const qc_fault *qc_gpu_fault(const qc_gpu *gpu);

/* ---- Stepping ---- */

/* Starts one workgroup of a launch, stopped before the first instruction of a wave. NULL on failure. */
QC_PUBLIC qc_stepper *qc_stepper_new(qc_module *module, const qc_launch *launch, const uint32_t group[3],
                                     uint32_t wave);
/* Likewise, in a grid as for qc_module_launch_grid. */
QC_PUBLIC qc_stepper *qc_stepper_new_grid(qc_module *module, const qc_launch *launch, const uint32_t grid[3],
                                          const uint32_t group[3], uint32_t wave);
QC_PUBLIC void qc_stepper_free(qc_stepper *stepper);
/* Runs one instruction of the wave. At a barrier, the group's other waves run until it is complete. */
QC_PUBLIC qc_result qc_stepper_step(qc_stepper *stepper);
/* The wave's registers, which may be read and changed between steps. */
QC_PUBLIC qc_wave *qc_stepper_wave(qc_stepper *stepper);
/* Reads "s5", "v3", "a0", "ttmp9", "vcc", "exec", "m0", "scc", "mode" or "pc". `lane` is for "v" and "a". */
QC_PUBLIC qc_result qc_stepper_read(qc_stepper *stepper, const char *name, uint32_t lane, uint64_t *value);

#ifdef __cplusplus
}
#endif

#endif
