/* A read is a choice among all the cells that the number may name, and a write is a guarded write to each.
 * Known bits rule most cells out, and a constant number leaves just one. */
#include "ir/indexed.h"

#include <assert.h>

#include "ir/known_bits.h"

enum { LANE_BITS = 6 }; /* of a VGPR's word address */

static unsigned first_cell(qc_space space) {
    if (space == QC_SPACE_VGPR)
        return 0;
    return space == QC_SPACE_SGPR ? QC_CELL_SGPR : QC_CELL_HARDWARE;
}

static unsigned cell_count(qc_space space) {
    if (space == QC_SPACE_VGPR)
        return QC_VGPR_COUNT;
    return space == QC_SPACE_SGPR ? QC_SGPR_COUNT : QC_HARDWARE_COUNT;
}

/* An extract that also sees through a sum without carries, such as a register's row plus a lane. */
static qc_term field_of(qc_terms *terms, qc_term term, unsigned low, unsigned width) {
    qc_term field = qc_extract(terms, term, low, width);
    qc_node node = *qc_node_of(terms, field);
    if (node.operation == QC_ZERO_EXTEND)
        node = *qc_node_of(terms, node.operands[0]);
    qc_node sum = *qc_node_of(terms, node.operands[0]);
    if (node.operation != QC_EXTRACT || sum.operation != QC_ADD)
        return field;
    if (qc_largest(qc_node_of(terms, sum.operands[0])) & qc_largest(qc_node_of(terms, sum.operands[1])))
        return field;
    qc_term parts[2];
    for (unsigned i = 0; i < 2; i++)
        parts[i] = qc_extract(terms, sum.operands[i], (unsigned)node.value, node.width);
    return qc_resize(terms, qc_or(terms, parts[0], parts[1]), width, false);
}

qc_indexed_word qc_word_at_address(qc_terms *terms, qc_space space, qc_term address, unsigned word) {
    assert((qc_node_of(terms, address)->zeros & 3) == 3);
    address = qc_binary_with(terms, QC_ADD, address, 4 * word);
    unsigned low = space == QC_SPACE_VGPR ? 2 + LANE_BITS : 2;
    qc_indexed_word found = {space, qc_resize(terms, field_of(terms, address, low, 64 - low), 64, false),
                             QC_NO_TERM};
    if (space == QC_SPACE_VGPR)
        found.lane = qc_resize(terms, field_of(terms, address, 2, LANE_BITS), 32, false);
    return found;
}

/* A VGPR has room for 64 lanes, and a sequence for a smaller wave has no terms for the upper ones. */
bool qc_is_word_address(qc_terms *terms, qc_space space, qc_term address, unsigned words) {
    if ((qc_node_of(terms, address)->zeros & 3) != 3)
        return false;
    for (unsigned word = 0; word < words; word++) {
        qc_term lane = qc_word_at_address(terms, space, address, word).lane;
        if (lane && qc_largest(qc_node_of(terms, lane)) >= terms->lanes)
            return false;
    }
    return true;
}

qc_term qc_is_beyond_array(qc_terms *terms, qc_indexed_word word) {
    return qc_not(terms, qc_binary_with(terms, QC_BELOW, word.number, cell_count(word.space)));
}

qc_term qc_read_indexed(const qc_sequence *sequence, qc_indexed_word word) {
    qc_terms *terms = sequence->terms;
    /* If all lanes name one register, the lane is picked once, after the choice. */
    bool picks_in_each = word.lane && qc_is_varying(terms, word.number);
    qc_term value = QC_NO_TERM;
    for (unsigned number = 0; number < cell_count(word.space); number++) {
        qc_term named = qc_binary_with(terms, QC_EQUAL, word.number, number);
        if (qc_is(terms, named, 0))
            continue;
        qc_term held = qc_sequence_value(sequence, first_cell(word.space) + number);
        if (picks_in_each)
            held = qc_binary(terms, QC_READ_LANE, held, word.lane);
        value = value ? qc_select(terms, named, held, value) : held;
    }
    if (!value)
        return qc_constant(terms, 32, 0);
    if (word.lane && !picks_in_each)
        value = qc_binary(terms, QC_READ_LANE, value, word.lane);
    return value;
}

static void write_each_cell(const qc_sequence *sequence, qc_indexed_word word, qc_term guard, qc_term value,
                            qc_effects *effects) {
    qc_terms *terms = sequence->terms;
    for (unsigned number = 0; number < cell_count(word.space); number++) {
        qc_term chosen = qc_and(terms, guard, qc_binary_with(terms, QC_EQUAL, word.number, number));
        if (!qc_is(terms, chosen, 0))
            QC_PUSH(sequence->arena, &effects->writes,
                    (qc_cell_write){first_cell(word.space) + number, chosen, value});
    }
}

void qc_write_indexed(const qc_sequence *sequence, qc_indexed_word word, qc_term guard, qc_term value,
                      qc_effects *effects) {
    qc_terms *terms = sequence->terms;
    if (word.lane == qc_lane(terms)) {
        write_each_cell(sequence, word, guard, value, effects);
        return;
    }
    bool varying = qc_is_varying(terms, guard) || qc_is_varying(terms, value) ||
                   qc_is_varying(terms, word.number) || qc_is_varying(terms, word.lane);
    for (unsigned writer = 0; writer < (varying ? terms->lanes : 1); writer++) {
        qc_indexed_word seen = {word.space, qc_in_lane(terms, word.number, writer), QC_NO_TERM};
        qc_term happens = qc_in_lane(terms, guard, writer);
        if (word.lane) {
            qc_term is_mine =
                qc_binary(terms, QC_EQUAL, qc_in_lane(terms, word.lane, writer), qc_lane(terms));
            happens = qc_and(terms, happens, is_mine);
        }
        write_each_cell(sequence, seen, happens, qc_in_lane(terms, value, writer), effects);
    }
}
