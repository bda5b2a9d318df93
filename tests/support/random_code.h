/* Seeded programs of raw machine code, and states to run them from. A program is a short loop around one
 * opcode, its subject, among stores, atomics, loads, barriers, branches and changes of EXEC and MODE. Some
 * have a long run of arithmetic, and some have `if`s on lanes as compilers make them.
 *
 * Opcodes come from the decoder's tables, and are sorted by what their lowered programs do. Only the few that
 * make the loop and change MODE are found by name. */
#ifndef QC_TESTS_SUPPORT_RANDOM_CODE_H
#define QC_TESTS_SUPPORT_RANDOM_CODE_H

#include "emu/machine.h"
#include "support/encoder.h"

enum { TEST_LONGEST_CODE = 1024 /* bytes */ };
enum { TEST_GLOBAL_SIZE = 1 << 14, TEST_LDS_SIZE = 1 << 12, TEST_SCRATCH_SIZE = 1 << 11 /* for each lane */ };

typedef struct {
    uint8_t bytes[TEST_LONGEST_CODE];
    size_t size;
    size_t loop_end; /* the offset of the instructions that close the loop */
    uint32_t mode;   /* at the start */
    uint32_t other_mode;
    uint64_t layout; /* the seed of its usual addresses */
} test_code;

/* The programs of one generator share two MODEs and the modifiers of all but their subjects, so that a
 * machine has little to lower and compile for each. */
typedef struct test_generator test_generator;

test_generator *test_generator_new(qc_arena *arena, qc_machine *machine, uint64_t seed);
/* False if the machine's wave size lacks the opcode. Most programs end by running off the end of the code,
 * where every register is live. */
bool test_generate(const test_generator *generator, test_opcode subject, uint64_t seed, test_code *code);

typedef enum {
    TEST_INPUT_PLAIN,     /* ordinary numbers, regular addresses, every lane active */
    TEST_INPUT_PARTIAL,   /* the same with some lanes inactive, and NaNs in those */
    TEST_INPUT_LATE_NANS, /* plain until test_disturb has been at it */
    TEST_INPUT_WILD,      /* edge values, other addresses, any EXEC */
    TEST_INPUT_KINDS
} test_input_kind;

/* Global memory is seen again at every multiple of its size, so that nearly any address works. */
typedef struct {
    uint8_t global[TEST_GLOBAL_SIZE], lds[TEST_LDS_SIZE], scratch[TEST_SCRATCH_SIZE * QC_MAX_LANES];
} test_memory;

typedef struct {
    _Alignas(64) qc_wave wave;
    test_memory memory;
} test_state;

/* Gives every register and byte some value. Once is enough for a state that test_make_input then reuses. */
void test_fill_state(test_state *state, uint64_t seed);
/* Sets the part of a state that programs mostly use, with PC at the code's address. */
void test_make_input(const test_code *code, uint64_t address, test_input_kind kind, uint64_t seed,
                     test_state *state);
/* Lets the wave reach the state's memory. Some global windows are absent, and some read-only. */
void test_attach_memory(test_state *state);
/* Puts NaNs and other rare values in a few registers. */
void test_disturb(qc_wave *wave, qc_random *random);

#endif
