#include "report/modifiers.h"

#include <assert.h>
#include <string.h>

#include "base/number.h"
#include "isa/pattern.h"

enum { DESTINATION_BIT = 3 };

typedef struct {
    qc_arena *arena;
    const qc_subject *subject;
    unsigned sources; /* how many of S0, S1 and S2 the line has */
    qc_line_modifiers result;
} reading;

static qc_location field_of(const reading *line, const char *setting) {
    qc_location field = QC_LOCATION_COUNT;
    qc_location_named(qc_substring(line->arena, setting, strcspn(setting, "=")), &field);
    assert(field != QC_LOCATION_COUNT);
    return field;
}

static bool read_number(const char *text, uint32_t *number) {
    int64_t value = 0;
    bool is_number = qc_read_assembly_integer(text, &value);
    *number = (uint32_t)value;
    return is_number;
}

/* Packs a list such as "[1,0,3,2]", with its first element lowest. */
static bool read_list(const reading *line, const char *text, unsigned bits, uint32_t *packed, size_t *count) {
    qc_strings elements = qc_split(line->arena, text, "[], \t");
    *packed = 0;
    *count = elements.count;
    if (elements.count * bits > 32)
        return false;
    for (size_t i = 0; i < elements.count; i++) {
        uint32_t element;
        if (!read_number(elements.items[i], &element))
            return false;
        *packed |= element << (i * bits);
    }
    return true;
}

static bool read_part(const reading *line, const char *name, uint32_t *number) {
    const qc_rows *parts = &line->subject->isa->tables[QC_TABLE_PARTS];
    for (*number = 0; *number < parts->count; ++*number)
        if (qc_equal(parts->items[*number].items[0], name))
            return true;
    return false;
}

/* The value that a rule's formula gives for the text after a modifier's colon. */
static bool evaluate(const reading *line, const char *formula, const char *argument, uint32_t *value) {
    size_t count;
    if (qc_starts_with(formula, "list"))
        return read_list(line, argument, (unsigned)(formula[strlen("list")] - '0'), value, &count);
    if (qc_equal(formula, "part"))
        return read_part(line, argument, value);
    if (qc_equal(formula, "halves")) {
        if (!read_list(line, argument, 1, value, &count))
            return false;
        uint32_t last = (uint32_t)1 << line->sources;
        if (count == line->sources + 1 && *value & last)
            *value = (*value & ~last) | 1U << DESTINATION_BIT;
        return true;
    }
    size_t length = strcspn(formula, "+");
    uint64_t first = 0;
    uint32_t number = 0;
    qc_read_whole_number(qc_substring(line->arena, formula, length), 0, UINT32_MAX, &first);
    if (formula[length] && !read_number(argument, &number))
        return false;
    *value = (uint32_t)first + number;
    return true;
}

static void read_word(reading *line, const char *word) {
    const char *lower = qc_lower_case(line->arena, word), *colon = strchr(lower, ':');
    qc_strings settings;
    if (!qc_rows_find(&line->subject->isa->tables[QC_TABLE_MODIFIERS], line->subject->format, lower,
                      &settings)) {
        line->result.unknown = word;
        return;
    }
    for (size_t i = 0; i < settings.count; i++) {
        qc_location field = field_of(line, settings.items[i]);
        const char *equals = strchr(settings.items[i], '=');
        uint32_t value = 0;
        /* A value that is a symbol or an expression is covered by proving every value. */
        bool is_known = equals && evaluate(line, equals + 1, colon ? colon + 1 : "", &value) &&
                        value <= qc_mask(qc_locations[field].width);
        line->result.open[field] = !is_known;
        line->result.given.has[field] = is_known;
        line->result.given.values[field] = value;
    }
}

/* An operand such as "-|v1.h|" sets its own bit of some fields. */
static void read_operand(reading *line, const char *text, unsigned bit) {
    const qc_rows *rows = &line->subject->isa->tables[QC_TABLE_OPERAND_MODIFIERS];
    qc_strings met = {0};
    for (size_t i = 0; i < rows->count; i++) {
        const char *const *row = rows->items[i].items;
        if (qc_contains(&met, row[1]) || !qc_pattern_fits(row[0], line->subject->format) ||
            !qc_pattern_fits(row[1], text))
            continue;
        QC_PUSH(line->arena, &met, row[1]);
        qc_location field = field_of(line, row[2]);
        if (bit >= qc_locations[field].width) {
            line->result.unknown = text;
        } else if (!line->result.open[field]) {
            line->result.given.has[field] = true;
            line->result.given.values[field] |= 1U << bit;
        }
    }
}

qc_line_modifiers qc_read_modifiers(qc_arena *arena, const qc_subject *subject,
                                    const qc_operation_text *operation, const qc_named_values *roles) {
    reading line = {.arena = arena, .subject = subject};
    for (qc_location source = QC_AT_S0; source <= QC_AT_S2; source++)
        line.sources += qc_text_named(roles, qc_locations[source].name) != NULL;
    for (size_t i = 0; i < operation->modifiers.count; i++)
        read_word(&line, operation->modifiers.items[i]);
    for (qc_location operand = QC_AT_S0; operand <= QC_AT_D0; operand++) {
        const char *text = qc_text_named(roles, qc_locations[operand].name);
        if (text)
            read_operand(&line, text, operand);
    }
    /* Where the operands have no roles, it is not known whose modifiers they carry. */
    if (!roles->count)
        for (size_t i = 0; i < operation->operands.count; i++)
            read_operand(&line, operation->operands.items[i], UINT32_MAX);
    return line.result;
}

bool qc_has_modifiers(const qc_line_modifiers *modifiers) {
    for (qc_location field = 0; field < QC_LOCATION_COUNT; field++)
        if (modifiers->open[field] || modifiers->given.has[field])
            return true;
    return modifiers->unknown != NULL;
}
