/* Each term here is read as "in some lane". That lets a lane mask be compared bit by bit, in the lane that
 * gives the bit, so that a solver looks at one lane and not at 64. */
#include "prove/miter.h"

#include <assert.h>

#include "ir/build.h"
#include "prove/congruence.h"

enum { DEEPEST_SPLIT = 6 };

/* ---- Lowering both sides under the same assumptions ---- */

/* One bit of MODE, held at a value. */
typedef struct {
    uint32_t mask;
    bool set;
} held_bit;

static qc_term with_bit(qc_terms *terms, qc_term mode, held_bit held) {
    unsigned at = (unsigned)__builtin_ctz(held.mask);
    qc_term bits = qc_constant(terms, 1, held.set);
    if (at > 0)
        bits = qc_binary(terms, QC_CONCATENATE, bits, qc_extract(terms, mode, 0, at));
    if (at < 31)
        bits = qc_binary(terms, QC_CONCATENATE, qc_extract(terms, mode, at + 1, 31 - at), bits);
    return bits;
}

static qc_term assumed_input(const qc_miter *miter, qc_location location, unsigned word, bool varying) {
    qc_term input = qc_input(miter->terms, location, word, varying && !miter->uniform[location]);
    if (location == QC_AT_MODE && miter->forced_mode)
        return with_bit(miter->terms, input, (held_bit){miter->forced_mode, true});
    return input;
}

static qc_term assume_input(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    (void)terms;
    (void)original;
    return node->operation == QC_INPUT
               ? assumed_input(context, qc_input_location(node), qc_input_word(node), node->varying)
               : QC_NO_TERM;
}

static qc_term hold_bit(qc_terms *terms, qc_term original, const qc_node *node, void *held) {
    bool is_mode = node->operation == QC_INPUT && qc_input_location(node) == QC_AT_MODE;
    return is_mode ? with_bit(terms, original, *(held_bit *)held) : QC_NO_TERM;
}

static bool depends_on_bit(qc_terms *terms, qc_term term, uint32_t mask) {
    qc_term when_set = term, when_clear = term;
    qc_rebuild(terms, terms, &when_set, 1, hold_bit, &(held_bit){mask, true});
    qc_rebuild(terms, terms, &when_clear, 1, hold_bit, &(held_bit){mask, false});
    return when_set != when_clear;
}

/* MODE.IEEE is held set where only one side has the bit, unless the assumption speaks of it. */
static uint32_t mode_to_force(const qc_miter *miter, const qc_lowered *assumed, qc_term condition) {
    uint32_t first = miter->subjects[0]->isa->features.mode_ieee;
    uint32_t second = miter->subjects[1]->isa->features.mode_ieee;
    uint32_t mask = first && second ? 0 : first | second;
    if (!mask || miter->options->any_ieee_mode)
        return 0;
    if (assumed && assumed->signature.text_reads[QC_AT_MODE] && depends_on_bit(miter->terms, condition, mask))
        return 0;
    return mask;
}

/* The operands as an assumption sees them: as wide as it or either side takes them to be. */
static const qc_operand_use *assumed_operands(qc_arena *arena, const qc_signature *assumed,
                                              const qc_signature *first, const qc_signature *second) {
    qc_operand_use *uses = qc_copy(arena, first->operands, sizeof first->operands);
    for (unsigned i = 0; i < QC_OPERAND_COUNT; i++) {
        const qc_operand_use *own = &assumed->operands[i], *other = &second->operands[i];
        if (!own->read)
            continue;
        if (!uses[i].words) {
            uses[i] = other->words && first->vector == second->vector ? *other : *own;
            uses[i].written = false;
        }
        unsigned words = own->words > other->words ? own->words : other->words;
        if (!uses[i].mask && words > uses[i].words)
            uses[i].words = words;
    }
    return uses;
}

