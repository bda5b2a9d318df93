#include "eval/name.h"

#include <inttypes.h>
#include <string.h>

#include "eval/number.h"

qc_state_name qc_location_name(qc_location location, unsigned lane) {
    return (qc_state_name){.kind = QC_NAME_LOCATION, .lane = lane, .location = location};
}

qc_state_name qc_register_name(qc_register_file file, unsigned number, unsigned lane) {
    const qc_register_range registers = {file, number, 1, file == QC_REGISTERS_VGPR ? lane : QC_ALL_LANES};
    return (qc_state_name){.kind = QC_NAME_REGISTER, .lane = QC_OWN_LANE, .registers = registers};
}

qc_state_name qc_memory_name(qc_space space, uint64_t address, bool any_memory) {
    if (any_memory)
        return (qc_state_name){.kind = QC_NAME_MEMORY, .lane = QC_OWN_LANE, .address = address};
    return (qc_state_name){.kind = QC_NAME_SPACE, .lane = QC_OWN_LANE, .space = space, .address = address};
}

qc_state_name qc_plain_name(qc_name_kind kind) {
    return (qc_state_name){.kind = kind, .lane = QC_OWN_LANE};
}

bool qc_names_equal(const qc_state_name *a, const qc_state_name *b) {
    if (a->kind != b->kind || a->lane != b->lane)
        return false;
    if (a->kind == QC_NAME_BINDING)
        return qc_equal(a->word, b->word);
    if (a->kind == QC_NAME_REGISTER)
        return memcmp(&a->registers, &b->registers, sizeof a->registers) == 0;
    return a->location == b->location && a->space == b->space && a->address == b->address;
}

/* ---- Text ---- */

static qc_state_name name_of_word(const char *word, unsigned lane) {
    qc_location location;
    if (lane == QC_OWN_LANE && qc_equal(word, "WAVE"))
        return qc_plain_name(QC_NAME_WAVE);
    if (lane == QC_OWN_LANE && qc_equal(word, "LANEID"))
        return qc_plain_name(QC_NAME_LANE_ID);
    if (qc_location_named(word, &location))
        return qc_location_name(location, lane);
    return (qc_state_name){.kind = QC_NAME_BINDING, .lane = lane, .word = word};
}

static qc_state_name name_with_number(const char *word, uint64_t number) {
    if (qc_equal(word, "MEM"))
        return qc_memory_name(QC_SPACE_GLOBAL, number, true);
    for (qc_space space = 0; space < QC_SPACE_COUNT; space++)
        if (qc_equal(word, qc_space_name(space)))
            return qc_memory_name(space, number, false);
    return name_of_word(word, number < QC_MAX_LANES ? (unsigned)number : QC_NO_SUCH_LANE);
}

/* name = register | word | word "[" (number | "*") "]" */
bool qc_read_name(qc_arena *arena, const char *text, qc_state_name *name) {
    qc_register_range registers;
    if (qc_parse_pseudocode_name(text, &registers)) {
        *name = qc_register_name(registers.file, registers.first, registers.lane);
        return true;
    }
    size_t length = strcspn(text, "[");
    const char *word = qc_upper_case(arena, qc_substring(arena, text, length));
    const char *subscript = text + length;
    if (!*subscript || qc_equal(subscript, "[*]")) {
        *name = name_of_word(word, *subscript ? QC_EVERY_LANE : QC_OWN_LANE);
        return true;
    }
    uint64_t number;
    if (!qc_ends_with(subscript, "]") ||
        !qc_read_small_number(qc_substring(arena, subscript + 1, strlen(subscript) - 2), &number))
        return false;
    *name = name_with_number(word, number);
    return true;
}

static const char *with_lane(qc_arena *arena, const char *word, unsigned lane) {
    if (lane == QC_OWN_LANE)
        return word;
    if (lane == QC_EVERY_LANE)
        return qc_format(arena, "%s[*]", word);
    return qc_format(arena, "%s[%u]", word, lane);
}

