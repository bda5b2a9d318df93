#include "prove/diff.h"

#include <stdlib.h>
#include <string.h>

#include "base/cache.h"
#include "base/pool.h"
#include "isa/spelling.h"
#include "prove/fingerprint.h"

enum { QUESTIONS_FOR_A_PAIR = 8, CANDIDATE_ROUNDS = 3 };
static const size_t worker_memory = (size_t)3 << 30;

/* ---- Proving many pairs ---- */

typedef struct {
    qc_pair *pairs;
    const qc_diff_options *options;
    size_t total;
} batch;

static void compare_pair(void *context, size_t item, qc_text *out) {
    const batch *work = context;
    const qc_pair *pair = &work->pairs[item];
    qc_diagnostics diagnostics = {.arena = out->arena};
    json_t *record =
        qc_compare(pair->a, pair->b, pair->options ? pair->options : &work->options->prove, &diagnostics);
    char *text = json_dumps(record, JSON_COMPACT);
    qc_text_add(out, text);
    free(text);
    json_decref(record);
}

static void report_progress(void *context, size_t item, const qc_pool_result *result, size_t ended) {
    const batch *work = context;
    (void)item;
    (void)result;
    if (work->options->progress)
        work->options->progress(work->options->context, ended, work->total);
}

void qc_compare_pairs(qc_pair *pairs, size_t count, const qc_diff_options *options) {
    qc_arena *arena = qc_arena_new();
    unsigned limit = options->prove.milliseconds;
    batch work = {pairs, options, count};
    const qc_pool pool = {options->jobs,   limit ? limit * QUESTIONS_FOR_A_PAIR + QC_DEFAULT_MILLISECONDS : 0,
                          worker_memory,   compare_pair,
                          report_progress, &work};
    const qc_pool_result *results = qc_pool_run(arena, &pool, count);
    for (size_t i = 0; i < count; i++)
        pairs[i].record =
            results[i].status == QC_POOL_DONE
                ? json_loads(results[i].bytes, 0, NULL)
                : qc_bare_record(pairs[i].a->name, pairs[i].b->name, QC_UNKNOWN, results[i].reason);
    qc_arena_free(arena);
}

/* ---- Pairing ---- */

typedef struct instruction {
    const qc_subject *subject;
    const char *spelling;
    uint64_t fingerprints[2]; /* by reading */
    struct instruction *partner;
    json_t *record;
    qc_strings refuted; /* look-alikes that a proof told from it */
} instruction;

typedef struct {
    qc_arena *arena;
    const qc_diff_options *options;
    const qc_isa *spellings; /* either side, for the tables that both have */
    QC_LIST(instruction) sides[2];
    QC_LIST(instruction *) single; /* of both sides, those with no namesake */
} pairing;

