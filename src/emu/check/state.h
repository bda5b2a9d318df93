/* The inside of the checker: steps and barriers (checker.c), loads that are under way (waits.c), values that
 * were never written (values.c and contents.c), and accesses (accesses.c). */
#ifndef QC_EMU_CHECK_STATE_H
#define QC_EMU_CHECK_STATE_H

#include "emu/check/checker.h"
#include "emu/check/doubt.h"
#include "emu/check/races.h"

/* ---- Undefined values ---- */

typedef struct {
    unsigned cell;
    qc_doubt doubt;
} qc_cell_doubt;

/* Which bytes of a line of LDS or scratch have been written. */
typedef struct {
    uint64_t group;   /* the serial number of the one that the rest is for */
    uint64_t defined; /* a bit for each byte */
    uint64_t copied;  /* the bytes that were written with an undefined value, last from `source` */
    qc_undefined_source source;
} qc_line_contents;

typedef struct {
    qc_line_contents *lines; /* NULL until it is used */
    uint64_t count;
} qc_memory_contents;

/* ---- Waves, groups and launches ---- */

/* The last load into a register. It has finished once its tickets have, of which one may be 0. */
typedef struct {
    uint64_t lanes;
    uint64_t tickets[QC_MOST_COUNTS];
    uint32_t offset;
    uint8_t queues[QC_MOST_COUNTS], halves;
} qc_awaited;

/* A read of bytes that another actor updates. It is no race if a compare-and-swap of them follows. */
typedef struct {
    qc_sighting_place at;
    uint64_t line;
    qc_touch earlier;
} qc_suspect;
typedef QC_LIST(qc_suspect) qc_suspects;

/* A part of an access to LDS that may not have finished. */
typedef struct {
    qc_line_part part;
    uint64_t ticket;
    uint32_t deed, queue;
} qc_open_access;

typedef struct qc_checked_group qc_checked_group;

struct qc_checked_wave {
    qc_checked_group *group;
    qc_tracked_wave *tracked;
    int number;
    uint64_t lanes; /* that have a work-item */
    /* Sets of cells. One that is in neither of the first two needs no check. */
    uint64_t awaited[QC_CELL_WORDS];  /* its member of `loads` may be unfinished */
    uint64_t doubtful[QC_CELL_WORDS]; /* it is unwritten, or else its member of `doubts` is not empty */
    uint64_t unwritten[QC_CELL_WORDS];
    /* The barriers that it has signalled and passed. A group numbers them on from those of the last. */
    uint32_t signalled, passed;
    bool has_worked;                /* since its last barrier, it has used LDS or stored to global memory */
    uint64_t absent_lanes;          /* that were not active at a barrier */
    uint64_t barrier_lacking_lanes; /* the offset of the first such */
    qc_actor actor;                 /* in LDS */
    qc_suspects suspects;
    QC_LIST(qc_open_access) open;
    qc_memory_contents scratch;
    qc_awaited loads[QC_CHECKED_CELLS];
    qc_doubt doubts[QC_CHECKED_CELLS];
};

/* The accesses to LDS that are over by one barrier. A line with another stamp has none. */
typedef struct {
    uint32_t barrier;
    qc_line_history *lines; /* NULL until it is used */
    qc_touches touches;
} qc_lds_interval;

struct qc_checked_group {
    qc_checker *checker;
    uint64_t number, serial; /* in the grid, and from 1 in the order of starting */
    unsigned live;
    qc_actor actor; /* in global memory */
    qc_suspects suspects;
    qc_order lds_order;
    qc_lds_interval intervals[2]; /* no wave is more than one barrier ahead of another */
    qc_memory_contents lds;
    /* The last barrier that any wave has signalled; and the least that a wave had which worked and ended, or
     * UINT32_MAX. */
    uint32_t most_signalled, least_at_end;
    qc_sighting_place last_signal, earliest_end;
};

enum { QC_LINES_IN_PAGE = 512, QC_RECENT_PAGES = 256 };

