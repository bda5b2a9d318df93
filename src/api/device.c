/* The GPU that a driver shows to a program: one that the options allow, and that the program has code for. */
#include "api/gpu.h"
#include "base/compiled.h"
#include "emu/loader/units.h"
#include "qcode/driver.h"

#define DEFAULT_GPU "gfx1100"

typedef struct {
    qc_gpu *gpu;
    const char *program; /* or NULL */
} device_request;

/* A GPU that the program has code for. */
typedef struct {
    const char *id;
    const qc_target *target; /* NULL if it is not known */
    qc_target_features features;
} offer;
typedef QC_LIST(offer) offers;

/* A script has none, and nor has a program whose kernels are all in libraries. */
static offers offers_of(qc_arena *arena, const qc_targets *targets, const char *program) {
    qc_diagnostics ignored = {.arena = qc_arena_new()};
    size_t size = 0;
    const char *bytes = program ? qc_read_code_file(ignored.arena, program, &size, &ignored) : NULL;
    qc_strings ids = {0};
    if (bytes && qc_compiled_format_of(bytes, size) == QC_COMPILED_ELF)
        ids = qc_gpus_of_file(arena, targets, program, bytes, size, &ignored);
    qc_arena_free(ignored.arena);
    offers found = {0};
    for (size_t i = 0; i < ids.count; i++) {
        offer next = {.id = ids.items[i]};
        next.target = qc_target_named(targets, qc_split_target_id(arena, next.id, &next.features));
        QC_PUSH(arena, &found, next);
    }
    return found;
}

/* HIP 6.3 neither takes a generic target for a GPU, nor loads code for one. */
static bool is_usable(const qc_target *target) {
    return target && target->isa && !qc_ends_with(target->name, "-generic");
}

/* The first that is `wanted`, or of its ISA if `takes_kin`; or with no wish, the first that is usable. */
static const offer *first_fitting(const offers *all, const qc_target *wanted, bool takes_kin) {
    for (size_t i = 0; i < all->count; i++) {
        const qc_target *next = all->items[i].target;
        if (is_usable(next) && (!wanted || next == wanted || (takes_kin && qc_equal(next->isa, wanted->isa))))
            return &all->items[i];
    }
    return NULL;
}

static void report_mismatch(const char *program, const char *asked, const offers *all,
                            qc_diagnostics *diagnostics) {
    qc_text ids = {.arena = diagnostics->arena};
    for (size_t i = 0; i < all->count; i++)
        qc_text_format(&ids, "%s%s", i ? ", " : "", all->items[i].id);
    qc_error_in(diagnostics, program, 0, "it has no code for %s, only for %s",
                asked ? asked : "a single GPU that qcode knows", qc_text_string(&ids));
}

/* What the option says of a feature counts before what the code says. */
static const char *target_id(qc_arena *arena, const offer *code, qc_target_features asked) {
    bool lacks_ecc =
        (asked.sramecc != QC_FEATURE_ANY ? asked.sramecc : code->features.sramecc) == QC_FEATURE_OFF;
    bool has_xnack = (asked.xnack != QC_FEATURE_ANY ? asked.xnack : code->features.xnack) == QC_FEATURE_ON;
    return qc_format(arena, "%s:sramecc%c:xnack%c", code->target->name, lacks_ecc ? '-' : '+',
                     has_xnack ? '+' : '-');
}

static qc_device *new_device(qc_session *session, const qc_isa *isa, const offer *code,
                             qc_target_features asked) {
    qc_device *device = qc_result_new(session, sizeof *device);
    qc_arena *arena = qc_result_arena(device);
    bool has_sram_ecc = qc_contains(&isa->features.words, "sram-ecc");
    *device =
        (qc_device){.id = has_sram_ecc ? target_id(arena, code, asked) : qc_string(arena, code->target->name),
                    .lanes = isa->features.narrowest_wave,
                    .lds_size = isa->features.most_lds};
    return device;
}

static void *describe_device(qc_session *session, const void *context, qc_diagnostics *diagnostics) {
    const device_request *request = context;
    qc_gpu *gpu = request->gpu;
    const qc_targets targets = qc_gpu_targets(gpu, diagnostics->arena);
    const offers all = offers_of(diagnostics->arena, &targets, request->program);
    const offer *first = first_fitting(&all, NULL, false);
    const char *name = first ? first->target->name : DEFAULT_GPU;
    qc_target_features asked = {0};
    if (gpu->options.isa)
        name = qc_split_target_id(diagnostics->arena, gpu->options.isa, &asked);
    const qc_isa *isa = qc_session_isa(session, name, gpu->options.corpus, &targets);
    if (!isa)
        return NULL;
    const qc_target *named = qc_target_named(&targets, name);
    const offer standard = {.target = named ? named : isa->target};
    if (!is_usable(standard.target)) {
        qc_error(diagnostics, "'%s' names no single GPU", name);
        return NULL;
    }
    const offer *code = all.count ? first_fitting(&all, standard.target, !named) : &standard;
    if (!code) {
        report_mismatch(request->program, gpu->options.isa, &all, diagnostics);
        return NULL;
    }
    if (!gpu->options.isa)
        gpu->options.isa = qc_string(session->arena, name);
    return new_device(session, isa, code, asked);
}

const qc_device *qc_gpu_device(qc_gpu *gpu, const char *program) {
    return gpu ? qc_session_make_result(&gpu->session, describe_device, &(device_request){gpu, program})
               : NULL;
}
