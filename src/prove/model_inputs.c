#include "prove/model_inputs.h"

#include "eval/sample.h"
#include "ir/build.h"

typedef struct {
    qc_arena *arena;
    const qc_terms *terms;
    const qc_model *model;
    qc_state_values list;
} naming;

static void add(naming *names, qc_state_name name, const qc_number_bits *bits, unsigned width) {
    QC_PUSH(names->arena, &names->list, qc_sized_value(names->arena, name, bits, width));
}

/* The width of what the model says of a location, or 0. */
static unsigned gather(const naming *names, qc_location location, unsigned lane, qc_number_bits *bits,
                       bool *varying) {
    unsigned width = 0;
    *bits = (qc_number_bits){0};
    for (size_t i = 0; i < names->model->values.count; i++) {
        const qc_model_value *value = &names->model->values.items[i];
        const qc_node *input = qc_node_of(names->terms, value->term);
        if (input->operation != QC_INPUT || qc_input_location(input) != location)
            continue;
        unsigned word = qc_input_word(input);
        bits->words[word] = (uint32_t)value->lanes[input->varying ? lane : 0];
        width = word * 32 + input->width > width ? word * 32 + input->width : width;
        *varying = input->varying;
    }
    return width;
}

static void add_location(naming *names, qc_location location, qc_model_extent extent, bool is_mask,
                         bool everywhere) {
    qc_number_bits bits;
    bool varying = false;
    unsigned own = names->model->lane, width = gather(names, location, own, &bits, &varying);
    if (width == 0)
        return;
    if (is_mask && extent != QC_MODEL_WHOLE_WAVE) {
        uint32_t bit = bits.words[own / 32] >> own % 32 & 1;
        unsigned to = extent == QC_MODEL_ONE_LANE ? own : 0;
        bits = (qc_number_bits){0};
        bits.words[to / 32] = bit << to % 32;
    }
    add(names, qc_location_name(location, everywhere ? QC_EVERY_LANE : QC_OWN_LANE), &bits, width);
    for (unsigned lane = 0; varying && extent == QC_MODEL_WHOLE_WAVE && lane < names->terms->lanes; lane++)
        if (lane != own && gather(names, location, lane, &bits, &varying) && qc_number_width(&bits))
            add(names, qc_location_name(location, lane), &bits, width);
}

/* The name of the word at a byte offset in one of the wave's own arrays. False if it has no such word. */
static bool name_register(const naming *names, qc_space space, uint64_t address, qc_model_extent extent,
                          qc_state_name *name) {
    unsigned word = (unsigned)(address / 4);
    if (space == QC_SPACE_SGPR) {
        *name = qc_register_name(QC_REGISTERS_SGPR, word, 0);
        return address / 4 < QC_SGPR_COUNT;
    }
    if (space == QC_SPACE_HARDWARE) {
        *name = qc_register_name(QC_REGISTERS_HARDWARE, word, 0);
        return address < sizeof((qc_wave *)0)->hardware;
    }
    unsigned lane = word % QC_MAX_LANES;
    if (extent == QC_MODEL_AS_LANE_ZERO && lane == names->model->lane)
        lane = 0;
    *name = qc_register_name(QC_REGISTERS_VGPR, word / QC_MAX_LANES, lane);
    return address < sizeof((qc_wave *)0)->vgpr;
}

static void add_memory(naming *names, qc_model_extent extent) {
    const qc_model_byte *bytes = names->model->bytes.items;
    size_t count = names->model->bytes.count;
    bool one_space = true;
    for (size_t i = 0; i < count; i++)
        one_space &= bytes[i].space == bytes[0].space;
    for (size_t i = 0; i < count; i++) {
        uint64_t address = bytes[i].address & ~(uint64_t)3;
        qc_state_name name = qc_memory_name(bytes[i].space, address, one_space);
        if (!qc_is_memory(bytes[i].space) && !name_register(names, bytes[i].space, address, extent, &name))
            continue;
        if (qc_value_named(&names->list, &name))
            continue;
        qc_number_bits bits = {0};
        for (size_t j = i; j < count; j++) {
            if (bytes[j].space != bytes[i].space || bytes[j].address - address >= 4)
                continue;
            unsigned low = (unsigned)(bytes[j].address - address) * 8;
            bits.words[0] = (bits.words[0] & ~(0xffU << low)) | (uint32_t)bytes[j].value << low;
        }
        add(names, name, &bits, 32);
    }
}

