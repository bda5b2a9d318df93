/* Each bit of each term becomes a reduced, ordered decision diagram over the bits of the inputs. Equal
 * functions are then the same node, so a condition that is never set comes out as the constant.
 *
 * The size depends on the order of the variables. Single bits and MODE, which control the rest, come first.
 * The other words are interleaved from their top bits down, which keeps comparisons and sums linear.
 *
 * The usual library for this, BuDDy, keeps its nodes in globals, and qcode proves in several threads. */
#include "smt/diagram.h"

#include "base/guard.h"
#include "base/random.h"
#include "ir/build.h"
#include "ir/float_format.h"
#include "smt/float_bits.h"

enum { MOST_TERMS = 1000, FIRST_SLOTS = 1 << 10, MOST_CHOICES = 1 << 16, MOST_VARIABLES = 1000 };

/* Twice a node's place in the list, plus 1 for its opposite. The first node is the constant. */
typedef uint32_t diagram;
enum { CLEAR, SET };

typedef struct {
    uint32_t level; /* of its variable: lower ones are nearer the root, and the constant has the highest */
    diagram when_clear, when_set; /* the first is never an opposite, so that a function has one form */
} decision;

typedef struct {
    diagram condition, then, otherwise, result;
} past_choice;

typedef struct {
    qc_arena *arena;
    const qc_terms *terms;
    QC_LIST(decision) nodes;
    diagram *slots;       /* the hash table of the nodes; CLEAR in a free slot */
    past_choice *choices; /* a cache that may forget */
    size_t slot_count, choice_count;
    size_t steps_left;     /* once there are none, results mean nothing */
    const diagram **words; /* by term: its bits, the lowest first */
    bool has_spelt_out;    /* some float operation */
} forest;

/* ---- Single bits ---- */

static size_t hash_of(uint32_t a, uint32_t b, uint32_t c) {
    return qc_mix((uint64_t)a << 42 ^ (uint64_t)b << 21 ^ c);
}

static past_choice *choice_for(const forest *self, diagram condition, diagram then, diagram otherwise) {
    return &self->choices[hash_of(condition, then, otherwise) & (self->choice_count - 1)];
}

static diagram *slot_for(const forest *self, decision wanted) {
    size_t at = hash_of(wanted.level, wanted.when_clear, wanted.when_set) & (self->slot_count - 1);
    for (; self->slots[at]; at = (at + 1) & (self->slot_count - 1)) {
        const decision *node = &self->nodes.items[self->slots[at] / 2];
        if (node->level == wanted.level && node->when_clear == wanted.when_clear &&
            node->when_set == wanted.when_set)
            break;
    }
    return &self->slots[at];
}

static void grow_tables(forest *self) {
    self->slot_count = self->slot_count ? self->slot_count * 4 : FIRST_SLOTS;
    self->slots = QC_NEW_ARRAY(self->arena, diagram, self->slot_count);
    for (diagram node = 1; node < self->nodes.count; node++)
        *slot_for(self, self->nodes.items[node]) = node * 2;
    if (self->slot_count > MOST_CHOICES)
        return;
    self->choice_count = self->slot_count;
    self->choices = QC_NEW_ARRAY(self->arena, past_choice, self->choice_count);
}

static diagram opposite(diagram a) {
    return a ^ 1;
}

static diagram node_for(forest *self, decision wanted) {
    if (wanted.when_clear == wanted.when_set)
        return wanted.when_set;
    diagram flip = wanted.when_clear & 1;
    wanted.when_clear ^= flip;
    wanted.when_set ^= flip;
    if (self->nodes.count * 2 > self->slot_count)
        grow_tables(self);
    diagram *slot = slot_for(self, wanted);
    if (!*slot) {
        *slot = (diagram)self->nodes.count * 2;
        QC_PUSH(self->arena, &self->nodes, wanted);
    }
    return *slot ^ flip;
}

/* What is left of a diagram once the variable at a level, which is not below its root, has a value. */
static diagram given(const forest *self, diagram whole, uint32_t level, bool value) {
    const decision *node = &self->nodes.items[whole / 2];
    if (node->level != level)
        return whole;
    return (value ? node->when_set : node->when_clear) ^ (whole & 1);
}

static uint32_t top_level(const forest *self, diagram a, diagram b, diagram c) {
    const decision *nodes = self->nodes.items;
    uint32_t level = nodes[a / 2].level < nodes[b / 2].level ? nodes[a / 2].level : nodes[b / 2].level;
    return nodes[c / 2].level < level ? nodes[c / 2].level : level;
}

