/* qcode list: the ISAs, or one ISA's instructions with their support. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/open.h"
#include "isa/library.h"
#include "lower/grounds.h"

static qc_exit list_isas(qc_cli *cli) {
    const qc_strings lists[] = {qc_library_names(cli->arena), qc_core_names(cli->arena)};
    for (size_t i = 0; i < QC_COUNT(lists); i++)
        for (size_t j = 0; j < lists[i].count; j++) {
            const qc_isa *isa = qc_cli_isa(cli, lists[i].items[j]);
            if (isa && cli->json)
                qc_cli_record(json_pack("{so so so so sI sb}", "isa", qc_json_text(lists[i].items[j]), "like",
                                        qc_json_text(isa->manual->like), "title",
                                        qc_json_text(isa->manual->title), "date",
                                        qc_json_text(isa->manual->date), "entries",
                                        (json_int_t)isa->manual->entries.count, "core", isa->is_core));
            else if (isa)
                printf("%-12s %5zu entries  %s%s%s\n", lists[i].items[j], isa->manual->entries.count,
                       isa->manual->title, *isa->manual->date ? ", " : "", isa->manual->date);
        }
    return cli->diagnostics.errors ? QC_EXIT_BAD_INPUT : QC_EXIT_OK;
}

static void list_entry(qc_cli *cli, const qc_isa *isa, const qc_entry *entry) {
    qc_arena *scratch = qc_arena_new();
    const qc_subject *subject = qc_subject_of(scratch, isa, entry);
    const qc_lowered *lowered =
        qc_lower_subject(scratch, subject, &(qc_lower_options){.reading = qc_cli_reading(cli)}, NULL);
    const char *reason, *support = qc_support_name(qc_support_of(lowered, &reason));
    const qc_grounds grounds = qc_grounds_of_opcode(scratch, subject, qc_cli_reading(cli), lowered);
    const char *evidence = qc_evidence_word(grounds.level), *doubt = grounds.reason;
    bool corrected = lowered->corrections.count > 0;
    const qc_section *own = corrected ? subject->correction : NULL;
    const char *place =
        own ? qc_format(scratch, "%s:%u", own->source.path, own->directives.items[0].line) : NULL;
    if (cli->json)
        qc_cli_record(json_pack("{ss ss si ss ss so* sb sb so* so*}", "op", entry->name, "format",
                                entry->format, "opcode", entry->opcode, "support", support, "evidence",
                                evidence, "evidence_reason", doubt ? qc_json_text(doubt) : NULL, "corrected",
                                corrected, "stale", subject->stale != NULL, "reason",
                                reason ? qc_json_text(reason) : NULL, "correction",
                                place ? qc_json_text(place) : NULL));
    else
        printf("%-36s %-8s %4u  %s, %s%s%s%s%s\n", entry->name, entry->format, entry->opcode, support,
               evidence, corrected ? ", corrected" : "", subject->stale ? ", stale correction" : "",
               reason ? ": " : "", reason ? reason : "");
    qc_arena_free(scratch);
}

static qc_exit run_list(qc_cli *cli) {
    if (cli->arguments.count == 0)
        return list_isas(cli);
    const qc_isa *isa = qc_cli_isa(cli, cli->arguments.items[0]);
    for (size_t i = 0; isa && i < isa->manual->entries.count; i++)
        list_entry(cli, isa, &isa->manual->entries.items[i]);
    return isa ? QC_EXIT_OK : QC_EXIT_BAD_INPUT;
}

const qc_command qc_list_command = {
    .name = "list",
    .usage = "[ISA]",
    .summary = "List the ISAs, or an ISA's instructions with their support and evidence",
    .example = "qcode list core-rdna4",
    .most_arguments = 1,
    .options = (const qc_option[]){QC_PRINTED_OPTION, QC_CORPUS_OPTION, {0}},
    .run = run_list,
};
