/* The built-in functions, from which the prelude makes everything else. docs/corpus.md lists them. */
#include <string.h>

#include "base/random.h"
#include "lower/run.h"

typedef struct {
    qc_run *run;
    qc_terms *terms;
    const qc_value *arguments;
    size_t count;
    int detail; /* from the table: an IR operation, or a support level */
} invocation;

static const qc_value nothing = {0};

static qc_value bit(const invocation *call, qc_term term) {
    return qc_term_value(call->run, QC_TYPE_UNSIGNED, term);
}

static qc_value builtin_width(const invocation *call) {
    return qc_integer(call->run, call->arguments[0].type.width);
}

static qc_value builtin_fraction_bits(const invocation *call) {
    return qc_integer(call->run, call->arguments[0].type.fraction);
}

static qc_value builtin_is_kind(const invocation *call) {
    return bit(call, qc_constant(call->terms, 1, (int)call->arguments[0].type.kind == call->detail));
}

static qc_value builtin_as(const invocation *call) {
    qc_value like = call->arguments[0], value = call->arguments[1];
    return qc_typed(like.type, qc_wide_resize(call->terms, value.bits, like.type.width,
                                              value.type.kind == QC_TYPE_SIGNED));
}

static qc_value builtin_cast(const invocation *call) {
    return qc_convert(call->run, call->arguments[1], call->arguments[0].type);
}

static qc_value builtin_bits(const invocation *call) {
    return qc_typed(qc_integer_type(QC_TYPE_UNSIGNED, call->arguments[0].type.width),
                    call->arguments[0].bits);
}

static qc_value builtin_signext(const invocation *call) {
    unsigned width = call->arguments[0].type.width < 64 ? 64 : call->arguments[0].type.width;
    return qc_typed(qc_integer_type(QC_TYPE_SIGNED, width),
                    qc_wide_resize(call->terms, call->arguments[0].bits, width, true));
}

static qc_value builtin_origin(const invocation *call) {
    const qc_value *value = &call->arguments[0];
    return qc_type_is_float(value->type) && value->origin ? *value->origin : *value;
}

static qc_value builtin_flushed(const invocation *call) {
    return qc_flushed(call->run, call->arguments[0]);
}

static qc_value builtin_array(const invocation *call) {
    if (call->count == 0 || call->count > QC_LONGEST_ARRAY)
        return qc_reject(call->run, "an array has from 1 to %d elements", QC_LONGEST_ARRAY);
    qc_value *elements = QC_NEW_ARRAY(call->run->arena, qc_value, call->count);
    qc_type type = qc_number(call->run, call->arguments[0]).type;
    for (size_t i = 0; i < call->count; i++)
        elements[i] = qc_convert(call->run, call->arguments[i], type);
    type.count = (unsigned short)call->count;
    return (qc_value){.type = type, .elements = elements};
}

/* The IR's tables are short, so a long one is a choice between its halves. */
static qc_term look_up(qc_terms *terms, const qc_term *entries, unsigned bits, qc_term index) {
    if (1U << bits > QC_MOST_ARGUMENTS) {
        qc_term low = look_up(terms, entries, bits - 1, index);
        qc_term high = look_up(terms, entries + (1U << (bits - 1)), bits - 1, index);
        return qc_select(terms, qc_extract(terms, index, bits - 1, 1), high, low);
    }
    return qc_make(terms, (qc_node){.operation = QC_LOOKUP,
                                    .width = (unsigned char)qc_width(terms, entries[0]),
                                    .operands = {qc_extract(terms, index, 0, bits)},
                                    .value = qc_arguments(terms, entries, 1U << bits)});
}

/* lookup(index, lambda) */
static qc_value builtin_lookup(const invocation *call) {
    enum { WIDEST_INDEX = 8 };
    qc_run *run = call->run;
    unsigned bits = call->arguments[0].type.width;
    if (bits > WIDEST_INDEX)
        return qc_reject(run, "the index of a lookup has %u bits, past the limit of %d", bits, WIDEST_INDEX);
    qc_term entries[1U << WIDEST_INDEX] = {0};
    qc_type type = {0};
    for (unsigned i = 0; i < 1U << bits; i++) {
        qc_value number = qc_integer(run, i);
        qc_value entry = qc_number(run, qc_call_function(run, call->arguments[1], &number, 1));
        if (i == 0)
            type = entry.type;
        if (run->checking)
            return qc_unknown(run, type, NULL);
        if (!qc_type_equal(entry.type, type) || type.width > 32 ||
            !qc_wide_is_constant(call->terms, entry.bits))
            return qc_reject(run,
                             "the entries of a lookup must be constants of one type, of at most 32 bits");
        entries[i] = entry.bits.low;
    }
    return qc_typed(
        type, qc_wide_of(call->terms, look_up(call->terms, entries, bits, call->arguments[0].bits.low)));
}

