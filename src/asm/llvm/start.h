/* The one place that registers targets with LLVM. None of LLVM's options is set, since those would hold for
 * the whole process of a program that has loaded the library. */
#ifndef QC_ASM_LLVM_START_H
#define QC_ASM_LLVM_START_H

typedef enum { QC_LLVM_HOST, QC_LLVM_GPU } qc_llvm_target;

/* Any thread may call it, any number of times. */
void qc_start_llvm(qc_llvm_target target);

#endif
