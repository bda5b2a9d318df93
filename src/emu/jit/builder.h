/* The inside of qc_add_region: control flow and the slots of registers (region.c), and segments (block.c). */
#ifndef QC_EMU_JIT_BUILDER_H
#define QC_EMU_JIT_BUILDER_H

#include "codegen/emit.h"
#include "emu/jit/region.h"

typedef struct {
    qc_backing backing; /* first, so that its functions can find the rest */
    qc_unit *unit;
    const qc_graph *graph;
    qc_llvm context, clock;
    qc_llvm locals[QC_CELL_COUNT]; /* where loops keep registers */
    qc_label *labels;              /* of heads, by number */
    unsigned transfer_count;
    const qc_vertex *at;         /* the instruction being emitted */
    unsigned ahead;              /* how many instructions before it `clock` does not yet count */
    bool owes_signal;            /* of a barrier, whose wait ends this block */
    const qc_site *unsafe_retry; /* where a retry would follow an effect; NULL unless the JIT has a bug */
} qc_region_builder;

/* Where a register is kept at the current instruction. */
qc_llvm qc_slot_of(qc_region_builder *builder, unsigned cell);
LLVMTypeRef qc_cell_type(const qc_region_builder *builder, unsigned cell);
qc_llvm qc_code_address(const qc_region_builder *builder);
void qc_count_steps(const qc_region_builder *builder, unsigned count);

/* These end the current LLVM block. The first returns before the current instruction, with every live
 * register in the wave. The second returns at it, with a fault. */
void qc_leave_before(qc_region_builder *builder, unsigned status);
void qc_leave_faulted(qc_backing *backing, qc_llvm status);
/* Goes where the current instruction, which has been counted, sends control. `pc` is what it wrote there. */
void qc_follow_flow(qc_region_builder *builder, qc_llvm pc);

/* Emits instructions from a head on, up to the next head or until control leaves. */
void qc_emit_block(qc_region_builder *builder, const qc_vertex *head);

#endif
