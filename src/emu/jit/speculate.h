/* Rewrites the exact terms of a segment into terms that are quick to run, in a table of their own:
 *
 * - What only active lanes can see is computed without regard to EXEC.
 * - In a full segment, EXEC is a constant.
 * - A speculative instruction takes its rare conditions to be clear, and leaves a check for each. Its loads
 *   take their addresses to be within their limits. Whoever runs the segment must retry it some other way if
 * one of these fails.
 * - Such an instruction also leaves a check for each guess: that a VGPR has a shape, so that arithmetic on it
 * is done on scalars (linear.h), or that a comparison is false in every lane.
 * - Divisions and roots that refine an estimate become the host's own (refinement.h).
 * - Undefined and opaque values become 0, as in the other tiers.
 * - Addresses are split (codegen/address.h), and 64-bit arithmetic on VGPRs is done in halves (halves.h). */
#ifndef QC_EMU_JIT_SPECULATE_H
#define QC_EMU_JIT_SPECULATE_H

#include "codegen/address.h"
#include "emu/jit/segment.h"

/* The lanes in which a term must be right. */
typedef enum { QC_WHOLE_WAVE, QC_ACTIVE_LANES, QC_LANE_SETS } qc_lane_set;

/* One instruction, in the new table. Its atomics come after its loads and stores. */
typedef struct {
    QC_LIST(qc_split_access) transfers;
    QC_LIST(qc_access) atomics;
    qc_term_list values; /* that it writes */
    qc_term_list checks; /* each must be clear. A varying one counts only in the active lanes */
} qc_fast_effects;

/* What is assumed of one instruction. All zeros is nothing. */
typedef struct {
    bool is_speculative;
    bool stays_linear;    /* where its operands have shapes, no lane carries unless lane 0 does */
    bool lanes_agree;     /* in its comparisons of such operands */
    bool stays_in_bounds; /* a uniform value that it compares with such an operand is above every lane's */
    bool mask_is_full;    /* that it writes, if that comes from such a comparison */
    bool mask_is_empty;   /* that it writes */
} qc_guesses;

typedef struct qc_speculator qc_speculator;

/* The segment is complete. `terms` is the new table, in which each of `pairs` (pairs.h) is one input of 64
 * bits. */
qc_speculator *qc_speculator_new(qc_arena *arena, const qc_segment *segment, const qc_cells *pairs,
                                 qc_terms *terms);
/* Takes the segment's instructions in their order. */
qc_fast_effects qc_rewrite_effects(qc_speculator *self, const qc_effects *effects, qc_guesses guesses);
/* Once all instructions are rewritten, takes out the checks that later ones imply, and makes others cheaper.
 */
void qc_simplify_checks(const qc_speculator *self, qc_fast_effects *fast);
/* Any term of the segment. It leaves no checks, and relies on those of the instructions so far. */
qc_term qc_rewrite_term(qc_speculator *self, qc_term term, qc_lane_set lanes);
/* Likewise, what the pair that starts at a VGPR holds at the segment's end. */
qc_term qc_rewrite_pair(qc_speculator *self, unsigned first, qc_lane_set lanes);

/* Whether a check makes sure that a VGPR starts with the shape that the segment expects. */
bool qc_has_checked_shape(const qc_speculator *self, unsigned vgpr);
/* The shape of a rewritten term, if it is sure to have one. */
qc_lane_shape qc_shape_of_result(const qc_speculator *self, qc_term result);

#endif
