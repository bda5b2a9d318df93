/* Text for a terminal. Text from a manual or a file goes through here, so that it cannot act on the terminal.
 */
#ifndef QC_REPORT_STYLE_H
#define QC_REPORT_STYLE_H

#include <stdint.h>

#include "base/text.h"

typedef enum {
    QC_STYLE_PLAIN,
    QC_STYLE_STRONG,
    QC_STYLE_GOOD,
    QC_STYLE_BAD,
    QC_STYLE_WARNING,
    QC_STYLE_KEYWORD,
    QC_STYLE_TYPE,
    QC_STYLE_LITERAL,
    QC_STYLE_CALL,
    QC_STYLE_COMMENT,
} qc_style;

/* Whether a file descriptor is a terminal, and neither NO_COLOR nor TERM=dumb forbids colour. */
bool qc_wants_colour(int descriptor);
/* Appends text as qc_add_harmless does, in a style if `colour` is set. */
void qc_add_styled(qc_text *out, bool colour, qc_style style, const char *text);
/* For a screen that draws such text itself: takes the start or the end of a style, if the text has one next.
 */
bool qc_take_style(const char **text, qc_style *style);
/* Appends text with U+FFFD for each byte that is not UTF-8, and each control character but tab and newline.
 */
void qc_add_harmless(qc_text *out, const char *text);
/* Takes one character from a text that has not ended, with the same replacement. */
uint32_t qc_next_character(const char **text);

#endif
