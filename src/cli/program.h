/* How `qcode` and its helper programs (base/command.h) start and end, and how one hands over to another. */
#ifndef QC_CLI_PROGRAM_H
#define QC_CLI_PROGRAM_H

#include "cli/cli.h"

/* `words` are those of main. */
qc_cli qc_cli_start(char **words);
/* Prints the diagnostics, and returns the process's exit status. */
int qc_cli_finish(qc_cli *cli, qc_exit status);

/* Replaces this process by the command's helper program, with the same command line. Call it before the
 * command reads or prints anything. It returns only on failure. */
qc_exit qc_cli_hand_over(qc_cli *cli);

typedef struct {
    const qc_command *command;
    qc_exit (*run)(qc_cli *cli);
} qc_helper_command;

/* The whole of a helper program. `commands` ends with an all-zero one. */
int qc_helper_main(int count, char **words, const qc_helper_command *commands);

#endif
