/* An instruction's program is copied into the sequence's table, with each input replaced by a constant or by
 * what its cell holds. Only once both parts have been copied do the cells change. */
#include "ir/sequence.h"

#include <assert.h>

#include "ir/indexed.h"
#include "ir/lanes.h"

/* ---- Cells ---- */

unsigned qc_cell_at(qc_location location, unsigned word) {
    assert(qc_locations[location].kind == QC_LOCATION_STATE);
    return location == QC_AT_VGPR ? word : (unsigned)QC_SCALAR_CELL(qc_word_offset(location, word));
}

size_t qc_cell_offset(unsigned cell) {
    if (qc_is_vgpr_cell(cell))
        return qc_word_offset(QC_AT_VGPR, cell);
    return qc_word_offset(QC_AT_SGPR, cell - QC_CELL_SGPR);
}

/* The arrays are the last locations, and are tried first, so EXEC is found as an SGPR. A cell that is only
 * padding in a qc_wave gives QC_ALL_LOCATIONS. */
static qc_location location_of(unsigned cell, unsigned *word) {
    for (unsigned location = QC_ALL_LOCATIONS; location-- > 0;) {
        if (qc_locations[location].kind != QC_LOCATION_STATE)
            continue;
        *word = cell - qc_cell_at(location, 0);
        if (*word < qc_locations[location].size / sizeof(uint32_t))
            return location;
    }
    return QC_ALL_LOCATIONS;
}

qc_term qc_cell_input(qc_terms *terms, unsigned cell) {
    unsigned word = 0;
    qc_location location = location_of(cell, &word);
    if (location == QC_ALL_LOCATIONS)
        return qc_constant(terms, 32, 0);
    return qc_input(terms, location, word, qc_is_vgpr_cell(cell));
}

qc_sequence *qc_sequence_new(qc_arena *arena, qc_terms *terms) {
    qc_sequence *sequence = QC_NEW(arena, qc_sequence);
    sequence->arena = arena;
    sequence->terms = terms;
    sequence->steps = qc_constant(terms, 64, 0);
    return sequence;
}

qc_term qc_sequence_value(const qc_sequence *sequence, unsigned cell) {
    return sequence->values[cell] ? sequence->values[cell] : qc_cell_input(sequence->terms, cell);
}

static qc_term pair_at(const qc_sequence *sequence, unsigned cell) {
    qc_term low = qc_sequence_value(sequence, cell);
    return qc_binary(sequence->terms, QC_CONCATENATE, qc_sequence_value(sequence, cell + 1), low);
}

qc_term qc_sequence_mask(const qc_sequence *sequence, unsigned sgpr) {
    if (sequence->terms->lanes == 64)
        return pair_at(sequence, QC_CELL_SGPR + sgpr);
    return qc_sequence_value(sequence, QC_CELL_SGPR + sgpr);
}

void qc_sequence_set(qc_sequence *sequence, unsigned cell, qc_term value) {
    assert(qc_width(sequence->terms, value) == qc_width(sequence->terms, qc_sequence_value(sequence, cell)));
    assert(qc_is_vgpr_cell(cell) || !qc_is_varying(sequence->terms, value));
    sequence->values[cell] = value;
}

qc_program qc_sequence_program(const qc_sequence *sequence) {
    qc_terms *terms = sequence->terms;
    qc_program program = {.name = "sequence", .terms = terms};
    for (size_t i = 0; i < sequence->log.count; i++)
        QC_PUSH(sequence->arena, &program.accesses, sequence->log.items[i]);
    for (unsigned cell = 0; cell < QC_CELL_COUNT; cell++) {
        qc_term value = sequence->values[cell];
        if (!value || value == qc_cell_input(terms, cell))
            continue;
        qc_write write = {
            .varying = qc_is_vgpr_cell(cell), .guard = qc_constant(terms, 1, 1), .value = value};
        write.location = location_of(cell, &write.word);
        QC_PUSH(sequence->arena, &program.writes, write);
    }
    return program;
}

/* ---- Operands ---- */

/* One instruction, while it is being joined. */
typedef struct {
    const qc_sequence *sequence;
    qc_terms *terms;
    const qc_placed_instruction *placed;
    qc_effects effects;
    qc_term acts;               /* 1 bit: it is reached, and not skipped */
    qc_term fault;              /* 1 bit: an operand is beyond its file, or of the wrong file */
    qc_term event;              /* the status, were there no fault */
    qc_term next[2];            /* the words of PC after it */
    const qc_placed_part *part; /* the one that is being copied */
    qc_term active;             /* 1 bit: the only lanes whose VGPRs matter to that part; or QC_NO_TERM */
    size_t earlier_writes;      /* how many of the effects' writes are those of the part before */
    qc_copier copier;
} joining;

