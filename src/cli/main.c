/* Finds the command, runs it, and prints its diagnostics. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "asm/llvm/assemble.h"
#include "base/file.h"
#include "base/guard.h"
#include "cli/commands.h"

#define COMMAND_ADDRESS(name) &qc_##name##_command,
const qc_command *const qc_commands[] = {QC_COMMANDS(COMMAND_ADDRESS) NULL};

static void print_overview(FILE *out) {
    fputs("qcode compiles and verifies the pseudocode in AMD's GPU instruction set manuals.\n\n"
          "usage: qcode COMMAND [ARGUMENT...]\n\n",
          out);
    for (const qc_command *const *command = qc_commands; *command; command++)
        fprintf(out, "  %-11s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'qcode COMMAND --help' gives a command's options and an example.\n", out);
}

static const qc_command *find_command(qc_cli *cli, const char *name) {
    const char *hint = "See 'qcode --help'.";
    for (const qc_command *const *command = qc_commands; *command; command++) {
        if (qc_equal((*command)->name, name))
            return *command;
        if (qc_edit_distance((*command)->name, name) <= 2)
            hint = qc_format(cli->arena, "Did you mean '%s'?", (*command)->name);
    }
    qc_error(&cli->diagnostics, "'%s' is not a command. %s", name, hint);
    return NULL;
}

static qc_exit assemble_for_library(qc_cli *cli, const char *gpu, const char *features) {
    size_t size = 0;
    const char *text = qc_read_file(cli->arena, "/proc/self/fd/0", &size, &cli->diagnostics);
    if (!text)
        return QC_EXIT_BAD_INPUT;
    /* What the text prints with .print must stay out of the answer. */
    int output = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    qc_text answer = {.arena = cli->arena};
    qc_answer_assembly(text, gpu, features, &answer);
    dup2(output, STDOUT_FILENO);
    close(output);
    fwrite(answer.bytes, 1, answer.length, stdout);
    return QC_EXIT_OK;
}

static qc_exit run(qc_cli *cli, int count, char **words) {
    if (count == 0) {
        print_overview(stderr);
        return QC_EXIT_BAD_INPUT;
    }
    if (qc_equal(words[0], "--help") || qc_equal(words[0], "-h") || qc_equal(words[0], "help")) {
        print_overview(stdout);
        return QC_EXIT_OK;
    }
    if (qc_equal(words[0], "--version")) {
        puts("qcode " QC_VERSION);
        return QC_EXIT_OK;
    }
    if (qc_equal(words[0], QC_ASSEMBLE_OPTION) && count == 3)
        return assemble_for_library(cli, words[1], words[2]);
    cli->command = find_command(cli, words[0]);
    if (!cli->command || !qc_cli_parse(cli, count, words))
        return QC_EXIT_BAD_INPUT;
    if (!qc_cli_flag(cli, "help"))
        return cli->command->run(cli);
    qc_cli_print_help(cli->command);
    return QC_EXIT_OK;
}

/* If it returns, the abort goes on. */
static void explain_abort(int number) {
    (void)number;
    static const char message[] = "qcode: error: out of memory\n";
    /* NOLINTNEXTLINE(bugprone-signal-handler): POSIX lets a handler read errno */
    if (errno == ENOMEM && write(STDERR_FILENO, message, sizeof message - 1) > 0)
        _exit(QC_EXIT_BAD_INPUT);
}

/* Left to itself, Jansson would drop the values that it has no room for. */
static void *allocate_for_json(size_t size) {
    void *memory = malloc(size);
    if (!memory)
        qc_out_of_memory();
    return memory;
}

int main(int count, char **words) {
    signal(SIGABRT, explain_abort);
    signal(SIGXFSZ, SIG_IGN); /* a write past `ulimit -f` then fails as on a full disk */
    json_set_alloc_funcs(allocate_for_json, free);
    qc_arena *arena = qc_arena_new();
    qc_cli cli = {.arena = arena, .diagnostics = {.arena = arena}};
    qc_exit status = run(&cli, count - 1, words + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        qc_error(&cli.diagnostics, "cannot write to standard output: %s", strerror(errno));
        status = QC_EXIT_BAD_INPUT;
    }
    qc_cli_print_diagnostics(&cli.diagnostics);
    qc_arena_free(arena);
    return (int)status;
}
