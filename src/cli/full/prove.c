/* qcode prove: one verdict on two instructions. */
#include <stdio.h>

#include "base/file.h"
#include "cli/full/commands.h"
#include "cli/proving.h"
#include "parse/parse.h"
#include "report/verdict.h"

static bool read_assumptions(qc_cli *cli, qc_prove_options *options) {
    qc_strings given = qc_cli_values(cli, "assume");
    qc_text all = {.arena = cli->arena};
    for (size_t i = 0; i < given.count; i++) {
        if (!qc_parse_expression(cli->arena, &(qc_source){"--assume", given.items[i], 1, 0},
                                 &cli->diagnostics))
            return false;
        qc_text_format(&all, given.count == 1 ? "%s%s" : "%s(%s)", i ? " && " : "", given.items[i]);
    }
    const qc_source source = {"--assume", all.bytes, 1, 0};
    if (given.count)
        options->assumption =
            qc_parse_expression(cli->arena, qc_copy(cli->arena, &source, sizeof source), &cli->diagnostics);
    return !cli->diagnostics.errors;
}

static bool write_query(qc_cli *cli, const qc_pair *pair, const qc_prove_options *options) {
    const char *path = qc_cli_value(cli, "smt2", NULL);
    qc_text script = {.arena = cli->arena};
    const char *equal_when = qc_record_text(pair->record, "equal_when");
    bool only_in_wave64 = equal_when && qc_equal(equal_when, "wave32");
    return !path || (qc_export_proof(pair->a, pair->b, options, only_in_wave64, &script, &cli->diagnostics) &&
                     qc_write_file(path, script.bytes, script.length, &cli->diagnostics));
}

qc_exit qc_cli_prove(qc_cli *cli) {
    qc_diff_options options;
    qc_pair pair = {0};
    if (!qc_cli_subject_pair(cli, &pair.a, &pair.b) || !qc_cli_proving_options(cli, &options) ||
        !read_assumptions(cli, &options.prove) || !qc_cli_check_output(cli, qc_cli_value(cli, "smt2", NULL)))
        return QC_EXIT_BAD_INPUT;
    options.prove.reading = qc_first_reading(pair.a, pair.b);
    if (!qc_check_claim(pair.a, pair.b, &options.prove, &cli->diagnostics))
        return QC_EXIT_BAD_INPUT;
    qc_warn_if_stale(pair.a, &cli->diagnostics);
    qc_warn_if_stale(pair.b, &cli->diagnostics);
    qc_compare_pairs(&pair, 1, &options);
    qc_exit status = write_query(cli, &pair, &options.prove) ? qc_cli_verdict_status(pair.record, QC_EXIT_OK)
                                                             : QC_EXIT_BAD_INPUT;
    if (cli->json) {
        qc_cli_record(pair.record);
        return status;
    }
    const char *labels[] = {qc_subject_label(cli->arena, pair.a), qc_subject_label(cli->arena, pair.b)};
    qc_text text = {.arena = cli->arena};
    qc_describe_record(pair.record, labels, &text);
    json_decref(pair.record);
    qc_cli_print(&text);
    return status;
}
