/* qcode ir: an instruction's operands and program, for those who write pseudocode or a back end. */
#include "cli/ir.h"

#include <stdio.h>

#include "cli/commands.h"
#include "cli/open.h"
#include "cli/program.h"

static void add_operands(qc_arena *arena, const qc_signature *signature, qc_text *out) {
    for (qc_location operand = 0; qc_is_operand(operand); operand++) {
        const qc_operand_use *use = &signature->operands[operand];
        if (use->words)
            qc_text_format(out, "// %s: %sx%u in %u %s%s%s\n", qc_locations[operand].name,
                           qc_type_name(arena, use->element), use->count, use->words,
                           use->mask     ? "SGPR, a lane mask"
                           : use->scalar ? "SGPR"
                                         : "VGPR",
                           use->read ? ", read" : "", use->written ? ", written" : "");
    }
}

static void add_timing(const qc_timing *timing, qc_text *out) {
    for (size_t i = 0; i < timing->counts.count; i++)
        qc_text_format(out, "// counts on %s, in %s\n", timing->counts.items[i].counter,
                       timing->counts.items[i].is_in_order ? "order" : "any order");
    for (size_t i = 0; i < timing->waits.count; i++)
        qc_text_format(out, "// waits on %s\n", timing->waits.items[i].counter);
    if (timing->lands_late)
        qc_text_add(out, "// its stores to LDS land at the wait\n");
}

static const char *print_terms(qc_cli *cli, const qc_lowered *lowered) {
    qc_text text = {.arena = cli->arena};
    add_operands(cli->arena, &lowered->signature, &text);
    add_timing(&lowered->timing, &text);
    qc_program_print(&lowered->program, &text);
    return qc_text_string(&text);
}

qc_exit qc_cli_ir(qc_cli *cli, qc_ir_printer *print) {
    const qc_subject *subject = qc_cli_subject(cli, cli->arguments.items[0]);
    uint64_t lanes = 0, mode = QC_DEFAULT_MODE;
    if (!subject || !qc_cli_number(cli, "wave", 32, 64, &lanes) ||
        !qc_cli_number(cli, "mode", 0, UINT32_MAX, &mode))
        return QC_EXIT_BAD_INPUT;
    qc_lower_options options = {.reading = qc_cli_reading(cli),
                                .lanes = (unsigned)lanes,
                                .counts = true,
                                .default_modifiers = !qc_cli_flag(cli, "general")};
    if (lanes && !qc_isa_require_wave(subject->isa, lanes, &cli->diagnostics))
        return QC_EXIT_BAD_INPUT;
    if (options.default_modifiers || qc_cli_flag(cli, "mode"))
        qc_fix(&options, QC_AT_MODE, mode);
    const qc_lowered *lowered = qc_lower_subject(cli->arena, subject, &options, &cli->diagnostics);
    if (cli->diagnostics.errors)
        return QC_EXIT_BAD_INPUT;
    if (lowered->reason) {
        qc_error(&cli->diagnostics, "%s has no program: %s", subject->name, lowered->reason);
        return QC_EXIT_UNDECIDED;
    }
    const char *text = print(cli, lowered);
    if (!text)
        return QC_EXIT_BAD_INPUT;
    if (cli->json)
        qc_cli_record(json_pack("{so ss}", "op", qc_json_text(subject->name), "ir", text));
    else
        fputs(text, stdout);
    return QC_EXIT_OK;
}

static qc_exit run_ir(qc_cli *cli) {
    if (qc_cli_flag(cli, "llvm"))
        return qc_cli_hand_over(cli);
    if (qc_cli_flag(cli, "cpu")) {
        qc_error(&cli->diagnostics, "--cpu goes with --llvm");
        return QC_EXIT_BAD_INPUT;
    }
    return qc_cli_ir(cli, print_terms);
}

const qc_command qc_ir_command = {
    .name = "ir",
    .usage = "SUBJECT",
    .summary = "Print an instruction's operands and its program in the term IR, or its LLVM IR",
    .example = "qcode ir core-rdna4:v_add_f32",
    .least_arguments = 1,
    .most_arguments = 1,
    .options =
        (const qc_option[]){{"general", 0, NULL, "leave MODE and the modifiers open, not at their defaults"},
                            {"mode", 0, "VALUE", "fix MODE at this value"},
                            {"llvm", 0, NULL, "print the LLVM IR of its handler"},
                            {"cpu", 0, "NAME", "the CPU that the LLVM IR is for (default: x86-64-v3)"},
                            {"wave", 0, "LANES", "32 or 64"},
                            QC_PRINTED_OPTION,
                            QC_ISA_OPTION,
                            QC_CORPUS_OPTION,
                            {0}},
    .run = run_ir,
    .helper = QC_FULL_PROGRAM,
};
