/* A first pass takes no notice of lanes, which is right for SGPRs. A second follows one lane, as if it were a
 * thread. Its state is its bit of EXEC and of the SGPRs that flow into EXEC, and each state has its own set
 * of live VGPRs. So a lane that an `if` has turned off is known to come back at that `if`'s end, and nowhere
 * else.
 *
 * The two halves of a wave of 64 have their bits in different SGPRs, and get a pass each. */
#include "emu/jit/liveness.h"

#include <string.h>

enum { VGPR_WORDS = QC_VGPR_COUNT / 64 };
/* A mask that is not followed may have either value, which only makes more live. */
enum { MOST_MASKS = 10, LARGEST_TABLES = 1 << 20 /* words */ };

static bool goes_anywhere(const qc_facts *facts) {
    return facts->kind == QC_SITE_FOREIGN || facts->flow == QC_FLOW_COMPUTED;
}

static bool goes_to_target(const qc_facts *facts) {
    return facts->flow == QC_FLOW_JUMP || facts->flow == QC_FLOW_BRANCH;
}

static bool goes_to_next(const qc_facts *facts) {
    return facts->flow != QC_FLOW_JUMP && facts->flow != QC_FLOW_END;
}

/* ---- Whole registers ---- */

static void add_live_at(qc_cells *live, const qc_vertex *vertex) {
    if (vertex)
        qc_unite_cells(live, &vertex->before.active);
    else
        memset(live, 0xff, sizeof *live);
}

/* Returns whether anything has changed. */
static bool update_registers(qc_vertex *vertex) {
    const qc_facts *facts = vertex->facts;
    qc_cells live = {0};
    if (goes_anywhere(facts))
        add_live_at(&live, NULL);
    if (goes_to_target(facts))
        add_live_at(&live, vertex->target);
    if (goes_to_next(facts))
        add_live_at(&live, vertex->next);
    vertex->after = (qc_liveness){live, live};
    qc_remove_cells(&live, &facts->sets_all);
    qc_unite_cells(&live, &facts->reads);
    /* The report of a fault names an active lane. */
    qc_add_cell(&live, QC_CELL_EXEC);
    qc_add_cell(&live, QC_CELL_EXEC + 1);
    bool changed = memcmp(&live, &vertex->before.active, sizeof live) != 0;
    vertex->before = (qc_liveness){live, live};
    return changed;
}

/* ---- One lane ---- */

/* A pass is for one half of the wave, and for the 64 VGPRs of one word of a qc_cells. A table has such a word
 * for each state. Bit i of a state is the lane's bit of mask i, and mask 0 is EXEC. */
typedef struct {
    const qc_graph *graph;
    unsigned half, word;
    unsigned masks[MOST_MASKS], mask_count; /* cells */
    size_t states;
    uint64_t *tables; /* for each vertex, of what is live before it */
    uint64_t *joined, *after;
    qc_liveness *found; /* for each vertex, before it and after it */
} lane_pass;

/* The mask's number, or the count of masks if the cell is none. */
static unsigned mask_at(const lane_pass *self, unsigned cell) {
    unsigned number = 0;
    while (number < self->mask_count && self->masks[number] != cell)
        number++;
    return number;
}

static const qc_mask_write *write_of(const qc_facts *facts, unsigned cell) {
    for (unsigned i = 0; i < facts->mask_write_count; i++)
        if (facts->mask_writes[i].cell == cell)
            return &facts->mask_writes[i];
    return NULL;
}

