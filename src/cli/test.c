/* qcode test: runs vector files. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/open.h"
#include "cli/program.h"
#include "eval/vectors.h"
#include "isa/choice.h"

typedef struct {
    qc_cli *cli;
    qc_runner *runner;
    qc_map isas;
    size_t passed, failed, undecided, bad;
} session;

static const qc_isa *isa_of(session *tests, const qc_vector *vector, qc_diagnostics *diagnostics) {
    qc_cli *cli = tests->cli;
    const char *name = qc_cli_value(cli, "isa", vector->isa);
    if (!name) {
        qc_error(diagnostics, "the row has no \"isa\", and --isa gives none");
        return NULL;
    }
    const qc_isa *isa = qc_map_get(&tests->isas, name);
    if (isa)
        return isa;
    /* An error belongs to the row, but that a model stands in for a manual is said once for all. */
    const char *corpus = qc_cli_value(cli, "corpus", NULL);
    if (!qc_choose_isa_in(diagnostics->arena, corpus, name, diagnostics))
        return NULL;
    const char *chosen = qc_choose_isa_in(cli->arena, corpus, name, &cli->diagnostics);
    isa = qc_isa_open(cli->arena, chosen, corpus, diagnostics);
    qc_map_put(&tests->isas, name, isa);
    return isa;
}

static void run_row(session *tests, const char *path, const qc_vector *vector) {
    qc_cli *cli = tests->cli;
    qc_arena *scratch = qc_arena_new();
    qc_diagnostics diagnostics = {.arena = scratch};
    const qc_isa *isa = isa_of(tests, vector, &diagnostics);
    const qc_entry *entry = isa ? qc_isa_require(isa, vector->op, &diagnostics) : NULL;
    bool undecided = false;
    const qc_state *state = entry
                                ? qc_runner_run(tests->runner, scratch, qc_subject_of(cli->arena, isa, entry),
                                                &vector->inputs, &undecided, &diagnostics)
                                : NULL;
    const char *mismatch = state ? qc_vector_mismatch(vector, state, &diagnostics) : NULL;
    bool passes = mismatch && !*mismatch;
    ++*(passes                ? &tests->passed
        : mismatch            ? &tests->failed
        : undecided && !state ? &tests->undecided
                              : &tests->bad);
    qc_named_values outputs = state ? qc_state_outputs(state) : (qc_named_values){0};
    const char *problem = mismatch ? mismatch : qc_first_error(&diagnostics);
    if (cli->json)
        qc_cli_record(json_pack("{so si ss sb so so*}", "file", qc_json_text(path), "line", vector->line,
                                "op", vector->op, "pass", passes, "out", qc_json_values(&outputs), "message",
                                passes ? NULL : qc_json_text(problem)));
    else if (mismatch && !passes)
        printf("%s:%u: %s:%s: %s\n", path, vector->line, isa->name, vector->op, mismatch);
    if (!mismatch)
        qc_error_in(&cli->diagnostics, path, vector->line, "%s", problem);
    qc_arena_free(scratch);
}

qc_exit qc_cli_test(qc_cli *cli, const qc_back_end *back_end) {
    qc_vectors *files = QC_NEW_ARRAY(cli->arena, qc_vectors, cli->arguments.count);
    for (size_t i = 0; i < cli->arguments.count; i++)
        if (!qc_vectors_read(cli->arena, cli->arguments.items[i], qc_cli_encoding(cli), &files[i],
                             &cli->diagnostics))
            return QC_EXIT_BAD_INPUT;
    session tests = {cli, qc_runner_new(cli->arena, back_end, qc_cli_reading(cli)),
                     .isas = {.arena = cli->arena}};
    for (size_t i = 0; i < cli->arguments.count; i++)
        for (size_t j = 0; j < files[i].count; j++)
            run_row(&tests, cli->arguments.items[i], &files[i].items[j]);
    qc_runner_free(tests.runner);
    qc_cli_print_diagnostics(&cli->diagnostics);
    FILE *out = cli->json ? stderr : stdout;
    fprintf(out, "%zu passed, %zu failed", tests.passed, tests.failed);
    if (tests.undecided + tests.bad)
        fprintf(out, ", %zu could not be run", tests.undecided + tests.bad);
    fputc('\n', out);
    return tests.bad         ? QC_EXIT_BAD_INPUT
           : tests.failed    ? QC_EXIT_FOUND
           : tests.undecided ? QC_EXIT_UNDECIDED
                             : QC_EXIT_OK;
}

static qc_exit run_test(qc_cli *cli) {
    return qc_cli_interprets(cli) ? qc_cli_test(cli, NULL) : qc_cli_hand_over(cli);
}

const qc_command qc_test_command = {
    .name = "test",
    .usage = "VECTORS.jsonl...",
    .summary = "Check instructions against files of known results",
    .example = "qcode test measured.jsonl --engine interp",
    .least_arguments = 1,
    .most_arguments = QC_ANY_NUMBER,
    .options = (const qc_option[]){QC_ENGINE_OPTION,
                                   QC_PRINTED_OPTION,
                                   {"isa", 0, "ISA", "run every row on this ISA"},
                                   QC_CORPUS_OPTION,
                                   {0}},
    .run = run_test,
    .helper = QC_FULL_PROGRAM,
};
