/* A static reference for several ISAs (docs/site.md). It renders what it is given, and proves nothing. */
#ifndef QC_REPORT_HTML_SITE_H
#define QC_REPORT_HTML_SITE_H

#include "report/html/diff_page.h"
#include "report/html/errata_page.h"
#include "report/html/folder.h"
#include "report/reference.h"

/* How an ISA's instructions fare in one other ISA. */
typedef struct {
    const qc_diff_report *report; /* or NULL */
    qc_counterparts counterparts;
} qc_site_relation;

typedef struct {
    qc_lazy_isa *member;         /* open */
    const qc_errata *errata;     /* NULL if they were not looked for */
    qc_site_relation *relations; /* with each of the site's ISAs; qc_site_pages fills them in */
} qc_site_isa;

typedef struct {
    qc_isa_set *isa_set;
    QC_LIST(qc_site_isa) isas;     /* with distinct names */
    QC_LIST(qc_diff_report) diffs; /* with each, that of the other direction */
    void (*progress)(const char *stage, size_t done, size_t total);
} qc_web_site;

/* Every file, in the arena of the set of ISAs. */
qc_site_files qc_site_pages(qc_web_site *site, qc_diagnostics *diagnostics);

/* For the pages themselves. ISAs are given by their places in the site. */
qc_counterpart qc_site_counterpart(const qc_web_site *site, size_t from, size_t to, const char *name);
qc_errata_report qc_site_errata(const qc_web_site *site, size_t place);
void qc_html_index(qc_text *out, const qc_web_site *site, qc_diagnostics *diagnostics);
void qc_html_instruction(qc_text *out, const qc_web_site *site, size_t place, const qc_entry *entry);

#endif
