/* The integer instructions and intrinsics of the language reference. Where a result is poison, its bits are
 * those that a card is likely to give, which is what a freeze then sees. */
#include <llvm/Config/llvm-config.h>
#include <string.h>

#include "ir/known_bits.h"
#include "prove/llvm/lowering.h"
#include "prove/llvm/query.h"

static qc_term negative_of(qc_terms *terms, qc_term a) {
    return qc_binary(terms, QC_SUBTRACT, qc_constant(terms, qc_width(terms, a), 0), a);
}

static qc_term negated_if(qc_terms *terms, qc_term condition, qc_term a) {
    return qc_select(terms, condition, negative_of(terms, a), a);
}

static qc_term absolute(qc_terms *terms, qc_term a) {
    return negated_if(terms, qc_ll_top_bit(terms, a), a);
}

static qc_term is_least(qc_terms *terms, qc_term a) {
    return qc_binary_with(terms, QC_EQUAL, a, (uint64_t)1 << (qc_width(terms, a) - 1));
}

static qc_term half_of(qc_terms *terms, qc_term a, unsigned low) {
    return qc_resize(terms, qc_extract(terms, a, low, 32), 64, false);
}

/* The upper 64 bits of a product of 64 by 64. */
static qc_term high_product(qc_terms *terms, qc_term a, qc_term b, bool is_signed) {
    qc_term products[4];
    for (unsigned i = 0; i < QC_COUNT(products); i++)
        products[i] =
            qc_binary(terms, QC_MULTIPLY, half_of(terms, a, i / 2 * 32), half_of(terms, b, i % 2 * 32));
    qc_term first = qc_binary(terms, QC_ADD, products[1], half_of(terms, products[0], 32));
    qc_term second = qc_binary(terms, QC_ADD, products[2], half_of(terms, first, 0));
    qc_term high = qc_binary(terms, QC_ADD, products[3], half_of(terms, first, 32));
    high = qc_binary(terms, QC_ADD, high, half_of(terms, second, 32));
    if (!is_signed)
        return high;
    qc_term zero = qc_constant(terms, 64, 0);
    high = qc_binary(terms, QC_SUBTRACT, high, qc_select(terms, qc_ll_top_bit(terms, a), b, zero));
    return qc_binary(terms, QC_SUBTRACT, high, qc_select(terms, qc_ll_top_bit(terms, b), a, zero));
}

/* How many bits a number needs at most, going by its form. A signed one has its sign among them. */
static unsigned significant_bits(const qc_terms *terms, qc_term a, bool is_signed) {
    const qc_node *node = qc_node_of(terms, a);
    if (is_signed && node->operation == QC_SIGN_EXTEND)
        return qc_width(terms, node->operands[0]);
    return 64 - (unsigned)__builtin_clzll(qc_largest(node) | 1) + is_signed;
}

static qc_term product_overflows(qc_terms *terms, qc_term a, qc_term b, bool is_signed) {
    if (significant_bits(terms, a, is_signed) + significant_bits(terms, b, is_signed) <= qc_width(terms, a))
        return qc_constant(terms, 1, 0);
    unsigned width = qc_width(terms, a), wide = width <= 16 ? 32 : 64;
    a = qc_resize(terms, a, wide, is_signed);
    b = qc_resize(terms, b, wide, is_signed);
    qc_term product = qc_binary(terms, QC_MULTIPLY, a, b);
    qc_term kept = qc_resize(terms, qc_extract(terms, product, 0, width), wide, is_signed);
    qc_term overflows = qc_differ(terms, product, kept);
    if (width <= 32)
        return overflows;
    qc_term extension =
        is_signed ? qc_binary_with(terms, QC_SHIFT_SIGNED, product, 63) : qc_constant(terms, 64, 0);
    return qc_or(terms, overflows, qc_differ(terms, high_product(terms, a, b, is_signed), extension));
}

qc_term qc_ll_overflows(qc_terms *terms, qc_operation operation, qc_term a, qc_term b, bool is_signed) {
    if (operation == QC_MULTIPLY)
        return product_overflows(terms, a, b, is_signed);
    qc_term result = qc_binary(terms, operation, a, b);
    if (!is_signed)
        return operation == QC_ADD ? qc_binary(terms, QC_BELOW, result, a) : qc_binary(terms, QC_BELOW, a, b);
    qc_term sign = qc_ll_top_bit(terms, a);
    qc_term signs_differ = qc_binary(terms, QC_XOR, sign, qc_ll_top_bit(terms, b));
    qc_term sign_changes = qc_binary(terms, QC_XOR, sign, qc_ll_top_bit(terms, result));
    return qc_and(terms, operation == QC_ADD ? qc_not(terms, signs_differ) : signs_differ, sign_changes);
}

