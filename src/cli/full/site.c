/* qcode site: a static, searchable reference. */
#include "report/html/site.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "cli/full/commands.h"
#include "cli/progress.h"
#include "cli/proving.h"
#include "errata/errata.h"
#include "prove/behaviour.h"
#include "prove/diff.h"

static bool add_isa(qc_cli *cli, qc_web_site *site, qc_lazy_isa *member) {
    if (!qc_member_isa(site->isa_set, member, &cli->diagnostics))
        return false;
    for (size_t i = 0; i < site->isas.count; i++) {
        const qc_lazy_isa *earlier = site->isas.items[i].member;
        if (strcasecmp(earlier->isa->name, member->isa->name) == 0)
            return qc_equal(earlier->name, member->name) ||
                   qc_error(&cli->diagnostics,
                            "'%s' and '%s' are both named %s, and a site needs a name for each",
                            earlier->name, member->name, member->isa->name);
    }
    QC_PUSH(cli->arena, &site->isas, (qc_site_isa){.member = member});
    return true;
}

static bool add_isas(qc_cli *cli, qc_web_site *site) {
    bool ok = true;
    for (size_t i = 0; ok && i < cli->arguments.count; i++)
        ok = add_isa(cli, site, qc_isa_set_member(site->isa_set, cli->arguments.items[i], &cli->diagnostics));
    for (size_t i = 0; ok && !cli->arguments.count && i < site->isa_set->members.count; i++)
        ok = add_isa(cli, site, site->isa_set->members.items[i]);
    return ok;
}

static void show_progress(void *stage, size_t ended, size_t total) {
    qc_cli_progress(stage, ended, total);
}

/* Each pair is proved once, in the order of their names: that is from old to new, as users run and so cache
 * it. */
static void add_diffs(qc_cli *cli, qc_web_site *site, qc_diff_options options) {
    for (size_t i = 0; i < site->isas.count; i++)
        for (size_t j = 0; j < site->isas.count; j++) {
            const qc_isa *a = site->isas.items[i].member->isa, *b = site->isas.items[j].member->isa;
            if (strcmp(a->name, b->name) >= 0 || qc_are_of_two_vendors(a, b))
                continue;
            options.progress = show_progress;
            options.context = qc_format(cli->arena, "%s against %s", a->name, b->name);
            qc_diff_report report = {.isas = {a, b}};
            report.instructions = qc_diff(cli->arena, a, b, &options);
            report.modifiers = qc_diff_modifiers(cli->arena, a, b, &options);
            QC_PUSH(cli->arena, &site->diffs, report);
            QC_PUSH(cli->arena, &site->diffs,
                    (qc_diff_report){{b, a},
                                     qc_reversed_diff(cli->arena, &report.instructions),
                                     qc_reversed_diff(cli->arena, &report.modifiers)});
        }
}

static bool add_errata(qc_cli *cli, qc_web_site *site, unsigned jobs) {
    for (size_t i = 0; i < site->isas.count; i++) {
        const qc_isa *isa = site->isas.items[i].member->isa;
        qc_arena *scratch = qc_arena_new();
        const qc_errata_options options = {.reading = QC_READING_PRINTED,
                                           .others = qc_other_manuals(scratch, isa),
                                           .jobs = jobs,
                                           .progress = show_progress,
                                           .context = qc_format(scratch, "errata of %s", isa->name)};
        site->isas.items[i].errata = qc_find_errata(cli->arena, isa, &options, &cli->diagnostics);
        qc_arena_free(scratch);
        if (!site->isas.items[i].errata)
            return false;
    }
    return true;
}

qc_exit qc_cli_site(qc_cli *cli) {
    const char *folder = qc_cli_value(cli, "output", "");
    if (!*folder) {
        qc_error(&cli->diagnostics, "site needs a folder: -o DIR");
        return QC_EXIT_BAD_INPUT;
    }
    qc_diff_options options;
    qc_web_site site = {.isa_set = qc_isa_set_new(cli->arena, qc_cli_value(cli, "corpus", NULL)),
                        .progress = qc_cli_progress};
    /* The likeliest mistakes are caught before the slow part. */
    if (!qc_cli_proving_options(cli, &options) || !add_isas(cli, &site) ||
        !qc_make_folder(folder, &cli->diagnostics) ||
        !qc_site_may_write(folder, "index.html", &cli->diagnostics))
        return QC_EXIT_BAD_INPUT;
    bool quick = qc_cli_flag(cli, "quick");
    if (!quick && !add_errata(cli, &site, options.jobs))
        return QC_EXIT_BAD_INPUT;
    if (!quick)
        add_diffs(cli, &site, options);
    qc_site_files files = qc_site_pages(&site, &cli->diagnostics);
    if (!qc_site_write(folder, &files, &cli->diagnostics))
        return QC_EXIT_BAD_INPUT;
    const char *index = qc_format(cli->arena, "%s/index.html", folder);
    if (cli->json)
        qc_cli_record(json_pack("{so sI}", "index", qc_json_text(index), "files", (json_int_t)files.count));
    else
        printf("Wrote %zu files. Open %s\n", files.count, index);
    return QC_EXIT_OK;
}
