#include "eval/vectors.h"

#include <jansson.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "eval/number.h"

/* A text that reads back as the same double, and has a point or an exponent. */
static const char *real_text(qc_arena *arena, double real) {
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return qc_float_text(arena, (qc_type){QC_TYPE_FLOAT, 64, 52, 0}, bits);
}

/* Returns the name whose value is neither a string nor a number, or NULL. */
static const char *read_values(qc_arena *arena, json_t *object, qc_named_values *values,
                               qc_named_values *numbers) {
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value) {
        const char *text = json_is_string(value) ? qc_string(arena, json_string_value(value))
                           : json_is_integer(value)
                               ? qc_format(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value))
                           : json_is_real(value) ? real_text(arena, json_real_value(value))
                                                 : NULL;
        if (!text)
            return qc_string(arena, name);
        const qc_named_value named = {qc_string(arena, name), text};
        QC_PUSH(arena, values, named);
        if (json_is_number(value))
            QC_PUSH(arena, numbers, named);
    }
    return NULL;
}

/* Returns what is wrong with a row, or NULL. */
static const char *read_row(qc_arena *arena, json_t *row, qc_vector *vector) {
    json_t *objects[3] = {0};
    double ulp = 0; /* a table that was saved as JSON writes 1 as 1.0 */
    json_error_t error;
    if (json_unpack_ex(row, &error, 0, "{s?s ss s?o so s?o s?F}", "isa", &vector->isa, "op", &vector->op,
                       "in", &objects[0], "want", &objects[1], "mask", &objects[2], "ulp", &ulp) != 0)
        return qc_format(
            arena, "a row needs \"op\" and \"want\", and may have \"isa\", \"in\", \"mask\" and \"ulp\": %s",
            error.text);
    vector->isa = vector->isa ? qc_string(arena, vector->isa) : NULL;
    vector->op = qc_string(arena, vector->op);
    if (ulp < 0 || ulp > 0x1p63 || ulp != (double)(uint64_t)ulp)
        return "\"ulp\" is negative, or not a whole number";
    vector->ulp = (uint64_t)ulp;
    qc_named_values *lists[] = {&vector->inputs, &vector->wanted, &vector->masks};
    for (size_t i = 0; i < QC_COUNT(lists); i++) {
        if (objects[i] && !json_is_object(objects[i]))
            return "\"in\", \"want\" and \"mask\" are objects of names and values";
        qc_named_values ignored = {0};
        qc_named_values *numbers = lists[i] == &vector->masks ? &ignored : &vector->numbers;
        const char *bad = read_values(arena, objects[i], lists[i], numbers);
        if (bad)
            return qc_format(arena, "the value of '%s' is neither a string nor a number", bad);
    }
    return vector->wanted.count ? NULL : "\"want\" is empty, so the row checks nothing";
}

bool qc_vectors_read(qc_arena *arena, const char *path, const char *encoding, qc_vectors *vectors,
                     qc_diagnostics *diagnostics) {
    const char *text = qc_read_encoded_text(arena, path, encoding, diagnostics);
    size_t before = vectors->count;
    for (unsigned line = 1; text && *text; line++) {
        size_t length = strcspn(text, "\n");
        if (strspn(text, " \t") < length) {
            json_error_t error;
            json_t *row = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);
            qc_vector vector = {.line = line};
            const char *problem =
                row ? read_row(arena, row, &vector)
                    : qc_format(arena, "not JSON, at column %d: %s (each row takes one line)", error.column,
                                error.text);
            json_decref(row);
            if (problem)
                return qc_error_in(diagnostics, path, line, "%s", problem);
            QC_PUSH(arena, vectors, vector);
        }
        text += length + (text[length] != '\0');
    }
    return text &&
           (vectors->count > before || qc_error_in(diagnostics, path, 0, "the file holds no vectors"));
}