/* ---- Instructions ---- */

typedef struct {
    bool no_signed_wrap, no_unsigned_wrap, exact, disjoint;
} promises;

/* A reduction shares these operations, and promises nothing. */
static promises promises_of(LLVMValueRef instruction) {
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMTrunc:
        return (promises){.no_signed_wrap = LLVMGetNSW(instruction),
                          .no_unsigned_wrap = LLVMGetNUW(instruction)};
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMLShr:
    case LLVMAShr: return (promises){.exact = LLVMGetExact(instruction)};
    case LLVMOr: return (promises){.disjoint = LLVMGetIsDisjoint(instruction)};
    default: return (promises){0};
    }
}

static qc_ll_scalar wrapping(qc_terms *terms, const qc_ll_element *element, qc_operation operation) {
    const qc_ll_scalar *x = element->x;
    promises promised = promises_of(element->step->instruction);
    qc_term a = x[0].bits, b = x[1].bits;
    qc_ll_scalar result = qc_ll_derived(terms, element->type, qc_binary(terms, operation, a, b), x, 2);
    if (promised.no_signed_wrap)
        qc_ll_also(terms, &result.poison, qc_ll_overflows(terms, operation, a, b, true));
    if (promised.no_unsigned_wrap)
        qc_ll_also(terms, &result.poison, qc_ll_overflows(terms, operation, a, b, false));
    if (promised.disjoint)
        qc_ll_also(terms, &result.poison, qc_not(terms, qc_ll_is_zero(terms, qc_and(terms, a, b))));
    if (operation == QC_ADD || operation == QC_SUBTRACT || operation == QC_XOR)
        result.undef = qc_or(terms, x[0].undef, x[1].undef);
    return result;
}

static qc_ll_scalar divide(qc_ll_lowering *self, const qc_ll_element *element, qc_operation operation,
                           bool is_signed) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar *x = element->x;
    qc_term a = x[0].bits, b = x[1].bits, is_negative = qc_constant(terms, 1, 0);
    qc_ll_require_defined(self, &x[1]);
    qc_ll_undefined_if(self, qc_ll_is_zero(terms, b));
    if (is_signed) {
        qc_term by_minus_one = qc_binary_with(terms, QC_EQUAL, b, UINT64_MAX);
        qc_ll_undefined_if(self, qc_and(terms, by_minus_one, qc_or(terms, is_least(terms, a), x[0].poison)));
        qc_ll_wild_if(self, qc_and(terms, by_minus_one, x[0].loose));
        is_negative = qc_ll_top_bit(terms, a);
        if (operation == QC_DIVIDE)
            is_negative = qc_binary(terms, QC_XOR, is_negative, qc_ll_top_bit(terms, b));
        a = absolute(terms, a);
        b = absolute(terms, b);
    }
    qc_term bits = negated_if(terms, is_negative, qc_binary(terms, operation, a, b));
    qc_ll_scalar result = qc_ll_derived(terms, element->type, bits, x, 2);
    if (promises_of(element->step->instruction).exact)
        qc_ll_also(terms, &result.poison,
                   qc_not(terms, qc_ll_is_zero(terms, qc_binary(terms, QC_REMAINDER, a, b))));
    return result;
}

static qc_term is_too_far(qc_terms *terms, const qc_ll_scalar *amount) {
    qc_term fits = qc_binary_with(terms, QC_BELOW, amount->bits, amount->type.width);
    return qc_or(terms, amount->undef, qc_not(terms, fits));
}

static qc_term is_undone_by(qc_terms *terms, qc_operation back, qc_term shifted, qc_term amount, qc_term a) {
    return qc_binary(terms, QC_EQUAL, qc_binary(terms, back, shifted, amount), a);
}

