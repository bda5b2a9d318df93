/* A text in which some line has a listing's encoding column is a listing, and only those columns are read.
 * Any other text is all hex, apart from separators, comments, an address before a colon, and the column of
 * characters that xxd adds. */
#include "asm/hex.h"

#include <ctype.h>
#include <string.h>

#include "base/encoding.h"

#define DIGITS "0123456789abcdefABCDEF"
#define SEPARATORS " \t\r,[]{}()\"'\\"
#define NO_BREAK_SPACE "\u00a0"

typedef struct {
    qc_arena *arena;
    const qc_source *source;
    qc_hex *hex;
    qc_diagnostics *diagnostics;
} reader;

typedef struct {
    const char *start, *end;
} span;

static bool refuse(const reader *r, span token, const char *why) {
    qc_place place = {r->source, (uint32_t)(token.start - r->source->text),
                      (uint32_t)(token.end - token.start)};
    return qc_error_at(r->diagnostics, place, "%s", why);
}

static uint8_t digit_value(char digit) {
    return (uint8_t)(digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10);
}

/* Adds a number of `count` digits as `size` bytes, the least significant first. */
static void add_number(const reader *r, const char *digits, size_t count, size_t size) {
    for (size_t i = 0; i < size; i++) {
        uint8_t low = 2 * i < count ? digit_value(digits[count - 1 - 2 * i]) : 0;
        uint8_t high = 2 * i + 1 < count ? digit_value(digits[count - 2 - 2 * i]) : 0;
        QC_PUSH(r->arena, &r->hex->bytes, (uint8_t)(high << 4 | low));
    }
}

static bool read_token(const reader *r, span token, qc_hex_order order) {
    const char *digits = token.start;
    bool prefixed = digits[0] == '0' && (digits[1] | 0x20) == 'x';
    digits += prefixed ? 2 : digits[0] == 'x'; /* as in \x7e */
    size_t count = strspn(digits, DIGITS);
    const char *stray = digits + count;
    if (stray < token.end && (unsigned char)*stray >= 0x80)
        return refuse(r, token,
                      qc_format(r->arena, "the character U+%04X is not hex", qc_take_character(&stray)));
    if (count == 0 || stray != token.end)
        return refuse(r, token, "this is not hex");
    bool after_words = r->hex->bytes.count % 4 == 0;
    if (count <= 2) {
        add_number(r, digits, count, order == QC_HEX_WORDS ? 4 : 1);
    } else if (prefixed && (count <= 8 || count % 8 == 0) && order != QC_HEX_BYTES) {
        if (!after_words || (count <= 4 && order != QC_HEX_WORDS))
            return refuse(r, token, "this is ambiguous: write a byte with two digits, and a word with eight");
        add_number(r, digits, count, (count + 7) / 8 * 4);
    } else if (order == QC_HEX_BYTES ? count % 2 : count % 8) {
        return refuse(r, token, "this is ambiguous: its digits make no whole number of 32-bit words");
    } else {
        size_t group = order == QC_HEX_WORDS || (order == QC_HEX_USUAL && count == 8) ? 8 : 2;
        if (group == 8 && !after_words)
            return refuse(r, token, "this is ambiguous: the bytes before this word make no whole word");
        *(count == 8 ? &r->hex->has_bare_word : &r->hex->has_long_run) |= order == QC_HEX_USUAL;
        for (size_t i = 0; i < count; i += group)
            add_number(r, digits + i, group, group / 2);
    }
    return true;
}

static const char *find(span line, const char *text) {
    return memmem(line.start, (size_t)(line.end - line.start), text, strlen(text));
}

static span before(span line, const char *mark) {
    const char *end = find(line, mark);
    return (span){line.start, end ? end : line.end};
}

static const char *skip_separators(const char *at) {
    at += strspn(at, SEPARATORS);
    while (qc_starts_with(at, NO_BREAK_SPACE)) {
        at += strlen(NO_BREAK_SPACE);
        at += strspn(at, SEPARATORS);
    }
    return at;
}

static bool read_tokens(const reader *r, span text, qc_hex_order order) {
    for (const char *at = text.start; (at = skip_separators(at)) < text.end;) {
        span token = {at, at};
        while (token.end < text.end && skip_separators(token.end) == token.end)
            token.end++;
        if (!read_token(r, token, order))
            return false;
        at = token.end;
    }
    return true;
}