/* The second part of a dual instruction finds the VGPRs as they were, but the flags that the first raised. */
static qc_term read_cell(const joining *self, unsigned cell) {
    qc_term value = qc_sequence_value(self->sequence, cell);
    for (size_t i = 0; i < self->earlier_writes && !qc_is_vgpr_cell(cell); i++) {
        const qc_cell_write *write = &self->effects.writes.items[i];
        if (write->cell == cell)
            value = qc_select(self->terms, write->guard, write->value, value);
    }
    return value;
}

static void add_fault(joining *self, qc_term guard, qc_term condition) {
    qc_terms *terms = self->terms;
    self->fault = qc_or(terms, self->fault, qc_any_lane(terms, qc_and(terms, guard, condition)));
}

/* Whether a register operand has a word and is not in the forbidden file. If not, that is a fault. */
static bool operand_fits(joining *self, const qc_operand *operand, unsigned word, qc_file forbidden) {
    if (operand->file != forbidden && qc_operand_has_word(operand, word))
        return true;
    self->fault = qc_constant(self->terms, 1, 1);
    return false;
}

static unsigned operand_cell(const qc_operand *operand, unsigned word) {
    return qc_cell_at(operand->file == QC_FILE_VGPR ? QC_AT_VGPR : QC_AT_SGPR, operand->index + word);
}

static bool is_indexed(const joining *self, qc_location location) {
    return self->part->indexes[location] &&
           qc_instruction_operand(self->part->instruction, location)->file == QC_FILE_VGPR;
}

static qc_indexed_word indexed_word(joining *self, qc_location location, unsigned word) {
    qc_terms *terms = self->terms;
    unsigned first = qc_instruction_operand(self->part->instruction, location)->index;
    qc_term index = qc_resize(terms, self->part->indexes[location], 64, false);
    qc_indexed_word found = {QC_SPACE_VGPR, qc_binary_with(terms, QC_ADD, index, first + word),
                             qc_lane(terms)};
    add_fault(self, qc_constant(terms, 1, 1), qc_is_beyond_array(terms, found));
    return found;
}

static qc_term read_operand(joining *self, qc_location location, unsigned word, bool varying) {
    qc_terms *terms = self->terms;
    const qc_operand *operand = qc_instruction_operand(self->part->instruction, location);
    if (operand->file == QC_FILE_CONSTANT) {
        qc_term given = self->part->constants[location];
        return qc_extract(terms, given ? given : qc_constant(terms, 64, operand->value), word % 2 * 32, 32);
    }
    if (!operand_fits(self, operand, word, varying ? QC_FILE_CONSTANT : QC_FILE_VGPR))
        return qc_constant(terms, 32, 0);
    if (is_indexed(self, location))
        return qc_read_indexed(self->sequence, indexed_word(self, location, word));
    qc_term value = read_cell(self, operand_cell(operand, word));
    return self->active && operand->file == QC_FILE_VGPR ? qc_where(terms, self->active, value) : value;
}

static qc_term read_field(const joining *self, qc_location field, unsigned width) {
    qc_term value = qc_constant(self->terms, width, qc_field_read(self->part->instruction, field));
    qc_location operand = field - QC_AT_S0_NUMBER;
    if (qc_is_operand(operand) && is_indexed(self, operand))
        return qc_binary(self->terms, QC_ADD, value, self->part->indexes[operand]);
    return value;
}

static qc_term read_state(joining *self, qc_location location, unsigned word) {
    qc_terms *terms = self->terms;
    self->effects.reads_pc |= location == QC_AT_PC;
    self->effects.reads_clock |= location == QC_AT_CLOCK;
    if (location == QC_AT_PC)
        return qc_extract(terms, self->placed->address, 32 * word, 32);
    if (location == QC_AT_CLOCK) {
        qc_term start = pair_at(self->sequence, qc_cell_at(QC_AT_CLOCK, 0));
        return qc_extract(terms, qc_binary(terms, QC_ADD, start, self->sequence->steps), 32 * word, 32);
    }
    return read_cell(self, qc_cell_at(location, word));
}

