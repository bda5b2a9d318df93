/* The disk cache has one entry for a piece of code, which holds all its regions that are still in use.
 * Profiles are no part of the key, since they change only how fast a region runs. */
#include "emu/jit/code_cache.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "codegen/perf_map.h"
#include "emu/engine.h"
#include "emu/jit/region.h"

/* Costs are counted in runs of an ordinary instruction in the lower tiers. A region is compiled once its
 * sites have cost as much there as compiling will, or are foreseen to. */
enum {
    COST_OF_REGION = 40000,  /* to compile any region */
    COST_OF_WEIGHT = 1000,   /* to compile each unit of a graph's weight */
    COST_OF_ACCESS = 5,      /* added to a run for each value that its lanes load or store */
    COST_OF_ATOMIC = 25,     /* added to a run of an atomic */
    TERMS_IN_HANDLER = 1000, /* that a handler computes at this cost, counting each lane's */
};
/* Some sites stay in the lower tiers whatever is compiled around them, and would ask for new regions for
 * ever. So a site's runs count towards MOST_COMPILES_PAID regions at most. A site with fewer than
 * LEAST_CREDIT runs, as after one retry, neither counts nor uses up its share. */
enum { MOST_COMPILES_PAID = 6, LEAST_CREDIT = 64 };
enum { MOST_FORESIGHT = 1 << 16 };

static const char cache_kind[] = "regions";

typedef struct {
    uint64_t offset;
    uint64_t mode;
    qc_cells live;
} stored_entry;

/* A region in the disk cache is this heading, then its stored entries, then its object. */
typedef struct {
    uint64_t serial, length, stored_entry_count, object_size, tracking;
} heading;

struct qc_compiled {
    qc_arena *arena; /* holds this record, its stored entries, its object, its code and its entry points */
    heading heading;
    const stored_entry *stored_entries;
    const void *object;
    size_t entry_point_count; /* of those that no newer region has replaced */
};

static const char *symbol_of(qc_arena *arena, uint64_t serial) {
    return qc_format(arena, "region.%u", (unsigned)serial);
}

/* Another thread may be walking the list, so a replaced entry point stays as it is until its region is freed.
 */
static void add_entry_point(qc_code_cache *code_cache, uint64_t offset, qc_entry_point *entry_point) {
    _Atomic(qc_entry_point *) *link = &code_cache->entry_points[offset / 4];
    qc_entry_point *old = *link;
    while (old && old->mode != entry_point->mode) {
        link = &old->next;
        old = *link;
    }
    if (old) {
        entry_point->next = old->next;
        old->owner->entry_point_count--;
    }
    entry_point->owner->entry_point_count++;
    *link = entry_point;
}

/* Copies the stored entries and the object, and links the region in. */
static bool install(qc_code_cache *code_cache, heading head, const void *stored_entries, const void *object,
                    qc_diagnostics *diagnostics) {
    if (!code_cache->jit)
        code_cache->jit = qc_jit_new(diagnostics);
    if (!code_cache->jit)
        return false;
    qc_arena *arena = qc_arena_new();
    qc_compiled *compiled = QC_NEW(arena, qc_compiled);
    *compiled = (qc_compiled){
        .arena = arena,
        .heading = head,
        .stored_entries = qc_copy(arena, stored_entries, head.stored_entry_count * sizeof(stored_entry)),
        .object = qc_copy(arena, object, head.object_size)};
    QC_PUSH(code_cache->arena, &code_cache->regions, compiled);
    code_cache->serial = (unsigned)head.serial + 1;
    if (!qc_jit_load_with(code_cache->jit, arena, (qc_object){object, head.object_size}, diagnostics))
        return false;
    qc_region *region = (qc_region *)qc_jit_find(code_cache->jit, symbol_of(arena, head.serial), diagnostics);
    if (!region)
        return false;
    if (code_cache->code->machine->writes_perf_map)
        qc_add_to_perf_map((qc_object){object, head.object_size}, symbol_of(arena, head.serial),
                           (uintptr_t)region,
                           qc_format(arena, "region %" PRIu64 " from 0x%" PRIx64, head.serial,
                                     compiled->stored_entries[0].offset));
    qc_entry_point *entry_points = QC_NEW_ARRAY(arena, qc_entry_point, head.stored_entry_count);
    for (uint32_t i = 0; i < head.stored_entry_count; i++) {
        const stored_entry *stored = &compiled->stored_entries[i];
        entry_points[i] = (qc_entry_point){.region = region,
                                           .number = i,
                                           .mode = (uint32_t)stored->mode,
                                           .tracking = (uint32_t)head.tracking,
                                           .length = head.length,
                                           .live_cells = stored->live.words,
                                           .owner = compiled};
        add_entry_point(code_cache, stored->offset, &entry_points[i]);
    }
    return true;
}

