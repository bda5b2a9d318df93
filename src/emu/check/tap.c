/* A tap is made in a copy of the variant's table, so a handle of the variant's means the same in both. */
#include "emu/check/tap.h"

#include "emu/check/uses.h"

enum { WIDEST_UNIFORM_ACCESS = 64 /* bytes */ };

typedef struct {
    qc_arena *arena, *scratch;
    qc_machine *machine;
    const qc_lowered *lowered;
    qc_tap *tap;
    qc_program program;
    qc_copier unbounded; /* see without_bounds */
} builder;

static bool depends_on(const builder *self, qc_term term, bool (*is_wanted)(const qc_node *)) {
    qc_term_list used = qc_reachable(self->scratch, self->program.terms, &term, 1);
    for (size_t i = 0; i < used.count; i++)
        if (is_wanted(qc_node_of(self->program.terms, used.items[i])))
            return true;
    return false;
}

static bool is_load(const qc_node *node) {
    return node->operation == QC_LOAD;
}

static bool is_lds_size(const qc_node *node) {
    return node->operation == QC_INPUT && qc_input_location(node) == QC_AT_LDS_SIZE;
}

/* The pseudocode drops an access past the end of LDS, and the checker must see it. So here every address is
 * below a bound that depends on LDS_SIZE. A tap loads nothing, so a load gives 0. */
static qc_term without_bounds(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    const builder *self = context;
    if (is_load(node))
        return qc_constant(terms, node->width, 0);
    if (is_lds_size(node))
        return qc_constant(terms, node->width, UINT32_MAX);
    if (node->operation == QC_BELOW &&
        depends_on(self, qc_node_of(terms, original)->operands[1], is_lds_size))
        return qc_constant(terms, 1, 1);
    return QC_NO_TERM;
}

/* ---- Slots ---- */

/* Returns its offset in the buffer. */
static int add_slot(builder *self, qc_term value, bool is_row, int gate) {
    qc_terms *terms = self->program.terms;
    const qc_tap_slot slot = {(int)self->tap->size, is_row, gate};
    qc_term address = qc_constant(terms, 64, self->tap->size);
    if (is_row) {
        qc_term in_row = qc_binary_with(terms, QC_MULTIPLY, qc_lane(terms), sizeof(uint32_t));
        address = qc_binary(terms, QC_ADD, address, qc_resize(terms, in_row, 64, false));
    }
    const qc_access store = {.kind = QC_ACCESS_STORE,
                             .space = QC_TAP_SPACE,
                             .guard = qc_constant(terms, 1, 1),
                             .address = address,
                             .value = qc_resize(terms, value, is_row ? 32 : 64, false)};
    QC_PUSH(self->arena, &self->program.accesses, store);
    QC_PUSH(self->arena, &self->tap->slots, slot);
    self->tap->size += is_row ? terms->lanes * (unsigned)sizeof(uint32_t) : (unsigned)sizeof(uint64_t);
    return slot.at;
}

/* A term of the variant's. A varying one is taken from lane 0. */
static int add_word(builder *self, qc_term term) {
    qc_term copy = qc_copy_term(&self->unbounded, term);
    return add_slot(self, qc_in_lane(self->program.terms, copy, 0), false, QC_NOT_TAPPED);
}

static int add_lanes(builder *self, qc_term condition) {
    return add_slot(self, qc_unary(self->program.terms, QC_BALLOT, condition), false, QC_NOT_TAPPED);
}

/* ---- Accesses ---- */

static qc_term guard_of(builder *self, const qc_access *access) {
    return qc_copy_term(&self->unbounded, access->guard);
}

/* Only an address of global memory needs more than 32 bits. */
static qc_term address_of(builder *self, const qc_access *access) {
    qc_term address = qc_copy_term(&self->unbounded, access->address);
    return qc_resize(self->program.terms, address, access->space == QC_SPACE_GLOBAL ? 64 : 32, false);
}

static bool continues(builder *self, const qc_tapped_access *group, const qc_access *access) {
    qc_terms *terms = self->program.terms;
    const qc_access *first = group->pieces.items[0].access;
    unsigned size = qc_access_size(terms, access);
    unsigned widest = group->is_varying ? QC_WIDEST_LANE_ACCESS : WIDEST_UNIFORM_ACCESS;
    if (first->space != access->space || first->kind != access->kind ||
        group->is_varying != qc_access_is_varying(terms, access))
        return false;
    if (size % 4 || group->size % 4 || group->size + size > widest ||
        guard_of(self, first) != guard_of(self, access))
        return false;
    qc_term distance = qc_binary(terms, QC_SUBTRACT, address_of(self, access), address_of(self, first));
    return qc_is(terms, distance, group->size);
}

