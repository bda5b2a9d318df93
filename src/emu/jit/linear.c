/* Each operation is done on the bases as terms, and on a table of every lane's offset as numbers. It succeeds
 * if the new table has a shape. */
#include "emu/jit/linear.h"

#include <assert.h>

#include "base/map.h"
#include "codegen/address.h"
#include "ir/build.h"
#include "qcode/wave.h"

/* A check that `start` + `reach`, without wrapping, is below a bound. */
typedef struct {
    qc_term check, start, bound;
    uint64_t reach;
} bounds_check;

struct qc_linear {
    qc_terms *terms;
    qc_map forms; /* by handle */
    QC_LIST(bounds_check) bounds_checks;
};

/* In a lane, the value is base + offsets[lane], modulo the base's width. */
typedef struct {
    qc_term base;
    uint64_t offsets[QC_MAX_LANES];
} form;

typedef struct {
    qc_terms *terms;
    const qc_node *node;
    form a, b, result; /* the result starts as the first operand */
    qc_term check;     /* must be clear */
} task;

qc_linear *qc_linear_new(qc_terms *terms) {
    return qc_copy(terms->arena, &(qc_linear){.terms = terms, .forms = {.arena = terms->arena}},
                   sizeof(qc_linear));
}

static qc_term offset_term(qc_terms *terms, qc_lane_shape shape, unsigned width) {
    qc_term within = qc_binary_with(terms, QC_REMAINDER, qc_lane(terms), shape.piece);
    qc_term piece = qc_binary_with(terms, QC_DIVIDE, qc_lane(terms), shape.piece);
    qc_term steps = qc_binary_with(terms, QC_MULTIPLY, within, shape.step);
    qc_term leaps = qc_binary_with(terms, QC_MULTIPLY, piece, shape.leap);
    return qc_resize(terms, qc_binary(terms, QC_ADD, steps, leaps), width, false);
}

qc_term qc_linear_term(qc_linear *self, qc_term base, qc_lane_shape shape) {
    qc_terms *terms = self->terms;
    qc_term term = qc_binary(terms, QC_ADD, offset_term(terms, shape, qc_width(terms, base)), base);
    if (qc_is_varying(terms, term) && !qc_map_find(&self->forms, &term, sizeof term)) {
        form *made = QC_NEW(terms->arena, form);
        made->base = base;
        for (unsigned lane = 0; lane < terms->lanes; lane++)
            made->offsets[lane] = qc_shape_offset(shape, lane);
        qc_map_add(&self->forms, &term, sizeof term, made);
    }
    return term;
}

bool qc_split_linear(const qc_linear *self, qc_term term, qc_term *base, qc_term *offset) {
    const form *found = qc_map_find(&self->forms, &term, sizeof term);
    if (!found)
        return false;
    *base = found->base;
    *offset = offset_term(self->terms, qc_fit_shape(found->offsets, self->terms->lanes),
                          qc_width(self->terms, term));
    return true;
}

/* ---- Conditions ---- */

static uint64_t largest_offset(const form *value) {
    uint64_t largest = 0;
    for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
        largest = value->offsets[lane] > largest ? value->offsets[lane] : largest;
    return largest;
}

static uint64_t bits_of_offsets(const form *value) {
    uint64_t bits = 0;
    for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
        bits |= value->offsets[lane];
    return bits;
}

static void rule_out(task *self, qc_term condition) {
    self->check = qc_or(self->terms, self->check, condition);
}

/* No lane may pass the largest number of the base's width. */
static void rule_out_wrapping(task *self, const form *value, bool is_signed) {
    qc_terms *terms = self->terms;
    unsigned width = qc_width(terms, value->base);
    uint64_t largest = largest_offset(value), most = qc_mask(width - is_signed);
    qc_term last_base = qc_constant(terms, width, (most - largest) & qc_mask(width));
    if (largest)
        rule_out(self, qc_binary(terms, is_signed ? QC_LESS : QC_BELOW, last_base, value->base));
}

static void rule_out_bits(task *self, qc_term base, uint64_t bits) {
    qc_term shared = qc_binary_with(self->terms, QC_AND, base, bits);
    rule_out(self, qc_not(self->terms, qc_binary_with(self->terms, QC_EQUAL, shared, 0)));
}

/* ---- Operations ---- */

/* These set the result's offsets, and the conditions under which its base is the operation on the bases. They
 * return false if there are none. */

