#include "codegen/address.h"

#include <assert.h>

static void list_summands(const qc_terms *terms, qc_term address, qc_term *summands) {
    unsigned count = 1, next = 0;
    summands[0] = address;
    while (next < count && count < QC_MOST_SUMMANDS) {
        const qc_node *node = qc_node_of(terms, summands[next]);
        if (node->operation == QC_ADD && node->varying) {
            summands[next] = node->operands[0];
            summands[count++] = node->operands[1];
        } else {
            next++;
        }
    }
}

/* Finds the bounds test that LDS and scratch accesses have in their guards. */
static void find_limit(const qc_terms *terms, const qc_access *access, qc_access_parts *parts) {
    const qc_node *guard = qc_node_of(terms, access->guard), *address = qc_node_of(terms, access->address);
    if (guard->operation != QC_AND || address->operation != QC_ZERO_EXTEND)
        return;
    qc_term narrow = address->operands[0];
    if (qc_width(terms, narrow) != 32)
        return;
    for (unsigned i = 0; i < 2; i++) {
        const qc_node *test = qc_node_of(terms, guard->operands[i]);
        if (test->operation != QC_BELOW || test->operands[0] != narrow ||
            qc_is_varying(terms, test->operands[1]))
            continue;
        parts->guard = guard->operands[1 - i];
        parts->test = guard->operands[i];
        parts->limit = test->operands[1];
        return;
    }
}

qc_access_parts qc_take_apart(const qc_terms *terms, const qc_access *access) {
    assert(access->kind != QC_ACCESS_ATOMIC);
    qc_access_parts parts = {.guard = access->guard};
    list_summands(terms, access->address, parts.summands);
    find_limit(terms, access, &parts);
    return parts;
}

/* The simplifier leaves a sum's constant as its last operand. */
qc_term qc_without_constant(qc_terms *terms, qc_term term, uint64_t *constant) {
    const qc_node *node = qc_node_of(terms, term);
    if (qc_is_constant(terms, term, constant))
        return qc_constant(terms, node->width, 0);
    if (node->operation == QC_ADD && qc_is_constant(terms, node->operands[1], constant))
        return node->operands[0];
    *constant = 0;
    return term;
}

qc_split_access qc_split_address(qc_terms *terms, const qc_access *access, const qc_access_parts *parts) {
    qc_term uniform = qc_constant(terms, 64, 0), in_lane = uniform;
    for (unsigned i = 0; i < QC_MOST_SUMMANDS && parts->summands[i]; i++) {
        qc_term summand = parts->summands[i];
        /* The limit applies to `low`, so that must then be the whole address. */
        if (parts->limit || qc_is_varying(terms, summand))
            in_lane = qc_binary(terms, QC_ADD, in_lane, summand);
        else
            uniform = qc_binary(terms, QC_ADD, uniform, summand);
    }
    qc_split_access split = {.kind = access->kind,
                             .space = access->space,
                             .guard = parts->guard,
                             .loaded = access->loaded,
                             .value = access->value,
                             .limit = parts->limit};
    uint64_t displacement = 0;
    split.base = qc_without_constant(terms, uniform, &split.offset);
    split.high = qc_extract(terms, in_lane, 32, 32);
    split.low = qc_without_constant(terms, qc_extract(terms, in_lane, 0, 32), &displacement);
    split.displacement = (uint32_t)displacement;
    return split;
}
