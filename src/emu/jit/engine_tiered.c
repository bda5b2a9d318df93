/* The default engine. An instruction is interpreted at first, gets a quickly compiled handler once its
 * variant has run often, and becomes part of an optimised region once its neighbourhood has. Each step up is
 * taken when the tier below has cost about as much time as the step will, or is foreseen to. */
#include "emu/check/track.h"
#include "emu/jit/code_cache.h"
#include "emu/jit/profile.h"
#include "emu/jit/samples.h"
#include "emu/jit/segment.h"

enum {
    /* To compile a handler, and each term of its program, in terms interpreted for one lane. */
    COST_OF_HANDLER = 250000,
    COST_OF_TERM = 3000,
    /* A job compiles a handler at this fraction of its cost, once a thread has interpreted so many
       instructions. */
    BACKGROUND_DISCOUNT = 8,
    LONG_INTERPRETATION = 4096,
    EXAMINED_RETRIES = 4,                /* of one segment */
    EXAMINED_STEPS = QC_LONGEST_SEGMENT, /* of each */
    WARM = 64, /* runs of a site, past and foreseen, at which a region may be considered */
    /* The least work in the lower tiers, past and foreseen, between two considerations; and the most. */
    SHORTEST_PERIOD = 1 << 15,
    LONGEST_PERIOD = 1 << 20,
    WORK_IN_BATCH = 256, /* that a thread does before it adds to the code cache's count */
};

struct qc_tiers {
    qc_region_context context;
    qc_code_cache *code_cache;
    _Atomic(qc_entry_point *) *entry_points; /* the code cache's */
    uint64_t code_size;
    bool eager;
    uint32_t left_over; /* what the region of a sweep has returned for its current wave, or QC_DONE */
    qc_site *start;     /* where waves start; NULL until one has */
    uint64_t work;      /* in the lower tiers, that the code cache has yet to count */
};

static qc_tiers *start_tiers(qc_worker *worker, bool eager) {
    qc_code *code = worker->code;
    qc_lock(&code->machine->lock);
    if (!code->code_cache)
        code->code_cache = qc_code_cache_new(code, eager);
    qc_unlock(&code->machine->lock);
    qc_job_check(&code->code_cache->job);
    qc_tiers *tiers = qc_allocate_aligned(worker->arena, sizeof *tiers);
    tiers->context.address = code->address;
    tiers->code_cache = code->code_cache;
    tiers->entry_points = code->code_cache->entry_points;
    tiers->code_size = code->size;
    tiers->eager = eager;
    tiers->context.call_expanded = qc_call_expanded;
    tiers->context.code = code;
    tiers->context.track_run = qc_track_run;
    tiers->context.hold_back = qc_hold_back;
    tiers->context.worker = worker;
    tiers->work = WORK_IN_BATCH; /* so that launches which are shorter than a batch add up */
    return worker->tiers = tiers;
}

/* ---- The lower tiers ---- */

/* Returns the count before. Threads may lose each other's additions, which does no harm. */
static uint64_t add_to(_Atomic uint64_t *counter, uint64_t amount) {
    uint64_t before = atomic_load_explicit(counter, memory_order_relaxed);
    atomic_store_explicit(counter, before + amount, memory_order_relaxed);
    return before;
}

static bool is_worth_ordering(const qc_worker *worker, const qc_variant *variant, uint64_t cost) {
    return worker->compiles_in_background && !worker->tiers->eager && !variant->is_ordered &&
           worker->steps[QC_TIER_INTERPRETER] >= LONG_INTERPRETATION &&
           variant->interpreted >= cost / BACKGROUND_DISCOUNT;
}

