/* Native code in this process. A JIT serves one thread at a time and starts none, so it also works in a
 * forked worker. The code that it gives can run on any thread, until the JIT is freed. */
#ifndef QC_CODEGEN_JIT_H
#define QC_CODEGEN_JIT_H

#include "codegen/target.h"
#include "ir/program.h"

typedef struct qc_jit qc_jit;

/* NULL on failure. */
qc_jit *qc_jit_new(qc_diagnostics *diagnostics);
void qc_jit_free(qc_jit *jit);

/* Has LLVM make nearly all the static objects that it makes on first use, as base/job.h advises. */
bool qc_prepare_for_jobs(const char *cpu, qc_diagnostics *diagnostics);

/* Compiles programs into handlers, which do what qc_interpret does and no longer need the programs. Many at
 * once cost less than each by itself. */
bool qc_jit_compile(qc_jit *jit, qc_host_target target, const qc_program *const *programs, size_t count,
                    qc_kernel **handlers, qc_diagnostics *diagnostics);

/* Compiles programs into an object that has a handler for each, under its symbol. */
qc_object qc_compile_handlers(qc_arena *arena, qc_host_target target, const qc_program *const *programs,
                              const char *const *symbols, size_t count, qc_diagnostics *diagnostics);

/* Adds an object. Its symbols must be new to the JIT. */
bool qc_jit_load(qc_jit *jit, qc_object object, qc_diagnostics *diagnostics);
/* Adds an object whose code goes when the arena is freed. That must come before the JIT is freed, and while
 * no thread runs the code. */
bool qc_jit_load_with(qc_jit *jit, qc_arena *arena, qc_object object, qc_diagnostics *diagnostics);
/* The address of a symbol, or 0. */
uintptr_t qc_jit_find(qc_jit *jit, const char *symbol, qc_diagnostics *diagnostics);

#endif
