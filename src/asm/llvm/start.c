/* Each target is registered only when it is needed, since that touches many pages of LLVM. */
#include "asm/llvm/start.h"

#include <llvm-c/Target.h>
#include <pthread.h>

static void register_host(void) {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMInitializeNativeAsmParser();
}

static void register_gpu(void) {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();
    LLVMInitializeAMDGPUDisassembler();
}

void qc_start_llvm(qc_llvm_target target) {
    static pthread_once_t host = PTHREAD_ONCE_INIT, gpu = PTHREAD_ONCE_INIT;
    if (target == QC_LLVM_HOST)
        pthread_once(&host, register_host);
    else
        pthread_once(&gpu, register_gpu);
}