/* Checks the assumption by itself in one side's names, and says whether that side has them all. */
static bool check_assumption(const qc_miter *miter, unsigned side, const qc_lowered **checked) {
    qc_diagnostics diagnostics = {.arena = miter->arena};
    const qc_lower_options alone = {.reading = miter->options->reading,
                                    .terms = miter->terms,
                                    .body = QC_NEW(miter->arena, qc_body),
                                    .condition = miter->options->assumption};
    *checked = qc_check(miter->arena, miter->subjects[side], &alone, &diagnostics);
    for (size_t i = 0; i < diagnostics.list.count; i++)
        if (qc_is_undefined_name(diagnostics.list.items[i].warning.kind))
            return false;
    return true;
}

static const qc_lowered *place_assumption(qc_miter *miter) {
    const qc_lowered *in_first, *in_second;
    if (check_assumption(miter, 0, &in_first) || !check_assumption(miter, 1, &in_second))
        return in_first;
    miter->assuming_side = 1;
    return in_second;
}

/* Holds a modifier at its given value, or else at its default unless something asks for every value. */
static void settle_modifier(qc_miter *miter, qc_location field, const qc_lowered *const *checked,
                            const qc_lowered *assumed, qc_lower_options *options) {
    const qc_given_modifiers *given = &miter->options->given;
    bool is_read = checked[0]->signature.text_reads[field] || checked[1]->signature.text_reads[field] ||
                   (assumed && assumed->signature.text_reads[field]);
    miter->is_free[field] = !given->has[field] && (is_read || miter->options->open[field]);
    if (miter->is_free[field])
        return;
    for (unsigned side = 0; side < 2; side++)
        qc_fix(&options[side], field,
               given->has[field] ? given->values[field] : checked[side]->signature.defaults[field]);
}

/* Gives the assumption as it was checked by itself, or NULL. */
static const qc_lowered *lower_sides(qc_miter *miter, qc_diagnostics *diagnostics) {
    qc_arena *arena = miter->arena;
    const qc_lower_options plain = {.reading = miter->options->reading, .terms = miter->terms};
    qc_lower_options *options = miter->lowering;
    options[0] = options[1] = plain;
    const qc_lowered *checked[2];
    for (unsigned side = 0; side < 2; side++) {
        checked[side] = qc_check(arena, miter->subjects[side], &plain, NULL);
        options[side].signature = checked[side]->reason ? NULL : &checked[side]->signature;
        options[side].body = checked[side]->body;
    }
    const qc_lowered *assumed = miter->options->assumption ? place_assumption(miter) : NULL;
    if (assumed) {
        unsigned side = miter->assuming_side;
        options[side].condition = miter->options->assumption;
        options[side].condition_operands = assumed_operands(
            arena, &assumed->signature, &checked[side]->signature, &checked[!side]->signature);
        if (assumed->reason)
            options[side].signature = NULL; /* so that it is checked again, aloud */
    }
    for (qc_location field = 0; field < QC_LOCATION_COUNT; field++)
        if (qc_is_modifier(field))
            settle_modifier(miter, field, checked, assumed, options);
    for (unsigned side = 0; side < 2; side++) {
        qc_lowered *lowered = qc_lower_subject(arena, miter->subjects[side], &options[side], diagnostics);
        /* A replay must also give values to what only the assumption reads. */
        for (unsigned i = 0; options[side].condition_operands && i < QC_OPERAND_COUNT; i++)
            lowered->signature.operands[i] = options[side].condition_operands[i];
        miter->lowered[side] = lowered;
    }
    return assumed;
}

static void take_programs(qc_miter *miter, qc_term condition) {
    qc_term shared[] = {qc_and(miter->terms, miter->lowered[0]->enabled, miter->lowered[1]->enabled),
                        condition};
    for (unsigned side = 0; side < 2; side++) {
        miter->programs[side] = miter->lowered[side]->program;
        qc_program_rewrite(miter->arena, &miter->programs[side], shared, side == 0 ? QC_COUNT(shared) : 0,
                           assume_input, miter);
    }
    miter->enabled = shared[0];
    miter->assumption = shared[1] ? shared[1] : qc_constant(miter->terms, 1, 1);
}

