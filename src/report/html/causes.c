/* A cause is a fold that holds its pairs. The minor ones are in one more fold, so that the whole fits a
 * screen. */
#include "report/html/causes.h"

#include "report/html/html.h"
#include "report/verdict.h"

static void write_cause(qc_text *out, const qc_diff_summary *summary, const qc_cause_group *group) {
    qc_html(out,
            "<details class=\"cause\"><summary><b>%zu</b> <span>%s</span> <code>%s</code></summary><p "
            "class=\"links\" id=\"cause-%s\">",
            group->pairs.count, qc_cause_text(out->arena, &group->cause, summary->labels), group->cause.name,
            qc_html_slug(out->arena, group->cause.name));
    for (size_t i = 0; i < group->pairs.count; i++) {
        const char *name = group->pairs.items[i]->names[0];
        qc_html(out, "<a href=\"#%s\"><code>%s</code></a> ", qc_html_slug(out->arena, name), name);
    }
    qc_html(out, "</p></details>\n");
}

static void write_causes(qc_text *out, const qc_diff_summary *summary, bool is_ordinary) {
    qc_text major = {.arena = out->arena}, minor = {.arena = out->arena};
    size_t minor_count = 0;
    for (size_t i = 0; i < summary->groups.count; i++) {
        const qc_cause_group *group = &summary->groups.items[i];
        if (group->cause.is_ordinary != is_ordinary)
            continue;
        write_cause(group->is_major ? &major : &minor, summary, group);
        minor_count += !group->is_major;
    }
    if (major.length + minor.length == 0)
        return;
    qc_html(out, "<section><h2>%s</h2>\n", qc_causes_heading(is_ordinary));
    qc_text_add(out, qc_text_string(&major));
    if (minor_count) {
        qc_html(out, "<details class=\"minor\"><summary>%zu more, of fewer pairs</summary>\n", minor_count);
        qc_text_add(out, qc_text_string(&minor));
        qc_html(out, "</details>\n");
    }
    qc_html(out, "</section>\n");
}

void qc_html_causes(qc_text *out, const qc_diff_summary *summary) {
    const qc_strings totals = qc_diff_totals(out->arena, summary);
    qc_html(out, "<div id=\"causes\"><p><b>%s.</b></p><ul>", totals.items[0]);
    for (size_t i = 1; i < totals.count; i++)
        qc_html(out, "<li>%s</li>", totals.items[i]);
    qc_html(out, "</ul>\n");
    write_causes(out, summary, true);
    write_causes(out, summary, false);
    if (summary->changed)
        qc_html(out, "<p class=\"quiet\">%s</p>", qc_completeness_text(out->arena, summary));
    qc_html(out, "</div>\n");
}
