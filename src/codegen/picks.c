/* Reads of other lanes in the looped form, where which lane is read follows from the lane's own number alone.
 * If each host vector reads one lane, or one aligned vector in one pattern, that is a plain load. */
#include "codegen/emitter.h"

#include "ir/evaluate.h"
#include "qcode/wave.h"

/* For every lane, a term's value. Returns NULL if the term depends on more than the lane's number. */
static const uint64_t *values_by_lane(qc_arena *arena, const qc_terms *terms, qc_term root) {
    const qc_term_list order = qc_reachable(arena, terms, &root, 1);
    uint64_t *values = QC_NEW_ARRAY(arena, uint64_t, root + 1);
    uint64_t *results = QC_NEW_ARRAY(arena, uint64_t, terms->lanes);
    for (unsigned lane = 0; lane < terms->lanes; lane++) {
        for (size_t i = 0; i < order.count; i++) {
            const qc_node *node = qc_node_of(terms, order.items[i]);
            uint64_t operands[QC_MOST_OPERANDS];
            for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
                operands[j] = values[node->operands[j]];
            if (node->operation == QC_CONSTANT)
                values[order.items[i]] = node->value;
            else if (node->operation == QC_LANE)
                values[order.items[i]] = lane;
            else if (qc_has_flag(node->operation, QC_PLAIN))
                values[order.items[i]] = qc_evaluate(terms, node, operands);
            else
                return NULL;
        }
        results[lane] = values[root] % terms->lanes;
    }
    return results;
}

/* What host vector number v reads starts at lane `least` plus byte v of `steps`. */
struct qc_picks {
    unsigned count; /* of the lanes that are loaded: 1 or a host vector's, or 0 if no load will do */
    unsigned least;
    uint64_t steps;
    unsigned pattern[QC_MAX_LANES];
};

/* `count` lanes are loaded, from a multiple of that count. */
static bool fit_picks(const uint64_t *picked, unsigned lanes, unsigned span, unsigned count,
                      qc_picks *picks) {
    *picks = (qc_picks){.count = count, .least = lanes};
    for (unsigned lane = 0; lane < lanes; lane++) {
        unsigned start = (unsigned)picked[lane] / count * count;
        picks->pattern[lane] = (unsigned)picked[lane] - start;
        if (picked[lane - lane % span] / count * count != start ||
            picks->pattern[lane] != picks->pattern[lane % span])
            return false;
        picks->least = start < picks->least ? start : picks->least;
    }
    for (unsigned first = 0; first < lanes; first += span)
        picks->steps |= (picked[first] / count * count - picks->least) << (first / span * 8);
    return true;
}

static const qc_picks *picks_of(qc_emitter *emitter, qc_term lane) {
    if (!emitter->picks)
        emitter->picks = QC_NEW_ARRAY(emitter->arena, const qc_picks *, emitter->terms->nodes.count);
    if (emitter->picks[lane])
        return emitter->picks[lane];
    qc_arena *scratch = qc_arena_new();
    qc_picks *picks = QC_NEW(emitter->arena, qc_picks);
    unsigned lanes = emitter->terms->lanes, span = emitter->span.count;
    const uint64_t *picked = values_by_lane(scratch, emitter->terms, lane);
    /* In a handler that also serves wave32, a lane of the upper half may stand for one of the lower. */
    for (unsigned low = 0; picked && emitter->backing->lanes && low < 32; low++)
        if (picked[low] >= 32)
            picked = NULL;
    if (!picked || !(fit_picks(picked, lanes, span, 1, picks) || fit_picks(picked, lanes, span, span, picks)))
        picks->count = 0;
    qc_arena_free(scratch);
    emitter->picks[lane] = picks;
    return picks;
}

qc_llvm qc_load_picked(qc_emitter *emitter, qc_term source, qc_term lane) {
    qc_unit *unit = emitter->unit;
    const qc_lane_span span = emitter->span;
    if (!span.first || !emitter->rows[source] || !qc_is_varying(emitter->terms, lane))
        return NULL;
    const qc_picks *picks = picks_of(emitter, lane);
    if (!picks->count)
        return NULL;
    /* Reads that differ only in `least` share this. */
    qc_llvm shift = qc_apply_with(unit, LLVMUDiv, qc_fit(unit, span.first, unit->i64), span.count / 8);
    qc_llvm step =
        qc_apply_with(unit, LLVMAnd, qc_apply(unit, LLVMLShr, qc_i64(unit, picks->steps), shift), 255);
    qc_llvm row =
        qc_index(unit, qc_row_element(emitter, source), emitter->rows[source], qc_i64(unit, picks->least));
    if (picks->count == 1)
        return qc_spread(unit, qc_load_row(emitter, source, row, (qc_lane_span){0, step}), span.count);
    qc_llvm loaded = qc_load_row(emitter, source, row, (qc_lane_span){span.count, step});
    return qc_shuffle(unit, loaded, NULL, picks->pattern, span.count);
}
