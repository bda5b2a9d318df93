/* qcode prove A.s B.s: one verdict on two pieces of assembly. */
#include <string.h>

#include "base/file.h"
#include "cli/full/commands.h"
#include "cli/proving.h"
#include "prove/pair/pair.h"
#include "record/json.h"
#include "report/sequences.h"

static bool read_side(qc_cli *cli, unsigned side, qc_assembly_side sides[2]) {
    const char *path = cli->arguments.items[side];
    sides[side] = (qc_assembly_side){.path = path,
                                     .text = qc_cli_read_text(cli, path),
                                     .gpu = qc_cli_value(cli, side ? "isa-b" : "isa", NULL),
                                     .function = qc_cli_value(cli, "function", NULL)};
    if (!sides[side].text || !qc_choose_gpu(sides, side, &cli->diagnostics))
        return false;
    bool is_open = side && qc_equal(sides[1].gpu, sides[0].gpu);
    sides[side].isa = is_open ? sides[0].isa : qc_cli_isa(cli, sides[side].gpu);
    return sides[side].isa != NULL;
}

static bool read_options(qc_cli *cli, qc_pair_options *options) {
    qc_diff_options common;
    uint64_t lanes = 0, unroll = 0;
    if (!qc_cli_proving_options(cli, &common) || !qc_cli_number(cli, "wave", 32, 64, &lanes) ||
        !qc_cli_number(cli, "unroll", 1, QC_MOST_UNROLL, &unroll))
        return false;
    const qc_strings lists = qc_cli_values(cli, "outputs");
    *options = (qc_pair_options){.lanes = (unsigned)lanes,
                                 .outputs = lists.count ? qc_joined(cli->arena, &lists, ",") : NULL,
                                 .assumptions = qc_cli_values(cli, "assume"),
                                 .mode = qc_cli_value(cli, "mode", NULL),
                                 .any_nan = qc_cli_flag(cli, "any-nan"),
                                 .unroll = (unsigned)unroll,
                                 .milliseconds = common.prove.milliseconds,
                                 .solver_only = common.prove.solver_only,
                                 .writes_script = qc_cli_flag(cli, "smt2"),
                                 .forks = true};
    return true;
}

static bool write_script(qc_cli *cli, const char *path, const char *script) {
    if (!script)
        return qc_error_in(&cli->diagnostics, path, 0,
                           "not written, since the question was too large to pose");
    return qc_write_file(path, script, strlen(script), &cli->diagnostics);
}

qc_exit qc_cli_prove_sequences(qc_cli *cli) {
    qc_pair_options options;
    qc_assembly_side sides[2] = {0};
    const char *script_path = qc_cli_value(cli, "smt2", NULL);
    if (!read_options(cli, &options) || !read_side(cli, 0, sides) || !read_side(cli, 1, sides) ||
        !qc_cli_check_output(cli, script_path))
        return QC_EXIT_BAD_INPUT;
    const qc_sequence_verdict *result = qc_prove_sequences(cli->arena, sides, &options, &cli->diagnostics);
    if (!result)
        return QC_EXIT_BAD_INPUT;
    if (cli->json) {
        qc_cli_record(qc_json_sequence_verdict(result));
    } else {
        qc_text text = {.arena = cli->arena};
        qc_describe_sequences(result, &text);
        qc_cli_print(&text);
    }
    if (script_path && !write_script(cli, script_path, result->script))
        return QC_EXIT_BAD_INPUT;
    if (result->verdict.kind == QC_EQUIVALENT)
        return QC_EXIT_OK;
    return result->verdict.kind == QC_DIFFERENT ? QC_EXIT_FOUND : QC_EXIT_UNDECIDED;
}
