/* A page of text in one of several markups. Whatever is given to it stays text: it is never read as markup.
 */
#ifndef QC_REPORT_PAGE_H
#define QC_REPORT_PAGE_H

#include "report/style.h"

typedef struct qc_page qc_page;

typedef struct {
    void (*title)(qc_page *page, const char *name, const char *summary);
    void (*heading)(qc_page *page, const char *text);
    void (*paragraph)(qc_page *page, const char *text); /* of one line */
    void (*item)(qc_page *page, const char *label, const char *text);
    void (*block)(qc_page *page, const char *text, bool is_pseudocode); /* keeps its lines and spaces */
} qc_markup;

struct qc_page {
    const qc_markup *markup;
    qc_text *out;
    bool colour;      /* on a terminal */
    unsigned width;   /* of a pane that the page must fit, or 0 */
    unsigned section; /* of a man page */
};

extern const qc_markup qc_terminal_markup, qc_markdown_markup, qc_man_markup;

/* A paragraph for each line of the text. */
void qc_page_prose(qc_page *page, const char *text);
/* The first sentence of a description, cut at a word if it has more than `longest` bytes. */
const char *qc_first_sentence(qc_arena *arena, const char *text, size_t longest);

#endif
