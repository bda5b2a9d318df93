/* LLVM's C API has no assembler as such, so the text becomes the inline assembly of an empty module. The GPU
 * and the wave size must be known before that, and are looked up in the text's own directives.
 *
 * Some texts make LLVM abort, or take any amount of time or memory, so it always runs in a worker process. */
#include "asm/llvm/assemble.h"

#include <limits.h>
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <string.h>

#include "asm/includes.h"
#include "asm/llvm/start.h"
#include "asm/text.h"
#include "base/command.h"
#include "base/compiled.h"
#include "base/number.h"
#include "base/pool.h"

static const char triple[] = "amdgcn-amd-amdhsa";

enum { MOST_SECONDS = 60, MOST_MEMORY = 1 << 30, MOST_ERRORS = 4096 /* bytes */ };

typedef struct {
    const char *text, *gpu, *features;
} job;

static void collect_error(LLVMDiagnosticInfoRef info, void *context) {
    qc_text *errors = context;
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError || errors->length > MOST_ERRORS)
        return;
    char *description = LLVMGetDiagInfoDescription(info);
    qc_text_add_bytes(errors, description, strlen(description) + 1);
    LLVMDisposeMessage(description);
}

/* LLVM writes "<inline asm>:LINE:COLUMN: message", then the line and a caret; or "<unknown>:0: message". */
static void report_error(const char *path, const char *description, qc_diagnostics *diagnostics) {
    const char *place = *description == '<' ? strstr(description, ">:") : NULL;
    const char *digits = place ? place + 2 : "";
    unsigned line;
    if (!qc_take_decimal(&digits, INT_MAX, &line))
        line = 0;
    const char *message = place ? place + strspn(place, ">:0123456789 ") : description;
    qc_error_in(diagnostics, path, line, "%.*s", (int)strlen(message) - qc_ends_with(message, "\n"), message);
}

/* Turns the features of a target such as gfx950:sramecc+:xnack- into LLVM's. */
static void add_target_features(const qc_strings *target, qc_text *features) {
    for (size_t i = 1; i < target->count; i++) {
        const char *part = target->items[i];
        if (qc_starts_with(part, "xnack") || qc_starts_with(part, "sramecc"))
            qc_text_format(features, "%c%s,", qc_ends_with(part, "-") ? '-' : '+',
                           *part == 'x' ? "xnack" : "sramecc");
    }
}

/* Writes the object, or else each error with its NUL. */
static void emit(void *given, size_t item, qc_text *out) {
    (void)item;
    const job *work = given;
    qc_start_llvm(QC_LLVM_GPU);
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(LLVMGetTargetFromName("amdgcn"), triple, work->gpu, work->features,
                                LLVMCodeGenLevelNone, LLVMRelocPIC, LLVMCodeModelDefault);
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, collect_error, out);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
    LLVMSetTarget(module, triple);
    LLVMSetModuleInlineAsm2(module, work->text, strlen(work->text));
    char *error = NULL;
    LLVMMemoryBufferRef buffer = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &error, &buffer))
        qc_text_add_bytes(out, error, strlen(error) + 1);
    else if (out->length == 0)
        qc_text_add_bytes(out, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMessage(error);
    LLVMDisposeMemoryBuffer(buffer);
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
    LLVMDisposeTargetMachine(machine);
}

static qc_pool_result run_job(qc_arena *arena, job *work) {
    const qc_pool pool = {
        .jobs = 1, .milliseconds = MOST_SECONDS * 1000, .memory = MOST_MEMORY, .work = emit, .context = work};
    return *qc_pool_run(arena, &pool, 1);
}

static size_t count_errors(qc_pool_result result) {
    size_t count = 0;
    if (result.status != QC_POOL_DONE || qc_is_elf(result.bytes, result.length))
        return 0;
    for (size_t at = 0; at < result.length; at += strlen(result.bytes + at) + 1)
        count++;
    return count;
}

/* A 16-bit operand is written either as a half, such as v3.l, or as a whole register, and which of these LLVM
 * takes depends on the GPU. Text that fails is tried in each style, and the attempt with fewest errors
 * counts. */
static qc_pool_result run_in_any_style(qc_arena *arena, job work) {
    static const char *const styles[] = {"+real-true16", "-real-true16"};
    const char *features = work.features;
    qc_pool_result best = run_job(arena, &work);
    for (size_t i = 0; i < QC_COUNT(styles) && count_errors(best); i++) {
        work.features = qc_format(arena, "%s,%s", styles[i], features);
        qc_pool_result result = run_job(arena, &work);
        if (result.status == QC_POOL_DONE && count_errors(result) < count_errors(best))
            best = result;
    }
    return best;
}

/* ---- For the library, which must not fork its host ---- */

/* The program writes this, and then the result's bytes, or else its reason. */
typedef struct {
    uint64_t status, length;
} answer;

void qc_answer_assembly(const char *text, const char *gpu, const char *features, qc_text *out) {
    qc_pool_result result = run_in_any_style(out->arena, (job){text, gpu, features});
    bool is_done = result.status == QC_POOL_DONE;
    const answer head = {result.status, is_done ? result.length : strlen(result.reason)};
    qc_text_add_bytes(out, &head, sizeof head);
    qc_text_add_bytes(out, is_done ? result.bytes : result.reason, head.length);
}

