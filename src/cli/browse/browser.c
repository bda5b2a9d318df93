/* The hits are those of `qcode search`, a page is what `qcode show` prints, and its errata are as `qcode
 * errata` prints them. */
#include "cli/browse/browser.h"

#include <string.h>

#include "report/erratum.h"
#include "report/reference.h"

static void add_tab(qc_browser *browser, qc_lazy_isa *member) {
    for (size_t i = 0; i < browser->tabs.count; i++)
        if (browser->tabs.items[i].member == member)
            return;
    QC_PUSH(browser->isas->arena, &browser->tabs, (qc_tab){member, NULL});
}

qc_browser *qc_browser_new(qc_isa_set *searched, qc_isa_set *library, qc_diagnostics *diagnostics) {
    qc_browser *browser = QC_NEW(library->arena, qc_browser);
    *browser = (qc_browser){.isas = library,
                            .index = qc_index_words(searched, diagnostics),
                            .hits_arena = qc_arena_new(),
                            .preferred = SIZE_MAX};
    qc_arena_adopt(library->arena, browser->hits_arena);
    for (size_t i = 0; i < searched->members.count; i++)
        if (!searched->members.items[i]->failed)
            add_tab(browser, qc_isa_set_member(library, searched->members.items[i]->name, diagnostics));
    for (size_t i = 0; i < library->members.count; i++)
        add_tab(browser, library->members.items[i]);
    return browser;
}

/* ---- Hits and counterparts ---- */

static size_t first_tab_of(const qc_browser *browser, const qc_match *hit) {
    size_t tab = 0;
    while (tab + 1 < browser->tabs.count && !qc_contains(&hit->isas, browser->tabs.items[tab].member->name))
        tab++;
    return tab;
}

/* The same name, or else the one that a diff or a spelling pairs it with. */
static const char *counterpart_in(const qc_browser *browser, const qc_match *hit, qc_lazy_isa *home,
                                  qc_lazy_isa *other) {
    if (qc_contains(&hit->isas, other->name))
        return hit->entry->name;
    qc_diagnostics ignored = {.arena = browser->hits_arena};
    if (!qc_member_isa(browser->isas, home, &ignored))
        return NULL;
    const qc_counterparts *known = qc_member_counterparts(browser->isas, home, other, &ignored);
    return known ? qc_counterpart_of(known, hit->entry->name).name : NULL;
}

static void open_hit(qc_browser *browser, size_t chosen) {
    browser->chosen = chosen;
    browser->scroll = 0;
    if (!browser->hits.count)
        return;
    const qc_match *hit = &browser->hits.items[chosen];
    qc_tab *tabs = browser->tabs.items;
    browser->shown = first_tab_of(browser, hit);
    for (size_t i = 0; i < browser->tabs.count; i++)
        tabs[i].op = counterpart_in(browser, hit, tabs[browser->shown].member, tabs[i].member);
    if (browser->preferred != SIZE_MAX && qc_contains(&hit->isas, tabs[browser->preferred].member->name))
        browser->shown = browser->preferred;
}

static qc_matches all_instructions(qc_arena *arena, const qc_word_index *index) {
    qc_matches all = {0};
    for (size_t i = 0; i < index->count; i++) {
        const qc_indexed *indexed = index->items[i];
        QC_PUSH(arena, &all,
                (qc_match){.entry = indexed->descriptions.items[0].entry, .isas = indexed->isas});
    }
    return all;
}

bool qc_browser_search(qc_browser *browser, const char *query) {
    if (strlen(query) > QC_LONGEST_QUERY)
        return false;
    memmove(browser->query, query, strlen(query) + 1);
    qc_arena_clear(browser->hits_arena);
    if (browser->query[strspn(browser->query, " ")])
        browser->hits = qc_search_words(browser->hits_arena, &browser->index, browser->query);
    else
        browser->hits = all_instructions(browser->hits_arena, &browser->index);
    browser->is_reading = false;
    open_hit(browser, 0);
    return true;
}

void qc_browser_choose(qc_browser *browser, long distance) {
    long chosen = (long)browser->chosen + distance, last = (long)browser->hits.count - 1;
    if (chosen > last)
        chosen = last;
    open_hit(browser, chosen < 0 ? 0 : (size_t)chosen);
}

void qc_browser_turn(qc_browser *browser, bool forwards) {
    if (!browser->hits.count)
        return;
    size_t count = browser->tabs.count, step = forwards ? 1 : count - 1;
    do
        browser->shown = (browser->shown + step) % count;
    while (!browser->tabs.items[browser->shown].op);
    browser->preferred = browser->shown;
    browser->scroll = 0;
}

/* ---- Pages ---- */

static void write_errata(const qc_browser *browser, const qc_tab *tab, const qc_reference *reference,
                         qc_page *page) {
    qc_arena *arena = page->out->arena;
    page->markup->title(page, tab->op, qc_format(arena, "errata in %s", tab->member->name));
    qc_text_add_char(page->out, '\n');
    if (reference->errata.count)
        qc_describe_errata(&reference->errata, true, page->colour, page->out);
    else if (qc_member_is_checked(browser->isas, tab->member))
        page->markup->paragraph(page, "No check found a mistake in it.");
    else
        page->markup->paragraph(page, qc_format(arena, "Not checked yet: run 'qcode errata %s'.",
                                                qc_shell_word(arena, tab->member->name)));
    qc_write_correction(reference, page);
}

const char *qc_browser_page(qc_arena *arena, const qc_browser *browser, unsigned width) {
    if (!browser->hits.count)
        return "No instruction matches.";
    const qc_tab *tab = &browser->tabs.items[browser->shown];
    qc_text text = {.arena = arena};
    qc_page page = {.markup = &qc_terminal_markup, .out = &text, .colour = true, .width = width};
    qc_diagnostics ignored = {.arena = arena};
    const qc_isa *isa = qc_member_isa(browser->isas, tab->member, &ignored);
    const qc_subject *subject = isa ? qc_mnemonic_subject(arena, isa, tab->op) : NULL;
    if (!subject) {
        qc_page_prose(&page, qc_format(arena, "This cannot be shown. 'qcode show %s:%s' says why.",
                                       qc_shell_word(arena, tab->member->name), tab->op));
        return qc_text_string(&text);
    }
    qc_reference *reference = qc_reference_of(arena, browser->isas, tab->member, subject);
    const qc_relations relations = qc_relations_of(browser->isas, tab->member, &ignored);
    qc_add_counterparts(arena, reference, &relations);
    if (browser->shows_errata)
        write_errata(browser, tab, reference, &page);
    else
        qc_write_reference(reference, &page);
    return qc_text_string(&text);
}
