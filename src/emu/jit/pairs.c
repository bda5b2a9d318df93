#include "emu/jit/pairs.h"

#include <assert.h>

#include "qcode/wave.h"

enum { DEEPEST_COUNTED = 8 /* loops */ };

/* ---- Choosing ---- */

/* Moving the pairs costs about as much as a hundred instructions, which only a loop with no barrier repays.
 */
static void count_uses(const qc_graph *graph, uint64_t *uses) {
    for (size_t i = 0; i < graph->vertices.count; i++) {
        const qc_vertex *vertex = graph->vertices.items[i];
        if (!vertex->included || !vertex->depth || !vertex->facts->has_doubles)
            continue;
        unsigned depth = vertex->depth < DEEPEST_COUNTED ? vertex->depth : DEEPEST_COUNTED;
        const qc_decoded_part *part = &vertex->site->decoded.parts[0];
        for (qc_location at = 0; qc_is_operand(at); at++) {
            const qc_operand *operand = qc_instruction_operand(&part->instruction, at);
            if (part->words[at] == 2 && operand->file == QC_FILE_VGPR && operand->index + 1 < QC_VGPR_COUNT)
                uses[operand->index] += 1U << depth;
        }
    }
}

/* Rules out both pairs that a VGPR can be in. */
static void rule_out(uint64_t *uses, unsigned vgpr) {
    uses[vgpr] = 0;
    if (vgpr)
        uses[vgpr - 1] = 0;
}

/* A handler finds its operands in the wave. */
static void rule_out_operands_of_calls(const qc_graph *graph, uint64_t *uses) {
    for (size_t i = 0; i < graph->vertices.count; i++) {
        const qc_vertex *vertex = graph->vertices.items[i];
        if (!vertex->included || vertex->facts->kind != QC_SITE_CALLED)
            continue;
        for (unsigned vgpr = 0; vgpr < QC_VGPR_COUNT; vgpr++)
            if (qc_has_cell(&vertex->facts->reads, vgpr) || qc_has_cell(&vertex->facts->writes, vgpr))
                rule_out(uses, vgpr);
    }
}

/* RDNA's pairs need not be aligned, so they may overlap. The one that is used most wins. */
qc_cells qc_choose_pairs(const qc_graph *graph) {
    uint64_t uses[QC_VGPR_COUNT] = {0};
    qc_cells pairs = {0};
    count_uses(graph, uses);
    rule_out_operands_of_calls(graph, uses);
    for (;;) {
        unsigned best = 0;
        for (unsigned vgpr = 1; vgpr < QC_VGPR_COUNT; vgpr++)
            best = uses[vgpr] > uses[best] ? vgpr : best;
        if (!uses[best])
            return pairs;
        qc_add_cell(&pairs, best);
        rule_out(uses, best);
        rule_out(uses, best + 1);
    }
}

/* ---- Rows ---- */

qc_pair_rows qc_new_pair_rows(qc_unit *unit, const qc_graph *graph) {
    qc_pair_rows self = {.unit = unit, .lanes = graph->code->machine->lanes};
    qc_llvm offsets[QC_COUNT(self.firsts)];
    for (unsigned vgpr = 0; vgpr < QC_VGPR_COUNT; vgpr++) {
        if (!qc_has_cell(&graph->pairs, vgpr))
            continue;
        offsets[self.count] = qc_i32(unit, qc_cell_offset(vgpr));
        self.firsts[self.count++] = (uint16_t)vgpr;
    }
    if (!self.count)
        return self;
    self.rows = qc_local(unit, LLVMArrayType2(qc_shaped(unit->i64, self.lanes), self.count));
    self.table = qc_constant_data(unit, LLVMConstArray2(unit->i32, offsets, self.count));
    return self;
}

static qc_llvm row_numbered(const qc_pair_rows *self, qc_llvm number) {
    return qc_index(self->unit, qc_shaped(self->unit->i64, self->lanes), self->rows, number);
}

qc_llvm qc_row_of_pair(const qc_pair_rows *self, unsigned first) {
    unsigned number = 0;
    while (number < self->count && self->firsts[number] != first)
        number++;
    assert(number < self->count);
    return row_numbered(self, qc_i64(self->unit, number));
}

typedef void pair_mover(const qc_pair_rows *self, qc_llvm whole, qc_llvm low, qc_llvm high);

static void move_pairs(const qc_pair_rows *self, qc_llvm wave, pair_mover *move) {
    qc_unit *unit = self->unit;
    if (!self->count)
        return;
    qc_label loop = qc_new_label(unit), done = qc_new_label(unit), before = qc_jump(unit, loop);
    qc_continue_at(unit, loop);
    qc_llvm number = qc_merge(unit, (qc_llvm[]){qc_i64(unit, 0)}, &before, 1);
    qc_llvm offset = qc_emit_load(unit, unit->i32, qc_index(unit, unit->i32, self->table, number));
    qc_llvm low = qc_index(unit, unit->i8, wave, offset);
    move(self, row_numbered(self, number), low, qc_offset(unit, low, qc_cell_offset(1) - qc_cell_offset(0)));
    qc_llvm next = qc_apply_with(unit, LLVMAdd, number, 1);
    LLVMAddIncoming(number, &next, &loop, 1);
    qc_branch(unit, qc_test_with(unit, LLVMIntNE, next, self->count), QC_EITHER, loop, done);
    qc_continue_at(unit, done);
}

static void join_pair(const qc_pair_rows *self, qc_llvm whole, qc_llvm low, qc_llvm high) {
    qc_unit *unit = self->unit;
    LLVMTypeRef words = qc_shaped(unit->i32, self->lanes);
    qc_llvm low_words = qc_emit_load(unit, words, low);
    qc_put(unit, qc_pair_words(unit, qc_emit_load(unit, words, high), low_words), whole);
}

static void split_pair(const qc_pair_rows *self, qc_llvm whole, qc_llvm low, qc_llvm high) {
    qc_unit *unit = self->unit;
    qc_llvm both = qc_emit_load(unit, qc_shaped(unit->i64, self->lanes), whole);
    qc_put(unit, qc_fit(unit, both, unit->i32), low);
    qc_put(unit, qc_fit(unit, qc_apply_with(unit, LLVMLShr, both, 32), unit->i32), high);
}

void qc_join_pairs(const qc_pair_rows *self, qc_llvm wave) {
    move_pairs(self, wave, join_pair);
}

void qc_split_pairs(const qc_pair_rows *self, qc_llvm wave) {
    move_pairs(self, wave, split_pair);
}
