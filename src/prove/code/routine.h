/* A routine is machine code that is run from an entry point until it leaves: in terms by execute.h, and on
 * the emulator by replay.h. */
#ifndef QC_PROVE_CODE_ROUTINE_H
#define QC_PROVE_CODE_ROUTINE_H

#include "emu/loader/image.h"
#include "emu/machine.h"

#define QC_ROUTINE_ADDRESS UINT64_C(0x7c0de0000000)

typedef struct {
    qc_machine
        *machine; /* keeps what has been lowered, so routines of one ISA and wave size should share it */
    const uint8_t *bytes;
    uint64_t size;
    uint64_t entry; /* the offset of the first instruction */
} qc_routine;

/* The ways in which a routine finishes. */
typedef enum {
    QC_EXIT_FALLS_THROUGH, /* it reaches the end of its bytes */
    QC_EXIT_ENDS_PROGRAM,
    QC_EXIT_JUMPS, /* to an address from a register, as a function returns */
} qc_routine_exit;

#endif