static qc_value builtin_outlined(const invocation *call) {
    qc_value function = call->arguments[0];
    qc_closure *closure = qc_copy(call->run->arena, function.function, sizeof *closure);
    closure->outlined = true;
    function.function = closure;
    return function;
}

/* An operation of one term, such as counting bits, a test of a float or a ballot. */
static qc_value builtin_unary(const invocation *call) {
    qc_operation operation = (qc_operation)call->detail;
    bool of_truth = operation == QC_RARELY || operation == QC_BALLOT;
    qc_term operand = of_truth ? qc_truth(call->run, call->arguments[0]) : call->arguments[0].bits.low;
    return qc_term_value(call->run, operation == QC_FLOAT_TO_SIGNED ? QC_TYPE_SIGNED : QC_TYPE_UNSIGNED,
                         qc_unary(call->terms, operation, operand));
}

static qc_value builtin_ieee(const invocation *call) {
    qc_node node = {.operation = (qc_operation)call->detail};
    bool rounds = qc_operations[node.operation].flags & QC_ROUNDS;
    qc_type type = call->arguments[0].type;
    for (size_t i = 0; i < call->count; i++) {
        bool is_mode = rounds && i + 1 == call->count;
        if (!is_mode && !qc_type_equal(call->arguments[i].type, type))
            return qc_reject(call->run, "the operands must have one float type");
        node.operands[i] =
            is_mode ? qc_wide_field(call->terms, call->arguments[i].bits, 0, 2) : call->arguments[i].bits.low;
    }
    type = rounds ? type : qc_integer_type(QC_TYPE_UNSIGNED, 1);
    node.width = (unsigned char)type.width;
    return qc_typed(type, qc_wide_of(call->terms, qc_make(call->terms, node)));
}

static qc_value builtin_ieee_convert(const invocation *call) {
    qc_type type = call->arguments[0].type;
    qc_value value = call->arguments[1];
    bool is_signed = value.type.kind == QC_TYPE_SIGNED;
    qc_node node = {.operation = QC_FLOAT_CONVERT,
                    .width = (unsigned char)type.width,
                    .operands = {value.bits.low, qc_wide_field(call->terms, call->arguments[2].bits, 0, 2)}};
    if (qc_type_is_float(value.type) ? value.type.fraction < 10 : value.type.width > 32)
        return qc_reject(call->run, "%s cannot be converted to a float",
                         qc_type_name(call->run->arena, value.type));
    if (qc_type_equal(value.type, type))
        return value;
    if (!qc_type_is_float(value.type)) {
        node.operation = is_signed ? QC_FLOAT_FROM_SIGNED : QC_FLOAT_FROM_UNSIGNED;
        node.operands[0] = qc_resize(call->terms, value.bits.low, 32, is_signed);
    }
    return qc_typed(type, qc_wide_of(call->terms, qc_make(call->terms, node)));
}

static qc_value builtin_lane(const invocation *call) {
    return qc_term_value(call->run, QC_TYPE_UNSIGNED, qc_lane(call->terms));
}

static qc_value builtin_wave_size(const invocation *call) {
    return qc_integer(call->run, call->terms->lanes);
}

static qc_value builtin_read_lane(const invocation *call) {
    qc_value value = call->arguments[0];
    qc_term lane = qc_wide_field(call->terms, call->arguments[1].bits, 0, 32);
    qc_wide bits = {0};
    for (unsigned low = 0; low < value.type.width; low += 32) {
        qc_term word = qc_wide_field(call->terms, value.bits, low,
                                     value.type.width - low < 32 ? value.type.width - low : 32);
        qc_wide part = qc_wide_of(call->terms, qc_binary(call->terms, QC_READ_LANE, word, lane));
        bits = low ? qc_wide_concatenate(call->terms, part, bits) : part;
    }
    return qc_typed(value.type, bits);
}