static qc_status perform(qc_worker *worker, qc_variant *variant, qc_wave *wave,
                         const qc_instruction *instruction) {
    uint64_t cost = COST_OF_HANDLER + COST_OF_TERM * variant->size;
    bool is_hot = atomic_load_explicit(&variant->handler, memory_order_relaxed) ||
                  add_to(&variant->interpreted, variant->weight) + variant->weight >= cost;
    if (is_hot && !worker->tiers->eager)
        return qc_perform_compiled(worker, variant, wave, instruction);
    if (is_worth_ordering(worker, variant, cost))
        qc_order_handler(worker->tiers->code_cache, variant);
    return qc_perform_interpreted(worker, variant, wave, instruction);
}

/* These two set *has_learnt if the site's profile gains. */

static qc_status interpret_sample(qc_worker *worker, qc_wave *wave, qc_site *site, bool *has_learnt) {
    uint64_t interpreted = worker->steps[QC_TIER_INTERPRETER];
    qc_status status = qc_step(worker, wave, site, qc_perform_interpreted);
    if (worker->steps[QC_TIER_INTERPRETER] != interpreted && qc_note_sample(worker, wave, site))
        *has_learnt = true;
    return status;
}

static qc_status step(qc_worker *worker, qc_wave *wave, qc_site *site, bool is_examined, bool *has_learnt) {
    uint64_t runs = add_to(&site->profile.runs, 1);
    unsigned lanes = worker->code->machine->lanes;
    *has_learnt |= qc_note_exec(wave, lanes, site);
    if (!site->profile.seen)
        site->profile.seen = true;
    if (site->plain)
        worker->tiers->work += site->variants[0]->weight / (64 * QC_MAX_LANES);
    bool has_lanes = !site->refusal && !site->skipped && site->variants[0]->lowered->signature.vector;
    bool samples_shapes = has_lanes && (is_examined || qc_wants_shapes(runs));
    *has_learnt |= samples_shapes && qc_sample_sources(site, wave, lanes);
    bool is_sampled = qc_can_sample(site) && (is_examined || qc_wants_sample(site, runs));
    qc_status status =
        is_sampled ? interpret_sample(worker, wave, site, has_learnt) : qc_step(worker, wave, site, perform);
    *has_learnt |= samples_shapes && qc_sample_result(site, wave, lanes);
    *has_learnt |= has_lanes && qc_sample_mask(site, wave, lanes);
    return status;
}

/* For a site where a block starts. The periods grow, so that considering takes a small share of the time. */
static bool is_due(const qc_worker *worker, const qc_site *site) {
    qc_tiers *tiers = worker->tiers;
    qc_code_cache *code_cache = tiers->code_cache;
    if (tiers->work < WORK_IN_BATCH)
        return false;
    uint64_t times = worker->foresight < SHORTEST_PERIOD ? worker->foresight + 1 : SHORTEST_PERIOD;
    if (site->profile.runs * times < WARM)
        return false;
    uint64_t work = add_to(&code_cache->work, tiers->work) + tiers->work;
    uint64_t period = work - code_cache->work_considered;
    tiers->work = 0;
    if (period * times < SHORTEST_PERIOD || (period < work / 8 && period < LONGEST_PERIOD) ||
        (qc_is_compiling(code_cache) && !code_cache->job_takes_request))
        return false;
    code_cache->work_considered = work;
    return true;
}

/* Returns false if an eager compile failed. Otherwise the lower tiers just carry on. */
static bool consider_compiling(qc_worker *worker, qc_site *site) {
    qc_tiers *tiers = worker->tiers;
    qc_region_request request = {tiers->start, site, worker->foresight};
    if (worker->compiles_in_background && !tiers->eager) {
        qc_consider_in_background(tiers->code_cache, request);
        return true;
    }
    qc_diagnostics diagnostics = {.arena = qc_arena_new()};
    qc_consider_region(tiers->code_cache, request, &diagnostics);
    bool good = !tiers->eager || !diagnostics.errors;
    if (!good)
        worker->refusal = qc_string(worker->arena, qc_first_error(&diagnostics));
    qc_arena_free(diagnostics.arena);
    return good;
}

