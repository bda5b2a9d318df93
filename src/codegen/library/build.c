/* Workers compile the distinct programs in batches, each to two objects: the fast handlers, and the general
 * ones behind them. LLVM's archiver and linker then join those with the table and the run time. All of that
 * happens in a temporary folder inside the output folder, whose finished files are published together. */
#include "codegen/library/build.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <llvm/Config/llvm-config.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pool.h"
#include "base/publish.h"
#include "codegen/library/plan.h"
#include "codegen/library/specialise.h"

/* runtime.c, step.c and what they call, from gen/. */
extern const unsigned char qc_runtime_bitcode[];
extern const size_t qc_runtime_bitcode_size;

enum { BATCH_TERMS = 8000, TERMS_FOR_A_HANDLER = 50, LONGEST_NAME = 100 };

typedef struct {
    const qc_planned *planned;
    bool sizes[QC_WAVE_SIZES]; /* of the wave, for which no earlier entry has the same program */
} job;
typedef QC_LIST(job) batch;

typedef struct {
    qc_plan plan;
    QC_LIST(batch) batches;
    const char *staging;
    qc_diagnostics *diagnostics;
} build;

static const char *staged(qc_arena *arena, const build *self, const char *file) {
    return qc_format(arena, "%s/%s", self->staging, file);
}

/* Units 2i and 2i + 1 are batch i's, and the last has the table and the run time. */
static size_t unit_count(const build *self) {
    return 2 * self->batches.count + 1;
}

static const char *unit_file(qc_arena *arena, const build *self, size_t number, const char *extension) {
    return qc_format(arena, "%s/%s_%zu.%s", self->staging, self->plan.options.name, number, extension);
}

/* ---- Objects ---- */

static bool is_called_by_handlers(const char *symbol) {
    return qc_starts_with(symbol, "qc_runtime_") || qc_starts_with(symbol, "qc_access_");
}

/* Libraries must be able to share a program, so the run time takes this one's name. Only the table is seen
 * from outside. */
static void hide_functions(qc_unit *unit, const char *name) {
    for (qc_llvm function = LLVMGetFirstFunction(unit->module); function;
         function = LLVMGetNextFunction(function)) {
        size_t length = 0;
        const char *symbol = LLVMGetValueName2(function, &length);
        if (is_called_by_handlers(symbol)) {
            symbol = qc_format(unit->arena, "%s_%s", name, symbol);
            LLVMSetValueName2(function, symbol, strlen(symbol));
        }
        if (qc_starts_with(symbol, qc_format(unit->arena, "%s_", name)) &&
            LLVMGetLinkage(function) == LLVMExternalLinkage)
            LLVMSetVisibility(function, LLVMHiddenVisibility);
    }
}

/* Also frees the unit. */
static bool write_unit(const build *self, qc_unit *unit, size_t number, qc_diagnostics *diagnostics) {
    hide_functions(unit, self->plan.options.name);
    if (self->plan.options.llvm)
        unit->bitcode_path = unit_file(unit->arena, self, number, "bc");
    qc_object object = qc_unit_compile(unit->arena, unit, diagnostics);
    const char *path = unit_file(unit->arena, self, number, "o");
    bool good = object.bytes && qc_write_file(path, object.bytes, object.size, diagnostics);
    qc_unit_free(unit);
    return good;
}

static void add_handlers(const qc_plan *plan, job next, qc_unit *fast, qc_unit *behind) {
    qc_arena *arena = qc_arena_new();
    qc_reading reading = plan->options.reading;
    const qc_subject *subject = qc_subject_of(arena, plan->options.isa, next.planned->entry);
    const char *symbols[QC_WAVE_SIZES];
    qc_chain chains[QC_WAVE_SIZES] = {0};
    for (unsigned size = 0; size < QC_WAVE_SIZES; size++) {
        symbols[size] = qc_handler_symbol(arena, plan, next.planned->survey.digests[size]);
        if (!next.sizes[size])
            continue;
        const qc_lower_options options = {.reading = reading, .lanes = 32U << size};
        chains[size] =
            qc_specialise(arena, subject, reading, qc_lower_subject(arena, subject, &options, NULL));
    }
    qc_add_chains(fast, behind, symbols, chains);
    qc_arena_free(arena);
}

