/* Finds each function's code, runs both sides on terms, and hands the question on. Each function is an item
 * of work in a process that can be killed. */
#include "prove/llvm/validate.h"

#include <string.h>
#include <time.h>

#include "base/pool.h"
#include "prove/compare.h"
#include "prove/llvm/judge.h"
#include "prove/llvm/query.h"

enum { GRACE_MILLISECONDS = 5000 };

typedef QC_LIST(LLVMValueRef) functions;

typedef struct {
    const qc_validate_options *options;
    functions functions;
    qc_machine *machines[2]; /* for 32 and for 64 lanes; NULL for a size that the ISA lacks */
} batch;

static functions wanted_functions(const qc_ll_module *module, const char *wanted) {
    functions found = {0};
    for (LLVMValueRef each = LLVMGetFirstFunction(module->module); each; each = LLVMGetNextFunction(each)) {
        bool has_code = !LLVMIsDeclaration(each) && LLVMGetLinkage(each) != LLVMAvailableExternallyLinkage;
        if (has_code && (!wanted || qc_equal(qc_ll_name(each), wanted)))
            QC_PUSH(module->arena, &found, each);
    }
    return found;
}

bool qc_ll_check_functions(const qc_ll_module *module, const char *wanted, qc_diagnostics *diagnostics) {
    if (wanted_functions(module, wanted).count)
        return true;
    return qc_error_in(diagnostics, module->path, 0, "the file defines no function%s%s", wanted ? " @" : "",
                       wanted ? wanted : "");
}

/* ---- The code of one function ---- */

static unsigned lanes_in(const char *features, unsigned otherwise) {
    if (features && (strstr(features, "+wavefrontsize64") || strstr(features, "-wavefrontsize32")))
        return 64;
    return features && strstr(features, "+wavefrontsize32") ? 32 : otherwise;
}

static unsigned lanes_of(const qc_validate_options *options, const qc_ll_entry *entry) {
    if (entry->kernel && entry->kernel->has_descriptor)
        return qc_kernel_lanes(entry->kernel);
    unsigned lanes = options->lanes ? options->lanes : options->isa->features.narrowest_wave;
    for (size_t i = 0; i < options->llc.options.count; i++)
        lanes = lanes_in(options->llc.options.items[i], lanes);
    return lanes_in(qc_ll_string_attribute(entry->arena, entry->function, "target-features"), lanes);
}

unsigned qc_ll_lanes_of_file(const qc_validate_options *options) {
    LLVMValueRef first = wanted_functions(options->module, options->llc.function).items[0];
    return lanes_of(options, &(qc_ll_entry){.arena = options->module->arena, .function = first});
}

/* Where a function's code lies in its image. Without a stated size, it runs up to the next function. */
static bool find_extent(const qc_validate_options *options, const qc_image *image, LLVMValueRef function,
                        qc_extent *extent) {
    const char *name = qc_ll_name(function);
    name += *name == '\1'; /* which only turns mangling off */
    const qc_symbol *found = NULL;
    for (size_t i = 0; i < image->symbols.count; i++)
        if (qc_equal(image->symbols.items[i].name, name) &&
            image->symbols.items[i].offset - image->code.offset < image->code.size)
            found = &image->symbols.items[i];
    if (!found)
        return false;
    *extent = (qc_extent){found->offset, image->code.offset + image->code.size - found->offset};
    if (found->size && found->size < extent->size)
        extent->size = found->size;
    for (size_t i = 0; !found->size && i < image->symbols.count; i++) {
        const qc_symbol *other = &image->symbols.items[i];
        if (other->offset > found->offset && other->offset - found->offset < extent->size &&
            LLVMGetNamedFunction(options->module->module, other->name))
            extent->size = other->offset - found->offset;
    }
    return true;
}

