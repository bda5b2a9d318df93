/* The public API's modules: from a file's bytes to an image, its ISA and its kernels. */
#include <string.h>

#include "api/gpu.h"
#include "asm/llvm/assemble.h"
#include "base/file.h"
#include "emu/loader/units.h"

static const qc_isa *open_isa(qc_module *module, const char *name) {
    return qc_session_isa(&module->gpu->session, name, module->options.corpus, &module->targets);
}

/* Reading the built-in ones takes longer than all else that a small module needs, so the GPU keeps them. */
qc_targets qc_gpu_targets(qc_gpu *gpu, qc_arena *arena) {
    if (gpu->options.corpus)
        return qc_targets_load(arena, gpu->options.corpus);
    if (gpu->targets.count == 0)
        gpu->targets = qc_targets_load(gpu->session.arena, NULL);
    return gpu->targets;
}

/* The option "isa", without a GPU's features. */
static const char *isa_name(qc_module *module) {
    return qc_split_target_id(module->arena, module->options.isa, &module->features);
}

static const void *assemble(qc_module *module, const char *name, char *bytes, size_t *size,
                            qc_diagnostics *diagnostics) {
    qc_arena *arena = module->arena;
    if (memchr(bytes, '\0', *size)) {
        qc_error_in(diagnostics, name, 0, "this is neither an ELF code object nor assembly text in UTF-8");
        return NULL;
    }
    const qc_target *target = module->isa ? qc_target_named(&module->targets, isa_name(module)) : NULL;
    if (module->isa && !target)
        target = module->isa->target;
    const qc_assembly_source source = {name,
                                       qc_bytes_to_text(bytes, *size, name, diagnostics),
                                       target ? target->name : NULL,
                                       module->options.lanes,
                                       module->gpu->may_fork,
                                       &module->targets};
    return qc_assemble(arena, &source, size, diagnostics);
}

static bool load_text(qc_module *module, const char *name, char *text, size_t size, uint64_t address,
                      qc_diagnostics *diagnostics) {
    const void *file = assemble(module, name, text, &size, diagnostics);
    qc_image *image = file ? qc_image_load(module->arena, name, file, size, address, diagnostics) : NULL;
    if (!image)
        return false;
    /* The assembler ends its object with metadata of its own, which lists no kernel. */
    if (image->metadata.count)
        image->metadata.count--;
    QC_PUSH(module->arena, &module->units, image);
    return true;
}

/* Opens the ISA of the code, or checks the one that was asked for. */
static bool settle_isa(qc_module *module, const char *name, qc_diagnostics *diagnostics) {
    unsigned machine = module->units.items[0]->machine;
    const qc_target *target = qc_target_of_machine(&module->targets, machine);
    if (!target)
        return module->isa ||
               qc_error_in(
                   diagnostics, name, 0,
                   "its GPU, machine 0x%x, is not one that qcode knows: say what it is like with --isa",
                   machine);
    if (!qc_target_require_isa(target, name, diagnostics))
        return false;
    if (!module->isa)
        module->isa = open_isa(module, target->name);
    if (!module->isa)
        return false;
    return qc_isa_require_target(module->isa, target, name, diagnostics);
}

typedef struct {
    qc_gpu *gpu;
    const char *name;
    const void *bytes;
    uint64_t size;
    bool raw;
    uint64_t address; /* of the caller's choice, or 0 */
} load_request;

static bool fill_module(qc_module *module, const load_request *request, qc_diagnostics *diagnostics) {
    const char *name = qc_string(module->arena, request->name ? request->name : "code");
    uint64_t size = request->size;
    bool is_compiled = !request->raw && qc_compiled_format_of(request->bytes, size) != QC_NOT_COMPILED;
    size_t limit = is_compiled ? QC_LARGEST_COMPILED_FILE : QC_LARGEST_FILE;
    if (size == 0 || size > limit)
        return qc_error_in(diagnostics, name, 0, "the code is empty, or over the limit of %zu MiB",
                           limit >> 20);
    if (request->address % 4096)
        return qc_error_in(diagnostics, name, 0, "its address must be a multiple of 4096");
    module->is_placed = request->address != 0;
    uint64_t address = module->is_placed ? request->address : QC_IMAGE_ADDRESS;
    module->targets = qc_gpu_targets(module->gpu, module->arena);
    module->isa = module->options.isa ? open_isa(module, isa_name(module)) : NULL;
    if (module->options.isa && !module->isa)
        return false;
    if (is_compiled) {
        const qc_unit_request units = {
            name,    request->bytes,   size, &module->targets, module->options.isa, module->isa,
            address, module->is_placed};
        module->units = qc_load_units(module->arena, &units, diagnostics);
        return module->units.count && settle_isa(module, name, diagnostics);
    }
    void *copy = memcpy(qc_allocate(module->arena, size + 1, 1), request->bytes, size);
    if (!request->raw)
        return load_text(module, name, copy, size, address, diagnostics) &&
               settle_isa(module, name, diagnostics);
    const qc_image image = {
        .path = name, .address = (uintptr_t)request->bytes, .bytes = copy, .size = size, .code = {0, size}};
    QC_PUSH(module->arena, &module->units, qc_copy(module->arena, &image, sizeof image));
    return module->isa || qc_error_in(diagnostics, name, 0, "raw code needs the option 'isa'");
}

