/* Correct code reads what was never written all the time: it saves registers, loads ahead of a condition, and
 * leaves the unused half of a pair as it is. So such a value is followed, and reported only where the kernel
 * acts on it: in a branch, in EXEC, in an address, or in what it stores to global memory. */
#include "emu/check/state.h"
#include "emu/check/uses.h"

/* ---- Registers ---- */

static bool has_cell(const uint64_t *set, unsigned cell) {
    return set[cell / 64] >> cell % 64 & 1;
}

/* A register that is unwritten, or is so in some lanes, has no source until something reads it. */
enum { NO_SOURCE = UINT8_MAX };

static qc_doubt doubt_in(const qc_checked_wave *wave, unsigned cell) {
    if (has_cell(wave->unwritten, cell))
        return (qc_doubt){UINT64_MAX, UINT32_MAX, {.space = NO_SOURCE}};
    return has_cell(wave->doubtful, cell) ? wave->doubts[cell] : (qc_doubt){0};
}

static void set_doubt(qc_checked_wave *wave, unsigned cell, qc_doubt doubt) {
    uint64_t bit = (uint64_t)1 << cell % 64;
    wave->unwritten[cell / 64] &= ~bit;
    wave->doubtful[cell / 64] &= ~bit;
    if (!(doubt.lanes & wave->lanes))
        return;
    wave->doubtful[cell / 64] |= bit;
    wave->doubts[cell] = doubt;
}

bool qc_any_is_undefined(const qc_checked_wave *wave, unsigned word, uint64_t cells, uint64_t exec) {
    if (64 * word >= QC_CELL_SGPR)
        return true;
    for (uint64_t rest = cells; rest; rest &= rest - 1)
        if (doubt_in(wave, 64 * word + (unsigned)__builtin_ctzll(rest)).lanes & exec)
            return true;
    return false;
}

void qc_define_lanes(qc_checked_wave *wave, unsigned word, uint64_t cells, uint64_t lanes) {
    for (uint64_t rest = cells; rest; rest &= rest - 1) {
        unsigned cell = 64 * word + (unsigned)__builtin_ctzll(rest);
        set_doubt(wave, cell, qc_doubt_within(doubt_in(wave, cell), ~lanes, UINT64_MAX));
    }
}

/* ---- Terms ---- */

/* One part of the instruction at hand. */
typedef struct {
    const qc_moment *now;
    const qc_tap *tap;
    const qc_decoded_part *part;
    const qc_lowered *lowered;
    const uint8_t *tapped;
    qc_shadow *shadows;
} follower;

static qc_shadow known(uint64_t value) {
    return (qc_shadow){.is_known = true, .value = value};
}

static qc_shadow shadow_of_cell(const follower *self, unsigned cell, unsigned width) {
    const qc_moment *now = self->now;
    if (cell - QC_CELL_EXEC < self->lowered->program.terms->lanes / 32)
        return known((uint32_t)(now->exec >> 32 * (cell - QC_CELL_EXEC)));
    qc_doubt doubt = qc_doubt_within(doubt_in(now->wave, cell), UINT64_MAX, qc_mask(width));
    if (doubt.source.space == NO_SOURCE)
        doubt.source =
            (qc_undefined_source){(uint32_t)now->step->site->offset, cell & 0xffff, QC_SPACE_COUNT};
    return (qc_shadow){.doubt = doubt};
}

static qc_shadow shadow_of_input(const follower *self, const qc_node *input) {
    const qc_instruction *instruction = &self->part->instruction;
    qc_location location = qc_input_location(input);
    unsigned word = qc_input_word(input);
    int cell = qc_checked_cell(instruction, location, word);
    if (cell != QC_NO_CELL)
        return shadow_of_cell(self, (unsigned)cell, input->width);
    if (qc_locations[location].kind == QC_LOCATION_FIELD)
        return known(qc_field_read(instruction, location));
    if (qc_is_operand(location) && !self->part->conditions[location])
        return known((uint32_t)(qc_instruction_operand(instruction, location)->value >> word % 2 * 32));
    return (qc_shadow){0};
}

