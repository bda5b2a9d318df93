/* What the commands that prove things share. */
#ifndef QC_CLI_PROVING_H
#define QC_CLI_PROVING_H

#include "cli/open.h"
#include "prove/compare.h"

// clang-format off
#define QC_TIMEOUT_OPTION {"timeout", 0, "SECONDS", "of processor time for each question to the solver (default 20; 0 is no limit)"}
#define QC_SOLVER_ONLY_OPTION {"solver-only", 0, NULL, "leave everything to Z3's float theory: slow, but a second opinion"}
#define QC_JOBS_OPTION {"jobs", 'j', "N", "processes at a time (default: one for each processor)"}
// clang-format on

bool qc_cli_proving_options(qc_cli *cli, qc_diff_options *options);
/* The exit status for a comparison, given that for the earlier ones. */
qc_exit qc_cli_verdict_status(const qc_comparison *comparison, qc_exit earlier);

#endif
