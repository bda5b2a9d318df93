#include "record/counterpart.h"

#include "isa/spelling.h"

void qc_counterparts_by_diff(qc_arena *arena, const qc_comparisons *diff, bool reversed,
                             qc_counterparts *counterparts) {
    counterparts->judged = true;
    counterparts->reversed = reversed;
    counterparts->by_name = (qc_map){.arena = arena};
    for (size_t i = 0; i < diff->count; i++)
        if (diff->items[i].names[reversed])
            qc_map_put(&counterparts->by_name, diff->items[i].names[reversed], &diff->items[i]);
}

bool qc_counterparts_by_cache(qc_arena *arena, const qc_isa *from, const qc_isa *to,
                              qc_counterparts *counterparts) {
    qc_comparisons diff;
    bool reversed = !qc_read_cached_diff(arena, from, to, "", &diff);
    if (reversed && !qc_read_cached_diff(arena, to, from, "", &diff))
        return false;
    qc_counterparts_by_diff(arena, &diff, reversed, counterparts);
    return true;
}

void qc_counterparts_by_name(qc_arena *arena, const qc_isa *from, const qc_isa *to,
                             qc_counterparts *counterparts) {
    qc_map successors = {.arena = arena};
    for (size_t i = 0; i < to->manual->entries.count; i++) {
        const char *name = to->manual->entries.items[i].name;
        if (!qc_map_get(&from->entries, name))
            qc_map_put(&successors, qc_common_spelling(arena, to, name), name);
    }
    counterparts->by_name = (qc_map){.arena = arena};
    for (size_t i = 0; i < from->manual->entries.count; i++) {
        const char *name = from->manual->entries.items[i].name;
        const char *other = name;
        if (!qc_map_get(&to->entries, name))
            other = qc_map_get(&successors, qc_common_spelling(arena, to, name));
        qc_map_put(&counterparts->by_name, name, other);
    }
}

qc_counterpart qc_counterpart_of(const qc_counterparts *counterparts, const char *name) {
    qc_counterpart found = {.isa = counterparts->to, .outcome = QC_OUTCOME_REMOVED};
    const void *known = qc_map_get(&counterparts->by_name, name);
    if (!known)
        return found;
    if (!counterparts->judged) {
        found.name = known;
        found.outcome = QC_OUTCOME_UNKNOWN;
        return found;
    }
    const qc_comparison *comparison = known;
    bool reversed = counterparts->reversed;
    found.judged = true;
    found.name = comparison->names[!reversed];
    if (!found.name)
        return found;
    found.outcome = qc_outcome_of(comparison);
    found.comparison = comparison;
    found.sides[reversed] = counterparts->from;
    found.sides[!reversed] = counterparts->to;
    return found;
}
