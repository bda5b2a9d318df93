#include "report/diff.h"

#include <string.h>

#include "report/verdict.h"

enum { COLUMNS = 100, NAME_COLUMNS = 20 };

/* Appends as many words as the line has room for, and then how many are left. */
static void add_while_they_fit(const qc_strings *words, const char *separator, qc_text *line) {
    enum { ROOM_FOR_REST = 14 };
    for (size_t i = 0; i < words->count; i++) {
        size_t needed =
            strlen(separator) + strlen(words->items[i]) + (i + 1 < words->count ? ROOM_FOR_REST : 0);
        if (i > 0 && line->length + needed > COLUMNS) {
            qc_text_format(line, " and %zu more", words->count - i);
            return;
        }
        qc_text_format(line, "%s%s", i ? separator : "", words->items[i]);
    }
}

/* ---- The summary ---- */

static void add_cause(const qc_diff_summary *summary, const qc_cause_group *group, qc_text *out) {
    qc_text_format(out, "%5zu %-*s %s\n", group->pairs.count, NAME_COLUMNS, group->cause.name,
                   qc_cause_text(out->arena, &group->cause, summary->labels));
}

static void add_causes(const qc_diff_summary *summary, bool is_ordinary, qc_text *out) {
    qc_strings minor = {0};
    bool has_heading = false;
    for (size_t i = 0; i < summary->groups.count; i++) {
        const qc_cause_group *group = &summary->groups.items[i];
        if (group->cause.is_ordinary != is_ordinary)
            continue;
        if (!has_heading)
            qc_text_format(out, "%s:\n", qc_causes_heading(is_ordinary));
        has_heading = true;
        if (group->is_major)
            add_cause(summary, group, out);
        else
            QC_PUSH(out->arena, &minor,
                    qc_format(out->arena, "%s (%zu)", group->cause.name, group->pairs.count));
    }
    if (minor.count == 0)
        return;
    qc_text line = {.arena = out->arena};
    qc_text_add(&line, "      also ");
    add_while_they_fit(&minor, ", ", &line);
    qc_text_format(out, "%s\n", line.bytes);
}

static void add_changed_modifiers(const qc_comparisons *modifiers, qc_text *out) {
    qc_strings topics = {0};
    for (size_t i = 0; i < modifiers->count; i++)
        if (qc_comparison_has(&modifiers->items[i], QC_DIFFERENT))
            QC_PUSH(out->arena, &topics, modifiers->items[i].topic);
    if (topics.count == 0)
        return;
    qc_text line = {.arena = out->arena};
    qc_text_add(&line, "Modifiers and MODE differ too: ");
    add_while_they_fit(&topics, "; ", &line);
    qc_text_format(out, "%s\n", line.bytes);
}

void qc_describe_diff(const qc_diff_summary *summary, const qc_comparisons *modifiers, qc_text *out) {
    const qc_strings totals = qc_diff_totals(out->arena, summary);
    qc_text_format(out, "%s\n", totals.items[0]);
    for (size_t i = 1; i < totals.count; i++)
        qc_text_format(out, "%*s%s\n", 5 - (int)strcspn(totals.items[i], " "), "", totals.items[i]);
    add_causes(summary, true, out);
    add_causes(summary, false, out);
    if (summary->changed)
        qc_text_format(out, "%s\n", qc_completeness_text(out->arena, summary));
    add_changed_modifiers(modifiers, out);
}

/* ---- Lists ---- */

static void add_line(const qc_comparison *comparison, qc_text *out) {
    qc_text_add(out, "  ");
    qc_summarise_comparison(comparison, out);
    qc_text_add_char(out, '\n');
}

/* The pair with the fewest other causes. */
static const qc_comparison *plainest_pair(const qc_cause_group *group) {
    const qc_comparison *plainest = group->pairs.items[0];
    for (size_t i = 1; i < group->pairs.count; i++)
        if (qc_differing_verdict(group->pairs.items[i])->causes.count <
            qc_differing_verdict(plainest)->causes.count)
            plainest = group->pairs.items[i];
    return plainest;
}

