/* Of the paths that wait, those at the lowest offset always go next, merged into one. So the arms of a branch
 * meet where their code does, and a loop is finished before the code after it is run. */
#include "prove/code/execute.h"

#include <inttypes.h>

#include "asm/join.h"
#include "prove/code/contents.h"
#include "prove/code/path.h"

enum { MOST_INSTRUCTIONS = 100000, MOST_TERMS = 4000000, MOST_WAITING = 10000 };

/* The offset of a path that has finished. */
static const uint64_t finished = UINT64_MAX;

typedef struct {
    uint64_t offset; /* of a backward branch */
    unsigned turns;
    qc_term taken; /* the condition of its last turn */
} loop;

typedef struct {
    qc_arena *arena;
    qc_terms *terms;
    qc_sequence *whole;
    const qc_routine *routine;
    qc_execute_options options;
    qc_execution result;
    QC_LIST(qc_path *) waiting;
    QC_LIST(loop) loops;
    QC_LIST(uint64_t) returns; /* the offsets that instructions have put in registers */
    bool finds_itself;         /* it has read its own address, other than to call */
    bool has_loaded_to_lds;    /* on some path */
    qc_map any_mode;           /* variant to qc_lowered */
    size_t instructions;
} executor;

/* One instruction on one path. */
typedef struct {
    qc_path *path;
    uint64_t offset;
    qc_decoded decoded;
    const qc_lowered *lowered[2];
    qc_effects effects;
} step;

/* Ends the path where `condition` is set. Returns whether anything is left of it. */
static bool stop_where(executor *self, const step *at, qc_term condition, bool is_limit, const char *why) {
    qc_terms *terms = self->terms;
    condition = qc_path_settle(at->path, condition);
    if (qc_is(terms, condition, 0))
        return true;
    const char *name = at->decoded.part_count ? at->decoded.parts[0].opcode->name : "the code";
    const qc_stop stop = {qc_and(terms, qc_path_taken(at->path), condition), is_limit, at->offset,
                          qc_format(self->arena, "%s at offset 0x%" PRIx64 ": %s", name, at->offset, why)};
    QC_PUSH(self->arena, &self->result.stops, stop);
    qc_path_require(at->path, qc_not(terms, condition));
    return !qc_is(terms, condition, 1);
}

static bool refuse(executor *self, const step *at, const char *why) {
    return stop_where(self, at, qc_constant(self->terms, 1, 1), false, why);
}

static bool give_up(executor *self, const step *at, const char *why) {
    return stop_where(self, at, qc_constant(self->terms, 1, 1), true, why);
}

/* ---- Programs ---- */

/* Immediates stay inputs where they can, as in the emulator. With its two offsets fixed and equal, an
 * exchange of two addresses would become one atomic, which lanes that collide can tell from two. */
static const qc_lowered *lower_for_any_mode(executor *self, const qc_variant *variant,
                                            const qc_instruction *instruction) {
    const qc_lowered *lowered = qc_map_find(&self->any_mode, (const void *)&variant, sizeof(void *));
    if (lowered)
        return lowered;
    qc_lower_options exact = {.reading = self->routine->machine->reading,
                              .lanes = self->terms->lanes,
                              .signature = &variant->lowered->signature};
    qc_fix_fields(&exact, instruction);
    qc_lower_options general = exact;
    general.fixed[QC_AT_SIMM16] = general.fixed[QC_AT_SIMM32] = general.fixed[QC_AT_OFFSET] = false;
    lowered = qc_lower_subject(self->arena, variant->subject, &general, NULL);
    const char *reason = NULL;
    if (qc_support_of(lowered, &reason) == QC_LEVEL_NONE)
        return qc_lower_subject(self->arena, variant->subject, &exact, NULL);
    qc_map_add(&self->any_mode, (const void *)&variant, sizeof(void *), lowered);
    return lowered;
}