static qc_ll_scalar shift(qc_terms *terms, const qc_ll_element *element, qc_operation operation) {
    const qc_ll_scalar *x = element->x;
    promises promised = promises_of(element->step->instruction);
    unsigned width = element->type.width;
    qc_term a = x[0].bits, amount = x[1].bits;
    if (__builtin_popcount(width) == 1)
        amount = qc_binary_with(terms, QC_AND, amount, width - 1);
    qc_term bits = qc_binary(terms, operation, a, amount);
    qc_ll_scalar result = qc_ll_derived(terms, element->type, bits, x, 2);
    qc_ll_also(terms, &result.poison, is_too_far(terms, &x[1]));
    if (promised.no_signed_wrap)
        qc_ll_also(terms, &result.poison,
                   qc_not(terms, is_undone_by(terms, QC_SHIFT_SIGNED, bits, amount, a)));
    if (promised.no_unsigned_wrap)
        qc_ll_also(terms, &result.poison,
                   qc_not(terms, is_undone_by(terms, QC_SHIFT_RIGHT, bits, amount, a)));
    if (promised.exact)
        qc_ll_also(terms, &result.poison, qc_not(terms, is_undone_by(terms, QC_SHIFT_LEFT, bits, amount, a)));
    return result;
}

qc_ll_scalar qc_ll_integer_arithmetic(qc_ll_lowering *self, const qc_ll_element *element) {
    switch (element->variant) {
    case LLVMAdd: return wrapping(self->terms, element, QC_ADD);
    case LLVMSub: return wrapping(self->terms, element, QC_SUBTRACT);
    case LLVMMul: return wrapping(self->terms, element, QC_MULTIPLY);
    case LLVMAnd: return wrapping(self->terms, element, QC_AND);
    case LLVMOr: return wrapping(self->terms, element, QC_OR);
    case LLVMXor: return wrapping(self->terms, element, QC_XOR);
    case LLVMUDiv: return divide(self, element, QC_DIVIDE, false);
    case LLVMSDiv: return divide(self, element, QC_DIVIDE, true);
    case LLVMURem: return divide(self, element, QC_REMAINDER, false);
    case LLVMSRem: return divide(self, element, QC_REMAINDER, true);
    case LLVMShl: return shift(self->terms, element, QC_SHIFT_LEFT);
    case LLVMLShr: return shift(self->terms, element, QC_SHIFT_RIGHT);
    default: return shift(self->terms, element, QC_SHIFT_SIGNED);
    }
}

qc_ll_scalar qc_ll_integer_cast(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar *x = element->x;
    LLVMValueRef instruction = element->step->instruction;
    qc_ll_forbid_escape(self, x);
    qc_term bits = qc_resize(terms, x->bits, element->type.width, element->variant == LLVMSExt);
    qc_ll_scalar result = qc_ll_derived(terms, element->type, bits, x, 1);
    if (element->type.width <= x->type.width)
        result.undef = x->undef;
    if (element->variant == LLVMZExt && LLVMGetNNeg(instruction))
        qc_ll_also(terms, &result.poison, qc_ll_top_bit(terms, x->bits));
    promises promised = promises_of(instruction);
    if (promised.no_signed_wrap)
        qc_ll_also(terms, &result.poison,
                   qc_differ(terms, qc_resize(terms, bits, x->type.width, true), x->bits));
    if (promised.no_unsigned_wrap)
        qc_ll_also(terms, &result.poison,
                   qc_differ(terms, qc_resize(terms, bits, x->type.width, false), x->bits));
    return result;
}

qc_term qc_ll_holds(qc_terms *terms, LLVMIntPredicate predicate, qc_term a, qc_term b) {
    switch (predicate) {
    case LLVMIntEQ: return qc_binary(terms, QC_EQUAL, a, b);
    case LLVMIntNE: return qc_differ(terms, a, b);
    case LLVMIntUGT: return qc_binary(terms, QC_BELOW, b, a);
    case LLVMIntUGE: return qc_not(terms, qc_binary(terms, QC_BELOW, a, b));
    case LLVMIntULT: return qc_binary(terms, QC_BELOW, a, b);
    case LLVMIntULE: return qc_not(terms, qc_binary(terms, QC_BELOW, b, a));
    case LLVMIntSGT: return qc_binary(terms, QC_LESS, b, a);
    case LLVMIntSGE: return qc_not(terms, qc_binary(terms, QC_LESS, a, b));
    case LLVMIntSLT: return qc_binary(terms, QC_LESS, a, b);
    default: return qc_not(terms, qc_binary(terms, QC_LESS, b, a));
    }
}

