/* qcode pin: rewrites the @replaces lines of a corpus file from the manuals that are imported. */
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/open.h"
#include "isa/library.h"

typedef QC_LIST(const qc_isa *) isa_list;

enum { HASHES_ON_A_LINE = 9 };

static qc_strings hashes_for(qc_arena *arena, const qc_section *section, const isa_list *isas) {
    qc_strings hashes = {0};
    for (size_t i = 0; i < isas->count; i++) {
        const qc_manual *manual = isas->items[i]->manual;
        if (!qc_section_is_for(section, manual, &isas->items[i]->features))
            continue;
        for (size_t j = 0; j < manual->entries.count; j++) {
            const qc_entry *entry = &manual->entries.items[j];
            const char *hash = qc_section_covers(section, entry->format, entry->name)
                                   ? qc_subject_hash(arena, qc_subject_of(arena, isas->items[i], entry))
                                   : NULL;
            if (hash && !qc_contains(&hashes, hash))
                QC_PUSH(arena, &hashes, hash);
        }
    }
    return hashes;
}

/* Marks the old @replaces lines, and writes the new ones. */
static void plan_section(qc_cli *cli, const qc_section *section, const isa_list *isas, bool *lines,
                         qc_text *added) {
    qc_strings hashes = hashes_for(cli->arena, section, isas);
    if (hashes.count == 0) {
        qc_error_in(&cli->diagnostics, section->source.path, section->directives.items[0].line,
                    "this correction is for no instruction of an imported manual");
        return;
    }
    for (size_t i = 0; i < section->directives.count; i++) {
        const qc_directive *directive = &section->directives.items[i];
        if (!qc_equal(directive->key, "replaces"))
            continue;
        lines[directive->line] = true;
        for (size_t j = 0; !qc_cli_flag(cli, "prune") && j < directive->words.count; j++)
            qc_add_once(cli->arena, &hashes, directive->words.items[j]);
    }
    for (size_t i = 0; i < hashes.count; i++)
        qc_text_format(added, "%s %s%s", i % HASHES_ON_A_LINE ? "" : "@replaces", hashes.items[i],
                       (i + 1) % HASHES_ON_A_LINE && i + 1 < hashes.count ? "" : "\n");
}

static bool pin_file(qc_cli *cli, const char *path, const isa_list *isas) {
    const char *text = qc_read_text(cli->arena, path, &cli->diagnostics);
    qc_sections sections = {0};
    if (!text || !qc_corpus_read(cli->arena, path, text, &sections, &cli->diagnostics))
        return false;
    size_t line_count = 2;
    for (const char *at = text; *at; at++)
        line_count += *at == '\n';
    bool *replaced = QC_NEW_ARRAY(cli->arena, bool, line_count);
    qc_text *added = QC_NEW_ARRAY(cli->arena, qc_text, line_count), out = {.arena = cli->arena};
    for (size_t i = 0; i < sections.count; i++) {
        qc_section *section = (qc_section *)sections.items[i];
        section->from_user = true;
        qc_text *after = &added[section->directives.items[section->directives.count - 1].line];
        after->arena = cli->arena;
        if (section->kind == QC_SECTION_CORRECTION)
            plan_section(cli, section, isas, replaced, after);
    }
    for (size_t line = 1; *text; line++) {
        int length = (int)strcspn(text, "\n");
        if (!replaced[line])
            qc_text_format(&out, "%.*s\n", length, text);
        qc_text_add(&out, qc_text_string(&added[line]));
        text += length + (text[length] != '\0');
    }
    return !cli->diagnostics.errors &&
           qc_write_file(path, qc_text_string(&out), out.length, &cli->diagnostics);
}

static qc_exit run_pin(qc_cli *cli) {
    qc_strings names = qc_cli_flag(cli, "isa") ? qc_cli_values(cli, "isa") : qc_library_names(cli->arena);
    isa_list isas = {0};
    for (size_t i = 0; i < names.count; i++) {
        const qc_isa *isa = qc_cli_isa(cli, names.items[i]);
        if (!isa)
            return QC_EXIT_BAD_INPUT;
        QC_PUSH(cli->arena, &isas, isa);
    }
    for (size_t i = 0; i < cli->arguments.count; i++)
        if (!pin_file(cli, cli->arguments.items[i], &isas))
            return QC_EXIT_BAD_INPUT;
    return QC_EXIT_OK;
}

const qc_command qc_pin_command = {
    .name = "pin",
    .usage = "FILE...",
    .summary = "Pin a corpus file's corrections to the texts of the imported manuals",
    .example = "qcode pin my-corpus/corrections.qc",
    .least_arguments = 1,
    .most_arguments = QC_ANY_NUMBER,
    .options = (const qc_option[]){{"isa", 0, "ISA", "only this manual; may be repeated"},
                                   {"prune", 0, NULL, "drop the hashes of all other texts"},
                                   {0}},
    .run = run_pin,
};