void qc_free_replaced_regions(qc_code_cache *code_cache) {
    if (!code_cache || qc_is_compiling(code_cache))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < code_cache->regions.count; i++) {
        qc_compiled *compiled = code_cache->regions.items[i];
        if (compiled->entry_point_count)
            code_cache->regions.items[kept++] = compiled;
        else
            qc_arena_free(compiled->arena);
    }
    code_cache->regions.count = kept;
}

/* ---- The cache ---- */

static void read_cache(qc_code_cache *code_cache) {
    qc_diagnostics ignored = {.arena = qc_arena_new()};
    size_t size = 0;
    const char *bytes = qc_cache_read(ignored.arena, cache_kind, code_cache->key, &size);
    for (size_t at = 0; bytes && at < size;) {
        heading head;
        memcpy(&head, bytes + at, sizeof head);
        const char *stored_entries = bytes + at + sizeof head;
        const char *object = stored_entries + head.stored_entry_count * sizeof(stored_entry);
        if (!install(code_cache, head, stored_entries, object, &ignored))
            break;
        code_cache->code->machine->counts.regions_loaded++;
        at = (size_t)(object - bytes) + head.object_size;
    }
    qc_arena_free(ignored.arena);
}

static void write_cache(const qc_code_cache *code_cache, qc_arena *arena) {
    qc_text all = {.arena = arena};
    for (size_t i = 0; i < code_cache->regions.count; i++) {
        const qc_compiled *compiled = code_cache->regions.items[i];
        if (!compiled->entry_point_count)
            continue;
        qc_text_add_bytes(&all, &compiled->heading, sizeof(heading));
        qc_text_add_bytes(&all, compiled->stored_entries,
                          compiled->heading.stored_entry_count * sizeof(stored_entry));
        qc_text_add_bytes(&all, compiled->object, compiled->heading.object_size);
    }
    qc_cache_write_at(code_cache->place, all.bytes, all.length);
}

qc_code_cache *qc_code_cache_new(qc_code *code, bool eager) {
    qc_arena *arena = qc_arena_new();
    qc_code_cache *code_cache = QC_NEW(arena, qc_code_cache);
    *code_cache = (qc_code_cache){
        .code = code,
        .entry_points = qc_allocate(arena, code->size / 4 + 1, sizeof *code_cache->entry_points),
        .arena = arena};
    if (eager)
        return code_cache;
    qc_machine *machine = code->machine;
    if (!machine->identity)
        machine->identity =
            qc_format(machine->arena, "%s %u %u %d %s", qc_isa_digest(arena, machine->isa), machine->lanes,
                      machine->reading, machine->checks, qc_cpu_identity(arena, machine->cpu));
    /* The counts of registers decide which instructions are refused. */
    code_cache->key = qc_format(arena, "%s %u %u %u %s", machine->identity, code->registers.vgprs,
                                code->registers.accumulators, code->registers.sgprs,
                                qc_sha256(arena, code->bytes, code->size));
    if (!machine->tracks_fidelity)
        read_cache(code_cache);
    return code_cache;
}

void qc_code_cache_free(qc_code_cache *code_cache) {
    if (!code_cache)
        return;
    qc_wait_for_compiler(code_cache);
    for (size_t i = 0; i < code_cache->regions.count; i++)
        qc_arena_free(code_cache->regions.items[i]->arena);
    qc_jit_free(code_cache->jit);
    qc_arena_free(code_cache->arena);
}

/* ---- Compiling ---- */

static stored_entry stored_entry_of(const qc_vertex *vertex) {
    stored_entry made = {vertex->site->offset, vertex->site->mode, vertex->before.active};
    qc_unite_cells(&made.live, &vertex->before.inactive);
    return made;
}

/* The runs of a site, past and foreseen, that count towards the next region. */
static uint64_t credit_of(const qc_site *site, uint64_t foresight) {
    uint64_t runs = site->profile.runs * (1 + (foresight < MOST_FORESIGHT ? foresight : MOST_FORESIGHT));
    if (runs < LEAST_CREDIT || site->profile.compiles_paid == MOST_COMPILES_PAID)
        return 0;
    return runs;
}

