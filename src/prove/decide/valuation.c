#include "prove/decide/valuation.h"

#include <assert.h>
#include <string.h>

#include "ir/evaluate.h"

/* A float operation costs about so many others. */
enum { FLOAT_WORK = 12 };

static qc_valuation *body_of(qc_valuation *values, const qc_node *call) {
    qc_term body = (qc_term)call->value;
    qc_valuation *found = qc_map_find(&values->bodies, &body, sizeof body);
    if (!found) {
        found = qc_valuation_new(values->arena, values->terms, &body, 1);
        qc_map_add(&values->bodies, &body, sizeof body, found);
    }
    return found;
}

qc_valuation *qc_valuation_new(qc_arena *arena, const qc_terms *terms, const qc_term *roots, size_t count) {
    qc_valuation *values = QC_NEW(arena, qc_valuation);
    *values = (qc_valuation){.arena = arena,
                             .terms = terms,
                             .order = qc_reachable(arena, terms, roots, count),
                             .memory = qc_memory_new(arena, 0),
                             .bodies = {.arena = arena}};
    qc_term newest = values->order.count ? values->order.items[values->order.count - 1] : QC_NO_TERM;
    values->rows = QC_NEW_ARRAY(arena, uint64_t *, newest + 1);
    for (size_t i = 0; i < values->order.count; i++) {
        qc_term term = values->order.items[i];
        const qc_node *node = qc_node_of(terms, term);
        values->rows[term] = QC_NEW_ARRAY(arena, uint64_t, qc_row_length(values, term));
        if (qc_is_free_value(node))
            QC_PUSH(arena, &values->free, term);
        size_t work = qc_has_flag(node->operation, QC_FLOAT) ? FLOAT_WORK : 1;
        if (node->operation == QC_CALL)
            work = body_of(values, node)->work;
        values->work += work * qc_row_length(values, term);
    }
    return values;
}

void qc_valuation_take(qc_valuation *values, const qc_model *model) {
    for (size_t i = 0; i < values->free.count; i++) {
        qc_term term = values->free.items[i];
        memset(values->rows[term], 0, qc_row_length(values, term) * sizeof(uint64_t));
    }
    qc_term newest = values->free.count ? values->free.items[values->free.count - 1] : QC_NO_TERM;
    for (size_t i = 0; i < model->values.count; i++) {
        const qc_model_value *given = &model->values.items[i];
        if (given->term <= newest && values->rows[given->term])
            memcpy(values->rows[given->term], given->lanes,
                   qc_row_length(values, given->term) * sizeof(uint64_t));
    }
    qc_memory_reset(values->memory, 0);
    for (size_t i = 0; i < model->bytes.count; i++) {
        const qc_model_byte *byte = &model->bytes.items[i];
        qc_memory_set(values->memory, byte->space, byte->address, 1, byte->value);
    }
}

uint64_t qc_lanes_where(const qc_valuation *values, qc_term term) {
    uint64_t lanes = 0;
    for (unsigned lane = 0; lane < values->terms->lanes; lane++)
        lanes |= qc_value_in_lane(values, term, lane) << lane;
    return lanes;
}

static void run(qc_valuation *values, const uint64_t *parameters);

static uint64_t call(qc_valuation *values, const qc_node *node, unsigned lane) {
    qc_term terms[QC_MOST_ARGUMENTS];
    uint64_t arguments[QC_MOST_ARGUMENTS] = {0};
    unsigned count = qc_arguments_of(values->terms, node->operands[0], terms);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = qc_value_in_lane(values, terms[i], lane);
    qc_valuation *body = body_of(values, node);
    run(body, arguments);
    return qc_value_in_lane(body, (qc_term)node->value, 0);
}

static uint64_t compute(qc_valuation *values, const qc_node *node, unsigned lane,
                        const uint64_t *parameters) {
    uint64_t operands[QC_MOST_OPERANDS] = {0};
    for (unsigned i = 0; i < QC_MOST_OPERANDS && node->operands[i]; i++)
        operands[i] = qc_value_in_lane(values, node->operands[i], lane);
    switch (node->operation) {
    case QC_CONSTANT: return node->value;
    case QC_ARGUMENTS:
    case QC_OPAQUE: return 0;
    case QC_LANE: return lane;
    case QC_BALLOT: return qc_lanes_where(values, node->operands[0]);
    case QC_LANE_BIT: return operands[0] >> lane & 1;
    case QC_READ_LANE:
        return qc_value_in_lane(values, node->operands[0], (unsigned)(operands[1] % values->terms->lanes));
    case QC_LOAD:
        assert(qc_load_serial(node) == 0);
        return qc_memory_get(values->memory, qc_load_space(node), operands[0], node->width / 8U);
    case QC_PARAMETER: assert(parameters); return parameters[node->value];
    case QC_CALL: return call(values, node, lane);
    default: return qc_evaluate(values->terms, node, operands);
    }
}

static void run(qc_valuation *values, const uint64_t *parameters) {
    for (size_t i = 0; i < values->order.count; i++) {
        qc_term term = values->order.items[i];
        const qc_node *node = qc_node_of(values->terms, term);
        if (qc_is_free_value(node))
            continue;
        for (unsigned lane = 0; lane < qc_row_length(values, term); lane++)
            values->rows[term][lane] = compute(values, node, lane, parameters);
    }
}

void qc_valuation_run(qc_valuation *values) {
    run(values, NULL);
}

static void add_bytes(qc_arena *arena, const qc_valuation *values, qc_term load, qc_map *seen,
                      qc_model *model) {
    const qc_node *node = qc_node_of(values->terms, load);
    for (unsigned lane = 0; lane < qc_row_length(values, load); lane++)
        for (unsigned i = 0; i < node->width / 8U; i++) {
            const qc_model_byte byte = {qc_load_space(node),
                                        qc_value_in_lane(values, node->operands[0], lane) + i,
                                        (uint8_t)(qc_value_in_lane(values, load, lane) >> 8 * i)};
            const uint64_t key[] = {byte.space, byte.address};
            if (!byte.value || qc_map_find(seen, key, sizeof key))
                continue;
            qc_map_add(seen, key, sizeof key, seen);
            QC_PUSH(arena, &model->bytes, byte);
        }
}

qc_model qc_valuation_model(qc_arena *arena, const qc_valuation *values, unsigned lane) {
    qc_model model = {.lane = lane};
    qc_map seen = {.arena = arena};
    for (size_t i = 0; i < values->order.count; i++) {
        qc_model_value value = {.term = values->order.items[i]};
        const qc_node *node = qc_node_of(values->terms, value.term);
        if (node->operation == QC_LOAD)
            add_bytes(arena, values, value.term, &seen, &model);
        if (!qc_is_free_value(node))
            continue;
        for (unsigned each = 0; each < values->terms->lanes; each++)
            value.lanes[each] = qc_value_in_lane(values, value.term, each);
        QC_PUSH(arena, &model.values, value);
    }
    return model;
}
