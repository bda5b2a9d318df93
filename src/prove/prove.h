/* Decides whether two instructions do the same. "Equivalent" is only ever shown for all inputs, and
 * "different" only with a counterexample that has been replayed on both sides. */
#ifndef QC_PROVE_PROVE_H
#define QC_PROVE_PROVE_H

#include "base/interrupt.h"
#include "eval/state.h"
#include "record/verdict.h"

/* Modifiers at the values that one line of assembly gives them. */
typedef struct {
    bool has[QC_LOCATION_COUNT];
    uint32_t values[QC_LOCATION_COUNT];
} qc_given_modifiers;

typedef struct {
    qc_reading reading;
    /* It holds in every active lane, and is in the names of the first subject that has them all. May be NULL.
     */
    qc_expression *assumption;
    qc_given_modifiers given;
    bool open[QC_LOCATION_COUNT]; /* modifiers to compare at every value, not just their defaults */
    bool any_ieee_mode;           /* do not assume MODE.IEEE where one side lacks the bit */
    bool solver_only;             /* no testing, and no shortcut for identical programs */
    bool brief;                   /* do not look for `equal_when`, or shrink the counterexample */
    bool ignore_flags;            /* do not ask about the exception flags */
    bool in_batch;                /* one of many: less shrinking, no native replay, and diagrams before Z3 */
    bool in_bulk;                 /* likewise, and with no `equal_when` */
    bool finds_causes;     /* for prove/compare.h: of two instructions, unless there is an assumption */
    unsigned milliseconds; /* for each question to the solver; 0 is no limit */
    unsigned effort;       /* likewise, as Z3's rlimit */
    /* Proves in worker processes (base/pool.h), which are killed if the solver overruns its time or takes too
     * much memory. Without it nothing forks, and a question is ended only by interrupting the solver. */
    bool forks;
    const qc_interrupt *interrupt; /* or NULL. Cancelling it ends the solver's questions, unless it forks */
    const qc_state_values
        *likely_inputs; /* to try first, such as another reading's counterexample; or NULL */
    qc_map *answers;    /* the solver's, empty at first, for proofs with the same limits to share; or NULL */
} qc_prove_options;

/* One for each wave size that is proved, narrowest first. */
typedef struct {
    const struct qc_miter *items[2];
    size_t count;
} qc_miters;

/* Makes expressions, all of which must hold, the options' assumption. `path` names them in diagnostics. */
bool qc_read_assumptions(qc_arena *arena, const char *path, const qc_strings *expressions,
                         qc_prove_options *options, qc_diagnostics *diagnostics);

/* Reports an error, and gives `unsupported`, for a text or an assumption that is faulty. */
qc_verdict qc_prove(qc_arena *arena, const qc_subject *a, const qc_subject *b,
                    const qc_prove_options *options, qc_diagnostics *diagnostics);
/* The same, and gives the miters (prove/miter.h), for further questions about two that differ. */
qc_verdict qc_prove_keeping(qc_arena *arena, const qc_subject *a, const qc_subject *b,
                            const qc_prove_options *options, qc_miters *miters, qc_diagnostics *diagnostics);
/* Reports those errors without proving anything, and a claim about a file in which neither side writes. */
bool qc_check_claim(const qc_subject *a, const qc_subject *b, const qc_prove_options *options,
                    qc_diagnostics *diagnostics);
/* The question for wave64, or else the narrowest common wave, as SMT-LIB 2, in the corrected reading if the
 * asked one has no program. */
bool qc_export_proof(const qc_subject *a, const qc_subject *b, const qc_prove_options *options, bool wave64,
                     qc_text *out, qc_diagnostics *diagnostics);

#endif
