/* What one instruction, or a sequence of them (sequence.h), does to a wave: its effects, as terms over the
 * state before it.
 *
 * The accesses happen in order, each for all lanes whose guard is set, lowest lane first. Then the writes
 * happen, in order. A term reads registers as they were before any of this. */
#ifndef QC_IR_PROGRAM_H
#define QC_IR_PROGRAM_H

#include "base/text.h"
#include "ir/build.h"

/* Besides memory, an access can reach the wave's own arrays, by byte offset, for a register whose number is
 * computed. Their numbers follow those of qc_space. They are not public, since a host never sees them. */
#define QC_SPACE_SGPR (QC_SPACE_COUNT + 0U)
#define QC_SPACE_VGPR (QC_SPACE_COUNT + 1U)
#define QC_SPACE_HARDWARE (QC_SPACE_COUNT + 2U)
#define QC_ALL_SPACES (QC_SPACE_COUNT + 3U)

/* Whether a space is memory, and not one of the wave's own arrays. */
static inline bool qc_is_memory(qc_space space) {
    return space < QC_SPACE_COUNT;
}

typedef enum {
    QC_ACCESS_LOAD,   /* gives `loaded` its value. */
    QC_ACCESS_STORE,  /* writes `value` */
    QC_ACCESS_ATOMIC, /* lane by lane, in one indivisible step each: gives `loaded` its value, then writes
                         `value`, which may depend on it but not through another lane */
} qc_access_kind;

/* An access whose terms are all uniform happens once; otherwise once for each lane. Memory is little-endian,
 * and any alignment is allowed. Where the guard is clear, nothing is touched, and no effect in that lane
 * depends on `loaded`, which other lanes see as 0. An access depends only on the `loaded` terms of earlier
 * ones.
 *
 * In one instruction, the loads of a space come before all that writes it. So their terms, which have the
 * serial number 0, stand for memory as it was at the start. In a sequence, each load has a serial number of
 * its own, and stands for whatever its access finds. */
typedef struct {
    qc_access_kind kind;
    qc_space space;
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

const char *qc_space_name(qc_space space);
/* The bytes that an access moves in each lane. */
unsigned qc_access_size(const qc_terms *terms, const qc_access *access);
/* Whether an access happens once for each lane, and not once in all. */
bool qc_access_is_varying(const qc_terms *terms, const qc_access *access);
/* What a load's term gives, if its access would find `found`: that, or 0 where the guard has kept it from
 * happening. `varying` is the term's. */
qc_term qc_loaded_where(qc_terms *terms, qc_term guard, qc_term found, bool varying);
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
