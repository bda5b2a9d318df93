/* Pseudocode as pieces with styles. It need not parse. */
#ifndef QC_REPORT_HIGHLIGHT_H
#define QC_REPORT_HIGHLIGHT_H

#include "report/style.h"

typedef struct {
    qc_style style;
    const char *text;
} qc_styled_text;
typedef QC_LIST(qc_styled_text) qc_styled_texts;

/* The pieces, joined, are the text. */
qc_styled_texts qc_highlight(qc_arena *arena, const char *text);

#endif
