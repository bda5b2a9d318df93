/* Text to tree. The source must outlive the tree, whose places point into it. */
#ifndef QC_PARSE_PARSE_H
#define QC_PARSE_PARSE_H

#include "ast/ast.h"

enum { QC_LONGEST_TEXT = 2 << 20 };

/* Each returns NULL, with a diagnostic, if the text is not in the language. */
qc_body *qc_parse(qc_arena *arena, const qc_source *source, qc_diagnostics *diagnostics);
qc_body *qc_parse_in(qc_arena *arena, qc_dialect dialect, const qc_source *source,
                     qc_diagnostics *diagnostics);
qc_expression *qc_parse_expression(qc_arena *arena, const qc_source *source, qc_diagnostics *diagnostics);

/* Whether the print of a tree has the tokens of its source, comments included, and parses to the same
 * tree. If not, a diagnostic says where they part. */
bool qc_round_trips(const qc_source *source, const qc_body *body, qc_diagnostics *diagnostics);

/* The tokens of a text without its comments, joined by single spaces: what a hash of the text covers. */
const char *qc_token_text(qc_arena *arena, const char *text);

/* The manuals set several things in the code font. */
typedef enum {
    QC_NOTATION_PSEUDOCODE, /* also when it has a syntax error */
    QC_NOTATION_FORMULA,
    QC_NOTATION_C,
    QC_NOTATION_ASSEMBLY,
    QC_NOTATION_SKETCH, /* an informal outline, or a table */
    QC_NOTATION_PROSE,
} qc_notation;

qc_notation qc_notation_of(const char *text);
qc_notation qc_notation_in(qc_dialect dialect, const char *text);
const char *qc_notation_name(qc_notation notation);

/* A type as the C dialect names it, such as UD. */
typedef struct {
    const char *name;
    qc_type type;
} qc_named_type;

/* The types that an operand may have, the most usual first. A NULL name ends them. */
extern const qc_named_type qc_named_types[];
/* One of those by its name in any letter case, or NULL. */
const qc_named_type *qc_find_named_type(const char *name);

#endif
