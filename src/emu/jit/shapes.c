#include "emu/jit/shapes.h"

#include <stdlib.h>

#include "base/file.h"
#include "emu/jit/runtime.h"
#include "emu/jit/samples.h"

/* ---- Choosing ---- */

/* Returns whether the list has grown. Of two shapes for one VGPR, the first stays. */
static bool add_shape(qc_vertex *vertex, qc_shaped_vgpr wanted) {
    for (unsigned i = 0; i < vertex->shape_count; i++)
        if (vertex->shapes[i].vgpr == wanted.vgpr)
            return false;
    if (vertex->shape_count == QC_COUNT(vertex->shapes))
        return false;
    vertex->shapes[vertex->shape_count++] = wanted;
    return true;
}

/* For each vertex, the VGPRs that must not have a shape there. Those that its innermost loop writes would be
 * checked in every round. */
static qc_cells *find_barred(qc_arena *arena, const qc_graph *graph) {
    size_t count = graph->vertices.count, *lengths = QC_NEW_ARRAY(arena, size_t, count);
    qc_cells *barred = QC_NEW_ARRAY(arena, qc_cells, count);
    for (size_t last = 0; last < count; last++) {
        const qc_vertex *target = graph->vertices.items[last]->target;
        if (!target || target->number > last)
            continue;
        qc_cells writes = {0};
        size_t length = last + 1 - target->number;
        for (size_t i = target->number; i <= last; i++)
            qc_unite_cells(&writes, &graph->vertices.items[i]->facts->writes);
        for (size_t i = target->number; i <= last; i++) {
            if (lengths[i] && lengths[i] <= length)
                continue;
            lengths[i] = length;
            barred[i] = writes;
        }
    }
    return barred;
}

/* The test looks in the wave, so the VGPR must not be kept anywhere else. */
static bool may_have_shape(const qc_graph *graph, const qc_vertex *vertex, const qc_cells *barred,
                           unsigned vgpr) {
    if (vertex->loop && qc_has_cell(&vertex->loop->writes, vgpr))
        return false;
    return vertex->included && !vertex->site->profile.meets_other_shape && !qc_has_cell(barred, vgpr) &&
           !qc_is_paired(&graph->pairs, vgpr);
}

static void add_own_shapes(const qc_graph *graph, qc_vertex *vertex, const qc_cells *barred) {
    if (!vertex->facts->loads && !vertex->facts->stores)
        return;
    unsigned vgprs[QC_SAMPLED_VGPRS], count = qc_sampled_vgprs(vertex->site, vgprs);
    for (unsigned i = 0; i < count; i++) {
        qc_lane_shape shape = qc_sampled_shape(vertex->site, i);
        if (shape.piece && may_have_shape(graph, vertex, barred, vgprs[i]))
            add_shape(vertex, (qc_shaped_vgpr){vgprs[i], shape});
    }
}

/* Returns whether the list has grown. */
static bool add_later_shapes(const qc_graph *graph, qc_vertex *vertex, const qc_cells *barred,
                             const qc_vertex *later) {
    bool has_grown = false;
    for (unsigned i = 0; later && i < later->shape_count; i++) {
        unsigned vgpr = later->shapes[i].vgpr;
        if (!qc_has_cell(&vertex->facts->writes, vgpr) && may_have_shape(graph, vertex, barred, vgpr))
            has_grown |= add_shape(vertex, later->shapes[i]);
    }
    return has_grown;
}

void qc_choose_shapes(qc_arena *arena, qc_graph *graph) {
    const qc_cells *barred = find_barred(arena, graph);
    for (size_t i = 0; i < graph->vertices.count; i++)
        add_own_shapes(graph, graph->vertices.items[i], &barred[i]);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = graph->vertices.count; i-- > 0;) {
            qc_vertex *vertex = graph->vertices.items[i];
            has_grown |= add_later_shapes(graph, vertex, &barred[i], vertex->next);
            has_grown |= add_later_shapes(graph, vertex, &barred[i], vertex->target);
        }
    }
}

/* ---- Checking ---- */

/* Words that are all 0 if a row has the shape. */
static qc_llvm misfit(qc_unit *unit, qc_llvm row, unsigned lanes, qc_lane_shape shape) {
    qc_llvm offsets[QC_MAX_LANES];
    for (unsigned lane = 0; lane < lanes; lane++)
        offsets[lane] = qc_i32(unit, qc_shape_offset(shape, lane));
    qc_llvm expected =
        qc_apply(unit, LLVMAdd, qc_emit_load(unit, unit->i32, row), LLVMConstVector(offsets, lanes));
    return qc_apply(unit, LLVMXor, qc_emit_load(unit, qc_shaped(unit->i32, lanes), row), expected);
}

/* Defines a function that takes a wave, and gives whether some VGPR lacks its shape. */
static void define_test(qc_unit *unit, qc_llvm function, unsigned lanes, const qc_shaped_vgpr *wanted,
                        unsigned count) {
    qc_label resume = qc_here(unit);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    qc_continue_at(unit, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    qc_llvm differences = NULL;
    for (unsigned i = 0; i < count; i++) {
        qc_llvm row = qc_offset(unit, LLVMGetParam(function, 0), qc_cell_offset(wanted[i].vgpr));
        differences = qc_either(unit, differences, misfit(unit, row, lanes, wanted[i].shape));
    }
    LLVMBuildRet(unit->builder, qc_any(unit, qc_test_with(unit, LLVMIntNE, differences, 0)));
    qc_continue_at(unit, resume);
}

/* Most entry points of a region want the same few shapes, so they share the tests. */
static qc_llvm call_test(const qc_region_builder *builder, const qc_shaped_vgpr *wanted, unsigned count) {
    qc_unit *unit = builder->unit;
    qc_llvm wave = builder->backing.wave;
    LLVMTypeRef type = qc_type_of_call(unit->i1, &wave, 1);
    const char *name =
        qc_format(unit->arena, "shapes.%s", qc_sha256(unit->arena, wanted, count * sizeof *wanted));
    qc_llvm function = qc_unit_function(unit, name, type);
    if (LLVMIsDeclaration(function))
        define_test(unit, function, builder->graph->code->machine->lanes, wanted, count);
    return LLVMBuildCall2(unit->builder, type, function, &wave, 1, "");
}

static int by_vgpr(const void *left, const void *right) {
    return (int)((const qc_shaped_vgpr *)left)->vgpr - (int)((const qc_shaped_vgpr *)right)->vgpr;
}

void qc_require_shapes(qc_region_builder *builder, const qc_loop *loop, const qc_vertex *head) {
    qc_unit *unit = builder->unit;
    qc_shaped_vgpr unsure[QC_MOST_CARRIED_SHAPES];
    unsigned count = 0;
    for (unsigned i = 0; i < head->shape_count; i++)
        if (!qc_same_shape(builder->shapes[head->shapes[i].vgpr], head->shapes[i].shape))
            unsure[count++] = head->shapes[i];
    if (!count)
        return;
    qsort(unsure, count, sizeof *unsure, by_vgpr);
    qc_label fits = qc_new_label(unit), fails = qc_new_label(unit);
    qc_branch(unit, call_test(builder, unsure, count), QC_UNLIKELY, fails, fits);
    qc_continue_at(unit, fails);
    qc_unload_loop(builder, loop, head);
    qc_leave_at(builder, head->site->offset, qc_i32(unit, QC_REGION_MISSHAPEN));
    qc_continue_at(unit, fits);
}
