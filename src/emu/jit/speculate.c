/* A varying term is rewritten once for each set of lanes that needs it. For the active lanes, the lane's bit
 * of EXEC is 1, so the select that keeps a VGPR's inactive lanes goes away. A term that is needed in every
 * lane hands the parts that EXEC masks to the active lanes, and an operation that crosses lanes hands its
 * operand back.
 *
 * Terms are rewritten from the roots down, so the arm that speculation rules out is never visited, and the
 * rare conditions inside it get no checks. */
#include "emu/jit/speculate.h"

#include <assert.h>

#include "emu/jit/halves.h"
#include "emu/jit/linear.h"
#include "emu/jit/refinement.h"
#include "ir/rules.h"

enum { DEEPEST_MASK = 5 /* bitwise operations */ };

typedef struct {
    qc_term term;
    qc_lane_set lanes;
} request;

struct qc_speculator {
    qc_arena *arena;
    const qc_sequence *sequence;
    const qc_cells *pairs;
    const qc_terms *exact;
    qc_terms *terms;
    qc_term active;                /* in `exact` */
    bool is_full;                  /* as in qc_segment. Every lane then counts as active */
    qc_term *copies[QC_LANE_SETS]; /* by handle in `exact`. A uniform term has one copy, for every lane */
    qc_copier bodies;              /* of calls, which are copied as they are */
    QC_LIST(request) stack;
    /* A check of that instruction which its loads have taken over: one is below the other. */
    qc_term bounded, bound;
    qc_term_list *checks;      /* of the instruction at hand; NULL unless that is speculative */
    qc_linear_licence licence; /* likewise */
    qc_linear *linear;
    bool trusts_estimates;
    qc_term_list calls; /* that may be estimates */
    qc_term_list votes,
        radicands;        /* the checks of masks that are taken to be empty, and the operands of roots */
    qc_term_list settled; /* checks that later ones have made needless */
    const qc_lane_shape *shapes, *sure_shapes;
    qc_cells checked_shapes;
};

qc_speculator *qc_speculator_new(qc_arena *arena, const qc_segment *segment, const qc_cells *pairs,
                                 qc_terms *terms) {
    qc_speculator *self = QC_NEW(arena, qc_speculator);
    *self = (qc_speculator){.arena = arena,
                            .sequence = segment->sequence,
                            .pairs = pairs,
                            .exact = segment->terms,
                            .terms = terms,
                            .active = segment->active,
                            .is_full = segment->is_full,
                            .trusts_estimates = segment->has_own_corpus,
                            .linear = qc_linear_new(terms),
                            .shapes = segment->shapes,
                            .sure_shapes = segment->sure_shapes,
                            .bodies = qc_new_copier(arena, terms, segment->terms, NULL, NULL)};
    for (unsigned lanes = 0; lanes < QC_LANE_SETS; lanes++)
        self->copies[lanes] = QC_NEW_ARRAY(arena, qc_term, segment->terms->nodes.count);
    self->copies[QC_WHOLE_WAVE][self->active] = qc_copy_term(&self->bodies, self->active);
    self->copies[QC_ACTIVE_LANES][self->active] = qc_constant(terms, 1, 1);
    if (self->is_full)
        self->copies[QC_WHOLE_WAVE][self->active] = qc_constant(terms, 1, 1);
    return self;
}

/* ---- Terms ---- */

/* The copy of a term, if it has been made. Otherwise QC_NO_TERM, and the term is pushed. */
static qc_term need(qc_speculator *self, qc_term term, qc_lane_set lanes) {
    if (!qc_is_varying(self->exact, term))
        lanes = QC_WHOLE_WAVE;
    else if (self->is_full)
        lanes = QC_ACTIVE_LANES;
    if (!self->copies[lanes][term])
        QC_PUSH(self->arena, &self->stack, (request){term, lanes});
    return self->copies[lanes][term];
}

/* The lanes in which it matters what happens under a condition. */
static qc_lane_set lanes_under(const qc_speculator *self, qc_term condition, qc_lane_set lanes) {
    return qc_implies(self->exact, condition, self->active) ? QC_ACTIVE_LANES : lanes;
}