static bool lower_part(executor *self, step *at, unsigned number) {
    const qc_decoded_part *part = &at->decoded.parts[number];
    qc_machine *machine = self->routine->machine;
    uint64_t mode;
    bool has_one_mode = qc_is_constant(self->terms, qc_sequence_value(&at->path->state, QC_CELL_MODE), &mode);
    qc_lock(&machine->lock);
    const qc_variant *variant = qc_variant_of(machine, part, has_one_mode ? (uint32_t)mode : QC_DEFAULT_MODE);
    qc_unlock(&machine->lock);
    if (variant->refusal)
        return refuse(self, at, variant->refusal);
    const qc_lowered *lowered = variant->lowered;
    if (!has_one_mode)
        lowered = lower_for_any_mode(self, variant, &part->instruction);
    const char *reason = NULL;
    if (!has_one_mode && qc_support_of(lowered, &reason) == QC_LEVEL_NONE)
        return refuse(self, at, reason);
    if (lowered->support == QC_LEVEL_APPROXIMATE)
        qc_add_once(self->arena, &self->result.approximate, part->opcode->name);
    for (size_t i = 0; i < lowered->assumptions.count; i++)
        qc_add_once(self->arena, &self->result.assumptions, lowered->assumptions.items[i]);
    QC_PUSH(self->arena, &self->result.evidence, lowered->evidence);
    at->lowered[number] = lowered;
    return true;
}

/* ---- Effects ---- */

static bool shows_clock(const executor *self, const qc_effects *effects) {
    qc_arena *scratch = qc_arena_new();
    qc_term_list roots = {0};
    QC_PUSH(scratch, &roots, effects->next);
    for (size_t i = 0; i < effects->writes.count; i++) {
        QC_PUSH(scratch, &roots, effects->writes.items[i].guard);
        QC_PUSH(scratch, &roots, effects->writes.items[i].value);
    }
    qc_term_list used = qc_reachable(scratch, self->terms, roots.items, roots.count);
    bool found = false;
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(self->terms, used.items[i]);
        found |= node->operation == QC_INPUT && qc_input_location(node) == QC_AT_CLOCK;
    }
    qc_arena_free(scratch);
    return found;
}

static void note_own_address(executor *self, const step *at) {
    QC_PUSH(self->arena, &self->returns, at->offset + at->decoded.size);
    self->finds_itself |= !at->decoded.has_target;
    qc_add_once(self->arena, &self->result.assumptions,
                qc_format(self->arena, "the code is at address 0x%" PRIx64, QC_ROUTINE_ADDRESS));
}

static bool record_effects(executor *self, const step *at) {
    const qc_effects *effects = &at->effects;
    if (effects->reads_clock && shows_clock(self, effects))
        return refuse(self, at, "it reads the clock");
    if (effects->reads_pc && effects->writes.count)
        note_own_address(self, at);
    bool lands_late = at->lowered[0]->timing.lands_late;
    self->has_loaded_to_lds |= lands_late;
    for (size_t i = 0; i < effects->accesses.count; i++) {
        qc_access access = effects->accesses.items[i];
        if (self->has_loaded_to_lds && !lands_late && access.space == QC_SPACE_LDS)
            return give_up(self, at, "it uses LDS after a load into LDS, which lands only at a wait");
        if (self->finds_itself && access.space == QC_SPACE_GLOBAL)
            return refuse(self, at, "the code has read its own address, and may reach data of its own");
        access.guard = qc_path_guard(at->path, access.guard);
        QC_PUSH(self->arena, &self->whole->log, access);
    }
    for (unsigned i = 0; i < at->decoded.part_count; i++)
        qc_note_floats(self->terms, &self->result.floats, &at->decoded.parts[i], at->lowered[i], effects,
                       self->result.written);
    for (size_t i = 0; i < effects->writes.count; i++)
        self->result.written[effects->writes.items[i].cell] = true;
    return true;
}

/* ---- Control ---- */

static void finish(executor *self, qc_path *path, qc_routine_exit exit, qc_term target) {
    path->offset = finished;
    path->exit = qc_constant(self->terms, 2, exit);
    if (target)
        path->target = target;
    QC_PUSH(self->arena, &self->waiting, path);
}

/* Counts a turn of the loop that a backward branch closes, once its turns have begun to depend on the inputs.
 * The loops inside it start afresh. */
static bool may_turn(executor *self, const step *at, uint64_t head) {
    loop *own = NULL;
    for (size_t i = 0; i < self->loops.count; i++) {
        loop *each = &self->loops.items[i];
        if (each->offset == at->offset)
            own = each;
        else if (each->offset >= head && each->offset < at->offset)
            each->turns = 0;
    }
    if (!own) {
        QC_PUSH(self->arena, &self->loops, (loop){at->offset, 0, qc_constant(self->terms, 1, 1)});
        own = &self->loops.items[self->loops.count - 1];
    }
    qc_term taken = qc_path_taken(at->path);
    own->turns += taken != own->taken || own->turns > 1;
    own->taken = taken;
    if (own->turns <= self->options.unroll)
        return true;
    return give_up(self, at,
                   qc_format(self->arena, "the loop may go round more than %u times", self->options.unroll));
}

