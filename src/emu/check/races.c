#include "emu/check/races.h"

#include "base/guard.h"

enum { TOUCHES_IN_BLOCK = 1024 };

static inline qc_touch *touch_at(const qc_touches *touches, uint32_t number) {
    return &touches->blocks.items[number / TOUCHES_IN_BLOCK][number % TOUCHES_IN_BLOCK];
}

/* ---- Order ---- */

static void release_until(qc_order *order, uint32_t actor, uint32_t time) {
    while (order->released.count <= actor)
        QC_PUSH(order->arena, &order->released, 0);
    if (order->released.items[actor] < time)
        order->released.items[actor] = time;
}

void qc_release(const qc_actor *actor) {
    qc_order *order = actor->order;
    release_until(order, actor->number, order->now);
    if (order->now < UINT32_MAX)
        order->now++;
}

/* Some ISAs have no mark for an atomic store, so whatever is acquired from counts as a release. */
void qc_acquire(qc_actor *actor, const qc_touches *touches, const qc_line_history *line, uint64_t bytes) {
    for (uint32_t number = line->newest; number; number = touch_at(touches, number)->next) {
        const qc_touch *earlier = touch_at(touches, number);
        if (!(earlier->bytes & bytes) || earlier->kind == QC_TOUCH_READS || earlier->actor == actor->number)
            continue;
        release_until(actor->order, earlier->actor, earlier->time);
        if (actor->acquired < earlier->time)
            actor->acquired = earlier->time;
    }
}

static inline bool is_acquired(const qc_actor *actor, const qc_touch *earlier) {
    const qc_order *order = actor->order;
    return earlier->time <= actor->acquired && earlier->actor < order->released.count &&
           earlier->time <= order->released.items[earlier->actor];
}

/* ---- Touches ---- */

qc_touch qc_find_race(const qc_actor *actor, const qc_touches *touches, const qc_line_history *line,
                      const qc_touch *touch) {
    qc_touch found = {0};
    for (uint32_t number = line->newest; number; number = touch_at(touches, number)->next) {
        const qc_touch *earlier = touch_at(touches, number);
        bool is_alike = earlier->kind == touch->kind;
        if (!(earlier->bytes & touch->bytes) || earlier->actor == actor->number ||
            (is_alike && touch->kind != QC_TOUCH_WRITES) || is_acquired(actor, earlier))
            continue;
        if (!is_alike || !found.bytes) {
            uint64_t shared = earlier->bytes & touch->bytes;
            found = *earlier;
            found.bytes = shared;
        }
        if (!is_alike)
            break;
    }
    return found;
}

/* Whether a new touch takes an earlier one's place in the bytes that they share. An update takes that of the
 * actor's own read, since a loop around a compare-and-swap starts with a plain load. */
static inline bool replaces(const qc_actor *actor, const qc_touch *touch, const qc_touch *earlier) {
    switch ((qc_touch_kind)touch->kind) {
    case QC_TOUCH_WRITES: return true;
    case QC_TOUCH_READS:
        return earlier->kind == QC_TOUCH_READS && earlier->actor != actor->number &&
               is_acquired(actor, earlier);
    case QC_TOUCH_UPDATES: break;
    }
    return earlier->kind == QC_TOUCH_UPDATES ||
           (earlier->kind == QC_TOUCH_READS && earlier->actor == actor->number);
}

/* Returns the bytes that the actor itself has written. */
static uint64_t make_room(const qc_actor *actor, qc_touches *touches, qc_line_history *line,
                          const qc_touch *touch) {
    uint64_t own = 0;
    for (uint32_t *link = &line->newest; *link;) {
        uint32_t number = *link;
        qc_touch *earlier = touch_at(touches, number);
        uint64_t shared = earlier->bytes & touch->bytes;
        if (shared && replaces(actor, touch, earlier)) {
            earlier->bytes &= ~shared;
            if (earlier->kind == QC_TOUCH_READS)
                line->read &= ~shared;
        }
        if (earlier->kind == QC_TOUCH_WRITES && earlier->actor == actor->number)
            own |= earlier->bytes;
        if (earlier->bytes) {
            link = &earlier->next;
            continue;
        }
        *link = earlier->next;
        earlier->next = touches->spare;
        touches->spare = number;
    }
    return own;
}

static inline uint32_t new_touch(qc_touches *touches) {
    uint32_t number = touches->spare;
    if (number) {
        touches->spare = touch_at(touches, number)->next;
        return number;
    }
    if (touches->count == UINT32_MAX)
        qc_out_of_memory();
    number = ++touches->count;
    if (number / TOUCHES_IN_BLOCK == touches->blocks.count)
        QC_PUSH(touches->arena, &touches->blocks, QC_NEW_ARRAY(touches->arena, qc_touch, TOUCHES_IN_BLOCK));
    return number;
}

void qc_record_touch(const qc_actor *actor, qc_touches *touches, qc_line_history *line,
                     const qc_touch *touch) {
    bool reads = touch->kind == QC_TOUCH_READS;
    uint64_t bytes = touch->bytes, own = 0;
    if (qc_may_race(line, touch) || (actor->acquired && bytes & line->read))
        own = make_room(actor, touches, line, touch);
    if (reads)
        bytes &= ~(line->read | own);
    if (!bytes)
        return;
    *(reads ? &line->read : &line->changed) |= bytes;
    qc_touch *newest = line->newest ? touch_at(touches, line->newest) : NULL;
    if (newest && newest->word == touch->word && newest->time == touch->time && newest->kind == touch->kind &&
        newest->actor == touch->actor) {
        newest->bytes |= bytes;
        return;
    }
    uint32_t number = new_touch(touches);
    qc_touch *added = touch_at(touches, number);
    *added = *touch;
    added->bytes = bytes;
    added->next = line->newest;
    line->newest = number;
}