/* Puts the new module first in the GPU's list. */
static bool add_module(qc_session *session, void *context, qc_diagnostics *diagnostics) {
    (void)session;
    const load_request *request = context;
    qc_gpu *gpu = request->gpu;
    qc_arena *arena = qc_arena_new();
    qc_module *module = QC_NEW(arena, qc_module);
    *module = (qc_module){.arena = arena,
                          .gpu = gpu,
                          .next = gpu->modules,
                          .options = gpu->options,
                          .kernels = {.arena = arena},
                          .sightings = {.arena = arena}};
    if (module->options.tracks_fidelity && module->options.engine == &qc_region_engine)
        module->options.engine = &qc_tiered_engine; /* see emu/machine.h */
    if (!fill_module(module, request, diagnostics)) {
        qc_arena_free(arena);
        return false;
    }
    gpu->modules = module;
    return true;
}

static qc_module *load(load_request request) {
    qc_gpu *gpu = request.gpu;
    return gpu && qc_session_call(&gpu->session, add_module, &request) == QC_OK ? gpu->modules : NULL;
}

qc_module *qc_module_load(qc_gpu *gpu, const char *name, const void *bytes, uint64_t size) {
    return load((load_request){gpu, name, bytes, size, false, 0});
}

qc_module *qc_module_load_at(qc_gpu *gpu, const char *name, const void *bytes, uint64_t size,
                             uint64_t address) {
    return load((load_request){gpu, name, bytes, size, false, address});
}

qc_module *qc_module_load_raw(qc_gpu *gpu, const char *name, const void *code, uint64_t size) {
    return load((load_request){gpu, name, code, size, true, 0});
}

/* ---- Kernels ---- */

typedef struct {
    const qc_kernel_info *info;
    qc_kernel_summary summary;
} known_kernel;

unsigned qc_module_lanes(const qc_module *module, const qc_kernel_info *kernel) {
    if (kernel->has_descriptor)
        return qc_kernel_lanes(kernel);
    return module->options.lanes ? module->options.lanes : module->isa->features.narrowest_wave;
}

static const known_kernel *find_kernel(qc_module *module, const char *name, qc_diagnostics *diagnostics) {
    known_kernel *known = qc_map_get(&module->kernels, name ? name : "");
    if (known)
        return known;
    qc_arena *arena = qc_arena_new();
    const qc_kernel_info *info = qc_find_kernel_among(arena, &module->units, name, diagnostics);
    if (!info) {
        qc_arena_free(arena);
        return NULL;
    }
    known = QC_NEW(arena, known_kernel);
    known->info = info;
    known->summary = (qc_kernel_summary){.name = info->name,
                                         .parameters = info->explicit.items,
                                         .parameter_count = (uint32_t)info->explicit.count,
                                         .has_metadata = info->has_metadata,
                                         .lanes = qc_module_lanes(module, info),
                                         .lds_size = info->descriptor.lds_size,
                                         .scratch_size = info->descriptor.scratch_size,
                                         .kernarg_size = info->descriptor.kernarg_size};
    qc_map_put(&module->kernels, name ? qc_string(arena, name) : "", known);
    qc_arena_adopt(module->arena, arena);
    return known;
}

const qc_kernel_info *qc_module_find(qc_module *module, const char *name, qc_diagnostics *diagnostics) {
    const known_kernel *known = find_kernel(module, name, diagnostics);
    return known ? known->info : NULL;
}

typedef struct {
    qc_module *module;
    const char *name;
    const known_kernel *found;
} kernel_request;

static bool summarise_kernel(qc_session *session, void *context, qc_diagnostics *diagnostics) {
    (void)session;
    kernel_request *request = context;
    request->found = find_kernel(request->module, request->name, diagnostics);
    return request->found != NULL;
}

const qc_kernel_summary *qc_module_kernel(qc_module *module, const char *name) {
    if (!module)
        return NULL;
    kernel_request request = {module, name, NULL};
    qc_result result = qc_session_call(&module->gpu->session, summarise_kernel, &request);
    return result == QC_OK ? &request.found->summary : NULL;
}
