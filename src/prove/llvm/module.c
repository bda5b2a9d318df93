#include "prove/llvm/module.h"

#include <limits.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/TargetMachine.h>
#include <string.h>
#include <sys/wait.h>

#include "asm/llvm/start.h"
#include "base/budget.h"
#include "base/command.h"
#include "base/file.h"
#include "base/number.h"
#include "base/pool.h"
#include "prove/code/routine.h"
#include "prove/llvm/convention.h"
#include "prove/llvm/query.h"

static const char compute_triple[] = "amdgcn-amd-amdhsa", graphics_triple[] = "amdgcn-amd-amdpal";

enum { READER_MEMORY = 2000 << 20, LONGEST_MESSAGE = 400 };

/* ---- Reading ---- */

static bool is_bitcode(const char *bytes, size_t size) {
    return size >= 4 && (memcmp(bytes, "BC\xc0\xde", 4) == 0 || memcmp(bytes, "\xde\xc0\x17\x0b", 4) == 0);
}

static LLVMTargetDataRef amdgpu_layout(void) {
    qc_start_llvm(QC_LLVM_GPU);
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(LLVMGetTargetFromName("amdgcn"), compute_triple, "", "", LLVMCodeGenLevelNone,
                                LLVMRelocPIC, LLVMCodeModelDefault);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMDisposeTargetMachine(machine);
    return layout;
}

/* An access that states no alignment gets its type's while it is parsed, so text is given llc's layout first,
 * on its first line. Returns LLVM's message, or NULL. */
static const char *parse(qc_ll_module *self, qc_arena *arena) {
    qc_text input = {.arena = arena};
    if (!is_bitcode(self->bytes, self->size)) {
        char *layout = LLVMCopyStringRepOfTargetData(self->layout);
        qc_text_format(&input, "target datalayout = \"%s\" ", layout);
        LLVMDisposeMessage(layout);
    }
    qc_text_add_bytes(&input, self->bytes, self->size);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(input.bytes, input.length, "ir");
    char *message = NULL;
    bool failed = LLVMParseIRInContext(self->context, buffer, &self->module, &message) ||
                  LLVMVerifyModule(self->module, LLVMReturnStatusAction, &message);
    const char *error = failed ? qc_string(arena, message) : NULL;
    LLVMDisposeMessage(message);
    return error;
}

static void try_parsing(void *module, size_t item, qc_text *out) {
    (void)item;
    const char *error = parse(module, out->arena);
    if (error)
        qc_text_format(out, "%.*s ", LONGEST_MESSAGE, error);
}

/* The parser writes "ir:LINE:COLUMN: error: message", and the verifier a message and then the instruction. */
static bool report(const qc_ll_module *self, const char *message, qc_diagnostics *diagnostics) {
    const char *rest = message + (qc_starts_with(message, "ir:") ? strlen("ir:") : 0),
               *cause = strstr(message, "error: ");
    unsigned line;
    if (cause && qc_take_decimal(&rest, INT_MAX, &line))
        return qc_error_in(diagnostics, self->path, line, "%.*s", (int)strcspn(cause + 7, "\n"), cause + 7);
    size_t length = strlen(message);
    while (length && strchr(" \n", message[length - 1]))
        length--;
    return qc_error_in(diagnostics, self->path, 0, "this is not valid LLVM IR: %.*s", (int)length, message);
}

/* LLVM's parser recurses on brackets, without a limit of its own. */
static bool check_nesting(const qc_ll_module *self, qc_diagnostics *diagnostics) {
    unsigned depth = 0, line = 1;
    for (const char *at = self->bytes; *at; at++) {
        if (*at == ';' || *at == '"') {
            at += 1 + strcspn(at + 1, *at == ';' ? "\n" : "\"\n");
            if (!*at)
                break;
        }
        line += *at == '\n';
        depth += strchr("([{<", *at) != NULL;
        depth -= depth && strchr(")]}>", *at);
        if (depth > QC_MOST_IR_NESTING)
            return qc_error_in(diagnostics, self->path, line, "brackets are nested more than %d deep",
                               QC_MOST_IR_NESTING);
    }
    return true;
}

static void release(void *module) {
    const qc_ll_module *self = module;
    LLVMDisposeTargetData(self->layout);
    LLVMContextDispose(self->context);
}

static void ignore_diagnostic(LLVMDiagnosticInfoRef info, void *context) {
    (void)info;
    (void)context;
}

