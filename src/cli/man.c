/* qcode man: qcode(1) from the table of commands, and a page in section 7 for each instruction. */
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/look_up.h"

static const char *const program_parts[][3] = {
    {"Arguments", "ISA",
     "An imported manual such as rdna4, a path to an ISA file, or a core model such as core-rdna4. 'qcode "
     "list' names them all."},
    {NULL, "SUBJECT", "ISA:OPCODE in any letter case, or a .qc file of pseudocode."},
    {"Exit status", "0", "Done, and nothing differs or fails."},
    {NULL, "1", "A difference, a finding or a failed check."},
    {NULL, "2", "Bad usage or bad input."},
    {NULL, "3", "Undecided."},
    {"Environment", "QCODE_HOME", "Where imported ISAs and the cache are kept. By default, the XDG folders."},
    {NULL, "QCODE_CACHE_MIB", "The limit on the cache's size, in MiB. By default, 512."},
    {NULL, "QCODE_PERF_MAP",
     "If it is 1, the emulator names its native code for perf, in /tmp/perf-PID.map."},
    {NULL, "QCODE_LLVM_BIN",
     "The folder of clang, ld.lld and llvm-ar, for build. By default, that of qcode's own LLVM."},
    {NULL, "NO_COLOR", "If it is set and not empty, there is no colour."},
};

static void write_options(qc_page *page, const qc_option *option) {
    qc_arena *arena = page->out->arena;
    for (; option && option->name; option++)
        page->markup->item(page,
                           qc_format(arena, "%s--%s %s",
                                     option->letter ? qc_format(arena, "-%c, ", option->letter) : "",
                                     option->name, option->value ? option->value : ""),
                           option->help);
}

static void write_program_page(qc_page *page) {
    qc_arena *arena = page->out->arena;
    page->section = 1;
    page->markup->title(page, "qcode",
                        "compile and verify the pseudocode in AMD's GPU instruction set manuals");
    page->markup->heading(page, "Synopsis");
    page->markup->block(page, "qcode COMMAND [ARGUMENT...]\nqcode --help\nqcode --version", false);
    page->markup->heading(page, "Options of every command");
    write_options(page, qc_common_options);
    for (const qc_command *const *command = qc_commands; *command; command++) {
        page->markup->heading(page, qc_format(arena, "qcode %s", (*command)->name));
        page->markup->block(page, qc_format(arena, "qcode %s %s", (*command)->name, (*command)->usage),
                            false);
        page->markup->paragraph(page, qc_format(arena, "%s.", (*command)->summary));
        write_options(page, (*command)->options);
        page->markup->paragraph(page, qc_format(arena, "Example: %s", (*command)->example));
    }
    for (size_t i = 0; i < QC_COUNT(program_parts); i++) {
        if (program_parts[i][0])
            page->markup->heading(page, program_parts[i][0]);
        page->markup->item(page, program_parts[i][1], program_parts[i][2]);
    }
}

