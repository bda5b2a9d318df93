#include "prove/code/contents.h"

enum { MOST_STEPS = 256, SDWA_HIGH_WORD = 5, BFLOAT_FRACTION = 7 };

static void note(const qc_terms *terms, qc_map *floats, qc_term value, qc_contents contents) {
    if (qc_node_of(terms, value)->operation != QC_CONSTANT && !qc_map_find(floats, &value, sizeof value))
        qc_map_add(floats, &value, sizeof value, qc_copy(floats->arena, &contents, sizeof contents));
}

static void note_halves(qc_terms *terms, qc_map *floats, const qc_instruction *instruction,
                        const qc_operand_use *result, qc_term value) {
    bool is_high = instruction->extension == QC_EXTENSION_SDWA ? instruction->dst_sel == SDWA_HIGH_WORD
                                                               : instruction->opsel >> 3;
    qc_contents contents = result->element.fraction == BFLOAT_FRACTION ? QC_HOLDS_BF16 : QC_HOLDS_F16;
    for (unsigned half = 0; half < 2; half++)
        if (result->count > 1 || half == is_high)
            note(terms, floats, qc_extract(terms, value, 16 * half, 16), contents);
}

void qc_note_floats(qc_terms *terms, qc_map *floats, const qc_decoded_part *part,
                    const qc_signature *signature, const qc_effects *effects) {
    const qc_operand_use *result = &signature->operands[QC_AT_D0];
    const qc_operand *operand = &part->instruction.d0;
    if (!qc_type_is_float(result->element) || operand->file == QC_FILE_CONSTANT)
        return;
    unsigned first = operand->index + (operand->file == QC_FILE_SGPR ? QC_CELL_SGPR : 0);
    for (size_t i = 0; i < effects->writes.count; i++) {
        const qc_cell_write *write = &effects->writes.items[i];
        unsigned word = write->cell - first;
        if (word >= result->words)
            continue;
        if (result->element.width == 64)
            note(terms, floats, write->value, word % 2 ? QC_HOLDS_F64_HIGH : QC_HOLDS_F64_LOW);
        else if (result->element.width == 32)
            note(terms, floats, write->value, QC_HOLDS_F32);
        else if (result->element.width == 16)
            note_halves(terms, floats, &part->instruction, result, write->value);
    }
}

/* The term that differs from this one only in its sign or its lane, or QC_NO_TERM. */
static qc_term source_of(const qc_terms *terms, const qc_node *node) {
    const qc_node *first = qc_node_of(terms, node->operands[0]);
    uint64_t sign = (uint64_t)1 << (node->width - 1);
    if (node->operation == QC_READ_LANE)
        return node->operands[0];
    if ((node->operation == QC_XOR || node->operation == QC_OR) && qc_is(terms, node->operands[1], sign))
        return node->operands[0];
    bool clears_sign = node->operation == QC_ZERO_EXTEND && first->operation == QC_EXTRACT &&
                       first->width + 1 == node->width && qc_width(terms, first->operands[0]) == node->width;
    return clears_sign && first->value == 0 ? first->operands[0] : QC_NO_TERM;
}

/* `steps` bounds the search, since choices can share their arms. */
static qc_contents search(qc_terms *terms, const qc_map *floats, qc_term value, int *steps) {
    const qc_contents *found = qc_map_find(floats, &value, sizeof value);
    if (found)
        return *found;
    if (!value || --*steps < 0)
        return QC_HOLDS_BITS;
    qc_node node = *qc_node_of(terms, value), whole = *qc_node_of(terms, node.operands[0]);
    if (node.operation == QC_EXTRACT && whole.operation == QC_SELECT) {
        for (unsigned arm = 1; arm <= 2; arm++)
            whole.operands[arm] = qc_extract(terms, whole.operands[arm], (unsigned)node.value, node.width);
        node = whole;
    }
    if (node.operation != QC_SELECT)
        return search(terms, floats, source_of(terms, &node), steps);
    /* The second arm of a write under EXEC is what the register held before, which says nothing. */
    const qc_node *condition = qc_node_of(terms, node.operands[0]);
    bool is_write = condition->operation == QC_LANE_BIT;
    qc_contents contents = search(terms, floats, node.operands[1], steps);
    return contents || is_write ? contents : search(terms, floats, node.operands[2], steps);
}

qc_contents qc_contents_of(qc_terms *terms, const qc_map *floats, qc_term value) {
    int steps = MOST_STEPS;
    return search(terms, floats, value, &steps);
}
