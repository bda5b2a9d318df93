/* AMDGPU's calling conventions: the state in which a function's code starts, where its arguments are, and
 * what it must leave behind. The facts are those of LLVM's AMDGPU usage guide and of its
 * AMDGPUCallingConv.td. */
#ifndef QC_PROVE_LLVM_CONVENTION_H
#define QC_PROVE_LLVM_CONVENTION_H

#include "emu/loader/kernel.h"
#include "emu/machine.h"
#include "ir/sequence.h"
#include "prove/llvm/memory.h"
#include "prove/llvm/value.h"

typedef enum {
    QC_LL_OTHER_CONVENTION,
    QC_LL_FUNCTION,
    QC_LL_GRAPHICS_FUNCTION, /* amdgpu_gfx */
    QC_LL_SHADER,
    QC_LL_KERNEL
} qc_ll_convention;

qc_ll_convention qc_ll_convention_of(LLVMValueRef function);

typedef struct {
    bool flushes_inputs, flushes_outputs;
} qc_ll_denormals;

typedef struct {
    qc_ll_denormals single, others;
    bool quiets_nans;
    LLVMFastMathFlags flags; /* that every operation has */
} qc_ll_float_mode;

/* What intrinsics can ask of a wave. */
typedef enum {
    QC_LL_ITEM_X,
    QC_LL_GROUP_X = QC_LL_ITEM_X + 3,
    QC_LL_DISPATCH_PACKET = QC_LL_GROUP_X + 3,
    QC_LL_IMPLICIT_ARGUMENTS,
    QC_LL_KERNEL_ARGUMENTS,
    QC_LL_FACT_COUNT
} qc_ll_fact;

/* Where a scalar is passed: from a bit of one register, and on into the next if it is wider than that. */
typedef struct {
    unsigned cell, low;
    bool is_extended, is_signed; /* to whole registers */
} qc_ll_place;

typedef struct {
    /* The caller sets these. */
    qc_arena *arena;
    const qc_machine *machine;
    LLVMTargetDataRef layout;
    LLVMValueRef function;
    const qc_strings *llc_options;
    const qc_kernel_info *kernel; /* if it is one */

    const char *unsupported; /* what is not covered, or NULL. The rest may then be unset */
    const qc_isa *isa;
    qc_terms *terms;
    qc_ll_convention convention;
    qc_sequence *start;
    unsigned skipped_bytes; /* of the code, before its first instruction */
    qc_ll_initial_memory *memory;
    qc_ll_value *arguments;
    qc_ll_place *results;            /* one for each scalar */
    qc_term facts[QC_LL_FACT_COUNT]; /* QC_NO_TERM for one that it is not given */
    qc_term active;                  /* 1 bit: the lane's bit of EXEC */
    qc_term impossible;              /* 1 bit: no active lane starts so */
    uint32_t mode;
    qc_ll_float_mode floats;
    uint32_t stack_pointer; /* the scratch below it is the callers' */
} qc_ll_entry;

void qc_ll_enter(qc_ll_entry *entry);
/* Whether the code must leave a cell as it found it, in the active lanes if it is a VGPR. */
bool qc_ll_is_preserved(const qc_ll_entry *entry, unsigned cell);
/* 64 bits: where a function returns to. */
qc_term qc_ll_return_address(const qc_ll_entry *entry);

static inline bool qc_ll_returns(const qc_ll_entry *entry) {
    return entry->convention == QC_LL_FUNCTION || entry->convention == QC_LL_GRAPHICS_FUNCTION;
}

/* The value of llc's option -NAME=VALUE, "" for -NAME alone, or NULL. */
const char *qc_ll_option(const qc_strings *options, const char *name);

/* ---- For convention.c, in start.c ---- */

void qc_ll_read_float_mode(qc_ll_entry *entry);
/* Gives a kernel its registers and arguments, and anything else the ids that it is passed. */
void qc_ll_start_kernel(qc_ll_entry *entry);
void qc_ll_start_function(qc_ll_entry *entry);

#endif
