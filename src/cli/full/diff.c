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
#include "report/html/diff_page.h"

static void show_progress(void *context, size_t ended, size_t total) {
    (void)context;
    fprintf(stderr, ended < total ? "\r\033[Kproving: %zu of %zu pairs" : "\r\033[K", ended, total);
}

static void add_group(const qc_comparisons *records, qc_outcome outcome, size_t count, qc_text *out) {
    bool names_only = outcome >= QC_OUTCOME_RENAMED;
    qc_text_format(out, "%s (%zu):", qc_outcome_name(outcome), count);
    for (size_t i = 0, line_start = 0; i < records->count; i++) {
        if (qc_outcome_of(&records->items[i]) != outcome)
            continue;
        bool new_line =
            !names_only || outcome == QC_OUTCOME_RENAMED || !line_start || out->length - line_start > 80;
        line_start = new_line ? out->length : line_start;
        qc_text_add(out, new_line ? "\n  " : " ");
        qc_summarise_comparison(&records->items[i], out);
    }
    qc_text_add(out, "\n\n");
}

static void add_modifiers(const qc_comparisons *modifiers, qc_text *out) {
    qc_text_add(out, "modifiers and MODE:\n");
    for (size_t i = 0; i < modifiers->count; i++) {
        qc_text_format(out, "  %-11s", qc_verdict_name(modifiers->items[i].verdict.kind));
        qc_summarise_comparison(&modifiers->items[i], out);
        qc_text_add_char(out, '\n');
    }
    qc_text_add_char(out, '\n');
}

static void print_summary(qc_cli *cli, const qc_isa *const *isas, const qc_comparisons *records,
                          const qc_comparisons *modifiers) {
    size_t counts[QC_OUTCOME_COUNT] = {0}, encodings = 0;
    for (size_t i = 0; i < records->count; i++) {
        counts[qc_outcome_of(&records->items[i])]++;
        encodings += qc_encoding_changed(&records->items[i]);
    }
    qc_text text = {.arena = cli->arena};
    for (qc_outcome outcome = QC_OUTCOME_COUNT; outcome-- > 0;)
        if (counts[outcome] && (qc_cli_flag(cli, "all") ||
                                (outcome != QC_OUTCOME_EQUIVALENT && outcome != QC_OUTCOME_UNSUPPORTED)))
            add_group(records, outcome, counts[outcome], &text);
    if (modifiers->count)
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

static bool has_instruction(const qc_isa *isa, const char *pattern) {
    for (size_t i = 0; i < isa->manual->entries.count; i++)
        if (qc_pattern_fits(pattern, isa->manual->entries.items[i].name))
            return true;
    return false;
}

/* A pattern that matches nothing would pass for two equal ISAs. */
static bool read_ops(qc_cli *cli, const qc_isa *const *isas, qc_strings *ops) {
    const qc_strings lists = qc_cli_values(cli, "op");
    if (lists.count && qc_cli_flag(cli, "modifiers"))
        return qc_error(&cli->diagnostics, "--op and --modifiers contradict each other");
    for (size_t i = 0; i < lists.count; i++) {
        const qc_strings patterns = qc_split(cli->arena, lists.items[i], ", \t\r\n");
        if (patterns.count == 0)
            return qc_error(&cli->diagnostics, "--op names no opcode");
        for (size_t j = 0; j < patterns.count; j++) {
            const char *pattern = patterns.items[j];
            if (!qc_is_quick_pattern(pattern))
                return qc_error(&cli->diagnostics,
                                "the pattern '%.40s' is too intricate: write several simpler ones", pattern);
            if (!has_instruction(isas[0], pattern) && !has_instruction(isas[1], pattern))
                return qc_error(&cli->diagnostics, "'%s' matches no instruction of %s or %s", pattern,
                                isas[0]->name, isas[1]->name);
            QC_PUSH(cli->arena, ops, pattern);
        }
    }
    return true;
}

qc_exit qc_cli_diff(qc_cli *cli) {
    qc_diff_options options;
    const qc_isa *isas[2] = {qc_cli_isa(cli, cli->arguments.items[0])};
    isas[1] = isas[0] ? qc_cli_isa(cli, cli->arguments.items[1]) : NULL;
    if (!isas[1] || !qc_cli_proving_options(cli, &options) || !read_ops(cli, isas, &options.ops))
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
    for (size_t i = 0; i < judged->count; i++) {
        status = qc_cli_verdict_status(&judged->items[i], status);
        if (cli->json)
            qc_cli_record(qc_json_comparison(&judged->items[i]));
    }
    qc_text text = {.arena = cli->arena};
    if (!cli->json && only_modifiers)
        add_modifiers(&report.modifiers, &text);
    else if (!cli->json)
        print_summary(cli, isas, &report.instructions, &report.modifiers);
    qc_cli_print(&text);
    if (html && !write_page(cli, html, &report))
        status = QC_EXIT_BAD_INPUT;
    return status;
}
