#include "emu/jit/masks.h"

#include "ir/rules.h"

enum { DEEPEST_LOGIC = 8 };

typedef struct {
    const qc_segment *segment;
    qc_mask_write *write;
    unsigned half;
} reader;

static const qc_mask_bit unknown = {UINT8_MAX, UINT8_MAX};

static qc_mask_bit opposite(qc_mask_bit a) {
    return (qc_mask_bit){a.may_be_clear, a.may_be_set};
}

static qc_mask_bit both(qc_mask_bit a, qc_mask_bit b) {
    return (qc_mask_bit){a.may_be_set & b.may_be_set, a.may_be_clear | b.may_be_clear};
}

static qc_mask_bit either(qc_mask_bit a, qc_mask_bit b) {
    return opposite(both(opposite(a), opposite(b)));
}

static qc_mask_bit bit_of_cell(const reader *self, unsigned cell) {
    qc_mask_write *write = self->write;
    unsigned source = 0;
    while (source < write->source_count && write->sources[source] != cell)
        source++;
    if (source == QC_MOST_MASK_SOURCES || cell >= QC_CELL_SCC)
        return unknown;
    if (source == write->source_count)
        write->sources[write->source_count++] = (uint16_t)cell;
    return (qc_mask_bit){(uint8_t)qc_mask_source_rows(source), (uint8_t)~qc_mask_source_rows(source)};
}

/* The lane's bit of the 32 that start at bit `low` of a uniform term. */
static qc_mask_bit bit_of(const reader *self, qc_term term, unsigned low, unsigned depth) {
    const qc_terms *terms = self->segment->terms;
    const qc_node *node = qc_node_of(terms, term);
    const qc_term *operands = node->operands;
    if (depth == 0 || low + 32 > node->width)
        return unknown;
    if ((uint32_t)(node->zeros >> low) == UINT32_MAX)
        return (qc_mask_bit){0, UINT8_MAX};
    if ((uint32_t)(node->ones >> low) == UINT32_MAX)
        return (qc_mask_bit){UINT8_MAX, 0};
    switch (node->operation) {
    case QC_INPUT:
        return qc_input_location(node) == QC_AT_SGPR ? bit_of_cell(self, QC_CELL_SGPR + qc_input_word(node))
                                                     : unknown;
    case QC_EXTRACT: return bit_of(self, operands[0], low + (unsigned)node->value, depth - 1);
    case QC_ZERO_EXTEND: return bit_of(self, operands[0], low, depth - 1);
    case QC_CONCATENATE:
        if (low < qc_width(terms, operands[1]))
            return bit_of(self, operands[1], low, depth - 1);
        return bit_of(self, operands[0], low - qc_width(terms, operands[1]), depth - 1);
    case QC_BALLOT:
        if (low != 32 * self->half || !qc_implies(terms, operands[0], self->segment->active))
            return unknown;
        return both(bit_of_cell(self, QC_CELL_EXEC + self->half), unknown);
    case QC_NOT: return opposite(bit_of(self, operands[0], low, depth - 1));
    case QC_AND:
    case QC_OR:
    case QC_XOR: break;
    default: return unknown;
    }
    qc_mask_bit a = bit_of(self, operands[0], low, depth - 1), b = bit_of(self, operands[1], low, depth - 1);
    if (node->operation == QC_XOR)
        return either(both(a, opposite(b)), both(opposite(a), b));
    return node->operation == QC_AND ? both(a, b) : either(a, b);
}

bool qc_describe_mask_write(const qc_segment *segment, unsigned cell, qc_mask_write *result) {
    bool is_known = false;
    *result = (qc_mask_write){.cell = (uint16_t)cell};
    qc_term value = qc_sequence_value(segment->sequence, cell);
    for (reader self = {segment, result, 0}; self.half < segment->terms->lanes / 32; self.half++) {
        qc_mask_bit bit = bit_of(&self, value, 0, DEEPEST_LOGIC);
        result->bits[self.half] = bit;
        is_known |= (bit.may_be_set & bit.may_be_clear) != UINT8_MAX;
    }
    return is_known;
}
