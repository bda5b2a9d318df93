#include "cli/proving.h"

#include "base/number.h"

bool qc_cli_proving_options(qc_cli *cli, qc_diff_options *options) {
    enum { LONGEST_SECONDS = 100000, MOST_JOBS = 1024 };
    uint64_t jobs = 0;
    const char *timeout = qc_cli_value(cli, "timeout", NULL);
    double seconds = QC_DEFAULT_MILLISECONDS / 1000.0;
    if (timeout && !qc_read_double(timeout, 0, LONGEST_SECONDS, &seconds))
        return qc_error(&cli->diagnostics, "--timeout takes a number of seconds from 0 to %d, not '%s'",
                        LONGEST_SECONDS, timeout);
    if (!qc_cli_number(cli, "jobs", 1, MOST_JOBS, &jobs))
        return false;
    *options = (qc_diff_options){
        .prove = {.solver_only = qc_cli_flag(cli, "solver-only"),
                  .milliseconds = seconds > 0 && seconds < 0.001 ? 1 : (unsigned)(seconds * 1000)},
        .jobs = (unsigned)jobs};
    return true;
}

qc_exit qc_cli_verdict_status(const json_t *record, qc_exit earlier) {
    if (earlier == QC_EXIT_FOUND || qc_record_has(record, QC_DIFFERENT) || qc_record_has(record, QC_ADDED) ||
        qc_record_has(record, QC_REMOVED))
        return QC_EXIT_FOUND;
    return qc_record_is_undecided(record) ? QC_EXIT_UNDECIDED : earlier;
}
