/* qcode validate: whether machine code does what its LLVM IR says. */
#include "prove/llvm/validate.h"

#include "asm/llvm/assemble.h"
#include "base/file.h"
#include "cli/full/commands.h"
#include "cli/progress.h"
#include "cli/proving.h"
#include "prove/code/routine.h"
#include "report/validation.h"

static bool choose_gpu(qc_cli *cli, qc_validate_options *options) {
    const char *name = qc_cli_value(cli, "isa", qc_ll_stated_gpu(options->module));
    if (!name)
        return qc_error_in(&cli->diagnostics, options->module->path, 0,
                           "the IR has no \"target-cpu\": name a GPU with --isa");
    options->isa = qc_cli_isa(cli, name);
    if (!options->isa)
        return false;
    const qc_target *target = qc_target_named(options->targets, name);
    if (!target)
        target = options->isa->target;
    if (!target)
        return qc_error(&cli->diagnostics, "the ISA %s declares no GPU to compile for", options->isa->name);
    options->llc.gpu = target->name;
    return !options->lanes || qc_isa_require_wave(options->isa, options->lanes, &cli->diagnostics);
}

static const qc_image *load_code(qc_cli *cli, const qc_validate_options *options, const char *path) {
    size_t size;
    const char *bytes = qc_read_file(cli->arena, path, &size, &cli->diagnostics);
    if (!bytes)
        return NULL;
    bool is_text = !qc_is_elf(bytes, size);
    if (is_text) {
        const char *text =
            qc_encoded_to_text(cli->arena, bytes, size, qc_cli_encoding(cli), path, &cli->diagnostics);
        const qc_assembly_source source = {.path = path,
                                           .text = text,
                                           .target = options->llc.gpu,
                                           .lanes = qc_ll_lanes_of_file(options),
                                           .forks = true,
                                           .known = options->targets};
        bytes = text ? qc_assemble(cli->arena, &source, &size, &cli->diagnostics) : NULL;
    }
    qc_image *image =
        bytes ? qc_image_load_unlinked(cli->arena, path, bytes, size, QC_ROUTINE_ADDRESS, &cli->diagnostics)
              : NULL;
    /* The assembler ends its object with metadata of its own, which lists no kernel. */
    if (image && is_text && image->metadata.count)
        image->metadata.count--;
    return image;
}

static bool get_code(qc_cli *cli, qc_validate_options *options) {
    const char *path = qc_cli_value(cli, "code", NULL);
    if (path)
        options->code.compute = options->code.graphics = load_code(cli, options, path);
    else if (!qc_ll_compile(options->module, &options->llc, &options->code, &cli->diagnostics))
        return false;
    const qc_image *image = options->code.compute;
    if (!image)
        return false;
    const qc_target *target = qc_target_of_machine(options->targets, image->machine);
    if (!target)
        return qc_error_in(&cli->diagnostics, image->path, 0,
                           "the code is for a GPU that qcode does not know");
    if (image->sramecc == QC_FEATURE_OFF)
        options->isa = qc_isa_without_ecc(cli->arena, options->isa, &cli->diagnostics);
    return options->isa && qc_isa_require_target(options->isa, target, image->path, &cli->diagnostics);
}

static bool read_options(qc_cli *cli, qc_validate_options *options) {
    qc_diff_options proving;
    uint64_t lanes = 0;
    if (!qc_cli_proving_options(cli, &proving) || !qc_cli_number(cli, "wave", 32, 64, &lanes))
        return false;
    options->milliseconds = proving.prove.milliseconds;
    options->jobs = proving.jobs;
    options->lanes = (unsigned)lanes;
    const char *function = qc_cli_value(cli, "function", NULL);
    options->llc = (qc_llc){.program = qc_cli_value(cli, "llc", NULL),
                            .function = function ? function + (*function == '@') : NULL};
    if (lanes)
        QC_PUSH(cli->arena, &options->llc.options,
                qc_format(cli->arena, "-mattr=+wavefrontsize%u", options->lanes));
    if (cli->arguments.count > 1 && *cli->arguments.items[1] != '-')
        return qc_error(&cli->diagnostics,
                        "validate takes one file, and then -- and options for llc, not '%s'",
                        cli->arguments.items[1]);
    for (size_t i = 1; i < cli->arguments.count; i++)
        QC_PUSH(cli->arena, &options->llc.options, cli->arguments.items[i]);
    return true;
}

static void show_progress(void *context, size_t ended, size_t total) {
    (void)context;
    qc_cli_progress("validating", ended, total);
}

static qc_exit status_of(const qc_validations *validations) {
    qc_exit status = QC_EXIT_OK;
    for (size_t i = 0; i < validations->count; i++) {
        if (validations->items[i].kind == QC_DIFFERENT)
            return QC_EXIT_FOUND;
        if (validations->items[i].kind != QC_EQUIVALENT)
            status = QC_EXIT_UNDECIDED;
    }
    return status;
}

qc_exit qc_cli_validate(qc_cli *cli) {
    const qc_targets targets = qc_targets_load(cli->arena, qc_cli_value(cli, "corpus", NULL));
    qc_validate_options options = {.targets = &targets, .progress = show_progress};
    if (!read_options(cli, &options))
        return QC_EXIT_BAD_INPUT;
    options.module = qc_ll_read(cli->arena, cli->arguments.items[0], qc_cli_encoding(cli), &cli->diagnostics);
    if (!options.module || !qc_ll_check_functions(options.module, options.llc.function, &cli->diagnostics) ||
        !choose_gpu(cli, &options) || !get_code(cli, &options))
        return QC_EXIT_BAD_INPUT;
    const qc_validations validations = qc_validate(cli->arena, &options, &cli->diagnostics);
    if (!validations.count)
        return QC_EXIT_BAD_INPUT;
    for (size_t i = 0; cli->json && i < validations.count; i++)
        qc_cli_record(qc_json_validation(&validations.items[i]));
    if (!cli->json) {
        qc_text text = {.arena = cli->arena};
        qc_describe_validations(&validations, validations.count == 1, &text);
        qc_cli_print(&text);
    }
    return status_of(&validations);
}
