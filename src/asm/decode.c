/* Decodes one instruction: finds its format and opcode, runs the format's rules, and turns the codes that
 * they leave in the slots into registers and constants of each operand's type. */
#include "asm/decode.h"

#include <string.h>

#include "asm/table.h"

enum {
    NULL_OR_M0 = 124, /* and the next */
    ZERO = 128,
    LARGEST_POSITIVE = 192,
    LAST_NEGATIVE = 208,
    FIRST_FLOAT = 240,
    LAST_FLOAT = 248,
    VGPRS_IN_FILE = 256
};

/* 0.5, 1, 2 and 4, each with both signs, and 1/(2 pi). A bf16 is the upper half of the f32. */
static const struct {
    uint16_t f16;
    uint32_t f32;
    uint64_t f64;
} inline_floats[] = {
    {0x3800, 0x3f000000, 0x3fe0000000000000}, {0xb800, 0xbf000000, 0xbfe0000000000000},
    {0x3c00, 0x3f800000, 0x3ff0000000000000}, {0xbc00, 0xbf800000, 0xbff0000000000000},
    {0x4000, 0x40000000, 0x4000000000000000}, {0xc000, 0xc0000000, 0xc000000000000000},
    {0x4400, 0x40800000, 0x4010000000000000}, {0xc400, 0xc0800000, 0xc010000000000000},
    {0x3118, 0x3e22f983, 0x3fc45f306dc9c882},
};

/* ---- Operands ---- */

static uint64_t inline_float(unsigned index, qc_type element) {
    if (element.width == 64)
        return inline_floats[index].f64;
    if (element.kind != QC_TYPE_FLOAT || element.width != 16)
        return inline_floats[index].f32; /* also for 16-bit integers */
    return element.fraction == 10 ? inline_floats[index].f16 : inline_floats[index].f32 >> 16;
}

static uint64_t inline_constant(unsigned code, qc_type element, bool repeats) {
    uint64_t value = code >= FIRST_FLOAT        ? inline_float(code - FIRST_FLOAT, element)
                     : code <= LARGEST_POSITIVE ? code - ZERO
                                                : (uint64_t)LARGEST_POSITIVE - code;
    for (unsigned width = element.width == 16 ? 16 : 32; repeats && element.width < 64 && width < 64;
         width *= 2)
        value = (value & ((UINT64_C(1) << width) - 1)) | value << width;
    return value;
}

static uint64_t literal(uint32_t word, qc_type element) {
    if (element.width != 64)
        return word;
    return element.kind == QC_TYPE_FLOAT    ? (uint64_t)word << 32
           : element.kind == QC_TYPE_SIGNED ? (uint64_t)(int64_t)(int32_t)word
                                            : word;
}

static uint64_t aperture(unsigned code) {
    uint64_t upper = code < QC_SOURCE_PRIVATE_BASE ? QC_SHARED_APERTURE : QC_PRIVATE_APERTURE;
    return upper << 32 | (code == QC_SOURCE_SHARED_LIMIT || code == QC_SOURCE_PRIVATE_LIMIT ? UINT32_MAX : 0);
}

static bool is_condition(const qc_operand *operand) {
    return operand->file == QC_FILE_CONSTANT && operand->index >= QC_SOURCE_VCCZ &&
           operand->index <= QC_SOURCE_SCC;
}

/* False for a reserved code, or a literal whose word is taken. */
static bool make_constant(const qc_format_table *format, qc_slots *slots, const int64_t *properties,
                          qc_type element, qc_operand *operand) {
    unsigned code = (unsigned)properties[QC_PROPERTY_CODE];
    int64_t words = properties[QC_PROPERTY_WORDS];
    *operand = (qc_operand){QC_FILE_CONSTANT, code, 0};
    if (code <= LAST_NEGATIVE || (code >= FIRST_FLOAT && code <= LAST_FLOAT)) {
        operand->value = inline_constant(code, element, words > 2 || properties[QC_PROPERTY_REPEATS]);
    } else if (code >= QC_SOURCE_SHARED_BASE && code <= QC_SOURCE_PRIVATE_LIMIT) {
        operand->value = aperture(code);
    } else if (code == QC_SOURCE_LITERAL && !slots->extended) {
        slots->settings[QC_SETTING_EXTRA_WORDS] = 1;
        operand->value = literal(slots->words[format->words], element);
    } else {
        return is_condition(operand);
    }
    if (words == 1)
        operand->value &= UINT32_MAX;
    return true;
}

