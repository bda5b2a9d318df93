#include "prove/diff.h"

#include <stdlib.h>
#include <string.h>

#include "asm/table.h"
#include "base/pool.h"
#include "isa/pattern.h"
#include "isa/spelling.h"
#include "prove/fingerprint.h"

enum { CANDIDATE_ROUNDS = 3 };

/* ---- Pairing ---- */

typedef struct instruction {
    const qc_subject *subject;
    const char *spelling;
    uint64_t fingerprints[2]; /* by reading */
    struct instruction *partner;
    const qc_comparison *comparison;
    qc_strings refuted; /* look-alikes that a proof told from it */
} instruction;

typedef struct {
    qc_arena *arena;
    const qc_diff_options *options;
    const qc_isa *spellings;       /* either side, for the tables that both have */
    const qc_decoder *decoders[2]; /* NULL for an ISA with no encodings */
    QC_LIST(instruction) sides[2];
    QC_LIST(instruction *) single; /* of both sides, those with no namesake */
} pairing;

static void gather(pairing *diff, unsigned side, const qc_isa *isa) {
    diff->decoders[side] = qc_decoder_new(diff->arena, isa, 64, &(qc_diagnostics){.arena = diff->arena});
    qc_map seen = {.arena = diff->arena};
    for (size_t i = 0; i < isa->manual->entries.count; i++) {
        const char *name = isa->manual->entries.items[i].name;
        bool is_chosen = diff->options->ops.count == 0 || qc_any_pattern_fits(&diff->options->ops, name);
        if (is_chosen && !qc_map_get(&seen, name))
            QC_PUSH(diff->arena, &diff->sides[side],
                    (instruction){.subject = qc_subject_of(diff->arena, isa, qc_isa_find(isa, name))});
        qc_map_put(&seen, name, name);
    }
}

static void join(instruction *a, instruction *b) {
    a->partner = b;
    b->partner = a;
}

static void pair_namesakes(pairing *diff) {
    qc_map second = {.arena = diff->arena};
    for (size_t i = 0; i < diff->sides[1].count; i++)
        qc_map_put(&second, diff->sides[1].items[i].subject->name, &diff->sides[1].items[i]);
    for (size_t i = 0; i < diff->sides[0].count; i++) {
        instruction *namesake = qc_map_get(&second, diff->sides[0].items[i].subject->name);
        if (namesake)
            join(&diff->sides[0].items[i], namesake);
    }
    for (unsigned side = 0; side < 2; side++)
        for (size_t i = 0; i < diff->sides[side].count; i++) {
            instruction *item = &diff->sides[side].items[i];
            if (item->partner)
                continue;
            item->spelling = qc_common_spelling(diff->arena, diff->spellings, item->subject->name);
            QC_PUSH(diff->arena, &diff->single, item);
        }
}

static void fingerprint_one(void *context, size_t item, qc_text *out) {
    const qc_subject *subject = ((const pairing *)context)->single.items[item]->subject;
    uint64_t both[2];
    qc_fingerprints(subject, both);
    qc_text_add_bytes(out, both, sizeof both);
}

static void take_fingerprints(pairing *diff) {
    const qc_pool pool = {.jobs = diff->options->jobs,
                          .memory = QC_WORKER_MEMORY,
                          .work = fingerprint_one,
                          .context = diff,
                          .in_process = !diff->options->prove.forks};
    const qc_pool_result *results = qc_pool_run(diff->arena, &pool, diff->single.count);
    for (size_t i = 0; i < diff->single.count; i++)
        if (results[i].status == QC_POOL_DONE)
            memcpy(diff->single.items[i]->fingerprints, results[i].bytes, results[i].length);
}

typedef struct {
    instruction *a, *b;
    size_t distance, order;
} candidate;

static int by_distance(const void *first, const void *second) {
    const candidate *x = first, *y = second;
    return x->distance != y->distance ? (x->distance > y->distance) - (x->distance < y->distance)
                                      : (x->order > y->order) - (x->order < y->order);
}

static bool behave_alike(const instruction *a, const instruction *b) {
    return !qc_contains(&a->refuted, b->subject->name) &&
           ((a->fingerprints[0] && a->fingerprints[0] == b->fingerprints[0]) ||
            (a->fingerprints[1] && a->fingerprints[1] == b->fingerprints[1]));
}

static bool are_spelt_alike(const instruction *a, const instruction *b) {
    return qc_equal(a->spelling, b->spelling);
}

/* Pairs what is still single and passes a test, nearest names first. */
static void pair_nearest(pairing *diff, bool (*test)(const instruction *, const instruction *)) {
    QC_LIST(candidate) all = {0};
    for (size_t i = 0; i < diff->sides[0].count; i++)
        for (size_t j = 0; !diff->sides[0].items[i].partner && j < diff->sides[1].count; j++) {
            instruction *a = &diff->sides[0].items[i], *b = &diff->sides[1].items[j];
            if (!b->partner && test(a, b) &&
                !qc_names_differ_in_kind(diff->spellings, a->subject->name, b->subject->name))
                QC_PUSH(diff->arena, &all,
                        (candidate){a, b,
                                    qc_edit_distance(a->spelling, b->spelling) * 256 +
                                        qc_edit_distance(a->subject->name, b->subject->name),
                                    all.count});
        }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_distance);
    for (size_t i = 0; i < all.count; i++)
        if (!all.items[i].a->partner && !all.items[i].b->partner)
            join(all.items[i].a, all.items[i].b);
}

/* Proves the pairs that have no comparison yet. A look-alike that fails is parted again, unless it is also a
 * successor. */
