/* qcode build: an ISA's kernels as a library for an emulator to link. */
#include <stdio.h>

#include "cli/full/commands.h"
#include "cli/open.h"
#include "cli/progress.h"
#include "codegen/library/build.h"

enum { MOST_JOBS = 1024 };

static bool read_options(qc_cli *cli, qc_library_options *options) {
    uint64_t jobs = 0, lanes = 0;
    if (!qc_cli_number(cli, "jobs", 1, MOST_JOBS, &jobs) || !qc_cli_number(cli, "wave", 32, 64, &lanes))
        return false;
    *options = (qc_library_options){.reading = qc_cli_reading(cli),
                                    .folder = qc_cli_value(cli, "output", NULL),
                                    .name = qc_cli_value(cli, "name", NULL),
                                    .cpu = qc_cli_value(cli, "cpu", "x86-64-v3"),
                                    .lanes = (unsigned)lanes,
                                    .llvm = qc_cli_flag(cli, "llvm"),
                                    .jobs = (unsigned)jobs,
                                    .progress = qc_cli_progress};
    if (!qc_cli_patterns(cli, "op", "opcode", &options->patterns))
        return false;
    if (!options->folder)
        return qc_error(&cli->diagnostics, "say where the library goes, with -o DIR");
    options->isa = qc_cli_isa(cli, cli->arguments.items[0]);
    return options->isa != NULL;
}

qc_exit qc_cli_build(qc_cli *cli) {
    qc_library_options options;
    qc_built_library built;
    if (!read_options(cli, &options) || !qc_build_library(cli->arena, &options, &built, &cli->diagnostics))
        return QC_EXIT_BAD_INPUT;
    if (cli->json) {
        qc_cli_record(json_pack("{so sI sI sI sb so so*}", "isa", qc_json_text(options.isa->name), "entries",
                                (json_int_t)built.entries, "unsupported", (json_int_t)built.unsupported,
                                "kernels", (json_int_t)built.handlers, "decoder", !built.no_decoder, "files",
                                qc_json_strings(&built.files), "no_decoder",
                                built.no_decoder ? qc_json_text(built.no_decoder) : NULL));
        return QC_EXIT_OK;
    }
    printf("%s: %zu entries in %zu kernels for %s", options.isa->name, built.entries - built.unsupported,
           built.handlers, options.cpu);
    if (built.unsupported)
        printf("; %zu more have none, and the manifest says why", built.unsupported);
    putchar('\n');
    if (built.no_decoder)
        printf("The library has no decoder: %s\n", built.no_decoder);
    for (size_t i = 0; i < built.files.count; i++)
        printf("  %s\n", built.files.items[i]);
    return QC_EXIT_OK;
}
