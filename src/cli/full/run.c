/* qcode run: launches one kernel through the public API, on buffers that are files. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "asm/includes.h"
#include "base/compiled.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/number.h"
#include "cli/full/commands.h"
#include "cli/full/gpu_reports.h"
#include "cli/full/run_arguments.h"
#include "cli/full/run_types.h"
#include "cli/open.h"
#include "eval/json.h"
#include "qcode/check.h"
#include "report/style.h"

typedef struct {
    const char *op;
    uint64_t count;
} tally;

typedef struct {
    qc_cli *cli;
    qc_map by_op;
    QC_LIST(tally *) tallies;
    bool traces;
    qc_arena *scratch; /* for the line of one instruction, and the next member */
    QC_LIST(qc_access_event) stores;
} watcher;

/* ---- Traces and counts ---- */

/* "D0=v1 S0=0x8 S1=v0", with "::" between the halves of a dual instruction. */
static const char *operands_of(qc_arena *arena, const qc_machine_instruction *instruction) {
    qc_text text = {.arena = arena};
    for (uint32_t part = 0; part < instruction->op_count; part++) {
        const qc_machine_op *op = &instruction->ops[part];
        qc_text_add(&text, part ? " ::" : "");
        for (uint32_t i = 0; i < op->operand_count; i++)
            qc_text_format(&text, "%s%s=%s", text.length ? " " : "", op->operands[i].name,
                           op->operands[i].value);
    }
    return qc_text_string(&text);
}

static const char *hex_of(qc_arena *arena, uint64_t value, uint32_t size) {
    return qc_format(arena, "0x%0*" PRIx64, (int)size * 2, value);
}

/* The registers that changed and then every store, by names such as "s4", "v1[7]" and "lds[0x40]". */
static qc_named_values changes_of(const watcher *watch, const qc_instruction_event *event) {
    qc_arena *arena = watch->scratch;
    qc_named_values all = {0};
    for (uint32_t i = 0; i < event->change_count; i++) {
        const qc_register_change *change = &event->changes[i];
        const char *name =
            change->lane < 0 ? change->name : qc_format(arena, "%s[%d]", change->name, change->lane);
        QC_PUSH(arena, &all, (qc_named_value){name, hex_of(arena, change->after, change->size)});
    }
    for (size_t i = 0; i < watch->stores.count; i++) {
        const qc_access_event *store = &watch->stores.items[i];
        const char *space = qc_lower_case(arena, qc_space_name(store->space));
        const char *name = qc_format(arena, "%s[0x%" PRIx64 "]", space, store->address);
        QC_PUSH(arena, &all, (qc_named_value){name, hex_of(arena, store->stored, store->size)});
    }
    return all;
}

static void print_trace(const watcher *watch, const qc_instruction_event *event) {
    const uint32_t *group = event->group;
    const qc_machine_instruction *instruction = event->instruction;
    const char *operands = operands_of(watch->scratch, instruction);
    qc_named_values changes = changes_of(watch, event);
    if (watch->cli->json) {
        qc_cli_record(json_pack("{s[III] si sI so ss so}", "group", (json_int_t)group[0],
                                (json_int_t)group[1], (json_int_t)group[2], "wave", event->wave, "offset",
                                (json_int_t)instruction->offset, "op", qc_json_text(instruction->name),
                                "operands", operands, "changes", qc_json_values(&changes)));
        return;
    }
    printf("%u,%u,%u:%u %6" PRIx64 "  %s%s%s", group[0], group[1], group[2], event->wave, instruction->offset,
           instruction->name, *operands ? " " : "", operands);
    for (size_t i = 0; i < changes.count; i++)
        printf("%s %s=%s", i ? "" : "  ->", changes.items[i].name, changes.items[i].value);
    putchar('\n');
}

static void count_op(watcher *watch, const char *op) {
    qc_arena *arena = watch->cli->arena;
    tally *found = qc_map_get(&watch->by_op, op);
    if (!found) {
        found = QC_NEW(arena, tally);
        found->op = qc_string(arena, op);
        qc_map_put(&watch->by_op, found->op, found);
        QC_PUSH(arena, &watch->tallies, found);
    }
    found->count++;
}

static int on_access(const qc_access_event *event, void *context) {
    watcher *watch = context;
    if (event->writes)
        QC_PUSH(watch->scratch, &watch->stores, *event);
    return 0;
}

