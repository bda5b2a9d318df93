/* qcode-full: the helper program that links LLVM and Z3. */
#include <signal.h>
#include <stdio.h>
#include <strings.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "api/helper.h"
#include "asm/llvm/assemble.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/full/commands.h"
#include "cli/full/listing.h"
#include "cli/program.h"
#include "codegen/back_end.h"
#include "smt/run.h"

/* Runs a command on the back end that --engine names. The interpreter needs no helper. */
static qc_exit run_on_engine(qc_cli *cli, qc_exit (*run)(qc_cli *cli, const qc_back_end *back_end)) {
    const char *name = qc_cli_value(cli, "engine", "native");
    if (strcasecmp(name, "native") == 0)
        return run(cli, &qc_native_back_end);
    if (strcasecmp(name, "z3") == 0)
        return run(cli, &qc_z3_back_end);
    qc_error(&cli->diagnostics, "--engine takes native, interp or z3, not '%s'", name);
    return QC_EXIT_BAD_INPUT;
}

static qc_exit run_eval(qc_cli *cli) {
    return run_on_engine(cli, qc_cli_eval);
}

static qc_exit run_test(qc_cli *cli) {
    return run_on_engine(cli, qc_cli_test);
}

static qc_exit run_annotate(qc_cli *cli) {
    return qc_cli_annotate(cli, qc_judge_port, qc_disassemble_file);
}

static qc_exit run_search(qc_cli *cli) {
    return qc_cli_search(cli, qc_find_equivalents);
}

static const qc_command assemble_command = {
    .name = QC_ASSEMBLE_COMMAND, .usage = "GPU FEATURES", .least_arguments = 2, .most_arguments = 2};

static qc_exit assemble_for_library(qc_cli *cli) {
    size_t size = 0;
    const char *text = qc_read_file(cli->arena, "/proc/self/fd/0", &size, &cli->diagnostics);
    if (!text)
        return QC_EXIT_BAD_INPUT;
    /* What the text prints with .print must stay out of the answer. */
    int output = dup(STDOUT_FILENO);
    if (output < 0)
        return QC_EXIT_BAD_INPUT;
    dup2(STDERR_FILENO, STDOUT_FILENO);
    qc_text answer = {.arena = cli->arena};
    qc_answer_assembly(text, cli->arguments.items[0], cli->arguments.items[1], &answer);
    dup2(output, STDOUT_FILENO);
    close(output);
    fwrite(answer.bytes, 1, answer.length, stdout);
    return QC_EXIT_OK;
}

static const qc_command answer_command = {.name = QC_ANSWER_COMMAND, .usage = ""};

static qc_exit answer_library(qc_cli *cli) {
    /* The thread that asked is waiting. If it dies, nobody wants the answer. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    size_t size = 0, limit = (size_t)4 * QC_LARGEST_FILE;
    const char *question = qc_read_large_file(cli->arena, "/proc/self/fd/0", limit, &size, &cli->diagnostics);
    if (!question)
        return QC_EXIT_BAD_INPUT;
    qc_text reply = {.arena = cli->arena};
    qc_answer_library(question, size, &reply);
    fwrite(reply.bytes, 1, reply.length, stdout);
    return QC_EXIT_OK;
}

int main(int count, char **words) {
    static const qc_helper_command commands[] = {
        {&qc_annotate_command, run_annotate},    {&qc_build_command, qc_cli_build},
        {&qc_decode_command, qc_cli_decode},     {&qc_diff_command, qc_cli_diff},
        {&qc_errata_command, qc_cli_errata},     {&qc_eval_command, run_eval},
        {&qc_exec_command, qc_cli_exec},         {&qc_ir_command, qc_cli_llvm_ir},
        {&qc_probe_command, qc_cli_probe},       {&qc_prove_command, qc_cli_prove},
        {&qc_run_command, qc_cli_run},           {&qc_search_command, run_search},
        {&qc_site_command, qc_cli_site},         {&qc_test_command, run_test},
        {&qc_validate_command, qc_cli_validate}, {&assemble_command, assemble_for_library},
        {&answer_command, answer_library},       {0},
    };
    return qc_helper_main(count, words, commands);
}