static bool read_bytes(qc_ll_module *self, const char *encoding, qc_diagnostics *diagnostics) {
    self->bytes = qc_read_large_file(self->arena, self->path, QC_LARGEST_IR, &self->size, diagnostics);
    if (!self->bytes || is_bitcode(self->bytes, self->size))
        return self->bytes != NULL;
    if (qc_is_elf(self->bytes, self->size))
        return qc_error_in(diagnostics, self->path, 0,
                           "this is machine code, not LLVM IR: give it to --code");
    self->bytes = qc_encoded_to_text(self->arena, self->bytes, self->size, encoding, self->path, diagnostics);
    if (!self->bytes)
        return false;
    self->size = strlen(self->bytes);
    return check_nesting(self, diagnostics);
}

const qc_ll_module *qc_ll_read(qc_arena *parent, const char *path, const char *encoding,
                               qc_diagnostics *diagnostics) {
    qc_arena *arena = qc_arena_new();
    qc_arena_adopt(parent, arena);
    qc_ll_module *self = QC_NEW(arena, qc_ll_module);
    *self = (qc_ll_module){arena, path, .context = LLVMContextCreate(), .layout = amdgpu_layout()};
    qc_arena_on_free(arena, release, self);
    LLVMContextSetDiagnosticHandler(self->context, ignore_diagnostic, NULL);
    if (!read_bytes(self, encoding, diagnostics))
        return NULL;
    const qc_pool pool = {.jobs = 1,
                          .milliseconds = QC_READER_SECONDS * 1000,
                          .memory = READER_MEMORY,
                          .work = try_parsing,
                          .context = self};
    const qc_pool_result *trial = qc_pool_run(arena, &pool, 1);
    if (trial->status != QC_POOL_DONE) {
        qc_error_in(diagnostics, path, 0, "LLVM's reader, given %d s and %d MiB, did not finish: %s",
                    QC_READER_SECONDS, READER_MEMORY >> 20, trial->reason);
        return NULL;
    }
    const char *error = trial->length ? trial->bytes : parse(self, arena);
    if (error) {
        report(self, error, diagnostics);
        return NULL;
    }
    const char *triple = LLVMGetTarget(self->module);
    if (*triple && !qc_starts_with(triple, "amdgcn")) {
        qc_error_in(diagnostics, path, 0, "the IR is for %s, not for amdgcn", triple);
        return NULL;
    }
    return self;
}

const char *qc_ll_stated_gpu(const qc_ll_module *module) {
    const char *gpu = NULL;
    for (LLVMValueRef each = LLVMGetFirstFunction(module->module); each && !gpu;
         each = LLVMGetNextFunction(each))
        gpu = qc_ll_string_attribute(module->arena, each, "target-cpu");
    return gpu;
}

/* ---- Compiling ---- */

static bool is_graphics(LLVMValueRef function) {
    qc_ll_convention convention = qc_ll_convention_of(function);
    return convention == QC_LL_SHADER || convention == QC_LL_GRAPHICS_FUNCTION;
}

/* One run of llc. */
typedef struct {
    const qc_ll_module *module;
    const qc_llc *llc;
    const char *triple; /* or NULL for the stated one */
} run;

static bool is_wanted(const run *self, LLVMValueRef function) {
    if (self->llc->function)
        return qc_equal(qc_ll_name(function), self->llc->function);
    if (self->triple == compute_triple)
        return !is_graphics(function);
    return !self->triple || qc_ll_convention_of(function) != QC_LL_KERNEL;
}

static bool may_be_dropped(const run *self, LLVMValueRef function) {
    return !LLVMIsDeclaration(function) && !LLVMGetFirstUse(function) && !is_wanted(self, function);
}

/* The file as it is, or else without the functions that are not wanted and that nothing uses. */
static const char *input_for(const run *self, size_t *size) {
    const qc_ll_module *module = self->module;
    bool drops_some = false;
    for (LLVMValueRef each = LLVMGetFirstFunction(module->module); each; each = LLVMGetNextFunction(each))
        drops_some |= may_be_dropped(self, each);
    *size = module->size;
    if (!drops_some)
        return module->bytes;
    LLVMModuleRef copy = LLVMCloneModule(module->module);
    for (LLVMValueRef each = LLVMGetFirstFunction(copy), next; each; each = next) {
        next = LLVMGetNextFunction(each);
        if (may_be_dropped(self, each))
            LLVMDeleteFunction(each);
    }
    char *printed = LLVMPrintModuleToString(copy);
    const char *text = qc_string(module->arena, printed);
    LLVMDisposeMessage(printed);
    LLVMDisposeModule(copy);
    *size = strlen(text);
    return text;
}

