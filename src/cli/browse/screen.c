/* The query is in the top row and the keys are in the bottom one. Between them, the hits are beside the page,
 * or in a narrow terminal above it. The page's first row names the ISAs. */
#include "cli/browse/screen.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/browse/rows.h"

enum { NARROWEST = 20, LOWEST = 6, NARROWEST_SIDE_BY_SIDE = 72, WIDEST_HITS = 36, WIDEST_PROSE = 100 };
enum { ESCAPE_MILLISECONDS = 50 };

/* ---- The terminal ---- */

/* The same as report/style.c gives the styles. A style is also the number of its pair of colours. */
static const struct {
    short colour;
    attr_t attributes;
} looks[] = {[QC_STYLE_PLAIN] = {-1, A_NORMAL},
             [QC_STYLE_STRONG] = {-1, A_BOLD},
             [QC_STYLE_GOOD] = {COLOR_GREEN, A_NORMAL},
             [QC_STYLE_BAD] = {COLOR_RED, A_BOLD},
             [QC_STYLE_WARNING] = {COLOR_YELLOW, A_NORMAL},
             [QC_STYLE_KEYWORD] = {COLOR_MAGENTA, A_NORMAL},
             [QC_STYLE_TYPE] = {COLOR_CYAN, A_NORMAL},
             [QC_STYLE_LITERAL] = {COLOR_YELLOW, A_NORMAL},
             [QC_STYLE_CALL] = {COLOR_BLUE, A_NORMAL},
             [QC_STYLE_COMMENT] = {-1, A_DIM}};

static bool start_colours(void) {
    if (!qc_wants_colour(STDOUT_FILENO) || start_color() == ERR || use_default_colors() == ERR)
        return false;
    for (size_t style = 1; style < QC_COUNT(looks); style++)
        init_pair((short)style, looks[style].colour, -1);
    return true;
}

