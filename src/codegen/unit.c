/* Sets LLVM up for a CPU, and takes a finished module through its passes to an object file. */
#include "codegen/unit.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>
#include <string.h>

#include "base/guard.h"
#include "base/headroom.h"

/* The memory that is reserved for LLVM, about three times what it takes for a large region. */
enum { ROOM_FOR_UNIT = 32 << 20, ROOM_FOR_INSTRUCTION = 8 << 10 };

static const char triple[] = "x86_64-unknown-linux-gnu";

/* LLVM's C interface cannot say what a CPU has, and it ends the process on a name that it does not know. */
static const struct {
    const char *name;
    bool avx512;
} cpus[] = {
    {"x86-64-v3", false}, {"x86-64-v4", true},      {"haswell", false},       {"skylake", false},
    {"alderlake", false}, {"skylake-avx512", true}, {"icelake-server", true}, {"sapphirerapids", true},
    {"znver1", false},    {"znver2", false},        {"znver3", false},        {"znver4", true},
    {"znver5", true},
};

static bool is_native(const char *cpu) {
    return !cpu || qc_equal(cpu, "native");
}

static bool describe_cpu(const char *cpu, bool *avx512, qc_diagnostics *diagnostics) {
    if (is_native(cpu)) {
        *avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512dq");
        return (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) ||
               qc_error(diagnostics, "native code needs an x86-64-v3 CPU (AVX2 and FMA), which this is not");
    }
    qc_text names = {.arena = diagnostics->arena};
    for (size_t i = 0; i < QC_COUNT(cpus); i++) {
        *avx512 = cpus[i].avx512;
        if (qc_equal(cpus[i].name, cpu))
            return true;
        qc_text_format(&names, ", %s", cpus[i].name);
    }
    return qc_error(diagnostics, "unknown CPU '%s'; the choices are native%s", cpu, qc_text_string(&names));
}

bool qc_check_cpu(const char *cpu, qc_diagnostics *diagnostics) {
    bool avx512 = false;
    return describe_cpu(cpu, &avx512, diagnostics);
}

unsigned qc_native_lanes(const char *cpu) {
    bool avx512 = false;
    qc_diagnostics ignored = {.arena = qc_arena_new()};
    describe_cpu(cpu, &avx512, &ignored);
    qc_arena_free(ignored.arena);
    return avx512 ? 16 : 8;
}

static void register_target(void) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
}

void qc_start_llvm(void) {
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, register_target);
}

static void dispose_message(void *message) {
    LLVMDisposeMessage(message);
}

static char *take_message(qc_arena *arena, char *message) {
    qc_cleanup cleanup;
    qc_cleanup_start(&cleanup, dispose_message, message);
    char *copy = qc_string(arena, message);
    qc_cleanup_end(&cleanup);
    return copy;
}

const char *qc_cpu_identity(qc_arena *arena, const char *cpu) {
    return is_native(cpu) ? qc_format(arena, "%s %s", take_message(arena, LLVMGetHostCPUName()),
                                      take_message(arena, LLVMGetHostCPUFeatures()))
                          : cpu;
}

static LLVMTargetMachineRef new_machine(qc_arena *arena, qc_host_target target) {
    /* Without fast-gather, LLVM turns a gather into a branch for each lane. */
    const char *cpu = target.cpu, *features = "+fast-gather";
    if (is_native(cpu)) {
        cpu = take_message(arena, LLVMGetHostCPUName());
        features = qc_format(arena, "%s,%s", take_message(arena, LLVMGetHostCPUFeatures()), features);
    }
    LLVMCodeGenOptLevel level =
        target.effort == QC_EFFORT_QUICK ? LLVMCodeGenLevelNone : LLVMCodeGenLevelLess;
    return LLVMCreateTargetMachine(LLVMGetTargetFromName("x86-64"), triple, cpu, features, level,
                                   LLVMRelocPIC, LLVMCodeModelSmall);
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
    bool avx512 = false;
    if (!describe_cpu(target.cpu, &avx512, diagnostics))
        return NULL;
    qc_arena *arena = qc_arena_new();
    qc_unit *unit = QC_NEW(arena, qc_unit);
    qc_arena_on_free(arena, release_unit, unit);
    reserve_room(unit, ROOM_FOR_UNIT);
    qc_start_llvm();
    LLVMTargetMachineRef machine = new_machine(arena, target);
    LLVMContextRef context = LLVMContextCreate();
    *unit = (qc_unit){
        .arena = arena,
        .room = unit->room,
        .effort = target.effort,
        .avx512 = avx512,
        .native_lanes = avx512 ? 16 : 8,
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
    LLVMSetTarget(unit->module, triple);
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

bool qc_unit_optimise(qc_unit *unit, qc_diagnostics *diagnostics) {
    reserve_room(unit, count_instructions(unit->module) * ROOM_FOR_INSTRUCTION);
    char *message = NULL;
    bool broken = LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &message);
    if (broken)
        qc_error(diagnostics, "internal error: the generated code is not valid: %s", message);
    LLVMDisposeMessage(message);
    if (broken || unit->effort != QC_EFFORT_FULL)
        return !broken;
    /* Terms arrive simplified and in vector form, so most of LLVM's pipeline would find nothing to do. */
    const char *passes = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)";
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(unit->module, passes, unit->machine, options);
    LLVMDisposePassBuilderOptions(options);
    return qc_llvm_succeeded(error, diagnostics);
}

char *qc_unit_text(qc_arena *arena, const qc_unit *unit) {
    return take_message(arena, LLVMPrintModuleToString(unit->module));
}

static void dispose_buffer(void *buffer) {
    LLVMDisposeMemoryBuffer(buffer);
}

void *qc_unit_object(qc_arena *arena, qc_unit *unit, size_t *size, qc_diagnostics *diagnostics) {
    char *message = NULL;
    LLVMMemoryBufferRef buffer = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(unit->machine, unit->module, LLVMObjectFile, &message, &buffer)) {
        qc_error(diagnostics, "LLVM: %s", take_message(unit->arena, message));
        return NULL;
    }
    qc_cleanup cleanup;
    qc_cleanup_start(&cleanup, dispose_buffer, buffer);
    *size = LLVMGetBufferSize(buffer);
    void *object = qc_copy(arena, LLVMGetBufferStart(buffer), *size);
    qc_cleanup_end(&cleanup);
    return object;
}
