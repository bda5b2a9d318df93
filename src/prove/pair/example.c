/* All that an example says is read from the emulator's waves, and not from the terms. */
#include "prove/pair/example.h"

#include <inttypes.h>

#include "prove/pair/trace.h"

enum { MOST_MEMORY_DIFFERENCES = 16 };

typedef struct {
    const qc_claim *claim;
    qc_arena *arena;
    qc_replay_state start, ends[2];
    qc_trace traces[2];
    qc_sequence_example *example;
    unsigned first_cell, first_words; /* of the first difference, in the traces' terms */
} replay;

static qc_wave_value read_cells(const replay *self, const qc_wave *wave, unsigned cell, unsigned words,
                                qc_type type) {
    unsigned lanes = self->claim->terms->lanes;
    qc_wave_value value = {.name = qc_cells_name(self->arena, lanes, cell, words), .type = type, .count = 1};
    for (unsigned lane = 0; lane < lanes; lane++) {
        for (unsigned word = 0; word < words; word++)
            value.lanes[lane] |= (uint64_t)qc_cell_read(wave, cell + word, lane) << 32 * word;
        if (value.lanes[lane] != value.lanes[0])
            value.wave_lanes = lanes;
    }
    for (unsigned lane = 0; lane < value.wave_lanes; lane++)
        if (value.lanes[lane])
            value.count = lane + 1;
    return value;
}

static qc_wave_value read_word(const replay *self, const qc_memory *memory, qc_space space,
                               uint64_t address) {
    const char *name = qc_lower_case(self->arena, qc_space_name(space));
    return (qc_wave_value){.name = qc_format(self->arena, "%s[0x%" PRIx64 "]", name, address),
                           .count = 1,
                           .lanes = {qc_memory_get(memory, space, address, 4)}};
}

static void add_once(qc_arena *arena, qc_wave_values *values, qc_wave_value value) {
    for (size_t i = 0; i < values->count; i++)
        if (qc_equal(values->items[i].name, value.name))
            return;
    QC_PUSH(arena, values, value);
}

static bool has_bits(const qc_wave *wave, unsigned cell, unsigned words) {
    uint32_t bits = 0;
    for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
        for (unsigned word = 0; word < words; word++)
            bits |= qc_cell_read(wave, cell + word, lane);
    return bits != 0;
}

/* Inputs are shown a word at a time, so a double is not shown as one. */
static qc_type input_type(const qc_claim *claim, unsigned cell) {
    qc_term input = qc_cell_input(claim->terms, cell);
    if (qc_width(claim->terms, input) != 32)
        return (qc_type){0};
    const qc_term views[] = {input, qc_extract(claim->terms, input, 0, 16),
                             qc_extract(claim->terms, input, 16, 16)};
    for (unsigned side = 0; side < 2; side++)
        for (size_t i = 0; i < QC_COUNT(views); i++) {
            qc_type type =
                qc_contents_type(qc_contents_of(claim->terms, &claim->runs[side].floats, views[i]));
            if (type.width && type.width < 64)
                return type;
        }
    return (qc_type){0};
}

static void add_inputs(const replay *self, const qc_model *model) {
    const qc_wave *wave = self->start.wave;
    qc_wave_values *inputs = &self->example->inputs;
    unsigned mask_words = self->claim->terms->lanes / 32;
    add_once(self->arena, inputs, read_cells(self, wave, QC_CELL_EXEC, mask_words, (qc_type){0}));
    for (unsigned cell = 0, words = 1; cell < QC_CELL_COUNT; cell += words) {
        words = cell == QC_CELL_EXEC || cell == QC_CELL_SGPR + QC_SGPR_VCC ? mask_words : 1;
        if (!has_bits(wave, cell, words) && cell != QC_CELL_MODE)
            continue;
        qc_type type = input_type(self->claim, cell);
        if (!self->claim->is_fixed[cell])
            add_once(self->arena, inputs, read_cells(self, wave, cell, words, type));
    }
    for (size_t i = 0; i < model->bytes.count; i++) {
        const qc_model_byte *byte = &model->bytes.items[i];
        add_once(self->arena, inputs,
                 read_word(self, self->start.memory, byte->space, byte->address / 4 * 4));
    }
}

