/* All that the emitter knows of the host's CPU. It emits LLVM's generic operations, and comes here for what
 * LLVM cannot express or compiles badly. codegen/x86 has the only family so far.
 *
 * Another family needs these tables, and a line in target.c. The emitter also takes for granted that the host
 * is little-endian and keeps its stores in order, since a GPU's fences compile to nothing. */
#ifndef QC_CODEGEN_HOST_H
#define QC_CODEGEN_HOST_H

#include "codegen/values.h"
#include "ir/term.h"

/* Beside the four rounding modes of term.h: whichever mode the host is set to. */
enum { QC_ROUND_AS_SET = QC_ROUND_TO_ZERO + 1 };

/* Float instructions that carry their own rounding mode and raise no exception. Of the host's floating-point
 * environment, only its flushing of denormals matters to them. Each does what its namesake in reals.h does.
 */
typedef struct {
    qc_llvm (*apply)(qc_unit *unit, LLVMOpcode opcode, qc_llvm a, qc_llvm b, unsigned mode);
    qc_llvm (*fma)(qc_unit *unit, const qc_llvm *operands, unsigned mode);
    qc_llvm (*sqrt)(qc_unit *unit, qc_llvm real, unsigned mode);
    qc_llvm (*integral)(qc_unit *unit, qc_llvm real, unsigned mode);
    qc_llvm (*compare)(qc_unit *unit, LLVMRealPredicate predicate, qc_llvm a, qc_llvm b);
    qc_llvm (*cast)(qc_unit *unit, LLVMOpcode opcode, qc_llvm value, LLVMTypeRef element);
    /* Here the bits of a half are held in i16. */
    qc_llvm (*to_half)(qc_unit *unit, qc_llvm single, unsigned mode);
    qc_llvm (*from_half)(qc_unit *unit, qc_llvm bits);
    /* An i1 that is set unless the host flushes denormals now. */
    qc_llvm (*keeps_denormals)(qc_unit *unit);
} qc_quiet_floats;

/* The host's floating-point environment. Emitted code needs the default one, and may raise its flags. */
typedef struct {
    /* Sets the default environment, and returns where it has saved the caller's. */
    qc_llvm (*enter)(qc_unit *unit);
    /* Restores the saved environment once the i32 `result` and all stores are done. Returns `result`. */
    qc_llvm (*leave)(qc_unit *unit, qc_llvm saved, qc_llvm result);
    /* Change from rounding to nearest to the i32 `mode`, and back. They may use the 8 bytes at `room`, and no
     * load or store moves across them. */
    void (*begin_rounding)(qc_unit *unit, qc_llvm room, qc_llvm mode);
    void (*end_rounding)(qc_unit *unit, qc_llvm room, qc_llvm mode);
} qc_float_environment;

struct qc_host_cpu {
    unsigned lanes;     /* the 32-bit elements in a vector: 8 or 16 */
    unsigned registers; /* that hold a vector */

    bool blends_stores;         /* a load, a blend and a store are quicker than a masked store */
    unsigned narrowest_gather;  /* in bytes */
    unsigned narrowest_scatter; /* in bytes, or 0 if it has none. A scatter writes its lanes in order */
    /* Whether a masked store can write a run of memory that has `count` values of `size` bytes for each lane.
     */
    bool (*masks_run)(unsigned count, unsigned size);

    /* Better forms of qc_pack_bits and qc_unpack_bits, or NULL. The first returns NULL where it has none. */
    qc_llvm (*pack_bits)(qc_unit *unit, qc_llvm bits);
    qc_llvm (*unpack_bits)(qc_unit *unit, qc_llvm mask, unsigned lanes);
    /* The elements of a vector of i32 that the lanes of `index` name; or NULL if the CPU cannot permute so
     * many. The source has 16, 32 or 64 elements. Only the bits of an index below that count matter. */
    qc_llvm (*permute_words)(qc_unit *unit, qc_llvm source, qc_llvm index);
    /* The same for a constant of 16 or 32 elements, which every CPU can do. */
    qc_llvm (*look_up)(qc_unit *unit, qc_llvm table, qc_llvm index);

    /* Rounds singles to the bits of halves, held in i16. The mode may be QC_ROUND_AS_SET. */
    qc_llvm (*to_half)(qc_unit *unit, qc_llvm single, unsigned mode);
    const qc_float_environment *environment;
    const qc_quiet_floats *quiet; /* or NULL */
};

typedef struct {
    const char *name; /* LLVM's */
    const qc_host_cpu *cpu;
} qc_named_cpu;

/* The CPUs of one architecture. */
typedef struct {
    const char *triple, *llvm_target;
    const char *features;    /* that LLVM is given for every CPU */
    const char *requirement; /* the least CPU, in words */
    /* The CPU that this process runs on, or NULL if that does not meet the requirement. */
    const qc_host_cpu *(*detect)(void);
    /* LLVM's C interface cannot say what a CPU has, and ends the process on a name that it does not know. */
    const qc_named_cpu *cpus;
    size_t cpu_count;
} qc_host_family;

extern const qc_host_family qc_x86_family;

/* The family of the machine that qcode was built for, or NULL if it has none. */
const qc_host_family *qc_own_family(void);
/* The CPU of a qc_host_target. NULL, with an error, if code cannot be made for it. */
const qc_host_cpu *qc_find_cpu(const char *name, qc_diagnostics *diagnostics);
/* For a target whose CPU has been found. */
LLVMTargetMachineRef qc_new_target_machine(qc_arena *arena, const qc_host_family *family,
                                           qc_host_target target);

#endif
