/* qcode fetch: downloads manuals and imports them. A download is kept in the cache, and used again if its
 * hash is right. One with another hash is only kept, for the user to look at and import by hand. */
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/fetch/download.h"
#include "cli/import.h"
#include "cli/program.h"
#include "import/import.h"
#include "isa/library.h"

enum { BAR_WIDTH = 30, DEFAULT_PATIENCE = 30, MOST_PATIENCE = 3600 };

typedef struct {
    const char *name, *sha256, *address;
} source;

typedef QC_LIST(source) sources;

static bool read_rows(qc_cli *cli, qc_rows *rows) {
    qc_source file = {.path = qc_cli_value(cli, "sources", NULL), .first_line = 1};
    if (!file.path)
        return qc_table_load(cli->arena, QC_TABLE_MANUALS, qc_cli_value(cli, "corpus", NULL), rows,
                             &cli->diagnostics);
    file.text = qc_cli_read_text(cli, file.path);
    if (!file.text || !qc_rows_read(cli->arena, QC_TABLE_MANUALS, &file, rows, &cli->diagnostics))
        return false;
    return rows->count || qc_error_in(&cli->diagnostics, file.path, 0, "the file lists no manuals");
}

/* Of two rows for one ISA, the first holds. */
static bool read_sources(qc_cli *cli, sources *known) {
    qc_rows rows = {0};
    qc_strings names = {0};
    if (!read_rows(cli, &rows))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        const char *const *row = rows.items[i].items, *name = qc_lower_case(cli->arena, row[0]);
        if (!qc_library_check_name(row[0], &cli->diagnostics))
            return false;
        if (!qc_contains(&names, name))
            QC_PUSH(cli->arena, known, (source){name, row[1], row[2]});
        QC_PUSH(cli->arena, &names, name);
    }
    return true;
}

static bool choose_sources(qc_cli *cli, const sources *known, sources *chosen) {
    if (!cli->arguments.count)
        *chosen = *known;
    for (size_t i = 0; i < cli->arguments.count; i++) {
        qc_text names = {.arena = cli->arena};
        size_t at = 0;
        for (; at < known->count && strcasecmp(known->items[at].name, cli->arguments.items[i]) != 0; at++)
            qc_text_format(&names, "%s%s", at ? ", " : "", known->items[at].name);
        if (at == known->count)
            return qc_error(&cli->diagnostics,
                            "no address is known for '%s', only for %s; download its manual yourself and run "
                            "'qcode import FILE'",
                            cli->arguments.items[i], qc_text_string(&names));
        QC_PUSH(cli->arena, chosen, known->items[at]);
    }
    return true;
}

static void draw_progress(void *context, size_t done, size_t total) {
    const source *manual = context;
    size_t filled = total ? done * BAR_WIDTH / total : 0;
    fprintf(stderr, "\r%s [", manual->name);
    for (size_t i = 0; i < BAR_WIDTH; i++)
        fputc(i < filled ? '#' : ' ', stderr);
    fprintf(stderr, "] %.1f MiB", (double)done / (1 << 20));
}

static char *read_kept(qc_arena *arena, const source *manual, const char *path, size_t *size) {
    qc_diagnostics ignored = {.arena = arena};
    char *bytes = qc_read_file(arena, path, size, &ignored);
    return bytes && qc_equal(qc_sha256(arena, bytes, *size), manual->sha256) ? bytes : NULL;
}

static char *download_and_keep(qc_cli *cli, qc_arena *arena, source *manual, unsigned patience,
                               const char *path, size_t *size) {
    bool draws = isatty(STDERR_FILENO);
    fprintf(stderr, "Downloading %s\n", manual->address);
    qc_text body = {.arena = arena};
    const char *fault = qc_download_file(
        &(qc_download){manual->address, patience, draws ? draw_progress : NULL, manual}, &body);
    fputs(draws ? "\n" : "", stderr);
    if (fault) {
        qc_error(&cli->diagnostics,
                 "cannot download %s: %s\nDownload the manual with a browser, from %s or by searching "
                 "amd.com for its title, "
                 "then run 'qcode import FILE'.",
                 manual->name, fault, manual->address);
        return NULL;
    }
    *size = body.length;
    char *bytes = qc_substring(arena, body.bytes, body.length);
    if (!qc_write_file(path, bytes, *size, &cli->diagnostics))
        return NULL;
    const char *hash = qc_sha256(arena, bytes, *size);
    if (qc_equal(hash, manual->sha256))
        return bytes;
    qc_error_in(&cli->diagnostics, path, 0,
                "not imported: its SHA-256 is %s, and %s was expected.\nAMD may have reissued the manual, or "
                "the server may have "
                "sent something else. Look at the file, and if it is the manual, run 'qcode import' on it.",
                hash, manual->sha256);
    return NULL;
}

static bool fetch(qc_cli *cli, qc_arena *arena, source *manual, unsigned patience, const char *folder) {
    const char *path = qc_format(arena, "%s/%s.pdf", folder, manual->name);
    size_t size = 0;
    char *bytes = read_kept(arena, manual, path, &size);
    bytes = bytes ? bytes : download_and_keep(cli, arena, manual, patience, path, &size);
    qc_manual *imported = bytes ? qc_import(arena, path, bytes, size, qc_cli_encoding(cli),
                                            qc_cli_value(cli, "corpus", NULL), &cli->diagnostics)
                                : NULL;
    if (!imported)
        return false;
    imported->name = manual->name;
    imported->like = *imported->like ? imported->like : manual->name;
    return qc_cli_store_manual(cli, arena, imported);
}

static qc_exit run(qc_cli *cli) {
    sources known = {0}, chosen = {0};
    uint64_t patience = DEFAULT_PATIENCE;
    if (!qc_cli_number(cli, "timeout", 1, MOST_PATIENCE, &patience) || !read_sources(cli, &known) ||
        !choose_sources(cli, &known, &chosen))
        return QC_EXIT_BAD_INPUT;
    const char *cache = qc_cache_folder(cli->arena),
               *folder = cache ? qc_format(cli->arena, "%s/manuals", cache) : NULL;
    if (!(folder
              ? qc_make_folder(folder, &cli->diagnostics)
              : qc_error(&cli->diagnostics, "there is nowhere to keep the manuals: set QCODE_HOME or HOME")))
        return QC_EXIT_BAD_INPUT;
    fputs("The manuals are AMD's, and using one accepts the Specification Agreement on its first pages. It "
          "allows use for\n"
          "reference and forbids passing a manual on, so keep the downloads and the imported ISA files to "
          "yourself.\n",
          stderr);
    qc_exit status = QC_EXIT_OK;
    for (size_t i = 0; i < chosen.count; i++) {
        qc_arena *arena = qc_arena_new();
        if (!fetch(cli, arena, &chosen.items[i], (unsigned)patience, folder))
            status = QC_EXIT_BAD_INPUT;
        qc_arena_free(arena);
        qc_cli_print_diagnostics(&cli->diagnostics);
    }
    return status;
}

int main(int count, char **words) {
    static const qc_helper_command commands[] = {{&qc_fetch_command, run}, {0}};
    return qc_helper_main(count, words, commands);
}
