/* One lane's access to memory, through a wave's windows. An access is of 1 to 8 bytes and may straddle
 * windows. */
#ifndef QC_EVAL_ACCESS_H
#define QC_EVAL_ACCESS_H

#include "ir/program.h"

/* The bytes of one of the wave's own arrays. NULL if they are beyond it, or the store is not one. */
uint8_t *qc_access_in_wave(qc_wave *wave, qc_space space, uint64_t address, unsigned size);
/* Finds the host address of each byte. Returns false if one is in no window, or in one that may not be
 * written when `writing` is set. */
bool qc_access_locate(qc_wave *wave, qc_space space, uint64_t address, unsigned size, bool writing,
                      uint8_t **bytes);
/* Whether an atomic on these located bytes faults: see the wave's `unaligned_atomics`. */
bool qc_access_is_misaligned(const qc_wave *wave, qc_space space, uint64_t address, unsigned size,
                             uint8_t *const *bytes);
uint64_t qc_access_read(uint8_t *const *bytes, unsigned size);
void qc_access_write(uint8_t *const *bytes, unsigned size, uint64_t value);
/* Writes `value` unless the bytes no longer hold `expected`. Indivisible where the host's bytes are aligned.
 */
bool qc_access_exchange(uint8_t *const *bytes, unsigned size, uint64_t expected, uint64_t value);

#endif
