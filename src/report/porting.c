#include "report/porting.h"

#include <string.h>

#include "report/html/html.h"
#include "report/verdict.h"

/* A porter cares for what runs, so a row's group follows from the corrected reading. */
typedef enum { SAME, LOOKS_SAME, UNDECIDED, ONLY_TYPED, ONLY_OTHER, GROUP_COUNT } group;

static group group_of(const qc_porting_table *table, const qc_porting_row *row) {
    if (!row->comparison.names[table->typed_side])
        return ONLY_OTHER;
    if (!row->comparison.names[!table->typed_side])
        return ONLY_TYPED;
    qc_verdict_kind kind = qc_final_verdict(&row->comparison)->kind;
    if (kind == QC_EQUIVALENT)
        return SAME;
    return kind == QC_DIFFERENT ? LOOKS_SAME : UNDECIDED;
}

static void list_groups(qc_arena *arena, const qc_porting_table *table, const char *const *isas,
                        qc_html_kind *groups) {
    groups[SAME] =
        (qc_html_kind){"equivalent", "the same", "Proved to give the same results on all inputs.", 0};
    groups[LOOKS_SAME] =
        (qc_html_kind){"different", "only looks the same",
                       "They agree on most inputs, or share a name, and differ on the input shown.", 0};
    groups[UNDECIDED] = (qc_html_kind){"unknown", "undecided", "No difference was found, and no proof.", 0};
    const char *meaning = "No one instruction of the other ISA behaves like these.";
    groups[ONLY_TYPED] =
        (qc_html_kind){"removed", qc_format(arena, "only in %s", isas[table->typed_side]), meaning, 0};
    groups[ONLY_OTHER] =
        (qc_html_kind){"added", qc_format(arena, "only in %s", isas[!table->typed_side]), meaning, 0};
    for (size_t i = 0; i < table->rows.count; i++)
        groups[group_of(table, &table->rows.items[i])].count++;
}

/* The other instruction with the instance's sources, as in V_BFE_U32(S2, S1, S0). */
static const char *call_of(qc_arena *arena, const qc_porting_table *table, const qc_porting_row *row) {
    qc_text call = {.arena = arena};
    qc_text_add(&call, row->comparison.names[!table->typed_side]);
    for (size_t i = 0; i < row->sources.count; i++)
        qc_text_format(&call, "%s%s", i ? ", " : "(", row->sources.items[i]);
    qc_text_add(&call, ")");
    return qc_text_string(&call);
}

static const char *remark_on(qc_arena *arena, const qc_porting_row *row) {
    const qc_comparison *comparison = &row->comparison;
    const qc_verdict *last = qc_final_verdict(comparison);
    if (last->kind == QC_EQUIVALENT)
        return comparison->verdict.kind == QC_EQUIVALENT ? "" : "as corrected";
    return qc_comparison_gist(arena, &(qc_comparison){.verdict = *last});
}

static const char *lone_name(const qc_porting_row *row) {
    return row->comparison.names[!row->comparison.names[0]];
}

static void describe_group(const qc_porting_table *table, group wanted, qc_text *out) {
    enum { WIDEST_LIST = 100 };
    size_t line_start = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        const qc_porting_row *row = &table->rows.items[i];
        if (group_of(table, row) != wanted)
            continue;
        if (wanted < ONLY_TYPED) {
            const char *remark = remark_on(out->arena, row);
            qc_text_format(out, "\n  %-16s %s%s%s", row->comparison.names[table->typed_side],
                           call_of(out->arena, table, row), *remark ? ": " : "", remark);
            continue;
        }
        if (!line_start || out->length - line_start + strlen(lone_name(row)) > WIDEST_LIST) {
            line_start = out->length;
            qc_text_add(out, "\n ");
        }
        qc_text_format(out, " %s", lone_name(row));
    }
}

void qc_describe_porting(const qc_porting_table *table, const char *const *isas, qc_text *out) {
    qc_html_kind groups[GROUP_COUNT];
    list_groups(out->arena, table, isas, groups);
    for (group each = SAME; each < ONLY_OTHER; each++) {
        if (groups[each].count == 0)
            continue;
        qc_text_format(out, "%s (%zu):", groups[each].name, groups[each].count);
        describe_group(table, each, out);
        qc_text_add(out, "\n\n");
    }
    qc_text_format(out, "%s against %s, paired by behaviour:\n", isas[0], isas[1]);
    for (group each = SAME; each < GROUP_COUNT; each++)
        qc_text_format(out, "%6zu %s\n", groups[each].count, groups[each].name);
}

static void add_item(qc_text *out, const qc_porting_table *table, const qc_porting_row *row,
                     const char *tag) {
    if (row->sources.count == 0) {
        qc_html(out, "<code data-tags=\"%s\">%s</code>\n", tag, lone_name(row));
        return;
    }
    const char *name = row->comparison.names[table->typed_side], *call = call_of(out->arena, table, row);
    qc_html_item(out, tag, "");
    qc_html(out, "<code>%s</code> and <code>%s</code> %s", name, call, remark_on(out->arena, row));
    qc_html_item_details(out,
                         qc_format(out->arena, "%s-%s", name, row->comparison.names[!table->typed_side]));
    qc_text details = {.arena = out->arena};
    qc_describe_comparison(&row->comparison, row->comparison.names, &details);
    qc_html(out, "<pre>%s</pre>", qc_text_string(&details));
    qc_html_item_end(out);
}

void qc_html_porting(qc_text *out, const qc_porting_table *table, const char *const *isas) {
    qc_html_kind groups[GROUP_COUNT];
    list_groups(out->arena, table, isas, groups);
    const char *title = qc_format(out->arena, "%s against %s", isas[0], isas[1]);
    qc_html_begin(out, title, NULL);
    qc_html(out, "<h1>%s</h1>\n", title);
    qc_html_filters(out, groups, GROUP_COUNT, NULL, "Find an instruction");
    for (group each = SAME; each < GROUP_COUNT; each++) {
        if (groups[each].count == 0)
            continue;
        qc_html_group(out, &groups[each]);
        for (size_t i = 0; i < table->rows.count; i++)
            if (group_of(table, &table->rows.items[i]) == each)
                add_item(out, table, &table->rows.items[i], groups[each].tag);
        qc_html(out, "</section>\n");
    }
    qc_html_end(out, NULL);
}