static void gather(pairing *diff, unsigned side, const qc_isa *isa) {
    qc_map seen = {.arena = diff->arena};
    for (size_t i = 0; i < isa->manual->entries.count; i++) {
        const char *name = isa->manual->entries.items[i].name;
        if (!qc_map_get(&seen, name))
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
    const uint64_t both[] = {qc_fingerprint(subject, QC_READING_CORRECTED),
                             qc_fingerprint(subject, QC_READING_PRINTED)};
    qc_text_add_bytes(out, both, sizeof both);
}

static void take_fingerprints(pairing *diff) {
    const qc_pool pool = {
        .jobs = diff->options->jobs, .memory = worker_memory, .work = fingerprint_one, .context = diff};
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

/* Proves the pairs that have no record yet. A look-alike that fails is parted again, unless it is also a
 * successor. */
static size_t prove_new_pairs(pairing *diff) {
    QC_LIST(qc_pair) pairs = {0};
    QC_LIST(instruction *) owners = {0};
    for (size_t i = 0; i < diff->sides[0].count; i++) {
        instruction *item = &diff->sides[0].items[i];
        if (!item->partner || item->record)
            continue;
        QC_PUSH(diff->arena, &pairs, (qc_pair){.a = item->subject, .b = item->partner->subject});
        QC_PUSH(diff->arena, &owners, item);
    }
    qc_compare_pairs(pairs.items, pairs.count, diff->options);
    size_t parted = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        instruction *item = owners.items[i];
        bool proved = qc_record_has(pairs.items[i].record, QC_EQUIVALENT);
        if (!item->spelling || proved || are_spelt_alike(item, item->partner)) {
            item->record = pairs.items[i].record;
            json_object_set_new(item->record, "paired_by",
                                json_string(!item->spelling ? "name"
                                            : proved        ? "behaviour"
                                                            : "spelling"));
            continue;
        }
        QC_PUSH(diff->arena, &item->refuted, item->partner->subject->name);
        item->partner = item->partner->partner = NULL;
        json_decref(pairs.items[i].record);
        parted++;
    }
    return parted;
}

static json_t *encodings_of(const qc_subject *subject) {
    json_t *encodings = json_array();
    const qc_manual *manual = subject->isa->manual;
    for (size_t i = 0; i < manual->entries.count; i++)
        if (qc_equal(manual->entries.items[i].name, subject->name))
            json_array_append_new(encodings, json_pack("{ss si}", "format", manual->entries.items[i].format,
                                                       "opcode", manual->entries.items[i].opcode));
    return encodings;
}

static json_t *collect_records(const pairing *diff) {
    json_t *records = json_array();
    for (unsigned side = 0; side < 2; side++)
        for (size_t i = 0; i < diff->sides[side].count; i++) {
            const instruction *item = &diff->sides[side].items[i];
            if (side == 1 && item->partner)
                continue;
            const char *name = item->subject->name;
            json_t *record = item->record ? item->record
                             : side       ? qc_bare_record(NULL, name, QC_ADDED, NULL)
                                          : qc_bare_record(name, NULL, QC_REMOVED, NULL);
            json_object_set_new(record, side ? "b_encodings" : "a_encodings", encodings_of(item->subject));
            if (item->partner) {
                json_object_set_new(record, "b_encodings", encodings_of(item->partner->subject));
                json_object_set_new(record, "encoding_changed",
                                    json_boolean(!json_equal(json_object_get(record, "a_encodings"),
                                                             json_object_get(record, "b_encodings"))));
            }
            json_array_append_new(records, record);
        }
    return records;
}

static json_t *compute(qc_arena *arena, const qc_isa *a, const qc_isa *b, const qc_diff_options *options) {
    pairing diff = {.arena = arena, .options = options, .spellings = a};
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
    return collect_records(&diff);
}

/* ---- The cache ---- */

static const char *cache_key(qc_arena *arena, const qc_isa *a, const qc_isa *b,
                             const qc_prove_options *options) {
    return qc_format(arena, "%s %s %d %d %u", qc_isa_digest(arena, a), qc_isa_digest(arena, b),
                     options->solver_only, options->brief, options->effort);
}

static json_t *read_cached(qc_arena *arena, const char *key) {
    size_t size;
    const char *text = qc_cache_read(arena, "diff", key, &size);
    return text ? json_loadb(text, size, 0, NULL) : NULL;
}

json_t *qc_cached_diff(const qc_isa *a, const qc_isa *b) {
    qc_arena *arena = qc_arena_new();
    json_t *records = read_cached(arena, cache_key(arena, a, b, &(qc_prove_options){0}));
    qc_arena_free(arena);
    return records;
}

json_t *qc_diff(const qc_isa *a, const qc_isa *b, const qc_diff_options *options) {
    qc_arena *arena = qc_arena_new();
    const char *key = cache_key(arena, a, b, &options->prove);
    json_t *records = options->uncached ? NULL : read_cached(arena, key);
    if (!records) {
        records = compute(arena, a, b, options);
        /* An unknown verdict may only have run out of time, and deserves another try. */
        bool settled = !options->uncached;
        for (size_t i = 0; i < json_array_size(records); i++)
            settled &= !qc_record_has(json_array_get(records, i), QC_UNKNOWN);
        char *text = settled ? json_dumps(records, JSON_COMPACT) : NULL;
        if (text)
            qc_cache_write("diff", key, text, strlen(text));
        free(text);
    }
    qc_arena_free(arena);
    return records;
}
