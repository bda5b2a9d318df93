/* Units are compiled to objects here, and LLVM's ORC only links them. */
#include "codegen/jit.h"

#include <llvm-c/LLJIT.h>
#include <stdatomic.h>

#include "asm/llvm/start.h"
#include "base/headroom.h"
#include "codegen/handler.h"
#include "codegen/movers.h"
#include "codegen/values.h"

enum { ROOM_FOR_LINKER = 16 << 20 }; /* bytes of headroom, while LLVM is called */

struct qc_jit {
    qc_arena *arena;
    LLVMOrcLLJITRef linker;
    size_t handler_count;
};

static bool define(qc_jit *jit, const char *symbol, uintptr_t function, qc_diagnostics *diagnostics) {
    LLVMOrcCSymbolMapPair pair = {
        LLVMOrcLLJITMangleAndIntern(jit->linker, symbol),
        {function, {LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable, 0}}};
    return qc_llvm_succeeded(
        LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(jit->linker), LLVMOrcAbsoluteSymbols(&pair, 1)),
        diagnostics);
}

static bool define_runtime(qc_jit *jit, qc_diagnostics *diagnostics) {
    for (const qc_mover *mover = qc_movers; mover->symbol; mover++)
        if (!define(jit, mover->symbol, (uintptr_t)mover->function, diagnostics))
            return false;
#define DEFINED(function) define(jit, #function, (uintptr_t)(function), diagnostics) &&
    return QC_RUNTIME_FUNCTIONS(DEFINED) true;
}

static void release_jit(void *released) {
    const qc_jit *jit = released;
    if (jit->linker)
        LLVMConsumeError(LLVMOrcDisposeLLJIT(jit->linker));
}

qc_jit *qc_jit_new(qc_diagnostics *diagnostics) {
    qc_arena *arena = qc_arena_new();
    qc_jit *jit = qc_copy(arena, &(qc_jit){.arena = arena}, sizeof(qc_jit));
    qc_arena_on_free(arena, release_jit, jit);
    qc_reserve_headroom(ROOM_FOR_LINKER);
    qc_start_llvm(QC_LLVM_HOST);
    LLVMErrorRef error = LLVMOrcCreateLLJIT(&jit->linker, NULL);
    qc_release_headroom(ROOM_FOR_LINKER);
    if (qc_llvm_succeeded(error, diagnostics) && define_runtime(jit, diagnostics))
        return jit;
    qc_jit_free(jit);
    return NULL;
}

void qc_jit_free(qc_jit *jit) {
    if (jit)
        qc_arena_free(jit->arena);
}

static LLVMErrorRef add_object(qc_jit *jit, LLVMOrcResourceTrackerRef tracker, qc_object object) {
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(object.bytes, object.size, "qcode");
    if (tracker)
        return LLVMOrcLLJITAddObjectFileWithRT(jit->linker, tracker, buffer);
    return LLVMOrcLLJITAddObjectFile(jit->linker, LLVMOrcLLJITGetMainJITDylib(jit->linker), buffer);
}

bool qc_jit_load(qc_jit *jit, qc_object object, qc_diagnostics *diagnostics) {
    qc_reserve_headroom(ROOM_FOR_LINKER);
    LLVMErrorRef error = add_object(jit, NULL, object);
    qc_release_headroom(ROOM_FOR_LINKER);
    return qc_llvm_succeeded(error, diagnostics);
}

static void remove_object(void *tracker) {
    LLVMConsumeError(LLVMOrcResourceTrackerRemove(tracker));
    LLVMOrcReleaseResourceTracker(tracker);
}

bool qc_jit_load_with(qc_jit *jit, qc_arena *arena, qc_object object, qc_diagnostics *diagnostics) {
    qc_reserve_headroom(ROOM_FOR_LINKER);
    LLVMOrcResourceTrackerRef tracker =
        LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(jit->linker));
    LLVMErrorRef error = add_object(jit, tracker, object);
    qc_release_headroom(ROOM_FOR_LINKER);
    qc_arena_on_free(arena, remove_object, tracker);
    return qc_llvm_succeeded(error, diagnostics);
}

