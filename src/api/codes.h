/* The codes of a GPU. Modules with the same bytes share one, and with it what has been decoded and compiled.
 * A code outlives its last module for a while, since hosts load the same kernels again and again. */
#ifndef QC_API_CODES_H
#define QC_API_CODES_H

#include "emu/engine.h"

typedef struct qc_shared_code {
    qc_code *code;
    const qc_wave_engine *engine;
    size_t users;
    struct qc_shared_code *older; /* by when each was last taken */
} qc_shared_code;

/* All zeros is empty. */
typedef struct {
    qc_shared_code *newest;
} qc_codes;

qc_shared_code *qc_take_code(qc_codes *codes, qc_machine *machine, const qc_image *image,
                             qc_register_counts registers, const qc_wave_engine *engine);
/* Does not allocate, or wait for the compiler. */
void qc_release_code(qc_codes *codes, qc_shared_code *shared);
/* Waits for what is being compiled, and leaves the codes to whoever frees their arenas. */
void qc_forget_codes(qc_codes *codes);

#endif