/* Those that are fewest steps from EXEC come first. */
static void choose_masks(lane_pass *self) {
    const qc_graph *graph = self->graph;
    unsigned most = MOST_MASKS;
    while (most > 1 && graph->vertices.count << most > LARGEST_TABLES)
        most--;
    self->masks[0] = QC_CELL_EXEC + self->half;
    self->mask_count = 1;
    for (unsigned done = 0; done < self->mask_count; done++)
        for (size_t i = 0; i < graph->vertices.count; i++) {
            const qc_mask_write *write = write_of(graph->vertices.items[i]->facts, self->masks[done]);
            for (unsigned j = 0; write && j < write->source_count; j++)
                if (self->mask_count < most && mask_at(self, write->sources[j]) == self->mask_count)
                    self->masks[self->mask_count++] = write->sources[j];
        }
    self->states = (size_t)1 << self->mask_count;
}

/* On a way that is taken only when EXEC is 0, no lane is active. */
static void join_table(const lane_pass *self, const qc_vertex *next, bool is_idle) {
    const uint64_t *table = next ? self->tables + next->number * self->states : NULL;
    for (size_t state = 0; state < self->states; state += 1 + is_idle)
        self->joined[state] |= table ? table[state] : UINT64_MAX;
}

/* For each state of the masks that are followed, the rows of a write's truth tables that may apply. */
static unsigned rows_of(const unsigned *numbers, const qc_mask_write *write, unsigned mask_count,
                        size_t state) {
    unsigned rows = UINT8_MAX;
    for (unsigned i = 0; i < write->source_count; i++)
        if (numbers[i] < mask_count)
            rows &= state >> numbers[i] & 1 ? qc_mask_source_rows(i) : ~qc_mask_source_rows(i);
    return rows;
}

/* Adds a mask to the bits that each state's successors are sure to have, or to those that may be either. */
static void apply_write(const lane_pass *self, const qc_facts *facts, unsigned mask, uint16_t *set,
                        uint16_t *open) {
    const qc_mask_write *write = write_of(facts, self->masks[mask]);
    unsigned numbers[QC_MOST_MASK_SOURCES] = {0}, bit = 1U << mask;
    for (unsigned i = 0; write && i < write->source_count; i++)
        numbers[i] = mask_at(self, write->sources[i]);
    for (size_t state = 0; state < self->states; state++) {
        unsigned rows = write ? rows_of(numbers, write, self->mask_count, state) : 0;
        bool may_be_set = !write || rows & write->bits[self->half].may_be_set;
        bool may_be_clear = !write || rows & write->bits[self->half].may_be_clear;
        set[state] = (uint16_t)((set[state] & ~bit) | (may_be_clear ? 0 : bit));
        open[state] |= (uint16_t)(may_be_set && may_be_clear ? bit : 0);
    }
}

/* What is live after the instruction, by the state before it. */
static const uint64_t *table_after(const lane_pass *self, const qc_facts *facts) {
    uint16_t set[1 << MOST_MASKS], open[1 << MOST_MASKS];
    bool writes_mask = false;
    for (unsigned mask = 0; mask < self->mask_count; mask++) {
        if (!qc_has_cell(&facts->writes, self->masks[mask]))
            continue;
        for (size_t state = 0; !writes_mask && state < self->states; state++) {
            set[state] = (uint16_t)state;
            open[state] = 0;
        }
        writes_mask = true;
        apply_write(self, facts, mask, set, open);
    }
    if (!writes_mask)
        return self->joined;
    for (size_t state = 0; state < self->states; state++) {
        self->after[state] = self->joined[set[state]];
        for (unsigned some = open[state]; some; some = (some - 1) & open[state])
            self->after[state] |= self->joined[set[state] | some];
    }
    return self->after;
}

