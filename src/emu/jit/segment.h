/* A segment is a run of instructions joined into one graph of terms, over the registers as they were at its
 * start. Each instruction's operands, fields and MODE are filled in, so the simplifier sees them all.
 *
 * A speculative instruction takes its rare conditions to be clear, and leaves a check for each. Whoever runs
 * the segment must start it again some other way if one is set. EXEC may change only in the last instruction.
 */
#ifndef QC_EMU_JIT_SEGMENT_H
#define QC_EMU_JIT_SEGMENT_H

#include "emu/code.h"

/* What the `value` of a segment's input stands for. VGPRs come first. */
enum {
    QC_CELL_SGPR = QC_VGPR_COUNT,
    QC_CELL_EXEC = QC_CELL_SGPR + QC_SGPR_EXEC,
    QC_CELL_SCC = QC_CELL_SGPR + QC_SGPR_COUNT,
    QC_CELL_COUNT,
    QC_CELL_PC = QC_CELL_COUNT, /* two words. As an input, the address of the code's first byte */
    QC_CELL_MODE = QC_CELL_PC + 2,
    QC_CELL_EVENT,
    QC_CELL_STATE,            /* plus the offset of a word in the wave that regions only read */
    QC_CELL_LOADED = 1 << 20, /* plus a number: what an access gives */
};

typedef struct {
    uint64_t words[(QC_CELL_COUNT + 63) / 64];
} qc_cells;

static inline bool qc_has_cell(const qc_cells *cells, unsigned cell) {
    return cells->words[cell / 64] >> cell % 64 & 1;
}

static inline void qc_add_cell(qc_cells *cells, unsigned cell) {
    cells->words[cell / 64] |= (uint64_t)1 << cell % 64;
}

/* An access whose address is base + offset + {high, low + displacement}, where `base` is uniform and the last
 * sum has 32 bits. An atomic is left whole, in `plain`. */
typedef struct {
    qc_access plain; /* but for an atomic, with no address, and a guard that leaves out `limit` */
    qc_term base, high, low;
    uint64_t offset;
    uint32_t displacement;
    qc_term limit;    /* a lane takes part only if low + displacement is below this; or QC_NO_TERM */
    bool speculative; /* the segment takes that to be so in every lane of the guard */
    uint32_t
        reach; /* if not 0, no less than `displacement`, and the same for loads that share a range check */
} qc_split_access;

typedef struct {
    unsigned cell;
    qc_term guard, value;
} qc_cell_write;

/* What one instruction does, in a segment's terms. */
typedef struct {
    const qc_site *site;
    QC_LIST(qc_split_access) accesses;
    QC_LIST(qc_cell_write) writes;
    qc_term_list checks; /* a varying one counts only in the active lanes */
    bool foreign;        /* it does something that no segment can hold */
} qc_effects;

typedef struct {
    qc_arena *arena;
    qc_terms *terms;
    uint64_t code_address;
    qc_term exec, active;           /* the mask, and the lane's bit of it */
    qc_term whole[QC_CELL_COUNT];   /* a written cell's value, right in each lane that is live */
    qc_term current[QC_CELL_COUNT]; /* likewise, but only in the active lanes */
    unsigned load_count;
} qc_segment;

typedef struct {
    bool lane_local; /* no effect depends on an inactive lane */
    bool speculative;
} qc_binding_options;

qc_segment *qc_segment_new(qc_arena *arena, const qc_code *code);
/* Leaves the registers as they are. The site must have a variant for each part. */
qc_effects qc_bind_site(qc_segment *segment, const qc_site *site, qc_binding_options options);
/* Makes the writes. `kept` has the VGPRs whose inactive lanes something may yet read. */
void qc_apply_writes(qc_segment *segment, const qc_effects *effects, const qc_cells *kept);

/* The last write to a cell, or NULL. */
const qc_cell_write *qc_write_to(const qc_effects *effects, unsigned cell);
/* Adds the terms of an instruction's accesses. */
void qc_add_access_terms(qc_arena *arena, const qc_effects *effects, qc_term_list *roots);

#endif
