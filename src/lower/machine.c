/* The machine as a run sees it: a variable for each location, made on first use. Sources pass through the
 * layer on their way in, and at the end whatever changed passes through it on its way out. */
#include "ir/reroll.h"
#include "lower/amd/amd.h"

enum { CHECKED_LIMBS = 2 };

static bool has_layer(const qc_run *run, qc_location location) {
    return qc_has_role(location, QC_ROLE_PASSED) && !run->checking && !run->in_condition &&
           !run->result->signature.operands[location].mask;
}

static bool is_mask(const qc_run *run, qc_location location) {
    const qc_signature *signature = &run->result->signature;
    return qc_is_operand(location) ? signature->operands[location].mask
                                   : qc_has_role(location, QC_ROLE_LANE_SWITCH) && signature->vector;
}

bool qc_is_writable(qc_location location) {
    qc_location_kind kind = qc_locations[location].kind;
    return kind == QC_LOCATION_STATE || kind == QC_LOCATION_EVENT || qc_has_role(location, QC_ROLE_WRITABLE);
}

static qc_term input_word(qc_run *run, qc_location location, unsigned word) {
    const qc_lower_options *options = run->options;
    const qc_signature *signature = &run->result->signature;
    unsigned width = qc_location_word_width(location);
    if (qc_locations[location].kind == QC_LOCATION_EVENT ||
        (is_mask(run, location) && word * 32 >= run->terms->lanes && !run->checking))
        return qc_constant(run->terms, width, 0);
    if (options->fixed[location] && !run->checking && !qc_is_operand(location))
        return qc_constant(run->terms, width, word < 2 ? options->values[location] >> (word * 32) : 0);
    if (options->default_modifiers && qc_is_modifier(location) && !signature->text_reads[location] &&
        !run->checking)
        return qc_constant(run->terms, width, signature->defaults[location]);
    return qc_input(run->terms, location, word,
                    qc_is_operand(location) && !signature->operands[location].scalar);
}

/* A location's bits before the instruction. */
static qc_value initial_value(qc_run *run, qc_location location) {
    unsigned width = qc_locations[location].width;
    if (qc_is_operand(location) && !run->measuring)
        width = is_mask(run, location) ? 64 : run->result->signature.operands[location].words * 32;
    if (width == 0)
        return qc_reject(run, "the width of %s is not known: give it with @operand",
                         qc_locations[location].name);
    qc_wide bits = qc_wide_new(run->terms, width);
    for (unsigned i = 0; i < qc_wide_limbs(bits); i++) {
        /* Checking looks at no value, and few texts reach this far into an operand. */
        if (run->checking && i >= CHECKED_LIMBS) {
            *qc_wide_limb(&bits, i) = *qc_wide_limb(&bits, i - CHECKED_LIMBS);
            continue;
        }
        qc_term low = input_word(run, location, i * 2);
        *qc_wide_limb(&bits, i) =
            qc_wide_limb_width(bits, i) <= 32
                ? low
                : qc_binary(run->terms, QC_CONCATENATE, input_word(run, location, i * 2 + 1), low);
    }
    return qc_typed(qc_integer_type(QC_TYPE_BITS, width), bits);
}

/* Calls modify_source(bits, index, element, count), or finish_result with the old bits after those. */
static qc_value through_layer(qc_run *run, const char *hook, qc_location operand, qc_value value,
                              const qc_value *old) {
    const qc_operand_use *use = &run->result->signature.operands[operand];
    qc_value arguments[] = {value, qc_integer(run, operand), qc_zero_of(run, use->element),
                            qc_integer(run, use->count), value};
    if (old)
        arguments[4] = *old;
    return qc_convert(run, qc_call_hook(run, hook, arguments, old ? 5 : 4), value.type);
}

/* Calls fetch_source(bits, index), or place_result with the old bits after those. These move whole registers
 * and their parts, as DPP and SDWA do, whatever type they hold. */
static qc_value through_routing(qc_run *run, const char *hook, qc_location operand, qc_value value,
                                const qc_value *old) {
    const qc_value arguments[] = {value, qc_integer(run, operand), old ? *old : value};
    return qc_convert(run, qc_call_hook(run, hook, arguments, old ? 3 : 2), value.type);
}

qc_variable *qc_machine_variable(qc_run *run, qc_location location) {
    qc_variable *variable = &run->machine[location];
    if (variable->value.type.kind != QC_TYPE_NONE)
        return variable;
    variable->value = initial_value(run, location);
    if (has_layer(run, location) && !run->failed) {
        qc_term path = run->path;
        run->path = qc_constant(run->terms, 1, 1);
        variable->value = through_routing(run, "fetch_source", location, variable->value, NULL);
        variable->value = through_layer(run, "modify_source", location, variable->value, NULL);
        variable->value.located = false;
        run->path = path;
    }
    return variable;
}

qc_value qc_read_location(qc_run *run, qc_location location) {
    if (run->isolated)
        return qc_reject(run, "an outlined function cannot read %s: pass it as an argument",
                         qc_locations[location].name);
    qc_value value;
    if (run->callee && qc_read_for_callee(run, location, &value))
        return value;
    run->result->reads_modifiers |= qc_is_modifier(location);
    value = qc_machine_variable(run, location)->value;
    value.located = true;
    value.location = location;
    value.low = 0;
    value.extent = value.type.width;
    return value;
}