const char *qc_name_text(qc_arena *arena, const qc_state_name *name) {
    switch (name->kind) {
    case QC_NAME_LOCATION: return with_lane(arena, qc_locations[name->location].name, name->lane);
    case QC_NAME_BINDING: return with_lane(arena, name->word, name->lane);
    case QC_NAME_REGISTER: return qc_pseudocode_name(arena, name->registers);
    case QC_NAME_SPACE:
        return qc_format(arena, "%s[0x%" PRIx64 "]", qc_space_name(name->space), name->address);
    case QC_NAME_MEMORY: return qc_format(arena, "MEM[0x%" PRIx64 "]", name->address);
    case QC_NAME_WAVE: return "WAVE";
    case QC_NAME_LANE_ID: break;
    }
    return "laneId";
}

/* ---- Values ---- */

qc_state_value qc_sized_value(qc_arena *arena, qc_state_name name, const qc_number_bits *bits,
                              unsigned width) {
    qc_number_bits *kept = QC_NEW(arena, qc_number_bits);
    unsigned shown = (width + 3) / 4 * 4;
    for (unsigned low = 0; low < shown; low += 32)
        kept->words[low / 32] =
            bits->words[low / 32] & (uint32_t)qc_mask(shown - low < 32 ? shown - low : 32);
    return (qc_state_value){.name = name, .width = width, .bits = kept};
}

qc_state_value qc_small_value(qc_arena *arena, qc_state_name name, uint32_t number) {
    qc_number_bits *bits = QC_NEW(arena, qc_number_bits);
    bits->words[0] = number;
    return (qc_state_value){.name = name, .width = number ? qc_number_width(bits) : 1, .bits = bits};
}

const qc_state_value *qc_value_named(const qc_state_values *values, const qc_state_name *name) {
    for (size_t i = 0; i < values->count; i++)
        if (qc_names_equal(&values->items[i].name, name))
            return &values->items[i];
    return NULL;
}

bool qc_values_equal(const qc_state_value *a, const qc_state_value *b) {
    return (a->width + 3) / 4 == (b->width + 3) / 4 && memcmp(a->bits, b->bits, sizeof *a->bits) == 0;
}

const char *qc_value_hex(qc_arena *arena, const qc_state_value *value) {
    return qc_number_hex(arena, value->bits, value->width);
}

const char *qc_value_floats(qc_arena *arena, const qc_state_value *value) {
    qc_type type = value->type;
    if (!qc_type_is_float(type) || type.width < 16)
        return NULL;
    qc_text text = {.arena = arena};
    for (unsigned low = 0; low + type.width <= value->width; low += type.width) {
        const uint32_t *word = &value->bits->words[low / 32];
        uint64_t element = word[0] >> low % 32;
        if (type.width == 64)
            element |= (uint64_t)word[1] << 32;
        qc_text_format(&text, "%s%s", low ? ", " : "",
                       qc_float_text(arena, type, element & qc_mask(type.width)));
    }
    return text.bytes;
}

qc_named_values qc_values_as_text(qc_arena *arena, const qc_state_values *values) {
    qc_named_values texts = {0};
    for (size_t i = 0; i < values->count; i++) {
        const qc_state_value *value = &values->items[i];
        QC_PUSH(arena, &texts,
                (qc_named_value){qc_name_text(arena, &value->name), qc_value_hex(arena, value)});
    }
    return texts;
}

qc_named_values qc_values_as_floats(qc_arena *arena, const qc_state_values *values) {
    qc_named_values texts = {0};
    for (size_t i = 0; i < values->count; i++) {
        const char *floats = qc_value_floats(arena, &values->items[i]);
        if (floats)
            QC_PUSH(arena, &texts, (qc_named_value){qc_name_text(arena, &values->items[i].name), floats});
    }
    return texts;
}

const char *qc_text_named(const qc_named_values *values, const char *name) {
    for (size_t i = 0; i < values->count; i++)
        if (qc_equal(values->items[i].name, name))
            return values->items[i].value;
    return NULL;
}
