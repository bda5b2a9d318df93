/* qcode show: all that is known of one instruction. */
#include <stdio.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/look_up.h"

static qc_exit run_show(qc_cli *cli) {
    const qc_reference *reference = qc_cli_reference(cli, cli->arguments.items[0]);
    if (!reference)
        return QC_EXIT_BAD_INPUT;
    if (cli->json) {
        qc_cli_record(qc_reference_json(cli->arena, reference));
        return QC_EXIT_OK;
    }
    qc_text text = {.arena = cli->arena};
    qc_write_reference(reference,
                       &(qc_page){&qc_terminal_markup, &text, .colour = qc_wants_colour(STDOUT_FILENO)});
    fputs(qc_text_string(&text), stdout);
    return QC_EXIT_OK;
}

const qc_command qc_show_command = {
    .name = "show",
    .usage = "OPCODE|SUBJECT",
    .summary = "Show an instruction: its text, effects and encoding, and what it is in other ISAs",
    .example = "qcode show v_fma_f32",
    .least_arguments = 1,
    .most_arguments = 1,
    .options = (const qc_option[]){QC_NEWEST_ISA_OPTION, QC_CORPUS_OPTION, {0}},
    .run = run_show,
};
