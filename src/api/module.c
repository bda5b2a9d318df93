/* The public API's modules: from a file's bytes to an image, its ISA and its kernels. */
#include <string.h>

#include "api/gpu.h"
#include "asm/llvm/assemble.h"
#include "base/file.h"

static const qc_isa *open_isa(qc_module *module, const char *name) {
    return qc_session_isa(&module->gpu->session, name, module->options.corpus, &module->targets);
}

/* Reading the built-in ones takes longer than all else that a small module needs, so the GPU keeps them. */
static qc_targets targets_of(const qc_module *module) {
    qc_gpu *gpu = module->gpu;
    if (module->options.corpus)
        return qc_targets_load(module->arena, module->options.corpus);
    if (gpu->targets.count == 0)
        gpu->targets = qc_targets_load(gpu->session.arena, NULL);
    return gpu->targets;
}

static const void *assemble(qc_module *module, const char *name, char *bytes, size_t *size,
                            qc_diagnostics *diagnostics) {
    qc_arena *arena = module->arena;
    if (memchr(bytes, '\0', *size)) {
        qc_error_in(diagnostics, name, 0, "this is neither an ELF code object nor assembly text in UTF-8");
        return NULL;
    }
    const qc_target *target = module->isa ? qc_target_named(&module->targets, module->options.isa) : NULL;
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

static bool load_file(qc_module *module, const char *name, char *bytes, size_t size,
                      qc_diagnostics *diagnostics) {
    const void *file = qc_is_elf(bytes, size) ? bytes : assemble(module, name, bytes, &size, diagnostics);
    qc_image *image =
        file ? qc_image_load(module->arena, name, file, size, QC_IMAGE_ADDRESS, diagnostics) : NULL;
    if (!image)
        return false;
    /* The assembler ends its object with metadata of its own, which lists no kernel. */
    if (file != bytes && image->metadata.count)
        image->metadata.count--;
    module->image = image;
    const qc_target *target = qc_target_of_machine(&module->targets, module->image->machine);
    if (!target)
        return module->isa ||
               qc_error_in(
                   diagnostics, name, 0,
                   "its GPU, machine 0x%x, is not one that qcode knows: say what it is like with --isa",
                   module->image->machine);
    if (!qc_target_require_isa(target, name, diagnostics))
        return false;
    if (!module->isa)
        module->isa = open_isa(module, target->name);
    if (module->isa && image->ecc_off)
        module->isa = qc_session_without_ecc(&module->gpu->session, module->isa);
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
} load_request;

static bool fill_module(qc_module *module, const load_request *request, qc_diagnostics *diagnostics) {
    const char *name = qc_string(module->arena, request->name ? request->name : "code");
    uint64_t size = request->size;
    if (size == 0 || size > QC_LARGEST_FILE)
        return qc_error_in(diagnostics, name, 0, "the code is empty, or over the limit of %d MiB",
                           QC_LARGEST_FILE >> 20);
    module->targets = targets_of(module);
    module->isa = module->options.isa ? open_isa(module, module->options.isa) : NULL;
    if (module->options.isa && !module->isa)
        return false;
    void *copy = memcpy(qc_allocate(module->arena, size + 1, 1), request->bytes, size);
    if (!request->raw)
        return load_file(module, name, copy, size, diagnostics);
    const qc_image image = {
        .path = name, .address = (uintptr_t)request->bytes, .bytes = copy, .size = size, .code = {0, size}};
    module->image = qc_copy(module->arena, &image, sizeof image);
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
                          .kernels = {.arena = arena}};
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
    return load((load_request){gpu, name, bytes, size, false});
}

qc_module *qc_module_load_raw(qc_gpu *gpu, const char *name, const void *code, uint64_t size) {
    return load((load_request){gpu, name, code, size, true});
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
    const qc_kernel_info *info = qc_find_kernel(arena, module->image, name, diagnostics);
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
