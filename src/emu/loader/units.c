/* As on a card, code for the very GPU comes before generic code. Without either, code for another GPU of the
 * same ISA serves, if the file has only one such GPU. */
#include "emu/loader/units.h"

#include "emu/loader/bundle.h"

#define MOST_LOADED ((uint64_t)4 << 30)

typedef enum { UNFIT, SAME_ISA, GENERIC, SAME_GPU } fitness;

typedef struct {
    qc_code_object object;
    fitness fitness;
} candidate;

typedef struct {
    qc_arena *arena;
    const qc_unit_request *request;
    qc_code_target wanted; /* its machine is 0 unless a GPU was named */
    qc_strings gpus, fit_gpus;
    QC_LIST(candidate) candidates;
    fitness best;
    bool has_several_gpus; /* among the candidates */
    uint64_t loaded;
} chooser;

static const char *name_of(qc_arena *arena, const qc_targets *targets, qc_code_target target) {
    static const char *const sramecc[] = {"", ":sramecc-", ":sramecc+"};
    static const char *const xnack[] = {"", ":xnack-", ":xnack+"};
    const qc_target *known = qc_target_of_machine(targets, target.machine);
    if (!known)
        return qc_format(arena, "machine 0x%x", target.machine);
    return qc_format(arena, "%s%s%s", known->name, sramecc[target.features.sramecc],
                     xnack[target.features.xnack]);
}

static bool conflict(qc_feature_setting a, qc_feature_setting b) {
    return a != QC_FEATURE_ANY && b != QC_FEATURE_ANY && a != b;
}

static fitness fitness_of(const chooser *choose, qc_code_target target) {
    const qc_isa *isa = choose->request->isa;
    const qc_target *known = qc_target_of_machine(choose->request->targets, target.machine);
    if (!known || !known->isa || (isa && !qc_isa_has_target(isa, known)))
        return UNFIT;
    if (conflict(target.features.sramecc, choose->wanted.features.sramecc) ||
        conflict(target.features.xnack, choose->wanted.features.xnack))
        return UNFIT;
    if (target.machine == choose->wanted.machine)
        return SAME_GPU;
    return choose->wanted.machine && qc_ends_with(known->name, "-generic") ? GENERIC : SAME_ISA;
}

static void consider(const qc_code_object *object, void *context) {
    chooser *choose = context;
    const char *name = name_of(choose->arena, choose->request->targets, object->target);
    candidate next = {*object, fitness_of(choose, object->target)};
    qc_add_once(choose->arena, &choose->gpus, name);
    if (next.fitness == UNFIT)
        return;
    qc_add_once(choose->arena, &choose->fit_gpus, name);
    if (next.fitness > choose->best)
        choose->best = next.fitness;
    if (choose->candidates.count &&
        choose->candidates.items[0].object.target.machine != object->target.machine)
        choose->has_several_gpus = true;
    if (next.fitness == SAME_ISA && choose->has_several_gpus)
        return;
    choose->loaded += object->size;
    if (choose->loaded > MOST_LOADED)
        return;
    next.object.bytes = qc_copy(choose->arena, object->bytes, object->size);
    QC_PUSH(choose->arena, &choose->candidates, next);
}

/* Where the name leaves a feature open, the GPU is as most are set up: with ECC, and without XNACK. */
static unsigned score_of(const candidate *next) {
    qc_code_target target = next->object.target;
    return next->fitness * 4U + (target.features.sramecc != QC_FEATURE_OFF) * 2U +
           (target.features.xnack != QC_FEATURE_ON);
}