static qc_term replace(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    joining *self = context;
    (void)original;
    if (node->operation == QC_UNDEFINED)
        return qc_undefined(terms, node->width);
    if (node->operation == QC_LOAD) /* which no access has given */
        return qc_constant(terms, node->width, 0);
    if (node->operation == QC_LANE_BIT && self->sequence->own_bits)
        return qc_own_bit(terms, self->sequence->own_bits, node->operands[0]);
    if (node->operation != QC_INPUT)
        return QC_NO_TERM;
    qc_location location = qc_input_location(node);
    switch (qc_locations[location].kind) {
    case QC_LOCATION_OPERAND: return read_operand(self, location, qc_input_word(node), node->varying);
    case QC_LOCATION_FIELD: return read_field(self, location, node->width);
    case QC_LOCATION_STATE: return read_state(self, location, qc_input_word(node));
    case QC_LOCATION_EVENT: break;
    }
    return qc_constant(terms, node->width, QC_DONE);
}

/* ---- Accesses ---- */

/* Has the copier take `value` for one of the program's loads. */
static void give_load(joining *self, qc_term load, qc_term value) {
    if (self->copier.copies[load])
        self->effects.refusal = "one of its loads is used before its access, or given twice";
    self->copier.copies[load] = value;
}

/* `copy` has its guard and its address so far. */
static void join_memory_access(joining *self, const qc_access *access, qc_access copy) {
    if (access->loaded) {
        qc_node load = *qc_node_of(self->copier.from, access->loaded);
        load.operands[0] = copy.address;
        copy.loaded = qc_distinct_load(self->terms, load);
        give_load(self, access->loaded, copy.loaded);
    }
    copy.value = qc_copy_term(&self->copier, access->value);
    QC_PUSH(self->sequence->arena, &self->effects.accesses, copy);
}

static qc_term load_registers(const joining *self, const qc_access *copy, unsigned words) {
    qc_terms *terms = self->terms;
    qc_term value = QC_NO_TERM;
    for (unsigned i = 0; i < words; i++) {
        qc_term word =
            qc_read_indexed(self->sequence, qc_word_at_address(terms, copy->space, copy->address, i));
        value = value ? qc_binary(terms, QC_CONCATENATE, word, value) : word;
    }
    return value;
}

/* `copy` has its guard and its address so far. */
static void join_register_access(joining *self, const qc_access *access, qc_access copy) {
    qc_terms *terms = self->terms;
    unsigned size = qc_access_size(self->copier.from, access), words = size / 4;
    bool is_whole = size % 4 == 0 && qc_is_word_address(terms, copy.space, copy.address, words);
    bool lanes_may_overlap = words > 1 && access->value && qc_access_is_varying(self->copier.from, access);
    self->effects.by_number = true;
    if (!is_whole || lanes_may_overlap || access->kind == QC_ACCESS_ATOMIC) {
        self->effects.refusal =
            "it reaches registers by number, and perhaps not one whole register at a time";
        return;
    }
    for (unsigned i = 0; i < words; i++)
        add_fault(self, copy.guard,
                  qc_is_beyond_array(terms, qc_word_at_address(terms, copy.space, copy.address, i)));
    if (access->loaded) {
        bool varying = qc_is_varying(self->copier.from, access->loaded);
        give_load(self, access->loaded,
                  qc_loaded_where(terms, copy.guard, load_registers(self, &copy, words), varying));
        return;
    }
    qc_term value = qc_copy_term(&self->copier, access->value);
    for (unsigned i = 0; i < words; i++)
        qc_write_indexed(self->sequence, qc_word_at_address(terms, copy.space, copy.address, i), copy.guard,
                         qc_extract(terms, value, 32 * i, 32), &self->effects);
}

static void join_access(joining *self, const qc_access *access) {
    qc_terms *terms = self->terms;
    qc_access copy = {.kind = access->kind, .space = access->space};
    copy.guard = qc_and(terms, self->acts, qc_copy_term(&self->copier, access->guard));
    copy.address = qc_copy_term(&self->copier, access->address);
    if (qc_is(terms, copy.guard, 0)) {
        if (access->loaded)
            give_load(self, access->loaded,
                      qc_constant(terms, qc_width(self->copier.from, access->loaded), 0));
        qc_copy_term(&self->copier, access->value); /* its operands must fit all the same */
    } else if (qc_is_memory(access->space)) {
        join_memory_access(self, access, copy);
    } else {
        join_register_access(self, access, copy);
    }
}

/* ---- Writes ---- */

static void write_cell(joining *self, unsigned cell, qc_term guard, qc_term value) {
    qc_terms *terms = self->terms;
    guard = qc_and(terms, self->acts, guard);
    if (qc_is(terms, guard, 0))
        return;
    value = qc_resize(terms, value, qc_width(terms, qc_sequence_value(self->sequence, cell)), false);
    QC_PUSH(self->sequence->arena, &self->effects.writes, (qc_cell_write){cell, guard, value});
}

