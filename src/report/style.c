/* Styles are the eight ANSI colours, which follow the terminal's own theme. */
#include "report/style.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/encoding.h"

bool qc_wants_colour(int descriptor) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(descriptor) && !(refusal && *refusal) && !(terminal && qc_equal(terminal, "dumb"));
}

/* The last two ranges reorder the text around them. */
static bool is_control(uint32_t code) {
    return (code < ' ' && code != '\t' && code != '\n') || (code >= 0x7f && code < 0xa0) ||
           (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

uint32_t qc_next_character(const char **text) {
    uint32_t code = qc_take_character(text);
    return is_control(code) ? QC_REPLACEMENT_CHARACTER : code;
}

void qc_add_harmless(qc_text *out, const char *text) {
    while (*text) {
        const char *start = text;
        if (qc_next_character(&text) == QC_REPLACEMENT_CHARACTER)
            qc_text_add(out, "\ufffd");
        else
            qc_text_add_bytes(out, start, (size_t)(text - start));
    }
}

static const char *const codes[] = {[QC_STYLE_PLAIN] = "\033[0m",    [QC_STYLE_STRONG] = "\033[1m",
                                    [QC_STYLE_GOOD] = "\033[32m",    [QC_STYLE_BAD] = "\033[1;31m",
                                    [QC_STYLE_WARNING] = "\033[33m", [QC_STYLE_KEYWORD] = "\033[35m",
                                    [QC_STYLE_TYPE] = "\033[36m",    [QC_STYLE_LITERAL] = "\033[33m",
                                    [QC_STYLE_CALL] = "\033[34m",    [QC_STYLE_COMMENT] = "\033[2m"};

void qc_add_styled(qc_text *out, bool colour, qc_style style, const char *text) {
    colour &= style != QC_STYLE_PLAIN;
    if (colour)
        qc_text_add(out, codes[style]);
    qc_add_harmless(out, text);
    if (colour)
        qc_text_add(out, codes[QC_STYLE_PLAIN]);
}

bool qc_take_style(const char **text, qc_style *style) {
    for (qc_style next = 0; next < QC_COUNT(codes); next++) {
        if (!qc_starts_with(*text, codes[next]))
            continue;
        *text += strlen(codes[next]);
        *style = next;
        return true;
    }
    return false;
}