static void add_difference(replay *self, const qc_wave_difference *difference, unsigned cell,
                           unsigned words) {
    if (!self->first_words) {
        self->first_cell = cell;
        self->first_words = words;
    }
    QC_PUSH(self->arena, &self->example->differences, *difference);
}

static void compare_output(replay *self, const qc_output *output) {
    qc_terms *terms = self->claim->terms;
    qc_wave_difference found = {.has_lane = qc_is_vgpr_cell(output->cell)};
    for (unsigned side = 0; side < 2; side++)
        found.values[side] =
            read_cells(self, self->ends[side].wave, output->cell, output->words, qc_output_type(output));
    for (; found.lane < terms->lanes; found.lane++) {
        qc_term a = qc_constant(terms, 32 * output->words, found.values[0].lanes[found.lane]);
        qc_term b = qc_constant(terms, 32 * output->words, found.values[1].lanes[found.lane]);
        bool counts = output->lane == QC_ALL_LANES || output->lane == found.lane;
        if (counts && qc_is(terms, qc_output_differs(self->claim, output, a, b), 1)) {
            add_difference(self, &found, output->cell, output->words);
            return;
        }
    }
}

static void compare_memory(replay *self) {
    qc_wave_values seen = {0};
    for (unsigned side = 0; side < 2; side++) {
        qc_memory_changes changes = qc_memory_changed(self->arena, self->ends[side].memory);
        for (size_t i = 0; i < changes.count && seen.count < MOST_MEMORY_DIFFERENCES; i++) {
            const qc_memory_change *change = &changes.items[i];
            qc_wave_difference found = {0};
            for (unsigned each = 0; each < 2; each++)
                found.values[each] =
                    read_word(self, self->ends[each].memory, change->space, change->address / 4 * 4);
            if (!self->claim->spaces[change->space] || found.values[0].lanes[0] == found.values[1].lanes[0])
                continue;
            size_t count = seen.count;
            add_once(self->arena, &seen, found.values[0]);
            if (seen.count > count)
                add_difference(self, &found, QC_TRACED_MEMORY, 1);
        }
    }
}

static void compare_exits(replay *self) {
    qc_wave_difference found = {0};
    for (unsigned side = 0; side < 2; side++) {
        const qc_replay_state *end = &self->ends[side];
        const char *text = end->exit == QC_EXIT_ENDS_PROGRAM ? "the program" : "after its last instruction";
        if (end->exit == QC_EXIT_JUMPS)
            text = qc_format(self->arena, "by a jump to 0x%" PRIx64, end->target);
        found.values[side] = (qc_wave_value){.name = "ends", .text = text, .count = 1};
    }
    if (!qc_equal(found.values[0].text, found.values[1].text))
        add_difference(self, &found, 0, 0);
}

qc_sequence_example *qc_replay_pair(const qc_claim *claim, const qc_model *model) {
    qc_arena *arena = claim->arena;
    replay *self = QC_NEW(arena, replay);
    *self = (replay){claim, arena, qc_replay_start(arena, claim->start, model),
                     .example = QC_NEW(arena, qc_sequence_example)};
    for (unsigned side = 0; side < 2; side++) {
        self->ends[side] = qc_replay_start(arena, claim->start, model);
        self->traces[side] = (qc_trace){.arena = arena, .lanes = claim->terms->lanes};
        qc_trace_replay(&self->traces[side], &self->ends[side]);
        if (!qc_replay_routine(&claim->listings[side].routine, &self->ends[side]))
            return NULL;
    }
    for (size_t i = 0; i < claim->outputs.count; i++)
        compare_output(self, &claim->outputs.items[i]);
    compare_memory(self);
    compare_exits(self);
    if (!self->example->differences.count)
        return NULL;
    add_inputs(self, model);
    for (unsigned side = 0; side < 2; side++) {
        uint64_t offset = 0;
        if (qc_find_parting(self->traces, side, self->first_cell, self->first_words, &offset))
            self->example->parts_at[side] = qc_place_in_listing(arena, &claim->listings[side], offset);
    }
    return self->example;
}
