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

void qc_acquire(qc_actor *actor, const qc_touches *touches, const qc_line_history *line, uint64_t bytes) {
    for (uint32_t number = line->newest; number; number = touch_at(touches, number)->next) {
        const qc_touch *earlier = touch_at(touches, number);
        qc_touch_kind kind = qc_kind_of_deed(earlier->deed);
        bool is_own_write = kind == QC_TOUCH_WRITES && earlier->actor == actor->number;
        if (!(earlier->bytes & bytes) || kind == QC_TOUCH_READS || is_own_write)
            continue;
        release_until(actor->order, earlier->actor, earlier->time);
        uint32_t time = kind == QC_TOUCH_UPDATES ? line->last_update : earlier->time;
        if (actor->acquired < time)
            actor->acquired = time;
    }
}

static inline bool is_acquired(const qc_actor *actor, const qc_touch *earlier) {
    const qc_order *order = actor->order;
    return earlier->time <= actor->acquired && earlier->actor < order->released.count &&
           earlier->time <= order->released.items[earlier->actor];
}

bool qc_has_first_value(const qc_actor *actor, const qc_touches *touches, const qc_line_history *line,
                        uint64_t bytes, bool is_first_value) {
    const qc_touch *update = NULL;
    if (line->is_lock || !line->has_writes)
        return false;
    for (uint32_t number = line->newest; number; number = touch_at(touches, number)->next) {
        const qc_touch *earlier = touch_at(touches, number);
        qc_touch_kind kind = qc_kind_of_deed(earlier->deed);
        if (!(earlier->bytes & bytes))
            continue;
        if (kind == QC_TOUCH_UPDATES)
            update = earlier;
        if (kind == QC_TOUCH_WRITES && earlier->actor != actor->number && !is_acquired(actor, earlier))
            return is_first_value || (update && update->actor == earlier->actor);
    }
    return false;
}

/* ---- Touches ---- */

qc_touch qc_find_race(const qc_actor *actor, const qc_touches *touches, const qc_line_history *line,
                      uint32_t deed, uint64_t bytes) {
    qc_touch_kind kind = qc_kind_of_deed(deed);
    const qc_touch *found = NULL;
    for (uint32_t number = line->newest; number; number = touch_at(touches, number)->next) {
        const qc_touch *earlier = touch_at(touches, number);
        bool is_alike = qc_kind_of_deed(earlier->deed) == kind;
        if (earlier->actor == actor->number && !line->is_shared)
            break;
        if (!(earlier->bytes & bytes) || earlier->actor == actor->number ||
            (is_alike && kind != QC_TOUCH_WRITES) || is_acquired(actor, earlier))
            continue;
        if (!is_alike || !found)
            found = earlier;
        if (!is_alike)
            break;
    }
    if (!found)
        return (qc_touch){0};
    return (qc_touch){found->bytes & bytes, found->actor, found->time, found->deed, 0};
}

/* Whether a new touch takes an earlier one's place in the bytes that they share. An update takes that of the
 * actor's own read, since a loop around a compare-and-swap starts with a plain load. */
static inline bool replaces(const qc_actor *actor, qc_touch_kind kind, const qc_touch *earlier) {
    qc_touch_kind earlier_kind = qc_kind_of_deed(earlier->deed);
    if (kind == QC_TOUCH_WRITES)
        return true;
    if (earlier->actor == actor->number)
        return kind == QC_TOUCH_UPDATES && earlier_kind == QC_TOUCH_READS;
    return earlier_kind == kind && is_acquired(actor, earlier);
}

/* Returns the bytes that need no new touch: those that keep one of this kind, and for a read those that the
 * actor itself has written. */
static uint64_t make_room(const qc_actor *actor, qc_touches *touches, qc_line_history *line,
                          qc_touch_kind kind, uint64_t bytes) {
    uint64_t covered = 0;
    for (uint32_t *link = &line->newest; *link;) {
        uint32_t number = *link;
        qc_touch *earlier = touch_at(touches, number);
        qc_touch_kind earlier_kind = qc_kind_of_deed(earlier->deed);
        uint64_t shared = earlier->bytes & bytes;
        if (shared && replaces(actor, kind, earlier)) {
            earlier->bytes &= ~shared;
            if (earlier_kind == QC_TOUCH_READS)
                line->read &= ~shared;
            line->is_lock |= kind == QC_TOUCH_WRITES && earlier_kind == QC_TOUCH_UPDATES;
        }
        bool is_own_write = earlier_kind == QC_TOUCH_WRITES && earlier->actor == actor->number;
        if (earlier_kind == kind || (kind == QC_TOUCH_READS && is_own_write))
            covered |= earlier->bytes;
        if (earlier->bytes) {
            link = &earlier->next;
            continue;
        }
        *link = earlier->next;
        earlier->next = touches->spare;
        touches->spare = number;
    }
    return covered;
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

void qc_add_touch(const qc_actor *actor, qc_touches *touches, qc_line_history *line, uint32_t deed,
                  uint64_t bytes) {
    qc_touch_kind kind = qc_kind_of_deed(deed);
    uint32_t now = actor->order->now;
    *(kind == QC_TOUCH_READS ? &line->read : &line->changed) |= bytes;
    line->has_writes |= kind == QC_TOUCH_WRITES;
    if (line->newest) {
        qc_touch *newest = touch_at(touches, line->newest);
        line->is_shared |= newest->actor != actor->number;
        if (newest->deed == deed && newest->time == now && newest->actor == actor->number) {
            newest->bytes |= bytes;
            return;
        }
    }
    uint32_t number = new_touch(touches);
    *touch_at(touches, number) = (qc_touch){bytes, actor->number, now, deed, line->newest};
    line->newest = number;
}

void qc_record_touch(const qc_actor *actor, qc_touches *touches, qc_line_history *line, uint32_t deed,
                     uint64_t bytes) {
    qc_touch_kind kind = qc_kind_of_deed(deed);
    bytes &= ~make_room(actor, touches, line, kind, bytes);
    if (kind == QC_TOUCH_UPDATES)
        line->last_update = actor->order->now;
    if (bytes)
        qc_add_touch(actor, touches, line, deed, bytes);
}
