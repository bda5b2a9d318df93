/* Turns a model into a wave, an instruction and a memory. Fields go first, since they say which registers the
 * operands are. */
#include "eval/access.h"
#include "ir/build.h"
#include "smt/solve.h"

static void apply_input(const qc_model_value *value, const qc_terms *terms, qc_wave *wave,
                        qc_instruction *instruction) {
    const qc_node *node = qc_node_of(terms, value->term);
    qc_location location = qc_input_location(node);
    qc_location_kind kind = qc_locations[location].kind;
    unsigned word = qc_input_word(node);
    if (kind == QC_LOCATION_STATE ||
        (kind == QC_LOCATION_OPERAND &&
         qc_operand_has_word(qc_instruction_operand(instruction, location), word)))
        for (unsigned lane = 0; lane < terms->lanes; lane++)
            qc_location_write(wave, instruction, location, word, lane, (uint32_t)value->lanes[lane]);
}

void qc_model_apply(const qc_model *model, const qc_terms *terms, qc_wave *wave, qc_instruction *instruction,
                    qc_memory *memory) {
    for (size_t i = 0; i < model->values.count; i++) {
        const qc_node *node = qc_node_of(terms, model->values.items[i].term);
        if (node->operation == QC_INPUT && qc_locations[qc_input_location(node)].kind == QC_LOCATION_FIELD)
            qc_field_write(instruction, qc_input_location(node), (uint32_t)model->values.items[i].lanes[0]);
    }
    for (size_t i = 0; i < model->bytes.count; i++) {
        const qc_model_byte *byte = &model->bytes.items[i];
        uint8_t *place = qc_access_in_wave(wave, byte->space, byte->address, 1);
        if (place)
            *place = byte->value;
        else if (qc_is_memory(byte->space))
            qc_memory_set(memory, byte->space, byte->address, 1, byte->value);
    }
    for (size_t i = 0; i < model->values.count; i++)
        if (qc_node_of(terms, model->values.items[i].term)->operation == QC_INPUT)
            apply_input(&model->values.items[i], terms, wave, instruction);
}
