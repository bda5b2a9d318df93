/* qcode check: parses, round-trips and types the printed text of an ISA, or files of pseudocode. */
#include <stdio.h>

#include "asm/syntax.h"
#include "cli/commands.h"
#include "cli/open.h"
#include "parse/parse.h"

typedef struct {
    size_t ok, no_code, errors, warnings;
    qc_map helper_types;
    qc_map said; /* of instances: the diagnostics that have been printed */
} totals;

typedef struct {
    bool parsed, round_trips;
    qc_strings other_blocks; /* the notation of each block that is not pseudocode */
} outcome;

static outcome check_subject(qc_arena *arena, const qc_subject *subject, qc_map *helper_types,
                             qc_diagnostics *diagnostics) {
    outcome result = {.parsed = subject->printed.count > 0, .round_trips = subject->printed.count > 0};
    qc_lower_options options = {.reading = QC_READING_PRINTED, .helper_types = helper_types};
    for (size_t i = 0; i < subject->printed.count; i++) {
        qc_body *body =
            qc_parse_in(arena, qc_printed_dialect(subject), subject->printed.items[i], diagnostics);
        result.parsed &= body != NULL;
        result.round_trips &= body && qc_round_trips(subject->printed.items[i], body, diagnostics);
        options.body = subject->printed.count == 1 ? body : NULL;
    }
    if (result.parsed)
        qc_check(arena, subject, &options, diagnostics);
    for (size_t i = 0, next = 0; subject->entry && i < subject->entry->blocks.count; i++) {
        const qc_block *block = &subject->entry->blocks.items[i];
        if (next < subject->printed.count && subject->printed.items[next] == &block->source)
            next++;
        else if (block->role == QC_BLOCK_CODE)
            QC_PUSH(arena, &result.other_blocks,
                    qc_notation_name(qc_notation_in(subject->entry->dialect, block->source.text)));
    }
    qc_warn_if_stale(subject, diagnostics);
    return result;
}

/* The instances of one entry share its text, and so most of its faults. */
static void drop_repeats(qc_diagnostics *diagnostics, qc_map *said) {
    size_t kept = 0;
    for (size_t i = 0; i < diagnostics->list.count; i++) {
        const qc_diagnostic *each = &diagnostics->list.items[i];
        const char *key = qc_format(said->arena, "%u:%u %s", each->line, each->column, each->message);
        if (!qc_map_get(said, key))
            diagnostics->list.items[kept++] = *each;
        qc_map_put(said, key, key);
    }
    diagnostics->list.count = kept;
}

static void report(qc_cli *cli, const qc_subject *subject, qc_arena *scratch, totals *total) {
    qc_diagnostics diagnostics = {.arena = scratch};
    outcome result = check_subject(scratch, subject, &total->helper_types, &diagnostics);
    bool has_code = subject->printed.count > 0;
    ++*(diagnostics.errors ? &total->errors : has_code ? &total->ok : &total->no_code);
    total->warnings += diagnostics.list.count - diagnostics.errors;
    if (cli->json) {
        qc_cli_record(json_pack(
            "{so ss ss sb sb so so}", "op", qc_json_text(subject->name), "format", subject->format, "status",
            diagnostics.errors ? "error"
            : has_code         ? "ok"
                               : "no-code",
            "parsed", result.parsed, "roundtrip", result.round_trips, "other_blocks",
            qc_json_strings(&result.other_blocks), "diagnostics", qc_json_diagnostics(&diagnostics)));
        if (!subject->entry)
            qc_cli_print_diagnostics(&diagnostics);
        return;
    }
    if (subject->entry && subject->entry->generic)
        drop_repeats(&diagnostics, &total->said);
    for (size_t i = 0; subject->entry && i < diagnostics.list.count; i++)
        diagnostics.list.items[i].message =
            qc_format(scratch, "%s: %s", subject->name, diagnostics.list.items[i].message);
    qc_cli_print_diagnostics(&diagnostics);
    for (size_t i = 0; qc_cli_flag(cli, "blocks") && i < result.other_blocks.count; i++)
        printf("%s %s: a block of %s\n", subject->format, subject->name, result.other_blocks.items[i]);
}

static bool check_assembly(qc_cli *cli, const qc_assembly_syntax *syntax, const char *path, totals *total) {
    const qc_source source = {path, qc_cli_read_text(cli, path), 1, 0};
    if (!source.text)
        return false;
    qc_diagnostics diagnostics = {.arena = cli->arena};
    bool is_sound = syntax->format(&source, &(qc_text){.arena = cli->arena}, &diagnostics);
    ++*(is_sound ? &total->ok : &total->errors);
    if (cli->json)
        qc_cli_record(json_pack("{so ss sb sb so}", "op", qc_json_text(path), "status",
                                is_sound ? "ok" : "error", "parsed", is_sound, "roundtrip", is_sound,
                                "diagnostics", qc_json_diagnostics(&diagnostics)));
    qc_cli_print_diagnostics(&diagnostics);
    return true;
}

static bool check_argument(qc_cli *cli, const char *name, totals *total) {
    const qc_assembly_syntax *syntax = qc_assembly_syntax_of(name, NULL, NULL);
    if (syntax)
        return check_assembly(cli, syntax, name, total);
    if (qc_cli_is_pseudocode_file(cli, name)) {
        const qc_subject *subject = qc_cli_file_subject(cli, name, NULL);
        if (subject)
            report(cli, subject, cli->arena, total);
        return subject != NULL;
    }
    const qc_isa *isa = qc_cli_isa(cli, name);
    for (size_t i = 0; isa && i < isa->manual->entries.count; i++) {
        qc_arena *scratch = qc_arena_new();
        report(cli, qc_subject_of(scratch, isa, &isa->manual->entries.items[i]), scratch, total);
        qc_arena_free(scratch);
    }
    return isa != NULL;
}

static qc_exit run_check(qc_cli *cli) {
    qc_exit status = QC_EXIT_OK;
    for (size_t i = 0; i < cli->arguments.count; i++) {
        totals total = {.helper_types = {.arena = cli->arena}, .said = {.arena = cli->arena}};
        if (!check_argument(cli, cli->arguments.items[i], &total))
            status = QC_EXIT_BAD_INPUT;
        else if (!cli->json)
            printf("%s: %zu ok, %zu without pseudocode, %zu with errors; %zu warnings\n",
                   cli->arguments.items[i], total.ok, total.no_code, total.errors, total.warnings);
        if (total.errors && status == QC_EXIT_OK)
            status = QC_EXIT_FOUND;
    }
    return status;
}

const qc_command qc_check_command = {
    .name = "check",
    .usage = "ISA|FILE...",
    .summary = "Parse, round-trip and type an ISA's pseudocode, or .qc or .visaasm files",
    .example = "qcode check core-rdna4",
    .least_arguments = 1,
    .most_arguments = QC_ANY_NUMBER,
    .options = (const qc_option[]){{"blocks", 0, NULL, "list the blocks that are not pseudocode"},
                                   QC_ISA_OPTION,
                                   QC_CORPUS_OPTION,
                                   {0}},
    .run = run_check,
};
