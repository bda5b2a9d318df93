/* Relates each ISA to each other one, and then makes the pages, each in an arena of its own. */
#include "report/html/site.h"

#include "report/html/paths.h"

static qc_site_relation relate(qc_web_site *site, qc_lazy_isa *from, qc_lazy_isa *to,
                               qc_diagnostics *diagnostics) {
    for (size_t i = 0; i < site->diffs.count; i++) {
        const qc_diff_report *report = &site->diffs.items[i];
        if (report->isas[0] != from->isa || report->isas[1] != to->isa)
            continue;
        qc_site_relation relation = {report, {.from = from->isa->name, .to = to->isa->name}};
        qc_counterparts_by_diff(site->isa_set->arena, &report->instructions, false, &relation.counterparts);
        return relation;
    }
    return (qc_site_relation){.counterparts = *qc_member_counterparts(site->isa_set, from, to, diagnostics)};
}

qc_counterpart qc_site_counterpart(const qc_web_site *site, size_t from, size_t to, const char *name) {
    return qc_counterpart_of(&site->isas.items[from].relations[to].counterparts, name);
}

qc_errata_report qc_site_errata(const qc_web_site *site, size_t place) {
    const qc_site_isa *isa = &site->isas.items[place];
    return (qc_errata_report){isa->member->isa, QC_READING_PRINTED, isa->errata};
}

/* Keeps a finished page, and starts the next. */
static void keep(const qc_web_site *site, qc_site_files *files, const char *path, qc_text *page) {
    qc_arena *arena = site->isa_set->arena;
    QC_PUSH(arena, files, (qc_site_file){qc_string(arena, path), qc_string(arena, qc_text_string(page))});
    qc_arena_free(page->arena);
    *page = (qc_text){.arena = qc_arena_new()};
}

static void add_instructions(const qc_web_site *site, size_t place, qc_site_files *files, qc_text *page) {
    const qc_isa *isa = site->isas.items[place].member->isa;
    const char *stage = qc_format(site->isa_set->arena, "pages of %s", isa->name);
    for (size_t i = 0; i < isa->manual->entries.count; i++) {
        const qc_entry *entry = &isa->manual->entries.items[i];
        site->progress(stage, i + 1, isa->manual->entries.count);
        if (qc_map_get(&isa->entries, entry->name) != entry)
            continue;
        qc_html_instruction(page, site, place, entry);
        keep(site, files, qc_instruction_path(page->arena, isa, entry->name), page);
    }
}

qc_site_files qc_site_pages(qc_web_site *site, qc_diagnostics *diagnostics) {
    qc_arena *arena = site->isa_set->arena;
    qc_site_isa *isas = site->isas.items;
    for (size_t from = 0; from < site->isas.count; from++) {
        isas[from].relations = QC_NEW_ARRAY(arena, qc_site_relation, site->isas.count);
        for (size_t to = 0; to < site->isas.count; to++)
            if (to != from)
                isas[from].relations[to] = relate(site, isas[from].member, isas[to].member, diagnostics);
    }
    qc_site_files files = {0};
    QC_PUSH(arena, &files, (qc_site_file){"qcode.css", qc_html_style()});
    QC_PUSH(arena, &files, (qc_site_file){"qcode.js", qc_html_script(arena)});
    qc_text page = {.arena = qc_arena_new()};
    for (size_t i = 0; i < site->isas.count; i++) {
        add_instructions(site, i, &files, &page);
        qc_errata_report errata = qc_site_errata(site, i);
        if (!errata.errata)
            continue;
        qc_html_errata(&page, &errata, "../");
        keep(site, &files, qc_errata_path(page.arena, errata.isa), &page);
    }
    for (size_t i = 0; i < site->diffs.count; i++) {
        const qc_diff_report *report = &site->diffs.items[i];
        qc_html_diff(&page, report, "../");
        keep(site, &files, qc_diff_path(page.arena, report->isas[0], report->isas[1]), &page);
    }
    qc_html_index(&page, site, diagnostics);
    keep(site, &files, "index.html", &page);
    qc_arena_free(page.arena);
    return files;
}
