#include "ir/expand.h"

#include <assert.h>
#include <stdlib.h>

#include "base/map.h"

/* A program with fewer reads of other lanes gains less than a call of its handler costs. */
enum { FEWEST_LANE_READS = 8 };

/* Some roots with their rare cases assumed away, ready to be copied. */
typedef struct {
    qc_term_list roots;
    qc_term_list checks; /* the conditions that were taken to be clear */
    qc_term_list order;  /* all that those two need, operands first */
    qc_term *copies;     /* by handle, from the latest copying */
} plain_form;

typedef struct {
    qc_arena *arena;
    qc_terms *terms;
    qc_map bodies;  /* a plain_form for each, by its handle */
    qc_map checked; /* the handles of the conditions in `is_rare` */
    qc_term is_rare;
    qc_term_list *found_checks;
} expander;

static bool is_lane_read(const qc_node *node) {
    return node->operation == QC_READ_LANE && node->varying;
}

bool qc_is_expandable(const qc_program *program) {
    if (program->accesses.count)
        return false;
    for (size_t i = 0; i < program->writes.count; i++)
        if (!program->writes.items[i].varying)
            return false;
    qc_arena *scratch = qc_arena_new();
    const qc_term_list used = qc_program_terms(scratch, program);
    size_t reads = 0;
    for (size_t i = 0; i < used.count; i++)
        reads += is_lane_read(qc_node_of(program->terms, used.items[i]));
    qc_arena_free(scratch);
    return reads >= FEWEST_LANE_READS;
}

/* ---- Rare cases ---- */

static qc_term assume_clear(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    (void)original;
    const expander *self = context;
    if (node->operation != QC_RARELY)
        return QC_NO_TERM;
    QC_PUSH(self->arena, self->found_checks, node->operands[0]);
    return qc_constant(terms, 1, 0);
}

static plain_form *plain_form_of(expander *self, const qc_term *roots, size_t count) {
    plain_form *form = QC_NEW(self->arena, plain_form);
    for (size_t i = 0; i < count; i++)
        QC_PUSH(self->arena, &form->roots, roots[i]);
    self->found_checks = &form->checks;
    qc_rebuild(self->terms, self->terms, form->roots.items, count, assume_clear, self);

    qc_term_list all = {0};
    for (size_t i = 0; i < count; i++)
        QC_PUSH(self->arena, &all, form->roots.items[i]);
    for (size_t i = 0; i < form->checks.count; i++)
        QC_PUSH(self->arena, &all, form->checks.items[i]);
    form->order = qc_reachable(self->arena, self->terms, all.items, all.count);
    form->copies = QC_NEW_ARRAY(self->arena, qc_term, self->terms->nodes.count);
    return form;
}

/* Only whether any lane has a rare case matters. So a lane need not fetch a condition from another: that one
 * tests its own. */
static void add_check(expander *self, qc_term condition) {
    const qc_node node = *qc_node_of(self->terms, condition);
    if (qc_map_find(&self->checked, &condition, sizeof condition))
        return;
    qc_map_add(&self->checked, &condition, sizeof condition, self);
    if (node.operation == QC_OR) {
        add_check(self, node.operands[0]);
        add_check(self, node.operands[1]);
    } else if (is_lane_read(&node)) {
        add_check(self, node.operands[0]);
    } else {
        self->is_rare = qc_or(self->terms, self->is_rare, condition);
    }
}

/* ---- Lanes ---- */

/* The lane that all of a node's varying operands are read from, or QC_NO_TERM. */
static qc_term common_lane(const qc_terms *terms, const qc_node *node) {
    qc_term lane = QC_NO_TERM;
    for (unsigned i = 0; i < QC_MOST_OPERANDS && node->operands[i]; i++) {
        const qc_node *operand = qc_node_of(terms, node->operands[i]);
        if (!operand->varying)
            continue;
        if (!is_lane_read(operand) || (lane && operand->operands[1] != lane))
            return QC_NO_TERM;
        lane = operand->operands[1];
    }
    return lane;
}

