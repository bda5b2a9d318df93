/* qcode fmt: prints a file of pseudocode in the standard layout, or says whether it already has that layout.
 */
#include <stdio.h>

#include "asm/syntax.h"
#include "cli/commands.h"
#include "isa/format_file.h"

static uint32_t first_difference(const char *a, const char *b) {
    uint32_t at = 0;
    while (a[at] && a[at] == b[at])
        at++;
    return at;
}

static bool format(const qc_source *source, qc_text *out, qc_diagnostics *diagnostics) {
    const qc_assembly_syntax *syntax = qc_assembly_syntax_of(source->path, source->text, NULL);
    return syntax ? syntax->format(source, out, diagnostics) : qc_format_file(source, out, diagnostics);
}

static qc_exit run(qc_cli *cli) {
    qc_source source = {.path = cli->arguments.items[0], .first_line = 1};
    source.text = qc_cli_read_text(cli, source.path);
    qc_text out = {.arena = cli->arena};
    if (!source.text || !format(&source, &out, &cli->diagnostics))
        return QC_EXIT_BAD_INPUT;
    const char *text = qc_text_string(&out);
    bool formatted = qc_equal(text, source.text), check = qc_cli_flag(cli, "check");
    if (cli->json) {
        json_t *record =
            json_pack("{s:s, s:b, s:s}", "path", source.path, "formatted", formatted, "text", text);
        if (!record) {
            qc_error_in(&cli->diagnostics, source.path, 0, "--json needs the name of the file to be UTF-8");
            return QC_EXIT_BAD_INPUT;
        }
        qc_cli_record(record);
    } else if (!check) {
        fputs(text, stdout);
    }
    if (!check || formatted)
        return QC_EXIT_OK;
    qc_error_at(&cli->diagnostics, (qc_place){&source, first_difference(source.text, text), 0},
                "not in the standard layout, which 'qcode fmt' prints");
    return QC_EXIT_FOUND;
}

static const qc_option options[] = {
    {"check", 0, NULL, "print no text, and exit 1 if the file is laid out differently"},
    {0},
};

const qc_command qc_fmt_command = {
    .name = "fmt",
    .usage = "FILE [--check]",
    .summary = "Print a file of pseudocode, or a .visaasm file, in the standard layout",
    .example = "qcode fmt mine.qc --check",
    .least_arguments = 1,
    .most_arguments = 1,
    .options = options,
    .run = run,
};
