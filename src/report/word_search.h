/* Finding instructions by words, or by a line of assembly: for `search`, `browse` and the site. A browser
 * cannot call this, so html/search.js ranks by the same rules, and tests/cli/test_search.py compares the two.
 */
#ifndef QC_REPORT_WORD_SEARCH_H
#define QC_REPORT_WORD_SEARCH_H

#include "report/search.h"

typedef struct {
    const qc_entry *entry;
    const char *words; /* of the entry's description */
} qc_indexed_text;

/* A name, in all the ISAs that have it. */
typedef struct {
    const char *name;
    qc_strings mnemonics; /* what assembly calls it, without suffixes */
    qc_strings isas;
    QC_LIST(qc_indexed_text) descriptions; /* those that differ */
} qc_indexed;

/* In the order of the manuals. */
typedef QC_LIST(qc_indexed *) qc_word_index;

/* Of a set's members, in its arena. One that cannot be read is reported and left out. */
qc_word_index qc_index_words(qc_isa_set *isas, qc_diagnostics *diagnostics);
/* The best first. The order does not depend on that of the ISAs. */
qc_matches qc_search_words(qc_arena *arena, const qc_word_index *index, const char *text);

#endif
