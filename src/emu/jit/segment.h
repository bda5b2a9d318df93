/* A segment is a run of instructions that the JIT compiles as one graph of terms. It is first joined exactly,
 * as a sequence (ir/sequence.h), and speculate.h then makes fast terms of that. A segment runs under one
 * MODE, and only its last instruction may change MODE or EXEC. */
#ifndef QC_EMU_JIT_SEGMENT_H
#define QC_EMU_JIT_SEGMENT_H

#include "emu/code.h"
#include "ir/sequence.h"

enum { QC_LONGEST_SEGMENT = 160 /* instructions */ };

/* A region keeps and changes the cells below this: the VGPRs, the SGPRs, SCC and so on to TRAPSTS. MODE is
 * among them, but is a constant of each site. */
enum { QC_REGION_CELLS = QC_SCALAR_CELL(offsetof(qc_wave, trapsts)) + 1 };

/* The bit QC_REGION_CELLS stands for all other state. */
typedef struct {
    uint64_t words[QC_REGION_CELLS / 64 + 1];
} qc_cells;

static inline bool qc_has_cell(const qc_cells *cells, unsigned cell) {
    return cells->words[cell / 64] >> cell % 64 & 1;
}

static inline void qc_add_cell(qc_cells *cells, unsigned cell) {
    cells->words[cell / 64] |= (uint64_t)1 << cell % 64;
}

static inline void qc_unite_cells(qc_cells *into, const qc_cells *other) {
    for (size_t i = 0; i < QC_COUNT(into->words); i++)
        into->words[i] |= other->words[i];
}

static inline void qc_remove_cells(qc_cells *from, const qc_cells *other) {
    for (size_t i = 0; i < QC_COUNT(from->words); i++)
        from->words[i] &= ~other->words[i];
}

/* `pairs` has the first VGPR of each pair that is kept whole: see pairs.h. */
static inline bool qc_is_paired(const qc_cells *pairs, unsigned cell) {
    return qc_has_cell(pairs, cell) || (cell && qc_has_cell(pairs, cell - 1));
}

typedef struct {
    qc_sequence *sequence;
    qc_terms *terms; /* the sequence's */
    uint64_t code_address;
    uint64_t first_offset;       /* in the code, of the first instruction, whose address the input PC is */
    qc_term active;              /* the lane's bit of EXEC */
    bool is_full;                /* it will run only with every lane active */
    bool has_own_corpus;         /* no user's corpus can have changed a definition */
    const qc_lane_shape *shapes; /* that it takes the VGPRs to have at its start; or NULL */
    const qc_lane_shape *sure_shapes; /* likewise, those that they are known to have */
} qc_segment;

qc_segment qc_new_segment(qc_arena *arena, const qc_code *code, const qc_site *first);
/* The site must have a variant for each part. */
qc_effects qc_join_site(qc_segment *segment, const qc_site *site);
/* Whether a site is a branch by a constant distance that does nothing else. Its `next` is then made of true
 * addresses. Those must not get into a region, which may be loaded from the cache at another address. */
bool qc_is_plain_branch(const qc_site *site);

#endif
