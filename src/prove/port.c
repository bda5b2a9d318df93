/* A diff gives each instruction's counterpart, and a verdict for default modifiers. A line that has others is
 * then proved again with its own. */
#include "prove/port.h"

#include <assert.h>
#include <string.h>

#include "isa/mnemonic.h"
#include "prove/diff.h"

static const qc_diff_options usual_options = {
    .prove = {.milliseconds = QC_DEFAULT_MILLISECONDS, .forks = true}, .uncached = true};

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

/* Uses a whole diff if the cache has one, and otherwise proves only what the lines need. */
static qc_counterparts find_counterparts(qc_arena *arena, const qc_port *port) {
    qc_counterparts known = {.from = port->from_name, .to = port->to_name};
    if (qc_counterparts_by_cache(arena, qc_isa_digest(arena, port->from), qc_isa_digest(arena, port->to),
                                 &known))
        return known;
    qc_strings names = {0};
    bool all_there = true;
    for (size_t i = 0; i < port->uses.count; i++) {
        const char *name = port->uses.items[i].name;
        if (!qc_map_get(&port->from->entries, name) || qc_contains(&names, name))
            continue;
        QC_PUSH(arena, &names, name);
        all_there &= qc_map_get(&port->to->entries, name) != NULL;
    }
    const qc_comparisons diff =
        qc_diff(arena, part_of(arena, port->from, &names, NULL),
                part_of(arena, port->to, &names, all_there ? NULL : port->from), &usual_options);
    qc_counterparts_by_diff(arena, &diff, false, &known);
    return known;
}

/* A diff has no record of an instruction that only the corpus adds. */
static qc_counterpart counterpart_of_added(qc_arena *arena, const qc_port *port, const char *name) {
    qc_counterpart counterpart = {.isa = port->to_name, .judged = true, .outcome = QC_OUTCOME_REMOVED};
    if (qc_mnemonic_subject(arena, port->to, name)) {
        counterpart.name = name;
        counterpart.outcome = QC_OUTCOME_UNSUPPORTED;
        counterpart.reason = "the manual has no entry for it";
    }
    return counterpart;
}

/* ---- Lines with modifiers ---- */

static qc_pair modified_pair(qc_arena *arena, const qc_port *port, const qc_line_use *use) {
    qc_prove_options *options = qc_copy(arena, &usual_options.prove, sizeof *options);
    options->given = use->modifiers->given;
    memcpy(options->open, use->modifiers->open, sizeof options->open);
    return (qc_pair){.a = qc_subject_of(arena, port->from, qc_isa_find(port->from, use->name)),
                     .b = qc_subject_of(arena, port->to, qc_isa_find(port->to, use->counterpart->name)),
                     .options = options};
}

/* Bytes that are the same for uses that one proof serves. */
static qc_text key_of(qc_arena *arena, const qc_line_use *use) {
    const qc_line_modifiers *modifiers = use->modifiers;
    qc_text key = {.arena = arena};
    qc_text_add_bytes(&key, modifiers->open, sizeof modifiers->open);
    qc_text_add_bytes(&key, modifiers->given.has, sizeof modifiers->given.has);
    qc_text_add_bytes(&key, modifiers->given.values, sizeof modifiers->given.values);
    qc_text_add(&key, use->name);
    return key;
}

static void take_outcome(qc_arena *arena, const qc_port *port, const qc_line_use *use,
                         const qc_comparison *comparison) {
    assert(use->modifiers);
    qc_counterpart *counterpart = use->counterpart;
    counterpart->outcome = qc_outcome_of(comparison);
    counterpart->comparison = comparison;
    counterpart->sides[0] = port->from_name;
    counterpart->sides[1] = port->to_name;
    if (counterpart->outcome != QC_OUTCOME_EQUIVALENT)
        return;
    if (use->modifiers->unknown) {
        counterpart->outcome = QC_OUTCOME_UNKNOWN;
        counterpart->comparison = NULL;
        counterpart->reason = qc_format(arena, "the effect of '%s' is not modelled", use->modifiers->unknown);
    } else if (!qc_equal(use->name, counterpart->name)) {
        counterpart->outcome = QC_OUTCOME_RENAMED;
    }
}

static void judge_modified_uses(qc_arena *arena, const qc_port *port) {
    qc_pair *pairs = QC_NEW_ARRAY(arena, qc_pair, port->uses.count);
    const qc_pair **pair_of = QC_NEW_ARRAY(arena, const qc_pair *, port->uses.count);
    qc_map known = {.arena = arena};
    size_t count = 0;
    for (size_t i = 0; i < port->uses.count; i++) {
        const qc_line_use *use = &port->uses.items[i];
        const char *other = use->counterpart->name;
        if (!use->modifiers || !other || !qc_isa_find(port->from, use->name) || !qc_isa_find(port->to, other))
            continue;
        const qc_text key = key_of(arena, use);
        pair_of[i] = qc_map_find(&known, key.bytes, key.length);
        if (pair_of[i])
            continue;
        pairs[count] = modified_pair(arena, port, use);
        pair_of[i] = &pairs[count++];
        qc_map_add(&known, key.bytes, key.length, pair_of[i]);
    }
    qc_compare_pairs(arena, pairs, count, &usual_options);
    for (size_t i = 0; i < port->uses.count; i++)
        if (pair_of[i])
            take_outcome(arena, port, &port->uses.items[i], &pair_of[i]->comparison);
}

void qc_judge_port(qc_arena *arena, const qc_port *port) {
    const qc_counterparts known = find_counterparts(arena, port);
    for (size_t i = 0; i < port->uses.count; i++) {
        const qc_line_use *use = &port->uses.items[i];
        *use->counterpart = qc_counterpart_of(&known, use->name);
        if (!use->counterpart->judged)
            *use->counterpart = counterpart_of_added(arena, port, use->name);
    }
    judge_modified_uses(arena, port);
}
