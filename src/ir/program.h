/* What one instruction does to a wave: its effects, as terms over the state before it.
 *
 * The accesses happen in order, each for all lanes whose guard is set, lowest lane first. Then the writes
 * happen, in order. A term reads registers as they were before any of this. */
#ifndef QC_IR_PROGRAM_H
#define QC_IR_PROGRAM_H

#include "base/text.h"
#include "ir/build.h"

/* What an access can reach: the spaces of qc_space, with the same numbers, and then the arrays of the wave
 * itself, by byte offset, for registers whose number is computed. */
typedef enum {
    QC_IN_GLOBAL = QC_SPACE_GLOBAL,
    QC_IN_LDS = QC_SPACE_LDS,
    QC_IN_SCRATCH = QC_SPACE_SCRATCH,
    QC_IN_GDS = QC_SPACE_GDS,
    QC_IN_SGPR,
    QC_IN_VGPR,
    QC_IN_HARDWARE,
    QC_ADDRESS_SPACE_COUNT
} qc_address_space;

typedef enum {
    QC_ACCESS_LOAD,   /* gives `loaded` its value. Loads come before all else that writes their store */
    QC_ACCESS_STORE,  /* writes `value` */
    QC_ACCESS_ATOMIC, /* lane by lane, in one indivisible step each: gives `loaded` its value, then writes
                         `value`, which may depend on it but not through another lane */
} qc_access_kind;

/* An access whose terms are all uniform happens once; otherwise once for each lane. Memory is little-endian,
 * and any alignment is allowed. Where the guard is clear, nothing is touched and no effect depends on
 * `loaded`. An access depends only on the `loaded` terms of earlier ones. */
typedef struct {
    qc_access_kind kind;
    qc_address_space store;
    qc_term guard, address;
    qc_term loaded; /* the QC_LOAD term, or QC_NO_TERM. In an atomic it is varying if any part is */
    qc_term value;  /* or QC_NO_TERM */
} qc_access;

/* A word of an operand, of state or of EVENT. A varying write needs a VGPR and a uniform one needs an SGPR,
 * as a uniform input does not take a VGPR: anything else but a constant is QC_FAULT_OPERAND. */
typedef struct {
    qc_location location;
    unsigned word;
    bool varying;
    qc_term guard, value;
} qc_write;

typedef struct {
    const char *name;
    qc_terms *terms;
    QC_LIST(qc_access) accesses;
    QC_LIST(qc_write) writes;
} qc_program;

const char *qc_address_space_name(qc_address_space store);
/* Every term that the program needs, operands first. */
qc_term_list qc_program_terms(qc_arena *arena, const qc_program *program);
/* Passes a program, and `extras` more terms of its table, through qc_rebuild. The program gets lists of its
 * own in `arena`, so a copy of it that shared them stays as it was. */
void qc_program_rewrite(qc_arena *arena, qc_program *program, qc_term *extra, size_t extras,
                        qc_replacer *replace, void *context);
/* A listing for people. It numbers terms afresh, so equal listings mean equal programs in any two tables. */
void qc_program_print(const qc_program *program, qc_text *out);
/* The operations that one lane performs, those inside calls included. */
size_t qc_program_size(const qc_program *program);

#endif