qc_miter *qc_miter_new(qc_arena *arena, const qc_subject *a, const qc_subject *b, unsigned lanes,
                       const qc_prove_options *options, qc_diagnostics *diagnostics) {
    qc_miter *miter = QC_NEW(arena, qc_miter);
    *miter = (qc_miter){arena, options, {a, b}, .terms = qc_terms_new(arena, lanes)};
    const qc_lowered *assumed = lower_sides(miter, diagnostics);
    if (miter->lowered[0]->reason || miter->lowered[1]->reason)
        return miter;
    const qc_signature *first = &miter->lowered[0]->signature, *second = &miter->lowered[1]->signature;
    miter->one_lane = first->vector != second->vector;
    for (qc_location operand = 0; (int)operand < QC_OPERAND_COUNT; operand++) {
        const qc_operand_use *x = &first->operands[operand], *y = &second->operands[operand];
        miter->uniform[operand] = x->words && y->words && x->scalar != y->scalar;
        miter->one_lane |= miter->uniform[operand] && (x->written || y->written);
    }
    qc_term condition = miter->lowered[miter->assuming_side]->condition;
    miter->forced_mode = mode_to_force(miter, assumed, condition);
    take_programs(miter, condition);
    return miter;
}

const qc_lowered *qc_miter_lower(const qc_miter *miter, const qc_subject *subject, unsigned like,
                                 qc_map *definitions) {
    qc_lower_options options = miter->lowering[like];
    if (subject != miter->subjects[like])
        options.signature = NULL;
    options.definitions = definitions;
    return qc_lower_subject(miter->arena, subject, &options, NULL);
}

const qc_miter *qc_miter_varied(const qc_miter *miter, qc_miter_side a, qc_miter_side b) {
    assert(!miter->options->assumption);
    qc_miter *varied = qc_copy(miter->arena, miter, sizeof *miter);
    varied->is_varied = true;
    varied->subjects[0] = a.subject;
    varied->subjects[1] = b.subject;
    varied->lowered[0] = a.lowered;
    varied->lowered[1] = b.lowered;
    take_programs(varied, QC_NO_TERM);
    return varied;
}

bool qc_miter_term_has(const qc_miter *miter, qc_term term, bool (*test)(const qc_node *)) {
    qc_term_list used = qc_reachable(miter->arena, miter->terms, &term, 1);
    for (size_t i = 0; i < used.count; i++)
        if (test(qc_node_of(miter->terms, used.items[i])))
            return true;
    return false;
}

bool qc_crosses_lanes(const qc_node *node) {
    return qc_has_flag(node->operation, QC_CROSSES);
}

bool qc_is_unknown_value(const qc_node *node) {
    return node->operation == QC_UNDEFINED || node->operation == QC_OPAQUE;
}

bool qc_miter_reads(const qc_miter *miter, qc_location location) {
    for (unsigned side = 0; side < 2; side++) {
        qc_term_list used = qc_program_terms(miter->arena, &miter->lowered[side]->program);
        for (size_t i = 0; i < used.count; i++) {
            const qc_node *node = qc_node_of(miter->terms, used.items[i]);
            if (node->operation == QC_INPUT && qc_input_location(node) == location)
                return true;
        }
    }
    return false;
}

/* ---- Where two terms part ---- */

/* The bit that a lane gives to a term, if the term is a ballot or one word of it; and which lanes those are.
 */
static qc_term lane_bit_of(qc_terms *terms, qc_term term, uint64_t *first_lane) {
    const qc_node *node = qc_node_of(terms, term);
    *first_lane = node->operation == QC_EXTRACT ? node->value : 0;
    if (node->operation == QC_EXTRACT)
        node = qc_node_of(terms, node->operands[0]);
    return node->operation == QC_BALLOT ? node->operands[0] : QC_NO_TERM;
}

