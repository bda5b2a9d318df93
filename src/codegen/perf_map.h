/* Names generated code for Linux's perf, which reads /tmp/perf-PID.map. */
#ifndef QC_CODEGEN_PERF_MAP_H
#define QC_CODEGEN_PERF_MAP_H

#include "codegen/target.h"

/* Whether QCODE_PERF_MAP asks for the file. */
bool qc_wants_perf_map(void);
/* Adds the functions of an object whose `symbol` has been linked at `address`. Failures are silent. */
void qc_add_to_perf_map(qc_object object, const char *symbol, uintptr_t address, const char *name);

#endif
