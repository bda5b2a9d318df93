#include "prove/pair/claim.h"

unsigned qc_cell_in_range(qc_register_range range, unsigned word) {
    if (range.file == QC_REGISTERS_STATE)
        return qc_cell_at(range.first, word);
    return (range.file == QC_REGISTERS_SGPR ? QC_CELL_SGPR : 0) + range.first + word;
}

const char *qc_cells_name(qc_arena *arena, unsigned lanes, unsigned cell, unsigned words) {
    if (qc_is_vgpr_cell(cell))
        return qc_assembly_name(arena, (qc_register_range){QC_REGISTERS_VGPR, cell, words, QC_ALL_LANES});
    unsigned sgpr = cell - QC_CELL_SGPR;
    if ((sgpr == QC_SGPR_EXEC || sgpr == QC_SGPR_VCC) && words == lanes / 32)
        return sgpr == QC_SGPR_EXEC ? "exec" : "vcc";
    if (sgpr < QC_SGPR_COUNT)
        return qc_assembly_name(arena, (qc_register_range){QC_REGISTERS_SGPR, sgpr, words, QC_ALL_LANES});
    if (cell >= QC_CELL_HARDWARE)
        return qc_format(arena, "hwreg(%u)", cell - QC_CELL_HARDWARE);
    qc_location state = QC_AT_PC;
    while (cell - qc_cell_at(state, 0) >= qc_locations[state].size / sizeof(uint32_t))
        state++;
    return qc_lower_case(arena, qc_locations[state].name);
}

/* ---- Choosing ---- */

/* One side may well leave that open, as integer code does. */
qc_contents qc_contents_of_both(const qc_claim *claim, qc_term a, qc_term b) {
    qc_contents first = qc_contents_of(claim->terms, &claim->runs[0].floats, a);
    qc_contents second = qc_contents_of(claim->terms, &claim->runs[1].floats, b);
    if (first && second && first != second)
        return QC_HOLDS_BITS;
    return first ? first : second;
}

/* What some bits of a cell hold at the end. */
static qc_contents contents_of(const qc_claim *claim, unsigned cell, unsigned low, unsigned width) {
    qc_term a = qc_sequence_value(claim->ends[0], cell), b = qc_sequence_value(claim->ends[1], cell);
    if (qc_width(claim->terms, a) != 32)
        return QC_HOLDS_BITS;
    return qc_contents_of_both(claim, qc_extract(claim->terms, a, low, width),
                               qc_extract(claim->terms, b, low, width));
}

/* `can_pair` says that the next cell is compared too. */
static qc_output output_at(const qc_claim *claim, unsigned cell, unsigned lane, bool can_pair) {
    qc_output output = {cell, 1, lane, {contents_of(claim, cell, 0, 32)}};
    if (output.contents[0] == QC_HOLDS_F32)
        return output;
    if (output.contents[0] == QC_HOLDS_F64_LOW && can_pair &&
        contents_of(claim, cell + 1, 0, 32) == QC_HOLDS_F64_HIGH) {
        output.words = 2;
        return output;
    }
    for (unsigned half = 0; half < 2; half++)
        output.contents[half] = contents_of(claim, cell, 16 * half, 16);
    unsigned sgpr = cell - QC_CELL_SGPR;
    bool may_be_mask = claim->terms->lanes == 64 && sgpr < QC_SGPR_COUNT && sgpr % 2 == 0 &&
                       (sgpr <= QC_SGPR_VCC || sgpr == QC_SGPR_EXEC);
    if (can_pair && may_be_mask && !output.contents[0] && !output.contents[1] &&
        !contents_of(claim, cell + 1, 0, 32))
        output.words = 2;
    return output;
}

static bool is_written(const qc_claim *claim, unsigned cell) {
    return claim->runs[0].written[cell] || claim->runs[1].written[cell];
}

