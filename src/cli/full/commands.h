/* The commands that need LLVM or Z3. Each is defined in the file of its name, and described in
 * cli/helper_commands.c. */
#ifndef QC_CLI_FULL_COMMANDS_H
#define QC_CLI_FULL_COMMANDS_H

#include "cli/cli.h"

qc_exit qc_cli_build(qc_cli *cli);
qc_exit qc_cli_decode(qc_cli *cli);
qc_exit qc_cli_diff(qc_cli *cli);
qc_exit qc_cli_errata(qc_cli *cli);
qc_exit qc_cli_exec(qc_cli *cli);
qc_exit qc_cli_llvm_ir(qc_cli *cli);
qc_exit qc_cli_probe(qc_cli *cli);
qc_exit qc_cli_prove(qc_cli *cli);
qc_exit qc_cli_prove_sequences(qc_cli *cli); /* its part for two files of assembly */
qc_exit qc_cli_run(qc_cli *cli);
qc_exit qc_cli_site(qc_cli *cli);
qc_exit qc_cli_validate(qc_cli *cli);

#endif
