/* An instruction as a chain of handlers, each of which hands on what it does not take: one for the usual
 * modifiers and MODE, one that also knows the modifiers that compilers often use, and one for every case.
 * The chains for the two wave sizes share those of their handlers that loop over the wave. */
#ifndef QC_CODEGEN_LIBRARY_SPECIALISE_H
#define QC_CODEGEN_LIBRARY_SPECIALISE_H

#include "codegen/handler.h"
#include "lower/lower.h"

enum { QC_LONGEST_CHAIN = 3 };

typedef struct {
    const qc_program *programs[QC_LONGEST_CHAIN];
    qc_specialisation specialisations[QC_LONGEST_CHAIN]; /* the last has no premises */
    unsigned count;
} qc_chain;

/* `general` was lowered with nothing fixed. Links that would be the same as the next are left out. */
qc_chain qc_specialise(qc_arena *arena, const qc_subject *subject, qc_reading reading,
                       const qc_lowered *general);
/* Defines an instruction's chains for wave32 and wave64, of which one may be empty. The first handler of each
 * is its symbol, and is in a unit of full effort. The others are in one of less. */
void qc_add_chains(qc_unit *fast, qc_unit *behind, const char *const symbols[static 2],
                   const qc_chain chains[static 2]);

#endif
