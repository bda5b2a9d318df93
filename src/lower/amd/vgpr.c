/* VGPR[lane][number]. Where the number is an operand's own, this is a word of that operand; any other goes to
 * the corpus's read_vgpr and write_vgpr. */
#include "lower/amd/amd.h"

/* ---- In a callee, whose operands are variables ---- */

static qc_variable *variable_for(const qc_run *run, qc_location operand) {
    return qc_find_variable(run->callee->frame, qc_locations[operand].name);
}

/* An operand's registers, as far as one word at least. */
static qc_wide registers_of(qc_run *run, const qc_variable *operand, unsigned word) {
    qc_value value = operand->value;
    if (value.type.kind == QC_TYPE_NONE)
        value = qc_missing_operand(run, operand->name);
    unsigned width = value.type.width > (word + 1) * 32 ? value.type.width : (word + 1) * 32;
    return qc_convert(run, value, qc_integer_type(QC_TYPE_BITS, width)).bits;
}

static qc_value read_passed_word(qc_run *run, qc_location operand, unsigned word, qc_term lane) {
    qc_variable *variable = variable_for(run, operand);
    variable->used = true;
    qc_term own = qc_wide_field(run->terms, registers_of(run, variable, word), word * 32, 32);
    qc_value value = qc_term_value(run, QC_TYPE_BITS, qc_binary(run->terms, QC_READ_LANE, own, lane));
    value.passed = true;
    return value;
}

static void write_passed_word(qc_run *run, qc_location operand, unsigned word, qc_term lane, qc_term value) {
    if (lane != qc_lane(run->terms)) {
        qc_refuse_callee(run, "to write the register of another lane");
        return;
    }
    qc_variable *variable = variable_for(run, operand);
    qc_wide bits = registers_of(run, variable, word);
    bits = qc_wide_insert(run->terms, bits, word * 32, qc_wide_of(run->terms, value));
    qc_set(run, variable, qc_typed(qc_integer_type(QC_TYPE_BITS, bits.width), bits));
}

/* ---- In any text ---- */

bool qc_is_lane_register(qc_run *run, const qc_expression *expression) {
    if (expression->kind != QC_EXPRESSION_INDEX || expression->subscript.base->kind != QC_EXPRESSION_INDEX)
        return false;
    const qc_expression *file = expression->subscript.base->subscript.base;
    return file->kind == QC_EXPRESSION_NAME && qc_equal(file->name, "VGPR") && qc_global_name(run, file);
}

typedef struct {
    qc_term lane, number;
    bool is_operand; /* the number is an operand's own, plus `word` */
    qc_location operand;
    unsigned word;
} vgpr;

static vgpr find_vgpr(qc_run *run, qc_expression *expression) {
    qc_expression *row = expression->subscript.base;
    vgpr found = {.lane = qc_as_index(run, qc_evaluate_expression(run, row->subscript.first))};
    bool names_register = run->names_register;
    run->names_register = true;
    found.number = qc_as_index(run, qc_evaluate_expression(run, expression->subscript.first));
    run->names_register = names_register;
    qc_record_kind(run, row, QC_TYPE_STORAGE);
    qc_record_kind(run, row->subscript.base, QC_TYPE_STORAGE);
    const qc_node *number = qc_node_of(run->terms, found.number);
    uint64_t word = 0;
    if (number->operation == QC_ADD && qc_is_constant(run->terms, number->operands[1], &word))
        number = qc_node_of(run->terms, number->operands[0]);
    else
        word = 0;
    found.is_operand = number->operation == QC_INPUT &&
                       qc_is_number_of(qc_input_location(number), &found.operand) &&
                       word < QC_WIDEST_OPERAND / 32;
    found.word = (unsigned)word;
    if (run->callee && !found.is_operand)
        qc_refuse_callee(run, "the number of a register");
    return found;
}

qc_value qc_read_lane_register(qc_run *run, qc_expression *expression) {
    vgpr at = find_vgpr(run, expression);
    if (!at.is_operand) {
        const qc_value arguments[] = {qc_term_value(run, QC_TYPE_UNSIGNED, at.lane),
                                      qc_term_value(run, QC_TYPE_UNSIGNED, at.number)};
        return qc_call_hook(run, "read_vgpr", arguments, 2);
    }
    if (run->callee)
        return read_passed_word(run, at.operand, at.word, at.lane);
    qc_value whole = qc_read_location(run, at.operand);
    qc_term word = qc_wide_field(run->terms, whole.bits, at.word * 32, 32);
    qc_value value = qc_term_value(run, QC_TYPE_BITS, qc_binary(run->terms, QC_READ_LANE, word, at.lane));
    value.located = true;
    value.location = at.operand;
    value.low = (unsigned short)(at.word * 32);
    value.extent = 32;
    /* The text picks the half or the byte itself, so the operand is a whole register. */
    if (run->checking && run->inferred_uses[at.operand].extent < value.low + 32U &&
        run->result->signature.text_reads[QC_AT_OPSEL])
        run->inferred_uses[at.operand].extent = value.low + 32U;
    return value;
}

void qc_write_lane_register(qc_run *run, qc_expression *expression, qc_value value) {
    qc_terms *terms = run->terms;
    vgpr at = find_vgpr(run, expression);
    if (!at.is_operand) {
        const qc_value arguments[] = {qc_term_value(run, QC_TYPE_UNSIGNED, at.lane),
                                      qc_term_value(run, QC_TYPE_UNSIGNED, at.number), value};
        qc_call_hook(run, "write_vgpr", arguments, 3);
        return;
    }
    if (run->callee) {
        write_passed_word(run, at.operand, at.word, at.lane, value.bits.low);
        return;
    }
    if (at.lane != qc_lane(terms) &&
        (qc_node_of(terms, at.lane)->varying || qc_node_of(terms, value.bits.low)->varying ||
         qc_node_of(terms, run->path)->varying) &&
        !run->checking) {
        qc_give_up(run, "each lane writes a register of another lane, in no stated order");
        return;
    }
    /* Text that names a lane speaks for the whole wave, and applies EXEC itself. */
    run->written_by_lane[at.operand] |= at.lane != qc_lane(terms);
    qc_wide whole = qc_machine_variable(run, at.operand)->value.bits;
    qc_term here = qc_binary(terms, QC_EQUAL, qc_lane(terms), at.lane);
    qc_term word = qc_select(terms, here, value.bits.low, qc_wide_field(terms, whole, at.word * 32, 32));
    qc_change_location(run, at.operand, qc_wide_insert(terms, whole, at.word * 32, qc_wide_of(terms, word)));
}