/* load(store, address, width) and store(store, address, value). */
static qc_value builtin_access(const invocation *call) {
    qc_run *run = call->run;
    qc_space space = 0;
    while (space < QC_ALL_SPACES && !qc_equal(qc_space_name(space), call->arguments[0].string))
        space++;
    bool loads = call->detail == QC_ACCESS_LOAD;
    unsigned width = loads ? qc_known_width(run, qc_known(run, call->arguments[2], "the width of a load"))
                           : call->arguments[2].type.width;
    if (space == QC_ALL_SPACES || (width != 8 && width != 16 && width % 32 != 0))
        return qc_reject(run, "there is no access of %u bits to %s", width, call->arguments[0].string);
    qc_term address = qc_convert(run, call->arguments[1], qc_integer_type(QC_TYPE_UNSIGNED, 64)).bits.low;
    qc_wide bits = qc_wide_constant(call->terms, width, 0);
    for (unsigned low = 0, step = width <= 64 ? width : 32; low < width && !qc_is(call->terms, run->path, 0);
         low += step) {
        qc_term at = qc_binary_with(call->terms, QC_ADD, address, low / 8);
        if (loads)
            bits = qc_wide_insert(call->terms, bits, low,
                                  qc_wide_of(call->terms, qc_load_value(run, space, at, step)));
        else
            qc_store_value(run, space, at, qc_wide_field(call->terms, call->arguments[2].bits, low, step));
    }
    run->result->signature.stores |= !loads;
    return loads ? qc_typed(qc_integer_type(QC_TYPE_BITS, width), bits) : nothing;
}

/* opaque(name, width, arguments...) */
static qc_value builtin_opaque(const invocation *call) {
    qc_run *run = call->run;
    const char *name = call->arguments[0].string;
    unsigned width = qc_known_width(run, qc_known(run, call->arguments[1], "a width"));
    qc_term list[QC_MOST_ARGUMENTS] = {qc_constant(call->terms, 1, 0)};
    size_t count = 1;
    uint64_t symbol = width;
    for (const char *letter = name; *letter; letter++)
        symbol = qc_mix(symbol + (unsigned char)*letter);
    for (size_t i = 2; i < call->count; i++) {
        qc_wide bits = qc_number(run, call->arguments[i]).bits;
        symbol = qc_mix(symbol + bits.width);
        if (width > 64 || count + qc_wide_limbs(bits) > QC_MOST_ARGUMENTS)
            return qc_reject(run,
                             "an opaque function gives at most 64 bits, from at most 31 words of 64 bits");
        for (unsigned j = 0; j < qc_wide_limbs(bits); j++)
            list[count++] = *qc_wide_limb(&bits, j);
    }
    qc_term term = qc_make(call->terms, (qc_node){.operation = QC_OPAQUE,
                                                  .width = (unsigned char)(width > 64 ? 64 : width),
                                                  .operands = {qc_arguments(call->terms, list, count)},
                                                  .value = symbol});
    qc_add_note(run, (qc_note){.kind = QC_NOTE_UNKNOWN,
                               .place = run->text_place,
                               .term = term,
                               .gap = {.text = qc_format(run->result_arena,
                                                         "the manual does not say what %s computes", name)}});
    return qc_term_value(run, QC_TYPE_BITS, term);
}

static qc_value builtin_undefined(const invocation *call) {
    return qc_unknown(call->run, call->arguments[0].type, &(qc_value_gap){.text = call->arguments[1].string});
}

static qc_value builtin_text_reads(const invocation *call) {
    qc_location location;
    if (!qc_location_named(call->arguments[0].string, &location))
        return qc_reject(call->run, "'%s' is no field", call->arguments[0].string);
    return bit(call, qc_constant(call->terms, 1, call->run->result->signature.text_reads[location]));
}

static qc_value builtin_element_of(const invocation *call) {
    qc_run *run = call->run;
    qc_location operand;
    if (!qc_location_named(call->arguments[0].string, &operand) || !qc_is_operand(operand))
        return qc_reject(run, "'%s' is no operand", call->arguments[0].string);
    qc_type type = qc_declared_type(run->subject, operand);
    if (type.kind == QC_TYPE_NONE)
        return qc_reject(run, "%s declares no such operand", run->subject->name);
    return qc_zero_of(run, type);
}

static qc_value builtin_takes(const invocation *call) {
    const qc_entry *entry = call->run->subject->entry;
    bool takes = entry && entry->form && qc_contains(&entry->form->takes, call->arguments[0].string);
    return bit(call, qc_constant(call->terms, 1, takes));
}

