#include "asm/join.h"

/* M0 has the VGPR index in its low byte, and from this bit on says which of these operands take it. */
enum { FIRST_INDEX_BIT = 12 };
static const qc_location indexed_operands[] = {QC_AT_S0, QC_AT_S1, QC_AT_S2, QC_AT_D0};

static qc_term has_any(qc_terms *terms, qc_term word, uint32_t bits) {
    return qc_not(terms, qc_binary_with(terms, QC_EQUAL, qc_binary_with(terms, QC_AND, word, bits), 0));
}

static qc_term mode_has(const qc_sequence *sequence, uint32_t bits) {
    return has_any(sequence->terms, qc_sequence_value(sequence, QC_CELL_MODE), bits);
}

static qc_term condition_value(const qc_sequence *sequence, qc_condition condition) {
    if (condition == QC_CONDITION_SCC)
        return qc_sequence_value(sequence, QC_CELL_SCC);
    qc_term mask = qc_sequence_mask(sequence, condition == QC_CONDITION_VCCZ ? QC_SGPR_VCC : QC_SGPR_EXEC);
    return qc_binary_with(sequence->terms, QC_EQUAL, mask, 0);
}

static void place_conditions(const qc_sequence *sequence, const qc_decoded_part *part,
                             qc_placed_part *placed) {
    for (unsigned operand = 0; operand < QC_OPERAND_COUNT; operand++)
        if (part->conditions[operand]) {
            qc_term value = condition_value(sequence, part->conditions[operand]);
            placed->constants[operand] = qc_resize(sequence->terms, value, 64, false);
        }
}

/* Returns the qc_status that the index gives. */
static qc_term place_indexes(const qc_sequence *sequence, const qc_decoded *decoded,
                             const qc_decoded_part *part, qc_placed_part *placed) {
    qc_terms *terms = sequence->terms;
    qc_term zero = qc_constant(terms, 32, 0), status = qc_constant(terms, 32, QC_DONE);
    qc_term is_on = mode_has(sequence, decoded->indexed_by);
    if (qc_is(terms, is_on, 0))
        return status;
    qc_term m0 = qc_select(terms, is_on, qc_sequence_value(sequence, QC_CELL_SGPR + QC_SGPR_M0), zero);
    for (unsigned i = 0; i < QC_COUNT(indexed_operands); i++) {
        qc_location location = indexed_operands[i];
        const qc_operand *operand = qc_instruction_operand(&part->instruction, location);
        if (operand->file != QC_FILE_VGPR)
            continue;
        qc_term takes_it = qc_extract(terms, m0, FIRST_INDEX_BIT + i, 1);
        qc_term index = qc_select(terms, takes_it, qc_binary_with(terms, QC_AND, m0, 0xff), zero);
        placed->indexes[location] = index;
        qc_term end =
            qc_binary_with(terms, QC_ADD, index, operand->index % QC_FIRST_ACCVGPR + part->words[location]);
        qc_term fits = qc_binary_with(terms, QC_BELOW, end, QC_FIRST_ACCVGPR + 1);
        qc_term faults = qc_and(terms, takes_it, qc_not(terms, fits));
        status = qc_select(terms, faults, qc_constant(terms, 32, QC_FAULT_OPERAND), status);
    }
    qc_term some_tied = has_any(terms, m0, decoded->tied_index_bits);
    qc_term parts_them =
        qc_and(terms, some_tied, has_any(terms, qc_not(terms, m0), decoded->tied_index_bits));
    return qc_select(terms, parts_them, qc_constant(terms, 32, QC_ILLEGAL_INSTRUCTION), status);
}

qc_effects qc_join_decoded(qc_sequence *sequence, const qc_decoded *decoded,
                           const qc_program *const *programs, qc_term address, qc_term reached) {
    qc_terms *terms = sequence->terms;
    if (decoded->reserved)
        return (qc_effects){.refusal = "its DPP or SDWA word has a control with no stated meaning"};
    if (decoded->reads_flags)
        return (qc_effects){.refusal =
                                "it reads the exception flags, which qcode's arithmetic does not raise"};
    qc_placed_instruction placed = {
        .part_count = decoded->part_count, .address = address, .size = decoded->size, .reached = reached};
    placed.skipped = qc_or(terms, mode_has(sequence, decoded->skipped_by),
                           qc_constant(terms, 1, decoded->writes_ttmp != 0));
    qc_term done = qc_constant(terms, 32, QC_DONE), refused = done;
    for (unsigned i = 0; i < decoded->part_count; i++) {
        const qc_decoded_part *part = &decoded->parts[i];
        placed.parts[i].program = programs[i];
        placed.parts[i].instruction = &part->instruction;
        place_conditions(sequence, part, &placed.parts[i]);
        qc_term status = place_indexes(sequence, decoded, part, &placed.parts[i]);
        refused = qc_select(terms, qc_binary(terms, QC_EQUAL, refused, done), status, refused);
    }
    qc_effects effects = qc_sequence_add(sequence, &placed);
    if (!effects.refusal) {
        qc_term may_run = qc_or(terms, placed.skipped, qc_binary(terms, QC_EQUAL, refused, done));
        effects.status = qc_select(terms, may_run, effects.status, refused);
    }
    return effects;
}
