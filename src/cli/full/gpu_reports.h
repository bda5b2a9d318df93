/* How `run` and `exec` pass on what a GPU's last call has said. */
#ifndef QC_CLI_FULL_GPU_REPORTS_H
#define QC_CLI_FULL_GPU_REPORTS_H

#include "cli/cli.h"
#include "qcode/emulate.h"

/* Prints why the call was refused. */
qc_exit qc_cli_report_refusal(const qc_cli *cli, const qc_gpu *gpu);
/* For a call that has opened an ISA. Its only warning is that a model stands in for a manual. */
void qc_cli_pass_on_warnings(qc_cli *cli, const qc_gpu *gpu);

#endif
