/* A sparse memory in which every address of every space exists and may be written. */
#ifndef QC_EVAL_MEMORY_H
#define QC_EVAL_MEMORY_H

#include <stdbool.h>

#include "base/arena.h"
#include "qcode/wave.h"

typedef struct qc_memory qc_memory;

/* With a seed of 0 the memory holds zeros, and otherwise a function of the seed, the space and the address.
 */
qc_memory *qc_memory_new(qc_arena *arena, uint64_t seed);
/* Forgets all that was written, and keeps the pages for reuse. Attach the memory again afterwards. */
void qc_memory_reset(qc_memory *memory, uint64_t seed);
/* Makes this the wave's memory: sets its host, with no `perform` hook, and clears its windows. */
void qc_memory_attach(qc_memory *memory, qc_wave *wave);

/* Little-endian values of 1 to 8 bytes. What is set counts as initial contents, not as a change. */
void qc_memory_set(qc_memory *memory, qc_space space, uint64_t address, unsigned size, uint64_t value);
uint64_t qc_memory_get(const qc_memory *memory, qc_space space, uint64_t address, unsigned size);

typedef struct {
    qc_space space;
    uint64_t address;
    uint8_t before, after;
} qc_memory_change;
typedef QC_LIST(qc_memory_change) qc_memory_changes;

/* The bytes that waves have changed, by space and then by address. */
qc_memory_changes qc_memory_changed(qc_arena *arena, const qc_memory *memory);
/* Whether two memories of one seed hold the same. If not, and `first` is not NULL, it gets the lowest byte
 * that differs, with a's value as `before` and b's as `after`. */
bool qc_memory_equal(const qc_memory *a, const qc_memory *b, qc_memory_change *first);

#endif