/* condition ? then : otherwise. It recurses once for each variable at most. */
static diagram choose(forest *self, diagram condition, diagram then, diagram otherwise) {
    if (condition & 1)
        return choose(self, opposite(condition), otherwise, then);
    /* An arm that is the condition, or its opposite, has a known value. */
    if (then / 2 == condition / 2)
        then ^= opposite(condition);
    if (otherwise / 2 == condition / 2)
        otherwise ^= condition;
    if (condition == CLEAR || then == otherwise)
        return otherwise;
    diagram flip = otherwise & 1;
    then ^= flip;
    otherwise ^= flip;
    if (then == SET && otherwise == CLEAR)
        return condition ^ flip;
    const past_choice past = *choice_for(self, condition, then, otherwise);
    if (past.condition == condition && past.then == then && past.otherwise == otherwise)
        return past.result ^ flip;
    if (!self->steps_left)
        return SET;
    self->steps_left--;
    uint32_t level = top_level(self, condition, then, otherwise);
    diagram halves[2];
    for (unsigned value = 0; value < 2; value++)
        halves[value] = choose(self, given(self, condition, level, value), given(self, then, level, value),
                               given(self, otherwise, level, value));
    diagram result = node_for(self, (decision){level, halves[0], halves[1]});
    *choice_for(self, condition, then, otherwise) = (past_choice){condition, then, otherwise, result};
    return result ^ flip;
}

static diagram both(forest *self, diagram a, diagram b) {
    return choose(self, a, b, CLEAR);
}

static diagram either(forest *self, diagram a, diagram b) {
    return choose(self, a, SET, b);
}

static diagram unlike(forest *self, diagram a, diagram b) {
    return choose(self, a, opposite(b), b);
}

/* ---- Words ---- */

static diagram any_set(forest *self, const diagram *a, unsigned from, unsigned to) {
    diagram any = CLEAR;
    for (unsigned i = from; i < to; i++)
        any = either(self, a[i], any);
    return any;
}

static diagram are_equal(forest *self, const diagram *a, const diagram *b, unsigned width) {
    diagram equal = SET;
    for (unsigned i = 0; i < width; i++)
        equal = choose(self, unlike(self, a[i], b[i]), CLEAR, equal);
    return equal;
}

static diagram is_below(forest *self, const diagram *a, const diagram *b, unsigned width) {
    diagram below = CLEAR;
    for (unsigned i = 0; i < width; i++)
        below = choose(self, unlike(self, a[i], b[i]), b[i], below);
    return below;
}

static diagram is_less(forest *self, const diagram *a, const diagram *b, unsigned width) {
    unsigned sign = width - 1;
    return choose(self, unlike(self, a[sign], b[sign]), a[sign], is_below(self, a, b, sign));
}

static void add(forest *self, const diagram *a, const diagram *b, const qc_node *node, diagram *sum) {
    bool subtracts = node->operation == QC_SUBTRACT;
    diagram carry = subtracts ? SET : CLEAR;
    for (unsigned i = 0; i < node->width; i++) {
        diagram passes = unlike(self, a[i], subtracts ? opposite(b[i]) : b[i]);
        sum[i] = unlike(self, passes, carry);
        carry = choose(self, passes, carry, a[i]);
    }
}

static diagram is_nan(forest *self, const diagram *a, unsigned width) {
    unsigned fraction = qc_float_format_of(width).fraction_bits;
    diagram nan = any_set(self, a, 0, fraction);
    for (unsigned i = fraction; i < width - 1; i++)
        nan = both(self, a[i], nan);
    return nan;
}

static diagram compare_floats(forest *self, const diagram *a, const diagram *b, unsigned width, bool less) {
    unsigned sign = width - 1;
    diagram unordered = is_nan(self, a, width), not_zeros = any_set(self, a, 0, sign);
    unordered = either(self, unordered, is_nan(self, b, width));
    not_zeros = either(self, not_zeros, any_set(self, b, 0, sign));
    if (!less)
        return choose(self, unordered, CLEAR, choose(self, not_zeros, are_equal(self, a, b, width), SET));
    /* With a sign bit on either side, the order of the bits is the reverse of the order of the numbers. */
    diagram below = is_below(self, a, b, width), above = is_below(self, b, a, width);
    diagram in_order = choose(self, either(self, a[sign], b[sign]), above, below);
    return choose(self, unordered, CLEAR, both(self, not_zeros, in_order));
}

/* ---- Terms ---- */

static bool is_worked_out(qc_operation operation) {
    static const qc_operation others[] = {
        QC_CONSTANT, QC_NOT,    QC_AND,     QC_OR,          QC_XOR,         QC_ADD,        QC_SUBTRACT,
        QC_SELECT,   QC_RARELY, QC_EXTRACT, QC_CONCATENATE, QC_ZERO_EXTEND, QC_SIGN_EXTEND};
    for (size_t i = 0; i < QC_COUNT(others); i++)
        if (operation == others[i])
            return true;
    return qc_has_flag(operation, QC_COMPARES);
}

/* A load, or a lane's bit of a mask, gets variables of its own. It may then have values that it never has. So
 * does the arithmetic that is left beside a float that was spelt out, which is usually only for its
 * underflow. */
static bool is_free(const forest *self, qc_operation operation) {
    if (qc_has_flag(operation, QC_ROUNDS))
        return self->has_spelt_out;
    return operation == QC_INPUT || operation == QC_LANE || operation == QC_LANE_BIT || operation == QC_LOAD;
}

