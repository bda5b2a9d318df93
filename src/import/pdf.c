/* Walks the page tree, and sets each page's runs of text out as lines: runs that share a baseline are one
 * line, and distances become columns of spaces, counted from the page's leftmost text. */
#include "import/pdf.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/pdf_content.h"

enum { HEADER_WINDOW = 1024, WIDEST_GAP = 200, PAGE_WORK = 4096 };

/* Distances between baselines, in font sizes. Lines of a paragraph or table are at most 1.6 apart. */
#define SAME_LINE 0.5
#define NEW_PARAGRAPH 1.9

typedef struct {
    qc_pdf pdf;
    qc_arena *arena; /* of the lines, which outlive the rest */
    qc_lines *lines;
    qc_pdf_page page;
    qc_text text;
} reader;

static int compare(double a, double b) {
    return (a > b) - (a < b);
}

static int from_the_left(const void *left, const void *right) {
    const qc_pdf_run *a = left, *b = right;
    return a->left != b->left ? compare(a->left, b->left) : compare((double)a->start, (double)b->start);
}

static int from_the_top(const void *left, const void *right) {
    const qc_pdf_run *a = left, *b = right;
    return a->y != b->y ? compare(b->y, a->y) : from_the_left(left, right);
}

static unsigned to_columns(double distance, const qc_pdf_run *run, double rounding) {
    return (unsigned)fmax(0, fmin(distance / run->column + rounding, WIDEST_GAP));
}

/* Joins a line's runs into `text`, and returns whether it is set in the code font. A few of its characters
 * may come from another font, where the code font lacks them. */
static bool join_runs(const qc_pdf_page *page, const qc_pdf_run *runs, size_t count, qc_text *text) {
    bool has_prose = false;
    text->length = 0;
    for (const qc_pdf_run *run = runs; run < runs + count; run++) {
        double gap = run > runs ? run->left - run[-1].right : 0;
        unsigned spaces = to_columns(gap, run, 0.5);
        for (unsigned i = 0; i < spaces || (!i && gap > run->size * QC_PDF_NARROWEST_SPACE); i++)
            qc_text_add_char(text, ' ');
        qc_text_add_bytes(text, page->text.bytes + run->start, run->length);
        for (size_t i = 0; i < run->length && !run->monospaced; i++)
            has_prose |= (unsigned char)page->text.bytes[run->start + i] < 0x80;
    }
    return runs->monospaced && !has_prose;
}

static void add_lines(reader *in) {
    qc_pdf_run *runs = in->page.runs.items;
    size_t count = in->page.runs.count;
    double margin = INFINITY;
    for (size_t i = 0; i < count; i++)
        margin = fmin(margin, runs[i].left);
    if (count)
        qsort(runs, count, sizeof *runs, from_the_top);
    qc_line line = {0};
    const qc_pdf_run *above = NULL;
    for (size_t start = 0, end; start < count && !in->pdf.failed; start = end) {
        const qc_pdf_run *first = &runs[start];
        for (end = start + 1;
             end < count && first->y - runs[end].y < SAME_LINE * fmax(first->size, runs[end].size);)
            end++;
        qsort(runs + start, end - start, sizeof *runs, from_the_left);
        bool monospaced = join_runs(&in->page, first, end - start, &in->text);
        line.text = qc_text_string(&in->text);
        line.indent = to_columns(first->left - margin, first, 0.25);
        line.starts_page = !above;
        line.after_gap = !above || above->y - first->y > NEW_PARAGRAPH * fmax(above->size, first->size);
        /* A line of prose may hold nothing but inline code, but it is not indented and set apart as a box is.
         */
        line.code = monospaced && line.indent && (line.after_gap || line.code);
        above = first;
        if (qc_pdf_spend(&in->pdf, 0, in->text.length + 3 * sizeof line))
            in->pdf.failed = !qc_lines_add(in->arena, in->lines, line, in->pdf.path, in->pdf.diagnostics);
    }
}

/* `resources` are the ones that the node inherits. */
static void read_pages(reader *in, const qc_pdf_object *node, const qc_pdf_object *resources) {
    qc_pdf *pdf = &in->pdf;
    if (node->token.kind != QC_PDF_DICTIONARY)
        qc_pdf_damaged(pdf, "a page is missing");
    if (!qc_pdf_spend(pdf, PAGE_WORK, 0) || !qc_pdf_descend(pdf))
        return;
    const qc_pdf_object *own = qc_pdf_get(pdf, node, "Resources"), *kids = qc_pdf_get(pdf, node, "Kids");
    resources = own->count ? own : resources;
    for (size_t i = 0; i < kids->count && !pdf->failed; i++)
        read_pages(in, qc_pdf_item(pdf, kids, i), resources);
    if (!kids->count && qc_pdf_run_page(pdf, qc_pdf_get(pdf, node, "Contents"), resources, &in->page))
        add_lines(in);
    pdf->depth--;
}

static const char *find_header(const char *bytes, size_t size) {
    return memmem(bytes, size < HEADER_WINDOW ? size : HEADER_WINDOW, "%PDF-", strlen("%PDF-"));
}

bool qc_is_pdf(const char *bytes, size_t size) {
    return find_header(bytes, size) != NULL;
}

bool qc_pdf_read(qc_arena *arena, const char *path, const char *bytes, size_t size, qc_lines *lines,
                 qc_diagnostics *diagnostics) {
    qc_arena *scratch = qc_arena_new();
    /* Offsets count from the header, whatever a mail program or server put before it. */
    const char *header = find_header(bytes, size);
    size_t skipped = header ? (size_t)(header - bytes) : 0;
    qc_text empty = {.arena = scratch};
    reader in = {.pdf = {scratch, path, diagnostics, bytes + skipped, size - skipped},
                 .arena = arena,
                 .lines = lines,
                 .page = {.text = empty, .content = empty, .string = empty},
                 .text = empty};
    read_pages(&in, qc_pdf_get(&in.pdf, qc_pdf_open(&in.pdf), "Pages"), &in.pdf.absent);
    qc_arena_free(scratch);
    return !in.pdf.failed;
}