void qc_change_location(qc_run *run, qc_location location, qc_wide bits) {
    qc_variable *variable = qc_machine_variable(run, location);
    qc_set(run, variable, qc_typed(variable->value.type, bits));
    run->written[location] = true;
    run->result->signature.writes = true;
    if (qc_has_role(location, QC_ROLE_COUNTER))
        qc_set(run, &run->branches, qc_integer(run, 1));
    qc_add_note(
        run,
        (qc_note){.kind = QC_NOTE_WRITE, .place = run->text_place, .term = run->path, .location = location});
}

void qc_write_location(qc_run *run, qc_location location, qc_value value) {
    qc_value old = qc_machine_variable(run, location)->value;
    if (run->isolated)
        qc_reject(run, "an outlined function cannot write %s", qc_locations[location].name);
    else
        qc_change_location(run, location, qc_convert(run, value, old.type).bits);
}

/* ---- Writes ---- */

enum { DEEPEST_CHOICE = 4 };

/* One bit of a term, taken inside its selects so that a bit which no arm changes is seen not to change. */
static qc_term bit_of(qc_terms *terms, qc_term term, unsigned index, unsigned depth) {
    qc_node node = *qc_node_of(terms, term);
    if (node.operation != QC_SELECT || depth == 0)
        return qc_extract(terms, term, index, 1);
    qc_term then = bit_of(terms, node.operands[1], index, depth - 1);
    return qc_select(terms, node.operands[0], then, bit_of(terms, node.operands[2], index, depth - 1));
}

static qc_term in_any_lane(qc_terms *terms, qc_term bit) {
    return qc_not(terms, qc_binary_with(terms, QC_EQUAL, qc_unary(terms, QC_BALLOT, bit), 0));
}

/* One value for the wave, from what each lane made of it: a bit changes if an enabled lane changed it. */
static qc_term combine_lanes(qc_run *run, qc_term old, qc_term value) {
    qc_terms *terms = run->terms;
    qc_term result = old;
    unsigned width = qc_width(terms, old);
    for (unsigned i = 0; i < width; i++) {
        qc_term was = qc_extract(terms, old, i, 1);
        qc_term changed = qc_binary(terms, QC_XOR, was, bit_of(terms, value, i, DEEPEST_CHOICE));
        qc_term any =
            qc_resize(terms, in_any_lane(terms, qc_and(terms, run->result->enabled, changed)), width, false);
        result = qc_binary(terms, QC_XOR, result, qc_binary_with(terms, QC_SHIFT_LEFT, any, i));
    }
    return result;
}

static void add_write(qc_run *run, qc_write write) {
    QC_PUSH(run->result_arena, &run->result->program.writes, write);
}

/* A lane mask takes one bit from each enabled lane, and is clear for the others. */
static void write_mask(qc_run *run, qc_location location) {
    qc_terms *terms = run->terms;
    qc_wide value = run->machine[location].value.bits;
    if (qc_has_role(location, QC_ROLE_LANE_SWITCH) && value.low == initial_value(run, location).bits.low)
        return;
    qc_term own = qc_wide_extract_at(terms, value, qc_lane(terms), 1).low;
    qc_term mask = qc_unary(terms, QC_BALLOT, qc_and(terms, run->result->enabled, own));
    for (unsigned word = 0; word < terms->lanes / 32; word++)
        add_write(run, (qc_write){qc_written_as(location), word, false, qc_constant(terms, 1, 1),
                                  qc_extract(terms, mask, word * 32, 32)});
}

static void write_words(qc_run *run, qc_location location) {
    qc_terms *terms = run->terms;
    qc_value old = initial_value(run, location), value = run->machine[location].value;
    if (has_layer(run, location)) {
        value = through_layer(run, "finish_result", location, value, &old);
        value = through_routing(run, "place_result", location, value, &old);
    }
    bool varying = qc_is_operand(location) && !run->result->signature.operands[location].scalar;
    unsigned width = qc_location_word_width(location);
    for (unsigned word = 0; word * 32 < old.type.width && !run->failed; word++) {
        qc_term was = qc_wide_field(terms, old.bits, word * 32, width),
                now = qc_wide_field(terms, value.bits, word * 32, width);
        qc_write write = {qc_written_as(location), word, varying, qc_constant(terms, 1, 1), now};
        /* A branch to itself still branches: not writing PC means going on. */
        if (now == was && !qc_has_role(location, QC_ROLE_COUNTER))
            continue;
        if (varying && !run->written_by_lane[location])
            write.guard = run->result->enabled;
        if (varying && run->written_by_lane[location])
            write.value = qc_reroll(terms, now);
        if (!varying && qc_node_of(terms, now)->varying)
            write.value = combine_lanes(run, was, now);
        else if (run->result->signature.vector && qc_locations[location].kind == QC_LOCATION_STATE)
            write.guard = in_any_lane(terms, run->result->enabled);
        /* Keeping the old value is no write. */
        qc_node choice = *qc_node_of(terms, write.value);
        if (choice.operation == QC_SELECT && (choice.operands[1] == was || choice.operands[2] == was) &&
            qc_is_operand(location)) {
            bool first = choice.operands[2] == was;
            write.guard =
                qc_and(terms, write.guard, first ? choice.operands[0] : qc_not(terms, choice.operands[0]));
            write.value = choice.operands[first ? 1 : 2];
        }
        add_write(run, write);
    }
}

void qc_finish_writes(qc_run *run) {
    /* The other paths would seem to branch to this instruction, and its size is not known here. */
    if (!qc_wide_is_constant(run->terms, run->branches.value.bits))
        qc_give_up(run, "it writes PC on some paths only");
    for (qc_location location = 0; location < QC_LOCATION_COUNT && !run->failed; location++) {
        if (!run->written[location])
            continue;
        if (is_mask(run, location) && run->result->signature.vector)
            write_mask(run, location);
        else
            write_words(run, location);
    }
}
