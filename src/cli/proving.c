#include "cli/proving.h"

#include "base/number.h"

bool qc_cli_proving_options(qc_cli *cli, qc_diff_options *options) {
    enum { LONGEST_SECONDS = 100000, MOST_JOBS = 1024 };
    uint64_t jobs = 0;
    const char *timeout = qc_cli_value(cli, "timeout", NULL);
    double seconds = (double)QC_DEFAULT_MILLISECONDS / 1000;
    if (timeout && !qc_read_double(timeout, 0, LONGEST_SECONDS, &seconds))
        return qc_error(&cli->diagnostics, "--timeout takes a number of seconds from 0 to %d, not '%s'",
                        LONGEST_SECONDS, timeout);
    if (!qc_cli_number(cli, "jobs", 1, MOST_JOBS, &jobs))
        return false;
    *options = (qc_diff_options){
        .prove = {.solver_only = qc_cli_flag(cli, "solver-only"),
                  .milliseconds = seconds > 0 && seconds < 0.001 ? 1 : (unsigned)(seconds * 1000),
                  .forks = true},
        .jobs = (unsigned)jobs};
    return true;
}

qc_exit qc_cli_verdict_status(const qc_comparison *comparison, qc_exit earlier) {
    if (earlier == QC_EXIT_FOUND || qc_comparison_has(comparison, QC_DIFFERENT) ||
        qc_comparison_has(comparison, QC_ADDED) || qc_comparison_has(comparison, QC_REMOVED))
        return QC_EXIT_FOUND;
    return qc_comparison_is_undecided(comparison) ? QC_EXIT_UNDECIDED : earlier;
}
