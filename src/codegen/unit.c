/* Makes a module for a CPU, and takes it, once it is finished, through its passes to an object file. */
#include "codegen/unit.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

#include "base/guard.h"
#include "base/headroom.h"
#include "codegen/host.h"
#include "codegen/masks.h"

/* The memory that is reserved for LLVM, about three times what it takes for a large region. */
enum { ROOM_FOR_UNIT = 32 << 20, ROOM_FOR_INSTRUCTION = 8 << 10 };

static void dispose_message(void *message) {
    LLVMDisposeMessage(message);
}

char *qc_take_llvm_text(qc_arena *arena, char *message) {
    qc_cleanup cleanup;
    qc_cleanup_start(&cleanup, dispose_message, message);
    char *copy = qc_string(arena, message);
    qc_cleanup_end(&cleanup);
    return copy;
}

/* Without optimisation LLVM uses its fast instruction selector, which knows few vector operations and crashes
 * on some AVX-512 masks. LLVMSetTargetMachineFastISel has no effect at that level, and the option that has
 * would hold for the whole process. But LLVM turns the selector off, for the rest of a module, at a function
 * with a swiftasync parameter. So the module starts with one, which nothing calls. */
static void turn_off_fast_selector(qc_unit *unit) {
    static const char attribute[] = "swiftasync";
    LLVMTypeRef type = LLVMFunctionType(unit->nothing, &unit->pointer, 1, false);
    LLVMValueRef function = qc_unit_function(unit, "no_fast_selector", type);
    LLVMSetLinkage(function, LLVMPrivateLinkage);
    unsigned kind = LLVMGetEnumAttributeKindForName(attribute, strlen(attribute));
    LLVMAddAttributeAtIndex(function, 1, LLVMCreateEnumAttribute(unit->context, kind, 0));
    LLVMPositionBuilderAtEnd(unit->builder, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    LLVMBuildUnreachable(unit->builder);
    LLVMClearInsertionPosition(unit->builder);
}

static void reserve_room(qc_unit *unit, size_t bytes) {
    qc_reserve_headroom(bytes);
    unit->room += bytes;
}

static void release_unit(void *released) {
    const qc_unit *unit = released;
    if (unit->context) {
        LLVMDisposeBuilder(unit->builder);
        LLVMDisposeModule(unit->module);
        LLVMDisposeTargetMachine(unit->machine);
        LLVMContextDispose(unit->context);
    }
    qc_release_headroom(unit->room);
}

qc_unit *qc_unit_new(qc_host_target target, qc_diagnostics *diagnostics) {
    const qc_host_cpu *cpu = qc_find_cpu(target.cpu, diagnostics);
    if (!cpu)
        return NULL;
    qc_arena *arena = qc_arena_new();
    qc_unit *unit = QC_NEW(arena, qc_unit);
    qc_arena_on_free(arena, release_unit, unit);
    reserve_room(unit, ROOM_FOR_UNIT);
    LLVMTargetMachineRef machine = qc_new_target_machine(arena, qc_own_family(), target);
    LLVMContextRef context = LLVMContextCreate();
    *unit = (qc_unit){
        .arena = arena,
        .room = unit->room,
        .effort = target.effort,
        .cpu = cpu,
        .context = context,
        .module = LLVMModuleCreateWithNameInContext("qcode", context),
        .builder = LLVMCreateBuilderInContext(context),
        .machine = machine,
        .functions = {.arena = arena},
        .i1 = LLVMInt1TypeInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i16 = LLVMInt16TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .pointer = LLVMPointerTypeInContext(context, 0),
        .nothing = LLVMVoidTypeInContext(context),
    };
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(unit->machine);
    LLVMSetModuleDataLayout(unit->module, layout);
    LLVMDisposeTargetData(layout);
    LLVMSetTarget(unit->module, qc_own_family()->triple);
    if (target.effort == QC_EFFORT_QUICK)
        turn_off_fast_selector(unit);
    return unit;
}

void qc_unit_free(qc_unit *unit) {
    if (unit)
        qc_arena_free(unit->arena);
}

void qc_unit_add_attribute(qc_unit *unit, LLVMValueRef function, const char *name) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(unit->context, kind, 0));
}

