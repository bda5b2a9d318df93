/* Looks for the smallest edit of an instruction's text under which a finding's check is proved to pass
 * (docs/errata.md). */
#ifndef QC_ERRATA_REPAIR_H
#define QC_ERRATA_REPAIR_H

#include "base/pool.h"
#include "errata/audit.h"

/* Each finding that an edit mends gets its `repair`, and that edit's line. The work is bounded by counts, and
 * not by the clock. `limits` gives those of the workers. Returns whether none was lost. */
bool qc_repair_all(qc_arena *arena, const qc_audit_plan *plan, qc_pool limits, qc_findings *findings);

#endif