static inline const qc_entry_point *entry_point_at(const qc_tiers *tiers, uint64_t address, uint32_t mode) {
    uint64_t offset = address - tiers->context.address;
    if (offset >= tiers->code_size || offset % 4)
        return NULL;
    const qc_entry_point *entry_point =
        atomic_load_explicit(&tiers->entry_points[offset / 4], memory_order_acquire);
    while (entry_point && entry_point->mode != mode)
        entry_point = atomic_load_explicit(&entry_point->next, memory_order_acquire);
    /* A region is of no use once the code is tracked for more than it was compiled to tell. */
    unsigned tracking = atomic_load_explicit(&tiers->context.code->tracking, memory_order_relaxed);
    return entry_point && !(tracking & ~entry_point->tracking) ? entry_point : NULL;
}

const uint64_t *qc_cells_read_from(const qc_worker *worker, uint64_t address, uint32_t mode) {
    const qc_entry_point *entry_point = worker->tiers ? entry_point_at(worker->tiers, address, mode) : NULL;
    return entry_point ? entry_point->live_cells : NULL;
}

/* A region checks the clock only at backward branches, so it is not entered close to the step limit. */
static inline const qc_entry_point *find_entry_point(const qc_worker *worker, const qc_wave *wave,
                                                     uint64_t until) {
    const qc_entry_point *entry_point = entry_point_at(worker->tiers, wave->pc, wave->mode);
    return entry_point && until - wave->clock > entry_point->length ? entry_point : NULL;
}

/* Runs at least one instruction, and goes on until a region can take over. The first `examined` are sampled.
 */
static uint32_t run_steps(qc_worker *worker, qc_wave *wave, uint64_t until, bool retrying, unsigned examined,
                          bool *has_learnt) {
    qc_tiers *tiers = worker->tiers;
    for (bool is_head = !examined; wave->clock < until; retrying = false) {
        uint64_t address = wave->pc;
        qc_site *site = qc_fetch(worker->code, address, wave->mode);
        if (!site)
            return QC_ILLEGAL_INSTRUCTION;
        if (wave->clock == 0)
            tiers->start = site;
        tiers->work++;
        if ((tiers->eager || (is_head && is_due(worker, site))) && !consider_compiling(worker, site))
            return QC_ILLEGAL_INSTRUCTION;
        if (tiers->eager && !retrying && find_entry_point(worker, wave, until))
            return QC_DONE;
        qc_status status = step(worker, wave, site, examined != 0, has_learnt);
        examined -= examined != 0;
        if (status != QC_DONE || wave->pc <= address)
            return status == QC_DONE ? QC_REGION_JUMPED_BACK : status;
        if (find_entry_point(worker, wave, until))
            return QC_DONE;
        is_head = !site->skipped && site->variants[0]->writes_pc;
    }
    return QC_DONE;
}

/* Returns as a region does. A segment's first retries are examined, to find the instructions at fault. */
__attribute__((noinline)) static uint32_t run_slowly(qc_worker *worker, qc_wave *wave, uint64_t until,
                                                     bool retrying) {
    bool has_learnt = false;
    qc_site *first = retrying ? qc_fetch(worker->code, wave->pc, wave->mode) : NULL;
    worker->retries += retrying;
    if (!first || first->profile.retries >= EXAMINED_RETRIES)
        return run_steps(worker, wave, until, retrying, 0, &has_learnt);
    first->profile.retries++;
    uint32_t status = run_steps(worker, wave, until, true, EXAMINED_STEPS, &has_learnt);
    if (has_learnt)
        first->profile.is_explained = true;
    else if (!first->profile.is_explained && first->profile.retries > 1) /* another thread may be learning */
        first->profile.is_unruly = true;
    return status;
}

/* Likewise, for a wave that a region has turned away. */
__attribute__((noinline)) static uint32_t run_misshapen(qc_worker *worker, qc_wave *wave, uint64_t until) {
    bool has_learnt = false;
    worker->retries++;
    qc_fetch(worker->code, wave->pc, wave->mode)->profile.meets_other_shape = true;
    return run_steps(worker, wave, until, true, 0, &has_learnt);
}