/* Whether two floats are within a distance. A NaN is near nothing. */
static bool is_near(qc_type type, const qc_number_bits *a, const qc_number_bits *b, uint64_t ulp) {
    int64_t places[2];
    if (type.width < 16 || type.width > 64)
        return false;
    for (unsigned i = 0; i < 2; i++) {
        const uint32_t *words = (i ? b : a)->words;
        uint64_t bits = (uint64_t)words[1] << 32 | words[0], magnitude = bits & qc_mask(type.width - 1U);
        if (magnitude > (qc_mask(type.width - 1U) & ~qc_mask(type.fraction)))
            return false;
        places[i] = bits >> (type.width - 1) & 1 ? -(int64_t)magnitude : (int64_t)magnitude;
    }
    bool rest_equal = type.width != 16 || a->words[0] >> 16 == b->words[0] >> 16;
    size_t skipped = (type.width + 31U) / 32;
    uint64_t distance = places[0] > places[1] ? (uint64_t)places[0] - (uint64_t)places[1]
                                              : (uint64_t)places[1] - (uint64_t)places[0];
    return rest_equal && distance <= ulp &&
           memcmp(a->words + skipped, b->words + skipped, sizeof a->words - skipped * sizeof a->words[0]) ==
               0;
}

/* JSON has one kind of number, and its writers turn 2.0 into 2 and back. A row that fails may therefore only
 * have been misread. It is refused if one of its numbers probably meant something else. */
static bool explain_numbers(const qc_vector *vector, const qc_state *state, qc_text *differences,
                            qc_diagnostics *diagnostics) {
    const char *remark = "";
    for (size_t i = 0; i < vector->numbers.count; i++) {
        const char *name = vector->numbers.items[i].name, *value = vector->numbers.items[i].value;
        qc_type type = qc_state_notation_type(state, name);
        qc_number_bits whole;
        if (qc_read_integer(value, 64, &whole) != QC_NUMBER_OK || qc_number_width(&whole) == 0)
            continue;
        bool is_real = qc_number_form_of(value) == QC_FORM_REAL;
        if (qc_is_unlikely_as_bits(value, type) || (is_real && type.kind == QC_TYPE_BITS))
            return qc_error(
                diagnostics,
                "the JSON number %s is ambiguous for %s: it may be a float or the register's bits. "
                "Write a string, with a point for a float or in hex for bits",
                value, name);
        if (!is_real && qc_type_is_float(type))
            remark =
                qc_format(state->arena, " (%s=%s was read as bits; the float is %s.0)", name, value, value);
    }
    qc_text_add(differences, remark);
    return true;
}

const char *qc_vector_mismatch(const qc_vector *vector, const qc_state *state, qc_diagnostics *diagnostics) {
    qc_text differences = {.arena = state->arena};
    for (size_t i = 0; i < vector->wanted.count; i++) {
        const qc_named_value *wanted = &vector->wanted.items[i];
        qc_state_value found;
        if (!qc_state_get(state, wanted->name, &found, diagnostics))
            return NULL;
        qc_type type = qc_state_notation_type(state, wanted->name);
        unsigned width = found.width;
        qc_number_bits want, got = *found.bits, mask;
        memset(&mask, 0xff, sizeof mask);
        const char *problem = qc_number_read(wanted->value, type, width, &want);
        for (size_t j = 0; j < vector->masks.count && !problem; j++)
            if (strcasecmp(vector->masks.items[j].name, wanted->name) == 0)
                problem = qc_number_read(vector->masks.items[j].value,
                                         qc_integer_type(QC_TYPE_UNSIGNED, width), width, &mask);
        if (problem) {
            qc_error(diagnostics, "the wanted value or mask of %s: %s", wanted->name, problem);
            return NULL;
        }
        for (size_t j = 0; j < QC_COUNT(mask.words); j++) {
            want.words[j] &= mask.words[j];
            got.words[j] &= mask.words[j];
        }
        bool tolerant = vector->ulp && strcasecmp(wanted->name, "D0") == 0 && qc_type_is_float(type);
        if (memcmp(&want, &got, sizeof want) != 0 && !(tolerant && is_near(type, &want, &got, vector->ulp)))
            qc_text_format(&differences, "%s%s is %s, not %s", differences.length ? "; " : "", wanted->name,
                           qc_value_hex(state->arena, &found), wanted->value);
    }
    if (differences.length && !explain_numbers(vector, state, &differences, diagnostics))
        return NULL;
    return qc_text_string(&differences);
}