/* This follows the compiling, so that the runs meanwhile do not pay for another region. */
static void charge(qc_code_cache *code_cache, const qc_graph *graph, uint64_t foresight) {
    for (size_t i = 0; i < graph->vertices.count; i++) {
        qc_site *site = graph->vertices.items[i]->site;
        if (!graph->vertices.items[i]->included)
            continue;
        if (credit_of(site, foresight))
            site->profile.compiles_paid++;
        site->profile.runs = 0;
        site->profile.retries = 0;
        site->profile.is_explained = false;
        site->profile.compiled = true;
    }
    code_cache->work = code_cache->work_considered = 0;
}

static bool compile(qc_code_cache *code_cache, const qc_graph *graph, qc_diagnostics *diagnostics) {
    qc_arena *arena = diagnostics->arena;
    QC_LIST(stored_entry) stored_entries = {0};
    for (size_t i = 0; i < graph->vertices.count; i++)
        if (graph->vertices.items[i]->is_entry)
            QC_PUSH(arena, &stored_entries, stored_entry_of(graph->vertices.items[i]));
    qc_unit *unit =
        qc_unit_new((qc_host_target){code_cache->code->machine->cpu, QC_EFFORT_FULL}, diagnostics);
    if (!unit)
        return false;
    unit->has_movers = true;
    qc_object object = {0};
    if (qc_add_region(unit, symbol_of(arena, code_cache->serial), graph, diagnostics))
        object = qc_unit_compile(arena, unit, diagnostics);
    qc_unit_free(unit);
    heading head = {code_cache->serial, graph->included, stored_entries.count, object.size, graph->tracking};
    return object.bytes && install(code_cache, head, stored_entries.items, object.bytes, diagnostics);
}

/* These come before their region, since the lower tiers gain from them too. */
static bool expand_handlers(const qc_code_cache *code_cache, const qc_graph *graph,
                            qc_diagnostics *diagnostics) {
    for (size_t i = 0; i < graph->vertices.count; i++) {
        const qc_vertex *vertex = graph->vertices.items[i];
        if (vertex->included && vertex->facts->kind == QC_SITE_CALLED &&
            vertex->site->variants[0]->is_expandable &&
            !qc_expand_handler(code_cache->code->machine, vertex->site->variants[0], code_cache->place,
                               diagnostics))
            return false;
    }
    return true;
}

/* The lower tiers reach memory a lane at a time. */
static uint64_t cost_of_run(const qc_vertex *vertex) {
    const qc_variant *variant = vertex->site->variants[0];
    const qc_facts *facts = vertex->facts;
    uint64_t cost = 1 + variant->weight / TERMS_IN_HANDLER;
    return cost +
           (facts->atomic ? COST_OF_ATOMIC : COST_OF_ACCESS) * variant->lowered->program.accesses.count;
}

static bool pays(const qc_graph *graph, uint64_t foresight) {
    uint64_t spent = 0, cost = COST_OF_REGION + COST_OF_WEIGHT * graph->weight;
    for (size_t i = 0; i < graph->vertices.count; i++) {
        const qc_vertex *vertex = graph->vertices.items[i];
        if (!vertex->included)
            continue;
        spent += credit_of(vertex->site, foresight) * cost_of_run(vertex);
    }
    return spent >= cost;
}

static bool includes(const qc_graph *graph, const qc_site *site) {
    for (size_t i = 0; i < graph->vertices.count; i++)
        if (graph->vertices.items[i]->site == site)
            return graph->vertices.items[i]->included;
    return false;
}

/* A region from where waves start is better, if it reaches the hot site. */
static qc_graph graph_around(qc_code_cache *code_cache, qc_arena *arena, qc_site *start, qc_site *hot,
                             bool eager) {
    if (start && !eager) {
        qc_graph graph = qc_find_graph(arena, code_cache->arena, code_cache->code, start, false);
        if (includes(&graph, hot))
            return graph;
    }
    return qc_find_graph(arena, code_cache->arena, code_cache->code, hot, eager);
}