static void compile_batch(const build *self, size_t number, qc_diagnostics *diagnostics) {
    qc_unit *fast = qc_unit_new((qc_host_target){self->plan.options.cpu, QC_EFFORT_FULL}, diagnostics);
    qc_unit *behind = qc_unit_new((qc_host_target){self->plan.options.cpu, QC_EFFORT_COMPACT}, diagnostics);
    for (size_t i = 0; i < self->batches.items[number].count; i++)
        add_handlers(&self->plan, self->batches.items[number].items[i], fast, behind);
    write_unit(self, fast, 2 * number, diagnostics);
    write_unit(self, behind, 2 * number + 1, diagnostics);
}

/* Neighbours in the table stay together, since they tend to call the same bodies. */
static void make_batches(build *self, qc_built_library *built) {
    qc_arena *arena = self->plan.arena;
    qc_map seen = {.arena = arena};
    size_t terms = BATCH_TERMS;
    for (size_t i = 0; i < self->plan.entries.count; i++) {
        const qc_planned *planned = &self->plan.entries.items[i];
        built->entries++;
        built->unsupported += planned->survey.opcode.level == QC_LEVEL_NONE;
        job next = {.planned = planned};
        size_t own_terms = 0;
        for (unsigned size = 0; size < QC_WAVE_SIZES; size++) {
            const char *digest = planned->survey.digests[size];
            if (!*digest || qc_map_get(&seen, digest))
                continue;
            qc_map_put(&seen, digest, planned);
            next.sizes[size] = true;
            own_terms += planned->survey.terms[size] + TERMS_FOR_A_HANDLER;
            built->handlers++;
        }
        if (!own_terms)
            continue;
        if (terms >= BATCH_TERMS) {
            QC_PUSH(arena, &self->batches, (batch){0});
            terms = 0;
        }
        batch *last = &self->batches.items[self->batches.count - 1];
        QC_PUSH(arena, last, next);
        terms += own_terms;
    }
}

static bool link_bitcode(qc_unit *unit, const void *bytes, size_t size, qc_diagnostics *diagnostics) {
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bytes, size, "", false);
    LLVMModuleRef module = NULL;
    bool failed =
        LLVMParseBitcodeInContext2(unit->context, buffer, &module) || LLVMLinkModules2(unit->module, module);
    LLVMDisposeMemoryBuffer(buffer);
    return !failed || qc_error(diagnostics, "internal error: LLVM cannot link its own bitcode");
}

/* The decoder is reached only through the table, so its names stay inside the table's object. */
static void hide_decoder(const qc_unit *unit) {
    for (qc_llvm function = LLVMGetFirstFunction(unit->module); function;
         function = LLVMGetNextFunction(function)) {
        size_t length = 0;
        if (!LLVMIsDeclaration(function) && !is_called_by_handlers(LLVMGetValueName2(function, &length)))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    }
    LLVMSetLinkage(LLVMGetNamedGlobal(unit->module, QC_DECODER_SYMBOL), LLVMInternalLinkage);
}

static void compile_table(const build *self, qc_diagnostics *diagnostics) {
    qc_unit *unit = qc_unit_new((qc_host_target){self->plan.options.cpu, QC_EFFORT_COMPACT}, diagnostics);
    qc_add_table(unit, &self->plan);
    if (link_bitcode(unit, qc_runtime_bitcode, qc_runtime_bitcode_size, diagnostics))
        hide_decoder(unit);
    write_unit(self, unit, unit_count(self) - 1, diagnostics);
}

/* Item 0 is the table, and the batches follow. The result is empty, or an error's message. */
static void compile_item(void *context, size_t item, qc_text *out) {
    qc_diagnostics diagnostics = {.arena = out->arena};
    if (item == 0)
        compile_table(context, &diagnostics);
    else
        compile_batch(context, item - 1, &diagnostics);
    if (diagnostics.errors)
        qc_text_add(out, qc_first_error(&diagnostics));
}