/* `by_lane` says that the result will only be joined by OR, and by AND with uniform terms. */
static qc_term unequal(qc_terms *terms, qc_term a, qc_term b, bool by_lane, unsigned depth) {
    qc_node x = *qc_node_of(terms, a), y = *qc_node_of(terms, b);
    uint64_t from_a, from_b;
    qc_term bit_a = lane_bit_of(terms, a, &from_a), bit_b = lane_bit_of(terms, b, &from_b);
    if (a != b && by_lane && bit_a && bit_b && from_a == from_b) {
        qc_term among = qc_binary_with(terms, QC_BELOW,
                                       qc_binary_with(terms, QC_SUBTRACT, qc_lane(terms), from_a), x.width);
        return qc_and(terms, among, qc_binary(terms, QC_XOR, bit_a, bit_b));
    }
    if (a != b && depth > 0 && x.operation == y.operation) {
        if (x.operation == QC_CONCATENATE &&
            qc_width(terms, x.operands[0]) == qc_width(terms, y.operands[0])) {
            qc_term high = unequal(terms, x.operands[0], y.operands[0], by_lane, depth - 1);
            return qc_or(terms, high, unequal(terms, x.operands[1], y.operands[1], by_lane, depth - 1));
        }
        if (x.operation == QC_SELECT && x.operands[0] == y.operands[0]) {
            qc_term then = unequal(terms, x.operands[1], y.operands[1], false, depth - 1);
            return qc_select(terms, x.operands[0], then,
                             unequal(terms, x.operands[2], y.operands[2], false, depth - 1));
        }
    }
    return qc_differ(terms, a, b);
}

/* What a program leaves in the word that `like` writes. */
static qc_term final_value(const qc_miter *miter, const qc_program *program, const qc_write *like) {
    qc_terms *terms = miter->terms;
    qc_location source = like->location == QC_AT_VCC_OUT ? QC_AT_VCC : like->location;
    qc_term value = source == QC_AT_EVENT ? qc_constant(terms, 32, QC_DONE)
                                          : assumed_input(miter, source, like->word, like->varying);
    for (size_t i = 0; i < program->writes.count; i++) {
        const qc_write *write = &program->writes.items[i];
        if (write->location == like->location && write->word == like->word)
            value = qc_select(terms, write->guard, write->value, value);
    }
    return value;
}

static qc_term clear_ballot(qc_terms *terms, qc_term original, const qc_node *node, void *any_bit) {
    (void)original;
    if (node->operation != QC_BALLOT)
        return QC_NO_TERM;
    *(qc_term *)any_bit = qc_or(terms, *(qc_term *)any_bit, node->operands[0]);
    return qc_constant(terms, node->width, 0);
}

static qc_term_list ballots_in(qc_arena *arena, const qc_terms *terms, qc_term term) {
    qc_term_list used = qc_reachable(arena, terms, &term, 1), ballots = {0};
    for (size_t i = 0; i < used.count; i++)
        if (qc_node_of(terms, used.items[i])->operation == QC_BALLOT)
            QC_PUSH(arena, &ballots, used.items[i]);
    return ballots;
}

/* Where two terms are made alike of their ballots, they can only differ if some lane gives the two sides'
 * ballots different bits. QC_NO_TERM for any other terms. */
static qc_term ballots_differ(qc_arena *arena, qc_terms *terms, qc_term a, qc_term b) {
    const qc_term_list in_a = ballots_in(arena, terms, a), in_b = ballots_in(arena, terms, b);
    if (in_a.count != in_b.count)
        return QC_NO_TERM;
    qc_copier copier = qc_new_copier(arena, terms, terms, NULL, NULL);
    qc_term differs = qc_constant(terms, 1, 0);
    for (size_t i = 0; i < in_a.count; i++) {
        copier.copies[in_b.items[i]] = in_a.items[i];
        qc_term bit = qc_node_of(terms, in_a.items[i])->operands[0];
        differs = qc_or(terms, differs, qc_differ(terms, bit, qc_node_of(terms, in_b.items[i])->operands[0]));
    }
    return qc_copy_term(&copier, b) == a ? differs : QC_NO_TERM;
}

/* Set wherever two values of the exception flags differ, without looking at the whole wave. At worst, they
 * can only differ if they do with every ballot clear, or if some lane sets its bit of one. */
static qc_term flags_may_differ(const qc_miter *miter, qc_term a, qc_term b) {
    qc_terms *terms = miter->terms;
    qc_term by_ballots = ballots_differ(miter->arena, terms, a, b);
    if (by_ballots)
        return by_ballots;
    qc_term any_bit = qc_constant(terms, 1, 0), both[] = {a, b};
    qc_rebuild(terms, terms, both, QC_COUNT(both), clear_ballot, &any_bit);
    return qc_or(terms, any_bit, unequal(terms, both[0], both[1], false, 0));
}

