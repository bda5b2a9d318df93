/* Which of a compiled file's code objects to load: for one GPU, that of each translation unit. */
#ifndef QC_EMU_LOADER_UNITS_H
#define QC_EMU_LOADER_UNITS_H

#include "emu/loader/image.h"
#include "isa/isa.h"

typedef struct {
    const char *path;
    const void *bytes; /* of a compiled file. They are needed only for the call */
    size_t size;
    const qc_targets *targets;
    const char *name;  /* what the user asked for: an ISA, "gfx942" or "gfx942:xnack+"; or NULL */
    const qc_isa *isa; /* the ISA of that name, or NULL */
    uint64_t address;  /* of each image */
    bool may_be_data;  /* a file that is itself a code object may have only variables */
} qc_unit_request;

/* Empty on failure. A file that is itself a code object is loaded whatever GPU it is for. */
qc_images qc_load_units(qc_arena *arena, const qc_unit_request *request, qc_diagnostics *diagnostics);

/* The GPUs that a compiled file has code for, such as "gfx942:xnack-", each once. Empty on failure. */
qc_strings qc_gpus_of_file(qc_arena *arena, const qc_targets *targets, const char *path, const void *bytes,
                           size_t size, qc_diagnostics *diagnostics);

#endif