/* False if the operand cannot be what its code says, or leaves its register file. */
static bool make_operand(const qc_format_table *format, qc_slots *slots, const int64_t *properties,
                         qc_type element, qc_operand *operand) {
    int64_t code = properties[QC_PROPERTY_CODE], words = properties[QC_PROPERTY_WORDS];
    if (code < 0 || code > INT32_MAX || words < 0 || words > QC_WIDEST_OPERAND / 32)
        return false;
    if (code >= QC_CODE_IMMEDIATE) {
        *operand = (qc_operand){QC_FILE_CONSTANT, 0, (uint64_t)(code - QC_CODE_IMMEDIATE)};
        operand->index = operand->value < ZERO ? (uint32_t)operand->value : 0;
        return true;
    }
    if (code >= QC_CODE_VGPR) {
        *operand = (qc_operand){QC_FILE_VGPR, (uint32_t)(code - QC_CODE_VGPR), 0};
        return !properties[QC_PROPERTY_SCALAR] && operand->index < QC_VGPR_COUNT &&
               operand->index % VGPRS_IN_FILE + words <= VGPRS_IN_FILE;
    }
    if (code >= ZERO)
        return make_constant(format, slots, properties, element, operand);
    if (code == slots->settings[QC_SETTING_M0_CODE])
        code = QC_SGPR_M0;
    else if (code == NULL_OR_M0 || code == NULL_OR_M0 + 1)
        return true;
    *operand = (qc_operand){QC_FILE_SGPR, (uint32_t)code, 0};
    return code + words <= QC_SGPR_COUNT;
}

static bool make_instruction(const qc_format_table *format, qc_slots *slots, const qc_shape *shape,
                             qc_decoded_part *part) {
    for (qc_location field = 2 * QC_OPERAND_COUNT; qc_locations[field].kind == QC_LOCATION_FIELD; field++)
        qc_field_write(&part->instruction, field, (uint32_t)slots->fields[field]);
    for (qc_location at = 0; (int)at < QC_OPERAND_COUNT; at++) {
        const int64_t *properties = slots->operands[at];
        qc_operand *operand = qc_instruction_operand(&part->instruction, at);
        if (properties[QC_PROPERTY_CODE] == QC_CODE_NONE || properties[QC_PROPERTY_WORDS] == 0)
            continue;
        const qc_type f16 = {.kind = QC_TYPE_FLOAT, .width = 16, .fraction = 10};
        qc_type element = properties[QC_PROPERTY_IS_F16] ? f16 : shape->operands[at].element;
        if (!make_operand(format, slots, properties, element, operand))
            return false;
        part->words[at] = (uint8_t)properties[QC_PROPERTY_WORDS];
        part->halves[at] = properties[QC_PROPERTY_HALF];
        part->reads_conditions |= is_condition(operand);
    }
    return true;
}

void qc_resolve_conditions(qc_instruction *instruction, const qc_wave *wave, unsigned lanes) {
    for (qc_location at = 0; (int)at < QC_OPERAND_COUNT; at++) {
        qc_operand *operand = qc_instruction_operand(instruction, at);
        if (!is_condition(operand))
            continue;
        const uint32_t *mask = &wave->sgpr[operand->index == QC_SOURCE_VCCZ ? QC_SGPR_VCC : QC_SGPR_EXEC];
        operand->value =
            operand->index == QC_SOURCE_SCC ? wave->scc & 1 : !mask[0] && (lanes == 32 || !mask[1]);
    }
}

/* ---- Instructions ---- */

static void clear_slots(qc_slots *slots) {
    for (size_t i = 0; i < QC_OPERAND_COUNT; i++)
        slots->operands[i][QC_PROPERTY_CODE] =
            i == QC_AT_VCC || i == QC_AT_VCC_OUT ? QC_SGPR_VCC : QC_CODE_NONE;
    for (size_t i = 0; i < QC_LOCATION_COUNT; i++)
        slots->fields[i] = qc_locations[i].initial;
    memset(slots->settings, 0, sizeof slots->settings);
    slots->settings[QC_SETTING_M0_CODE] = QC_SGPR_M0;
    slots->extended = false;
}

static void load_words(qc_slots *slots, const uint8_t *code, size_t size) {
    memset(slots->words, 0, sizeof slots->words);
    memcpy(slots->words, code, size < sizeof slots->words ? size : sizeof slots->words);
}

static qc_opcode_slot *opcode_in(const qc_format_table *format, const qc_slots *slots) {
    return format->opcodes[qc_instruction_bits(slots->words, format->opcode_low, format->opcode_width)];
}

/* The format that has the instruction's opcode; failing that, the first with its fixed bits, or NULL. */
static const qc_format_table *find_format(const qc_decoder *decoder, const qc_slots *slots) {
    const qc_format_table *first = NULL;
    for (size_t i = 0; i < decoder->formats.count; i++) {
        const qc_format_table *format = &decoder->formats.items[i];
        if (format->is_partner || (slots->words[0] & format->mask) != format->value)
            continue;
        if (opcode_in(format, slots))
            return format;
        first = first ? first : format;
    }
    return first;
}