static qc_term vgpr_at_start(const qc_speculator *self, unsigned vgpr) {
    if (!qc_is_paired(self->pairs, vgpr))
        return qc_cell_input(self->terms, vgpr);
    unsigned first = qc_has_cell(self->pairs, vgpr) ? vgpr : vgpr - 1;
    qc_term low = qc_cell_input(self->terms, first);
    qc_node whole = *qc_node_of(self->terms, low);
    whole.width = 64;
    return qc_extract(self->terms, qc_intern(self->terms, whole), 32 * (vgpr - first), 32);
}

static qc_term guess_vgpr(qc_speculator *self, unsigned vgpr) {
    qc_term value = vgpr_at_start(self, vgpr);
    if (!self->shapes || !self->shapes[vgpr].piece)
        return value;
    bool is_sure = qc_same_shape(self->shapes[vgpr], self->sure_shapes[vgpr]);
    if (!is_sure && !self->checks)
        return value;
    qc_term guess = qc_linear_term(self->linear, qc_in_lane(self->terms, value, 0), self->shapes[vgpr]);
    if (!is_sure) {
        assert(self->is_full);
        QC_PUSH(self->arena, self->checks,
                qc_not(self->terms, qc_binary(self->terms, QC_EQUAL, value, guess)));
        qc_add_cell(&self->checked_shapes, vgpr);
    }
    return guess;
}

bool qc_has_checked_shape(const qc_speculator *self, unsigned vgpr) {
    return qc_has_cell(&self->checked_shapes, vgpr);
}

qc_lane_shape qc_shape_of_result(const qc_speculator *self, qc_term result) {
    return qc_linear_shape(self->linear, result);
}

static bool is_bitwise(qc_operation operation) {
    return operation == QC_AND || operation == QC_OR || operation == QC_XOR || operation == QC_NOT;
}

static bool has_ballot(const qc_terms *terms, qc_term mask, unsigned depth) {
    const qc_node *node = qc_node_of(terms, mask);
    if (!mask || !depth || !is_bitwise(node->operation))
        return mask && node->operation == QC_BALLOT;
    return has_ballot(terms, node->operands[0], depth - 1) || has_ballot(terms, node->operands[1], depth - 1);
}

/* A lane's bit of a mask. Scalar logic on the results of comparisons becomes logic in each lane, so that no
 * lane waits for the others. */
static qc_term bit_of_mask(const qc_speculator *self, qc_term mask, qc_lane_set lanes, unsigned depth) {
    qc_terms *terms = self->terms;
    qc_node node = *qc_node_of(terms, mask);
    if (is_bitwise(node.operation) && has_ballot(terms, mask, depth)) {
        qc_term first = bit_of_mask(self, node.operands[0], lanes, depth - 1);
        if (node.operation == QC_NOT)
            return qc_not(terms, first);
        return qc_binary(terms, node.operation, first, bit_of_mask(self, node.operands[1], lanes, depth - 1));
    }
    qc_term bit = qc_unary(terms, QC_LANE_BIT, mask), active = self->copies[QC_WHOLE_WAVE][self->active];
    node = *qc_node_of(terms, bit);
    if (lanes == QC_WHOLE_WAVE)
        return bit;
    if (node.operation == QC_AND && (node.operands[0] == active || node.operands[1] == active))
        return node.operands[node.operands[0] == active];
    return bit == active ? qc_constant(terms, 1, 1) : bit;
}

static qc_term make(const qc_speculator *self, qc_node node) {
    qc_term linear = qc_make_linear(self->linear, &node, self->licence);
    if (linear)
        return linear;
    qc_term in_halves = qc_in_halves(self->terms, &node);
    return in_halves ? in_halves : qc_make(self->terms, node);
}

static qc_term is_nan(const qc_speculator *self, qc_term term) {
    return qc_unary(self->terms, QC_FLOAT_IS_NAN, term);
}