/* A load from an undefined address gives an undefined value. */
static qc_shadow shadow_of_load(const follower *self, qc_term term, const qc_node *load) {
    qc_doubt doubt = {0}, address = self->shadows[load->operands[0]].doubt;
    for (size_t i = 0; i < self->tap->accesses.count; i++) {
        const qc_tapped_access *access = &self->tap->accesses.items[i];
        for (size_t j = 0; access->space != QC_SPACE_GLOBAL && j < access->pieces.count; j++) {
            if (access->pieces.items[j].access->loaded != term)
                continue;
            address = qc_doubt_within(address, qc_tapped_word(self->tapped, access->lanes_at), UINT64_MAX);
            address.bits = address.bits ? qc_mask(load->width) : 0;
            doubt = qc_either_doubt(address, qc_doubt_in_memory(self->now, access, &access->pieces.items[j]));
        }
    }
    return (qc_shadow){.doubt = doubt};
}

/* Where the tap says which arm each lane takes, or a load has doubts only in the lanes that made it. */
static qc_shadow shadow_of_select(const follower *self, const qc_node *node, qc_shadow general) {
    qc_doubt then = self->shadows[node->operands[1]].doubt,
             otherwise = self->shadows[node->operands[2]].doubt;
    if (self->shadows[node->operands[0]].is_known)
        return general;
    if (self->tap->has_loads)
        return (qc_shadow){.doubt = qc_either_doubt(qc_either_doubt(then, otherwise), general.doubt)};
    for (size_t i = 0; i < self->tap->choices.count; i++) {
        if (self->tap->choices.items[i].condition != node->operands[0])
            continue;
        uint64_t lanes = qc_tapped_word(self->tapped, self->tap->choices.items[i].at);
        if (!qc_is_varying(self->lowered->program.terms, node->operands[0]))
            lanes = lanes ? UINT64_MAX : 0;
        qc_doubt condition = self->shadows[node->operands[0]].doubt;
        condition.bits = condition.bits ? qc_mask(node->width) : 0;
        qc_doubt arms = qc_either_doubt(qc_doubt_within(then, lanes, UINT64_MAX),
                                        qc_doubt_within(otherwise, ~lanes, UINT64_MAX));
        return (qc_shadow){.doubt = qc_either_doubt(condition, arms)};
    }
    return general;
}

static qc_shadow shadow_of_term(const follower *self, qc_term term) {
    const qc_terms *terms = self->lowered->program.terms;
    const qc_node *node = qc_node_of(terms, term);
    if (node->operation == QC_CONSTANT)
        return known(node->value);
    if (node->operation == QC_INPUT)
        return shadow_of_input(self, node);
    if (node->operation == QC_LOAD)
        return shadow_of_load(self, term, node);
    const qc_lane_sets lanes = {self->now->exec, self->now->wave->lanes};
    qc_shadow shadow = qc_shadow_of(terms, node, self->shadows, lanes);
    return node->operation == QC_SELECT ? shadow_of_select(self, node, shadow) : shadow;
}

/* ---- Effects ---- */

/* `use` is such as "it branches on". */
static void report(const qc_moment *now, qc_doubt doubt, const char *use) {
    qc_sighting *sighting =
        doubt.bits && now->exec ? qc_sight_here(now, QC_BUG_UNINITIALISED, doubt.source.offset) : NULL;
    if (!sighting)
        return;
    qc_arena *arena = qc_checker_at(now)->arena;
    const char *what = "scratch";
    if (doubt.source.space == QC_SPACE_COUNT)
        what = qc_cell_name(arena, doubt.source.where);
    else if (doubt.source.space == QC_SPACE_LDS)
        what = qc_format(arena, "LDS at 0x%x", (unsigned)doubt.source.where);
    sighting->space = doubt.source.space;
    sighting->address = doubt.source.space == QC_SPACE_LDS ? doubt.source.where : 0;
    sighting->cause =
        qc_format(arena, "%s a value that comes from %s, read before it was written", use, what);
    if (doubt.source.offset == now->step->site->offset)
        return;
    sighting->other_role = "the read";
    sighting->other = qc_place_in(now->wave, doubt.source.offset);
    if (doubt.source.space == QC_SPACE_LDS)
        sighting->other.wave = -1; /* the value may have passed through LDS again */
}

