#include "prove/decide/flat.h"

#include "prove/decide/fold.h"

static bool is_leaf(const qc_node *node) {
    return qc_has_flag(node->operation, QC_IMPURE);
}

/* The bits of an operand that some bits of a node depend on. */
static uint64_t needed_of(const qc_terms *terms, const qc_node *node, unsigned index, uint64_t needed) {
    const qc_node *own = qc_node_of(terms, node->operands[index]),
                  *second = qc_node_of(terms, node->operands[1]);
    const qc_node *other = qc_node_of(terms, node->operands[!index]);
    switch (node->operation) {
    case QC_NOT:
    case QC_XOR:
    case QC_ZERO_EXTEND: return needed;
    case QC_AND: return needed & ~other->zeros;
    case QC_OR: return needed & ~other->ones;
    case QC_ADD:
    case QC_SUBTRACT:
    case QC_MULTIPLY: return qc_mask(64 - (unsigned)__builtin_clzll(needed));
    case QC_SELECT: return index ? needed : 1;
    case QC_EXTRACT: return needed << node->value;
    case QC_CONCATENATE: return index ? needed : needed >> second->width;
    case QC_SIGN_EXTEND: return needed | (uint64_t)(needed > qc_mask(own->width)) << (own->width - 1);
    case QC_SHIFT_LEFT:
        return second->operation == QC_CONSTANT && second->value < 64 ? needed >> second->value : UINT64_MAX;
    default: return UINT64_MAX; /* needing all is always right */
    }
}

qc_flat qc_flatten(qc_arena *arena, qc_terms *terms, qc_term question) {
    qc_arena *scratch = qc_arena_new();
    uint64_t *needed = QC_NEW_ARRAY(scratch, uint64_t, question + 1);
    bool *reached = QC_NEW_ARRAY(scratch, bool, question + 1);
    needed[question] = reached[question] = true;
    qc_flat flat = {.terms = terms, .root = question};
    for (qc_term term = question; term != QC_NO_TERM; term--) {
        const qc_node *node = qc_node_of(terms, term);
        if (!reached[term])
            continue;
        QC_PUSH(arena, &flat.used, term);
        uint64_t bits = needed[term] & qc_mask(node->width);
        if (is_leaf(node)) {
            bits &= ~(node->zeros | node->ones);
            QC_PUSH(arena, &flat.leaves, (qc_leaf){term, bits, (unsigned)__builtin_popcountll(bits)});
            flat.bits += (unsigned)__builtin_popcountll(bits);
            continue;
        }
        for (unsigned i = 0; i < QC_MOST_OPERANDS && node->operands[i]; i++) {
            reached[node->operands[i]] = true;
            if (bits)
                needed[node->operands[i]] |= needed_of(terms, node, i, bits);
        }
    }
    qc_arena_free(scratch);
    return flat;
}

static size_t count_marked(const qc_flat *flat, const bool *marked) {
    size_t count = 0;
    for (size_t i = 0; i < flat->leaves.count; i++)
        count += marked[flat->leaves.items[i].term];
    return count;
}

qc_flat qc_flatten_claim(qc_arena *arena, qc_terms *terms, qc_term question, bool widely) {
    qc_arena *scratch = qc_arena_new();
    qc_term_list conjuncts = {0};
    qc_add_conjuncts(scratch, terms, question, &conjuncts);
    qc_flat *flats = QC_NEW_ARRAY(scratch, qc_flat, conjuncts.count);
    size_t largest = 0;
    for (size_t i = 0; i < conjuncts.count; i++) {
        flats[i] = qc_flatten(scratch, terms, conjuncts.items[i]);
        if (flats[i].used.count > flats[largest].used.count)
            largest = i;
    }
    bool *marked = QC_NEW_ARRAY(scratch, bool, terms->nodes.count);
    qc_term kept = qc_constant(terms, 1, 1);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = 0; i < conjuncts.count; i++) {
            size_t shared = count_marked(&flats[i], marked);
            bool belongs = i == largest || shared == flats[i].leaves.count || (widely && shared);
            if (!belongs || !flats[i].root)
                continue;
            for (size_t j = 0; j < flats[i].leaves.count; j++)
                marked[flats[i].leaves.items[j].term] = true;
            kept = qc_and(terms, kept, flats[i].root);
            flats[i].root = QC_NO_TERM;
            has_grown = true;
        }
    }
    qc_arena_free(scratch);
    return qc_flatten(arena, terms, kept);
}

/* Puts each run of a leaf's needed bits in its place. */
static qc_term spread(qc_terms *to, const qc_node *node, uint64_t needed, qc_term packed) {
    qc_term value = qc_constant(to, node->width, node->ones);
    for (unsigned taken = 0; needed;) {
        unsigned low = (unsigned)__builtin_ctzll(needed);
        unsigned length = ~needed >> low ? (unsigned)__builtin_ctzll(~needed >> low) : 64 - low;
        qc_term run = qc_resize(to, qc_extract(to, packed, taken, length), node->width, false);
        value = qc_or(to, value, qc_binary_with(to, QC_SHIFT_LEFT, run, low));
        taken += length;
        needed &= ~(qc_mask(length) << low);
    }
    return value;
}

qc_term qc_flat_apply(const qc_flat *flat, qc_terms *to, const qc_term *values) {
    qc_copier copier = qc_new_copier(qc_arena_new(), to, flat->terms, NULL, NULL);
    for (size_t i = 0; i < flat->leaves.count; i++) {
        const qc_leaf *leaf = &flat->leaves.items[i];
        qc_node node = *qc_node_of(flat->terms, leaf->term);
        copier.copies[leaf->term] = spread(to, &node, leaf->needed, values[i]);
    }
    qc_term root = qc_copy_term(&copier, flat->root);
    qc_arena_free(copier.arena);
    return root;
}

qc_replacements qc_flat_guess(qc_arena *arena, const qc_flat *flat, const uint64_t *values) {
    qc_replacements guess = {0};
    for (size_t i = 0; i < flat->leaves.count; i++) {
        const qc_leaf *leaf = &flat->leaves.items[i];
        qc_node node = *qc_node_of(flat->terms, leaf->term);
        qc_term value = spread(flat->terms, &node, leaf->needed, qc_constant(flat->terms, 64, values[i]));
        QC_PUSH(arena, &guess, (qc_replacement){leaf->term, value});
    }
    return guess;
}
