/* What the prover says of two pieces of assembly (docs/sequences.md). */
#ifndef QC_RECORD_SEQUENCE_VERDICT_H
#define QC_RECORD_SEQUENCE_VERDICT_H

#include "record/verdict.h"

/* A register, a word of memory, or how the code ends. */
typedef struct {
    const char *name;    /* such as "v2", "exec", "lds[0x10]" or "ends" */
    const char *text;    /* in place of a number, or NULL */
    qc_type type;        /* by which it is best shown, or none */
    unsigned count;      /* 1 if all lanes have one value. Otherwise, the lanes from here on have 0 */
    unsigned wave_lanes; /* of the wave, if they have different values; otherwise 0 */
    uint64_t lanes[QC_MAX_LANES];
} qc_wave_value;
typedef QC_LIST(qc_wave_value) qc_wave_values;

typedef struct {
    qc_wave_value values[2];
    bool has_lane;
    unsigned lane; /* the lowest in which they differ */
} qc_wave_difference;

/* An instruction in a file. */
typedef struct {
    const char *text; /* its line, or else its opcode. NULL for no instruction */
    unsigned line;    /* 0 if it is not known */
    uint64_t offset;
} qc_code_place;

typedef struct {
    qc_wave_values inputs; /* all else is 0 */
    QC_LIST(qc_wave_difference) differences;
    qc_code_place parts_at[2]; /* on the way to the first difference */
} qc_sequence_example;

typedef struct {
    const char *names[2];
    qc_verdict verdict; /* which has no counterexample of its own kind */
    qc_sequence_example *example;
    const char *script; /* the question in SMT-LIB, if that was asked for */
    const char *error;  /* why the question is a faulty one, or NULL */
} qc_sequence_verdict;

/* One lane's number in hex, or the value's text. */
const char *qc_wave_value_text(qc_arena *arena, const qc_wave_value *value, unsigned lane);
/* The floats in one lane, lowest first, or NULL if the type is no float. */
const char *qc_wave_value_floats(qc_arena *arena, const qc_wave_value *value, unsigned lane);

void qc_pack_sequence_verdict(qc_packer *packer, qc_sequence_verdict *verdict);

#endif
