/* Runs the lane-local arithmetic of a segment in a loop over strips of the wave. A strip is a few host
 * vectors, so its values fit the host's registers, and LLVM compiles it once. Strips with no active lane are
 * skipped. */
#ifndef QC_EMU_JIT_STRIPS_H
#define QC_EMU_JIT_STRIPS_H

#include "codegen/emitter.h"

typedef struct {
    qc_term term;
    bool is_check;
} qc_strip_step;

typedef struct {
    qc_term value; /* in an inactive lane it is what the row held, or does not matter */
    qc_llvm row;
    bool is_restored; /* if a check fails */
} qc_strip_write;

typedef struct {
    qc_term active;
    QC_LIST(qc_strip_step) steps; /* the varying checks, among values in the best order to emit them */
    QC_LIST(qc_strip_write) writes;
    qc_term_list later; /* that code after the loop needs. A varying one is right in the active lanes */
    bool diverges;      /* many strips may have no active lane */
} qc_strip_plan;

/* How many lanes a strip should have; or 0 if the work is better done for the whole wave at once. */
unsigned qc_strip_lanes(const qc_emitter *emitter, const qc_strip_plan *plan);
/* Makes the writes and binds the later terms. If a check is set, it undoes the writes and goes to `retry`,
 * which may be NULL if there are no checks. Afterwards the emitter must not read a VGPR. */
void qc_emit_strips(qc_emitter *emitter, const qc_strip_plan *plan, unsigned lanes, qc_label retry);

#endif
