/* Pseudocode in HTML: highlighted, with numbered lines, and with marks on tokens and lines. */
#ifndef QC_REPORT_HTML_LISTING_H
#define QC_REPORT_HTML_LISTING_H

#include "base/text.h"

typedef struct {
    const char *text;
    qc_strings lines;
    bool *changed; /* by byte */
    bool *marked;  /* by line, from 0 */
} qc_listing;

/* The text need not parse. */
qc_listing qc_listing_of(qc_arena *arena, const char *text);
/* Marks the tokens of each that the other lacks. Comments and layout do not count. */
void qc_mark_changes(qc_arena *arena, qc_listing *a, qc_listing *b);
/* Marks the lines of a statement, if it does start on this line. It has a space for each line break. */
void qc_mark_statement(qc_listing *listing, size_t line, const char *statement);
void qc_html_listing(qc_text *out, const qc_listing *listing);

#endif
