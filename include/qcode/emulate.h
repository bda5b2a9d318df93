/* Runs AMD GPU code on the CPU, in the caller's own memory.
 *
 *     const char *text = "s_load_b64 s[2:3], s[0:1], 0\n"
 *                        "v_mul_u32_u24 v1, v0, v0\n"
 *                        "v_lshlrev_b32 v0, 2, v0\n"
 *                        "s_waitcnt lgkmcnt(0)\n"
 *                        "global_store_b32 v0, v1, s[2:3]\n"
 *                        "s_endpgm\n";
 *     uint32_t squares[8] = {0}, *address = squares;
 *     qc_gpu *gpu = qc_gpu_new();
 *     qc_gpu_set(gpu, "isa", "gfx1100");
 *     qc_gpu_map(gpu, squares, sizeof squares, 1);
 *     qc_module *module = qc_module_load(gpu, "squares.s", text, strlen(text));
 *     qc_argument argument = {&address, sizeof address};
 *     qc_launch launch = {.groups = {1, 1, 1}, .threads = {8, 1, 1}};
 *     launch.arguments = &argument;
 *     launch.argument_count = 1;
 *     if (qc_module_launch(module, &launch) == QC_OK)
 *         printf("%u\n", squares[7]);
 *     else
 *         puts(qc_gpu_error(gpu));
 *     qc_gpu_free(gpu);
 *
 * It prints:
 *
 *     49
 *
 * A qc_gpu, with its modules and steppers, serves one thread at a time. Separate ones share nothing.
 * A call that is given the NULL of an earlier failure fails too, and keeps that error.
 * When memory runs out, a call gives QC_REFUSED or NULL, and the GPU can be used again. */
#ifndef QCODE_EMULATE_H
#define QCODE_EMULATE_H

#include "qcode/common.h"
#include "qcode/isa.h"
#include "qcode/wave.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct qc_gpu qc_gpu;
typedef struct qc_module qc_module;
typedef struct qc_stepper qc_stepper;

/* ---- The GPU and its memory ---- */

/* NULL if there is no memory. */
QC_PUBLIC qc_gpu *qc_gpu_new(void);
/* Frees its modules too, and waits for what is being compiled. Free its steppers first. */
QC_PUBLIC void qc_gpu_free(qc_gpu *gpu);
/* Why the last call failed, or "". It lasts until the next call that can fail. */
QC_PUBLIC const char *qc_gpu_error(const qc_gpu *gpu);
/* The last call's errors and warnings, by their number from 0; NULL after the last. Loading a module gives
 * the warning "core-model" if no manual is imported for its GPU. */
QC_PUBLIC const qc_message *qc_gpu_message(const qc_gpu *gpu, uint32_t number);
/* Takes the options of `qcode run`: "jobs" and "max-steps" hold for later launches; "isa", "wave", "engine",
 * "cpu", "corpus", "printed" and "check" ("0" or "1") for modules loaded later. NULL restores the default. A
 * process with no other thread may set "fork" to "1", to assemble text in a fork in place of a new program.
 * "background" ("0" or "1") and "expected-launches" say where hot code is compiled, and how soon. */
QC_PUBLIC qc_result qc_gpu_set(qc_gpu *gpu, const char *option, const char *value);

/* Lets kernels reach the caller's bytes, with their host pointers as addresses. Ranges may not overlap. */
QC_PUBLIC qc_result qc_gpu_map(qc_gpu *gpu, void *bytes, uint64_t size, int writable);
/* Maps the bytes at an address of the caller's choice. */
QC_PUBLIC qc_result qc_gpu_map_at(qc_gpu *gpu, uint64_t address, void *bytes, uint64_t size, int writable);
/* Removes the range that starts at an address. */
QC_PUBLIC qc_result qc_gpu_unmap(qc_gpu *gpu, uint64_t address);

/* ---- Code ---- */

/* Loads a copy of a code object or of assembly text; or of the code for one GPU in a HIP program, a library
 * or a bundle, which the option "isa" chooses if there are several. `name` is for messages. NULL on failure.
 */
QC_PUBLIC qc_module *qc_module_load(qc_gpu *gpu, const char *name, const void *bytes, uint64_t size);
/* Loads a copy of machine code for the "isa" option. It runs from its first byte, at its host address. */
QC_PUBLIC qc_module *qc_module_load_raw(qc_gpu *gpu, const char *name, const void *code, uint64_t size);
/* Runs the module's fini kernels, if it has been launched. It cannot be launched again. */
QC_PUBLIC qc_result qc_module_finish(qc_module *module);
/* Finishes the module first, unless its last launch was cut short, and reports no fault of a fini kernel. */
QC_PUBLIC void qc_module_free(qc_module *module);

/* An argument of a kernel, as the metadata describes it. */
typedef struct {
    const char *kind;      /* its .value_kind: "global_buffer", "by_value", "dynamic_shared_pointer"... */
    const char *type_name; /* as in the source, such as "float4*"; or NULL */
    uint32_t offset, size; /* in the kernarg segment */
    uint32_t alignment;    /* of the LDS that it points to, or 0 */
    uint16_t element_bits; /* of the numbers that it holds or points to; 0 if the type does not say */
    char element_kind;     /* 'u', 'i' or 'f'; 0 if the type does not say */
} qc_parameter;

