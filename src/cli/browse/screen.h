/* The terminal of `qcode browse`, through ncurses. */
#ifndef QC_CLI_BROWSE_SCREEN_H
#define QC_CLI_BROWSE_SCREEN_H

#include <curses.h>

#include "cli/browse/browser.h"

typedef struct {
    SCREEN *terminal;
    bool has_colour;
    size_t first_hit; /* in view */
} qc_screen;

/* Takes over the terminal. False, with an error, if there is none that can do. */
bool qc_screen_open(qc_screen *screen, qc_diagnostics *diagnostics);
/* Leaves the terminal as it was. */
void qc_screen_close(qc_screen *screen);
/* Draws all of it for the terminal's present size, and keeps the browser's `scroll` within its page. */
void qc_screen_draw(qc_screen *screen, qc_browser *browser);
/* The rows by which a key turns the page. */
size_t qc_screen_page_step(const qc_browser *browser);

#endif
