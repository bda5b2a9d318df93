/* Checking a shape costs about two instructions, and data may have one by chance. So a shape is assumed only
 * where it is likely to be by design and to save work: in what addresses are made of, in a work-item's
 * ids, and where a large instruction becomes uniform. */
#include "emu/jit/guesses.h"

#include "emu/jit/samples.h"

enum { LARGE_INSTRUCTION = 16 /* terms */, LONG_SEGMENT = 8 /* instructions */ };

/* Compilers put tests for tiny and infinite operands around roots and divisions, which data seldom meets. */
qc_guesses qc_guesses_at(const qc_vertex *vertex) {
    const qc_profile *profile = &vertex->site->profile;
    unsigned masks = profile->masks;
    bool stays_linear = !profile->gave_no_shape;
    return (qc_guesses){.is_speculative = true,
                        .stays_linear = stays_linear,
                        .lanes_agree = stays_linear && masks && !(masks & QC_MASK_MIXED),
                        .stays_in_bounds = profile->patterns && !profile->drops_lanes,
                        .mask_is_full = masks == QC_MASK_FULL,
                        .mask_is_empty = masks == QC_MASK_EMPTY && vertex->facts->has_floats &&
                                         !vertex->facts->writes_exec};
}

/* The VGPRs that addresses are made of. */
static qc_cells vgprs_in_addresses(qc_arena *arena, const qc_segment *segment, const qc_joined_site *sites,
                                   unsigned count) {
    qc_term_list addresses = {0};
    for (unsigned i = 0; i < count; i++)
        for (size_t j = 0; j < sites[i].effects->accesses.count; j++)
            QC_PUSH(arena, &addresses, sites[i].effects->accesses.items[j].address);
    qc_term_list used = qc_reachable(arena, segment->terms, addresses.items, addresses.count);
    qc_cells vgprs = {0};
    for (size_t i = 0; i < used.count; i++) {
        const qc_node *node = qc_node_of(segment->terms, used.items[i]);
        if (node->operation == QC_INPUT && qc_input_location(node) == QC_AT_VGPR)
            qc_add_cell(&vgprs, qc_input_word(node));
    }
    return vgprs;
}

static bool is_uniform(qc_lane_shape shape) {
    return shape.piece && !shape.step && !shape.leap;
}

static bool is_large_and_uniform(const qc_vertex *vertex, unsigned source_count) {
    for (unsigned i = 0; i < source_count; i++)
        if (!is_uniform(qc_sampled_shape(vertex->site, i)))
            return false;
    return vertex->facts->has_floats && vertex->facts->size >= LARGE_INSTRUCTION;
}

const qc_lane_shape *qc_guess_shapes(qc_arena *arena, const qc_segment *segment, const qc_joined_site *sites,
                                     unsigned count) {
    qc_lane_shape *shapes = QC_NEW_ARRAY(arena, qc_lane_shape, QC_VGPR_COUNT);
    qc_cells in_addresses = vgprs_in_addresses(arena, segment, sites, count), written = {0};
    for (unsigned i = 0; i < count; i++) {
        const qc_vertex *vertex = sites[i].vertex;
        unsigned vgprs[QC_SAMPLED_VGPRS], source_count = qc_sampled_vgprs(vertex->site, vgprs);
        for (unsigned j = 0; j < source_count; j++) {
            unsigned vgpr = vgprs[j];
            qc_lane_shape shape = qc_sampled_shape(vertex->site, j);
            bool holds_ids = vgpr == 0 && shape.step == 1 && !vertex->depth && count >= LONG_SEGMENT &&
                             !vertex->facts->has_floats;
            bool pays =
                qc_has_cell(&in_addresses, vgpr) || holds_ids || is_large_and_uniform(vertex, source_count);
            if (pays && segment->is_full && shape.piece && !qc_has_cell(&written, vgpr))
                shapes[vgpr] = shape;
        }
        qc_unite_cells(&written, &vertex->facts->writes);
    }
    for (unsigned vgpr = 0; vgpr < QC_VGPR_COUNT; vgpr++)
        if (is_uniform(segment->sure_shapes[vgpr]) ||
            (segment->sure_shapes[vgpr].piece && qc_has_cell(&in_addresses, vgpr)))
            shapes[vgpr] = segment->sure_shapes[vgpr];
    return shapes;
}

qc_cells qc_guess_uniforms(const qc_graph *graph, const qc_vertex *last, const qc_loop *loop) {
    const qc_profile *profile = &last->target->site->profile;
    qc_cells uniforms = {0}, others = loop->writes;
    if (profile->has_idle_lanes || profile->is_unruly)
        return uniforms;
    for (size_t i = last->target->number; i <= last->number; i++) {
        const qc_site *site = graph->vertices.items[i]->site;
        unsigned vgprs[QC_SAMPLED_VGPRS], count = qc_sampled_vgprs(site, vgprs);
        for (unsigned j = 0; j < count; j++) {
            bool may_be = is_uniform(qc_sampled_shape(site, j)) && !qc_is_paired(&graph->pairs, vgprs[j]);
            qc_add_cell(may_be ? &uniforms : &others, vgprs[j]);
        }
    }
    qc_remove_cells(&uniforms, &others);
    return uniforms;
}
