/* qcode ir --llvm: an instruction's handler, as LLVM IR. */
#include "cli/ir.h"

#include "cli/full/commands.h"
#include "codegen/handler.h"

static const char *print_llvm(qc_cli *cli, const qc_lowered *lowered) {
    qc_host_target target = {qc_cli_value(cli, "cpu", "x86-64-v3"), QC_EFFORT_FULL};
    if (!qc_check_cpu(target.cpu, &cli->diagnostics))
        return NULL;
    qc_unit *unit = qc_unit_new(target, &cli->diagnostics);
    if (!unit)
        return NULL;
    qc_add_handler(unit, "handler", &lowered->program, NULL);
    const char *text = qc_unit_optimised_text(cli->arena, unit, &cli->diagnostics);
    qc_unit_free(unit);
    return text;
}

qc_exit qc_cli_llvm_ir(qc_cli *cli) {
    return qc_cli_ir(cli, print_llvm);
}
