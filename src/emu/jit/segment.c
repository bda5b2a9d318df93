/* An instruction's program is copied into the segment's table, with each input replaced by a constant or by
 * what the segment holds for that register. */
#include "emu/jit/segment.h"

#include "emu/jit/halves.h"
#include "ir/build.h"

enum { MOST_SUMMANDS = 6 };
/* The roots that stand for an access while it is copied. */
enum { GUARD, LOADED, VALUE, LIMIT, SUMMANDS, ACCESS_ROOTS = SUMMANDS + MOST_SUMMANDS };

typedef enum {
    UNUSUAL, /* only the rare arm of a select needs it */
    USUAL,
    ASSUMED, /* the limit of a speculative load */
} role;

typedef struct {
    qc_segment *segment;
    qc_effects *effects;
    qc_binding_options options;
    const qc_program *program;
    const qc_instruction *instruction;
    role *roles; /* by the program's handles */
} binder;

static qc_term new_input(qc_terms *terms, unsigned cell, unsigned width, bool varying) {
    return qc_intern(
        terms,
        (qc_node){.operation = QC_INPUT, .width = (unsigned char)width, .varying = varying, .value = cell});
}

static qc_term read_cell(qc_segment *segment, unsigned cell, bool lane_local) {
    qc_term written = lane_local ? segment->current[cell] : segment->whole[cell];
    return written ? written
                   : new_input(segment->terms, cell, cell == QC_CELL_SCC ? 1 : 32, cell < QC_CELL_SGPR);
}

qc_segment *qc_segment_new(qc_arena *arena, const qc_code *code) {
    qc_segment *segment = QC_NEW(arena, qc_segment);
    qc_terms *terms = segment->terms = qc_terms_new(arena, code->machine->lanes);
    segment->arena = arena;
    segment->code_address = code->address;
    segment->exec = read_cell(segment, QC_CELL_EXEC, false);
    if (terms->lanes == 64)
        segment->exec =
            qc_binary(terms, QC_CONCATENATE, read_cell(segment, QC_CELL_EXEC + 1, false), segment->exec);
    segment->active = qc_unary(terms, QC_LANE_BIT, segment->exec);
    return segment;
}

/* ---- Inputs ---- */

static unsigned state_cell(qc_location location, unsigned word) {
    size_t offset = qc_locations[location].offset + 4 * word, sgpr = (offset - offsetof(qc_wave, sgpr)) / 4;
    return location == QC_AT_SCC     ? QC_CELL_SCC
           : location == QC_AT_PC    ? QC_CELL_PC + word
           : location == QC_AT_MODE  ? QC_CELL_MODE
           : location == QC_AT_EVENT ? QC_CELL_EVENT
           : sgpr < QC_SGPR_COUNT    ? QC_CELL_SGPR + (unsigned)sgpr
                                     : QC_CELL_STATE + (unsigned)offset;
}

/* Returns false for a constant, and for an operand that would fault. */
static bool operand_cell(binder *self, qc_location location, unsigned word, qc_file forbidden,
                         unsigned *cell) {
    const qc_operand *operand = qc_instruction_operand(self->instruction, location);
    if (operand->file == QC_FILE_CONSTANT)
        return false;
    bool fits = operand->file != forbidden && qc_operand_has_word(operand, word);
    self->effects->foreign |= !fits;
    *cell = operand->index + word + (operand->file == QC_FILE_SGPR ? QC_CELL_SGPR : 0);
    return fits;
}

/* Only where a plain branch goes is worked out from the true address. All else must hold at any address,
 * since the cache keeps it. */
static qc_term read_pc(const binder *self, unsigned word) {
    qc_terms *terms = self->segment->terms;
    const qc_site *site = self->effects->site;
    bool only_branches = site->decoded.has_target;
    for (size_t i = 0; i < self->program->writes.count; i++)
        only_branches &= self->program->writes.items[i].location == QC_AT_PC;
    qc_term start = only_branches ? qc_constant(terms, 64, self->segment->code_address)
                                  : new_input(terms, QC_CELL_PC, 64, false);
    return qc_extract(terms, qc_binary_with(terms, QC_ADD, start, site->offset), 32 * word, 32);
}

static qc_term read_input(binder *self, const qc_node *input) {
    qc_terms *terms = self->segment->terms;
    qc_location location = qc_input_location(input);
    unsigned word = qc_input_word(input), cell = 0;
    switch (qc_locations[location].kind) {
    case QC_LOCATION_FIELD:
        return qc_constant(terms, input->width, qc_field_read(self->instruction, location));
    case QC_LOCATION_EVENT: return qc_constant(terms, input->width, QC_DONE);
    case QC_LOCATION_OPERAND:
        if (operand_cell(self, location, word, input->varying ? QC_FILE_CONSTANT : QC_FILE_VGPR, &cell))
            return read_cell(self->segment, cell, self->options.lane_local);
        return qc_constant(terms, 32,
                           qc_instruction_operand(self->instruction, location)->value >> (word % 2 * 32));
    case QC_LOCATION_STATE: break;
    }
    if (location == QC_AT_PC)
        return read_pc(self, word);
    if (location == QC_AT_MODE)
        return qc_constant(terms, input->width, self->effects->site->mode);
    self->effects->foreign |= location == QC_AT_CLOCK;
    cell = state_cell(location, word);
    return cell < QC_CELL_COUNT ? read_cell(self->segment, cell, false)
                                : new_input(terms, cell, input->width, false);
}

