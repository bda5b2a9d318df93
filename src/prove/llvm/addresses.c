#include "prove/llvm/addresses.h"

#include "base/random.h"
#include "prove/decide/decide.h"
#include "prove/decide/waves.h"

enum { WAVES = 8, FARTHEST = 1 << 12, MOST_CANDIDATES = 64 };

/* An address of the IR, and how often the code's has been seen at one distance from it. */
typedef struct {
    qc_term address;
    uint64_t distance;
    unsigned votes;
} candidate;

typedef QC_LIST(candidate) candidates;

static qc_term without_offset(const qc_terms *terms, qc_term address, uint64_t *offset) {
    const qc_node *node = qc_node_of(terms, address);
    if (node->operation == QC_ADD && qc_is_constant(terms, node->operands[1], offset))
        return node->operands[0];
    *offset = 0;
    return address;
}

static candidates find_candidates(qc_arena *arena, const qc_ll_addresses *self, qc_space space) {
    candidates found = {0};
    qc_map seen = {.arena = arena};
    for (size_t i = 0; i < self->source->footprints.count && found.count < MOST_CANDIDATES; i++) {
        const qc_ll_footprint *each = &self->source->footprints.items[i];
        uint64_t offset;
        qc_term base = without_offset(self->terms, each->address, &offset);
        if (each->space != space || qc_map_find(&seen, &base, sizeof base))
            continue;
        qc_map_add(&seen, &base, sizeof base, each);
        QC_PUSH(arena, &found, (candidate){.address = each->address});
    }
    return found;
}

/* Values of any size are at a small distance only if they are related. Half the waves have numbers that do
 * not overflow, and that are aligned. */
static void randomise(qc_valuation *values, qc_random *random, unsigned wave) {
    for (size_t i = 0; i < values->free.count; i++) {
        qc_term term = values->free.items[i];
        uint64_t mask = qc_mask(qc_width(values->terms, term)) & (wave % 2 ? UINT64_MAX : 0x7ffc);
        for (unsigned lane = 0; lane < qc_row_length(values, term); lane++)
            values->rows[term][lane] =
                qc_is_exec_input(values->terms, term) ? UINT32_MAX : qc_random_next(random) & mask;
    }
    qc_memory_reset(values->memory, wave % 2 ? wave : 0);
}

/* A majority vote on the distance, in one pass. */
static void vote(candidate *self, uint64_t distance) {
    if (distance + FARTHEST >= 2 * (uint64_t)FARTHEST)
        return;
    if (!self->votes)
        self->distance = distance;
    if (self->distance == distance)
        self->votes++;
    else
        self->votes--;
}

static const candidate *likeliest(qc_arena *arena, const qc_ll_addresses *self, candidates *all,
                                  qc_term address) {
    qc_term_list roots = {0};
    QC_PUSH(arena, &roots, address);
    for (size_t i = 0; i < all->count; i++)
        QC_PUSH(arena, &roots, all->items[i].address);
    qc_valuation *values = qc_valuation_new(arena, self->terms, roots.items, roots.count);
    qc_random random = {0};
    for (unsigned wave = 0; wave < WAVES; wave++) {
        randomise(values, &random, wave);
        qc_valuation_run(values);
        for (size_t i = 0; i < all->count; i++)
            for (unsigned lane = 0; lane < self->terms->lanes; lane += 4)
                vote(&all->items[i], qc_value_in_lane(values, address, lane) -
                                         qc_value_in_lane(values, all->items[i].address, lane));
    }
    const candidate *best = NULL;
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].votes > (best ? best->votes : 0))
            best = &all->items[i];
    return best;
}

static qc_term match(qc_arena *arena, qc_ll_addresses *self, const qc_access *access, qc_term address) {
    qc_terms *terms = self->terms;
    candidates all = find_candidates(arena, self, access->space);
    uint64_t offset;
    for (size_t i = 0; i < all.count; i++)
        if (without_offset(terms, all.items[i].address, &offset) == address)
            return address;
    const candidate *best = likeliest(arena, self, &all, address);
    if (!best)
        return address;
    qc_term matched = qc_binary_with(terms, QC_ADD, best->address, best->distance);
    qc_term differs = qc_and(terms, access->guard, qc_differ(terms, address, matched));
    /* The assumption is large, and few addresses need it. */
    qc_decision decision = {.finding = QC_SOMETIMES};
    for (unsigned i = 0; i < 2 && decision.finding == QC_SOMETIMES; i++) {
        qc_budget budget = qc_budget_within(self->budget, qc_milliseconds_left(self->budget) / 2);
        decision = qc_decide(arena, terms, i ? self->assumption : QC_NO_TERM, differs,
                             (qc_decide_options){.budget = budget, .brief = true});
    }
    if (decision.finding != QC_NEVER)
        return address;
    if (decision.method > self->method)
        self->method = decision.method;
    return matched;
}

qc_term qc_ll_matched_address(qc_ll_addresses *addresses, const qc_access *access) {
    qc_terms *terms = addresses->terms;
    uint64_t offset;
    if (qc_is_constant(terms, access->address, &offset) || qc_is_spent(addresses->budget))
        return access->address;
    const qc_term key[] = {access->guard, without_offset(terms, access->address, &offset), access->space};
    const qc_term *known = qc_map_find(&addresses->known, key, sizeof key);
    if (!known) {
        qc_arena *scratch = qc_arena_new();
        qc_term matched = match(scratch, addresses, access, key[1]);
        qc_arena_free(scratch);
        known = qc_copy(addresses->known.arena, &matched, sizeof matched);
        qc_map_add(&addresses->known, key, sizeof key, known);
    }
    return qc_binary_with(terms, QC_ADD, *known, offset);
}
