/* The public API's modules: from a file's bytes to an image and its ISA, and from a launch to a dispatch. The
 * GPU keeps each ISA and machine that it has opened, so a second module finds its instructions compiled. */
#include <string.h>

#include "base/file.h"
#include "emu/assemble.h"
#include "emu/gpu.h"
#include "emu/grid.h"
#include "isa/target.h"

/* ---- Loading ---- */

/* `name` is an ISA's or a GPU's. */
static const qc_isa *open_isa(qc_module *module, const char *name) {
    qc_gpu *gpu = module->gpu;
    const qc_gpu_target *target = qc_target_named(&module->targets, name);
    if (target && !qc_target_require_isa(target, NULL, &gpu->diagnostics))
        return NULL;
    const char *corpus = module->options.corpus;
    name = target ? target->isa : name;
    const char *key = qc_format(module->arena, "%s\n%s", name, corpus ? corpus : "");
    const qc_isa *isa = qc_map_get(&gpu->isas, key);
    if (isa)
        return isa;
    isa = qc_isa_open(gpu->arena, name, corpus, &gpu->diagnostics);
    if (isa)
        qc_map_put(&gpu->isas, qc_string(gpu->arena, key), isa);
    else if (target)
        qc_error(&gpu->diagnostics, "code for %s needs the ISA %s", target->name, target->isa);
    return isa;
}

