#include "cli/program.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/command.h"
#include "base/guard.h"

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

qc_cli qc_cli_start(char **words) {
    signal(SIGABRT, explain_abort);
    signal(SIGXFSZ, SIG_IGN); /* a write past `ulimit -f` then fails as on a full disk */
    json_set_alloc_funcs(allocate_for_json, free);
    qc_arena *arena = qc_arena_new();
    return (qc_cli){.words = words, .arena = arena, .diagnostics = {.arena = arena}};
}

int qc_cli_finish(qc_cli *cli, qc_exit status) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        qc_error(&cli->diagnostics, "cannot write to standard output: %s", strerror(errno));
        status = QC_EXIT_BAD_INPUT;
    }
    qc_cli_print_diagnostics(&cli->diagnostics);
    qc_arena_free(cli->arena);
    return (int)status;
}

qc_exit qc_cli_hand_over(qc_cli *cli) {
    qc_exec_helper(cli->command->helper, (const char *const *)cli->words + 1, &cli->diagnostics);
    return QC_EXIT_BAD_INPUT;
}

/* The words are the program's path, the caller's build, the command's name, and then its arguments. */
static qc_exit run_helper(qc_cli *cli, int count, char **words, const qc_helper_command *commands) {
    if (!qc_check_caller(words, &cli->diagnostics))
        return QC_EXIT_BAD_INPUT;
    for (const qc_helper_command *next = commands; count > 2 && next->command; next++) {
        if (!qc_equal(next->command->name, words[2]))
            continue;
        cli->command = next->command;
        return qc_cli_parse(cli, count - 2, words + 2) ? next->run(cli) : QC_EXIT_BAD_INPUT;
    }
    qc_error_in(&cli->diagnostics, words[0], 0, "this program has no such command");
    return QC_EXIT_BAD_INPUT;
}

int qc_helper_main(int count, char **words, const qc_helper_command *commands) {
    qc_cli cli = qc_cli_start(words);
    return qc_cli_finish(&cli, run_helper(&cli, count, words, commands));
}
