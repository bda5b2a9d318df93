/* Units are compiled to objects here, and LLVM's ORC only links them. */
#include "codegen/jit.h"

#include <llvm-c/LLJIT.h>

#include "codegen/kernel.h"
#include "codegen/runtime.h"

struct qc_jit {
    qc_arena *arena;
    LLVMOrcLLJITRef linker;
    size_t kernel_count;
};

bool qc_jit_define(qc_jit *jit, const char *symbol, uintptr_t function, qc_diagnostics *diagnostics) {
    LLVMOrcCSymbolMapPair pair = {
        LLVMOrcLLJITMangleAndIntern(jit->linker, symbol),
        {function, {LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable, 0}}};
    return qc_llvm_succeeded(
        LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(jit->linker), LLVMOrcAbsoluteSymbols(&pair, 1)),
        diagnostics);
}

static bool define_runtime(qc_jit *jit, qc_diagnostics *diagnostics) {
#define DEFINED(function) qc_jit_define(jit, #function, (uintptr_t)(function), diagnostics) &&
    return QC_RUNTIME_FUNCTIONS(DEFINED) true;
}

qc_jit *qc_jit_new(qc_diagnostics *diagnostics) {
    LLVMOrcLLJITRef linker = NULL;
    qc_start_llvm();
    if (!qc_llvm_succeeded(LLVMOrcCreateLLJIT(&linker, NULL), diagnostics))
        return NULL;
    qc_arena *arena = qc_arena_new();
    qc_jit *jit = qc_copy(arena, &(qc_jit){.arena = arena, .linker = linker}, sizeof(qc_jit));
    if (define_runtime(jit, diagnostics))
        return jit;
    qc_jit_free(jit);
    return NULL;
}

void qc_jit_free(qc_jit *jit) {
    if (!jit)
        return;
    LLVMConsumeError(LLVMOrcDisposeLLJIT(jit->linker));
    qc_arena_free(jit->arena);
}

bool qc_jit_load(qc_jit *jit, const void *object, size_t size, qc_diagnostics *diagnostics) {
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(object, size, "qcode");
    return qc_llvm_succeeded(
        LLVMOrcLLJITAddObjectFile(jit->linker, LLVMOrcLLJITGetMainJITDylib(jit->linker), buffer),
        diagnostics);
}

qc_jit_object *qc_jit_load_removable(qc_jit *jit, const void *object, size_t size,
                                     qc_diagnostics *diagnostics) {
    LLVMOrcResourceTrackerRef tracker =
        LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(jit->linker));
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(object, size, "qcode");
    if (qc_llvm_succeeded(LLVMOrcLLJITAddObjectFileWithRT(jit->linker, tracker, buffer), diagnostics))
        return tracker;
    qc_jit_remove(tracker);
    return NULL;
}

void qc_jit_remove(qc_jit_object *object) {
    if (!object)
        return;
    LLVMConsumeError(LLVMOrcResourceTrackerRemove(object));
    LLVMOrcReleaseResourceTracker(object);
}

uintptr_t qc_jit_find(qc_jit *jit, const char *symbol, qc_diagnostics *diagnostics) {
    LLVMOrcExecutorAddress address = 0;
    return qc_llvm_succeeded(LLVMOrcLLJITLookup(jit->linker, &address, symbol), diagnostics) ? address : 0;
}

bool qc_jit_compile(qc_jit *jit, qc_target target, const qc_program *const *programs, size_t count,
                    qc_kernel **kernels, qc_diagnostics *diagnostics) {
    qc_unit *unit = qc_unit_new(target, diagnostics);
    if (!unit)
        return false;
    const char **symbols = QC_NEW_ARRAY(unit->arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        symbols[i] = qc_format(unit->arena, "kernel.%zu", jit->kernel_count++);
        qc_add_kernel(unit, symbols[i], programs[i], NULL);
    }
    size_t size = 0;
    const void *object =
        qc_unit_optimise(unit, diagnostics) ? qc_unit_object(unit->arena, unit, &size, diagnostics) : NULL;
    bool good = object && qc_jit_load(jit, object, size, diagnostics);
    for (size_t i = 0; good && i < count; i++) {
        kernels[i] = (qc_kernel *)qc_jit_find(jit, symbols[i], diagnostics);
        good = kernels[i] != NULL;
    }
    qc_unit_free(unit);
    return good;
}
