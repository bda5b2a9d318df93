/* What the prover says of two programs in one reading (docs/diff.md). */
#ifndef QC_RECORD_VERDICT_H
#define QC_RECORD_VERDICT_H

#include "base/diagnostic.h"
#include "base/pack.h"
#include "eval/name.h"
#include "isa/evidence.h"

typedef enum {
    QC_EQUIVALENT,
    QC_DIFFERENT,
    QC_UNKNOWN,
    QC_UNSUPPORTED,
    QC_ADDED,
    QC_REMOVED
} qc_verdict_kind;

/* From the cheapest to the dearest. */
typedef enum {
    QC_METHOD_NONE,
    QC_METHOD_IDENTICAL_IR,
    QC_METHOD_TESTING,
    QC_METHOD_DIAGRAMS,
    QC_METHOD_Z3_ABSTRACT, /* with float arithmetic and calls uninterpreted */
    QC_METHOD_Z3,
    QC_METHOD_CVC5,
    QC_METHOD_BITWUZLA,
    QC_METHOD_EVERY_INPUT,
} qc_method;

/* The conditions under which two that differ may be proved to agree. */
enum {
    QC_IGNORE_FLAGS = 1,
    QC_NO_NANS = 2,
    QC_NO_ZEROS = 4,
    QC_NO_DENORMALS = 8,
    QC_EXCHANGE_SOURCES = 16, /* S0 and S1 of the second program */
    QC_EXCHANGE_DATA = 32,    /* DATA and DATA2 */
    QC_ONLY_WAVE32 = 64,
};

/* A statement that wrote an output. */
typedef struct {
    unsigned line;    /* within its own text, from 1 */
    const char *text; /* on one line */
    qc_place place;   /* none once the record has been packed */
} qc_writer;
typedef QC_LIST(qc_writer) qc_writers;

/* An output on which the two sides part. Both values have its name. */
typedef struct {
    qc_state_value values[2];
    qc_writers writers[2]; /* on this input */
} qc_difference;

typedef struct {
    const char *name;
    uint64_t value;
} qc_resource_field;
typedef QC_LIST(qc_resource_field) qc_resource_fields;

typedef struct {
    qc_state_values inputs, outputs[2];
    QC_LIST(qc_difference) differences;
    const char *commands[2]; /* that replay each side, or NULL */
    qc_resource_fields
        resources[2]; /* where SBASE is a buffer resource, as each side reads it: those not 0 */
} qc_counterexample;

/* One reason why two instructions differ. */
typedef struct {
    const char *name;     /* short, and the same in all pairs that have it */
    const char *about;    /* what differs, in words */
    const char *sides[2]; /* what each side does about that, such as "clears it"; or NULL */
    bool is_ordinary;     /* it was seen to change a result on ordinary inputs */
    qc_counterexample
        *example; /* of the pair, on which this cause acts. NULL for a lone cause, and for a few others */
} qc_cause;
typedef QC_LIST(qc_cause) qc_causes;

typedef struct {
    qc_verdict_kind kind;
    qc_method method;
    const char *reason; /* of a verdict that is unknown or unsupported */
    qc_strings assumes;
    qc_grounds *evidence; /* the weakest of the instructions that were compared; or NULL */
    unsigned equal_when;  /* the conditions under which the two are proved to agree, or 0 */
    qc_counterexample *counterexample;
    bool one_side_approximates; /* and qcode's value for that side need not be a card's */
    qc_causes causes;           /* of a difference, if they were sought: those that are ordinary first */
    bool has_all_causes;        /* the two are proved equal once those are removed */
} qc_verdict;

const char *qc_verdict_name(qc_verdict_kind kind);
const char *qc_method_name(qc_method method);
/* NULL for none. */
const char *qc_conditions_text(qc_arena *arena, unsigned conditions);

/* Puts the ordinary ones first, and otherwise goes by their names. */
void qc_sort_causes(qc_causes *causes);

/* The verdict on the same two, with their sides exchanged. */
qc_verdict qc_reversed_verdict(qc_arena *arena, qc_verdict verdict);

/* Keeps the weaker of these grounds and the verdict's own. */
void qc_add_evidence(qc_arena *arena, qc_verdict *verdict, qc_grounds grounds);

void qc_pack_verdict(qc_packer *packer, qc_verdict *verdict);

#endif