/* The fallback stays in line, as a branch, since values near 1 often need it. */
static qc_term use_host_result(qc_speculator *self, const qc_refinement *found) {
    qc_terms *terms = self->terms;
    qc_term doubtful = found->doubtful;
    if (qc_is_varying(terms, doubtful))
        doubtful = qc_and(terms, self->copies[QC_WHOLE_WAVE][self->active], doubtful);
    qc_term result = qc_select(terms, qc_unary(terms, QC_RARELY, doubtful), found->fallback, found->rounded);
    if (found->radicand)
        QC_PUSH(self->arena, &self->radicands, found->radicand);
    /* With these two checks, neither needs to be made the default NaN. */
    QC_PUSH(self->arena, self->checks, is_nan(self, found->rounded));
    QC_PUSH(self->arena, self->checks, is_nan(self, found->residual));
    QC_PUSH(self->arena, self->checks, is_nan(self, result));
    /* A varying check counts only in the active lanes, so it says nothing of a uniform step. */
    for (unsigned i = 0; i < found->step_count; i++)
        if (qc_is_varying(terms, found->steps[i]) == qc_is_varying(terms, result))
            QC_PUSH(self->arena, &self->settled, is_nan(self, found->steps[i]));
    return result;
}

/* The term itself, unless it ends a division or a root: see refinement.h. */
static qc_term without_refinement(qc_speculator *self, qc_term term, bool is_for_active_lanes) {
    if (!self->trusts_estimates || !self->checks || !is_for_active_lanes)
        return term;
    if (qc_node_of(self->terms, term)->operation == QC_CALL)
        QC_PUSH(self->arena, &self->calls, term);
    qc_refinement found;
    for (size_t i = 0; i < self->calls.count; i++)
        if (qc_find_refinement(self->terms, term, self->calls.items[i], &found))
            return use_host_result(self, &found);
    return term;
}

/* These next functions return QC_NO_TERM if they have pushed an operand, and are then called again. */

static qc_term try_select(qc_speculator *self, const qc_node *node, qc_lane_set lanes) {
    qc_term condition = need(self, node->operands[0], lanes);
    if (!condition)
        return QC_NO_TERM;
    qc_lane_set then_lanes = lanes_under(self, node->operands[0], lanes);
    if (qc_is(self->terms, condition, 1))
        return need(self, node->operands[1], then_lanes);
    qc_term otherwise = need(self, node->operands[2], lanes);
    if (!otherwise || qc_is(self->terms, condition, 0))
        return otherwise;
    qc_term then = need(self, node->operands[1], then_lanes);
    return then ? qc_select(self->terms, condition, then, otherwise) : QC_NO_TERM;
}

/* A condition is assumed clear only together with its check. A constant needs neither. */
static qc_term try_rare_case(qc_speculator *self, const qc_node *node, qc_lane_set lanes) {
    qc_term operand = need(self, node->operands[0], lanes);
    if (!operand)
        return QC_NO_TERM;
    qc_term exact = qc_unary(self->terms, node->operation, operand);
    bool check_covers_it = lanes == QC_ACTIVE_LANES || !node->varying;
    if (!self->checks || !check_covers_it || qc_node_of(self->terms, exact)->operation == QC_CONSTANT ||
        qc_node_of(self->terms, operand)->operation == QC_CONSTANT)
        return exact;
    QC_PUSH(self->arena, self->checks, node->operation == QC_RARELY ? operand : exact);
    return qc_constant(self->terms, 1, 0);
}

/* For a 1-bit term that is clear in the inactive lanes. */
static qc_term try_masked(qc_speculator *self, qc_term term) {
    qc_term when_active = need(self, term, QC_ACTIVE_LANES);
    if (!when_active)
        return QC_NO_TERM;
    return qc_and(self->terms, self->copies[QC_WHOLE_WAVE][self->active], when_active);
}

static qc_term try_operation(qc_speculator *self, qc_node node, qc_lane_set lanes) {
    for (unsigned i = 0; i < QC_MOST_OPERANDS && node.operands[i]; i++) {
        bool crosses = i == 0 && qc_has_flag(node.operation, QC_CROSSES);
        node.operands[i] = need(self, node.operands[i], crosses ? QC_WHOLE_WAVE : lanes);
        if (!node.operands[i])
            return QC_NO_TERM;
    }
    if (qc_has_flag(node.operation, QC_REFERS))
        node.value = qc_copy_term(&self->bodies, (qc_term)node.value);
    if (node.operation == QC_LANE_BIT)
        return bit_of_mask(self, node.operands[0], lanes, DEEPEST_MASK);
    return without_refinement(self, make(self, node), lanes == QC_ACTIVE_LANES || !node.varying);
}

