/* Checks a sequence against the same instructions, stepped one at a time by the reference interpreter. */
#ifndef QC_TESTS_SUPPORT_JOINED_H
#define QC_TESTS_SUPPORT_JOINED_H

#include "eval/memory.h"
#include "ir/sequence.h"

/* A term of the sequence, and the value that stepping has given it. */
typedef struct {
    const char *name;
    qc_term term;
    uint64_t value;
} test_claim;

typedef struct {
    qc_arena *arena;
    const char *name; /* for a report */
    qc_sequence *sequence;
    qc_wave *start, *stepped;
    uint64_t memory_seed;
    qc_memory *memory; /* of `stepped` */
    QC_LIST(test_claim) claims;
    bool faulted; /* the last instruction did, so that only the claims are compared */
} test_joined;

/* Starts an empty sequence, and a wave to step, from some registers and a memory that is full of random
 * bytes. */
test_joined test_start_joined(qc_arena *arena, const char *name, const qc_wave *start, unsigned lanes,
                              uint64_t memory_seed);
/* Claims what stepping gave for the instruction that was just joined. */
void test_claim_step(test_joined *self, const qc_effects *effects, qc_status status);

/* These fail the test unless the sequence's program leaves what stepping left: when it is interpreted, when
 * it is interpreted with its stores forwarded, and as native code. */
void test_check_joined(const test_joined *self);
void test_check_forwarded(const test_joined *self);
void test_check_compiled(const test_joined *self, const char *cpu, bool optimised);

#endif
