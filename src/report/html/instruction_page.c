/* An instruction's page is its reference (report/reference.h) in one more markup. Only what plain text cannot
 * give is written here: diagrams to scale, and links. */
#include <string.h>

#include "report/html/listing.h"
#include "report/html/paths.h"
#include "report/html/site.h"

static const char root[] = "../../";

static void html_title(qc_page *page, const char *name, const char *summary) {
    qc_html(page->out, "<h1>%s</h1>\n<p class=\"lead\">%s</p>\n", name, summary);
}

static void html_heading(qc_page *page, const char *text) {
    qc_html(page->out, "<h2>%s</h2>\n", text);
}

static void html_paragraph(qc_page *page, const char *text) {
    qc_html(page->out, "<p>%s</p>\n", text);
}

static void html_item(qc_page *page, const char *label, const char *text) {
    qc_html(page->out, "<dl><dt>%s</dt><dd>%s</dd></dl>\n", label, text);
}

static void html_block(qc_page *page, const char *text, bool is_pseudocode) {
    qc_listing listing = qc_listing_of(page->out->arena, text);
    if (is_pseudocode)
        qc_html_listing(page->out, &listing);
    else
        qc_html(page->out, "<pre>%s</pre>\n", listing.text);
}

static const qc_markup html_markup = {html_title, html_heading, html_paragraph, html_item, html_block};

/* A label stands upright where it is too long for its bits: always, or only in a narrow window. */
static void write_cell(qc_text *out, const qc_cell *cell) {
    enum { LETTERS_IN_A_WIDE_BIT = 3 };
    unsigned bits = cell->high - cell->low + 1;
    size_t letters = strlen(cell->name) > strlen(cell->value) ? strlen(cell->name) : strlen(cell->value);
    const char *fit = letters > bits * LETTERS_IN_A_WIDE_BIT ? " upright"
                      : letters * 2 > bits * 3               ? " tight"
                                                             : "";
    qc_html(out, "<div class=\"cell%s%s\" style=\"--bits:%u\"><small><span>%u</span> ",
            *cell->value  ? " fixed"
            : *cell->name ? ""
                          : " unused",
            fit, bits, cell->high);
    if (bits > 1)
        qc_html(out, "<span>%u</span>", cell->low);
    qc_html(out, *cell->value ? "</small> <span><span>%s <b>%s</b>" : "</small> <span><span>%s%s", cell->name,
            cell->value);
    qc_html(out, "</span></span></div>");
}

static void write_diagram(qc_text *out, const qc_diagram *diagram) {
    qc_html(out, "<figure class=\"diagram\"><figcaption><b>%s</b> opcode %u</figcaption>", diagram->format,
            diagram->opcode);
    for (size_t i = 0; i < diagram->cells.count; i++) {
        const qc_cell *cell = &diagram->cells.items[i];
        qc_html(out, cell->high % 32 == 31 ? "<div class=\"word\">" : " ");
        write_cell(out, cell);
        qc_html(out, cell->low % 32 == 0 ? "</div>" : "");
    }
    qc_html(out, "</figure>\n");
}

static void write_counterpart(qc_text *out, const qc_web_site *site, size_t from, size_t to,
                              const char *name) {
    const qc_isa *isa = site->isas.items[to].member->isa;
    const qc_diff_report *report = site->isas.items[from].relations[to].report;
    qc_counterpart other = qc_site_counterpart(site, from, to, name);
    qc_html(out, "<dt>%s</dt><dd>", isa->name);
    if (!other.name) {
        qc_html(out, "%s</dd>\n", qc_counterpart_text(out->arena, &other));
        return;
    }
    qc_html_name(out, other.name, root, qc_instruction_path(out->arena, isa, other.name));
    qc_html(out, " ");
    qc_html_badge(out, other.judged ? qc_outcome_kind(other.outcome).tag : "",
                  other.judged ? qc_outcome_kind(other.outcome).name : "Not compared");
    if (report)
        qc_html(out, "<a href=\"%s%s#%s\">Compare</a>", root,
                qc_diff_path(out->arena, report->isas[0], report->isas[1]), qc_html_slug(out->arena, name));
    qc_html(out, "<small>%s</small></dd>\n", qc_counterpart_details(out->arena, &other));
}

void qc_html_instruction(qc_text *out, const qc_web_site *site, size_t place, const qc_entry *entry) {
    qc_lazy_isa *member = site->isas.items[place].member;
    qc_reference *reference =
        qc_reference_of(out->arena, site->isa_set, member, qc_subject_of(out->arena, member->isa, entry));
    const qc_diagrams diagrams = reference->diagrams;
    reference->diagrams.count = 0;
    qc_html_begin(out, qc_format(out->arena, "%s in %s", entry->name, member->isa->name), root);
    qc_html(out, "<article>\n");
    reference->errata.count = 0; /* the page gives them in full below */
    qc_write_reference(reference, &(qc_page){.markup = &html_markup, .out = out});
    const qc_errata_report errata = qc_site_errata(site, place);
    if (errata.errata)
        qc_html_errata_of(out, &errata, entry->name, root);
    qc_html(out, "<h2>Encoding</h2>\n");
    for (size_t i = 0; i < diagrams.count; i++)
        write_diagram(out, &diagrams.items[i]);
    qc_html(out, site->isas.count > 1 ? "<h2>In other ISAs</h2>\n<dl id=\"others\">" : "");
    for (size_t other = 0; other < site->isas.count; other++)
        if (other != place)
            write_counterpart(out, site, place, other, entry->name);
    qc_html(out, site->isas.count > 1 ? "</dl></article>\n" : "</article>\n");
    qc_html_end(out, root);
}
