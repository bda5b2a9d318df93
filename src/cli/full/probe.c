/* qcode probe: a HIP program that settles, on a card, what qcode only assumes of it. */
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "cli/full/commands.h"
#include "cli/open.h"
#include "measure/measure.h"

static bool read_gpu(qc_cli *cli, qc_probe_options *options) {
    const char *name = cli->arguments.items[0];
    options->gpu = qc_target_named(options->targets, name);
    if (!options->gpu || qc_ends_with(options->gpu->name, "-generic"))
        return qc_error(&cli->diagnostics,
                        "'%s' is not the name of a card, such as gfx1201 or gfx942. rocminfo gives yours",
                        name);
    if (!qc_target_require_isa(options->gpu, NULL, &cli->diagnostics))
        return false;
    options->isa = qc_cli_isa(cli, qc_cli_value(cli, "isa", name));
    return options->isa && qc_isa_require_target(options->isa, options->gpu, NULL, &cli->diagnostics);
}

static void print_records(const qc_probe_program *program, const char *path) {
    for (size_t i = 0; i < program->questions.count; i++) {
        const qc_question_summary *question = &program->questions.items[i];
        qc_cli_record(json_pack("{so so so sI}", "question", qc_json_text(question->name), "asks",
                                qc_json_text(question->asks), "ops", qc_json_strings(&question->opcodes),
                                "rows", (json_int_t)question->rows));
    }
    qc_cli_record(
        json_pack("{so so}", "file", qc_json_text(path), "unasked", qc_json_strings(&program->unasked)));
}

static void print_summary(const qc_cli *cli, const qc_probe_program *program, const char *gpu,
                          const char *path) {
    qc_text out = {.arena = cli->arena};
    qc_text_format(&out, "%-24s %7s %6s\n", "question", "opcodes", "rows");
    for (size_t i = 0; i < program->questions.count; i++) {
        const qc_question_summary *question = &program->questions.items[i];
        qc_text_format(&out, "%-24s %7zu %6zu  %s\n", question->name, question->opcodes.count, question->rows,
                       question->asks ? question->asks : "");
    }
    if (program->unasked.count)
        qc_text_format(&out, "Opcodes in doubt that no question runs: %zu. --json names them.\n",
                       program->unasked.count);
    qc_text_format(&out,
                   "On the machine with the card:\n  hipcc --offload-arch=%s %s -o probe && ./probe > "
                   "card.jsonl\nThen:\n  qcode test card.jsonl\n",
                   gpu, qc_shell_word(cli->arena, path));
    qc_cli_print(&out);
}

qc_exit qc_cli_probe(qc_cli *cli) {
    const qc_targets targets = qc_targets_load(cli->arena, qc_cli_value(cli, "corpus", NULL));
    qc_probe_options options = {.targets = &targets};
    const char *folder = qc_cli_value(cli, "output", NULL);
    if (!folder || !*folder) {
        qc_error(&cli->diagnostics, "say where the program goes, with -o DIR");
        return QC_EXIT_BAD_INPUT;
    }
    qc_probe_program program;
    const char *path = qc_format(cli->arena, "%s%sprobe.hip", folder, qc_ends_with(folder, "/") ? "" : "/");
    if (!qc_cli_patterns(cli, "question", "question", &options.questions) ||
        !qc_cli_patterns(cli, "op", "opcode", &options.opcodes) || !read_gpu(cli, &options) ||
        !qc_make_probe(cli->arena, &options, &program, &cli->diagnostics) ||
        !qc_make_folder(folder, &cli->diagnostics) ||
        !qc_write_file(path, program.source, strlen(program.source), &cli->diagnostics))
        return QC_EXIT_BAD_INPUT;
    if (cli->json)
        print_records(&program, path);
    else
        print_summary(cli, &program, options.gpu->name, path);
    return QC_EXIT_OK;
}
