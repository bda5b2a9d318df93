#include "prove/model_inputs.h"

#include <inttypes.h>
#include <string.h>

#include "eval/number.h"
#include "eval/sample.h"
#include "ir/build.h"

typedef struct {
    qc_arena *arena;
    const qc_terms *terms;
    const qc_model *model;
    qc_named_values list;
} naming;

static void add(naming *names, const char *name, const char *value) {
    QC_PUSH(names->arena, &names->list, (qc_named_value){name, value});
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
    const char *name = qc_locations[location].name;
    if (width == 0)
        return;
    if (is_mask && extent != QC_MODEL_WHOLE_WAVE) {
        uint32_t bit = bits.words[own / 32] >> own % 32 & 1;
        unsigned to = extent == QC_MODEL_ONE_LANE ? own : 0;
        bits = (qc_number_bits){0};
        bits.words[to / 32] = bit << to % 32;
    }
    add(names, everywhere ? qc_format(names->arena, "%s[*]", name) : name,
        qc_number_hex(names->arena, &bits, width));
    for (unsigned lane = 0; varying && extent == QC_MODEL_WHOLE_WAVE && lane < names->terms->lanes; lane++)
        if (lane != own && gather(names, location, lane, &bits, &varying) && qc_number_width(&bits))
            add(names, qc_format(names->arena, "%s[%u]", name, lane),
                qc_number_hex(names->arena, &bits, width));
}

static const char *word_name(const naming *names, qc_space space, uint64_t address, bool one_space,
                             qc_model_extent extent) {
    unsigned lane = (unsigned)(address / 4 % QC_MAX_LANES);
    if (space == QC_SPACE_VGPR)
        return address < sizeof((qc_wave *)0)->vgpr
                   ? qc_format(names->arena, "VGPR[%u][%" PRIu64 "]",
                               extent == QC_MODEL_AS_LANE_ZERO && lane == names->model->lane ? 0 : lane,
                               address / 4 / QC_MAX_LANES)
                   : NULL;
    if (!qc_is_memory(space))
        return address / 4 < (space == QC_SPACE_SGPR ? QC_SGPR_COUNT : QC_COUNT(((qc_wave *)0)->hardware))
                   ? qc_format(names->arena, "%s[%" PRIu64 "]", qc_space_name(space), address / 4)
                   : NULL;
    return qc_format(names->arena, "%s[0x%" PRIx64 "]", one_space ? "MEM" : qc_space_name(space), address);
}

static void add_memory(naming *names, qc_model_extent extent) {
    const qc_model_byte *bytes = names->model->bytes.items;
    size_t count = names->model->bytes.count;
    bool one_space = true;
    for (size_t i = 0; i < count; i++)
        one_space &= bytes[i].space == bytes[0].space;
    qc_map seen = {.arena = names->arena};
    for (size_t i = 0; i < count; i++) {
        uint64_t address = bytes[i].address & ~(uint64_t)3;
        const char *name = word_name(names, bytes[i].space, address, one_space, extent);
        if (!name || qc_map_get(&seen, name))
            continue;
        qc_map_put(&seen, name, name);
        uint8_t word[4] = {0};
        for (size_t j = i; j < count; j++)
            if (bytes[j].space == bytes[i].space && bytes[j].address - address < 4)
                word[bytes[j].address - address] = bytes[j].value;
        add(names, name, qc_format(names->arena, "0x%02x%02x%02x%02x", word[3], word[2], word[1], word[0]));
    }
}