static qc_value builtin_exact(const invocation *call) {
    qc_value value = call->arguments[0];
    qc_wide exact = qc_exact(call->run, value, qc_known_width(call->run, value.type.width + 1));
    return qc_typed(qc_integer_type(QC_TYPE_SIGNED, exact.width), exact);
}

static qc_value builtin_wrapped(const invocation *call) {
    qc_value value = call->arguments[1];
    return qc_with_exact(call->run, builtin_as(call), qc_exact(call->run, value, 1));
}

static qc_value builtin_is_constant(const invocation *call) {
    return bit(call, qc_constant(call->terms, 1, qc_wide_is_constant(call->terms, call->arguments[0].bits)));
}

static qc_value builtin_assume(const invocation *call) {
    qc_run *run = call->run;
    if (run->checking || qc_is(call->terms, run->path, 0))
        return nothing;
    const char *guess = qc_string(run->result_arena, call->arguments[0].string);
    qc_remember(run, &run->result->assumptions, guess);
    qc_weaken(&run->result->evidence, (qc_grounds){QC_EVIDENCE_ASSUMED, guess});
    return nothing;
}

/* count_on(counter, capacity, is_in_order, lanes) */
static qc_value builtin_count_on(const invocation *call) {
    qc_run *run = call->run;
    const qc_count count = {.counter = qc_string(run->result_arena, call->arguments[0].string),
                            .capacity = (unsigned)qc_known(run, call->arguments[1], "a counter's capacity"),
                            .is_in_order = qc_known(run, call->arguments[2], "the order of a count") != 0,
                            .guard = run->path,
                            .lanes = qc_truth(run, call->arguments[3])};
    if (!run->checking && !qc_is(call->terms, run->path, 0))
        QC_PUSH(run->result_arena, &run->result->timing.counts, count);
    return nothing;
}

/* wait_until(counter, most) */
static qc_value builtin_wait_until(const invocation *call) {
    qc_run *run = call->run;
    qc_term most = qc_as_index(run, call->arguments[1]), any = qc_constant(call->terms, 32, UINT32_MAX);
    const qc_wait wait = {qc_string(run->result_arena, call->arguments[0].string),
                          qc_select(call->terms, run->path, most, any)};
    if (!run->checking && wait.most != any)
        QC_PUSH(run->result_arena, &run->result->timing.waits, wait);
    return nothing;
}

static qc_value builtin_land_at_wait(const invocation *call) {
    qc_run *run = call->run;
    run->result->timing.lands_late |= !run->checking && !qc_is(call->terms, run->path, 0);
    return nothing;
}

static qc_value builtin_support(const invocation *call) {
    qc_run *run = call->run;
    if (qc_is(call->terms, run->path, 0) || (int)run->result->support < call->detail)
        return nothing;
    if (call->detail == QC_LEVEL_NONE)
        return run->checking ? qc_integer(run, 0) : qc_give_up(run, call->arguments[0].string);
    run->result->support = (qc_level)call->detail;
    return nothing;
}

/* A letter for each argument: n a number, i an integer, w a number of at most 64 bits, f a binary16, 32 or 64
 * float, s a string, l a lambda; and * for any more. */