/* The page goes to man as its standard input, and no shell is involved. */
static bool show_in_man(qc_cli *cli, const qc_text *page) {
    int file = memfd_create("page", MFD_CLOEXEC), status = 0;
    int error = file < 0 || pwrite(file, page->bytes, page->length, 0) != (ssize_t)page->length ? errno : 0;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, file, STDIN_FILENO);
    pid_t child = 0;
    error = error ? error
                  : posix_spawnp(&child, "man", &actions, NULL, (char *[]){"man", "-l", "-", NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (file >= 0)
        close(file);
    if (!error && waitpid(child, &status, 0) == child && status == 0)
        return true;
    return qc_error(&cli->diagnostics, "cannot show the page with man: %s. 'qcode show' gives the same text",
                    error ? strerror(error) : "it failed");
}

static bool deliver(qc_cli *cli, const char *name, const qc_page *page) {
    qc_arena *arena = page->out->arena;
    const char *root = qc_cli_value(cli, "output", NULL), *path = NULL;
    if (root) {
        const char *folder = qc_format(arena, "%s/man%u", root, page->section), *slash = strrchr(name, '/');
        path = qc_format(arena, "%s/%s.%u", folder, qc_lower_case(arena, slash ? slash + 1 : name),
                         page->section);
        if (!qc_make_folder(folder, &cli->diagnostics) ||
            !qc_write_file(path, page->out->bytes, page->out->length, &cli->diagnostics))
            return false;
    }
    if (cli->json)
        qc_cli_record(json_pack("{so so}", "name", qc_json_text(name), root ? "path" : "page",
                                qc_json_text(root ? path : qc_text_string(page->out))));
    else if (!root && isatty(STDOUT_FILENO))
        return show_in_man(cli, page->out);
    else if (!root)
        fputs(qc_text_string(page->out), stdout);
    return true;
}

/* The page of an instruction, or with NULL the program's. */
static bool make_page(qc_cli *cli, qc_arena *arena, const qc_reference *reference) {
    qc_text text = {.arena = arena};
    qc_page page = {&qc_man_markup, &text, .section = 7};
    if (reference)
        qc_write_reference(reference, &page);
    else
        write_program_page(&page);
    return deliver(cli, reference ? reference->subject->name : "qcode", &page);
}

static bool make_all_pages(qc_cli *cli) {
    qc_isa_set *whole = qc_isa_set_new(cli->arena, qc_cli_value(cli, "corpus", NULL)),
               *chosen = qc_cli_isa_set(cli);
    qc_map done = {.arena = cli->arena};
    bool good = make_page(cli, cli->arena, NULL);
    for (size_t i = 0; good && i < chosen->members.count; i++) {
        qc_lazy_isa *member = qc_isa_set_member(whole, chosen->members.items[i]->name, &cli->diagnostics);
        const qc_isa *isa = qc_member_isa(whole, member, &cli->diagnostics);
        if (!isa)
            return false;
        qc_relations relations = qc_relations_of(whole, member, &cli->diagnostics);
        for (size_t j = 0; good && j < isa->manual->entries.count; j++) {
            const char *name = isa->manual->entries.items[j].name;
            if (qc_map_get(&done, name))
                continue;
            qc_map_put(&done, name, name);
            qc_arena *scratch = qc_arena_new();
            qc_reference *reference =
                qc_reference_of(scratch, whole, member, qc_subject_of(scratch, isa, qc_isa_find(isa, name)));
            qc_add_counterparts(scratch, reference, &relations);
            good = make_page(cli, scratch, reference);
            qc_arena_free(scratch);
        }
    }
    return good;
}

static bool make_pages(qc_cli *cli) {
    if (qc_cli_flag(cli, "all"))
        return qc_cli_flag(cli, "output") && !cli->arguments.count
                   ? make_all_pages(cli)
                   : qc_error(&cli->diagnostics, "--all needs -o DIR, and takes no instruction");
    if (!cli->arguments.count || qc_equal(cli->arguments.items[0], "qcode"))
        return make_page(cli, cli->arena, NULL);
    const qc_reference *reference = qc_cli_reference(cli, cli->arguments.items[0]);
    return reference && make_page(cli, cli->arena, reference);
}

static qc_exit run_man(qc_cli *cli) {
    return make_pages(cli) ? QC_EXIT_OK : QC_EXIT_BAD_INPUT;
}

const qc_command qc_man_command = {
    .name = "man",
    .usage = "[OPCODE|SUBJECT]",
    .summary = "Show or write the man page of an instruction, or of qcode",
    .example = "qcode man v_fma_f32",
    .most_arguments = 1,
    .options =
        (const qc_option[]){{"output", 'o', "DIR", "write pages into DIR/man1 and DIR/man7"},
                            {"all", 0, NULL, "with -o, write qcode(1) and a page for every instruction"},
                            QC_NEWEST_ISA_OPTION,
                            QC_CORPUS_OPTION,
                            {0}},
    .run = run_man,
};
