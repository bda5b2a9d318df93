/* The fuzz targets. Each gives some bytes to one reader, aborts if a promise of that reader is broken, and
 * returns whether the bytes were accepted. The bytes are followed by a NUL and may be changed. */
#ifndef QC_FUZZ_TARGETS_H
#define QC_FUZZ_TARGETS_H

#include "base/diagnostic.h"

#define FUZZ_TARGETS(X)                                                                                      \
    X(pdf) X(manual) X(pseudocode) X(isa_file) X(page) X(c_dialect) X(decoder) X(loader) X(visa_assembly)

typedef bool fuzz_target(qc_arena *arena, char *bytes, size_t size, qc_diagnostics *diagnostics);

#define DECLARE_TARGET(name) fuzz_target fuzz_##name;
FUZZ_TARGETS(DECLARE_TARGET)

/* Runs a target on a copy of the bytes, and requires that a refusal has a reason. */
bool fuzz_run(fuzz_target *target, const void *bytes, size_t size);

#endif
