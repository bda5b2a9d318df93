#include "prove/code/contents.h"

enum { MOST_STEPS = 256, SDWA_HIGH_WORD = 5, BFLOAT_FRACTION = 7 };

static void note(const qc_terms *terms, qc_map *floats, qc_term value, qc_contents contents) {
    if (qc_node_of(terms, value)->operation != QC_CONSTANT && !qc_map_find(floats, &value, sizeof value))
        qc_map_add(floats, &value, sizeof value, qc_copy(floats->arena, &contents, sizeof contents));
}

/* Of a single 16-bit operand. */
static unsigned selected_half(const qc_instruction *instruction, qc_location at) {
    if (instruction->extension != QC_EXTENSION_SDWA)
        return instruction->opsel >> at & 1;
    const unsigned selections[] = {[QC_AT_S0] = instruction->src0_sel,
                                   [QC_AT_S1] = instruction->src1_sel,
                                   [QC_AT_D0] = instruction->dst_sel};
    return selections[at] == SDWA_HIGH_WORD;
}

static void note_word(qc_terms *terms, qc_map *floats, const qc_operand_use *use, unsigned word,
                      unsigned half, qc_term value) {
    if (use->element.width == 64)
        note(terms, floats, value, word % 2 ? QC_HOLDS_F64_HIGH : QC_HOLDS_F64_LOW);
    if (use->element.width == 32)
        note(terms, floats, value, QC_HOLDS_F32);
    qc_contents contents = use->element.fraction == BFLOAT_FRACTION ? QC_HOLDS_BF16 : QC_HOLDS_F16;
    for (unsigned each = 0; use->element.width == 16 && each < 2; each++)
        if (use->count > 1 || each == half)
            note(terms, floats, qc_extract(terms, value, 16 * each, 16), contents);
}

/* A move has operands of a float type only so that it can take ABS and NEG. */
static bool works_on_floats(const qc_program *program) {
    qc_arena *scratch = qc_arena_new();
    qc_term_list used = qc_program_terms(scratch, program);
    bool found = false;
    for (size_t i = 0; i < used.count; i++)
        found |= qc_has_flag(qc_node_of(program->terms, used.items[i])->operation, QC_FLOAT | QC_REFERS);
    qc_arena_free(scratch);
    return found;
}

void qc_note_floats(qc_terms *terms, qc_map *floats, const qc_decoded_part *part, const qc_lowered *lowered,
                    const qc_effects *effects, const bool *written) {
    if (!works_on_floats(&lowered->program))
        return;
    for (qc_location at = QC_AT_S0; at <= QC_AT_D0; at++) {
        const qc_operand_use *use = &lowered->signature.operands[at];
        const qc_operand *operand = qc_instruction_operand(&part->instruction, at);
        if (!qc_type_is_float(use->element) || operand->file == QC_FILE_CONSTANT)
            continue;
        unsigned first = operand->index + (operand->file == QC_FILE_SGPR ? QC_CELL_SGPR : 0);
        unsigned half = selected_half(&part->instruction, at);
        for (unsigned word = 0; use->read && word < use->words && qc_operand_has_word(operand, word); word++)
            if (!written[first + word] && at != QC_AT_D0)
                note_word(terms, floats, use, word, half, qc_cell_input(terms, first + word));
        for (size_t i = 0; at == QC_AT_D0 && i < effects->writes.count; i++) {
            const qc_cell_write *write = &effects->writes.items[i];
            if (write->cell - first < use->words)
                note_word(terms, floats, use, write->cell - first, half, write->value);
        }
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

qc_type qc_contents_type(qc_contents contents) {
    static const char *const suffixes[] = {[QC_HOLDS_F16] = "f16",
                                           [QC_HOLDS_BF16] = "bf16",
                                           [QC_HOLDS_F32] = "f32",
                                           [QC_HOLDS_F64_LOW] = "f64",
                                           [QC_HOLDS_F64_HIGH] = "f64"};
    qc_type type = {0};
    if (contents)
        qc_type_from_suffix(suffixes[contents], &type);
    return type;
}