static bool branches(const qc_program *program) {
    for (size_t i = 0; i < program->writes.count; i++)
        if (program->writes.items[i].location == QC_AT_PC)
            return true;
    return false;
}

/* A branch to itself leaves PC as it was, and yet is not the same as going on. */
static qc_term one_branches(qc_terms *terms, const qc_program *programs) {
    return qc_constant(terms, 1, branches(&programs[0]) != branches(&programs[1]));
}

static qc_term registers_differ(const qc_miter *miter, const qc_program *programs, unsigned conditions,
                                bool exactly) {
    qc_terms *terms = miter->terms;
    qc_term differs = one_branches(terms, programs);
    for (unsigned side = 0; side < 2; side++)
        for (size_t i = 0; i < programs[side].writes.count; i++) {
            const qc_write *write = &programs[side].writes.items[i];
            bool is_flags = write->location == QC_AT_TRAPSTS;
            if (is_flags && conditions & QC_IGNORE_FLAGS)
                continue;
            qc_term a = final_value(miter, &programs[0], write), b = final_value(miter, &programs[1], write);
            differs = qc_or(terms, differs,
                            is_flags && a != b && !exactly && !miter->one_lane
                                ? flags_may_differ(miter, a, b)
                                : unequal(terms, a, b, !miter->one_lane, DEEPEST_SPLIT));
        }
    return differs;
}

/* The byte that a lane's own stores leave at an address. */
static qc_term final_byte(qc_terms *terms, const qc_program *program, qc_space space, qc_term address) {
    qc_term byte =
        qc_intern(terms, (qc_node){.operation = QC_LOAD, .width = 8, .operands = {address}, .value = space});
    for (size_t i = 0; i < program->accesses.count; i++) {
        const qc_access *access = &program->accesses.items[i];
        if (access->space != space || !access->value)
            continue;
        qc_term offset = qc_binary(terms, QC_SUBTRACT, address, access->address);
        for (unsigned at = 0; at < qc_width(terms, access->value) / 8; at++) {
            qc_term here = qc_and(terms, access->guard, qc_binary_with(terms, QC_EQUAL, offset, at));
            byte = qc_select(terms, here, qc_extract(terms, access->value, at * 8, 8), byte);
        }
    }
    return byte;
}

static qc_term memory_differs(qc_terms *terms, const qc_program *programs) {
    qc_term differs = qc_constant(terms, 1, 0);
    for (unsigned side = 0; side < 2; side++)
        for (size_t i = 0; i < programs[side].accesses.count; i++) {
            const qc_access *access = &programs[side].accesses.items[i];
            for (unsigned at = 0; access->value && at < qc_width(terms, access->value) / 8; at++) {
                qc_term address = qc_binary_with(terms, QC_ADD, access->address, at);
                qc_term a = final_byte(terms, &programs[0], access->space, address);
                qc_term b = final_byte(terms, &programs[1], access->space, address);
                differs = qc_or(terms, differs, qc_and(terms, access->guard, unequal(terms, a, b, false, 0)));
            }
        }
    return differs;
}

static const qc_access *next_writer(const qc_program *program, size_t *index) {
    while (*index < program->accesses.count)
        if (program->accesses.items[(*index)++].value)
            return &program->accesses.items[*index - 1];
    return NULL;
}

static qc_term writers_differ(qc_terms *terms, const qc_program *programs) {
    qc_term differs = qc_constant(terms, 1, 0);
    for (size_t i = 0, j = 0;;) {
        const qc_access *a = next_writer(&programs[0], &i), *b = next_writer(&programs[1], &j);
        if (!a || !b)
            return a || b ? QC_NO_TERM : differs;
        if (a->kind != b->kind || a->space != b->space ||
            qc_width(terms, a->value) != qc_width(terms, b->value))
            return QC_NO_TERM;
        qc_term parts = unequal(terms, a->address, b->address, false, DEEPEST_SPLIT);
        parts = qc_or(terms, parts, unequal(terms, a->value, b->value, false, DEEPEST_SPLIT));
        differs = qc_or(terms, differs, qc_binary(terms, QC_XOR, a->guard, b->guard));
        differs = qc_or(terms, differs, qc_and(terms, a->guard, parts));
    }
}

