/* Proves two instructions or sequences equivalent or finds an input on which they differ, and compares whole
 * ISAs, as `qcode prove` and `qcode diff` do. docs/diff.md explains the verdicts.
 *
 *     qc_session *session = qc_session_new();
 *     const qc_isa *isa = qc_open_isa(session, "core-rdna4", NULL);
 *     const qc_subject *shift = qc_open_instruction(session, isa, "V_LSHLREV_B32");
 *     const qc_subject *mine = qc_open_text(session, isa, "mine.qc", "D0.u32 = S1.u32 << S0.u32");
 *     const qc_proof *proof = qc_prove_pair(session, shift, mine, NULL);
 *     if (proof && proof->verdict == QC_PROOF_DIFFERENT)
 *         printf("%s differs\n", proof->basis->counterexample->differences[0]);
 *     qc_proof_options options = {.assume = "S0.u32 < 32U"};
 *     proof = qc_prove_pair(session, shift, mine, &options);
 *     puts(proof ? qc_proof_verdict_name(proof->verdict) : qc_session_error(session));
 *     qc_session_free(session);
 *
 * It prints:
 *
 *     D0 differs
 *     equivalent
 *
 * No call forks. A diff starts a program of qcode's, which uses every core. */
#ifndef QCODE_PROVE_H
#define QCODE_PROVE_H

#include "qcode/eval.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    QC_PROOF_UNKNOWN,     /* see the reason */
    QC_PROOF_EQUIVALENT,  /* for all inputs, under what it assumes */
    QC_PROOF_DIFFERENT,   /* see the counterexample */
    QC_PROOF_UNSUPPORTED, /* see the reason */
    QC_PROOF_ADDED,       /* in a diff: only the second ISA has it */
    QC_PROOF_REMOVED      /* in a diff: only the first ISA has it */
} qc_proof_verdict;

/* The word that the command line uses, such as "equivalent". */
QC_PUBLIC const char *qc_proof_verdict_name(qc_proof_verdict verdict);

typedef struct {
    const qc_eval_input *inputs;      /* qc_eval takes them as they are, with the reading's `flags` */
    const qc_eval_output *outputs[2]; /* of each side */
    const char *const *differences;   /* the names of the outputs on which the two part */
    uint32_t input_count, output_counts[2], difference_count;
} qc_proof_counterexample;

/* One reason why two instructions differ. */
typedef struct {
    const char *name;     /* short, and the same in all pairs that have it, such as "other-half" */
    const char *about;    /* what differs, in words */
    const char *sides[2]; /* what each side does about that, such as "clears it"; or NULL */
    int is_ordinary;      /* it was seen to change a result on ordinary inputs */
} qc_proof_cause;

/* The verdict on one reading of the two. */
typedef struct {
    qc_proof_verdict verdict;
    uint32_t flags;         /* QC_AS_PRINTED, or 0 for the corrected reading */
    const char *method;     /* "identical IR", "testing", "z3"...; or "none" */
    const char *reason;     /* why it is unknown or unsupported; or NULL */
    const char *equal_when; /* a condition under which two that differ are proved to agree; or NULL */
    const qc_proof_counterexample *counterexample; /* or NULL */
    const char *const *assumes;
    uint32_t assumption_count;
    const char *evidence;        /* the weaker of the instructions', as qc_evidence_name gives it; or NULL */
    const char *evidence_reason; /* why that is below "printed"; or NULL */
    const qc_proof_cause
        *causes; /* in the `basis` of two instructions that differ, unless there is an `assume` */
    uint32_t cause_count;
    int causes_complete; /* they are proved to be all */
} qc_proof_reading;

typedef struct {
    const char *a, *b; /* the names; NULL for a side that is missing */
    /* Different if either reading is, or else unknown if either is, or else that of the reading that runs. */
    qc_proof_verdict verdict;
    const qc_proof_reading *basis;     /* the one of the next two that has that verdict */
    const qc_proof_reading *printed;   /* NULL if both sides are the caller's texts */
    const qc_proof_reading *corrected; /* NULL if it could give no other verdict than `printed` */
    const char *report;                /* all of it in words, as `qcode prove` prints it */
} qc_proof;

