/* A piece of assembly as a routine, with the line that each instruction came from. */
#ifndef QC_PROVE_PAIR_LISTING_H
#define QC_PROVE_PAIR_LISTING_H

#include "prove/code/routine.h"
#include "prove/pair/pair.h"

typedef struct {
    const char *path, *text;
    qc_routine routine;
} qc_assembled;

/* The wave size that a text states, or 0. */
unsigned qc_stated_lanes(qc_arena *arena, const char *text);
/* Its machine lasts as long as the arena. That of `other`, which may be NULL, is used if it fits. */
bool qc_read_listing(qc_arena *arena, const qc_assembly_side *side, unsigned lanes, bool forks,
                     const qc_assembled *other, qc_assembled *listing, qc_diagnostics *diagnostics);
qc_code_place qc_place_in_listing(qc_arena *arena, const qc_assembled *listing, uint64_t offset);

#endif
