/* The scanner has checked a literal's shape, so what is left is its range. Floats are rounded once, straight
 * to their own format. */
#include "parse/literal.h"

#include <stdint.h>
#include <string.h>

#include "base/number.h"

enum { LONGEST_NUMBER = 2048, WIDEST_WORDS = QC_WIDEST_TYPE / 64 };

/* The N of a leading N', or UINT_MAX if it is too large. Moves *text past the apostrophe. */
static unsigned read_width(const char **text) {
    unsigned width;
    qc_take_decimal(text, QC_WIDEST_TYPE, &width);
    ++*text;
    return width;
}

/* `width` is 0 where the literal gives none. */
static const char *read_integer(qc_arena *arena, const char *text, unsigned width, qc_expression *number) {
    bool hex = text[0] == '0' && (text[1] | ' ') == 'x';
    uint64_t words[WIDEST_WORDS + 1];
    unsigned bits = qc_take_wide_number(&text, words, QC_COUNT(words));
    bool is_unsigned = strpbrk(text, "uU"), is_long = strpbrk(text, "lL");
    if (width && is_long)
        return "a number has a width or the suffix LL, not both";
    if (!width && bits > 64)
        return "this number needs more than 64 bits; give it a width, as in 128'1";
    if (!width) {
        width = is_long || bits > (hex || is_unsigned ? 32U : 31U) ? 64 : 32;
        is_unsigned = is_unsigned || (bits == 64 && !is_long);
    }
    if (bits > width)
        return qc_format(arena, "this number does not fit in %u bit%s", width, width == 1 ? "" : "s");
    number->number.type = qc_integer_type(is_unsigned ? QC_TYPE_UNSIGNED : QC_TYPE_SIGNED, width);
    number->number.words =
        memcpy(QC_NEW_ARRAY(arena, uint64_t, (width + 63) / 64), words, (bits + 63) / 64 * sizeof *words);
    return NULL;
}

static const char *read_float(qc_arena *arena, const char *text, unsigned width, qc_expression *number) {
    bool single = (text[strlen(text) - 1] | ' ') == 'f';
    if (single && width && width != 32)
        return "the suffix F means 32 bits, which is not this number's width";
    if (!qc_type_from_cast(width ? width : single ? 32 : 64, "F", &number->number.type))
        return "a float has 16, 32 or 64 bits";
    uint64_t bits;
    qc_float_shape format = {number->number.type.width, number->number.type.fraction};
    if (qc_read_float(text, format, &bits) == QC_NUMBER_TOO_LARGE)
        return qc_format(arena, "this number is too large for %s", qc_type_name(arena, number->number.type));
    number->number.words = qc_copy(arena, &bits, sizeof bits);
    return NULL;
}

static const char *check_width(qc_arena *arena, unsigned width) {
    return width && width <= QC_WIDEST_TYPE
               ? NULL
               : qc_format(arena, "a width must be from 1 to %d bits", QC_WIDEST_TYPE);
}

const char *qc_read_number(qc_arena *arena, const qc_token *token, qc_expression *number) {
    if (token->length > LONGEST_NUMBER)
        return qc_format(arena, "a number may have at most %d characters", LONGEST_NUMBER);
    const char *text = number->number.spelling = qc_substring(arena, token->text, token->length);
    unsigned width = 0;
    if (strchr(text, '\'')) {
        width = read_width(&text);
        const char *fault = check_width(arena, width);
        if (fault)
            return fault;
    }
    return (token->kind == QC_TOKEN_FLOAT ? read_float : read_integer)(arena, text, width, number);
}

const char *qc_read_type(qc_arena *arena, const char *spelling, qc_type *type) {
    const char *letters = spelling;
    unsigned width = read_width(&letters);
    const char *fault = check_width(arena, width);
    if (fault || qc_type_from_cast(width, qc_upper_case(arena, letters), type))
        return fault;
    return qc_format(arena, "%.40s is not a type; there are N'B, N'U, N'I, 16'F, 32'F, 64'F and 16'BF",
                     spelling);
}
