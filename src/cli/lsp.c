/* qcode lsp: carries the language server's messages over standard input and output. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/open.h"
#include "lsp/frame.h"
#include "lsp/server.h"

static void send_all(json_t *messages) {
    for (size_t i = 0; i < json_array_size(messages); i++)
        qc_write_frame(stdout, json_array_get(messages, i));
    json_decref(messages);
}

static qc_exit run_lsp(qc_cli *cli) {
    qc_isa_set *isas = qc_isa_set_new(cli->arena, qc_cli_value(cli, "corpus", NULL));
    const char *name = qc_cli_value(cli, "isa", NULL);
    qc_lazy_isa *chosen = name ? qc_isa_set_member(isas, name, &cli->diagnostics) : NULL;
    if (chosen && !qc_member_isa(isas, chosen, &cli->diagnostics))
        return QC_EXIT_BAD_INPUT;
    qc_server *server = qc_server_new(isas, chosen);
    signal(SIGPIPE, SIG_IGN);
    for (bool open = true; open && !qc_server_has_exited(server) && !ferror(stdout);) {
        qc_arena *scratch = qc_arena_new();
        qc_frame_read frame = qc_read_frame(scratch, stdin);
        open = frame.bytes || frame.problem;
        if (open)
            send_all(frame.bytes ? qc_server_handle(server, frame.bytes, frame.size)
                                 : qc_server_refuse(frame.problem));
        qc_arena_free(scratch);
    }
    bool orderly = qc_server_was_shut_down(server);
    qc_server_free(server);
    return orderly ? QC_EXIT_OK : QC_EXIT_FOUND;
}

const qc_command qc_lsp_command = {
    .name = "lsp",
    .usage = "",
    .summary = "Serve an editor: pseudocode, ISA files and AMDGPU assembly",
    .example = "qcode lsp --isa rdna4",
    .options = (const qc_option[]){{"isa", 0, "ISA", "the ISA of pseudocode and assembly that name none"},
                                   {"stdio", 0, NULL, "changes nothing: some editors pass it"},
                                   QC_CORPUS_OPTION,
                                   {0}},
    .run = run_lsp,
};