static void report_progress(void *context, size_t item, const qc_pool_result *result, size_t ended) {
    const build *self = context;
    (void)item, (void)result;
    if (self->plan.options.progress)
        self->plan.options.progress("compiling", ended, 1 + self->batches.count);
}

static bool compile_all(build *self) {
    qc_pool pool = {
        .jobs = self->plan.options.jobs, .work = compile_item, .progress = report_progress, .context = self};
    const qc_pool_result *results = qc_pool_run(self->plan.arena, &pool, 1 + self->batches.count);
    for (size_t i = 0; i <= self->batches.count; i++) {
        if (results[i].status == QC_POOL_DONE && results[i].length == 0)
            continue;
        const char *why = results[i].status == QC_POOL_DONE ? results[i].bytes : results[i].reason;
        if (i == 0)
            return qc_error(self->diagnostics, "cannot compile the table: %s", why);
        const batch *jobs = &self->batches.items[i - 1];
        return qc_error(self->diagnostics, "cannot compile the handlers from %s to %s: %s",
                        jobs->items[0].planned->entry->name,
                        jobs->items[jobs->count - 1].planned->entry->name, why);
    }
    return true;
}

/* ---- The library's files ---- */

static bool write_text(const build *self, const char *file, const char *text) {
    return qc_write_file(staged(self->plan.arena, self, file), text, strlen(text), self->diagnostics);
}

static bool write_llvm(const build *self, const char *file) {
    qc_unit *unit =
        qc_unit_new((qc_host_target){self->plan.options.cpu, QC_EFFORT_COMPACT}, self->diagnostics);
    bool good = true;
    for (size_t i = 0, size = 0; good && i < unit_count(self); i++) {
        const char *bytes =
            qc_read_file(unit->arena, unit_file(unit->arena, self, i, "bc"), &size, self->diagnostics);
        good = bytes && link_bitcode(unit, bytes, size, self->diagnostics);
    }
    good = good && write_text(self, file, qc_unit_text(unit->arena, unit));
    qc_unit_free(unit);
    return good;
}

static bool write_manifest(const build *self, const char *file) {
    char *text = json_dumps(self->plan.manifest, JSON_INDENT(1));
    bool good = write_text(self, file, qc_format(self->plan.arena, "%s\n", text));
    free(text);
    return good;
}

static const char *tool_path(qc_arena *arena, const char *name) {
    const char *folder = getenv("QCODE_LLVM_BIN");
    return qc_format(arena, "%s/%s", folder && *folder ? folder : QC_LLVM_BIN, name);
}

/* Compiling takes a while, so a missing program is reported before it starts. */
static bool check_tools(qc_arena *arena, qc_diagnostics *diagnostics) {
    static const char *const tools[][2] = {{"llvm-ar", "llvm"}, {"clang", "clang"}, {"ld.lld", "lld"}};
    for (size_t i = 0; i < QC_COUNT(tools); i++)
        if (access(tool_path(arena, tools[i][0]), X_OK) != 0)
            return qc_error(diagnostics,
                            "building a library needs %s. Install it (on Debian, the package %s-%d), or set "
                            "QCODE_LLVM_BIN to the folder of LLVM's programs",
                            tool_path(arena, tools[i][0]), tools[i][1], LLVM_VERSION_MAJOR);
    return true;
}

