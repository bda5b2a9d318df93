/* qcode eval: runs one instruction on given values. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/open.h"
#include "cli/program.h"

static bool read_inputs(qc_cli *cli, qc_named_values *inputs) {
    for (size_t i = 1; i < cli->arguments.count; i++) {
        const char *argument = cli->arguments.items[i], *equals = strchr(argument, '=');
        if (!equals)
            return qc_error(&cli->diagnostics, "'%s' is not NAME=VALUE, such as S0=1.5", argument);
        QC_PUSH(
            cli->arena, inputs,
            (qc_named_value){qc_substring(cli->arena, argument, (size_t)(equals - argument)), equals + 1});
    }
    return true;
}

static void print_outputs(const qc_state *state, const qc_state_values *outputs) {
    qc_arena *arena = state->arena;
    for (size_t i = 0; i < outputs->count; i++) {
        const qc_state_value *output = &outputs->items[i];
        bool is_event = output->name.kind == QC_NAME_LOCATION && output->name.location == QC_AT_EVENT;
        const char *gloss = is_event ? qc_status_name(state->status) : qc_value_floats(arena, output);
        printf(gloss ? "%s = %s  (%s)\n" : "%s = %s\n", qc_name_text(arena, &output->name),
               qc_value_hex(arena, output), gloss);
    }
    if (outputs->count == 0)
        puts("nothing changes");
}

qc_exit qc_cli_eval(qc_cli *cli, const qc_back_end *back_end) {
    qc_named_values inputs = {0};
    const qc_subject *subject = qc_cli_subject(cli, cli->arguments.items[0]);
    if (!subject || !read_inputs(cli, &inputs))
        return QC_EXIT_BAD_INPUT;
    qc_runner *runner = qc_runner_new(cli->arena, back_end, qc_cli_reading(cli));
    bool undecided;
    const qc_state *state =
        qc_runner_run(runner, cli->arena, subject, &inputs, &undecided, &cli->diagnostics);
    qc_runner_free(runner);
    if (!state)
        return undecided ? QC_EXIT_UNDECIDED : QC_EXIT_BAD_INPUT;
    const qc_state_values results = qc_state_results(state);
    const qc_named_values outputs = qc_values_as_text(cli->arena, &results);
    if (cli->json)
        qc_cli_record(json_pack("{so ss ss so}", "op", qc_json_text(subject->name), "support",
                                qc_support_name(state->lowered->support), "evidence",
                                qc_evidence_word(state->lowered->evidence.level), "out",
                                qc_json_values(&outputs)));
    else
        print_outputs(state, &results);
    return state->status == QC_NEEDS_HOST ? QC_EXIT_UNDECIDED : QC_EXIT_OK;
}

static qc_exit run_eval(qc_cli *cli) {
    return qc_cli_interprets(cli) ? qc_cli_eval(cli, NULL) : qc_cli_hand_over(cli);
}

const qc_command qc_eval_command = {
    .name = "eval",
    .usage = "SUBJECT [NAME=VALUE...]",
    .summary = "Run one instruction on given values",
    .example = "qcode eval core-rdna4:v_fma_f32 S0=1.5 S1=2.0 S2=0.25",
    .least_arguments = 1,
    .most_arguments = QC_ANY_NUMBER,
    .options = (const qc_option[]){QC_ENGINE_OPTION, QC_PRINTED_OPTION, QC_ISA_OPTION, QC_CORPUS_OPTION, {0}},
    .run = run_eval,
    .helper = QC_FULL_PROGRAM,
};