static size_t prove_new_pairs(pairing *diff) {
    QC_LIST(qc_pair) pairs = {0};
    QC_LIST(instruction *) owners = {0};
    for (size_t i = 0; i < diff->sides[0].count; i++) {
        instruction *item = &diff->sides[0].items[i];
        if (!item->partner || item->comparison)
            continue;
        QC_PUSH(diff->arena, &pairs, (qc_pair){.a = item->subject, .b = item->partner->subject});
        QC_PUSH(diff->arena, &owners, item);
    }
    qc_compare_pairs(diff->arena, pairs.items, pairs.count, diff->options);
    size_t parted = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        instruction *item = owners.items[i];
        qc_comparison *comparison = &pairs.items[i].comparison;
        if (!item->spelling)
            comparison->paired_by = QC_PAIRED_BY_NAME;
        else if (qc_comparison_has(comparison, QC_EQUIVALENT))
            comparison->paired_by = QC_PAIRED_BY_BEHAVIOUR;
        else if (are_spelt_alike(item, item->partner))
            comparison->paired_by = QC_PAIRED_BY_SPELLING;
        if (comparison->paired_by != QC_NOT_PAIRED) {
            item->comparison = comparison;
            continue;
        }
        QC_PUSH(diff->arena, &item->refuted, item->partner->subject->name);
        item->partner = item->partner->partner = NULL;
        parted++;
    }
    return parted;
}

/* The decoder has the corpus's corrections of misprinted numbers. It may be NULL. */
static qc_opcode_numbers encodings_of(qc_arena *arena, const qc_decoder *decoder, const qc_subject *subject) {
    qc_opcode_numbers encodings = {0};
    const qc_manual *manual = subject->isa->manual;
    for (size_t i = 0; i < manual->entries.count; i++) {
        const qc_entry *entry = &manual->entries.items[i];
        if (!qc_equal(entry->name, subject->name))
            continue;
        qc_opcode_number number = {qc_string(arena, entry->format), entry->opcode};
        qc_format_holding(decoder, entry, &number.opcode);
        QC_PUSH(arena, &encodings, number);
    }
    return encodings;
}

static qc_comparisons collect(const pairing *diff) {
    qc_comparisons comparisons = {0};
    for (unsigned side = 0; side < 2; side++)
        for (size_t i = 0; i < diff->sides[side].count; i++) {
            const instruction *item = &diff->sides[side].items[i];
            if (side == 1 && item->partner)
                continue;
            qc_comparison comparison = {.verdict = {.kind = side ? QC_ADDED : QC_REMOVED}};
            if (item->partner) {
                comparison = *item->comparison;
                comparison.encodings[1] =
                    encodings_of(diff->arena, diff->decoders[1], item->partner->subject);
            }
            comparison.names[side] = qc_string(diff->arena, item->subject->name);
            comparison.encodings[side] = encodings_of(diff->arena, diff->decoders[side], item->subject);
            QC_PUSH(diff->arena, &comparisons, comparison);
        }
    return comparisons;
}

static qc_comparisons compute(qc_arena *arena, const qc_isa *a, const qc_isa *b,
                              const qc_diff_options *options) {
    /* Compiling two handlers for one run each would take longer than all else. */
    qc_diff_options asked = *options;
    asked.prove.in_batch = asked.prove.finds_causes = true;
    pairing diff = {.arena = arena, .options = &asked, .spellings = a};
    gather(&diff, 0, a);
    gather(&diff, 1, b);
    pair_namesakes(&diff);
    take_fingerprints(&diff);
    for (size_t round = 0, parted = 1; round < CANDIDATE_ROUNDS && parted; round++) {
        pair_nearest(&diff, behave_alike);
        parted = prove_new_pairs(&diff);
    }
    pair_nearest(&diff, are_spelt_alike);
    prove_new_pairs(&diff);
    return collect(&diff);
}

/* ---- The cache ---- */

/* Whether the options ask only what a cached diff's variant records. */
static bool may_be_cached(const qc_diff_options *options) {
    const qc_prove_options *prove = &options->prove;
    for (qc_location field = 0; field < QC_LOCATION_COUNT; field++)
        if (prove->given.has[field] || prove->open[field])
            return false;
    return !options->uncached && options->ops.count == 0 && !prove->assumption && !prove->any_ieee_mode &&
           !prove->ignore_flags && !prove->in_bulk;
}

static const char *cache_variant(qc_arena *arena, const qc_prove_options *options) {
    if (!options->solver_only && !options->brief && !options->effort)
        return "";
    return qc_format(arena, "%d %d %u", options->solver_only, options->brief, options->effort);
}

qc_comparisons qc_diff(qc_arena *arena, const qc_isa *a, const qc_isa *b, const qc_diff_options *options) {
    if (!may_be_cached(options))
        return compute(arena, a, b, options);
    const char *a_digest = qc_isa_digest(arena, a), *b_digest = qc_isa_digest(arena, b);
    const char *variant = cache_variant(arena, &options->prove);
    qc_comparisons comparisons;
    if (qc_read_cached_diff(arena, a_digest, b_digest, variant, &comparisons))
        return comparisons;
    comparisons = compute(arena, a, b, options);
    /* An unknown verdict may only have run out of time, and deserves another try. */
    for (size_t i = 0; i < comparisons.count; i++)
        if (qc_comparison_has(&comparisons.items[i], QC_UNKNOWN))
            return comparisons;
    qc_write_cached_diff(a_digest, b_digest, variant, &comparisons);
    return comparisons;
}
