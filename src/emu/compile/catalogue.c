/* The cache has one entry for a piece of code, with all its regions that are still in use. A profile only
 * chooses among right translations, so it is no part of the key. */
#include "emu/compile/catalogue.h"

#include <string.h>

#include "base/file.h"
#include "emu/compile/region.h"
#include "isa/cache.h"

/* Compiling takes as long as so many runs of an ordinary instruction in the lower tiers: for each unit of a
 * graph's weight, and once for a region. */
enum { COST_OF_WEIGHT = 1000, COST_OF_REGION = 40000, TERMS_IN_INSTRUCTION = 40 };
enum { COST_OF_ACCESS = 5, COST_OF_ATOMIC = 25 }; /* of one run, in the same units */

static const char cache_kind[] = "regions";

typedef struct {
    uint64_t offset;
    uint64_t mode;
    uint64_t live_vgprs[QC_VGPR_COUNT / 64];
} door;

/* In the cache, the doors and the object follow it. */
typedef struct {
    uint64_t serial, length, door_count, object_size;
} heading;

struct qc_compiled {
    heading heading;
    const door *doors;
    const void *object;
    qc_region *region;
};

static const char *symbol_of(qc_arena *arena, uint64_t serial) {
    return qc_format(arena, "region.%u", (unsigned)serial);
}

static bool install(qc_catalogue *catalogue, qc_compiled *compiled, qc_diagnostics *diagnostics) {
    const heading *head = &compiled->heading;
    if (!catalogue->jit) {
        catalogue->jit = qc_jit_new(diagnostics);
        if (!catalogue->jit ||
            !qc_jit_define(catalogue->jit, "qc_region_transfer", (uintptr_t)qc_region_transfer, diagnostics))
            return false;
    }
    if (!qc_jit_load(catalogue->jit, compiled->object, head->object_size, diagnostics))
        return false;
    compiled->region =
        (qc_region *)qc_jit_find(catalogue->jit, symbol_of(diagnostics->arena, head->serial), diagnostics);
    for (uint32_t i = 0; compiled->region && i < head->door_count; i++) {
        qc_entrance entrance = {compiled->region, i, (uint32_t)compiled->doors[i].mode, head->length,
                                compiled->doors[i].live_vgprs};
        catalogue->entrances[compiled->doors[i].offset / 4] =
            qc_copy(catalogue->arena, &entrance, sizeof entrance);
    }
    catalogue->serial = (unsigned)head->serial + 1;
    QC_PUSH(catalogue->arena, &catalogue->regions, compiled);
    return compiled->region != NULL;
}

/* ---- The cache ---- */

static void read_cache(qc_catalogue *catalogue) {
    qc_arena *arena = catalogue->arena;
    qc_diagnostics ignored = {.arena = arena};
    size_t size = 0;
    const char *bytes = qc_cache_read(arena, cache_kind, catalogue->key, &size);
    for (size_t at = 0; bytes && at < size;) {
        qc_compiled *compiled = QC_NEW(arena, qc_compiled);
        memcpy(&compiled->heading, bytes + at, sizeof(heading));
        at += sizeof(heading);
        compiled->doors = qc_copy(arena, bytes + at, compiled->heading.door_count * sizeof(door));
        at += compiled->heading.door_count * sizeof(door);
        compiled->object = bytes + at;
        at += compiled->heading.object_size;
        if (!install(catalogue, compiled, &ignored))
            return;
    }
}

static bool is_in_use(const qc_catalogue *catalogue, const qc_compiled *compiled) {
    for (size_t i = 0; compiled->region && i < compiled->heading.door_count; i++)
        if (catalogue->entrances[compiled->doors[i].offset / 4]->region == compiled->region)
            return true;
    return false;
}

static void write_cache(const qc_catalogue *catalogue, qc_arena *arena) {
    qc_text all = {.arena = arena};
    for (size_t i = 0; i < catalogue->regions.count; i++) {
        const qc_compiled *compiled = catalogue->regions.items[i];
        if (!is_in_use(catalogue, compiled))
            continue;
        qc_text_add_bytes(&all, &compiled->heading, sizeof(heading));
        qc_text_add_bytes(&all, compiled->doors, compiled->heading.door_count * sizeof(door));
        qc_text_add_bytes(&all, compiled->object, compiled->heading.object_size);
    }
    qc_cache_write(cache_kind, catalogue->key, all.bytes, all.length);
}

