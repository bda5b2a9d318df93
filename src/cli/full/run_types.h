/* Holds the arguments of `qcode run` against the types that a kernel's metadata gives its parameters. */
#ifndef QC_CLI_FULL_RUN_TYPES_H
#define QC_CLI_FULL_RUN_TYPES_H

#include "cli/full/run_arguments.h"

/* Refuses an argument whose bits the kernel would read as other numbers. The launch checks the number of
 * arguments and their sizes. */
bool qc_check_run_types(qc_cli *cli, const qc_run_arguments *arguments, const qc_kernel_summary *kernel);

#endif
