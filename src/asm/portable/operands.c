/* Source codes become operands when an instruction is decoded. What depends on the wave is applied to a copy,
 * each time that the instruction runs. */
#include "asm/portable/portable.h"

/* An operand that is no 16-bit or 64-bit float, such as an integer of 16 bits, takes the f32. */
static uint64_t inline_float(const qc_source_code *source, qc_operand_type type) {
    if (type.bits == 64)
        return source->value;
    if (type.element == QC_ELEMENT_BFLOAT)
        return source->bf16;
    if (type.element == QC_ELEMENT_FLOAT && type.bits == 16)
        return source->f16;
    return source->f32;
}

/* An operand of more than two registers takes an inline constant in every element, whatever its opcode. */
static uint64_t spread(uint64_t value, qc_operand_type type) {
    bool repeats = type.words > 2 || type.use & QC_USE_REPEATS;
    if (!repeats || type.bits == 64)
        return value;
    if (type.bits == 16)
        return (uint16_t)value * UINT64_C(0x0001000100010001);
    return (uint32_t)value * UINT64_C(0x0000000100000001);
}

static uint64_t extend_literal(uint32_t literal, qc_operand_type type) {
    if (type.bits == 64 && type.element == QC_ELEMENT_FLOAT)
        return (uint64_t)literal << 32;
    if (type.bits == 64 && type.element == QC_ELEMENT_SIGNED)
        return (uint64_t)(int64_t)(int32_t)literal;
    return literal;
}

qc_operand qc_source_operand(const qc_source_code *source, uint32_t code, qc_operand_type type,
                             uint32_t literal) {
    uint64_t value = 0;
    switch ((qc_source_kind)source->kind) {
    case QC_SOURCE_SGPR: return (qc_operand){QC_FILE_SGPR, (uint32_t)source->value, 0};
    case QC_SOURCE_RESERVED:
    case QC_SOURCE_NULL: return (qc_operand){QC_FILE_CONSTANT, 0, 0};
    case QC_SOURCE_INTEGER: value = spread(source->value, type); break;
    case QC_SOURCE_FLOAT: value = spread(inline_float(source, type), type); break;
    case QC_SOURCE_ADDRESS: value = source->value; break;
    case QC_SOURCE_LITERAL: value = extend_literal(literal, type); break;
    case QC_SOURCE_CONDITION: break;
    }
    return (qc_operand){QC_FILE_CONSTANT, code, type.words == 1 ? (uint32_t)value : value};
}

uint32_t qc_condition_value(qc_condition condition, const qc_wave *wave, unsigned lanes) {
    if (condition == QC_CONDITION_SCC)
        return wave->scc & 1;
    const uint32_t *mask = &wave->sgpr[condition == QC_CONDITION_VCCZ ? QC_SGPR_VCC : QC_SGPR_EXEC];
    return !mask[0] && (lanes == 32 || !mask[1]);
}

qc_status qc_prepare_part(const qc_decoded *decoded, unsigned part, const qc_wave *wave,
                          qc_instruction *instruction) {
    const qc_decoded_part *own = &decoded->parts[part];
    *instruction = own->instruction;
#define RESOLVE_CONDITION(name, member)                                                                      \
    if (own->conditions[QC_AT_##name])                                                                       \
        instruction->member.value = qc_condition_value(own->conditions[QC_AT_##name], wave, decoded->lanes);
    if (own->reads_conditions) {
        QC_OPERANDS(RESOLVE_CONDITION)
    }
    if (!(wave->mode & decoded->indexed_by))
        return QC_DONE;
    uint32_t m0 = wave->sgpr[QC_SGPR_M0], tied = m0 & decoded->tied_index_bits;
    if (tied && tied != decoded->tied_index_bits)
        return QC_ILLEGAL_INSTRUCTION;
    return qc_index_operands(m0, own->words, instruction);
}
