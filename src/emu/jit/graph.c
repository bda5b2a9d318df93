/* Compilers lay a loop out in one piece, so a loop here is the instructions from a backward branch's target
 * to the branch. Code that is laid out otherwise is still right, but slower. */
#include "emu/jit/graph.h"

#include <stdlib.h>
#include <string.h>

#include "codegen/target.h"
#include "emu/jit/guesses.h"
#include "emu/jit/liveness.h"
#include "emu/jit/pairs.h"
#include "emu/jit/shapes.h"

enum { LARGEST_GRAPH = 6000, LONGEST_LOOP = 400 }; /* in instructions */
enum { LONGEST_LIGHT_LOOP = 24 };                  /* in vector instructions */
/* LLVM's time grows faster than the size of a function. */
enum { HEAVIEST_REGION = 40000, WEIGHT_OF_ACCESS = 12, WEIGHT_OF_CALL = 8 };

typedef struct {
    qc_arena *arena, *lasting;
    qc_graph graph;
    qc_map by_site;
} finder;

static qc_vertex *vertex_of(finder *self, qc_site *site) {
    if (!site)
        return NULL;
    qc_vertex *vertex = qc_map_find(&self->by_site, &site, sizeof site);
    if (vertex || self->graph.vertices.count == LARGEST_GRAPH)
        return vertex;
    vertex = QC_NEW(self->arena, qc_vertex);
    *vertex = (qc_vertex){.site = site, .facts = qc_facts_of(self->graph.code, self->lasting, site)};
    qc_map_add(&self->by_site, &site, sizeof site, vertex);
    QC_PUSH(self->arena, &self->graph.vertices, vertex);
    return vertex;
}

static qc_vertex *vertex_at(finder *self, uint64_t offset, uint32_t mode) {
    qc_code *code = self->graph.code;
    return vertex_of(self, qc_fetch(code, code->address + offset, mode));
}

/* After a call, or an instruction that the region leaves to others, control most likely comes back. */
static bool may_reach_next(const qc_vertex *vertex) {
    const qc_facts *facts = vertex->facts;
    const qc_site *site = vertex->site;
    if (facts->kind == QC_SITE_FOREIGN)
        return !site->refusal && site->profile.seen;
    if (facts->flow == QC_FLOW_COMPUTED)
        return site->variants[0]->lowered->signature.operands[QC_AT_D0].written;
    return facts->flow != QC_FLOW_JUMP && facts->flow != QC_FLOW_END;
}

static int by_address(const void *left, const void *right) {
    const qc_site *a = (*(qc_vertex *const *)left)->site, *b = (*(qc_vertex *const *)right)->site;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->mode > b->mode) - (a->mode < b->mode);
}

static size_t weight_of(const qc_vertex *vertex, unsigned vectors) {
    const qc_facts *facts = vertex->facts;
    if (facts->kind == QC_SITE_CALLED)
        return WEIGHT_OF_CALL;
    size_t weight = 1 + facts->size / 8 + (facts->loads || facts->stores ? WEIGHT_OF_ACCESS : 0);
    return vertex->site->variants[0]->lowered->signature.vector ? weight * vectors : weight;
}

/* Which sites a graph includes. The slow ones are those that the lower tiers are running now. */
typedef enum { ALL_SITES, SEEN_SITES, SLOW_SITES } choice;

static bool is_chosen(const qc_site *site, choice chosen) {
    return chosen == ALL_SITES || (chosen == SEEN_SITES ? site->profile.seen : site->profile.runs != 0);
}

