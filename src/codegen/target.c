/* Finds a CPU by its name, in the family of the machine that qcode was built for. */
#include "codegen/host.h"

#include "asm/llvm/start.h"

const qc_host_family *qc_own_family(void) {
#if defined(__x86_64__)
    return &qc_x86_family;
#else
    return NULL;
#endif
}

static bool is_native(const char *name) {
    return !name || qc_equal(name, "native");
}

static const qc_host_cpu *find_named(const qc_host_family *family, const char *name,
                                     qc_diagnostics *diagnostics) {
    qc_text names = {.arena = diagnostics->arena};
    for (size_t i = 0; i < family->cpu_count; i++) {
        if (qc_equal(family->cpus[i].name, name))
            return family->cpus[i].cpu;
        qc_text_format(&names, ", %s", family->cpus[i].name);
    }
    qc_error(diagnostics, "unknown CPU '%s'; the choices are native%s", name, qc_text_string(&names));
    return NULL;
}

const qc_host_cpu *qc_find_cpu(const char *name, qc_diagnostics *diagnostics) {
    const qc_host_family *family = qc_own_family();
    if (!family) {
        qc_error(diagnostics, "qcode makes native code only on x86-64, which this machine is not; "
                              "eval, test and run work here with --engine interp");
        return NULL;
    }
    if (!is_native(name))
        return find_named(family, name, diagnostics);
    const qc_host_cpu *cpu = family->detect();
    if (!cpu)
        qc_error(diagnostics, "native code needs %s, which this is not", family->requirement);
    return cpu;
}

bool qc_check_cpu(const char *cpu, qc_diagnostics *diagnostics) {
    return qc_find_cpu(cpu, diagnostics) != NULL;
}

/* Where the CPU is not found, nothing will be compiled, and any sizes will do. */
static const qc_host_cpu *cpu_or_least(const char *name) {
    static const qc_host_cpu least = {.lanes = 8, .registers = 16};
    qc_diagnostics ignored = {.arena = qc_arena_new()};
    const qc_host_cpu *found = qc_find_cpu(name, &ignored);
    qc_arena_free(ignored.arena);
    return found ? found : &least;
}

unsigned qc_native_lanes(const char *cpu) {
    return cpu_or_least(cpu)->lanes;
}

unsigned qc_native_words(const char *cpu) {
    const qc_host_cpu *found = cpu_or_least(cpu);
    return found->lanes * found->registers;
}

const char *qc_cpu_identity(qc_arena *arena, const char *cpu) {
    if (!is_native(cpu))
        return cpu;
    const char *name = qc_take_llvm_text(arena, LLVMGetHostCPUName());
    return qc_format(arena, "%s %s", name, qc_take_llvm_text(arena, LLVMGetHostCPUFeatures()));
}

LLVMTargetMachineRef qc_new_target_machine(qc_arena *arena, const qc_host_family *family,
                                           qc_host_target target) {
    const char *cpu = target.cpu, *features = family->features;
    if (is_native(cpu)) {
        cpu = qc_take_llvm_text(arena, LLVMGetHostCPUName());
        features = qc_format(arena, "%s,%s", qc_take_llvm_text(arena, LLVMGetHostCPUFeatures()), features);
    }
    LLVMCodeGenOptLevel level =
        target.effort == QC_EFFORT_QUICK ? LLVMCodeGenLevelNone : LLVMCodeGenLevelLess;
    qc_start_llvm(QC_LLVM_HOST);
    return LLVMCreateTargetMachine(LLVMGetTargetFromName(family->llvm_target), family->triple, cpu, features,
                                   level, LLVMRelocPIC, LLVMCodeModelSmall);
}
