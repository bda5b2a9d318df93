#include "prove/pair/questions.h"

#include "ir/forward.h"

/* Pairs of a load and a lane of an earlier store. */
enum { MOST_OVERLAYS = 100000 };

/* The terms of one side that questions are made of. The outputs follow these, and then the stops. */
enum { FINISHES, EXIT, TARGET, FIRST_OUTPUT };

static qc_term_list results_of(const qc_claim *claim, unsigned side) {
    const qc_execution *run = &claim->runs[side];
    qc_term_list results = {0};
    QC_PUSH(claim->arena, &results, run->finishes);
    QC_PUSH(claim->arena, &results, run->exit);
    QC_PUSH(claim->arena, &results, run->target);
    for (size_t i = 0; i < claim->outputs.count; i++)
        QC_PUSH(claim->arena, &results, qc_output_value(claim->ends[side], &claim->outputs.items[i]));
    for (size_t i = 0; i < run->stops.count; i++)
        QC_PUSH(claim->arena, &results, run->stops.items[i].reached);
    return results;
}

static qc_term results_differ(const qc_claim *claim, const qc_term *a, const qc_term *b) {
    qc_terms *terms = claim->terms;
    qc_term any = qc_or(terms, qc_differ(terms, a[EXIT], b[EXIT]), qc_differ(terms, a[TARGET], b[TARGET]));
    for (size_t i = 0; i < claim->outputs.count; i++) {
        const qc_output *output = &claim->outputs.items[i];
        qc_term differs = qc_output_differs(claim, output, a[FIRST_OUTPUT + i], b[FIRST_OUTPUT + i]);
        if (output->lane != QC_ALL_LANES)
            differs = qc_and(terms, qc_binary_with(terms, QC_EQUAL, qc_lane(terms), output->lane), differs);
        any = qc_or(terms, any, differs);
    }
    return any;
}

/* ---- Stores that pair up ----
 * If the first n stores to a space are the same on both sides, so is the space after them. What it then holds
 * can be left open. It is given as the initial memory at some free distance, which can always be one that no
 * access reaches. */

typedef QC_LIST(qc_access) accesses;

typedef struct {
    qc_term_list distances; /* after each store */
    qc_term_list found;     /* by each, if it is an atomic */
    accesses stores[2];
    qc_term_list values[2]; /* of those, as the side computed them */
    size_t loaded_after;    /* how many of them come before a load */
} paired_space;

typedef struct {
    const qc_claim *claim;
    paired_space spaces[QC_SPACE_COUNT];
    unsigned free_words;
} pairing;

/* A sequence has no operands, so the words of one serve as free values that differ between lanes. */
static qc_term free_value(pairing *self, const qc_node *like) {
    qc_terms *terms = self->claim->terms;
    qc_term low = qc_input(terms, QC_AT_DATA, self->free_words++, like->varying);
    qc_term high = qc_input(terms, QC_AT_DATA, self->free_words++, like->varying);
    return qc_extract(terms, qc_binary(terms, QC_CONCATENATE, high, low), 0, like->width);
}

static qc_term found_by_load(const pairing *self, const qc_access *load, unsigned side) {
    qc_terms *terms = self->claim->terms;
    const paired_space *space = &self->spaces[load->space];
    size_t earlier = space->stores[side].count;
    qc_term address = load->address;
    if (earlier)
        address = qc_binary(terms, QC_ADD, address, space->distances.items[earlier - 1]);
    return qc_memory_after(&(qc_program){.terms = terms}, load->space, address,
                           qc_width(terms, load->loaded));
}

static bool have_one_shape(const qc_terms *terms, const qc_access *a, const qc_access *b) {
    return a->kind == b->kind && qc_access_size(terms, a) == qc_access_size(terms, b) &&
           (a->kind == QC_ACCESS_STORE || qc_is_varying(terms, a->loaded) == qc_is_varying(terms, b->loaded));
}

/* Returns false for a store of the second side that has no partner. */
static bool pair_access(pairing *self, qc_copier *copier, qc_access access, unsigned side) {
    qc_arena *arena = self->claim->arena;
    qc_terms *terms = self->claim->terms;
    paired_space *space = &self->spaces[access.space];
    size_t number = space->stores[side].count;
    const qc_node loaded = *qc_node_of(terms, access.loaded);
    if (access.value && side == 0) {
        QC_PUSH(arena, &space->distances, qc_undefined(terms, 64));
        QC_PUSH(arena, &space->found, access.loaded ? free_value(self, &loaded) : QC_NO_TERM);
    } else if (access.value && (number == space->stores[0].count ||
                                !have_one_shape(terms, &access, &space->stores[0].items[number]))) {
        return false;
    }
    if (access.value)
        QC_PUSH(arena, &space->values[side], access.value);
    if (access.loaded && number + (access.value != QC_NO_TERM) > space->loaded_after)
        space->loaded_after = number + (access.value != QC_NO_TERM);
    access.guard = qc_copy_term(copier, access.guard);
    access.address = qc_copy_term(copier, access.address);
    if (access.loaded) {
        qc_term found = access.value ? space->found.items[number] : found_by_load(self, &access, side);
        copier->copies[access.loaded] = qc_loaded_where(terms, access.guard, found, loaded.varying);
    }
    access.value = qc_copy_term(copier, access.value);
    if (access.value)
        QC_PUSH(arena, &space->stores[side], access);
    return true;
}

