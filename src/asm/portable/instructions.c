/* Decodes one instruction: finds its format and opcode, runs the format's rules, and turns the codes that
 * they leave in the slots into registers and constants of each operand's type. */
#include "asm/portable/portable.h"

/* One instruction on its way. */
typedef struct {
    const qc_code_reader *reader;
    const qc_rule_node *nodes;
    uint32_t words[QC_INSTRUCTION_WORDS + 1]; /* zero past the end of the code */
    bool extended;                            /* the word after the format's own is no literal */
    int64_t slots[QC_SLOT_COUNT];
} reading;

#define SETTING(self, name) ((self)->slots[QC_FIRST_SETTING_SLOT + QC_SETTING_##name])
#define FIELD_SLOT(self, name) ((self)->slots[QC_FIRST_FIELD_SLOT + QC_FIELD_SLOT_##name])

static int64_t *properties_of(reading *self, size_t operand) {
    return &self->slots[operand * QC_PROPERTY_COUNT];
}

/* At most 32 bits. */
static uint32_t bits_of(const reading *self, unsigned low, unsigned width) {
    uint64_t pair = (uint64_t)self->words[low / 32 + 1] << 32 | self->words[low / 32];
    return (uint32_t)(pair >> low % 32 & ((UINT64_C(1) << width) - 1));
}

/* ---- Rules ---- */

static int64_t run_rule(reading *self, const qc_rule_node *node);

/* Most nodes are leaves, and these take no call. */
static inline int64_t value_of(reading *self, uint32_t number) {
    const qc_rule_node *node = &self->nodes[number];
    if (node->kind == QC_RULE_NUMBER)
        return node->number;
    if (node->kind == QC_RULE_BITS)
        return bits_of(self, node->low, node->width);
    return run_rule(self, node);
}

static int64_t assign(reading *self, const qc_rule_node *node) {
    uint64_t value = (uint64_t)value_of(self, node->first);
    uint64_t mask = node->width ? ((UINT64_C(1) << node->width) - 1) << node->low : UINT64_MAX;
    int64_t *slot = &self->slots[node->number];
    *slot = (int64_t)(((uint64_t)*slot & ~mask) | (value << node->low & mask));
    return (int64_t)value;
}

static int64_t operate(reading *self, const qc_rule_node *node) {
    int64_t a = value_of(self, node->first), b = value_of(self, node->second);
    switch (node->kind) {
    case QC_RULE_EQUAL: return a == b;
    case QC_RULE_NOT_EQUAL: return a != b;
    case QC_RULE_LESS: return a < b;
    case QC_RULE_GREATER_EQUAL: return a >= b;
    case QC_RULE_PLUS: return (int64_t)((uint64_t)a + (uint64_t)b);
    case QC_RULE_MINUS: return (int64_t)((uint64_t)a - (uint64_t)b);
    default: return (int64_t)((uint64_t)a * (uint64_t)b);
    }
}

static int64_t run_rule(reading *self, const qc_rule_node *node) {
    switch ((qc_rule_kind)node->kind) {
    case QC_RULE_NUMBER: return node->number;
    case QC_RULE_BITS: return bits_of(self, node->low, node->width);
    case QC_RULE_LITERAL_BITS:
    case QC_RULE_EXTENSION_BITS:
        self->extended |= node->kind == QC_RULE_EXTENSION_BITS;
        SETTING(self, EXTRA_WORDS) = 1;
        return bits_of(self, node->low, node->width);
    case QC_RULE_SLOT: return self->slots[node->number];
    case QC_RULE_SIGN_EXTEND: {
        int64_t sign = INT64_C(1) << (self->nodes[node->first].width - 1);
        return (value_of(self, node->first) ^ sign) - sign;
    }
    case QC_RULE_EQUAL:
    case QC_RULE_NOT_EQUAL:
    case QC_RULE_LESS:
    case QC_RULE_GREATER_EQUAL:
    case QC_RULE_PLUS:
    case QC_RULE_MINUS:
    case QC_RULE_TIMES: return operate(self, node);
    case QC_RULE_CHOICE: return value_of(self, value_of(self, node->first) ? node->second : node->third);
    case QC_RULE_ASSIGN: return assign(self, node);
    case QC_RULE_SEQUENCE: break;
    }
    for (; node->kind == QC_RULE_SEQUENCE; node = &self->nodes[node->second])
        value_of(self, node->first);
    return run_rule(self, node);
}