/* ---- Premises ---- */

qc_type qc_miter_float_type(const qc_miter *miter, qc_location operand) {
    for (unsigned side = 0; side < 2; side++) {
        const qc_operand_use *use = &miter->lowered[side]->signature.operands[operand];
        if (use->read && qc_type_is_float(use->element))
            return use->element;
    }
    return (qc_type){0};
}

/* Whether each float in a word, or in a pair of words, meets the conditions. */
static qc_term floats_meet(qc_terms *terms, qc_term bits, qc_type type, unsigned count, unsigned conditions) {
    qc_term meets = qc_constant(terms, 1, 1);
    for (unsigned i = 0; i < count && (i + 1) * type.width <= qc_width(terms, bits); i++) {
        qc_term magnitude = qc_extract(terms, bits, i * type.width, type.width - 1U);
        uint64_t normal = (uint64_t)1 << type.fraction, infinity = qc_mask(type.width - 1U) & ~(normal - 1);
        qc_term is_zero = qc_binary_with(terms, QC_EQUAL, magnitude, 0);
        if (conditions & QC_NO_NANS)
            meets = qc_and(terms, meets, qc_binary_with(terms, QC_BELOW, magnitude, infinity + 1));
        if (conditions & QC_NO_ZEROS)
            meets = qc_and(terms, meets, qc_not(terms, is_zero));
        if (conditions & QC_NO_DENORMALS)
            meets = qc_and(
                terms, meets,
                qc_or(terms, is_zero, qc_not(terms, qc_binary_with(terms, QC_BELOW, magnitude, normal))));
    }
    return meets;
}

static qc_term inputs_meet(const qc_miter *miter, unsigned conditions) {
    qc_terms *terms = miter->terms;
    qc_term meets = qc_constant(terms, 1, 1);
    qc_type in_memory = qc_miter_float_type(miter, QC_AT_DATA);
    for (unsigned side = 0; side < 2; side++) {
        for (qc_location operand = 0; (int)operand < QC_OPERAND_COUNT; operand++) {
            const qc_operand_use *use = &miter->lowered[side]->signature.operands[operand];
            unsigned step = use->element.width == 64 ? 2 : 1;
            for (unsigned word = 0; use->read && qc_type_is_float(use->element) && word < use->words;
                 word += step) {
                qc_term bits = assumed_input(miter, operand, word, !use->scalar);
                if (step == 2)
                    bits = qc_binary(terms, QC_CONCATENATE,
                                     assumed_input(miter, operand, word + 1, !use->scalar), bits);
                meets = qc_and(terms, meets, floats_meet(terms, bits, use->element, use->count, conditions));
            }
        }
        for (size_t i = 0; in_memory.width && i < miter->programs[side].accesses.count; i++)
            if (miter->programs[side].accesses.items[i].loaded)
                meets = qc_and(terms, meets,
                               floats_meet(terms, miter->programs[side].accesses.items[i].loaded, in_memory,
                                           2, conditions));
    }
    return meets;
}

qc_term qc_miter_meets(const qc_miter *miter, unsigned conditions) {
    return qc_and(miter->terms, miter->enabled, inputs_meet(miter, conditions));
}

static qc_term premise_for(const qc_miter *miter, qc_term differs, unsigned conditions) {
    qc_terms *terms = miter->terms;
    qc_term holds = qc_and(terms, miter->assumption, inputs_meet(miter, conditions));
    qc_term broken = qc_and(terms, miter->enabled, qc_not(terms, holds));
    /* What is assumed of every active lane need only be said of this one, unless others are looked at. */
    if (qc_miter_term_has(miter, differs, qc_crosses_lanes))
        broken = qc_not(terms, qc_binary_with(terms, QC_EQUAL, qc_unary(terms, QC_BALLOT, broken), 0));
    qc_term premise = qc_not(terms, broken);
    return miter->one_lane ? qc_and(terms, premise, miter->enabled) : premise;
}