LLVMValueRef qc_unit_function(qc_unit *unit, const char *name, LLVMTypeRef type) {
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (function)
        return function;
    function = LLVMAddFunction(unit->module, name, type);
    qc_unit_add_attribute(unit, function, "nounwind");
    /* These make the IR, as text, stand by itself. */
    char *cpu = LLVMGetTargetMachineCPU(unit->machine);
    char *features = LLVMGetTargetMachineFeatureString(unit->machine);
    LLVMAddTargetDependentFunctionAttr(function, "target-cpu", cpu);
    LLVMAddTargetDependentFunctionAttr(function, "target-features", features);
    LLVMDisposeMessage(cpu);
    LLVMDisposeMessage(features);
    /* A large frame must not step over a thread's guard page. */
    LLVMAddTargetDependentFunctionAttr(function, "probe-stack", "inline-asm");
    return function;
}

bool qc_llvm_succeeded(LLVMErrorRef error, qc_diagnostics *diagnostics) {
    if (!error)
        return true;
    char *message = LLVMGetErrorMessage(error);
    qc_error(diagnostics, "LLVM: %s", message);
    LLVMDisposeErrorMessage(message);
    return false;
}

static size_t count_instructions(LLVMModuleRef module) {
    size_t count = 0;
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
                count++;
    return count;
}

static bool run_passes(qc_unit *unit, const char *passes, qc_diagnostics *diagnostics) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(unit->module, passes, unit->machine, options);
    LLVMDisposePassBuilderOptions(options);
    return qc_llvm_succeeded(error, diagnostics);
}

/* Verifies the module, and runs the passes that the effort asks for. */
static bool optimise(qc_unit *unit, qc_diagnostics *diagnostics) {
    reserve_room(unit, count_instructions(unit->module) * ROOM_FOR_INSTRUCTION);
    char *message = NULL;
    bool broken = LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &message);
    if (broken)
        qc_error(diagnostics, "internal error: the generated code is not valid: %s", message);
    LLVMDisposeMessage(message);
    if (broken || unit->effort != QC_EFFORT_FULL)
        return !broken;
    /* Terms arrive simplified and in vector form, so most of LLVM's pipeline would find nothing to do. */
    if (!run_passes(unit, "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)",
                    diagnostics))
        return false;
    if (!unit->cpu->unpack_bits)
        return true;
    qc_widen_masks(unit);
    return run_passes(unit, "function(adce)", diagnostics);
}

char *qc_unit_text(qc_arena *arena, const qc_unit *unit) {
    return qc_take_llvm_text(arena, LLVMPrintModuleToString(unit->module));
}

char *qc_unit_optimised_text(qc_arena *arena, qc_unit *unit, qc_diagnostics *diagnostics) {
    return optimise(unit, diagnostics) ? qc_unit_text(arena, unit) : NULL;
}

static void dispose_buffer(void *buffer) {
    LLVMDisposeMemoryBuffer(buffer);
}

static qc_object emit_object(qc_arena *arena, qc_unit *unit, qc_diagnostics *diagnostics) {
    char *message = NULL;
    LLVMMemoryBufferRef buffer = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(unit->machine, unit->module, LLVMObjectFile, &message, &buffer)) {
        qc_error(diagnostics, "LLVM: %s", qc_take_llvm_text(unit->arena, message));
        return (qc_object){0};
    }
    qc_cleanup cleanup;
    qc_cleanup_start(&cleanup, dispose_buffer, buffer);
    size_t size = LLVMGetBufferSize(buffer);
    qc_object object = {qc_copy(arena, LLVMGetBufferStart(buffer), size), size};
    qc_cleanup_end(&cleanup);
    return object;
}

qc_object qc_unit_compile(qc_arena *arena, qc_unit *unit, qc_diagnostics *diagnostics) {
    if (!optimise(unit, diagnostics))
        return (qc_object){0};
    if (unit->bitcode_path && LLVMWriteBitcodeToFile(unit->module, unit->bitcode_path) != 0) {
        qc_error_in(diagnostics, unit->bitcode_path, 0, "cannot write the file");
        return (qc_object){0};
    }
    return emit_object(arena, unit, diagnostics);
}
