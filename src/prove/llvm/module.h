/* A file of LLVM IR, as text or bitcode, and its machine code. Both functions fork or start a program, so
 * that a crash of LLVM is an error like any other. */
#ifndef QC_PROVE_LLVM_MODULE_H
#define QC_PROVE_LLVM_MODULE_H

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

#include "emu/loader/image.h"

enum { QC_LARGEST_IR = 64 << 20, QC_MOST_IR_NESTING = 500, QC_READER_SECONDS = 60, QC_LLC_SECONDS = 600 };

typedef struct {
    qc_arena *arena; /* which frees the module */
    const char *path, *bytes;
    size_t size;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
} qc_ll_module;

/* The IR has been verified. `encoding` may be NULL. NULL on failure. */
const qc_ll_module *qc_ll_read(qc_arena *parent, const char *path, const char *encoding,
                               qc_diagnostics *diagnostics);

/* The GPU that its first function with a "target-cpu" names, or NULL. */
const char *qc_ll_stated_gpu(const qc_ll_module *module);

typedef struct {
    const char *program; /* or NULL for the llc of the LLVM that qcode was built with */
    const char *gpu;
    qc_strings options;
    const char *function; /* the only one that is needed, or NULL */
} qc_llc;

/* No triple takes both kernels and shaders, so a file that has both and states none is compiled twice. */
typedef struct {
    const qc_image *compute, *graphics;
} qc_ll_code;

bool qc_ll_compile(const qc_ll_module *module, const qc_llc *llc, qc_ll_code *code,
                   qc_diagnostics *diagnostics);

#endif
