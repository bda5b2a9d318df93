/* The ranges of global memory that the caller has mapped. One thread may change them while others search. */
#ifndef QC_EMU_SCHEDULER_RANGES_H
#define QC_EMU_SCHEDULER_RANGES_H

#include <stdatomic.h>

#include "base/diagnostic.h"
#include "qcode/wave.h"

/* The emulator keeps a stretch of addresses for itself, where Linux puts nothing unasked. It has to lie below
 * bit 47, from which compilers extend the sign of PC. */
#define QC_IMAGE_ADDRESS UINT64_C(0x300000000000)
#define QC_KERNARG_ADDRESS UINT64_C(0x300100000000)
#define QC_PACKET_ADDRESS UINT64_C(0x300200000000)
#define QC_RESERVED_END UINT64_C(0x300300000000)

/* All zeros is empty. */
typedef struct {
    _Atomic uint64_t version;   /* odd during a change */
    _Atomic(qc_window *) items; /* sorted by address */
    _Atomic size_t count;
    size_t capacity;
} qc_ranges;

bool qc_add_range(qc_arena *arena, qc_ranges *ranges, qc_window range, qc_diagnostics *diagnostics);
bool qc_remove_range(qc_ranges *ranges, uint64_t base, qc_diagnostics *diagnostics);
/* The last range that starts at or below an address, and need not hold it; or all zeros. */
qc_window qc_range_below(const qc_ranges *ranges, uint64_t address);

#endif
