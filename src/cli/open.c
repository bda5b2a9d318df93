#include "cli/open.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "isa/choice.h"
#include "isa/pattern.h"

const qc_isa *qc_cli_isa(qc_cli *cli, const char *name) {
    const char *corpus = qc_cli_value(cli, "corpus", NULL);
    const char *chosen = qc_choose_isa_in(cli->arena, corpus, name, &cli->diagnostics);
    return chosen ? qc_isa_open(cli->arena, chosen, corpus, &cli->diagnostics) : NULL;
}

bool qc_cli_is_pseudocode_file(const qc_cli *cli, const char *name) {
    return qc_ends_with(qc_lower_case(cli->arena, name), ".qc");
}

qc_subject *qc_cli_file_subject(qc_cli *cli, const char *path, const qc_isa *isa) {
    qc_source *source = QC_NEW(cli->arena, qc_source);
    *source = (qc_source){path, qc_cli_read_text(cli, path), 1, 0};
    if (!source->text)
        return NULL;
    if (!isa)
        isa = qc_cli_isa(cli, qc_cli_value(cli, "isa", "core-rdna4"));
    return isa ? qc_subject_of_source(cli->arena, isa, source) : NULL;
}

void qc_cli_warn_of_file(qc_cli *cli, const qc_subject *subject) {
    qc_diagnostics found = {.arena = cli->arena};
    qc_check(cli->arena, subject, &(qc_lower_options){.reading = qc_cli_reading(cli)}, &found);
    if (found.errors)
        return;
    for (size_t i = 0; i < found.list.count; i++)
        QC_PUSH(cli->diagnostics.arena, &cli->diagnostics.list, found.list.items[i]);
}

static bool names_file(const qc_cli *cli, const char *name) {
    return qc_cli_is_pseudocode_file(cli, name) || (!strchr(name, ':') && access(name, F_OK) == 0);
}

static qc_subject *open_subject(qc_cli *cli, const char *name, const qc_isa *isa_of_file) {
    if (names_file(cli, name)) {
        qc_subject *subject = qc_cli_file_subject(cli, name, isa_of_file);
        if (subject)
            qc_cli_warn_of_file(cli, subject);
        return subject;
    }
    const char *colon = strrchr(name, ':');
    const char *isa_name =
        colon ? qc_substring(cli->arena, name, (size_t)(colon - name)) : qc_cli_value(cli, "isa", NULL);
    if (!isa_name) {
        qc_error(&cli->diagnostics, "'%s' is neither ISA:OPCODE, such as rdna4:V_ADD_F32, nor a .qc file",
                 name);
        return NULL;
    }
    const qc_isa *isa = qc_cli_isa(cli, isa_name);
    const qc_entry *entry = isa ? qc_isa_require(isa, colon ? colon + 1 : name, &cli->diagnostics) : NULL;
    return entry ? qc_subject_of(cli->arena, isa, entry) : NULL;
}

qc_subject *qc_cli_subject(qc_cli *cli, const char *name) {
    return open_subject(cli, name, NULL);
}

bool qc_cli_subject_pair(qc_cli *cli, const qc_subject **a, const qc_subject **b) {
    const qc_subject **subjects[] = {a, b};
    /* The one that names an ISA is opened first. */
    unsigned first = names_file(cli, cli->arguments.items[0]) && !names_file(cli, cli->arguments.items[1]);
    *subjects[first] = open_subject(cli, cli->arguments.items[first], NULL);
    if (!*subjects[first])
        return false;
    const qc_isa *isa = qc_cli_flag(cli, "isa") ? NULL : (*subjects[first])->isa;
    *subjects[!first] = open_subject(cli, cli->arguments.items[!first], isa);
    return *subjects[!first] != NULL;
}

qc_reading qc_cli_reading(const qc_cli *cli) {
    return qc_cli_flag(cli, "printed") ? QC_READING_PRINTED : QC_READING_CORRECTED;
}

bool qc_cli_interprets(const qc_cli *cli) {
    return strcasecmp(qc_cli_value(cli, "engine", "native"), "interp") == 0;
}

bool qc_cli_patterns(qc_cli *cli, const char *option, const char *noun, qc_strings *patterns) {
    const qc_strings lists = qc_cli_values(cli, option);
    for (size_t i = 0; i < lists.count; i++) {
        const qc_strings words = qc_split(cli->arena, lists.items[i], ", \t\r\n");
        if (words.count == 0)
            return qc_error(&cli->diagnostics, "--%s names no %s", option, noun);
        for (size_t j = 0; j < words.count; j++) {
            if (!qc_is_quick_pattern(words.items[j]))
                return qc_error(&cli->diagnostics,
                                "the pattern '%.40s' is too intricate: write several simpler ones",
                                words.items[j]);
            QC_PUSH(cli->arena, patterns, words.items[j]);
        }
    }
    return true;
}