bool qc_screen_open(qc_screen *screen, qc_diagnostics *diagnostics) {
    /* Like every other command, it reads and writes UTF-8 whatever the locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    *screen = (qc_screen){.terminal = newterm(NULL, stdout, stdin)};
    if (!screen->terminal || !tigetstr("cup")) {
        const char *name = getenv("TERM");
        if (screen->terminal)
            qc_screen_close(screen);
        return qc_error(
            diagnostics,
            "browse cannot draw on a terminal of the type '%s'. Set TERM, such as to xterm-256color",
            name ? name : "");
    }
    raw();
    noecho();
    keypad(stdscr, true);
    set_escdelay(ESCAPE_MILLISECONDS);
    screen->has_colour = start_colours();
    return true;
}

void qc_screen_close(qc_screen *screen) {
    endwin();
    delscreen(screen->terminal);
}

/* ---- Panes ---- */

typedef struct {
    int top, left, height, width;
} pane;

typedef struct {
    pane hits, tabs, page;
} layout;

static layout lay_out(const qc_browser *browser) {
    pane hits = {0}, rest = {1, 0, LINES - 2, COLS};
    if (!browser->is_reading && COLS >= NARROWEST_SIDE_BY_SIDE) {
        hits = rest;
        hits.width = COLS / 3 < WIDEST_HITS ? COLS / 3 : WIDEST_HITS;
        rest.left = hits.width + 2;
        rest.width -= rest.left;
    } else if (!browser->is_reading) {
        hits = rest;
        hits.height = rest.height / 4;
        rest.top += hits.height;
        rest.height -= hits.height;
    }
    return (layout){
        hits, {rest.top, rest.left, 1, rest.width}, {rest.top + 1, rest.left, rest.height - 1, rest.width}};
}

size_t qc_screen_page_step(const qc_browser *browser) {
    int height = lay_out(browser).page.height;
    return height > 1 ? (size_t)height - 1 : 1;
}

/* One drawing of the screen. */
typedef struct {
    qc_arena *arena;
    qc_screen *screen;
    qc_browser *browser;
} frame;

/* Draws in the first row of a pane, and returns the pane without what that took. What does not fit ends in an
 * ellipsis. */
static pane draw_glyphs(const frame *self, pane place, const qc_glyphs *glyphs, attr_t extra) {
    bool is_cut = qc_columns_of(glyphs) > place.width;
    if (place.width <= 0 || move(place.top, place.left) == ERR)
        return place;
    for (size_t i = 0; i < glyphs->count; i++) {
        qc_glyph glyph = glyphs->items[i];
        int columns = wcwidth(glyph.character);
        attr_set(looks[glyph.style].attributes | extra, self->screen->has_colour ? (short)glyph.style : 0,
                 NULL);
        if (is_cut && columns >= place.width) {
            addwstr(L"\u2026");
            place.width = 0;
            break;
        }
        addnwstr(&glyph.character, 1);
        place.left += columns;
        place.width -= columns;
    }
    attr_set(A_NORMAL, 0, NULL);
    return place;
}

static pane draw_text(const frame *self, pane place, const char *text, attr_t extra) {
    const qc_glyphs glyphs = qc_glyphs_of(self->arena, text);
    return draw_glyphs(self, place, &glyphs, extra);
}

/* Draws at the right end of a row, and returns what is left of it. ASCII only. */
static pane draw_at_right(const frame *self, pane place, const char *text) {
    int columns = (int)strlen(text);
    if (2 * columns >= place.width)
        return place;
    place.width -= columns + 1;
    draw_text(self, (pane){place.top, place.left + place.width + 1, 1, columns}, text, A_DIM);
    return place;
}

static void draw_hits(const frame *self, pane place) {
    const qc_browser *browser = self->browser;
    size_t *first = &self->screen->first_hit, height = (size_t)place.height;
    if (!height)
        return;
    if (browser->chosen < *first)
        *first = browser->chosen;
    if (browser->chosen >= *first + height)
        *first = browser->chosen + 1 - height;
    for (size_t i = *first; i < browser->hits.count && i < *first + height; i++, place.top++) {
        bool is_chosen = i == browser->chosen;
        const char *name = browser->hits.items[i].entry->name;
        draw_text(self, place,
                  qc_format(self->arena, "%c %-*s", is_chosen ? '>' : ' ', place.width - 2, name),
                  is_chosen ? A_REVERSE : A_NORMAL);
    }
}

/* Where they do not all fit, the row starts at the one that is shown. */
static void draw_tabs(const frame *self, pane place) {
    const qc_browser *browser = self->browser;
    size_t needed = 0;
    for (size_t i = 0; i <= browser->shown; i++)
        needed += strlen(browser->tabs.items[i].member->name) + 2;
    for (size_t i = needed > (size_t)place.width ? browser->shown : 0; i < browser->tabs.count; i++) {
        const qc_tab *tab = &browser->tabs.items[i];
        if (i == browser->shown)
            place = draw_text(self, place, qc_format(self->arena, "[%s]", tab->member->name), A_REVERSE);
        else if (tab->op)
            place = draw_text(self, place, qc_format(self->arena, " %s ", tab->member->name), A_NORMAL);
    }
}

static void draw_page(const frame *self, layout panes) {
    qc_browser *browser = self->browser;
    pane place = panes.page;
    unsigned width = place.width < WIDEST_PROSE ? (unsigned)place.width : WIDEST_PROSE;
    const qc_glyph_rows rows =
        qc_fold_text(self->arena, qc_browser_page(self->arena, browser, width), place.width);
    size_t height = (size_t)place.height, hidden = rows.count > height ? rows.count - height : 0;
    if (browser->scroll > hidden)
        browser->scroll = hidden;
    for (size_t i = browser->scroll; i < rows.count && i < browser->scroll + height; i++, place.top++)
        draw_glyphs(self, place, &rows.items[i], A_NORMAL);
    if (hidden)
        panes.tabs = draw_at_right(
            self, panes.tabs, qc_format(self->arena, "%zu%%", 100 * (browser->scroll + height) / rows.count));
    if (browser->hits.count)
        draw_tabs(self, panes.tabs);
}

/* The most useful come first, for a narrow terminal. */
static void draw_keys(const frame *self) {
    const qc_browser *browser = self->browser;
    const char *const keys[][2] = {{"^C", "quit"},
                                   {"Tab", "ISA"},
                                   {"^E", browser->shows_errata ? "page" : "errata"},
                                   {"Enter", browser->is_reading ? "hits" : "read"},
                                   {"\u2191\u2193", browser->is_reading ? "scroll" : "choose"},
                                   {"PgUp/Dn", "scroll"},
                                   {"^U", "clear"}};
    pane place = {LINES - 1, 0, 1, COLS};
    for (size_t i = 0; i < QC_COUNT(keys); i++) {
        place = draw_text(self, place, keys[i][0], A_BOLD);
        place = draw_text(self, place, qc_format(self->arena, " %s ", keys[i][1]), A_DIM);
        if (place.width > 0)
            place = draw_text(self, place, " ", A_NORMAL);
    }
}

/* A long query shows its end. It leaves the cursor there. */
static void draw_query(const frame *self) {
    const qc_browser *browser = self->browser;
    size_t count = browser->hits.count;
    pane place = draw_at_right(self, (pane){0, 0, 1, COLS},
                               qc_format(self->arena, "%zu/%zu", count ? browser->chosen + 1 : 0, count));
    place = draw_text(self, place, "Search: ", A_BOLD);
    qc_glyphs query = qc_glyphs_of(self->arena, browser->query);
    while (query.count && qc_columns_of(&query) >= place.width) {
        query.items++;
        query.count--;
    }
    place = draw_glyphs(self, place, &query, A_NORMAL);
    move(place.top, place.left);
}

void qc_screen_draw(qc_screen *screen, qc_browser *browser) {
    const frame self = {qc_arena_new(), screen, browser};
    erase();
    if (COLS < NARROWEST || LINES < LOWEST) {
        draw_text(&self, (pane){0, 0, 1, COLS}, "Too small. ^C quits", A_NORMAL);
    } else {
        const layout panes = lay_out(browser);
        draw_hits(&self, panes.hits);
        if (panes.page.left)
            mvvline(panes.hits.top, panes.hits.width, ACS_VLINE, panes.hits.height);
        draw_page(&self, panes);
        draw_keys(&self);
        draw_query(&self);
    }
    refresh();
    qc_arena_free(self.arena);
}