static void write_operand(joining *self, const qc_write *write, qc_term guard, qc_term value) {
    const qc_operand *operand = qc_instruction_operand(self->part->instruction, write->location);
    if (operand->file == QC_FILE_CONSTANT)
        return;
    if (!operand_fits(self, operand, write->word, write->varying ? QC_FILE_SGPR : QC_FILE_VGPR))
        return;
    if (is_indexed(self, write->location))
        qc_write_indexed(self->sequence, indexed_word(self, write->location, write->word),
                         qc_and(self->terms, self->acts, guard), value, &self->effects);
    else
        write_cell(self, operand_cell(operand, write->word), guard, value);
}

static void join_write(joining *self, const qc_write *write) {
    qc_terms *terms = self->terms;
    qc_term guard = qc_copy_term(&self->copier, write->guard);
    qc_term value = qc_resize(terms, qc_copy_term(&self->copier, write->value), 32, false);
    if (qc_is_operand(write->location))
        write_operand(self, write, guard, value);
    else if (write->location == QC_AT_EVENT)
        self->event = qc_select(terms, guard, value, self->event);
    else if (write->location == QC_AT_PC)
        self->next[write->word] = qc_select(terms, guard, value, self->next[write->word]);
    else if (write->location == QC_AT_CLOCK)
        self->effects.refusal = "it writes CLOCK";
    else
        write_cell(self, qc_cell_at(write->location, write->word), guard, value);
}

/* ---- Instructions ---- */

static void join_part(joining *self, const qc_placed_part *part) {
    const qc_program *program = part->program;
    assert(program->terms->lanes == self->terms->lanes);
    qc_arena *scratch = qc_arena_new();
    self->part = part;
    self->earlier_writes = self->effects.writes.count;
    self->active = QC_NO_TERM;
    qc_map *own_bits = self->sequence->own_bits;
    if (own_bits && qc_ignores_inactive_lanes(scratch, program))
        self->active = qc_own_bit(self->terms, own_bits, qc_sequence_mask(self->sequence, QC_SGPR_EXEC));
    self->copier = qc_new_copier(scratch, self->terms, program->terms, replace, self);
    for (size_t i = 0; i < program->accesses.count; i++)
        join_access(self, &program->accesses.items[i]);
    for (size_t i = 0; i < program->writes.count; i++)
        join_write(self, &program->writes.items[i]);
    qc_arena_free(scratch);
}

static void commit(qc_sequence *sequence, const qc_effects *effects, qc_term reached) {
    qc_terms *terms = sequence->terms;
    for (size_t i = 0; i < effects->accesses.count; i++)
        QC_PUSH(sequence->arena, &sequence->log, effects->accesses.items[i]);
    for (size_t i = 0; i < effects->writes.count; i++) {
        qc_cell_write write = effects->writes.items[i];
        qc_term old = qc_sequence_value(sequence, write.cell);
        qc_sequence_set(sequence, write.cell, qc_select(terms, write.guard, write.value, old));
    }
    sequence->steps = qc_binary(terms, QC_ADD, sequence->steps, qc_resize(terms, reached, 64, false));
}

qc_effects qc_sequence_add(qc_sequence *sequence, const qc_placed_instruction *placed) {
    qc_terms *terms = sequence->terms;
    qc_term reached = placed->reached ? placed->reached : qc_constant(terms, 1, 1);
    qc_term skipped = placed->skipped ? placed->skipped : qc_constant(terms, 1, 0);
    assert(!qc_is_varying(terms, reached) && !qc_is_varying(terms, skipped));
    qc_term following = qc_binary_with(terms, QC_ADD, placed->address, placed->size);
    qc_term done = qc_constant(terms, 32, QC_DONE);
    joining self = {.sequence = sequence, .terms = terms, .placed = placed, .event = done};
    self.acts = qc_and(terms, reached, qc_not(terms, skipped));
    self.fault = qc_constant(terms, 1, 0);
    for (unsigned word = 0; word < 2; word++)
        self.next[word] = qc_extract(terms, following, 32 * word, 32);

    for (unsigned i = 0; i < placed->part_count; i++)
        join_part(&self, &placed->parts[i]);
    if (self.effects.refusal)
        return (qc_effects){.refusal = self.effects.refusal};

    qc_term next = qc_binary(terms, QC_CONCATENATE, self.next[1], self.next[0]);
    qc_term status = qc_select(terms, self.fault, qc_constant(terms, 32, QC_FAULT_OPERAND), self.event);
    self.effects.next = qc_select(terms, skipped, following, next);
    self.effects.status = qc_select(terms, skipped, done, status);
    commit(sequence, &self.effects, reached);
    return self.effects;
}
