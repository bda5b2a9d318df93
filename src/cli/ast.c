/* qcode ast: the typed tree of an instruction, of a file, or of each entry of an ISA. */
#include <stdio.h>

#include "ast/view.h"
#include "cli/commands.h"
#include "cli/open.h"
#include "isa/library.h"

static void print_tree(const qc_cli *cli, qc_arena *arena, const qc_subject *subject, const qc_body *body,
                       bool corrected) {
    const qc_view *view = body ? qc_view_of(arena, body) : NULL;
    const char *reading = corrected ? "corrected" : "printed";
    const char *path = body && body->statements.count ? body->statements.items[0]->place.source->path : NULL;
    if (cli->json) {
        qc_cli_record(json_pack("{so ss ss so so}", "op", qc_json_text(subject->name), "format",
                                subject->format, "reading", reading, "path", qc_json_text(path), "tree",
                                view ? qc_json_view(view) : json_null()));
        return;
    }
    qc_text text = {.arena = arena};
    if (subject->entry)
        qc_text_format(&text, "// %s %s, %s\n", subject->format, subject->name, reading);
    if (path)
        qc_print_view(view, &text);
    qc_cli_print(&text);
}

/* Of an entry among many, only errors are reported: `check` gives the warnings. */
static qc_exit show_subject(qc_cli *cli, qc_arena *arena, const qc_subject *subject, unsigned lanes,
                            bool alone) {
    if (lanes && !qc_isa_require_wave(subject->isa, lanes, &cli->diagnostics))
        return QC_EXIT_BAD_INPUT;
    bool corrected = qc_cli_flag(cli, "corrected") && subject->correction;
    qc_lower_options options = {.reading =
                                    qc_cli_flag(cli, "corrected") ? QC_READING_CORRECTED : QC_READING_PRINTED,
                                .lanes = lanes,
                                .types = true};
    qc_diagnostics found = {.arena = arena};
    const qc_body *body = qc_check(arena, subject, &options, &found)->body;
    if (alone && !corrected && subject->printed.count == 0)
        qc_warning_at(&found, (qc_place){0}, QC_WARNING_NO_CODE, "%s has no pseudocode in its manual%s",
                      subject->name, subject->correction ? "; --corrected shows qcode's own" : "");
    if (body || !alone)
        print_tree(cli, arena, subject, body, corrected);
    qc_exit status = found.errors ? QC_EXIT_FOUND : QC_EXIT_OK;
    if (alone || found.errors)
        qc_cli_print_diagnostics(&found);
    return alone && !body ? QC_EXIT_BAD_INPUT : status;
}

static qc_exit show_isa(qc_cli *cli, const char *name, unsigned lanes) {
    const qc_isa *isa = qc_cli_isa(cli, name);
    if (!isa)
        return QC_EXIT_BAD_INPUT;
    qc_exit status = QC_EXIT_OK;
    for (size_t i = 0; i < isa->manual->entries.count && status != QC_EXIT_BAD_INPUT; i++) {
        qc_arena *scratch = qc_arena_new();
        qc_exit own = show_subject(cli, scratch, qc_subject_of(scratch, isa, &isa->manual->entries.items[i]),
                                   lanes, false);
        if (own != QC_EXIT_OK)
            status = own;
        qc_arena_free(scratch);
    }
    return status;
}

static bool names_isa(qc_cli *cli, const char *name) {
    qc_arena *arena = cli->arena;
    qc_targets targets = qc_targets_load(arena, qc_cli_value(cli, "corpus", NULL));
    const char *lower = qc_lower_case(arena, name);
    qc_strings models = qc_core_names(arena);
    return qc_contains(&models, lower) || qc_ends_with(lower, ".isa") || qc_library_find(arena, name) ||
           qc_target_named(&targets, name);
}

static qc_exit run_ast(qc_cli *cli) {
    const char *name = cli->arguments.items[0];
    uint64_t lanes = 0;
    if (!qc_cli_number(cli, "wave", 32, 64, &lanes))
        return QC_EXIT_BAD_INPUT;
    if (qc_cli_flag(cli, "printed") && qc_cli_flag(cli, "corrected")) {
        qc_error(&cli->diagnostics, "give --printed or --corrected, not both");
        return QC_EXIT_BAD_INPUT;
    }
    if (names_isa(cli, name))
        return show_isa(cli, name, (unsigned)lanes);
    const qc_subject *subject = qc_cli_subject(cli, name);
    if (!subject)
        return QC_EXIT_BAD_INPUT;
    /* Opening a file checked it in the narrowest wave. Typing gives its warnings again, for the chosen one.
     */
    size_t kept = 0;
    for (size_t i = 0; i < cli->diagnostics.list.count; i++)
        if (cli->diagnostics.list.items[i].warning.kind == QC_WARNING_CORE_MODEL)
            cli->diagnostics.list.items[kept++] = cli->diagnostics.list.items[i];
    cli->diagnostics.list.count = kept;
    return show_subject(cli, cli->arena, subject, (unsigned)lanes, true);
}

const qc_command qc_ast_command = {
    .name = "ast",
    .usage = "SUBJECT|ISA",
    .summary = "Print the typed syntax tree of an instruction, a file or a whole ISA",
    .example = "qcode ast core-rdna4:v_add_f32",
    .least_arguments = 1,
    .most_arguments = 1,
    .options = (const qc_option[]){{"printed", 0, NULL, "use the manual's own text (the default)"},
                                   {"corrected", 0, NULL, "use qcode's correction, where there is one"},
                                   {"wave", 0, "LANES", "32 or 64"},
                                   QC_ISA_OPTION,
                                   QC_CORPUS_OPTION,
                                   {0}},
    .run = run_ast,
};