struct qc_checker {
    qc_arena *arena;
    const qc_dispatch *dispatch; /* NULL until a group starts, as are the plans */
    qc_plans *plans;
    qc_sightings sightings;
    uint64_t started;                        /* groups */
    uint64_t unwritten_cells[QC_CELL_WORDS]; /* when a wave starts */
    /* Global memory. */
    qc_order order;
    qc_touches touches;
    qc_map pages; /* of histories, by their number */
    struct {
        uint64_t number;
        qc_line_history *lines;
    } recent_pages[QC_RECENT_PAGES];
    /* For the instruction at hand. */
    qc_footprint footprint;
    qc_shadow *shadows; /* by handle */
    size_t shadow_count;
    QC_LIST(qc_cell_doubt) results;
};

/* One instruction, or a stretch, that a wave is about to run. */
typedef struct {
    qc_checked_wave *wave;
    const qc_step_plan *step;
    uint64_t exec;
    const uint8_t *tapped; /* the step's own */
} qc_moment;

static inline qc_checker *qc_checker_at(const qc_moment *now) {
    return now->wave->group->checker;
}

static inline qc_sighting_place qc_place_in(const qc_checked_wave *wave, uint64_t offset) {
    return (qc_sighting_place){offset, wave->group->number, wave->number};
}

/* As qc_new_sighting, for a bug that shows at the instruction at hand. */
qc_sighting *qc_sight_here(const qc_moment *now, qc_bug_kind kind, uint64_t culprit);
/* For a lane that stores to global memory or uses LDS, and was not active at a barrier. */
void qc_report_absent_lane(const qc_moment *now, int lane);
/* "v3" or "vcc_lo". */
const char *qc_cell_name(qc_arena *arena, unsigned cell);

/* ---- waits.c ---- */

/* Whether any of a word's cells still has a load under way. The others leave `awaited`. */
bool qc_any_is_awaited(qc_checked_wave *wave, unsigned word, uint64_t cells);
void qc_check_registers_awaited(const qc_moment *now);
/* For an access to LDS, against the wave's own loads into LDS. */
void qc_check_lds_awaited(const qc_moment *now, const qc_tapped_access *access, uint64_t lanes);
/* For an instruction that counts. */
void qc_await_results(const qc_moment *now);

/* ---- values.c ---- */

/* Whether any of a word's doubtful cells is undefined in an active lane. */
bool qc_any_is_undefined(const qc_checked_wave *wave, unsigned word, uint64_t cells, uint64_t exec);
/* Makes a word's doubtful VGPRs defined in some lanes. */
void qc_define_lanes(qc_checked_wave *wave, unsigned word, uint64_t cells, uint64_t lanes);
/* Follows undefined values through an instruction, and reports those that it acts on. */
void qc_follow_values(const qc_moment *now);

/* ---- contents.c ---- */

/* These are all for LDS and scratch. */
void qc_open_contents(qc_checker *checker, qc_memory_contents *contents, qc_space space);

static inline const qc_memory_contents *qc_contents_in(qc_checked_wave *wave, qc_space space) {
    qc_memory_contents *contents = space == QC_SPACE_LDS ? &wave->group->lds : &wave->scratch;
    if (!contents->lines)
        qc_open_contents(wave->group->checker, contents, space);
    return contents;
}

/* NULL past the end. */
static inline qc_line_contents *qc_line_contents_at(const qc_checked_wave *wave,
                                                    const qc_memory_contents *contents, uint64_t number) {
    if (number >= contents->count)
        return NULL;
    qc_line_contents *line = &contents->lines[number];
    if (line->group != wave->group->serial) {
        line->group = wave->group->serial;
        line->defined = line->copied = 0;
    }
    return line;
}

/* What one piece of an access loads; and the same for what it stores. */
qc_doubt qc_doubt_in_memory(const qc_moment *now, const qc_tapped_access *access,
                            const qc_tapped_piece *piece);
void qc_store_doubt(const qc_moment *now, const qc_tapped_access *access, const qc_tapped_piece *piece,
                    qc_doubt doubt);

/* ---- accesses.c ---- */

/* Whether one lane's access to LDS goes past what the group has asked for. */
bool qc_is_past_lds(const qc_dispatch *dispatch, const qc_tapped_access *access, uint64_t address);
/* Checks an instruction's accesses for bounds and races. Returns whether it loads anything undefined. */
bool qc_check_accesses(const qc_moment *now);
/* For a wave that has just signalled a barrier: its unfinished accesses to LDS go on beyond it. */
void qc_carry_over(qc_checked_wave *wave);
/* Reports those that are left, and empties the list. */
void qc_convict(qc_checked_group *group, qc_suspects *suspects, qc_space space);

#endif