/* A stored NaN can stand for another only if nothing loads it again. */
static qc_contents stored_contents(const qc_claim *claim, const paired_space *space, size_t number) {
    if (!claim->options->any_nan || number < space->loaded_after ||
        space->stores[0].items[number].kind != QC_ACCESS_STORE)
        return QC_HOLDS_BITS;
    qc_contents contents =
        qc_contents_of_both(claim, space->values[0].items[number], space->values[1].items[number]);
    return qc_contents_type(contents).width == 64 ? QC_HOLDS_BITS : contents;
}

static qc_term stores_differ(const qc_claim *claim, const paired_space *space, size_t number) {
    qc_terms *terms = claim->terms;
    const qc_access *a = &space->stores[0].items[number], *b = &space->stores[1].items[number];
    qc_term values_differ = qc_differ_as(terms, stored_contents(claim, space, number), a->value, b->value);
    qc_term acts_otherwise = qc_or(terms, qc_differ(terms, a->address, b->address), values_differ);
    return qc_or(terms, qc_differ(terms, a->guard, b->guard), qc_and(terms, a->guard, acts_otherwise));
}

qc_term qc_paired_question(const qc_claim *claim) {
    enum { MOST_ACCESSES = 30000 /* which the words of an input can number */ };
    qc_terms *terms = claim->terms;
    pairing self = {.claim = claim};
    qc_term_list results[2];
    for (unsigned side = 0; side < 2; side++) {
        const qc_sequence *end = claim->ends[side];
        results[side] = results_of(claim, side);
        qc_copier copier = qc_new_copier(claim->arena, terms, terms, NULL, NULL);
        for (size_t i = 0; i < end->log.count; i++)
            if (i == MOST_ACCESSES || !pair_access(&self, &copier, end->log.items[i], side))
                return QC_NO_TERM;
        for (size_t i = 0; i < results[side].count; i++)
            results[side].items[i] = qc_copy_term(&copier, results[side].items[i]);
    }
    qc_term finish = qc_and(terms, results[0].items[FINISHES], results[1].items[FINISHES]);
    qc_term any =
        qc_or(terms, qc_not(terms, finish), results_differ(claim, results[0].items, results[1].items));
    size_t count = 0;
    for (qc_space space = 0; space < QC_SPACE_COUNT; space++) {
        const accesses *stores = self.spaces[space].stores;
        if (stores[0].count != stores[1].count)
            return QC_NO_TERM;
        for (size_t i = 0; i < stores[0].count; i++, count++)
            any = qc_or(terms, any, stores_differ(claim, &self.spaces[space], i));
    }
    return count ? any : QC_NO_TERM;
}

/* ---- Exactly ---- */

/* Comparing a space loads from each address that either side stores to. */
static size_t count_overlays(const qc_claim *claim) {
    size_t overlays = 0, stores[QC_SPACE_COUNT] = {0};
    for (unsigned side = 0; side < 2; side++) {
        size_t earlier[QC_SPACE_COUNT] = {0};
        for (size_t i = 0; i < claim->ends[side]->log.count; i++) {
            const qc_access *access = &claim->ends[side]->log.items[i];
            earlier[access->space] += access->value != QC_NO_TERM;
            stores[access->space] += access->value != QC_NO_TERM;
            overlays += access->loaded ? earlier[access->space] : 0;
        }
    }
    for (qc_space space = 0; space < QC_SPACE_COUNT; space++)
        overlays += claim->spaces[space] ? stores[space] * stores[space] : 0;
    return overlays * claim->terms->lanes;
}

bool qc_ask_exactly(const qc_claim *claim, qc_exact_questions *questions) {
    if (count_overlays(claim) > MOST_OVERLAYS)
        return false;
    *questions = (qc_exact_questions){0};
    qc_term_list results[2];
    for (unsigned side = 0; side < 2; side++) {
        results[side] = results_of(claim, side);
        qc_program *program = &questions->programs[side];
        *program = qc_sequence_program(claim->ends[side]);
        program->writes.count = 0;
        qc_forward_stores(claim->arena, program, results[side].items, results[side].count);
        for (size_t i = FIRST_OUTPUT + claim->outputs.count; i < results[side].count; i++)
            QC_PUSH(claim->arena, &questions->stopped[side], results[side].items[i]);
    }
    questions->finish = qc_and(claim->terms, results[0].items[FINISHES], results[1].items[FINISHES]);
    questions->results_differ = results_differ(claim, results[0].items, results[1].items);
    return true;
}
