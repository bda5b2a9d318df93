/* Decides whether machine code refines the LLVM IR that it was compiled from (docs/validate.md). "Correct" is
 * only ever shown for all inputs, and "miscompiled" only with an input that has been replayed on the
 * emulator, and at which the IR surely does not allow what the code does. */
#ifndef QC_PROVE_LLVM_VALIDATE_H
#define QC_PROVE_LLVM_VALIDATE_H

#include "isa/isa.h"
#include "prove/llvm/module.h"
#include "record/validation.h"

typedef struct {
    const qc_ll_module *module;
    qc_ll_code code;
    const qc_isa *isa;
    const qc_targets *targets;
    qc_llc llc;            /* how the code was compiled, and the function that is wanted */
    unsigned lanes;        /* of a function that states none; 0 is the ISA's narrowest */
    unsigned milliseconds; /* for each function; 0 is no limit */
    unsigned jobs;         /* worker processes; 0 is one for each processor */
    /* Called as the functions end. May be NULL. */
    void (*progress)(void *context, size_t ended, size_t total);
    void *context;
} qc_validate_options;

/* Reports an error if the file defines no function, or not the one that is wanted. */
bool qc_ll_check_functions(const qc_ll_module *module, const char *wanted, qc_diagnostics *diagnostics);
/* The wave size of the file's first function, which its assembly must be read with. */
unsigned qc_ll_lanes_of_file(const qc_validate_options *options);
/* A verdict for each function, or for the wanted one, in the file's order. It forks, as base/pool.h does. */
qc_validations qc_validate(qc_arena *arena, const qc_validate_options *options, qc_diagnostics *diagnostics);

#endif
