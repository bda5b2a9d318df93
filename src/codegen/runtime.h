/* The slow paths that all native code shares. The JIT calls this program's copy, and a built library holds
 * its own. Each function that returns a status gives QC_DONE or a fault, which it records in the wave. */
#ifndef QC_CODEGEN_RUNTIME_H
#define QC_CODEGEN_RUNTIME_H

#include "ir/program.h"

/* An access's constants, packed for one register: `count` neighbouring values of `size` bytes, in each of
 * `lanes` lanes. */
typedef struct {
    uint8_t space, size, count, lanes;
} qc_access_shape;

/* `values` has a row of `lanes` elements for each of `count`. An element has 8 bytes if `size` is 8, and
 * otherwise 4. `mask` has a bit for each lane that takes part. In these three, `count` is 1. */
qc_status qc_runtime_load(qc_wave *wave, qc_access_shape shape, uint64_t mask, const uint64_t *addresses,
                          void *values);
qc_status qc_runtime_store(qc_wave *wave, qc_access_shape shape, uint64_t mask, const uint64_t *addresses,
                           const void *values);
/* Whether a store to one of the wave's own arrays would succeed. */
qc_status qc_runtime_check(qc_wave *wave, qc_access_shape shape, uint64_t mask, const uint64_t *addresses);

enum { QC_WIDEST_TRANSFER = 4 /* values for each lane */ };

/* What a group of split accesses (address.h) hands to the run time. */
typedef struct {
    uint32_t high[QC_MAX_LANES], low[QC_MAX_LANES];   /* `low` includes the displacement */
    uint64_t room[QC_WIDEST_TRANSFER * QC_MAX_LANES]; /* for values that need no place of their own */
    uint8_t *values;                                  /* laid out as for qc_runtime_load */
    qc_window *window; /* gets the window that was used, if that allows the access; or NULL */
} qc_transfer;

/* The group's constants, packed for one register. With one lane, it happens once if any lane takes part. */
typedef struct {
    qc_access_shape access;
    bool writing;
    bool speculative;    /* a lane that is not below the limit gives QC_FAULT_MEMORY, with no record */
    bool wraps;          /* from one value to the next, the low word moves on, and not the base */
    bool has_high_words; /* otherwise they are 0, and their row is not read */
} qc_transfer_shape;

qc_status qc_runtime_transfer(qc_wave *wave, qc_transfer *transfer, qc_transfer_shape shape, uint64_t mask,
                              uint64_t base, uint64_t limit);

/* One lane's atomic access. */
typedef struct {
    uint64_t old;
    void *word; /* NULL unless the access is to an aligned word of 4 or 8 bytes in the window */
    uint8_t *bytes[8];
} qc_atomic;

qc_status qc_runtime_begin_atomic(qc_wave *wave, qc_access_shape shape, uint32_t lane, uint64_t address,
                                  qc_atomic *atomic);
/* Writes `value` and returns 1 if the memory still holds `old`. Otherwise renews `old` and returns 0. */
uint32_t qc_runtime_end_atomic(qc_access_shape shape, uint64_t value, qc_atomic *atomic);

/* The rows of an operand that has `words` words: its VGPRs, or else `rows`, filled from it. */
const void *qc_runtime_rows(const qc_wave *wave, const qc_operand *operand, uint32_t words,
                            uint32_t (*rows)[QC_MAX_LANES]);

#define QC_RUNTIME_FUNCTIONS(FUNCTION)                                                                       \
    FUNCTION(qc_runtime_load)                                                                                \
    FUNCTION(qc_runtime_store)                                                                               \
    FUNCTION(qc_runtime_transfer)                                                                            \
    FUNCTION(qc_runtime_check)                                                                               \
    FUNCTION(qc_runtime_begin_atomic)                                                                        \
    FUNCTION(qc_runtime_end_atomic)                                                                          \
    FUNCTION(qc_runtime_rows)

#endif