/* ---- Operands ---- */

/* An operand's type as the rules have left it. */
static qc_operand_type type_after_rules(qc_operand_type type, const int64_t *properties) {
    type.words = (uint8_t)properties[QC_PROPERTY_WORDS];
    type.use = properties[QC_PROPERTY_REPEATS] ? QC_USE_REPEATS : 0;
    if (properties[QC_PROPERTY_IS_F16]) {
        type.element = QC_ELEMENT_FLOAT;
        type.bits = 16;
    }
    return type;
}

static const qc_source_code *source_of(const reading *self, uint32_t code) {
    static const qc_source_code m0 = {.kind = QC_SOURCE_SGPR, .value = QC_SGPR_M0},
                                null = {.kind = QC_SOURCE_NULL};
    const qc_decode_tables *tables = self->reader->tables;
    bool has_moved = SETTING(self, M0_CODE) != tables->m0_code;
    if (has_moved && code == SETTING(self, M0_CODE))
        return &m0;
    if (has_moved && tables->m0_code && code == tables->m0_code)
        return &null;
    return &tables->sources[code];
}

/* False for a reserved code, a literal whose word is taken, or SGPRs past the last. */
static bool make_scalar(reading *self, const qc_format_layout *format, uint32_t code, qc_operand_type type,
                        qc_operand *operand, uint8_t *condition) {
    const qc_source_code *source = source_of(self, code);
    *operand = qc_source_operand(source, code, type, self->words[format->words]);
    if (source->kind == QC_SOURCE_SGPR)
        return operand->index + type.words <= QC_SGPR_COUNT;
    if (source->kind == QC_SOURCE_CONDITION)
        *condition = (uint8_t)source->value;
    if (source->kind != QC_SOURCE_LITERAL)
        return source->kind != QC_SOURCE_RESERVED;
    SETTING(self, EXTRA_WORDS) = 1;
    return !self->extended;
}

/* False if the operand cannot be what its code says, or leaves its register file. */
static bool make_operand(reading *self, const qc_format_layout *format, const int64_t *properties,
                         qc_operand_type type, qc_operand *operand, uint8_t *condition) {
    int64_t code = properties[QC_PROPERTY_CODE], words = properties[QC_PROPERTY_WORDS];
    if (code < 0 || code > INT32_MAX || words < 0 || words > QC_WIDEST_OPERAND / 32)
        return false;
    if (code >= QC_CODE_IMMEDIATE) {
        uint32_t value = (uint32_t)(code - QC_CODE_IMMEDIATE);
        *operand = (qc_operand){QC_FILE_CONSTANT, value < QC_SGPR_COUNT ? value : 0, value};
        return true;
    }
    if (code >= QC_CODE_VGPR) {
        *operand = (qc_operand){QC_FILE_VGPR, (uint32_t)(code - QC_CODE_VGPR), 0};
        return !properties[QC_PROPERTY_SCALAR] && operand->index < QC_VGPR_COUNT &&
               operand->index % QC_FIRST_ACCVGPR + words <= QC_FIRST_ACCVGPR;
    }
    return make_scalar(self, format, (uint32_t)code, type_after_rules(type, properties), operand, condition);
}