static bool is_stored_to(const qc_claim *claim, qc_space space) {
    for (unsigned side = 0; side < 2; side++)
        for (size_t i = 0; i < claim->ends[side]->log.count; i++)
            if (claim->ends[side]->log.items[i].space == space && claim->ends[side]->log.items[i].value)
                return true;
    return false;
}

/* Adds those that a side writes, of the cells that are wanted in one lane or in all. */
static void add_outputs(qc_claim *claim, const bool *wanted, unsigned lane) {
    for (unsigned cell = 0; cell < QC_CELL_COUNT; cell++) {
        if (!wanted[cell] || !is_written(claim, cell))
            continue;
        bool can_pair = cell + 1 < QC_CELL_COUNT && cell + 1 != QC_CELL_SGPR && wanted[cell + 1];
        const qc_output output = output_at(claim, cell, lane, can_pair);
        QC_PUSH(claim->arena, &claim->outputs, output);
        cell += output.words - 1;
    }
}

/* Few instructions' texts raise the exception flags that a card would, so those count only if they are named.
 */
bool qc_choose_outputs(qc_claim *claim) {
    bool wants_all = !claim->options->outputs, wanted[QC_CELL_COUNT];
    for (unsigned cell = 0; cell < QC_CELL_COUNT; cell++)
        wanted[cell] = wants_all && is_written(claim, cell) && cell != qc_cell_at(QC_AT_TRAPSTS, 0);
    for (size_t i = 0; i < claim->asked.ranges.count; i++) {
        qc_register_range range = claim->asked.ranges.items[i];
        bool in_one_lane[QC_CELL_COUNT] = {0}, *marks = range.lane == QC_ALL_LANES ? wanted : in_one_lane;
        for (unsigned word = 0; word < range.count; word++)
            marks[qc_cell_in_range(range, word)] = true;
        add_outputs(claim, in_one_lane, range.lane);
    }
    add_outputs(claim, wanted, QC_ALL_LANES);
    bool has_space = false;
    for (qc_space space = 0; space < QC_SPACE_COUNT; space++) {
        claim->spaces[space] = (wants_all || claim->asked.spaces[space]) && is_stored_to(claim, space);
        has_space |= claim->spaces[space];
    }
    return has_space || claim->outputs.count;
}

/* ---- Comparing ---- */

qc_term qc_output_value(const qc_sequence *state, const qc_output *output) {
    qc_term low = qc_sequence_value(state, output->cell);
    if (output->words == 1)
        return low;
    return qc_binary(state->terms, QC_CONCATENATE, qc_sequence_value(state, output->cell + 1), low);
}

qc_type qc_output_type(const qc_output *output) {
    return qc_contents_type(output->contents[0] ? output->contents[0] : output->contents[1]);
}

static qc_term is_nan(qc_terms *terms, qc_term value, qc_contents contents) {
    if (contents == QC_HOLDS_BF16)
        value = qc_binary(terms, QC_CONCATENATE, value, qc_constant(terms, 16, 0));
    return qc_unary(terms, QC_FLOAT_IS_NAN, value);
}

qc_term qc_differ_as(qc_terms *terms, qc_contents contents, qc_term a, qc_term b) {
    qc_term same = qc_binary(terms, QC_EQUAL, a, b);
    if (contents)
        same = qc_or(terms, same, qc_and(terms, is_nan(terms, a, contents), is_nan(terms, b, contents)));
    return qc_not(terms, same);
}

qc_term qc_output_differs(const qc_claim *claim, const qc_output *output, qc_term a, qc_term b) {
    qc_terms *terms = claim->terms;
    qc_type type = claim->options->any_nan ? qc_output_type(output) : (qc_type){0};
    if (type.width != 16)
        return qc_differ_as(terms, type.width ? output->contents[0] : QC_HOLDS_BITS, a, b);
    qc_term halves[2];
    for (unsigned half = 0; half < 2; half++)
        halves[half] = qc_differ_as(terms, output->contents[half], qc_extract(terms, a, 16 * half, 16),
                                    qc_extract(terms, b, 16 * half, 16));
    return qc_or(terms, halves[0], halves[1]);
}