static qc_graph find_graph(qc_arena *arena, qc_arena *lasting, qc_code *code, qc_site *root, choice chosen) {
    finder self = {arena, lasting, {.code = code}, {.arena = arena}};
    qc_graph *graph = &self.graph;
    unsigned vectors = code->machine->lanes / qc_native_lanes(code->machine->cpu);
    vertex_of(&self, root)->is_head = true;
    for (size_t i = 0; i < graph->vertices.count; i++) {
        qc_vertex *vertex = graph->vertices.items[i];
        const qc_site *site = vertex->site;
        const qc_facts *facts = vertex->facts;
        bool foreign = facts->kind == QC_SITE_FOREIGN;
        vertex->included = !foreign && is_chosen(site, chosen) && graph->weight < HEAVIEST_REGION;
        graph->weight += vertex->included ? weight_of(vertex, vectors) : 0;
        graph->included += vertex->included;
        if (may_reach_next(vertex))
            vertex->next = vertex_at(&self, site->offset + site->decoded.size, facts->next_mode);
        if (!foreign && (facts->flow == QC_FLOW_JUMP || facts->flow == QC_FLOW_BRANCH))
            vertex->target = vertex_at(&self, (uint64_t)site->decoded.target, facts->next_mode);
    }
    graph->tracking = code->tracking;
    if (graph->vertices.count > 1)
        qsort(graph->vertices.items, graph->vertices.count, sizeof *graph->vertices.items, by_address);
    for (size_t i = 0; i < graph->vertices.count; i++)
        graph->vertices.items[i]->number = i;
    return *graph;
}

/* Code that is too much for one region is compiled piece by piece, and no piece twice. */
qc_graph qc_find_graph(qc_arena *arena, qc_arena *lasting, qc_code *code, qc_site *root, bool everything) {
    qc_graph graph = find_graph(arena, lasting, code, root, everything ? ALL_SITES : SEEN_SITES);
    return everything || graph.weight < HEAVIEST_REGION ? graph
                                                        : find_graph(arena, lasting, code, root, SLOW_SITES);
}

/* ---- Heads and loops ---- */

static void find_heads(qc_arena *arena, const qc_graph *graph) {
    bool *reached = QC_NEW_ARRAY(arena, bool, graph->vertices.count);
    for (size_t i = 0; i < graph->vertices.count; i++) {
        const qc_vertex *vertex = graph->vertices.items[i];
        if (vertex->target)
            vertex->target->is_head = true;
        if (!vertex->next)
            continue;
        vertex->next->is_head |=
            !vertex->included || vertex->facts->flow != QC_FLOW_NEXT || reached[vertex->next->number];
        reached[vertex->next->number] = true;
    }
}

static bool branches_back(const qc_vertex *vertex) {
    return vertex->included && vertex->target && vertex->target->included &&
           vertex->target->number <= vertex->number;
}

static bool stays_in_graph(qc_flow flow) {
    return flow == QC_FLOW_NEXT || flow == QC_FLOW_JUMP || flow == QC_FLOW_BRANCH;
}

/* For the vertices from a backward branch's target to the branch, `last`. */
static void note_nesting(const qc_graph *graph, const qc_vertex *last) {
    bool has_barrier = false, writes_exec = false;
    for (size_t i = last->target->number; i <= last->number; i++) {
        has_barrier |= graph->vertices.items[i]->facts->flow == QC_FLOW_BARRIER;
        writes_exec |= graph->vertices.items[i]->facts->writes_exec;
    }
    for (size_t i = last->target->number; i <= last->number; i++) {
        qc_vertex *vertex = graph->vertices.items[i];
        const qc_profile *profile = &vertex->site->profile;
        vertex->depth += !has_barrier;
        vertex->diverges |= writes_exec && !has_barrier && (profile->has_idle_lanes || !profile->seen);
    }
}

/* Whether the host has registers for the VGPRs that go from one round to the next. */
static bool has_room(const qc_graph *graph, const qc_vertex *head, const qc_loop *loop) {
    const qc_machine *machine = graph->code->machine;
    unsigned carried = 0;
    for (unsigned vgpr = 0; vgpr < QC_VGPR_COUNT; vgpr++)
        carried += qc_has_cell(&loop->writes, vgpr) && qc_is_live(head, vgpr);
    return carried * machine->lanes <= qc_native_words(machine->cpu);
}

/* A pair stays in its row. So do all VGPRs of a long loop, and of one that has no room and loses lanes. Their
 * segments may then run in strips. */
