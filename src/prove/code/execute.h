/* Runs machine code on terms. Paths part at a branch and are merged where they meet again, and loops are
 * unrolled.
 *
 *   qc_sequence *sequence = qc_sequence_new(arena, terms);
 *   qc_sequence_set(sequence, QC_CELL_MODE, qc_constant(terms, 32, QC_DEFAULT_MODE));
 *   qc_execution run = qc_execute(sequence, &routine, (qc_execute_options){0});
 *   qc_term v0 = qc_sequence_value(sequence, 0);
 *
 * A claim about the result holds only once each of the run's stops is shown never to be reached. */
#ifndef QC_PROVE_CODE_EXECUTE_H
#define QC_PROVE_CODE_EXECUTE_H

#include "base/budget.h"
#include "ir/sequence.h"
#include "prove/code/routine.h"

enum { QC_DEFAULT_UNROLL = 32 };

typedef struct {
    /* How often a loop may go round while its end depends on the inputs; 0 is the default. Turns that are
     * sure to happen are not counted. */
    unsigned unroll;
    qc_budget budget;
} qc_execute_options;

/* A place past which some paths are not followed. */
typedef struct {
    qc_term reached; /* 1 bit, uniform */
    /* A bound on loops, size or time is the cause. Otherwise the instruction has no meaning in one wave
     * alone: it is undefined, traps, faults, waits at a barrier, needs the host or reads the clock. */
    bool is_limit;
    uint64_t offset;
    const char *reason; /* in words, with the instruction's name */
} qc_stop;

typedef struct {
    /* These are uniform. */
    qc_term finishes; /* 1 bit: no stop is reached. The rest, and the sequence, mean nothing elsewhere */
    qc_term exit;     /* 2 bits: a qc_routine_exit */
    qc_term target;   /* 64 bits: where QC_EXIT_JUMPS goes, and otherwise 0 */
    QC_LIST(qc_stop) stops;
    bool written[QC_CELL_COUNT];  /* on some path, if only with the value that it had */
    qc_map floats;                /* for contents.h */
    qc_strings approximate;       /* the opcodes whose results need not be a card's */
    QC_LIST(qc_grounds) evidence; /* of each instruction that has run */
    qc_strings assumptions;       /* that the instructions' meanings rest on */
} qc_execution;

/* The sequence has the state at the start, and is left with that at the end. Its log then has the accesses of
 * all paths, each under its path's condition, for qc_forward_stores. The code is at QC_ROUTINE_ADDRESS.
 *
 * MODE may be any term, but a constant is much faster. On CDNA its VSKIP and GPR_IDX_EN should be known. All
 * is made in the sequence's arena. */
qc_execution qc_execute(qc_sequence *sequence, const qc_routine *routine, qc_execute_options options);

#endif
