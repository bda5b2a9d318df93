#include "report/diff_summary.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAJOR_CAUSES = 10 };

void qc_diff_labels(const qc_isa *const *isas, const char **labels) {
    for (unsigned side = 0; side < 2; side++)
        labels[side] = qc_equal(isas[0]->name, isas[1]->name) ? isas[side]->argument : isas[side]->name;
}

/* ---- Groups ---- */

static bool says_the_same(const qc_cause *a, const qc_cause *b) {
    for (unsigned side = 0; side < 2; side++)
        if (!a->sides[side] || !b->sides[side] || !qc_equal(a->sides[side], b->sides[side]))
            return false;
    return true;
}

qc_cause_group *qc_group_named(const qc_diff_summary *summary, const char *name) {
    for (size_t i = 0; i < summary->groups.count; i++)
        if (strcasecmp(summary->groups.items[i].cause.name, name) == 0)
            return &summary->groups.items[i];
    return NULL;
}

static void add_to_group(qc_arena *arena, qc_diff_summary *summary, const qc_cause *cause,
                         const qc_comparison *pair) {
    qc_cause_group *group = qc_group_named(summary, cause->name);
    if (!group) {
        QC_PUSH(arena, &summary->groups, (qc_cause_group){.cause = *cause});
        group = &summary->groups.items[summary->groups.count - 1];
    }
    group->cause.is_ordinary |= cause->is_ordinary;
    /* The longer words add what holds only of some pairs, such as a correction. */
    if (strlen(cause->about) < strlen(group->cause.about))
        group->cause.about = cause->about;
    if (!says_the_same(&group->cause, cause))
        group->cause.sides[0] = group->cause.sides[1] = NULL;
    QC_PUSH(arena, &group->pairs, pair);
}

static int by_size(const void *first, const void *second) {
    const qc_cause_group *a = first, *b = second;
    if (a->pairs.count != b->pairs.count)
        return a->pairs.count > b->pairs.count ? -1 : 1;
    if (a->cause.is_ordinary != b->cause.is_ordinary)
        return a->cause.is_ordinary ? -1 : 1;
    return strcmp(a->cause.name, b->cause.name);
}

static int ordinary_first(const void *first, const void *second) {
    const qc_cause_group *a = first, *b = second;
    if (a->cause.is_ordinary != b->cause.is_ordinary)
        return a->cause.is_ordinary ? -1 : 1;
    return by_size(a, b);
}

static void order_groups(qc_diff_summary *summary) {
    if (summary->groups.count == 0)
        return;
    qsort(summary->groups.items, summary->groups.count, sizeof(qc_cause_group), by_size);
    for (size_t i = 0; i < summary->groups.count; i++)
        summary->groups.items[i].is_major = i < MAJOR_CAUSES;
    qsort(summary->groups.items, summary->groups.count, sizeof(qc_cause_group), ordinary_first);
}

qc_diff_summary qc_summarise_diff(qc_arena *arena, const qc_comparisons *diff, const char *const *labels) {
    qc_diff_summary summary = {.labels = {labels[0], labels[1]}};
    for (size_t i = 0; i < diff->count; i++) {
        const qc_comparison *pair = &diff->items[i];
        qc_outcome outcome = qc_outcome_of(pair);
        summary.outcomes[outcome]++;
        summary.pairs += pair->names[0] && pair->names[1];
        summary.renamed += qc_is_renamed(pair);
        summary.renumbered += qc_encoding_changed(pair);
        if (!qc_outcome_differs(outcome))
            continue;
        const qc_verdict *verdict = qc_differing_verdict(pair);
        summary.changed++;
        summary.incomplete += !verdict->has_all_causes;
        for (size_t j = 0; j < verdict->causes.count; j++)
            add_to_group(arena, &summary, &verdict->causes.items[j], pair);
    }
    order_groups(&summary);
    return summary;
}

/* ---- Words ---- */

/* A total, and then a share of it if there is one. */
static const char *total_with(qc_arena *arena, size_t total, const char *what, size_t share,
                              const char *which) {
    if (share == 0)
        return qc_format(arena, "%zu %s", total, what);
    return qc_format(arena, "%zu %s, %zu of them %s", total, what, share, which);
}

qc_strings qc_diff_totals(qc_arena *arena, const qc_diff_summary *summary) {
    const size_t *outcomes = summary->outcomes;
    qc_strings lines = {0};
    QC_PUSH(arena, &lines,
            qc_format(arena, "From %s to %s: %zu in both, %zu added and %zu removed", summary->labels[0],
                      summary->labels[1], summary->pairs, outcomes[QC_OUTCOME_ADDED],
                      outcomes[QC_OUTCOME_REMOVED]));
    QC_PUSH(arena, &lines,
            total_with(arena, summary->changed, "changed in behaviour", outcomes[QC_OUTCOME_CARDS_DIFFER],
                       "only once corrected"));
    size_t equivalent =
        outcomes[QC_OUTCOME_EQUIVALENT] + outcomes[QC_OUTCOME_RENAMED] + outcomes[QC_OUTCOME_ERRATUM];
    QC_PUSH(arena, &lines,
            total_with(arena, equivalent, "proved equivalent", outcomes[QC_OUTCOME_ERRATUM],
                       "only once corrected"));
    size_t undecided = outcomes[QC_OUTCOME_UNSUPPORTED] + outcomes[QC_OUTCOME_UNKNOWN];
    if (undecided)
        QC_PUSH(arena, &lines,
                total_with(arena, undecided, "in both that qcode could not compare",
                           outcomes[QC_OUTCOME_UNKNOWN], "for want of a proof"));
    QC_PUSH(arena, &lines,
            qc_format(arena, "%zu renamed, and %zu with another opcode number or format", summary->renamed,
                      summary->renumbered));
    return lines;
}

const char *qc_completeness_text(qc_arena *arena, const qc_diff_summary *summary) {
    if (summary->incomplete == 0)
        return "A pair counts under each of its causes, and is proved to have no others.";
    return qc_format(arena,
                     "A pair counts under each of its causes. All but %zu are proved to have no others.",
                     summary->incomplete);
}

const char *qc_causes_heading(bool is_ordinary) {
    return is_ordinary ? "Causes that change ordinary results" : "Causes seen only in corner cases";
}