/* A copy whose counterexample is that of one of its causes. */
static const qc_comparison *showing(qc_arena *arena, const qc_comparison *pair, const char *cause) {
    qc_comparison *copy = qc_copy(arena, pair, sizeof *pair);
    qc_verdict *verdict = &copy->verdict;
    if (qc_differing_verdict(pair) == pair->corrected)
        verdict = copy->corrected = qc_copy(arena, pair->corrected, sizeof *pair->corrected);
    for (size_t i = 0; i < verdict->causes.count; i++)
        if (qc_equal(verdict->causes.items[i].name, cause) && verdict->causes.items[i].example)
            verdict->counterexample = verdict->causes.items[i].example;
    return copy;
}

void qc_describe_cause(const qc_diff_summary *summary, const qc_cause_group *group, qc_text *out) {
    qc_text_format(out, "%s (%zu): %s\n", group->cause.name, group->pairs.count,
                   qc_cause_text(out->arena, &group->cause, summary->labels));
    for (size_t i = 0; i < group->pairs.count; i++)
        add_line(showing(out->arena, group->pairs.items[i], group->cause.name), out);
    const qc_comparison *example = showing(out->arena, plainest_pair(group), group->cause.name);
    const char *labels[2];
    for (unsigned side = 0; side < 2; side++)
        labels[side] = qc_format(out->arena, "%s:%s", summary->labels[side], example->names[side]);
    qc_text_format(out, "\nFor example, %s against %s:\n", labels[0], labels[1]);
    qc_describe_comparison(example, labels, out);
}

static void add_names(const qc_comparisons *diff, qc_outcome outcome, qc_text *out) {
    size_t column = 0;
    for (size_t i = 0; i < diff->count; i++) {
        const qc_comparison *comparison = &diff->items[i];
        if (qc_outcome_of(comparison) != outcome)
            continue;
        const char *name = comparison->names[outcome == QC_OUTCOME_ADDED];
        if (column && column + 1 + strlen(name) > COLUMNS) {
            qc_text_add_char(out, '\n');
            column = 0;
        }
        const char *space = column ? " " : "  ";
        qc_text_format(out, "%s%s", space, name);
        column += strlen(space) + strlen(name);
    }
    qc_text_add_char(out, '\n');
}

static void add_outcome(const qc_comparisons *diff, qc_outcome outcome, qc_text *out) {
    size_t count = 0;
    for (size_t i = 0; i < diff->count; i++)
        count += qc_outcome_of(&diff->items[i]) == outcome;
    if (count == 0)
        return;
    qc_text_format(out, "%s (%zu):\n", qc_outcome_label(outcome), count);
    if (outcome == QC_OUTCOME_EQUIVALENT || outcome == QC_OUTCOME_ADDED || outcome == QC_OUTCOME_REMOVED) {
        add_names(diff, outcome, out);
    } else {
        for (size_t i = 0; i < diff->count; i++)
            if (qc_outcome_of(&diff->items[i]) == outcome)
                add_line(&diff->items[i], out);
    }
    if (qc_outcome_differs(outcome) || outcome == QC_OUTCOME_ERRATUM)
        qc_text_format(out, "  %s\n", qc_unlisted_inputs);
    qc_text_add_char(out, '\n');
}

void qc_list_diff(const qc_comparisons *diff, qc_text *out) {
    for (qc_outcome outcome = QC_OUTCOME_COUNT; outcome-- > 0;)
        add_outcome(diff, outcome, out);
}

void qc_list_modifiers(const qc_comparisons *modifiers, qc_text *out) {
    qc_text_add(out, "modifiers and MODE:\n");
    for (size_t i = 0; i < modifiers->count; i++) {
        qc_text_format(out, "  %-11s", qc_verdict_name(modifiers->items[i].verdict.kind));
        qc_summarise_comparison(&modifiers->items[i], out);
        qc_text_add_char(out, '\n');
    }
    qc_text_add_char(out, '\n');
}
