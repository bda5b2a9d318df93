#include "support/encoder.h"

#include <assert.h>
#include <string.h>

enum { MOST_TRIES = 4000, NARROWEST_REGISTER_FIELD = 5, SOURCE_FIELD = 9 /* bits */ };
enum { HIGH_HALF = 128, FIRST_SPECIAL_CODE = 224, SPECIAL_CODES = 32 };

test_opcodes test_list_opcodes(qc_arena *arena, const qc_decoder *decoder) {
    test_opcodes opcodes = {0};
    for (size_t i = 0; i < decoder->formats.count; i++) {
        const qc_format_table *format = &decoder->formats.items[i];
        for (unsigned number = 0; number < 1U << format->opcode_width; number++)
            if (format->opcodes[number])
                QC_PUSH(arena, &opcodes, (test_opcode){format, number});
    }
    return opcodes;
}

const qc_entry *test_entry_of(test_opcode opcode) {
    return opcode.format->opcodes[opcode.number]->entry;
}

/* ---- Bits ---- */

static void put_bits(uint32_t *words, unsigned low, unsigned width, uint32_t value) {
    for (unsigned i = 0; i < width; i++) {
        unsigned bit = low + i;
        words[bit / 32] &= ~(1U << bit % 32);
        words[bit / 32] |= (value >> i & 1) << bit % 32;
    }
}

static bool decode(test_encoding *encoding) {
    const uint8_t *bytes = (const uint8_t *)encoding->words;
    return qc_decode(encoding->decoder, bytes, sizeof encoding->words, 0, &encoding->decoded) == QC_DECODED;
}

static uint32_t extension_of(const test_encoding *encoding) {
    return encoding->decoded.parts[0].instruction.extension;
}

/* Makes `changed` a copy with one field set. False if that is no instruction with the same opcode. */
static bool change(const test_encoding *encoding, test_bit_field field, uint32_t value,
                   test_encoding *changed) {
    if (field.width < 32 && value >> field.width)
        return false;
    *changed = *encoding;
    put_bits(changed->words, field.low, field.width, value);
    return decode(changed) && changed->decoded.parts[0].opcode == encoding->decoded.parts[0].opcode &&
           changed->decoded.parts[1].opcode == encoding->decoded.parts[1].opcode;
}

static uint32_t random_bits(qc_random *random, unsigned width) {
    uint32_t ones = UINT32_MAX >> (32 - width);
    switch (qc_random_below(random, 6)) {
    case 0: return 0;
    case 1: return ones;
    case 2: return qc_random_below(random, 16) & ones;
    case 3: return 4 * qc_random_below(random, 64) & ones;
    default: return (uint32_t)qc_random_next(random) & ones;
    }
}

/* ---- Opcodes ---- */

static void add_field(test_encoding *encoding, unsigned low, unsigned width) {
    assert(encoding->field_count < TEST_MOST_BIT_FIELDS);
    encoding->fields[encoding->field_count++] = (test_bit_field){(uint8_t)low, (uint8_t)width};
}

/* Lays a format out from a word on. */
static void place(test_encoding *encoding, test_opcode opcode, unsigned first_word) {
    const qc_format_table *format = opcode.format;
    encoding->words[first_word] |= format->value;
    unsigned low_bits = format->opcode_width - (format->opcode_top != 0);
    put_bits(encoding->words + first_word, format->opcode_low, low_bits, opcode.number);
    if (format->opcode_top)
        put_bits(encoding->words + first_word, format->opcode_top - 1, 1, opcode.number >> low_bits);
    encoding->own_words = first_word + format->words;
    for (size_t i = 0; i < format->encoding.fields.count; i++) {
        const qc_field *field = &format->encoding.fields.items[i];
        unsigned width = field->high - field->low + 1;
        if (!field->fixed && width <= 32)
            add_field(encoding, 32 * first_word + field->low, width);
    }
}

static test_opcode random_opcode(const qc_format_table *format, qc_random *random) {
    return (test_opcode){format, qc_random_below(random, 1U << format->opcode_width)};
}

/* The format of the other half of a dual instruction, or NULL. */
static const qc_format_table *other_half(const qc_decoder *decoder, const qc_format_table *format) {
    for (size_t i = 0; i < decoder->formats.count; i++)
        if (decoder->formats.items[i].partner == format)
            return &decoder->formats.items[i];
    return format->partner;
}