/* A structure's padding is whole bytes, and starts a piece only if it fills it. */
static bool may_be_padding(uint64_t bits, unsigned size) {
    for (unsigned byte = 0; byte < size; byte++)
        if ((uint8_t)(bits >> 8 * byte) % UINT8_MAX)
            return false;
    return bits == qc_mask(8 * size) || (uint8_t)bits == 0;
}

/* A compiler pads a store from whatever register is next, and copies a structure with its padding. So a doubt
 * counts only where it fills the whole store, or comes from LDS and cannot be padding. */
static qc_doubt doubt_in_store(const follower *self, const qc_tapped_access *access, uint64_t lanes) {
    qc_doubt throughout = {0};
    for (size_t i = 0; i < access->pieces.count; i++) {
        const qc_tapped_piece *piece = &access->pieces.items[i];
        qc_doubt doubt = qc_doubt_within(self->shadows[piece->access->value].doubt, lanes, UINT64_MAX);
        if (doubt.source.space == QC_SPACE_LDS && !may_be_padding(doubt.bits, piece->size))
            return doubt;
        if (doubt.bits != qc_mask(8 * piece->size))
            doubt = (qc_doubt){0};
        throughout = i ? qc_doubt_within(throughout, doubt.lanes, UINT64_MAX) : doubt;
    }
    return throughout;
}

static void follow_access(const follower *self, const qc_tapped_access *access) {
    uint64_t lanes = qc_tapped_word(self->tapped, access->lanes_at);
    bool is_global = access->space == QC_SPACE_GLOBAL, stores = access->kind != QC_ACCESS_LOAD;
    qc_doubt address = self->shadows[access->pieces.items[0].access->address].doubt;
    if (is_global || stores)
        report(self->now, qc_doubt_within(address, lanes, UINT64_MAX), "its address is");
    if (is_global && stores)
        report(self->now, doubt_in_store(self, access, lanes), "it stores");
    for (size_t i = 0; lanes && stores && !is_global && i < access->pieces.count; i++) {
        const qc_tapped_piece *piece = &access->pieces.items[i];
        qc_store_doubt(self->now, access, piece, self->shadows[piece->access->value].doubt);
    }
}

/* A write under any other guard than EXEC may or may not happen. */
static qc_doubt doubt_after(const follower *self, const qc_write *write, unsigned cell) {
    const qc_shadow *guard = &self->shadows[write->guard];
    qc_doubt old = doubt_in(self->now->wave, cell), written = self->shadows[write->value].doubt;
    if (guard->is_known)
        return guard->value ? written : old;
    if (write->guard != self->lowered->enabled)
        written = qc_both_doubts(written, old);
    if (!write->varying || !qc_is_under_exec(self->lowered, write->guard))
        return written;
    uint64_t exec = self->now->exec;
    return qc_either_doubt(qc_doubt_within(written, exec, UINT64_MAX),
                           qc_doubt_within(old, ~exec, UINT64_MAX));
}

static void follow_write(const follower *self, const qc_write *write) {
    qc_checker *checker = qc_checker_at(self->now);
    int cell = qc_checked_cell(&self->part->instruction, write->location, write->word);
    if (write->location == QC_AT_PC)
        report(self->now, self->shadows[write->value].doubt, "it branches on");
    else if (cell == QC_CELL_EXEC || cell == QC_CELL_EXEC + 1)
        report(self->now, self->shadows[write->value].doubt, "it sets EXEC from");
    else if (cell != QC_NO_CELL)
        QC_PUSH(checker->arena, &checker->results,
                (qc_cell_doubt){(unsigned)cell, doubt_after(self, write, (unsigned)cell)});
}

