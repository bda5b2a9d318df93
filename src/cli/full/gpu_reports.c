#include "cli/full/gpu_reports.h"

#include <stdio.h>

#include "report/style.h"

qc_exit qc_cli_report_refusal(const qc_cli *cli, const qc_gpu *gpu) {
    qc_text harmless = {.arena = cli->arena};
    qc_add_harmless(&harmless, qc_gpu_error(gpu));
    fflush(stdout);
    fprintf(stderr, "%s\n", qc_text_string(&harmless));
    return QC_EXIT_BAD_INPUT;
}

void qc_cli_pass_on_warnings(qc_cli *cli, const qc_gpu *gpu) {
    const qc_message *message;
    for (uint32_t i = 0; (message = qc_gpu_message(gpu, i)); i++)
        qc_warning_at(&cli->diagnostics, (qc_place){0}, QC_WARNING_CORE_MODEL, "%s", message->text);
}