/* An object is linked when one of its symbols is first looked up. */
uintptr_t qc_jit_find(qc_jit *jit, const char *symbol, qc_diagnostics *diagnostics) {
    LLVMOrcExecutorAddress address = 0;
    qc_reserve_headroom(ROOM_FOR_LINKER);
    LLVMErrorRef error = LLVMOrcLLJITLookup(jit->linker, &address, symbol);
    qc_release_headroom(ROOM_FOR_LINKER);
    return qc_llvm_succeeded(error, diagnostics) ? address : 0;
}

/* The function has a register, a call and a constant to fold, each of which some static object serves. */
static qc_object compile_sample(const char *cpu, const char *symbol, qc_diagnostics *diagnostics) {
    qc_unit *unit = qc_unit_new((qc_host_target){cpu, QC_EFFORT_FULL}, diagnostics);
    if (!unit)
        return (qc_object){0};
    qc_llvm function = qc_unit_function(unit, symbol, LLVMFunctionType(unit->i32, &unit->i32, 1, false));
    qc_continue_at(unit, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    qc_llvm root = qc_intrinsic_on(unit, "llvm.sqrt",
                                   (qc_llvm[]){LLVMConstReal(LLVMFloatTypeInContext(unit->context), 2)}, 1);
    qc_llvm sum =
        qc_apply(unit, LLVMAdd, LLVMGetParam(function, 0), qc_cast(unit, LLVMBitCast, root, unit->i32));
    LLVMBuildRet(unit->builder, sum);
    qc_object object = qc_unit_compile(diagnostics->arena, unit, diagnostics);
    qc_unit_free(unit);
    return object;
}

bool qc_prepare_for_jobs(const char *cpu, qc_diagnostics *diagnostics) {
    static atomic_bool is_prepared; /* as LLVM's objects are, for the whole process */
    if (is_prepared)
        return true;
    qc_object object = compile_sample(cpu, "sample", diagnostics);
    qc_jit *jit = object.bytes ? qc_jit_new(diagnostics) : NULL;
    bool good = jit && qc_jit_load(jit, object, diagnostics) && qc_jit_find(jit, "sample", diagnostics);
    qc_jit_free(jit);
    if (good)
        is_prepared = true;
    return good;
}

qc_object qc_compile_handlers(qc_arena *arena, qc_host_target target, const qc_program *const *programs,
                              const char *const *symbols, size_t count, qc_diagnostics *diagnostics) {
    qc_unit *unit = qc_unit_new(target, diagnostics);
    if (!unit)
        return (qc_object){0};
    for (size_t i = 0; i < count; i++)
        qc_add_handler(unit, symbols[i], programs[i], NULL);
    qc_object object = qc_unit_compile(arena, unit, diagnostics);
    qc_unit_free(unit);
    return object;
}

bool qc_jit_compile(qc_jit *jit, qc_host_target target, const qc_program *const *programs, size_t count,
                    qc_kernel **handlers, qc_diagnostics *diagnostics) {
    qc_arena *scratch = qc_arena_new();
    const char **symbols = QC_NEW_ARRAY(scratch, const char *, count);
    for (size_t i = 0; i < count; i++)
        symbols[i] = qc_format(scratch, "kernel.%zu", jit->handler_count++);
    qc_object object = qc_compile_handlers(scratch, target, programs, symbols, count, diagnostics);
    bool good = object.bytes && qc_jit_load(jit, object, diagnostics);
    for (size_t i = 0; good && i < count; i++) {
        handlers[i] = (qc_kernel *)qc_jit_find(jit, symbols[i], diagnostics);
        good = handlers[i] != NULL;
    }
    qc_arena_free(scratch);
    return good;
}
