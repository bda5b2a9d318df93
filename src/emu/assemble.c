/* LLVM's C API has no assembler as such, so the text becomes the inline assembly of an empty module. The GPU
 * and the wave size must be known before that, and are looked up in the text's own directives. */
#include "emu/assemble.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "decode/target.h"

static const char triple[] = "amdgcn-amd-amdhsa";

typedef struct {
    const char *path;
    qc_diagnostics *diagnostics;
    bool failed;
} listener;

static void start_llvm(void) {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();
}

/* LLVM writes "<inline asm>:LINE:COLUMN: message", then the line and a caret. */
static void report(LLVMDiagnosticInfoRef info, void *context) {
    static const char prefix[] = "<inline asm>:";
    listener *to = context;
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError)
        return;
    char *description = LLVMGetDiagInfoDescription(info), *message = description;
    unsigned line = 0;
    if (qc_starts_with(message, prefix)) {
        line = (unsigned)strtoul(message + strlen(prefix), &message, 10);
        message += strspn(message, ":0123456789 ");
    }
    int length = (int)strlen(message) - qc_ends_with(message, "\n");
    qc_error_in(to->diagnostics, to->path, line, "%.*s", length, message);
    LLVMDisposeMessage(description);
    to->failed = true;
}

/* What follows the first use of a directive on its line, or NULL. */
static const char *directive(qc_arena *arena, const char *text, const char *name) {
    for (const char *line = text; *line; line += strcspn(line, "\n")) {
        line += strspn(line, " \t\n");
        if (qc_starts_with(line, name))
            return qc_substring(arena, line + strlen(name), strcspn(line + strlen(name), "\n"));
    }
    return NULL;
}

/* Reads a target such as "amdgcn-amd-amdhsa--gfx950:sramecc+:xnack-". Returns the GPU's name. */
static const char *read_target(qc_arena *arena, const char *stated, qc_text *features) {
    const char *gpu = strstr(stated, "gfx");
    if (!gpu)
        return stated;
    qc_strings parts = qc_split(arena, qc_substring(arena, gpu, strcspn(gpu, "\"")), ":");
    for (size_t i = 1; i < parts.count; i++) {
        const char *part = parts.items[i];
        if (qc_starts_with(part, "xnack") || qc_starts_with(part, "sramecc"))
            qc_text_format(features, "%c%s,", qc_ends_with(part, "-") ? '-' : '+',
                           *part == 'x' ? "xnack" : "sramecc");
    }
    return parts.items[0];
}

static void *emit(qc_arena *arena, LLVMTargetMachineRef machine, const char *text, size_t *size,
                  listener *to) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, report, to);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
    LLVMSetTarget(module, triple);
    LLVMSetModuleInlineAsm2(module, text, strlen(text));
    char *error = NULL;
    LLVMMemoryBufferRef buffer = NULL;
    void *object = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &error, &buffer)) {
        qc_error_in(to->diagnostics, to->path, 0, "%s", error);
    } else if (!to->failed) {
        *size = LLVMGetBufferSize(buffer);
        object = qc_copy(arena, LLVMGetBufferStart(buffer), *size);
    }
    LLVMDisposeMessage(error);
    LLVMDisposeMemoryBuffer(buffer);
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
    return object;
}

void *qc_assemble(qc_arena *arena, const char *path, const char *text, const char *target, unsigned lanes,
                  size_t *size, qc_diagnostics *diagnostics) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_llvm);
    qc_text features = {.arena = arena};
    const char *stated = directive(arena, text, ".amdgcn_target");
    const char *gpu = stated ? read_target(arena, stated, &features) : target;
    if (!gpu || !qc_target_named(arena, gpu)) {
        if (gpu)
            qc_error_in(diagnostics, path, 0, "the target %s is not one that qcode knows", gpu);
        else
            qc_error_in(diagnostics, path, 0, "the file has no .amdgcn_target: name its ISA with --isa");
        return NULL;
    }
    const char *wave32 = directive(arena, text, ".amdhsa_wavefront_size32");
    if (wave32)
        lanes = strtoul(wave32, NULL, 0) ? 32 : 64;
    if (lanes == 64)
        qc_text_add(&features, "+wavefrontsize64");
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(LLVMGetTargetFromName("amdgcn"), triple, gpu, qc_text_string(&features),
                                LLVMCodeGenLevelNone, LLVMRelocPIC, LLVMCodeModelDefault);
    void *object = emit(arena, machine, text, size, &(listener){path, diagnostics, false});
    LLVMDisposeTargetMachine(machine);
    return object;
}
