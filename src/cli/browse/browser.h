/* What `qcode browse` shows, and what its keys do to that. Nothing here touches the terminal. */
#ifndef QC_CLI_BROWSE_BROWSER_H
#define QC_CLI_BROWSE_BROWSER_H

#include "report/word_search.h"

enum { QC_LONGEST_QUERY = 1000 /* bytes */ };

/* An ISA that a page can be of. */
typedef struct {
    qc_lazy_isa *member;
    const char *op; /* the chosen hit's counterpart there, or NULL */
} qc_tab;

typedef struct {
    qc_isa_set *isas;
    qc_word_index index;
    char query[QC_LONGEST_QUERY + 1];
    qc_arena *hits_arena;
    qc_matches hits; /* all instructions, while the query is blank */
    size_t chosen;
    QC_LIST(qc_tab) tabs; /* the ISAs that are searched, and then the others of the library */
    size_t shown;         /* a tab that has an `op`, if there is a hit */
    size_t preferred;     /* the tab that the user last went to, or SIZE_MAX */
    bool shows_errata;
    bool is_reading; /* the page has the whole screen */
    size_t scroll;   /* the page's first row in view */
} qc_browser;

/* `searched` has the ISAs to search, and `library` those to look for counterparts in. */
qc_browser *qc_browser_new(qc_isa_set *searched, qc_isa_set *library, qc_diagnostics *diagnostics);
/* Searches afresh. Returns false, and changes nothing, if the query is too long. */
bool qc_browser_search(qc_browser *browser, const char *query);
/* Moves down the hits by a distance, or up, as far as there are any. */
void qc_browser_choose(qc_browser *browser, long distance);
/* Goes to the counterpart in the next ISA that has one, or in the one before. */
void qc_browser_turn(qc_browser *browser, bool forwards);
/* The page of the chosen hit, or its errata, in the styles of qc_add_styled. Prose is `width` wide. */
const char *qc_browser_page(qc_arena *arena, const qc_browser *browser, unsigned width);

#endif
