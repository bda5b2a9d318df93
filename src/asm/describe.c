/* Registers are spelt as LLVM spells them, so that a listing's two columns can be compared by eye. */
#include "asm/describe.h"

#include <inttypes.h>

#include "asm/registers.h"

static const char *operand_text(qc_arena *arena, const qc_decoded_part *part, qc_location at) {
    static const char *const conditions[] = {
        [QC_CONDITION_VCCZ] = "src_vccz", [QC_CONDITION_EXECZ] = "src_execz", [QC_CONDITION_SCC] = "src_scc"};
    const qc_operand *operand = qc_instruction_operand(&part->instruction, at);
    if (operand->file != QC_FILE_CONSTANT)
        return qc_assembly_name(arena, qc_operand_registers(operand, part->words[at]));
    if (part->conditions[at])
        return conditions[part->conditions[at]];
    return operand->index || operand->value ? qc_format(arena, "0x%" PRIx64, operand->value) : "null";
}

qc_description qc_describe(qc_arena *arena, const qc_decoded_part *part) {
    static const qc_location destination_first[] = {QC_AT_D0, QC_AT_S0, QC_AT_S1, QC_AT_S2};
    qc_description description = {0};
    for (qc_location i = 0; (int)i < QC_OPERAND_COUNT; i++) {
        qc_location at = i < QC_COUNT(destination_first) ? destination_first[i] : i;
        if (part->words[at])
            QC_PUSH(arena, &description,
                    (qc_described){qc_locations[at].name, operand_text(arena, part, at)});
    }
    for (qc_location at = 2 * QC_OPERAND_COUNT; qc_locations[at].kind == QC_LOCATION_FIELD; at++) {
        uint32_t value = qc_field_read(&part->instruction, at);
        if (value != qc_locations[at].initial)
            QC_PUSH(arena, &description,
                    (qc_described){qc_locations[at].name, qc_format(arena, "0x%x", value)});
    }
    return description;
}
