/* A region's loads and stores. The lower tiers note how the lanes' addresses lie, and the region has a quick
 * way, behind one range check, for each pattern that they saw. Any other goes through qc_region_transfer. */
#ifndef QC_EMU_JIT_TRANSFER_H
#define QC_EMU_JIT_TRANSFER_H

#include "codegen/emitter.h"
#include "emu/jit/runtime.h"
#include "emu/jit/segment.h"

typedef struct {
    qc_emitter *emitter;
    qc_llvm context; /* the qc_region_context */
    const qc_profile *profile;
    unsigned slot;   /* any number; the fewer accesses share one, the better */
    qc_label failed; /* for a fault, or for a speculative load that was wrong */
} qc_transfer_setting;

/* Makes the first of some loads or stores, and the neighbours that can go with it. Returns how many it made.
 */
size_t qc_emit_transfers(const qc_transfer_setting *setting, const qc_split_access *accesses, size_t count);

#endif
