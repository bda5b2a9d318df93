/* qcode diff: a verdict for every instruction of two ISAs. */
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/full/commands.h"
#include "cli/full/porting.h"
#include "cli/proving.h"
#include "isa/pattern.h"
#include "prove/diff.h"
#include "record/json.h"
#include "report/diff.h"
#include "report/html/diff_page.h"
#include "report/page.h"

static void show_progress(void *context, size_t ended, size_t total) {
    (void)context;
    fprintf(stderr, ended < total ? "\r\033[Kproving: %zu of %zu pairs" : "\r\033[K", ended, total);
}

static bool write_page(qc_cli *cli, const char *path, const qc_diff_report *report) {
    qc_text page = {.arena = cli->arena};
    qc_html_diff(&page, report, NULL);
    return qc_write_file(path, page.bytes, page.length, &cli->diagnostics);
}

static bool has_instruction(const qc_isa *isa, const char *pattern) {
    for (size_t i = 0; i < isa->manual->entries.count; i++)
        if (qc_pattern_fits(pattern, isa->manual->entries.items[i].name))
            return true;
    return false;
}

/* A pattern that matches nothing would pass for two equal ISAs. */
static bool read_ops(qc_cli *cli, const qc_isa *const *isas, qc_strings *ops) {
    if (!qc_cli_patterns(cli, "op", "opcode", ops))
        return false;
    for (size_t i = 0; i < ops->count; i++)
        if (!has_instruction(isas[0], ops->items[i]) && !has_instruction(isas[1], ops->items[i]))
            return qc_error(&cli->diagnostics, "'%s' matches no instruction of %s or %s", ops->items[i],
                            isas[0]->name, isas[1]->name);
    return true;
}

static bool check_views(qc_cli *cli) {
    static const char *const pairs[][2] = {{"op", "modifiers"}, {"cause", "modifiers"}, {"cause", "all"}};
    for (size_t i = 0; i < QC_COUNT(pairs); i++)
        if (qc_cli_flag(cli, pairs[i][0]) && qc_cli_flag(cli, pairs[i][1]))
            return qc_error(&cli->diagnostics, "--%s and --%s contradict each other", pairs[i][0],
                            pairs[i][1]);
    return true;
}

static bool print_cause(qc_cli *cli, const qc_diff_summary *summary, const char *name, qc_text *out) {
    const qc_cause_group *group = qc_group_named(summary, name);
    if (!group) {
        qc_strings names = {0};
        for (size_t i = 0; i < summary->groups.count; i++)
            QC_PUSH(cli->arena, &names, summary->groups.items[i].cause.name);
        return qc_error(&cli->diagnostics, "'%s' is no cause of a change from %s to %s. There are: %s", name,
                        summary->labels[0], summary->labels[1],
                        names.count ? qc_joined(cli->arena, &names, ", ") : "none");
    }
    if (!cli->json) {
        qc_describe_cause(summary, group, out);
        return true;
    }
    for (size_t i = 0; i < group->pairs.count; i++)
        qc_cli_record(qc_json_comparison(group->pairs.items[i]));
    return true;
}

/* The summary comes last, so that it stays on the screen. */
static void print_summary(qc_cli *cli, const qc_diff_report *report, const qc_diff_summary *summary,
                          qc_text *out) {
    if (qc_cli_flag(cli, "all") || qc_cli_flag(cli, "op"))
        qc_list_diff(&report->instructions, out);
    if (qc_cli_flag(cli, "all") && report->modifiers.count)
        qc_list_modifiers(&report->modifiers, out);
    qc_describe_diff(summary, &report->modifiers, out);
    qc_text_format(out,
                   "For more: --cause NAME, --modifiers, --all, or 'qcode prove %s:OP %s:OP' for one pair.\n",
                   cli->arguments.items[0], cli->arguments.items[1]);
}

/* `judged` are the report's instructions or its modifiers. */
static bool print_report(qc_cli *cli, const qc_diff_report *report, const qc_comparisons *judged) {
    const char *labels[2], *cause = qc_cli_value(cli, "cause", NULL);
    qc_diff_labels(report->isas, labels);
    const qc_diff_summary summary = qc_summarise_diff(cli->arena, &report->instructions, labels);
    qc_text text = {.arena = cli->arena};
    bool ok = true;
    if (cause) {
        ok = print_cause(cli, &summary, cause, &text);
    } else if (cli->json) {
        for (size_t i = 0; i < judged->count; i++)
            qc_cli_record(qc_json_comparison(&judged->items[i]));
    } else if (judged == &report->modifiers) {
        qc_list_modifiers(judged, &text);
    } else {
        print_summary(cli, report, &summary, &text);
    }
    qc_cli_print(&text);
    return ok;
}

qc_exit qc_cli_diff(qc_cli *cli) {
    qc_diff_options options;
    const qc_isa *isas[2] = {qc_cli_isa(cli, cli->arguments.items[0])};
    isas[1] = isas[0] ? qc_cli_isa(cli, cli->arguments.items[1]) : NULL;
    if (!isas[1] || !check_views(cli) || !qc_cli_proving_options(cli, &options) ||
        !read_ops(cli, isas, &options.ops))
        return QC_EXIT_BAD_INPUT;
    options.uncached = qc_cli_flag(cli, "no-cache");
    options.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    bool only_modifiers = qc_cli_flag(cli, "modifiers");
    const char *html = qc_cli_value(cli, "html", NULL);
    if (!qc_cli_check_output(cli, html))
        return QC_EXIT_BAD_INPUT;
    if (qc_are_of_two_vendors(isas[0], isas[1]))
        return qc_cli_porting(cli, isas, &options, html);
    qc_diff_report report = {.isas = {isas[0], isas[1]}};
    if (!only_modifiers)
        report.instructions = qc_diff(cli->arena, isas[0], isas[1], &options);
    if (only_modifiers || (options.ops.count == 0 && (html || !cli->json)))
        report.modifiers = qc_diff_modifiers(cli->arena, isas[0], isas[1], &options);
    const qc_comparisons *judged = only_modifiers ? &report.modifiers : &report.instructions;
    qc_exit status = QC_EXIT_OK;
    for (size_t i = 0; i < judged->count; i++)
        status = qc_cli_verdict_status(&judged->items[i], status);
    if (!print_report(cli, &report, judged))
        return QC_EXIT_BAD_INPUT;
    if (html && !write_page(cli, html, &report))
        status = QC_EXIT_BAD_INPUT;
    return status;
}
