/* A refinement is recognised by building it and comparing handles. Here is why it is right, where u is 2^-24
 * or 2^-53, the estimate's relative error is at most 2^-20, and no step overflows or underflows.
 *
 * Each ends with corrections z' = round(z + residual(z) * w), where w is a reciprocal with a relative error
 * e. Before it is rounded, z' misses the true result by about (e + u) times what z does.
 *
 * - A quotient of doubles has e near u and starts within 2u, so its one correction misses by 2^-104.
 * - One of singles has the same, so its first correction misses by 2^-46.
 * - A root of doubles has e below 2^-39 and starts as near, so its first correction misses by 2^-76.
 *
 * That is at most 2^-22 of a unit in the last place. So if the true result is over 2^-17 of a unit from a
 * tie, the first correction rounds correctly, and a second one, which misses by less, keeps that. The
 * residual of the host's result is exact, and tells how far the tie is. */
#include "emu/jit/refinement.h"

#include <math.h>
#include <string.h>

#include "ir/build.h"
#include "ir/float_format.h"

/* Operands and results within 2 to this power of 1, either way, keep every step in the normal range. */
enum { SAFE_SINGLES = 100, SAFE_DOUBLES = 900 };

typedef struct {
    qc_terms *terms;
    unsigned width;
    qc_term estimator; /* the body of the call */
    qc_refinement *found;
} builder;

/* ---- Floats ---- */

static qc_term number(const builder *self, double value) {
    float single = (float)value;
    uint64_t bits = 0;
    if (self->width == 32)
        memcpy(&bits, &single, sizeof single);
    else
        memcpy(&bits, &value, sizeof value);
    return qc_constant(self->terms, self->width, bits);
}

static qc_term negated(const builder *self, qc_term a) {
    return qc_binary_with(self->terms, QC_XOR, a, qc_float_format_of(self->width).sign);
}

static qc_term magnitude(const builder *self, qc_term a) {
    return qc_binary_with(self->terms, QC_AND, a, qc_mask(self->width - 1));
}

/* The operands that an operation lacks are QC_NO_TERM. */
static qc_term rounded(const builder *self, qc_operation operation, qc_term a, qc_term b, qc_term c) {
    qc_node node = {.operation = operation, .width = (unsigned char)self->width, .operands = {a, b, c}};
    node.operands[qc_operations[operation].operand_count - 1] = qc_constant(self->terms, 2, QC_ROUND_NEAREST);
    return qc_make(self->terms, node);
}

static qc_term call(const builder *self, qc_term body, const qc_term *arguments, size_t count) {
    qc_term list = qc_arguments(self->terms, arguments, count);
    return qc_make(self->terms, (qc_node){.operation = QC_CALL,
                                          .width = (unsigned char)self->width,
                                          .operands = {list},
                                          .value = body});
}

/* The card takes a denormal single as 0. */
static qc_term estimate_for(const builder *self, qc_term x) {
    qc_terms *terms = self->terms;
    qc_float_format format = qc_float_format_of(self->width);
    if (self->width == 32) {
        qc_term is_tiny =
            qc_binary_with(terms, QC_EQUAL, qc_binary_with(terms, QC_AND, x, format.infinity), 0);
        x = qc_select(terms, is_tiny, qc_binary_with(terms, QC_AND, x, format.sign), x);
    }
    return call(self, self->estimator, &x, 1);
}

/* ---- The compilers' sequences ---- */

static qc_term note_step(const builder *self, qc_term step) {
    return self->found->steps[self->found->step_count++] = step;
}

static qc_term product(const builder *self, qc_term a, qc_term b) {
    return note_step(self, rounded(self, QC_FLOAT_MULTIPLY, a, b, QC_NO_TERM));
}

static qc_term fused(const builder *self, qc_term a, qc_term b, qc_term c) {
    return note_step(self, rounded(self, QC_FLOAT_FMA, a, b, c));
}

/* value + (target - factor * value) * inverse */
static qc_term corrected(const builder *self, qc_term value, qc_term target, qc_term factor,
                         qc_term inverse) {
    return fused(self, fused(self, negated(self, factor), value, target), inverse, value);
}

