#include "prove/decide/waves.h"

#include "ir/build.h"

enum { REMEMBERED = 4 /* earlier inputs that a value may be derived from */ };

qc_waves qc_waves_for(qc_arena *arena, const qc_terms *terms, qc_term assumption, qc_term condition) {
    qc_valuation *values = qc_valuation_new(arena, terms, (const qc_term[]){assumption, condition}, 2);
    return (qc_waves){values, assumption, qc_edges_of(arena, terms, values->order), 0};
}

bool qc_is_exec_input(const qc_terms *terms, qc_term term) {
    const qc_node *node = qc_node_of(terms, term);
    return node->operation == QC_INPUT && qc_input_location(node) == QC_AT_SGPR &&
           qc_input_word(node) >= QC_SGPR_EXEC;
}

/* Only small numbers are addresses that are in range, and only those that are close can overlap. A crowded
 * wave has mostly those. */
static void fill_row(qc_waves *waves, size_t index, bool is_crowded) {
    const qc_valuation *values = waves->values;
    qc_random *random = &waves->edges.random;
    qc_term term = values->free.items[index];
    unsigned width = qc_width(values->terms, term), style = qc_random_below(random, is_crowded ? 3 : 8);
    unsigned stride = 4U << qc_random_below(random, 3);
    size_t count = index < REMEMBERED ? index : REMEMBERED;
    for (unsigned lane = 0; lane < qc_row_length(values, term); lane++) {
        uint64_t earlier[REMEMBERED] = {0}, value;
        for (size_t i = 0; i < count; i++)
            earlier[i] = qc_value_in_lane(values, values->free.items[index - 1 - i], lane);
        if (qc_is_exec_input(values->terms, term) && style < 5)
            value = UINT64_MAX;
        else if (is_crowded && !qc_is_varying(values->terms, term) && qc_random_below(random, 8))
            value = 0;
        else if (style == 0)
            value = (uint64_t)lane * stride;
        else if (style == 1)
            value = (uint64_t)qc_random_below(random, 16) * (stride == 16 ? 1 : 4);
        else
            value = qc_next_edge(&waves->edges, width, earlier, count);
        values->rows[term][lane] = value & qc_mask(width);
    }
}

/* An assumption seldom holds in all lanes by chance, so the others get the values of those in which it does.
 */
static void copy_good_lanes(const qc_valuation *values, uint64_t good) {
    uint64_t sources = good;
    for (unsigned lane = 0; lane < values->terms->lanes; lane++) {
        if (good >> lane & 1)
            continue;
        unsigned source = (unsigned)__builtin_ctzll(sources);
        sources = sources & (sources - 1) ? sources & (sources - 1) : good;
        for (size_t i = 0; i < values->free.count; i++)
            if (qc_is_varying(values->terms, values->free.items[i]))
                values->rows[values->free.items[i]][lane] = values->rows[values->free.items[i]][source];
    }
}

bool qc_next_wave(qc_waves *waves) {
    qc_valuation *values = waves->values;
    bool is_crowded = waves->count++ % 4 == 1;
    for (size_t i = 0; i < values->free.count; i++)
        fill_row(waves, i, is_crowded);
    qc_memory_reset(values->memory, qc_random_next(&waves->edges.random));
    qc_valuation_run(values);
    uint64_t good = qc_lanes_where(values, waves->assumption), all = qc_mask(values->terms->lanes);
    if (good && good != all) {
        copy_good_lanes(values, good);
        qc_valuation_run(values);
    }
    return qc_lanes_where(values, waves->assumption) == all;
}
