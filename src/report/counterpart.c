/* Counterparts are rows of text: a name, its counterpart, the outcome and the details, parted by tabs.
 * Finding a cached diff means hashing both manuals, which takes longer than all the rest of `show`, so the
 * rows are cached too, under the sizes and times of the manuals and of the folder of diffs. */
#include "report/counterpart.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/cache.h"
#include "isa/library.h"
#include "isa/spelling.h"
#include "prove/diff.h"

static void add_row(qc_text *rows, const char *name, const char *other, qc_outcome outcome,
                    const char *details) {
    qc_text_format(rows, "\n%s\t%s\t%d\t", name, other ? other : "", (int)outcome);
    for (; *details; details++)
        qc_text_add_char(rows, (char)(*details == '\n' ? ' ' : *details));
}

/* `sides` says whose value a counterexample gives first. */
static const char *details_of(qc_arena *arena, const json_t *record, const char *sides) {
    qc_text summary = {.arena = arena};
    qc_summarise_record(record, &summary);
    const char *colon = strstr(qc_text_string(&summary), ": "), *details = colon ? colon + 2 : "";
    return qc_outcome_of(record) <= QC_OUTCOME_ERRATUM ? qc_format(arena, "%s: %s", sides, details) : details;
}

/* Takes the records. */
static const char *rows_of_diff(qc_arena *arena, json_t *records, bool reversed, const char *sides) {
    qc_text rows = {.arena = arena};
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        const char *name = qc_record_text(record, reversed ? "b" : "a"),
                   *other = qc_record_text(record, reversed ? "a" : "b");
        if (!name)
            continue;
        qc_outcome outcome = other ? qc_outcome_of(record) : QC_OUTCOME_REMOVED;
        add_row(&rows, name, other, outcome, details_of(arena, record, sides));
    }
    json_decref(records);
    return qc_text_string(&rows);
}

static const char *rows_of_names(qc_arena *arena, const qc_isa *from, const qc_isa *to) {
    qc_map successors = {.arena = arena};
    for (size_t i = 0; i < to->manual->entries.count; i++) {
        const char *name = to->manual->entries.items[i].name;
        if (!qc_map_get(&from->entries, name))
            qc_map_put(&successors, qc_common_spelling(arena, to, name), name);
    }
    qc_text rows = {.arena = arena};
    for (size_t i = 0; i < from->manual->entries.count; i++) {
        const char *name = from->manual->entries.items[i].name;
        const char *other = qc_map_get(&to->entries, name)
                                ? name
                                : qc_map_get(&successors, qc_common_spelling(arena, to, name));
        add_row(&rows, name, other, other ? QC_OUTCOME_UNKNOWN : QC_OUTCOME_REMOVED, "");
    }
    return qc_text_string(&rows);
}

static const char *sides_of(qc_arena *arena, const qc_lazy_isa *a, const qc_lazy_isa *b) {
    return qc_format(arena, "%s against %s", a->name, b->name);
}

/* The rows of a cached diff in either direction, or NULL. */
static const char *rows_of_cached_diff(qc_arena *arena, const qc_lazy_isa *from, const qc_lazy_isa *to) {
    json_t *records = qc_cached_diff(from->isa, to->isa);
    if (records)
        return rows_of_diff(arena, records, false, sides_of(arena, from, to));
    records = qc_cached_diff(to->isa, from->isa);
    return records ? rows_of_diff(arena, records, true, sides_of(arena, to, from)) : NULL;
}

