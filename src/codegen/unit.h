/* A unit is one LLVM module on its way to an object file. Units share nothing, so each thread or forked
 * process can work on its own. */
#ifndef QC_CODEGEN_UNIT_H
#define QC_CODEGEN_UNIT_H

#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/TargetMachine.h>

#include "base/map.h"
#include "codegen/target.h"

typedef struct qc_host_cpu qc_host_cpu; /* see host.h */

typedef struct {
    qc_arena *arena;
    size_t room; /* the headroom that is reserved for LLVM */
    qc_effort effort;
    const qc_host_cpu *cpu;
    bool quiet_floats;        /* see reals.h */
    const char *bitcode_path; /* where qc_unit_compile saves the optimised module; or NULL */
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTargetMachineRef machine;
    bool has_movers;  /* its code will run in this process, and may call them: see movers.h */
    qc_map functions; /* the bodies of calls, by structural hash */
    LLVMTypeRef i1, i8, i16, i32, i64, pointer, nothing;
} qc_unit;

/* NULL on failure. */
qc_unit *qc_unit_new(qc_host_target target, qc_diagnostics *diagnostics);
void qc_unit_free(qc_unit *unit);

/* Declares a function of this unit's target, or finds the one with that name. */
LLVMValueRef qc_unit_function(qc_unit *unit, const char *name, LLVMTypeRef type);
void qc_unit_add_attribute(qc_unit *unit, LLVMValueRef function, const char *name);

/* Verifies the module, optimises it as the effort asks, and compiles it. The unit can then only be freed. */
qc_object qc_unit_compile(qc_arena *arena, qc_unit *unit, qc_diagnostics *diagnostics);
/* LLVM IR as text. */
char *qc_unit_text(qc_arena *arena, const qc_unit *unit);
/* The LLVM IR that qc_unit_compile would compile, or NULL on failure. */
char *qc_unit_optimised_text(qc_arena *arena, qc_unit *unit, qc_diagnostics *diagnostics);

/* Copies a text that LLVM has allocated, and frees it. */
char *qc_take_llvm_text(qc_arena *arena, char *message);
/* Turns an LLVM error, if there is one, into a diagnostic. Returns whether all went well. */
bool qc_llvm_succeeded(LLVMErrorRef error, qc_diagnostics *diagnostics);

#endif
