/* Decides whether two instructions do the same. "Equivalent" is only ever shown for all inputs, and
 * "different" only with a counterexample that has been replayed on both native handlers. */
#ifndef QC_PROVE_PROVE_H
#define QC_PROVE_PROVE_H

#include "eval/state.h"

typedef enum {
    QC_EQUIVALENT,
    QC_DIFFERENT,
    QC_UNKNOWN,
    QC_UNSUPPORTED,
    QC_ADDED,
    QC_REMOVED
} qc_verdict_kind;

/* An output on which the two sides part. */
typedef struct {
    const char *name;
    const char *values[2];
    qc_type types[2];
    QC_LIST(qc_place) writers[2]; /* the statements of each text that wrote it, on this input */
} qc_difference;

typedef struct {
    qc_named_values inputs; /* as qc_state_new takes them */
    QC_LIST(qc_type) input_types;
    qc_named_values outputs[2];
    QC_LIST(qc_difference) differences;
} qc_counterexample;

typedef struct {
    qc_verdict_kind kind;
    const char *method; /* "identical IR", "testing", "z3, floats uninterpreted", "z3"; or "none" */
    const char *reason; /* of a verdict that is unknown or unsupported */
    qc_strings assumes;
    const char *equal_when; /* a condition under which two that differ are proved to agree, or NULL */
    const qc_counterexample *counterexample;
    bool one_side_approximates; /* and qcode's value for that side need not be a card's */
} qc_verdict;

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
    bool in_bulk;                 /* no `equal_when`, less shrinking, and replay in the interpreter alone */
    unsigned milliseconds;        /* for each question to the solver; 0 is no limit */
    unsigned effort;              /* likewise, as Z3's rlimit */
} qc_prove_options;

/* Reports an error, and gives `unsupported`, for a text or an assumption that is faulty. */
qc_verdict qc_prove(qc_arena *arena, const qc_subject *a, const qc_subject *b,
                    const qc_prove_options *options, qc_diagnostics *diagnostics);
/* Reports those errors without proving anything, and a claim about a file in which neither side writes. */
bool qc_check_claim(const qc_subject *a, const qc_subject *b, const qc_prove_options *options,
                    qc_diagnostics *diagnostics);
/* The question for wave64, or else the narrowest common wave, as SMT-LIB 2, in the corrected reading if the
 * asked one has no program. */
bool qc_export_proof(const qc_subject *a, const qc_subject *b, const qc_prove_options *options, bool wave64,
                     qc_text *out, qc_diagnostics *diagnostics);
const char *qc_verdict_name(qc_verdict_kind kind);

#endif