static bool is_word_of_exec(const qc_speculator *self, const qc_node *input) {
    return qc_input_location(input) == QC_AT_SGPR &&
           qc_input_word(input) - QC_SGPR_EXEC < self->terms->lanes / 32;
}

static qc_term try_request(qc_speculator *self, request asked) {
    const qc_node *node = qc_node_of(self->exact, asked.term);
    assert(node->operation != QC_LOAD); /* its access has given it a copy */
    switch (node->operation) {
    case QC_UNDEFINED:
    case QC_OPAQUE: return qc_constant(self->terms, node->width, 0);
    case QC_INPUT:
        if (qc_input_location(node) == QC_AT_VGPR)
            return guess_vgpr(self, qc_input_word(node));
        if (self->is_full && is_word_of_exec(self, node))
            return qc_constant(self->terms, 32, UINT32_MAX);
        break;
    case QC_SELECT: return try_select(self, node, asked.lanes);
    case QC_RARELY:
    case QC_FLOAT_IS_NAN: return try_rare_case(self, node, asked.lanes);
    case QC_AND:
        if (node->width == 1 && lanes_under(self, asked.term, asked.lanes) != asked.lanes)
            return try_masked(self, asked.term);
        break;
    default: break;
    }
    return try_operation(self, *node, asked.lanes);
}

/* The stack is explicit since graphs are deep. */
static qc_term rewrite(qc_speculator *self, qc_term root, qc_lane_set lanes) {
    if (!root)
        return QC_NO_TERM;
    need(self, root, lanes);
    while (self->stack.count) {
        request top = self->stack.items[self->stack.count - 1];
        qc_term copy = try_request(self, top);
        if (copy) {
            self->copies[top.lanes][top.term] = copy;
            self->stack.count--;
        }
    }
    return need(self, root, lanes);
}

qc_term qc_rewrite_term(qc_speculator *self, qc_term term, qc_lane_set lanes) {
    assert(!self->checks);
    return rewrite(self, term, lanes);
}

qc_term qc_rewrite_pair(qc_speculator *self, unsigned first, qc_lane_set lanes) {
    qc_node both = {.operation = QC_CONCATENATE, .width = 64};
    for (unsigned i = 0; i < 2; i++) {
        qc_term half = qc_rewrite_term(self, self->sequence->values[first + i], lanes);
        both.operands[1 - i] = half ? half : vgpr_at_start(self, first + i);
    }
    return make(self, both);
}

/* ---- Accesses ---- */

static void give_load(qc_speculator *self, qc_term load, qc_term copy) {
    for (unsigned lanes = 0; lanes < QC_LANE_SETS; lanes++)
        self->copies[lanes][load] = copy;
}

/* The copy only names what the access gives. It has no address, since that is never worked out whole. */
static qc_term copy_load(qc_speculator *self, qc_term load) {
    qc_node node = *qc_node_of(self->exact, load);
    node.operands[0] = qc_constant(self->terms, 64, 0);
    qc_term copy = qc_distinct_load(self->terms, node);
    give_load(self, load, copy);
    return copy;
}

static void rewrite_atomic(qc_speculator *self, const qc_access *access, qc_fast_effects *fast) {
    qc_lane_set lanes = lanes_under(self, access->guard, QC_WHOLE_WAVE);
    qc_access copy = *access;
    copy.guard = rewrite(self, access->guard, QC_WHOLE_WAVE);
    copy.address = rewrite(self, access->address, lanes);
    copy.loaded = copy_load(self, access->loaded);
    copy.value = rewrite(self, access->value, lanes);
    /* It happens in each lane, or else once, however simple its guard has become. */
    assert(qc_access_is_varying(self->terms, &copy) == qc_access_is_varying(self->exact, access));
    QC_PUSH(self->arena, &fast->atomics, copy);
}

/* A wide load may have the check that its address is below a bound. That makes a better limit, since a fast
 * path tests a limit once for the whole wave. The load must be made in all the active lanes. */