/* The caller holds the lock. */
static void consider(qc_code_cache *code_cache, qc_region_request request, qc_diagnostics *diagnostics) {
    bool eager = !code_cache->key;
    if (code_cache->broken || (eager && request.hot->profile.compiled))
        return;
    if (qc_facts_of(code_cache->code, code_cache->arena, request.hot)->kind == QC_SITE_FOREIGN)
        return;
    qc_graph graph = graph_around(code_cache, diagnostics->arena, request.start, request.hot, eager);
    if (!eager && !pays(&graph, request.foresight))
        return;
    bool has_handlers = expand_handlers(code_cache, &graph, diagnostics);
    uint64_t start = qc_thread_nanoseconds();
    qc_analyse_graph(diagnostics->arena, &graph);
    code_cache->broken = !has_handlers || !compile(code_cache, &graph, diagnostics);
    charge(code_cache, &graph, request.foresight);
    qc_tier_counts *counts = &code_cache->code->machine->counts;
    counts->regions_compiled += !code_cache->broken;
    counts->compiling_nanoseconds += qc_thread_nanoseconds() - start;
    if (!code_cache->broken && !eager && !code_cache->code->machine->tracks_fidelity)
        write_cache(code_cache, diagnostics->arena);
}

/* The caller holds the lock. */
static void find_place(qc_code_cache *code_cache) {
    if (code_cache->key && !code_cache->place.name)
        code_cache->place = qc_cache_place_of(code_cache->arena, cache_kind, code_cache->key);
}

void qc_consider_region(qc_code_cache *code_cache, qc_region_request request, qc_diagnostics *diagnostics) {
    if (!code_cache->key)
        qc_lock(&code_cache->lock);
    else if (!qc_try_lock(&code_cache->lock))
        return;
    find_place(code_cache);
    consider(code_cache, request, diagnostics);
    qc_unlock(&code_cache->lock);
}

/* ---- The background ---- */

bool qc_is_compiling(const qc_code_cache *code_cache) {
    return code_cache && code_cache->job.is_running;
}

void qc_wait_for_compiler(qc_code_cache *code_cache) {
    if (code_cache)
        qc_job_wait(&code_cache->job);
}

/* After an error the lower tiers just carry on. */
static void consider_request(void *context) {
    qc_code_cache *code_cache = context;
    qc_diagnostics ignored = {.arena = qc_arena_new()};
    qc_consider_region(code_cache, code_cache->request, &ignored);
    qc_arena_free(ignored.arena);
}

/* It takes only a few, since a request for a region waits for them. */
static void take_orders(void *context) {
    enum { ORDERS_IN_JOB = 8 };
    qc_code_cache *code_cache = context;
    qc_diagnostics ignored = {.arena = qc_arena_new()};
    for (unsigned i = 0; i < ORDERS_IN_JOB && code_cache->orders_taken != code_cache->orders_added; i++) {
        qc_variant *variant = code_cache->orders[code_cache->orders_taken % QC_MOST_ORDERS];
        qc_compile_handler(code_cache->code->machine, variant, code_cache->place, &ignored);
        code_cache->orders_taken++;
    }
    qc_arena_free(ignored.arena);
    if (!atomic_exchange(&code_cache->job_takes_request, false))
        consider_request(code_cache);
}

static bool prepare_job(qc_code_cache *code_cache) {
    qc_lock(&code_cache->lock);
    find_place(code_cache);
    qc_unlock(&code_cache->lock);
    qc_diagnostics ignored = {.arena = qc_arena_new()};
    bool is_prepared = qc_prepare_for_jobs(code_cache->code->machine->cpu, &ignored);
    qc_arena_free(ignored.arena);
    return is_prepared;
}

void qc_order_handler(qc_code_cache *code_cache, qc_variant *variant) {
    if (atomic_exchange(&code_cache->is_starting_job, true))
        return;
    variant->is_ordered = true;
    if (code_cache->orders_added - code_cache->orders_taken < QC_MOST_ORDERS) {
        code_cache->orders[code_cache->orders_added % QC_MOST_ORDERS] = variant;
        code_cache->orders_added++;
    }
    if (!qc_is_compiling(code_cache) && qc_has_core_for_job() && prepare_job(code_cache)) {
        code_cache->job_takes_request = true;
        if (!qc_job_start(&code_cache->job, take_orders, code_cache))
            code_cache->job_takes_request = false;
    }
    code_cache->is_starting_job = false;
}

void qc_consider_in_background(qc_code_cache *code_cache, qc_region_request request) {
    if (atomic_exchange(&code_cache->is_starting_job, true))
        return;
    if (code_cache->job_takes_request) {
        code_cache->request = request;
        code_cache->job_takes_request = false;
    } else if (!qc_is_compiling(code_cache) && qc_has_core_for_job()) {
        code_cache->request = request;
        if (!prepare_job(code_cache) || !qc_job_start(&code_cache->job, consider_request, code_cache))
            consider_request(code_cache);
    }
    code_cache->is_starting_job = false;
}
