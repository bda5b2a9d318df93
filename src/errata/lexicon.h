/* The words and lines that a manual's pseudocode uses. A repair draws on them, so that it reads like the
 * manual, and so that what the manual says elsewhere is tried first. */
#ifndef QC_ERRATA_LEXICON_H
#define QC_ERRATA_LEXICON_H

#include "errata/audit.h"
#include "parse/token.h"

/* Where a token stands. One takes the place only of another in the same role. */
typedef enum {
    QC_WORD_VALUE, /* an operand or a variable */
    QC_WORD_CALLED,
    QC_WORD_MEMBER, /* after a dot */
    QC_WORD_TYPE,
    QC_WORD_KEYWORD,
    QC_WORD_INTEGER,
    QC_WORD_FLOAT,
    QC_WORD_SIGN, /* an operator or punctuation */
    QC_WORD_ROLE_COUNT
} qc_word_role;

typedef struct {
    const char *text;
    qc_word_role role;
    size_t offset, length; /* in the whole text */
    bool assigns;          /* it is = or += or the like */
} qc_word;

/* A line that has more than a comment. */
typedef struct {
    unsigned number;
    size_t start; /* in the whole text, before the indentation */
    QC_LIST(qc_word) words;
    const char *key; /* equal for lines that differ only in layout, a closing semicolon, or .u for .u32 */
} qc_code_line;

typedef struct {
    const qc_subject *subject;
    const char *text; /* the printed one */
    QC_LIST(qc_code_line) lines;
    size_t word_count;
} qc_wording;
typedef QC_LIST(const qc_wording *) qc_wordings;

typedef struct {
    qc_wordings entries;
    qc_strings words[QC_WORD_ROLE_COUNT];
    qc_map uses[QC_WORD_ROLE_COUNT]; /* a word to the size_t that counts it */
    qc_map users;                    /* a line's key to the qc_strings that name the instructions with it */
} qc_lexicon;

/* The name in the manual, which all instances of an entry share along with its text. */
const char *qc_printed_name(const qc_entry *entry);

const qc_wording *qc_wording_of(qc_arena *arena, const qc_subject *subject);
const char *qc_line_key(qc_arena *arena, const qc_word *words, size_t count);
bool qc_has_line(const qc_wording *wording, const char *key);

const qc_lexicon *qc_lexicon_of(qc_arena *arena, const qc_isa *isa);
size_t qc_uses_of(const qc_lexicon *lexicon, qc_word_role role, const char *word);
/* Whether an instruction of another name has a line. */
bool qc_is_line_of_others(const qc_lexicon *lexicon, const char *key, const char *name);
/* The texts that a subject's is most likely to have been like: its printings in the other manuals, and then
 * the few in its own manual that are closest in name and lines. Last comes its core model. */
qc_wordings qc_relatives_of(const qc_audit *audit, const qc_lexicon *lexicon, const qc_wording *own);

#endif
