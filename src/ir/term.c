/* The table of terms: a list of nodes, and an open-addressed index of it that is at most half full. */
#include "ir/term.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "ir/known_bits.h"

#define OPERATION_INFO(name, text, operands, flags) {text, operands, flags},
const qc_operation_info qc_operations[] = {QC_OPERATIONS(OPERATION_INFO)};

qc_terms *qc_terms_new(qc_arena *arena, unsigned lanes) {
    assert(lanes == 32 || lanes == 64);
    qc_terms *terms = QC_NEW(arena, qc_terms);
    *terms = (qc_terms){.arena = arena, .lanes = lanes, .slot_count = 256};
    terms->slots = QC_NEW_ARRAY(arena, qc_term, terms->slot_count);
    terms->nodes.capacity = terms->slot_count / 2;
    terms->nodes.items = QC_NEW_ARRAY(arena, qc_node, terms->nodes.capacity);
    terms->nodes.count = 1; /* QC_NO_TERM */
    return terms;
}

qc_terms *qc_terms_copy(qc_arena *arena, const qc_terms *terms) {
    qc_terms *copy = qc_copy(arena, terms, sizeof *terms);
    copy->arena = arena;
    copy->slots = qc_copy(arena, terms->slots, terms->slot_count * sizeof *terms->slots);
    copy->nodes.items = qc_copy(arena, terms->nodes.items, terms->nodes.count * sizeof(qc_node));
    copy->nodes.capacity = terms->nodes.count;
    return copy;
}

static bool is_float_width(unsigned width) {
    return width == 16 || width == 32 || width == 64;
}

static bool is_table(const qc_terms *terms, qc_term table, unsigned index_width, unsigned width) {
    qc_term entries[QC_MOST_ARGUMENTS];
    unsigned count = qc_arguments_of(terms, table, entries);
    for (unsigned i = 0; i < count; i++)
        if (qc_node_of(terms, entries[i])->operation != QC_CONSTANT || qc_width(terms, entries[i]) != width)
            return false;
    return width <= 32 && count - 1 == qc_mask(index_width);
}

static bool is_well_formed(const qc_terms *terms, const qc_node *node) {
    unsigned width = node->width, a = qc_width(terms, node->operands[0]),
             b = qc_width(terms, node->operands[1]);
    unsigned c = qc_width(terms, node->operands[2]);
    const qc_operation_info *info = &qc_operations[node->operation];
    if (width < 1 || width > 64 ||
        (info->flags & QC_ROUNDS && qc_width(terms, node->operands[info->operand_count - 1]) != 2))
        return false;
    switch (node->operation) {
    case QC_CONSTANT: return node->value <= qc_mask(width);
    case QC_INPUT:
    case QC_UNDEFINED:
    case QC_PARAMETER:
    case QC_ARGUMENTS:
    case QC_OPAQUE: return true;
    case QC_LANE: return width == 32;
    case QC_NOT:
    case QC_COUNT_ONES:
    case QC_LEADING_ZEROS:
    case QC_REVERSE: return a == width;
    case QC_AND:
    case QC_OR:
    case QC_XOR:
    case QC_ADD:
    case QC_SUBTRACT:
    case QC_MULTIPLY:
    case QC_DIVIDE:
    case QC_REMAINDER:
    case QC_SHIFT_LEFT:
    case QC_SHIFT_RIGHT:
    case QC_SHIFT_SIGNED: return a == width && b == width;
    case QC_EQUAL:
    case QC_BELOW:
    case QC_LESS: return width == 1 && a == b;
    case QC_SELECT: return a == 1 && b == width && c == width;
    case QC_RARELY: return a == 1 && width == 1;
    case QC_EXTRACT: return node->value + width <= a && width < a;
    case QC_CONCATENATE: return a + b == width;
    case QC_ZERO_EXTEND:
    case QC_SIGN_EXTEND: return a < width;
    case QC_FLOAT_ADD:
    case QC_FLOAT_MULTIPLY:
    case QC_FLOAT_DIVIDE: return is_float_width(width) && a == width && b == width;
    case QC_FLOAT_FMA: return is_float_width(width) && a == width && b == width && c == width;
    case QC_FLOAT_SQRT:
    case QC_FLOAT_INTEGRAL: return is_float_width(width) && a == width;
    case QC_FLOAT_CONVERT: return is_float_width(width) && is_float_width(a) && a != width;
    case QC_FLOAT_FROM_SIGNED:
    case QC_FLOAT_FROM_UNSIGNED: return is_float_width(width) && a == 32;
    case QC_FLOAT_TO_SIGNED:
    case QC_FLOAT_TO_UNSIGNED: return is_float_width(a) && width == 32;
    case QC_FLOAT_EQUAL:
    case QC_FLOAT_LESS: return is_float_width(a) && a == b && width == 1;
    case QC_FLOAT_IS_NAN: return is_float_width(a) && width == 1;
    case QC_BALLOT: return a == 1 && width == terms->lanes;
    case QC_LANE_BIT:
        return a == terms->lanes && width == 1 && !qc_node_of(terms, node->operands[0])->varying;
    case QC_READ_LANE: return a == width && b == 32;
    case QC_LOAD: return a == 64 && (width == 8 || is_float_width(width));
    case QC_CALL: return qc_width(terms, (qc_term)node->value) == width;
    case QC_LOOKUP: return is_table(terms, (qc_term)node->value, a, width);
    }
    return false;
}