static void take_over_check(qc_speculator *self, qc_split_access *split) {
    qc_terms *terms = self->terms;
    qc_term low = qc_binary_with(terms, QC_ADD, split->low, split->displacement);
    for (size_t i = 0; !self->bounded && i < self->checks->count; i++) {
        const qc_node *check = qc_node_of(terms, self->checks->items[i]);
        if (check->operation != QC_NOT)
            continue;
        const qc_node *test = qc_node_of(terms, check->operands[0]);
        if (test->operation != QC_BELOW || test->operands[0] != low ||
            qc_is_varying(terms, test->operands[1]))
            continue;
        self->bounded = low;
        self->bound = test->operands[1];
        self->checks->items[i] = self->checks->items[--self->checks->count];
    }
    if (self->bounded == low) {
        split->limit = self->bound;
        split->speculative = true;
    }
}

/* Gives the base of each linear summand a place of its own, as far as there is room. */
static void split_linear_summands(const qc_speculator *self, qc_access_parts *parts) {
    unsigned count = 0;
    while (count < QC_MOST_SUMMANDS && parts->summands[count])
        count++;
    for (unsigned i = count; i-- > 0 && count < QC_MOST_SUMMANDS;)
        count +=
            qc_split_linear(self->linear, parts->summands[i], &parts->summands[count], &parts->summands[i]);
}

/* Outside global memory an address has 32 bits, and stays whole in the low word, where a limit can apply to
 * it. */
static qc_term rewrite_summand(qc_speculator *self, qc_space space, qc_term summand, qc_lane_set lanes) {
    const qc_node *node = qc_node_of(self->exact, summand);
    if (space == QC_SPACE_GLOBAL || node->operation != QC_ZERO_EXTEND)
        return rewrite(self, summand, lanes);
    return qc_resize(self->terms, rewrite(self, node->operands[0], lanes), 64, false);
}

/* Without the base of a linear low word, the pattern is known while compiling. */
static void split_linear_low(const qc_speculator *self, qc_split_access *split) {
    qc_term base = QC_NO_TERM;
    if (!qc_split_linear(self->linear, qc_binary_with(self->terms, QC_ADD, split->low, split->displacement),
                         &base, &split->low))
        return;
    uint64_t displacement = 0;
    split->shift = qc_without_constant(self->terms, base, &displacement);
    split->displacement = (uint32_t)displacement;
}

/* The address is taken apart while it is exact. Each VGPR is then still a select, so the summands are those
 * of the instruction's own address. Looking into earlier sums could give the lanes different high words. */
static void rewrite_transfer(qc_speculator *self, const qc_access *access, qc_fast_effects *fast) {
    assert(fast->atomics.count == 0);
    qc_access_parts exact = qc_take_apart(self->exact, access);
    qc_access_parts parts = {.guard = rewrite(self, exact.guard, QC_WHOLE_WAVE)};
    if (qc_is(self->terms, parts.guard, 0)) {
        if (access->loaded)
            give_load(self, access->loaded,
                      qc_constant(self->terms, qc_width(self->exact, access->loaded), 0));
        return;
    }
    qc_lane_set lanes = lanes_under(self, exact.guard, QC_WHOLE_WAVE);
    for (unsigned i = 0; i < QC_MOST_SUMMANDS; i++)
        parts.summands[i] = rewrite_summand(self, access->space, exact.summands[i], lanes);
    parts.limit = rewrite(self, exact.limit, lanes);
    if (!parts.limit)
        split_linear_summands(self, &parts);
    qc_access data = {
        .kind = access->kind, .space = access->space, .value = rewrite(self, access->value, lanes)};
    if (access->loaded)
        data.loaded = copy_load(self, access->loaded);
    qc_split_access split = qc_split_address(self->terms, &data, &parts);
    /* The load checks its limit in the lanes of its guard, so those must be all the active lanes. */
    split.speculative = self->checks && access->loaded && exact.guard == self->active &&
                        qc_is_varying(self->exact, exact.test);
    if (split.speculative)
        self->copies[QC_ACTIVE_LANES][exact.test] = qc_constant(self->terms, 1, 1);
    if (self->checks && access->loaded && !split.limit &&
        split.guard == self->copies[QC_WHOLE_WAVE][self->active])
        take_over_check(self, &split);
    split_linear_low(self, &split);
    /* Its bounds have been checked, so it is unlikely to fail, and needs no slow path. */
    split.speculative |= access->space == QC_SPACE_LDS && split.shift && access->loaded &&
                         self->licence.checks && self->licence.stays_in_bounds;
    QC_PUSH(self->arena, &fast->transfers, split);
}

