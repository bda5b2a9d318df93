/* The table across ISAs. A row is an instruction of the first ISA that has it, and its counterparts in the
 * others. Their verdicts are against that first one. After the table comes what the script needs to search
 * it. */
#include <assert.h>

#include "report/html/paths.h"
#include "report/html/site.h"
#include "report/word_search.h"

enum { LONGEST_SUMMARY = 110 };

typedef enum { DIFFERS, RENAMED, EQUIVALENT, PARTIAL, CORRECTED, KIND_COUNT } row_kind;

typedef struct {
    const qc_web_site *site;
    qc_text rows;
    size_t row_count;
    qc_map *shown; /* for each ISA, a name to the number of a row that has it, as text */
    qc_html_kind *kinds;
    bool has_guesses; /* some pair of ISAs has no diff */
} table;

/* What the cells of one row come to. */
typedef struct {
    qc_text cells;
    bool is[KIND_COUNT];
} row;

static void write_name(table *index, row *line, size_t place, const char *name) {
    qc_arena *arena = line->cells.arena;
    const qc_isa *isa = index->site->isas.items[place].member->isa;
    const qc_entry *entry = qc_map_get(&isa->entries, name);
    qc_map_put(&index->shown[place], name, qc_format(arena, "%zu", index->row_count));
    line->is[CORRECTED] |= entry && qc_subject_of(arena, isa, entry)->correction;
    qc_html(&line->cells, "<td data-isa=\"%s\"><a href=\"%s\">%s</a> ", isa->name,
            qc_instruction_path(arena, isa, name), name);
}

static void write_counterpart(table *index, row *line, size_t lead, size_t place, const char *name) {
    qc_counterpart other = qc_site_counterpart(index->site, lead, place, name);
    index->has_guesses |= !other.judged;
    line->is[PARTIAL] |= !other.name && other.judged;
    line->is[EQUIVALENT] &= other.name && other.judged &&
                            (other.outcome == QC_OUTCOME_EQUIVALENT || other.outcome == QC_OUTCOME_RENAMED);
    if (!other.name) {
        qc_html(&line->cells, "<td class=\"absent quiet\">%s</td>", other.judged ? "\u2013" : "?");
        return;
    }
    line->is[RENAMED] |= !qc_equal(other.name, name);
    line->is[DIFFERS] |= other.judged && qc_outcome_differs(other.outcome);
    write_name(index, line, place, other.name);
    qc_html_kind kind = qc_outcome_kind(other.outcome);
    if (other.judged)
        qc_html(&line->cells, "<small data-tone=\"%s\">%s</small> ", kind.tag, kind.name);
    qc_html(&line->cells, "</td>");
}

static void write_row(table *index, size_t lead, const qc_entry *entry) {
    qc_arena *arena = index->rows.arena;
    row line = {.cells = {.arena = arena}, .is = {[EQUIVALENT] = index->site->isas.count > 1}};
    for (size_t place = 0; place < index->site->isas.count; place++)
        if (place == lead) {
            write_name(index, &line, place, entry->name);
            qc_html(&line.cells, "</td>");
        } else {
            write_counterpart(index, &line, lead, place, entry->name);
        }
    qc_strings tags = {0};
    for (row_kind kind = 0; kind < KIND_COUNT; kind++) {
        index->kinds[kind].count += line.is[kind];
        if (line.is[kind])
            QC_PUSH(arena, &tags, index->kinds[kind].tag);
    }
    qc_html(&index->rows, "<tr data-tags=\"%s\">", qc_joined(arena, &tags, " "));
    qc_text_add(&index->rows, qc_text_string(&line.cells));
    qc_html(&index->rows, "<td>%s</td></tr>\n",
            qc_first_sentence(arena, entry->description, LONGEST_SUMMARY));
    index->row_count++;
}

/* A name that means different instructions in different ISAs is in several rows. */
static void write_indexed(qc_text *out, const table *index, const qc_indexed *indexed) {
    qc_arena *arena = out->arena;
    const qc_isa *first = NULL;
    qc_strings rows = {0};
    for (size_t place = 0; place < index->site->isas.count; place++) {
        const char *number = qc_map_get(&index->shown[place], indexed->name);
        if (!number)
            continue;
        qc_add_once(arena, &rows, number);
        if (!first)
            first = index->site->isas.items[place].member->isa;
    }
    assert(first);
    qc_html(out, "<div data-mnemonics=\"%s\" data-rows=\"%s\"><a href=\"%s\">%s</a>",
            qc_joined(arena, &indexed->mnemonics, " "), qc_joined(arena, &rows, " "),
            qc_instruction_path(arena, first, indexed->name), indexed->name);
    for (size_t i = 0; i < indexed->descriptions.count; i++) {
        const char *description = indexed->descriptions.items[i].entry->description;
        qc_html(out, "<span data-words=\"%s\">%s</span>", description,
                qc_first_sentence(arena, description, LONGEST_SUMMARY));
    }
    qc_html(out, "</div>\n");
}

static void write_isa_headings(qc_text *out, const qc_web_site *site) {
    for (size_t place = 0; place < site->isas.count; place++)
        qc_html(out, "<th>%s</th>", site->isas.items[place].member->isa->name);
}