static void go_to(executor *self, const step *at, uint64_t offset) {
    if (offset == self->routine->size) {
        finish(self, at->path, QC_EXIT_FALLS_THROUGH, QC_NO_TERM);
    } else if (offset > self->routine->size || offset % 4) {
        refuse(self, at, "it goes to an address that is not one of the code");
    } else if (offset > at->offset || may_turn(self, at, offset)) {
        at->path->offset = offset;
        QC_PUSH(self->arena, &self->waiting, at->path);
    }
}

/* Sends on the part of the path that goes to an offset. Returns whether anything is left of it. */
static bool branch(executor *self, const step *at, uint64_t offset) {
    qc_terms *terms = self->terms;
    /* Word by word, the simplifier finds the branch's own condition. */
    qc_term goes = qc_constant(terms, 1, 1);
    for (unsigned low = 0; low < 64; low += 32) {
        qc_term word = qc_extract(terms, at->effects.next, low, 32);
        goes =
            qc_and(terms, goes, qc_binary_with(terms, QC_EQUAL, word, (QC_ROUTINE_ADDRESS + offset) >> low));
    }
    goes = qc_path_settle(at->path, goes);
    if (qc_is(terms, goes, 0))
        return true;
    if (qc_is(terms, goes, 1)) {
        go_to(self, at, offset);
        return false;
    }
    step taken = *at;
    taken.path = qc_path_copy(at->path);
    qc_path_require(taken.path, goes);
    go_to(self, &taken, offset);
    qc_path_require(at->path, qc_not(terms, goes));
    return true;
}

/* Whether an address may have been computed from one of the code's own, if only by way of memory. */
static bool may_be_own(const executor *self, qc_term address) {
    qc_term_list used = qc_reachable(self->arena, self->terms, &address, 1);
    for (size_t i = 0; self->returns.count && i < used.count; i++) {
        const qc_node *node = qc_node_of(self->terms, used.items[i]);
        uint64_t high = node->width > 32 ? node->value >> 32 : node->value;
        if (node->operation == QC_LOAD ||
            (node->operation == QC_CONSTANT && high == QC_ROUTINE_ADDRESS >> 32))
            return true;
    }
    return false;
}

static void follow(executor *self, const step *at) {
    uint64_t address;
    bool is_known = qc_is_constant(self->terms, at->effects.next, &address);
    bool is_inside = is_known && address - QC_ROUTINE_ADDRESS <= self->routine->size;
    if (is_inside || (is_known && at->decoded.has_target)) {
        go_to(self, at, address - QC_ROUTINE_ADDRESS);
    } else if (at->decoded.has_target) {
        if (branch(self, at, (uint64_t)at->decoded.target) && branch(self, at, at->offset + at->decoded.size))
            refuse(self, at, "it goes neither to its target nor on");
    } else if (!may_be_own(self, at->effects.next)) {
        qc_add_once(self->arena, &self->result.assumptions,
                    "a jump to an address in a register leaves the code");
        finish(self, at->path, QC_EXIT_JUMPS, at->effects.next);
    } else {
        for (size_t i = 0; i < self->returns.count; i++)
            if (!branch(self, at, self->returns.items[i]))
                return;
        refuse(self, at, "it jumps to an address that may be anywhere in the code");
    }
}

static const char *words_for(qc_status status) {
    switch (status) {
    case QC_BARRIER:
    case QC_BARRIER_SIGNAL:
    case QC_BARRIER_WAIT: return "what happens at a barrier depends on other waves";
    case QC_TRAP: return "it traps";
    case QC_HALT: return "it halts the wave";
    case QC_NEEDS_HOST: return "it acts outside the shader core";
    case QC_ILLEGAL_INSTRUCTION: return "it is illegal";
    case QC_FAULT_OPERAND: return "it names a register that does not exist";
    case QC_FAULT_MEMORY:
    case QC_END_PROGRAM:
    case QC_DONE: break;
    }
    return "it faults, traps or needs the host on some inputs";
}

/* Deals with each status but QC_DONE. Returns whether anything is left of the path. */
static bool check_status(executor *self, const step *at) {
    qc_terms *terms = self->terms;
    qc_term status = at->effects.status;
    if (qc_is(terms, status, QC_END_PROGRAM)) {
        finish(self, at->path, QC_EXIT_ENDS_PROGRAM, QC_NO_TERM);
        return false;
    }
    uint64_t known;
    const char *why = words_for(qc_is_constant(terms, status, &known) ? (qc_status)known : QC_DONE);
    return stop_where(self, at, qc_not(terms, qc_binary_with(terms, QC_EQUAL, status, QC_DONE)), false, why);
}