static qc_term make_before_crossing(qc_terms *terms, qc_node node) {
    qc_term lane = qc_has_flag(node.operation, QC_PLAIN) ? common_lane(terms, &node) : QC_NO_TERM;
    if (!lane)
        return qc_make(terms, node);
    for (unsigned i = 0; i < QC_MOST_OPERANDS && node.operands[i]; i++)
        if (qc_is_varying(terms, node.operands[i]))
            node.operands[i] = qc_node_of(terms, node.operands[i])->operands[0];
    return qc_binary(terms, QC_READ_LANE, make_before_crossing(terms, node), lane);
}

/* ---- Calls ---- */

static void copy_form(expander *self, const plain_form *form, const qc_term *arguments);

static qc_term inline_call(expander *self, const qc_node *call) {
    qc_term root = (qc_term)call->value, arguments[QC_MOST_ARGUMENTS];
    qc_arguments_of(self->terms, call->operands[0], arguments);
    plain_form *body = qc_map_find(&self->bodies, &root, sizeof root);
    if (!body) {
        body = plain_form_of(self, &root, 1);
        qc_map_add(&self->bodies, &root, sizeof root, body);
    }
    copy_form(self, body, arguments);
    return body->copies[body->roots.items[0]];
}

static qc_term copy_of(expander *self, const plain_form *form, qc_term term, const qc_term *arguments) {
    qc_node node = *qc_node_of(self->terms, term);
    if (node.operation == QC_PARAMETER) {
        assert(arguments); /* only a body has parameters */
        return arguments[node.value];
    }
    if (!node.operands[0])
        return term;
    for (unsigned i = 0; i < QC_MOST_OPERANDS; i++)
        node.operands[i] = form->copies[node.operands[i]];
    return node.operation == QC_CALL ? inline_call(self, &node) : make_before_crossing(self->terms, node);
}

static void copy_form(expander *self, const plain_form *form, const qc_term *arguments) {
    for (size_t i = 0; i < form->order.count; i++)
        form->copies[form->order.items[i]] = copy_of(self, form, form->order.items[i], arguments);
    for (size_t i = 0; i < form->checks.count; i++)
        add_check(self, form->copies[form->checks.items[i]]);
}

/* ---- Order ---- */

static int by_number(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* Each result is a chain of calls, which the host cannot overlap. So the first calls of all chains are put
 * first, then the second ones, and so on. */
static void interleave_calls(const expander *self, plain_form *form) {
    uint64_t *depths = QC_NEW_ARRAY(self->arena, uint64_t, self->terms->nodes.count);
    uint64_t *keys = QC_NEW_ARRAY(self->arena, uint64_t, form->order.count);
    for (size_t i = 0; i < form->order.count; i++) {
        qc_term term = form->order.items[i];
        const qc_node *node = qc_node_of(self->terms, term);
        for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
            if (depths[node->operands[j]] > depths[term])
                depths[term] = depths[node->operands[j]];
        depths[term] += node->operation == QC_CALL;
        keys[i] = depths[term] << 32 | term;
    }
    qsort(keys, form->order.count, sizeof *keys, by_number);
    for (size_t i = 0; i < form->order.count; i++)
        form->order.items[i] = (qc_term)keys[i];
}

qc_expansion qc_expand(qc_arena *arena, const qc_program *program) {
    assert(qc_is_expandable(program));
    qc_arena *scratch = qc_arena_new();
    qc_terms *terms = qc_terms_copy(arena, program->terms);
    expander self = {.arena = scratch,
                     .terms = terms,
                     .bodies = {.arena = scratch},
                     .checked = {.arena = scratch},
                     .is_rare = qc_constant(terms, 1, 0)};
    qc_term_list roots = {0};
    for (size_t i = 0; i < program->writes.count; i++) {
        QC_PUSH(scratch, &roots, program->writes.items[i].guard);
        QC_PUSH(scratch, &roots, program->writes.items[i].value);
    }
    plain_form *whole = plain_form_of(&self, roots.items, roots.count);
    interleave_calls(&self, whole);
    copy_form(&self, whole, NULL);

    qc_expansion expansion = {{.name = program->name, .terms = terms}, self.is_rare};
    for (size_t i = 0; i < program->writes.count; i++) {
        qc_write write = program->writes.items[i];
        write.guard = whole->copies[whole->roots.items[2 * i]];
        write.value = whole->copies[whole->roots.items[2 * i + 1]];
        QC_PUSH(arena, &expansion.program.writes, write);
    }
    qc_arena_free(scratch);
    return expansion;
}