qc_named_values qc_model_inputs(qc_arena *arena, const qc_terms *terms, const qc_model *model,
                                qc_model_extent extent, const bool *masks, const bool *uniform) {
    naming names = {arena, terms, model, {0}};
    for (qc_location location = 0; location < QC_LOCATION_COUNT; location++) {
        bool is_operand = (int)location < QC_OPERAND_COUNT;
        add_location(&names, location, extent, location == QC_AT_EXEC || (is_operand && masks[location]),
                     is_operand && uniform && uniform[location] && extent == QC_MODEL_WHOLE_WAVE);
    }
    add_memory(&names, extent);
    if (model->lane && extent != QC_MODEL_AS_LANE_ZERO)
        add(&names, "laneId", qc_format(arena, "0x%x", model->lane));
    add(&names, "WAVE", qc_format(arena, "0x%x", terms->lanes));
    return names.list;
}

/* ---- Shrinking ---- */

typedef struct {
    qc_arena *arena;
    qc_named_values *inputs;
    unsigned tries;
    qc_input_test *holds;
    void *context;
} shrinking;

static bool attempt(shrinking *shrink, const qc_named_values *inputs) {
    if (shrink->tries == 0)
        return false;
    shrink->tries--;
    return shrink->holds(inputs, shrink->context);
}

/* Drops runs of inputs, long ones first. */
static void drop_inputs(shrinking *shrink) {
    qc_named_values *inputs = shrink->inputs;
    for (size_t run = (inputs->count + 1) / 2; run > 0; run /= 2)
        for (size_t end = inputs->count; end >= run;) {
            qc_named_values fewer = {0};
            for (size_t i = 0; i < inputs->count; i++)
                if (i < end - run || i >= end)
                    QC_PUSH(shrink->arena, &fewer, inputs->items[i]);
            if (attempt(shrink, &fewer))
                *inputs = fewer;
            end -= run;
        }
}

/* Gives a new value to an input, and failing that to all that are equal to it. */
static bool change(shrinking *shrink, size_t index, const char *value) {
    const char *old = shrink->inputs->items[index].value;
    for (int together = 0; together < 2 && !qc_equal(old, value); together++) {
        qc_named_values changed = {0};
        size_t count = 0;
        for (size_t i = 0; i < shrink->inputs->count; i++) {
            qc_named_value input = shrink->inputs->items[i];
            if (i == index || (together && qc_equal(input.value, old))) {
                input.value = value;
                count++;
            }
            QC_PUSH(shrink->arena, &changed, input);
        }
        if (count > (size_t)together && attempt(shrink, &changed)) {
            *shrink->inputs = changed;
            return true;
        }
    }
    return qc_equal(old, value);
}

static void simplify_value(shrinking *shrink, size_t index, qc_type type) {
    enum { PLAIN_EDGES = 14 };
    const qc_named_value *input = &shrink->inputs->items[index];
    unsigned width = (unsigned)(strlen(input->value) - 2) * 4;
    bool is_mode = qc_equal(input->name, "MODE"), is_float = qc_type_is_float(type) && type.fraction >= 10;
    qc_number_bits bits;
    qc_number_read(input->value, type, width, &bits);
    unsigned edge_width = is_float ? type.width : width < 64 ? width : 64;
    for (unsigned i = 0; !is_mode && i < PLAIN_EDGES; i++) {
        uint64_t edge = is_float ? qc_float_edge(edge_width, i) : qc_integer_edge(edge_width, i);
        qc_number_bits plain = {{(uint32_t)edge, (uint32_t)(edge >> 32)}};
        if (change(shrink, index, qc_number_hex(shrink->arena, &plain, width)))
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
            if (change(shrink, index, qc_number_hex(shrink->arena, &nearer, width)))
                bits = nearer;
        }
}

void qc_shrink_inputs(qc_arena *arena, qc_named_values *inputs, const qc_state *typed_by, unsigned tries,
                      qc_input_test *holds, void *context) {
    shrinking shrink = {arena, inputs, tries, holds, context};
    drop_inputs(&shrink);
    for (size_t i = 0; i < inputs->count; i++)
        if (!qc_equal(inputs->items[i].name, "WAVE"))
            simplify_value(&shrink, i, qc_state_type(typed_by, inputs->items[i].name));
    drop_inputs(&shrink);
}