static bool promises_same_sign(qc_arena *arena, LLVMValueRef comparison) {
#if LLVM_VERSION_MAJOR >= 21
    (void)arena;
    return LLVMGetICmpSameSign(comparison);
#else
    return strstr(qc_ll_printed(arena, comparison), "icmp samesign ") != NULL;
#endif
}

qc_ll_scalar qc_ll_integer_comparison(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar *x = element->x;
    LLVMValueRef instruction = element->step->instruction;
    qc_term holds = qc_ll_holds(terms, LLVMGetICmpPredicate(instruction), x[0].bits, x[1].bits);
    qc_ll_scalar result = qc_ll_derived(terms, element->type, holds, x, 2);
    if (promises_same_sign(self->arena, instruction))
        qc_ll_also(
            terms, &result.poison,
            qc_ll_holds(terms, LLVMIntNE, qc_ll_top_bit(terms, x[0].bits), qc_ll_top_bit(terms, x[1].bits)));
    /* Where an alloca lies is the compiler's choice. */
    qc_ll_also(terms, &result.loose,
               qc_and(terms, qc_or(terms, x[0].in_alloca, x[1].in_alloca),
                      qc_differ(terms, x[0].origin, x[1].origin)));
    return result;
}

/* ---- Intrinsics ---- */

static qc_ll_scalar extreme(qc_ll_lowering *self, const qc_ll_element *element) {
    const qc_ll_scalar *x = element->x;
    qc_term first_wins = qc_ll_holds(self->terms, (LLVMIntPredicate)element->variant, x[0].bits, x[1].bits);
    return qc_ll_derived(self->terms, element->type, qc_select(self->terms, first_wins, x[0].bits, x[1].bits),
                         x, 2);
}

static qc_ll_scalar three_way(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar *x = element->x;
    qc_operation less = (qc_operation)element->variant;
    qc_term above =
        qc_resize(terms, qc_binary(terms, less, x[1].bits, x[0].bits), element->type.width, false);
    qc_term below = qc_resize(terms, qc_binary(terms, less, x[0].bits, x[1].bits), element->type.width, true);
    return qc_ll_derived(terms, element->type, qc_or(terms, above, below), x, 2);
}

static qc_ll_scalar absolute_value(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar *x = element->x;
    qc_ll_scalar result = qc_ll_derived(terms, element->type, absolute(terms, x[0].bits), x, 1);
    qc_ll_also(terms, &result.poison, qc_and(terms, x[1].bits, is_least(terms, x[0].bits)));
    return result;
}

static qc_ll_scalar on_bits(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_term bits = qc_unary(self->terms, (qc_operation)element->variant, element->x->bits);
    return qc_ll_derived(self->terms, element->type, bits, element->x, 1);
}

/* The variant says whether they are counted from the low end. */
static qc_ll_scalar count_zeros(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar *x = element->x;
    qc_term bits = element->variant ? qc_unary(terms, QC_REVERSE, x[0].bits) : x[0].bits;
    qc_ll_scalar result = qc_ll_derived(terms, element->type, qc_unary(terms, QC_LEADING_ZEROS, bits), x, 1);
    qc_ll_also(terms, &result.poison, qc_and(terms, x[1].bits, qc_ll_is_zero(terms, x[0].bits)));
    return result;
}

static qc_ll_scalar swap_bytes(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    qc_term bits = qc_extract(terms, element->x->bits, 0, 8);
    for (unsigned low = 8; low < element->type.width; low += 8)
        bits = qc_binary(terms, QC_CONCATENATE, bits, qc_extract(terms, element->x->bits, low, 8));
    return qc_ll_derived(terms, element->type, bits, element->x, 1);
}

/* The variant says whether it shifts to the right. */
static qc_ll_scalar funnel_shift(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar *x = element->x;
    unsigned width = element->type.width;
    qc_term amount = qc_binary_with(terms, QC_REMAINDER, x[2].bits, width);
    qc_term rest = qc_binary(terms, QC_SUBTRACT, qc_constant(terms, width, width), amount);
    qc_term high = qc_binary(terms, QC_SHIFT_LEFT, x[0].bits, element->variant ? rest : amount);
    qc_term low = qc_binary(terms, QC_SHIFT_RIGHT, x[1].bits, element->variant ? amount : rest);
    return qc_ll_derived(terms, element->type, qc_or(terms, high, low), x, 3);
}