static qc_term replace(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    binder *self = context;
    if (node->operation == QC_INPUT)
        return read_input(self, node);
    if (node->operation == QC_LOAD)
        return new_input(terms, QC_CELL_LOADED + self->segment->load_count++, node->width, node->varying);
    if (node->operation == QC_UNDEFINED || node->operation == QC_OPAQUE)
        return qc_constant(terms, node->width, 0);
    if (self->roles[original] == ASSUMED)
        return qc_constant(terms, 1, 1);
    if (node->operation != QC_RARELY)
        return qc_in_halves(terms, node);
    /* A condition is assumed clear only together with its check. One that is known needs neither. */
    bool is_known = qc_node_of(terms, node->operands[0])->operation == QC_CONSTANT;
    if (!self->options.speculative || self->roles[original] != USUAL || is_known)
        return QC_NO_TERM;
    QC_PUSH(self->segment->arena, &self->effects->checks, node->operands[0]);
    return qc_constant(terms, 1, 0);
}

static void mark_usual(binder *self, const qc_term *roots, size_t count) {
    const qc_terms *terms = self->program->terms;
    for (size_t i = 0; i < count; i++)
        self->roles[roots[i]] = USUAL;
    for (size_t term = terms->nodes.count - 1; term > 0; term--) {
        const qc_node *node = qc_node_of(terms, (qc_term)term);
        bool has_rare_arm =
            node->operation == QC_SELECT && qc_node_of(terms, node->operands[0])->operation == QC_RARELY;
        for (unsigned i = 0; self->roles[term] == USUAL && i < QC_MOST_OPERANDS; i++)
            if (i != 1 || !has_rare_arm)
                self->roles[node->operands[i]] = USUAL;
    }
}

/* ---- Accesses ---- */

static void list_summands(const qc_terms *terms, qc_term address, qc_term *summands) {
    unsigned count = 1;
    summands[0] = address;
    for (unsigned i = 0; i < count && count < MOST_SUMMANDS;) {
        const qc_node *node = qc_node_of(terms, summands[i]);
        if (node->operation != QC_ADD) {
            i++;
            continue;
        }
        summands[i] = node->operands[0];
        summands[count++] = node->operands[1];
    }
}

/* Fills in the roots. Returns the part of the guard that compares the address with a limit, if it has one. */
static qc_term take_apart(const qc_terms *terms, const qc_access *access, qc_term *roots) {
    const qc_node *guard = qc_node_of(terms, access->guard), *address = qc_node_of(terms, access->address);
    roots[GUARD] = access->guard;
    roots[LOADED] = access->loaded;
    roots[VALUE] = access->value;
    roots[SUMMANDS] = access->address;
    if (access->kind == QC_ACCESS_ATOMIC)
        return QC_NO_TERM;
    list_summands(terms, access->address, roots + SUMMANDS);
    if (guard->operation != QC_AND || address->operation != QC_ZERO_EXTEND ||
        qc_width(terms, address->operands[0]) != 32)
        return QC_NO_TERM;
    for (unsigned i = 0; i < 2; i++) {
        const qc_node *test = qc_node_of(terms, guard->operands[i]);
        if (test->operation == QC_BELOW && test->operands[0] == address->operands[0] &&
            !qc_node_of(terms, test->operands[1])->varying) {
            roots[GUARD] = guard->operands[1 - i];
            roots[LIMIT] = test->operands[1];
            return guard->operands[i];
        }
    }
    return QC_NO_TERM;
}

static qc_term without_constant(qc_terms *terms, qc_term term, uint64_t *constant) {
    const qc_node *node = qc_node_of(terms, term);
    if (qc_is_constant(terms, term, constant))
        return qc_constant(terms, node->width, 0);
    if (node->operation == QC_ADD && qc_is_constant(terms, node->operands[1], constant))
        return node->operands[0];
    *constant = 0;
    return term;
}

static qc_split_access put_together(qc_terms *terms, const qc_access *access, const qc_term *roots) {
    qc_split_access split = {
        .plain = {access->kind, access->space, roots[GUARD], QC_NO_TERM, roots[LOADED], roots[VALUE]},
        .limit = roots[LIMIT]};
    if (access->kind == QC_ACCESS_ATOMIC) {
        split.plain.address = roots[SUMMANDS];
        return split;
    }
    qc_term zero = qc_constant(terms, 64, 0), sums[] = {zero, zero};
    for (unsigned i = SUMMANDS; i < ACCESS_ROOTS && roots[i]; i++) {
        qc_term *sum = &sums[split.limit || qc_node_of(terms, roots[i])->varying];
        *sum = qc_binary(terms, QC_ADD, *sum, roots[i]);
    }
    uint64_t displacement = 0;
    split.base = without_constant(terms, sums[0], &split.offset);
    split.high = qc_extract(terms, sums[1], 32, 32);
    split.low = without_constant(terms, qc_extract(terms, sums[1], 0, 32), &displacement);
    split.displacement = (uint32_t)displacement;
    return split;
}

