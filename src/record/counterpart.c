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

bool qc_counterparts_by_cache(qc_arena *arena, const char *from, const char *to,
                              qc_counterparts *counterparts) {
    qc_comparisons diff;
    bool reversed = !qc_read_cached_diff(arena, from, to, "", &diff);
    if (reversed && !qc_read_cached_diff(arena, to, from, "", &diff))
        return false;
    qc_counterparts_by_diff(arena, &diff, reversed, counterparts);
    return true;
}

struct qc_name_matcher {
    const qc_isa *from;
    const qc_manual *to;
    qc_map names;      /* of `to` */
    qc_map successors; /* by their common spelling, those that `from` lacks. Most look-ups need none */
    bool has_successors;
};

void qc_counterparts_by_name(qc_arena *arena, const qc_isa *from, const qc_manual *to,
                             qc_counterparts *counterparts) {
    struct qc_name_matcher *matcher = QC_NEW(arena, struct qc_name_matcher);
    *matcher = (struct qc_name_matcher){from, to, .names = {.arena = arena}, .successors = {.arena = arena}};
    for (size_t i = 0; i < to->entries.count; i++)
        qc_map_put(&matcher->names, to->entries.items[i].name, to->entries.items[i].name);
    counterparts->matcher = matcher;
}

static void list_successors(struct qc_name_matcher *matcher) {
    qc_arena *arena = matcher->successors.arena;
    for (size_t i = 0; i < matcher->to->entries.count; i++) {
        const char *name = matcher->to->entries.items[i].name;
        if (!qc_map_get(&matcher->from->entries, name))
            qc_map_put(&matcher->successors, qc_common_spelling(arena, matcher->from, name), name);
    }
    matcher->has_successors = true;
}

static const char *match_name(struct qc_name_matcher *matcher, const char *name) {
    const char *same = qc_map_get(&matcher->names, name);
    if (same)
        return same;
    if (!matcher->has_successors)
        list_successors(matcher);
    return qc_map_get(&matcher->successors,
                      qc_common_spelling(matcher->successors.arena, matcher->from, name));
}

qc_counterpart qc_counterpart_of(const qc_counterparts *counterparts, const char *name) {
    qc_counterpart found = {.isa = counterparts->to, .outcome = QC_OUTCOME_REMOVED};
    if (!counterparts->judged) {
        found.name = match_name(counterparts->matcher, name);
        if (found.name)
            found.outcome = QC_OUTCOME_UNKNOWN;
        return found;
    }
    const qc_comparison *comparison = qc_map_get(&counterparts->by_name, name);
    if (!comparison)
        return found;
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
