/* An opcode's shape comes from the signature of its corrected pseudocode, and from the corpus's traits. */
#include <sched.h>

#include "asm/table.h"

static qc_element element_of(qc_type type) {
    if (type.kind == QC_TYPE_SIGNED)
        return QC_ELEMENT_SIGNED;
    if (type.kind != QC_TYPE_FLOAT)
        return QC_ELEMENT_UNSIGNED;
    return type.fraction == 7 ? QC_ELEMENT_BFLOAT : QC_ELEMENT_FLOAT;
}

void qc_operand_types(const qc_isa *isa, const qc_entry *entry, const qc_signature *signature,
                      qc_operand_type types[static QC_OPERAND_COUNT]) {
    for (size_t at = 0; at < QC_OPERAND_COUNT; at++) {
        const qc_operand_use *use = &signature->operands[at];
        unsigned flags = use->read * QC_USE_READ | use->written * QC_USE_WRITTEN |
                         use->scalar * QC_USE_SCALAR | use->mask * QC_USE_MASK;
        types[at] = (qc_operand_type){.words = (uint8_t)use->words,
                                      .use = (uint8_t)flags,
                                      .element = (uint8_t)element_of(use->element),
                                      .bits = (uint8_t)(use->element.width < 64 ? use->element.width : 64)};
    }
    if (qc_has_trait(isa, entry, QC_TRAIT_FACTORS_REPEAT)) {
        types[QC_AT_S0].use |= QC_USE_REPEATS;
        types[QC_AT_S1].use |= QC_USE_REPEATS;
    }
    if (qc_has_trait(isa, entry, QC_TRAIT_ADDEND_REPEATS))
        types[QC_AT_S2].use |= QC_USE_REPEATS;
}

void qc_set_operand_types(qc_opcode *opcode, const qc_operand_type types[static QC_OPERAND_COUNT]) {
#define SET_TYPE(name, member) opcode->member = types[QC_AT_##name];
    QC_OPERANDS(SET_TYPE)
}

static void shape_operands(const qc_isa *isa, const qc_entry *entry, const qc_lowered *checked,
                           qc_shape *shape) {
    qc_operand_types(isa, entry, &checked->signature, shape->operands);
    for (size_t at = 0; at < QC_OPERAND_COUNT; at++) {
        const qc_operand_use *use = &checked->signature.operands[at];
        uint8_t *words = &shape->operands[at].words;
        if (!use->read && !use->written)
            *words = checked->signature.by_number[at];
        /* It cannot run, but a listing must still find its literal. */
        if (checked->reason && at <= QC_AT_D0 && *words == 0)
            *words = 1;
        if (use->words && use->element.width * use->count <= 16)
            shape->halves |= 1U << at;
    }
}

qc_shape qc_find_shape(const qc_decoder *decoder, const qc_opcode_slot *slot, unsigned lanes) {
    const qc_isa *isa = decoder->isa;
    const qc_entry *entry = slot->entry;
    qc_shape shape = {0};
    for (size_t i = 0; i < slot->format->rules.count; i++)
        if (qc_section_covers(slot->format->rules.items[i], entry->format, entry->name))
            shape.rules |= UINT64_C(1) << i;
    if (qc_has_trait(isa, entry, QC_TRAIT_SKIPPED))
        shape.skipped_by = isa->features.mode_vskip;
    if (qc_has_trait(isa, entry, QC_TRAIT_INDEXED))
        shape.indexed_by = isa->features.mode_gpr_index;
    qc_arena *scratch = qc_arena_new();
    const qc_subject *subject = qc_subject_of(scratch, isa, entry);
    shape_operands(isa, entry, qc_check(scratch, subject, &(qc_lower_options){.lanes = lanes}, NULL), &shape);
    qc_arena_free(scratch);
    return shape;
}

const qc_shape *qc_shape_of(const qc_decoder *decoder, qc_opcode_slot *slot) {
    enum { EMPTY, CLAIMED, READY };
    if (atomic_load_explicit(&slot->state, memory_order_acquire) == READY)
        return &slot->shape;
    /* Threads that come together each find the shape. The first stores it, which cannot fail or take long. */
    qc_shape shape = qc_find_shape(decoder, slot, decoder->lanes);
    int expected = EMPTY;
    if (atomic_compare_exchange_strong(&slot->state, &expected, CLAIMED)) {
        slot->shape = shape;
        qc_set_operand_types(&slot->opcode, shape.operands);
        atomic_store_explicit(&slot->state, READY, memory_order_release);
    }
    while (atomic_load_explicit(&slot->state, memory_order_acquire) != READY)
        sched_yield();
    return &slot->shape;
}
