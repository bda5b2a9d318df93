/* What the tracker needs of a run of instructions, worked out once for each launch. */
#ifndef QC_EMU_CHECK_PLAN_H
#define QC_EMU_CHECK_PLAN_H

#include "emu/check/footprint.h"
#include "emu/code.h"
#include "ir/sequence.h"

/* The checker follows the cells (ir/sequence.h) below this: the VGPRs, the SGPRs and SCC. */
enum { QC_CHECKED_CELLS = QC_CELL_SCC + 1, QC_CELL_WORDS = QC_CHECKED_CELLS / 64 + 1, QC_NO_CELL = -1 };

typedef struct {
    uint16_t cell;
    uint8_t halves_read, halves_written; /* as in qc_word_use */
} qc_cell_use;

/* 64 cells, with a bit for each in every set. */
typedef struct {
    unsigned word;
    uint64_t used;        /* read or written */
    uint64_t reads;       /* before they are written */
    uint64_t sets_active; /* in the lanes that EXEC enables */
    uint64_t sets_all;
} qc_cell_sets;

/* One instruction; or a stretch of those that only compute, which is mostly checked as a whole. */
typedef struct qc_step_plan {
    QC_LIST(qc_cell_sets) sets;
    QC_LIST(struct qc_step_plan) stretch; /* empty for one instruction, which has the rest */
    const qc_site *site;
    const qc_tap *taps[2];       /* the second may be NULL */
    unsigned tapped_at;          /* where the first's buffer is in the run's, and the second's follows */
    bool is_quiet;               /* as qc_is_quiet says */
    bool only_counts;            /* it has nothing for the checker */
    bool is_settled;             /* a wait of its run covers it, before any use of its result and any event */
    bool is_opaque;              /* it names registers by number, so its values are not followed */
    bool is_coherent;            /* its loads and stores are volatile or atomic */
    QC_LIST(qc_cell_use) uses;   /* those that it writes come first */
    size_t result_count;         /* how many those are */
    struct qc_doubt_memo **memo; /* for values.c */
    qc_footprint_cache *footprints; /* for each of the first tap's accesses */
} qc_step_plan;

typedef struct qc_run_plan {
    uint32_t mode, count;
    QC_LIST(qc_step_plan) steps;
    struct qc_run_plan *next; /* at the same offset */
} qc_run_plan;

enum { QC_PLANS_IN_PAGE = 256 };

typedef struct {
    qc_arena *arena;
    qc_code *code;
    qc_run_plan ***pages; /* by word of the code */
} qc_plans;

qc_plans *qc_plans_new(qc_arena *arena, qc_code *code);
qc_run_plan *qc_add_plan(qc_plans *plans, uint64_t offset, uint32_t mode, uint32_t count,
                         const uint8_t *tapped);

/* For `count` instructions from an offset on. None has a refusal, and only the last may change EXEC. If there
 * are several, their waits are for constants, which `tapped` has. */
static inline qc_run_plan *qc_plan_of(qc_plans *plans, uint64_t offset, uint32_t mode, uint32_t count,
                                      const uint8_t *tapped) {
    qc_run_plan **page = plans->pages[offset / 4 / QC_PLANS_IN_PAGE];
    qc_run_plan *plan = page ? page[offset / 4 % QC_PLANS_IN_PAGE] : NULL;
    while (plan && (plan->count != count || plan->mode != mode))
        plan = plan->next;
    return plan ? plan : qc_add_plan(plans, offset, mode, count, tapped);
}

/* The cell of a word of a location; or QC_NO_CELL if it is a constant, or a cell that is not followed. */
int qc_checked_cell(const qc_instruction *instruction, qc_location location, unsigned word);

#endif