typedef struct {
    const char *name;
    const qc_parameter *parameters; /* the explicit ones */
    uint32_t parameter_count;
    int has_metadata; /* otherwise its parameters are not known */
    uint32_t lanes;
    uint32_t lds_size, scratch_size, kernarg_size; /* the descriptor's, or 0 */
} qc_kernel_summary;

/* A kernel by its symbol or its name in C++, or for NULL the only one. It lasts as long as the module. NULL
 * on failure. */
QC_PUBLIC const qc_kernel_summary *qc_module_kernel(qc_module *module, const char *name);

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

/* The registers that a driver writes before a dispatch. */
typedef struct {
    uint32_t rsrc1, rsrc2;     /* COMPUTE_PGM_RSRC1 and COMPUTE_PGM_RSRC2 */
    const uint32_t *user_data; /* COMPUTE_USER_DATA_0 and up: at least as many as RSRC2 counts */
    uint32_t user_data_count;
} qc_resources;

/* The module's later launches and steppers start from a copy of these, in place of a kernel's descriptor and
 * arguments. NULL ends that. */
QC_PUBLIC qc_result qc_module_set_resources(qc_module *module, const qc_resources *resources);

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
/* Runs a grid of so many work-items, in place of the launch's `groups`. Along each axis, the last
 * workgroup has only those that are left. */
QC_PUBLIC qc_result qc_module_launch_grid(qc_module *module, const qc_launch *launch, const uint32_t grid[3]);
/* Makes the launch or step that is under way give QC_CANCELLED soon. It has no effect on later calls. Unlike
 * the other functions, it may be called from any thread, and from a signal handler. */
QC_PUBLIC void qc_gpu_cancel(qc_gpu *gpu);
/* Has long launches and steps ask whether to go on. NULL ends that. */
QC_PUBLIC void qc_gpu_set_poll(qc_gpu *gpu, qc_poll *poll, void *context);

/* ---- Statistics ---- */

/* What a GPU's launches have done since it was made, or last ran out of memory. It may gain members. */
typedef struct {
    /* The instructions that waves have run in each tier. Ends, and most barriers, are not counted. */
    uint64_t interpreted, in_handlers, in_regions;
    uint64_t retries; /* times that a region met a rare case, and left it to the lower tiers */
    uint64_t handlers_compiled, handlers_loaded, regions_compiled, regions_loaded; /* loaded from the cache */
    uint64_t compiling_microseconds;                                               /* of processor time */
    uint64_t compiling; /* how many codes the compiler is at work on now */
} qc_statistics;

/* They last until the next such call. */
QC_PUBLIC const qc_statistics *qc_gpu_statistics(qc_gpu *gpu);

/* ---- Fidelity ---- */

typedef struct {
    const char *isa, *name;
    qc_evidence evidence; /* the weakest, over the modifiers and MODEs that it has run with */
    const char *reason;   /* why that is below QC_EVIDENCE_PRINTED; or NULL */
} qc_opcode_evidence;

typedef struct {
    const qc_opcode_evidence *opcodes; /* the weakest first, and then by name */
    uint32_t count;
} qc_fidelity;

/* Every opcode that the GPU has run since it was made, or last ran out of memory. Only modules that were
 * loaded with the option "fidelity" at "1" count, and the call fails if it is not so now. The result lasts
 * until qc_free or qc_gpu_free. */
QC_PUBLIC const qc_fidelity *qc_gpu_fidelity(qc_gpu *gpu);

/* ---- Faults ---- */

typedef struct {
    const char *kind;        /* memory, operand, illegal, unsupported, jump, trap, halt, barrier or steps */
    const char *kernel;      /* demangled */
    const char *instruction; /* the opcode's name, or "" if there is none at the offset */
    const char *message;     /* the whole report */
    uint64_t offset;         /* from the start of the module's code */
    uint64_t address;        /* of a memory fault or a jump */
    uint32_t group[3], wave;
    int32_t lane;     /* of a memory fault; otherwise the first active one, or -1 */
    uint32_t line;    /* in the source, if the code was compiled with -g; or 0 */
    const char *file; /* of that line, or NULL */
} qc_fault;

/* The fault of the last call that gave QC_FAULTED, or NULL. It lasts as long as qc_gpu_error's text. */
QC_PUBLIC const qc_fault *qc_gpu_fault(const qc_gpu *gpu);

/* ---- Stepping ---- */

/* Starts one workgroup of a launch, stopped before the first instruction of a wave. NULL on failure. */
QC_PUBLIC qc_stepper *qc_stepper_new(qc_module *module, const qc_launch *launch, const uint32_t group[3],
                                     uint32_t wave);
/* Starts a stepper in a grid of work-items, as for qc_module_launch_grid. */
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
