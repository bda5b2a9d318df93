/* The short forms of qc_make, and copying between tables. */
#include "ir/build.h"

#include <assert.h>

qc_term qc_constant(qc_terms *terms, unsigned width, uint64_t value) {
    return qc_intern(
        terms,
        (qc_node){.operation = QC_CONSTANT, .width = (unsigned char)width, .value = value & qc_mask(width)});
}

qc_term qc_input(qc_terms *terms, qc_location location, unsigned word, bool varying) {
    return qc_intern(terms, (qc_node){.operation = QC_INPUT,
                                      .width = (unsigned char)qc_location_word_width(location),
                                      .varying = varying,
                                      .value = (uint64_t)location << 16 | word});
}

qc_term qc_undefined(qc_terms *terms, unsigned width) {
    return qc_intern(terms, (qc_node){.operation = QC_UNDEFINED,
                                      .width = (unsigned char)width,
                                      .value = terms->undefined_count++});
}

static void renumber_load(qc_terms *terms, qc_node *load) {
    load->value = ++terms->load_count << 8 | qc_load_space(load);
}

qc_term qc_distinct_load(qc_terms *terms, qc_node load) {
    renumber_load(terms, &load);
    return qc_intern(terms, load);
}

qc_term qc_lane(qc_terms *terms) {
    return qc_intern(terms, (qc_node){.operation = QC_LANE, .width = 32});
}

static qc_term make(qc_terms *terms, qc_operation operation, unsigned width, qc_term a, qc_term b,
                    qc_term c) {
    return qc_make(terms,
                   (qc_node){.operation = operation, .width = (unsigned char)width, .operands = {a, b, c}});
}

qc_term qc_unary(qc_terms *terms, qc_operation operation, qc_term a) {
    unsigned width = qc_width(terms, a);
    if (operation == QC_FLOAT_IS_NAN || operation == QC_LANE_BIT)
        width = 1;
    else if (operation == QC_FLOAT_TO_SIGNED || operation == QC_FLOAT_TO_UNSIGNED)
        width = 32;
    else if (operation == QC_BALLOT)
        width = terms->lanes;
    return make(terms, operation, width, a, QC_NO_TERM, QC_NO_TERM);
}

qc_term qc_binary(qc_terms *terms, qc_operation operation, qc_term a, qc_term b) {
    unsigned width = qc_width(terms, a);
    if (qc_has_flag(operation, QC_COMPARES))
        width = 1;
    else if (operation == QC_CONCATENATE)
        width += qc_width(terms, b);
    return make(terms, operation, width, a, b, QC_NO_TERM);
}

qc_term qc_binary_with(qc_terms *terms, qc_operation operation, qc_term a, uint64_t b) {
    return qc_binary(terms, operation, a, qc_constant(terms, qc_width(terms, a), b));
}

qc_term qc_not(qc_terms *terms, qc_term a) {
    return qc_unary(terms, QC_NOT, a);
}

qc_term qc_and(qc_terms *terms, qc_term a, qc_term b) {
    return qc_binary(terms, QC_AND, a, b);
}

qc_term qc_or(qc_terms *terms, qc_term a, qc_term b) {
    return qc_binary(terms, QC_OR, a, b);
}

qc_term qc_select(qc_terms *terms, qc_term condition, qc_term then, qc_term otherwise) {
    return then == otherwise ? then
                             : make(terms, QC_SELECT, qc_width(terms, then), condition, then, otherwise);
}

qc_term qc_extract(qc_terms *terms, qc_term a, unsigned low, unsigned width) {
    assert(low + width <= qc_width(terms, a));
    if (width == qc_width(terms, a))
        return a;
    return qc_make(
        terms,
        (qc_node){.operation = QC_EXTRACT, .width = (unsigned char)width, .operands = {a}, .value = low});
}

qc_term qc_resize(qc_terms *terms, qc_term a, unsigned width, bool is_signed) {
    if (width <= qc_width(terms, a))
        return qc_extract(terms, a, 0, width);
    return make(terms, is_signed ? QC_SIGN_EXTEND : QC_ZERO_EXTEND, width, a, QC_NO_TERM, QC_NO_TERM);
}

qc_term qc_arguments(qc_terms *terms, const qc_term *arguments, size_t count) {
    assert(count <= QC_MOST_ARGUMENTS);
    qc_term list = QC_NO_TERM;
    while (count-- > 0)
        list = qc_intern(
            terms, (qc_node){.operation = QC_ARGUMENTS, .width = 1, .operands = {arguments[count], list}});
    return list;
}

bool qc_is_constant(const qc_terms *terms, qc_term term, uint64_t *value) {
    *value = qc_node_of(terms, term)->value;
    return term != QC_NO_TERM && qc_node_of(terms, term)->operation == QC_CONSTANT;
}

bool qc_is(const qc_terms *terms, qc_term term, uint64_t value) {
    uint64_t found;
    return qc_is_constant(terms, term, &found) && found == value;
}

typedef struct {
    qc_terms *to;
    const qc_terms *from;
    qc_arena *scratch;
    qc_term *bodies; /* the copy of each function body, by its handle in `from` */
} copier;

static void copy_terms(copier *copying, qc_term *roots, size_t count, qc_replacer *replace, void *context) {
    qc_term_list order = qc_reachable(copying->scratch, copying->from, roots, count);
    qc_term *copies =
        QC_NEW_ARRAY(copying->scratch, qc_term, order.count ? order.items[order.count - 1] + 1 : 1);
    bool across = copying->to != copying->from;
    for (size_t i = 0; i < order.count; i++) {
        qc_node node = *qc_node_of(copying->from, order.items[i]);
        for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
            node.operands[j] = copies[node.operands[j]];
        if (across && node.operation == QC_CALL) {
            qc_term *body = &copying->bodies[node.value];
            if (!*body) {
                *body = (qc_term)node.value;
                copy_terms(copying, body, 1, NULL, NULL);
            }
            node.value = *body;
        }
        if (across && node.operation == QC_UNDEFINED)
            node.value = copying->to->undefined_count++;
        if (across && node.operation == QC_LOAD && qc_load_serial(&node))
            renumber_load(copying->to, &node);
        qc_term replacement = replace ? replace(copying->to, order.items[i], &node, context) : QC_NO_TERM;
        copies[order.items[i]] = replacement ? replacement : qc_make(copying->to, node);
    }
    for (size_t i = 0; i < count; i++)
        roots[i] = copies[roots[i]];
}

void qc_rebuild(qc_terms *to, const qc_terms *from, qc_term *roots, size_t count, qc_replacer *replace,
                void *context) {
    copier copying = {to, from, qc_arena_new(), NULL};
    if (to != from)
        copying.bodies = QC_NEW_ARRAY(copying.scratch, qc_term, from->nodes.count);
    copy_terms(&copying, roots, count, replace, context);
    qc_arena_free(copying.scratch);
}