/* What follows "ADDRESS:", or NULL. */
static const char *after_address(const char *text) {
    text += strspn(text, " \t");
    text += qc_starts_with(text, "0x") ? 2 : 0;
    size_t count = strspn(text, DIGITS);
    return count && text[count] == ':' ? text + count + 1 : NULL;
}

/* llvm-mc's "encoding: [BYTES]", or llvm-objdump's "// ADDRESS: WORDS <LABEL>". Its start is NULL if absent.
 */
static span listing_column(span line) {
    const char *start = find(line, "encoding: [");
    if (start)
        return before((span){start + strlen("encoding: ["), line.end}, "]");
    start = find(line, "//");
    return (start = start ? after_address(start + 2) : NULL)
               ? before(before((span){start, line.end}, "<"), ";")
               : (span){0};
}

static span without_spaces(span text) {
    while (text.start < text.end && *text.start == ' ')
        text.start++;
    while (text.start < text.end && text.end[-1] == ' ')
        text.end--;
    return text;
}

/* Whether a column of characters is the one that xxd prints for some groups of digits. */
static bool spells(span column, span groups, bool are_words) {
    enum { MOST_BYTES = 256 };
    char characters[MOST_BYTES] = {0};
    size_t count = 0;
    for (const char *at = groups.start; (at += *at == ' ') < groups.end; at += 2, count++) {
        if (count == MOST_BYTES || !isxdigit((unsigned char)at[0]) || !isxdigit((unsigned char)at[1]))
            return false;
        int byte = digit_value(at[0]) << 4 | digit_value(at[1]);
        characters[are_words ? count ^ 3 : count] = (char)(byte >= ' ' && byte <= '~' ? byte : '.');
    }
    span expected = without_spaces((span){characters, characters + count});
    size_t length = (size_t)(column.end - column.start);
    return length == (size_t)(expected.end - expected.start) &&
           memcmp(column.start, expected.start, length) == 0;
}

/* The groups of a line of xxd, "ADDRESS: GROUPS  CHARACTERS". Its start is NULL for any other line. */
static span dump_column(span line) {
    const char *start = after_address(line.start);
    if (!start)
        return (span){0};
    span groups = before((span){start, line.end}, "  ");
    span column = without_spaces((span){groups.end, line.end});
    bool is_dump =
        column.start < column.end && (spells(column, groups, false) || spells(column, groups, true));
    return is_dump ? groups : (span){0};
}

/* xxd writes bytes in memory order, but `xxd -e` writes words, in groups that look like those of `xxd -g4`.
 */
static bool read_dump(const reader *r, span groups, qc_hex_order order) {
    span first = before(without_spaces(groups), " ");
    if (order == QC_HEX_USUAL && first.end - first.start == 8)
        return refuse(r, first,
                      "this is ambiguous: give --bytes for the output of xxd -g4, or --words for xxd -e");
    return read_tokens(r, groups, order == QC_HEX_USUAL ? QC_HEX_BYTES : order);
}

static span line_at(const char *text) {
    return (span){text, text + strcspn(text, "\n")};
}

static const char *next_line(span line) {
    return line.end + (*line.end == '\n');
}

bool qc_read_hex(qc_arena *arena, const qc_source *source, qc_hex_order order, qc_hex *hex,
                 qc_diagnostics *diagnostics) {
    const reader r = {arena, source, hex, diagnostics};
    *hex = (qc_hex){0};
    bool is_listing = false;
    for (const char *at = source->text; *at && !is_listing; at = next_line(line_at(at)))
        is_listing = listing_column(line_at(at)).start != NULL;
    for (const char *at = source->text; *at; at = next_line(line_at(at))) {
        span code = line_at(at), groups = dump_column(code);
        if (groups.start && !is_listing) {
            if (!read_dump(&r, groups, order))
                return false;
            continue;
        }
        if (is_listing) {
            code = listing_column(code);
        } else {
            code = before(before(before(code, "//"), "#"), ";");
            const char *start = after_address(code.start);
            code.start = start ? start : code.start;
        }
        if (code.start && !read_tokens(&r, code, is_listing ? QC_HEX_USUAL : order))
            return false;
    }
    hex->has_bare_word &= !is_listing;
    return hex->bytes.count || qc_error_in(diagnostics, source->path, 0, "there is no hex to decode");
}
