/* From the name that a user typed to one kernel, among those of several translation units. */
#ifndef QC_EMU_LOADER_KERNEL_CHOICE_H
#define QC_EMU_LOADER_KERNEL_CHOICE_H

#include "emu/loader/image.h"

typedef struct {
    const char *symbol;
    size_t unit;            /* from 0 */
    bool is_automatic;      /* an init or fini kernel, which only its symbol chooses */
    const qc_symbol *place; /* of its descriptor, or of bare code */
} qc_kernel_name;
typedef QC_LIST(qc_kernel_name) qc_kernel_names;

/* `typed` is as for qc_match_name, and "@2" after it means the second unit. NULL means the only kernel. If no
 * kernel or several fit, it returns NULL, and the error lists the candidates. */
const qc_kernel_name *qc_choose_kernel(qc_arena *arena, const char *path, const qc_kernel_names *kernels,
                                       const char *typed, qc_diagnostics *diagnostics);

#endif