static int on_instruction(const qc_instruction_event *event, void *context) {
    watcher *watch = context;
    for (uint32_t i = 0; i < event->instruction->op_count; i++)
        count_op(watch, event->instruction->ops[i].name);
    if (!watch->traces)
        return 0;
    print_trace(watch, event);
    qc_arena_clear(watch->scratch);
    watch->stores.count = watch->stores.capacity = 0;
    return 0;
}

static int most_first(const void *a, const void *b) {
    const tally *left = *(tally *const *)a, *right = *(tally *const *)b;
    return left->count != right->count ? (left->count < right->count ? 1 : -1) : strcmp(left->op, right->op);
}

static void print_counts(watcher *watch) {
    uint64_t total = 0;
    if (watch->tallies.count)
        qsort(watch->tallies.items, watch->tallies.count, sizeof *watch->tallies.items, most_first);
    for (size_t i = 0; i < watch->tallies.count; i++) {
        const tally *next = watch->tallies.items[i];
        total += next->count;
        if (watch->cli->json)
            qc_cli_record(
                json_pack("{so sI}", "op", qc_json_text(next->op), "count", (json_int_t)next->count));
        else
            printf("%12" PRIu64 "  %s\n", next->count, next->op);
    }
    if (!watch->cli->json)
        printf("%12" PRIu64 "  in all\n", total);
}

static void print_statistics(const qc_cli *cli, const qc_statistics *found) {
    const struct {
        const char *key, *words;
        uint64_t value;
    } lines[] = {
        {"interpreted", "instructions interpreted", found->interpreted},
        {"in_handlers", "instructions run in handlers", found->in_handlers},
        {"in_regions", "instructions run in regions", found->in_regions},
        {"retries", "retries after a rare case", found->retries},
        {"handlers_compiled", "handlers compiled", found->handlers_compiled},
        {"handlers_loaded", "handlers loaded from the cache", found->handlers_loaded},
        {"regions_compiled", "regions compiled", found->regions_compiled},
        {"regions_loaded", "regions loaded from the cache", found->regions_loaded},
        {"compiling_microseconds", "microseconds of compiling", found->compiling_microseconds},
        {"compiling", "compiles still under way", found->compiling},
    };
    for (size_t i = 0; i < QC_COUNT(lines); i++)
        if (cli->json)
            qc_cli_record(
                json_pack("{ss sI}", "statistic", lines[i].key, "value", (json_int_t)lines[i].value));
        else
            printf("%12" PRIu64 "  %s\n", lines[i].value, lines[i].words);
}

static bool print_fidelity(qc_cli *cli, qc_gpu *gpu) {
    const qc_fidelity *ran = qc_gpu_fidelity(gpu);
    if (!ran)
        return qc_error(&cli->diagnostics, "%s", qc_gpu_error(gpu));
    qc_text report = {.arena = cli->arena};
    uint32_t count = 0;
    for (; count < ran->count && ran->opcodes[count].evidence < QC_EVIDENCE_PRINTED; count++) {
        const qc_opcode_evidence *opcode = &ran->opcodes[count];
        const char *level = qc_evidence_name(opcode->evidence);
        if (cli->json)
            qc_cli_record(json_pack("{so ss so}", "op", qc_json_text(opcode->name), "evidence", level,
                                    "evidence_reason", qc_json_text(opcode->reason)));
        else
            qc_add_harmless(&report,
                            qc_format(cli->arena, "%-8s  %-28s %s\n", level, opcode->name, opcode->reason));
    }
    if (!cli->json)
        printf("%s%u of the %u opcodes that ran are neither measured nor printed\n", qc_text_string(&report),
               count, ran->count);
    return true;
}

/* ---- The launch ---- */

static bool read_sizes(qc_cli *cli, const char *option, uint32_t *sizes) {
    const char *text = qc_cli_value(cli, option, NULL);
    if (!text)
        return qc_error(&cli->diagnostics, "--%s X[,Y,Z] is needed", option);
    char *rest = qc_string(cli->arena, text);
    bool good = true;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t size = 1;
        good &= !rest || qc_read_whole_number(strsep(&rest, ","), 1, UINT32_MAX, &size);
        sizes[axis] = (uint32_t)size;
    }
    return (good && !rest) ||
           qc_error(&cli->diagnostics,
                    "--%s takes one to three numbers from 1 up, such as 64 or 16,16, not '%s'", option, text);
}

/* Fills in either the launch's groups or `grid`. */
static bool read_grid(qc_cli *cli, qc_launch *launch, uint32_t *grid) {
    if (!qc_cli_value(cli, "grid", NULL))
        return read_sizes(cli, "groups", launch->groups);
    if (qc_cli_value(cli, "groups", NULL))
        return qc_error(&cli->diagnostics, "give either --groups or --grid");
    return read_sizes(cli, "grid", grid);
}

