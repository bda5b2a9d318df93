/* A thin layer over LLVM-C's disassembler. */
#include "decode/disassemble.h"

#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <string.h>

enum { LONGEST_TEXT = 512 };

qc_disassembler *qc_disassembler_new(const qc_target *target, unsigned lanes, qc_diagnostics *diagnostics) {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
    LLVMDisasmContextRef context =
        LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", target->name,
                                    lanes == 32 ? "+wavefrontsize32" : "+wavefrontsize64", NULL, 0, NULL, NULL);
    if (!context)
        qc_error(diagnostics, "LLVM cannot disassemble %s", target->name);
    return context;
}

void qc_disassembler_free(qc_disassembler *disassembler) {
    if (disassembler)
        LLVMDisasmDispose(disassembler);
}

const char *qc_disassemble(qc_arena *arena, qc_disassembler *disassembler, const uint8_t *code, size_t size,
                           size_t *length) {
    char text[LONGEST_TEXT];
    *length = LLVMDisasmInstruction(disassembler, (uint8_t *)code, size, 0, text, sizeof text);
    if (*length == 0)
        return NULL;
    const char *start = text + strspn(text, " \t");
    size_t end = strcspn(start, "\n");
    while (end && start[end - 1] == ' ')
        end--;
    return qc_substring(arena, start, end);
}