/* What the active lanes vote by, if a word is such a ballot or the low half of one; or QC_NO_TERM. */
static qc_term vote_in(const qc_speculator *self, qc_term word) {
    const qc_node *node = qc_node_of(self->exact, word);
    if (node->operation == QC_EXTRACT && node->value == 0)
        node = qc_node_of(self->exact, node->operands[0]);
    qc_term vote = node->operands[0];
    if (node->operation != QC_BALLOT || vote == self->active || !qc_implies(self->exact, vote, self->active))
        return QC_NO_TERM;
    return vote;
}

static void settle_vote(qc_speculator *self, qc_term vote, bool is_set) {
    for (unsigned lanes = 0; lanes < QC_LANE_SETS; lanes++)
        self->copies[lanes][vote] = qc_constant(self->terms, 1, is_set);
}

static void assume_empty(qc_speculator *self, qc_term vote) {
    qc_term check = rewrite(self, vote, QC_ACTIVE_LANES);
    if (qc_node_of(self->terms, check)->operation == QC_CONSTANT)
        return;
    QC_PUSH(self->arena, self->checks, check);
    QC_PUSH(self->arena, &self->votes, check);
    settle_vote(self, vote, false);
}

/* Only where the check is a scalar's, as for a test that work-items are within an array. */
static void assume_full(qc_speculator *self, qc_term vote) {
    qc_term all = rewrite(self, vote, QC_ACTIVE_LANES);
    if (qc_is_varying(self->terms, all) || qc_node_of(self->terms, all)->operation == QC_CONSTANT)
        return;
    QC_PUSH(self->arena, self->checks, qc_not(self->terms, all));
    settle_vote(self, vote, true);
}

static void guess_votes(qc_speculator *self, const qc_effects *effects, qc_guesses guesses) {
    for (size_t i = 0; i < effects->writes.count; i++) {
        qc_term vote = vote_in(self, effects->writes.items[i].value);
        if (vote && guesses.mask_is_empty)
            assume_empty(self, vote);
        else if (vote && guesses.mask_is_full && self->is_full)
            assume_full(self, vote);
    }
}

qc_fast_effects qc_rewrite_effects(qc_speculator *self, const qc_effects *effects, qc_guesses guesses) {
    qc_fast_effects fast = {0};
    self->bounded = QC_NO_TERM;
    self->checks = guesses.is_speculative ? &fast.checks : NULL;
    /* Its checks are for all lanes, and nothing is known of what inactive ones compute. */
    if (guesses.stays_linear && self->is_full)
        self->licence = (qc_linear_licence){self->checks, guesses.lanes_agree, guesses.stays_in_bounds};
    if (self->checks)
        guess_votes(self, effects, guesses);
    for (size_t i = 0; i < effects->accesses.count; i++) {
        const qc_access *access = &effects->accesses.items[i];
        if (access->kind == QC_ACCESS_ATOMIC)
            rewrite_atomic(self, access, &fast);
        else
            rewrite_transfer(self, access, &fast);
    }
    for (size_t i = 0; i < effects->writes.count; i++) {
        qc_cell_write write = effects->writes.items[i];
        rewrite(self, write.guard, QC_WHOLE_WAVE);
        qc_term value = rewrite(self, write.value, lanes_under(self, write.guard, QC_WHOLE_WAVE));
        QC_PUSH(self->arena, &fast.values, value);
    }
    self->checks = NULL;
    self->licence = (qc_linear_licence){0};
    return fast;
}

static bool is_among(qc_term_list list, qc_term term) {
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i] == term)
            return true;
    return false;
}

void qc_simplify_checks(const qc_speculator *self, qc_fast_effects *fast) {
    size_t kept = 0;
    for (size_t i = 0; i < fast->checks.count; i++) {
        qc_term check = fast->checks.items[i];
        if (is_among(self->settled, check) || qc_has_farther_check(self->linear, check))
            continue;
        for (size_t j = 0; j < self->radicands.count && is_among(self->votes, check); j++)
            check = qc_coarser_class_test(self->terms, check, self->radicands.items[j]);
        fast->checks.items[kept++] = check;
    }
    fast->checks.count = kept;
}
