#include "cli/look_up.h"

#include <string.h>

#include "asm/text.h"

static void warn_of_core(qc_cli *cli, const qc_isa_set *isas) {
    if (isas->is_core)
        qc_warning_at(&cli->diagnostics, (qc_place){0}, QC_WARNING_CORE_MODEL,
                      "no manual is imported, so this is from qcode's own core models. "
                      "Get AMD's manuals with 'qcode fetch' or 'qcode import FILE'");
}

qc_isa_set *qc_cli_isa_set(qc_cli *cli) {
    qc_isa_set *isas = qc_isa_set_new(cli->arena, qc_cli_value(cli, "corpus", NULL));
    qc_strings names = qc_cli_values(cli, "isa");
    if (!names.count) {
        warn_of_core(cli, isas);
        return isas;
    }
    isas->members.count = 0;
    for (size_t i = 0; i < names.count; i++) {
        qc_lazy_isa *member = qc_isa_set_member(isas, names.items[i], &cli->diagnostics);
        QC_PUSH(cli->arena, &isas->members, member);
    }
    return isas;
}

static const qc_subject *find_named(qc_cli *cli, qc_isa_set *isas, qc_lazy_isa *member, const char *op) {
    const qc_isa *isa = qc_member_isa(isas, member, &cli->diagnostics);
    return isa ? qc_mnemonic_subject(cli->arena, isa, op) : NULL;
}

/* A name that no manual has may be one of LLVM's, which only an open ISA can tell. */
static const qc_subject *find_anywhere(qc_cli *cli, qc_isa_set *isas, const char *op, qc_lazy_isa **member) {
    warn_of_core(cli, isas);
    *member = qc_isa_set_find(isas, op, &cli->diagnostics);
    if (*member)
        return find_named(cli, isas, *member, op);
    for (size_t i = 0; i < isas->members.count; i++) {
        const qc_subject *subject = find_named(cli, isas, *member = isas->members.items[i], op);
        if (subject)
            return subject;
    }
    qc_strings near = qc_isa_set_suggestions(isas, op, &cli->diagnostics);
    qc_error(&cli->diagnostics, "no %s has an instruction '%s'. %s",
             isas->is_core ? "core model" : "imported manual", op,
             near.count ? qc_format(cli->arena, "Did you mean %s?", qc_joined(cli->arena, &near, " or "))
                        : "Try 'qcode search WORDS'.");
    return NULL;
}

qc_reference *qc_cli_reference(qc_cli *cli, const char *name) {
    qc_isa_set *isas = qc_isa_set_new(cli->arena, qc_cli_value(cli, "corpus", NULL));
    const char *colon = strrchr(name, ':'), *op = colon ? colon + 1 : name;
    const char *isa =
        colon ? qc_substring(cli->arena, name, (size_t)(colon - name)) : qc_cli_value(cli, "isa", NULL);
    qc_lazy_isa *member = isa ? qc_isa_set_member(isas, isa, &cli->diagnostics) : NULL;
    const qc_subject *subject;
    if (qc_cli_is_pseudocode_file(cli, name)) {
        subject = qc_cli_subject(cli, name);
        return subject && qc_subject_parse(cli->arena, subject, QC_READING_PRINTED, &cli->diagnostics)
                   ? qc_reference_of(
                         cli->arena, isas,
                         &(qc_lazy_isa){.name = name, .manual = subject->isa->manual, .isa = subject->isa},
                         subject)
                   : NULL;
    }
    subject = member ? find_named(cli, isas, member, op) : find_anywhere(cli, isas, op, &member);
    if (!subject) {
        if (isa && member->isa)
            qc_isa_require(member->isa, op, &cli->diagnostics);
        return NULL;
    }
    qc_reference *reference = qc_reference_of(cli->arena, isas, member, subject);
    qc_relations relations = qc_relations_of(isas, member, &cli->diagnostics);
    qc_add_counterparts(cli->arena, reference, &relations);
    return reference;
}