static qc_term exchange_input(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    (void)original;
    const qc_location *pair = context;
    qc_location location = qc_input_location(node);
    if (node->operation != QC_INPUT || (location != pair[0] && location != pair[1]))
        return QC_NO_TERM;
    return qc_input(terms, pair[location == pair[0]], qc_input_word(node), node->varying);
}

qc_question qc_miter_question(const qc_miter *miter, unsigned conditions) {
    qc_terms *terms = miter->terms;
    qc_program programs[] = {miter->programs[0], miter->programs[1]};
    if (miter->options->ignore_flags)
        conditions |= QC_IGNORE_FLAGS;
    if (conditions & QC_EXCHANGE_SOURCES)
        qc_program_rewrite(miter->arena, &programs[1], NULL, 0, exchange_input,
                           (qc_location[]){QC_AT_S0, QC_AT_S1});
    if (conditions & QC_EXCHANGE_DATA)
        qc_program_rewrite(miter->arena, &programs[1], NULL, 0, exchange_input,
                           (qc_location[]){QC_AT_DATA, QC_AT_DATA2});
    qc_term registers = registers_differ(miter, programs, conditions, true),
            writers = writers_differ(terms, programs);
    qc_term memory = qc_is(terms, writers, 0) ? writers : memory_differs(terms, programs);
    qc_question question = {.differs = qc_or(terms, registers, memory)};
    question.differs = qc_and(terms, premise_for(miter, question.differs, conditions), question.differs);
    question.by_lane_alone = !qc_is(terms, writers, 0);
    if (writers) {
        qc_term loosely = qc_or(terms, registers_differ(miter, programs, conditions, false), writers);
        question.may_differ = qc_and(terms, premise_for(miter, loosely, conditions), loosely);
    }
    return question;
}

qc_term qc_miter_parts_question(const qc_miter *miter) {
    qc_terms *terms = miter->terms;
    const qc_program *programs = miter->programs;
    qc_term differs = writers_differ(terms, programs);
    if (!differs || miter->one_lane)
        return QC_NO_TERM;
    differs = qc_or(terms, differs, one_branches(terms, programs));
    for (unsigned side = 0; side < 2; side++)
        for (size_t i = 0; i < programs[side].writes.count; i++) {
            const qc_write *write = &programs[side].writes.items[i];
            if (write->location == QC_AT_TRAPSTS && miter->options->ignore_flags)
                continue;
            qc_term a = final_value(miter, &programs[0], write), b = final_value(miter, &programs[1], write);
            differs = qc_or(terms, differs, qc_parts_differ(miter->arena, terms, a, b));
        }
    return qc_and(terms, premise_for(miter, differs, 0), differs);
}

static bool can_exchange(const qc_miter *miter, qc_location first, qc_location second) {
    const qc_operand_use *operands = miter->lowered[1]->signature.operands;
    return operands[first].read && operands[second].read && !operands[first].written &&
           !operands[second].written && operands[first].scalar == operands[second].scalar;
}

unsigned qc_miter_conditions(const qc_miter *miter) {
    unsigned conditions = 0;
    for (unsigned side = 0; side < 2; side++)
        for (size_t i = 0; i < miter->programs[side].writes.count; i++)
            conditions |=
                miter->programs[side].writes.items[i].location == QC_AT_TRAPSTS ? QC_IGNORE_FLAGS : 0U;
    for (qc_location operand = 0; (int)operand < QC_OPERAND_COUNT; operand++)
        conditions |=
            qc_miter_float_type(miter, operand).width ? QC_NO_NANS | QC_NO_ZEROS | QC_NO_DENORMALS : 0U;
    conditions |= can_exchange(miter, QC_AT_S0, QC_AT_S1) ? QC_EXCHANGE_SOURCES : 0U;
    return conditions | (can_exchange(miter, QC_AT_DATA, QC_AT_DATA2) ? QC_EXCHANGE_DATA : 0U);
}