qc_catalogue *qc_catalogue_new(qc_code *code, bool eager) {
    qc_arena *arena = qc_arena_new();
    qc_catalogue *catalogue = QC_NEW(arena, qc_catalogue);
    *catalogue =
        (qc_catalogue){.code = code,
                       .entrances = qc_allocate(arena, code->size / 4 + 1, sizeof *catalogue->entrances),
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .arena = arena};
    if (eager)
        return catalogue;
    const qc_machine *machine = code->machine;
    catalogue->key = qc_format(arena, "%s %u %u %s %s", qc_isa_digest(arena, machine->isa), machine->lanes,
                               machine->reading, qc_cpu_identity(arena, machine->cpu),
                               qc_sha256(arena, code->bytes, code->size));
    read_cache(catalogue);
    return catalogue;
}

void qc_catalogue_free(qc_catalogue *catalogue) {
    if (!catalogue)
        return;
    qc_jit_free(catalogue->jit);
    qc_arena_free(catalogue->arena);
}

/* ---- Compiling ---- */

static door door_of(const qc_vertex *vertex) {
    door made = {vertex->site->offset, vertex->site->mode, {0}};
    for (size_t i = 0; i < QC_COUNT(made.live_vgprs); i++)
        made.live_vgprs[i] = vertex->before.active.words[i] | vertex->before.inactive.words[i];
    return made;
}

static bool compile(qc_catalogue *catalogue, const qc_graph *graph, qc_diagnostics *diagnostics) {
    qc_arena *arena = catalogue->arena;
    QC_LIST(door) doors = {0};
    for (size_t i = 0; i < graph->vertices.count; i++) {
        qc_site *site = graph->vertices.items[i]->site;
        if (graph->vertices.items[i]->included) {
            site->profile.runs = 0;
            site->profile.compiled = true;
        }
        if (graph->vertices.items[i]->is_entry)
            QC_PUSH(arena, &doors, door_of(graph->vertices.items[i]));
    }
    qc_unit *unit = qc_unit_new((qc_target){catalogue->code->machine->cpu, QC_EFFORT_FULL}, diagnostics);
    if (!unit)
        return false;
    qc_add_region(unit, symbol_of(unit->arena, catalogue->serial), graph);
    size_t size = 0;
    const void *object =
        qc_unit_optimise(unit, diagnostics) ? qc_unit_object(arena, unit, &size, diagnostics) : NULL;
    qc_unit_free(unit);
    qc_compiled compiled = {
        {catalogue->serial, graph->included, doors.count, size}, doors.items, object, NULL};
    return object && install(catalogue, qc_copy(arena, &compiled, sizeof compiled), diagnostics);
}

/* The lower tiers reach memory a lane at a time. */
static uint64_t cost_of_run(const qc_facts *facts) {
    uint64_t access = facts->atomic ? COST_OF_ATOMIC : facts->loads || facts->stores ? COST_OF_ACCESS : 0;
    return 1 + facts->size / TERMS_IN_INSTRUCTION + access;
}

static bool pays(const qc_graph *graph) {
    uint64_t spent = 0, cost = COST_OF_REGION + COST_OF_WEIGHT * graph->weight;
    for (size_t i = 0; i < graph->vertices.count; i++) {
        const qc_vertex *vertex = graph->vertices.items[i];
        if (!vertex->included)
            continue;
        spent += vertex->site->profile.runs * cost_of_run(vertex->facts);
    }
    return spent >= cost;
}

static bool includes(const qc_graph *graph, const qc_site *site) {
    for (size_t i = 0; i < graph->vertices.count; i++)
        if (graph->vertices.items[i]->site == site)
            return graph->vertices.items[i]->included;
    return false;
}

void qc_consider_region(qc_catalogue *catalogue, qc_site *start, qc_site *hot, qc_diagnostics *diagnostics) {
    bool eager = !catalogue->key;
    if ((eager ? pthread_mutex_lock : pthread_mutex_trylock)(&catalogue->lock) != 0)
        return;
    qc_arena *arena = diagnostics->arena;
    qc_graph graph = {0};
    bool wanted = !catalogue->broken && !(eager && hot->profile.compiled) &&
                  qc_facts_of(catalogue->code, catalogue->arena, hot)->kind != QC_SITE_FOREIGN;
    if (wanted && start && !eager)
        graph = qc_find_graph(arena, catalogue->arena, catalogue->code, start, eager);
    if (wanted && !includes(&graph, hot))
        graph = qc_find_graph(arena, catalogue->arena, catalogue->code, hot, eager);
    if (wanted && (eager || pays(&graph))) {
        qc_analyse_graph(arena, &graph);
        catalogue->broken = !compile(catalogue, &graph, diagnostics);
        if (!catalogue->broken && !eager)
            write_cache(catalogue, arena);
    }
    pthread_mutex_unlock(&catalogue->lock);
}