/* Whether a global access goes through the scratch resource in s[0:3], as the stack's do on older GPUs. */
static bool uses_scratch_resource(const qc_ll_entry *entry, const qc_routine *routine, qc_extent extent) {
    if (!qc_contains(&entry->isa->features.words, "scratch-resource"))
        return false;
    qc_decoded decoded;
    for (uint64_t offset = extent.offset; offset < extent.offset + extent.size; offset += decoded.size) {
        qc_decode(entry->machine->decoder, routine->bytes, routine->size, offset, &decoded);
        if (decoded.part_count && qc_equal(qc_part_entry(decoded.parts)->format, "MUBUF") &&
            decoded.parts->instruction.sbase.file == QC_FILE_SGPR)
            return true;
        if (!decoded.size)
            break;
    }
    return false;
}

static const char *other_gpu(const qc_validate_options *options, const qc_ll_entry *entry) {
    const char *name = qc_ll_string_attribute(entry->arena, entry->function, "target-cpu");
    const qc_target *target = name ? qc_target_named(options->targets, name) : NULL;
    return name && *name && !(target && target->isa && qc_isa_has_target(options->isa, target)) ? name : NULL;
}

/* Returns what is not covered, or NULL. */
static const char *locate(const batch *self, qc_ll_entry *entry, qc_routine *routine, qc_extent *extent) {
    const qc_validate_options *options = self->options;
    qc_ll_convention convention = qc_ll_convention_of(entry->function);
    const qc_image *image = convention == QC_LL_KERNEL || convention == QC_LL_FUNCTION
                                ? options->code.compute
                                : options->code.graphics;
    if (other_gpu(options, entry))
        return qc_format(entry->arena, "a function for %s in code for another ISA",
                         other_gpu(options, entry));
    if (!find_extent(options, image, entry->function, extent))
        return "a function that the code has no symbol for";
    if (convention == QC_LL_KERNEL) {
        qc_diagnostics ignored = {.arena = entry->arena};
        entry->kernel = qc_find_kernel(entry->arena, image, qc_ll_name(entry->function), &ignored);
        if (!entry->kernel)
            entry->kernel = QC_NEW(entry->arena, qc_kernel_info);
    }
    unsigned lanes = lanes_of(options, entry);
    /* A shader ends where its code does. Anything else may call other functions. */
    uint64_t end =
        convention == QC_LL_SHADER ? extent->offset + extent->size : image->code.offset + image->code.size;
    *routine = (qc_routine){
        .machine = self->machines[lanes == 64], .bytes = image->bytes, .size = end, .entry = extent->offset};
    entry->machine = routine->machine;
    return routine->machine ? NULL : qc_format(entry->arena, "waves of %u lanes on this GPU", lanes);
}

/* LLVM gives a pixel shader no register for an argument whose uses it has removed, which moves those after
 * it. */
static bool may_have_lost_an_argument(const qc_ll_entry *entry, const qc_ll_source *source) {
    if (LLVMGetFunctionCallConv(entry->function) != LLVMAMDGPUPSCallConv)
        return false;
    qc_term_list roots = {0};
    for (size_t i = 0; i < source->result.count; i++)
        QC_PUSH(entry->arena, &roots, source->result.items[i].bits);
    for (size_t i = 0; i < source->stores.count; i++) {
        QC_PUSH(entry->arena, &roots, source->stores.items[i].guard);
        QC_PUSH(entry->arena, &roots, source->stores.items[i].address);
        QC_PUSH(entry->arena, &roots, source->stores.items[i].value.bits);
    }
    qc_term_list used = qc_reachable(entry->arena, entry->terms, roots.items, roots.count);
    unsigned highest = 0, count = 0;
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(entry->terms, used.items[i]);
        if (node->operation != QC_INPUT || qc_input_location(node) != QC_AT_VGPR)
            continue;
        count++;
        highest = qc_input_word(node) > highest ? qc_input_word(node) : highest;
    }
    return count && count <= highest;
}

static qc_validation unsupported(const char *construct) {
    return (qc_validation){.kind = QC_UNSUPPORTED, .reason = construct};
}

