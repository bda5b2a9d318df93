/* A wave's registers by name. */
#ifndef QC_API_REGISTERS_H
#define QC_API_REGISTERS_H

#include <stdbool.h>

#include "base/arena.h"
#include "qcode/hooks.h"

typedef QC_LIST(qc_register_change) qc_register_changes;

/* Returns whether there is such a register. */
bool qc_read_register(const qc_wave *wave, unsigned lanes, const char *name, unsigned lane, uint64_t *value);
qc_register_changes qc_compare_registers(qc_arena *arena, const qc_wave *before, const qc_wave *after,
                                         unsigned lanes);

#endif