static const struct {
    const char *name, *arguments;
    qc_value (*function)(const invocation *call);
    int detail;
} builtins[] = {
    {"width", "n", builtin_width, 0},
    {"bits", "n", builtin_bits, 0},
    {"as", "nn", builtin_as, 0},
    {"fraction_bits", "n", builtin_fraction_bits, 0},
    {"cast", "nn", builtin_cast, 0},
    {"is_float", "n", builtin_is_kind, QC_TYPE_FLOAT},
    {"is_signed", "n", builtin_is_kind, QC_TYPE_SIGNED},
    {"is_constant", "n", builtin_is_constant, 0},
    {"signext", "n", builtin_signext, 0},
    {"exact", "i", builtin_exact, 0},
    {"wrapped", "ii", builtin_wrapped, 0},
    {"origin", "n", builtin_origin, 0},
    {"flushed", "n", builtin_flushed, 0},
    {"array", "*", builtin_array, 0},
    {"lookup", "nl", builtin_lookup, 0},
    {"outlined", "l", builtin_outlined, 0},
    {"rarely", "n", builtin_unary, QC_RARELY},
    {"count_ones", "w", builtin_unary, QC_COUNT_ONES},
    {"leading_zeros", "w", builtin_unary, QC_LEADING_ZEROS},
    {"ieee_is_nan", "f", builtin_unary, QC_FLOAT_IS_NAN},
    {"ieee_to_signed", "f", builtin_unary, QC_FLOAT_TO_SIGNED},
    {"ieee_to_unsigned", "f", builtin_unary, QC_FLOAT_TO_UNSIGNED},
    {"ieee_add", "ffn", builtin_ieee, QC_FLOAT_ADD},
    {"ieee_multiply", "ffn", builtin_ieee, QC_FLOAT_MULTIPLY},
    {"ieee_divide", "ffn", builtin_ieee, QC_FLOAT_DIVIDE},
    {"ieee_fma", "fffn", builtin_ieee, QC_FLOAT_FMA},
    {"ieee_sqrt", "fn", builtin_ieee, QC_FLOAT_SQRT},
    {"ieee_integral", "fn", builtin_ieee, QC_FLOAT_INTEGRAL},
    {"ieee_equal", "ff", builtin_ieee, QC_FLOAT_EQUAL},
    {"ieee_less", "ff", builtin_ieee, QC_FLOAT_LESS},
    {"ieee_convert", "fnn", builtin_ieee_convert, 0},
    {"lane_number", "", builtin_lane, 0},
    {"wave_size", "", builtin_wave_size, 0},
    {"ballot", "n", builtin_unary, QC_BALLOT},
    {"read_lane", "nn", builtin_read_lane, 0},
    {"load", "snn", builtin_access, QC_ACCESS_LOAD},
    {"store", "snn", builtin_access, QC_ACCESS_STORE},
    {"count_on", "snnn", builtin_count_on, 0},
    {"wait_until", "sn", builtin_wait_until, 0},
    {"land_at_wait", "", builtin_land_at_wait, 0},
    {"opaque", "sn*", builtin_opaque, 0},
    {"undefined", "ns", builtin_undefined, 0},
    {"text_reads", "s", builtin_text_reads, 0},
    {"element_of", "s", builtin_element_of, 0},
    {"takes", "s", builtin_takes, 0},
    {"assume", "s", builtin_assume, 0},
    {"approximate", "", builtin_support, QC_LEVEL_APPROXIMATE},
    {"on_host", "", builtin_support, QC_LEVEL_HOST},
    {"unsupported", "s", builtin_support, QC_LEVEL_NONE},
};

/* What an argument should have been, or NULL if it fits. */
static const char *misfit(char letter, qc_type type) {
    bool is_number = qc_type_is_integer(type) || qc_type_is_float(type);
    switch (letter) {
    case 'n': return is_number ? NULL : "a number";
    case 'i': return qc_type_is_integer(type) ? NULL : "an integer";
    case 'w': return is_number && type.width <= 64 ? NULL : "a number of at most 64 bits";
    case 'f': return qc_type_is_float(type) && type.fraction >= 10 ? NULL : "an f16, f32 or f64";
    case 's': return type.kind == QC_TYPE_STRING ? NULL : "a string";
    default: return type.kind == QC_TYPE_FUNCTION ? NULL : "a lambda";
    }
}

bool qc_call_builtin(qc_run *run, const char *name, const qc_value *arguments, size_t count,
                     qc_value *result) {
    size_t index = 0;
    while (index < QC_COUNT(builtins) &&
           (builtins[index].name[0] != name[0] || !qc_equal(builtins[index].name, name)))
        index++;
    if (index == QC_COUNT(builtins))
        return false;
    const char *letters = builtins[index].arguments;
    size_t wanted = strcspn(letters, "*");
    if (count < wanted || (count > wanted && !letters[wanted]))
        qc_reject(run, "'%s' takes %zu argument%s, not %zu", name, wanted, wanted == 1 ? "" : "s", count);
    for (size_t i = 0; i < wanted && !run->failed; i++)
        if (misfit(letters[i], arguments[i].type))
            qc_reject(run, "'%s' needs %s, not %s", name, misfit(letters[i], arguments[i].type),
                      qc_type_name(run->arena, arguments[i].type));
    *result = run->failed ? qc_integer(run, 1)
                          : builtins[index].function(
                                &(invocation){run, run->terms, arguments, count, builtins[index].detail});
    /* Most take their type from their first argument. */
    result->shapeless = count && arguments[0].shapeless && result->type.kind != QC_TYPE_NONE;
    return true;
}
