/* qcode errata: what is wrong with a manual. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/full/commands.h"
#include "cli/proving.h"
#include "errata/errata.h"
#include "record/json.h"
#include "report/erratum.h"
#include "report/html/errata_page.h"
#include "report/style.h"

static void show_progress(void *context, size_t ended, size_t total) {
    (void)context;
    fprintf(stderr, ended < total ? "\r\033[Kchecking: %zu of %zu" : "\r\033[K", ended, total);
}

/* False if it is no id. It may be NULL. */
static bool accept_id(const char *id, qc_map *ids) {
    if (!id || !strchr(id, '/'))
        return false;
    qc_map_put(ids, qc_upper_case(ids->arena, id), ids);
    return true;
}

/* The record of a convention accepts the findings that it had then, so one in a further instruction is new.
 */
static bool accept_record(const char *line, qc_map *ids) {
    json_t *record = json_loads(line, 0, NULL);
    const json_t *members = json_object_get(record, "ids");
    bool is_read =
        json_array_size(members) || accept_id(json_string_value(json_object_get(record, "id")), ids);
    for (size_t i = 0; i < json_array_size(members); i++)
        is_read &= accept_id(json_string_value(json_array_get(members, i)), ids);
    json_decref(record);
    return is_read;
}

static bool is_accepted(const qc_map *ids, const qc_finding *finding) {
    const char *convention = qc_convention_id(ids->arena, finding);
    return qc_map_get(ids, qc_upper_case(ids->arena, finding->id)) ||
           (convention && qc_map_get(ids, qc_upper_case(ids->arena, convention)));
}

/* A baseline is the output of --json, or bare ids, one on each line. */
static bool read_baseline(qc_cli *cli, const char *path, qc_map *ids) {
    const char *text = qc_cli_encoding(cli) ? qc_cli_read_text(cli, path)
                                            : qc_read_text(cli->arena, path, &cli->diagnostics);
    for (unsigned number = 1; text && *text; number++) {
        size_t length = strcspn(text, "\n");
        const char *line = qc_substring(cli->arena, text, length);
        text += length + (text[length] != '\0');
        qc_strings words = qc_split(cli->arena, line, " \t");
        if (words.count == 0 || words.items[0][0] == '#')
            continue;
        bool is_read = words.items[0][0] == '{' ? accept_record(line, ids) : accept_id(words.items[0], ids);
        if (!is_read)
            return qc_error_in(&cli->diagnostics, path, number,
                               "this is neither a finding's id nor a line of 'qcode errata --json'");
    }
    return text != NULL;
}

static bool read_options(qc_cli *cli, const qc_isa *isa, qc_errata_options *options) {
    qc_diff_options proving;
    if (!qc_cli_proving_options(cli, &proving))
        return false;
    *options = (qc_errata_options){.reading = qc_cli_flag(cli, "corrected") ? QC_READING_CORRECTED
                                                                            : QC_READING_PRINTED,
                                   .ops = qc_cli_values(cli, "op"),
                                   .checks = qc_cli_values(cli, "check"),
                                   .vectors = qc_cli_values(cli, "vectors"),
                                   .encoding = qc_cli_encoding(cli),
                                   .jobs = proving.jobs,
                                   .uncached = qc_cli_flag(cli, "no-cache"),
                                   .progress = isatty(STDERR_FILENO) ? show_progress : NULL};
    qc_strings against = qc_cli_values(cli, "against");
    if (against.count && qc_cli_flag(cli, "alone"))
        return qc_error(&cli->diagnostics, "--alone and --against contradict each other");
    if (against.count == 0 && !qc_cli_flag(cli, "alone"))
        options->others = qc_other_manuals(cli->arena, isa);
    for (size_t i = 0; i < against.count; i++) {
        const qc_isa *other = qc_cli_isa(cli, against.items[i]);
        if (!other)
            return false;
        QC_PUSH(cli->arena, &options->others, other);
    }
    return true;
}

static void print_findings(qc_cli *cli, const qc_errata *errata, size_t accepted) {
    qc_text text = {.arena = cli->arena}, remarks = {.arena = cli->arena};
    const qc_findings findings = qc_fold_conventions(cli->arena, &errata->findings);
    for (size_t i = 0; cli->json && i < findings.count; i++)
        qc_cli_record(qc_json_finding(&findings.items[i]));
    if (!cli->json)
        qc_describe_errata(&findings, qc_cli_flag(cli, "op") || qc_cli_flag(cli, "check"),
                           qc_wants_colour(STDOUT_FILENO), &text);
    if (accepted && !cli->json)
        qc_text_format(&text, "%6zu more are in the baseline\n", accepted);
    fputs(qc_text_string(&text), stdout);
    fflush(stdout);
    for (size_t i = 0; i < errata->undecided.count; i++) {
        const qc_open_question *question = &errata->undecided.items[i];
        qc_add_harmless(&remarks, qc_format(cli->arena, "undecided: %s, %s: %s\n",
                                            question->op ? question->op : "the manual",
                                            qc_check_names(cli->arena, question->checks), question->reason));
    }
    fputs(qc_text_string(&remarks), stderr);
}

static bool write_page(qc_cli *cli, const qc_errata_report *report) {
    const char *path = qc_cli_value(cli, "html", NULL);
    qc_text page = {.arena = cli->arena};
    if (path)
        qc_html_errata(&page, report, NULL);
    return !path || qc_write_file(path, page.bytes, page.length, &cli->diagnostics);
}

qc_exit qc_cli_errata(qc_cli *cli) {
    qc_errata_options options;
    qc_map baseline = {.arena = cli->arena};
    const char *path = qc_cli_value(cli, "baseline", NULL), *level = qc_cli_value(cli, "confidence", "low");
    qc_confidence least = QC_CONFIDENCE_LOW;
    if (!qc_confidence_named(level, &least))
        qc_error(&cli->diagnostics, "--confidence takes low, medium or high, not '%s'", level);
    const qc_isa *isa = cli->diagnostics.errors ? NULL : qc_cli_isa(cli, cli->arguments.items[0]);
    if (!isa || !read_options(cli, isa, &options) || (path && !read_baseline(cli, path, &baseline)))
        return QC_EXIT_BAD_INPUT;
    if (!qc_cli_check_output(cli, qc_cli_value(cli, "html", NULL)))
        return QC_EXIT_BAD_INPUT;
    const qc_errata *all = qc_find_errata(cli->arena, isa, &options, &cli->diagnostics);
    if (!all)
        return QC_EXIT_BAD_INPUT;
    qc_errata shown = {.undecided = all->undecided};
    qc_findings accepted = {0};
    for (size_t i = 0; i < all->findings.count; i++) {
        const qc_finding *finding = &all->findings.items[i];
        if (is_accepted(&baseline, finding))
            QC_PUSH(cli->arena, &accepted, *finding);
        else if (finding->confidence >= least)
            QC_PUSH(cli->arena, &shown.findings, *finding);
    }
    print_findings(cli, &shown, qc_fold_conventions(cli->arena, &accepted).count);
    if (!write_page(cli, &(qc_errata_report){isa, options.reading, &shown}))
        return QC_EXIT_BAD_INPUT;
    if (shown.findings.count)
        return QC_EXIT_FOUND;
    /* A baseline asks only whether anything is new. */
    return shown.undecided.count && !path ? QC_EXIT_UNDECIDED : QC_EXIT_OK;
}