static void choose_kept_vgprs(const qc_graph *graph, const qc_vertex *last, qc_loop *loop) {
    size_t length = 0;
    bool has_doubles = false;
    for (size_t i = last->target->number; i <= last->number; i++) {
        const qc_vertex *vertex = graph->vertices.items[i];
        length += vertex->included && vertex->site->variants[0]->lowered->signature.vector;
        has_doubles |= vertex->included && vertex->facts->has_doubles;
    }
    loop->keeps_vgprs = length <= LONGEST_LIGHT_LOOP && !has_doubles &&
                        (!last->diverges || has_room(graph, last->target, loop));
    qc_cells in_rows = {0};
    for (unsigned vgpr = 0; vgpr < QC_VGPR_COUNT; vgpr++)
        if (!loop->keeps_vgprs || qc_is_paired(&graph->pairs, vgpr))
            qc_add_cell(&in_rows, vgpr);
    qc_remove_cells(&loop->writes, &in_rows);
}

/* Whether a loop is one block, and changes nothing but the registers that it keeps. */
static bool can_replay(const qc_graph *graph, const qc_vertex *last, const qc_loop *loop) {
    for (size_t i = last->target->number; i <= last->number; i++) {
        const qc_vertex *vertex = graph->vertices.items[i];
        const qc_facts *facts = vertex->facts;
        qc_cells outside = facts->writes;
        qc_remove_cells(&outside, &loop->writes);
        if (!vertex->included || facts->stores || facts->next_mode != vertex->site->mode ||
            memcmp(&outside, &(qc_cells){0}, sizeof outside) != 0)
            return false;
        if (vertex != last && (facts->flow != QC_FLOW_NEXT || vertex->next != graph->vertices.items[i + 1] ||
                               vertex->next->is_head))
            return false;
    }
    return loop->keeps_vgprs;
}

/* Makes a loop of the vertices from a backward branch's target to the branch, `last`. They must hold no other
 * loop, and nothing that returns to the caller. Nor may they hold an instruction that the lower tiers are
 * known to run: a loop is entered only at its head, so those tiers would have to finish every round. */
static void try_loop(qc_arena *arena, const qc_graph *graph, const qc_vertex *last) {
    size_t first = last->target->number;
    qc_loop loop = {0};
    if (last->number - first > LONGEST_LOOP)
        return;
    for (size_t i = first; i <= last->number; i++) {
        const qc_vertex *vertex = graph->vertices.items[i];
        if (!vertex->included && vertex->site->profile.seen)
            return;
        if (!vertex->included)
            continue;
        if (vertex->loop || vertex->facts->kind != QC_SITE_JOINED || !stays_in_graph(vertex->facts->flow) ||
            (branches_back(vertex) && vertex->target->number > first))
            return;
        qc_unite_cells(&loop.writes, &vertex->facts->writes);
    }
    choose_kept_vgprs(graph, last, &loop);
    /* Telling the tracker is an effect. */
    if (!graph->tracking && can_replay(graph, last, &loop)) {
        loop.replayed_from = last->target;
        loop.uniforms = qc_guess_uniforms(graph, last, &loop);
    }
    const qc_loop *kept = qc_copy(arena, &loop, sizeof loop);
    for (size_t i = first; i <= last->number; i++)
        graph->vertices.items[i]->loop = graph->vertices.items[i]->included ? kept : NULL;
}

void qc_analyse_graph(qc_arena *arena, qc_graph *graph) {
    qc_find_liveness(graph);
    find_heads(arena, graph);
    for (size_t i = 0; i < graph->vertices.count; i++)
        if (branches_back(graph->vertices.items[i]))
            note_nesting(graph, graph->vertices.items[i]);
    graph->pairs = qc_choose_pairs(graph);
    for (size_t i = graph->vertices.count; i-- > 0;)
        if (branches_back(graph->vertices.items[i]))
            try_loop(arena, graph, graph->vertices.items[i]);
    qc_choose_shapes(arena, graph);
    /* A loop is entered only at its head, since a second entry point would make it harder to optimise. */
    for (size_t i = 0; i < graph->vertices.count; i++) {
        qc_vertex *vertex = graph->vertices.items[i];
        vertex->is_entry |= vertex->included && vertex->is_head && !vertex->loop;
        if (branches_back(vertex))
            vertex->target->is_entry = true;
        if (vertex->next && vertex->next->loop != vertex->loop)
            vertex->next->is_head = true;
    }
}
