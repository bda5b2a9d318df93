/* Decides whether two pieces of assembly do the same (docs/sequences.md). "Equivalent" is only ever shown for
 * all inputs, and "different" only with a counterexample that has been replayed on the emulator. */
#ifndef QC_PROVE_PAIR_PAIR_H
#define QC_PROVE_PAIR_PAIR_H

#include "base/interrupt.h"
#include "isa/isa.h"
#include "record/sequence_verdict.h"

typedef struct {
    const char *path, *text;
    const qc_isa *isa;
    const char *gpu;      /* of that ISA, to assemble for if the text names none; or NULL for the ISA's own */
    const char *function; /* the label to start at, or NULL for the first instruction */
} qc_assembly_side;

/* Gives a side that has no `gpu` the one that its text states, or else the first side's. */
bool qc_choose_gpu(qc_assembly_side sides[2], unsigned side, qc_diagnostics *diagnostics);

enum { QC_MOST_UNROLL = 100000 };

/* All zeros is the default, with no limit on time. */
typedef struct {
    unsigned lanes;         /* 0 is the narrowest wave for which both sides assemble */
    const char *outputs;    /* a list as in asm/registers.h, or NULL for all that either side writes */
    qc_strings assumptions; /* expressions over the registers at the start */
    const char *mode;       /* a number or "any", or NULL for QC_DEFAULT_MODE */
    bool any_nan;
    unsigned unroll;
    unsigned milliseconds; /* for the whole question */
    bool solver_only;
    bool writes_script;
    /* As in qc_prove_options. */
    bool forks;
    const qc_interrupt *interrupt;
} qc_pair_options;

/* NULL, with a diagnostic, for a text or an option that is faulty. */
qc_sequence_verdict *qc_prove_sequences(qc_arena *arena, const qc_assembly_side sides[2],
                                        const qc_pair_options *options, qc_diagnostics *diagnostics);

#endif
