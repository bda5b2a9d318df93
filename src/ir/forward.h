/* Store forwarding: what a load gives, as terms over the stores before it and over memory as it was at the
 * start. Any two lanes, and any two accesses, may overlap in any of their bytes. */
#ifndef QC_IR_FORWARD_H
#define QC_IR_FORWARD_H

#include "ir/program.h"

/* `value` was at `address` before a store. Gives what is there after it, were the lane alone in the wave. */
qc_term qc_overlay_store(qc_terms *terms, const qc_access *store, qc_term address, qc_term value);

/* Rewrites a sequence's program, and `extras` more terms of its table, so that every load is of memory as it
 * was at the start. A solver then reads the terms exactly. Afterwards the accesses are those loads, which
 * have no guards, and then a store for each store or atomic. A load costs some terms for each lane of each
 * store before it. The program gets lists of its own in `arena`. */
void qc_forward_stores(qc_arena *arena, qc_program *program, qc_term *extra, size_t extras);

/* The 8, 16, 32 or 64 bits at an address once a program that has been through qc_forward_stores has run. */
qc_term qc_memory_after(const qc_program *program, qc_space space, qc_term address, unsigned width);

/* A bit that is set in some lane if two such programs, of one table, leave different bytes in a space. */
qc_term qc_memories_differ(const qc_program *a, const qc_program *b, qc_space space);
/* One that is set whenever that is, and perhaps elsewhere. It looks at two lanes, so it is far smaller. */
qc_term qc_memories_may_differ(const qc_program *a, const qc_program *b, qc_space space);

#endif
