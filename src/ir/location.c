#include "ir/location.h"

#include <assert.h>
#include <string.h>

#include "base/text.h"

// clang-format off
#define OPERAND(name, member) \
    [QC_AT_##name] = {#name, QC_LOCATION_OPERAND, QC_WIDEST_OPERAND, offsetof(qc_instruction, member), 0, 0}, \
    [QC_AT_##name##_NUMBER] = {#name "_NUMBER", QC_LOCATION_FIELD, 32, \
                               offsetof(qc_instruction, member) + offsetof(qc_operand, index), 4, 0},
#define FIELD(name, member, type, bits, initial) \
    [QC_AT_##name] = {#name, QC_LOCATION_FIELD, bits, offsetof(qc_instruction, member), sizeof(type), initial},
#define STATE(name, member, type, bits, initial) \
    [QC_AT_##name] = {#name, QC_LOCATION_STATE, bits, offsetof(qc_wave, member), sizeof(type), initial},
#define SGPRS(name, words) \
    [QC_AT_##name] = {#name, QC_LOCATION_STATE, (words) * 32, offsetof(qc_wave, sgpr[QC_SGPR_##name]), \
                      (words) * 4, 0},
#define ARRAY(name, member, words) \
    [QC_AT_##name] = {#name, QC_LOCATION_STATE, (words) * 32, offsetof(qc_wave, member), (words) * 4, 0},

const qc_location_info qc_locations[QC_ALL_LOCATIONS] = {
    QC_OPERANDS(OPERAND)
    QC_FIELDS(FIELD)
    QC_STATES(STATE)
    SGPRS(EXEC, 2)
    SGPRS(M0, 1)
    SGPRS(TTMP, 16)
    [QC_AT_EVENT] = {"EVENT", QC_LOCATION_EVENT, 32, 0, 0, QC_DONE},
    ARRAY(SGPR, sgpr, QC_SGPR_COUNT)
    ARRAY(VGPR, vgpr, QC_VGPR_COUNT)
    ARRAY(HARDWARE, hardware, QC_HARDWARE_COUNT)
};
// clang-format on

bool qc_location_named(const char *name, qc_location *location) {
    for (unsigned i = 0; i < QC_LOCATION_COUNT; i++)
        if (qc_locations[i].name[0] == name[0] && qc_equal(qc_locations[i].name, name)) {
            *location = (qc_location)i;
            return true;
        }
    return false;
}

unsigned qc_location_word_width(qc_location location) {
    return qc_locations[location].width < 32 ? qc_locations[location].width : 32;
}

static uint32_t read_member(const void *holder, const qc_location_info *info, unsigned word) {
    uint32_t value = 0;
    memcpy(&value, (const char *)holder + info->offset + word * 4, info->size < 4 ? info->size : 4);
    return info->width < 32 ? value & ((1U << info->width) - 1) : value;
}

static void write_member(void *holder, const qc_location_info *info, unsigned word, uint32_t value) {
    memcpy((char *)holder + info->offset + word * 4, &value, info->size < 4 ? info->size : 4);
}

qc_operand *qc_instruction_operand(const qc_instruction *instruction, qc_location operand) {
    assert(qc_locations[operand].kind == QC_LOCATION_OPERAND);
    return (qc_operand *)((const char *)instruction + qc_locations[operand].offset);
}

bool qc_operand_has_word(const qc_operand *operand, unsigned word) {
    uint64_t index = (uint64_t)operand->index + word;
    return operand->file == QC_FILE_CONSTANT || (operand->file == QC_FILE_SGPR && index < QC_SGPR_COUNT) ||
           (operand->file == QC_FILE_VGPR && index < QC_VGPR_COUNT);
}

uint32_t qc_field_read(const qc_instruction *instruction, qc_location field) {
    return read_member(instruction, &qc_locations[field], 0);
}

void qc_field_write(qc_instruction *instruction, qc_location field, uint32_t value) {
    write_member(instruction, &qc_locations[field], 0, value);
}

uint32_t qc_location_read(const qc_wave *wave, const qc_instruction *instruction, qc_location location,
                          unsigned word, unsigned lane) {
    if (location == QC_AT_VGPR)
        return wave->vgpr[word][lane];
    switch (qc_locations[location].kind) {
    case QC_LOCATION_FIELD: return qc_field_read(instruction, location);
    case QC_LOCATION_STATE: return read_member(wave, &qc_locations[location], word);
    case QC_LOCATION_EVENT: return QC_DONE;
    case QC_LOCATION_OPERAND: break;
    }
    const qc_operand *operand = qc_instruction_operand(instruction, location);
    assert(qc_operand_has_word(operand, word));
    if (operand->file == QC_FILE_CONSTANT)
        return (uint32_t)(operand->value >> (word % 2 * 32));
    unsigned index = operand->index + word;
    return operand->file == QC_FILE_SGPR ? wave->sgpr[index] : wave->vgpr[index][lane];
}

void qc_location_write(qc_wave *wave, const qc_instruction *instruction, qc_location location, unsigned word,
                       unsigned lane, uint32_t value) {
    if (location == QC_AT_VGPR) {
        wave->vgpr[word][lane] = value;
        return;
    }
    if (qc_locations[location].kind == QC_LOCATION_STATE) {
        write_member(wave, &qc_locations[location], word, value);
        return;
    }
    const qc_operand *operand = qc_instruction_operand(instruction, location);
    assert(qc_operand_has_word(operand, word));
    if (operand->file == QC_FILE_SGPR)
        wave->sgpr[operand->index + word] = value;
    else if (operand->file == QC_FILE_VGPR)
        wave->vgpr[operand->index + word][lane] = value;
}