static bool make_instruction(reading *self, const qc_format_layout *format, const qc_shape *shape,
                             qc_decoded *decoded, qc_decoded_part *part) {
#define WRITE_FIELD(name, member, type, bits, initial)                                                       \
    part->instruction.member = (type)FIELD_SLOT(self, name);
    QC_FIELDS(WRITE_FIELD)
#define OPERAND_OFFSET(name, member) offsetof(qc_instruction, member),
    static const uint16_t offsets[] = {QC_OPERANDS(OPERAND_OFFSET)};
    for (size_t at = 0; at < QC_OPERAND_COUNT; at++) {
        const int64_t *properties = properties_of(self, at);
        if (properties[QC_PROPERTY_CODE] == QC_CODE_NONE || properties[QC_PROPERTY_WORDS] == 0)
            continue;
        qc_operand *operand = (qc_operand *)((char *)&part->instruction + offsets[at]);
        if (!make_operand(self, format, properties, shape->operands[at], operand, &part->conditions[at]))
            return false;
        part->words[at] = (uint8_t)properties[QC_PROPERTY_WORDS];
        part->halves[at] = properties[QC_PROPERTY_HALF] != 0;
        part->reads_conditions |= part->conditions[at] != QC_CONDITION_NONE;
        decoded->writes_ttmp |= shape->operands[at].use & QC_USE_WRITTEN && operand->file == QC_FILE_SGPR &&
                                operand->index - QC_SGPR_TTMP < QC_TTMP_COUNT;
    }
    return true;
}

/* ---- Instructions ---- */

static void clear_slots(reading *self) {
    for (size_t at = 0; at < QC_OPERAND_COUNT; at++)
        properties_of(self, at)[QC_PROPERTY_CODE] = QC_CODE_NONE;
    properties_of(self, QC_AT_VCC)[QC_PROPERTY_CODE] = QC_SGPR_VCC;
    properties_of(self, QC_AT_VCC_OUT)[QC_PROPERTY_CODE] = QC_SGPR_VCC;
#define CLEAR_FIELD(name, member, type, bits, initial) FIELD_SLOT(self, name) = initial;
    QC_FIELDS(CLEAR_FIELD)
    memset(&self->slots[QC_FIRST_SETTING_SLOT], 0, QC_SETTING_COUNT * sizeof *self->slots);
    SETTING(self, M0_CODE) = self->reader->tables->m0_code;
    self->extended = false;
}

static void load_words(reading *self, const uint8_t *code, size_t size) {
    if (size >= sizeof self->words) {
        memcpy(self->words, code, sizeof self->words);
        return;
    }
    memset(self->words, 0, sizeof self->words);
    memcpy(self->words, code, size);
}

/* 1 plus the number of the instruction's opcode in a format, or 0. */
static uint32_t opcode_in(const reading *self, const qc_format_layout *format) {
    uint32_t field = bits_of(self, format->opcode_low, format->opcode_width);
    if (format->opcode_top) {
        uint32_t top = 1U << (format->opcode_width - 1);
        field = (field & ~top) | bits_of(self, format->opcode_top - 1, 1) * top;
    }
    return self->reader->tables->opcodes[format->first_opcode + field];
}

/* The format that has the instruction's opcode; failing that, the first with its fixed bits, or NULL. */
static const qc_format_layout *find_format(const reading *self) {
    const qc_decode_tables *tables = self->reader->tables;
    const qc_format_layout *first = NULL;
    for (size_t i = 0; i < tables->format_count; i++) {
        const qc_format_layout *format = &tables->formats[i];
        if ((self->words[0] & format->mask) != format->value || format->is_partner)
            continue;
        if (opcode_in(self, format))
            return format;
        if (!first)
            first = format;
    }
    return first;
}

static void start_operands(reading *self, const qc_shape *shape) {
    for (size_t at = 0; at < QC_OPERAND_COUNT; at++) {
        int64_t *properties = properties_of(self, at);
        properties[QC_PROPERTY_WORDS] = shape->operands[at].words;
        properties[QC_PROPERTY_HALF] = shape->halves >> at & 1;
        properties[QC_PROPERTY_SCALAR] = (shape->operands[at].use & QC_USE_SCALAR) != 0;
        properties[QC_PROPERTY_REPEATS] = (shape->operands[at].use & QC_USE_REPEATS) != 0;
        properties[QC_PROPERTY_IS_F16] = false;
    }
}