static qc_validation validate_function(qc_arena *arena, const batch *self, LLVMValueRef function) {
    const qc_validate_options *options = self->options;
    qc_budget budget = qc_budget_of(options->milliseconds, NULL);
    qc_ll_entry entry = {.arena = arena,
                         .layout = options->module->layout,
                         .function = function,
                         .llc_options = &options->llc.options};
    qc_routine routine = {0};
    qc_extent extent = {0};
    const char *missing = locate(self, &entry, &routine, &extent);
    if (missing)
        return unsupported(missing);
    qc_ll_enter(&entry);
    if (entry.unsupported)
        return unsupported(entry.unsupported);
    const qc_ll_source source = qc_ll_lower(&entry);
    if (source.unsupported)
        return unsupported(source.unsupported);
    if (uses_scratch_resource(&entry, &routine, extent))
        return unsupported("code that reaches its stack through a buffer resource");
    routine.entry += entry.skipped_bytes;
    qc_sequence *end = qc_copy(arena, entry.start, sizeof *end);
    const qc_execution run =
        qc_execute(end, &routine, (qc_execute_options){.unroll = QC_LL_MOST_TURNS, .budget = budget});
    const qc_ll_question question = qc_ll_ask(&entry, &source, end, &run, budget);
    if (question.unsupported)
        return unsupported(question.unsupported);
    qc_validation verdict = qc_ll_judge(&(qc_ll_case){&entry, &source, &routine, &run, &question}, budget);
    if (verdict.kind == QC_DIFFERENT && may_have_lost_an_argument(&entry, &source))
        return (qc_validation){.kind = QC_UNKNOWN,
                               .reason = "the code differs, but LLVM may have left out an argument that the "
                                         "pixel shader does not need"};
    return verdict;
}

/* ---- Workers ---- */

static void work(void *context, size_t item, qc_text *out) {
    const batch *self = context;
    clock_t start = clock();
    qc_validation validation = validate_function(out->arena, self, self->functions.items[item]);
    validation.seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    qc_packer packer = qc_packer_to(out);
    qc_pack_validation(&packer, &validation);
}

static void show_progress(void *context, size_t item, const qc_pool_result *result, size_t ended) {
    (void)item;
    (void)result;
    const batch *self = context;
    if (self->options->progress)
        self->options->progress(self->options->context, ended, self->functions.count);
}

static qc_validations run_batch(qc_arena *arena, batch *self) {
    unsigned milliseconds = self->options->milliseconds;
    const qc_pool pool = {.jobs = self->options->jobs,
                          .milliseconds = milliseconds ? milliseconds + GRACE_MILLISECONDS : 0,
                          .memory = QC_WORKER_MEMORY,
                          .work = work,
                          .progress = show_progress,
                          .context = self};
    const qc_pool_result *results = qc_pool_run(arena, &pool, self->functions.count);
    qc_validations all = {0};
    for (size_t i = 0; i < self->functions.count; i++) {
        qc_validation validation = {.kind = QC_UNKNOWN, .reason = results[i].reason};
        if (results[i].status == QC_POOL_TIMED_OUT)
            validation.seconds = pool.milliseconds / 1000.0;
        if (results[i].status == QC_POOL_DONE) {
            qc_packer packer = qc_packer_from(arena, results[i].bytes, results[i].length);
            qc_pack_validation(&packer, &validation);
        }
        validation.function = qc_string(arena, qc_ll_name(self->functions.items[i]));
        QC_PUSH(arena, &all, validation);
    }
    return all;
}

qc_validations qc_validate(qc_arena *arena, const qc_validate_options *options, qc_diagnostics *diagnostics) {
    batch self = {.options = options, .functions = wanted_functions(options->module, options->llc.function)};
    bool is_ready = true;
    for (unsigned i = 0; i < QC_COUNT(self.machines) && is_ready; i++)
        if (qc_isa_has_wave(options->isa, 32U << i)) {
            self.machines[i] =
                qc_machine_new(options->isa, 32U << i, QC_READING_CORRECTED, NULL, diagnostics);
            is_ready = self.machines[i] != NULL;
        }
    qc_validations all = is_ready ? run_batch(arena, &self) : (qc_validations){0};
    for (unsigned i = 0; i < QC_COUNT(self.machines); i++)
        if (self.machines[i])
            qc_machine_free(self.machines[i]);
    return all;
}
