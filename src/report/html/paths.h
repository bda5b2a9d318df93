/* Where the pages of a site are, from its top. Each path is also an address. */
#ifndef QC_REPORT_HTML_PATHS_H
#define QC_REPORT_HTML_PATHS_H

#include "isa/isa.h"
#include "report/html/html.h"

static inline const char *qc_instruction_path(qc_arena *arena, const qc_isa *isa, const char *name) {
    return qc_format(arena, "isa/%s/%s.html", qc_html_slug(arena, isa->name), qc_html_slug(arena, name));
}

static inline const char *qc_diff_path(qc_arena *arena, const qc_isa *a, const qc_isa *b) {
    return qc_format(arena, "diff/%s+%s.html", qc_html_slug(arena, a->name), qc_html_slug(arena, b->name));
}

static inline const char *qc_errata_path(qc_arena *arena, const qc_isa *isa) {
    return qc_format(arena, "errata/%s.html", qc_html_slug(arena, isa->name));
}

#endif
