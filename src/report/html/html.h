/* What every HTML page shares: escaping, the frame of the page, and the totals and search box that filter it
 * (page.js). Markup comes only from format strings, so no text from a manual or a file can become markup. */
#ifndef QC_REPORT_HTML_HTML_H
#define QC_REPORT_HTML_HTML_H

#include "eval/name.h"

/* Appends markup. It knows %s, %u and %zu. Each %s is escaped, for text or a quoted attribute; NULL is "". */
void qc_html(qc_text *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A name as one part of a path, or as an anchor. It needs no quoting in an address, is never "", "." or "..",
 * and no two names share one. */
const char *qc_html_slug(qc_arena *arena, const char *name);

/* `root` leads from a page to the top of its site, as "" or "../". Where it is NULL the page stands alone,
 * and holds its own style and script. */
void qc_html_begin(qc_text *out, const char *title, const char *root);
void qc_html_end(qc_text *out, const char *root);
/* The style sheet and the script. */
const char *qc_html_style(void);
const char *qc_html_script(qc_arena *arena);

/* A kind of item. Items have their tags in `data-tags`. */
typedef struct {
    const char *tag; /* also names its colour, and the anchor of its group */
    const char *name;
    const char *meaning;
    size_t count;
} qc_html_kind;

/* The shares of kinds that do not overlap, as one bar. */
void qc_html_bar(qc_text *out, const qc_html_kind *kinds, size_t count);
/* A tile for each kind, which links to `anchor` or else to its group, and then the search box. */
void qc_html_filters(qc_text *out, const qc_html_kind *kinds, size_t count, const char *anchor,
                     const char *hint);
/* Opens the <section> for the items of a kind. */
void qc_html_group(qc_text *out, const qc_html_kind *kind);
/* An item that folds: its summary goes between the first two calls, and its details before the third. A
 * search finds its summary and its `words`. */
void qc_html_item(qc_text *out, const char *tags, const char *words);
void qc_html_item_details(qc_text *out, const char *name);
void qc_html_item_end(qc_text *out);

/* An instruction's name. With a root it links to a path of the site. */
void qc_html_name(qc_text *out, const char *name, const char *root, const char *path);
void qc_html_badge(qc_text *out, const char *tag, const char *text);
/* A term and its description, inside a <dl>; nothing if the description is NULL or "". */
void qc_html_fact(qc_text *out, const char *term, const char *description);
/* Likewise for registers and their values. `floats` gives some of them as numbers. Either may be NULL. */
void qc_html_values(qc_text *out, const char *term, const qc_named_values *values,
                    const qc_named_values *floats);
void qc_html_value(qc_text *out, const char *bits, const char *floats);

#endif
