/* Every command, in the order of the help. Each is defined in the file of its name, or in
 * helper_commands.c. */
#ifndef QC_CLI_COMMANDS_H
#define QC_CLI_COMMANDS_H

#include "base/command.h"
#include "cli/cli.h"
#include "eval/runner.h"
#include "prove/equivalents.h"
#include "prove/port.h"
#include "report/isa_set.h"

// clang-format off
#define QC_COMMANDS(COMMAND) \
    COMMAND(import) \
    COMMAND(fetch) \
    COMMAND(list) \
    COMMAND(show) \
    COMMAND(search) \
    COMMAND(browse) \
    COMMAND(annotate) \
    COMMAND(site) \
    COMMAND(man) \
    COMMAND(lsp) \
    COMMAND(completion) \
    COMMAND(check) \
    COMMAND(fmt) \
    COMMAND(ast) \
    COMMAND(eval) \
    COMMAND(test) \
    COMMAND(build) \
    COMMAND(prove) \
    COMMAND(validate) \
    COMMAND(diff) \
    COMMAND(errata) \
    COMMAND(ir) \
    COMMAND(decode) \
    COMMAND(run) \
    COMMAND(exec) \
    COMMAND(probe) \
    COMMAND(pin)
// clang-format on

#define QC_DECLARE_COMMAND(name) extern const qc_command qc_##name##_command;
QC_COMMANDS(QC_DECLARE_COMMAND)

/* Ends with NULL. */
extern const qc_command *const qc_commands[];

/* A compiled file as assembly, and the ISA that it has opened for it. NULL on failure. */
typedef const char *qc_disassembler(qc_cli *cli, qc_isa_set *isas, const char *path, qc_lazy_isa **member);

/* These commands need qcode-full only for some arguments. It passes them the part that `qcode` lacks, and
 * `qcode` passes NULL. */
qc_exit qc_cli_annotate(qc_cli *cli, qc_port_judge *judge, qc_disassembler *disassemble);
qc_exit qc_cli_search(qc_cli *cli, qc_equivalents_finder *find);
qc_exit qc_cli_eval(qc_cli *cli, const qc_back_end *back_end);
qc_exit qc_cli_test(qc_cli *cli, const qc_back_end *back_end);

#endif
