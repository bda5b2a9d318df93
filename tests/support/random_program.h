/* Seeded random programs, and waves and instructions to run them on. */
#ifndef QC_TESTS_SUPPORT_RANDOM_PROGRAM_H
#define QC_TESTS_SUPPORT_RANDOM_PROGRAM_H

#include "base/random.h"
#include "ir/program.h"

/* A well-formed program of about `size` operations of every kind, not simplified. Most of them reach a write.
 */
qc_program *test_random_program(qc_arena *arena, qc_random *random, unsigned lanes, unsigned size);
/* Fills the SGPRs, the state and the first 64 VGPRs, and zeroes the rest. The wave has no memory yet. */
void test_random_wave(qc_random *random, qc_wave *wave);
/* Operands that suit those programs and may overlap. One instruction in 32 has an operand that may fault. */
void test_random_instruction(qc_random *random, qc_instruction *instruction);
/* Whether two waves have the same registers and state. */
bool test_same_registers(const qc_wave *a, const qc_wave *b);

#endif