static qc_tapped_access *group_for(builder *self, const qc_access *access) {
    qc_tap *tap = self->tap;
    for (size_t i = 0; i < tap->accesses.count; i++)
        if (continues(self, &tap->accesses.items[i], access))
            return &tap->accesses.items[i];
    const qc_tapped_access group = {.space = access->space,
                                    .kind = access->kind,
                                    .is_varying = qc_access_is_varying(self->program.terms, access),
                                    .high_at = QC_NOT_TAPPED,
                                    .values_at = QC_NOT_TAPPED};
    QC_PUSH(self->arena, &tap->accesses, group);
    return &tap->accesses.items[tap->accesses.count - 1];
}

/* The checker compares a store's values with memory, since two stores of one value do not race. */
static void tap_values(builder *self, qc_tapped_access *group, int gate) {
    qc_terms *terms = self->program.terms;
    for (size_t i = 0; i < group->pieces.count; i++)
        if (depends_on(self, group->pieces.items[i].access->value, is_load))
            return;
    group->values_at = (int)self->tap->size;
    for (size_t i = 0; i < group->pieces.count; i++) {
        qc_term value = qc_copy_term(&self->unbounded, group->pieces.items[i].access->value);
        add_slot(self, value, true, gate);
        if (qc_width(terms, value) == 64)
            add_slot(self, qc_extract(terms, value, 32, 32), true, gate);
    }
}

static void tap_access(builder *self, qc_tapped_access *group) {
    qc_terms *terms = self->program.terms;
    const qc_access *first = group->pieces.items[0].access;
    qc_term guard = guard_of(self, first), address = address_of(self, first);
    int gate = (int)self->tap->slots.count;
    group->lanes_at =
        group->is_varying ? add_lanes(self, guard) : add_slot(self, guard, false, QC_NOT_TAPPED);
    group->low_at = add_slot(self, address, group->is_varying, gate);
    if (!group->is_varying)
        return;
    if (group->space == QC_SPACE_GLOBAL)
        group->high_at = add_slot(self, qc_extract(terms, address, 32, 32), true, gate);
    if (group->kind == QC_ACCESS_STORE && group->space != QC_SPACE_SCRATCH)
        tap_values(self, group, gate);
}

static bool is_wanted(builder *self, const qc_access *access) {
    if (!qc_is_memory(access->space) || access->space == QC_TAP_SPACE ||
        qc_is(self->program.terms, guard_of(self, access), 0))
        return false;
    return self->machine->checks || (self->tap->lands_late && access->space == QC_SPACE_LDS);
}

static void tap_accesses(builder *self) {
    const qc_program *program = &self->lowered->program;
    for (size_t i = 0; i < program->accesses.count; i++) {
        const qc_access *access = &program->accesses.items[i];
        if (!is_wanted(self, access))
            continue;
        qc_tapped_access *group = group_for(self, access);
        const qc_tapped_piece piece = {access, group->size, qc_access_size(program->terms, access)};
        QC_PUSH(self->arena, &group->pieces, piece);
        group->size += piece.size;
    }
    for (size_t i = 0; i < self->tap->accesses.count; i++)
        tap_access(self, &self->tap->accesses.items[i]);
}

/* ---- Counters and events ---- */

static unsigned counter_named(qc_machine *machine, const char *name) {
    for (unsigned number = 0; number < QC_MOST_COUNTERS; number++) {
        if (!machine->counters[number])
            machine->counters[number] = name;
        if (qc_equal(machine->counters[number], name))
            return number;
    }
    qc_internal_error("the corpus names more counters than a wave can have");
}

static void tap_count(builder *self, const qc_count *count) {
    qc_terms *terms = self->program.terms;
    if (qc_is(terms, count->guard, 0) || self->tap->counts.count == QC_MOST_COUNTS)
        return;
    qc_tapped_count tapped = {.queue = 2 * counter_named(self->machine, count->counter) + count->is_in_order,
                              .capacity = count->capacity,
                              .lanes_at = QC_NOT_TAPPED,
                              .covers_any = !qc_is(terms, count->lanes, 0)};
    if (self->machine->checks && qc_is_varying(terms, count->lanes))
        tapped.lanes_at = add_lanes(self, qc_and(terms, self->lowered->enabled, count->lanes));
    QC_PUSH(self->arena, &self->tap->counts, tapped);
}

static void tap_timing(builder *self) {
    const qc_timing *timing = &self->lowered->timing;
    for (size_t i = 0; i < timing->counts.count; i++)
        tap_count(self, &timing->counts.items[i]);
    for (size_t i = 0; i < timing->waits.count; i++) {
        const qc_wait *wait = &timing->waits.items[i];
        const qc_tapped_wait tapped = {counter_named(self->machine, wait->counter),
                                       add_word(self, wait->most)};
        QC_PUSH(self->arena, &self->tap->waits, tapped);
    }
}

