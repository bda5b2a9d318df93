/* Styles are the eight ANSI colours, which follow the terminal's own theme. */
#include "report/style.h"

#include <stdlib.h>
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

void qc_add_styled(qc_text *out, bool colour, qc_style style, const char *text) {
    static const char *const codes[] = {
        [QC_STYLE_STRONG] = "1",   [QC_STYLE_GOOD] = "32",    [QC_STYLE_BAD] = "1;31",
        [QC_STYLE_WARNING] = "33", [QC_STYLE_KEYWORD] = "35", [QC_STYLE_TYPE] = "36",
        [QC_STYLE_LITERAL] = "33", [QC_STYLE_CALL] = "34",    [QC_STYLE_COMMENT] = "2"};
    colour &= style != QC_STYLE_PLAIN;
    if (colour)
        qc_text_format(out, "\033[%sm", codes[style]);
    qc_add_harmless(out, text);
    if (colour)
        qc_text_add(out, "\033[0m");
}
