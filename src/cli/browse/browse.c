/* qcode browse: the reference in a terminal. This file has the program's start and its keys. */
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/browse/screen.h"
#include "cli/commands.h"
#include "cli/look_up.h"
#include "cli/program.h"

#define CONTROL(letter) ((letter) & 0x1f)

enum { ESCAPE = 0x1b, DELETE = 0x7f };

/* ---- The query ---- */

static void type_byte(qc_browser *browser, int byte) {
    char query[QC_LONGEST_QUERY + 2];
    snprintf(query, sizeof query, "%s%c", browser->query, byte);
    if (!qc_browser_search(browser, query))
        beep();
}

static void cut_query(qc_browser *browser, size_t length) {
    browser->query[length] = '\0';
    qc_browser_search(browser, browser->query);
}

static void erase_character(qc_browser *browser) {
    size_t length = strlen(browser->query);
    while (length && (browser->query[length - 1] & 0xc0) == 0x80)
        length--;
    cut_query(browser, length ? length - 1 : 0);
}

static void erase_word(qc_browser *browser) {
    size_t length = strlen(browser->query);
    while (length && browser->query[length - 1] == ' ')
        length--;
    while (length && browser->query[length - 1] != ' ')
        length--;
    cut_query(browser, length);
}

/* ---- Keys ---- */

/* Drawing keeps it within the page. */
static void scroll_page(qc_browser *browser, long rows) {
    long scroll = (long)browser->scroll + rows;
    browser->scroll = scroll < 0 ? 0 : (size_t)scroll;
}

static void go_down(qc_browser *browser, long rows) {
    if (browser->is_reading)
        scroll_page(browser, rows);
    else
        qc_browser_choose(browser, rows);
}

static void toggle_errata(qc_browser *browser) {
    browser->shows_errata = !browser->shows_errata;
    browser->scroll = 0;
}

/* Returns false if there is nothing left to go back from. */
static bool go_back(qc_browser *browser) {
    if (browser->is_reading)
        browser->is_reading = false;
    else if (browser->shows_errata)
        toggle_errata(browser);
    else if (*browser->query)
        cut_query(browser, 0);
    else
        return false;
    return true;
}

/* With more bytes right behind it, an escape is Alt and a key, or a key that ncurses does not know. */
static bool drop_escape_sequence(void) {
    timeout(0);
    int byte = getch();
    if (byte != '[' && byte != 'O')
        return byte != ERR;
    /* Digits and punctuation are its parameters (ECMA-48, 5.4). */
    do
        byte = getch();
    while (byte >= ' ' && byte < '@');
    return true;
}

/* Returns whether to go on. */
static bool press(qc_browser *browser, int key) {
    switch (key) {
    case CONTROL('C'):
    case CONTROL('D'): return false;
    case ESCAPE: return drop_escape_sequence() || go_back(browser);
    case KEY_UP:
    case CONTROL('P'): go_down(browser, -1); break;
    case KEY_DOWN:
    case CONTROL('N'): go_down(browser, 1); break;
    case KEY_HOME: go_down(browser, -INT_MAX); break;
    case KEY_END: go_down(browser, INT_MAX); break;
    case KEY_PPAGE: scroll_page(browser, -(long)qc_screen_page_step(browser)); break;
    case KEY_NPAGE: scroll_page(browser, (long)qc_screen_page_step(browser)); break;
    case KEY_LEFT:
    case KEY_BTAB: qc_browser_turn(browser, false); break;
    case KEY_RIGHT:
    case '\t': qc_browser_turn(browser, true); break;
    case KEY_ENTER:
    case '\n': browser->is_reading = !browser->is_reading; break;
    case KEY_BACKSPACE:
    case '\b':
    case DELETE: erase_character(browser); break;
    case CONTROL('W'): erase_word(browser); break;
    case CONTROL('U'): cut_query(browser, 0); break;
    case CONTROL('E'): toggle_errata(browser); break;
    case CONTROL('L'): clearok(curscr, true); break;
    case CONTROL('Z'): kill(0, SIGTSTP); break; /* ncurses gives the terminal back meanwhile */
    case ERR: return isatty(STDIN_FILENO);      /* a signal came, or the line has hung up */
    default:
        if (key >= ' ' && key <= UCHAR_MAX)
            type_byte(browser, key);
    }
    return true;
}

/* The screen is drawn only when no key is waiting, so that pasted text costs one drawing. A resize is a key
 * too. Text is read by bytes, because get_wch loses the keys that follow one which is not UTF-8. */
static int next_key(qc_screen *screen, qc_browser *browser) {
    timeout(0);
    int key = getch();
    if (key != ERR)
        return key;
    qc_screen_draw(screen, browser);
    timeout(-1);
    return getch();
}

/* ---- The command ---- */

static bool check_terminal(qc_cli *cli) {
    if (cli->json)
        return qc_error(&cli->diagnostics, "browse has no JSON. 'qcode search' and 'qcode show' have");
    return (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) ||
           qc_error(&cli->diagnostics, "browse needs a terminal for its input and output. Without one, use "
                                       "'qcode search WORDS' and 'qcode show OPCODE'");
}

static qc_exit run(qc_cli *cli) {
    if (!check_terminal(cli))
        return QC_EXIT_BAD_INPUT;
    qc_isa_set *library = qc_isa_set_new(cli->arena, qc_cli_value(cli, "corpus", NULL));
    qc_browser *browser = qc_browser_new(qc_cli_isa_set(cli), library, &cli->diagnostics);
    if (cli->diagnostics.errors)
        return QC_EXIT_BAD_INPUT;
    if (!qc_browser_search(browser, qc_joined(cli->arena, &cli->arguments, " "))) {
        qc_error(&cli->diagnostics, "the words have more than %d bytes", QC_LONGEST_QUERY);
        return QC_EXIT_BAD_INPUT;
    }
    qc_screen screen;
    if (!qc_screen_open(&screen, &cli->diagnostics))
        return QC_EXIT_BAD_INPUT;
    for (bool goes_on = true; goes_on;)
        goes_on = press(browser, next_key(&screen, browser));
    qc_screen_close(&screen);
    return QC_EXIT_OK;
}

int main(int count, char **words) {
    static const qc_helper_command commands[] = {{&qc_browse_command, run}, {0}};
    return qc_helper_main(count, words, commands);
}