static bool is_within_limits(executor *self, const step *at) {
    if (++self->instructions > MOST_INSTRUCTIONS)
        return give_up(self, at, qc_format(self->arena, "more than %d instructions run", MOST_INSTRUCTIONS));
    if (self->terms->nodes.count > MOST_TERMS || self->waiting.count > MOST_WAITING)
        return give_up(self, at, "the paths have grown too large to follow");
    return !qc_is_spent(self->options.budget) || give_up(self, at, "the time ran out");
}

static bool join(executor *self, step *at) {
    const qc_routine *routine = self->routine;
    qc_decode_status status =
        qc_decode(routine->machine->decoder, routine->bytes, routine->size, at->offset, &at->decoded);
    if (status != QC_DECODED)
        return refuse(self, at,
                      qc_decode_failure(self->arena, status, routine->bytes, routine->size, at->offset));
    if (!is_within_limits(self, at))
        return false;
    const qc_program *programs[2] = {0};
    for (unsigned i = 0; i < at->decoded.part_count; i++) {
        if (!lower_part(self, at, i))
            return false;
        programs[i] = &at->lowered[i]->program;
    }
    qc_term address = qc_constant(self->terms, 64, QC_ROUTINE_ADDRESS + at->offset);
    at->effects = qc_join_decoded(&at->path->state, &at->decoded, programs, address, QC_NO_TERM);
    at->path->state.log.count = 0;
    return !at->effects.refusal || refuse(self, at, at->effects.refusal);
}

/* Takes out the paths at the lowest offset, merged. The newest go first, since they parted last. */
static qc_path *next_path(executor *self) {
    uint64_t lowest = finished;
    for (size_t i = 0; i < self->waiting.count; i++)
        if (self->waiting.items[i]->offset < lowest)
            lowest = self->waiting.items[i]->offset;
    qc_path *merged = NULL;
    for (size_t i = self->waiting.count; i-- > 0;) {
        qc_path *path = self->waiting.items[i];
        if (path->offset != lowest)
            continue;
        if (merged)
            qc_path_merge(path, merged);
        merged = path;
    }
    size_t kept = 0;
    for (size_t i = 0; i < self->waiting.count; i++)
        if (self->waiting.items[i]->offset != lowest)
            self->waiting.items[kept++] = self->waiting.items[i];
    self->waiting.count = kept;
    return merged;
}

static void start(executor *self) {
    qc_path *path = QC_NEW(self->arena, qc_path);
    *path = (qc_path){.offset = self->routine->entry,
                      .state = *self->whole,
                      .exit = self->result.exit,
                      .target = self->result.target};
    path->state.log.count = path->state.log.capacity = 0;
    path->state.own_bits = qc_copy(self->arena, &(qc_map){.arena = self->arena}, sizeof(qc_map));
    if (path->offset == self->routine->size)
        path->offset = finished;
    QC_PUSH(self->arena, &self->waiting, path);
}

qc_execution qc_execute(qc_sequence *sequence, const qc_routine *routine, qc_execute_options options) {
    qc_arena *arena = sequence->arena;
    qc_terms *terms = sequence->terms;
    executor self = {arena, terms, sequence, routine, options, .any_mode = {.arena = arena}};
    if (!options.unroll)
        self.options.unroll = QC_DEFAULT_UNROLL;
    self.result = (qc_execution){.finishes = qc_constant(terms, 1, 0),
                                 .exit = qc_constant(terms, 2, QC_EXIT_FALLS_THROUGH),
                                 .target = qc_constant(terms, 64, 0),
                                 .floats = {.arena = arena}};
    start(&self);
    qc_path *path = next_path(&self);
    for (; path && path->offset != finished; path = next_path(&self)) {
        step at = {.path = path, .offset = path->offset};
        if (join(&self, &at) && record_effects(&self, &at) && check_status(&self, &at))
            follow(&self, &at);
    }
    if (!path)
        return self.result;
    for (unsigned cell = 0; cell < QC_CELL_COUNT; cell++)
        sequence->values[cell] = path->state.values[cell];
    sequence->steps = path->state.steps;
    self.result.finishes = self.result.stops.count ? qc_path_taken(path) : qc_constant(terms, 1, 1);
    self.result.exit = path->exit;
    self.result.target = path->target;
    return self.result;
}