static bool decode_part(const qc_decoder *decoder, const qc_format_table *format, qc_slots *slots,
                        qc_decoded_part *part) {
    qc_opcode_slot *opcode = opcode_in(format, slots);
    if (!opcode)
        return false;
    const qc_shape shape = qc_shape_of(decoder, format, opcode);
    for (size_t i = 0; i < QC_OPERAND_COUNT; i++) {
        slots->operands[i][QC_PROPERTY_WORDS] = shape.operands[i].words;
        slots->operands[i][QC_PROPERTY_HALF] = shape.operands[i].half;
        slots->operands[i][QC_PROPERTY_SCALAR] = shape.operands[i].scalar;
        slots->operands[i][QC_PROPERTY_REPEATS] = slots->operands[i][QC_PROPERTY_IS_F16] = false;
    }
    slots->settings[QC_SETTING_LANES] = decoder->lanes;
    for (size_t i = 0; i < format->rules.count; i++)
        if (shape.rules >> i & 1)
            qc_rule_run(format->rules.items[i].rule, slots);
    memset(part, 0, sizeof *part);
    part->entry = opcode->entry;
    return make_instruction(format, slots, &shape, part) && !slots->settings[QC_SETTING_ILLEGAL];
}

static unsigned size_of(const qc_format_table *format, const qc_slots *slots) {
    return 4 * (format->words + (unsigned)(slots->settings[QC_SETTING_EXTRA_WORDS] & 3));
}

/* Sets the size whether or not the instruction is valid. */
static bool decode_parts(const qc_decoder *decoder, qc_slots *slots, qc_decoded *decoded) {
    const qc_format_table *format = find_format(decoder, slots);
    decoded->size = 4;
    if (!format)
        return false;
    bool valid = decode_part(decoder, format, slots, &decoded->parts[0]);
    decoded->size = size_of(format, slots);
    decoded->part_count = format->partner ? 2 : 1;
    if (valid && format->partner) {
        clear_slots(slots);
        valid = decode_part(decoder, format->partner, slots, &decoded->parts[1]);
        unsigned size = size_of(format->partner, slots);
        decoded->size = size > decoded->size ? size : decoded->size;
    }
    return valid;
}

qc_decode_status qc_decode(const qc_decoder *decoder, const uint8_t *code, size_t size, size_t offset,
                           qc_decoded *decoded) {
    memset(decoded, 0, sizeof *decoded);
    if (offset >= size)
        return QC_DECODE_CUT_OFF;
    size_t left = size - offset;
    qc_slots slots;
    clear_slots(&slots);
    load_words(&slots, code + offset, left);
    bool valid = decode_parts(decoder, &slots, decoded);
    if (valid && slots.settings[QC_SETTING_IS_PREFIX] && decoded->size <= left) {
        unsigned prefix = decoded->size;
        slots.settings[QC_SETTING_PREFIXED] = true;
        slots.settings[QC_SETTING_EXTRA_WORDS] = 0;
        load_words(&slots, code + offset + prefix, left - prefix);
        valid = decode_parts(decoder, &slots, decoded) && slots.settings[QC_SETTING_TAKES_PREFIX];
        decoded->size = valid || prefix + decoded->size > left ? prefix + decoded->size : prefix;
    }
    if (!valid || decoded->size > left) {
        bool cut_off = decoded->size > left;
        *decoded = (qc_decoded){.size = cut_off ? (unsigned)left : decoded->size};
        return cut_off ? QC_DECODE_CUT_OFF : QC_DECODE_UNKNOWN;
    }
    decoded->reserved = slots.settings[QC_SETTING_RESERVED];
    decoded->reads_flags = slots.settings[QC_SETTING_READS_FLAGS];
    decoded->has_target = slots.settings[QC_SETTING_BRANCHES];
    if (decoded->has_target)
        decoded->target =
            (int64_t)(offset + decoded->size) + 4 * (int64_t)(int16_t)slots.fields[QC_AT_SIMM16];
    return QC_DECODED;
}

const char *qc_reserved_control(qc_arena *arena, const qc_decoded *decoded) {
    const qc_instruction *instruction = &decoded->parts[0].instruction;
    if (!decoded->reserved)
        return NULL;
    if (instruction->extension == QC_EXTENSION_DPP16)
        return qc_format(arena, "the DPP control 0x%x is reserved", instruction->dpp_ctrl);
    return "one of its selectors has a reserved value";
}

const char *qc_decode_failure(qc_arena *arena, qc_decode_status status, const uint8_t *code, size_t size,
                              size_t offset) {
    if (offset >= size)
        return qc_format(arena, "offset 0x%zx is past the end of the code", offset);
    uint32_t word = 0;
    size_t length = size - offset < 4 ? size - offset : 4;
    memcpy(&word, code + offset, length);
    return qc_format(arena, "%s instruction 0x%0*x at offset 0x%zx",
                     status == QC_DECODE_CUT_OFF ? "cut-off" : "unknown", (int)length * 2, word, offset);
}