/* After the first try, the opcode is taken to need a field that is not 0, or to be the prefix of another. */
bool test_encode(const qc_decoder *decoder, test_opcode opcode, qc_random *random, test_encoding *encoding) {
    const qc_format_table *other = other_half(decoder, opcode.format);
    for (unsigned try = 0; try < MOST_TRIES; try++) {
        *encoding = (test_encoding){.decoder = decoder};
        if (other)
            place(encoding, random_opcode(other, random), 0);
        place(encoding, opcode, 0);
        bool is_prefix = try % 2 && !other && 2 * opcode.format->words * 4 <= QC_LONGEST_INSTRUCTION;
        if (is_prefix) {
            place(encoding, random_opcode(opcode.format, random), opcode.format->words);
        } else if (try && encoding->field_count) {
            test_bit_field field = encoding->fields[qc_random_below(random, encoding->field_count)];
            put_bits(encoding->words, field.low, field.width, random_bits(random, field.width));
        }
        if (!decode(encoding))
            continue;
        if (is_prefix && encoding->decoded.size == 4 * encoding->own_words)
            return true;
        const qc_opcode *found = encoding->decoded.parts[opcode.format->is_partner].opcode;
        if (!is_prefix && found == &opcode.format->opcodes[opcode.number]->opcode)
            return true;
    }
    return false;
}

/* ---- Changes ---- */

static bool has_same_fields(const qc_instruction *a, const qc_instruction *b) {
    for (qc_location at = QC_AT_ABS; qc_locations[at].kind == QC_LOCATION_FIELD; at++)
        if (qc_field_read(a, at) != qc_field_read(b, at))
            return false;
    return true;
}

bool test_set_operand(test_encoding *encoding, unsigned part, qc_location operand, qc_file file,
                      unsigned index) {
    /* A field may count pairs or fours of registers, or have a bit for the file or the half. M0 has two
     * codes. */
    const unsigned codes[] = {index,     index + QC_CODE_VGPR, index / 2,
                              index / 4, index + HIGH_HALF,    index + QC_CODE_VGPR + HIGH_HALF,
                              index - 1};
    const qc_instruction *before = &encoding->decoded.parts[part].instruction;
    for (size_t i = 0; i < QC_COUNT(codes); i++)
        for (unsigned j = 0; j < encoding->field_count; j++) {
            test_encoding changed;
            if (encoding->fields[j].width < NARROWEST_REGISTER_FIELD ||
                !change(encoding, encoding->fields[j], codes[i], &changed))
                continue;
            const qc_instruction *after = &changed.decoded.parts[part].instruction;
            const qc_operand *got = qc_instruction_operand(after, operand);
            const qc_operand *had = qc_instruction_operand(before, operand);
            if (got->file != file || got->index % QC_FIRST_ACCVGPR != index ||
                !has_same_fields(before, after))
                continue;
            /* If it was right already, this field is another operand's. */
            if (got->file != had->file || got->index != had->index)
                *encoding = changed;
            return true;
        }
    return false;
}

bool test_set_field(test_encoding *encoding, qc_location field, uint32_t value) {
    if (qc_field_read(&encoding->decoded.parts[0].instruction, field) == value)
        return true;
    for (unsigned i = 0; i < encoding->field_count; i++) {
        test_encoding changed;
        if (change(encoding, encoding->fields[i], value, &changed) &&
            qc_field_read(&changed.decoded.parts[0].instruction, field) == value) {
            *encoding = changed;
            return true;
        }
    }
    return false;
}

void test_set_literal(test_encoding *encoding, uint32_t value) {
    test_encoding changed;
    test_bit_field word = {(uint8_t)(32 * encoding->own_words), 32};
    if (!extension_of(encoding) && change(encoding, word, value, &changed))
        *encoding = changed;
}

/* A special code in a source field announces an extension, whose word is then treated as four fields. */
bool test_extend(test_encoding *encoding, qc_random *random) {
    test_encoding base = *encoding;
    for (unsigned byte = 0; byte < 4; byte++) {
        add_field(&base, 32 * base.own_words + 8 * byte, 8);
        put_bits(base.words, 32 * base.own_words + 8 * byte, 8, random_bits(random, 8));
    }
    unsigned start = qc_random_below(random, SPECIAL_CODES);
    for (unsigned i = 0; i < encoding->field_count; i++) {
        if (encoding->fields[i].width != SOURCE_FIELD)
            continue;
        for (unsigned j = 0; j < SPECIAL_CODES; j++) {
            test_encoding changed;
            unsigned code = FIRST_SPECIAL_CODE + (start + j) % SPECIAL_CODES;
            if (change(&base, encoding->fields[i], code, &changed) && extension_of(&changed)) {
                *encoding = changed;
                return true;
            }
        }
    }
    return false;
}

void test_mutate(test_encoding *encoding, qc_random *random, unsigned one_in) {
    for (unsigned i = 0; i < encoding->field_count; i++) {
        test_encoding changed;
        test_bit_field field = encoding->fields[i];
        if (qc_random_below(random, one_in) == 0 &&
            change(encoding, field, random_bits(random, field.width), &changed) &&
            extension_of(&changed) == extension_of(encoding))
            *encoding = changed;
    }
}
