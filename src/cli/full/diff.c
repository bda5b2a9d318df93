/* qcode diff: a verdict for every instruction of two ISAs. */
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/full/commands.h"
#include "cli/proving.h"
#include "report/html/diff_page.h"

static void show_progress(void *context, size_t ended, size_t total) {
    (void)context;
    fprintf(stderr, ended < total ? "\r\033[Kproving: %zu of %zu pairs" : "\r\033[K", ended, total);
}

static void add_group(const json_t *records, qc_outcome outcome, size_t count, qc_text *out) {
    bool names_only = outcome >= QC_OUTCOME_RENAMED;
    qc_text_format(out, "%s (%zu):", qc_outcome_name(outcome), count);
    for (size_t i = 0, line_start = 0; i < json_array_size(records); i++) {
        if (qc_outcome_of(json_array_get(records, i)) != outcome)
            continue;
        bool new_line =
            !names_only || outcome == QC_OUTCOME_RENAMED || !line_start || out->length - line_start > 80;
        line_start = new_line ? out->length : line_start;
        qc_text_add(out, new_line ? "\n  " : " ");
        qc_summarise_record(json_array_get(records, i), out);
    }
    qc_text_add(out, "\n\n");
}

static void add_modifiers(const json_t *modifiers, qc_text *out) {
    qc_text_add(out, "modifiers and MODE:\n");
    for (size_t i = 0; i < json_array_size(modifiers); i++) {
        qc_text_format(out, "  %-11s", qc_record_text(json_array_get(modifiers, i), "verdict"));
        qc_summarise_record(json_array_get(modifiers, i), out);
        qc_text_add_char(out, '\n');
    }
    qc_text_add_char(out, '\n');
}

static void print_summary(qc_cli *cli, const qc_isa *const *isas, const json_t *records,
                          const json_t *modifiers) {
    size_t counts[QC_OUTCOME_COUNT] = {0}, encodings = 0;
    for (size_t i = 0; i < json_array_size(records); i++) {
        counts[qc_outcome_of(json_array_get(records, i))]++;
        encodings += json_is_true(json_object_get(json_array_get(records, i), "encoding_changed"));
    }
    qc_text text = {.arena = cli->arena};
    for (qc_outcome outcome = QC_OUTCOME_COUNT; outcome-- > 0;)
        if (counts[outcome] && (qc_cli_flag(cli, "all") ||
                                (outcome != QC_OUTCOME_EQUIVALENT && outcome != QC_OUTCOME_UNSUPPORTED)))
            add_group(records, outcome, counts[outcome], &text);
    add_modifiers(modifiers, &text);
    qc_text_format(&text, "%s against %s:\n", isas[0]->name, isas[1]->name);
    for (qc_outcome outcome = 0; outcome < QC_OUTCOME_COUNT; outcome++)
        qc_text_format(&text, "%6zu %s\n", counts[outcome], qc_outcome_name(outcome));
    qc_text_format(&text, "%6zu of the pairs have another opcode number or encoding\n", encodings);
    qc_text_format(&text, "'qcode prove %s:OP %s:OP' explains one pair.\n", cli->arguments.items[0],
                   cli->arguments.items[1]);
    qc_cli_print(&text);
}

static bool write_page(qc_cli *cli, const char *path, const qc_diff_report *report) {
    qc_text page = {.arena = cli->arena};
    qc_html_diff(&page, report, NULL);
    return qc_write_file(path, page.bytes, page.length, &cli->diagnostics);
}

qc_exit qc_cli_diff(qc_cli *cli) {
    qc_diff_options options;
    const qc_isa *isas[2] = {qc_cli_isa(cli, cli->arguments.items[0])};
    isas[1] = isas[0] ? qc_cli_isa(cli, cli->arguments.items[1]) : NULL;
    if (!isas[1] || !qc_cli_proving_options(cli, &options))
        return QC_EXIT_BAD_INPUT;
    options.uncached = qc_cli_flag(cli, "no-cache");
    options.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    bool only_modifiers = qc_cli_flag(cli, "modifiers");
    const char *html = qc_cli_value(cli, "html", NULL);
    if (!qc_cli_check_output(cli, html))
        return QC_EXIT_BAD_INPUT;
    json_t *records = only_modifiers ? json_array() : qc_diff(isas[0], isas[1], &options);
    json_t *modifiers =
        only_modifiers || html || !cli->json ? qc_diff_modifiers(isas[0], isas[1], &options) : NULL;
    json_t *judged = only_modifiers ? modifiers : records;
    qc_exit status = QC_EXIT_OK;
    for (size_t i = 0; i < json_array_size(judged); i++) {
        status = qc_cli_verdict_status(json_array_get(judged, i), status);
        if (cli->json)
            qc_cli_record(json_incref(json_array_get(judged, i)));
    }
    qc_text text = {.arena = cli->arena};
    if (!cli->json && only_modifiers)
        add_modifiers(modifiers, &text);
    else if (!cli->json)
        print_summary(cli, isas, records, modifiers);
    qc_cli_print(&text);
    if (html && !write_page(cli, html, &(qc_diff_report){{isas[0], isas[1]}, records, modifiers}))
        status = QC_EXIT_BAD_INPUT;
    json_decref(records);
    json_decref(modifiers);
    return status;
}