static bool is_varying(const qc_terms *terms, const qc_node *node) {
    if (node->operation == QC_INPUT)
        return node->varying;
    if (node->operation == QC_LANE || node->operation == QC_LANE_BIT)
        return true;
    if (node->operation == QC_BALLOT)
        return false;
    bool varying = node->operation == QC_LOAD && node->varying;
    for (unsigned i = node->operation == QC_READ_LANE; i < QC_MOST_OPERANDS; i++)
        varying |= qc_node_of(terms, node->operands[i])->varying;
    return varying;
}

static qc_term *slot_for(const qc_terms *terms, const qc_node *node) {
    const qc_term *operands = node->operands;
    uint64_t hash = qc_mix(node->value + ((uint64_t)node->operation << 40) + ((uint64_t)node->width << 50) +
                           operands[0] * 0x9e3779b97f4a7c15U + operands[1] * 0xc2b2ae3d27d4eb4fU +
                           operands[2] * 0x165667b19e3779f9U + operands[3] * 0x27d4eb2f165667c5U);
    for (;; hash++) {
        qc_term *slot = &terms->slots[hash & (terms->slot_count - 1)];
        const qc_node *other = qc_node_of(terms, *slot);
        if (!*slot || (other->operation == node->operation && other->width == node->width &&
                       other->value == node->value && other->varying == node->varying &&
                       memcmp(other->operands, operands, sizeof node->operands) == 0))
            return slot;
    }
}

qc_term qc_intern(qc_terms *terms, qc_node node) {
    terms->requests++;
    node.varying = is_varying(terms, &node);
    qc_term *slot = slot_for(terms, &node);
    if (*slot != QC_NO_TERM)
        return *slot;
    assert(is_well_formed(terms, &node));
    qc_find_known_bits(terms, &node);
    qc_term term = (qc_term)terms->nodes.count;
    *slot = term;
    QC_PUSH(terms->arena, &terms->nodes, node);
    if (terms->nodes.count * 2 > terms->slot_count) {
        terms->slot_count *= 4;
        terms->slots = QC_NEW_ARRAY(terms->arena, qc_term, terms->slot_count);
        for (qc_term old = 1; old <= term; old++)
            *slot_for(terms, qc_node_of(terms, old)) = old;
    }
    return term;
}

qc_term_list qc_reachable(qc_arena *arena, const qc_terms *terms, const qc_term *roots, size_t count) {
    qc_term last = QC_NO_TERM;
    for (size_t i = 0; i < count; i++)
        last = roots[i] > last ? roots[i] : last;
    bool *reached = QC_NEW_ARRAY(arena, bool, last + 1);
    for (size_t i = 0; i < count; i++)
        reached[roots[i]] = true;
    qc_term_list list = {0};
    for (qc_term term = last; term != QC_NO_TERM; term--) {
        list.capacity += reached[term];
        for (unsigned i = 0; reached[term] && i < QC_MOST_OPERANDS; i++)
            reached[qc_node_of(terms, term)->operands[i]] = true;
    }
    list.items = QC_NEW_ARRAY(arena, qc_term, list.capacity);
    for (qc_term term = 1; term <= last; term++)
        if (reached[term])
            list.items[list.count++] = term;
    return list;
}

unsigned qc_arguments_of(const qc_terms *terms, qc_term list, qc_term *arguments) {
    unsigned count = 0;
    for (; list != QC_NO_TERM; list = qc_node_of(terms, list)->operands[1]) {
        assert(count < QC_MOST_ARGUMENTS);
        arguments[count++] = qc_node_of(terms, list)->operands[0];
    }
    return count;
}
