/* The cache has one entry for a piece of code, with all its regions that are still in use. A profile only
 * chooses among right translations, so it is no part of the key. */
#include "emu/jit/code_cache.h"

#include <string.h>

#include "base/cache.h"
#include "base/file.h"
#include "emu/jit/region.h"

/* Compiling takes as long as so many runs of an ordinary instruction in the lower tiers: for each unit of a
 * graph's weight, and once for a region. */
enum { COST_OF_WEIGHT = 1000, COST_OF_REGION = 40000, TERMS_IN_INSTRUCTION = 40 };
enum { COST_OF_ACCESS = 5, COST_OF_ATOMIC = 25 }; /* of one run, in the same units */
/* A site that stays in the lower tiers, whatever is compiled around it, must not ask for regions for ever.
 * Stray runs, as from one retry, do not use up its share. */
enum { MOST_COMPILES_PAID = 6, LEAST_CREDIT = 64 /* runs */ };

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
    qc_arena *arena; /* holds this record, its doors, its object, its code and its entrances */
    heading heading;
    const door *doors;
    const void *object;
    size_t entrance_count; /* of those that no newer region has replaced */
};

static const char *symbol_of(qc_arena *arena, uint64_t serial) {
    return qc_format(arena, "region.%u", (unsigned)serial);
}

/* Another thread may be walking the list, so a replaced entrance stays as it is until its region is freed. */
static void add_entrance(qc_catalogue *catalogue, uint64_t offset, qc_entrance *entrance) {
    _Atomic(qc_entrance *) *link = &catalogue->entrances[offset / 4];
    qc_entrance *old = *link;
    while (old && old->mode != entrance->mode) {
        link = &old->next;
        old = *link;
    }
    if (old) {
        entrance->next = old->next;
        old->owner->entrance_count--;
    }
    entrance->owner->entrance_count++;
    *link = entrance;
}

static bool start_jit(qc_catalogue *catalogue, qc_diagnostics *diagnostics) {
    catalogue->jit = qc_jit_new(diagnostics);
    return catalogue->jit &&
           qc_jit_define(catalogue->jit, "qc_region_transfer", (uintptr_t)qc_region_transfer, diagnostics);
}

/* Copies the doors and the object, and links the region in. */
static bool install(qc_catalogue *catalogue, heading head, const void *doors, const void *object,
                    qc_diagnostics *diagnostics) {
    if (!catalogue->jit && !start_jit(catalogue, diagnostics))
        return false;
    qc_arena *arena = qc_arena_new();
    qc_compiled *compiled = QC_NEW(arena, qc_compiled);
    *compiled = (qc_compiled){.arena = arena,
                              .heading = head,
                              .doors = qc_copy(arena, doors, head.door_count * sizeof(door)),
                              .object = qc_copy(arena, object, head.object_size)};
    QC_PUSH(catalogue->arena, &catalogue->regions, compiled);
    catalogue->serial = (unsigned)head.serial + 1;
    if (!qc_jit_load_with(catalogue->jit, arena, object, head.object_size, diagnostics))
        return false;
    qc_region *region = (qc_region *)qc_jit_find(catalogue->jit, symbol_of(arena, head.serial), diagnostics);
    if (!region)
        return false;
    qc_entrance *entrances = QC_NEW_ARRAY(arena, qc_entrance, head.door_count);
    for (uint32_t i = 0; i < head.door_count; i++) {
        const door *way_in = &compiled->doors[i];
        entrances[i] = (qc_entrance){.region = region,
                                     .number = i,
                                     .mode = (uint32_t)way_in->mode,
                                     .length = head.length,
                                     .live_vgprs = way_in->live_vgprs,
                                     .owner = compiled};
        add_entrance(catalogue, way_in->offset, &entrances[i]);
    }
    return true;
}

void qc_free_replaced_regions(qc_catalogue *catalogue) {
    if (!catalogue)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < catalogue->regions.count; i++) {
        qc_compiled *compiled = catalogue->regions.items[i];
        if (compiled->entrance_count)
            catalogue->regions.items[kept++] = compiled;
        else
            qc_arena_free(compiled->arena);
    }
    catalogue->regions.count = kept;
}

/* ---- The cache ---- */

static void read_cache(qc_catalogue *catalogue) {
    qc_diagnostics ignored = {.arena = qc_arena_new()};
    size_t size = 0;
    const char *bytes = qc_cache_read(ignored.arena, cache_kind, catalogue->key, &size);
    for (size_t at = 0; bytes && at < size;) {
        heading head;
        memcpy(&head, bytes + at, sizeof head);
        const char *doors = bytes + at + sizeof head;
        const char *object = doors + head.door_count * sizeof(door);
        if (!install(catalogue, head, doors, object, &ignored))
            break;
        at = (size_t)(object - bytes) + head.object_size;
    }
    qc_arena_free(ignored.arena);
}

static void write_cache(const qc_catalogue *catalogue, qc_arena *arena) {
    qc_text all = {.arena = arena};
    for (size_t i = 0; i < catalogue->regions.count; i++) {
        const qc_compiled *compiled = catalogue->regions.items[i];
        if (!compiled->entrance_count)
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
    for (size_t i = 0; i < catalogue->regions.count; i++)
        qc_arena_free(catalogue->regions.items[i]->arena);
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

/* The runs of a site that count towards the next region. */
static uint64_t credit_of(const qc_site *site) {
    uint64_t runs = site->profile.runs;
    if (runs < LEAST_CREDIT || site->profile.compiles_paid == MOST_COMPILES_PAID)
        return 0;
    return runs;
}

static void charge(qc_site *site) {
    if (credit_of(site))
        site->profile.compiles_paid++;
    site->profile.runs = 0;
    site->profile.compiled = true;
}

static bool compile(qc_catalogue *catalogue, const qc_graph *graph, qc_diagnostics *diagnostics) {
    qc_arena *arena = diagnostics->arena;
    QC_LIST(door) doors = {0};
    for (size_t i = 0; i < graph->vertices.count; i++) {
        const qc_vertex *vertex = graph->vertices.items[i];
        if (vertex->included)
            charge(vertex->site);
        if (vertex->is_entry)
            QC_PUSH(arena, &doors, door_of(vertex));
    }
    qc_unit *unit = qc_unit_new((qc_target){catalogue->code->machine->cpu, QC_EFFORT_FULL}, diagnostics);
    if (!unit)
        return false;
    size_t size = 0;
    const void *object = NULL;
    if (qc_add_region(unit, symbol_of(arena, catalogue->serial), graph, diagnostics) &&
        qc_unit_optimise(unit, diagnostics))
        object = qc_unit_object(arena, unit, &size, diagnostics);
    qc_unit_free(unit);
    heading head = {catalogue->serial, graph->included, doors.count, size};
    return object && install(catalogue, head, doors.items, object, diagnostics);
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
        spent += credit_of(vertex->site) * cost_of_run(vertex->facts);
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
    if (eager)
        qc_lock(&catalogue->lock);
    else if (!qc_try_lock(&catalogue->lock))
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
    qc_unlock(&catalogue->lock);
}
