/* Loaded code objects, as queues need them. The caller holds the lock. */
#ifndef QC_HSA_EXECUTABLES_H
#define QC_HSA_EXECUTABLES_H

#include "hsa/runtime.h"

typedef struct qc_hsa_code qc_hsa_code;

/* A symbol's handle points to one of these. */
typedef struct {
    qc_data_symbol data;
    char *kernel; /* the name of the kernel that it describes, or NULL for a variable */
    qc_hsa_code *code;
} qc_hsa_symbol;

struct qc_hsa_code {
    qc_module *module;
    char *base;
    qc_hsa_symbol *symbols; /* by their addresses */
    size_t symbol_count;
    unsigned users; /* its executable, and the launches under way */
    qc_hsa_code *next;
};

/* The kernel whose descriptor is at an address, or NULL. */
const qc_hsa_symbol *qc_hsa_find_kernel(uint64_t address);
/* Unloads the code if that was its last user. */
void qc_hsa_release_code(qc_hsa_code *code);

#endif