/* One bit of an operation that has no carry. */
static diagram bit_of(forest *self, const qc_node *node, unsigned i) {
    const diagram *a = self->words[node->operands[0]], *b = self->words[node->operands[1]];
    unsigned width = qc_width(self->terms, node->operands[0]);
    switch (node->operation) {
    case QC_CONSTANT: return node->value >> i & 1;
    case QC_NOT: return opposite(a[i]);
    case QC_AND: return both(self, a[i], b[i]);
    case QC_OR: return either(self, a[i], b[i]);
    case QC_XOR: return unlike(self, a[i], b[i]);
    case QC_SELECT: return choose(self, a[0], b[i], self->words[node->operands[2]][i]);
    case QC_RARELY: return a[0];
    case QC_EXTRACT: return a[node->value + i];
    case QC_CONCATENATE: return i < node->width - width ? b[i] : a[i - (node->width - width)];
    case QC_ZERO_EXTEND: return i < width ? a[i] : CLEAR;
    case QC_SIGN_EXTEND: return a[i < width ? i : width - 1];
    case QC_EQUAL: return are_equal(self, a, b, width);
    case QC_BELOW: return is_below(self, a, b, width);
    case QC_LESS: return is_less(self, a, b, width);
    case QC_FLOAT_IS_NAN: return is_nan(self, a, width);
    case QC_FLOAT_EQUAL: return compare_floats(self, a, b, width, false);
    case QC_FLOAT_LESS: return compare_floats(self, a, b, width, true);
    default: qc_internal_error("an operation has no decision diagram");
    }
}

/* `number` tells the term from the question's others. */
static void make_variables(forest *self, const qc_node *node, size_t number, diagram *bits) {
    /* An odd word is usually the upper half of a 64-bit value. */
    unsigned lowest = node->operation == QC_INPUT ? qc_input_word(node) % 2 * 32 : 0;
    bool controls =
        node->width == 1 || (node->operation == QC_INPUT && qc_input_location(node) == QC_AT_MODE);
    for (unsigned i = 0; i < node->width; i++) {
        unsigned row = (controls ? 64 : 128) - lowest - i;
        bits[i] = node_for(self, (decision){row * MOST_TERMS + (uint32_t)number, CLEAR, SET});
    }
}

static const diagram *word_of(forest *self, const qc_node *node, size_t number) {
    diagram *bits = QC_NEW_ARRAY(self->arena, diagram, node->width);
    if (is_free(self, node->operation)) {
        make_variables(self, node, number, bits);
    } else if (node->operation == QC_ADD || node->operation == QC_SUBTRACT) {
        add(self, self->words[node->operands[0]], self->words[node->operands[1]], node, bits);
    } else {
        for (unsigned i = 0; i < node->width; i++)
            bits[i] = bit_of(self, node, i);
    }
    return bits;
}

/* The terms of a condition, operands first, but for those that only free terms read. None if it has products,
 * shifts or other float arithmetic: the diagrams would only grow until the steps are spent. */
static qc_term_list terms_to_work_out(const forest *self, qc_term condition) {
    qc_arena *arena = self->arena;
    const qc_terms *terms = self->terms;
    bool *is_used = QC_NEW_ARRAY(arena, bool, condition + 1);
    is_used[condition] = true;
    size_t variables = 0;
    for (qc_term term = condition; term != QC_NO_TERM; term--) {
        const qc_node *node = qc_node_of(terms, term);
        if (!is_used[term])
            continue;
        if (is_free(self, node->operation)) {
            variables += node->width;
            continue;
        }
        if (!is_worked_out(node->operation))
            return (qc_term_list){0};
        for (unsigned i = 0; i < QC_MOST_OPERANDS; i++)
            is_used[node->operands[i]] = true;
    }
    qc_term_list order = {0};
    for (qc_term term = 1; term <= condition; term++)
        if (is_used[term])
            QC_PUSH(arena, &order, term);
    return order.count <= MOST_TERMS && variables <= MOST_VARIABLES ? order : (qc_term_list){0};
}

static bool is_never_set(forest *self, qc_term condition) {
    const qc_term_list order = terms_to_work_out(self, condition);
    if (order.count == 0)
        return false;
    self->words = QC_NEW_ARRAY(self->arena, const diagram *, condition + 1);
    QC_PUSH(self->arena, &self->nodes, (decision){UINT32_MAX, CLEAR, CLEAR});
    grow_tables(self);
    for (size_t i = 0; i < order.count && self->steps_left; i++)
        self->words[order.items[i]] = word_of(self, qc_node_of(self->terms, order.items[i]), i);
    return self->steps_left && self->words[condition][0] == CLEAR;
}

static qc_term spell_out(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    (void)original;
    qc_term bits = qc_float_as_bits(terms, *node);
    ((forest *)context)->has_spelt_out |= bits != QC_NO_TERM;
    return bits;
}

bool qc_diagrams_rule_out(const qc_terms *terms, qc_term condition, size_t steps) {
    qc_arena *arena = qc_arena_new();
    qc_terms *copy = qc_terms_new(arena, terms->lanes);
    forest self = {.arena = arena, .terms = copy, .steps_left = steps};
    qc_rebuild(copy, terms, &condition, 1, spell_out, &self);
    bool never = is_never_set(&self, condition);
    qc_arena_free(arena);
    return never;
}
