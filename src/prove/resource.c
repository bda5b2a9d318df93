#include "prove/resource.h"

static unsigned bit_number(const char *word) {
    uint64_t number = 0;
    qc_read_whole_number(word, 0, QC_RESOURCE_BITS - 1, &number);
    return (unsigned)number;
}

/* A field of more than 64 bits gives its lowest. */
static uint64_t field_value(const qc_state *state, unsigned high, unsigned low) {
    uint64_t value = 0;
    for (unsigned bit = high + 1; bit-- > low;) {
        uint32_t word = qc_location_read(state->before, &state->instruction, QC_AT_SBASE, bit / 32, 0);
        value = value << 1 | (word >> bit % 32 & 1);
    }
    return value;
}

qc_resource_fields qc_resource_of(qc_arena *arena, const qc_state *state) {
    qc_resource_fields fields = {0};
    if (state->lowered->signature.operands[QC_AT_SBASE].words * 32 != QC_RESOURCE_BITS)
        return fields;
    const qc_rows *rows = &state->subject->isa->tables[QC_TABLE_RESOURCE];
    for (unsigned low = 0; low < QC_RESOURCE_BITS; low++) {
        size_t row = 0;
        while (row < rows->count && bit_number(rows->items[row].items[2]) != low)
            row++;
        if (row == rows->count)
            continue;
        const char *const *words = rows->items[row].items;
        const qc_resource_field field = {words[0], field_value(state, bit_number(words[1]), low)};
        if (field.value)
            QC_PUSH(arena, &fields, field);
    }
    return fields;
}