/* ---- Running ---- */

static inline uint32_t run_region(qc_worker *worker, const qc_entry_point *entry_point, qc_wave *wave,
                                  uint64_t until) {
    qc_region_context *context = &worker->tiers->context;
    uint64_t last_start = until - entry_point->length, before = wave->clock;
    context->limit = worker->pause < last_start ? worker->pause : last_start;
    uint32_t status = entry_point->region(wave, context, entry_point->number);
    worker->steps[QC_TIER_REGIONS] += wave->clock - before;
    return status;
}

static inline __attribute__((always_inline)) qc_status run(qc_worker *worker, qc_wave *wave, uint64_t until,
                                                           bool eager) {
    qc_tiers *tiers = worker->tiers ? worker->tiers : start_tiers(worker, eager);
    uint32_t status = tiers->left_over;
    tiers->left_over = QC_DONE;
    for (;;) {
        if (status == QC_REGION_RETRY)
            status = run_slowly(worker, wave, until, true);
        else if (status == QC_REGION_MISSHAPEN)
            status = run_misshapen(worker, wave, until);
        if (status != QC_DONE && status != QC_REGION_JUMPED_BACK)
            return (qc_status)status;
        if (wave->clock >= until || (status == QC_REGION_JUMPED_BACK && qc_is_turn_over(worker, wave)))
            return QC_DONE;
        const qc_entry_point *entry_point = find_entry_point(worker, wave, until);
        status = entry_point ? run_region(worker, entry_point, wave, until)
                             : run_slowly(worker, wave, until, false);
    }
}

typedef struct {
    uint64_t sum, latest;
} clocks;

static clocks clocks_of(const qc_wave *first, unsigned count, size_t stride) {
    clocks found = {0};
    for (unsigned i = 0; i < count; i++) {
        uint64_t clock = ((const qc_wave *)((const char *)first + i * stride))->clock;
        found.sum += clock;
        found.latest = clock > found.latest ? clock : found.latest;
    }
    return found;
}

/* A sweep stops after about a turn's steps, so that the launch can be cancelled, and stays clear of the step
 * limit. */
static qc_wave_sweep sweep(qc_worker *worker, qc_wave *first, unsigned count, size_t stride, uint64_t until) {
    qc_tiers *tiers = worker->tiers;
    const qc_entry_point *entry_point = tiers ? entry_point_at(tiers, first->pc, first->mode) : NULL;
    if (!entry_point)
        return (qc_wave_sweep){0};
    clocks before = clocks_of(first, count, stride);
    if (until - before.latest <= 2 * (uint64_t)QC_TURN + entry_point->length)
        return (qc_wave_sweep){0};
    qc_region_context *context = &tiers->context;
    context->sweep = (qc_wave_sweep){.first = first,
                                     .last = (qc_wave *)((char *)first + (count - 1) * stride),
                                     .stride = stride,
                                     .last_start = before.latest + QC_TURN};
    context->limit = first->clock + QC_TURN;
    tiers->left_over = entry_point->region(first, context, entry_point->number);
    qc_wave_sweep swept = context->sweep;
    context->sweep = (qc_wave_sweep){0};
    worker->pause = context->limit;
    worker->steps[QC_TIER_REGIONS] += clocks_of(first, count, stride).sum - before.sum;
    return swept;
}

static qc_status run_tiered(qc_worker *worker, qc_wave *wave, uint64_t until) {
    return run(worker, wave, until, false);
}

static qc_status run_eagerly(qc_worker *worker, qc_wave *wave, uint64_t until) {
    return run(worker, wave, until, true);
}

const qc_wave_engine qc_tiered_engine = {.name = "native", .run = run_tiered, .sweep = sweep};
const qc_wave_engine qc_region_engine = {.name = "regions", .run = run_eagerly, .sweep = sweep};
