/* The program that users run. It links neither LLVM nor Z3 nor libcurl, so that it starts quickly, and hands
 * a command that needs one of them to a helper program. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/program.h"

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
    cli->command = find_command(cli, words[0]);
    if (!cli->command || !qc_cli_parse(cli, count, words))
        return QC_EXIT_BAD_INPUT;
    if (qc_cli_flag(cli, "help")) {
        qc_cli_print_help(cli->command);
        return QC_EXIT_OK;
    }
    return cli->command->run ? cli->command->run(cli) : qc_cli_hand_over(cli);
}

int main(int count, char **words) {
    qc_cli cli = qc_cli_start(words);
    return qc_cli_finish(&cli, run(&cli, count - 1, words + 1));
}