/* Runs one of LLVM's programs on all the objects. */
static bool run_tool(const build *self, const char *const *words) {
    qc_arena *arena = self->plan.arena;
    const char *tool = tool_path(arena, words[0]), *log = staged(arena, self, "log");
    qc_strings command = {0};
    for (size_t i = 0; words[i]; i++)
        QC_PUSH(arena, &command, i ? words[i] : tool);
    for (size_t i = 0; i < unit_count(self); i++)
        QC_PUSH(arena, &command, unit_file(arena, self, i, "o"));
    QC_PUSH(arena, &command, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child = 0;
    int status = 0, error = posix_spawn(&child, tool, &actions, NULL, (char *const *)command.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error || waitpid(child, &status, 0) < 0)
        return qc_error_in(self->diagnostics, tool, 0, "cannot run it: %s", strerror(error ? error : errno));
    const char *said = status ? qc_read_text(arena, log, self->diagnostics) : NULL;
    return !status || qc_error_in(self->diagnostics, tool, 0, "it failed: %s", said ? said : "");
}

static bool write_files(const build *self, qc_strings *files) {
    qc_arena *arena = self->plan.arena;
    const char *name = self->plan.options.name;
    const char *header = qc_format(arena, "%s.h", name), *manifest = qc_format(arena, "%s.json", name);
    const char *archive = qc_format(arena, "lib%s.a", name), *shared = qc_format(arena, "lib%s.so", name);
    const char *all[] = {header, archive, shared, manifest, qc_format(arena, "%s.ll", name)};
    for (size_t i = 0; i < QC_COUNT(all) - !self->plan.options.llvm; i++)
        QC_PUSH(arena, files, all[i]);
    return write_text(self, header, qc_library_header(&self->plan)) && write_manifest(self, manifest) &&
           (!self->plan.options.llvm || write_llvm(self, all[4])) &&
           run_tool(self, (const char *[]){"llvm-ar", "rcsD", staged(arena, self, archive), NULL}) &&
           run_tool(self, (const char *[]){"clang", "-shared", "-fuse-ld=lld", "-Wl,--as-needed,-z,defs",
                                           qc_format(arena, "-Wl,-soname,%s", shared), "-lm", "-o",
                                           staged(arena, self, shared), NULL});
}

static bool spares_input(const build *self, const qc_strings *paths) {
    const char *input = self->plan.options.isa->path;
    for (size_t i = 0; input && i < paths->count; i++)
        if (qc_would_overwrite(self->plan.arena, paths->items[i], input))
            return qc_error_in(self->diagnostics, paths->items[i], 0,
                               "this is an input, and the output would overwrite it. Choose another name");
    return true;
}

static bool build_in_staging(build *self, qc_built_library *built) {
    qc_arena *arena = self->plan.arena;
    const char *folder = self->plan.options.folder;
    qc_publication publication;
    if (!qc_publication_open(arena, folder, &publication, self->diagnostics))
        return false;
    self->staging = publication.staging;
    make_batches(self, built);
    qc_strings names = {0};
    bool good = compile_all(self) && write_files(self, &names);
    for (size_t i = 0; i < names.count; i++)
        QC_PUSH(arena, &built->files, qc_format(arena, "%s/%s", folder, names.items[i]));
    good = good && spares_input(self, &built->files) && qc_publish(&publication, &names, self->diagnostics);
    qc_publication_close(&publication);
    return good;
}

static const char *as_identifier(qc_arena *arena, const char *text) {
    char *name = qc_substring(arena, text, strnlen(text, LONGEST_NAME));
    for (char *next = name; *next; next++)
        if (!isascii(*next) || !(next == name ? isalpha(*next) : isalnum(*next)))
            *next = '_';
    return name;
}

static bool check_options(qc_arena *arena, qc_library_options *options, qc_diagnostics *diagnostics) {
    if (!options->name)
        options->name = as_identifier(arena, qc_format(arena, "qcode_%s", options->isa->name));
    if (!*options->name || !qc_equal(options->name, as_identifier(arena, options->name)))
        return qc_error(diagnostics, "the name '%s' is not a C identifier of at most %d characters",
                        options->name, LONGEST_NAME);
    if (options->lanes && !qc_isa_require_wave(options->isa, options->lanes, diagnostics))
        return false;
    if (!*options->folder)
        return qc_error(diagnostics, "the output folder's name is empty");
    return qc_check_cpu(options->cpu, diagnostics) && check_tools(arena, diagnostics);
}

bool qc_build_library(qc_arena *arena, const qc_library_options *options, qc_built_library *built,
                      qc_diagnostics *diagnostics) {
    build self = {.plan = {.arena = arena, .options = *options}, .diagnostics = diagnostics};
    *built = (qc_built_library){0};
    bool good = check_options(arena, &self.plan.options, diagnostics) &&
                qc_make_plan(&self.plan, diagnostics) && build_in_staging(&self, built);
    built->no_decoder = self.plan.no_decoder;
    json_decref(self.plan.manifest);
    return good;
}
