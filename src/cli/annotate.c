/* qcode annotate: prints assembly with what each line computes. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/compiled.h"
#include "base/encoding.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/look_up.h"
#include "cli/program.h"
#include "isa/target_id.h"
#include "report/annotate.h"

static void print_record(qc_arena *arena, const qc_annotated_line *line, size_t number,
                         const qc_annotation *annotation) {
    const qc_counterpart *port = &annotation->port;
    const qc_subject *subject = annotation->subject;
    json_t *operands = qc_json_values(&annotation->roles);
    qc_cli_record(
        json_pack("{sI so so ss? so so sb so*}", "line", (json_int_t)number, "text", qc_json_text(line->text),
                  "mnemonic", qc_json_text(annotation->mnemonic), "op", subject ? subject->name : NULL,
                  "operands", operands, "computes", qc_json_text(annotation->computes), "corrected",
                  subject && subject->correction, "port",
                  port->isa ? json_pack("{ss? ss so}", "op", port->name, "outcome",
                                        port->name ? qc_outcome_name(port->outcome) : "missing", "details",
                                        qc_json_text(qc_counterpart_details(arena, port)))
                            : NULL));
}

static qc_exit print_lines(const qc_cli *cli, const qc_annotated_lines *lines) {
    bool colour = qc_wants_colour(STDOUT_FILENO), on_terminal = isatty(STDOUT_FILENO), found = false,
         undecided = false;
    for (size_t i = 0; i < lines->count; i++) {
        qc_annotated_line line = lines->items[i];
        for (size_t j = 0; j < line.annotations.count; j++) {
            const qc_annotation *annotation = &line.annotations.items[j];
            found |= !annotation->subject || qc_needs_porting(annotation);
            undecided |= annotation->port.outcome == QC_OUTCOME_UNKNOWN ||
                         annotation->port.outcome == QC_OUTCOME_UNSUPPORTED;
            if (cli->json)
                print_record(cli->arena, &line, i + 1, annotation);
        }
        qc_text text = {.arena = qc_arena_new()}, shown = text;
        if (on_terminal) {
            qc_add_harmless(&shown, line.text);
            line.text = qc_text_string(&shown);
        }
        qc_write_annotated(&line, colour, &text);
        if (!cli->json)
            fputs(qc_text_string(&text), stdout);
        qc_arena_free(text.arena);
    }
    return found ? QC_EXIT_FOUND : undecided ? QC_EXIT_UNDECIDED : QC_EXIT_OK;
}

/* Without a byte order mark. NULL on failure. */
static const char *read_assembly(qc_cli *cli, const char *path) {
    size_t size;
    const char *bytes = qc_read_file(cli->arena, path, &size, &cli->diagnostics);
    if (!bytes)
        return NULL;
    if (qc_compiled_format_of(bytes, size) != QC_NOT_COMPILED) {
        qc_error_in(&cli->diagnostics, path, 0, "compiled code cannot come through a pipe: name its file");
        return NULL;
    }
    if (qc_cli_flag(cli, "kernel")) {
        qc_error_in(&cli->diagnostics, path, 0, "--kernel needs a compiled file, and this is not one");
        return NULL;
    }
    const char *text = qc_decode_text(cli->arena, bytes, size, qc_cli_encoding(cli), path, &cli->diagnostics);
    if (!text) {
        qc_error_in(&cli->diagnostics, path, 0,
                    "if this is not text but bare machine code, use 'qcode decode'");
        return NULL;
    }
    return text + (qc_starts_with(text, "\ufeff") ? strlen("\ufeff") : 0);
}

/* Opens the ISA of the code, which must be that of the GPU that the file states, if qcode knows that GPU. */
static qc_lazy_isa *open_source_isa(qc_cli *cli, qc_isa_set *isas, const char *path, const char *text) {
    const char *gpu = qc_assembly_target(cli->arena, text), *name = qc_cli_value(cli, "isa", gpu);
    if (!name) {
        qc_error_in(&cli->diagnostics, path, 0,
                    "there is no .amdgcn_target line: name the ISA or GPU with --isa");
        return NULL;
    }
    const qc_target *target = gpu ? qc_target_named(&isas->targets, gpu) : NULL;
    if (target && !qc_target_require_isa(target, path, &cli->diagnostics))
        return NULL;
    name = qc_split_target_id(cli->arena, name, &(qc_target_features){0});
    qc_lazy_isa *member = qc_isa_set_member(isas, name, &cli->diagnostics);
    const qc_isa *isa = qc_member_isa(isas, member, &cli->diagnostics);
    return isa && (!target || qc_isa_require_target(isa, target, path, &cli->diagnostics)) ? member : NULL;
}

