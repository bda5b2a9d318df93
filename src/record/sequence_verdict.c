#include "record/sequence_verdict.h"

#include <inttypes.h>

static uint64_t in_lane(const qc_wave_value *value, unsigned lane) {
    return value->lanes[value->wave_lanes ? lane : 0];
}

const char *qc_wave_value_text(qc_arena *arena, const qc_wave_value *value, unsigned lane) {
    return value->text ? value->text : qc_format(arena, "0x%" PRIx64, in_lane(value, lane));
}

const char *qc_wave_value_floats(qc_arena *arena, const qc_wave_value *value, unsigned lane) {
    uint64_t number = in_lane(value, lane);
    const qc_number_bits bits = {.words = {(uint32_t)number, (uint32_t)(number >> 32)}};
    const qc_state_value sized = {
        .width = value->type.width == 64 ? 64 : 32, .type = value->type, .bits = &bits};
    return qc_value_floats(arena, &sized);
}

static void pack_value(qc_packer *packer, qc_wave_value *value) {
    qc_pack_string(packer, &value->name);
    qc_pack_string(packer, &value->text);
    QC_PACK(packer, value->type);
    QC_PACK(packer, value->count);
    QC_PACK(packer, value->wave_lanes);
    QC_PACK(packer, value->lanes);
}

static void pack_difference(qc_packer *packer, qc_wave_difference *difference) {
    for (unsigned side = 0; side < 2; side++)
        pack_value(packer, &difference->values[side]);
    QC_PACK(packer, difference->has_lane);
    QC_PACK(packer, difference->lane);
}

static void pack_example(qc_packer *packer, qc_sequence_example *example) {
    QC_PACK_LIST(packer, &example->inputs, pack_value);
    QC_PACK_LIST(packer, &example->differences, pack_difference);
    for (unsigned side = 0; side < 2; side++) {
        qc_pack_string(packer, &example->parts_at[side].text);
        QC_PACK(packer, example->parts_at[side].line);
        QC_PACK(packer, example->parts_at[side].offset);
    }
}

void qc_pack_sequence_verdict(qc_packer *packer, qc_sequence_verdict *verdict) {
    for (unsigned side = 0; side < 2; side++)
        qc_pack_string(packer, &verdict->names[side]);
    qc_pack_verdict(packer, &verdict->verdict);
    QC_PACK_OPTIONAL(packer, verdict->example, pack_example);
    qc_pack_string(packer, &verdict->script);
    qc_pack_string(packer, &verdict->error);
}
