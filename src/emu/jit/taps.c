#include "emu/jit/taps.h"

#include <assert.h>

#include "asm/join.h"
#include "emu/jit/runtime.h"

static const qc_tap *tap_of(const qc_graph *graph, const qc_site *site, unsigned part) {
    return qc_tap_of(graph->code->machine, site->variants[part]);
}

static bool is_news(const qc_graph *graph, const qc_site *site) {
    return graph->tracking & QC_TRACKS_FOR_CHECKS ||
           (graph->tracking && !qc_is_quiet(tap_of(graph, site, 0)));
}

static void add_slots(qc_arena *arena, qc_segment_taps *taps, const qc_tap *tap) {
    int first = (int)taps->slots.count;
    for (size_t i = 0; i < tap->slots.count; i++) {
        qc_tap_slot slot = tap->slots.items[i];
        slot.at += (int)taps->size;
        if (slot.gate != QC_NOT_TAPPED)
            slot.gate += first;
        QC_PUSH(arena, &taps->slots, slot);
    }
    taps->size += tap->size;
}

/* The tracker is told before a segment's stores, so a store ends it: the checker looks at what the store
 * replaces. So does a wait at which a load into LDS may land, since later loads must see that. */
static bool ends_segment(const qc_graph *graph, const qc_site *site) {
    bool may_land = graph->tracking & QC_TRACKS_LANDINGS && tap_of(graph, site, 0)->waits.count;
    return may_land || site->facts->stores;
}

bool qc_join_taps(qc_segment_taps *taps, qc_segment *segment, const qc_graph *graph, const qc_site *site) {
    if (!is_news(graph, site))
        return false;
    qc_arena *arena = segment->sequence->arena;
    const qc_program nothing = {.terms = segment->terms};
    const qc_program *programs[QC_COUNT(site->variants)] = {0};
    for (unsigned i = 0; i < site->decoded.part_count; i++) {
        const qc_tap *tap = tap_of(graph, site, i);
        programs[i] = tap->variant ? &tap->variant->lowered->program : &nothing;
        add_slots(arena, taps, tap);
    }
    qc_term anywhere = qc_constant(segment->terms, 64, 0); /* no tap reads PC */
    qc_effects effects = qc_join_decoded(segment->sequence, &site->decoded, programs, anywhere, QC_NO_TERM);
    for (size_t i = 0; i < effects.accesses.count; i++)
        QC_PUSH(arena, &taps->values, effects.accesses.items[i].value);
    assert(taps->values.count == taps->slots.count);
    taps->has_news = true;
    return ends_segment(graph, site) || taps->size > QC_MOST_TAPPED_BYTES / 2;
}

void qc_rewrite_taps(qc_segment_taps *taps, qc_speculator *speculator, const qc_terms *terms) {
    qc_term *values = taps->values.items;
    for (size_t i = 0; i < taps->slots.count; i++) {
        const qc_tap_slot *slot = &taps->slots.items[i];
        if (slot->gate != QC_NOT_TAPPED && qc_is(terms, values[slot->gate], 0))
            values[i] = QC_NO_TERM;
        else
            values[i] =
                qc_rewrite_term(speculator, values[i], slot->is_row ? QC_ACTIVE_LANES : QC_WHOLE_WAVE);
    }
}

static qc_llvm context_member(const qc_region_builder *builder, size_t offset) {
    return qc_emit_load(builder->unit, builder->unit->pointer,
                        qc_offset(builder->unit, builder->context, offset));
}

static void call(const qc_region_builder *builder, size_t function, qc_llvm *arguments, unsigned count) {
    qc_unit *unit = builder->unit;
    LLVMTypeRef type = qc_type_of_call(LLVMVoidTypeInContext(unit->context), arguments, count);
    LLVMBuildCall2(unit->builder, type, context_member(builder, function), arguments, count, "");
}

static qc_llvm read_exec(qc_region_builder *builder) {
    qc_unit *unit = builder->unit;
    qc_llvm exec = qc_i64(unit, 0);
    for (unsigned word = 0; word < builder->graph->code->machine->lanes / 32; word++) {
        qc_llvm half = qc_emit_load(unit, unit->i32, qc_slot_of(builder, QC_CELL_EXEC + word));
        exec = qc_apply(unit, LLVMOr, exec,
                        qc_apply_with(unit, LLVMShl, qc_fit(unit, half, unit->i64), 32 * word));
    }
    return exec;
}

static void call_tracker(qc_region_builder *builder, const qc_site *first, unsigned count, qc_llvm tapped) {
    qc_unit *unit = builder->unit;
    qc_llvm arguments[] = {context_member(builder, offsetof(qc_region_context, worker)),
                           builder->backing.wave,
                           qc_i64(unit, first->offset),
                           qc_i32(unit, first->mode),
                           qc_i32(unit, count),
                           read_exec(builder),
                           tapped};
    call(builder, offsetof(qc_region_context, track_run), arguments, QC_COUNT(arguments));
}

void qc_emit_taps(qc_region_builder *builder, qc_emitter *emitter, const qc_segment_taps *taps,
                  const qc_site *first, unsigned count) {
    qc_unit *unit = builder->unit;
    if (!taps->has_news)
        return;
    if (!builder->tapped) {
        builder->tapped = qc_local(unit, LLVMArrayType2(unit->i8, QC_MOST_TAPPED_BYTES));
        LLVMSetAlignment(builder->tapped, 64);
    }
    for (size_t i = 0; i < taps->slots.count; i++) {
        const qc_tap_slot *slot = &taps->slots.items[i];
        if (!taps->values.items[i])
            continue;
        qc_llvm value = qc_value_of(emitter, taps->values.items[i]);
        qc_put(unit, qc_spread(unit, value, slot->is_row ? emitter->terms->lanes : 0),
               qc_offset(unit, builder->tapped, (size_t)slot->at));
    }
    call_tracker(builder, first, count, builder->tapped);
}

void qc_emit_before_call(qc_region_builder *builder, const qc_site *site) {
    if (is_news(builder->graph, site))
        call_tracker(builder, site, 1, LLVMConstNull(builder->unit->pointer));
}

void qc_emit_after_call(const qc_region_builder *builder, const qc_site *site) {
    if (!site->variants[0]->lowered->timing.lands_late)
        return;
    qc_llvm worker = context_member(builder, offsetof(qc_region_context, worker));
    call(builder, offsetof(qc_region_context, hold_back), &worker, 1);
}
