/* The inside of qc_add_region: control flow (region.c), where loops keep registers (loops.c), segments
 * (block.c), and going from wave to wave (sweep.c). */
#ifndef QC_EMU_JIT_BUILDER_H
#define QC_EMU_JIT_BUILDER_H

#include "codegen/emit.h"
#include "emu/jit/pairs.h"
#include "emu/jit/region.h"

/* For a loop that is replayed. */
typedef struct {
    qc_label entry, again; /* from outside, and after a failed check */
    qc_llvm limit, status; /* locals: the clock at which the loop stops, and what the region then returns */
} qc_loop_replay;

typedef struct {
    qc_backing backing; /* first, so that its functions can find the rest */
    qc_unit *unit;
    const qc_graph *graph;
    qc_llvm context, clock;
    qc_llvm locals[QC_REGION_CELLS]; /* where loops keep registers */
    qc_label *labels;                /* of heads, by number */
    qc_llvm uniforms[QC_VGPR_COUNT]; /* likewise, as scalars */
    qc_loop_replay *replays;         /* by the number of a loop's head */
    qc_pair_rows pairs;
    qc_llvm entry;   /* the number of the entry point at which the wave's turn began */
    qc_llvm entries; /* the switch on that number */
    unsigned entry_count;
    bool sweeps;
    qc_label exit, end_of_turn;
    qc_llvm status, stop;                /* locals, for those two */
    qc_lane_shape shapes[QC_VGPR_COUNT]; /* that the VGPRs are sure to have now */
    unsigned transfer_count;
    qc_llvm tapped;                 /* the buffer of taps.h; NULL until it is used */
    uint64_t segment_offset;        /* in the code, of the segment being emitted */
    const qc_vertex *at;            /* the instruction being emitted */
    unsigned ahead;                 /* how many instructions before it `clock` does not yet count */
    bool has_run_strips;            /* in this segment, so the VGPRs are no longer its inputs */
    bool owes_signal;               /* of a barrier, whose wait ends this block */
    const qc_vertex *undone_signal; /* that signal, if a retry of this segment starts from it; or NULL */
    const qc_site *unsafe_retry;    /* where a retry would follow an effect; NULL unless the JIT has a bug */
} qc_region_builder;

/* Where a register, or the pair that starts with it, is kept at the current instruction. */
qc_llvm qc_slot_of(qc_region_builder *builder, unsigned cell);
/* The scalar that a VGPR holds in every lane throughout the current loop; or NULL. */
qc_llvm qc_uniform_value(const qc_region_builder *builder, unsigned vgpr);
/* Puts what a loop keeps, and is live at `next`, back in the wave. Either may be NULL. */
void qc_unload_loop(qc_region_builder *builder, const qc_loop *loop, const qc_vertex *next);
/* Ends the current LLVM block, by going from a loop, or from none, to a head. */
void qc_enter_head(qc_region_builder *builder, const qc_loop *from, const qc_vertex *head);
/* Emits the ways into a loop that is replayed. */
void qc_prepare_replay(qc_region_builder *builder, const qc_vertex *head);
void qc_count_steps(const qc_region_builder *builder, unsigned count);

/* Ends the current LLVM block, by returning with PC at an offset in the code. The registers are in the wave.
 */
void qc_leave_at(const qc_region_builder *builder, uint64_t offset, qc_llvm status);
/* Ends the current LLVM block, so that the lower tiers go on from the current instruction. */
void qc_leave_to_retry(qc_region_builder *builder);
/* Ends the current LLVM block, by returning a fault at the current instruction. */
void qc_leave_faulted(qc_backing *backing, qc_llvm status);
/* Goes where the current instruction, which has been counted, sends control. `pc` is where a computed
 * jump goes, or the low word of where a branch does. */
void qc_follow_flow(qc_region_builder *builder, qc_llvm pc);

/* Ends the current LLVM block, by going on with another wave of the sweep, or else to `refused`. */
void qc_emit_next_turn(const qc_region_builder *builder, qc_llvm stop, qc_label refused);

/* Emits instructions from a head on, up to the next head or until control leaves. */
void qc_emit_block(qc_region_builder *builder, const qc_vertex *head);

#endif