static void tap_event(builder *self) {
    const qc_program *program = &self->lowered->program;
    qc_terms *terms = self->program.terms;
    qc_term event = qc_constant(terms, 32, QC_DONE);
    for (size_t i = 0; i < program->writes.count; i++)
        if (program->writes.items[i].location == QC_AT_EVENT)
            event = qc_select(terms, program->writes.items[i].guard, program->writes.items[i].value, event);
    self->tap->event_at = QC_NOT_TAPPED;
    if (!qc_is(terms, event, QC_DONE))
        self->tap->event_at = add_slot(self, qc_in_lane(terms, event, 0), false, QC_NOT_TAPPED);
}

/* ---- Choices ---- */

/* The mask or the bit that a condition only reads; or QC_NO_TERM. The tracker knows EXEC already. */
static qc_term chooser_of(const qc_terms *terms, qc_term condition) {
    const qc_node *node = qc_node_of(terms, condition);
    if (node->operation == QC_INPUT)
        return qc_input_location(node) == QC_AT_SCC ? condition : QC_NO_TERM;
    if (node->operation != QC_LANE_BIT)
        return QC_NO_TERM;
    const qc_node *word = qc_node_of(terms, node->operands[0]);
    if (word->operation == QC_CONCATENATE)
        word = qc_node_of(terms, word->operands[1]);
    bool is_operand = word->operation == QC_INPUT && qc_is_operand(qc_input_location(word));
    return is_operand ? node->operands[0] : QC_NO_TERM;
}

static void tap_choice(builder *self, qc_term condition) {
    qc_tap *tap = self->tap;
    qc_term chooser = chooser_of(self->program.terms, condition);
    if (!chooser)
        return;
    for (size_t i = 0; i < tap->choices.count; i++)
        if (tap->choices.items[i].condition == condition)
            return;
    const qc_tapped_choice choice = {condition, add_word(self, chooser)};
    QC_PUSH(self->arena, &tap->choices, choice);
}

/* ---- Taps ---- */

static void add_what_checks_need(builder *self, const qc_variant *variant) {
    qc_tap *tap = self->tap;
    const qc_program *program = &self->lowered->program;
    tap->terms = qc_program_terms(self->arena, program);
    for (size_t i = 0; i < tap->terms.count; i++) {
        const qc_node *node = qc_node_of(program->terms, tap->terms.items[i]);
        if (node->operation == QC_SELECT && !variant->writes_pc)
            tap_choice(self, node->operands[0]);
        tap->has_loads |= is_load(node);
    }
    qc_find_uses(self->arena, tap, self->lowered, self->program.terms);
    const qc_definition *coherent = qc_definition_for(variant->subject, "COHERENT_BITS");
    if (coherent && coherent->value->kind == QC_EXPRESSION_NUMBER)
        tap->coherent_bits = coherent->value->number.words[0];
}

static const qc_tap *make_tap(qc_machine *machine, const qc_variant *variant) {
    qc_arena *arena = machine->arena;
    const qc_program *program = &variant->lowered->program;
    builder self = {.arena = arena,
                    .scratch = qc_arena_new(),
                    .machine = machine,
                    .lowered = variant->lowered,
                    .tap = QC_NEW(arena, qc_tap),
                    .program = {.name = qc_format(arena, "tap of %s", program->name),
                                .terms = qc_terms_copy(arena, program->terms)}};
    self.unbounded =
        qc_new_copier(self.scratch, self.program.terms, self.program.terms, without_bounds, &self);
    self.tap->lands_late = variant->lowered->timing.lands_late;
    tap_accesses(&self);
    tap_timing(&self);
    tap_event(&self);
    if (machine->checks)
        add_what_checks_need(&self, variant);
    qc_arena_free(self.scratch);
    if (self.tap->size > QC_MOST_TAPPED_BYTES / 2) /* each half of a dual instruction has a tap */
        qc_internal_error("an instruction has too many accesses to be checked");
    if (self.tap->slots.count)
        self.tap->variant = qc_derived_variant(machine, variant, &self.program);
    return self.tap;
}

const qc_tap *qc_tap_of(qc_machine *machine, qc_variant *variant) {
    const qc_tap *tap = atomic_load_explicit(&variant->tap, memory_order_acquire);
    if (tap)
        return tap;
    qc_lock(&machine->lock);
    if (!variant->tap)
        variant->tap = make_tap(machine, variant);
    qc_unlock(&machine->lock);
    return variant->tap;
}