static bool add(task *self, bool subtracts) {
    for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
        self->result.offsets[lane] += subtracts ? -self->b.offsets[lane] : self->b.offsets[lane];
    return true;
}

static bool scale(task *self, bool shifts) {
    uint64_t factor = 0;
    if (!qc_is_constant(self->terms, self->node->operands[1], &factor) || factor > (shifts ? 31 : UINT32_MAX))
        return false;
    for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
        self->result.offsets[lane] *= shifts ? (uint64_t)1 << factor : factor;
    return true;
}

static bool extract(task *self) {
    unsigned low = (unsigned)self->node->value;
    form dropped = {0};
    assert(low < 64);
    for (unsigned lane = 0; lane < QC_MAX_LANES; lane++) {
        dropped.offsets[lane] = self->a.offsets[lane] & qc_mask(low);
        self->result.offsets[lane] = self->a.offsets[lane] >> low & qc_mask(self->node->width);
    }
    if (low) {
        dropped.base = qc_extract(self->terms, self->a.base, 0, low);
        rule_out_wrapping(self, &dropped, false);
    }
    return true;
}

static bool concatenate(task *self) {
    unsigned low = qc_width(self->terms, self->b.base);
    assert(low < 64);
    if (low > 32 && largest_offset(&self->a))
        return false;
    rule_out_wrapping(self, &self->b, false);
    for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
        self->result.offsets[lane] = (self->a.offsets[lane] << low) + self->b.offsets[lane];
    return true;
}

/* Where a base has none of the offsets' bits, adding them is an OR. */
static bool mask(task *self) {
    uint64_t kept = 0;
    if (!qc_is_constant(self->terms, self->node->operands[1], &kept))
        return false;
    uint64_t largest = largest_offset(&self->a);
    if ((kept & (kept + 1)) == 0 && largest && largest <= kept) {
        /* Low bits need only have room for the offsets. */
        qc_term low = qc_binary_with(self->terms, QC_AND, self->a.base, kept);
        rule_out(self, qc_not(self->terms, qc_binary_with(self->terms, QC_BELOW, low, kept - largest + 1)));
        return true;
    }
    rule_out_bits(self, self->a.base, bits_of_offsets(&self->a));
    for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
        self->result.offsets[lane] &= kept;
    return true;
}

static bool merge(task *self) {
    for (unsigned lane = 0; lane < QC_MAX_LANES; lane++)
        self->result.offsets[lane] |= self->b.offsets[lane];
    rule_out_bits(self, qc_or(self->terms, self->a.base, self->b.base), bits_of_offsets(&self->result));
    return true;
}

/* The lanes agree if the least and the greatest differences between the operands do. */
static bool compare(task *self) {
    qc_terms *terms = self->terms;
    qc_operation operation = self->node->operation;
    bool is_one_shape = true;
    for (unsigned lane = 0; lane < QC_MAX_LANES; lane++) {
        is_one_shape &= self->a.offsets[lane] == self->b.offsets[lane];
        self->result.offsets[lane] = 0;
    }
    rule_out_wrapping(self, &self->a, operation == QC_LESS);
    rule_out_wrapping(self, &self->b, operation == QC_LESS);
    if (is_one_shape)
        return true;
    qc_term last_a = qc_binary_with(terms, QC_ADD, self->a.base, largest_offset(&self->a));
    qc_term last_b = qc_binary_with(terms, QC_ADD, self->b.base, largest_offset(&self->b));
    qc_term always = qc_binary(terms, operation, last_a, self->b.base);
    rule_out(self, qc_binary(terms, QC_XOR, always, qc_binary(terms, operation, self->a.base, last_b)));
    return true;
}

static bool find_offsets(task *self, bool lanes_agree) {
    switch (self->node->operation) {
    case QC_ADD: return add(self, false);
    case QC_SUBTRACT: return add(self, true);
    case QC_MULTIPLY: return scale(self, false);
    case QC_SHIFT_LEFT: return scale(self, true);
    case QC_EXTRACT: return extract(self);
    case QC_CONCATENATE: return concatenate(self);
    case QC_AND: return mask(self);
    case QC_OR: return merge(self);
    case QC_ZERO_EXTEND: rule_out_wrapping(self, &self->a, false); return true;
    case QC_SIGN_EXTEND: rule_out_wrapping(self, &self->a, true); return true;
    case QC_BELOW:
    case QC_LESS: return lanes_agree && compare(self);
    default: return false;
    }
}