static void follow_part(const qc_moment *now, unsigned part, const uint8_t *tapped) {
    qc_checker *checker = qc_checker_at(now);
    const qc_site *site = now->step->site;
    const qc_lowered *lowered = site->variants[part]->lowered;
    if (checker->shadow_count < lowered->program.terms->nodes.count) {
        checker->shadow_count = 2 * lowered->program.terms->nodes.count;
        checker->shadows = QC_NEW_ARRAY(checker->arena, qc_shadow, checker->shadow_count);
    }
    const follower self = {now,    now->step->taps[part], &site->decoded.parts[part], lowered,
                           tapped, checker->shadows};
    for (size_t i = 0; i < self.tap->terms.count; i++)
        self.shadows[self.tap->terms.items[i]] = shadow_of_term(&self, self.tap->terms.items[i]);
    for (size_t i = 0; i < self.tap->accesses.count; i++)
        follow_access(&self, &self.tap->accesses.items[i]);
    for (size_t i = 0; i < lowered->program.writes.count; i++)
        follow_write(&self, &lowered->program.writes.items[i]);
}

/* Both parts of a dual instruction read before either writes. */
static void find_results(const qc_moment *now) {
    qc_checker_at(now)->results.count = 0;
    follow_part(now, 0, now->tapped);
    if (now->step->taps[1])
        follow_part(now, 1, now->tapped + now->step->taps[0]->size);
}

/* ---- Memos ---- */

/* An instruction that meets a harmless undefined value does so in every wave, and mostly in the same way. */
typedef struct qc_doubt_memo {
    uint64_t exec, lanes;
    qc_doubt *before; /* for each of the step's uses */
    QC_LIST(qc_cell_doubt) results;
} memo;

static bool is_same_doubt(const qc_doubt *a, qc_doubt b) {
    return a->lanes == b.lanes && a->bits == b.bits && a->source.offset == b.source.offset &&
           a->source.where == b.source.where && a->source.space == b.source.space;
}

static bool recalls(const memo *last, const qc_moment *now) {
    if (!last || last->exec != now->exec || last->lanes != now->wave->lanes)
        return false;
    for (size_t i = 0; i < now->step->uses.count; i++)
        if (!is_same_doubt(&last->before[i], doubt_in(now->wave, now->step->uses.items[i].cell)))
            return false;
    return true;
}

static const memo *remember(const qc_moment *now) {
    qc_checker *checker = qc_checker_at(now);
    const qc_step_plan *step = now->step;
    if (!*step->memo) {
        *step->memo = QC_NEW(checker->arena, memo);
        (*step->memo)->before = QC_NEW_ARRAY(checker->arena, qc_doubt, step->uses.count);
    }
    memo *made = *step->memo;
    made->exec = now->exec;
    made->lanes = now->wave->lanes;
    for (size_t i = 0; i < step->uses.count; i++)
        made->before[i] = doubt_in(now->wave, step->uses.items[i].cell);
    made->results.count = 0;
    for (size_t i = 0; i < checker->results.count; i++)
        QC_PUSH(checker->arena, &made->results, checker->results.items[i]);
    return made;
}

void qc_follow_values(const qc_moment *now) {
    const qc_step_plan *step = now->step;
    const memo *last = *step->memo;
    bool depends_on_taps = step->taps[0]->accesses.count || step->taps[0]->choices.count ||
                           (step->taps[1] && step->taps[1]->choices.count);
    if (depends_on_taps || !recalls(last, now)) {
        find_results(now);
        last = remember(now);
    }
    for (size_t i = 0; i < last->results.count; i++)
        set_doubt(now->wave, last->results.items[i].cell, last->results.items[i].doubt);
}
