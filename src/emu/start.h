/* The registers that a wave starts with. An ISA states them in its definition `start_wave` (docs/corpus.md),
 * each statement of which moves some bits of a fact, such as the group's id, into a register. */
#ifndef QC_EMU_START_H
#define QC_EMU_START_H

#include "isa/isa.h"
#include "qcode/wave.h"

enum { QC_MOST_ID_VGPRS = 3 };

/* ((fact >> from) & mask) << to, for a fact and a register that the list of the move gives a meaning. */
typedef struct {
    uint8_t fact, from, to;
    uint8_t sgpr; /* or the VGPR of a work-item's id */
    uint32_t mask;
} qc_start_move;

typedef QC_LIST(qc_start_move) qc_start_moves;
typedef struct qc_start_rule qc_start_rule;

/* What an ISA says of all its launches. */
typedef struct {
    QC_LIST(qc_start_rule) all;
    uint32_t most_groups[3]; /* whose ids fit where they go */
    uint32_t mode_bits;      /* that a launch can set */
    bool has_ids_in_system_sgprs;
    uint64_t scratch_resources[2][2]; /* for 32 and for 64 lanes; zeros where the hardware sets scratch up */
} qc_start_rules;

/* The rules that hold for one dispatch, by how often their facts change. */
typedef struct {
    uint32_t mode, status;
    uint32_t rsrc1, rsrc2;
    uint64_t packet;
    qc_start_moves for_waves;
    qc_start_moves for_groups, for_lanes; /* the fact of each is an axis */
    unsigned id_vgprs;                    /* how many VGPRs, from v0, hold a work-item's ids */
} qc_start;

/* NULL on failure. */
const qc_start_rules *qc_read_start_rules(qc_arena *arena, const qc_isa *isa, qc_diagnostics *diagnostics);
/* `packet` is the address of the dispatch packet. */
qc_start qc_plan_start(qc_arena *arena, const qc_start_rules *rules, uint32_t rsrc1, uint32_t rsrc2,
                       unsigned user_sgpr_count, uint64_t packet);

static inline uint32_t qc_moved_bits(const qc_start_move *move, uint64_t fact) {
    return ((uint32_t)(fact >> move->from) & move->mask) << move->to;
}

/* Sets the bits of a wave's SGPRs that are the same in every group of its size. They were 0. */
void qc_start_wave(const qc_start *start, unsigned number, unsigned wave_count, uint32_t *sgprs);

/* Sets each SGPR that holds some of a group's id to those bits alone. */
static inline void qc_start_group(const qc_start *start, const uint32_t id[3], uint32_t *sgprs) {
    const qc_start_move *moves = start->for_groups.items;
    size_t count = start->for_groups.count;
    for (size_t i = 0; i < count; i++)
        sgprs[moves[i].sgpr] = 0;
    for (size_t i = 0; i < count; i++)
        sgprs[moves[i].sgpr] |= qc_moved_bits(&moves[i], id[moves[i].fact]);
}

/* Sets the bits of a lane's first VGPRs that hold its work-item's ids. They were 0. */
static inline void qc_start_lane(const qc_start *start, const uint32_t id[3], unsigned lane,
                                 uint32_t vgprs[][QC_MAX_LANES]) {
    const qc_start_move *moves = start->for_lanes.items;
    for (size_t i = 0; i < start->for_lanes.count; i++)
        vgprs[moves[i].sgpr][lane] |= qc_moved_bits(&moves[i], id[moves[i].fact]);
}

#endif