static bool find_form(const qc_linear *self, qc_term term, form *result) {
    const form *found = qc_map_find(&self->forms, &term, sizeof term);
    if (found)
        *result = *found;
    else
        result->base = term;
    return found || !qc_is_varying(self->terms, term);
}

qc_lane_shape qc_linear_shape(const qc_linear *self, qc_term term) {
    form found = {0};
    return find_form(self, term, &found) ? qc_fit_shape(found.offsets, self->terms->lanes)
                                         : (qc_lane_shape){0};
}

static qc_term try_operation(qc_linear *self, const qc_node *node, qc_linear_licence licence) {
    qc_terms *terms = self->terms;
    task job = {.terms = terms, .node = node};
    if (!find_form(self, node->operands[0], &job.a) || !find_form(self, node->operands[1], &job.b))
        return QC_NO_TERM;
    job.result = job.a;
    job.check = qc_constant(terms, 1, 0);
    if (!find_offsets(&job, licence.lanes_agree))
        return QC_NO_TERM;
    qc_lane_shape shape = qc_fit_shape(job.result.offsets, terms->lanes);
    if (!shape.piece || largest_offset(&job.result) > qc_mask(node->width))
        return QC_NO_TERM;
    if (!qc_is(terms, job.check, 0)) {
        if (!licence.checks || qc_is(terms, job.check, 1))
            return QC_NO_TERM;
        QC_PUSH(terms->arena, licence.checks, job.check);
    }
    qc_node on_bases = *node;
    on_bases.operands[0] = job.a.base;
    on_bases.operands[1] = job.b.base;
    return qc_linear_term(self, qc_make(terms, on_bases), shape);
}

/* Whether a sum of a term and some offsets fits 64 bits. */
static bool is_small(const qc_terms *terms, qc_term term) {
    return qc_width(terms, term) < 64 || qc_node_of(terms, term)->zeros >> 63;
}

/* An unsigned comparison of a shape with a bound. Only the greatest lane need be checked. */
static qc_term try_bound(qc_linear *self, const qc_node *node, qc_term_list *checks) {
    qc_terms *terms = self->terms;
    bool is_first = qc_is_varying(terms, node->operands[0]);
    qc_term bound = node->operands[is_first];
    form value = {0};
    if (qc_is_varying(terms, bound) || !find_form(self, node->operands[!is_first], &value) ||
        !is_small(terms, bound) || !is_small(terms, value.base))
        return QC_NO_TERM;
    bounds_check made = {.bound =
                             qc_binary_with(terms, QC_ADD, qc_resize(terms, bound, 64, false), !is_first)};
    made.start = qc_without_constant(terms, value.base, &made.reach);
    if (made.reach > UINT16_MAX || !is_small(terms, made.start)) {
        made.start = value.base;
        made.reach = 0;
    }
    made.reach += largest_offset(&value);
    qc_term last = qc_binary_with(terms, QC_ADD, qc_resize(terms, made.start, 64, false), made.reach);
    made.check = qc_not(terms, qc_binary(terms, QC_BELOW, last, made.bound));
    if (qc_is(terms, made.check, 1))
        return QC_NO_TERM;
    if (!qc_is(terms, made.check, 0)) {
        QC_PUSH(terms->arena, checks, made.check);
        QC_PUSH(terms->arena, &self->bounds_checks, made);
    }
    return qc_constant(terms, 1, is_first);
}

bool qc_has_farther_check(const qc_linear *self, qc_term check) {
    const bounds_check *all = self->bounds_checks.items, *own = NULL;
    for (size_t i = 0; i < self->bounds_checks.count && !own; i++)
        own = all[i].check == check ? &all[i] : NULL;
    for (size_t i = 0; own && i < self->bounds_checks.count; i++)
        if (all[i].start == own->start && all[i].bound == own->bound && all[i].reach > own->reach)
            return true;
    return false;
}

qc_term qc_make_linear(qc_linear *self, const qc_node *node, qc_linear_licence licence) {
    qc_term first = node->operands[0], second = node->operands[1];
    if (!self->forms.count || (!qc_is_varying(self->terms, first) && !qc_is_varying(self->terms, second)))
        return QC_NO_TERM;
    if (node->operation == QC_BELOW && licence.checks && licence.stays_in_bounds)
        return try_bound(self, node, licence.checks);
    qc_node ordered = *node;
    if (qc_has_flag(node->operation, QC_COMMUTES) && !qc_is_varying(self->terms, first)) {
        ordered.operands[0] = second;
        ordered.operands[1] = first;
    }
    return try_operation(self, &ordered, licence);
}