static bool read_launch(qc_cli *cli, qc_launch *launch, qc_run_arguments *arguments) {
    uint64_t lds = 0, stack = 0;
    if (!read_sizes(cli, "threads", launch->threads) || !qc_cli_number(cli, "lds", 0, UINT32_MAX, &lds) ||
        !qc_cli_number(cli, "stack", 0, UINT32_MAX, &stack) || !qc_read_run_arguments(cli, arguments))
        return false;
    launch->kernel = qc_cli_value(cli, "kernel", NULL);
    launch->lds_size = (uint32_t)lds;
    launch->stack_size = (uint32_t)stack;
    launch->arguments = arguments->values.items;
    launch->argument_count = arguments->values.count;
    return true;
}

static bool set_up(const qc_cli *cli, qc_gpu *gpu, const qc_run_arguments *arguments) {
    static const char *const options[] = {"isa", "wave", "engine", "cpu", "corpus", "jobs", "max-steps"};
    for (size_t i = 0; i < QC_COUNT(options); i++)
        if (qc_gpu_set(gpu, options[i], qc_cli_value(cli, options[i], NULL)) != QC_OK)
            return false;
    /* Inputs are writable too: a kernel may use one as room to work in, and its file stays as it was. */
    for (size_t i = 0; i < arguments->buffers.count; i++) {
        const qc_run_buffer *buffer = &arguments->buffers.items[i];
        if (buffer->size && qc_gpu_map_at(gpu, buffer->address, buffer->file + buffer->header_size,
                                          buffer->size, true) != QC_OK)
            return false;
    }
    return qc_gpu_set(gpu, "fork", "1") == QC_OK && qc_gpu_set(gpu, "expected-launches", "1") == QC_OK &&
           qc_gpu_set(gpu, "check", qc_cli_flag(cli, "check") ? "1" : NULL) == QC_OK &&
           qc_gpu_set(gpu, "fidelity", qc_cli_flag(cli, "fidelity") ? "1" : NULL) == QC_OK &&
           qc_gpu_set(gpu, "printed", qc_cli_flag(cli, "printed") ? "1" : NULL) == QC_OK;
}

static json_t *json_of_place(const qc_bug_place *place) {
    if (!place->instruction)
        return json_null();
    return json_pack("{sI so so? so? s[III] so?}", "offset", (json_int_t)place->offset, "op",
                     qc_json_text(place->instruction), "file", place->file ? qc_json_text(place->file) : NULL,
                     "line", place->file ? json_integer(place->line) : NULL, "group",
                     (json_int_t)place->group[0], (json_int_t)place->group[1], (json_int_t)place->group[2],
                     "wave", place->wave < 0 ? NULL : json_integer(place->wave));
}

static json_t *json_of_bug(qc_arena *arena, const qc_bug *bug) {
    json_t *record = json_pack("{ss so}", "problem", bug->kind, "kernel", qc_json_text(bug->kernel));
    json_object_update_new(record, json_of_place(&bug->at));
    json_object_update_new(record,
                           json_pack("{ss? ss so so}", "space", bug->space, "address",
                                     qc_format(arena, "0x%" PRIx64, bug->address), "other",
                                     json_of_place(&bug->other), "message", qc_json_text(bug->message)));
    return record;
}

/* Returns whether there are any. */
static bool report_bugs(qc_cli *cli, const qc_gpu *gpu) {
    const qc_bug *bug;
    for (uint32_t i = 0; (bug = qc_gpu_bug(gpu, i)); i++) {
        qc_error_in(&cli->diagnostics, cli->arguments.items[0], 0, "%s", bug->message);
        if (cli->json)
            qc_cli_record(json_of_bug(cli->arena, bug));
    }
    return qc_gpu_bug(gpu, 0) != NULL;
}

static qc_exit report_fault(qc_cli *cli, const qc_fault *fault) {
    qc_error_in(&cli->diagnostics, cli->arguments.items[0], 0, "%s", fault->message);
    if (cli->json)
        qc_cli_record(json_pack("{ss so sI so s[III] si si ss so so so}", "fault", fault->kind, "kernel",
                                qc_json_text(fault->kernel), "offset", (json_int_t)fault->offset, "op",
                                qc_json_text(fault->instruction), "group", (json_int_t)fault->group[0],
                                (json_int_t)fault->group[1], (json_int_t)fault->group[2], "wave", fault->wave,
                                "lane", fault->lane, "address",
                                qc_format(cli->arena, "0x%" PRIx64, fault->address), "message",
                                qc_json_text(fault->message), "file", qc_json_text(fault->file), "line",
                                fault->file ? json_integer(fault->line) : json_null()));
    return qc_equal(fault->kind, "unsupported") ? QC_EXIT_UNDECIDED : QC_EXIT_FOUND;
}

