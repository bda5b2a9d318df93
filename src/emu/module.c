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
    qc_image *image =
        file ? qc_image_load(module->arena, name, file, size, QC_IMAGE_ADDRESS, diagnostics) : NULL;
    if (!image)
        return false;
    /* The assembler ends its object with metadata of its own, which lists no kernel. */
    if (file != bytes && image->metadata.count)
        image->metadata.count--;
    module->image = image;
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
    qc_register_counts registers = qc_kernel_registers(kernel, &module->isa->features);
    for (size_t i = 0; i < module->codes.count; i++) {
        qc_code *code = module->codes.items[i];
        if (code->machine->lanes == lanes && memcmp(&code->registers, &registers, sizeof registers) == 0)
            return code;
    }
    qc_machine *machine = find_machine(module, lanes);
    if (!machine)
        return NULL;
    qc_code *code = qc_code_new(machine, module->image, registers);
    QC_PUSH(module->arena, &module->codes, code);
    return code;
}

static bool plan(qc_module *module, qc_arena *arena, const qc_launch *launch, const uint32_t *grid,
                 qc_dispatch *dispatch) {
    qc_gpu *gpu = module->gpu;
    *dispatch = (qc_dispatch){.image = module->image,
                              .kernel = find_kernel(module, launch->kernel),
                              .ranges = &gpu->ranges,
                              .engine = module->options.engine,
                              .most_steps = gpu->most_steps,
                              .id = gpu->dispatch_count++};
    dispatch->code = dispatch->kernel ? find_code(module, dispatch->kernel) : NULL;
    return dispatch->code && qc_plan_dispatch(arena, dispatch, launch, grid, &gpu->diagnostics);
}

/* Runs init or fini kernels, each with one work-item. Returns false on a refusal or a fault. */
static bool run_each(qc_module *module, qc_strings kernels) {
    qc_arena *arena = module->gpu->diagnostics.arena;
    for (size_t i = 0; i < kernels.count; i++) {
        const qc_launch launch = {.kernel = kernels.items[i], .groups = {1, 1, 1}, .threads = {1, 1, 1}};
        qc_dispatch dispatch;
        if (!plan(module, arena, &launch, NULL, &dispatch))
            return false;
        module->gpu->fault = qc_run_grid(arena, &dispatch, 1);
        if (module->gpu->fault)
            return false;
    }
    return true;
}

static bool start(qc_module *module) {
    qc_diagnostics *diagnostics = &module->gpu->diagnostics;
    const qc_image *image = module->image;
    switch (module->stage) {
    case QC_MODULE_STARTED: return true;
    case QC_MODULE_BROKEN:
        return qc_error_in(diagnostics, image->path, 0, "its init kernel failed: load it again");
    case QC_MODULE_FINISHED:
        return qc_error_in(diagnostics, image->path, 0, "it has been finished: load it again");
    case QC_MODULE_LOADED: break;
    }
    module->stage = QC_MODULE_BROKEN;
    if (!run_each(module, qc_kernels_of_kind(diagnostics->arena, image, QC_KERNEL_INIT)))
        return false;
    module->stage = QC_MODULE_STARTED;
    module->fini_kernels = qc_kernels_of_kind(module->arena, image, QC_KERNEL_FINI);
    return true;
}

bool qc_module_dispatch(qc_module *module, qc_arena *arena, const qc_launch *launch, const uint32_t *grid,
                        qc_dispatch *dispatch) {
    qc_gpu *gpu = module->gpu;
    if (!plan(module, arena, launch, grid, dispatch))
        return false;
    if (dispatch->kernel->kind != QC_KERNEL_NORMAL)
        return qc_error(&gpu->diagnostics, "cannot launch '%s': an init or fini kernel runs by itself",
                        dispatch->kernel->name);
    dispatch->observer = gpu->observer;
    if (gpu->observer)
        dispatch->engine = &qc_reference_engine;
    return start(module);
}

qc_result qc_module_launch_grid(qc_module *module, const qc_launch *launch, const uint32_t grid[3]) {
    qc_gpu *gpu = module->gpu;
    qc_arena *arena = qc_gpu_begin(gpu)->arena;
    qc_dispatch dispatch;
    bool accepted = qc_module_dispatch(module, arena, launch, grid, &dispatch);
    if (accepted) {
        gpu->fault = qc_run_grid(arena, &dispatch, gpu->jobs);
        module->faulted = gpu->fault != NULL;
    }
    return qc_gpu_end(gpu, accepted);
}

qc_result qc_module_launch(qc_module *module, const qc_launch *launch) {
    return qc_module_launch_grid(module, launch, NULL);
}

/* ---- Unloading ---- */

qc_result qc_module_finish(qc_module *module) {
    qc_gpu_begin(module->gpu);
    qc_strings kernels = module->fini_kernels;
    module->fini_kernels = (qc_strings){0};
    module->stage = QC_MODULE_FINISHED;
    return qc_gpu_end(module->gpu, run_each(module, kernels));
}

/* Keeps the report of the last call that could fail. */
static void finish_quietly(qc_module *module) {
    qc_gpu *gpu = module->gpu;
    qc_diagnostics diagnostics = gpu->diagnostics;
    const char *error = gpu->error;
    const qc_fault *fault = gpu->fault;
    gpu->diagnostics = (qc_diagnostics){.arena = qc_arena_new()};
    qc_module_finish(module);
    qc_arena_free(gpu->diagnostics.arena);
    gpu->diagnostics = diagnostics;
    gpu->error = error;
    gpu->fault = fault;
}

void qc_module_free(qc_module *module) {
    if (!module)
        return;
    if (module->fini_kernels.count && !module->faulted)
        finish_quietly(module);
    qc_module **link = &module->gpu->modules;
    while (*link != module)
        link = &(*link)->next;
    *link = module->next;
    for (size_t i = 0; i < module->codes.count; i++)
        qc_code_free(module->codes.items[i]);
    qc_arena_free(module->arena);
}
