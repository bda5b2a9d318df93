/* Registers are spelt as LLVM spells them, so that a listing's two columns can be compared by eye. */
#include "asm/describe.h"

#include <inttypes.h>

static const char *registers(qc_arena *arena, const char *file, unsigned first, unsigned words) {
    return words == 1 ? qc_format(arena, "%s%u", file, first)
                      : qc_format(arena, "%s[%u:%u]", file, first, first + words - 1);
}

static const char *scalar_registers(qc_arena *arena, unsigned index, unsigned words) {
    unsigned pair = index & ~1U;
    if ((pair == QC_SGPR_VCC || pair == QC_SGPR_EXEC) && index % 2 + words <= 2)
        return qc_format(arena, "%s%s", pair == QC_SGPR_VCC ? "vcc" : "exec",
                         words == 2      ? ""
                         : index == pair ? "_lo"
                                         : "_hi");
    if (index == QC_SGPR_M0 && words == 1)
        return "m0";
    if (index >= QC_SGPR_TTMP && index + words < QC_SGPR_M0)
        return registers(arena, "ttmp", index - QC_SGPR_TTMP, words);
    return registers(arena, "s", index, words);
}

static const char *operand_text(qc_arena *arena, const qc_operand *operand, unsigned words) {
    static const char *const conditions[] = {"src_vccz", "src_execz", "src_scc"};
    if (operand->file == QC_FILE_SGPR)
        return scalar_registers(arena, operand->index, words);
    if (operand->file == QC_FILE_VGPR)
        return registers(arena, operand->index < QC_FIRST_ACCVGPR ? "v" : "a",
                         operand->index % QC_FIRST_ACCVGPR, words);
    if (operand->index >= QC_SOURCE_VCCZ && operand->index <= QC_SOURCE_SCC)
        return conditions[operand->index - QC_SOURCE_VCCZ];
    return operand->index || operand->value ? qc_format(arena, "0x%" PRIx64, operand->value) : "null";
}

qc_description qc_describe(qc_arena *arena, const qc_decoded_part *part) {
    static const qc_location destination_first[] = {QC_AT_D0, QC_AT_S0, QC_AT_S1, QC_AT_S2};
    qc_description description = {0};
    for (qc_location i = 0; (int)i < QC_OPERAND_COUNT; i++) {
        qc_location at = i < QC_COUNT(destination_first) ? destination_first[i] : i;
        const qc_operand *operand = qc_instruction_operand(&part->instruction, at);
        if (part->words[at])
            QC_PUSH(arena, &description,
                    (qc_described){qc_locations[at].name, operand_text(arena, operand, part->words[at])});
    }
    for (qc_location at = 2 * QC_OPERAND_COUNT; qc_locations[at].kind == QC_LOCATION_FIELD; at++) {
        uint32_t value = qc_field_read(&part->instruction, at);
        if (value != qc_locations[at].initial)
            QC_PUSH(arena, &description,
                    (qc_described){qc_locations[at].name, qc_format(arena, "0x%x", value)});
    }
    return description;
}