static bool ask_program(qc_arena *arena, job work, qc_pool_result *result, qc_diagnostics *diagnostics) {
    const char *const words[] = {QC_ASSEMBLE_COMMAND, "--", work.gpu, work.features, NULL};
    qc_command_output said;
    if (!qc_run_program(arena, words, work.text, strlen(work.text), NULL, &said, diagnostics))
        return false;
    answer head = {0};
    if (said.output.length >= sizeof head)
        memcpy(&head, said.output.bytes, sizeof head);
    bool is_whole = said.output.length == sizeof head + head.length;
    const char *rest = is_whole ? said.output.bytes + sizeof head : "the qcode program gave no answer";
    if (is_whole && head.status == QC_POOL_DONE) {
        *result = (qc_pool_result){.status = QC_POOL_DONE, .bytes = rest, .length = head.length};
        return true;
    }
    /* LLVM's last words name the cause. */
    const char *errors = qc_text_string(&said.errors);
    if (*errors)
        rest = qc_format(arena, "%s (%.*s)", rest, (int)strcspn(errors, "\n"), errors);
    *result = (qc_pool_result){.status = QC_POOL_CRASHED, .reason = rest};
    return true;
}

/* ---- Text for the C preprocessor, which the assembler would take for comments ---- */

static bool is_one_of(const char *word, size_t length, const char *const *words) {
    for (; *words; words++)
        if (strlen(*words) == length && strncmp(word, *words, length) == 0)
            return true;
    return false;
}

/* With a space after the #, a line such as "# if v0 is zero" may be a comment. It counts only in a file named
 * .S. Other files give themselves away by their "# endif". */
static bool is_for_preprocessor(const char *line, bool named_so) {
    static const char *const words[] = {"if",     "ifdef", "ifndef",  "elif",  "else", "endif",
                                        "define", "undef", "include", "error", NULL};
    line += strspn(line, " \t");
    if (*line != '#')
        return false;
    const char *word = line + 1 + strspn(line + 1, " \t");
    size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyz_");
    if (!is_one_of(word, length, words))
        return false;
    const char *rest = word + length + strspn(word + length, " \t");
    bool names_file = qc_starts_with(word, "include") && (*rest == '"' || *rest == '<');
    return named_so || word == line + 1 || names_file || qc_starts_with(word, "endif");
}

static bool check_file(const char *path, const char *text, qc_diagnostics *diagnostics) {
    bool named_so = qc_ends_with(path, ".S");
    unsigned number = 1;
    for (const char *line = text; *line; number++) {
        if (is_for_preprocessor(line, named_so))
            return qc_error_in(diagnostics, path, number,
                               "this line is for the C preprocessor, which qcode does not run. Run it first, "
                               "with clang -E -x assembler-with-cpp, or start a comment with ;");
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    return true;
}

static bool check_not_for_preprocessor(qc_arena *arena, const qc_assembly_source *source,
                                       qc_diagnostics *diagnostics) {
    if (!check_file(source->path, source->text, diagnostics))
        return false;
    qc_included_files included = qc_assembly_includes(arena, source->text);
    for (size_t i = 0; i < included.count; i++)
        if (included.items[i].text &&
            !check_file(included.items[i].path, included.items[i].text, diagnostics))
            return false;
    return true;
}

/* ---- The target ---- */

static bool choose_target(qc_arena *arena, const qc_assembly_source *source, job *work,
                          qc_diagnostics *diagnostics) {
    qc_text features = {.arena = arena};
    qc_strings stated = qc_assembly_target_id(arena, source->text);
    add_target_features(&stated, &features);
    const char *gpu = stated.count ? stated.items[0] : source->target;
    if (!gpu)
        return qc_error_in(diagnostics, source->path, 0,
                           "the file has no .amdgcn_target: name its ISA with --isa");
    const qc_target *target = qc_target_named(source->known, gpu);
    if (!target)
        return qc_error_in(diagnostics, source->path, 0, "the target %s is not one that qcode knows", gpu);
    if (!qc_target_require_isa(target, source->path, diagnostics))
        return false;
    const char *beyond = qc_target_beyond_llvm(arena, target);
    if (beyond)
        return qc_error_in(diagnostics, source->path, 0, "%s; a code object works with either", beyond);
    const char *wave32 = qc_assembly_directive(arena, source->text, ".amdhsa_wavefront_size32");
    uint64_t is_wave32;
    if (!wave32 || !qc_read_whole_number(wave32, 0, 1, &is_wave32))
        is_wave32 = source->lanes != 64;
    if (!is_wave32)
        qc_text_add(&features, "+wavefrontsize64");
    *work = (job){source->text, qc_lower_case(arena, gpu), qc_text_string(&features)};
    return true;
}

const void *qc_assemble(qc_arena *arena, const qc_assembly_source *source, size_t *size,
                        qc_diagnostics *diagnostics) {
    job work = {"", "", ""};
    if (!check_not_for_preprocessor(arena, source, diagnostics) ||
        !choose_target(arena, source, &work, diagnostics))
        return NULL;
    qc_pool_result result;
    if (source->forks)
        result = run_in_any_style(arena, work);
    else if (!ask_program(arena, work, &result, diagnostics))
        return NULL;
    if (result.status != QC_POOL_DONE) {
        qc_error_in(diagnostics, source->path, 0,
                    "LLVM's assembler, given %d s and %d MiB, did not finish: %s", MOST_SECONDS,
                    MOST_MEMORY >> 20, result.reason);
        return NULL;
    }
    *size = result.length;
    if (qc_is_elf(result.bytes, result.length))
        return result.bytes;
    for (size_t at = 0; at < result.length; at += strlen(result.bytes + at) + 1)
        report_error(source->path, result.bytes + at, diagnostics);
    return NULL;
}