static qc_term refined_root(const builder *self, qc_term x) {
    self->found->step_count = 0;
    qc_term estimate = estimate_for(self, x), half = number(self, 0.5);
    qc_term root = product(self, x, estimate), inverse = product(self, estimate, half);
    qc_term error = fused(self, negated(self, inverse), root, half);
    root = fused(self, root, error, root);
    inverse = fused(self, inverse, error, inverse);
    root = corrected(self, root, x, root, inverse);
    return corrected(self, root, x, root, inverse);
}

static qc_term refined_quotient(const builder *self, qc_term divisor, qc_term dividend) {
    self->found->step_count = 0;
    qc_term inverse = estimate_for(self, divisor), one = number(self, 1);
    inverse = corrected(self, inverse, one, divisor, inverse);
    if (self->width == 64)
        inverse = corrected(self, inverse, one, divisor, inverse);
    qc_term quotient = corrected(self, product(self, dividend, inverse), dividend, divisor, inverse);
    return self->width == 64 ? quotient : corrected(self, quotient, dividend, divisor, inverse);
}

/* Whether the call estimates x to a power, and is not another of the corpus's functions. */
static bool estimates_power(const builder *self, double power) {
    static const double samples[] = {3, 0x1.7p+40};
    for (size_t i = 0; i < QC_COUNT(samples); i++) {
        qc_term sample = number(self, samples[i]), estimate = call(self, self->estimator, &sample, 1);
        double truth = pow(samples[i], power);
        qc_term above = qc_binary(self->terms, QC_FLOAT_LESS, number(self, truth * (1 - 0x1p-20)), estimate);
        qc_term below = qc_binary(self->terms, QC_FLOAT_LESS, estimate, number(self, truth * (1 + 0x1p-20)));
        if (!qc_is(self->terms, qc_and(self->terms, above, below), 1))
            return false;
    }
    return true;
}

/* ---- The host's results ---- */

/* It is not set for a negative number. */
static qc_term is_safe(const builder *self, qc_term a) {
    double largest = ldexp(1, self->width == 32 ? SAFE_SINGLES : SAFE_DOUBLES);
    qc_term above = qc_binary(self->terms, QC_FLOAT_LESS, number(self, 1 / largest), a);
    return qc_and(self->terms, above, qc_binary(self->terms, QC_FLOAT_LESS, a, number(self, largest)));
}

/* For a positive result, of which a tie has a residual of `units` in its last place times `factor`. A power
 * of two counts as having the smaller unit that lies below it. */
static qc_term is_clear_of_tie(const builder *self, qc_term result, qc_term residual, qc_term factor,
                               double units) {
    qc_terms *terms = self->terms;
    qc_float_format format = qc_float_format_of(self->width);
    qc_term power =
        qc_binary_with(terms, QC_AND, qc_binary_with(terms, QC_SUBTRACT, result, 1), format.infinity);
    qc_term share = number(self, ldexp(units * (1 - 0x1p-16), -(int)format.fraction_bits));
    qc_term reach = qc_binary(terms, QC_ADD, power, qc_binary(terms, QC_SUBTRACT, share, number(self, 1)));
    return qc_binary(terms, QC_FLOAT_LESS, magnitude(self, residual),
                     rounded(self, QC_FLOAT_MULTIPLY, factor, reach, QC_NO_TERM));
}

static qc_term parameter(const builder *self, unsigned index) {
    return qc_intern(
        self->terms,
        (qc_node){.operation = QC_PARAMETER, .width = (unsigned char)self->width, .value = index});
}

static bool find_root(const builder *self, qc_term term, qc_term x) {
    qc_terms *terms = self->terms;
    qc_refinement *found = self->found;
    if (self->width != 64 || refined_root(self, x) != term || !estimates_power(self, -0.5))
        return false;
    qc_term root = rounded(self, QC_FLOAT_SQRT, x, QC_NO_TERM, QC_NO_TERM);
    qc_term residual = rounded(self, QC_FLOAT_FMA, negated(self, root), root, x);
    found->radicand = x;
    found->rounded = root;
    found->residual = residual;
    found->doubtful =
        qc_not(terms, qc_and(terms, is_safe(self, x), is_clear_of_tie(self, root, residual, root, 1)));
    builder for_body = *self;
    for_body.found = &(qc_refinement){0};
    found->fallback = call(self, refined_root(&for_body, parameter(self, 0)), &x, 1);
    return true;
}

