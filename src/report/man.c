/* The markup of man(7). The output is ASCII, and every character that roff would read or restyle is named. */
#include <string.h>

#include "report/page.h"

static void add_roff(qc_page *page, const char *before, const char *text, const char *after) {
    static const char special[] = "\\-'\"`^~";
    static const char *const names[] = {"\\e", "\\-", "\\(aq", "\\(dq", "\\(ga", "\\(ha", "\\(ti"};
    qc_text_add(page->out, before);
    for (bool starts_line = true; *text;) {
        uint32_t code = qc_next_character(&text);
        const char *found = code < 0x80 ? strchr(special, (int)code) : NULL;
        if (starts_line && code == '.')
            qc_text_add(page->out, "\\&");
        if (found)
            qc_text_add(page->out, names[found - special]);
        else
            qc_text_format(page->out, code < 0x80 ? "%c" : "\\[u%04X]", code);
        starts_line = code == '\n';
    }
    qc_text_add(page->out, after);
}

static const char *one_line(const qc_page *page, const char *text) {
    qc_strings words = qc_split(page->out->arena, text, " \t\n");
    return qc_joined(page->out->arena, &words, " ");
}

static void man_title(qc_page *page, const char *name, const char *summary) {
    add_roff(page, ".TH \"", qc_upper_case(page->out->arena, name), "\" ");
    qc_text_format(page->out, "%u \"\" \"qcode " QC_VERSION "\"\n.nh\n.ad l\n.SH NAME\n", page->section);
    add_roff(page, "", name, " \\- ");
    add_roff(page, "", one_line(page, summary), "\n");
}

static void man_heading(qc_page *page, const char *text) {
    add_roff(page, ".SH \"", qc_upper_case(page->out->arena, one_line(page, text)), "\"\n");
}

static void man_paragraph(qc_page *page, const char *text) {
    add_roff(page, ".PP\n", one_line(page, text), "\n");
}

static void man_item(qc_page *page, const char *label, const char *text) {
    add_roff(page, ".TP\n\\fB", one_line(page, label), "\\fR\n");
    add_roff(page, "", one_line(page, text), "\n");
}

static void man_block(qc_page *page, const char *text, bool is_pseudocode) {
    (void)is_pseudocode;
    add_roff(page, ".PP\n.EX\n", text, qc_ends_with(text, "\n") ? ".EE\n" : "\n.EE\n");
}

const qc_markup qc_man_markup = {man_title, man_heading, man_paragraph, man_item, man_block};
