/* A tap tells the tracker (track.h) what one variant is about to do: its addresses, its waits and its event.
 * It is a program of its own, derived from the variant's, that only stores those values in a buffer. So every
 * tier can run it: the lower ones interpret it or compile a handler, and a region joins it into a segment. */
#ifndef QC_EMU_CHECK_TAP_H
#define QC_EMU_CHECK_TAP_H

#include "emu/machine.h"

/* Kernels are given no GDS, so a tap borrows that space's window for its buffer. */
#define QC_TAP_SPACE QC_SPACE_GDS

enum { QC_MOST_TAPPED_BYTES = 64 << 10 /* in one buffer */, QC_NOT_TAPPED = -1 };
/* Each counter has two queues: the odd one's accesses finish in order, and the even one's in any. */
enum { QC_QUEUE_COUNT = 2 * QC_MOST_COUNTERS };
enum { QC_MOST_COUNTS = 2 /* of one instruction */, QC_WIDEST_LANE_ACCESS = 16 /* bytes */ };

/* Where one of the tap's stores goes. A row has 32 bits for each lane, and any other slot has 64 bits. */
typedef struct {
    int at;
    bool is_row;
    int gate; /* the number of an earlier slot, such that this one is not read if that is 0; or NOT_TAPPED */
} qc_tap_slot;

/* One of the program's accesses, as a part of a tapped one. */
typedef struct {
    const qc_access *access;
    unsigned offset, size;
} qc_tapped_piece;

/* Accesses to neighbouring bytes, as one. A member whose name ends in `at` is an offset in the buffer. */
typedef struct {
    qc_space space;
    qc_access_kind kind;
    unsigned size; /* in bytes */
    bool is_varying;
    int lanes_at;  /* those that take part, also past the end of LDS. If it is not varying, lane 0 does */
    int low_at;    /* a row; or if it is not varying, the whole address */
    int high_at;   /* a row, or NOT_TAPPED for zeros */
    int values_at; /* of a store: a row for each four bytes; or NOT_TAPPED */
    QC_LIST(qc_tapped_piece) pieces;
} qc_tapped_access;

typedef struct {
    unsigned queue, capacity;
    int lanes_at;    /* in which the count covers the access; NOT_TAPPED if that is all, or none */
    bool covers_any; /* false for none */
} qc_tapped_count;

typedef struct {
    unsigned counter;
    int most_at;
} qc_tapped_wait;

/* A condition that chooses between sources, as that of V_CNDMASK does. */
typedef struct {
    qc_term condition;
    int at; /* a bit for each lane, or one in all if it is uniform */
} qc_tapped_choice;

/* How the program uses one word of a location. Halves are a set: 1 is the low 16 bits, and 2 the high. */
typedef struct {
    qc_location location;
    unsigned word;
    uint8_t halves_read, halves_written;
    bool writes_idle_lanes;
} qc_word_use;

struct qc_tap {
    qc_variant *variant; /* whose accesses are the stores, one for each slot; NULL if there is no slot */
    QC_LIST(qc_tap_slot) slots;
    unsigned size; /* of the buffer */
    QC_LIST(qc_tapped_access) accesses;
    QC_LIST(qc_tapped_count) counts;
    QC_LIST(qc_tapped_wait) waits;
    int event_at;
    bool lands_late;
    /* The rest is only for a machine that checks. Without that, the only accesses are those that land late.
     */
    QC_LIST(qc_tapped_choice) choices;
    QC_LIST(qc_word_use) uses;
    qc_term_list terms; /* of the variant's program, operands first */
    bool sees_idle_lanes, has_loads;
    bool sets_any_vgpr, sets_any_sgpr; /* by a number that it computes */
    uint64_t coherent_bits;            /* the corpus's COHERENT_BITS */
};

/* The variant has no refusal. Takes the machine's lock, the first time. */
const qc_tap *qc_tap_of(qc_machine *machine, qc_variant *variant);

/* Whether a tap has nothing for the tracker, but perhaps its registers. */
static inline bool qc_is_quiet(const qc_tap *tap) {
    return !tap->accesses.count && !tap->counts.count && !tap->waits.count && tap->event_at == QC_NOT_TAPPED;
}

static inline bool qc_counts_in(const qc_tap *tap, unsigned queue) {
    for (size_t i = 0; i < tap->counts.count; i++)
        if (tap->counts.items[i].queue == queue)
            return true;
    return false;
}

static inline uint64_t qc_tapped_word(const uint8_t *tapped, int at) {
    return *(const uint64_t *)(tapped + at);
}

static inline const uint32_t *qc_tapped_row(const uint8_t *tapped, int at) {
    return (const uint32_t *)(tapped + at);
}

/* Whether a count covers the access of any of some lanes. */
static inline bool qc_count_covers(const qc_tapped_count *count, const uint8_t *tapped, uint64_t lanes) {
    return count->covers_any &&
           (count->lanes_at == QC_NOT_TAPPED || qc_tapped_word(tapped, count->lanes_at) & lanes);
}

static inline uint64_t qc_tapped_address(const qc_tapped_access *access, const uint8_t *tapped,
                                         unsigned lane) {
    if (!access->is_varying)
        return qc_tapped_word(tapped, access->low_at);
    uint64_t high = access->high_at == QC_NOT_TAPPED ? 0 : qc_tapped_row(tapped, access->high_at)[lane];
    return high << 32 | qc_tapped_row(tapped, access->low_at)[lane];
}

#endif
