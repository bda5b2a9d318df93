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

qc_term qc_differ(qc_terms *terms, qc_term a, qc_term b) {
    return qc_not(terms, qc_binary(terms, QC_EQUAL, a, b));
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

qc_term qc_in_lane(qc_terms *terms, qc_term a, unsigned lane) {
    return qc_binary(terms, QC_READ_LANE, a, qc_constant(terms, 32, lane));
}

qc_term qc_any_lane(qc_terms *terms, qc_term condition) {
    if (!qc_is_varying(terms, condition))
        return condition;
    return qc_not(terms, qc_binary_with(terms, QC_EQUAL, qc_unary(terms, QC_BALLOT, condition), 0));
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

/* ---- Copying ---- */

qc_copier qc_new_copier(qc_arena *arena, qc_terms *to, const qc_terms *from, qc_replacer *replace,
                        void *context) {
    size_t count = from->nodes.count;
    return (qc_copier){arena, to, from, replace, context, count, QC_NEW_ARRAY(arena, qc_term, count), NULL};
}

static void copy_in_order(qc_copier *copier, const qc_term *roots, size_t count);

static qc_term copy_body(qc_copier *copier, qc_term body) {
    if (!copier->bodies)
        copier->bodies = QC_NEW_ARRAY(copier->arena, qc_term, copier->count);
    if (!copier->bodies[body]) {
        qc_copier plain = *copier;
        plain.replace = NULL;
        plain.copies = copier->bodies;
        copy_in_order(&plain, &body, 1);
    }
    return copier->bodies[body];
}

/* The term's operands have been copied. */
static void copy_node(qc_copier *copier, qc_term term) {
    qc_node node = *qc_node_of(copier->from, term);
    for (unsigned i = 0; i < QC_MOST_OPERANDS; i++)
        node.operands[i] = copier->copies[node.operands[i]];
    if (copier->to != copier->from) {
        if (qc_has_flag(node.operation, QC_REFERS))
            node.value = copy_body(copier, (qc_term)node.value);
        if (node.operation == QC_UNDEFINED)
            node.value = copier->to->undefined_count++;
        if (node.operation == QC_LOAD && qc_load_serial(&node))
            renumber_load(copier->to, &node);
    }
    qc_term replacement =
        copier->replace ? copier->replace(copier->to, term, &node, copier->context) : QC_NO_TERM;
    copier->copies[term] = replacement ? replacement : qc_make(copier->to, node);
}

/* Older terms are copied first, so the copies keep their order. */
static void copy_in_order(qc_copier *copier, const qc_term *roots, size_t count) {
    qc_term_list order = qc_reachable(copier->arena, copier->from, roots, count);
    for (size_t i = 0; i < order.count; i++)
        if (!copier->copies[order.items[i]])
            copy_node(copier, order.items[i]);
}

void qc_rebuild(qc_terms *to, const qc_terms *from, qc_term *roots, size_t count, qc_replacer *replace,
                void *context) {
    /* Only the terms up to the newest root need room. A body is older than its calls. */
    qc_copier copier = {qc_arena_new(), to, from, replace, context, 1, NULL, NULL};
    for (size_t i = 0; i < count; i++)
        if (roots[i] >= copier.count)
            copier.count = roots[i] + 1;
    copier.copies = QC_NEW_ARRAY(copier.arena, qc_term, copier.count);
    copy_in_order(&copier, roots, count);
    for (size_t i = 0; i < count; i++)
        roots[i] = copier.copies[roots[i]];
    qc_arena_free(copier.arena);
}

/* The stack is explicit since graphs are deep. */
qc_term qc_copy_term(qc_copier *copier, qc_term root) {
    assert(root < copier->count);
    qc_term_list stack = {0};
    if (root && !copier->copies[root])
        QC_PUSH(copier->arena, &stack, root);
    while (stack.count) {
        qc_term term = stack.items[stack.count - 1], missing = QC_NO_TERM;
        const qc_term *operands = qc_node_of(copier->from, term)->operands;
        for (unsigned i = QC_MOST_OPERANDS; i-- > 0;)
            if (operands[i] && !copier->copies[operands[i]])
                missing = operands[i];
        if (missing) {
            QC_PUSH(copier->arena, &stack, missing);
        } else {
            copy_node(copier, term);
            stack.count--;
        }
    }
    return copier->copies[root];
}
