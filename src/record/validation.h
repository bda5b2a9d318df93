/* What the validator says of one function of LLVM IR and its machine code (docs/validate.md). */
#ifndef QC_RECORD_VALIDATION_H
#define QC_RECORD_VALIDATION_H

#include <jansson.h>

#include "record/verdict.h"

/* Some bits, under the name that a user knows them by. */
typedef struct {
    const char *name;
    uint64_t bits;
    const char *number; /* the same as a float in decimal, or NULL */
} qc_named_bits;

typedef QC_LIST(qc_named_bits) qc_named_bits_list;

typedef struct {
    unsigned lane;
    qc_named_bits_list inputs;    /* the IR's arguments and ids, EXEC, and the memory that is not 0 */
    qc_named_bits_list registers; /* those that the code starts with, and that matter */
    qc_named_bits expected; /* one value that the IR allows. Its name is NULL if it allows no store there */
    qc_named_bits actual;   /* what the emulator gave */
} qc_miscompile;

typedef struct {
    const char *function;
    qc_verdict_kind kind; /* QC_EQUIVALENT is correct, and QC_DIFFERENT miscompiled */
    qc_method method;
    const char *reason; /* NULL for correct, unless that says nothing of the code */
    qc_strings assumes;
    qc_miscompile *counterexample;
    double seconds; /* of processor time */
} qc_validation;

typedef QC_LIST(qc_validation) qc_validations;

const char *qc_validation_name(qc_verdict_kind kind);
void qc_pack_validation(qc_packer *packer, qc_validation *validation);
json_t *qc_json_validation(const qc_validation *validation);

#endif