static qc_strings command_for(const run *self) {
    qc_arena *arena = self->module->arena;
    qc_strings words = {0};
    QC_PUSH(arena, &words, self->llc->program ? self->llc->program : QC_LLVM_BIN "/llc");
    QC_PUSH(arena, &words, qc_format(arena, "-mcpu=%s", self->llc->gpu));
    if (self->triple)
        QC_PUSH(arena, &words, qc_format(arena, "-mtriple=%s", self->triple));
    for (size_t i = 0; i < self->llc->options.count; i++)
        QC_PUSH(arena, &words, self->llc->options.items[i]);
    /* A backtrace takes seconds to name its frames, and is not shown. */
    const char *const rest[] = {"-disable-symbolication", "-filetype=obj", "-o", "-", NULL};
    for (size_t i = 0; i < QC_COUNT(rest); i++)
        QC_PUSH(arena, &words, rest[i]);
    return words;
}

/* The first line that says what went wrong, and the last that says where. */
static const char *last_words(qc_arena *arena, const char *errors) {
    qc_strings lines = qc_split(arena, errors, "\n");
    const char *cause = "", *function = "";
    for (size_t i = lines.count; i-- > 0;) {
        const char *line = lines.items[i], *where = strstr(line, "Running pass");
        if (where && !*function)
            function = qc_format(arena, " (r%.*s)", LONGEST_MESSAGE, where + 1);
        bool is_noise =
            qc_starts_with(line, "PLEASE") || qc_starts_with(line, "Stack dump") || strstr(line, "warning: ");
        if (!is_noise && !strchr(" #0123456789", *line))
            cause = qc_format(arena, ": %.*s", LONGEST_MESSAGE, line);
    }
    return qc_format(arena, "%s%s", cause, function);
}

static int is_overdue(void *budget) {
    return qc_is_spent(*(const qc_budget *)budget);
}

static const qc_image *run_llc(const run *self, qc_diagnostics *diagnostics) {
    qc_arena *arena = self->module->arena;
    const char *path = self->module->path;
    size_t size;
    const char *input = input_for(self, &size);
    qc_strings command = command_for(self);
    qc_budget budget = qc_budget_of(QC_LLC_SECONDS * 1000, NULL);
    qc_interrupt limit = {.poll = is_overdue, .context = &budget};
    qc_interrupt_start(&limit);
    qc_command_output said;
    int error = qc_run_and_wait(arena, command.items, input, size, &limit, &said);
    if (error) {
        qc_error(diagnostics,
                 "cannot run %s: %s. Name an llc with --llc, or give the machine code with --code",
                 command.items[0], strerror(error));
    } else if (qc_is_cancelled(&limit)) {
        qc_error_in(diagnostics, path, 0, "llc did not finish in %d s", QC_LLC_SECONDS);
    } else if (WIFSIGNALED(said.status) || WEXITSTATUS(said.status) ||
               !qc_is_elf(said.output.bytes, said.output.length)) {
        qc_error_in(diagnostics, path, 0, "llc %s%s", WIFSIGNALED(said.status) ? "crashed" : "made no object",
                    last_words(arena, qc_text_string(&said.errors)));
    } else {
        return qc_image_load_unlinked(arena, path, said.output.bytes, said.output.length, QC_ROUTINE_ADDRESS,
                                      diagnostics);
    }
    return NULL;
}

bool qc_ll_compile(const qc_ll_module *module, const qc_llc *llc, qc_ll_code *code,
                   qc_diagnostics *diagnostics) {
    bool has_graphics = false, has_kernels = false;
    run each = {module, llc, NULL};
    for (LLVMValueRef function = LLVMGetFirstFunction(module->module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function) && is_wanted(&each, function)) {
            has_graphics |= is_graphics(function);
            has_kernels |= qc_ll_convention_of(function) == QC_LL_KERNEL;
        }
    if (!*LLVMGetTarget(module->module) && !qc_ll_option(&llc->options, "mtriple"))
        each.triple = has_graphics ? graphics_triple : compute_triple;
    code->compute = code->graphics = run_llc(&each, diagnostics);
    if (code->graphics && each.triple == graphics_triple && has_kernels) {
        each.triple = compute_triple;
        code->compute = run_llc(&each, diagnostics);
    }
    return code->compute != NULL;
}