static const char *stamp_of(qc_arena *arena, const qc_lazy_isa *from, const qc_lazy_isa *to) {
    const char *cache = qc_cache_folder(arena);
    const char *paths[] = {from->path ? from->path : from->name, to->path ? to->path : to->name,
                           qc_format(arena, "%s/diff", cache ? cache : "")};
    qc_text stamp = {.arena = arena};
    for (size_t i = 0; i < QC_COUNT(paths); i++) {
        struct stat file = {0};
        stat(paths[i], &file);
        qc_text_format(&stamp, "%ju %jd %jd.%ld;", (uintmax_t)file.st_ino, (intmax_t)file.st_size,
                       (intmax_t)file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
    }
    return qc_text_string(&stamp);
}

qc_counterparts qc_known_counterparts(qc_isa_set *isas, qc_lazy_isa *from, qc_lazy_isa *to,
                                      qc_diagnostics *diagnostics) {
    qc_arena *arena = diagnostics->arena;
    const char *stamp = stamp_of(arena, from, to), *key = sides_of(arena, from, to);
    size_t size;
    const char *entry = isas->corpus_folder ? NULL : qc_cache_read(arena, "counterparts", key, &size);
    if (!entry || !qc_starts_with(entry, stamp)) {
        if (!qc_member_isa(isas, from, diagnostics) || !qc_member_isa(isas, to, diagnostics))
            return (qc_counterparts){.isa = to->name};
        const char *rows = rows_of_cached_diff(arena, from, to);
        entry = qc_format(arena, "%s%c%s", stamp, rows ? 'j' : 'n',
                          rows ? rows : rows_of_names(arena, from->isa, to->isa));
        if (!isas->corpus_folder)
            qc_cache_write("counterparts", key, entry, strlen(entry));
    }
    entry += strlen(stamp);
    return (qc_counterparts){to->name, entry + 1, *entry == 'j'};
}

/* An ISA that lists only the named instructions, and those that `known` lacks. The others can still be
 * called. */
static const qc_isa *part_of(qc_arena *arena, const qc_isa *isa, const qc_strings *names,
                             const qc_isa *known) {
    qc_manual *manual = qc_copy(arena, isa->manual, sizeof *manual);
    memset(&manual->entries, 0, sizeof manual->entries);
    for (size_t i = 0; i < isa->manual->entries.count; i++) {
        const qc_entry *entry = &isa->manual->entries.items[i];
        if (qc_contains(names, entry->name) || (known && !qc_map_get(&known->entries, entry->name)))
            QC_PUSH(arena, &manual->entries, *entry);
    }
    qc_isa *part = qc_copy(arena, isa, sizeof *isa);
    part->manual = manual;
    return part;
}

qc_counterparts qc_judged_counterparts(qc_isa_set *isas, qc_lazy_isa *from, qc_lazy_isa *to,
                                       const qc_strings *names) {
    qc_arena *arena = isas->arena;
    const char *rows = rows_of_cached_diff(arena, from, to);
    if (!rows) {
        bool all_there = true;
        for (size_t i = 0; i < names->count; i++)
            all_there &= qc_map_get(&to->isa->entries, names->items[i]) != NULL;
        const qc_diff_options options = {.prove = {.milliseconds = QC_DEFAULT_MILLISECONDS},
                                         .uncached = true};
        json_t *records = qc_diff(part_of(arena, from->isa, names, NULL),
                                  part_of(arena, to->isa, names, all_there ? NULL : from->isa), &options);
        rows = rows_of_diff(arena, records, false, sides_of(arena, from, to));
    }
    return (qc_counterparts){to->name, rows, true};
}

static qc_pair modified_pair(qc_arena *arena, const qc_isa *from, const qc_isa *to,
                             const qc_modified_use *use) {
    qc_prove_options *options = QC_NEW(arena, qc_prove_options);
    options->milliseconds = QC_DEFAULT_MILLISECONDS;
    options->given = use->modifiers->given;
    memcpy(options->open, use->modifiers->open, sizeof options->open);
    return (qc_pair){.a = qc_subject_of(arena, from, qc_isa_find(from, use->name)),
                     .b = qc_subject_of(arena, to, qc_isa_find(to, use->counterpart->name)),
                     .options = options};
}

static void take_outcome(qc_arena *arena, const qc_modified_use *use, const json_t *record,
                         const char *sides) {
    qc_counterpart *counterpart = use->counterpart;
    counterpart->outcome = qc_outcome_of(record);
    counterpart->details = details_of(arena, record, sides);
    if (counterpart->outcome != QC_OUTCOME_EQUIVALENT)
        return;
    if (use->modifiers->unknown) {
        counterpart->outcome = QC_OUTCOME_UNKNOWN;
        counterpart->details =
            qc_format(arena, "the effect of '%s' is not modelled", use->modifiers->unknown);
    } else if (!qc_equal(use->name, counterpart->name)) {
        counterpart->outcome = QC_OUTCOME_RENAMED;
    }
}

void qc_judge_modified_uses(qc_arena *arena, const qc_lazy_isa *from, const qc_lazy_isa *to,
                            const qc_modified_uses *uses) {
    qc_pair *pairs = QC_NEW_ARRAY(arena, qc_pair, uses->count);
    const qc_pair **pair_of = QC_NEW_ARRAY(arena, const qc_pair *, uses->count);
    qc_map known = {.arena = arena};
    size_t count = 0;
    for (size_t i = 0; i < uses->count; i++) {
        const qc_modified_use *use = &uses->items[i];
        const char *other = use->counterpart->name;
        if (!other || !qc_isa_find(from->isa, use->name) || !qc_isa_find(to->isa, other))
            continue;
        const char *key = qc_format(arena, "%s%s", use->name, qc_modifiers_key(arena, use->modifiers));
        if (!qc_map_get(&known, key)) {
            pairs[count] = modified_pair(arena, from->isa, to->isa, use);
            qc_map_put(&known, key, &pairs[count++]);
        }
        pair_of[i] = qc_map_get(&known, key);
    }
    qc_compare_pairs(pairs, count, &(qc_diff_options){.prove = {.milliseconds = QC_DEFAULT_MILLISECONDS}});
    for (size_t i = 0; i < uses->count; i++)
        if (pair_of[i])
            take_outcome(arena, &uses->items[i], pair_of[i]->record, sides_of(arena, from, to));
    for (size_t i = 0; i < count; i++)
        json_decref(pairs[i].record);
}

qc_counterpart qc_counterpart_of(qc_arena *arena, const qc_counterparts *counterparts, const char *name) {
    const char *start = qc_format(arena, "\n%s\t", name), *row = strstr(counterparts->rows, start);
    qc_counterpart found = {counterparts->isa, NULL, row && counterparts->judged, QC_OUTCOME_REMOVED, ""};
    if (!row)
        return found;
    row += strlen(start);
    size_t length = strcspn(row, "\t");
    char *details;
    found.name = length ? qc_substring(arena, row, length) : NULL;
    found.outcome = (qc_outcome)strtol(row + length + 1, &details, 10);
    found.details = qc_substring(arena, details + 1, strcspn(details + 1, "\n"));
    return found;
}

const char *qc_counterpart_text(qc_arena *arena, const qc_counterpart *counterpart) {
    if (!counterpart->name)
        return counterpart->judged ? "missing" : "none by this name";
    return qc_format(arena, *counterpart->details ? "%s, %s (%s)" : "%s, %s", counterpart->name,
                     counterpart->judged ? qc_outcome_name(counterpart->outcome) : "not compared yet",
                     counterpart->details);
}
