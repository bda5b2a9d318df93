#include "cli/full/porting.h"

#include "base/file.h"
#include "cli/proving.h"
#include "record/json.h"
#include "report/porting.h"

static void print_record(const qc_porting_row *row) {
    json_t *record = qc_json_comparison(&row->comparison);
    if (row->sources.count)
        json_object_set_new(record, "sources", qc_json_strings(&row->sources));
    qc_cli_record(record);
}

qc_exit qc_cli_porting(qc_cli *cli, const qc_isa *const *isas, const qc_diff_options *options,
                       const char *html) {
    if (qc_cli_flag(cli, "cause")) {
        qc_error(&cli->diagnostics, "--cause is for two generations of one vendor's ISA");
        return QC_EXIT_BAD_INPUT;
    }
    if (qc_cli_flag(cli, "modifiers")) {
        qc_error(&cli->diagnostics, "--modifiers compares two generations of one vendor's modifiers");
        return QC_EXIT_BAD_INPUT;
    }
    const qc_porting_table table = qc_diff_by_behaviour(cli->arena, isas[0], isas[1], options);
    const char *const names[] = {isas[0]->name, isas[1]->name};
    qc_exit status = QC_EXIT_OK;
    for (size_t i = 0; i < table.rows.count; i++) {
        status = qc_cli_verdict_status(&table.rows.items[i].comparison, status);
        if (cli->json)
            print_record(&table.rows.items[i]);
    }
    qc_text text = {.arena = cli->arena}, page = text;
    if (!cli->json)
        qc_describe_porting(&table, names, &text);
    qc_cli_print(&text);
    if (!html)
        return status;
    qc_html_porting(&page, &table, names);
    return qc_write_file(html, page.bytes, page.length, &cli->diagnostics) ? status : QC_EXIT_BAD_INPUT;
}