/* The part must be all zeros. */
static bool decode_part(reading *self, const qc_format_layout *format, qc_decoded *decoded,
                        qc_decoded_part *part) {
    uint32_t opcode = opcode_in(self, format);
    if (!opcode)
        return false;
    const qc_shape *shape;
    part->opcode = self->reader->find_opcode(self->reader, opcode - 1, &shape);
    decoded->skipped_by = shape->skipped_by;
    decoded->indexed_by = shape->indexed_by;
    start_operands(self, shape);
    SETTING(self, LANES) = self->reader->lanes;
    const uint32_t *rules = &self->reader->tables->rules[format->first_rule];
    for (uint64_t left = shape->rules; left; left &= left - 1)
        run_rule(self, &self->nodes[rules[__builtin_ctzll(left)]]);
    return make_instruction(self, format, shape, decoded, part) && !SETTING(self, ILLEGAL);
}

static uint32_t size_in(const reading *self, const qc_format_layout *format) {
    return 4 * (format->words + (uint32_t)(SETTING(self, EXTRA_WORDS) & 3));
}

/* Sets the size whether or not the instruction is valid. */
static bool decode_parts(reading *self, qc_decoded *decoded) {
    *decoded = (qc_decoded){.size = 4, .part_count = 1};
    const qc_format_layout *format = find_format(self);
    if (!format)
        return false;
    bool valid = decode_part(self, format, decoded, &decoded->parts[0]);
    decoded->size = size_in(self, format);
    if (!valid || !format->partner)
        return valid;
    const qc_format_layout *partner = &self->reader->tables->formats[format->partner - 1];
    clear_slots(self);
    valid = decode_part(self, partner, decoded, &decoded->parts[1]);
    decoded->part_count = 2;
    if (size_in(self, partner) > decoded->size)
        decoded->size = size_in(self, partner);
    return valid;
}

/* The prefix leaves its operands and fields in the slots. It is skipped alone if nothing takes it. */
static bool decode_after_prefix(reading *self, const uint8_t *code, size_t size, qc_decoded *decoded) {
    uint32_t prefix = decoded->size;
    SETTING(self, PREFIXED) = true;
    SETTING(self, EXTRA_WORDS) = 0;
    load_words(self, code + prefix, size - prefix);
    bool valid = decode_parts(self, decoded) && SETTING(self, TAKES_PREFIX);
    decoded->size += prefix;
    if (!valid && decoded->size <= size)
        decoded->size = prefix;
    return valid;
}

qc_decode_status qc_read_instruction(const qc_code_reader *reader, const uint8_t *code, size_t size,
                                     size_t offset, qc_decoded *decoded) {
    if (offset >= size) {
        *decoded = (qc_decoded){0};
        return QC_DECODE_CUT_OFF;
    }
    size_t left = size - offset;
    reading self;
    self.reader = reader;
    self.nodes = reader->tables->nodes;
    clear_slots(&self);
    load_words(&self, code + offset, left);
    bool valid = decode_parts(&self, decoded);
    if (valid && SETTING(&self, IS_PREFIX) && decoded->size <= left)
        valid = decode_after_prefix(&self, code + offset, left, decoded);
    if (decoded->size > left) {
        *decoded = (qc_decoded){.size = (uint32_t)left};
        return QC_DECODE_CUT_OFF;
    }
    if (!valid) {
        *decoded = (qc_decoded){.size = decoded->size};
        return QC_DECODE_UNKNOWN;
    }
    decoded->lanes = reader->lanes;
    decoded->reserved = SETTING(&self, RESERVED) != 0;
    decoded->reads_flags = SETTING(&self, READS_FLAGS) != 0;
    decoded->tied_index_bits = (uint32_t)SETTING(&self, TIED_INDEX_BITS);
    decoded->has_target = SETTING(&self, BRANCHES) != 0;
    if (decoded->has_target)
        decoded->target = (int64_t)(offset + decoded->size + (uint64_t)SETTING(&self, DISTANCE));
    return QC_DECODED;
}
