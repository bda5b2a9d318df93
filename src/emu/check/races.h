/* Finds accesses to the same bytes that nothing orders. It serves for LDS between two barriers, where an
 * actor is a wave, and for global memory during a launch, where an actor is a workgroup.
 *
 * Atomics order accesses too. An actor *releases* what it has done with each atomic, and *acquires* when it
 * reads, with an atomic, what another has written. It then comes after all that was released until that
 * write. This takes no notice of addresses or fences, so it errs towards order. */
#ifndef QC_EMU_CHECK_RACES_H
#define QC_EMU_CHECK_RACES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

typedef enum {
    QC_TOUCH_READS,
    QC_TOUCH_WRITES,
    QC_TOUCH_UPDATES, /* with an atomic. Two of these do not race */
} qc_touch_kind;

/* What one instruction of one actor has done to some bytes of a line. */
typedef struct {
    uint64_t bytes;
    uint32_t actor, time;
    uint32_t deed; /* the instruction's offset, plus a qc_touch_kind in the low two bits */
    uint32_t next; /* the number of the line's next older touch, or 0 */
} qc_touch;

static inline qc_touch_kind qc_kind_of_deed(uint32_t deed) {
    return (qc_touch_kind)(deed % 4);
}

static inline uint32_t qc_offset_of_deed(uint32_t deed) {
    return deed / 4 * 4;
}

/* Each byte has at most one touch of each kind: its last write, and its first read and first update since.
 * All zeros is a line that nobody has touched. */
typedef struct {
    uint64_t read, changed; /* the bytes that have touches of the first kind, and of the others */
    uint32_t newest;
    uint32_t last_update; /* its time */
    uint32_t stamp;       /* the caller's */
    bool has_writes;
    bool is_lock;   /* a write has followed an update */
    bool is_shared; /* or else all its touches are of one actor */
} qc_line_history;

/* Holds the touches of some lines, by their numbers. All zeros, but for the arena, is empty. */
typedef struct {
    qc_arena *arena;
    QC_LIST(qc_touch *) blocks;
    uint32_t count, spare;
} qc_touches;

/* Drops them all, and keeps the memory. */
static inline void qc_forget_touches(qc_touches *touches) {
    touches->count = touches->spare = 0;
}

/* All zeros, but for the arena, is a start. */
typedef struct {
    qc_arena *arena;
    uint32_t now, last_actor;
    QC_LIST(uint32_t) released; /* by actor: the time up to which it has; the rest are 0 */
} qc_order;

typedef struct {
    qc_order *order;
    uint32_t number;
    uint32_t acquired; /* the time up to which it has, or 0 */
} qc_actor;

/* Before an actor's access. */
static inline void qc_take_turn(const qc_actor *actor) {
    qc_order *order = actor->order;
    if ((order->last_actor != actor->number || order->now == 0) && order->now < UINT32_MAX)
        order->now++;
    order->last_actor = actor->number;
}

void qc_release(const qc_actor *actor);
/* An atomic store may look like any other, so a write that is acquired from counts as a release. */
void qc_acquire(qc_actor *actor, const qc_touches *touches, const qc_line_history *line, uint64_t bytes);

/* Whether some bytes have a write, not yet acquired, that is a counter's first value and not a flag or a
 * lock. An update of the counter races with that write, whatever the update itself acquires. `is_first_value`
 * is the answer where the writer has not updated the bytes since, and nobody had before. */
bool qc_has_first_value(const qc_actor *actor, const qc_touches *touches, const qc_line_history *line,
                        uint64_t bytes, bool is_first_value);

/* The earlier touch that a new one races with, cut to the bytes that they share; or one with no bytes. Two
 * writes are a race only if their values differ, so any other race is given first. */
qc_touch qc_find_race(const qc_actor *actor, const qc_touches *touches, const qc_line_history *line,
                      uint32_t deed, uint64_t bytes);
void qc_record_touch(const qc_actor *actor, qc_touches *touches, qc_line_history *line, uint32_t deed,
                     uint64_t bytes);
/* For the next two: records bytes that no touch of their kind has. */
void qc_add_touch(const qc_actor *actor, qc_touches *touches, qc_line_history *line, uint32_t deed,
                  uint64_t bytes);

/* These do what the first two would, and return true, where it is plain that there is no race and no touch to
 * replace. */

static inline bool qc_try_read(const qc_actor *actor, qc_touches *touches, qc_line_history *line,
                               uint32_t deed, uint64_t bytes) {
    if (bytes & line->changed || actor->acquired)
        return false;
    if (bytes & ~line->read)
        qc_add_touch(actor, touches, line, deed, bytes & ~line->read);
    return true;
}

static inline bool qc_try_touch(const qc_actor *actor, qc_touches *touches, qc_line_history *line,
                                uint32_t deed, uint64_t bytes) {
    qc_touch_kind kind = qc_kind_of_deed(deed);
    if (kind == QC_TOUCH_READS)
        return qc_try_read(actor, touches, line, deed, bytes);
    bool may_share = kind == QC_TOUCH_UPDATES && !line->has_writes;
    if (bytes & line->read || (!may_share && bytes & line->changed) || actor->acquired)
        return false;
    if (kind == QC_TOUCH_UPDATES)
        line->last_update = actor->order->now;
    if (bytes & ~line->changed)
        qc_add_touch(actor, touches, line, deed, bytes & ~line->changed);
    return true;
}

#endif
