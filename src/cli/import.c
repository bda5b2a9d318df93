/* qcode import: reads manuals into the library. A bad file does not stop the others. */
#include "cli/import.h"

#include <stdio.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/open.h"
#include "import/import.h"
#include "import/pages.h"
#include "isa/library.h"

/* The manual is imported all the same, since a corpus folder may declare its ISA later. */
static void say_if_unknown(qc_cli *cli, qc_arena *arena, const qc_manual *manual) {
    qc_diagnostics problems = {.arena = arena};
    if (!qc_isa_from_manual(arena, manual, qc_cli_value(cli, "corpus", NULL), &problems))
        printf("%s cannot be used yet: %s\n", manual->name, qc_first_error(&problems));
}

bool qc_cli_store_manual(qc_cli *cli, qc_arena *arena, const qc_manual *manual) {
    bool replaces = qc_library_find(arena, manual->name);
    if (!qc_cli_flag(cli, "replace") && !qc_library_check_replacement(arena, manual, &cli->diagnostics))
        return false;
    const char *path = qc_library_store(arena, manual, &cli->diagnostics);
    if (!path)
        return false;
    if (!cli->json)
        say_if_unknown(cli, arena, manual);
    if (cli->json)
        qc_cli_record(json_pack("{ss ss ss ss ss sI sI so*}", "isa", manual->name, "like", manual->like,
                                "title", manual->title, "date", manual->date, "sha256", manual->sha256,
                                "entries", (json_int_t)manual->entries.count, "encodings",
                                (json_int_t)manual->encodings.count, "path", json_string(path)));
    else
        printf("%s: %zu entries and %zu encodings, %s %s\n", manual->name, manual->entries.count,
               manual->encodings.count, replaces ? "replacing" : "in", path);
    return true;
}

/* An imported ISA passes on what it is like itself, and a core model the ISA that it models. */
static const char *resolve_like(qc_cli *cli, const char *given) {
    const char *like = qc_lower_case(cli->arena, given), *path = qc_library_find(cli->arena, like);
    if (!path) {
        like += qc_starts_with(like, "core-") ? sizeof "core-" - 1 : 0;
        const qc_manual empty = {.name = like, .like = like};
        const char *corpus = qc_cli_value(cli, "corpus", NULL);
        bool known = qc_library_check_name(like, &cli->diagnostics) &&
                     qc_isa_from_manual(cli->arena, &empty, corpus, &cli->diagnostics);
        return known ? like : NULL;
    }
    const char *text = qc_read_text(cli->arena, path, &cli->diagnostics);
    const qc_manual *manual = text ? qc_manual_read(cli->arena, path, text, &cli->diagnostics) : NULL;
    return manual ? manual->like : NULL;
}

static qc_manual *read_manual(qc_cli *cli, qc_arena *arena, const char *path) {
    if (qc_holds_pages(path))
        return qc_import_pages(arena, path, qc_cli_encoding(cli), &cli->diagnostics);
    size_t size = 0;
    char *bytes = qc_read_file(arena, path, &size, &cli->diagnostics);
    return bytes ? qc_import(arena, path, bytes, size, qc_cli_encoding(cli),
                             qc_cli_value(cli, "corpus", NULL), &cli->diagnostics)
                 : NULL;
}

static bool import_file(qc_cli *cli, qc_arena *arena, const char *path, const char *like,
                        qc_strings *imported) {
    qc_manual *manual = read_manual(cli, arena, path);
    if (!manual)
        return false;
    manual->name = qc_lower_case(cli->arena, qc_cli_value(cli, "isa", manual->name));
    manual->like = like ? like : *manual->like ? manual->like : manual->name;
    if (!*manual->name)
        return qc_error_in(&cli->diagnostics, path, 0,
                           "the manual does not say which ISA it describes: name it with --isa NAME");
    if (qc_contains(imported, manual->name))
        return qc_error_in(&cli->diagnostics, path, 0,
                           "an earlier file is also %s: import this one by itself, with --isa NAME",
                           manual->name);
    QC_PUSH(cli->arena, imported, manual->name);
    return qc_cli_store_manual(cli, arena, manual);
}

static qc_exit run(qc_cli *cli) {
    const char *name = qc_cli_value(cli, "isa", NULL), *like = qc_cli_value(cli, "like", NULL);
    if (name && cli->arguments.count > 1) {
        qc_error(&cli->diagnostics, "--isa names one manual, but %zu files are given", cli->arguments.count);
        return QC_EXIT_BAD_INPUT;
    }
    if (name && !qc_library_check_name(name, &cli->diagnostics))
        return QC_EXIT_BAD_INPUT;
    if (like) {
        like = resolve_like(cli, like);
        if (!like)
            return QC_EXIT_BAD_INPUT;
    }
    qc_exit status = QC_EXIT_OK;
    qc_strings imported = {0};
    for (size_t i = 0; i < cli->arguments.count; i++) {
        qc_arena *arena = qc_arena_new();
        if (!import_file(cli, arena, cli->arguments.items[i], like, &imported))
            status = QC_EXIT_BAD_INPUT;
        qc_arena_free(arena);
    }
    return status;
}

static const qc_option options[] = {
    {"isa", 0, "NAME", "what to call the ISA (default: from the manual's title)"},
    {"like", 0, "ISA", "take this ISA's bindings and float rules (default: the one in the title)"},
    QC_REPLACE_OPTION,
    QC_CORPUS_OPTION,
    {0},
};

const qc_command qc_import_command = {
    .name = "import",
    .usage = "FILE... [--isa NAME] [--like ISA] [--replace]",
    .summary =
        "Read AMD's manuals, as PDF or layout text, or the folder of Intel's vISA pages, into your library",
    .example = "qcode import rdna3.pdf rdna3.5.pdf",
    .least_arguments = 1,
    .most_arguments = QC_ANY_NUMBER,
    .options = options,
    .run = run,
};
