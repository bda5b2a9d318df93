#include "cli/look_up.h"

#include <string.h>

#include "asm/text.h"

static void warn_of_core(qc_cli *cli, const qc_shelf *shelf) {
    if (shelf->is_core)
        qc_warning_at(&cli->diagnostics, (qc_place){0}, "core-model",
                      "no manual is imported, so this is from qcode's own core models, which have few "
                      "instructions. Get AMD's manuals with 'qcode fetch' or 'qcode import FILE'");
}

qc_shelf *qc_cli_shelf(qc_cli *cli) {
    qc_shelf *shelf = qc_shelf_new(cli->arena, qc_cli_value(cli, "corpus", NULL));
    qc_strings names = qc_cli_values(cli, "isa");
    if (!names.count) {
        warn_of_core(cli, shelf);
        return shelf;
    }
    shelf->volumes.count = 0;
    for (size_t i = 0; i < names.count; i++) {
        qc_volume *volume = qc_shelf_volume(shelf, names.items[i]);
        QC_PUSH(cli->arena, &shelf->volumes, volume);
    }
    return shelf;
}

static const qc_subject *find_named(qc_cli *cli, qc_shelf *shelf, qc_volume *volume, const char *op) {
    const qc_syntax syntax = qc_syntax_new(cli->arena);
    const qc_isa *isa = qc_volume_isa(shelf, volume, &cli->diagnostics);
    return isa ? qc_mnemonic_subject(cli->arena, &syntax, isa, op) : NULL;
}

/* A name that no manual has may be one of LLVM's, which only an open ISA can tell. */
static const qc_subject *find_anywhere(qc_cli *cli, qc_shelf *shelf, const char *op, qc_volume **volume) {
    warn_of_core(cli, shelf);
    *volume = qc_shelf_find(shelf, op, &cli->diagnostics);
    if (*volume)
        return find_named(cli, shelf, *volume, op);
    for (size_t i = 0; i < shelf->volumes.count; i++) {
        const qc_subject *subject = find_named(cli, shelf, *volume = shelf->volumes.items[i], op);
        if (subject)
            return subject;
    }
    qc_strings near = qc_shelf_suggestions(shelf, op, &cli->diagnostics);
    qc_error(&cli->diagnostics, "no %s has an instruction '%s'. %s",
             shelf->is_core ? "core model" : "imported manual", op,
             near.count ? qc_format(cli->arena, "Did you mean %s?", qc_joined(cli->arena, &near, " or "))
                        : "Try 'qcode search WORDS'.");
    return NULL;
}

qc_reference *qc_cli_reference(qc_cli *cli, const char *name) {
    qc_shelf *shelf = qc_shelf_new(cli->arena, qc_cli_value(cli, "corpus", NULL));
    const char *colon = strrchr(name, ':'), *op = colon ? colon + 1 : name;
    const char *isa =
        colon ? qc_substring(cli->arena, name, (size_t)(colon - name)) : qc_cli_value(cli, "isa", NULL);
    qc_volume *volume = isa ? qc_shelf_volume(shelf, isa) : NULL;
    const qc_subject *subject;
    if (qc_cli_is_pseudocode_file(cli, name)) {
        subject = qc_cli_subject(cli, name);
        return subject && qc_subject_parse(cli->arena, subject, QC_READING_PRINTED, &cli->diagnostics)
                   ? qc_reference_of(
                         cli->arena, shelf,
                         &(qc_volume){.name = name, .manual = subject->isa->manual, .isa = subject->isa},
                         subject)
                   : NULL;
    }
    subject = volume ? find_named(cli, shelf, volume, op) : find_anywhere(cli, shelf, op, &volume);
    if (!subject) {
        if (isa && volume->isa)
            qc_isa_require(volume->isa, op, &cli->diagnostics);
        return NULL;
    }
    qc_reference *reference = qc_reference_of(cli->arena, shelf, volume, subject);
    qc_comparisons comparisons = qc_comparisons_of(shelf, volume, &cli->diagnostics);
    qc_add_counterparts(cli->arena, reference, &comparisons);
    return reference;
}
