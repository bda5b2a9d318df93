/* qcode run: launches one kernel through the public API, on buffers that are files. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "asm/describe.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/number.h"
#include "cli/full/commands.h"
#include "cli/full/run_arguments.h"
#include "cli/full/run_types.h"
#include "cli/open.h"
#include "emu/gpu.h"
#include "emu/observer.h"

typedef struct {
    const char *op;
    uint64_t count;
} tally;

typedef struct {
    qc_cli *cli;
    qc_map by_op;
    QC_LIST(tally *) tallies;
} watcher;

/* ---- Traces and counts ---- */

/* "D0=v1 S0=0x8 S1=v0", with "::" between the halves of a dual instruction. */
static const char *operands_of(const qc_observation *seen) {
    qc_text text = {.arena = seen->arena};
    for (unsigned part = 0; part < seen->site->decoded.part_count; part++) {
        qc_description described = qc_describe(seen->arena, &seen->site->decoded.parts[part]);
        qc_text_add(&text, part ? " ::" : "");
        for (size_t i = 0; i < described.count; i++)
            qc_text_format(&text, "%s%s=%s", text.length ? " " : "", described.items[i].name,
                           described.items[i].value);
    }
    return qc_text_string(&text);
}

static void print_trace(const qc_observer *observer, const qc_observation *seen, bool json) {
    const uint32_t *group = observer->group;
    const char *op = qc_site_name(seen->arena, seen->site), *operands = operands_of(seen);
    const qc_change *changes = seen->changes.items;
    if (json) {
        json_t *values = json_object();
        for (size_t i = 0; i < seen->changes.count; i++)
            json_object_set_new(values, changes[i].name, json_string(changes[i].value));
        qc_cli_record(json_pack("{s[III] si sI so ss so}", "group", (json_int_t)group[0],
                                (json_int_t)group[1], (json_int_t)group[2], "wave", observer->wave, "offset",
                                (json_int_t)seen->site->offset, "op", qc_json_text(op), "operands", operands,
                                "changes", values));
        return;
    }
    printf("%u,%u,%u:%u %6" PRIx64 "  %s%s%s", group[0], group[1], group[2], observer->wave,
           seen->site->offset, op, *operands ? " " : "", operands);
    for (size_t i = 0; i < seen->changes.count; i++)
        printf("%s %s=%s", i ? "" : "  ->", changes[i].name, changes[i].value);
    putchar('\n');
}

static void notice(qc_observer *observer, const qc_observation *seen) {
    watcher *watch = observer->context;
    for (unsigned i = 0; i < seen->site->decoded.part_count; i++) {
        const char *op = seen->site->decoded.parts[i].opcode->name;
        tally *found = qc_map_get(&watch->by_op, op);
        if (!found) {
            found = qc_copy(watch->cli->arena, &(tally){op, 0}, sizeof(tally));
            qc_map_put(&watch->by_op, op, found);
            QC_PUSH(watch->cli->arena, &watch->tallies, found);
        }
        found->count++;
    }
    if (observer->wants_changes)
        print_trace(observer, seen, watch->cli->json);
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
    return qc_gpu_set(gpu, "printed", qc_cli_flag(cli, "printed") ? "1" : NULL) == QC_OK;
}

static qc_exit report_fault(qc_cli *cli, const qc_fault *fault) {
    qc_error_in(&cli->diagnostics, cli->arguments.items[0], 0, "%s", fault->message);
    if (cli->json)
        qc_cli_record(json_pack(
            "{ss so sI so s[III] si si ss so}", "fault", fault->kind, "kernel", qc_json_text(fault->kernel),
            "offset", (json_int_t)fault->offset, "op", qc_json_text(fault->instruction), "group",
            (json_int_t)fault->group[0], (json_int_t)fault->group[1], (json_int_t)fault->group[2], "wave",
            fault->wave, "lane", fault->lane, "address", qc_format(cli->arena, "0x%" PRIx64, fault->address),
            "message", qc_json_text(fault->message)));
    return qc_equal(fault->kind, "unsupported") ? QC_EXIT_UNDECIDED : QC_EXIT_FOUND;
}

/* A code object, or assembly in UTF-8. */
static const char *read_code(qc_cli *cli, const char *path, size_t *size) {
    const char *file = qc_read_file(cli->arena, path, size, &cli->diagnostics);
    if (!file || qc_is_elf(file, *size))
        return file;
    const char *text = qc_decode_text(cli->arena, file, *size, qc_cli_encoding(cli), path, &cli->diagnostics);
    if (text)
        *size = strlen(text);
    else
        qc_error_in(&cli->diagnostics, path, 0, "this is neither an ELF code object nor assembly text");
    return text;
}

/* A kernel that is not there is left for the launch to report. */
static bool check_types(qc_cli *cli, const qc_module *module, const char *name,
                        const qc_run_arguments *arguments) {
    qc_diagnostics ignored = {.arena = cli->arena};
    const qc_kernel_info *kernel = qc_find_kernel(cli->arena, module->image, name, &ignored);
    return !kernel || qc_check_run_types(cli, arguments, kernel);
}

static qc_result launch_and_finish(qc_module *module, const qc_launch *launch, const uint32_t *grid) {
    qc_result result =
        grid[0] ? qc_module_launch_grid(module, launch, grid) : qc_module_launch(module, launch);
    return result == QC_OK ? qc_module_finish(module) : result;
}

static qc_exit launch_on(qc_cli *cli, qc_gpu *gpu) {
    const char *path = cli->arguments.items[0];
    size_t size = 0;
    const char *file = read_code(cli, path, &size);
    qc_launch launch = {0};
    uint32_t grid[3] = {0};
    qc_run_arguments arguments = {0};
    if (!file || !read_grid(cli, &launch, grid) || !read_launch(cli, &launch, &arguments))
        return QC_EXIT_BAD_INPUT;
    qc_module *module = set_up(cli, gpu, &arguments) ? qc_module_load(gpu, path, file, size) : NULL;
    if (module && !check_types(cli, module, launch.kernel, &arguments))
        return QC_EXIT_BAD_INPUT;
    qc_result result = module ? launch_and_finish(module, &launch, grid) : QC_REFUSED;
    if (result == QC_FAULTED)
        return report_fault(cli, qc_gpu_fault(gpu));
    qc_cli_print_diagnostics(&gpu->diagnostics);
    return result == QC_OK && qc_write_run_outputs(cli, &arguments) ? QC_EXIT_OK : QC_EXIT_BAD_INPUT;
}

qc_exit qc_cli_run(qc_cli *cli) {
    watcher watch = {.cli = cli, .by_op = {.arena = cli->arena}};
    qc_observer observer = {.notice = notice, .context = &watch, .wants_changes = qc_cli_flag(cli, "trace")};
    bool counts = qc_cli_flag(cli, "count");
    qc_gpu *gpu = qc_gpu_new();
    if (!gpu) {
        qc_error(&cli->diagnostics, "out of memory");
        return QC_EXIT_BAD_INPUT;
    }
    gpu->may_fork = true;
    gpu->observer = counts || observer.wants_changes ? &observer : NULL;
    qc_exit status = launch_on(cli, gpu);
    if (counts && status != QC_EXIT_BAD_INPUT)
        print_counts(&watch);
    qc_gpu_free(gpu);
    return status;
}
