/* Each step is a change that is taken back unless the condition still holds. Their number is bounded by the
 * work that they take, so that the result depends on the machine only if time runs short. */
#include "prove/decide/shrink.h"

#include <string.h>

#include "prove/decide/waves.h"

enum { MOST_WORK = 30000000, FEWEST_TRIES = 24, FILLING_SEED = 1 };

typedef struct {
    qc_valuation *values;
    qc_term assumption, condition;
    qc_budget budget;
    size_t tries;
    unsigned lane; /* the lowest in which the condition was last set */
} shrinker;

static bool holds(shrinker *self) {
    if (!self->tries || qc_is_spent(self->budget))
        return false;
    self->tries--;
    qc_valuation_run(self->values);
    uint64_t lanes = qc_lanes_where(self->values, self->condition);
    if (!lanes || qc_lanes_where(self->values, self->assumption) != qc_mask(self->values->terms->lanes))
        return false;
    self->lane = (unsigned)__builtin_ctzll(lanes);
    return true;
}

/* Tries one value in the lanes from `first` up to `end`. */
static bool try_value(shrinker *self, qc_term term, unsigned first, unsigned end, uint64_t value) {
    uint64_t *row = self->values->rows[term], old[QC_MAX_LANES];
    size_t size = qc_row_length(self->values, term) * sizeof *row;
    memcpy(old, row, size);
    for (unsigned lane = first; lane < end; lane++)
        row[lane] = value;
    if (memcmp(old, row, size) == 0 || holds(self))
        return true;
    memcpy(row, old, size);
    return false;
}

/* Tries a lane as lane 0, and as the only active one. */
static void try_lane_alone(shrinker *self, qc_arena *scratch, unsigned chosen) {
    qc_valuation *values = self->values;
    qc_model before = qc_valuation_model(scratch, values, self->lane);
    for (size_t i = 0; i < values->free.count; i++) {
        qc_term term = values->free.items[i];
        uint64_t value = qc_value_in_lane(values, term, chosen);
        if (qc_is_exec_input(values->terms, term))
            value = qc_input_word(qc_node_of(values->terms, term)) == QC_SGPR_EXEC;
        for (unsigned lane = 0; lane < qc_row_length(values, term); lane++)
            values->rows[term][lane] = value;
    }
    if (holds(self))
        return;
    for (size_t i = 0; i < before.values.count; i++) {
        const qc_model_value *old = &before.values.items[i];
        memcpy(values->rows[old->term], old->lanes, qc_row_length(values, old->term) * sizeof(uint64_t));
    }
}

/* Clears what it can of a range of bits, the high ones first. */
static void clear_bits(shrinker *self, qc_term term, unsigned first, unsigned end, unsigned low,
                       unsigned width) {
    uint64_t value = self->values->rows[term][first];
    if (try_value(self, term, first, end, value & ~(qc_mask(width) << low)) || width == 1)
        return;
    clear_bits(self, term, first, end, low + width / 2, width - width / 2);
    clear_bits(self, term, first, end, low, width / 2);
}

static void clear_lanes(shrinker *self, qc_term term, unsigned first, unsigned count) {
    if (try_value(self, term, first, first + count, 0) || count == 1)
        return;
    clear_lanes(self, term, first + count / 2, count / 2);
    clear_lanes(self, term, first, count / 2);
}

static bool is_one_value(const qc_valuation *values, qc_term term) {
    for (unsigned lane = 1; lane < qc_row_length(values, term); lane++)
        if (values->rows[term][lane] != values->rows[term][0])
            return false;
    return true;
}

static void even_out(shrinker *self, qc_term term) {
    unsigned length = qc_row_length(self->values, term);
    if (!try_value(self, term, 0, length, 0) &&
        !try_value(self, term, 0, length, qc_value_in_lane(self->values, term, self->lane)))
        clear_lanes(self, term, 0, length);
}

static void lessen(shrinker *self, qc_term term) {
    unsigned length = qc_row_length(self->values, term), span = is_one_value(self->values, term) ? length : 1;
    for (unsigned lane = 0; lane < length; lane += span)
        if (!try_value(self, term, lane, lane + span, 0) && !try_value(self, term, lane, lane + span, 1))
            clear_bits(self, term, lane, lane + span, 0, qc_width(self->values->terms, term));
}

/* Where a scalar differs, the lane that matters shows only once the others are inactive. */
static void lessen_exec(shrinker *self, qc_arena *scratch) {
    const qc_valuation *values = self->values;
    try_lane_alone(self, scratch, self->lane);
    uint64_t active = 0;
    for (size_t i = 0; i < values->free.count; i++) {
        qc_term term = values->free.items[i];
        if (!qc_is_exec_input(values->terms, term))
            continue;
        lessen(self, term);
        active |= values->rows[term][0]
                  << 32 * (qc_input_word(qc_node_of(values->terms, term)) - QC_SGPR_EXEC);
    }
    active &= qc_mask(values->terms->lanes);
    if (active > 1)
        try_lane_alone(self, scratch, (unsigned)__builtin_ctzll(active));
}

static void set_bytes(const qc_valuation *values, const qc_model_byte *bytes, size_t count, bool are_kept) {
    for (size_t i = 0; i < count; i++)
        qc_memory_set(values->memory, bytes[i].space, bytes[i].address, 1, are_kept ? bytes[i].value : 0);
}

static void clear_bytes(shrinker *self, const qc_model_byte *bytes, size_t count) {
    if (!count || !self->tries)
        return;
    set_bytes(self->values, bytes, count, false);
    if (holds(self))
        return;
    set_bytes(self->values, bytes, count, true);
    if (count == 1)
        return;
    clear_bytes(self, bytes + count / 2, count - count / 2);
    clear_bytes(self, bytes, count / 2);
}

/* Gives memory only the bytes that are loaded, and returns them. */
static qc_model keep_loaded_bytes(const shrinker *self, qc_arena *scratch) {
    qc_valuation_run(self->values);
    qc_model model = qc_valuation_model(scratch, self->values, self->lane);
    qc_valuation_take(self->values, &model);
    return model;
}

void qc_shrink_valuation(qc_valuation *values, qc_term assumption, qc_term condition, qc_budget budget) {
    qc_arena *scratch = qc_arena_new();
    const size_t tries = FEWEST_TRIES + MOST_WORK / (values->work + 1);
    shrinker self = {
        values, assumption, condition, qc_budget_within(budget, qc_milliseconds_left(budget) / 2), tries, 0};
    holds(&self);
    /* An address can only shrink if there is something to find at the new one. */
    qc_model model = keep_loaded_bytes(&self, scratch);
    qc_memory_reset(values->memory, FILLING_SEED);
    if (!holds(&self))
        qc_valuation_take(values, &model);
    lessen_exec(&self, scratch);
    for (size_t i = 0; i < values->free.count; i++)
        even_out(&self, values->free.items[i]);
    for (size_t i = 0; i < values->free.count; i++)
        lessen(&self, values->free.items[i]);
    self.tries += tries / 4;
    model = keep_loaded_bytes(&self, scratch);
    clear_bytes(&self, model.bytes.items, model.bytes.count);
    qc_valuation_run(values);
    qc_arena_free(scratch);
}