qc_state_values qc_model_inputs(qc_arena *arena, const qc_terms *terms, const qc_model *model,
                                qc_model_extent extent, const bool *masks, const bool *uniform) {
    naming names = {arena, terms, model, {0}};
    for (qc_location location = 0; location < QC_LOCATION_COUNT; location++) {
        bool is_operand = (int)location < QC_OPERAND_COUNT;
        add_location(&names, location, extent, location == QC_AT_EXEC || (is_operand && masks[location]),
                     is_operand && uniform && uniform[location] && extent == QC_MODEL_WHOLE_WAVE);
    }
    add_memory(&names, extent);
    if (model->lane && extent != QC_MODEL_AS_LANE_ZERO)
        QC_PUSH(arena, &names.list, qc_small_value(arena, qc_plain_name(QC_NAME_LANE_ID), model->lane));
    QC_PUSH(arena, &names.list, qc_small_value(arena, qc_plain_name(QC_NAME_WAVE), terms->lanes));
    return names.list;
}

/* ---- Shrinking ---- */

typedef struct {
    qc_arena *arena;
    qc_state_values *inputs;
    unsigned tries;
    qc_input_test *holds;
    void *context;
} shrinking;

static bool attempt(shrinking *shrink, const qc_state_values *inputs) {
    if (shrink->tries == 0)
        return false;
    shrink->tries--;
    return shrink->holds(inputs, shrink->context);
}

/* Drops runs of inputs, long ones first. */
static void drop_inputs(shrinking *shrink) {
    qc_state_values *inputs = shrink->inputs;
    for (size_t run = (inputs->count + 1) / 2; run > 0; run /= 2)
        for (size_t end = inputs->count; end >= run && shrink->tries;) {
            qc_state_values fewer = {0};
            for (size_t i = 0; i < inputs->count; i++)
                if (i < end - run || i >= end)
                    QC_PUSH(shrink->arena, &fewer, inputs->items[i]);
            if (attempt(shrink, &fewer))
                *inputs = fewer;
            end -= run;
        }
}

/* Gives new bits to an input, and failing that to all that are equal to it. */
static bool change(shrinking *shrink, size_t index, const qc_number_bits *bits) {
    const qc_state_value old = shrink->inputs->items[index];
    const qc_state_value value = qc_sized_value(shrink->arena, old.name, bits, old.width);
    if (qc_values_equal(&old, &value))
        return true;
    for (int together = 0; together < 2; together++) {
        qc_state_values changed = {0};
        size_t count = 0;
        for (size_t i = 0; i < shrink->inputs->count; i++) {
            qc_state_value input = shrink->inputs->items[i];
            if (i == index || (together && qc_values_equal(&input, &old))) {
                input.bits = value.bits;
                count++;
            }
            QC_PUSH(shrink->arena, &changed, input);
        }
        if (count > (size_t)together && attempt(shrink, &changed)) {
            *shrink->inputs = changed;
            return true;
        }
    }
    return false;
}

static void simplify_value(shrinking *shrink, size_t index, qc_type type) {
    enum { PLAIN_EDGES = 14 };
    const qc_state_value *input = &shrink->inputs->items[index];
    unsigned width = (input->width + 3) / 4 * 4;
    bool is_mode = input->name.kind == QC_NAME_LOCATION && input->name.location == QC_AT_MODE;
    /* Most edges are offsets that no format can encode. */
    bool is_offset = input->name.kind == QC_NAME_LOCATION && input->name.location == QC_AT_OFFSET;
    bool is_float = qc_type_is_float(type) && type.fraction >= 10;
    qc_number_bits bits = *input->bits;
    unsigned edge_width = is_float ? type.width : width < 64 ? width : 64;
    for (unsigned i = 0; !is_mode && !is_offset && i < PLAIN_EDGES; i++) {
        uint64_t edge = is_float ? qc_float_edge(edge_width, i) : qc_integer_edge(edge_width, i);
        qc_number_bits plain = {{(uint32_t)edge, (uint32_t)(edge >> 32)}};
        if (change(shrink, index, &plain))
            return;
    }
    /* Otherwise move toward zero, or toward the default MODE: by whole words, then bytes, then bits. */
    uint32_t goal = is_mode ? QC_DEFAULT_MODE : 0;
    static const unsigned steps[] = {32, 8, 1};
    for (size_t step = 0; step < QC_COUNT(steps); step++)
        for (unsigned low = 0; low < width && shrink->tries; low += steps[step]) {
            qc_number_bits nearer = bits;
            nearer.words[low / 32] ^=
                (nearer.words[low / 32] ^ goal) & (uint32_t)(qc_mask(steps[step]) << low % 32);
            if (change(shrink, index, &nearer))
                bits = nearer;
        }
}

void qc_shrink_inputs(qc_arena *arena, qc_state_values *inputs, const qc_state *typed_by, unsigned tries,
                      qc_input_test *holds, void *context) {
    shrinking shrink = {arena, inputs, tries, holds, context};
    drop_inputs(&shrink);
    for (size_t i = 0; i < inputs->count && shrink.tries; i++)
        if (inputs->items[i].name.kind != QC_NAME_WAVE)
            simplify_value(&shrink, i, qc_state_type(typed_by, &inputs->items[i].name));
    drop_inputs(&shrink);
}