/* ---- Instructions ---- */

static void add_write(binder *self, const qc_write *write, qc_term guard, qc_term value) {
    unsigned cell = 0;
    if (qc_locations[write->location].kind != QC_LOCATION_OPERAND)
        cell = state_cell(write->location, write->word);
    else if (!operand_cell(self, write->location, write->word, write->varying ? QC_FILE_SGPR : QC_FILE_VGPR,
                           &cell))
        return;
    if (qc_is(self->segment->terms, guard, 0))
        return;
    self->effects->foreign |= cell >= QC_CELL_STATE;
    QC_PUSH(self->segment->arena, &self->effects->writes, (qc_cell_write){cell, guard, value});
}

static void bind_part(binder *self) {
    const qc_program *program = self->program;
    qc_arena *arena = self->segment->arena;
    qc_terms *terms = self->segment->terms;
    size_t first_write = ACCESS_ROOTS * program->accesses.count,
           count = first_write + 2 * program->writes.count;
    qc_term *roots = QC_NEW_ARRAY(arena, qc_term, count);
    qc_term *tests = QC_NEW_ARRAY(arena, qc_term, program->accesses.count);
    self->roles = QC_NEW_ARRAY(arena, role, program->terms->nodes.count);
    for (size_t i = 0; i < program->accesses.count; i++)
        tests[i] = take_apart(program->terms, &program->accesses.items[i], roots + ACCESS_ROOTS * i);
    for (size_t i = 0; i < program->writes.count; i++) {
        roots[first_write + 2 * i] = program->writes.items[i].guard;
        roots[first_write + 2 * i + 1] = program->writes.items[i].value;
    }
    mark_usual(self, roots, count);
    bool assumes = self->options.speculative && self->options.lane_local;
    for (size_t i = 0; i < program->accesses.count; i++) {
        /* Every lane that counts must be one that the load looks at. */
        bool is_exec = qc_node_of(program->terms, roots[ACCESS_ROOTS * i + GUARD])->operation == QC_LANE_BIT;
        if (!assumes || !is_exec || program->accesses.items[i].kind != QC_ACCESS_LOAD)
            tests[i] = QC_NO_TERM;
        if (tests[i])
            self->roles[tests[i]] = ASSUMED;
    }
    qc_rebuild(terms, program->terms, roots, count, replace, self);
    for (size_t i = 0; i < program->accesses.count; i++) {
        qc_split_access split = put_together(terms, &program->accesses.items[i], roots + ACCESS_ROOTS * i);
        split.speculative = tests[i] != QC_NO_TERM;
        if (qc_is(terms, split.plain.guard, 0))
            continue;
        self->effects->foreign |= !qc_is_memory(split.plain.space);
        QC_PUSH(arena, &self->effects->accesses, split);
    }
    for (size_t i = 0; i < program->writes.count; i++)
        add_write(self, &program->writes.items[i], roots[first_write + 2 * i],
                  roots[first_write + 2 * i + 1]);
}

qc_effects qc_bind_site(qc_segment *segment, const qc_site *site, qc_binding_options options) {
    qc_effects effects = {.site = site};
    for (unsigned i = 0; i < site->decoded.part_count; i++) {
        binder self = {.segment = segment,
                       .effects = &effects,
                       .options = options,
                       .program = &site->variants[i]->lowered->program,
                       .instruction = &site->decoded.parts[i].instruction};
        effects.foreign |= site->decoded.parts[i].reads_conditions;
        bind_part(&self);
    }
    return effects;
}

void qc_apply_writes(qc_segment *segment, const qc_effects *effects, const qc_cells *kept) {
    for (size_t i = 0; i < effects->writes.count; i++) {
        qc_cell_write write = effects->writes.items[i];
        if (write.cell >= QC_CELL_COUNT)
            continue;
        bool by_exec = write.cell < QC_CELL_SGPR && write.guard == segment->active;
        qc_term whole = write.value;
        if (!by_exec || qc_has_cell(kept, write.cell))
            whole = qc_select(segment->terms, write.guard, whole, read_cell(segment, write.cell, false));
        segment->whole[write.cell] = whole;
        segment->current[write.cell] = by_exec ? write.value : whole;
    }
}

const qc_cell_write *qc_write_to(const qc_effects *effects, unsigned cell) {
    for (size_t i = effects->writes.count; i-- > 0;)
        if (effects->writes.items[i].cell == cell)
            return &effects->writes.items[i];
    return NULL;
}

void qc_add_access_terms(qc_arena *arena, const qc_effects *effects, qc_term_list *roots) {
    for (size_t i = 0; i < effects->accesses.count; i++) {
        const qc_split_access *access = &effects->accesses.items[i];
        const qc_term used[] = {access->plain.guard, access->plain.address, access->plain.value, access->base,
                                access->high,        access->low,           access->limit};
        for (size_t j = 0; j < QC_COUNT(used); j++)
            QC_PUSH(arena, roots, used[j]);
    }
}
