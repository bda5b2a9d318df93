/* qcode prove: one verdict on two instructions, or on two files of assembly. */
#include <stdio.h>

#include "base/file.h"
#include "cli/full/commands.h"
#include "cli/proving.h"
#include "record/json.h"
#include "report/verdict.h"

static bool write_query(qc_cli *cli, const qc_subject *a, const qc_subject *b, qc_prove_options options,
                        const qc_comparison *comparison) {
    const char *path = qc_cli_value(cli, "smt2", NULL);
    if (!path)
        return true;
    qc_text script = {.arena = cli->arena};
    bool only_in_wave64 = comparison->verdict.equal_when == QC_ONLY_WAVE32;
    options.reading = qc_first_reading(a, b);
    return qc_export_proof(a, b, &options, only_in_wave64, &script, &cli->diagnostics) &&
           qc_write_file(path, script.bytes, script.length, &cli->diagnostics);
}

static bool is_assembly(const qc_cli *cli, const char *name) {
    name = qc_lower_case(cli->arena, name);
    return qc_ends_with(name, ".s") || qc_ends_with(name, ".asm");
}

static bool check_not_for_sequences(qc_cli *cli) {
    static const char *const options[] = {"isa-b",   "wave",   "outputs", "mode",
                                          "any-nan", "unroll", "function"};
    for (unsigned side = 0; side < 2; side++)
        if (is_assembly(cli, cli->arguments.items[side]))
            return qc_error(&cli->diagnostics, "%s is assembly, so the other side must be a .s file too",
                            cli->arguments.items[side]);
    for (size_t i = 0; i < QC_COUNT(options); i++)
        if (qc_cli_flag(cli, options[i]))
            return qc_error(&cli->diagnostics, "--%s is only for two .s files", options[i]);
    return true;
}

qc_exit qc_cli_prove(qc_cli *cli) {
    if (is_assembly(cli, cli->arguments.items[0]) && is_assembly(cli, cli->arguments.items[1]))
        return qc_cli_prove_sequences(cli);
    qc_diff_options options;
    const qc_subject *a, *b;
    const qc_strings assumptions = qc_cli_values(cli, "assume");
    if (!check_not_for_sequences(cli) || !qc_cli_subject_pair(cli, &a, &b) ||
        !qc_cli_proving_options(cli, &options) ||
        !qc_read_assumptions(cli->arena, "--assume", &assumptions, &options.prove, &cli->diagnostics) ||
        !qc_cli_check_output(cli, qc_cli_value(cli, "smt2", NULL)))
        return QC_EXIT_BAD_INPUT;
    const qc_comparison *comparison = qc_compare(cli->arena, a, b, &options.prove, &cli->diagnostics);
    if (!comparison)
        return QC_EXIT_BAD_INPUT;
    qc_exit status = qc_cli_verdict_status(comparison, QC_EXIT_OK);
    if (!write_query(cli, a, b, options.prove, comparison))
        status = QC_EXIT_BAD_INPUT;
    if (cli->json) {
        qc_cli_record(qc_json_comparison(comparison));
        return status;
    }
    const char *labels[] = {qc_subject_label(cli->arena, a), qc_subject_label(cli->arena, b)};
    qc_text text = {.arena = cli->arena};
    qc_describe_comparison(comparison, labels, &text);
    qc_cli_print(&text);
    return status;
}