/* A compiled file, or assembly in UTF-8. */
static const char *read_code(qc_cli *cli, const char *path, size_t *size) {
    const char *file = qc_read_code_file(cli->arena, path, size, &cli->diagnostics);
    if (!file || qc_compiled_format_of(file, *size) != QC_NOT_COMPILED)
        return file;
    const char *text = qc_decode_text(cli->arena, file, *size, qc_cli_encoding(cli), path, &cli->diagnostics);
    if (text)
        *size = strlen(text);
    else
        qc_error_in(&cli->diagnostics, path, 0, "this is neither an ELF code object nor assembly text");
    return text;
}

static qc_result launch_and_finish(qc_module *module, const qc_launch *launch, const uint32_t *grid) {
    qc_result result =
        grid[0] ? qc_module_launch_grid(module, launch, grid) : qc_module_launch(module, launch);
    return result == QC_OK ? qc_module_finish(module) : result;
}

static qc_strings included_paths(qc_arena *arena, const char *code, size_t size) {
    qc_strings paths = {0};
    if (qc_compiled_format_of(code, size) != QC_NOT_COMPILED)
        return paths;
    qc_included_files files = qc_assembly_includes(arena, code);
    for (size_t i = 0; i < files.count; i++)
        QC_PUSH(arena, &paths, files.items[i].path);
    return paths;
}

static qc_exit launch_on(qc_cli *cli, qc_gpu *gpu) {
    const char *path = cli->arguments.items[0];
    size_t size = 0;
    const char *file = read_code(cli, path, &size);
    if (!file)
        return QC_EXIT_BAD_INPUT;
    qc_launch launch = {0};
    uint32_t grid[3] = {0};
    qc_run_arguments arguments = {.included = included_paths(cli->arena, file, size)};
    if (!read_grid(cli, &launch, grid) || !read_launch(cli, &launch, &arguments))
        return QC_EXIT_BAD_INPUT;
    qc_module *module = set_up(cli, gpu, &arguments) ? qc_module_load(gpu, path, file, size) : NULL;
    if (module)
        qc_cli_pass_on_warnings(cli, gpu);
    const qc_kernel_summary *kernel = module ? qc_module_kernel(module, launch.kernel) : NULL;
    if (kernel && !qc_check_run_types(cli, &arguments, kernel))
        return QC_EXIT_BAD_INPUT;
    qc_result result = kernel ? launch_and_finish(module, &launch, grid) : QC_REFUSED;
    bool has_bugs = report_bugs(cli, gpu);
    if (result == QC_FAULTED)
        return report_fault(cli, qc_gpu_fault(gpu));
    if (result != QC_OK)
        return qc_cli_report_refusal(cli, gpu);
    if (has_bugs)
        return QC_EXIT_FOUND;
    return qc_write_run_outputs(cli, &arguments) ? QC_EXIT_OK : QC_EXIT_BAD_INPUT;
}

qc_exit qc_cli_run(qc_cli *cli) {
    watcher watch = {.cli = cli,
                     .by_op = {.arena = cli->arena},
                     .traces = qc_cli_flag(cli, "trace"),
                     .scratch = qc_arena_new()};
    qc_arena_adopt(cli->arena, watch.scratch);
    bool counts = qc_cli_flag(cli, "count");
    qc_gpu *gpu = qc_gpu_new();
    if (!gpu) {
        qc_error(&cli->diagnostics, "out of memory");
        return QC_EXIT_BAD_INPUT;
    }
    if (counts || watch.traces)
        qc_gpu_on_instruction(gpu, on_instruction, &watch, watch.traces ? QC_WITH_CHANGES : 0);
    if (watch.traces)
        qc_gpu_on_access(gpu, on_access, &watch);
    qc_exit status = launch_on(cli, gpu);
    if (counts && status != QC_EXIT_BAD_INPUT)
        print_counts(&watch);
    if (qc_cli_flag(cli, "stats") && status != QC_EXIT_BAD_INPUT)
        print_statistics(cli, qc_gpu_statistics(gpu));
    if (qc_cli_flag(cli, "fidelity") && status != QC_EXIT_BAD_INPUT && !print_fidelity(cli, gpu))
        status = QC_EXIT_BAD_INPUT;
    qc_gpu_free(gpu);
    return status;
}