/* An empty table for the hits, and the index that `qcode search` would have for the site's ISAs. */
static void write_search(qc_text *out, const table *index, qc_diagnostics *diagnostics) {
    const qc_web_site *site = index->site;
    qc_html(out, "<table id=\"hits\" class=\"across\" hidden><thead><tr><th class=\"wide\">Instruction</th>");
    write_isa_headings(out, site);
    qc_html(out, "</tr></thead></table>\n<template id=\"names\">");
    qc_isa_set chosen = {.arena = out->arena, .corpus_folder = site->isa_set->corpus_folder};
    for (size_t place = 0; place < site->isas.count; place++)
        QC_PUSH(out->arena, &chosen.members, site->isas.items[place].member);
    const qc_word_index names = qc_index_words(&chosen, diagnostics);
    for (size_t i = 0; i < names.count; i++)
        write_indexed(out, index, names.items[i]);
    qc_html(out, "</template>\n");
}

static void write_links(qc_text *out, const qc_web_site *site) {
    qc_html(out, "<dl><dt>Sources</dt><dd class=\"links\">");
    for (size_t i = 0; i < site->isas.count; i++) {
        const qc_isa *isa = site->isas.items[i].member->isa;
        qc_html(out, "<span title=\"%s\"><b>%s</b> <small>%s</small></span> ", isa->manual->title, isa->name,
                isa->is_core ? "qcode's own core model, not AMD's manual" : isa->manual->date);
    }
    qc_html(out, "</dd>");
    for (size_t i = 0; i < site->diffs.count; i++) {
        const qc_isa *const *isas = site->diffs.items[i].isas;
        qc_html(out, i ? " " : "<dt>Diffs</dt><dd class=\"links\">");
        qc_html(out, "<a href=\"%s\">%s &rarr; %s</a>", qc_diff_path(out->arena, isas[0], isas[1]),
                isas[0]->name, isas[1]->name);
    }
    qc_html(out, site->diffs.count ? "</dd>" : "");
    for (size_t i = 0; i < site->isas.count && site->isas.items[i].errata; i++) {
        qc_errata_report errata = qc_site_errata(site, i);
        qc_html(out, i ? " " : "<dt>Errata</dt><dd class=\"links\">");
        qc_html(out, "<a href=\"%s\">%s (%zu)</a>", qc_errata_path(out->arena, errata.isa), errata.isa->name,
                qc_fold_conventions(out->arena, &errata.errata->findings).count);
    }
    qc_html(out, site->isas.items[0].errata ? "</dd></dl>\n" : "</dl>\n");
}

void qc_html_index(qc_text *out, const qc_web_site *site, qc_diagnostics *diagnostics) {
    qc_html_kind kinds[KIND_COUNT] = {
        [DIFFERS] = {"different", "Different", "Gives different results in some ISA.", 0},
        [RENAMED] = {"renamed", "Renamed", "Has another name in some ISA.", 0},
        [EQUIVALENT] = {"equivalent", "Equivalent in all", "Is in every ISA, and proved equivalent.", 0},
        [PARTIAL] = {"removed", "Not in all", "Some ISA has no counterpart.", 0},
        [CORRECTED] = {"corrected", "Corrected", "qcode corrects or supplies its pseudocode in some ISA.",
                       0}};
    table index = {.site = site,
                   .rows = {.arena = out->arena},
                   .shown = QC_NEW_ARRAY(out->arena, qc_map, site->isas.count),
                   .kinds = kinds};
    for (size_t place = 0; place < site->isas.count; place++)
        index.shown[place].arena = out->arena;
    for (size_t place = 0; place < site->isas.count; place++) {
        const qc_manual *manual = site->isas.items[place].member->manual;
        for (size_t i = 0; i < manual->entries.count; i++)
            if (!qc_map_get(&index.shown[place], manual->entries.items[i].name))
                write_row(&index, place, &manual->entries.items[i]);
    }
    qc_html_begin(out, "Instruction reference", "");
    qc_html(out, "<h1>Instruction reference</h1>\n");
    if (site->isas.count > 1)
        qc_html(
            out,
            "<p class=\"lead\">A row is one instruction under each of its names. A verdict compares it with "
            "the first in its row. </p>\n");
    if (index.has_guesses)
        qc_html(out, "<p class=\"callout\" data-tone=\"unknown\">Some ISAs were not compared, so the totals "
                     "are too low. Where there is no verdict only names were matched, and ? means that none "
                     "matched. Run qcode site without --quick to compare them.</p>\n");
    write_links(out, site);
    qc_html_filters(out, kinds, KIND_COUNT, "instructions", "Search by name, words or a line of assembly");
    qc_html(out, "<div class=\"group\"><table id=\"instructions\" class=\"across\"><thead><tr>");
    write_isa_headings(out, site);
    qc_html(out, "<th class=\"wide\">Description</th></tr></thead><tbody>\n");
    qc_text_add(out, qc_text_string(&index.rows));
    qc_html(out, "</tbody></table></div>\n");
    write_search(out, &index, diagnostics);
    qc_html_end(out, "");
}