static const void *assemble(qc_module *module, const char *name, char *bytes, size_t *size) {
    qc_arena *arena = module->arena;
    qc_diagnostics *diagnostics = &module->gpu->diagnostics;
    if (memchr(bytes, '\0', *size)) {
        qc_error_in(diagnostics, name, 0, "this is neither an ELF code object nor assembly text in UTF-8");
        return NULL;
    }
    const qc_gpu_target *target = module->isa ? qc_target_named(&module->targets, module->options.isa) : NULL;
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

static bool load_file(qc_module *module, const char *name, char *bytes, size_t size) {
    qc_diagnostics *diagnostics = &module->gpu->diagnostics;
    const void *file = qc_is_elf(bytes, size) ? bytes : assemble(module, name, bytes, &size);
    module->image =
        file ? qc_image_load(module->arena, name, file, size, QC_IMAGE_ADDRESS, diagnostics) : NULL;
    if (!module->image)
        return false;
    const qc_gpu_target *target = qc_target_of_machine(&module->targets, module->image->machine);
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
    if (!module->isa)
        return false;
    return qc_isa_has_target(module->isa, target) ||
           qc_error_in(diagnostics, name, 0, "the code is for %s (%s), not for %s", target->name, target->isa,
                       module->isa->manual->like);
}

static bool load_raw(qc_module *module, const char *name, uint64_t address, void *bytes, size_t size) {
    qc_image image = {.path = name, .address = address, .bytes = bytes, .size = size, .code = {0, size}};
    module->image = qc_copy(module->arena, &image, sizeof image);
    return module->isa || qc_error_in(&module->gpu->diagnostics, name, 0, "raw code needs the option 'isa'");
}

static bool fill_module(qc_module *module, const char *name, const void *bytes, uint64_t size, bool raw) {
    if (size == 0 || size > QC_LARGEST_FILE)
        return qc_error_in(&module->gpu->diagnostics, name, 0,
                           "the code is empty, or over the limit of %d MiB", QC_LARGEST_FILE >> 20);
    module->targets = qc_targets_load(module->arena, module->options.corpus);
    module->isa = module->options.isa ? open_isa(module, module->options.isa) : NULL;
    if (module->options.isa && !module->isa)
        return false;
    char *copy = memcpy(qc_allocate(module->arena, size + 1, 1), bytes, size);
    return raw ? load_raw(module, name, (uintptr_t)bytes, copy, size) : load_file(module, name, copy, size);
}

static qc_module *load(qc_gpu *gpu, const char *name, const void *bytes, uint64_t size, bool raw) {
    qc_gpu_begin(gpu);
    qc_arena *arena = qc_arena_new();
    qc_module *module = QC_NEW(arena, qc_module);
    *module = (qc_module){.arena = arena,
                          .gpu = gpu,
                          .next = gpu->modules,
                          .options = gpu->options,
                          .kernels = {.arena = arena}};
    if (qc_gpu_end(gpu, fill_module(module, qc_string(arena, name ? name : "code"), bytes, size, raw)) ==
        QC_OK)
        return gpu->modules = module;
    qc_arena_free(arena);
    return NULL;
}

qc_module *qc_module_load(qc_gpu *gpu, const char *name, const void *bytes, uint64_t size) {
    return load(gpu, name, bytes, size, false);
}

qc_module *qc_module_load_raw(qc_gpu *gpu, const char *name, const void *code, uint64_t size) {
    return load(gpu, name, code, size, true);
}

void qc_module_free(qc_module *module) {
    if (!module)
        return;
    qc_module **link = &module->gpu->modules;
    while (*link != module)
        link = &(*link)->next;
    *link = module->next;
    qc_code_free(module->codes[0]);
    qc_code_free(module->codes[1]);
    qc_arena_free(module->arena);
}

/* ---- Launching ---- */

static const qc_kernel_info *find_kernel(qc_module *module, const char *name) {
    const qc_kernel_info *kernel = qc_map_get(&module->kernels, name ? name : "");
    if (kernel)
        return kernel;
    kernel = qc_find_kernel(module->arena, module->image, name, &module->gpu->diagnostics);
    if (kernel)
        qc_map_put(&module->kernels, name ? qc_string(module->arena, name) : "", kernel);
    return kernel;
}

static qc_machine *find_machine(qc_module *module, unsigned lanes) {
    qc_gpu *gpu = module->gpu;
    const qc_module_options *options = &module->options;
    const char *key = qc_format(module->arena, "%p %u %u %s", (const void *)module->isa, lanes,
                                options->reading, options->cpu ? options->cpu : "");
    qc_machine *machine = qc_map_get(&gpu->machines, key);
    if (machine)
        return machine;
    machine = qc_machine_new(module->isa, lanes, options->reading, options->cpu, &gpu->diagnostics);
    if (machine)
        qc_map_put(&gpu->machines, qc_string(gpu->arena, key), machine);
    return machine;
}

static qc_code *find_code(qc_module *module, const qc_kernel_info *kernel) {
    unsigned asked = module->options.lanes, narrowest = module->isa->has_wave32 ? 32 : 64;
    unsigned lanes = kernel->has_descriptor ? qc_kernel_lanes(kernel) : asked ? asked : narrowest;
    qc_code **code = &module->codes[lanes / 64];
    qc_machine *machine = *code ? NULL : find_machine(module, lanes);
    if (machine)
        *code = qc_code_new(machine, module->image);
    return *code;
}

bool qc_module_dispatch(qc_module *module, qc_arena *arena, const qc_launch *launch, qc_dispatch *dispatch) {
    qc_gpu *gpu = module->gpu;
    *dispatch = (qc_dispatch){.image = module->image,
                              .kernel = find_kernel(module, launch->kernel),
                              .ranges = &gpu->ranges,
                              .engine = gpu->observer ? &qc_reference_engine : module->options.engine,
                              .observer = gpu->observer,
                              .most_steps = gpu->most_steps};
    dispatch->code = dispatch->kernel ? find_code(module, dispatch->kernel) : NULL;
    return dispatch->code && qc_plan_dispatch(arena, dispatch, launch, &gpu->diagnostics);
}

qc_result qc_module_launch(qc_module *module, const qc_launch *launch) {
    qc_gpu *gpu = module->gpu;
    qc_arena *arena = qc_gpu_begin(gpu)->arena;
    qc_dispatch dispatch;
    bool accepted = qc_module_dispatch(module, arena, launch, &dispatch);
    if (accepted)
        gpu->fault = qc_run_grid(arena, &dispatch, gpu->jobs);
    return qc_gpu_end(gpu, accepted);
}