/* Returns whether anything has changed. Tables only grow, so what is found on the way holds at the end. */
static bool update_table(const lane_pass *self, const qc_vertex *vertex) {
    const qc_facts *facts = vertex->facts;
    unsigned word = self->word;
    memset(self->joined, goes_anywhere(facts) ? 0xff : 0, self->states * sizeof *self->joined);
    if (goes_to_target(facts))
        join_table(self, vertex->target, facts->is_idle_at_target);
    if (goes_to_next(facts))
        join_table(self, vertex->next, facts->is_idle_at_next);
    const uint64_t *after = table_after(self, facts);
    uint64_t *table = self->tables + vertex->number * self->states, changes = 0;
    const uint64_t reads[] = {facts->lane_local ? 0 : facts->reads.words[word], facts->reads.words[word]};
    const uint64_t sets[] = {facts->sets_all.words[word], facts->sets_active.words[word]};
    for (unsigned is_active = 0; is_active < 2; is_active++) {
        uint64_t any_after = 0;
        for (size_t state = is_active; state < self->states; state += 2) {
            uint64_t before = (after[state] & ~sets[is_active]) | reads[is_active];
            changes |= table[state] ^ before;
            table[state] = before;
            any_after |= after[state];
        }
        qc_liveness *found = &self->found[2 * vertex->number];
        (is_active ? &found[0].active : &found[0].inactive)->words[word] |=
            (any_after & ~sets[is_active]) | reads[is_active];
        (is_active ? &found[1].active : &found[1].inactive)->words[word] |= any_after;
    }
    return changes != 0;
}

static bool is_stale(const qc_vertex *vertex, const uint64_t *updated, const uint64_t *changed) {
    uint64_t since = updated[vertex->number];
    return !since || (vertex->next && changed[vertex->next->number] >= since) ||
           (vertex->target && changed[vertex->target->number] >= since);
}

static void run_pass(lane_pass *self) {
    size_t count = self->graph->vertices.count;
    qc_arena *arena = qc_arena_new();
    choose_masks(self);
    self->tables = QC_NEW_ARRAY(arena, uint64_t, count * self->states);
    self->joined = QC_NEW_ARRAY(arena, uint64_t, self->states);
    self->after = QC_NEW_ARRAY(arena, uint64_t, self->states);
    /* When each table was last worked out, and when it last changed. */
    uint64_t *updated = QC_NEW_ARRAY(arena, uint64_t, count), *changed = QC_NEW_ARRAY(arena, uint64_t, count);
    for (uint64_t now = 1, before = 0; now != before;) {
        before = now;
        for (size_t i = count; i-- > 0;) {
            if (!is_stale(self->graph->vertices.items[i], updated, changed))
                continue;
            updated[i] = ++now;
            if (update_table(self, self->graph->vertices.items[i]))
                changed[i] = now;
        }
    }
    qc_arena_free(arena);
}

static void refine_word(lane_pass *self, unsigned word) {
    const qc_graph *graph = self->graph;
    self->word = word;
    for (self->half = 0; self->half < graph->code->machine->lanes / 32; self->half++)
        run_pass(self);
    for (size_t i = 0; i < graph->vertices.count; i++) {
        qc_vertex *vertex = graph->vertices.items[i];
        vertex->before.active.words[word] = self->found[2 * i].active.words[word];
        vertex->before.inactive.words[word] = self->found[2 * i].inactive.words[word];
        vertex->after.active.words[word] = self->found[2 * i + 1].active.words[word];
        vertex->after.inactive.words[word] = self->found[2 * i + 1].inactive.words[word];
    }
}

void qc_find_liveness(qc_graph *graph) {
    qc_cells written = {0};
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = graph->vertices.count; i-- > 0;) {
            changed |= update_registers(graph->vertices.items[i]);
            qc_unite_cells(&written, &graph->vertices.items[i]->facts->writes);
        }
    }
    qc_arena *arena = qc_arena_new();
    lane_pass pass = {.graph = graph, .found = QC_NEW_ARRAY(arena, qc_liveness, 2 * graph->vertices.count)};
    for (unsigned word = 0; word < VGPR_WORDS; word++)
        if (written.words[word])
            refine_word(&pass, word);
    qc_arena_free(arena);
}

bool qc_is_live(const qc_vertex *vertex, unsigned cell) {
    return !vertex || qc_has_cell(&vertex->before.active, cell) ||
           qc_has_cell(&vertex->before.inactive, cell);
}