static qc_exit annotate_syntax(qc_cli *cli, qc_isa_set *isas, const qc_assembly_syntax *syntax,
                               const char *path, const char *text) {
    const char *name = qc_cli_value(cli, "isa", syntax->isa);
    if (qc_cli_flag(cli, "port-to")) {
        qc_error_in(&cli->diagnostics, path, 0,
                    "--port-to is not for %s assembly: 'qcode diff %s %s' pairs the instructions",
                    syntax->isa, name, qc_cli_value(cli, "port-to", NULL));
        return QC_EXIT_BAD_INPUT;
    }
    qc_lazy_isa *member = qc_isa_set_member(isas, name, &cli->diagnostics);
    const qc_isa *isa = qc_member_isa(isas, member, &cli->diagnostics);
    if (!isa)
        return QC_EXIT_BAD_INPUT;
    if (!qc_equal(isa->manual->like, syntax->isa)) {
        qc_error_in(&cli->diagnostics, path, 0, "the code is for %s, not for %s", syntax->isa,
                    isa->manual->like);
        return QC_EXIT_BAD_INPUT;
    }
    qc_annotated_lines lines = qc_annotate_syntax(isas, member, syntax, path, text, &cli->diagnostics);
    qc_exit status = print_lines(cli, &lines);
    return cli->diagnostics.errors ? QC_EXIT_BAD_INPUT : status;
}

static const char *path_of(const qc_cli *cli) {
    return qc_equal(cli->arguments.items[0], "-") ? "/dev/stdin" : cli->arguments.items[0];
}

qc_exit qc_cli_annotate(qc_cli *cli, qc_port_judge *judge, qc_disassembler *disassemble) {
    const char *path = path_of(cli), *text = NULL;
    qc_isa_set *isas = qc_isa_set_new(cli->arena, qc_cli_value(cli, "corpus", NULL));
    qc_lazy_isa *member = NULL;
    if (disassemble && qc_is_compiled_file(path)) {
        text = disassemble(cli, isas, path, &member);
    } else {
        text = read_assembly(cli, path);
        const qc_assembly_syntax *syntax =
            text ? qc_assembly_syntax_of(path, text, qc_cli_value(cli, "isa", NULL)) : NULL;
        if (syntax)
            return annotate_syntax(cli, isas, syntax, path, text);
        member = text ? open_source_isa(cli, isas, path, text) : NULL;
    }
    if (!text || !member)
        return QC_EXIT_BAD_INPUT;
    const char *port_name = judge ? qc_cli_value(cli, "port-to", NULL) : NULL;
    qc_lazy_isa *port = port_name ? qc_isa_set_member(isas, port_name, &cli->diagnostics) : NULL;
    if (port && !qc_member_isa(isas, port, &cli->diagnostics))
        return QC_EXIT_BAD_INPUT;
    qc_annotated_lines lines = qc_annotate(isas, member, port != NULL, path, text, &cli->diagnostics);
    if (port) {
        const qc_port uses = qc_port_of(cli->arena, &lines, member, port);
        judge(cli->arena, &uses);
    }
    return print_lines(cli, &lines);
}

static qc_exit run_annotate(qc_cli *cli) {
    if (qc_cli_flag(cli, "port-to") || qc_is_compiled_file(path_of(cli)))
        return qc_cli_hand_over(cli);
    return qc_cli_annotate(cli, NULL, NULL);
}

const qc_command qc_annotate_command = {
    .name = "annotate",
    .usage = "FILE",
    .summary = "Add to each line of assembly, of a listing or of a compiled file what it computes",
    .example = "qcode annotate kernel.s --port-to rdna4",
    .least_arguments = 1,
    .most_arguments = 1,
    .options = (const qc_option[]){{"isa", 0, "ISA", "the file's ISA or GPU (default: its .amdgcn_target)"},
                                   {"port-to", 0, "ISA", "mark what is missing, renamed or different there"},
                                   {"kernel", 0, "NAME", "list only this kernel of a compiled file"},
                                   QC_CORPUS_OPTION,
                                   {0}},
    .run = run_annotate,
    .helper = QC_FULL_PROGRAM,
};