static bool find_quotient(const builder *self, qc_term term, qc_term divisor, qc_term dividend) {
    qc_terms *terms = self->terms;
    qc_refinement *found = self->found;
    if (refined_quotient(self, divisor, dividend) != term || !estimates_power(self, -1))
        return false;
    qc_term quotient = rounded(self, QC_FLOAT_DIVIDE, dividend, divisor, QC_NO_TERM),
            size = magnitude(self, quotient);
    qc_term residual = rounded(self, QC_FLOAT_FMA, negated(self, divisor), quotient, dividend);
    qc_term is_sure = is_clear_of_tie(self, size, residual, magnitude(self, divisor), 0.5);
    const qc_term values[] = {divisor, dividend, quotient};
    for (size_t i = 0; i < QC_COUNT(values); i++)
        is_sure = qc_and(terms, is_sure, is_safe(self, magnitude(self, values[i])));
    found->radicand = QC_NO_TERM;
    found->rounded = quotient;
    found->residual = residual;
    found->doubtful = qc_not(terms, is_sure);
    builder for_body = *self;
    for_body.found = &(qc_refinement){0};
    qc_term body = refined_quotient(&for_body, parameter(self, 0), parameter(self, 1));
    found->fallback = call(self, body, values, 2);
    return true;
}

bool qc_find_refinement(qc_terms *terms, qc_term term, qc_term estimate, qc_refinement *found) {
    qc_term arguments[QC_MOST_ARGUMENTS];
    qc_node last = *qc_node_of(terms, term), called = *qc_node_of(terms, estimate);
    if (last.operation != QC_FLOAT_FMA || last.width == 16 || called.width != last.width ||
        qc_arguments_of(terms, called.operands[0], arguments) != 1 ||
        qc_width(terms, arguments[0]) != last.width)
        return false;
    builder self = {terms, last.width, (qc_term)called.value, found};
    if (last.width == 32 && qc_node_of(terms, arguments[0])->operation == QC_SELECT)
        arguments[0] = qc_node_of(terms, arguments[0])->operands[2];
    if (find_root(&self, term, arguments[0]))
        return true;
    /* The dividend is a factor of the first quotient, to which the corrections add. */
    qc_node first = *qc_node_of(terms, last.operands[2]);
    if (first.operation == QC_FLOAT_FMA)
        first = *qc_node_of(terms, first.operands[2]);
    return first.operation == QC_FLOAT_MULTIPLY &&
           (find_quotient(&self, term, arguments[0], first.operands[0]) ||
            find_quotient(&self, term, arguments[0], first.operands[1]));
}

/* ---- Tests of a root's operand ---- */

typedef struct {
    qc_term ruled_out[4]; /* for a positive normal number; the first is that it is not finite */
    bool tests_class;
} class_search;

static qc_term as_normal(qc_terms *terms, qc_term original, const qc_node *node, void *context) {
    class_search *search = context;
    search->tests_class |= original == search->ruled_out[0];
    for (size_t i = 0; i < QC_COUNT(search->ruled_out); i++)
        if (original == search->ruled_out[i])
            return qc_constant(terms, 1, 0);
    return node->operation == QC_LOAD ? original : QC_NO_TERM;
}

qc_term qc_coarser_class_test(qc_terms *terms, qc_term test, qc_term radicand) {
    qc_float_format format = qc_float_format_of(64);
    qc_term exponent = qc_extract(terms, radicand, format.fraction_bits, format.exponent_bits);
    class_search search = {0};
    search.ruled_out[0] = qc_binary_with(terms, QC_EQUAL, exponent, qc_mask(format.exponent_bits));
    search.ruled_out[1] = qc_extract(terms, radicand, 63, 1);
    search.ruled_out[2] = qc_binary_with(terms, QC_EQUAL, exponent, 0);
    search.ruled_out[3] = qc_unary(terms, QC_FLOAT_IS_NAN, radicand);
    qc_copier copier = qc_new_copier(terms->arena, terms, terms, as_normal, &search);
    copier.copies[radicand] = radicand;
    qc_term simpler = qc_copy_term(&copier, test);
    if (!search.tests_class)
        return test;
    return qc_or(terms, qc_not(terms, is_safe(&(builder){.terms = terms, .width = 64}, radicand)), simpler);
}
