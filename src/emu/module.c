/* The public API's modules: from a file's bytes to an image and its ISA, and from a launch to a dispatch. The
 * GPU keeps each ISA and machine that it has opened, so a second module finds its instructions compiled. */
#include <string.h>

#include "asm/llvm/assemble.h"
#include "base/file.h"
#include "emu/gpu.h"
#include "emu/scheduler/grid.h"
#include "isa/target.h"

/* ---- Loading ---- */

/* `name` is an ISA's or a GPU's. */
static const qc_isa *open_isa(qc_module *module, const char *name) {
    qc_gpu *gpu = module->gpu;
    const qc_target *target = qc_target_named(&module->targets, name);
    if (target && !qc_target_require_isa(target, NULL, &gpu->diagnostics))
        return NULL;
    const char *corpus = module->options.corpus;
    name = target ? target->isa : name;
    const char *key = qc_format(module->arena, "%s\n%s", name, corpus ? corpus : "");
    const qc_isa *isa = qc_map_get(&gpu->isas, key);
    if (isa)
        return isa;
    qc_arena *arena = qc_arena_new();
    isa = qc_isa_open(arena, name, corpus, &gpu->diagnostics);
    if (isa) {
        qc_map_put(&gpu->isas, qc_string(arena, key), isa);
        qc_arena_adopt(gpu->arena, arena);
        return isa;
    }
    qc_arena_free(arena);
    if (target)
        qc_error(&gpu->diagnostics, "code for %s needs the ISA %s", target->name, target->isa);
    return NULL;
}

static const void *assemble(qc_module *module, const char *name, char *bytes, size_t *size) {
    qc_arena *arena = module->arena;
    qc_diagnostics *diagnostics = &module->gpu->diagnostics;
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

typedef struct {
    const char *name;
    const void *bytes;
    uint64_t size;
    bool raw;
} load_request;

/* Puts the new module first in the GPU's list. */
static bool add_module(qc_gpu *gpu, void *context) {
    const load_request *request = context;
    qc_arena *arena = qc_arena_new();
    qc_module *module = QC_NEW(arena, qc_module);
    *module = (qc_module){.arena = arena,
                          .gpu = gpu,
                          .next = gpu->modules,
                          .options = gpu->options,
                          .kernels = {.arena = arena}};
    const char *name = qc_string(arena, request->name ? request->name : "code");
    if (!fill_module(module, name, request->bytes, request->size, request->raw)) {
        qc_arena_free(arena);
        return false;
    }
    gpu->modules = module;
    return true;
}

static qc_module *load(qc_gpu *gpu, const char *name, const void *bytes, uint64_t size, bool raw) {
    load_request request = {name, bytes, size, raw};
    return qc_gpu_call(gpu, add_module, &request) == QC_OK ? gpu->modules : NULL;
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
    qc_arena *arena = qc_arena_new();
    kernel = qc_find_kernel(arena, module->image, name, &module->gpu->diagnostics);
    if (!kernel) {
        qc_arena_free(arena);
        return NULL;
    }
    qc_map_put(&module->kernels, name ? qc_string(arena, name) : "", kernel);
    qc_arena_adopt(module->arena, arena);
    return kernel;
}

static qc_machine *find_machine(qc_module *module, unsigned lanes) {
    qc_gpu *gpu = module->gpu;
    const qc_module_options *options = &module->options;
    const char *key = qc_format(gpu->diagnostics.arena, "%p %u %u %s", (const void *)module->isa, lanes,
                                options->reading, options->cpu ? options->cpu : "");
    qc_machine *machine = qc_map_get(&gpu->machines, key);
    if (machine)
        return machine;
    machine = qc_machine_new(module->isa, lanes, options->reading, options->cpu, &gpu->diagnostics);
    if (machine)
        qc_map_put(&gpu->machines, qc_string(machine->arena, key), machine);
    return machine;
}

static qc_code *find_code(qc_module *module, const qc_kernel_info *kernel) {
    unsigned asked = module->options.lanes, narrowest = module->isa->features.narrowest_wave;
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
                              .cancelled = &gpu->cancelled,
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
    qc_strings init_kernels = qc_kernels_of_kind(diagnostics->arena, image, QC_KERNEL_INIT);
    qc_strings fini_kernels = qc_kernels_of_kind(module->arena, image, QC_KERNEL_FINI);
    module->stage = QC_MODULE_BROKEN;
    if (!run_each(module, init_kernels))
        return false;
    module->stage = QC_MODULE_STARTED;
    module->fini_kernels = fini_kernels;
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

typedef struct {
    qc_module *module;
    const qc_launch *launch;
    const uint32_t *grid;
} launch_request;

static bool run_launch(qc_gpu *gpu, void *context) {
    const launch_request *request = context;
    qc_module *module = request->module;
    qc_arena *arena = gpu->diagnostics.arena;
    qc_dispatch dispatch;
    if (!qc_module_dispatch(module, arena, request->launch, request->grid, &dispatch))
        return false;
    module->cut_short = true; /* and so it stays if the launch is abandoned */
    gpu->fault = qc_run_grid(arena, &dispatch, gpu->jobs);
    module->cut_short = gpu->fault != NULL;
    return true;
}

qc_result qc_module_launch_grid(qc_module *module, const qc_launch *launch, const uint32_t grid[3]) {
    return qc_gpu_run(module->gpu, run_launch, &(launch_request){module, launch, grid});
}

qc_result qc_module_launch(qc_module *module, const qc_launch *launch) {
    return qc_module_launch_grid(module, launch, NULL);
}

/* ---- Unloading ---- */

static bool finish(qc_gpu *gpu, void *context) {
    (void)gpu;
    qc_module *module = context;
    qc_strings kernels = module->fini_kernels;
    module->fini_kernels = (qc_strings){0};
    module->stage = QC_MODULE_FINISHED;
    return run_each(module, kernels);
}

qc_result qc_module_finish(qc_module *module) {
    return qc_gpu_run(module->gpu, finish, module);
}

void qc_module_free(qc_module *module) {
    if (!module)
        return;
    if (module->fini_kernels.count && !module->cut_short)
        qc_gpu_run_quietly(module->gpu, finish, module);
    qc_module **link = &module->gpu->modules;
    while (*link != module)
        link = &(*link)->next;
    *link = module->next;
    for (size_t i = 0; i < module->codes.count; i++)
        qc_code_free(module->codes.items[i]);
    qc_arena_free(module->arena);
}