/* Zero is the default of every member. */
typedef struct {
    const char *assume; /* for a pair: compare only the inputs for which this expression holds */
    double timeout;     /* seconds for each question to the solver: 20 by default, and none if negative */
    uint32_t jobs;      /* for a diff: the processes to use, by default one for each core */
    int solver_only;    /* no testing, and no shortcut for identical programs */
    int isolated; /* for a pair: prove it in such a program, which is killed if it overruns its time or 3 GiB
                   */
} qc_proof_options;

/* `options` may be NULL. */
QC_PUBLIC const qc_proof *qc_prove_pair(qc_session *session, const qc_subject *a, const qc_subject *b,
                                        const qc_proof_options *options);

typedef struct {
    const qc_proof *proofs; /* in the order of the first ISA, and then what the second adds */
    uint32_t count;
} qc_proof_list;

/* Pairs the instructions of two ISAs, and compares each pair. `options` may be NULL. */
QC_PUBLIC const qc_proof_list *qc_diff_isas(qc_session *session, const qc_isa *a, const qc_isa *b,
                                            const qc_proof_options *options);

/* ---- Sequences of assembly: docs/sequences.md ---- */

typedef struct {
    const char *name; /* for messages; or NULL */
    const char *text;
    const char *gpu;      /* or an ISA. NULL is the text's .amdgcn_target, or else the first side's GPU */
    const char *function; /* the label to start at, or NULL for the first instruction */
} qc_assembly;

/* Zero is the default of every member. The texts are spelt as the command's options are. */
typedef struct {
    const char *outputs; /* such as "v2,vcc,lds": by default, all that either side writes */
    const char *assume;  /* such as "v1.u32 < 32U" */
    const char *mode;    /* a number or "any": by default 0x3f0 */
    const char *corpus;  /* a folder, as for qc_open_isa */
    double timeout;      /* seconds for the whole proof: 20 by default, and none if negative */
    uint32_t lanes;      /* by default, the narrowest wave for which both sides assemble */
    uint32_t unroll;     /* turns of a loop that depends on the inputs: 32 by default */
    int any_nan, solver_only;
} qc_sequence_options;

/* A register or a word of memory; or "ends", which says how the code does. */
typedef struct {
    const char *name;      /* such as "v2", "exec" or "lds[0x10]" */
    const char *text;      /* of "ends", and otherwise NULL */
    const uint64_t *lanes; /* one value for all lanes, or one for each */
    uint32_t lane_count;
} qc_named_lanes;

typedef struct {
    const qc_named_lanes *inputs;     /* all else is 0 */
    const qc_named_lanes *outputs[2]; /* those that differ, on each side */
    uint32_t input_count, output_count;
    /* The instruction at which each side parts from the other, or NULL; and its line, or 0. */
    const char *parts_at[2];
    uint32_t lines[2];
} qc_sequence_counterexample;

typedef struct {
    qc_proof_verdict verdict;
    const char *method, *reason;                      /* as in a qc_proof_reading */
    const qc_sequence_counterexample *counterexample; /* or NULL */
    const char *const *assumes;
    uint32_t assumption_count;
    const char *evidence, *evidence_reason; /* as in a qc_proof_reading */
    const char *report;                     /* all of it in words, as `qcode prove` prints it */
} qc_sequence_proof;

/* `options` may be NULL. It starts a program of qcode's to assemble, and may start other solvers. */
QC_PUBLIC const qc_sequence_proof *qc_prove_assembly(qc_session *session, const qc_assembly *a,
                                                     const qc_assembly *b,
                                                     const qc_sequence_options *options);

#ifdef __cplusplus
}
#endif

#endif
