/* The small edits that might undo an editor's slip in one text. They are made from its words and lines alone,
 * so they do not depend on its dialect, and many give a text that does not even parse. */
#ifndef QC_ERRATA_EDITS_H
#define QC_ERRATA_EDITS_H

#include "errata/lexicon.h"

/* A text with more words gets no edits. */
enum { QC_MOST_EDITED_WORDS = 1500 };

typedef struct {
    size_t offset, length; /* in the whole text */
    const char *text;
} qc_splice;

typedef struct {
    qc_edit_kind kind;
    unsigned line;              /* the first that it changes; or the number that an added line gets */
    QC_LIST(qc_splice) splices; /* in order */
    const qc_subject *source;   /* of a new line, or NULL */
    bool respells;              /* it puts for a word one that is spelt almost alike */
    unsigned cost;              /* lower is smaller or likelier */
    size_t serial;
} qc_edit;
typedef QC_LIST(qc_edit) qc_edits;

/* In the order in which to try them: the likely edits of words, those of lines, and the other edits of words.
 */
typedef struct {
    qc_edits lists[3];
} qc_edit_lists;

/* Edits outside the `suspects` come later. With no suspects, all lines are alike. */
qc_edit_lists qc_edits_of(const qc_audit *audit, const qc_lexicon *lexicon, const qc_line_numbers *suspects);

/* The part of the whole text that starts at an offset, after an edit. */
const char *qc_edited(qc_arena *arena, const qc_edit *edit, const char *part, size_t offset);
/* A unified diff of the subject's printed text. */
const char *qc_patch_of(qc_arena *arena, const qc_subject *subject, const qc_edit *edit);

/* ---- Between the files that make edits ---- */

typedef struct {
    qc_arena *arena;
    const qc_lexicon *lexicon;
    const qc_wording *own;
    qc_wordings relatives;
    bool parses;
} qc_editor;

/* An edit of words that costs no more is likely. */
enum { QC_LIKELY_COST = 55 };

qc_edits qc_word_edits(const qc_editor *editor);
qc_edits qc_line_edits(const qc_editor *editor);

#endif
