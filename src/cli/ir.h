/* What `ir` shares with the part of it that needs LLVM. */
#ifndef QC_CLI_IR_H
#define QC_CLI_IR_H

#include "cli/cli.h"
#include "lower/lower.h"

/* The text for an instruction that has a program, or NULL, with a diagnostic. */
typedef const char *qc_ir_printer(qc_cli *cli, const qc_lowered *lowered);
qc_exit qc_cli_ir(qc_cli *cli, qc_ir_printer *print);

#endif
