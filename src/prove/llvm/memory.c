#include "prove/llvm/memory.h"

#include "ir/forward.h"

bool qc_ll_is_in_launch(const qc_terms *terms, qc_space space, qc_term address) {
    uint64_t place;
    return qc_is_constant(terms, address, &place) && space == QC_SPACE_GLOBAL &&
           place - QC_LL_LAUNCH_ADDRESS < QC_LL_LAUNCH_SIZE;
}

static qc_term launch_word(qc_ll_initial_memory *memory, uint64_t address) {
    qc_arena *arena = memory->by_address.arena;
    qc_term *word = qc_map_find(&memory->by_address, &address, sizeof address);
    if (!word) {
        word = QC_NEW(arena, qc_term);
        *word = qc_undefined(memory->terms, 32);
        qc_map_add(&memory->by_address, &address, sizeof address, word);
        QC_PUSH(arena, &memory->words, (qc_ll_launch_word){address, *word});
    }
    return *word;
}

/* Wide values are read a word at a time, as instructions read them. */
qc_term qc_ll_initial_value(qc_ll_initial_memory *memory, qc_space space, qc_term address, unsigned width) {
    qc_terms *terms = memory->terms;
    bool in_launch = qc_ll_is_in_launch(terms, space, address);
    qc_term value = QC_NO_TERM;
    for (unsigned done = 0; done < width;) {
        qc_term part;
        if (in_launch) {
            uint64_t at = qc_node_of(terms, address)->value + done / 8;
            part = qc_extract(terms, launch_word(memory, at & ~(uint64_t)3), (unsigned)(at % 4) * 8, 8);
        } else {
            unsigned size = 32;
            while (size > width - done)
                size /= 2;
            part = qc_intern(terms, (qc_node){.operation = QC_LOAD,
                                              .width = (unsigned char)size,
                                              .operands = {qc_binary_with(terms, QC_ADD, address, done / 8)},
                                              .value = space});
        }
        value = value ? qc_binary(terms, QC_CONCATENATE, part, value) : part;
        done += qc_width(terms, part);
    }
    return value;
}

qc_term qc_ll_overlap(qc_terms *terms, qc_term a, uint64_t a_size, qc_term b, uint64_t b_size) {
    qc_term distance = qc_binary_with(terms, QC_ADD, qc_binary(terms, QC_SUBTRACT, a, b), a_size - 1);
    return qc_binary_with(terms, QC_BELOW, distance, a_size + b_size - 1);
}

qc_term qc_ll_overlay(qc_terms *terms, const qc_access *store, qc_term address, qc_term value,
                      unsigned alignment) {
    unsigned size = qc_width(terms, value) / 8, stored_size = qc_access_size(terms, store);
    if (qc_is(terms, qc_ll_overlap(terms, address, size, store->address, stored_size), 0))
        return value;
    if (size != stored_size || size > alignment)
        return qc_overlay_store(terms, store, address, value);
    qc_term hits = qc_and(terms, store->guard, qc_binary(terms, QC_EQUAL, store->address, address));
    return qc_select(terms, hits, store->value, value);
}

qc_term qc_ll_value_after(qc_ll_initial_memory *memory, const qc_ll_stores *stores, qc_space space,
                          qc_term address, unsigned width) {
    qc_terms *terms = memory->terms;
    qc_term value = qc_ll_initial_value(memory, space, address, width);
    if (qc_ll_is_in_launch(terms, space, address))
        return value; /* the IR stores nothing there, and code that does is reported for that store */
    for (size_t i = 0; i < stores->count; i++)
        if (stores->items[i].space == space)
            value = qc_ll_overlay(terms, &stores->items[i], address, value, 1);
    return value;
}
