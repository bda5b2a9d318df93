/* A sequence joins the programs of several instructions into terms over the wave as it was at the start, and
 * one ordered log of memory accesses. It is exact: it assumes nothing of the registers, of MODE or of EXEC,
 * and each undefined value stays undefined.
 *
 *   qc_sequence *sequence = qc_sequence_new(arena, terms);
 *   for each instruction: qc_effects effects = qc_sequence_add(sequence, &placed);
 *   qc_program whole = qc_sequence_program(sequence);
 *
 * The result is an ordinary program, which every back end takes. Its inputs are state, QC_AT_SGPR, QC_AT_VGPR
 * and QC_AT_HARDWARE. EXEC, VCC, M0 and the TTMPs appear only as the SGPRs that they are. forward.h says in
 * terms what its loads give.
 *
 * Control flow is the caller's. It says where each instruction stands and when it is reached, and learns
 * where control goes next. To merge the arms of a branch, add both, each with its own condition. Memory is
 * taken to exist wherever it is accessed, and no other wave touches it. */
#ifndef QC_IR_SEQUENCE_H
#define QC_IR_SEQUENCE_H

#include "base/map.h"
#include "ir/program.h"

/* ---- Cells ---- */

/* A cell is one register, or one word of the wave's other state. The VGPRs come first, and then the scalar
 * words in the order in which qc_wave has them. */
#define QC_SCALAR_CELL(offset) (QC_VGPR_COUNT + ((offset) - offsetof(qc_wave, sgpr)) / sizeof(uint32_t))
enum {
    QC_CELL_SGPR = QC_VGPR_COUNT,
    QC_CELL_EXEC = QC_CELL_SGPR + QC_SGPR_EXEC,
    QC_CELL_SCC = QC_SCALAR_CELL(offsetof(qc_wave, scc)),
    QC_CELL_MODE = QC_SCALAR_CELL(offsetof(qc_wave, mode)),
    QC_CELL_HARDWARE = QC_SCALAR_CELL(offsetof(qc_wave, hardware)),
    QC_CELL_COUNT = QC_CELL_HARDWARE + QC_HARDWARE_COUNT
};

static inline bool qc_is_vgpr_cell(unsigned cell) {
    return cell < QC_CELL_SGPR;
}

/* The cell of a word of a location whose kind is QC_LOCATION_STATE. */
unsigned qc_cell_at(qc_location location, unsigned word);
/* Where a cell is in a qc_wave. */
size_t qc_cell_offset(unsigned cell);
/* A cell's value at the start of a sequence. */
qc_term qc_cell_input(qc_terms *terms, unsigned cell);

/* ---- Sequences ---- */

typedef struct {
    qc_arena *arena;
    qc_terms *terms;
    qc_term values[QC_CELL_COUNT]; /* QC_NO_TERM while a cell is as it was at the start */
    QC_LIST(qc_access) log;        /* of memory only: a register whose number is computed becomes its cell */
    qc_term steps;                 /* 64 bits: how many instructions have run, which CLOCK counts */
    /* For a prover, or NULL. With a map for qc_own_bit, a lane's bit of a mask becomes that lane's condition,
     * and a result does not mention what its sources hold while the lane is inactive. */
    qc_map *own_bits;
} qc_sequence;

/* One operation of an instruction. Its program may be in any table for the same wave size. */
typedef struct {
    const qc_program *program;
    const qc_instruction *instruction;
    /* For each operand, a uniform term or QC_NO_TERM. */
    qc_term constants[QC_OPERAND_COUNT]; /* 64 bits, in place of the `value` of a constant */
    qc_term indexes[QC_OPERAND_COUNT];   /* 32 bits, added to the number of a VGPR */
} qc_placed_part;

/* An instruction at its place in the code. Its terms are uniform. */
typedef struct {
    qc_placed_part parts[2]; /* both read their sources before either writes */
    unsigned part_count;
    qc_term address; /* 64 bits: what it reads as PC */
    unsigned size;   /* in bytes */
    qc_term reached; /* 1 bit: whether it runs; or QC_NO_TERM for always */
    qc_term skipped; /* 1 bit: whether it runs only to advance PC and CLOCK; or QC_NO_TERM for never */
} qc_placed_instruction;

typedef struct {
    unsigned cell;
    qc_term guard, value;
} qc_cell_write;

/* What one instruction has added to a sequence. No guard is the constant 0. */
typedef struct {
    const char *refusal; /* why it cannot be joined, or NULL. The sequence is then as it was before */
    QC_LIST(qc_access) accesses;
    QC_LIST(qc_cell_write) writes;
    bool by_number;             /* it reaches a register by a number that its program computes */
    bool reads_pc, reads_clock; /* its program does, though perhaps not with these immediates */
    /* These two hold where it is reached. */
    qc_term next;   /* 64 bits: the address of the instruction that runs next */
    qc_term status; /* 32 bits: its qc_status. After a fault, the cells' values mean nothing */
} qc_effects;

/* Two sequences that share a table also share their inputs, and so can be compared. */
qc_sequence *qc_sequence_new(qc_arena *arena, qc_terms *terms);
qc_effects qc_sequence_add(qc_sequence *sequence, const qc_placed_instruction *placed);

/* What a cell holds after the instructions so far. */
qc_term qc_sequence_value(const qc_sequence *sequence, unsigned cell);
/* The lane mask that starts at an SGPR, such as QC_SGPR_EXEC. */
qc_term qc_sequence_mask(const qc_sequence *sequence, unsigned sgpr);
/* Gives a cell a value. Before the first instruction, that is how a caller assumes one. */
void qc_sequence_set(qc_sequence *sequence, unsigned cell, qc_term value);

/* The log, and a write for each cell that has changed. It leaves PC and CLOCK alone. */
qc_program qc_sequence_program(const qc_sequence *sequence);

#endif
