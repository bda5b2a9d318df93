/* What native code is made for, and how hard LLVM works on it. */
#ifndef QC_CODEGEN_TARGET_H
#define QC_CODEGEN_TARGET_H

#include "base/diagnostic.h"

typedef enum {
    QC_EFFORT_QUICK,   /* the shortest compile: loops over the wave, and no optimisation */
    QC_EFFORT_COMPACT, /* the same loops, optimised */
    QC_EFFORT_FULL,    /* the fastest code: the whole wave at once, unless the program is large */
} qc_effort;

/* All zeros is a quick compile for this machine. */
typedef struct {
    const char *cpu; /* "native" or NULL, "x86-64-v3", "x86-64-v4", or a name such as "znver4" */
    qc_effort effort;
} qc_host_target;

/* A position-independent ELF object. `bytes` is NULL if it could not be made. */
typedef struct {
    const void *bytes;
    size_t size;
} qc_object;

/* Whether code can be made for a CPU. The error lists the names that are known. */
bool qc_check_cpu(const char *cpu, qc_diagnostics *diagnostics);
/* The 32-bit elements in a vector of a CPU. */
unsigned qc_native_lanes(const char *cpu);
/* Those in all its vector registers. */
unsigned qc_native_words(const char *cpu);
/* Text that is the same for two CPUs only if code for one is code for the other. */
const char *qc_cpu_identity(qc_arena *arena, const char *cpu);

#endif