/* The variant of what follows is an operation, with this bit if it is signed. */
enum { SIGNED = 1 << 8 };

static qc_term signed_limit(qc_terms *terms, qc_term is_negative, unsigned width) {
    return qc_select(terms, is_negative, qc_constant(terms, width, (uint64_t)1 << (width - 1)),
                     qc_constant(terms, width, qc_mask(width - 1)));
}

static qc_ll_scalar saturating(qc_ll_lowering *self, const qc_ll_element *element) {
    qc_terms *terms = self->terms;
    const qc_ll_scalar *x = element->x;
    qc_operation operation = (qc_operation)(element->variant & ~SIGNED);
    bool is_signed = element->variant & SIGNED, shifts = operation == QC_SHIFT_LEFT;
    qc_term a = x[0].bits, b = x[1].bits, bits = qc_binary(terms, operation, a, b), overflows;
    if (shifts)
        overflows =
            qc_not(terms, is_undone_by(terms, is_signed ? QC_SHIFT_SIGNED : QC_SHIFT_RIGHT, bits, b, a));
    else
        overflows = qc_ll_overflows(terms, operation, a, b, is_signed);
    qc_term limit = qc_constant(terms, element->type.width, operation == QC_SUBTRACT ? 0 : UINT64_MAX);
    if (is_signed)
        limit = signed_limit(terms, qc_ll_top_bit(terms, a), element->type.width);
    qc_ll_scalar result = qc_ll_derived(terms, element->type, qc_select(terms, overflows, limit, bits), x, 2);
    if (shifts)
        qc_ll_also(terms, &result.poison, is_too_far(terms, &x[1]));
    return result;
}

static qc_ll_value with_overflow(qc_ll_lowering *self, const qc_ll_step *step, int variant) {
    qc_terms *terms = self->terms;
    qc_operation operation = (qc_operation)(variant & ~SIGNED);
    qc_ll_value result = {0};
    size_t count = step->operands->count;
    for (size_t i = 0; i < 2 * count; i++) {
        const qc_ll_scalar x[] = {step->operands[0].items[i % count], step->operands[1].items[i % count]};
        qc_term bits = i < count ? qc_binary(terms, operation, x[0].bits, x[1].bits)
                                 : qc_ll_overflows(terms, operation, x[0].bits, x[1].bits, variant & SIGNED);
        QC_PUSH(self->arena, &result, qc_ll_derived(terms, step->shape.items[i], bits, x, 2));
    }
    return result;
}

const qc_ll_intrinsic qc_ll_integer_intrinsics[] = {
    {"smin", extreme, .variant = LLVMIntSLT},
    {"smax", extreme, .variant = LLVMIntSGT},
    {"umin", extreme, .variant = LLVMIntULT},
    {"umax", extreme, .variant = LLVMIntUGT},
    {"scmp", three_way, .variant = QC_LESS},
    {"ucmp", three_way, .variant = QC_BELOW},
    {"abs", .operation = absolute_value},
    {"ctpop", on_bits, .variant = QC_COUNT_ONES},
    {"bitreverse", on_bits, .variant = QC_REVERSE},
    {"ctlz", count_zeros, .variant = false},
    {"cttz", count_zeros, .variant = true},
    {"bswap", .operation = swap_bytes},
    {"fshl", funnel_shift, .variant = false},
    {"fshr", funnel_shift, .variant = true},
    {"uadd.sat", saturating, .variant = QC_ADD},
    {"usub.sat", saturating, .variant = QC_SUBTRACT},
    {"ushl.sat", saturating, .variant = QC_SHIFT_LEFT},
    {"sadd.sat", saturating, .variant = QC_ADD | SIGNED},
    {"ssub.sat", saturating, .variant = QC_SUBTRACT | SIGNED},
    {"sshl.sat", saturating, .variant = QC_SHIFT_LEFT | SIGNED},
    {"uadd.with.overflow", .variant = QC_ADD, with_overflow},
    {"usub.with.overflow", .variant = QC_SUBTRACT, with_overflow},
    {"umul.with.overflow", .variant = QC_MULTIPLY, with_overflow},
    {"sadd.with.overflow", .variant = QC_ADD | SIGNED, with_overflow},
    {"ssub.with.overflow", .variant = QC_SUBTRACT | SIGNED, with_overflow},
    {"smul.with.overflow", .variant = QC_MULTIPLY | SIGNED, with_overflow},
    {0},
};
