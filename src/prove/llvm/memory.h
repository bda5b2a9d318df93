/* Memory as one lane sees it. LLVM's memory model gives no meaning to a race between work-items, so both the
 * IR and the code are followed as if their lane were alone. */
#ifndef QC_PROVE_LLVM_MEMORY_H
#define QC_PROVE_LLVM_MEMORY_H

#include "base/map.h"
#include "ir/program.h"

/* Where a launch keeps a kernel's arguments and its dispatch packet, within QC_LL_LAUNCH_SIZE bytes. */
#define QC_LL_LAUNCH_ADDRESS ((uint64_t)0x7f00 << 32)
enum { QC_LL_PACKET_OFFSET = 1 << 20, QC_LL_LAUNCH_SIZE = 2 << 20 };
/* The bytes of each lane's scratch. */
enum { QC_LL_SCRATCH_SIZE = 1 << 16 };

typedef struct {
    uint64_t address;
    qc_term term;
} qc_ll_launch_word;

/* Memory at the start. Each word of the launch that is read is a variable, which is cheaper than a load. */
typedef struct {
    qc_terms *terms;
    qc_map by_address; /* to a qc_term */
    QC_LIST(qc_ll_launch_word) words;
} qc_ll_initial_memory;

/* Whether an address is a constant in the launch's memory. */
bool qc_ll_is_in_launch(const qc_terms *terms, qc_space space, qc_term address);
/* `width` is a whole number of bytes, as everywhere here. */
qc_term qc_ll_initial_value(qc_ll_initial_memory *memory, qc_space space, qc_term address, unsigned width);

/* `value` was at `address` before a store. Gives what is there after it. Both addresses are multiples of
 * `alignment` wherever the result matters. */
qc_term qc_ll_overlay(qc_terms *terms, const qc_access *store, qc_term address, qc_term value,
                      unsigned alignment);
/* 1 bit: whether two runs of bytes have one in common. */
qc_term qc_ll_overlap(qc_terms *terms, qc_term a, uint64_t a_size, qc_term b, uint64_t b_size);

typedef QC_LIST(qc_access) qc_ll_stores;
qc_term qc_ll_value_after(qc_ll_initial_memory *memory, const qc_ll_stores *stores, qc_space space,
                          qc_term address, unsigned width);

#endif
