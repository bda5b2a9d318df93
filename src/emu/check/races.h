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
    uint32_t word : 30; /* the instruction's offset, over 4 */
    uint32_t kind : 2;
    uint32_t next; /* the number of the line's next older touch, or 0 */
} qc_touch;

/* Each byte has at most one touch of each kind: its first read since it was written, its last write, and its
 * last update. All zeros is a line that nobody has touched. */
typedef struct {
    uint64_t read, changed; /* the bytes that have touches of the first kind, and of the others */
    uint32_t newest;
    uint32_t stamp; /* the caller's */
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

/* A touch of no bytes yet, at the present time. */
static inline qc_touch qc_begin_touch(const qc_actor *actor, uint64_t offset, qc_touch_kind kind) {
    qc_order *order = actor->order;
    if ((order->last_actor != actor->number || order->now == 0) && order->now < UINT32_MAX)
        order->now++;
    order->last_actor = actor->number;
    return (qc_touch){.actor = actor->number,
                      .time = order->now,
                      .word = (uint32_t)(offset / 4) & 0x3fffffff,
                      .kind = kind & 3U};
}

void qc_release(const qc_actor *actor);
void qc_acquire(qc_actor *actor, const qc_touches *touches, const qc_line_history *line, uint64_t bytes);

/* The earlier touch that a new one races with, cut to the bytes that they share; or one with no bytes. Two
 * writes are a race only if their values differ, so any other race is given first. */
qc_touch qc_find_race(const qc_actor *actor, const qc_touches *touches, const qc_line_history *line,
                      const qc_touch *touch);
void qc_record_touch(const qc_actor *actor, qc_touches *touches, qc_line_history *line,
                     const qc_touch *touch);

/* Whether a touch needs neither of those two. That is so for most reads of what others read too. */
static inline bool qc_is_nothing_new(const qc_actor *actor, const qc_line_history *line,
                                     const qc_touch *touch) {
    return touch->kind == QC_TOUCH_READS && !(touch->bytes & (line->changed | ~line->read)) &&
           !actor->acquired;
}

/* Whether qc_find_race could find anything. */
static inline bool qc_may_race(const qc_line_history *line, const qc_touch *touch) {
    return (touch->bytes & (touch->kind == QC_TOUCH_READS ? line->changed : line->changed | line->read)) != 0;
}

#endif