static bool require_one_gpu(const chooser *choose, qc_diagnostics *diagnostics) {
    const qc_unit_request *request = choose->request;
    const char *all = qc_joined(choose->arena, &choose->gpus, ", ");
    if (choose->best == UNFIT && request->name)
        return qc_error_in(diagnostics, request->path, 0, "it has no code for %s, only for %s", request->name,
                           all);
    if (choose->best == UNFIT)
        return qc_error_in(diagnostics, request->path, 0,
                           "it has code only for %s, whose ISA qcode does not know", all);
    if (choose->best == SAME_ISA && choose->has_several_gpus)
        return qc_error_in(diagnostics, request->path, 0, "it has code for several GPUs: %s one of %s",
                           request->name ? qc_format(choose->arena, "in place of %s, name", request->name)
                                         : "with --isa, name",
                           qc_joined(choose->arena, &choose->fit_gpus, ", "));
    return true;
}

static bool refuse_size(const qc_unit_request *request, qc_diagnostics *diagnostics) {
    return qc_error_in(diagnostics, request->path, 0, "its code for one GPU is over the limit of %d GiB",
                       (int)(MOST_LOADED >> 30));
}

static bool load_best(chooser *choose, qc_images *images, qc_diagnostics *diagnostics) {
    const qc_unit_request *request = choose->request;
    const candidate *next = choose->candidates.items, *end = next + choose->candidates.count;
    for (uint64_t loaded = 0; next < end;) {
        const candidate *best = next;
        for (; next < end && next->object.bundle == best->object.bundle; next++)
            if (score_of(next) > score_of(best))
                best = next;
        if (best->fitness == SAME_ISA && choose->best > SAME_ISA)
            continue;
        const qc_image *image = qc_image_load_unit(choose->arena, request->path, best->object.bytes,
                                                   best->object.size, request->address, diagnostics);
        if (!image)
            return false;
        loaded += image->size;
        if (loaded > MOST_LOADED)
            return refuse_size(request, diagnostics);
        if (image->code.size)
            QC_PUSH(choose->arena, images, image);
    }
    return images->count || qc_error_in(diagnostics, request->path, 0, "the file holds no code for the GPU");
}

static qc_code_target target_named(qc_arena *arena, const qc_unit_request *request) {
    qc_code_target wanted = {0};
    const char *name = qc_split_target_id(arena, request->name ? request->name : "", &wanted.features);
    const qc_target *target = qc_target_named(request->targets, name);
    wanted.machine = target ? target->machine : 0;
    return wanted;
}

qc_images qc_load_units(qc_arena *arena, const qc_unit_request *request, qc_diagnostics *diagnostics) {
    qc_images images = {0};
    if (qc_read_code_target(request->bytes, request->size, &(qc_code_target){0})) {
        const void *copy = qc_copy(arena, request->bytes, request->size);
        const qc_image *image = NULL;
        if (request->may_be_data)
            image =
                qc_image_load_unit(arena, request->path, copy, request->size, request->address, diagnostics);
        else
            image = qc_image_load(arena, request->path, copy, request->size, request->address, diagnostics);
        if (image)
            QC_PUSH(arena, &images, image);
        return images;
    }
    chooser choose = {.arena = arena, .request = request, .wanted = target_named(arena, request)};
    if (!qc_visit_code_objects(request->path, request->bytes, request->size, consider, &choose,
                               diagnostics) ||
        !require_one_gpu(&choose, diagnostics))
        return images;
    if (choose.loaded > MOST_LOADED)
        refuse_size(request, diagnostics);
    else if (!load_best(&choose, &images, diagnostics))
        images.count = 0;
    return images;
}

static void add_gpu(const qc_code_object *object, void *context) {
    chooser *choose = context;
    qc_add_once(choose->arena, &choose->gpus,
                name_of(choose->arena, choose->request->targets, object->target));
}

qc_strings qc_gpus_of_file(qc_arena *arena, const qc_targets *targets, const char *path, const void *bytes,
                           size_t size, qc_diagnostics *diagnostics) {
    chooser choose = {.arena = arena, .request = &(qc_unit_request){.targets = targets}};
    return qc_visit_code_objects(path, bytes, size, add_gpu, &choose, diagnostics) ? choose.gpus
                                                                                   : (qc_strings){0};
}
